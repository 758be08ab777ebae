//! Shows other processes that this transaction has taken an ID, from the first until it has ended.

use std::ffi::c_void;
use std::sync::Once;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use pgrx::pg_guard;
use pgrx::pg_sys::{self, XactEvent};
use snowid_core::settled::{Holder, Pair};

use super::prepared;
use crate::pg::permit_flags::RUN_END;
use crate::pg::transaction::{check_primary, database, next_xid};
use crate::shmem::{self, Shared};

const NONE: i64 = -1;

/// The bound in this backend's cell. One thread uses it.
static BOUND: AtomicI64 = AtomicI64::new(NONE);

/// Has the end of each transaction add to the history and close the cell.
pub fn watch_transactions(shared: &Shared) {
    static WATCHING: Once = Once::new();
    // SAFETY: the callback is guarded, and is registered once.
    WATCHING.call_once(|| unsafe {
        pg_sys::RegisterXactCallback(Some(on_event), std::ptr::null_mut());
    });
    begin_history(shared);
}

/// Starts the history, unless that has been done, and returns its first transaction. On a standby
/// it does not start yet, since the transactions that the primary runs leave nothing in it.
pub(super) fn begin_history(shared: &Shared) -> u64 {
    match check_primary() {
        Ok(()) => shmem::transactions(shared).history().begin(next_xid),
        Err(_) => next_xid(),
    }
}

/// Shows `bound` in this backend's cell, before the transaction takes an ID of `bound` or more.
/// Returns false if a reader has meanwhile been told that no such ID will appear. The caller must
/// then read the clock again.
#[inline]
pub fn announce(shared: &Shared, bound: i64) -> bool {
    if BOUND.load(Relaxed) != NONE {
        return true;
    }
    let all = shmem::transactions(shared);
    let holder = Holder {
        bound,
        database: database(),
        // SAFETY: a plain value.
        pid: unsafe { pg_sys::MyProcPid },
    };
    let is_open = all.own_cell().open(holder, all.fence());
    match is_open {
        true => BOUND.store(bound, Relaxed),
        false => all.own_cell().close(),
    }
    is_open
}

/// Whether this transaction, until it ends, keeps every reader from being told that `id` is
/// settled.
pub fn holds_back(id: i64) -> bool {
    let bound = BOUND.load(Relaxed);
    bound != NONE && id >= bound
}

/// Closes the cell when the transaction ends. PostgreSQL calls this for a commit only once the
/// commit is visible.
#[pg_guard]
extern "C-unwind" fn on_event(event: XactEvent::Type, _argument: *mut c_void) {
    let bound = BOUND.load(Relaxed);
    let Some(shared) = shmem::attached().filter(|_| bound != NONE) else {
        return;
    };
    let all = shmem::transactions(shared);
    match event {
        XactEvent::XACT_EVENT_PRE_PREPARE => return prepared::hold(bound),
        XactEvent::XACT_EVENT_COMMIT | XactEvent::XACT_EVENT_PREPARE => {
            // SAFETY: it reads the transaction's state, which is still there.
            let xid = unsafe { pg_sys::GetTopFullTransactionIdIfAny() }.value;
            // A transaction with no transaction ID has stored nothing, and needs no entry.
            if xid != 0 {
                all.history().push(Pair {
                    xid,
                    bound,
                    database: database(),
                });
            }
        }
        XactEvent::XACT_EVENT_ABORT => {}
        _ => return,
    }
    all.own_cell().close();
    BOUND.store(NONE, Relaxed);
    RUN_END.store(0, Relaxed);
}
