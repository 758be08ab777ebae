//! How a process finds the shared memory, with the library preloaded or not.

use std::cell::UnsafeCell;
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed};

use pgrx::{pg_guard, pg_sys};
use snowid_core::Result;
use snowid_core::error::ServerError;
use snowid_core::ledger::Ledger;

use super::restart_memory;
use super::shared::Shared;
use super::transactions::{self, Header, Transactions};
use crate::pg::clock;
use crate::settings;

/// The name is the same in every release, so that two releases in one server find the same memory,
/// and one of them is refused instead of both issuing.
const NAME: &CStr = c"snowid";
const TRANSACTIONS_NAME: &CStr = c"snowid transactions";
/// The size is the same in every release too. From PostgreSQL 17, asking for another size raises
/// the server's own error instead of ours.
const SIZE: usize = 67_584;
// Postgres aligns a dynamic segment's contents to less than a cache line.
const _: () = assert!(size_of::<Shared>() + align_of::<Shared>() <= SIZE);
/// A fingerprint of the sources and the compiler. Only a build with the same fingerprint can read
/// the memory.
const FINGERPRINT: u64 = match u64::from_str_radix(env!("SNOWID_FINGERPRINT"), 10) {
    Ok(number) => number,
    Err(_) => panic!("build.rs gives a number"),
};

/// Set once in a process; a preloading postmaster hands it down.
static SHARED: AtomicPtr<Shared> = AtomicPtr::new(null_mut());
static TRANSACTIONS: AtomicPtr<Header> = AtomicPtr::new(null_mut());

/// Set in a preloading postmaster, which hands it down.
static IS_PRELOADED: AtomicBool = AtomicBool::new(false);

/// Whether the library is in `shared_preload_libraries`.
pub fn is_preloaded() -> bool {
    IS_PRELOADED.load(Relaxed)
}

/// The shared memory, if this process has found it already.
#[inline]
pub fn attached() -> Option<&'static Shared> {
    // SAFETY: the pointer is null or was checked by `adopt`. The memory stays mapped until after
    // this process's `before_shmem_exit` callbacks, and no code of ours runs later.
    unsafe { SHARED.load(Relaxed).as_ref() }
}

/// The shared memory, which the first caller in a server sets up.
#[inline]
pub fn attach() -> Result<&'static Shared> {
    attached().map_or_else(attach_late, Ok)
}

/// The part of the shared memory that is about transactions. The caller has the rest.
#[inline]
pub fn transactions(_: &Shared) -> Transactions {
    // SAFETY: `adopt` sets this before it gives out the rest, and both stay mapped as long.
    unsafe { Transactions::at(TRANSACTIONS.load(Relaxed)) }
}

#[cold]
fn attach_late() -> Result<&'static Shared> {
    adopt(find_late)
}

fn aligned<T>(memory: *mut c_void) -> *mut T {
    (memory.map_addr(|address| address.next_multiple_of(align_of::<T>()))).cast()
}

/// Sets up memory of the size that was asked for, which no other process can reach yet.
type Initializer = unsafe extern "C-unwind" fn(*mut c_void);

fn adopt(find: fn(&CStr, usize, Initializer) -> Result<*mut c_void>) -> Result<&'static Shared> {
    let shared: *mut Shared = aligned(find(NAME, SIZE, initialize)?);
    // SAFETY: every release has set up this memory, and starts it with a word like `fingerprint`.
    // Only this build can have set up the rest. The name is static.
    unsafe {
        if shared.cast::<u64>().read() != FINGERPRINT {
            return Err(ServerError::OtherBuild.into());
        }
        let rest = find(
            TRANSACTIONS_NAME,
            transactions::size(),
            initialize_transactions,
        )?;
        pg_sys::LWLockRegisterTranche((*(*shared).lock.get()).tranche.into(), NAME.as_ptr());
        TRANSACTIONS.store(aligned(rest), Relaxed);
        SHARED.store(shared, Relaxed);
        Ok(&*shared)
    }
}

/// # Safety
/// `memory` is `SIZE` bytes that no other process can reach yet.
#[pg_guard]
unsafe extern "C-unwind" fn initialize(memory: *mut c_void) {
    restart_memory::create();
    let shared: *mut Shared = aligned(memory);
    let limits = settings::limits();
    let reading = clock::first_reading(limits.server_leap.unwrap_or_default());
    let ledger = Ledger::new(reading, limits, random());
    // SAFETY: the caller vouches for the memory, and zeros are valid for all other fields.
    unsafe {
        shared.write_bytes(0, 1);
        (&raw mut (*shared).ledger).write(UnsafeCell::new(ledger));
        pg_sys::LWLockInitialize((*shared).lock.get(), pg_sys::LWLockNewTrancheId());
        (*shared).fingerprint = FINGERPRINT;
    }
}

/// # Safety
/// `memory` is `transactions::size()` bytes that no other process can reach yet.
#[pg_guard]
unsafe extern "C-unwind" fn initialize_transactions(memory: *mut c_void) {
    // SAFETY: the caller vouches for the memory, and zeros are valid for all of it.
    unsafe { memory.cast::<u8>().write_bytes(0, transactions::size()) };
}

/// A number that differs between processes and between starts. It is no secret.
pub fn random() -> u64 {
    use std::hash::{BuildHasher, RandomState};
    RandomState::new().hash_one((std::process::id(), clock::read().steady.0))
}

/// Finds or allocates the memory in the server's main segment.
fn find_in_main_segment(name: &CStr, size: usize, initialize: Initializer) -> Result<*mut c_void> {
    /// Its place in `lwlocknames.h`, which is the same in every supported version.
    const ADDIN_SHMEM_INIT_LOCK: usize = 21;
    let allocate = || {
        let mut found = false;
        // SAFETY: under the lock below, new memory is ours alone until it is set up.
        unsafe {
            let memory = pg_sys::ShmemInitStruct(name.as_ptr(), size, &mut found);
            if !found {
                initialize(memory);
            }
            Ok(memory)
        }
    };
    // SAFETY: `ShmemInitStruct` releases its own lock and undoes its entry before it raises, so
    // its errors can be caught with no rollback. Raising zeroes the count of held interrupts,
    // which must be put back before our lock is released.
    unsafe {
        let lock = &raw mut (*pg_sys::MainLWLockArray.add(ADDIN_SHMEM_INIT_LOCK)).lock;
        pg_sys::LWLockAcquire(lock, pg_sys::LWLockMode::LW_EXCLUSIVE);
        let held = pg_sys::InterruptHoldoffCount;
        let memory = pgrx::PgTryBuilder::new(allocate)
            .catch_when(pgrx::PgSqlErrorCode::ERRCODE_OUT_OF_MEMORY, |_| {
                Err(ServerError::NoSharedMemory.into())
            })
            // The only other error is an entry of our name with another size.
            .catch_others(|_| Err(ServerError::OtherBuild.into()))
            .execute();
        pg_sys::InterruptHoldoffCount = held;
        pg_sys::LWLockRelease(lock);
        memory
    }
}

#[cfg(any(feature = "pg14", feature = "pg15", feature = "pg16"))]
use find_in_main_segment as find_late;

/// Finds or allocates the memory in a dynamic segment, which stays mapped.
#[cfg(any(feature = "pg17", feature = "pg18"))]
fn find_late(name: &CStr, size: usize, initialize: Initializer) -> Result<*mut c_void> {
    let mut found = false;
    // SAFETY: Postgres calls `initialize` once, on `size` bytes, before anyone else can attach.
    Ok(unsafe { pg_sys::GetNamedDSMSegment(name.as_ptr(), size, Some(initialize), &mut found) })
}

static mut NEXT_STARTUP_HOOK: pg_sys::shmem_startup_hook_type = None;
#[cfg(not(feature = "pg14"))]
static mut NEXT_REQUEST_HOOK: pg_sys::shmem_request_hook_type = None;

/// Asks a starting postmaster for the memory.
pub fn reserve() {
    IS_PRELOADED.store(true, Relaxed);
    // SAFETY: the postmaster has one thread, and is at the point where libraries set their hooks.
    unsafe {
        #[cfg(feature = "pg14")]
        pg_sys::RequestAddinShmemSpace(SIZE + transactions::size());
        #[cfg(not(feature = "pg14"))]
        {
            NEXT_REQUEST_HOOK = pg_sys::shmem_request_hook;
            pg_sys::shmem_request_hook = Some(on_request);
        }
        NEXT_STARTUP_HOOK = pg_sys::shmem_startup_hook;
        pg_sys::shmem_startup_hook = Some(on_startup);
    }
}

#[cfg(not(feature = "pg14"))]
#[pg_guard]
extern "C-unwind" fn on_request() {
    // SAFETY: the next hook is called as Postgres would have called it.
    unsafe {
        if let Some(next) = NEXT_REQUEST_HOOK {
            pg_sys::ffi::pg_guard_ffi_boundary(|| next());
        }
        pg_sys::RequestAddinShmemSpace(SIZE + transactions::size());
    }
}

/// Runs again, on new memory, when the postmaster recovers from a crash.
#[pg_guard]
extern "C-unwind" fn on_startup() {
    use crate::pg::error::OrRaise;
    // SAFETY: the next hook is called as Postgres would have called it.
    unsafe {
        if let Some(next) = NEXT_STARTUP_HOOK {
            pg_sys::ffi::pg_guard_ffi_boundary(|| next());
        }
    }
    adopt(find_in_main_segment).or_raise();
}
