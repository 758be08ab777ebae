//! The present transaction: whether it may issue, and where it stands among others.

use pgrx::pg_sys;
use snowid_core::Result;
use snowid_core::error::ServerError;

/// Whether the transaction is read-only, as it always is on a standby.
#[inline]
pub fn is_read_only() -> bool {
    // SAFETY: a plain flag, in a process with one thread.
    unsafe { pg_sys::XactReadOnly }
}

/// Fails on a standby.
pub fn check_primary() -> Result<()> {
    // SAFETY: any process with shared memory may ask.
    match unsafe { pg_sys::RecoveryInProgress() } {
        true => Err(ServerError::Standby.into()),
        false => Ok(()),
    }
}

/// Fails where `nextval` would.
pub fn check_writable() -> Result<()> {
    check_primary()?;
    if is_read_only() {
        return Err(ServerError::ReadOnly.into());
    }
    // SAFETY: the name is a static string.
    unsafe { pg_sys::PreventCommandIfParallelMode(c"snowflake_nextval()".as_ptr()) };
    Ok(())
}

/// The current database.
#[inline]
pub fn database() -> u32 {
    // SAFETY: a plain value.
    unsafe { pg_sys::MyDatabaseId }.to_u32()
}

/// The ID that the next transaction to write will get, with its epoch.
pub fn next_xid() -> u64 {
    // SAFETY: any process with shared memory may ask.
    unsafe { pg_sys::ReadNextFullTransactionId() }.value
}

/// `xid` with its epoch. It is no later than `next`, nor half a wraparound earlier.
pub fn widen(xid: u32, next: u64) -> u64 {
    next - u64::from((next as u32).wrapping_sub(xid))
}
