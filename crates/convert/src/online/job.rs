//! The transactions of an online conversion, and how they get locks on busy tables.

use std::cell::Cell;
use std::iter;
use std::time::{Duration, Instant};

use super::pace::Pace;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::plan::locks::{self, Attempt, Locker, Timeouts};
use crate::plan::{self, Step, run};
use crate::progress::Progress;
use crate::server::{CATALOG_SETTINGS, Server};
use crate::text::literal;

/// Each try of a round waits for `lock_wait` divided by one of these. Most that fail are in a deadlock
/// with a transaction that locks in another order, and would fail however long they waited.
const ROUND: [u32; 12] = [8, 8, 8, 8, 8, 8, 4, 4, 4, 2, 2, 1];
/// After each try, the application has the tables to itself for this many times as long.
const PAUSE_FACTOR: u32 = 4;
const PAUSE_BETWEEN_ROUNDS: Duration = Duration::from_millis(500);
const BETWEEN_MESSAGES: Duration = Duration::from_secs(5);

pub struct Job<'a> {
    pub server: &'a dyn Server,
    pub call: Call,
    pub pace: &'a Pace,
    /// When it last told of its work, and of a wait.
    told: [Cell<Option<Instant>>; 2],
}

impl<'a> Job<'a> {
    /// Commits the caller's transaction.
    pub fn new(server: &'a dyn Server, call: &Call, pace: &'a Pace) -> Result<Self> {
        pace.check()?;
        let call = Call {
            dry_run: false,
            ..call.clone()
        };
        let job = Self {
            server,
            call,
            pace,
            told: Default::default(),
        };
        job.begin()?;
        plan::require_fit_transaction(server)?;
        Ok(job)
    }

    /// Commits, and begins a transaction that can read the catalog.
    pub fn begin(&self) -> Result<()> {
        self.server.commit()?;
        let settings = [CATALOG_SETTINGS, &[("lock_timeout", "0")]].concat();
        self.server.set(&settings).map(drop)
    }

    /// Waits, with no lock held.
    pub fn pause(&self, time: Duration) -> Result<()> {
        self.begin()?;
        self.server.pause(time)?;
        self.begin()
    }

    /// Tells of something that goes on, unless it has just done so.
    pub fn remind(&self, progress: Progress) {
        let told = &self.told[usize::from(matches!(progress, Progress::Work { .. }))];
        if told
            .get()
            .is_none_or(|told| told.elapsed() > BETWEEN_MESSAGES)
        {
            told.set(Some(Instant::now()));
            self.server.tell(progress);
        }
    }

    /// Runs `steps` in one round trip. With a `wait`, none of them waits longer for a lock.
    pub fn execute(&self, steps: &[Step], wait: Option<Duration>) -> Result<()> {
        let set = |settings: &[(&str, &str)]| {
            let call = |(name, value): &(&str, &str)| {
                format!("pg_catalog.set_config('{name}', {}, true)", literal(value))
            };
            let calls: Vec<String> = settings.iter().map(call).collect();
            Step::alter("settings", format!("SELECT {}", calls.join(", ")))
        };
        let wait = wait.map_or(0, |wait| wait.as_millis().max(1)).to_string();
        let before = set(&[&run::settings(&self.call)[..], &[("lock_timeout", &wait)]].concat());
        self.server
            .execute(&[&[before], steps, &[set(CATALOG_SETTINGS)]].concat())
    }

    /// Runs `work` and commits, trying for as long as it takes to get its locks. `prepare` comes first,
    /// while nobody can change the definitions of `held`, and before any writer is kept waiting.
    pub fn persist<P, T>(
        &self,
        held: &[u32],
        prepare: impl Fn() -> Result<P>,
        work: impl Fn(&P, &mut Locker) -> Result<T>,
    ) -> Result<T> {
        let attempt = |divisor: u32| {
            let wait = self.pace.lock_wait / divisor;
            Attempt {
                wait,
                pause: wait * PAUSE_FACTOR,
            }
        };
        loop {
            self.begin()?;
            let (timeouts, busy) = (Timeouts::read(self.server)?, Cell::new(0));
            let note = |_, relation| {
                busy.set(relation);
                Ok(())
            };
            let hold = |locker: &mut Locker| locker.hold(held, &timeouts);
            let tried =
                locks::retry(self.server, iter::once(attempt(1)), hold, note).and_then(|()| {
                    let prepared = prepare()?;
                    locks::retry(
                        self.server,
                        ROUND.into_iter().map(attempt),
                        |locker| work(&prepared, locker),
                        note,
                    )
                });
            match tried {
                Err(Error::Busy { .. }) => self.tell_of_holders(busy.get())?,
                result => return result.and_then(|result| self.begin().map(|()| result)),
            }
            self.pause(PAUSE_BETWEEN_ROUNDS)?;
        }
    }

    fn tell_of_holders(&self, relation: u32) -> Result<()> {
        let sql = "SELECT concat(coalesce(nullif($1::oid, 0)::regclass::text, 'the tables'), \
                                 ', as these processes do: ' || string_agg(DISTINCT pid::text, ', ')) \
                   FROM pg_locks WHERE relation = $1::oid AND granted AND pid <> pg_backend_pid() \
                     AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
        let holders: String = self.server.value(sql, &[&relation.to_string()])?;
        self.remind(Progress::Notice(format!(
            "waiting for a moment in which no transaction uses {holders}"
        )));
        Ok(())
    }
}
