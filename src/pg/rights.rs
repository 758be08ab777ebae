//! Who may call the functions that are not for everyone.
//!
//! An owner's `GRANT ... ON ALL FUNCTIONS` fails if there is one on which it has no right. So
//! `PUBLIC` has `EXECUTE` on these too, and they check for a grant to a role themselves.

use std::ffi::CStr;
use std::{ptr, slice};

use pgrx::pg_sys::{self, Datum, FunctionCallInfo, Oid};
use snowid_core::Result;
use snowid_core::error::{CopyError, ServerError};

use super::catalog;

/// A function in the extension's schema that needs a grant.
#[derive(Clone, Copy)]
pub struct Guarded<'a> {
    name: &'a CStr,
    arguments: &'a [Oid],
}

impl Guarded<'_> {
    pub const ADVANCE: Self = Self {
        name: c"snowflake_advance",
        arguments: &[pg_sys::INT8OID],
    };
    pub const ACCEPT_CLOCK: Self = Self {
        name: c"snowflake_accept_clock",
        arguments: &[],
    };
    pub const SURVEY: Self = Self {
        name: c"snowflake_survey",
        arguments: &[],
    };

    /// The function's OID in `schema`, which is invalid if there is none.
    fn look_up(self, schema: Oid) -> Oid {
        catalog::function_in(schema, self.name, self.arguments)
    }

    fn denied(self) -> ServerError {
        ServerError::NotGranted(self.name.to_string_lossy().into())
    }
}

/// Fails unless the current role is a superuser, or has been granted the function.
pub fn require(function: Guarded) -> Result<()> {
    // SAFETY: there is a transaction, and so a current role.
    let may_call = unsafe { pg_sys::superuser() }
        || is_granted(function.look_up(catalog::extension_schema()?));
    may_call.then_some(()).ok_or(function.denied().into())
}

/// Fails unless the current role is a superuser, as `snowflake_configure` needs.
pub fn require_superuser() -> Result<()> {
    // SAFETY: there is a transaction, and so a current role.
    let is_superuser = unsafe { pg_sys::superuser() };
    is_superuser
        .then_some(())
        .ok_or(CopyError::NotSuperuser.into())
}

/// Checks the caller of `snowflake_x`, and passes the call on to `snowid_internal.x`.
///
/// That one is `SECURITY DEFINER`, so it cannot tell who called it, and SQL must not reach it.
pub fn call_private_body(call: FunctionCallInfo) -> Result<Option<Datum>> {
    // SAFETY: `call` is the running call, of a function in the catalog. The body gets a copy with
    // the same arguments, whose types it has. The script gives both the same result, which is no set.
    unsafe {
        let front = (*(*call).flinfo).fn_oid;
        let (mut types, mut count) = (ptr::null_mut(), 0);
        pg_sys::get_func_signature(front, &mut types, &mut count);
        let function = Guarded {
            name: CStr::from_ptr(pg_sys::get_func_name(front)),
            arguments: slice::from_raw_parts(types, count as usize),
        };
        require(function)?;

        let body = Guarded {
            name: &function.name["snowflake_".len()..],
            ..function
        };
        let mut info = pg_sys::FmgrInfo::default();
        pg_sys::fmgr_info(body.look_up(catalog::private_schema()), &mut info);

        let size = size_of::<pg_sys::FunctionCallInfoBaseData>()
            + (*call).nargs as usize * size_of::<pg_sys::NullableDatum>();
        let copy: FunctionCallInfo = pg_sys::palloc(size).cast();
        ptr::copy_nonoverlapping(call.cast::<u8>(), copy.cast(), size);
        ((*copy).flinfo, (*copy).resultinfo) = (&mut info, ptr::null_mut());
        let run = info.fn_addr.expect("fmgr_info finds the code or fails");
        let result = pg_sys::ffi::pg_guard_ffi_boundary(|| run(copy));
        Ok((!(*copy).isnull).then_some(result))
    }
}

/// Whether the current role has the rights of one that the function's list of grants names.
fn is_granted(function: Oid) -> bool {
    const CACHE: i32 = pg_sys::SysCacheIdentifier::PROCOID as _;
    // SAFETY: the tuple is null or a private copy of a row of `pg_proc`. `aclmembers` fills in as
    // many roles as it returns. It leaves out PUBLIC, and a grantor has the right that it gave.
    unsafe {
        let none = Datum::null();
        let tuple = pg_sys::SearchSysCacheCopy(CACHE, function.into(), none, none, none);
        if tuple.is_null() {
            return false;
        }
        let mut is_null = false;
        let acl =
            pg_sys::SysCacheGetAttr(CACHE, tuple, pg_sys::Anum_pg_proc_proacl as _, &mut is_null);
        if is_null {
            return false;
        }
        let mut roles = ptr::null_mut();
        let count = pg_sys::aclmembers(
            pg_sys::pg_detoast_datum(acl.cast_mut_ptr()).cast(),
            &mut roles,
        );
        (0..count as usize).any(|i| pg_sys::has_privs_of_role(pg_sys::GetUserId(), *roles.add(i)))
    }
}
