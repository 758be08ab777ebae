//! ID time: the wall clock, made safe to stamp on keys.
//!
//! ID time is the later of two lines. One is the wall clock, less any leap that is not trusted.
//! The other starts where ID time stood at the last step of the clock, and rises at half the
//! speed of the steady clock. So ID time never goes back, advances at least one tick in every two,
//! and is overtaken by the wall clock in the end.

use std::fmt;

use crate::units::{SECOND, Span, Steady, UnixMicros};

/// How far the two clocks may seem to move against each other before it counts as a step. It is
/// also the most by which a reading can be off, so two readings differ by less than a tick.
pub const JITTER: i64 = 250;

/// How long a leap must last before it is believed.
pub const LEAP_PROBATION: i64 = 600 * SECOND;

/// Both clocks, read together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading {
    /// The wall clock, which tells the date, and which an administrator or NTP may step.
    pub wall: UnixMicros,
    /// The steady clock, which only counts elapsed time and cannot be set.
    pub steady: Steady,
}

impl Reading {
    /// Constant for as long as no one steps the wall clock.
    #[inline]
    fn skew(self) -> i64 {
        self.wall.0 - self.steady.0
    }
}

/// Something that the clock did, which is worth a line in the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClockEvent {
    /// The wall clock is this far behind ID time.
    Behind(Span),
    /// The wall clock leapt this far, and is not followed.
    Leap(Span),
    /// A leap of this size is now followed.
    LeapFollowed(Span),
}

impl fmt::Display for ClockEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Behind(by) => write!(
                f,
                "the clock is {by} behind earlier IDs; ID time runs at half speed until the clock catches up"
            ),
            Self::Leap(by) => write!(
                f,
                "the clock leapt {by} ahead; IDs follow it in ten minutes, or after snowflake_accept_clock()"
            ),
            Self::LeapFollowed(by) => write!(f, "IDs now follow the clock's leap of {by}"),
        }
    }
}

/// The mapping from clock readings to ID time. A copy stays right until the wall clock steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timeline {
    skew: i64,
    /// The part of the wall clock that is an untrusted leap, and when that was first seen.
    leap: i64,
    leap_seen: Steady,
    /// A point on the half-speed line.
    base: UnixMicros,
    base_at: Steady,
}

impl Timeline {
    /// A timeline that follows the wall clock from `reading` on.
    pub fn new(reading: Reading) -> Self {
        Self {
            skew: reading.skew(),
            leap: 0,
            leap_seen: reading.steady,
            base: UnixMicros(0),
            base_at: reading.steady,
        }
    }

    /// ID time at `reading`, or `None` if the wall clock has stepped.
    #[inline]
    pub fn at(&self, reading: Reading) -> Option<UnixMicros> {
        ((reading.skew() - self.skew).abs() <= JITTER).then(|| self.later_line(reading))
    }

    /// The size of the leap that is not being followed, or 0.
    pub fn untrusted_leap(&self) -> i64 {
        self.leap
    }

    /// Takes in whatever the wall clock has done, and returns ID time.
    ///
    /// `unused` is a time that no ID has reached. The half-speed line is held back to it, so a
    /// node that issues nothing does not run ahead. `reading` must be exact to half the jitter.
    pub fn follow(
        &mut self,
        reading: Reading,
        max_leap: i64,
        unused: UnixMicros,
        events: &mut Vec<ClockEvent>,
    ) -> UnixMicros {
        let step = reading.skew() - self.skew;
        if step.abs() > JITTER {
            self.take_step(reading, max_leap, events);
        } else if reading.steady.0 - self.leap_seen.0 >= LEAP_PROBATION {
            self.trust(events);
        }
        if self.half_speed_line(reading.steady) > unused {
            self.restart_at(unused, reading.steady);
        }
        let now = self.later_line(reading);
        let lead = now.since(reading.wall);
        // A lead under a millisecond is within every layout's tick.
        if step < -JITTER && lead >= 1000 {
            events.push(ClockEvent::Behind(Span(lead)));
        }
        now
    }

    /// Follows the leap, if there is one.
    pub fn trust(&mut self, events: &mut Vec<ClockEvent>) {
        if self.leap != 0 {
            events.push(ClockEvent::LeapFollowed(Span(self.leap)));
            self.leap = 0;
        }
    }

    /// Lets the half-speed line go on from `time`.
    pub fn restart_at(&mut self, time: UnixMicros, steady: Steady) {
        (self.base, self.base_at) = (time, steady);
    }

    /// Whether both have seen the same steps and trust the same leaps.
    pub fn has_same_clock(&self, other: &Self) -> bool {
        (self.skew, self.leap) == (other.skew, other.leap)
    }

    fn take_step(&mut self, reading: Reading, max_leap: i64, events: &mut Vec<ClockEvent>) {
        let unstepped = self.later_line(Reading {
            wall: UnixMicros(reading.steady.0 + self.skew),
            ..reading
        });
        self.restart_at(unstepped.plus(JITTER), reading.steady);
        self.skew = reading.skew();

        let ahead = reading.wall.since(unstepped);
        if ahead <= max_leap {
            self.leap = 0;
            return;
        }
        // A small correction of a clock that has leapt counts as the same leap, so its probation
        // does not start again.
        if self.leap == 0 || (ahead - self.leap).abs() > max_leap {
            self.leap_seen = reading.steady;
            events.push(ClockEvent::Leap(Span(ahead)));
        }
        self.leap = ahead;
    }

    #[inline]
    fn later_line(&self, reading: Reading) -> UnixMicros {
        let trusted = reading.wall.plus(-self.leap);
        trusted.max(self.half_speed_line(reading.steady))
    }

    #[inline]
    fn half_speed_line(&self, steady: Steady) -> UnixMicros {
        self.base.plus((steady.0 - self.base_at.0) / 2)
    }
}
