//! The columns that hold the keys' values.

use super::Place;
use super::key::Key;
use super::obstacles::Obstacles;
use crate::error::Result;
use crate::server::Server;
use crate::text::{array, pairs};

row! {
    pub struct Column {
        pub relation: u32,
        pub number: i16,
        /// The table and the column, quoted.
        pub table: String,
        pub name: String,
        pub is_narrow: bool,
        pub is_array: bool,
        pub is_inherited: bool,
        pub type_id: u32,
        pub is_domain: bool,
        /// Whether its table is local, and is no partition, which `ANALYZE` reaches through its parent.
        pub needs_analyze: bool,
        /// The places in the scope of the keys whose values it holds.
        pub keys: Vec<usize>,
    }
}

impl Column {
    pub fn place(&self) -> Place {
        (self.relation, self.number)
    }
}

/// The keys, and every column that a chain of foreign keys or inheritance ties to one.
pub struct Columns {
    /// The keys' own tables come first.
    pub all: Vec<Column>,
    /// The types that contain a row of a table to widen, and those tables, as queries take them.
    pub row_types: [String; 2],
}

impl Columns {
    pub fn find(server: &dyn Server, keys: &[Key]) -> Result<Self> {
        let [tables, numbers] = Key::arrays(keys.iter());
        let all: Vec<Column> = server.rows(include_str!("columns.sql"), &[&tables, &numbers])?;
        let tables = array(all.iter().filter(|it| it.is_narrow).map(|it| it.relation));
        let types: Vec<(u32, u32)> = server.rows(include_str!("row_types.sql"), &[&tables])?;
        Ok(Self {
            all,
            row_types: pairs(types),
        })
    }

    pub fn find_obstacles(
        &self,
        server: &dyn Server,
        copies: bool,
        obstacles: &mut Obstacles,
    ) -> Result<()> {
        let ([relations, numbers], [types, tables]) = (self.narrow_arrays(), &self.row_types);
        let sql = include_str!("column_obstacles.sql");
        obstacles.ask(
            server,
            sql,
            &[&relations, &numbers, types, tables, &copies.to_string()],
        )
    }

    /// Each `wanted` key beside each column that holds it, itself included, as queries take them.
    pub fn holdings(&self, keys: &[Key], wanted: fn(&Key) -> bool) -> [String; 4] {
        let all = self.all.iter();
        let held = all.flat_map(|column| column.keys.iter().map(move |key| (&keys[*key], column)));
        let held = held.filter(|(key, _)| wanted(key));
        let [tables, places] = Key::arrays(held.clone().map(|(key, _)| key));
        let [relations, numbers] = pairs(held.map(|(_, column)| column.place()));
        [tables, places, relations, numbers]
    }

    /// Each column, with the place in the scope of a key that it holds.
    pub fn holders(&self) -> impl Iterator<Item = (Place, usize)> {
        self.all
            .iter()
            .map(|column| (column.place(), column.keys[0]))
    }

    /// The columns to widen.
    pub fn narrow(&self) -> impl Iterator<Item = &Column> + Clone {
        self.all.iter().filter(|column| column.is_narrow)
    }

    /// The relations and numbers of all the columns, as queries take them.
    pub fn arrays(&self) -> [String; 2] {
        pairs(self.all.iter().map(Column::place))
    }

    /// The same for the columns to widen.
    pub fn narrow_arrays(&self) -> [String; 2] {
        pairs(self.narrow().map(Column::place))
    }

    /// The relations that have a column to widen, with repeats.
    pub fn relations(&self) -> impl Iterator<Item = u32> {
        self.narrow().map(|column| column.relation)
    }
}
