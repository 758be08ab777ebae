//! A domain's base type cannot change, and other columns may need it as it is. So each gets a twin
//! over `bigint`.

use super::columns::{Column, Columns};
use super::obstacles::Obstacles;
use crate::error::{Error, Result};
use crate::server::Server;
use crate::text::array;

row! {
    pub struct Domain {
        id: u32,
        pub name: String,
        pub twin: String,
        /// Whether something different has the twin's name.
        is_taken: bool,
        /// The statements that create the twin, unless it exists.
        pub creation: Option<String>,
        /// Those that add its `NOT VALID` checks, which a rewrite would hold old rows to.
        pub unchecked: Option<String>,
    }
}

pub struct Domains(pub Vec<Domain>);

impl Domains {
    pub fn find(server: &dyn Server, columns: &Columns, obstacles: &mut Obstacles) -> Result<Self> {
        let ids = array(
            columns
                .narrow()
                .filter(|it| it.is_domain)
                .map(|it| it.type_id),
        );
        let all: Vec<Domain> = server.rows(include_str!("domains.sql"), &[&ids])?;
        for taken in all.iter().filter(|domain| domain.is_taken) {
            let (domain, twin) = (format!("domain {}", taken.name), taken.twin.clone());
            obstacles.add(Error::DomainNameTaken { domain, twin });
        }
        Ok(Self(all))
    }

    /// The type that a column to widen gets.
    pub fn wide_type(&self, column: &Column) -> &str {
        match self.0.iter().find(|domain| domain.id == column.type_id) {
            Some(domain) => &domain.twin,
            None if column.is_array => "bigint[]",
            None => "bigint",
        }
    }
}
