//! Lets `COPY FROM` insert in batches when a column's default is `snowflake_nextval()` or
//! `snowflake_id()`.
//!
//! `COPY` inserts row by row if a default is volatile, in case it reads the table, and exempts only
//! `nextval`. So while `COPY` prepares its defaults, a planner support function swaps in a
//! twin that is marked stable. It is the same code, and `COPY` still calls it for every row.
//!
//! Anywhere else a stable twin could be called once for many rows. Three things keep it out:
//! - The swap needs the current memory context to be the one named `COPY`, directly under the
//!   portal of a `COPY FROM`. Only `BeginCopyFrom` runs there. Whatever it calls that could run a
//!   statement (a function, a domain's constraints) has a context of its own, as have triggers.
//! - The twin is strict and takes an `internal`, for which SQL can supply nothing but NULL.
//! - Within a default, inlining an SQL function may copy a stable argument. Postgres does not copy a
//!   costly one, and the twin is declared costly. `snowflake_during` copies only for the planner.

use std::ffi::CStr;

use pgrx::is_a;
use pgrx::pg_sys::{self, Datum, NodeTag, Oid};

use crate::pg::catalog::function_in;

/// The call that takes the place of the volatile one, if `COPY` is preparing its defaults.
///
/// # Safety
/// `request` is null, or a support request.
pub unsafe fn stable_twin(request: *mut pg_sys::Node) -> Option<*mut pg_sys::FuncExpr> {
    // SAFETY: by the contract above, and the node's tag says what it is.
    unsafe {
        is_a(request, NodeTag::T_SupportRequestSimplify)
            .then(|| &*request.cast::<pg_sys::SupportRequestSimplify>())
            .filter(|request| request.root.is_null() && is_preparing_copy_from())
            .and_then(|request| call_of_twin((*request.fcall).funcid))
    }
}

fn is_preparing_copy_from() -> bool {
    // SAFETY: there is always a current context, with a name. The portal is null or running, so
    // its statement is there. With costs at 0 or overflowing, the twin would not count as costly.
    unsafe {
        let (context, portal) = (&*pg_sys::CurrentMemoryContext, pg_sys::ActivePortal);
        if CStr::from_ptr(context.name) != c"COPY"
            || portal.is_null()
            || context.parent != (*portal).portalContext
            || pg_sys::cpu_operator_cost <= 0.0
            || (100.0 * pg_sys::cpu_operator_cost).is_infinite()
        {
            return false;
        }
        let statement = pg_sys::PortalGetPrimaryStmt(portal).as_ref();
        statement
            .map(|planned| planned.utilityStmt)
            .is_some_and(|utility| {
                is_a(utility, NodeTag::T_CopyStmt) && (*utility.cast::<pg_sys::CopyStmt>()).is_from
            })
    }
}

/// A call of the twin, unless the swap would change whether this role may make the call.
fn call_of_twin(original: Oid) -> Option<*mut pg_sys::FuncExpr> {
    // SAFETY: catalog lookups and node constructors, inside the transaction of the `COPY`.
    unsafe {
        let schema = pg_sys::get_func_namespace(original);
        let twin = function_in(schema, c"snowflake_nextval_in_copy", &[pg_sys::INTERNALOID]);
        let may_call = |function: Oid| {
            let arguments = [
                Some(function.into()),
                pgrx::IntoDatum::into_datum("EXECUTE"),
            ];
            pgrx::direct_function_call(pg_sys::has_function_privilege_id, &arguments) == Some(true)
        };
        if twin == Oid::INVALID || !may_call(original) || !may_call(twin) {
            return None;
        }
        let (none, width) = (Oid::INVALID, size_of::<Datum>() as _);
        let proof = pg_sys::makeConst(pg_sys::INTERNALOID, -1, none, width, 1.into(), false, true);
        let arguments = pg_sys::lappend(std::ptr::null_mut(), proof.cast());
        let form = pg_sys::CoercionForm::COERCE_EXPLICIT_CALL;
        Some(pg_sys::makeFuncExpr(
            twin,
            pg_sys::INT8OID,
            arguments,
            none,
            none,
            form,
        ))
    }
}
