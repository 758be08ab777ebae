//! Puts the exact bound in the horizon file when a server stops. The next start then has that bound
//! even if restart memory is gone, as after a reboot.

use std::ffi::c_int;

use pgrx::{pg_guard, pg_sys};

use super::file;
use crate::shmem::restart_memory_if_mapped;

/// Registers the exit callback in the postmaster. Its children do not inherit the callback.
pub fn record_exact_bound_at_stop() {
    // SAFETY: the callback is guarded. It runs before the data directory's lock file is removed.
    unsafe { pg_sys::on_proc_exit(Some(on_exit), 0.into()) }
}

/// With status 0, every backend has exited. If anything fails here, the far bound stays.
#[pg_guard]
extern "C-unwind" fn on_exit(status: c_int, _argument: pg_sys::Datum) {
    if status == 0
        && let Some(memory) = restart_memory_if_mapped()
        && let Ok(Some(mut record)) = file::read()
        && let Some(exact) = memory.recall(Some(&record))
        && exact.recorded == record.bound
        && exact.issued < record.bound
    {
        (record.bound, record.last_written) = (exact.issued, exact.last_written);
        record.serial += 1;
        memory.note_record(&record);
        if let Err(cause) = file::write(&record, true) {
            pgrx::log!("snowid: {}", file::error("write", &cause).report().message);
        }
    }
}
