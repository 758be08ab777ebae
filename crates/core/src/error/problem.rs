//! What can stand between a node and its lease.

use std::fmt;

use crate::report::Report;

/// Why a request for a lease failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The kind of trouble.
    pub cause: Cause,
    /// The facts, often in the words of the registry or its client library.
    pub detail: String,
}

impl Problem {
    /// A problem whose detail is put on one line.
    pub fn new(cause: Cause, detail: impl ToString) -> Self {
        let text = detail.to_string();
        let detail = Vec::from_iter(text.split_whitespace()).join(" ");
        Self { cause, detail }
    }
}

impl<E: Into<Report>> From<E> for Problem {
    fn from(error: E) -> Self {
        let Report {
            message,
            detail,
            hint,
            ..
        } = error.into();
        Self::new(Cause::Configuration, format!("{message}. {detail} {hint}"))
    }
}

/// The kinds of [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Cause {
    /// Zero, so that shared memory starts with it.
    NoAnswerYet = 0,
    NoWorker,
    Configuration,
    Unreachable,
    Login,
    Settling,
    NoFreeNumber,
    NumberTaken,
    Lost,
    OtherLayout,
    ClockAhead,
    Refused,
    Denied,
    Crowded,
    ReadOnly,
    OutOfMemory,
    Loading,
    Unreplicated,
}

impl Cause {
    /// Whether the request is known to have changed nothing in the registry.
    pub fn left_no_trace(self) -> bool {
        matches!(
            self,
            Self::Denied | Self::ReadOnly | Self::OutOfMemory | Self::Loading
        )
    }

    /// What happened, and what to do about it.
    pub(crate) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::NoWorker => (
                "the lease worker is not running",
                "Try again. If this lasts, see the server log, and check that max_worker_processes leaves room for the worker.",
            ),
            Self::NoAnswerYet => ("the registry has not answered yet", "Try again."),
            Self::Configuration => (
                "the server cannot ask for one",
                "Correct the problem that the detail describes, and call pg_reload_conf().",
            ),
            Self::Unreachable => (
                "the registry is unreachable",
                "Try again. If this lasts, check snowid.registry and the registry itself. The manual's page on leases has the steps for a long outage.",
            ),
            Self::Login => (
                "the registry refused the login",
                "Check the user and database in snowid.registry, and the password in snowid.registry_password_file.",
            ),
            Self::Settling => (
                "the registry is new or has restarted, and waits for earlier holders",
                "Try again in a few seconds.",
            ),
            Self::NoFreeNumber => (
                "the registry has no free number",
                "Stop a server that is not needed, widen snowid.lease_nodes, or wait until a dead server's lease ends.",
            ),
            Self::NumberTaken => (
                "the claimed number is taken",
                "Give this server another number with snowflake_configure, or reset snowid.node_id so that it leases any free number. If the server that has the number is dead, wait until its lease ends.",
            ),
            Self::Lost => (
                "the registry no longer knows this node as the holder",
                "Try again. The server is asking for a new lease.",
            ),
            Self::OtherLayout => (
                "the namespace has another layout",
                "Give all nodes of a namespace the same snowid.layout.",
            ),
            Self::ClockAhead => (
                "this node's clock or its IDs are too far ahead of the registry's clock",
                "Correct the clock that is wrong. If both are right, have a superuser raise snowid.max_clock_leap in the PostgreSQL registry.",
            ),
            Self::Refused => (
                "the registry refused the request",
                "Check that the registry is set up for leases, and that the user in snowid.registry may take leases.",
            ),
            Self::Denied => (
                "the registry's user lacks a right",
                "In a PostgreSQL registry, grant that user EXECUTE on snowflake_lease_acquire, snowflake_lease_renew and snowflake_lease_release by name. A grant on all functions does not count. In Redis, allow the user the commands that the manual lists.",
            ),
            Self::Crowded => (
                "the registry has no room for another connection",
                "Close connections to the registry, or raise its max_connections or maxclients.",
            ),
            Self::ReadOnly => (
                "the registry is read-only",
                "If the registry is a standby or a replica, name its primary in snowid.registry, or promote it. Otherwise turn default_transaction_read_only off there.",
            ),
            Self::OutOfMemory => (
                "the registry is out of memory",
                "Free memory in Redis, or raise its maxmemory. Do not let it evict keys.",
            ),
            Self::Loading => (
                "the registry is loading its data",
                "Try again when Redis has finished starting.",
            ),
            Self::Unreplicated => (
                "the registry's commit did not reach its synchronous standby",
                "Check that the registry's synchronous standbys are running, and that nothing cancels the sessions that wait for them.",
            ),
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.words().0)
    }
}
