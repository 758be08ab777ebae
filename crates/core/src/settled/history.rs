//! The last transactions that took IDs and ended.
//!
//! A statement takes its snapshot before it calls `snowflake_settled()`. A transaction that commits
//! between the two has already closed its cell, although the statement cannot see its rows. So each
//! transaction leaves its bound here before it closes its cell.

/// At 20,000 commits a second, this reaches back 50 ms.
const LENGTH: usize = 1024;

/// A transaction that has committed or is prepared, and the least of its IDs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

/// A ring of pairs. All zeros is an empty one.
#[derive(Clone, Debug)]
pub struct History {
    pairs: [Pair; LENGTH],
    next: usize,
    /// The first transaction that began after the history did, or 0 before that.
    first: u64,
    /// The history is complete for transactions after this one: none of their pairs has been
    /// overwritten, and none of them ended before the history began.
    forgotten: u64,
}

impl Default for History {
    fn default() -> Self {
        Self {
            pairs: [Pair::default(); LENGTH],
            next: 0,
            first: 0,
            forgotten: 0,
        }
    }
}

impl History {
    /// Starts the history, unless that has been done. Returns its first transaction.
    pub fn begin(&mut self, next_xid: impl FnOnce() -> u64) -> u64 {
        if self.first == 0 {
            self.first = next_xid();
            self.forgotten = self.first - 1;
        }
        self.first
    }

    /// Adds `pair` in place of the oldest.
    pub fn push(&mut self, pair: Pair) {
        let oldest = std::mem::replace(&mut self.pairs[self.next], pair);
        self.forgotten = self.forgotten.max(oldest.xid);
        self.next = (self.next + 1) % LENGTH;
    }

    /// The least bound among the commits in `database` that `snapshot` misses. It is 0 if one of
    /// them may have been forgotten.
    pub fn least_missed(
        &self,
        snapshot: &Snapshot,
        database: u32,
        has_committed: impl Fn(u64) -> bool,
    ) -> Option<i64> {
        let mut missed = Vec::from_iter(self.pairs.iter().filter(|pair| snapshot.misses(pair.xid)));
        missed.sort_unstable_by_key(|pair| pair.xid);
        let is_known = |xid: &u64| missed.binary_search_by_key(xid, |pair| pair.xid).is_ok();
        let mut doubtful = (snapshot.running.iter().copied())
            .filter(|&xid| xid <= self.forgotten)
            .chain(snapshot.first_unseen..=self.forgotten);
        if self.forgotten > snapshot.first_unseen + LENGTH as u64
            || doubtful.any(|xid| !is_known(&xid) && has_committed(xid))
        {
            return Some(0);
        }
        let here = missed.iter().filter(|pair| pair.database == database);
        here.map(|pair| pair.bound).min()
    }
}
