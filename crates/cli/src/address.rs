//! Where to connect and as whom. No message repeats a URI or a connection string, since it may hold a
//! password.

use std::env;

use crate::libpq::{self, Connection, NotOpen};
use crate::problem::Problem;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Prompt {
    Never,
    #[default]
    IfNeeded,
    Always,
}

/// What is left out comes from the `PG*` variables and libpq's files.
#[derive(Default)]
pub struct Address {
    pub database: Option<String>,
    pub host: Option<String>,
    pub port: Option<String>,
    pub user: Option<String>,
    pub role: Option<String>,
    pub prompt: Prompt,
}

/// Whether a word is meant as a URI or a connection string. A name with such signs is in double quotes.
pub fn is_connection_string(word: &str) -> bool {
    let unquoted = word.split('"').next().unwrap_or_default();
    unquoted.contains("://") || unquoted.contains('=')
}

impl Address {
    pub fn connect(&self) -> Result<Connection, Problem> {
        // libpq would take a URI in PGDATABASE for a name, which the server's error would then repeat.
        let inherited = env::var("PGDATABASE")
            .ok()
            .filter(|it| is_connection_string(it));
        let database = self.database.clone().or(inherited);
        let database = database.as_deref().map(str::trim);
        database.map(check).transpose()?;
        let open = |password: Option<&str>| {
            let parameters = [
                // A rewrite can be silent for longer than a firewall remembers the connection.
                ("keepalives_idle", Some("60")),
                ("host", self.host.as_deref()),
                ("port", self.port.as_deref()),
                ("user", self.user.as_deref()),
                ("dbname", database),
                ("password", password),
                ("fallback_application_name", Some("snowid")),
                ("client_encoding", Some("UTF8")),
            ];
            let given = parameters.map(|(keyword, value)| Some((keyword, value?)));
            Connection::open(&Vec::from_iter(given.into_iter().flatten()))
        };
        let ask = || rpassword::prompt_password("Password: ").ok();
        let first = (self.prompt == Prompt::Always).then(ask).flatten();
        let opened = open(first.as_deref()).or_else(|refusal| {
            let may_ask = refusal.needs_password && self.prompt == Prompt::IfNeeded;
            open(Some(&may_ask.then(ask).flatten().ok_or(refusal)?))
        });
        opened.map_err(
            |NotOpen {
                 message,
                 needs_password,
             }| match needs_password {
                true => Problem::failure(message)
                    .hint("Put the password in ~/.pgpass, or in PGPASSWORD."),
                false => Problem::failure(message),
            },
        )
    }
}

/// Refuses what libpq would misread, or would quote in its complaint.
fn check(database: &str) -> Result<(), Problem> {
    let refuse = |message: &str, hint: &str| Err(Problem::usage(message).hint(hint));
    const ESCAPES: &str =
        "In a URI's user name and password, write @ as %40, / as %2F and % as %25.";
    match database
        .split_once("://")
        .filter(|(start, _)| !start.contains('='))
    {
        Some(("postgresql" | "postgres", rest)) => {
            let after_login = rest.split_once(['@', '/']).unwrap_or_default().1;
            let has_stray_sign = after_login
                .split('?')
                .next()
                .unwrap_or_default()
                .contains('@');
            if has_stray_sign || !libpq::can_parse(database) {
                let options =
                    "Its options must be libpq's, so leave out any such as schema or pgbouncer.";
                return refuse(
                    "cannot read the database's URI",
                    &format!("{ESCAPES} {options}"),
                );
            }
        }
        Some(_) => {
            return refuse(
                "cannot read the database's URI",
                "Start it with postgresql://.",
            );
        }
        None if database.contains('=') && !libpq::can_parse(database) => {
            return refuse(
                "cannot read the connection string",
                "Write libpq's keywords as in host=db port=5432, with single quotes around a value that has a space.",
            );
        }
        None => {}
    }
    Ok(())
}
