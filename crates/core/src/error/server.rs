//! Errors that come from the state of the server or the session.

use crate::report::Report;

/// Why this backend cannot do what it was asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ServerError {
    /// The server is in recovery.
    Standby,
    /// The server is in recovery, and so does not know which IDs are in use.
    UnsettledOnStandby,
    /// The transaction is read-only.
    ReadOnly,
    /// The connection has not issued an ID.
    NoCurrentId,
    /// The library is not preloaded, and the spare shared memory is gone.
    NoSharedMemory,
    /// Another build of the library set up the shared memory.
    OtherBuild,
    /// A connection option displaced this setting's configured value.
    SettingLost(String),
    /// The database has no extension.
    NoExtension,
    /// The database's SQL objects are of a release that this library cannot serve.
    Outdated,
    /// The function exists only because earlier releases named it.
    Retired,
    /// The role has not been granted this function.
    NotGranted(String),
    /// `role` has this function by a grant on all in `schema`. Both are quoted.
    BlanketGrant {
        function: String,
        schema: String,
        role: String,
    },
}

/// The functions that must be revoked to undo a grant on all functions: each one that needs a
/// grant, and `snowflake_lease_begin`, by which such a grant is detected.
const BLANKET_GRANT: [&str; 7] = [
    "snowflake_advance",
    "snowflake_accept_clock",
    "snowflake_survey",
    "snowflake_lease_acquire",
    "snowflake_lease_renew",
    "snowflake_lease_release",
    "snowflake_lease_begin",
];

impl ServerError {
    pub(super) fn report(&self) -> Report {
        match self {
            Self::Standby => Report::new(
                "25006",
                "cannot issue IDs on a standby",
                "The server is in recovery.",
                "Connect to the primary.",
            ),
            Self::UnsettledOnStandby => Report::new(
                "55000",
                "cannot tell on a standby which IDs are settled",
                "Only the primary knows which transactions hold IDs.",
                "Poll the primary: run the query that calls snowflake_settled() there.",
            ),
            Self::ReadOnly => Report::new(
                "25006",
                "cannot issue IDs in a read-only transaction",
                "To issue IDs, snowid must write to the sequence snowflake_horizon.",
                "Use a read-write transaction.",
            ),
            Self::NoCurrentId => Report::new(
                "55000",
                "snowflake_currval() is not yet defined in this session",
                "This connection has issued no ID since it began, or since DISCARD.",
                "Call snowflake_nextval() first, or use INSERT ... RETURNING.",
            ),
            Self::NoSharedMemory => Report::new(
                "53200",
                "could not get shared memory for snowid",
                "The server's spare shared memory is used up, most likely by its lock table.",
                "Restart the server. To keep this from happening again, first add snowid to shared_preload_libraries, which reserves the memory.",
            ),
            Self::OtherBuild => Report::new(
                "55000",
                "cannot share memory with another build of snowid",
                "The library was replaced while the server was running.",
                "Restart the server.",
            ),
            Self::SettingLost(name) => Report::new(
                "55000",
                format!("cannot use snowid in a connection that overrode {name}"),
                "Before snowid's library was loaded, a connection option or a role's setting replaced the server's value. PostgreSQL then rejected the replacement, so this connection has neither value.",
                "Connect again with no snowid options, or add snowid to shared_preload_libraries.",
            ),
            Self::NoExtension => Report::new(
                "42704",
                "extension \"snowid\" does not exist",
                "This database has a function of snowid's library, but not the extension.",
                "Run CREATE EXTENSION snowid.",
            ),
            Self::Outdated => Report::new(
                "55000",
                "cannot use snowid until the extension is updated",
                "This database still has the SQL objects of snowid 0.1.0.",
                "Run ALTER EXTENSION snowid UPDATE in this database.",
            ),
            Self::Retired => Report::new(
                "55000",
                "cannot call a function of an earlier release of snowid",
                "The function remains only so that earlier dumps and databases open.",
                "Run ALTER EXTENSION snowid UPDATE in this database, and use the functions that the reference lists.",
            ),
            Self::NotGranted(function) => Report::new(
                "42501",
                format!("permission denied for function {function}"),
                "The function needs a grant by name to this role, or to a role that this role inherits from. A grant to PUBLIC does not count.",
                format!("Have a superuser run GRANT EXECUTE ON FUNCTION {function} TO the role."),
            ),
            Self::BlanketGrant {
                function,
                schema,
                role,
            } => Report::new(
                "42501",
                format!("permission denied for function {function}"),
                format!(
                    "Role {role} has a grant on all functions, or default privileges. Those do not count for this function. While the role has them, a grant by name to it does not count either, because the two cannot be told apart."
                ),
                format!(
                    "If the role should call it, have a superuser run: REVOKE ALL ON FUNCTION {} FROM {role} CASCADE; GRANT EXECUTE ON FUNCTION {schema}.{function} TO {role};",
                    BLANKET_GRANT
                        .map(|name| format!("{schema}.{name}"))
                        .join(", ")
                ),
            ),
        }
    }
}
