//! Reads from PostgreSQL whether a primary is an original, a copy of files, a restore or a promoted
//! standby.

use std::fs;

use pgrx::pg_sys;
use snowid_core::error::Birth;

/// What a timeline's history says when its recovery had no target. It is never translated.
const NO_TARGET: &str = "no recovery target specified";

/// The timeline that this primary writes.
pub fn timeline() -> u32 {
    // SAFETY: callers have seen that recovery is over, which is when both are valid.
    unsafe {
        #[cfg(feature = "pg14")]
        return pg_sys::ThisTimeLineID;
        #[cfg(not(feature = "pg14"))]
        pg_sys::GetWALInsertionTimeLine()
    }
}

/// The origin of a data directory that has no `snowid_numbers` of its own. If it has another
/// directory's file, `earlier` is the timeline in that file.
pub fn of_directory(earlier: Option<u32>) -> Birth {
    match (earlier, timeline()) {
        (Some(earlier), now) if earlier == now => Birth::Files,
        // A promotion always begins a later timeline than that of the backup.
        (_, now) if timeline_of_backup() == Some(now) => Birth::Files,
        (None, 1) => Birth::Original,
        (_, now) => of_timeline(now),
    }
}

/// The timeline of the backup that this directory was last started from, if any.
fn timeline_of_backup() -> Option<u32> {
    // The label's first line names a WAL file, and that name starts with the timeline.
    let label = fs::read("backup_label.old").ok()?;
    let label = String::from_utf8_lossy(&label);
    u32::from_str_radix(label.split_once("(file ")?.1.get(..8)?, 16).ok()
}

fn of_timeline(timeline: u32) -> Birth {
    let history = fs::read(format!("pg_wal/{timeline:08X}.history")).unwrap_or_default();
    let history = String::from_utf8_lossy(&history);
    let mut last_replayed = 0;
    // SAFETY: any process with shared memory may ask. The timeline stays 0 if nothing was replayed.
    let is_promoted = unsafe {
        pg_sys::GetXLogReplayRecPtr(&mut last_replayed);
        pg_sys::PromoteIsTriggered()
    };
    let began_in_this_run = last_replayed != 0 && last_replayed != timeline;
    match history.trim_end().lines().last() {
        Some(last) if !last.ends_with(NO_TARGET) => Birth::Target,
        // A restore from an archive can be told from a promotion only until the next restart. After
        // that it counts as a promotion, because a failover must work without an operator.
        _ if began_in_this_run && !is_promoted => Birth::Archive,
        _ => Birth::Promotion,
    }
}
