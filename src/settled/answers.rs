//! The bounds that this transaction has been given, by the snapshot that each was for.
//!
//! A snapshot is known by its command number and by what it cannot see. Two that agree in both see
//! the same rows, so one bound is right for both.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Once;

use parking_lot::Mutex;
use pgrx::pg_guard;
use pgrx::pg_sys::{self, CommandId, XactEvent};
use snowid_core::Result;
use snowid_core::settled::Snapshot;

/// Never held across a call that can raise a Postgres error.
static ANSWERS: Mutex<BTreeMap<(CommandId, Snapshot), i64>> = Mutex::new(BTreeMap::new());

/// The bound for this snapshot, which `compute` gives the first time.
pub fn once(
    command: CommandId,
    snapshot: Snapshot,
    compute: impl FnOnce(&Snapshot) -> Result<i64>,
) -> Result<i64> {
    let key = (command, snapshot);
    if let Some(&bound) = ANSWERS.lock().get(&key) {
        return Ok(bound);
    }
    static WATCHING: Once = Once::new();
    // SAFETY: the callback is guarded, and is registered once. There is a transaction.
    unsafe {
        WATCHING.call_once(|| pg_sys::RegisterXactCallback(Some(forget), std::ptr::null_mut()));
        // Mark the command number as used. The next statement then has another number, and so gets
        // a newer bound even if nothing has committed since. PostgreSQL forbids this in a parallel
        // plan.
        if !pg_sys::IsInParallelMode() {
            pg_sys::GetCurrentCommandId(true);
        }
    }
    let bound = compute(&key.1)?;
    ANSWERS.lock().insert(key, bound);
    Ok(bound)
}

#[pg_guard]
extern "C-unwind" fn forget(event: XactEvent::Type, _argument: *mut c_void) {
    use XactEvent::{XACT_EVENT_ABORT, XACT_EVENT_COMMIT, XACT_EVENT_PREPARE};
    if matches!(
        event,
        XACT_EVENT_COMMIT | XACT_EVENT_PREPARE | XACT_EVENT_ABORT
    ) {
        ANSWERS.lock().clear();
    }
}
