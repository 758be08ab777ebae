//! Converting a schema.

use std::ffi::CStr;

use pgrx::prelude::*;

use crate::convert::{Call, Step, audit, convert};
use crate::pg::error::OrRaise;
use crate::pg::text;

#[allow(clippy::type_complexity, reason = "pgrx reads the columns from here")]
#[pg_extern]
fn snowflake_convert(
    table: Option<pg_sys::Oid>,
    column: Option<&CStr>,
    dry_run: Option<bool>,
    widen_only: Option<bool>,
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
    let call = Call::new(table, column, dry_run, widen_only).or_raise();
    TableIterator::new(rows(convert(&call).or_raise()))
}

#[allow(clippy::type_complexity, reason = "pgrx reads the columns from here")]
#[pg_extern]
fn snowflake_convert_all(
    tables: Option<Vec<Option<pg_sys::Oid>>>,
    dry_run: Option<bool>,
    widen_only: Option<bool>,
    force: Option<bool>,
    generator: Option<&CStr>,
    attempts: Option<i32>,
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
    let call = Call::many(tables, dry_run, widen_only, force, generator, attempts).or_raise();
    TableIterator::new(rows(convert(&call).or_raise()))
}

#[allow(clippy::type_complexity, reason = "pgrx reads the columns from here")]
#[pg_extern]
fn snowflake_keys() -> TableIterator<
    'static,
    (
        name!(table, pg_sys::Oid),
        name!(column, Vec<u8>),
        name!(source, Vec<u8>),
        name!(narrowest, Vec<u8>),
        name!(used, Option<f64>),
        name!(rewrite_bytes, i64),
        name!(problem, Option<Vec<u8>>),
    ),
> {
    TableIterator::new(audit().or_raise().into_iter().map(|key| {
        (
            key.table.into(),
            bytes(&key.column),
            bytes(&key.source),
            bytes(&key.narrowest),
            key.used,
            key.rewrite_bytes,
            key.problem.as_deref().map(bytes),
        )
    }))
}

type Row = (i32, Vec<u8>, Option<Vec<u8>>, bool, Option<Vec<u8>>);

/// The steps, numbered.
pub fn rows(steps: Vec<Step>) -> impl Iterator<Item = Row> {
    (1..).zip(steps).map(|(number, step)| {
        (
            number,
            bytes(&step.object),
            step.statement.as_deref().map(bytes),
            step.rewrites,
            step.note.as_deref().map(bytes),
        )
    })
}

/// Text columns are bytes here, because they are in the database's encoding.
fn bytes(text: &str) -> Vec<u8> {
    text::encode(text).into_bytes()
}
