//! What the guard of an outbox refuses.

use crate::report::Report;

/// A row that a poller could miss, or a trigger that could not tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OutboxError {
    /// The transaction does not keep `snowflake_settled()` from passing this ID, so a poller could
    /// miss the row.
    NotHeld { table: String, id: Option<i64> },
    /// The table has no `bigint` column of this name.
    NoColumn { table: String, column: String },
    /// The function is not called as the trigger that it must be.
    WrongCall,
}

impl OutboxError {
    pub(super) fn report(&self) -> Report {
        match self {
            Self::NotHeld { table, id } => Report::new(
                "23514",
                match id {
                    Some(id) => format!("cannot store ID {id} in \"{table}\""),
                    None => format!("cannot store a row with no ID in \"{table}\""),
                },
                "This transaction did not take the row's ID from snowid, so a poller may already have read past that ID and could miss the row.",
                "Leave the ID to the column's default, or call snowflake_nextval() in the same transaction that stores the row.",
            ),
            Self::NoColumn { table, column } => Report::new(
                "42703",
                format!("cannot guard column \"{column}\" of \"{table}\""),
                "The table has no bigint column of that name.",
                "Create the trigger again, with the name of the polled column as the argument of snowflake_guard_outbox.",
            ),
            Self::WrongCall => Report::new(
                "39P01",
                "cannot use snowflake_guard_outbox in this way",
                "It must be a trigger that fires for each row after an insert or update, with at most one argument.",
                "Create the trigger with AFTER INSERT OR UPDATE OF id ... FOR EACH ROW.",
            ),
        }
    }
}
