//! How one connection reserves IDs from the slots: where it starts in a tick, and how many it
//! takes.

use std::ops::Range;

use crate::layout::Layout;
use crate::route::Route;
use crate::slot::{Found, Reservation, Slot};
use crate::units::{NodeId, Tick, UnixMicros};

/// The most calls that one run serves.
const LONGEST_RUN: u64 = 256;

/// A run lasts about this many microseconds at the connection's pace. With longer ones, connections
/// that insert side by side would come to an index far out of order, and leave its pages half full.
const RUN_MICROS: u64 = 10;

/// A connection that makes more calls than this in a tick is in a burst. All connections that are
/// in a burst draw from the lowest slot that has room, so that their IDs rise together.
const BURST: u64 = 8;

/// For how many ticks after a burst a connection starts at the lowest slot. If it did so for only
/// one tick, the owner of a high slot would often run out of slots to climb to, and low sequence
/// numbers would be scarce.
const LOW_START_TICKS: i64 = 1024;

/// Where a connection cannot climb to another slot, one busy tick in this many starts at a random
/// sequence number.
const RESHUFFLE_TICKS: u32 = 64;

/// The result of asking for IDs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// These IDs are the caller's alone, and above all that it had. They are good in this tick.
    Run(Range<i64>),
    /// This tick has nothing left for the caller.
    NextTick,
    /// The tick is out of date: read the clock again.
    Late,
}

/// A connection's place in the slots.
#[derive(Debug)]
pub struct Generator {
    home: usize,
    random: fastrand::Rng,
    /// The tick, node and slot of the last reservation.
    tick: Tick,
    node: Option<NodeId>,
    worker: usize,
    /// How many calls the runs of `tick` were reserved for, in all.
    streak: u64,
    /// How many calls the last run was reserved for, and when it was reserved.
    calls: u64,
    reserved_at: UnixMicros,
    /// Whether the last attempt found nothing left.
    ran_out: bool,
    low_until: Tick,
}

impl Generator {
    /// A generator that starts its ticks at the slot `home`.
    pub fn new(home: usize, seed: u64) -> Self {
        Self {
            home,
            random: fastrand::Rng::with_seed(seed),
            tick: Tick(-1),
            node: None,
            worker: home,
            streak: 0,
            calls: 1,
            reserved_at: UnixMicros(0),
            ran_out: false,
            low_until: Tick(-1),
        }
    }

    /// The tick of the last run.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// Reserves the next run, at ID time `now`. With a `route`, the run's first ID falls on that
    /// route's shard.
    pub fn reserve(
        &mut self,
        layout: &Layout,
        node: NodeId,
        now: UnixMicros,
        slots: &[Slot],
        route: Option<Route>,
    ) -> Outcome {
        let tick = layout.tick_at(now);
        if tick < self.tick {
            return Outcome::Late;
        }
        if tick > self.tick {
            self.enter(tick, node);
        } else if self.node != Some(node) {
            // The node number has changed. If the new one is lower, an ID of the same tick would be
            // lower than the last ID.
            return Outcome::NextTick;
        }
        // A higher slot means a higher ID only where the worker lies above the sequence.
        let climbs = slots.len() > 1 && layout.worker_shift() > layout.sequence_shift();
        let end = if climbs { slots.len() } else { self.worker + 1 };
        if climbs && layout.sequence_shift() == 0 {
            self.keep_pace(now);
        }
        let length = 1 + (self.calls - 1) * route.map_or(1, Route::stride);
        let bits = layout.sequence_bits();

        let first = self.worker;
        for (worker, slot) in slots.iter().enumerate().take(end).skip(first) {
            let id = |sequence: u32| layout.compose(tick, node, worker as u32, sequence);
            let reservation = slot.reserve(tick, bits, |found| {
                let start = self.start(found, bits, worker > first, climbs);
                let start = u64::from(start) + route.map_or(0, |route| route.skip_from(id(start)));
                start..start + length
            });
            match reservation {
                Reservation::Got(run) => {
                    (self.worker, self.ran_out) = (worker, false);
                    self.streak += self.calls;
                    if climbs && self.streak > BURST {
                        self.start_low();
                    }
                    return Outcome::Run(id(run.start)..id(run.end - 1) + 1);
                }
                Reservation::Late => return Outcome::Late,
                Reservation::Full => {}
            }
        }
        self.ran_out = true;
        if climbs {
            self.start_low();
        }
        Outcome::NextTick
    }

    fn keep_pace(&mut self, now: UnixMicros) {
        let calls = match now.since(self.reserved_at).unsigned_abs() {
            ..=RUN_MICROS => 2 * self.calls,
            took => self.calls * RUN_MICROS / took,
        };
        (self.calls, self.reserved_at) = (calls.clamp(1, LONGEST_RUN), now);
    }

    fn enter(&mut self, tick: Tick, node: NodeId) {
        (self.tick, self.node, self.streak) = (tick, Some(node), 0);
        self.worker = if tick <= self.low_until { 0 } else { self.home };
    }

    fn start_low(&mut self) {
        self.low_until = Tick(self.tick.0 + LOW_START_TICKS);
    }

    /// The first sequence number to try. It is chosen so that `id % n` spreads rows evenly: a
    /// connection starts at a random number and counts on from there, wrapping round the sequence
    /// field. Always starting at 0 would send every row of a quiet table to one shard. Always
    /// counting on would give one of two tables that are filled in step all the even IDs, and the
    /// other all the odd ones.
    fn start(&mut self, found: Found, bits: u32, climbed: bool, climbs: bool) -> u32 {
        match found {
            Found::From(next) => next,
            _ if climbed || (self.ran_out && !climbs) => 0,
            // With no slot to climb to, a random start would cut many busy ticks short.
            Found::Busy(next) if !climbs && self.random.u32(..RESHUFFLE_TICKS) != 0 => next,
            _ => self.random.u32(..1 << bits),
        }
    }
}
