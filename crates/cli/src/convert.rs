//! `snowid convert`: in one transaction, online, as a dry run, or as a file.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::time::Duration;

use snowid_convert::online::{self, Pace};
use snowid_convert::{Call, Generator, Purpose, Server, Targets, plan};

use crate::problem::Problem;
use crate::session::Session;
use crate::{report, tables};

const ATTEMPTS: i32 = 15;
/// The SQLSTATE with which both editions refuse to issue, as with no node number, and the class of a
/// value that PostgreSQL cannot read.
const CANNOT_ISSUE: &str = "55000";
const BAD_VALUE: &str = "22";

const UNCHANGED: &str = "Nothing was changed.";
const RESUMABLE: &str = "No row is lost. Run the same command to go on. Until the tables are swapped, \
                         adding --undo removes the copies.";

#[derive(Default)]
pub struct Options {
    pub tables: Vec<String>,
    pub column: Option<String>,
    pub dry_run: bool,
    pub widen_only: bool,
    pub accept: Vec<String>,
    pub widen: Vec<String>,
    pub generator: Option<String>,
    pub attempts: Option<i32>,
    pub script: Option<String>,
    pub is_verbose: bool,
    pub is_online: bool,
    pub undo: bool,
    pub lock_wait: Option<String>,
    pub batch_time: Option<String>,
    pub max_lag: Option<String>,
}

pub fn run(session: &Session, options: &Options) -> Result<String, Problem> {
    let server = session.server();
    let call = call(server, options)?;
    let pace = pace(server, options).map_err(|problem| problem.refused_if(&[BAD_VALUE]))?;
    let leaving = |state| {
        move |error| {
            Problem::from(error)
                .refused_if(&[CANNOT_ISSUE])
                .leaving(state)
        }
    };
    if let Some(path) = &options.script {
        let script = plan::script(server, &call).map_err(leaving(UNCHANGED))?;
        return script.map_or(Ok(String::new()), |script| save(path, script));
    }
    let steps = match (options.is_online, options.dry_run) {
        (false, _) => plan::convert(server, &call).map_err(leaving(UNCHANGED))?,
        (true, true) => online::plan(server, &call, &pace).map_err(leaving(UNCHANGED))?,
        (true, false) if options.undo => {
            online::undo(server, &call, &pace)
                .map_err(leaving("Run the same command to go on."))?;
            session.finish()?;
            return Ok(
                "Nothing is left of an unfinished online conversion of these keys.\n".into(),
            );
        }
        (true, false) => online::convert(server, &call, &pace).map_err(leaving(RESUMABLE))?,
    };
    if !options.dry_run {
        session.finish()?;
    }
    Ok(report::write(&steps, &call, options.is_verbose))
}

fn call(server: &dyn Server, options: &Options) -> Result<Call, Problem> {
    let targets = match (&options.tables[..], &options.column) {
        ([], _) => Targets::All,
        (names, None) => Targets::Tables(tables::find(server, names)?),
        (names, Some(column)) => {
            Targets::Columns(vec![(tables::find(server, names)?[0], column.clone())])
        }
    };
    let purpose = match options.is_online {
        true => Purpose::Online,
        false => Purpose::Many {
            attempts: options.attempts.unwrap_or(ATTEMPTS),
        },
    };
    Ok(Call {
        dry_run: options.dry_run,
        widen_only: options.widen_only,
        generator: options
            .generator
            .as_deref()
            .map(Generator::parse)
            .transpose()?,
        accept: options.accept.clone(),
        widen: options.widen.clone(),
        ..Call::new(server, purpose, targets)?
    })
}

/// The server reads the times and the size, so that they are written as in SQL.
fn pace(server: &dyn Server, options: &Options) -> Result<Pace, Problem> {
    let mut pace = Pace::default();
    for (time, given) in [
        (&mut pace.lock_wait, &options.lock_wait),
        (&mut pace.batch_time, &options.batch_time),
    ] {
        if let Some(given) = given {
            let seconds = server.value("SELECT EXTRACT(epoch FROM $1::interval)", &[given])?;
            *time = Duration::try_from_secs_f64(seconds).unwrap_or_default();
        }
    }
    match options.max_lag.as_deref().map(str::trim) {
        Some(given) if given.eq_ignore_ascii_case("none") => pace.max_lag = None,
        Some(given) => {
            pace.max_lag = server.value("SELECT pg_catalog.pg_size_bytes($1)", &[given])?
        }
        None => {}
    }
    Ok(pace)
}

/// Writes a new file, whole or not at all, and returns what to print.
fn save(path: &str, script: String) -> Result<String, Problem> {
    if path == "-" {
        return Ok(script);
    }
    let could_not = |error| Problem::failure(format!("could not write {path}: {error}"));
    let mut file = File::create_new(path).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => Problem::refusal(format!("{path} exists already")).hint(
            "Remove it or choose another name. A migration that has been run must not change.",
        ),
        _ => could_not(error),
    })?;
    if let Err(error) = file
        .write_all(script.as_bytes())
        .and_then(|()| file.sync_all())
    {
        let _ = fs::remove_file(path);
        return Err(could_not(error));
    }
    Ok(format!("Wrote {path}. The database was not changed.\n"))
}
