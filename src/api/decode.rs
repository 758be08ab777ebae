//! Reading IDs. A function named `…_in` is the overload that takes a layout. Those are plain
//! arithmetic, because indexes hold their results. The others give null for a serial key.
//!
//! A layout arrives as bytes, so that a row costs neither a copy nor a check of the encoding.
//! Times cross as `i64`, which is what a `timestamptz` is.

use pgrx::prelude::*;
use snowid_core::layout::{Decoded, PRESETS};
use snowid_core::{Layout, Tick, base32};

use crate::pg::clock::{from_timestamptz, to_timestamptz};
use crate::pg::error::OrRaise;
use crate::pg::layout_argument::named_layout;
use crate::shmem::server_layout;

#[pg_extern]
fn snowflake_timestamp(id: i64) -> Option<i64> {
    let fields = server_layout().decode_unless_serial(id).or_raise()?;
    Some(to_timestamptz(fields.created_at))
}

#[pg_extern]
fn snowflake_node(id: i64) -> Option<i32> {
    Some(server_layout().decode_unless_serial(id).or_raise()?.node)
}

#[pg_extern]
fn snowflake_node_in(id: i64, layout: &[u8]) -> i32 {
    named_layout(layout).decode(id).or_raise().node
}

#[pg_extern]
fn snowflake_encode(created_at: i64, node: i32, worker: i32, sequence: i32) -> i64 {
    encode(server_layout(), created_at, node, worker, sequence)
}

#[pg_extern]
fn snowflake_encode_in(
    created_at: i64,
    node: i32,
    worker: i32,
    sequence: i32,
    layout: &[u8],
) -> i64 {
    encode(named_layout(layout), created_at, node, worker, sequence)
}

fn encode(layout: Layout, created_at: i64, node: i32, worker: i32, sequence: i32) -> i64 {
    let fields = Decoded {
        created_at: from_timestamptz(created_at),
        node,
        worker,
        sequence,
    };
    layout.encode(fields).or_raise()
}

#[pg_extern]
fn snowflake_min_id(time: i64) -> i64 {
    server_layout().min_id(from_timestamptz(time))
}

#[pg_extern]
fn snowflake_min_id_in(time: i64, layout: &[u8]) -> i64 {
    named_layout(layout).min_id(from_timestamptz(time))
}

#[pg_extern]
fn snowflake_from_base32(text: &[u8]) -> i64 {
    base32::decode(text).or_raise()
}

#[pg_extern]
#[allow(
    clippy::type_complexity,
    reason = "pgrx reads the columns from the signature"
)]
fn snowflake_presets() -> TableIterator<
    'static,
    (
        name!(name, &'static str),
        name!(epoch, i64),
        name!(tick_ms, i64),
        name!(time_bits, i32),
        name!(node_bits, i32),
        name!(worker_bits, i32),
        name!(sequence_bits, i32),
        name!(ends_at, i64),
        name!(definition, String),
        name!(description, &'static str),
    ),
> {
    TableIterator::new(PRESETS.iter().map(|preset| {
        let layout = preset.layout();
        (
            preset.name,
            to_timestamptz(layout.start_of(Tick(0))),
            layout.tick_ms(),
            layout.time_bits().cast_signed(),
            layout.node_bits().cast_signed(),
            layout.worker_bits().cast_signed(),
            layout.sequence_bits().cast_signed(),
            to_timestamptz(layout.end()),
            layout.to_string(),
            preset.description,
        )
    }))
}
