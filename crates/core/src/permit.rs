//! A backend's own right to issue, which the issuing path checks with no shared lock.

use crate::layout::Layout;
use crate::timeline::{Reading, Timeline};
use crate::units::{NodeId, Steady, UnixMicros};

/// A copy of all that a backend needs from the ledger, good for less than a second.
#[derive(Clone, Copy, Debug)]
pub struct Permit {
    /// The layout in force.
    pub layout: Layout,
    /// The number to issue under.
    pub node: NodeId,
    /// The backend's copy of ID time, which is already above every floor.
    pub(crate) timeline: Timeline,
    /// The ID time at which the permit ends. It is at or below the horizon file, this database's
    /// sequence and the lease's ceiling.
    pub(crate) until: UnixMicros,
    /// The end of the lease.
    pub(crate) expires: Steady,
    pub(crate) generation: u64,
}

impl Permit {
    /// Makes this permit cover no time at all.
    pub fn void(&mut self) {
        self.until = UnixMicros(i64::MIN);
    }

    /// ID time at `reading`, if this permit covers it. `generation` is the ledger's.
    #[inline]
    pub fn time_at(&self, reading: Reading, generation: u64) -> Option<UnixMicros> {
        let now = self.timeline.at(reading)?;
        let covered =
            generation == self.generation && now < self.until && reading.steady < self.expires;
        covered.then_some(now)
    }
}
