//! The columns of a database that are keys, or act as such.

use std::collections::HashMap;

use super::obstacles::Obstacles;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::server::Server;
use crate::text::array;

row! {
    pub struct Candidate {
        pub table: u32,
        pub column: String,
        /// What makes its values: `snowflake`, `identity`, `sequence`, `other` or `none`.
        pub source: String,
        is_primary: bool,
        /// The tables that have it: its own, and the partitions and children in which it is a key.
        tables: Vec<u32>,
    }
}

impl Candidate {
    /// Those of the permanent tables that belong to no extension, and those of the tables `named`.
    pub fn find(server: &dyn Server, call: &Call, named: &[u32]) -> Result<Vec<Self>> {
        server.rows(
            include_str!("candidates.sql"),
            &[&array(named), &call.home()],
        )
    }

    pub fn target(&self) -> (u32, String) {
        (self.table, self.column.clone())
    }

    fn takes_a_sequence(&self) -> bool {
        ["identity", "sequence"].contains(&self.source.as_str())
    }
}

/// Every primary key that still takes a sequence.
pub fn on_sequences(server: &dyn Server, call: &Call) -> Result<Vec<(u32, String)>> {
    let all = Candidate::find(server, call, &[])?.into_iter();
    let keys = all.filter(|key| key.is_primary && key.takes_a_sequence());
    Ok(keys.map(|key| key.target()).collect())
}

/// The primary key of each table, or else its one column that takes a sequence.
pub fn of_tables(
    server: &dyn Server,
    call: &Call,
    tables: &[u32],
    obstacles: &mut Obstacles,
) -> Result<Vec<(u32, String)>> {
    let all = Candidate::find(server, call, tables)?;
    let mut by_table: HashMap<u32, Vec<&Candidate>> = HashMap::new();
    for key in &all {
        for table in &key.tables {
            by_table.entry(*table).or_default().push(key);
        }
    }
    let (mut targets, mut keyless) = (Vec::new(), Vec::new());
    for table in tables {
        let mut keys = by_table.get(table).cloned().unwrap_or_default();
        if keys.iter().any(|key| key.is_primary) {
            keys.retain(|key| key.is_primary);
        } else if keys.len() != 1 {
            keyless.push(*table);
            continue;
        }
        // An inherited key is refused with its parent's name, unless that is in the call too.
        let owner = |key: &Candidate| match key.table == *table || tables.contains(&key.table) {
            true => key.table,
            false => *table,
        };
        targets.extend(keys.iter().map(|key| (owner(key), key.column.clone())));
    }
    for table in super::describe(server, &keyless)? {
        obstacles.add(Error::NoKey { table });
    }
    Ok(targets)
}
