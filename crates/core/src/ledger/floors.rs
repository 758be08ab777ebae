//! How ID time gets above a floor. The caller waits for a near floor, ID time jumps to a further
//! one, and a floor that is too far ahead is refused until a user accepts it.

use super::{Ledger, PermitRequest};
use crate::bounds::{Inheritance, STEP, reach, time_of};
use crate::error::{ClockError, Origin, Result};
use crate::floor::Floor;
use crate::layout::Layout;
use crate::timeline::{ClockEvent, Reading};
use crate::units::{SECOND, Span, Tick, UnixMicros};

/// For how long after a floor was refused `snowflake_accept_clock()`, which takes no argument,
/// still accepts it.
const REFUSAL_KEPT: i64 = 600 * SECOND;

impl Ledger {
    /// Does the work of `snowflake_accept_clock()`: follows a leap of the clock, and allows the
    /// floors of `request` and one that was just refused. Returns the pending floor, which is
    /// allowed too, for the caller to advance to.
    pub fn accept(
        &mut self,
        request: &PermitRequest,
        reading: Reading,
        events: &mut Vec<ClockEvent>,
    ) -> Result<Option<i64>> {
        let now = self.now(reading, request.limits, events);
        self.timeline.trust(events);
        self.generation += 1;
        let pending = self.pending_floor(request, now);
        let mut floors = self.floors(request, reading)?;
        if let Some(value) = pending {
            floors.push(Floor::above_id(value, Origin::Sequence, &request.layout)?);
        }
        let floors = floors.into_iter().map(|floor| floor.time);
        let refused = (self.refused.take())
            .and_then(|(time, at)| (reading.steady.0 - at.0 < REFUSAL_KEPT).then_some(time));
        self.accepted = floors.chain(refused).fold(self.accepted, UnixMicros::max);
        Ok(pending)
    }

    /// A value above ID time `now` that someone gave the sequence `snowflake_horizon`. New IDs do
    /// not go above it until a user accepts it.
    pub fn pending_floor(&self, request: &PermitRequest, now: UnixMicros) -> Option<i64> {
        let PermitRequest { stored, layout, .. } = request;
        let is_pending = stored.dumped > self.bounds.near_in(stored)
            && self.bounds.is_foreign(stored.dumped, layout)
            && time_of(stored.dumped, layout) >= layout.start_of(layout.tick_at(now));
        is_pending.then_some(stored.dumped)
    }

    /// Raises ID time over each floor that is not worth waiting for. Returns ID time, and the
    /// microseconds to wait for a floor that is.
    pub(super) fn pass_floors(
        &mut self,
        request: &PermitRequest,
        reading: Reading,
        events: &mut Vec<ClockEvent>,
    ) -> Result<(UnixMicros, i64)> {
        let mut now = self.now(reading, request.limits, events);
        let floors = self.floors(request, reading)?;
        if self.untrusted_leap() != 0 && self.bears_out_leap(request, &floors, now, reading.wall) {
            self.timeline.trust(events);
            self.generation += 1;
            now = self.now(reading, request.limits, events);
        }
        for floor in floors {
            let gap = floor.time.since(now);
            let is_near = gap <= STEP + 3000 * request.layout.tick_ms();
            if gap > 0 {
                // Waiting keeps the time in IDs true to the clock. That is no gain if ID time is
                // ahead of the clock already.
                if is_near && now <= reading.wall {
                    return Ok((now, gap));
                }
                self.check_jump(floor, now, reading, request)?;
                if !is_near {
                    events.push(ClockEvent::Behind(Span(floor.time.since(reading.wall))));
                }
                now = floor.time;
                self.timeline.restart_at(now, reading.steady);
                self.generation += 1;
            }
            self.passed = self.passed.max(floor.time);
        }
        Ok((now, 0))
    }

    /// The file's floor, then the highest of the others.
    fn floors(&self, request: &PermitRequest, reading: Reading) -> Result<Vec<Floor>> {
        let PermitRequest { layout, stored, .. } = request;
        let mut floors = Vec::from_iter(self.inherited_floor(layout)?);
        let near = self.bounds.near_in(stored);
        if self.bounds.is_foreign(near, layout) {
            let wall = reading.wall.plus(-self.untrusted_leap());
            let lost = reach(stored.catch_up, wall).filter(|_| stored.private == near);
            floors.push(Floor::above_id(near, Origin::Sequence, layout)?.or_after(lost, layout));
        }
        if let Some(id) = request.above {
            floors.push(Floor::above_id(id, Origin::Advance, layout)?);
        }
        if let Some(lease) = self.lease {
            floors.push(Floor::after_tick(
                layout.tick_at(lease.floor),
                Origin::Lease,
                layout,
            )?);
        }
        let (mut own, others): (Vec<Floor>, Vec<Floor>) =
            (floors.iter()).partition(|floor| floor.origin == Origin::File);
        own.extend(others.into_iter().max());
        Ok(own)
    }

    fn inherited_floor(&self, layout: &Layout) -> Result<Option<Floor>> {
        let floor = |it: Inheritance| match it.file.is_in(layout) {
            true => Ok(Floor::above_id(it.bound, Origin::File, layout)?.or_after(it.reach, layout)),
            false => Floor::above_id(it.bound, Origin::OtherLayout, layout),
        };
        self.bounds.inherited.flatten().map(floor).transpose()
    }

    /// Refuses a floor that is too far ahead. A floor that a role can set is measured from the wall
    /// clock. Were it measured from ID time, repeated calls could each push ID time ahead by the
    /// whole limit.
    fn check_jump(
        &mut self,
        floor: Floor,
        now: UnixMicros,
        reading: Reading,
        request: &PermitRequest,
    ) -> Result<()> {
        let (Floor { time, origin }, leap) = (floor, request.limits.leap);
        let wall = self.moment(now, reading).wall;
        let from = match origin {
            Origin::File => return Ok(()),
            Origin::Lease | Origin::OtherLayout => now,
            Origin::Advance => wall,
            // If this server's own file is that far ahead too, the clock says nothing of whether
            // the sequence is right, so the sequence is measured from the file.
            Origin::Sequence => (self.inherited_floor(&request.layout)?)
                .filter(|file| file.origin == Origin::File && file.time.since(wall) > leap)
                .map_or(wall, |file| file.time),
        };
        if time.since(from) <= leap || time <= self.accepted {
            return Ok(());
        }
        self.refused = Some((time, reading.steady));
        Err(ClockError::FloorTooFar { origin, time, from }.into())
    }

    /// Whether a leap to `wall` was the correction of a slow clock. It was if no ID could be issued
    /// without following it: either ID time is before the epoch, or it is far behind a floor from
    /// another server that agrees with `wall`.
    fn bears_out_leap(
        &self,
        request: &PermitRequest,
        floors: &[Floor],
        now: UnixMicros,
        wall: UnixMicros,
    ) -> bool {
        let own = floors.iter().filter(|floor| floor.origin == Origin::File);
        let now = own.fold(now, |now, floor| now.max(floor.time));
        let epoch = request.layout.start_of(Tick(0));
        let agrees = |floor: &Floor| {
            matches!(floor.origin, Origin::Sequence | Origin::Lease)
                && floor.time.since(now) > self.max_leap
                && floor.time.since(wall).abs() <= self.max_leap
        };
        (now < epoch && epoch <= wall) || floors.iter().any(agrees)
    }
}
