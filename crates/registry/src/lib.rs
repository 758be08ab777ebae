//! The client of a lease registry, which is either PostgreSQL or Redis.
//!
//! Calls block, so the worker makes them on a thread of their own: this crate has no pgrx, and so
//! cannot call into the server.
//!
//! Each request opens a new connection, so that it follows a failover and uses a changed password.
//! The last connection is kept in reserve, in case other clients have taken all the connections
//! that the registry allows.

mod dial;
#[allow(unsafe_code)]
mod libpq;
mod postgres;
mod redis;
pub mod source;

use snowid_core::lease::{
    BadAddress, Cause, Lease, LeaseRequest, Problem, RedisAddress, Release, has_password,
};
use snowid_core::{SECOND, UnixMicros};

use dial::read_password;

/// Where a registry is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    /// A libpq connection string.
    Postgres(String),
    Redis(RedisAddress),
}

impl Address {
    /// Reads the text of `snowid.registry`.
    pub fn parse(text: &str) -> Result<Self, BadAddress> {
        if has_password(text) {
            return Err(BadAddress::Password);
        }
        let mut text = text.trim().to_owned();
        if let Some((scheme, rest)) = text
            .split_once("://")
            .filter(|(scheme, _)| !scheme.contains('='))
        {
            let scheme = scheme.to_ascii_lowercase();
            if let Some(address) = RedisAddress::parse(&scheme, rest) {
                return address.map(Self::Redis);
            }
            text = format!("{scheme}://{rest}");
        }
        libpq::check(&text).map(|()| Self::Postgres(text))
    }
}

/// A registry, and how to log in to it.
#[derive(Clone, PartialEq, Eq)]
pub struct Registry {
    pub address: Address,
    pub password_file: Option<String>,
}

impl Registry {
    /// The longest time between renewals, in microseconds.
    pub fn longest_period(&self) -> i64 {
        match self.address {
            Address::Postgres(_) => 20 * SECOND,
            // A holder of a long lease must be back well within the wait of newcomers.
            Address::Redis(_) => 5 * SECOND,
        }
    }

    /// A new connection, or failing that `reserve`. The registry has just answered on it.
    pub fn connect(&self, reserve: Option<Link>) -> Result<Link, Problem> {
        let (session, obstacle) = match self.open() {
            Ok(session) => (session, None),
            Err(problem) => match reserve.and_then(|link| link.session.revive()) {
                Some(session) => (session, Some(problem)),
                None => return Err(problem),
            },
        };
        Ok(Link { session, obstacle })
    }

    fn open(&self) -> Result<Session, Problem> {
        let password = read_password(self.password_file.as_deref())?;
        let password = password.as_deref();
        Ok(match &self.address {
            Address::Postgres(address) => {
                Session::Postgres(postgres::Session::open(address, password)?)
            }
            Address::Redis(address) => Session::Redis(redis::Session::open(address, password)?),
        })
    }
}

enum Session {
    Postgres(postgres::Session),
    Redis(redis::Session),
}

impl Session {
    fn revive(self) -> Option<Self> {
        match self {
            Self::Postgres(session) => session.revive().map(Self::Postgres),
            Self::Redis(session) => session.revive().map(Self::Redis),
        }
    }
}

/// A connection to a registry.
pub struct Link {
    session: Session,
    /// Why no new connection could be opened, if this is the reserve.
    pub obstacle: Option<Problem>,
}

impl Link {
    /// Acquires a lease, or renews the one that the request holds.
    pub fn lease(&mut self, request: &LeaseRequest) -> Result<Lease, Problem> {
        match &mut self.session {
            Session::Postgres(session) => session.lease(request),
            Session::Redis(session) => session.lease(request),
        }
    }

    /// Fails as an acquisition would if a number were free, and takes none.
    pub fn rehearse(&mut self, request: &LeaseRequest) -> Result<(), Problem> {
        let outcome = match &mut self.session {
            Session::Postgres(session) => session.rehearse(request),
            Session::Redis(session) => session.rehearse(request),
        };
        outcome.or_else(|problem| match problem.cause {
            Cause::NoFreeNumber | Cause::NumberTaken | Cause::Settling => Ok(()),
            _ => Err(problem),
        })
    }

    /// Ends the leases of a token.
    pub fn release(&mut self, release: &Release) -> Result<(), Problem> {
        match &mut self.session {
            Session::Postgres(session) => session.release(release),
            Session::Redis(session) => session.release(release),
        }
    }

    /// When a PostgreSQL registry's postmaster started, by which a server can tell that it is its own.
    pub fn postmaster_start(&self) -> Option<UnixMicros> {
        match &self.session {
            Session::Postgres(session) => Some(session.started),
            Session::Redis(_) => None,
        }
    }

    /// The connection, to be kept in reserve. There is none if the reserves of all servers would
    /// themselves take too many of the registry's connections.
    pub fn into_reserve(mut self) -> Option<Self> {
        let has_room = match &mut self.session {
            Session::Postgres(session) => session.has_room(),
            Session::Redis(_) => true,
        };
        (has_room || self.obstacle.is_some()).then_some(self)
    }
}
