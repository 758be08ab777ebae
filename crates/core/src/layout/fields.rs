//! From an ID to its fields and back, and from times to the IDs that bound them.

use std::ops::RangeInclusive;

use super::{Field, Layout, LayoutError, Result};
use crate::{Tick, UnixMicros};

/// The value at which arithmetic on instants saturates, which therefore also stands for infinity.
/// No ID has this time.
const END_OF_TIME: UnixMicros = UnixMicros(i64::MAX);

/// A value below this is a serial key, unless the layout's first hour ends sooner.
const SERIAL_KEYS: i128 = 1 << 40;
const HOUR_MS: i64 = 3_600_000;

/// The fields of an ID.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decoded {
    /// The start of the ID's tick.
    pub created_at: UnixMicros,
    /// 0 in a layout that has no such field, as are the next two.
    pub node: i32,
    /// The slot of the node.
    pub worker: i32,
    /// The count within the tick.
    pub sequence: i32,
}

impl Layout {
    /// The greatest ID that fits.
    #[inline]
    pub fn last_id(&self) -> i64 {
        i64::MAX >> (super::MAX_BITS - self.bits())
    }

    /// The least value that a server takes for an ID. Those from 0 up to it are serial keys.
    pub fn least_id(&self) -> i64 {
        (i128::from(HOUR_MS / self.tick_ms) << self.time.shift).min(SERIAL_KEYS) as i64
    }

    /// The first tick that holds no serial key, and so the first in which a server issues.
    pub fn first_tick(&self) -> Tick {
        Tick(((self.least_id() - 1) >> self.time.shift) + 1)
    }

    /// Splits `id` as a server does in its own layout, where a serial key has no fields.
    #[inline]
    pub fn decode_unless_serial(&self, id: i64) -> Result<Option<Decoded>> {
        // The first test spares nearly every ID a division.
        let is_serial = (0..SERIAL_KEYS).contains(&id.into()) && id < self.least_id();
        (!is_serial).then(|| self.decode(id)).transpose()
    }

    /// Splits `id`, which must fit the layout.
    #[inline]
    pub fn decode(&self, id: i64) -> Result<Decoded> {
        if id < 0 {
            return Err(LayoutError::NegativeId(id));
        }
        if id > self.last_id() {
            return Err(LayoutError::IdTooWide(*self, id));
        }
        let created_at = self.start_of(Tick(self.time.read(id)));
        if created_at == END_OF_TIME {
            return Err(LayoutError::IdTooLate(*self, id));
        }
        // These fields have at most 31 bits, so the casts lose nothing.
        Ok(Decoded {
            created_at,
            node: self.node.read(id) as i32,
            worker: self.worker.read(id) as i32,
            sequence: self.sequence.read(id) as i32,
        })
    }

    /// The ID with these fields, each of which must fit. The time is rounded down to its tick.
    pub fn encode(&self, fields: Decoded) -> Result<i64> {
        let tick = self.tick_at(fields.created_at);
        if tick.0 < 0 || tick > self.last_tick() || fields.created_at == END_OF_TIME {
            return Err(LayoutError::TimeOutOfRange(*self, fields.created_at));
        }
        Ok(self.compose(
            tick,
            self.node(fields.node.into())?,
            self.fit(Field::Worker, fields.worker.into())?,
            self.fit(Field::Sequence, fields.sequence.into())?,
        ))
    }

    /// The least ID whose time is `time` or later. Where there is none, the number after the last
    /// ID, or the last ID itself if that is `i64::MAX`.
    pub fn min_id(&self, time: UnixMicros) -> i64 {
        let ids = self.ids_during(time..=END_OF_TIME);
        if ids.is_empty() {
            self.last_id().saturating_add(1)
        } else {
            *ids.start()
        }
    }

    /// Exactly the IDs whose time lies in `times`.
    ///
    /// Both ends are inclusive, because there is no number after `i64::MAX`. For the same reason
    /// "no ID" cannot be a lower bound alone: it is an empty range.
    pub fn ids_during(&self, times: RangeInclusive<UnixMicros>) -> RangeInclusive<i64> {
        let first = (self.tick_at(times.start().plus(-1)).0 + 1).max(0);
        let last = self.tick_at(*times.end()).min(self.last_tick()).0;
        if first > last {
            return RangeInclusive::new(0, -1);
        }
        let shift = self.time.shift;
        first << shift..=last << shift | ((1 << shift) - 1)
    }
}
