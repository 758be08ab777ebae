//! The command line, as `help.txt` describes it.

use std::str::FromStr;

use lexopt::prelude::*;

use crate::address::{self, Address, Prompt};
use crate::problem::Problem;
use crate::{convert, install, lists};

const COMMANDS: &str = "install, keys or convert";

/// Pairs of options that make no sense together.
const CONFLICTS: [(&str, &str); 5] = [
    ("script", "online"),
    ("script", "dry-run"),
    ("attempts", "online"),
    ("undo", "dry-run"),
    ("password", "no-password"),
];
const ONLINE_OPTIONS: [&str; 4] = ["undo", "lock-wait", "batch-time", "max-lag"];

pub enum Command {
    Help,
    Version,
    Install(install::Options),
    Keys { as_json: bool },
    Convert(convert::Options),
}

pub struct Arguments {
    pub command: Command,
    pub address: Address,
}

impl Arguments {
    pub fn parse() -> Result<Self, Problem> {
        let mut parser = lexopt::Parser::from_env();
        let (mut command, mut address, mut given) = (None, Address::default(), Vec::new());
        while let Some(argument) = parser.next()? {
            let option = match argument {
                Long(name) => name.to_lowercase().replace('_', "-"),
                Short(letter) => long_form(letter).ok_or(argument.unexpected())?.into(),
                Value(word) => {
                    take_word(word.string()?, &mut command, &mut address)?;
                    continue;
                }
            };
            let mut value = || Ok(parser.value()?.string()?);
            match option.as_str() {
                "help" => command = Some(Command::Help),
                "version" => command = Some(Command::Version),
                "dbname" => set_database(&mut address, value()?)?,
                "host" => address.host = Some(part_of_address(value()?)?),
                "port" => address.port = Some(part_of_address(value()?)?),
                "username" => address.user = Some(part_of_address(value()?)?),
                "role" => address.role = Some(value()?.trim().into()),
                "no-password" => address.prompt = Prompt::Never,
                "password" => address.prompt = Prompt::Always,
                _ => take_option(&option, &mut value, command.as_mut())?,
            }
            if let Some(command @ (Command::Help | Command::Version)) = command {
                return Ok(Self { command, address });
            }
            given.push(option);
        }
        let command =
            command.ok_or_else(|| Problem::usage(format!("name a command: {COMMANDS}")))?;
        check(&command, &given)?;
        Ok(Self { command, address })
    }
}

fn long_form(letter: char) -> Option<&'static str> {
    Some(match letter {
        '?' => "help",
        'V' => "version",
        'd' => "dbname",
        'h' => "host",
        'p' => "port",
        'U' => "username",
        'w' => "no-password",
        'W' => "password",
        'v' => "verbose",
        _ => return None,
    })
}

/// Takes an argument that is no option: the command, a table, or as in psql a connection string.
fn take_word(
    word: String,
    command: &mut Option<Command>,
    address: &mut Address,
) -> Result<(), Problem> {
    if address::is_connection_string(&word) {
        return set_database(address, word);
    }
    match command {
        None => {
            *command = Some(match word.trim().to_lowercase().as_str() {
                "help" => Command::Help,
                "install" => Command::Install(Default::default()),
                "keys" => Command::Keys { as_json: false },
                "convert" => Command::Convert(Default::default()),
                _ => {
                    return Err(Problem::usage(format!(
                        "unknown command \"{word}\": it must be {COMMANDS}"
                    )));
                }
            });
        }
        Some(Command::Convert(options)) => options.tables.extend(names("an argument", &word)?),
        Some(Command::Help) => {}
        Some(_) => {
            return Err(
                Problem::usage("only snowid convert takes arguments that are not options")
                    .hint("Name the database with --dbname."),
            );
        }
    }
    Ok(())
}

fn set_database(address: &mut Address, database: String) -> Result<(), Problem> {
    if database.trim().is_empty() {
        return Err(Problem::usage("--dbname is empty")
            .hint("To connect as the PG* variables say, leave the option out."));
    }
    match address.database.replace(database) {
        Some(_) => Err(Problem::usage("more than one database is named")
            .hint("Put a connection string in quotes, so that it is one argument.")),
        None => Ok(()),
    }
}

fn part_of_address(value: String) -> Result<String, Problem> {
    match value.contains("://") {
        true => Err(Problem::usage("only --dbname takes a URI")),
        false => Ok(value.trim().into()),
    }
}

fn take_option(
    option: &str,
    value: &mut dyn FnMut() -> Result<String, Problem>,
    command: Option<&mut Command>,
) -> Result<(), Problem> {
    use Command::{Convert, Install, Keys};
    match (option, command) {
        ("node", Some(Install(it))) => it.node = Some(number(option, &value()?)?),
        ("layout", Some(Install(it))) => it.layout = Some(value()?),
        ("schema", Some(Install(it))) => it.schema = Some(value()?),
        ("take-over", Some(Install(it))) => it.take_over = true,
        ("on-copy", Some(Install(it))) => it.on_copy = Some(value()?),
        ("json", Some(Keys { as_json })) => *as_json = true,
        ("dry-run", Some(Convert(it))) => it.dry_run = true,
        ("accept", Some(Convert(it))) => it.accept.extend(lists::split(&value()?)),
        ("widen", Some(Convert(it))) => it.widen.extend(names("--widen", &value()?)?),
        ("widen-only", Some(Convert(it))) => it.widen_only = true,
        ("column", Some(Convert(it))) => it.column = Some(value()?),
        ("generator", Some(Convert(it))) => it.generator = Some(value()?),
        ("attempts", Some(Convert(it))) => it.attempts = Some(number(option, &value()?)?),
        ("script", Some(Convert(it))) => it.script = Some(value()?),
        ("verbose", Some(Convert(it))) => it.is_verbose = true,
        ("online", Some(Convert(it))) => it.is_online = true,
        ("undo", Some(Convert(it))) => it.undo = true,
        ("lock-wait", Some(Convert(it))) => it.lock_wait = Some(with_unit(option, value()?)?),
        ("batch-time", Some(Convert(it))) => it.batch_time = Some(with_unit(option, value()?)?),
        ("max-lag", Some(Convert(it))) => it.max_lag = Some(value()?),
        (_, None) => {
            return Err(Problem::usage(format!(
                "name a command before --{option}: {COMMANDS}"
            )));
        }
        _ => {
            return Err(Problem::usage(format!(
                "this command has no option --{option}"
            )));
        }
    }
    Ok(())
}

/// A shell variable that happens to be empty must not mean every table, or leave columns narrow.
fn names(what: &str, list: &str) -> Result<Vec<String>, Problem> {
    let names = lists::split(list);
    match names.is_empty() {
        true => {
            Err(Problem::usage(format!("{what} names nothing"))
                .hint("Give a name, or leave it out."))
        }
        false => Ok(names),
    }
}

fn number<T: FromStr>(option: &str, value: &str) -> Result<T, Problem> {
    let complaint = |_| Problem::usage(format!("--{option} takes a whole number"));
    value.trim().parse().map_err(complaint)
}

/// PostgreSQL would read a bare number as seconds, where milliseconds are more likely meant.
fn with_unit(option: &str, time: String) -> Result<String, Problem> {
    match time.contains(char::is_alphabetic) {
        true => Ok(time),
        false => Err(Problem::usage(format!(
            "--{option} takes a time with its unit, such as 50ms"
        ))),
    }
}

fn check(command: &Command, given: &[String]) -> Result<(), Problem> {
    let has = |option: &str| given.iter().any(|it| it == option);
    if let Some((one, other)) = CONFLICTS.iter().find(|(one, other)| has(one) && has(other)) {
        return Err(Problem::usage(format!(
            "--{one} does not go with --{other}"
        )));
    }
    if let Some(option) = ONLINE_OPTIONS.iter().find(|it| has(it) && !has("online")) {
        return Err(Problem::usage(format!("--{option} needs --online")));
    }
    match command {
        Command::Convert(options) if has("column") && options.tables.len() != 1 => {
            Err(Problem::usage("--column needs exactly one table"))
        }
        Command::Convert(options) if options.attempts.is_some_and(|count| count < 1) => {
            Err(Problem::usage("--attempts must be at least 1"))
        }
        _ => Ok(()),
    }
}
