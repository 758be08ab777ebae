//! Floors: times that new IDs must be at or after, because earlier IDs lie below them.

use crate::error::{ClockError, Origin, Result};
use crate::layout::Layout;
use crate::timeline::JITTER;
use crate::units::{Tick, UnixMicros};

/// The earliest ID time at which every new ID is above some earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Floor {
    pub time: UnixMicros,
    pub origin: Origin,
}

impl Floor {
    /// The floor above the ID `value`, whatever layout made it.
    pub fn above_id(value: i64, origin: Origin, layout: &Layout) -> Result<Self> {
        Self::after_tick(Tick(value >> layout.time_shift()), origin, layout)
    }

    /// The floor above every ID of `tick`.
    pub fn after_tick(tick: Tick, origin: Origin, layout: &Layout) -> Result<Self> {
        if tick >= layout.last_tick() {
            let layout = layout.name();
            return Err(ClockError::FloorBeyondLayout { origin, layout }.into());
        }
        // The margin allows for jitter: once one reading of the clock has passed it, no later
        // reading can fall back into `tick`.
        let time = layout.start_of(Tick(tick.0 + 1)).plus(2 * JITTER);
        Ok(Self { time, origin })
    }

    /// This floor, or the one above the tick of `time` if that is higher.
    pub fn or_after(self, time: Option<UnixMicros>, layout: &Layout) -> Self {
        let other =
            time.and_then(|time| Self::after_tick(layout.tick_at(time), self.origin, layout).ok());
        other.map_or(self, |other| self.max(other))
    }
}
