//! Converting online: the plan, and the procedures that its statements call.

use std::ffi::CStr;

use pgrx::datum::Interval;
use pgrx::prelude::*;

use super::convert::rows;
use crate::convert::Call;
use crate::convert::online::{Pace, add, fill, in_procedure, plan, swap, undo, validate};
use crate::pg::error::OrRaise;

#[allow(clippy::type_complexity, reason = "pgrx reads the columns from here")]
#[pg_extern]
fn snowflake_online_plan(
    table: Option<pg_sys::Oid>,
    column: Option<&CStr>,
    widen_only: Option<bool>,
    undo: Option<bool>,
    lock_wait: Option<Interval>,
    batch_time: Option<Interval>,
    max_lag: Option<i64>,
) -> TableIterator<
    'static,
    (
        name!(step, i32),
        name!(object, Vec<u8>),
        name!(statement, Option<Vec<u8>>),
        name!(rewrites, bool),
        name!(note, Option<Vec<u8>>),
    ),
> {
    let call = Call::new(table, column, Some(true), widen_only).or_raise();
    let pace = Pace::new(lock_wait, batch_time, max_lag).or_raise();
    TableIterator::new(rows(plan::write(&call, &pace, undo).or_raise()))
}

#[pg_extern]
fn add_twins(
    table: Option<pg_sys::Oid>,
    column: Option<&CStr>,
    widen_only: Option<bool>,
    lock_wait: Option<Interval>,
    fcinfo: pg_sys::FunctionCallInfo,
) {
    let call = Call::new(table, column, Some(false), widen_only).or_raise();
    let wait = Pace::time("lock_wait", lock_wait).or_raise();
    // SAFETY: `fcinfo` is this call's.
    unsafe { in_procedure(fcinfo, |own| add::run(own, &call, wait)) }.or_raise();
}

#[pg_extern]
fn fill_twins(
    table: Option<pg_sys::Oid>,
    column: Option<&CStr>,
    widen_only: Option<bool>,
    batch_time: Option<Interval>,
    max_lag: Option<i64>,
    fcinfo: pg_sys::FunctionCallInfo,
) {
    let call = Call::new(table, column, Some(false), widen_only).or_raise();
    let time = Pace::time("batch_time", batch_time).or_raise();
    let lag = Pace::lag(max_lag).or_raise();
    // SAFETY: `fcinfo` is this call's.
    unsafe { in_procedure(fcinfo, |own| fill::run(own, &call, time, lag)) }.or_raise();
}

#[pg_extern]
fn swap_twins(
    table: Option<pg_sys::Oid>,
    column: Option<&CStr>,
    widen_only: Option<bool>,
    lock_wait: Option<Interval>,
    fcinfo: pg_sys::FunctionCallInfo,
) {
    let call = Call::new(table, column, Some(false), widen_only).or_raise();
    let wait = Pace::time("lock_wait", lock_wait).or_raise();
    // SAFETY: `fcinfo` is this call's.
    unsafe { in_procedure(fcinfo, |own| swap::run(own, &call, wait)) }.or_raise();
}

#[pg_extern]
fn validate_constraints(
    table: Option<pg_sys::Oid>,
    column: Option<&CStr>,
    widen_only: Option<bool>,
    fcinfo: pg_sys::FunctionCallInfo,
) {
    let call = Call::new(table, column, Some(false), widen_only).or_raise();
    // SAFETY: `fcinfo` is this call's.
    unsafe { in_procedure(fcinfo, |own| validate::run(own, &call)) }.or_raise();
}

#[pg_extern]
fn drop_twins(
    table: Option<pg_sys::Oid>,
    column: Option<&CStr>,
    lock_wait: Option<Interval>,
    fcinfo: pg_sys::FunctionCallInfo,
) {
    let call = Call::new(table, column, Some(false), Some(false)).or_raise();
    let wait = Pace::time("lock_wait", lock_wait).or_raise();
    // SAFETY: `fcinfo` is this call's.
    unsafe { in_procedure(fcinfo, |own| undo::run(own, &call, wait)) }.or_raise();
}
