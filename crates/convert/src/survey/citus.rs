//! What Citus allows on the tables that it manages: a new default, and no change to a sequence.

use std::collections::HashMap;

use super::columns::Columns;
use super::key::Key;
use super::obstacles::Obstacles;
use crate::error::{Error, Result};
use crate::server::Server;

/// Each table that Citus manages, with the number of its distribution column if it has one.
pub struct Managed(HashMap<u32, Option<i16>>);

impl Managed {
    /// There are none where the database has no Citus.
    pub fn find(server: &dyn Server) -> Result<Self> {
        let sql = "SELECT to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL";
        if !server.value::<bool>(sql, &[])? {
            return Ok(Self(HashMap::new()));
        }
        let sql = r"SELECT logicalrelid::oid, substring(partkey FROM ':varattno (\d+)') FROM pg_dist_partition";
        let rows: Vec<(u32, Option<i16>)> = server.rows(sql, &[])?;
        Ok(Self(rows.into_iter().collect()))
    }

    /// Adds an obstacle for each change that Citus would refuse.
    pub fn find_obstacles(&self, keys: &[Key], columns: &Columns, obstacles: &mut Obstacles) {
        let managed = |table: &str, column: &str, change: &str| Error::ManagedByCitus {
            table: table.into(),
            column: column.into(),
            change: change.into(),
        };
        for column in columns
            .all
            .iter()
            .filter(|it| it.is_narrow && !it.is_inherited)
        {
            if self.0.contains_key(&column.relation) {
                obstacles.add(managed(
                    &column.table,
                    &column.name,
                    "change the type of a key",
                ));
            }
        }
        for key in keys.iter().filter(|key| key.switches) {
            let Some(&distribution) = self.0.get(&key.relation) else {
                continue;
            };
            if key.is_identity {
                let (table, column) = (key.table.clone(), key.column.clone());
                obstacles.add(Error::IdentityUnderCitus { table, column });
            }
            if distribution == Some(key.number) {
                let change = "give the distribution column another default";
                obstacles.add(managed(&key.table, &key.column, change));
            }
        }
    }

    /// The sequences that those tables own or draw from.
    pub fn sequences(&self, server: &dyn Server) -> Result<Vec<u32>> {
        if self.0.is_empty() {
            return Ok(Vec::new());
        }
        let sql = "SELECT objid FROM pg_dist_object JOIN pg_sequence ON seqrelid = objid \
                   WHERE classid = 'pg_class'::regclass";
        server.column(sql, &[])
    }
}
