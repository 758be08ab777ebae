//! How the postmaster starts the worker, and what runs when it exits.

use std::ffi::c_int;
use std::ptr::null_mut;
use std::time::Duration;

use pgrx::bgworkers::{
    BackgroundWorker, BackgroundWorkerBuilder, BgWorkerStartTime, SignalWakeFlags,
};
use pgrx::{pg_guard, pg_sys};

use super::{process, worker};
use crate::shmem;

/// Has the postmaster run the worker whenever the server takes connections, on a standby too.
pub fn register_worker() {
    BackgroundWorkerBuilder::new("snowid lease worker")
        .set_library("snowid")
        .set_function("snowid_lease_worker")
        .enable_spi_access()
        .set_start_time(BgWorkerStartTime::ConsistentState)
        .set_restart_time(Some(Duration::from_secs(1)))
        .load();
}

/// The worker's entry point.
#[pg_guard]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn snowid_lease_worker(_argument: pg_sys::Datum) {
    BackgroundWorker::attach_signal_handlers(SignalWakeFlags::SIGHUP | SignalWakeFlags::SIGTERM);
    // The worker connects to no database. Connecting puts it in pg_stat_activity, and in reach of
    // pg_terminate_backend.
    BackgroundWorker::connect_worker_to_spi(None, None);
    // SAFETY: the callbacks have the right type, and ignore their argument.
    unsafe {
        pg_sys::before_shmem_exit(Some(sign_off), pg_sys::Datum::null());
        pg_sys::on_proc_exit(Some(exit_at_once), pg_sys::Datum::null());
    }
    // SAFETY: the server has set the latch up, in shared memory.
    set_latch(unsafe { pg_sys::MyLatch });
    worker::run();
    process::exit()
}

#[pg_guard]
unsafe extern "C-unwind" fn sign_off(_status: c_int, _argument: pg_sys::Datum) {
    set_latch(null_mut());
}

/// Skips the C library's exit handlers, which would free OpenSSL under a call that still runs.
unsafe extern "C-unwind" fn exit_at_once(status: c_int, _: pg_sys::Datum) {
    // SAFETY: by now the server has let go of shared memory.
    unsafe { libc::_exit(status) }
}

fn set_latch(latch: *mut pg_sys::Latch) {
    if let Some(shared) = shmem::attached() {
        shared.mailbox.set_worker(latch);
    }
}
