//! A connection with an open transaction, as the [`Server`] that a conversion runs on. Dropping it rolls
//! that transaction back.
//!
//! Every setting is local to the transaction, so that nothing stays behind in a pooler's connection.

use snowid_convert::plan::Step;
use snowid_convert::text::literal;
use snowid_convert::{Error, Failure, Probe, Progress, Result, Row, Server};

use crate::address::Address;
use crate::libpq::{self, Answer, Connection, Statement};
use crate::owner::Deputy;
use crate::probes::Batch;
use crate::problem::Problem;
use crate::{console, interrupt};

const OLDEST_SERVER: i32 = 14;

/// Limits on time are for an application's statements, and would end a rewrite just before it is done.
/// A server whose client was killed should give up its locks, where it is able to notice that.
const BEGIN: &str = "
    BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL statement_timeout = 0;
    SET LOCAL idle_in_transaction_session_timeout = 0;
    SET LOCAL client_min_messages = warning;";
const NO_TRANSACTION_TIMEOUT: &str = "SET LOCAL transaction_timeout = 0;";
const NOTICE_LOST_CLIENT: &str = "SET LOCAL client_connection_check_interval = '1s';";

/// What a step's statements are followed by, so that the results show how far a script has got.
const END_OF_STEP: &str = "end of a step of snowid";

pub struct Session {
    connection: Connection,
    /// The statements that begin each transaction.
    begin: String,
    /// The current role and the superusers: the owners whose code gains nothing by running as it is.
    equals: Vec<u32>,
}

impl Session {
    pub fn open(address: &Address) -> Result<Self, Problem> {
        let connection = address.connect()?;
        let major = connection.server_major();
        if major < OLDEST_SERVER {
            return Err(
                Problem::refusal(format!("cannot work with PostgreSQL {major}")).hint(format!(
                    "Upgrade the server to {OLDEST_SERVER} or later first."
                )),
            );
        }
        interrupt::listen();
        let mut begin = String::from(BEGIN);
        begin.extend((major >= 17).then_some(NO_TRANSACTION_TIMEOUT));
        // A server on Windows refuses this setting.
        let trial = connection.script(&format!("SELECT; {NOTICE_LOST_CLIENT}"), drop);
        begin.extend(trial.is_ok().then_some(NOTICE_LOST_CLIENT));
        if let Some(role) = &address.role {
            begin += &format!(
                "SELECT pg_catalog.set_config('role', {}, true);",
                literal(role)
            );
        }
        let mut session = Self {
            connection,
            begin,
            equals: Vec::new(),
        };
        session.script(&session.begin)?;
        let sql = "SELECT oid FROM pg_catalog.pg_roles WHERE rolsuper OR rolname OPERATOR(pg_catalog.=) current_user";
        session.equals = session.server().column(sql, &[])?;
        Ok(session)
    }

    pub fn server(&self) -> &dyn Server {
        self
    }

    /// Runs any number of statements.
    pub fn script(&self, sql: &str) -> Result<()> {
        self.connection.script(sql, drop).map_err(Error::Failed)
    }

    /// Commits for the last time.
    pub fn finish(&self) -> Result<(), Problem> {
        self.script("COMMIT").map_err(|error| {
            Problem::from(error).leaving(match self.connection.is_open() {
                true => "The transaction was rolled back.",
                false => "The connection was lost during the commit, which may have succeeded. Run the command again to see.",
            })
        })
    }

    fn pipeline(&self, statements: &[Statement]) -> Result<Vec<Answer>> {
        self.connection.pipeline(statements).map_err(Error::Failed)
    }

    /// The rows of the statement at `place`, if all of them succeed.
    fn rows_at(&self, place: usize, statements: &[Statement]) -> Result<Vec<Row>> {
        let answers: Result<Vec<_>, Failure> = self.pipeline(statements)?.into_iter().collect();
        Ok(answers.map_err(Error::Failed)?.swap_remove(place))
    }

    fn deputy(&self, owner: u32) -> Option<Deputy> {
        (!self.equals.contains(&owner)).then_some(Deputy { owner })
    }
}

impl Server for Session {
    fn query(&self, sql: &str, parameters: &[&str]) -> Result<Vec<Row>> {
        self.rows_at(0, &[Statement::new(sql, parameters)])
    }

    fn execute(&self, steps: &[Step]) -> Result<()> {
        let steps = Vec::from_iter(steps.iter().filter(|step| step.statement.is_some()));
        let statements = steps.iter().filter_map(|step| step.statement.as_ref());
        let sql =
            String::from_iter(statements.map(|sql| format!("{sql}\n; SELECT '{END_OF_STEP}';\n")));
        let (end, mut done) = ([[Some(END_OF_STEP.to_owned())]], 0);
        let result = self
            .connection
            .script(&sql, |rows| done += usize::from(rows == end));
        result.map_err(|mut failure| {
            let step = steps.get(done).filter(|_| !failure.is_about_locks());
            let refusal = step.and_then(|step| step.explain(&failure));
            let place = step.map(|step| format!("\nThe statement was for {}.", step.object));
            failure.detail = (failure.detail + &place.unwrap_or_default()).trim().into();
            refusal.unwrap_or(Error::Failed(failure))
        })
    }

    fn query_as(&self, owner: u32, sql: &str, parameters: &[&str]) -> Result<Vec<Row>> {
        if !self.can_query_as(owner) {
            let name = "SELECT $1::pg_catalog.oid::pg_catalog.regrole";
            return Err(Error::OtherOwner {
                object: "a table".into(),
                owner: self.server().value(name, &[&owner.to_string()])?,
            });
        }
        let statements = [
            Statement::new("SET LOCAL row_security = off", &[]),
            Statement::new(sql, parameters),
            Statement::new("SET LOCAL row_security TO DEFAULT", &[]),
        ];
        self.rows_at(1, &statements)
    }

    /// A [`Deputy`] would not do, since the triggers that its statement defers fire outside it.
    fn can_query_as(&self, owner: u32) -> bool {
        self.equals.contains(&owner)
    }

    fn probe(&self, search_path: &str, probes: &[Probe]) -> Result<Vec<Answer>> {
        if probes.is_empty() {
            return Ok(Vec::new());
        }
        let batch = Batch::new(search_path, probes, |owner| self.deputy(owner));
        batch
            .read(self.pipeline(&batch.statements)?)
            .map_err(Error::Failed)
    }

    fn subtransaction(&self, keep: bool, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        self.script("SAVEPOINT work")?;
        let result = work();
        let ended = self.script(match keep && result.is_ok() {
            true => "RELEASE work",
            false => "ROLLBACK TO work; RELEASE work",
        });
        result.and(ended)
    }

    fn commit(&self) -> Result<()> {
        self.script(&format!("COMMIT; {}", self.begin))
    }

    fn tell(&self, progress: Progress) {
        match progress {
            Progress::Notice(words) => console::say(&console::paragraph("", &words, 4)),
            Progress::Warning(words) => console::say(&console::paragraph("warning: ", &words, 4)),
            Progress::Work { .. } => console::begin_work(progress.to_string()),
        }
    }

    fn check_cancel(&self) -> Result<()> {
        libpq::check_interrupt().map_err(Error::Failed)
    }
}
