//! Converting online: the plan, and the procedure that its statements call.

#![allow(
    clippy::type_complexity,
    clippy::too_many_arguments,
    reason = "pgrx reads the SQL signatures from here"
)]

use std::ffi::CStr;
use std::time::Duration;

use pgrx::datum::Interval;
use pgrx::prelude::*;
use snowid_convert::online::{self, Pace, Phase};
use snowid_convert::{Purpose, Result, Targets};

use super::convert::{Lists, Steps, call, key, lists, required, steps, string};
use crate::convert::in_procedure;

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
    let (key, pace) = (
        key(table, column.map(CStr::to_bytes)),
        pace(lock_wait, batch_time, max_lag),
    );
    plan(key, widen_only, undo, &pace, Ok(Default::default()))
}

#[pg_extern]
fn snowflake_online_plan_accepting<'a>(
    table: Option<pg_sys::Oid>,
    column: Option<&[u8]>,
    widen_only: Option<bool>,
    undo: Option<bool>,
    lock_wait: Option<Interval>,
    batch_time: Option<Interval>,
    max_lag: Option<i64>,
    accept: Option<Array<'a, &'a [u8]>>,
    widen: Option<Array<'a, &'a [u8]>>,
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
    plan(
        key(table, column),
        widen_only,
        undo,
        &pace(lock_wait, batch_time, max_lag),
        lists(accept, widen),
    )
}

fn plan(
    key: Result<Targets>,
    widen_only: Option<bool>,
    undo: Option<bool>,
    pace: &Pace,
    lists: Lists,
) -> Steps {
    steps(|server| {
        let call = call(server, Purpose::Online, key?, widen_only, lists)?;
        online::statements(server, &call, pace, required(undo, "undo")?)
    })
}

#[pg_extern]
fn convert_online<'a>(
    phase: Option<&[u8]>,
    table: Option<pg_sys::Oid>,
    column: Option<&[u8]>,
    widen_only: Option<bool>,
    accept: Option<Array<'a, &'a [u8]>>,
    widen: Option<Array<'a, &'a [u8]>>,
    lock_wait: Option<Interval>,
    batch_time: Option<Interval>,
    max_lag: Option<i64>,
    fcinfo: pg_sys::FunctionCallInfo,
) {
    let (phase, key, lists) = (phase.map(string), key(table, column), lists(accept, widen));
    let work = |server: &dyn snowid_convert::Server| {
        let phase = Phase::parse(&required(phase, "phase")?)?;
        let call = call(server, Purpose::Online, key?, widen_only, lists)?;
        online::run(server, &call, &pace(lock_wait, batch_time, max_lag), phase)
    };
    // SAFETY: `fcinfo` is this call's.
    unsafe { in_procedure(fcinfo, work) }
}

/// A time that is null or negative becomes zero, which is refused.
fn pace(lock_wait: Option<Interval>, batch_time: Option<Interval>, max_lag: Option<i64>) -> Pace {
    let time = |given: Option<Interval>| {
        let micros = given.and_then(|time| u64::try_from(time.as_micros()).ok());
        Duration::from_micros(micros.unwrap_or(0))
    };
    Pace {
        lock_wait: time(lock_wait),
        batch_time: time(batch_time),
        max_lag,
    }
}
