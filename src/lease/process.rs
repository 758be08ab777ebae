//! The worker as a process of the server: its signals, its waits and its end.

use std::ffi::{CStr, c_int, c_long};

use pgrx::pg_sys;
use snowid_core::UnixMicros;
use snowid_core::lease::{Cause, Problem};

use crate::pg::{clock, thread};

/// Ends the worker, with any call that is still running. The postmaster starts another.
#[allow(
    unreachable_code,
    reason = "only some versions' bindings know that it does not return"
)]
pub fn exit() -> ! {
    // SAFETY: no destructor matters to another process. After status 0 there would be no restart.
    unsafe { pg_sys::proc_exit(1) };
    unreachable!()
}

/// Whether the worker has been told to stop.
pub fn is_stopping() -> bool {
    // SAFETY: pgrx's handler of SIGTERM sets this flag, and nothing clears it.
    unsafe { (&raw const pg_sys::ShutdownRequestPending).read_volatile() != 0 }
}

/// Reads the configuration files again if the server was told to. Says whether it did.
pub fn reload() -> bool {
    let told = is_told_to_reload();
    if told {
        // SAFETY: the worker is in no transaction, and holds no pointer to a setting.
        unsafe {
            (&raw mut pg_sys::ConfigReloadPending).write_volatile(0);
            pg_sys::ProcessConfigFile(pg_sys::GucContext::PGC_SIGHUP);
        }
    }
    told
}

/// Whether a reload is waiting.
pub fn is_told_to_reload() -> bool {
    // SAFETY: pgrx's handler of SIGHUP sets this flag.
    unsafe { (&raw const pg_sys::ConfigReloadPending).read_volatile() != 0 }
}

/// Sleeps between two turns, unless a signal came during a call, whose wait has reset the latch.
pub fn rest(micros: i64) {
    if !is_stopping() && !is_told_to_reload() {
        sleep(micros);
    }
}

/// Sleeps for `micros`, or until a signal or a backend wakes the worker.
fn sleep(micros: i64) {
    let events = pg_sys::WL_LATCH_SET | pg_sys::WL_TIMEOUT | pg_sys::WL_EXIT_ON_PM_DEATH;
    let millis = (micros.max(0) / 1000 + 1) as c_long;
    // SAFETY: the latch is this process's own.
    unsafe {
        pg_sys::WaitLatch(
            pg_sys::MyLatch,
            events as c_int,
            millis,
            pg_sys::PG_WAIT_EXTENSION,
        );
        pg_sys::ResetLatch(pg_sys::MyLatch);
        // There is no query to cancel. Other interrupts matter: DROP DATABASE waits for each process.
        (&raw mut pg_sys::QueryCancelPending).write_volatile(0);
    }
    pgrx::check_for_interrupts!();
}

/// Runs a call to the registry on a thread, and waits for it until `give_up` says so.
///
/// A name lookup cannot be interrupted, and the worker has to stop on time all the same.
pub fn call<T: Send + 'static>(
    job: impl FnOnce() -> Result<T, Problem> + Send + 'static,
    mut give_up: impl FnMut() -> bool,
) -> Result<T, Problem> {
    let thread = thread::spawn(job).map_err(|error| {
        Problem::new(
            Cause::Unreachable,
            format!("Could not start a thread: {error}."),
        )
    })?;
    while !thread.is_finished() {
        if give_up() {
            return Err(Problem::new(
                Cause::Unreachable,
                "The worker had to stop before the answer came.",
            ));
        }
        sleep(5000);
    }
    thread
        .join()
        .expect("a call to the registry does not panic")
}

/// Runs `work` in a transaction, which can own locks. An error in it ends the worker.
pub fn in_transaction<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: the worker is connected, and is in no transaction.
    unsafe { pg_sys::StartTransactionCommand() };
    let result = work();
    // SAFETY: it is the transaction that was started above.
    unsafe { pg_sys::CommitTransactionCommand() };
    result
}

/// Whether the server is a standby, or is recovering from an archive.
pub fn is_in_recovery() -> bool {
    // SAFETY: any process with shared memory may ask.
    unsafe { pg_sys::RecoveryInProgress() }
}

/// When the postmaster started.
pub fn postmaster_start() -> UnixMicros {
    // SAFETY: a plain value, which the postmaster set before it had children.
    clock::from_timestamptz(unsafe { pg_sys::PgStartTime })
}

/// A new secret by which a registry can know this server.
pub fn new_token() -> String {
    let mut bits = 0_u128;
    // SAFETY: the buffer has the length given.
    let filled = unsafe { pg_sys::pg_strong_random((&raw mut bits).cast(), size_of::<u128>()) };
    assert!(filled, "could not generate a lease token");
    format!("{bits:032x}")
}

/// `host:port`, by which people know this server.
pub fn server_name() -> String {
    let mut host = [0_u8; 256];
    // SAFETY: the buffer is longer than the length given, so it keeps its last zero.
    let port = unsafe {
        libc::gethostname(host.as_mut_ptr().cast(), host.len() - 1);
        pg_sys::PostPortNumber
    };
    let host = CStr::from_bytes_until_nul(&host).unwrap_or_default();
    format!("{}:{port}", host.to_string_lossy())
}
