//! The slow path: asks the ledger for a permit, and first waits or writes the horizon if the ledger
//! says so.

use snowid_core::error::{LayoutError, NodeError};
use snowid_core::ledger::{Number, PermitRequest, Plan};
use snowid_core::permit::Permit;
use snowid_core::{Error, Layout, Result, SECOND, UnixMicros};

use super::number::{check_among_citus_nodes, number, why_no_lease};
use super::waiter::Waiter;
use crate::copies;
use crate::horizon::{self, Access, Sequences, any_number, request, stored_request};
use crate::pg::clock;
use crate::pg::freshness::Freshness;
use crate::pg::transaction;
use crate::shmem::{self, Shared, Topic};

/// How long a call waits for the lease worker.
const LEASE_PATIENCE: i64 = 2 * SECOND;

/// A new permit for this backend.
pub fn obtain() -> Result<Permit> {
    negotiate(number, None)
}

/// Makes every later ID of this node greater than `id`, durably.
pub fn advance(id: i64) -> Result<()> {
    if id < 0 {
        return Err(LayoutError::NegativeId(id).into());
    }
    negotiate(any_number, Some(id))?;
    shmem::restart_memory().note_issued(id);
    // Other backends may still use runs that they reserved below the floor. Wait until those have
    // expired.
    clock::nap(Freshness::LONGEST);
    Ok(())
}

/// Follows a leap of the clock, and allows the floors that were too far ahead.
pub fn accept_clock() -> Result<()> {
    transaction::check_writable()?;
    let shared = shmem::attach()?;
    let request = stored_request(shared, Access::Write)?;
    let pending =
        shared.with_clock(|ledger, reading, _, events| ledger.accept(&request, reading, events))?;
    pending.map_or(Ok(()), advance)
}

/// The layout, now fixed, and ID time above the file's floor. It needs no database.
pub fn id_time() -> Result<(Layout, UnixMicros)> {
    let shared = shmem::attach()?;
    horizon::load(shared)?;
    let request = request(any_number)?;
    shared.with_clock(|ledger, reading, _, events| ledger.id_time(&request, reading, events))
}

fn negotiate(number: fn(&Layout) -> Result<Number>, above: Option<i64>) -> Result<Permit> {
    transaction::check_writable()?;
    let shared = shmem::attach()?;
    let mut waiter = Waiter::new(shared);
    let mut lease_deadline = None;
    let mut pause = 0;
    loop {
        clock::nap(0);
        let request = request(number)?;
        horizon::load(shared)?;
        let sequences = Sequences::open(Access::Write)?;
        if let (Number::Fixed(node), None) = (request.number, above) {
            check_among_citus_nodes(&sequences, node)?;
            copies::claim(shared, &sequences, node)?;
        }
        let request = PermitRequest {
            stored: sequences.read(),
            above,
            ..request
        };
        match plan(shared, &request) {
            Ok(Plan::Ready(permit)) => return Ok(permit),
            Ok(Plan::Extend(_)) if horizon::extend(shared, &sequences, &request)? => {}
            Ok(Plan::Extend(Some(meanwhile))) => return Ok(meanwhile),
            // Another backend is writing a bound, which takes anything from microseconds to a sync.
            Ok(Plan::Extend(None)) => {
                pause = (pause + pause / 4 + 20).min(SECOND);
                clock::nap(pause);
            }
            Ok(Plan::Wait(micros)) => waiter.nap(micros),
            // After `snowid.node_id` changes, a backend can see the new number before the worker
            // has leased it, so that error gets the same wait as a missing lease.
            plan @ (Ok(Plan::NoLease) | Err(Error::Node(NodeError::NotLeased { .. }))) => {
                let now = clock::read().steady.0;
                if now >= *lease_deadline.get_or_insert(now + LEASE_PATIENCE) {
                    return Err(plan.err().unwrap_or_else(why_no_lease));
                }
                shared.mailbox.wake_worker();
                waiter.nap(SECOND);
            }
            Err(error) => return Err(error),
        }
    }
}

/// Asks the ledger, and logs a floor that it does not follow.
fn plan(shared: &Shared, request: &PermitRequest) -> Result<Plan> {
    let (plan, pending) = shared.with_clock(|ledger, reading, limits, events| {
        let plan = ledger.plan(request, reading, events);
        let now = ledger.now(reading, limits, events);
        (plan, ledger.pending_floor(request, now))
    });
    if let Some(value) = pending.filter(|_| shared.may_log(Topic::PendingFloor)) {
        pgrx::log!(
            "snowid: sequence snowflake_horizon was set to {value}, which new IDs are not above; \
             run snowflake_accept_clock() to go above it, or setval('snowflake_horizon', 0) to discard it"
        );
    }
    plan
}
