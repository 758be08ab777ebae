//! The bound below which no ID of this database can still appear to a statement.
//!
//! The bound of a transaction that took an ID is first in its cell, then in its lock if it is
//! prepared, and then in the history. It enters each place before it leaves the one before, so a
//! reader that looks in that order cannot miss it.

use pgrx::pg_sys;
use snowid_core::error::{CitusError, HorizonError, ServerError};
use snowid_core::settled::{Snapshot, oldest};
use snowid_core::{Error, Result};

use super::announce::begin_history;
use super::{answers, prepared};
use crate::horizon::{self, Access};
use crate::pg::citus;
use crate::pg::transaction::{check_primary, database, next_xid, widen};
use crate::shmem::{self, Shared};

/// What holds the bound back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// The open transaction of this process.
    Process(i32),
    /// The prepared transaction with this ID.
    Prepared(u32),
}

/// The bound for the running statement. It is 0 if it cannot be known, so that a poller makes no
/// progress this time.
///
/// Every call under one snapshot has the same answer, however deep it is nested and however long a
/// cursor stays open.
pub fn bound() -> Result<i64> {
    check_primary().map_err(|_| ServerError::UnsettledOnStandby)?;
    // SAFETY: the active snapshot is valid during the call, and belongs to this process.
    let active = unsafe { pg_sys::ActiveSnapshotSet().then(|| &*pg_sys::GetActiveSnapshot()) };
    let is_usable = |it: &&pg_sys::SnapshotData| {
        it.snapshot_type == pg_sys::SnapshotType::SNAPSHOT_MVCC && !it.takenDuringRecovery
    };
    match active.filter(is_usable) {
        Some(active) => answers::once(active.curcid, describe(active), compute),
        None => Ok(0),
    }
}

fn describe(snapshot: &pg_sys::SnapshotData) -> Snapshot {
    let next = next_xid();
    let full = |xid: pg_sys::TransactionId| widen(xid.into_inner(), next);
    // SAFETY: `xip` has `xcnt` entries.
    let entry = |index| full(unsafe { *snapshot.xip.add(index) });
    let mut running = Vec::from_iter((0..snapshot.xcnt as usize).map(entry));
    running.sort_unstable();
    Snapshot {
        first_unseen: full(snapshot.xmax),
        running,
    }
}

fn compute(snapshot: &Snapshot) -> Result<i64> {
    if citus::is_running_a_task() || citus::has_used_a_table() {
        return Err(CitusError::Unsettled.into());
    }
    let shared = shmem::attach()?;
    let request = match horizon::stored_request(shared, Access::Read) {
        Err(Error::Horizon(HorizonError::Locked(_))) => return Ok(0),
        request => request?,
    };
    let fence =
        shared.with_clock(|ledger, reading, _, events| ledger.fence(&request, reading, events))?;
    shmem::restart_memory().note_issued(fence - 1);
    let all = shmem::transactions(shared);
    all.fence().raise(fence);

    let open = laggard(shared).map(|(bound, _)| bound);
    // SAFETY: the snapshot keeps the status of all that it cannot see from being removed.
    let has_committed = |xid: u64| unsafe { pg_sys::TransactionIdDidCommit((xid as u32).into()) };
    let missed = (all.history()).least_missed(snapshot, database(), has_committed);
    Ok(open.into_iter().chain(missed).fold(fence, i64::min))
}

/// The least bound among this database's open and prepared transactions, and whose it is.
pub fn laggard(shared: &Shared) -> Option<(i64, Cause)> {
    let all = shmem::transactions(shared);
    let first = begin_history(shared);
    let open = oldest(all.cells, database()).map(|it| (it.bound, Cause::Process(it.pid)));
    let (prepared, next) = (prepared::all(), next_xid());
    let prepared = prepared.into_iter().filter_map(|it| {
        let bound = match it.holding {
            Some((holder, bound)) => (holder == database()).then_some(bound),
            // A transaction that was prepared before this start may hold IDs from a release of
            // snowid that took no such lock, so it holds back every ID.
            None => (widen(it.xid, next) < first).then_some(0),
        };
        Some((bound?, Cause::Prepared(it.xid)))
    });
    prepared.chain(open).min()
}
