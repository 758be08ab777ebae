//! Errors in a database that has Citus.

use crate::report::Report;

/// What cannot be done safely across the nodes of a Citus cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CitusError {
    /// The node's group ID is greater than the layout's greatest node number.
    GroupTooGreat { group: i32, greatest: u32 },
    /// The number is set for a database, a role or a session.
    NarrowNumber,
    /// The node at this address has the number too.
    NumberTaken { node: u32, address: String },
    /// `snowflake_settled()` was called beside a distributed or reference table.
    Unsettled,
    /// `snowflake_currval()` was sent to a worker.
    CurrentIdOnWorker,
}

impl CitusError {
    pub(super) fn report(&self) -> Report {
        const OWN_NUMBER: &str = "On this node, as a superuser, run SELECT snowflake_configure(node => N) with a number that no other node has.";
        match self {
            Self::GroupTooGreat { group, greatest } => Report::new(
                "22003",
                format!("cannot use Citus group ID {group} as a node number"),
                format!(
                    "The layout has the node numbers 0 to {greatest}, and group IDs can outgrow them, because Citus never gives the ID of a removed node to another."
                ),
                OWN_NUMBER,
            ),
            Self::NarrowNumber => Report::new(
                "55000",
                "cannot use a node number that is set for a database, a role or a session under Citus",
                "Citus passes such a setting on to every node, so all of them would issue the same IDs.",
                "Reset snowid.node_id for that database, role or session, and connect again. Each node then takes its Citus group ID as its number, unless you give its server a number with snowflake_configure.",
            ),
            Self::NumberTaken { node, address } => Report::new(
                "55000",
                format!("cannot use node number {node}, which the Citus node at {address} has"),
                "Two nodes with one number would issue the same IDs. A node that has no number set takes its Citus group ID.",
                OWN_NUMBER,
            ),
            Self::Unsettled => Report::new(
                "0A000",
                "cannot tell which IDs are settled in a transaction that uses a Citus table",
                "Any node can write such a table, and Citus reads its shards at different moments, so a poller would miss rows.",
                "Keep the outbox in a local table, and poll it before the transaction uses a distributed or reference table.",
            ),
            Self::CurrentIdOnWorker => Report::new(
                "0A000",
                "cannot call snowflake_currval() in a statement that Citus sends to a worker",
                "The worker would answer with the last ID of another connection.",
                "Use INSERT ... RETURNING, or fetch the value first with SELECT snowflake_currval().",
            ),
        }
    }
}
