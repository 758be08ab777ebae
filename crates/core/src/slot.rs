//! Worker slots: the atomic words that every ID is reserved from, and the connection that owns
//! each.
//!
//! Uniqueness rests on the word alone. Ownership only keeps connections out of each other's way.
//! Every access is `Relaxed`: each atomic guards its own value and publishes no other memory, and
//! the changes to one atomic are in one order under any ordering.

use std::ops::Range;

#[cfg(loom)]
use loom::sync::atomic::{AtomicI32, AtomicI64, AtomicU64, Ordering::Relaxed};
#[cfg(not(loom))]
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicU64, Ordering::Relaxed};

use crate::layout::Layout;
use crate::units::{Tick, UnixMicros};

/// The most worker numbers that a node uses.
pub const MAX_SLOTS: usize = 1024;

/// How many slots a node has in `layout`.
pub fn slot_count(layout: &Layout) -> usize {
    MAX_SLOTS.min(1 << layout.worker_bits())
}

/// One worker number, on a cache line of its own. All zeros is a free, unused slot.
#[derive(Debug, Default)]
#[repr(align(64))]
pub struct Slot {
    /// The first unreserved position, `tick << sequence_bits | sequence`. It only rises.
    word: AtomicU64,
    pid: AtomicI32,
    ticket: AtomicI64,
    since: AtomicI64,
}

/// The connection that owns a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner {
    /// Its process, never 0.
    pub pid: i32,
    /// Its number in the order of arrival.
    pub ticket: i64,
    /// When it arrived.
    pub since: UnixMicros,
}

/// What a caller finds in a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    /// Nothing is reserved in this tick, nor was in the one before.
    Quiet,
    /// Nothing is reserved in this tick. The tick before was used, and this is the sequence number
    /// that would have come next in it.
    Busy(u32),
    /// The sequence numbers from this one on are free.
    From(u32),
}

/// The result of a reservation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reservation {
    /// These sequence numbers are the caller's alone.
    Got(Range<u32>),
    /// None of the wanted numbers is free.
    Full,
    /// The slot has gone on to a later tick.
    Late,
}

impl Slot {
    /// Reserves in `tick` whichever of the sequence numbers that `want` names are still free.
    pub fn reserve(
        &self,
        tick: Tick,
        bits: u32,
        mut want: impl FnMut(Found) -> Range<u64>,
    ) -> Reservation {
        let size = 1 << bits;
        let base = (tick.0 as u64) << bits;
        let mut word = self.word.load(Relaxed);
        loop {
            let used = word.saturating_sub(base);
            let wanted = want(match used {
                0 if base - word >= size => Found::Quiet,
                0 => Found::Busy((word % size) as u32),
                _ if used < size => Found::From(used as u32),
                _ if used == size => return Reservation::Full,
                _ => return Reservation::Late,
            });
            let (start, end) = (wanted.start.max(used), wanted.end.min(size));
            if start >= end {
                return Reservation::Full;
            }
            match self
                .word
                .compare_exchange(word, base + end, Relaxed, Relaxed)
            {
                Ok(_) => return Reservation::Got(start as u32..end as u32),
                Err(current) => word = current,
            }
        }
    }

    /// The tick of the last reservation.
    pub fn last_used(&self, bits: u32) -> Option<Tick> {
        let last = self.word.load(Relaxed).checked_sub(1)?;
        Some(Tick((last >> bits) as i64))
    }

    /// The owner. For a moment after a change, the ticket and time can be the last owner's.
    pub fn owner(&self) -> Option<Owner> {
        let pid = self.pid.load(Relaxed);
        (pid != 0).then(|| Owner {
            pid,
            ticket: self.ticket.load(Relaxed),
            since: UnixMicros(self.since.load(Relaxed)),
        })
    }

    /// Frees the slot if `pid` owns it. The word stays.
    pub fn release(&self, pid: i32) {
        let _ = self.pid.compare_exchange(pid, 0, Relaxed, Relaxed);
    }

    #[inline]
    fn occupy(&self, owner: Owner) -> bool {
        let won = self.pid.load(Relaxed) == 0
            && (self.pid.compare_exchange(0, owner.pid, Relaxed, Relaxed)).is_ok();
        if won {
            self.ticket.store(owner.ticket, Relaxed);
            self.since.store(owner.since.0, Relaxed);
        }
        won
    }
}

/// Gives `owner` the slot that its ticket points to, or the next free one. If no slot is free, it
/// shares the slot that its ticket points to.
#[inline]
pub fn take_slot(slots: &[Slot], owner: Owner) -> usize {
    let first = owner.ticket as usize % slots.len();
    (first..slots.len())
        .chain(0..first)
        .find(|&worker| slots[worker].occupy(owner))
        .unwrap_or(first)
}
