//! Recognises `snowflake_timestamp(id [, layout]) <operator> time`, either way round.

use pgrx::is_a;
use pgrx::pg_sys::{self, FuncExpr, Node, NodeTag, Oid, PlannerInfo};

use super::functions;
use crate::planner::lists::item;

/// The B-tree operators among dates and timestamps. It has this OID in every release.
const DATETIME_OPS: Oid = Oid::from_u32(434);

/// A table that the planner is opening.
pub struct Table {
    pub root: *mut PlannerInfo,
    pub info: *mut pg_sys::RelOptInfo,
    pub oid: Oid,
    /// In the query's range table.
    pub place: pg_sys::Index,
    /// Whether the query reads partitions, or tables that inherit from this one.
    pub has_children: bool,
}

/// How an ID's time must compare with the other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Before,
    AtOrBefore,
    At,
    AtOrAfter,
    After,
}

/// A comparison whose `time` and `layout` are known before the table's rows are read.
pub struct Comparison {
    pub function: Oid,
    pub id: *mut Node,
    pub layout: Option<*mut Node>,
    pub order: Order,
    /// A `timestamptz`, a `timestamp` or a `date`.
    pub time: *mut Node,
}

impl Comparison {
    /// `condition` as a comparison of the time in one of the table's columns, if it is one.
    ///
    /// # Safety
    /// `condition` is one of the table's query, with its constants folded.
    pub unsafe fn read(table: &Table, condition: *mut Node) -> Option<Self> {
        use Order::{After, At, AtOrAfter, AtOrBefore, Before};
        // SAFETY: by the contract above, and the tag is checked before the cast.
        unsafe {
            if !is_a(condition, NodeTag::T_OpExpr) {
                return None;
            }
            let operation = &*condition.cast::<pg_sys::OpExpr>();
            let (left, right) = (item(operation.args, 0)?, item(operation.args, 1)?);
            // In the order of the B-tree strategies, which count from 1.
            let (call, time, orders) = match call_on(table, left) {
                Some(call) => (call, right, [Before, AtOrBefore, At, AtOrAfter, After]),
                None => {
                    let call = call_on(table, right)?;
                    (call, left, [After, AtOrAfter, At, AtOrBefore, Before])
                }
            };
            let strategy = pg_sys::get_op_opfamily_strategy(operation.opno, DATETIME_OPS);
            let order = *orders.get(usize::try_from(strategy - 1).ok()?)?;
            let layout = item(call.args, 1);

            let types = [
                pg_sys::TIMESTAMPTZOID,
                pg_sys::TIMESTAMPOID,
                pg_sys::DATEOID,
            ];
            // With bounds in its place there could be no hash or merge join.
            let is_equijoin = order == At && pg_sys::contain_var_clause(time);
            let is_usable = !is_equijoin
                && types.contains(&pg_sys::exprType(time))
                && is_known_beforehand(table, time)
                && layout.is_none_or(|layout| is_known_beforehand(table, layout));
            is_usable.then_some(Self {
                function: call.funcid,
                id: item(call.args, 0)?,
                layout,
                order,
                time,
            })
        }
    }
}

/// `node` as a call of `snowflake_timestamp` on a column of the table, if it is one.
///
/// # Safety
/// `node` is an expression of the table's query.
unsafe fn call_on(table: &Table, node: *mut Node) -> Option<&FuncExpr> {
    // SAFETY: each tag is checked before its cast.
    unsafe {
        let call = is_a(node, NodeTag::T_FuncExpr).then(|| &*node.cast::<FuncExpr>())?;
        let mut id = item(call.args, 0)?;
        // A column of a domain.
        if is_a(id, NodeTag::T_RelabelType) {
            id = (*id.cast::<pg_sys::RelabelType>()).arg.cast();
        }
        let column = is_a(id, NodeTag::T_Var).then(|| &*id.cast::<pg_sys::Var>())?;
        let is_ours = call.funcresulttype == pg_sys::TIMESTAMPTZOID
            && call.funcid.to_u32() >= pg_sys::FirstNormalObjectId
            && i64::from(column.varno) == i64::from(table.place)
            && functions::is_timestamp(call.funcid);
        is_ours.then_some(call)
    }
}

/// Whether `node` has one value for a scan of the table, and may be computed twice.
///
/// # Safety
/// `node` is an expression of the table's query.
unsafe fn is_known_beforehand(table: &Table, node: *mut Node) -> bool {
    // SAFETY: by the contract above.
    unsafe {
        let tables = pg_sys::pull_varnos(table.root, node);
        !pg_sys::bms_is_member(table.place.cast_signed(), tables)
            && !pg_sys::contain_volatile_functions(node)
            && !pg_sys::contain_subplans(node)
    }
}
