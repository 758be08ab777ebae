//! All the columns of the database, and the foreign keys between them.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::server::Server;
use crate::survey::Place;

row! {
    pub struct Column {
        pub relation: u32,
        pub number: i16,
        /// Its name and its table's, as they are stored, and the table as SQL names it.
        pub name: String,
        pub table_name: String,
        pub table: String,
        /// Only a column of numbers that is not inherited has one.
        pub description: Option<String>,
        pub type_name: String,
        /// Whether its numbers are too small for an ID, and it is not inherited.
        pub is_narrow: bool,
        /// Whether it is the whole primary key.
        pub is_key: bool,
        /// Whether a foreign key or a sequence of its own says what it holds.
        pub is_explained: bool,
        /// The statement that widens it, if a conversion cannot.
        pub manual_cure: Option<String>,
        /// The role that it can be sampled as.
        pub owner: Option<u32>,
    }
}

impl Column {
    pub fn place(&self) -> Place {
        (self.relation, self.number)
    }

    pub fn object(&self) -> &str {
        self.description.as_deref().unwrap_or(&self.name)
    }

    pub fn can_widen(&self) -> bool {
        self.is_narrow && self.manual_cure.is_none()
    }
}

pub struct Catalog {
    pub columns: BTreeMap<Place, Column>,
    /// Each column of a foreign key, and the column that it refers to.
    pub references: Vec<(Place, Place)>,
}

impl Catalog {
    pub fn read(server: &dyn Server) -> Result<Self> {
        let columns: Vec<Column> = server.rows(include_str!("columns.sql"), &[])?;
        Ok(Self {
            columns: columns.into_iter().map(|it| (it.place(), it)).collect(),
            references: place_pairs(server, include_str!("references.sql"), &[])?,
        })
    }

    pub fn of_table(&self, relation: u32) -> impl Iterator<Item = &Column> + Clone {
        let columns = self.columns.range((relation, 0)..=(relation, i16::MAX));
        columns.map(|(_, column)| column)
    }
}

/// The rows of a query that gives two columns' tables and numbers.
pub fn place_pairs(
    server: &dyn Server,
    sql: &str,
    parameters: &[&str],
) -> Result<Vec<(Place, Place)>> {
    let rows: Vec<(u32, i16, u32, i16)> = server.rows(sql, parameters)?;
    Ok(rows
        .into_iter()
        .map(|it| ((it.0, it.1), (it.2, it.3)))
        .collect())
}
