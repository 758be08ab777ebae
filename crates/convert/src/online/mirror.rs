//! Brings a filled copy to where it has all its indexes, and writers keep it current themselves.

use std::collections::BTreeMap;
use std::time::Instant;

use super::job::Job;
use super::replay::{self, replay};
use super::snapshots;
use super::tables::{State, Table};
use crate::error::Result;
use crate::plan::{Kind, Step};
use crate::progress::Progress;
use crate::row::FromRow;
use crate::server::{LockMode, Server};

/// A replay of this many entries is short enough for writers to wait for.
const FEW: u64 = 200;
/// After this many replays that got no shorter, the writers are faster.
const STALLS: u32 = 3;

/// Returns once the copy is a mirror with all its indexes and an empty log.
pub fn run(job: &Job, table: &Table) -> Result<()> {
    let (server, mut limit) = (job.server, 2 * FEW);
    loop {
        job.begin()?;
        let state = table.enter(server)?;
        let sql = "SELECT tgrelid, tgenabled = 'A' FROM pg_trigger WHERE tgrelid = $1::regclass AND tgname = $2::name";
        let trigger = server
            .rows(sql, &[&table.part("log"), &table.bare_part("apply")])?
            .pop();
        let (log, is_mirror): (u32, bool) = trigger.ok_or_else(|| table.changed())?;
        let (extra, missing) = compare_indexes(server, table)?;
        let is_indexed = extra.is_empty() && missing.is_empty();
        match (is_mirror, is_indexed, count(server, table, &state, limit)?) {
            (true, true, 0) => return Ok(()),
            (true, true, entries) if entries < limit => {}
            (true, ..) => {
                turn_off(job, table, log)?;
                continue;
            }
            (false, false, _) => {
                job.execute(&extra, None)?;
                replay(job, table, &state, false)?.ok_or_else(|| table.changed())?;
                build(job, table, &missing)?;
                continue;
            }
            (false, true, _) => limit = 2 * catch_up(job, table)?.max(FEW),
        }
        if turn_on(job, table, log, limit)? {
            return Ok(());
        }
    }
}

/// The steps that drop the copy's indexes which the original no longer has, and those that build the missing.
fn compare_indexes(server: &dyn Server, table: &Table) -> Result<(Vec<Step>, Vec<Step>)> {
    let sql = "SELECT relname, CASE WHEN indisexclusion THEN format('ALTER TABLE %s DROP CONSTRAINT %I', $1, relname) \
                                    ELSE 'DROP INDEX ' || oid::regclass END \
               FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid = $1::regclass";
    let mut built =
        BTreeMap::<String, String>::from_iter(server.rows(sql, &[&table.part("copy")])?);
    let missing = table
        .indexes
        .iter()
        .filter(|index| built.remove(&index.name).is_none());
    let missing = missing
        .map(|it| Step::new(Kind::Build, &it.description, &it.build))
        .collect();
    Ok((
        built
            .iter()
            .map(|(name, sql)| Step::new(Kind::Drop, name, sql))
            .collect(),
        missing,
    ))
}

fn count(server: &dyn Server, table: &Table, state: &State, limit: u64) -> Result<u64> {
    let sql = replay::count(table, Some(&state.unseen()), limit);
    Ok(<(u64,)>::from_row(server.query_as(table.owner, &sql, &[])?.remove(0)).0)
}

fn switch(table: &Table, action: &str) -> [Step; 1] {
    let (log, trigger) = (table.part("log"), table.bare_part("apply"));
    [Step::alter(
        &table.description(),
        format!("ALTER TABLE {log} {action} TRIGGER {trigger}"),
    )]
}

/// Replays the rest while writers wait, and leaves the replaying to them from then on. It does neither if
/// the log has grown to `limit`.
fn turn_on(job: &Job, table: &Table, log: u32, limit: u64) -> Result<bool> {
    let prepare = || {
        let state = table.enter(job.server)?;
        let function = Step::alter(&table.description(), replay::apply_function(table, log));
        job.execute(&[function], None).map(|()| state)
    };
    job.persist(&[log], prepare, |state, locker| {
        locker.seize(&[log], LockMode::ShareRowExclusive)?;
        if count(job.server, table, state, limit)? == limit {
            return Ok(false);
        }
        job.execute(&switch(table, "ENABLE ALWAYS"), Some(locker.wait))?;
        Ok(replay(job, table, state, true)?.is_some())
    })
}

/// Makes writers only log again, so that they do not wait for long work on the copy.
fn turn_off(job: &Job, table: &Table, log: u32) -> Result<()> {
    job.persist(
        &[log],
        || Ok(()),
        |(), locker| {
            locker.seize(&[log], LockMode::ShareRowExclusive)?;
            job.execute(&switch(table, "DISABLE"), Some(locker.wait))
        },
    )
}

/// Builds each index in a transaction of its own. Nothing writes the copy meanwhile.
fn build(job: &Job, table: &Table, indexes: &[Step]) -> Result<()> {
    let analyze = Step::new(
        Kind::Analyze,
        &table.description(),
        format!("ANALYZE {}", table.part("copy")),
    );
    // The statistics come first, so that a copy with all its indexes has them too.
    for step in [analyze].iter().chain(indexes) {
        job.begin()?;
        snapshots::wait_for_standbys(job)?;
        if let Some(activity) = step.activity() {
            job.server.notice(activity);
        }
        job.execute(std::slice::from_ref(step), None)?;
    }
    Ok(())
}

/// Replays until one replay is short, and returns the number of its entries.
fn catch_up(job: &Job, table: &Table) -> Result<u64> {
    let (mut fewest, mut stalls) = (u64::MAX, 0);
    loop {
        job.begin()?;
        snapshots::wait_for_standbys(job)?;
        let begun = Instant::now();
        let state = table.enter(job.server)?;
        let (overhead, started) = (begun.elapsed(), Instant::now());
        let entries = replay(job, table, &state, true)?.ok_or_else(|| table.changed())?;
        if entries <= FEW || started.elapsed() <= job.pace.batch_time + overhead {
            return Ok(entries);
        }
        (fewest, stalls) = if entries < fewest {
            (entries, 0)
        } else {
            (fewest, stalls + 1)
        };
        if stalls >= STALLS {
            job.remind(Progress::Warning(format!(
                "writers change {} faster than the replay follows, so no lock is taken: the last replay had {entries} \
                 entries. It goes on until they slow down, and can be cancelled",
                table.description()
            )));
        }
    }
}
