//! Errors of time: the clock, floors, and the ends of the layout.

use std::fmt;

use crate::report::Report;
use crate::units::{Span, UnixMicros};

/// Where a floor comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// This data directory, under the layout in force. The only origin that is never doubted.
    File,
    /// This data directory, under another layout.
    OtherLayout,
    /// The database's sequence, with a value that this server did not write.
    Sequence,
    /// An argument of `snowflake_advance`.
    Advance,
    /// The ceiling of the leased number's last holder.
    Lease,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::File => "the IDs that this server issued before",
            Self::OtherLayout => "the IDs that this server issued in another layout",
            Self::Sequence => "the IDs that this database's sequence snowflake_horizon records",
            Self::Advance => "the given ID",
            Self::Lease => "the IDs of the node number's last holder",
        })
    }
}

/// Why the present time cannot be put in an ID.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClockError {
    /// The layout has not begun.
    BeforeEpoch { now: UnixMicros, epoch: UnixMicros },
    /// Until `first`, the layout's IDs are as small as serial keys.
    NearEpoch { now: UnixMicros, first: UnixMicros },
    /// The layout has no tick left.
    LayoutRanOut { now: UnixMicros, end: UnixMicros },
    /// The clock is further behind ID time than the setting allows.
    Behind(Span),
    /// A floor from elsewhere is so far ahead that a user must confirm it with
    /// `snowflake_accept_clock`.
    FloorTooFar {
        origin: Origin,
        time: UnixMicros,
        from: UnixMicros,
    },
    /// No ID of the layout is above the floor.
    FloorBeyondLayout { origin: Origin, layout: String },
}

impl ClockError {
    pub(super) fn report(&self) -> Report {
        match self {
            Self::BeforeEpoch { now, epoch } => Report::new(
                "22008",
                "cannot issue an ID before the layout's epoch",
                format!("The time is {now}, and the epoch is {epoch}."),
                "Correct the clock, or the epoch in snowid.layout.",
            ),
            Self::NearEpoch { now, first } => Report::new(
                "22008",
                "cannot issue an ID so soon after the layout's epoch",
                format!(
                    "The time is {now}. Until {first}, IDs would be so small that they could be mistaken for serial keys."
                ),
                "Give snowid.layout an epoch that is at least an hour ago, or correct the clock.",
            ),
            Self::LayoutRanOut { now, end } => Report::new(
                "2200H",
                "cannot issue an ID after the layout's last tick",
                format!("The time is {now}, and the layout ran out at {end}."),
                "Correct the clock, or give snowid.layout more bits for time.",
            ),
            Self::Behind(lead) => Report::new(
                "55000",
                "could not issue an ID because the clock has gone back",
                format!(
                    "The clock is {lead} behind earlier IDs, which is more than snowid.max_clock_rollback."
                ),
                "Correct the clock, or wait for it to catch up. To issue IDs that are dated ahead of the clock meanwhile, set snowid.max_clock_rollback to -1.",
            ),
            Self::FloorTooFar { origin, time, from } => Report::new(
                "55000",
                format!("could not issue IDs greater than {origin}"),
                format!(
                    "New IDs would be dated {time}, which is more than snowid.max_clock_leap after {from}."
                ),
                "Check the clock and snowid.layout. If new IDs really should be dated that far ahead, which cannot be undone, run SELECT snowflake_accept_clock(); and try again.",
            ),
            Self::FloorBeyondLayout { origin, layout } => Report::new(
                "22003",
                format!("cannot issue IDs greater than {origin}"),
                format!("The layout \"{layout}\" has no greater ID."),
                match origin {
                    Origin::Advance | Origin::Lease => {
                        "Set snowid.layout to the layout that made those IDs."
                    }
                    _ => {
                        "Set snowid.layout to the layout that made those IDs. If you do not need to keep any of those IDs, start afresh: stop the server, delete snowid_horizon from its data directory, start it, and in each database that has snowid run: SELECT setval('snowflake_horizon', 0, false);"
                    }
                },
            ),
        }
    }
}
