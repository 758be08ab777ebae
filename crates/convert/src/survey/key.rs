//! The columns that the caller named.

use std::collections::HashSet;

use super::obstacles::Obstacles;
use super::{Place, candidates};
use crate::call::{Call, Targets};
use crate::error::Result;
use crate::server::Server;
use crate::text::{array, pairs, texts};

row! {
    pub struct Key {
        pub relation: u32,
        pub number: i16,
        /// The table and the column, quoted.
        pub table: String,
        pub column: String,
        pub description: String,
        pub default: Option<String>,
        pub is_identity: bool,
        /// Whether the default already calls `snowflake_nextval` or `snowflake_id`.
        pub is_snowflake: bool,
        /// The greatest value of the column's type.
        pub limit: i64,
        /// The table, then all its partitions and children.
        pub family: Vec<u32>,
        /// The table's owner, if the caller has that role's rights.
        pub owner: Option<u32>,
        /// Whether an index gives its greatest value.
        pub is_indexed: bool,
        /// Whether it is here only through [`Call::also_widen`].
        pub is_further: bool,
        ..
        /// Whether it is to get a new default.
        pub switches: bool,
    }
}

impl Key {
    /// The call's keys and then its further columns, without the columns that cannot be either.
    pub fn find(server: &dyn Server, call: &Call, obstacles: &mut Obstacles) -> Result<Vec<Self>> {
        let named = match &call.targets {
            Targets::Columns(columns) => columns.clone(),
            Targets::Tables(tables) => candidates::of_tables(server, call, tables, obstacles)?,
            Targets::All => candidates::on_sequences(server, call)?,
        };
        let further = names(server, &call.also_widen)?
            .into_iter()
            .map(|column| (column, true));
        let mut all: Vec<_> = named
            .into_iter()
            .map(|column| (column, false))
            .chain(further)
            .collect();
        let mut seen = HashSet::new();
        all.retain(|(column, _)| seen.insert(column.clone()));

        let tables = array(all.iter().map(|((table, _), _)| table));
        let columns = texts(all.iter().map(|((_, column), _)| column));
        let further = array(all.iter().map(|(_, is_further)| is_further));
        obstacles.ask(
            server,
            include_str!("key_obstacles.sql"),
            &[&tables, &columns, &further],
        )?;
        let mut keys: Vec<Self> = server.rows(
            include_str!("key.sql"),
            &[&tables, &columns, &further, &call.home()],
        )?;
        for key in &mut keys {
            key.switches = !(call.widen_only || key.is_snowflake || key.is_further);
        }
        Ok(keys)
    }

    pub fn place(&self) -> Place {
        (self.relation, self.number)
    }

    /// The tables and numbers of `keys`, as queries take them.
    pub fn arrays<'a>(keys: impl Iterator<Item = &'a Self>) -> [String; 2] {
        pairs(keys.map(Self::place))
    }

    /// A statement that does `action` to the column, in its table and all below it.
    pub fn alter(&self, action: &str) -> String {
        format!(
            "ALTER TABLE {} ALTER COLUMN {} {action}",
            self.table, self.column
        )
    }
}

/// Each place as its table and its column's name.
pub fn names(server: &dyn Server, places: &[Place]) -> Result<Vec<(u32, String)>> {
    if places.is_empty() {
        return Ok(Vec::new());
    }
    let sql = "SELECT relation, attname FROM unnest($1::oid[], $2::int2[]) WITH ORDINALITY AS given (relation, number, rank) \
               JOIN pg_attribute ON attrelid = relation AND attnum = number AND NOT attisdropped ORDER BY rank";
    let [tables, numbers] = pairs(places.iter().copied());
    server.rows(sql, &[&tables, &numbers])
}
