//! Asking the server that a standby was promoted from whether it is still in use.
//!
//! Only an answer shows that it is. A refused login, an error and silence are no evidence.

use std::time::Duration;

use snowid_core::error::CopyError;

use crate::libpq::{self, Connection};

/// How long a standby is watched for signs that it gets WAL.
const WATCH: Duration = Duration::from_millis(200);

/// How the standby reached its source.
pub struct Source {
    /// Its `primary_conninfo`.
    pub conninfo: String,
    /// The host and port that it last got WAL from, if they are known.
    pub sender: Option<(String, String)>,
}

/// A server that answered.
pub enum Answer {
    /// A primary, and the session on which it answered, which is still open.
    Primary { timeline: u32, session: Connection },
    /// A standby that gets WAL on another timeline than the asker's.
    Follower,
}

impl Source {
    /// One source for each host that the connection string lists, unless the sender is known.
    pub fn each_host(self) -> Result<Vec<Self>, CopyError> {
        libpq::load().map_err(|cause| CopyError::NoLibpq(cause.to_string()))?;
        let list = |keyword| libpq::option(&self.conninfo, keyword).unwrap_or_default();
        let (hosts, ports) = (list("host"), list("port"));
        if self.sender.is_some() || !hosts.contains(',') {
            return Ok(vec![self]);
        }
        // One port serves all hosts.
        let addresses = hosts.split(',').zip(ports.split(',').cycle());
        Ok(Vec::from_iter(addresses.map(|(host, port)| Self {
            conninfo: self.conninfo.clone(),
            sender: Some((host.into(), port.into())),
        })))
    }

    /// Blocks until the source has answered. A server whose system identifier is not `system` is
    /// another cluster, and so not the source.
    pub fn ask(&self, system: u64, own_timeline: u32) -> Option<Answer> {
        // This is the kind of connection that the standby was allowed to make.
        let mut replication = self.connect("replication", "true")?;
        let (timeline, position) = identify(&mut replication, system)?;
        if !replication.reports_on(c"in_hot_standby") {
            let session = replication;
            return Some(Answer::Primary { timeline, session });
        }
        if timeline == own_timeline {
            return None;
        }

        // An idle primary sends no WAL. Then only the receiver shows it, to an ordinary connection.
        const RECEIVER: &str = "SELECT pid, received_tli FROM pg_catalog.pg_stat_wal_receiver \
            WHERE coalesce(status, 'streaming') OPERATOR(pg_catalog.=) 'streaming'";
        let mut ordinary = self.connect("postgres", "false");
        let mut receiver = || {
            ordinary
                .as_mut()?
                .command(RECEIVER)
                .ok()
                .filter(|row| !row.is_empty())
        };
        let first = receiver();
        // It gets our WAL, and has yet to replay it.
        if first
            .as_ref()
            .is_some_and(|row| row[1].parse() == Ok(own_timeline))
        {
            return None;
        }
        std::thread::sleep(WATCH);
        let is_streaming = first.is_some() && receiver() == first;
        let (timeline, later) = identify(&mut replication, system)?;
        (timeline != own_timeline && (is_streaming || later != position))
            .then_some(Answer::Follower)
    }

    fn connect(&self, database: &str, replication: &str) -> Option<Connection> {
        let (host, port) = self.sender.clone().unwrap_or_default();
        // Each of these overrides the connection string, unless it is empty.
        let parameters = [
            (c"dbname", &*self.conninfo),
            (c"dbname", database),
            (c"replication", replication),
            (c"host", &host),
            (c"port", &port),
            (c"application_name", "snowid"),
            (c"connect_timeout", "2"),
            (c"target_session_attrs", "any"),
        ];
        Connection::with(&parameters, &self.conninfo).ok()
    }
}

/// The server's timeline, and its position in the WAL.
fn identify(replication: &mut Connection, system: u64) -> Option<(u32, String)> {
    match &replication.command("IDENTIFY_SYSTEM").ok()?[..] {
        [id, timeline, position, ..] if id.parse() == Ok(system) => {
            Some((timeline.parse().ok()?, position.clone()))
        }
        _ => None,
    }
}
