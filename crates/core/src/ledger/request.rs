//! What a backend or the lease worker tells the ledger, and what it answers.

use crate::bounds::Stored;
use crate::layout::Layout;
use crate::permit::Permit;
use crate::units::NodeId;

/// Where a backend's node number comes from.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    /// From the setting alone.
    Fixed(NodeId),
    /// From the lease, which must match the setting if there is one.
    Leased(Option<NodeId>),
}

/// How far the clock may be out, in microseconds.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The greatest lead over the wall clock at which IDs are issued.
    pub rollback: i64,
    /// `snowid.max_clock_leap`: how far ahead a floor may be before a user must accept it.
    pub leap: i64,
    /// The same, if it is the server's own setting and not a database's, a role's or a session's.
    /// It is then the greatest step forward of the clock that is followed at once.
    pub server_leap: Option<i64>,
}

/// What a backend brings when it asks for a permit.
#[derive(Clone, Copy, Debug)]
pub struct PermitRequest {
    /// The layout in force, or the configured one if none is fixed yet.
    pub layout: Layout,
    /// Where the backend's node number comes from.
    pub number: Number,
    /// The values of its database's sequences.
    pub stored: Stored,
    /// An ID that new ones must exceed.
    pub above: Option<i64>,
    /// The backend's limits on the clock.
    pub limits: Limits,
}

/// The ledger's answer to a [`PermitRequest`].
#[derive(Clone, Copy, Debug)]
pub enum Plan {
    /// The backend may issue under this permit.
    Ready(Permit),
    /// Move the bounds and ask again. The permit, if any, serves while another backend does it.
    Extend(Option<Permit>),
    /// Sleep this many microseconds and ask again.
    Wait(i64),
    /// No lease covers the present.
    NoLease,
}
