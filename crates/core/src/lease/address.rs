//! Reads `snowid.registry`: the addresses of Redis, and the check for a password. libpq reads the
//! addresses of PostgreSQL.

use std::fmt;

use percent_encoding::percent_decode_str;

use crate::error::BadAddress::{self, Malformed};

/// Whether the text has `user:password@` in a URI, or `password=` anywhere.
///
/// It looks further than a parser would. With a wrong separator, or a slash in it, a password
/// becomes part of a host, a port or a database's name, and is then quoted in errors.
pub fn has_password(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let in_uri = |rest: &str| {
        let (before_options, _) = split(rest, '?');
        (before_options.rsplit_once('@')).is_some_and(|(user, _)| user.contains(':'))
    };
    text.split_once("://").is_some_and(|(_, rest)| in_uri(rest))
        || (text.split("password").skip(1)).any(|rest| rest.trim_start().starts_with('='))
}

/// A host and a TCP port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    pub host: String,
    pub port: u16,
}

impl Endpoint {
    fn parse(text: &str, default_port: u16) -> Result<Self, BadAddress> {
        let text = text.trim();
        let (host, port) = match text.strip_prefix('[') {
            Some(ipv6) => ipv6.split_once(']').unwrap_or_default(),
            None => text.split_at(text.find(':').unwrap_or(text.len())),
        };
        if host.is_empty() || host.contains(char::is_whitespace) {
            return Err(Malformed("A host is missing or is not a host name."));
        }
        let port = match port {
            "" => default_port,
            _ => (port.strip_prefix(':').and_then(|port| port.parse().ok()))
                .ok_or(Malformed("A port is not a number up to 65535."))?,
        };
        let host = host.to_owned();
        Ok(Self { host, port })
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\", port {}", self.host, self.port)
    }
}

/// How to ask Sentinels for the primary.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sentinels {
    /// The name under which they monitor it.
    pub service: String,
    pub user: Option<String>,
    pub password_file: Option<String>,
}

/// Where a Redis registry is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RedisAddress {
    /// The server, or its Sentinels.
    pub endpoints: Vec<Endpoint>,
    pub sentinels: Option<Sentinels>,
    pub user: Option<String>,
    pub database: u32,
    pub tls: bool,
    /// Files, named as `redis-cli` names them.
    pub cacert: Option<String>,
    pub cert: Option<String>,
    pub key: Option<String>,
}

impl RedisAddress {
    /// Reads the URI `scheme://rest`, with the scheme in lower case. `None` if it is not for Redis.
    pub fn parse(scheme: &str, rest: &str) -> Option<Result<Self, BadAddress>> {
        let plain = scheme.strip_suffix("+sentinel");
        let tls = match plain.unwrap_or(scheme) {
            "redis" | "valkey" => false,
            "rediss" | "valkeys" => true,
            _ => return None,
        };
        let mut address = Self {
            tls,
            sentinels: plain.map(|_| Sentinels::default()),
            ..Self::default()
        };
        Some(address.read(rest).map(|()| address))
    }

    fn read(&mut self, rest: &str) -> Result<(), BadAddress> {
        let (location, options) = split(rest, '?');
        let (authority, path) = split(location, '/');
        for option in options.split('&').filter(|option| !option.is_empty()) {
            self.read_option(option)?;
        }
        if self.cert.is_some() != self.key.is_some() {
            return Err(Malformed("The options cert and key go together."));
        }
        self.read_authority(authority)?;
        self.read_path(path.trim_end_matches('/'))
    }

    fn read_authority(&mut self, authority: &str) -> Result<(), BadAddress> {
        let (user, hosts) = authority.rsplit_once('@').unwrap_or(("", authority));
        self.user = (!user.is_empty()).then(|| decode(user));
        let port = if self.sentinels.is_some() {
            26379
        } else {
            6379
        };
        self.endpoints =
            (hosts.split(',').map(|host| Endpoint::parse(host, port))).collect::<Result<_, _>>()?;
        if self.endpoints.len() > 1 && self.sentinels.is_none() {
            return Err(Malformed(
                "Several Redis hosts need the scheme redis+sentinel.",
            ));
        }
        Ok(())
    }

    fn read_path(&mut self, path: &str) -> Result<(), BadAddress> {
        let mut database = path;
        if let Some(sentinels) = &mut self.sentinels {
            let (service, rest) = split(path, '/');
            if service.is_empty() {
                return Err(Malformed(
                    "The Sentinels must be followed by a slash and the name of the primary.",
                ));
            }
            (sentinels.service, database) = (decode(service), rest);
        }
        if !database.is_empty() {
            self.database =
                (database.parse()).map_err(|_| Malformed("The Redis database is not a number."))?;
        }
        Ok(())
    }

    fn read_option(&mut self, option: &str) -> Result<(), BadAddress> {
        let (name, value) = split(option, '=');
        let field = match (name.to_ascii_lowercase().as_str(), &mut self.sentinels) {
            ("password" | "pass" | "sentinel_password", _) => return Err(BadAddress::Password),
            ("cacert", _) if self.tls => &mut self.cacert,
            ("cert", _) if self.tls => &mut self.cert,
            ("key", _) if self.tls => &mut self.key,
            ("sentinel_user", Some(sentinels)) => &mut sentinels.user,
            ("sentinel_password_file", Some(sentinels)) => &mut sentinels.password_file,
            _ => {
                return Err(Malformed(
                    "The only options are cacert, cert and key for rediss, and sentinel_user and sentinel_password_file for Sentinel.",
                ));
            }
        };
        *field = Some(decode(value));
        Ok(())
    }
}

fn split(text: &str, separator: char) -> (&str, &str) {
    text.split_once(separator).unwrap_or((text, ""))
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
