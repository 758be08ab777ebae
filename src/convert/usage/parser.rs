//! Has PostgreSQL parse a piece of a function's body, with the function's variables.
//!
//! Parsing locks the tables that are named, and can run a domain's checks, so it belongs in a sandbox.

use std::ptr;

use pgrx::pg_sys::{self, Node, NodeTag, ParseState};
use pgrx::{PgBox, pg_guard};

use super::node::FIELD_SHIFT;
use super::types::text;
use super::value::Variable;
use crate::convert::tree::Tree;
use crate::pg::text;

/// Lends `read` the queries in `sql`. The variable at each place is the parameter of that number, and a
/// later one hides an earlier one of its name. `transitions` are a trigger's tables of rows, each with
/// its relation.
pub fn with_parsed<T>(
    sql: &str,
    variables: &[Variable],
    transitions: &[(String, u32)],
    read: impl FnOnce(&[Tree]) -> T,
) -> T {
    // SAFETY: the text, the names and the nodes are in the current memory context, which no
    // subtransaction that `read` begins and ends can free. The hooks are only called during
    // `transformTopLevelStmt`, while `variables` is alive.
    let queries: Vec<Tree> = unsafe {
        let sql = pg_sys::pstrdup(text::encode(sql).as_ptr());
        let tables = pg_sys::create_queryEnv();
        for (name, relation) in transitions {
            let table = PgBox::<pg_sys::EphemeralNamedRelationData>::alloc0().into_pg();
            (*table).md.name = pg_sys::pstrdup(text::encode(name).as_ptr());
            (*table).md.reliddesc = (*relation).into();
            pg_sys::register_ENR(tables, table);
        }
        let statements = Tree::all(pg_sys::raw_parser(
            sql,
            pg_sys::RawParseMode::RAW_PARSE_DEFAULT,
        ));
        let analyze = |statement: Tree| {
            let raw = statement.pointer::<pg_sys::RawStmt>();
            let top = match (*(*raw).stmt).type_ {
                NodeTag::T_CallStmt => (*(*raw).stmt.cast::<pg_sys::CallStmt>()).funccall.cast(),
                NodeTag::T_SelectStmt
                | NodeTag::T_InsertStmt
                | NodeTag::T_UpdateStmt
                | NodeTag::T_DeleteStmt => (*raw).stmt,
                #[cfg(not(feature = "pg14"))]
                NodeTag::T_MergeStmt => (*raw).stmt,
                _ => ptr::null_mut(),
            };
            for top in Tree::all(top) {
                let all = top.descendants(Tree::raw_children);
                all.into_iter().for_each(keep_cast);
            }
            let state = pg_sys::make_parsestate(ptr::null_mut());
            (*state).p_sourcetext = sql;
            (*state).p_queryEnv = tables;
            (*state).p_post_columnref_hook = Some(by_name);
            (*state).p_paramref_hook = Some(by_number);
            (*state).p_ref_hook_state = (&raw const variables).cast_mut().cast();
            Tree::all(pg_sys::transformTopLevelStmt(state, raw))
        };
        statements.into_iter().flat_map(analyze).collect()
    };
    read(&queries)
}

/// The parser drops the cast in `id::integer` while `id` is one, but will not afterwards. Sent by way
/// of `text`, it stays in the tree.
fn keep_cast(node: Tree) {
    if node.tag() != NodeTag::T_TypeCast {
        return;
    }
    // SAFETY: each tag names its struct, and the new nodes are in the same memory as the tree.
    unsafe {
        let cast = node.pointer::<pg_sys::TypeCast>();
        let name = text(pg_sys::NameListToString((*(*cast).typeName).names));
        let operand = (*cast).arg;
        let is_empty = (*operand).type_ == NodeTag::T_A_ArrayExpr
            && (*operand.cast::<pg_sys::A_ArrayExpr>()).elements.is_null();
        if ["int2", "int4"].contains(&name.trim_start_matches("pg_catalog.")) && !is_empty {
            let inner = PgBox::<pg_sys::TypeCast>::alloc0().into_pg();
            *inner = *cast;
            (*inner).typeName = pg_sys::makeTypeName(pg_sys::pstrdup(c"text".as_ptr()));
            (*cast).arg = inner.cast();
        }
    }
}

/// Gives the variable for a name that is no column. It can follow a label, and precede a field.
#[pg_guard]
unsafe extern "C-unwind" fn by_name(
    state: *mut ParseState,
    reference: *mut pg_sys::ColumnRef,
    column: *mut Node,
) -> *mut Node {
    if !column.is_null() {
        return ptr::null_mut();
    }
    // SAFETY: the parser passes the state that `with_parsed` set up, and a name of strings and a star.
    unsafe {
        let variables = *(*state).p_ref_hook_state.cast::<&[Variable]>();
        let name = text(pg_sys::NameListToString((*reference).fields));
        let parts: Vec<&str> = name.trim_end_matches(".*").split('.').collect();
        let starts = |labels: usize| {
            let (label, [name, fields @ ..]) = parts.split_at(labels) else {
                return None;
            };
            let fits = |it: &Variable| it.name == *name && label.iter().all(|l| it.label == *l);
            Some((variables.iter().rposition(fits)?, fields))
        };
        match starts(1).or_else(|| starts(0)) {
            Some((place, [])) => parameter(variables, place, 0),
            Some((place, [field])) => {
                // The parser cannot know the fields of a record.
                let mut known = variables[place].value.fields.iter();
                if let Some(number) = known.position(|it| it.name == *field) {
                    return parameter(variables, place, number + 1);
                }
                let field = pg_sys::makeString(pg_sys::pstrdup(text::encode(field).as_ptr()));
                let [field, row] = [field.cast(), parameter(variables, place, 0).cast()]
                    .map(|it| pg_sys::lappend(ptr::null_mut(), it));
                let last = (*state).p_last_srf;
                pg_sys::ParseFuncOrColumn(state, field, row, last, ptr::null_mut(), false, -1)
            }
            _ => ptr::null_mut(),
        }
    }
}

#[pg_guard]
unsafe extern "C-unwind" fn by_number(
    state: *mut ParseState,
    reference: *mut pg_sys::ParamRef,
) -> *mut Node {
    // SAFETY: the parser passes the state that `with_parsed` set up.
    unsafe {
        let variables = *(*state).p_ref_hook_state.cast::<&[Variable]>();
        parameter(variables, ((*reference).number as usize).wrapping_sub(1), 0)
    }
}

/// Null for a place that has no variable, of which the parser then complains.
fn parameter(variables: &[Variable], place: usize, field: usize) -> *mut Node {
    let Some(Variable { value, .. }) = variables.get(place) else {
        return ptr::null_mut();
    };
    let value = value.fields.get(field.wrapping_sub(1)).unwrap_or(value);
    // SAFETY: the node is new, and all that the parser reads of it is set.
    unsafe {
        let mut node = PgBox::<pg_sys::Param>::alloc_node(NodeTag::T_Param);
        node.paramkind = pg_sys::ParamKind::PARAM_EXTERN;
        node.paramid = (field << FIELD_SHIFT | place) as i32 + 1;
        node.paramtype = value.before.into();
        node.paramtypmod = -1;
        node.paramcollid = pg_sys::get_typcollation(node.paramtype);
        node.location = -1;
        node.into_pg().cast()
    }
}
