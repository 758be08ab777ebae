//! Prepared transactions that took IDs.
//!
//! A prepared transaction outlives its process and a restart, and so do its locks. It therefore
//! keeps its bound in a lock, whose tag holds its database, its transaction ID, and the upper 48
//! bits of the bound.

use pgrx::pg_sys::{self, LockTagType};

use crate::pg::transaction::database;

/// The bits of a bound that do not fit in the tag.
const DROPPED_BITS: u32 = 15;

unsafe extern "C" {
    static max_prepared_xacts: std::ffi::c_int;
}

/// A prepared transaction.
pub struct Prepared {
    pub xid: u32,
    /// Its database and bound, if it has the lock.
    pub holding: Option<(u32, i64)>,
}

/// Takes the lock for the transaction that is about to be prepared.
pub fn hold(bound: i64) {
    let upper = bound >> DROPPED_BITS;
    // SAFETY: the transaction is still running, and owns the lock. No other has this tag.
    unsafe {
        let tag = pg_sys::LOCKTAG {
            locktag_field1: database(),
            locktag_field2: pg_sys::GetTopTransactionId().into_inner(),
            locktag_field3: (upper >> 16) as u32,
            locktag_field4: upper as u16,
            locktag_type: LockTagType::LOCKTAG_USERLOCK as u8,
            locktag_lockmethodid: pg_sys::DEFAULT_LOCKMETHOD as u8,
        };
        pg_sys::LockAcquire(&tag, pg_sys::ShareLock as _, false, false);
    }
}

/// Every prepared transaction of the server.
pub fn all() -> Vec<Prepared> {
    // SAFETY: the array has the stated length, and lasts as long as the memory context.
    let locks = unsafe {
        if max_prepared_xacts == 0 {
            return Vec::new();
        }
        let data = &*pg_sys::GetLockStatusData();
        std::slice::from_raw_parts(data.locks, data.nelements as usize)
    };
    // A prepared transaction has no process.
    let tags = |kind: LockTagType::Type| {
        let held = locks
            .iter()
            .filter(|lock| lock.pid == 0)
            .map(|lock| lock.locktag);
        held.filter(move |tag| tag.locktag_type == kind as u8)
    };
    let ours = Vec::from_iter(tags(LockTagType::LOCKTAG_USERLOCK));
    let prepared = |xid: u32| {
        let holding = ours
            .iter()
            .find(|tag| tag.locktag_field2 == xid)
            .map(|tag| {
                let upper = i64::from(tag.locktag_field3) << 16 | i64::from(tag.locktag_field4);
                (tag.locktag_field1, upper << DROPPED_BITS)
            });
        Prepared { xid, holding }
    };
    tags(LockTagType::LOCKTAG_TRANSACTION)
        .map(|tag| prepared(tag.locktag_field1))
        .collect()
}
