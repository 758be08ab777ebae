//! The ledger holds what a node knows of time, floors, its bounds and its lease. From that it
//! grants permits, which let a backend issue IDs for a short while.
//!
//! The ledger is plain data in shared memory, changed under one short lock. It does no I/O: it
//! tells its caller what to wait for or to write, and is asked again.

mod floors;
mod request;
mod writes;

pub use request::{Limits, Number, PermitRequest, Plan};

use crate::bounds::{Bounds, Moment, STEP, early, time_of};
use crate::error::{ClockError, NodeError, Result};
use crate::layout::Layout;
use crate::lease::Lease;
use crate::permit::Permit;
use crate::timeline::{ClockEvent, JITTER, Reading, Timeline};
use crate::units::{SECOND, Span, Steady, Tick, UnixMicros};

/// The default of `snowid.max_clock_leap`.
pub const DEFAULT_LEAP: i64 = 86_400 * SECOND;
/// How long a backend goes on with what is left of a bound, while another moves it.
const GRACE: i64 = STEP / 100;

/// The state that a node's backends share.
#[derive(Clone, Copy, Debug)]
pub struct Ledger {
    layout: Option<Layout>,
    timeline: Timeline,
    /// The server's own `snowid.max_clock_leap`, by which steps of the clock are judged.
    max_leap: i64,
    /// A permit of another generation is void.
    generation: u64,
    bounds: Bounds,
    /// The highest floor that ID time has passed.
    passed: UnixMicros,
    /// The floor that was last refused, and when.
    refused: Option<(UnixMicros, Steady)>,
    accepted: UnixMicros,
    lease: Option<Lease>,
}

impl Ledger {
    /// The ledger of a server that has issued nothing since it started.
    pub fn new(reading: Reading, limits: Limits, random: u64) -> Self {
        Self {
            layout: None,
            timeline: Timeline::new(reading),
            max_leap: limits.server_leap.unwrap_or(DEFAULT_LEAP),
            generation: 0,
            bounds: Bounds::new(random),
            passed: UnixMicros(0),
            refused: None,
            accepted: UnixMicros(0),
            lease: None,
        }
    }

    /// The layout, once its first use has fixed it.
    pub fn layout(&self) -> Option<Layout> {
        self.layout
    }

    /// Changes whenever permits must be asked for again.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// A time after that of every ID issued or permitted since the server started.
    pub fn horizon(&self) -> UnixMicros {
        self.bounds.near
    }

    /// The size of the leap that ID time is not following, or 0.
    pub fn untrusted_leap(&self) -> i64 {
        self.timeline.untrusted_leap()
    }

    /// The lease.
    pub fn lease(&self) -> Option<Lease> {
        self.lease
    }

    /// Replaces the lease. Every permit is void from here on.
    pub fn set_lease(&mut self, lease: Option<Lease>) {
        self.lease = lease;
        self.generation += 1;
    }

    /// ID time now, having taken in what the clock did.
    pub fn now(
        &mut self,
        reading: Reading,
        limits: Limits,
        events: &mut Vec<ClockEvent>,
    ) -> UnixMicros {
        self.max_leap = limits.server_leap.unwrap_or(self.max_leap);
        let before = self.timeline;
        let unused = self.horizon().max(self.passed);
        let now = self.timeline.follow(reading, self.max_leap, unused, events);
        if !self.timeline.has_same_clock(&before) {
            self.generation += 1;
        }
        now
    }

    /// Says what a backend must do to issue. The first request to pass its floors fixes the layout.
    pub fn plan(
        &mut self,
        request: &PermitRequest,
        reading: Reading,
        events: &mut Vec<ClockEvent>,
    ) -> Result<Plan> {
        if self.layout.is_some_and(|fixed| fixed != request.layout) || !self.has_inherited() {
            return Ok(Plan::Wait(0));
        }
        let (now, wait) = self.pass_floors(request, reading, events)?;
        if wait > 0 {
            return Ok(Plan::Wait(wait));
        }
        let lead = now.since(reading.wall);
        if lead > request.limits.rollback {
            return Err(ClockError::Behind(Span(lead)).into());
        }
        self.fix(request.layout, now)?;
        self.bounds.limit_lead(request.limits.rollback);
        self.permit(request, now, reading)
    }

    /// The ID time at which the node can next issue, lease aside. Fixes the layout.
    pub fn id_time(
        &mut self,
        request: &PermitRequest,
        reading: Reading,
        events: &mut Vec<ClockEvent>,
    ) -> Result<(Layout, UnixMicros)> {
        let layout = self.layout.unwrap_or(request.layout);
        let (now, wait) =
            self.pass_floors(&PermitRequest { layout, ..*request }, reading, events)?;
        self.fix(layout, now)?;
        Ok((layout, now.plus(wait)))
    }

    /// A lower bound on every ID that the request's database issues from now on, even after a crash
    /// or a failover. Only a call that has already read the clock can still get a lower ID. The
    /// bound is 0 if that database has never issued.
    pub fn fence(
        &mut self,
        request: &PermitRequest,
        reading: Reading,
        events: &mut Vec<ClockEvent>,
    ) -> Result<i64> {
        let layout = self.layout.unwrap_or(request.layout);
        let (now, _) = self.pass_floors(&PermitRequest { layout, ..*request }, reading, events)?;
        let near = self.bounds.near_in(&request.stored);
        let covered = match self.bounds.inherited.flatten() {
            Some(earlier) if self.bounds.is_inherited(near, &layout) => {
                near.min(earlier.bound.saturating_add(1))
            }
            _ => near,
        };
        let time = time_of(covered, &layout).min(now.plus(-2 * JITTER));
        self.passed = self.passed.max(time);
        Ok(layout.tick_at(time).0.max(0) << layout.time_shift())
    }

    fn moment(&self, now: UnixMicros, reading: Reading) -> Moment {
        let wall = reading.wall.plus(-self.untrusted_leap());
        Moment { now, wall }
    }

    /// Makes `layout` the layout in force, if IDs can be issued in it at the time `now`. No ID is
    /// issued in its last tick, because a bound above the IDs of that tick would not fit.
    fn fix(&mut self, layout: Layout, now: UnixMicros) -> Result<()> {
        let (epoch, end) = (
            layout.start_of(Tick(0)),
            layout.start_of(layout.last_tick()),
        );
        if now < epoch {
            return Err(ClockError::BeforeEpoch { now, epoch }.into());
        }
        let first = layout.start_of(layout.first_tick());
        if now < first {
            return Err(ClockError::NearEpoch { now, first }.into());
        }
        if now >= end {
            return Err(ClockError::LayoutRanOut { now, end }.into());
        }
        if self.layout.replace(layout).is_none() {
            self.generation += 1;
        }
        Ok(())
    }

    fn permit(&self, request: &PermitRequest, now: UnixMicros, reading: Reading) -> Result<Plan> {
        let layout = request.layout;
        let (node, ceiling, expires) = match (request.number, self.lease) {
            (Number::Fixed(node), _) => (node, UnixMicros(i64::MAX), Steady(i64::MAX)),
            (Number::Leased(_), None) => return Ok(Plan::NoLease),
            (Number::Leased(Some(own)), Some(lease)) if own != lease.node => {
                let (own, leased) = (own.get(), lease.node.get());
                return Err(NodeError::NotLeased { own, leased }.into());
            }
            (Number::Leased(_), Some(lease)) => {
                let ceiling = layout.start_of(layout.tick_at(lease.ceiling));
                (lease.node, ceiling, lease.expires)
            }
        };
        if now >= ceiling || reading.steady >= expires {
            return Ok(Plan::NoLease);
        }
        let permit = |until: UnixMicros| Permit {
            layout,
            node,
            timeline: self.timeline,
            until: until.min(ceiling),
            expires,
            generation: self.generation,
        };
        let at = self.moment(now, reading);
        Ok(match self.bounds.cover(&request.stored, &layout, at) {
            Some(bound) if now < early(bound) => Plan::Ready(permit(early(bound))),
            Some(bound) if bound == layout.start_of(layout.last_tick()) => {
                Plan::Ready(permit(bound))
            }
            Some(bound) if now < bound => Plan::Extend(Some(permit(bound.min(now.plus(GRACE))))),
            _ => Plan::Extend(None),
        })
    }
}
