//! The node number that `snowid.node_id` stands for on this machine.

use std::cell::Cell;
use std::net::IpAddr;

use snowid_core::error::NodeError;
use snowid_core::node_setting::NodeSetting;
use snowid_core::{Layout, NodeId, Result};

use super::{define, ids};

/// The number that `snowid.node_id` gives this process, if it is set.
pub fn node_number(layout: &Layout) -> Result<Option<NodeId>> {
    thread_local! {
        /// Listing the machine's addresses is too slow to do for each permit.
        static KNOWN: Cell<Option<((u64, Layout), NodeId)>> = const { Cell::new(None) };
    }
    let Some(setting) = ids::node()? else {
        return Ok(None);
    };
    let version = (define::version(), *layout);
    let node = match KNOWN.get() {
        Some((known, node)) if known == version => node,
        _ => resolve(setting, layout)?,
    };
    KNOWN.set(Some((version, node)));
    Ok(Some(node))
}

/// The number that `setting` would give.
pub fn resolve(setting: NodeSetting, layout: &Layout) -> Result<NodeId> {
    setting.resolve(layout, addresses)
}

fn addresses() -> Result<Vec<IpAddr>> {
    let interfaces =
        if_addrs::get_if_addrs().map_err(|cause| NodeError::Addresses(cause.to_string()))?;
    Ok(interfaces.iter().map(if_addrs::Interface::ip).collect())
}
