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

/// Comes before a permit. Fails unless the server may use `node`, and binds it for good.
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
    // The failover is over. But a source that was seen in use may only be restarting, and a monitor
    // that looks all day would catch it at that, so then only a call for an ID decides.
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

/// Makes every number of the server's sources its own to use.
pub fn take_over() -> Result<()> {
    let mut directory = Directory::open(None)?;
    directory.numbers.take_over();
    directory.store()
}

/// For the worker of a primary: judges a new data directory while all the evidence is there, and
/// binds the server's number before its first ID.
pub fn watch_over_start(shared: &Shared, node: Option<NodeId>) -> Result<()> {
    static HAS_ASKED: AtomicBool = AtomicBool::new(false);
    let mut directory = Directory::open(None)?;
    // Asked again and again, a source would in the end be caught in a restart.
    if directory.numbers.birth == Birth::Promotion
        && !HAS_ASKED.swap(true, Relaxed)
        && source::rival(shared).is_none()
    {
        directory.numbers.end_failover();
    }
    // The worker reads no database, so in any other case it may not know the source's numbers.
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
    // A former primary has a file and stamps of its own, which say nothing of its successor.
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
        match source::rival(shared) {
            Some(rival) => return Err(CopyError::Followed { node, rival }.into()),
            None => numbers.end_failover(),
        }
    }
    Ok(())
}

/// The file comes first, so that no stamp names a directory that is not on disk.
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
