//! Why a node has no lease, and what a registry refuses.

use super::problem::{Cause, Problem};
use crate::report::Report;
use crate::units::{Span, UnixMicros};

/// What is wrong with `snowid.registry`. It quotes none of the text, which may hold a password.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadAddress {
    /// It holds a password.
    Password,
    /// It does not parse, for the reason in this sentence.
    Malformed(&'static str),
    /// It is for libpq, which could not be loaded.
    NoLibpq,
}

/// A lease that is missing, or a request for one that makes no sense.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LeaseError {
    /// This node holds no usable lease.
    Missing(Problem),
    /// The worker's last request failed, whether or not a lease is left.
    Troubled(Problem),
    /// A registry is set, but no worker can run.
    NotPreloaded,
    /// The text of `snowid.registry` cannot be used.
    Address(BadAddress),
    /// A name that no namespace can have.
    Namespace(String),
    /// A value of `snowid.lease_nodes` that is no range.
    Nodes(String),
    /// A range in `snowid.lease_nodes` that ends at `last`, where the layout has `0..=greatest`.
    NodesBeyondLayout { last: u32, greatest: u32 },
    /// A range of numbers that is empty or does not fit the layout, which has `0..=greatest`.
    Range {
        first: i32,
        last: i32,
        greatest: u32,
    },
    /// A lease of this many microseconds is too short or too long.
    Term(i64),
    /// The ceiling would lie too far beyond the registry's clock.
    ClockAhead {
        ceiling: UnixMicros,
        now: UnixMicros,
    },
}

impl LeaseError {
    /// The words for this error.
    pub(super) fn report(&self) -> Report {
        match self {
            Self::Missing(Problem { cause, detail }) => {
                let (what, hint) = cause.words();
                // 55P03 is lock_not_available. Drivers treat it as temporary, and pools keep the
                // connection.
                let sqlstate = if *cause == Cause::Configuration {
                    "55000"
                } else {
                    "55P03"
                };
                Report::new(
                    sqlstate,
                    format!("no lease on a node number: {what}"),
                    detail,
                    hint,
                )
            }
            Self::Troubled(Problem { cause, detail }) => {
                let (what, hint) = cause.words();
                Report::new("55000", what, detail, hint)
            }
            Self::NotPreloaded => Report::new(
                "55000",
                "no lease on a node number: snowid is not preloaded",
                "snowid.registry is set, and the worker that takes leases can only start with the server.",
                "Add snowid to shared_preload_libraries, and restart the server.",
            ),
            Self::Address(BadAddress::Password) => Report::new(
                "22023",
                "snowid.registry cannot contain a password",
                "PostgreSQL writes settings to its log, where the password could be read.",
                "Put the password in a file, and give that file's path in snowid.registry_password_file.",
            ),
            Self::Address(BadAddress::Malformed(reason)) => Report::new(
                "22023",
                "snowid.registry is malformed",
                *reason,
                "Write postgresql://user@host:port/database or redis://user@host:port.",
            ),
            Self::Address(BadAddress::NoLibpq) => Report::new(
                "58P01",
                "could not load libpq to read snowid.registry",
                "snowid reaches a PostgreSQL registry through libpq, PostgreSQL's client library.",
                "Install libpq on the server, and reload the configuration.",
            ),
            Self::Namespace(name) => Report::new(
                "22023",
                format!("invalid lease namespace \"{}\"", name.escape_default()),
                "A namespace has 1 to 63 ASCII letters, digits, dots, hyphens and underscores.",
                "Choose a name such as \"orders\".",
            ),
            Self::Nodes(text) => Report::new(
                "22023",
                format!(
                    "invalid value for snowid.lease_nodes: \"{}\"",
                    text.escape_default()
                ),
                "It must be the word all, or one range of node numbers with the lower end first.",
                "Write a range such as 0-27.",
            ),
            Self::NodesBeyondLayout { last, greatest } => Report::new(
                "22003",
                format!("snowid.lease_nodes ends at {last}, which does not fit the layout"),
                format!("The layout has the node numbers 0 to {greatest}."),
                "Set snowid.lease_nodes to a range within those numbers.",
            ),
            Self::Range {
                first,
                last,
                greatest,
            } => Report::new(
                "22023",
                format!("cannot lease a number from {first} to {last}"),
                format!("The layout has the node numbers 0 to {greatest}."),
                "Ask for a range within those numbers, with the lower end first. If your generator joins two 5-bit fields into one number, give a layout with node=10 worker=0.",
            ),
            Self::Term(micros) => Report::new(
                "22023",
                format!("a lease cannot last {}", Span(*micros)),
                "A lease lasts from one second to one day.",
                "Ask for a length in that range. To hold a number for longer, renew the lease.",
            ),
            Self::ClockAhead { ceiling, now } => Report::new(
                "22008",
                "cannot lease time that is so far ahead of the registry's clock",
                format!("The lease would reach {ceiling}, and the registry's clock shows {now}."),
                "Correct the clock that is wrong. If both are right, and IDs are meant to be dated that far ahead, have a superuser raise snowid.max_clock_leap in the registry.",
            ),
        }
    }
}
