//! What `snowflake_status` shows. Reading it binds no number and issues no ID, and a problem is
//! returned as a value instead of being raised.

use std::io;
use std::sync::atomic::Ordering::Relaxed;

use snowid_core::bounds::Stored;
use snowid_core::error::{CopyError, HorizonError};
use snowid_core::ledger::{Ledger, Number, PermitRequest, Plan};
use snowid_core::timeline::Reading;
use snowid_core::units::Span;
use snowid_core::{Error, Layout, NodeId, Result, SECOND, Tick, UnixMicros};

use super::number::{check_among_citus_nodes, number, why_no_lease};
use crate::horizon::{self, Access, Sequences, file};
use crate::pg::clock;
use crate::pg::transaction;
use crate::shmem::{self, Shared};
use crate::{copies, settings};

/// For how long a failed write of the horizon is reported as a problem. If it were reported until
/// the next write, a health check could keep all clients away, so that no write came and the server
/// stayed unhealthy.
const FAILURE_SHOWN: i64 = 10 * SECOND;

/// How long a sync may take before it counts as a problem.
const SYNC_PATIENCE: i64 = SECOND;

/// The node as a call would find it now.
pub struct Status {
    /// Why a call would fail.
    pub problem: Option<Error>,
    /// The layout in force, if it is valid.
    pub layout: Option<Layout>,
    /// The node number, if there is one.
    pub node: Option<NodeId>,
    /// Whether this is a standby that has its primary's fixed number.
    pub shares_number: bool,
    /// A copy of the ledger, after that call.
    pub ledger: Ledger,
    /// The clocks.
    pub reading: Reading,
    /// The time that the call would put in its ID.
    pub id_time: UnixMicros,
    /// A value of `snowflake_horizon` that is not followed.
    pub pending_floor: Option<i64>,
}

impl Status {
    /// Simulates a call for an ID on a copy of the ledger.
    pub fn survey(shared: &Shared) -> Self {
        // The sequences are read before the ledger is copied. A value that this server wrote after
        // the copy was made would be mistaken for another server's.
        let sequences = Sequences::open(Access::Rehearse);
        let stamp = sequences.as_ref().ok().and_then(Sequences::stamp);
        let layout = shmem::layout().ok();
        let fixed = match layout.as_ref().map(number) {
            Some(Ok(Number::Fixed(node))) => Some(node),
            _ => None,
        };
        let on_standby = transaction::check_primary().err();
        let (as_copy, shares_number) = match (fixed, &on_standby) {
            (Some(node), None) => {
                let among_nodes = sequences
                    .as_ref()
                    .map_or(Ok(()), |it| check_among_citus_nodes(it, node));
                (
                    among_nodes
                        .and_then(|()| copies::check(shared, stamp, node))
                        .err(),
                    false,
                )
            }
            (Some(node), Some(_)) => (None, copies::shares_number(stamp, node) == Ok(true)),
            (None, _) => (None, false),
        };
        let stored = sequences.map(|sequences| sequences.read());
        let (mut ledger, reading) = shared.ledger(|ledger| (*ledger, clock::read_exactly()));
        let request = request(&mut ledger, stored);
        let problem = (request.clone())
            .and_then(|it| rehearse(shared, &mut ledger, reading, &it))
            .err();
        let id_time = ledger.now(reading, settings::limits(), &mut Vec::new());
        Self {
            problem: on_standby.or(as_copy).or(problem),
            layout,
            node: fixed.or(ledger.lease().map(|lease| lease.node)),
            shares_number,
            id_time,
            pending_floor: request
                .ok()
                .and_then(|it| ledger.pending_floor(&it, id_time)),
            ledger,
            reading,
        }
    }

    /// How long ago, in ID time, the tick of `id` began.
    pub fn age_of(&self, id: i64) -> Option<i64> {
        let layout = self.layout?;
        let made = layout.start_of(Tick(id >> layout.time_shift()));
        Some(self.id_time.since(made).max(0))
    }
}

/// Fails if IDs could not be issued in `layout` from now on.
pub fn rehearse_layout(shared: &Shared, layout: Layout) -> Result<()> {
    layout.check_issuable()?;
    let stored = Sequences::open(Access::Read)?.read();
    let (mut ledger, reading) = shared.ledger(|ledger| (*ledger, clock::read_exactly()));
    if let Some(in_use) = ledger.layout().filter(|&in_use| in_use != layout) {
        return Err(CopyError::LayoutInUse(in_use.name()).into());
    }
    inherit(&mut ledger)?;
    let request = PermitRequest {
        layout,
        number: horizon::any_number(&layout)?,
        stored,
        above: None,
        limits: settings::limits(),
    };
    ledger.plan(&request, reading, &mut Vec::new()).map(drop)
}

fn inherit(ledger: &mut Ledger) -> Result<()> {
    if !ledger.has_inherited() {
        horizon::inherit(ledger, file::read()?);
    }
    Ok(())
}

fn request(ledger: &mut Ledger, stored: Result<Stored>) -> Result<PermitRequest> {
    let request = horizon::request(number)?;
    inherit(ledger)?;
    Ok(PermitRequest {
        stored: stored?,
        ..request
    })
}

fn rehearse(
    shared: &Shared,
    ledger: &mut Ledger,
    reading: Reading,
    request: &PermitRequest,
) -> Result<()> {
    let plan = ledger.plan(request, reading, &mut Vec::new())?;
    let lacks_lease = matches!(request.number, Number::Leased(_)) && ledger.lease().is_none();
    if lacks_lease || matches!(plan, Plan::NoLease) {
        return Err(why_no_lease());
    }
    let counters = &shared.counters;
    let pending = counters.horizon_pending.load(Relaxed);
    if pending != 0 && reading.steady.0 - pending > SYNC_PATIENCE {
        return Err(HorizonError::Stalled(Span(reading.steady.0 - pending)).into());
    }
    let age = reading.steady.0 - counters.horizon_tried.load(Relaxed);
    match counters.horizon_errno.load(Relaxed) {
        errno if errno != 0 && age < FAILURE_SHOWN => {
            Err(file::error("write", &io::Error::from_raw_os_error(errno)))
        }
        _ => Ok(()),
    }
}
