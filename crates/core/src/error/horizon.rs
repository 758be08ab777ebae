//! Errors in reading and recording the horizon.

use std::io::ErrorKind;

use crate::report::Report;
use crate::units::Span;

/// The horizon file's name in the data directory.
pub const FILE_NAME: &str = "snowid_horizon";

/// Why the horizon is not known, or not safe.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HorizonError {
    /// The file is not a whole record, for the reason given.
    Damaged(&'static str),
    /// The file is whole, and from a later release.
    UnknownVersion(u32),
    /// The system refused to `verb` the file.
    Io {
        verb: &'static str,
        kind: ErrorKind,
        cause: String,
    },
    /// This database has no horizon sequence.
    NoSequence(&'static str),
    /// The named sequence has been altered, and cannot carry a bound.
    Altered(String),
    /// Calls wait for a lock on the named sequence.
    Locked(String),
    /// Calls wait for a sync of the file, which has taken this long so far.
    Stalled(Span),
}

impl HorizonError {
    pub(super) fn report(&self) -> Report {
        match self {
            Self::Damaged(why) => Report::new(
                "XX001",
                format!("horizon file \"{FILE_NAME}\" is damaged"),
                format!(
                    "{why} The file records how far this server's IDs have come. Without it, the server could repeat an ID if its clock is behind."
                ),
                "Make sure that the clock is right and past the time of every ID issued here, then remove the file from the data directory.",
            ),
            Self::UnknownVersion(version) => Report::new(
                "0A000",
                format!("cannot read version {version} of horizon file \"{FILE_NAME}\""),
                "A later release of snowid wrote it.",
                "Install that release again.",
            ),
            Self::Io { verb, kind, cause } => Report::new(
                match kind {
                    ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "53100",
                    _ => "58030",
                },
                format!("could not {verb} horizon file \"{FILE_NAME}\": {cause}"),
                "The file keeps IDs from repeating after a crash, so no ID is issued without it.",
                "Check the data directory's free space and permissions. Issuing then resumes by itself.",
            ),
            Self::Altered(name) => Report::new(
                "55000",
                format!("cannot record issued IDs in sequence {name}"),
                "The sequence has been altered. It must be a logged sequence that takes every bigint from 0 up.",
                format!(
                    "Run ALTER SEQUENCE {name} AS bigint MINVALUE 0 NO MAXVALUE; and if the sequence was made unlogged, make it logged again."
                ),
            ),
            Self::Locked(name) => Report::new(
                "55P03",
                format!("calls wait for a lock on sequence {name}"),
                "Another transaction is altering or dropping the sequence, or is waiting for the lock to do so.",
                "Find that transaction in pg_locks, and end it.",
            ),
            Self::Stalled(span) => Report::new(
                "58030",
                format!("calls wait for a sync of horizon file \"{FILE_NAME}\""),
                format!("The sync has taken {span} so far."),
                "Check the data directory's disk, which may be overloaded or failing.",
            ),
            Self::NoSequence(name) => Report::new(
                "42P01",
                format!("sequence \"{name}\" does not exist"),
                "It is part of the extension snowid, which records issued IDs in it.",
                "If the sequence was renamed or moved to another schema, give it back its name and schema.",
            ),
        }
    }
}
