//! This connection's worker slot, from login to exit.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pgrx::{pg_guard, pg_sys};
use snowid_core::slot::{Owner, Slot, take_slot};

use crate::pg::clock;
use crate::shmem::{self, Shared};

const NO_SLOT: usize = usize::MAX;

/// The slot that this connection owns or shares. One thread uses it.
static HOME: AtomicUsize = AtomicUsize::new(NO_SLOT);

type LoginHook = Option<unsafe extern "C-unwind" fn(port: *mut c_void, status: c_int)>;

unsafe extern "C" {
    static mut ClientAuthentication_hook: LoginHook;
}
static mut NEXT_LOGIN_HOOK: LoginHook = None;

/// This connection's slot. It takes one if it has none, or none among `slots`.
pub fn home_slot(shared: &Shared, slots: &[Slot]) -> usize {
    match HOME.load(Relaxed) {
        home if home < slots.len() => return home,
        // SAFETY: the callback is guarded. By `on_shmem_exit`, a dynamic segment would be gone.
        NO_SLOT => unsafe { pg_sys::before_shmem_exit(Some(on_exit), 0.into()) },
        _ => release_slot(),
    }
    let owner = Owner {
        pid: pid(),
        ticket: shared.tickets.fetch_add(1, Relaxed) + 1,
        since: clock::read().wall,
    };
    let home = take_slot(slots, owner);
    HOME.store(home, Relaxed);
    home
}

fn pid() -> i32 {
    // SAFETY: a plain value, set before any library runs.
    unsafe { pg_sys::MyProcPid }
}

fn release_slot() {
    if let Some(slot) = shmem::attached().and_then(|all| all.all_slots().get(HOME.load(Relaxed))) {
        slot.release(pid());
    }
}

#[pg_guard]
extern "C-unwind" fn on_exit(_code: c_int, _argument: pg_sys::Datum) {
    release_slot();
}

/// Makes each connection take its slot as it logs in.
pub fn take_slots_at_login() {
    // SAFETY: the postmaster has one thread, and is at the point where libraries set their hooks.
    unsafe {
        NEXT_LOGIN_HOOK = ClientAuthentication_hook;
        ClientAuthentication_hook = Some(on_login);
    }
}

#[pg_guard]
unsafe extern "C-unwind" fn on_login(port: *mut c_void, status: c_int) {
    // SAFETY: the next hook is called as Postgres would have called it. The flag is a plain value.
    let is_replication = unsafe {
        if let Some(next) = NEXT_LOGIN_HOOK {
            pg_sys::ffi::pg_guard_ffi_boundary(|| next(port, status));
        }
        pg_sys::am_walsender
    };
    // A bad layout is no reason to turn a user away. It is reported when an ID is asked for.
    if status == pg_sys::STATUS_OK as c_int
        && !is_replication
        && let (Some(shared), Ok(layout)) = (shmem::attached(), shmem::layout())
    {
        home_slot(shared, shared.slots(&layout));
    }
}
