//! A token and its lease, as a server keeps them from one start to the next.

use super::claim::{Claim, Namespace};
use super::holder::{Lease, Pace};
use crate::{NodeId, Steady, UnixMicros};

/// A token and what it holds. The times are those of the steady clock, so they are valid only until
/// the machine reboots.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tenure {
    /// The secret by which a registry knows the server.
    pub token: String,
    pub namespace: Namespace,
    /// The fingerprint of the layout.
    pub layout: u32,
    /// The fingerprint of the address that granted the lease.
    pub registry: u32,
    /// Since when the server has been leasing.
    pub since: Steady,
    pub lease: Option<Lease>,
}

/// A checksum of a setting's text, by which a change of the setting is noticed.
pub fn fingerprint(text: impl ToString) -> u32 {
    crc32fast::hash(text.to_string().as_bytes())
}

impl Tenure {
    /// Whether the token, and its lease if it has one, are what `claim` asks for.
    pub fn serves(&self, claim: &Claim) -> bool {
        self.namespace == claim.namespace
            && self.layout == fingerprint(claim.layout)
            && (self.lease).is_none_or(|lease| claim.numbers.contains(&lease.node.get()))
    }

    /// The tenure as one line of text. With a token of 32 bytes, the line has under 400.
    pub fn to_line(&self) -> String {
        let mut numbers = vec![self.layout.into(), self.registry.into(), self.since.0];
        if let Some(Lease {
            node,
            floor,
            ceiling,
            expires,
            pace,
            ..
        }) = self.lease
        {
            let node = node.get().into();
            numbers.extend([node, floor.0, ceiling.0, expires.0, pace.term, pace.period]);
        }
        let numbers = String::from_iter(numbers.iter().map(|number| format!(" {number}")));
        let body = format!("{} {}{numbers}", self.token, self.namespace);
        format!("{body} {}\n", fingerprint(&body))
    }

    /// Reads the line at the start of `text`. A mix of two lines, as a crash can leave, gives
    /// `None`.
    pub fn from_line(text: &str) -> Option<Self> {
        let (body, checksum) = text.split_once('\n')?.0.rsplit_once(' ')?;
        if checksum.parse() != Ok(fingerprint(body)) {
            return None;
        }
        let mut fields = body.split(' ');
        let (token, namespace) = (fields.next()?.to_owned(), fields.next()?.parse().ok()?);
        let numbers: Vec<i64> = fields.map(|it| it.parse().ok()).collect::<Option<_>>()?;
        let (&[layout, registry, since], rest) = numbers.split_first_chunk()?;
        let lease = match *rest {
            [node, floor, ceiling, expires, term, period] => Some(Lease {
                node: NodeId(node.try_into().ok()?),
                floor: UnixMicros(floor),
                ceiling: UnixMicros(ceiling),
                expires: Steady(expires),
                granted_by: None,
                pace: Pace { term, period },
            }),
            _ => None,
        };
        Some(Self {
            token,
            namespace,
            layout: layout.try_into().ok()?,
            registry: registry.try_into().ok()?,
            since: Steady(since),
            lease,
        })
    }
}
