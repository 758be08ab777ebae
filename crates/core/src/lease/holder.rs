//! What a holder asks for and when, and what it may do with the answer.

use std::fmt;

use super::{Cause, Claim, Namespace, Problem};
use crate::{NodeId, SECOND, Steady, UnixMicros};

/// A server that has just started takes leases this short, so that its number is soon free again if
/// it dies early.
pub const FIRST_TERM: i64 = 30 * SECOND;

/// The longest lease from a registry that can forget it.
const FORGETFUL_TERM: i64 = 9 * SECOND;

/// What kind of registry granted a lease.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegistryKind {
    Postgres,
    /// A Redis that syncs each write, evicts no lease, and has nothing to fail over to.
    DurableRedis,
    /// Any other Redis, including one that does not reveal its settings.
    ForgetfulRedis,
}

impl RegistryKind {
    /// As `snowflake_status` shows it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Postgres => "postgresql",
            Self::DurableRedis => "durable redis",
            Self::ForgetfulRedis => "forgetful redis",
        }
    }
}

/// The timing of one lease, in microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pace {
    /// How long the lease lasts.
    pub term: i64,
    /// How soon it is renewed, at the latest.
    pub period: i64,
}

impl Pace {
    /// The pace after `uptime`, with leases of at most `ttl`, renewed at least every `longest_period`.
    pub fn new(uptime: i64, ttl: i64, longest_period: i64) -> Self {
        let term = uptime.max(FIRST_TERM).min(ttl);
        let period = (term / 3).min(longest_period);
        Self { term, period }
    }

    /// The same pace, with leases of at most `term`. The waits of `settling` do not shrink, because
    /// they must outlast the leases of other holders.
    pub fn at_most(self, term: i64) -> Self {
        let term = self.term.min(term);
        Self { term, ..self }
    }

    /// The pace at a registry of this kind.
    pub fn at(self, kind: RegistryKind) -> Self {
        match kind {
            RegistryKind::ForgetfulRedis => self.at_most(self.forgetful_term()),
            _ => self,
        }
    }

    /// The longest lease from a registry that can forget it. It is derived from the period, which
    /// is the same for all servers with one `snowid.lease_ttl`.
    fn forgetful_term(self) -> i64 {
        (self.period * 3).min(FORGETFUL_TERM)
    }

    /// The pause after a request that failed.
    pub fn retry(self) -> i64 {
        (self.period / 2).min(SECOND)
    }

    /// How long a registry that may have lost its data makes the holder of `lease` wait.
    ///
    /// A holder whose lease is still valid claims its number again at once. A holder whose lease
    /// ran out may have been replaced by another that cannot reach the registry now, so it waits
    /// until any lease that the registry lost has ended. A server that had no lease waits longest.
    pub fn settling(self, lease: Option<&Lease>, now: Steady) -> i64 {
        match lease {
            Some(lease) if lease.left(now) > 0 => 0,
            Some(_) => self.forgetful_term(),
            None => self.forgetful_term() + 2 * self.retry(),
        }
    }
}

/// A node number, and the range of ID time that goes with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lease {
    /// The number.
    pub node: NodeId,
    /// Only ticks that start after this are used.
    pub floor: UnixMicros,
    /// Only ticks that end at or before this are used.
    pub ceiling: UnixMicros,
    /// When the lease ends, even if ID time has not reached the ceiling.
    pub expires: Steady,
    /// Who granted it. That is not kept over a restart, after which the lease is renewed at once.
    pub granted_by: Option<RegistryKind>,
    pub(super) pace: Pace,
}

impl Lease {
    /// How much longer the lease can be used, at ID time `id_time`.
    pub fn usable_for(&self, now: Steady, id_time: UnixMicros) -> i64 {
        self.ceiling.since(id_time).min(self.left(now)).max(0)
    }

    /// Microseconds since it was last asked for.
    pub fn age(&self, now: Steady) -> i64 {
        self.pace.term - self.left(now)
    }

    /// Microseconds until the lease ends: zero or less once it has.
    pub fn left(&self, now: Steady) -> i64 {
        self.expires.0 - now.0
    }

    /// Microseconds until the renewal is due: zero or less once it is.
    ///
    /// That is after a period, or at once if ID time has jumped towards the ceiling.
    pub fn due_in(&self, now: Steady, id_time: UnixMicros) -> i64 {
        if self.ceiling.since(id_time) < self.pace.term / 2 {
            return 0;
        }
        self.left(now) - self.pace.term + self.pace.period.min(self.pace.term / 3)
    }
}

/// A request to end a token's leases. A released token can take no other lease, so it is safe to
/// send this late, or twice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Release {
    pub token: String,
    /// No ID of the holder is later. The registry keeps it between floor and ceiling.
    pub used_until: UnixMicros,
    pub namespace: Namespace,
}

impl Release {
    /// Reads what `Display` wrote. A line that a crash cut short gives `None`.
    pub fn parse(text: &str) -> Option<Self> {
        let fields = Vec::from_iter(text.strip_suffix('\n')?.split(' '));
        let [token, used_until, namespace] = fields[..] else {
            return None;
        };
        Some(Self {
            token: token.to_owned(),
            used_until: UnixMicros(used_until.parse().ok()?),
            namespace: namespace.parse().ok()?,
        })
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} {} {}", self.token, self.used_until.0, self.namespace)
    }
}

/// A request for a lease, or for more of one.
pub struct LeaseRequest {
    pub claim: Claim,
    pub token: String,
    /// The server's name, for people who read the registry.
    pub holder: String,
    /// The holder's ID time.
    pub holder_time: UnixMicros,
    /// The holder's clock, which the registry compares with its own. ID time would not do, because
    /// floors can take it any distance ahead of the clock.
    pub clock: UnixMicros,
    pub pace: Pace,
    /// When the request was made.
    pub asked: Steady,
    /// The lease to renew.
    pub held: Option<Lease>,
}

impl LeaseRequest {
    /// How many microseconds this holder must wait after the registry may have lost data.
    pub fn settling(&self) -> i64 {
        self.pace.settling(self.held.as_ref(), self.asked)
    }

    /// Takes up the registry's answer. The term counts from when it was asked for, so that the
    /// lease ends here no later than at the registry, however long the answer took.
    pub fn accept(
        &self,
        kind: RegistryKind,
        node: i64,
        floor: UnixMicros,
        ceiling: UnixMicros,
    ) -> Result<Lease, Problem> {
        let (claim, pace) = (&self.claim, self.pace.at(kind));
        let node = (claim.layout.node(node).ok())
            .filter(|node| claim.numbers.contains(&node.get()))
            .ok_or_else(|| {
                Problem::new(
                    Cause::Refused,
                    format!("It offered number {node}, which was not asked for."),
                )
            })?;
        Ok(Lease {
            node,
            floor,
            ceiling,
            expires: Steady(self.asked.0 + pace.term),
            granted_by: Some(kind),
            pace,
        })
    }
}
