//! A stored expression or query.

use super::graph::Address;
use crate::error::Result;
use crate::server::Server;

row! {
    #[derive(Clone)]
    pub struct Definition {
        pub address: Address,
        /// The text of its `pg_node_tree`.
        pub tree: String,
        /// The relation that it belongs to, or 0.
        pub relation: u32,
        /// Whether it is that view's query.
        pub is_view: bool,
        /// The column of the relation whose default it is.
        pub default_of: Option<i16>,
        pub is_routine: bool,
        /// The description of what it defines.
        pub object: String,
    }
}

impl Definition {
    /// Those of objects and parts, given as queries take them.
    pub fn of(server: &dyn Server, [classes, ids]: &[String; 2]) -> Result<Vec<Self>> {
        server.rows(include_str!("trees.sql"), &[classes, ids])
    }
}
