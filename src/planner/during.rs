//! Inlines `snowflake_during`, so that the planner sees two bounds on the key.
//!
//! Its body uses the period twice, so PostgreSQL would not inline it by itself where the period
//! holds a subquery, a PL/pgSQL function or more than ten operators. The query would then read the
//! whole table to save computing the period once more.

use std::ffi::CStr;
use std::{ptr, slice};

use pgrx::pg_sys::{Expr, FuncExpr, Node, Oid};
use pgrx::{is_a, pg_sys};

use crate::pg::catalog::function_in;

// Built-in operators keep their OIDs in every release.
const INT8_LE: Oid = Oid::from_u32(414);
const INT8_GE: Oid = Oid::from_u32(415);

/// What takes the place of the call, or null.
///
/// # Safety
/// `request` is a support request about `snowflake_during`.
pub unsafe fn inline(request: *mut Node) -> *mut Node {
    // SAFETY: by the contract above, and the node's tag is checked before the cast.
    unsafe {
        if !is_a(request, pg_sys::NodeTag::T_SupportRequestSimplify) {
            return ptr::null_mut();
        }
        let request = &*request.cast::<pg_sys::SupportRequestSimplify>();
        let call = &*request.fcall;
        // A volatile argument must be computed once. The function's own body does that. With no
        // planner there is no index to gain, and `COPY` may be passing a new ID off as stable.
        if request.root.is_null() || pg_sys::contain_volatile_functions(call.args.cast()) {
            return ptr::null_mut();
        }
        let between = pg_sys::make_and_qual(
            compare(call, INT8_GE, c"snowflake_during_first").cast(),
            compare(call, INT8_LE, c"snowflake_during_last").cast(),
        );
        pg_sys::eval_const_expressions(request.root, between)
    }
}

/// `id <operator> bound(period [, layout])`, over a copy of the call's arguments.
///
/// # Safety
/// `call` is a call of `snowflake_during`.
unsafe fn compare(call: &FuncExpr, operator: Oid, bound: &CStr) -> *mut Expr {
    // SAFETY: by the contract above the list holds the ID first, and at least one more argument.
    unsafe {
        let arguments: *mut pg_sys::List = pg_sys::copyObjectImpl(call.args.cast()).cast();
        let id = (*(*arguments).elements).ptr_value;
        let bound = pg_sys::makeFuncExpr(
            sibling(call.funcid, bound),
            pg_sys::INT8OID,
            pg_sys::list_copy_tail(arguments, 1),
            Oid::INVALID,
            call.inputcollid,
            pg_sys::CoercionForm::COERCE_EXPLICIT_CALL,
        );
        pg_sys::make_opclause(
            operator,
            pg_sys::BOOLOID,
            false,
            id.cast(),
            bound.cast(),
            Oid::INVALID,
            Oid::INVALID,
        )
    }
}

/// The function `name` in the schema of `during` that takes the same arguments, less the first.
///
/// # Safety
/// `during` is a function that takes arguments.
unsafe fn sibling(during: Oid, name: &CStr) -> Oid {
    let (mut types, mut count) = (ptr::null_mut(), 0);
    // SAFETY: `types` gets `count` entries, at least one.
    let found = unsafe {
        let schema = pg_sys::get_func_namespace(during);
        pg_sys::get_func_signature(during, &mut types, &mut count);
        function_in(
            schema,
            name,
            &slice::from_raw_parts(types, count as usize)[1..],
        )
    };
    assert_ne!(
        found,
        Oid::INVALID,
        "{name:?} is missing from the extension"
    );
    found
}
