//! What a node's processes share.
//!
//! Locking: `Shared::ledger` takes a lightweight lock around pure computation. Nothing under it
//! may wait, do I/O or call Postgres. Writers of the horizon have other locks,
//! which are taken first. The slots need no lock.

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicU64, Ordering::Relaxed};

use pgrx::pg_sys;
use snowid_core::lease::Problem;
use snowid_core::ledger::{Ledger, Limits};
use snowid_core::slot::{MAX_SLOTS, Slot, slot_count};
use snowid_core::timeline::{ClockEvent, Reading};
use snowid_core::{Layout, SECOND};

use super::copies::Copies;
use super::mailbox::Mailbox;
use crate::pg::clock;
use crate::settings;

/// All that a node's processes share. But for `lock` and `ledger`, it starts as zeros.
#[repr(C)]
pub struct Shared {
    pub(super) fingerprint: u64,
    /// The ledger's generation, copied out under its lock. `Relaxed`: a backend that sees it change
    /// takes the lock, and one that sees it late is still within its permit.
    generation: AtomicU64,
    /// The last ticket given to a connection.
    pub tickets: AtomicI64,
    slots: [Slot; MAX_SLOTS],
    /// For `snowflake_status`.
    pub counters: Counters,
    /// What the checks for copies have found.
    pub copies: Copies,
    /// The lease worker's part.
    pub mailbox: Mailbox,
    pub(super) lock: UnsafeCell<pg_sys::LWLock>,
    pub(super) ledger: UnsafeCell<Ledger>,
}

/// What the log gets a line about once a minute at the most.
#[derive(Clone, Copy)]
pub enum Topic {
    Behind,
    Leap,
    LeapFollowed,
    PendingFloor,
}

/// Statistics since the server started. `Relaxed`: they order nothing.
pub struct Counters {
    /// Calls that slept, for the next tick, a floor or a lease.
    pub waits: AtomicI64,
    /// Steps back, leaps, and leaps followed.
    pub clock_events: AtomicI64,
    /// Writes of the horizon file.
    pub horizon_writes: AtomicI64,
    /// The time that they took.
    pub horizon_micros: AtomicI64,
    /// The system's error number from the last of them, or 0.
    pub horizon_errno: AtomicI32,
    /// The steady clock at the last of them.
    pub horizon_tried: AtomicI64,
    /// The steady clock at the start of the one that is under way, or 0.
    pub horizon_pending: AtomicI64,
    /// The steady clock at the last line of each topic in the log, or 0.
    logged: [AtomicI64; 4],
}

impl Shared {
    /// Runs `work` on the ledger, under its lock.
    pub fn ledger<T>(&self, work: impl FnOnce(&mut Ledger) -> T) -> T {
        // SAFETY: `initialize` set up both cells, and the lock makes the borrow exclusive. If
        // `work` panics, the abort of the transaction or the exit of the process releases it.
        unsafe {
            pg_sys::LWLockAcquire(self.lock.get(), pg_sys::LWLockMode::LW_EXCLUSIVE);
            let ledger = &mut *self.ledger.get();
            let result = work(ledger);
            if self.generation() != ledger.generation() {
                self.generation.store(ledger.generation(), Relaxed);
            }
            pg_sys::LWLockRelease(self.lock.get());
            result
        }
    }

    /// Runs `work` on the ledger with a reading of the clocks, and logs what the clock did.
    ///
    /// The clocks are read under the lock, so that the ledger sees readings in their order.
    pub fn with_clock<T>(
        &self,
        work: impl FnOnce(&mut Ledger, Reading, Limits, &mut Vec<ClockEvent>) -> T,
    ) -> T {
        let (limits, mut events) = (settings::limits(), Vec::new());
        let result = self.ledger(|ledger| work(ledger, clock::read_exactly(), limits, &mut events));
        for event in events {
            self.counters.clock_events.fetch_add(1, Relaxed);
            let topic = match event {
                ClockEvent::Behind(_) => Topic::Behind,
                ClockEvent::Leap(_) => Topic::Leap,
                ClockEvent::LeapFollowed(_) => Topic::LeapFollowed,
            };
            if self.may_log(topic) {
                pgrx::log!("snowid: {event}");
            }
        }
        result
    }

    /// Whether a line on `topic` is due. A clock that jitters or stands still would fill the log.
    pub fn may_log(&self, topic: Topic) -> bool {
        const PAUSE: i64 = 60 * SECOND;
        let now = clock::read().steady.0;
        let renew = |last: i64| (last == 0 || now - last >= PAUSE).then_some(now);
        (self.counters.logged[topic as usize].fetch_update(Relaxed, Relaxed, renew)).is_ok()
    }

    /// Notes what the lease worker's last request ran into, if anything.
    pub fn set_lease_problem(&self, problem: Option<&Problem>) {
        // SAFETY: the ledger's lock is held.
        self.ledger(|_| unsafe { self.mailbox.post(problem) });
    }

    /// What keeps the worker from a lease, if anything.
    pub fn lease_problem(&self) -> Option<Problem> {
        // SAFETY: the ledger's lock is held.
        self.ledger(|_| unsafe { self.mailbox.read() })
    }

    /// The generation that a permit must have.
    #[inline]
    pub fn generation(&self) -> u64 {
        self.generation.load(Relaxed)
    }

    /// The slots that `layout` has worker numbers for.
    #[inline]
    pub fn slots(&self, layout: &Layout) -> &[Slot] {
        &self.slots[..slot_count(layout)]
    }

    /// Every slot, whatever the layout.
    pub fn all_slots(&self) -> &[Slot] {
        &self.slots
    }
}
