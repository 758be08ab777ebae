//! Issuing IDs, and steering ID time.

use pgrx::pg_extern;

use crate::pg::direct_export::{bigint, export};
use crate::pg::error::OrRaise;
use crate::pg::rights::{self, Guarded};
use crate::{issue, settled};

export! {
    snowflake_nextval_wrapper(call) quick issue::reserved_id() => issue::next_id(None).into();
    snowflake_nextval_routed_wrapper(call)
        quick issue::reserved_routed_id(bigint(call, 0), bigint(call, 1))
        => issue::next_id(Some((bigint(call, 0), bigint(call, 1)))).into();
}

#[pg_extern]
fn snowflake_currval() -> i64 {
    issue::last_id().or_raise()
}

#[pg_extern]
fn snowflake_settled() -> i64 {
    settled::bound().or_raise()
}

#[pg_extern]
fn snowflake_advance(id: i64) {
    rights::require(Guarded::ADVANCE).or_raise();
    issue::advance(id).or_raise();
}

#[pg_extern]
fn snowflake_advance_all() -> Option<i64> {
    rights::require(Guarded::ADVANCE).or_raise();
    issue::advance_all().or_raise()
}

#[pg_extern]
fn snowflake_accept_clock() {
    rights::require(Guarded::ACCEPT_CLOCK).or_raise();
    issue::accept_clock().or_raise();
}
