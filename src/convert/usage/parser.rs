//! Has PostgreSQL parse a piece of a function's body, with the function's variables.
//!
//! Parsing locks the tables that are named, and can run a domain's checks, so it belongs in a sandbox.

use std::ffi::c_void;
use std::ptr;

use pgrx::pg_sys::{self, Node, NodeTag, ParseState};
use pgrx::{PgBox, pg_guard};

use super::types::text;
use super::value::Value;
use crate::convert::tree::Tree;
use crate::pg::text;

/// The queries in `sql`. The variable at each place is the parameter of that number, and a later one
/// hides an earlier one of its name. `transitions` are a trigger's tables of rows, with their relation.
pub fn parse(sql: &str, variables: &[Value], transitions: &[(String, u32)]) -> Vec<Tree> {
    // SAFETY: the text, the names and the nodes are in the current memory context. The hooks are only
    // called during `transformTopLevelStmt`, while `variables` is alive.
    unsafe {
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
            match (*(*raw).stmt).type_ {
                NodeTag::T_CallStmt => keep_casts(
                    (*(*raw).stmt.cast::<pg_sys::CallStmt>()).funccall.cast(),
                    ptr::null_mut(),
                ),
                NodeTag::T_SelectStmt
                | NodeTag::T_InsertStmt
                | NodeTag::T_UpdateStmt
                | NodeTag::T_DeleteStmt => keep_casts((*raw).stmt, ptr::null_mut()),
                #[cfg(not(feature = "pg14"))]
                NodeTag::T_MergeStmt => keep_casts((*raw).stmt, ptr::null_mut()),
                _ => false,
            };
            let state = pg_sys::make_parsestate(ptr::null_mut());
            (*state).p_sourcetext = sql;
            (*state).p_queryEnv = tables;
            (*state).p_post_columnref_hook = Some(by_name);
            (*state).p_paramref_hook = Some(by_number);
            (*state).p_ref_hook_state = (&raw const variables).cast_mut().cast();
            Tree::all(pg_sys::transformTopLevelStmt(state, raw))
        };
        statements.into_iter().flat_map(analyze).collect()
    }
}

/// The parser drops the cast in `id::integer` while `id` is one, but will not afterwards. Sent by way
/// of `text`, it stays in the tree.
#[pg_guard]
unsafe extern "C-unwind" fn keep_casts(node: *mut Node, context: *mut c_void) -> bool {
    // SAFETY: the walker passes null or a part of a raw tree, whose tag names its struct.
    unsafe {
        if node.is_null() {
            return false;
        }
        pg_sys::raw_expression_tree_walker(node, Some(keep_casts), context);
        if (*node).type_ == NodeTag::T_TypeCast {
            let cast = node.cast::<pg_sys::TypeCast>();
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
        false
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
    // SAFETY: the parser passes the state that `parse` set up, and a name of strings and a star.
    unsafe {
        let variables = *(*state).p_ref_hook_state.cast::<&[Value]>();
        let name = text(pg_sys::NameListToString((*reference).fields));
        let name = name.trim_end_matches(".*");
        let find = |name: &str| variables.iter().rposition(|variable| variable.name == name);
        let unlabelled = name.split_once('.').map(|(_, rest)| rest);
        for name in [Some(name), unlabelled].into_iter().flatten() {
            if let Some(place) = find(name) {
                return parameter(variables, place);
            }
            if let Some((row, field)) = name.rsplit_once('.')
                && let Some(place) = find(row)
            {
                let field = pg_sys::makeString(pg_sys::pstrdup(text::encode(field).as_ptr()));
                let [field, row] = [field.cast(), parameter(variables, place).cast()]
                    .map(|it| pg_sys::lappend(ptr::null_mut(), it));
                return pg_sys::ParseFuncOrColumn(
                    state,
                    field,
                    row,
                    (*state).p_last_srf,
                    ptr::null_mut(),
                    false,
                    -1,
                );
            }
        }
        ptr::null_mut()
    }
}

#[pg_guard]
unsafe extern "C-unwind" fn by_number(
    state: *mut ParseState,
    reference: *mut pg_sys::ParamRef,
) -> *mut Node {
    // SAFETY: the parser passes the state that `parse` set up.
    unsafe {
        let variables = *(*state).p_ref_hook_state.cast::<&[Value]>();
        parameter(variables, ((*reference).number as usize).wrapping_sub(1))
    }
}

/// Null for a place that has no variable, of which the parser then complains.
fn parameter(variables: &[Value], place: usize) -> *mut Node {
    let Some(variable) = variables.get(place) else {
        return ptr::null_mut();
    };
    // SAFETY: the node is new, and all that the parser reads of it is set.
    unsafe {
        let mut node = PgBox::<pg_sys::Param>::alloc_node(NodeTag::T_Param);
        node.paramkind = pg_sys::ParamKind::PARAM_EXTERN;
        node.paramid = place as i32 + 1;
        node.paramtype = variable.before.into();
        node.paramtypmod = -1;
        node.paramcollid = pg_sys::get_typcollation(node.paramtype);
        node.location = -1;
        node.into_pg().cast()
    }
}
