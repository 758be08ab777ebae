//! Whether a table is indexed, partitioned or checked by an expression that calls a function. The
//! planner can use such an expression only if a condition has it as it was written.

use std::ffi::c_void;

use pgrx::pg_sys::ffi::pg_guard_ffi_boundary;
use pgrx::pg_sys::{self, Datum, List, Node, NodeTag, Oid};
use pgrx::{PgRelation, is_a, pg_guard};

use super::comparison::Table;

const SHARE: pg_sys::LOCKMODE = pg_sys::AccessShareLock as _;

// What pgrx lacks of `catalog/pg_constraint.h`, `catalog/pg_depend.h` and `catalog/partition.h`.
const PG_CONSTRAINT: Oid = Oid::from_u32(2606);
const CONRELID: pg_sys::AttrNumber = if pg_sys::PG_MAJORVERSION_NUM < 18 {
    8
} else {
    9
};
const PG_DEPEND: Oid = Oid::from_u32(2608);
const PG_DEPEND_REFERENCE_INDEX: Oid = Oid::from_u32(2674);
const REFCLASSID: pg_sys::AttrNumber = 4;
const REFOBJID: pg_sys::AttrNumber = 5;

/// The first columns of `pg_depend`.
#[repr(C)]
struct Dependent {
    catalog: Oid,
    object: Oid,
    column: i32,
}

unsafe extern "C-unwind" {
    fn get_partition_ancestors(table: Oid) -> *mut List;
}

/// What calls a function, with the greater claim on a condition last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    /// A constraint, by which the planner may leave a table out.
    Check,
    /// An index or a partition key.
    Key,
}

/// The greatest use that `table`, or a table below it, makes of `function`.
pub fn usage(table: &Table, function: Oid) -> Option<Usage> {
    // SAFETY: a plain setting, in a process with one thread.
    let exclusion = unsafe { pg_sys::constraint_exclusion };
    let excludes_any = exclusion == pg_sys::ConstraintExclusionType::CONSTRAINT_EXCLUSION_ON as i32;
    if own_keys_call(table, function) {
        Some(Usage::Key)
    } else if table.has_children || excludes_any {
        recorded_usage(table.oid, function)
    } else {
        None
    }
}

/// Reads the expressions as the planner does, with functions in SQL replaced by their bodies.
fn own_keys_call(table: &Table, mut function: Oid) -> bool {
    let function = (&raw mut function).cast();
    // SAFETY: the planner has locked the table, and has a list for each column of a partition key.
    unsafe {
        let any_calls = |expressions: *mut List| calls(expressions.cast(), function);
        let scheme = (*table.info).part_scheme.as_ref();
        let columns = scheme.map_or(0, |scheme| scheme.partnatts as usize);
        (0..columns).any(|column| any_calls(*(*table.info).partexprs.add(column)))
            || PgRelation::open(table.oid).indices(SHARE).any(|index| {
                any_calls(pg_sys::RelationGetIndexExpressions(index.as_ptr()))
                    || any_calls(pg_sys::RelationGetIndexPredicate(index.as_ptr()))
            })
    }
}

/// # Safety
/// `node` is null, an expression or a list of them, and `function` points to an OID.
#[pg_guard]
unsafe extern "C-unwind" fn calls(node: *mut Node, function: *mut c_void) -> bool {
    // SAFETY: by the contract above, and the tag is checked before the cast.
    unsafe {
        is_a(node, NodeTag::T_FuncExpr)
            && (*node.cast::<pg_sys::FuncExpr>()).funcid == *function.cast::<Oid>()
            || pg_sys::expression_tree_walker(node, Some(calls), function)
    }
}

/// Asks `pg_depend`, because to open every partition would lock those that get pruned.
fn recorded_usage(table: Oid, function: Oid) -> Option<Usage> {
    let key = |column, oid: Oid| {
        let mut key = pg_sys::ScanKeyData::default();
        let (equal, oideq) = (pg_sys::BTEqualStrategyNumber as _, pg_sys::F_OIDEQ.into());
        // SAFETY: this only fills in `key`.
        unsafe { pg_sys::ScanKeyInit(&mut key, column, equal, oideq, Datum::from(oid)) };
        key
    };
    let mut keys = [
        key(REFCLASSID, pg_sys::ProcedureRelationId),
        key(REFOBJID, function),
    ];
    // SAFETY: there is a transaction, the keys are the index's first two, and a row is read before
    // the next is fetched. After an error, the abort ends the scan.
    unsafe {
        let catalog = pg_sys::table_open(PG_DEPEND, SHARE);
        let (index, latest) = (PG_DEPEND_REFERENCE_INDEX, std::ptr::null_mut());
        let scan = pg_sys::systable_beginscan(catalog, index, true, latest, 2, keys.as_mut_ptr());
        let found = std::iter::repeat_with(|| pg_sys::systable_getnext(scan))
            .take_while(|row| !row.is_null())
            .map(|row| &*pg_sys::heap_tuple_get_struct::<Dependent>(row))
            // Up to PostgreSQL 14, a generated column is listed as a column of its table.
            .filter(|it| it.column == 0)
            .filter_map(|it| match it.catalog {
                pg_sys::RelationRelationId => is_below(it.object, table).then_some(Usage::Key),
                PG_CONSTRAINT => {
                    let checked = table_of_constraint(it.object)?;
                    (checked == table || is_below(checked, table)).then_some(Usage::Check)
                }
                _ => None,
            })
            .max();
        pg_sys::systable_endscan(scan);
        pg_sys::table_close(catalog, SHARE);
        found
    }
}

/// `None` if the constraint has been dropped, or is a domain's.
fn table_of_constraint(constraint: Oid) -> Option<Oid> {
    let (cache, none) = (pg_sys::SysCacheIdentifier::CONSTROID as _, Datum::null());
    // SAFETY: there is a transaction, the cache has one key, and the column is an OID.
    let table =
        unsafe { pg_sys::GetSysCacheOid(cache, CONRELID, constraint.into(), none, none, none) };
    (table != Oid::INVALID).then_some(table)
}

/// Whether `relation` lies below `table`, or is an index of a table that does.
fn is_below(relation: Oid, table: Oid) -> bool {
    // SAFETY: there is a transaction. Neither function minds a relation that has been dropped.
    unsafe {
        let owner = match pg_sys::IndexGetRelation(relation, true) {
            Oid::INVALID => relation,
            indexed => indexed,
        };
        let ancestors = pg_guard_ffi_boundary(|| get_partition_ancestors(owner));
        pg_sys::list_member_oid(ancestors, table)
    }
}
