//! Errors in finding the node number.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::report::Report;

/// Why there is no node number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NodeError {
    /// Neither a number nor a registry is set.
    Unset,
    /// The setting is neither a number nor a subnet.
    Malformed(String),
    /// The subnet has more hosts than the layout has nodes.
    SubnetTooWide { subnet: IpNet, node_bits: u32 },
    /// This machine is not in the subnet.
    NoAddress(IpNet),
    /// This machine is in the subnet more than once.
    TwoAddresses(IpNet, IpAddr, IpAddr),
    /// The system did not list its addresses.
    Addresses(String),
    /// A database or session has a number that the server has not leased.
    NotLeased { own: u32, leased: u32 },
}

impl NodeError {
    pub(super) fn report(&self) -> Report {
        const USE_A_NUMBER: &str = "Set snowid.node_id to a number instead. A superuser can do that with SELECT snowflake_configure(node => N);";
        match self {
            Self::Unset => Report::new(
                "55000",
                "cannot issue an ID without a node number",
                "Neither snowid.node_id nor snowid.registry is set. Each server needs a number of its own.",
                "Choose a number that no other server has (0 to 31 in the default layout). As a superuser, with that number in place of N, run: SELECT snowflake_configure(node => N);",
            ),
            Self::Malformed(text) => Report::new(
                "22023",
                format!(
                    "invalid value for snowid.node_id: \"{}\"",
                    text.escape_default()
                ),
                "It is neither a whole number nor a subnet.",
                "Write a number such as 3, or a subnet such as 10.0.1.0/27. A superuser can set a number with SELECT snowflake_configure(node => N);",
            ),
            Self::SubnetTooWide { subnet, node_bits } => Report::new(
                "22023",
                format!("subnet {subnet} in snowid.node_id is too wide"),
                format!(
                    "The host part of the machine's address becomes the node number, and does not fit the layout's {node_bits} node bits."
                ),
                format!(
                    "Use a /{} or narrower subnet, or a layout with more node bits.",
                    u32::from(subnet.max_prefix_len()) - node_bits
                ),
            ),
            Self::NoAddress(subnet) => Report::new(
                "22023",
                format!("this machine has no address in subnet {subnet}"),
                "snowid.node_id takes the node number from the machine's address in that subnet.",
                "Set snowid.node_id to the subnet that this machine is in, or to a number. A superuser can set a number with SELECT snowflake_configure(node => N);",
            ),
            Self::TwoAddresses(subnet, a, b) => Report::new(
                "22023",
                format!("this machine has more than one address in subnet {subnet}"),
                format!("{a} and {b} would give different node numbers."),
                USE_A_NUMBER,
            ),
            Self::Addresses(cause) => Report::new(
                "58000",
                "could not list this machine's addresses for snowid.node_id",
                format!("The system said: {cause}."),
                USE_A_NUMBER,
            ),
            Self::NotLeased { own, leased } => Report::new(
                "55000",
                format!("cannot issue as node {own} under a lease of node {leased}"),
                "With a registry, all databases of a server use the leased number.",
                "Reset snowid.node_id for this database, role or session.",
            ),
        }
    }
}
