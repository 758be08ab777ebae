//! Ctrl-C. The first one cancels the statement in progress, and a second ends the program at once.
//! Either way the server rolls back the open transaction.

use std::ffi::c_int;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// It guards no other memory.
static IS_ASKED: AtomicBool = AtomicBool::new(false);

extern "C" fn note(_: c_int) {
    IS_ASKED.store(true, Relaxed);
}

/// Takes `SIGINT` and `SIGTERM` as requests to stop.
pub fn listen() {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        // SAFETY: zeros are a valid `sigaction`, and the handler only stores to an atomic.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = note as extern "C" fn(c_int) as libc::sighandler_t;
            action.sa_flags = libc::SA_RESETHAND | libc::SA_RESTART;
            libc::sigaction(signal, &action, null_mut());
        }
    }
}

pub fn is_asked() -> bool {
    IS_ASKED.load(Relaxed)
}
