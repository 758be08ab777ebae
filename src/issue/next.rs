//! The issuing path, and the state that one backend keeps for it.
//!
//! Most calls take the next ID of a reserved run, and touch nothing else. The rest read the clocks,
//! check the permit and reserve a run. Only a call with no valid permit goes on to `permit`.

#[allow(unsafe_code)]
mod discard;

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use parking_lot::Mutex;
use snowid_core::error::{CitusError, ServerError};
use snowid_core::generator::{Generator, Outcome};
use snowid_core::permit::Permit;
use snowid_core::route::{self, Route};
use snowid_core::{Result, Tick};

use super::waiter::Waiter;
use super::{permit, slot};
use crate::pg::citus;
use crate::pg::clock;
use crate::pg::error::OrRaise;
use crate::pg::freshness::{self, Freshness};
use crate::pg::permit_flags::{HAS_PERMIT, RUN_END};
use crate::pg::transaction;
use crate::settled;
use crate::shmem::{self, Shared};

// One thread uses these. They are atomics so that the usual call needs no lock.
/// One more than the last ID, or 0 before the first.
static NEXT: AtomicI64 = AtomicI64::new(0);
/// What `NEXT` was when the session's sequences were last discarded. `NEXT` only rises.
static DISCARDED: AtomicI64 = AtomicI64::new(0);
/// A count of shards that the layout has allowed.
static SHARDS: AtomicI64 = AtomicI64::new(1);
/// The timer of the reserved run. It runs out before the run's tick ends.
static RUN: Freshness = Freshness::new();

/// Never held across a call that can raise a Postgres error.
static STATE: Mutex<Option<State>> = Mutex::new(None);

struct State {
    permit: Permit,
    generator: Generator,
    /// The end of the reserved run.
    run_end: i64,
}

enum Attempt {
    Issued(i64),
    Sleep(i64),
    NeedsPermit,
}

/// The next ID, if it is reserved already. This cannot fail.
#[inline]
pub fn reserved_id() -> Option<i64> {
    take(NEXT.load(Relaxed))
}

/// The same for the next ID whose remainder by `shards` is that of `shard_key`.
#[inline]
pub fn reserved_routed_id(shard_key: i64, shards: i64) -> Option<i64> {
    if shards != SHARDS.load(Relaxed) || shard_key < 0 {
        return None;
    }
    let next = NEXT.load(Relaxed);
    take(next + route::skip(next, shard_key, shards))
}

/// Takes `id`, if it is in a run that is still good.
#[inline]
fn take(id: i64) -> Option<i64> {
    let is_good = id < RUN_END.load(Relaxed) && RUN.is_fresh() && !transaction::is_read_only();
    is_good.then(|| {
        NEXT.store(id + 1, Relaxed);
        id
    })
}

/// The last ID that this backend issued, unless `DISCARD` has come since.
pub fn last_id() -> Result<i64> {
    if citus::is_running_a_task() {
        return Err(CitusError::CurrentIdOnWorker.into());
    }
    match NEXT.load(Relaxed) {
        next if next == DISCARDED.load(Relaxed) => Err(ServerError::NoCurrentId.into()),
        next => Ok(next - 1),
    }
}

/// The next ID, whatever that takes. `routing` is a shard key and the number of shards.
pub fn next_id(routing: Option<(i64, i64)>) -> i64 {
    let shared = shmem::attach().or_raise();
    let mut waiter = Waiter::new(shared);
    loop {
        match attempt(shared, routing).or_raise() {
            Attempt::Issued(id) => return id,
            Attempt::Sleep(micros) => waiter.nap(micros),
            Attempt::NeedsPermit => renew(shared).or_raise(),
        }
    }
}

#[inline]
fn attempt(shared: &Shared, routing: Option<(i64, i64)>) -> Result<Attempt> {
    let mut state = STATE.lock();
    let may_issue = HAS_PERMIT.load(Relaxed) && !transaction::is_read_only();
    let Some(State {
        permit,
        generator,
        run_end,
    }) = state.as_mut().filter(|_| may_issue)
    else {
        return Ok(Attempt::NeedsPermit);
    };
    let layout = &permit.layout;
    let route = routing.map(|(key, shards)| Route::new(key, shards, layout));
    let route = route.transpose()?;

    let started = freshness::cycles();
    let Some(now) = permit.time_at(clock::read(), shared.generation()) else {
        return Ok(Attempt::NeedsPermit);
    };
    let tick = layout.tick_at(now);
    let rest_of_tick = layout.start_of(Tick(tick.0 + 1)).since(now);
    let first_of_tick = tick.0 << layout.time_shift();
    if !settled::announce(shared, first_of_tick) {
        return Ok(Attempt::Sleep(0));
    }

    let next = NEXT.load(Relaxed);
    let mut id = next + route.map_or(0, |route| route.skip_from(next) as i64);
    if id >= *run_end || tick != generator.tick() {
        *run_end = 0;
        RUN_END.store(0, Relaxed);
        (id, *run_end) =
            match generator.reserve(layout, permit.node, now, shared.slots(layout), route) {
                Outcome::Run(run) => (run.start, run.end),
                Outcome::NextTick => return Ok(Attempt::Sleep(rest_of_tick)),
                Outcome::Late => return Ok(Attempt::Sleep(0)),
            };
        shmem::restart_memory().note_issued(first_of_tick + (1 << layout.time_shift()) - 1);
    }
    if let Some((_, shards)) = routing {
        SHARDS.store(shards, Relaxed);
    }
    NEXT.store(id + 1, Relaxed);
    RUN_END.store(*run_end, Relaxed);
    RUN.start(started, rest_of_tick);
    Ok(Attempt::Issued(id))
}

#[cold]
fn renew(shared: &Shared) -> Result<()> {
    // The old permit is voided first, so that an error below leaves the backend with no permit. A
    // callback that fires while the new permit is fetched clears the flag, and so voids the new
    // permit too.
    RUN_END.store(0, Relaxed);
    if let Some(state) = STATE.lock().as_mut() {
        state.permit.void();
    }
    HAS_PERMIT.store(true, Relaxed);
    settled::watch_transactions(shared);
    discard::watch(|| DISCARDED.store(NEXT.load(Relaxed), Relaxed));
    shmem::restart_memory();
    let permit = permit::obtain()?;
    let home = slot::home_slot(shared, shared.slots(&permit.layout));

    let mut state = STATE.lock();
    let generator = match state.take() {
        Some(state) => state.generator,
        None => Generator::new(home, shmem::random()),
    };
    *state = Some(State {
        permit,
        generator,
        run_end: 0,
    });
    Ok(())
}
