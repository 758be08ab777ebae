//! Who may call the functions that are not for everyone.
//!
//! An owner's `GRANT ... ON ALL FUNCTIONS` fails if there is one on which it has no right. So
//! `PUBLIC` has `EXECUTE` on these too, and they check for a grant to a role themselves.
//!
//! Only a grant by name counts. To detect a superuser's grant on all functions, or default
//! privileges, snowid looks at `snowflake_lease_begin`, which nobody would grant by name. If a role
//! has a right on that function, its grants on these functions do not count.

use std::ffi::CStr;
use std::{ptr, slice};

use pgrx::pg_sys::{self, AclItem, Datum, FunctionCallInfo, Oid};
use snowid_core::Result;
use snowid_core::error::{CopyError, ServerError};

use super::{catalog, text};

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

    /// The function by which a grant on all functions is detected. It cannot be called, and has
    /// been in every release, so old dumps have its grants too.
    const NEVER_NAMED: Self = Self {
        name: c"snowflake_lease_begin",
        arguments: &[pg_sys::TEXTOID, pg_sys::BOOLOID],
    };

    /// The function's OID in `schema`, which is invalid if there is none.
    fn look_up(self, schema: Oid) -> Oid {
        catalog::function_in(schema, self.name, self.arguments)
    }
}

/// Fails unless the current role is a superuser, or has been granted the function by name.
pub fn require(function: Guarded) -> Result<()> {
    check(function, true)
}

fn check(function: Guarded, needs_name: bool) -> Result<()> {
    // SAFETY: there is a transaction, and so a current role.
    if unsafe { pg_sys::superuser() } {
        return Ok(());
    }
    let schema = catalog::extension_schema()?;
    let grants = Grants::on(function.look_up(schema));
    let mut blanket = match needs_name {
        true => Grants::on(Guarded::NEVER_NAMED.look_up(schema)).grantees(),
        false => Vec::new(),
    };
    // The install script names this one.
    if function.name == Guarded::SURVEY.name {
        blanket.retain(|role| role.to_u32() != pg_sys::ROLE_PG_MONITOR);
    }
    // SAFETY: as above, and any OID may be asked about.
    let is_ours = |role: &Oid| unsafe { pg_sys::has_privs_of_role(pg_sys::GetUserId(), *role) };
    if grants.holders_without(&blanket).iter().any(is_ours) {
        return Ok(());
    }
    let function = text::decode(function.name);
    let grantees = grants.grantees();
    let mut in_the_way = blanket.iter().filter(|role| grantees.contains(role));
    Err(match in_the_way.find(|role| is_ours(role)) {
        // SAFETY: both exist, since the catalog has just named them, and the results are C strings.
        Some(&role) => unsafe {
            let quoted = |name| text::decode(CStr::from_ptr(pg_sys::quote_identifier(name)));
            ServerError::BlanketGrant {
                function,
                schema: quoted(pg_sys::get_namespace_name(schema)),
                role: quoted(pg_sys::GetUserNameFromId(role, false)),
            }
        },
        None => ServerError::NotGranted(function),
    }
    .into())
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
/// The inner function is `SECURITY DEFINER`, so it cannot tell who called it, and SQL must not be
/// able to call it directly.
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
        // A grant by name is demanded only after the update to 0.3.0, which adds the function
        // `status`. Until then, holders of leases go on with the rights that they have.
        let is_updated =
            catalog::function_in(catalog::private_schema(), c"status", &[]) != Oid::INVALID;
        check(function, is_updated)?;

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

/// The grants on a function, but for those to `PUBLIC` and to its owner.
#[derive(Default)]
struct Grants {
    owner: Option<Oid>,
    items: Vec<AclItem>,
}

impl Grants {
    /// A function that does not exist has none.
    fn on(function: Oid) -> Self {
        const CACHE: i32 = pg_sys::SysCacheIdentifier::PROCOID as _;
        /// An array's header, and then the length and lower bound of its one dimension.
        const HEADER: usize = size_of::<pg_sys::ArrayType>() + 2 * size_of::<i32>();
        // SAFETY: the tuple is null or a private copy of a row of `pg_proc`. A list of rights is an
        // array with no nulls and at most one dimension, so all that follows its header is items.
        unsafe {
            let none = Datum::null();
            let tuple = pg_sys::SearchSysCacheCopy(CACHE, function.into(), none, none, none);
            if tuple.is_null() {
                return Self::default();
            }
            let owner =
                (*pg_sys::heap_tuple_get_struct::<pg_sys::FormData_pg_proc>(tuple)).proowner;
            let (column, mut is_null) = (pg_sys::Anum_pg_proc_proacl as _, false);
            let acl = pg_sys::SysCacheGetAttr(CACHE, tuple, column, &mut is_null);
            if is_null {
                return Self::default();
            }
            let acl = pg_sys::pg_detoast_datum(acl.cast_mut_ptr());
            let count = pgrx::varsize(acl).saturating_sub(HEADER) / size_of::<AclItem>();
            let item = |index| {
                acl.byte_add(HEADER)
                    .cast::<AclItem>()
                    .add(index)
                    .read_unaligned()
            };
            let is_to_a_role = |it: &AclItem| ![Oid::INVALID, owner].contains(&it.ai_grantee);
            Self {
                owner: Some(owner),
                items: (0..count).map(item).filter(is_to_a_role).collect(),
            }
        }
    }

    fn grantees(&self) -> Vec<Oid> {
        self.items.iter().map(|it| it.ai_grantee).collect()
    }

    /// The owner, and each role that a chain of grants leads to without passing one of `excluded`.
    fn holders_without(&self, excluded: &[Oid]) -> Vec<Oid> {
        let mut holders = Vec::from_iter(self.owner);
        while let Some(next) = self.items.iter().find(|it| {
            holders.contains(&it.ai_grantor)
                && !holders.contains(&it.ai_grantee)
                && !excluded.contains(&it.ai_grantee)
        }) {
            holders.push(next.ai_grantee);
        }
        holders
    }
}
