//! The two bounds on an ID that say the same as a comparison of its time.
//!
//! A bound is always the last ID up to some time, since there may be no first ID after it. The far
//! bound keeps out serial keys and numbers that are no IDs, as `snowflake_during` does.

use pgrx::pg_sys::{self, Datum, Node, Oid, PlannerInfo};

use super::comparison::{Comparison, Order};
use super::functions;

// Built-in operators keep their OIDs in every release.
const INT8_GT: Oid = Oid::from_u32(413);
const INT8_LE: Oid = Oid::from_u32(414);

/// `id > …` and `id <= …`.
///
/// # Safety
/// `comparison` was read from the query of `root`.
pub unsafe fn of(comparison: &Comparison, root: *mut PlannerInfo) -> [*mut Node; 2] {
    // SAFETY: the comparison's nodes are expressions of the types that these functions take.
    unsafe {
        let last_id = |time, inclusive| {
            let mut arguments = vec![time, pg_sys::makeBoolConst(inclusive, false)];
            arguments.extend(comparison.layout);
            functions::call(c"last_id", &arguments)
        };
        let time = match pg_sys::exprType(comparison.time) {
            pg_sys::TIMESTAMPTZOID => comparison.time,
            _ => functions::call(c"instant", &[comparison.time]),
        };
        let no_id = || last_id(constant(i64::MIN), true);
        let every_id = || last_id(constant(i64::MAX), true);
        let (above, up_to) = match comparison.order {
            Order::Before => (no_id(), last_id(time, false)),
            Order::AtOrBefore => (no_id(), last_id(time, true)),
            Order::At => (last_id(time, false), last_id(time, true)),
            Order::AtOrAfter => (last_id(time, false), every_id()),
            Order::After => (last_id(time, true), every_id()),
        };
        [(INT8_GT, above), (INT8_LE, up_to)].map(|(operator, bound)| {
            let (id, none) = (comparison.id.cast(), Oid::INVALID);
            let condition = pg_sys::make_opclause(
                operator,
                pg_sys::BOOLOID,
                false,
                id,
                bound.cast(),
                none,
                none,
            );
            // This also copies it, so that no two conditions share a node.
            pg_sys::eval_const_expressions(root, condition.cast())
        })
    }
}

fn constant(time: i64) -> *mut Node {
    let (of_type, value) = (pg_sys::TIMESTAMPTZOID, Datum::from(time));
    // SAFETY: the type has eight bytes, and is passed by value.
    unsafe { pg_sys::makeConst(of_type, -1, Oid::INVALID, 8, value, false, true).cast() }
}
