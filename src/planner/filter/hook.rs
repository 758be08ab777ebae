//! Walks a query's conditions as the planner opens each table, and puts bounds on that table's IDs
//! in the place of comparisons of their time.
//!
//! It goes only through `AND` and `OR`, where false and null come to the same. The planner has been
//! through these trees with larger stack frames, and they are its own to change.

use std::sync::OnceLock;

use pgrx::pg_sys::ffi::pg_guard_ffi_boundary;
use pgrx::pg_sys::{self, BoolExprType, List, Node, NodeTag, Oid, PlannerInfo, RelOptInfo};
use pgrx::{PgList, is_a, pg_guard};

use super::bounds;
use super::comparison::{Comparison, Table};
use super::keys::{self, Usage};
use crate::planner::lists::{self, items};

static PREVIOUS: OnceLock<pg_sys::get_relation_info_hook_type> = OnceLock::new();

/// Installs the hook in this process, once.
pub fn install_hook() {
    // SAFETY: a plain pointer, in a process with one thread.
    PREVIOUS.get_or_init(|| unsafe {
        (&raw mut pg_sys::get_relation_info_hook).replace(Some(on_relation))
    });
}

#[pg_guard]
unsafe extern "C-unwind" fn on_relation(
    root: *mut PlannerInfo,
    oid: Oid,
    has_children: bool,
    relation: *mut RelOptInfo,
) {
    // SAFETY: the planner passes these, and `relid` is a place in its range table.
    unsafe {
        if let Some(&Some(previous)) = PREVIOUS.get() {
            pg_guard_ffi_boundary(|| previous(root, oid, has_children, relation));
        }
        // A partition is opened later, and gets its conditions from its parent.
        if (*relation).reloptkind != pg_sys::RelOptKind::RELOPT_BASEREL {
            return;
        }
        let place = (*relation).relid;
        let table = Table {
            root,
            info: relation,
            oid,
            place,
            has_children,
        };
        visit_from(&table, (*(*root).parse).jointree.cast());
        let entry = *(*root).simple_rte_array.add(place as usize);
        for (_, policy) in items((*entry).securityQuals) {
            visit_all_of(&table, policy.cast());
        }
    }
}

/// # Safety
/// `node` is null, or a part of the join tree of the table's query.
unsafe fn visit_from(table: &Table, node: *mut Node) {
    // SAFETY: each tag is checked before its cast.
    unsafe {
        if is_a(node, NodeTag::T_FromExpr) {
            let from = &*node.cast::<pg_sys::FromExpr>();
            visit_all_of(table, from.quals.cast());
            for (_, item) in items(from.fromlist) {
                visit_from(table, item);
            }
        } else if is_a(node, NodeTag::T_JoinExpr) {
            let join = &*node.cast::<pg_sys::JoinExpr>();
            visit_all_of(table, join.quals.cast());
            visit_from(table, join.larg);
            visit_from(table, join.rarg);
        }
    }
}

/// # Safety
/// `list` is null, or conditions of the table's query that must all be true.
unsafe fn visit_all_of(table: &Table, list: *mut List) {
    // SAFETY: the tag is checked first. A list that is not empty keeps its address as it grows.
    unsafe {
        // Another extension may open a table of a query that the planner has not prepared.
        if !is_a(list.cast(), NodeTag::T_List) {
            return;
        }
        for (index, condition) in items(list) {
            if let Some(all) = visit(table, condition) {
                let mut conditions = PgList::<Node>::from_pg(list);
                conditions.replace_ptr(index, all[0]);
                all[1..].iter().for_each(|&other| conditions.push(other));
            }
        }
    }
}

/// # Safety
/// `list` holds conditions of the table's query of which one must be true.
unsafe fn visit_any_of(table: &Table, list: *mut List) {
    // SAFETY: by the contract above.
    unsafe {
        for (index, arm) in items(list) {
            if let Some(all) = visit(table, arm) {
                let all = pg_sys::make_andclause(lists::of(&all));
                PgList::<Node>::from_pg(list).replace_ptr(index, all.cast());
            }
        }
    }
}

/// The conditions that together take the place of `condition`, if it is a comparison.
///
/// # Safety
/// `condition` is one of the table's query.
unsafe fn visit(table: &Table, condition: *mut Node) -> Option<Vec<*mut Node>> {
    // SAFETY: by the contract above, and the tag is checked before the cast.
    unsafe {
        if is_a(condition, NodeTag::T_BoolExpr) {
            let logic = &*condition.cast::<pg_sys::BoolExpr>();
            match logic.boolop {
                BoolExprType::AND_EXPR => visit_all_of(table, logic.args),
                // Given `id IS NOT NULL`, which `max(id)` adds, and an `OR` of bounds, PostgreSQL
                // prunes a default partition that has matching rows. 14.23 does, and 15.20 does not.
                BoolExprType::OR_EXPR if (*table.info).part_scheme.is_null() => {
                    visit_any_of(table, logic.args);
                }
                _ => {}
            }
            return None;
        }
        let comparison = Comparison::read(table, condition)?;
        // Only the function with a layout is immutable, and so can be in an index or exclude a table.
        let usage = (comparison.layout).and_then(|_| keys::usage(table, comparison.function));
        if usage == Some(Usage::Key) {
            return None;
        }
        let mut all = bounds::of(&comparison, table.root).to_vec();
        if usage == Some(Usage::Check) && is_a(comparison.time, NodeTag::T_Const) {
            all.push(condition);
        }
        Some(all)
    }
}
