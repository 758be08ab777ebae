//! The SQL functions that the bounds are made of. They are in `snowid_internal`, where no one can
//! put another in their place, and where a blanket `REVOKE` does not reach.

use std::ffi::CStr;

use pgrx::pg_sys::{self, Node, Oid};

use crate::pg::catalog::{function_in, private_schema};
use crate::planner::lists;

/// Whether `function` is one of the two `snowflake_timestamp`s, which alone have this support.
pub fn is_timestamp(function: Oid) -> bool {
    // SAFETY: there is a transaction, and any OID may be asked about.
    let support = unsafe { pg_sys::get_func_support(function) };
    support != Oid::INVALID && support == find(c"timestamp_support", &[pg_sys::INTERNALOID])
}

/// A call of the function `name` that takes these arguments.
///
/// # Safety
/// `arguments` are expressions.
pub unsafe fn call(name: &CStr, arguments: &[*mut Node]) -> *mut Node {
    // SAFETY: by the contract above.
    unsafe {
        let types = Vec::from_iter(arguments.iter().map(|&node| pg_sys::exprType(node)));
        let function = find(name, &types);
        assert_ne!(
            function,
            Oid::INVALID,
            "{name:?} is missing from the extension"
        );
        let call = pg_sys::makeFuncExpr(
            function,
            pg_sys::get_func_rettype(function),
            lists::of(arguments),
            Oid::INVALID,
            Oid::INVALID,
            pg_sys::CoercionForm::COERCE_EXPLICIT_CALL,
        );
        call.cast()
    }
}

/// Invalid if there is no such function.
fn find(name: &CStr, types: &[Oid]) -> Oid {
    function_in(private_schema(), name, types)
}
