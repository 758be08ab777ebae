//! Giving a server its number, layout and policy for copies, and binding a number once it is set.

use snowid_core::copies::{OnCopy, Scope};
use snowid_core::error::CopyError;
use snowid_core::ledger::Number;
use snowid_core::node_setting::NodeSetting;
use snowid_core::{Error, Layout, NodeId, Result};

use super::keys::advance_past_plausible_keys;
use super::number::{check_among_citus_nodes, number};
use super::status::rehearse_layout;
use crate::copies;
use crate::horizon::{Access, Sequences};
use crate::pg::{citus, transaction};
use crate::settings::{self, Change, LAYOUT_NAME, NODE_NAME, ON_COPY_NAME, Replace};
use crate::shmem::{self, Shared};

/// The arguments of `snowflake_configure`. What is `None` stays as it is.
pub struct Configuration {
    pub node: Option<i64>,
    pub layout: Option<Layout>,
    pub take_over: bool,
    pub on_copy: Option<OnCopy>,
}

/// Checks the whole configuration, and then stores it. No rollback undoes that.
pub fn configure(wanted: &Configuration) -> Result<()> {
    settings::check_all()?;
    let is_primary = transaction::check_primary().is_ok();
    if is_primary || wanted.take_over {
        transaction::check_writable()?;
    }
    let shared = shmem::attach()?;
    let layout = wanted.layout.map_or_else(shmem::layout, Ok)?;
    let present = settings::node_number(&layout);
    let node = match wanted.node {
        Some(number) => Some(layout.node(number)?),
        None => present.clone()?,
    };
    let present = present.ok().flatten();
    if wanted.layout.is_some() {
        rehearse_layout(shared, layout)?;
    }
    let is_refused = match present {
        Some(present) => refusal(shared, present)?.is_some(),
        None => false,
    };
    if let Some(node) = node.filter(|_| wanted.node.is_some() && !wanted.take_over)
        && let Some(error) = refusal(shared, node)?
    {
        return Err(error);
    }

    if let Some(node) = node.filter(|_| wanted.node.is_some() && is_primary) {
        check_among_citus_nodes(&Sequences::open(Access::Read)?, node)?;
    }

    let replace = match is_refused {
        true => Replace::AnyFile,
        false => Replace::OnlyStored,
    };
    let new_layout = wanted.layout.filter(|&it| Ok(it) != settings::layout());
    let new_policy = wanted.on_copy.filter(|&it| Ok(it) != settings::on_copy());
    let new_node = node.filter(|&it| Some(it) != present);
    let change =
        |name, value: Option<String>| value.map(|it| Change::new(name, it, replace)).transpose();
    let first = [
        change(LAYOUT_NAME, new_layout.map(|it| it.name()))?,
        change(ON_COPY_NAME, new_policy.map(|it| it.name().into()))?,
    ];
    let last = [change(NODE_NAME, new_node.map(|it| it.get().to_string()))?];
    store(&first);
    // If this is cancelled, the copy is still refused, and the same call can be made again.
    if is_primary && (wanted.take_over || is_refused && new_node.is_some()) {
        advance_past_plausible_keys()?;
    }
    store(&last);
    if wanted.take_over {
        copies::take_over()?;
    }
    bind_number()
}

fn store(changes: &[Option<Change>]) {
    changes.iter().flatten().for_each(Change::store);
    if changes.iter().any(Option::is_some) {
        settings::reload();
    }
}

/// Why the server may not use `node`, if that is because its source has it, or may.
fn refusal(shared: &Shared, node: NodeId) -> Result<Option<Error>> {
    if settings::has_registry() {
        return Ok(None);
    }
    let stamp = Sequences::open(Access::Read)?.stamp();
    if transaction::check_primary().is_err() {
        let is_shared = copies::shares_number(stamp, node)?;
        return Ok(is_shared.then(|| CopyError::Primary(node.get()).into()));
    }
    match copies::check(shared, stamp, node) {
        Err(
            error @ Error::Copy(
                CopyError::Copied { .. } | CopyError::Followed { .. } | CopyError::NoLibpq(_),
            ),
        ) => Ok(Some(error)),
        outcome => outcome.map(|()| None),
    }
}

/// Binds this process's fixed number, if it has one, to the data directory. A copy that is made
/// before the first ID is then recognised too.
pub fn bind_number() -> Result<()> {
    let Some(Ok(Number::Fixed(node))) = may_bind().then(|| number(&layout()?)) else {
        return Ok(());
    };
    // Under Citus, a stamp also means that the other nodes have been asked for their numbers. The
    // first call for an ID asks them, so the stamp is left to that call.
    let sequences = Sequences::open(Access::Write)?;
    let stamped = Some(&sequences).filter(|_| !citus::is_installed());
    copies::bind(stamped, node, settings::node_scope())
}

/// The same for a number that an `ALTER` statement is storing. If this fails, the first ID binds it.
pub fn bind_stored_number(setting: NodeSetting, scope: Scope) {
    if may_bind() {
        let node = layout().and_then(|layout| settings::resolve(setting, &layout));
        _ = node.and_then(|node| copies::bind(None, node, scope));
    }
}

fn may_bind() -> bool {
    !settings::has_registry()
        && transaction::check_primary().is_ok()
        && !transaction::is_read_only()
}

/// The layout, without setting up shared memory for it.
fn layout() -> Result<Layout> {
    match shmem::attached() {
        Some(_) => shmem::layout(),
        None => settings::layout(),
    }
}
