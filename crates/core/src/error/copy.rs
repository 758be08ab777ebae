//! Errors of a server that came by its node number through copying, and of giving it another.

use std::io::ErrorKind;

use crate::report::Report;

/// The file that lists a data directory's node numbers.
pub const NUMBERS_FILE: &str = "snowid_numbers";

/// How a data directory came to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Birth {
    /// By `initdb` or `pg_upgrade`, or from a source that is gone.
    Original,
    /// As a standby that was promoted.
    Promotion,
    /// As a copy of another's files that started as a primary.
    Files,
    /// By a recovery that stopped at a target.
    Target,
    /// By a recovery that reached the end of an archive.
    Archive,
}

impl Birth {
    /// Whether the directory is a copy, rather than an original or a standby that may have taken
    /// over in a failover.
    pub fn is_copy(self) -> bool {
        !matches!(self, Self::Original | Self::Promotion)
    }
}

/// How the server that a standby was promoted from is still in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rival {
    /// It answers as a primary.
    Primary,
    /// It is a standby that gets WAL from another primary.
    Follower,
}

/// Why a server may not use a node number, or be given a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CopyError {
    /// The number is that of a server that this one is a copy of.
    Copied { node: u32, birth: Birth },
    /// The number is that of the server that this one was promoted from, which is in use.
    Followed { node: u32, rival: Rival },
    /// The source cannot be asked, because libpq could not be loaded, for this reason.
    NoLibpq(String),
    /// The number is that of this standby's primary.
    Primary(u32),
    /// The file of numbers cannot be understood.
    Damaged,
    /// The file of numbers, or its mark, could not be read or written.
    Io { kind: ErrorKind, cause: String },
    /// The value of `snowid.on_copy` is neither of the two.
    OnCopy(String),
    /// `snowflake_configure` would have to override the setting where it is set now.
    SetElsewhere { name: String, place: String },
    /// The server does not allow `ALTER SYSTEM`, through which this setting is stored.
    CannotStore(String),
    /// The server has issued in this layout since it started.
    LayoutInUse(String),
    /// The caller of `snowflake_configure` is no superuser.
    NotSuperuser,
}

const CURES: &str = "Give this server a number that no other server has: SELECT snowflake_configure(node => N). If the server that it came from is gone for good, keep the number instead: SELECT snowflake_configure(take_over => true).";

impl CopyError {
    pub(super) fn report(&self) -> Report {
        match self {
            Self::Copied { node, birth } => Report::new(
                "55000",
                format!("cannot use node number {node} on a copy of the server that has it"),
                match birth {
                    Birth::Files => "This data directory was copied from another, by a base backup or as files, and was started as a primary.",
                    Birth::Target => "This server was recovered to a chosen point, as pg_createsubscriber also does.",
                    Birth::Archive => "This server was restored from a backup and an archive of WAL.",
                    Birth::Original | Birth::Promotion => "This server was a standby of a copy, and that copy had not taken the number over from the original server.",
                }
                .to_owned()
                    + " Two servers with one number would issue the same IDs.",
                CURES,
            ),
            Self::Followed { node, rival } => Report::new(
                "55000",
                format!("could not use node number {node} while the server that has it is running"),
                match rival {
                    Rival::Primary => "This server was promoted from a standby, and its source still answers as a primary.",
                    Rival::Follower => "This server was promoted from a standby, and its source still follows another primary.",
                }
                .to_owned()
                    + " Two servers with one number would issue the same IDs.",
                format!("If this is a failover, stop the old primary. Otherwise: {CURES}"),
            ),
            Self::NoLibpq(cause) => Report::new(
                "58P01",
                format!("could not load libpq: {cause}"),
                "This server was promoted from a standby, and needs libpq to ask whether its source still uses the node number.",
                format!("Install libpq on the server. Otherwise: {CURES}"),
            ),
            Self::Primary(node) => Report::new(
                "55000",
                format!("cannot give node number {node} to a standby of the server that has it"),
                "If this standby were promoted while its primary still runs, it could not issue IDs under that number.",
                "Call snowflake_configure with a number that no other server has.",
            ),
            Self::Damaged => Report::new(
                "XX001",
                format!("file \"{NUMBERS_FILE}\" is damaged"),
                "Without it, this server cannot tell its own node numbers from those of a server that it was copied from.",
                "Make sure that no other server has this server's number, and then remove the file from the data directory.",
            ),
            Self::Io { kind, cause } => Report::new(
                match kind {
                    ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "53100",
                    _ => "58030",
                },
                format!("could not access file \"{NUMBERS_FILE}\" or its mark: {cause}"),
                "The mark is the file global/pgsql_tmp.snowid_mark. snowid uses the two files to tell this server from a copy of it, so no ID is issued without them.",
                "Check the data directory's free space and permissions. Issuing then resumes by itself.",
            ),
            Self::OnCopy(text) => Report::new(
                "22023",
                format!("invalid value for snowid.on_copy: \"{}\"", text.escape_default()),
                "The setting says what a copy of a server does with its source's node number.",
                "Set snowid.on_copy to refuse or take_over.",
            ),
            Self::SetElsewhere { name, place } => Report::new(
                "55000",
                format!("cannot replace the value of {name}"),
                format!("It is set {place}."),
                "Change the setting in that place, or remove it there and call snowflake_configure again.",
            ),
            Self::CannotStore(name) => Report::new(
                "0A000",
                format!("cannot store {name} on this server"),
                "The value would go in postgresql.auto.conf, and allow_alter_system is off.",
                format!("Set {name} wherever this server's configuration comes from."),
            ),
            Self::LayoutInUse(layout) => Report::new(
                "55006",
                "cannot change the layout while the server is using it",
                format!("The server has used layout \"{layout}\" since it started."),
                "Set snowid.layout in the configuration and restart the server. The manual says which changes are possible, under \"Changing the layout\".",
            ),
            Self::NotSuperuser => Report::new(
                "42501",
                "permission denied for function snowflake_configure",
                "It changes the settings of the whole server.",
                "Have a superuser call it.",
            ),
        }
    }
}
