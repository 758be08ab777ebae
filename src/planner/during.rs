//! Inlines `snowflake_during`, so that the planner sees two bounds on the key.
//!
//! Its body uses the period twice, so PostgreSQL would not inline it by itself where the period
//! holds a subquery, a PL/pgSQL function or more than ten operators. The query would then read the
//! whole table to save computing the period once more.
//!
//! In the server's layout a serial key gives null, so that `NOT` does not select it either. That
//! takes a second arm, which PostgreSQL drops from a condition in which null and false are alike.

use std::ffi::CStr;
use std::{ptr, slice};

use pgrx::pg_sys::{Expr, INT8OID, Node, Oid};
use pgrx::{is_a, pg_sys};

use super::lists;
use crate::pg::catalog::function_in;

// Built-in operators keep their OIDs in every release.
const INT8_LT: Oid = Oid::from_u32(412);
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
        let id = (*(*call.args).elements).ptr_value.cast();
        let bound = |name, arguments| {
            let form = pg_sys::CoercionForm::COERCE_EXPLICIT_CALL;
            let (function, none) = (sibling(call.funcid, name), Oid::INVALID);
            pg_sys::makeFuncExpr(function, INT8OID, arguments, none, call.inputcollid, form).cast()
        };
        let (first, last) = (c"snowflake_during_first", c"snowflake_during_last");
        let period = pg_sys::list_copy_tail(call.args, 1);
        let mut answer = pg_sys::make_and_qual(
            compare(id, INT8_GE, bound(first, period)),
            compare(id, INT8_LE, bound(last, period)),
        );
        if (*period).length == 1 {
            let zero = pg_sys::makeConst(INT8OID, -1, Oid::INVALID, 8, 0.into(), false, true);
            let null_if_serial = pg_sys::make_andclause(lists::of(&[
                compare(id, INT8_GE, zero.cast()),
                compare(id, INT8_LT, bound(first, lists::of(&[all_time()]))),
                pg_sys::makeBoolConst(false, true),
            ]));
            answer = pg_sys::make_orclause(lists::of(&[answer, null_if_serial.cast()])).cast();
        }
        pg_sys::eval_const_expressions(request.root, answer)
    }
}

/// A copy of `id <operator> bound`, which shares no node with another condition.
///
/// # Safety
/// `id` and `bound` are expressions of the types that `operator` takes.
unsafe fn compare(id: *mut Expr, operator: Oid, bound: *mut Expr) -> *mut Node {
    let none = Oid::INVALID;
    // SAFETY: by the contract above.
    unsafe {
        let both = pg_sys::make_opclause(operator, pg_sys::BOOLOID, false, id, bound, none, none);
        pg_sys::copyObjectImpl(both.cast()).cast()
    }
}

/// The constant `'(,)'::tstzrange`.
fn all_time() -> *mut Node {
    let (of_type, text) = (pg_sys::TSTZRANGEOID, c"(,)".as_ptr().cast_mut());
    // SAFETY: the input function only reads the text, and gives a value of variable length.
    unsafe {
        let value = pg_sys::OidInputFunctionCall(pg_sys::F_RANGE_IN.into(), text, of_type, -1);
        pg_sys::makeConst(of_type, -1, Oid::INVALID, -1, value, false, false).cast()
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
