//! How a conversion gets its locks.

use std::time::Duration;

use crate::error::{Error, Result};
use crate::server::{LockMode, Server};
use crate::survey;
use crate::text::{array, literal};

/// One try for the locks.
pub struct Attempt {
    /// The longest that all its waits for exclusive locks may take together.
    pub wait: Duration,
    /// How long the application has the tables to itself if it fails.
    pub pause: Duration,
}

/// Takes locks for one attempt, and remembers the one that it could not get.
pub struct Locker<'a> {
    server: &'a dyn Server,
    pub wait: Duration,
    /// The relations that earlier attempts could not lock, the latest last.
    busy: &'a [u32],
    reached: u32,
}

impl Locker<'_> {
    /// Keeps out vacuums and changes of the schema, but no reader or writer. Autovacuum gives way only
    /// after `deadlock_timeout`. The wait ends before an index build that waits for us in turn would
    /// look for a deadlock.
    pub fn hold(&mut self, relations: &[u32], timeouts: &Timeouts) -> Result<()> {
        let patience = timeouts
            .lock
            .unwrap_or_default()
            .max(timeouts.deadlock * 7 / 4);
        (self.server).lock(
            relations,
            LockMode::ShareUpdateExclusive,
            Some(patience),
            &mut self.reached,
        )
    }

    /// Takes a lock that holds others up. What was busy in an earlier attempt is asked for first, since most attempts
    /// that fail are in a deadlock with a transaction that locks in another order.
    pub fn seize(&mut self, relations: &[u32], mode: LockMode) -> Result<()> {
        let mut relations = relations.to_vec();
        relations
            .sort_by_key(|id| std::cmp::Reverse(self.busy.iter().rposition(|busy| busy == id)));
        (self.server).lock(&relations, mode, Some(self.wait), &mut self.reached)
    }
}

/// The session's `lock_timeout`, unless it is off, and its `deadlock_timeout`.
pub struct Timeouts {
    pub lock: Option<Duration>,
    pub deadlock: Duration,
}

impl Timeouts {
    pub fn read(server: &dyn Server) -> Result<Self> {
        let sql = "SELECT extract(epoch FROM current_setting(name)::interval) \
                   FROM unnest('{lock_timeout, deadlock_timeout}'::text[]) AS name";
        let times: Vec<f64> = server.column(sql, &[])?;
        let [lock, deadlock] = [times[0], times[1]].map(Duration::from_secs_f64);
        Ok(Self {
            lock: Some(lock).filter(|lock| !lock.is_zero()),
            deadlock,
        })
    }
}

/// Runs `work` until it gets through with all its locks. An attempt that times out or deadlocks gives
/// them all back. `failed` hears of each such attempt: its number, and what was busy.
pub fn retry<T>(
    server: &dyn Server,
    attempts: impl Iterator<Item = Attempt>,
    mut work: impl FnMut(&mut Locker) -> Result<T>,
    mut failed: impl FnMut(usize, u32) -> Result<()>,
) -> Result<T> {
    let (mut attempts, mut busy, mut count) = (attempts.peekable(), Vec::new(), 0);
    while let Some(Attempt { wait, pause }) = attempts.next() {
        count += 1;
        let mut locker = Locker {
            server,
            wait,
            busy: &busy,
            reached: 0,
        };
        match server.in_subtransaction(true, || work(&mut locker)) {
            Err(Error::Failed(failure)) if failure.is_about_locks() => {}
            result => return result,
        }
        let reached = locker.reached;
        busy.retain(|id| *id != reached);
        busy.push(reached);
        failed(count, reached)?;
        if attempts.peek().is_some() {
            server.pause(pause)?;
        }
    }
    let relation = survey::describe(server, &[busy.pop().unwrap_or_default()])?.concat();
    Err(Error::Busy {
        relation,
        attempts: count.to_string(),
    })
}

/// [`Server::lock`] in plain SQL.
pub(crate) fn statement(relations: &[u32], mode: LockMode, limit: Option<Duration>) -> String {
    let limit = limit.map_or("NULL".into(), |limit| limit.as_millis().to_string());
    let name = match mode {
        LockMode::AccessShare => "ACCESS SHARE",
        LockMode::ShareUpdateExclusive => "SHARE UPDATE EXCLUSIVE",
        LockMode::ShareRowExclusive => "SHARE ROW EXCLUSIVE",
        LockMode::AccessExclusive => "ACCESS EXCLUSIVE",
    };
    let declarations = format!(
        "DECLARE relations constant pg_catalog.oid[] := '{}'; mode constant text := '{name}'; is_brisk constant boolean := {}; \
         milliseconds constant bigint := {limit};",
        array(relations),
        mode.holds_others_up(),
    );
    format!(
        "DO {}",
        literal(&format!("{declarations}\n{}", include_str!("locks.sql")))
    )
}
