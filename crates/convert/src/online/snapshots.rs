//! Waiting for standbys, and for the snapshots in which a copy is not yet its original.

use std::time::Duration;

use super::job::Job;
use super::pace::Pace;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::server::Server;
use crate::text::texts;

const POLL: Duration = Duration::from_millis(50);

/// Refuses a limit that the caller could not keep. Everyone sees that a standby is connected, but
/// not how far it has come.
pub fn require_visible_standbys(server: &dyn Server, pace: &Pace) -> Result<()> {
    let sql =
        "SELECT quote_ident(current_user) FROM pg_stat_replication WHERE state IS NULL LIMIT 1";
    match (pace.max_lag, server.value(sql, &[])?) {
        (Some(_), Some(role)) => Err(Error::HiddenStandbys { role }),
        _ => Ok(()),
    }
}

/// Returns when no standby or subscriber has more than `max_lag` bytes left to replay.
pub fn wait_for_standbys(job: &Job) -> Result<()> {
    let Some(max_lag) = job.pace.max_lag else {
        return Ok(());
    };
    let sql = "SELECT format('%L is %s behind', application_name, pg_size_pretty(lag)) \
               FROM pg_stat_replication, pg_wal_lsn_diff(pg_current_wal_insert_lsn(), replay_lsn) AS lag \
               WHERE lag > $1::bigint AND replay_lsn < pg_current_wal_flush_lsn() ORDER BY lag DESC LIMIT 1";
    while let Some(standby) = job
        .server
        .value::<Option<String>>(sql, &[&max_lag.to_string()])?
    {
        job.remind(Progress::Notice(format!("waiting for standbys: {standby}")));
        job.pause(POLL)?;
    }
    Ok(())
}

/// Returns when every snapshot sees the committed transaction `xact`. A snapshot that is taken from now
/// on does, so like an index build this waits only for the transactions that are open now.
pub fn wait_for_older(job: &Job, xact: u64) -> Result<()> {
    let (sql, xact) = (include_str!("snapshots.sql"), xact.to_string());
    let mut holders: Vec<(String, String)> = job.server.rows(sql, &[&xact, "{*}"])?;
    for poll in 0.. {
        let Some((_, holder)) = holders.first() else {
            break;
        };
        if poll > 10 {
            job.remind(Progress::Notice(format!(
                "waiting for the older snapshot of {holder}"
            )));
        }
        job.pause(POLL)?;
        holders = job
            .server
            .rows(sql, &[&xact, &texts(holders.iter().map(|(id, _)| id))])?;
    }
    Ok(())
}

/// Where there are standbys, returns when the rows that `xact` replaced can be pruned. Only that makes a
/// standby with no feedback end the snapshots that do not see `xact`.
pub fn wait_for_cleanup(job: &Job, xact: u64) -> Result<()> {
    let (sql, xact) = (include_str!("cleanup.sql"), xact.to_string());
    job.begin()?;
    while let Some(holder) = job.server.value::<Option<String>>(sql, &[&xact])? {
        job.remind(Progress::Notice(format!(
            "waiting for {holder}, which could let a standby keep an older snapshot"
        )));
        job.pause(POLL)?;
    }
    Ok(())
}
