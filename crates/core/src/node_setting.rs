//! The meaning of `snowid.node_id`: a number, or this machine's place in a subnet.

use std::net::IpAddr;
use std::str::FromStr;

use ipnet::IpNet;

use crate::error::{Error, NodeError, Result};
use crate::layout::Layout;
use crate::units::NodeId;

/// Longer than any number or subnet.
const MAX_BYTES: usize = 100;

/// A well-formed `snowid.node_id`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeSetting {
    /// The node number itself.
    Number(i64),
    /// The subnet whose host part is the node number.
    Subnet(IpNet),
}

impl FromStr for NodeSetting {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = match text.split_once('/') {
            _ if text.len() > MAX_BYTES => None,
            Some((address, length)) => {
                let subnet = format!("{}/{}", address.trim(), length.trim());
                subnet.parse().ok().map(Self::Subnet)
            }
            None => text.trim().parse().ok().map(Self::Number),
        };
        parsed.ok_or_else(|| NodeError::Malformed(text.chars().take(MAX_BYTES).collect()).into())
    }
}

impl NodeSetting {
    /// The node number in `layout`. Only a subnet asks for this machine's `addresses`.
    pub fn resolve(
        self,
        layout: &Layout,
        addresses: impl FnOnce() -> Result<Vec<IpAddr>>,
    ) -> Result<NodeId> {
        let subnet = match self {
            Self::Number(number) => return Ok(layout.node(number)?),
            Self::Subnet(subnet) => subnet.trunc(),
        };
        let node_bits = layout.node_bits();
        if u32::from(subnet.max_prefix_len() - subnet.prefix_len()) > node_bits {
            return Err(NodeError::SubnetTooWide { subnet, node_bits }.into());
        }
        let mut inside = addresses()?;
        inside.retain(|address| subnet.contains(address));
        inside.sort();
        inside.dedup();
        match inside[..] {
            [address] => Ok(layout.node((bits(address) & bits(subnet.hostmask())) as i64)?),
            [] => Err(NodeError::NoAddress(subnet).into()),
            // Neither address is chosen, because one may be a floating address that later moves to
            // another node.
            [a, b, ..] => Err(NodeError::TwoAddresses(subnet, a, b).into()),
        }
    }
}

fn bits(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    }
}
