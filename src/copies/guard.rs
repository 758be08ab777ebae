//! Whether this server may use a fixed number, and binding the number to its data directory.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use snowid_core::copies::{OnCopy, Scope, Stamp, Verdict};
use snowid_core::error::{Birth, CopyError};
use snowid_core::{NodeId, Result};

use super::directory::Directory;
use super::{files, source};
use crate::horizon::Sequences;
use crate::settings;
use crate::shmem::Shared;

/// Runs before each permit. Fails unless the server may use `node`, and binds that number to the
/// data directory.
pub fn claim(shared: &Shared, sequences: &Sequences, node: NodeId) -> Result<()> {
    let (node, scope, found) = (node.get(), settings::node_scope(), sequences.stamp());
    let cleared = shared.copies.cleared(node, scope);
    if cleared.is_some() && (found == cleared || !sequences.has_stamp()) {
        return Ok(());
    }
    let mut directory = Directory::open(found)?;
    let refusal = clear(shared, &mut directory, node);
    directory.store_evidence();
    refusal?;
    let stamp = record(&mut directory, Some(sequences), node, scope)?;
    shared.copies.set_cleared(stamp, scope);
    Ok(())
}

/// Fails as `claim` would, but binds nothing.
pub fn check(shared: &Shared, stamp: Option<Stamp>, node: NodeId) -> Result<()> {
    if shared
        .copies
        .cleared(node.get(), settings::node_scope())
        .is_some()
    {
        return Ok(());
    }
    let mut directory = Directory::open(stamp)?;
    directory.store_evidence();
    let was_promoted = directory.numbers.birth == Birth::Promotion;
    clear(shared, &mut directory, node.get())?;
    // The source did not answer, so the failover is over, and that is stored. The exception is a
    // source that was seen in use earlier, which may only be restarting. A monitor that checks all
    // day would sooner or later catch it in a restart, so then only a call for an ID decides.
    if was_promoted && shared.copies.last_rival().is_none() {
        _ = directory.store();
    }
    Ok(())
}

/// Binds a number that has just been set, unless it is the source's. It needs no shared memory.
pub fn bind(sequences: Option<&Sequences>, node: NodeId, scope: Scope) -> Result<()> {
    let mut directory = Directory::open(sequences.and_then(Sequences::stamp))?;
    if directory.numbers.verdict(node.get()) == Verdict::Free {
        record(&mut directory, sequences, node.get(), scope)?;
    }
    Ok(())
}

/// Lets this server use every number of the servers that it was copied or promoted from.
pub fn take_over() -> Result<()> {
    let mut directory = Directory::open(None)?;
    directory.numbers.take_over();
    directory.store()
}

/// Run by the background worker of a primary. It decides whether a new data directory is a copy
/// before a restart loses evidence, and binds the server's number before the first ID.
pub fn watch_over_start(shared: &Shared, node: Option<NodeId>) -> Result<()> {
    static HAS_ASKED: AtomicBool = AtomicBool::new(false);
    let mut directory = Directory::open(None)?;
    // The source is asked only once. If it were asked repeatedly, it would sooner or later be
    // caught in a restart and taken for gone.
    if directory.numbers.birth == Birth::Promotion
        && !HAS_ASKED.swap(true, Relaxed)
        && matches!(source::rival(shared), Ok(None))
    {
        directory.numbers.end_failover();
    }
    // Only an original binds its number here. The worker reads no database's stamp, so on a copy or
    // a promoted standby it may not know all of the source's numbers.
    if let Some(node) = node.map(NodeId::get)
        && directory.numbers.birth == Birth::Original
        && directory.numbers.verdict(node) == Verdict::Free
    {
        directory.numbers.bind(node, Scope::Server);
    }
    directory.store()
}

/// For a standby: whether its primary has `node` too.
pub fn shares_number(stamp: Option<Stamp>, node: NodeId) -> Result<bool> {
    let found = files::read_numbers()?;
    // A standby that was once a primary has a file and stamps of its own. They say nothing of the
    // number that its present primary has.
    let own = match &found {
        Some(numbers) if files::is_marked_for(numbers)? => Some(numbers.directory),
        _ => None,
    };
    Ok(match stamp.filter(|stamp| Some(stamp.directory) != own) {
        Some(stamp) => stamp.node == node.get(),
        None => own.is_none() && found.is_some_and(|numbers| numbers.owns(node.get())),
    })
}

/// Makes `node` free in the directory's numbers, or says why it is not.
fn clear(shared: &Shared, directory: &mut Directory, node: u32) -> Result<()> {
    let numbers = &mut directory.numbers;
    if numbers.verdict(node) == Verdict::Copied {
        let birth = numbers.birth;
        match settings::on_copy()? {
            OnCopy::Refuse => return Err(CopyError::Copied { node, birth }.into()),
            OnCopy::TakeOver => numbers.take_over_copied(),
        }
    }
    if numbers.verdict(node) == Verdict::Followed {
        match source::rival(shared)? {
            Some(rival) => return Err(CopyError::Followed { node, rival }.into()),
            None => numbers.end_failover(),
        }
    }
    Ok(())
}

/// Binds `node`, and stamps the database. The file is written first, so that no stamp names a
/// directory whose name is not yet on disk.
fn record(
    directory: &mut Directory,
    sequences: Option<&Sequences>,
    node: u32,
    scope: Scope,
) -> Result<Stamp> {
    directory.numbers.bind(node, scope);
    directory.store()?;
    let directory = directory.numbers.directory;
    let stamp = Stamp { directory, node };
    sequences.inspect(|it| it.set_stamp(stamp));
    Ok(stamp)
}
