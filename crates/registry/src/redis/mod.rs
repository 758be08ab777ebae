//! The Redis registry: one Lua script for each operation.

mod connection;
mod durability;

use redis::{Cmd, cmd};
use snowid_core::UnixMicros;
use snowid_core::lease::{
    Lease, LeaseRequest, MAX_LEAD, Namespace, Problem, RedisAddress, RegistryKind, Release,
};

use connection::Connection;

const ACQUIRE: &str = concat!(
    include_str!("common.lua"),
    include_str!("grant.lua"),
    include_str!("acquire.lua")
);
const RENEW: &str = concat!(
    include_str!("common.lua"),
    include_str!("grant.lua"),
    include_str!("renew.lua")
);
const RELEASE: &str = concat!(include_str!("common.lua"), include_str!("release.lua"));

/// A connection to the primary.
pub struct Session {
    connection: Connection,
    /// Whether Sentinels can put another server in its place.
    has_sentinels: bool,
}

impl Session {
    pub fn open(address: &RedisAddress, password: Option<&str>) -> Result<Self, Problem> {
        let session = Self {
            connection: Connection::to_primary(address, password)?,
            has_sentinels: address.sentinels.is_some(),
        };
        session.greet()
    }

    /// The session, if it still works.
    pub fn revive(self) -> Option<Self> {
        self.greet().ok()
    }

    /// Tests the connection with `TIME`. A user may lack the right to `PING`, but not to `TIME`,
    /// which the scripts need too.
    fn greet(mut self) -> Result<Self, Problem> {
        self.connection.query::<()>(&cmd("TIME"))?;
        Ok(self)
    }

    /// Acquires a lease, or renews the one that the request holds.
    pub fn lease(&mut self, request: &LeaseRequest) -> Result<Lease, Problem> {
        let kind = match !self.has_sentinels && durability::is_durable(&mut self.connection)? {
            true => RegistryKind::DurableRedis,
            false => RegistryKind::ForgetfulRedis,
        };
        let (numbers, term) = (&request.claim.numbers, request.pace.at(kind).term);
        let (node, floor, ceiling) = match request.held {
            Some(Lease {
                node,
                floor,
                ceiling,
                ..
            }) => (self.connection).query(grant(RENEW, request, term).arg((
                node.get(),
                floor.0,
                ceiling.0,
            ))),
            None => (self.connection)
                .query(grant(ACQUIRE, request, term).arg((numbers.start(), numbers.end()))),
        }?;
        request.accept(kind, node, UnixMicros(floor), UnixMicros(ceiling))
    }

    /// Asks for a number from an empty range, which is refused after every other check.
    pub fn rehearse(&mut self, request: &LeaseRequest) -> Result<(), Problem> {
        self.connection
            .query(grant(ACQUIRE, request, 0).arg((1, 0)))
    }

    /// Ends the leases of a token.
    pub fn release(&mut self, release: &Release) -> Result<(), Problem> {
        let mut call = script(RELEASE, &release.namespace, &release.token);
        self.connection.query(call.arg(release.used_until.0))
    }
}

/// A call with the arguments of `grant.lua`.
fn grant(source: &str, request: &LeaseRequest, term: i64) -> Cmd {
    let LeaseRequest {
        claim,
        holder_time,
        clock,
        ..
    } = request;
    let mut call = script(source, &claim.namespace, &request.token);
    call.arg(claim.layout.to_string()).arg(&request.holder);
    call.arg(&[holder_time.0, term, MAX_LEAD, request.settling(), clock.0]);
    call
}

fn script(source: &str, namespace: &Namespace, token: &str) -> Cmd {
    let mut call = cmd("EVAL");
    call.arg(source)
        .arg(1)
        .arg(format!("snowid:{{{namespace}}}"))
        .arg(token);
    call
}
