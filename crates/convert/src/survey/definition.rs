//! A stored expression or query.

use super::columns::Columns;
use super::graph::Address;
use super::key::Key;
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

    /// What is not rebuilt but gets new IDs: all that uses a holder that is wide already, and the
    /// defaults of the holders other than the keys.
    pub fn on_holders(server: &dyn Server, keys: &[Key], columns: &Columns) -> Result<Vec<Self>> {
        let sql = "SELECT DISTINCT classid || ' ' || objid, objid \
                   FROM unnest($1::oid[], $2::int2[], $3::oid[], $4::int2[]) AS given (key, place, relation, number) \
                   JOIN pg_attribute ON attrelid = relation AND attnum = number \
                   JOIN pg_depend ON refclassid = 'pg_class'::regclass AND refobjid = relation AND refobjsubid = number \
                   WHERE CASE classid WHEN 'pg_attrdef'::regclass THEN (key, place) <> (relation, number) AND attinhcount = 0 \
                                      ELSE attlen = 8 END ORDER BY objid";
        let holdings = columns.holdings(keys, |_| true);
        let used: Vec<Address> = server.column(sql, &holdings.each_ref().map(String::as_str))?;
        Self::of(server, &Address::arrays(used.iter()))
    }
}
