//! The core's rules, for the SQL functions that make a database a registry.

use pgrx::{Internal, pg_extern, pg_sys};
use snowid_core::Layout;
use snowid_core::lease::{self, Namespace};

use crate::pg::clock::{from_timestamptz, to_timestamptz};
use crate::pg::error::OrRaise;
use crate::pg::rights;
use crate::settings;

/// `snowflake_lease_acquire`, `snowflake_lease_renew` and `snowflake_lease_release`. `Internal` is
/// how pgrx returns a value of any type.
#[pg_extern]
fn snowflake_lease_call(fcinfo: pg_sys::FunctionCallInfo) -> Internal {
    rights::call_private_body(fcinfo).or_raise().into()
}

#[pg_extern]
fn snowflake_lease_namespace(name: &[u8]) -> String {
    String::from_utf8_lossy(name)
        .parse::<Namespace>()
        .or_raise()
        .to_string()
}

#[pg_extern]
fn snowflake_lease_layout(layout: &[u8]) -> String {
    Layout::from_bytes(layout).or_raise().to_string()
}

#[pg_extern]
fn snowflake_lease_last_node(layout: &[u8], first: i32, last: Option<i32>) -> i32 {
    lease::last_node(&Layout::from_bytes(layout).or_raise(), first, last).or_raise()
}

#[pg_extern]
fn snowflake_lease_ceiling(floor: i64, holder_time: i64, now: i64, until: i64) -> i64 {
    let [floor, holder_time, now, until] = [floor, holder_time, now, until].map(from_timestamptz);
    let max_lead = settings::limits().leap.max(lease::MAX_LEAD);
    to_timestamptz(lease::ceiling(floor, holder_time, max_lead, until.since(now), now).or_raise())
}
