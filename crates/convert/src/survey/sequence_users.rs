//! The views, rules and functions that hold a sequence's OID, and so would not notice a new name.

use super::graph::Address;
use super::key::Key;
use crate::error::Result;
use crate::server::Server;
use crate::text::array;

row! {
    pub struct User {
        pub sequence: u32,
        pub address: Address,
        pub description: String,
        pub is_view_default: bool,
        /// The relation of a view's default or a rule that leads to a key's table.
        pub relation: Option<u32>,
        /// The statement that would set that again as it is.
        pub statement: Option<String>,
        /// The sequence, as the statement spells it.
        literal: String,
        pub is_named_as_key: bool,
    }
}

impl User {
    pub fn find(
        server: &dyn Server,
        sequences: impl Iterator<Item = u32>,
        keys: &[&Key],
    ) -> Result<Vec<Self>> {
        let [tables, numbers] = Key::arrays(keys.iter().copied());
        server.rows(
            include_str!("sequence_users.sql"),
            &[&array(sequences), &tables, &numbers],
        )
    }

    /// Whether all that it does with the sequence is to draw values, which can be Snowflake IDs.
    pub fn can_switch(&self) -> bool {
        self.statement.as_ref().is_some_and(|statement| {
            let switched = self.switch(statement, "");
            switched != *statement && !switched.contains(&self.literal)
        })
    }

    /// `statement`, with `default` where it draws from the sequence.
    pub fn switch(&self, statement: &str, default: &str) -> String {
        let call = format!("nextval({})", self.literal);
        let uncast = statement.replace(&format!("({call})::integer"), &call);
        uncast.replace(&call, default)
    }
}
