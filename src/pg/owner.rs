//! Running a table's code with no more rights than its owner has.

use std::ffi::c_int;

use pgrx::pg_sys;

/// Runs `work` as `ANALYZE` does: as `role`, which cannot be left, and with no lasting change to
/// settings. It also goes past forced row security, which an owner is free to switch off. If a user
/// chose the `work`, that user must have `role`'s rights.
pub fn as_owner<T>(role: u32, work: impl FnOnce() -> T) -> T {
    let (mut user, mut context) = (pg_sys::InvalidOid, 0);
    let limits = pg_sys::SECURITY_RESTRICTED_OPERATION | pg_sys::SECURITY_NOFORCE_RLS;
    // SAFETY: the user, the context and the settings are put back, here or by an error's rollback.
    unsafe {
        pg_sys::GetUserIdAndSecContext(&mut user, &mut context);
        pg_sys::SetUserIdAndSecContext(role.into(), context | limits as c_int);
        let level = pg_sys::NewGUCNestLevel();
        let result = work();
        pg_sys::AtEOXact_GUC(false, level);
        pg_sys::SetUserIdAndSecContext(user, context);
        result
    }
}
