//! Errors in asking for an ID of a given shard.

use crate::report::Report;

/// Why no ID can be routed as asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RouteError {
    /// The count of shards is not from 1 to `most`.
    Shards { shards: i64, most: i64 },
    /// The shard key is below zero.
    NegativeKey(i64),
    /// The named layout has another field below the sequence.
    SequenceNotLowest(String),
}

impl RouteError {
    pub(super) fn report(&self) -> Report {
        match self {
            Self::Shards { shards, most } => Report::new(
                "22023",
                format!("cannot route an ID among {shards} shards"),
                format!("The layout's sequence field allows 1 to {most} shards."),
                "Pass the number of shards as the second argument.",
            ),
            Self::NegativeKey(key) => Report::new(
                "22023",
                format!("cannot route an ID by the negative shard key {key}"),
                "In SQL the remainder of a negative key can be negative. The remainder of an ID never is, so the two could not match.",
                "In place of the key, pass the number of the shard that the row goes to.",
            ),
            Self::SequenceNotLowest(layout) => Report::new(
                "0A000",
                format!("cannot route an ID in layout \"{layout}\""),
                "Its lowest field is not the sequence, so the remainder of an ID cannot be chosen.",
                "Use a layout whose lowest field is the sequence.",
            ),
        }
    }
}
