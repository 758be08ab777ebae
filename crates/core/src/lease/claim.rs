//! What a holder asks a registry for.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::error::LeaseError;
use crate::{Error, Layout, NodeId, Result};

/// The name under which nodes share out one set of numbers.
///
/// Case and surrounding spaces are dropped. Otherwise two spellings of one name would be two
/// namespaces, and each would hand out the same numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Namespace(String);

impl FromStr for Namespace {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim();
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
        if (1..=63).contains(&name.len()) && name.bytes().all(allowed) {
            Ok(Self(name.to_ascii_lowercase()))
        } else {
            Err(LeaseError::Namespace(name.chars().take(80).collect()).into())
        }
    }
}

impl fmt::Display for Namespace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The meaning of `snowid.lease_nodes`: the numbers that a server may be given if it claims no
/// particular one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeaseNodes {
    All,
    /// From the first to the second.
    Range(u32, u32),
}

impl FromStr for LeaseNodes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.trim().eq_ignore_ascii_case("all") {
            return Ok(Self::All);
        }
        let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
        match (first.trim().parse(), last.trim().parse()) {
            (Ok(first), Ok(last)) if first <= last => Ok(Self::Range(first, last)),
            _ => Err(LeaseError::Nodes(text.chars().take(80).collect()).into()),
        }
    }
}

/// What a server wants.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub namespace: Namespace,
    pub layout: Layout,
    /// The numbers that will do.
    pub numbers: RangeInclusive<u32>,
}

impl Claim {
    /// A claim to `node` if the server has been given one, and otherwise to any of `nodes`.
    pub fn new(
        namespace: Namespace,
        layout: Layout,
        node: Option<NodeId>,
        nodes: LeaseNodes,
    ) -> Result<Self> {
        let greatest = greatest_node(&layout);
        let numbers = match (node, nodes) {
            (Some(node), _) => node.get()..=node.get(),
            (None, LeaseNodes::All) => 0..=greatest,
            (None, LeaseNodes::Range(first, last)) if last <= greatest => first..=last,
            (None, LeaseNodes::Range(_, last)) => {
                return Err(LeaseError::NodesBeyondLayout { last, greatest }.into());
            }
        };
        Ok(Self {
            namespace,
            layout,
            numbers,
        })
    }
}

/// The end of the range from `first` to `last`, which by default is the layout's greatest number.
pub fn last_node(layout: &Layout, first: i32, last: Option<i32>) -> Result<i32> {
    let greatest = greatest_node(layout);
    let last = last.unwrap_or(greatest as i32);
    if first < 0 || first > last || last as u32 > greatest {
        return Err(LeaseError::Range {
            first,
            last,
            greatest,
        }
        .into());
    }
    Ok(last)
}

fn greatest_node(layout: &Layout) -> u32 {
    (1 << layout.node_bits()) - 1
}
