//! The guard of an outbox.

use pgrx::pg_sys::{Datum, FunctionCallInfo};
use pgrx::{Internal, pg_extern};

use crate::pg::error::OrRaise;
use crate::settled;

#[pg_extern]
fn snowflake_guard_outbox(fcinfo: FunctionCallInfo) -> Internal {
    settled::guard_outbox(fcinfo).or_raise();
    // A trigger with no row to return gives a null pointer, which is not SQL's NULL.
    Internal::from(Some(Datum::null()))
}
