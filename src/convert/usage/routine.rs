//! The users' functions and procedures.

use std::collections::HashSet;

use super::{is_true, oid};
use crate::convert::server;
use snowid_convert::tokens;

pub struct Routine {
    pub id: u32,
    pub description: String,
    pub name: String,
    pub language: String,
    pub body: String,
    /// The stored tree of a body in standard SQL, or empty.
    pub tree: String,
    pub result: u32,
    /// The schemas that it names things in: its own setting, or else nothing.
    pub search_path: String,
    /// Its own schema, quoted.
    pub schema: String,
    /// The role to parse it as, if the caller may.
    pub role: Option<u32>,
    /// A statement that changes nothing but makes connections compile it again, if the caller may.
    pub refresh: String,
    pub arguments: Vec<Argument>,
    pub triggers: Vec<Trigger>,
    /// Those of its body, in lower case.
    pub words: HashSet<String>,
}

pub struct Argument {
    pub name: String,
    pub type_id: u32,
    pub is_input: bool,
    pub is_output: bool,
}

pub struct Trigger {
    pub relation: u32,
    pub table: String,
    pub row_type: u32,
    /// The names of its tables of old and new rows.
    pub transitions: Vec<String>,
}

impl Routine {
    /// All of them, in the order of their OIDs.
    pub fn all() -> Vec<Self> {
        let rows = server::query(include_str!("routines.sql"), &[]);
        let mut all: Vec<Self> = rows.into_iter().map(Self::from_row).collect();
        let sql = "SELECT oid, name, type, coalesce(mode, 'i') FROM pg_proc, \
                     unnest(proargnames, coalesce(proallargtypes, proargtypes::oid[]), proargmodes) \
                     WITH ORDINALITY AS argument (name, type, mode, place) \
                   WHERE oid >= 16384 ORDER BY oid, place";
        for [id, name, type_id, mode] in server::query(sql, &[]) {
            if let Some(place) = Self::place(&all, oid(&id)) {
                all[place].arguments.push(Argument {
                    name,
                    type_id: oid(&type_id),
                    is_input: "ibv".contains(&mode),
                    is_output: "obt".contains(&mode),
                });
            }
        }
        let sql = "SELECT DISTINCT tgfoid, tgrelid, tgrelid::regclass, reltype, tgoldtable, tgnewtable \
                   FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid \
                   WHERE tgfoid >= 16384 AND tgparentid = 0 ORDER BY 1, 2, 5, 6";
        for [id, relation, table, row_type, old, new] in server::query(sql, &[]) {
            if let Some(place) = Self::place(&all, oid(&id)) {
                all[place].triggers.push(Trigger {
                    relation: oid(&relation),
                    table,
                    row_type: oid(&row_type),
                    transitions: [old, new].into_iter().filter(|it| !it.is_empty()).collect(),
                });
            }
        }
        all
    }

    /// The place of a routine in the result of [`Routine::all`].
    pub fn place(all: &[Self], id: u32) -> Option<usize> {
        all.binary_search_by_key(&id, |routine| routine.id).ok()
    }

    fn from_row(row: [String; 12]) -> Self {
        let [
            id,
            description,
            name,
            language,
            body,
            tree,
            result,
            search_path,
            schema,
            role,
            is_own,
            refresh,
        ] = row;
        Self {
            id: oid(&id),
            description,
            name,
            language,
            words: tokens::words(&body).collect(),
            body,
            tree,
            result: oid(&result),
            search_path,
            schema,
            role: (!role.is_empty()).then(|| oid(&role)),
            refresh: if is_true(&is_own) {
                refresh
            } else {
                String::new()
            },
            arguments: Vec::new(),
            triggers: Vec::new(),
        }
    }
}
