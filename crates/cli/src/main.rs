//! The `snowid` command: installs the plain edition, audits keys and converts them, over a connection.

mod address;
mod arguments;
mod console;
mod convert;
mod install;
#[allow(unsafe_code)]
mod interrupt;
mod keys;
#[allow(unsafe_code)]
mod libpq;
mod lists;
mod owner;
mod probes;
mod problem;
mod report;
mod session;
mod tables;

use std::process::ExitCode;

use self::arguments::{Arguments, Command};
use self::problem::Problem;
use self::session::Session;

fn main() -> ExitCode {
    let result = run();
    console::end_work();
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(problem) => {
            console::say(&problem.to_string());
            ExitCode::from(problem.status as u8)
        }
    }
}

fn run() -> Result<(), Problem> {
    let Arguments { command, address } = Arguments::parse()?;
    let connect = || Session::open(&address);
    let output = match command {
        Command::Help => include_str!("help.txt").into(),
        Command::Version => format!("snowid {}\n", env!("CARGO_PKG_VERSION")),
        Command::Install(options) => install::run(&connect()?, &options)?,
        Command::Keys { as_json } => keys::run(&connect()?, as_json)?,
        Command::Convert(options) => convert::run(&connect()?, &options)?,
    };
    console::print(&output).map_err(|error| {
        Problem::failure(format!("could not write to standard output: {error}"))
            .hint("All else was done, and any change to the database is committed.")
    })
}
