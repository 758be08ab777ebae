//! The planner's support functions, and the functions that a rewritten time filter calls.

use pgrx::pg_sys::{self, Datum};
use pgrx::{Internal, pg_extern};
use snowid_core::{Layout, UnixMicros};

use crate::pg::clock::from_timestamptz;
use crate::pg::layout_argument::named_layout;
use crate::planner::{copy, during, filter};
use crate::shmem::server_layout;

#[pg_extern]
fn snowflake_nextval_support(request: Internal) -> Internal {
    let request = request
        .unwrap()
        .map_or(std::ptr::null_mut(), Datum::cast_mut_ptr);
    // SAFETY: only the planner can pass an `internal` here, and it passes a request node.
    let twin = unsafe { copy::stable_twin(request) };
    // "No change" is a null pointer, not an SQL NULL.
    Some(twin.map_or(Datum::null(), Datum::from)).into()
}

#[pg_extern]
fn snowflake_during_support(request: Internal) -> Internal {
    let request = request.unwrap().expect("the function is strict");
    // SAFETY: only the planner can pass an `internal` here, and it passes a request node.
    let inlined = unsafe { during::inline(request.cast_mut_ptr()) };
    // A null pointer, which is not SQL's NULL, declines the request.
    Internal::from(Some(Datum::from(inlined)))
}

#[pg_extern]
fn snowflake_timestamp_support() -> Internal {
    filter::install_hook();
    // A null pointer, which is not SQL's NULL, declines the request.
    Internal::from(Some(Datum::null()))
}

/// Never below the last serial key, so that as a lower bound it keeps them all out.
#[pg_extern]
fn snowflake_last_id(time: i64, inclusive: bool) -> i64 {
    let layout = server_layout();
    last_id(layout, time, inclusive).max(layout.least_id() - 1)
}

#[pg_extern]
fn snowflake_last_id_in(time: i64, inclusive: bool, layout: &[u8]) -> i64 {
    last_id(named_layout(layout), time, inclusive)
}

fn last_id(layout: Layout, time: i64, inclusive: bool) -> i64 {
    let last = from_timestamptz(time).plus(if inclusive { 0 } else { -1 });
    *layout.ids_during(UnixMicros(i64::MIN)..=last).end()
}

#[pg_extern]
fn snowflake_date_instant(date: i32) -> i64 {
    // SAFETY: any date will do. With a place for the overflow, that gives an infinity.
    unsafe { pg_sys::date2timestamptz_opt_overflow(date, &mut 0) }
}

#[pg_extern]
fn snowflake_timestamp_instant(timestamp: i64) -> i64 {
    // SAFETY: any timestamp will do. With a place for the overflow, that gives an infinity.
    unsafe { pg_sys::timestamp2timestamptz_opt_overflow(timestamp, &mut 0) }
}
