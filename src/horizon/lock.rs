//! Three locks, each of which admits one writer at a time: that of the horizon file, that of a
//! database's sequences, and that of the list of node numbers.
//!
//! They are heavyweight locks, so an error or an exit frees them, and they show in `pg_locks` as a
//! `userlock`. A backend retries instead of queueing for them, because a wait in the queue would
//! count against the user's `lock_timeout`, which is meant for the user's own locks.

use pgrx::pg_sys;

const MODE: pg_sys::LOCKMODE = pg_sys::ExclusiveLock as _;

/// Proof that this backend holds a lock.
pub struct Lock(pg_sys::LOCKTAG);

impl Lock {
    /// Takes the file's lock, unless it is busy.
    pub fn on_file() -> Option<Self> {
        Self::try_take(0, 0)
    }

    /// Takes the lock of this database's sequences, unless it is busy.
    pub fn on_sequences() -> Option<Self> {
        // SAFETY: a plain value.
        Self::try_take(unsafe { pg_sys::MyDatabaseId }.to_u32(), 0)
    }

    /// Takes the lock of the data directory's node numbers, unless it is busy.
    pub fn on_numbers() -> Option<Self> {
        Self::try_take(0, 1)
    }

    fn try_take(database: u32, purpose: u16) -> Option<Self> {
        // The tag belongs to no database, and has a type that SQL's advisory locks cannot take.
        let tag = pg_sys::LOCKTAG {
            locktag_field1: 0,
            locktag_field2: u32::from_be_bytes(*b"snow"),
            locktag_field3: database,
            locktag_field4: purpose,
            locktag_type: pg_sys::LockTagType::LOCKTAG_USERLOCK as u8,
            locktag_lockmethodid: pg_sys::DEFAULT_LOCKMETHOD as u8,
        };
        // SAFETY: callers run in a transaction, so there is one to own the lock.
        let result = unsafe { pg_sys::LockAcquire(&tag, MODE, false, true) };
        (result != pg_sys::LockAcquireResult::LOCKACQUIRE_NOT_AVAIL).then(|| Self(tag))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // After an error, the abort of the transaction or savepoint releases it.
        if !std::thread::panicking() {
            // SAFETY: `try_take` got the lock, under the same resource owner.
            unsafe { pg_sys::LockRelease(&self.0, MODE, false) };
        }
    }
}
