//! The last transactions that took IDs and ended.
//!
//! A statement takes its snapshot before it calls `snowflake_settled()`. A transaction that commits
//! between the two has already closed its cell, although the statement cannot see its rows. So each
//! transaction leaves its bound here before it closes its cell.
//!
//! Nobody takes a lock or waits. What holds instead is this: once `push` has returned, a reader
//! either finds that pair whole, or finds `forgotten` at or above its transaction.

#[cfg(loom)]
use loom::sync::atomic::{AtomicI64, AtomicU32, AtomicU64, AtomicUsize};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
#[cfg(not(loom))]
use std::sync::atomic::{AtomicI64, AtomicU32, AtomicU64, AtomicUsize};

/// In place of an entry's transaction while a writer changes its other fields.
const WRITING: u64 = u64::MAX;

/// A transaction that has committed or is prepared, and the least of its IDs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    /// With its epoch, so that it does not wrap.
    pub xid: u64,
    pub bound: i64,
    pub database: u32,
}

/// The transactions that a statement cannot see.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Snapshot {
    /// This one, and all after it.
    pub first_unseen: u64,
    /// Those before it that were running, in order.
    pub running: Vec<u64>,
}

impl Snapshot {
    fn misses(&self, xid: u64) -> bool {
        xid >= self.first_unseen || self.running.binary_search(&xid).is_ok()
    }
}

/// The place of one pair. No transaction is pushed twice, so `xid` also tells a reader whether the
/// entry changed while it was read. Every store is `Release` and every load `Acquire`, so that
/// whoever sees any part of a new pair also sees `WRITING`, and the `forgotten` that came before it.
#[derive(Debug, Default)]
struct Entry {
    xid: AtomicU64,
    bound: AtomicI64,
    database: AtomicU32,
}

impl Entry {
    /// The pair, unless there is none or it is being replaced.
    fn read(&self) -> Option<Pair> {
        let pair = Pair {
            xid: self.xid.load(Acquire),
            bound: self.bound.load(Acquire),
            database: self.database.load(Acquire),
        };
        let is_whole = pair.xid != WRITING && self.xid.load(Acquire) == pair.xid;
        (is_whole && pair.xid != 0).then_some(pair)
    }
}

/// A ring of pairs. All zeros is an empty one. At 20,000 commits a second, the default length
/// reaches back 50 ms.
#[derive(Debug)]
#[repr(C, align(64))]
pub struct History<const LENGTH: usize = 1024> {
    /// How many pairs have been pushed. `Relaxed`: it only spreads writers over the entries.
    pushed: AtomicUsize,
    /// No pair of a later transaction has been lost. `Relaxed`: an entry's `xid` publishes it, or
    /// the writer's cell does.
    forgotten: AtomicU64,
    /// The first transaction that began after the history did, or 0 before that. It is set once.
    first: AtomicU64,
    entries: [Entry; LENGTH],
}

impl<const LENGTH: usize> Default for History<LENGTH> {
    fn default() -> Self {
        Self {
            pushed: AtomicUsize::default(),
            forgotten: AtomicU64::default(),
            first: AtomicU64::default(),
            entries: std::array::from_fn(|_| Entry::default()),
        }
    }
}

impl<const LENGTH: usize> History<LENGTH> {
    /// Starts the history, unless that has been done. Returns its first transaction.
    pub fn begin(&self, next_xid: impl Fn() -> u64) -> u64 {
        let unless_set = |first| (first == 0).then(&next_xid);
        _ = self.first.fetch_update(Relaxed, Relaxed, unless_set);
        self.first.load(Relaxed)
    }

    /// Adds `pair` in place of the oldest.
    pub fn push(&self, pair: Pair) {
        let entry = &self.entries[self.pushed.fetch_add(1, Relaxed) % LENGTH];
        let oldest = entry.xid.load(Relaxed);
        let is_ours = oldest != WRITING && {
            self.forgotten.fetch_max(oldest, Relaxed);
            (entry.xid.compare_exchange(oldest, WRITING, AcqRel, Relaxed)).is_ok()
        };
        if is_ours {
            entry.bound.store(pair.bound, Release);
            entry.database.store(pair.database, Release);
            entry.xid.store(pair.xid, Release);
        } else {
            // A writer has stood still for a whole turn of the ring, and two have met at one entry.
            self.forgotten.fetch_max(pair.xid, Relaxed);
        }
    }

    /// The least bound among the commits in `database` that `snapshot` misses. It is 0 if one of
    /// them may have been forgotten. The history must have begun.
    pub fn least_missed(
        &self,
        snapshot: &Snapshot,
        database: u32,
        has_committed: impl Fn(u64) -> bool,
    ) -> Option<i64> {
        let pairs = self.entries.iter().filter_map(Entry::read);
        let mut missed = Vec::from_iter(pairs.filter(|pair| snapshot.misses(pair.xid)));
        missed.sort_unstable_by_key(|pair| pair.xid);
        // It is read after the entries, so that it covers each pair that was replaced meanwhile.
        // A transaction from before the history began may have left no pair either.
        let forgotten = (self.forgotten.load(Relaxed)).max(self.first.load(Relaxed) - 1);

        let is_known = |xid: &u64| missed.binary_search_by_key(xid, |pair| pair.xid).is_ok();
        let mut doubtful = (snapshot.running.iter().copied())
            .filter(|&xid| xid <= forgotten)
            .chain(snapshot.first_unseen..=forgotten);
        if forgotten > snapshot.first_unseen + LENGTH as u64
            || doubtful.any(|xid| !is_known(&xid) && has_committed(xid))
        {
            return Some(0);
        }
        let here = missed.iter().filter(|pair| pair.database == database);
        here.map(|pair| pair.bound).min()
    }
}
