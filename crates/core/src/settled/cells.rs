//! Each open transaction shows a lower bound on its IDs in a shared cell. The fence is a shared
//! value below which no transaction may take its first ID.
//!
//! A writer fills its cell and then reads the fence. A reader raises the fence and then reads the
//! cells. Each has a full barrier in between, so at least one of the two sees the other.

#[cfg(loom)]
use loom::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, fence};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
#[cfg(not(loom))]
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, fence};

/// One process's open transaction, on a cache line of its own. All zeros is none.
#[derive(Debug, Default)]
#[repr(align(64))]
pub struct Cell {
    /// One more than the bound, so that 0 is an empty cell. Storing it with `Release` publishes the
    /// other fields. Clearing it with `Release` publishes the transaction's entry in the history.
    bound: AtomicI64,
    database: AtomicU32,
    pid: AtomicI32,
}

/// An open transaction that has taken an ID.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Holder {
    /// None of its IDs is less.
    pub bound: i64,
    pub database: u32,
    pub pid: i32,
}

/// No transaction takes its first ID below this. `Relaxed`: the barriers order it.
#[derive(Debug, Default)]
pub struct Fence(AtomicI64);

impl Cell {
    /// Shows `holder` in the cell. Returns false if its bound is below the fence, in which case the
    /// caller must try again with a later bound.
    #[inline]
    pub fn open(&self, holder: Holder, shared: &Fence) -> bool {
        self.database.store(holder.database, Relaxed);
        self.pid.store(holder.pid, Relaxed);
        self.bound.store(holder.bound + 1, Release);
        fence(SeqCst);
        shared.0.load(Relaxed) <= holder.bound
    }

    /// Shows that the transaction has ended.
    #[inline]
    pub fn close(&self) {
        self.bound.store(0, Release);
    }

    /// The transaction that the cell shows.
    pub fn holder(&self) -> Option<Holder> {
        let bound = self.bound.load(Acquire) - 1;
        (bound >= 0).then(|| Holder {
            bound,
            database: self.database.load(Relaxed),
            pid: self.pid.load(Relaxed),
        })
    }
}

impl Fence {
    /// From here on, a transaction with an ID below `bound` shows in its cell.
    pub fn raise(&self, bound: i64) {
        self.0.fetch_max(bound, Relaxed);
        fence(SeqCst);
    }
}

/// The open transaction of `database` that has the least bound.
pub fn oldest(cells: &[Cell], database: u32) -> Option<Holder> {
    let holders = cells.iter().filter_map(Cell::holder);
    (holders.filter(|holder| holder.database == database)).min_by_key(|holder| holder.bound)
}
