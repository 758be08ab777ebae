//! The two bounds between which `snowflake_during` looks for an ID. Both are inclusive.

use std::ops::RangeInclusive;

use pgrx::datum::{Range, RangeBound};
use pgrx::prelude::*;
use snowid_core::UnixMicros;

use crate::pg::clock::from_timestamptz;
use crate::pg::layout_argument::named_layout;
use crate::shmem::server_layout;

#[pg_extern]
fn snowflake_during_first(period: Range<TimestampWithTimeZone>) -> i64 {
    let layout = server_layout();
    (*layout.ids_during(instants(period)).start()).max(layout.least_id())
}

#[pg_extern]
fn snowflake_during_first_in(period: Range<TimestampWithTimeZone>, layout: &[u8]) -> i64 {
    *named_layout(layout).ids_during(instants(period)).start()
}

#[pg_extern]
fn snowflake_during_last(period: Range<TimestampWithTimeZone>) -> i64 {
    *server_layout().ids_during(instants(period)).end()
}

#[pg_extern]
fn snowflake_during_last_in(period: Range<TimestampWithTimeZone>, layout: &[u8]) -> i64 {
    *named_layout(layout).ids_during(instants(period)).end()
}

/// The first and last microsecond of `period`.
fn instants(period: Range<TimestampWithTimeZone>) -> RangeInclusive<UnixMicros> {
    match period.into_inner() {
        Some((lower, upper)) => instant(lower, i64::MIN, 1)..=instant(upper, i64::MAX, -1),
        None => UnixMicros(i64::MAX)..=UnixMicros(i64::MIN),
    }
}

fn instant(bound: RangeBound<TimestampWithTimeZone>, unbounded: i64, inward: i64) -> UnixMicros {
    match bound {
        RangeBound::Infinite => UnixMicros(unbounded),
        RangeBound::Inclusive(time) => from_timestamptz(time.into()),
        RangeBound::Exclusive(time) => from_timestamptz(time.into()).plus(inward),
    }
}
