//! Giving a server its node number.

use pgrx::pg_extern;
use snowid_core::Layout;

use crate::issue::{self, Configuration};
use crate::pg::error::OrRaise;
use crate::pg::rights;

#[pg_extern]
fn snowflake_configure(
    node: Option<i32>,
    layout: Option<&[u8]>,
    take_over: Option<bool>,
    on_copy: Option<&[u8]>,
) {
    rights::require_superuser().or_raise();
    let configuration = Configuration {
        node: node.map(i64::from),
        layout: layout.map(|text| Layout::from_bytes(text).or_raise()),
        take_over: take_over == Some(true),
        on_copy: on_copy.map(|text| String::from_utf8_lossy(text).parse().or_raise()),
    };
    issue::configure(&configuration).or_raise();
}

/// Binds the node number to the data directory. An error is ignored, because it must not stop an
/// install; the first call for an ID reports it.
#[pg_extern]
fn snowflake_bind_number() {
    _ = issue::bind_number();
}

#[pg_extern]
fn snowflake_present_number() -> Option<i64> {
    issue::present_number().map(|node| node.get().into())
}
