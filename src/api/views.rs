//! The rows behind `snowflake_worker_id_t` and `snowflake_status`.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use pgrx::datum::TimestampWithTimeZone;
use pgrx::iter::TableIterator;
use pgrx::{name, pg_extern, pg_sys};
use snowid_core::{Error, SECOND, UnixMicros};

use crate::issue::{Status, lease_problem, node_source};
use crate::pg::error::OrRaise;
use crate::pg::rights::{self, Guarded};
use crate::pg::{clock, text};
use crate::settings;
use crate::settled::{Cause, laggard};
use crate::shmem::{self, Counters};

/// NULL for a time that `timestamptz` cannot hold.
fn timestamptz(time: UnixMicros) -> Option<TimestampWithTimeZone> {
    clock::to_timestamptz(time).try_into().ok()
}

fn seconds(micros: i64) -> f64 {
    micros as f64 / SECOND as f64
}

fn sentence(error: &Error) -> Vec<u8> {
    let words = error.report();
    text::escape_unless_utf8(&format!(
        "{}. {} {}",
        words.message, words.detail, words.hint
    ))
    .into_bytes()
}

#[pg_extern]
#[allow(
    clippy::type_complexity,
    reason = "pgrx reads the columns from the signature"
)]
fn snowflake_slots() -> TableIterator<
    'static,
    (
        name!(id, i64),
        name!(worker, i32),
        name!(pid, i32),
        name!(creation_date, Option<TimestampWithTimeZone>),
        name!(last_update_date, Option<TimestampWithTimeZone>),
    ),
> {
    let (shared, layout) = (shmem::attach().or_raise(), shmem::layout().ok());
    let rows = (0..)
        .zip(shared.all_slots())
        .filter_map(move |(worker, slot)| {
            let owner = slot.owner()?;
            let used = layout.and_then(|it| Some(it.start_of(slot.last_used(it.sequence_bits())?)));
            let updated = used.unwrap_or_default().max(owner.since);
            let (since, updated) = (timestamptz(owner.since), timestamptz(updated));
            Some((owner.ticket, worker, owner.pid, since, updated))
        });
    TableIterator::new(rows)
}

#[pg_extern]
#[allow(
    clippy::type_complexity,
    reason = "pgrx reads the columns from the signature"
)]
fn snowflake_status() -> TableIterator<
    'static,
    (
        name!(problem, Option<Vec<u8>>),
        name!(node, Option<i32>),
        name!(node_source, Option<&'static str>),
        name!(layout, Option<String>),
        name!(pending_layout, Option<String>),
        name!(runs_out, Option<TimestampWithTimeZone>),
        name!(lead_seconds, Option<f64>),
        name!(leap_seconds, Option<f64>),
        name!(horizon, Option<TimestampWithTimeZone>),
        name!(lease_ceiling, Option<TimestampWithTimeZone>),
        name!(lease_seconds_left, Option<f64>),
        name!(slots, Option<i32>),
        name!(slots_in_use, Option<i32>),
        name!(waits, Option<i64>),
        name!(clock_events, Option<i64>),
        name!(horizon_writes, Option<i64>),
        name!(horizon_write_seconds, Option<f64>),
        name!(pending_floor, Option<i64>),
        name!(lease_problem, Option<Vec<u8>>),
        name!(seconds_since_renewal, Option<f64>),
        name!(settled_lag_seconds, Option<f64>),
        name!(settled_pid, Option<i32>),
        name!(settled_xid, Option<pg_sys::TransactionId>),
        name!(shares_number, Option<bool>),
        name!(registry_kind, Option<&'static str>),
    ),
> {
    rights::require(Guarded::SURVEY).or_raise();
    let attached = shmem::attach();
    let shared = attached.as_ref().ok().copied();
    let status = shared.map(Status::survey);
    let status = status.as_ref();
    let layout = status.and_then(|it| it.layout);
    let slots = shared
        .zip(layout)
        .map(|(shared, layout)| shared.slots(&layout));
    let lease = status.and_then(|it| Some((it, it.ledger.lease()?)));
    let count = |of: fn(&Counters) -> &AtomicI64| shared.map(|it| of(&it.counters).load(Relaxed));
    let laggard = shared.map(laggard);
    let (pid, xid) = match laggard.flatten() {
        Some((_, Cause::Process(pid))) => (Some(pid), None),
        Some((_, Cause::Prepared(xid))) => (None, Some(xid.into())),
        None => (None, None),
    };
    let lag = laggard.and_then(|it| it.map_or(Some(0), |(bound, _)| status?.age_of(bound)));
    TableIterator::once((
        (attached
            .as_ref()
            .err()
            .or(status.and_then(|it| it.problem.as_ref())))
        .map(sentence),
        status.and_then(|it| it.node).map(|node| node.get() as i32),
        node_source(),
        layout.map(|layout| layout.name()),
        (settings::layout().ok().filter(|&it| Some(it) != layout)).map(|it| it.name()),
        layout.and_then(|layout| timestamptz(layout.start_of(layout.last_tick()))),
        status.map(|it| seconds(it.id_time.since(it.reading.wall).max(0))),
        status.map(|it| seconds(it.ledger.untrusted_leap())),
        status.and_then(|it| timestamptz(it.ledger.recorded_horizon(&layout?)?)),
        lease.and_then(|(_, lease)| timestamptz(lease.ceiling)),
        lease.map(|(it, lease)| seconds(lease.usable_for(it.reading.steady, it.id_time))),
        slots.map(|slots| slots.len() as i32),
        slots.map(|slots| slots.iter().filter_map(|slot| slot.owner()).count() as i32),
        count(|it| &it.waits),
        count(|it| &it.clock_events),
        count(|it| &it.horizon_writes),
        count(|it| &it.horizon_micros).map(seconds),
        status.and_then(|it| it.pending_floor),
        shared.and_then(|_| lease_problem()).as_ref().map(sentence),
        lease.map(|(it, lease)| seconds(lease.age(it.reading.steady))),
        lag.map(seconds),
        pid,
        xid,
        status.map(|it| it.shares_number),
        lease.and_then(|(_, lease)| Some(lease.granted_by?.name())),
    ))
}
