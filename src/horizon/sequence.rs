//! The sequences in which the current database keeps its bound. snowid reads and writes them
//! whatever rights the current role has on them.

use pgrx::pg_sys::{self, Oid};
use pgrx::{IntoDatum, PgRelation, direct_function_call};
use snowid_core::bounds::Stored;
use snowid_core::copies::Stamp;
use snowid_core::error::HorizonError;
use snowid_core::{Result, UnixMicros};

use super::look_up::{Found, find_and_lock, name_of};

/// What a caller wants of the sequences.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// To write them. This waits where `nextval` would.
    Write,
    /// To read them, and to fail if a writer would have to wait.
    Rehearse,
    /// To read them, and to fail if that would wait.
    Read,
}

/// The sequences, locked.
pub struct Sequences(Found);

impl Sequences {
    /// Finds the sequences, and locks them until the transaction ends.
    pub fn open(access: Access) -> Result<Self> {
        let mode = match access {
            Access::Read => pg_sys::AccessShareLock,
            _ => pg_sys::RowExclusiveLock,
        } as pg_sys::LOCKMODE;
        // SAFETY: any OID can be locked.
        let lock = |oid: Oid| unsafe {
            if access == Access::Write {
                pg_sys::LockRelationOid(oid, mode);
            } else if !pg_sys::ConditionalLockRelationOid(oid, mode) {
                return Err(HorizonError::Locked(name_of(oid).into()).into());
            }
            Ok(())
        };
        find_and_lock(lock).map(Self)
    }

    /// The values. They are read in the reverse of the order in which they are written.
    pub fn read(&self) -> Stored {
        Stored {
            dumped: last_value(self.0.dumped),
            private: last_value(self.0.private),
            catch_up: UnixMicros(last_value(self.0.catch_up)),
        }
    }

    /// Whether the database has a place for a stamp.
    pub fn has_stamp(&self) -> bool {
        self.0.stamp.is_some()
    }

    /// The data directory and node number that last issued IDs in this database.
    pub fn stamp(&self) -> Option<Stamp> {
        Stamp::from_value(last_value(self.0.stamp?))
    }

    /// Sets the stamp. The change goes into the WAL at once.
    pub fn set_stamp(&self, stamp: Stamp) {
        if let Some(sequence) = self.0.stamp.filter(|_| self.stamp() != Some(stamp)) {
            set_value(sequence, stamp.value());
        }
    }

    /// Sets those values that differ, in the WAL at once and whatever becomes of the transaction.
    /// The catch-up time is written first, so that no recovery can end with a new bound but without
    /// its catch-up time.
    pub fn write(&self, old: &Stored, new: &Stored) {
        let change = |oid, old, new| (old != new).then(|| set_value(oid, new));
        change(self.0.catch_up, old.catch_up.0, new.catch_up.0);
        change(self.0.private, old.private, new.private);
        change(self.0.dumped, old.dumped, new.dumped);
    }
}

/// What `SELECT last_value` gives. PostgreSQL's function for it hides the value that `RESTART WITH`
/// or `setval(…, false)` leaves, and asks for a right.
fn last_value(sequence: Oid) -> i64 {
    // SAFETY: the sequence is locked and logged, so it has a first page with one row, whose first
    // column is a `bigint`. That is read under the page's lock, which an error would release.
    unsafe {
        let relation = PgRelation::open(sequence);
        let buffer = pg_sys::ReadBuffer(relation.as_ptr(), 0);
        pg_sys::LockBuffer(buffer, pg_sys::BUFFER_LOCK_SHARE as _);
        let page = pg_sys::BufferGetPage(buffer);
        assert!(
            pg_sys::PageGetMaxOffsetNumber(page) > 0,
            "a sequence has a row"
        );
        let row: pg_sys::HeapTupleHeader =
            pg_sys::PageGetItem(page, pg_sys::PageGetItemId(page, 1)).cast();
        let value = row.byte_add((*row).t_hoff.into()).cast::<i64>().read();
        pg_sys::UnlockReleaseBuffer(buffer);
        value
    }
}

/// Sets the sequence as `setval` does. Unlike `nextval`, this leaves `lastval()` alone.
fn set_value(sequence: Oid, value: i64) {
    let (mut user, mut context) = (Oid::INVALID, 0);
    let arguments = [sequence.into_datum(), value.into_datum()];
    // SAFETY: these are the function's arguments, and it runs no user's code. After an error, the
    // abort restores the user.
    unsafe {
        pg_sys::GetUserIdAndSecContext(&mut user, &mut context);
        let local = context | pg_sys::SECURITY_LOCAL_USERID_CHANGE as i32;
        pg_sys::SetUserIdAndSecContext(Oid::from_u32(pg_sys::BOOTSTRAP_SUPERUSERID), local);
        direct_function_call::<i64>(pg_sys::setval_oid, &arguments);
        pg_sys::SetUserIdAndSecContext(user, context);
    }
}
