//! Where this backend's node number comes from, and why it has none.

use snowid_core::copies::Scope;
use snowid_core::error::{CitusError, LeaseError, NodeError};
use snowid_core::lease::{Cause, Problem};
use snowid_core::ledger::Number;
use snowid_core::node_setting::NodeSetting;
use snowid_core::{Error, Layout, NodeId, Result};

use crate::horizon::Sequences;
use crate::pg::citus;
use crate::{settings, shmem};

/// Where this backend's node number comes from.
pub fn number(layout: &Layout) -> Result<Number> {
    match (settings::node_number(layout)?, settings::has_registry()) {
        (claim, true) => Ok(Number::Leased(claim)),
        (Some(_), false) if settings::node_scope() == Scope::Narrower && citus::is_installed() => {
            Err(CitusError::NarrowNumber.into())
        }
        (Some(node), false) => Ok(Number::Fixed(node)),
        (None, false) => {
            let group = citus::group().ok_or(NodeError::Unset)?;
            let greatest = (1 << layout.node_bits()) - 1;
            let node = layout.node(group.into());
            Ok(Number::Fixed(node.map_err(|_| {
                CitusError::GroupTooGreat { group, greatest }
            })?))
        }
    }
}

/// The number that this backend would issue under now, if it has one.
pub fn present_number() -> Option<NodeId> {
    match number(&shmem::layout().ok()?).ok()? {
        Number::Fixed(node) => Some(node),
        Number::Leased(_) => Some(shmem::attach().ok()?.ledger(|ledger| ledger.lease())?.node),
    }
}

/// Before a node of a Citus cluster first uses a number, it asks the other nodes for theirs. So the
/// node that is refused is always the one that came to the number last, and no later permit has to
/// wait for another node.
pub fn check_among_citus_nodes(sequences: &Sequences, node: NodeId) -> Result<()> {
    let node = node.get();
    let is_new = sequences.has_stamp() && sequences.stamp().is_none_or(|it| it.node != node);
    match (is_new && citus::is_installed()).then(|| citus::node_with_number(node)) {
        Some(Some(address)) => Err(CitusError::NumberTaken { node, address }.into()),
        _ => Ok(()),
    }
}

/// Where the node number comes from, or would.
pub fn node_source() -> Option<&'static str> {
    match (settings::node().ok()?, settings::has_registry()) {
        (None, false) => citus::group().map(|_| "citus"),
        (None, true) => Some("lease"),
        (Some(_), true) => Some("claim"),
        (Some(NodeSetting::Number(_)), false) => Some("setting"),
        (Some(NodeSetting::Subnet(_)), false) => Some("subnet"),
    }
}

/// The error for a backend that has no usable grant.
pub fn why_no_lease() -> Error {
    match workers_problem() {
        Ok(problem) => LeaseError::Missing(problem.unwrap_or_else(|| {
            Problem::new(Cause::NoAnswerYet, "The worker has met no error so far.")
        }))
        .into(),
        Err(error) => error,
    }
}

/// What keeps the server from its next lease, or would keep a standby from its first.
pub fn lease_problem() -> Option<Error> {
    match settings::has_registry().then(workers_problem)? {
        Ok(problem) => Some(LeaseError::Troubled(problem?).into()),
        Err(error) => Some(error),
    }
}

/// Fails if no worker could use the settings.
fn workers_problem() -> Result<Option<Problem>> {
    settings::registry()?;
    settings::namespace()?;
    if !shmem::is_preloaded() {
        return Err(LeaseError::NotPreloaded.into());
    }
    Ok(shmem::attach()?.lease_problem())
}
