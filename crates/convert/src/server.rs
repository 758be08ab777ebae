//! What a conversion needs of PostgreSQL. The extension gives it through SPI, and the command through
//! a connection.
//!
//! Every method is called inside a transaction. One that fails returns [`Error::Failed`], unless its
//! implementation has its own way to end the statement, as the extension does.

use std::collections::HashMap;
use std::time::Duration;

use crate::error::{Failure, Result};
use crate::plan::{Step, locks};
use crate::progress::Progress;
use crate::report::{Subject, Usage};
use crate::row::{FromRow, FromValue, Row};
use crate::survey::{Definition, Place};
use crate::text::texts;

/// With these, the server writes every user's name qualified, and every constant so that it reads
/// back the same. Compiling a catalog query would take longer than running it.
pub const CATALOG_SETTINGS: &[(&str, &str)] = &[
    ("search_path", "pg_catalog, pg_temp"),
    ("standard_conforming_strings", "on"),
    ("datestyle", "iso"),
    ("intervalstyle", "postgres"),
    ("extra_float_digits", "3"),
    ("jit", "off"),
];

/// A read-only query on a user's table.
pub struct Probe {
    /// The table's owner, whose rights the caller has.
    pub owner: u32,
    pub sql: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LockMode {
    /// What a reader takes.
    AccessShare,
    /// Keeps out vacuums and changes of the schema, but no reader or writer.
    ShareUpdateExclusive,
    /// Keeps out writers too.
    ShareRowExclusive,
    AccessExclusive,
}

impl LockMode {
    /// Whether the application queues behind a request for it.
    pub fn holds_others_up(self) -> bool {
        matches!(self, Self::ShareRowExclusive | Self::AccessExclusive)
    }
}

pub trait Server {
    /// Runs one statement on a new snapshot. Every parameter has the type `text`.
    fn query(&self, sql: &str, parameters: &[&str]) -> Result<Vec<Row>>;

    /// Runs the steps' statements in order, in one round trip. A step may hold several statements. The
    /// error of a step that fails is what [`Step::explain`] makes of it, if that is something.
    fn execute(&self, steps: &[Step]) -> Result<()>;

    /// The one way to run what can reach a user's code, as even planning a query on a table can: a
    /// [`Server::query`] with no more than `owner`'s rights, which the caller must have. It sees every
    /// row or fails; row security never hides one.
    fn query_as(&self, owner: u32, sql: &str, parameters: &[&str]) -> Result<Vec<Row>>;

    /// Whether [`Server::query_as`] can keep `owner`'s code to `owner`'s rights, up to the commit. Where it
    /// cannot, it refuses.
    fn can_query_as(&self, _owner: u32) -> bool {
        true
    }

    /// Runs each probe as [`Server::query_as`] would, under `search_path`, read-only and rolled back, in
    /// as few round trips as may be. A probe's own error is its result, and the transaction goes on. A
    /// cancel, a timeout or a deadlock is the error of the whole call.
    fn probe(&self, search_path: &str, probes: &[Probe]) -> Result<Vec<Result<Vec<Row>, Failure>>>;

    /// Runs `work` in a subtransaction, which is rolled back, with its locks, unless `keep` is set and
    /// `work` succeeds. With `keep`, an error that [`Failure::is_about_locks`] is always returned.
    fn subtransaction(&self, keep: bool, work: &mut dyn FnMut() -> Result<()>) -> Result<()>;

    /// Commits, and begins a `READ COMMITTED` transaction. Only the online conversion calls it.
    fn commit(&self) -> Result<()>;

    fn tell(&self, progress: Progress);

    /// Locks `relations` in order, until the transaction ends. `limit` is for all the waits together if
    /// they hold others up, and else for each; without it `lock_timeout` applies. After a failure,
    /// `reached` is the relation that could not be locked.
    fn lock(
        &self,
        relations: &[u32],
        mode: LockMode,
        limit: Option<Duration>,
        reached: &mut u32,
    ) -> Result<()> {
        let locked = self.query(&locks::statement(relations, mode, limit), &[]);
        if let Err(crate::Error::Failed(failure)) = &locked {
            *reached = failure.detail.parse().unwrap_or(*reached);
        }
        locked.map(drop)
    }

    /// Fails if the caller has asked to cancel. Long loops that run no query call it.
    fn check_cancel(&self) -> Result<()> {
        Ok(())
    }

    /// Waits, where a cancel can end the wait.
    fn pause(&self, time: Duration) -> Result<()> {
        let sql = format!("SELECT pg_catalog.pg_sleep({})", time.as_secs_f64());
        self.query(&sql, &[]).map(drop)
    }

    /// The least value of a new ID, if there is a way to know it without issuing one.
    fn first_id(&self) -> Result<Option<i64>> {
        Ok(None)
    }

    /// What PostgreSQL will complain of when these are created again over `bigint`: each object, and
    /// the complaint.
    fn check_definitions(
        &self,
        _holders: &HashMap<Place, usize>,
        _definitions: &[Definition],
    ) -> Vec<(String, String)> {
        Vec::new()
    }

    /// The typed analysis, where there is one.
    fn analyze(&self, _subject: &Subject) -> Option<Usage> {
        None
    }
}

impl dyn Server + '_ {
    pub fn rows<R: FromRow>(&self, sql: &str, parameters: &[&str]) -> Result<Vec<R>> {
        let rows = self.query(sql, parameters)?;
        Ok(rows.into_iter().map(R::from_row).collect())
    }

    /// The first value of each row.
    pub fn column<T: FromValue>(&self, sql: &str, parameters: &[&str]) -> Result<Vec<T>> {
        let rows = self.rows::<(T,)>(sql, parameters)?;
        Ok(rows.into_iter().map(|(value,)| value).collect())
    }

    /// The first value of the first row, or null if there is no row.
    pub fn value<T: FromValue>(&self, sql: &str, parameters: &[&str]) -> Result<T> {
        let first = self
            .column::<Option<String>>(sql, parameters)?
            .into_iter()
            .next();
        Ok(T::from_value(first.flatten()))
    }

    pub fn notice(&self, words: impl Into<String>) {
        self.tell(Progress::Notice(words.into()));
    }

    /// Runs `work` and rolls it back, so that it keeps no lock.
    pub fn rehearse<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.in_subtransaction(false, work)
    }

    /// [`Server::subtransaction`], for work that has a result.
    pub fn in_subtransaction<T>(&self, keep: bool, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let (mut work, mut result) = (Some(work), None);
        self.subtransaction(keep, &mut || {
            result = work.take().map(|work| work()).transpose()?;
            Ok(())
        })?;
        Ok(result.expect("the work has run"))
    }

    /// Changes settings until the transaction ends, and returns the values that they had.
    pub fn set(&self, settings: &[(&str, &str)]) -> Result<Vec<String>> {
        let sql = "SELECT pg_catalog.current_setting(name), pg_catalog.set_config(name, value, true) \
                   FROM ROWS FROM (pg_catalog.unnest($1::pg_catalog.text[]), \
                                   pg_catalog.unnest($2::pg_catalog.text[])) AS setting (name, value)";
        let names = texts(settings.iter().map(|(name, _)| name));
        self.column(
            sql,
            &[&names, &texts(settings.iter().map(|(_, value)| value))],
        )
    }

    /// Runs `work` with these settings. After an error, it is the rollback that puts them back.
    pub fn with_settings<T>(
        &self,
        settings: &[(&str, &str)],
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let values = self.set(settings)?;
        let result = work()?;
        let names = settings.iter().map(|(name, _)| *name);
        self.set(
            &names
                .zip(values.iter().map(String::as_str))
                .collect::<Vec<_>>(),
        )?;
        Ok(result)
    }
}
