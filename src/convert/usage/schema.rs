//! The columns of the database, as the conversion will leave them.

use std::collections::HashMap;

use super::oid;
use super::types::{self, BIGINT};
use super::value::{Source, Value};
use crate::convert::server;
use snowid_convert::text::array;

pub struct Schema {
    /// The columns that hold a key, each with the key's place in the scope.
    holders: HashMap<(u32, i16), usize>,
    /// The sequences that feed only keys, each with the place of one.
    pub sequences: HashMap<u32, usize>,
    /// The columns of the views that have been read.
    pub views: HashMap<u32, Vec<Value>>,
    numbers: HashMap<u32, Vec<i16>>,
}

impl Schema {
    pub fn new(holders: HashMap<(u32, i16), usize>) -> Self {
        Self {
            holders,
            sequences: HashMap::new(),
            views: HashMap::new(),
            numbers: HashMap::new(),
        }
    }

    /// Takes the values of `sequences` for those of the columns whose defaults call them.
    pub fn add_sequences(&mut self, sequences: impl Iterator<Item = u32>) {
        let sql = "SELECT refobjid, adrelid, adnum FROM pg_depend JOIN pg_attrdef f ON f.oid = objid \
                   WHERE classid = 'pg_attrdef'::regclass AND refclassid = 'pg_class'::regclass \
                     AND refobjid IN (SELECT unnest($1::oid[])) ORDER BY f.oid";
        for [sequence, relation, number] in server::query(sql, &[&array(sequences)]) {
            if let Some(key) = self.holders.get(&(oid(&relation), oid(&number) as i16)) {
                self.sequences.insert(oid(&sequence), *key);
            }
        }
    }

    /// A column of a table or a composite type.
    pub fn column(&self, relation: u32, number: i16, type_id: u32) -> Value {
        let mut value = Value::plain(type_id);
        value.key = self.holders.get(&(relation, number)).copied();
        match (types::is_narrow(type_id), value.key) {
            (true, Some(_)) => value.after = BIGINT,
            (true, None) => value.source = Some(Source::Column(relation, number)),
            (false, _) => {}
        }
        value
    }

    /// The numbers of a relation's columns.
    pub fn numbers(&mut self, relation: u32) -> Vec<i16> {
        let sql = "SELECT attnum FROM pg_attribute \
                   WHERE attrelid = $1::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum";
        let find = || {
            let rows = server::query(sql, &[&relation.to_string()]);
            rows.iter().map(|[number]| oid(number) as i16).collect()
        };
        self.numbers.entry(relation).or_insert_with(find).clone()
    }
}

/// The stored query of a view.
pub fn definition(view: u32) -> String {
    let sql = "SELECT ev_action FROM pg_rewrite WHERE ev_class = $1::oid AND rulename = '_RETURN'";
    let [tree] = server::query(sql, &[&view.to_string()])
        .pop()
        .unwrap_or_default();
    tree
}
