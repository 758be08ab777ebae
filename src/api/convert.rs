//! Converting a schema. The exports with no `accept` serve the signatures of earlier releases.

#![allow(
    clippy::type_complexity,
    clippy::too_many_arguments,
    reason = "pgrx reads the SQL signatures from here"
)]

use std::ffi::{CStr, CString};

use pgrx::prelude::*;
use snowid_convert::plan::{self, Step};
use snowid_convert::{Call, Error, Generator, Purpose, Result, Server, Targets, report};

use crate::convert::in_function;
use crate::pg::text;

/// Text is bytes here, because it is in the database's encoding.
pub type Text = Vec<u8>;
pub type Steps = TableIterator<'static, (i32, Text, Option<Text>, bool, Option<Text>)>;
/// `accept` and `widen`.
pub type Lists = Result<[Vec<String>; 2]>;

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
    one(
        key(table, column.map(CStr::to_bytes)),
        dry_run,
        widen_only,
        Ok(Default::default()),
    )
}

#[pg_extern]
fn snowflake_convert_accepting<'a>(
    table: Option<pg_sys::Oid>,
    column: Option<&[u8]>,
    dry_run: Option<bool>,
    widen_only: Option<bool>,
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
    one(
        key(table, column),
        dry_run,
        widen_only,
        lists(accept, widen),
    )
}

fn one(
    key: Result<Targets>,
    dry_run: Option<bool>,
    widen_only: Option<bool>,
    lists: Lists,
) -> Steps {
    steps(|server| {
        let mut call = call(server, Purpose::One, key?, widen_only, lists)?;
        call.dry_run = required(dry_run, "dry_run")?;
        plan::convert(server, &call)
    })
}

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
    let generator = generator.map(text::decode);
    many(
        tables,
        [dry_run, widen_only, force],
        generator,
        attempts,
        Ok(Default::default()),
    )
}

#[pg_extern]
fn snowflake_convert_all_accepting<'a>(
    tables: Option<Vec<Option<pg_sys::Oid>>>,
    dry_run: Option<bool>,
    widen_only: Option<bool>,
    force: Option<bool>,
    generator: Option<&[u8]>,
    attempts: Option<i32>,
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
    many(
        tables,
        [dry_run, widen_only, force],
        generator.map(string),
        attempts,
        lists(accept, widen),
    )
}

fn many(
    tables: Option<Vec<Option<pg_sys::Oid>>>,
    [dry_run, widen_only, force]: [Option<bool>; 3],
    generator: Option<String>,
    attempts: Option<i32>,
    lists: Lists,
) -> Steps {
    steps(|server| {
        let table = |table| required(table, "tables").map(pg_sys::Oid::to_u32);
        let targets = match tables {
            Some(tables) => Targets::Tables(tables.into_iter().map(table).collect::<Result<_>>()?),
            None => Targets::All,
        };
        let attempts = required(attempts, "attempts")?;
        if attempts < 1 {
            return Err(Error::NoAttempts {});
        }
        let mut call = call(
            server,
            Purpose::Many { attempts },
            targets,
            widen_only,
            lists,
        )?;
        call.dry_run = required(dry_run, "dry_run")?;
        call.accept
            .extend(required(force, "force")?.then(|| "*".into()));
        call.generator = generator.as_deref().map(Generator::parse).transpose()?;
        plan::convert(server, &call)
    })
}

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
    TableIterator::new(in_function(report::audit).into_iter().map(|key| {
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

/// A call with the options that all three conversions have.
pub fn call(
    server: &dyn Server,
    purpose: Purpose,
    targets: Targets,
    widen_only: Option<bool>,
    lists: Lists,
) -> Result<Call> {
    let ([accept, widen], widen_only) = (lists?, required(widen_only, "widen_only")?);
    Ok(Call {
        widen_only,
        accept,
        widen,
        ..Call::new(server, purpose, targets)?
    })
}

pub fn lists<'a>(accept: Option<Array<'a, &'a [u8]>>, widen: Option<Array<'a, &'a [u8]>>) -> Lists {
    let list = |list: Option<Array<'a, &'a [u8]>>, name| -> Result<Vec<String>> {
        (required(list, name)?
            .iter()
            .map(|item| required(item, name).map(string)))
        .collect()
    };
    Ok([list(accept, "accept")?, list(widen, "widen")?])
}

pub fn key(table: Option<pg_sys::Oid>, column: Option<&[u8]>) -> Result<Targets> {
    let table = required(table, "table")?.to_u32();
    Ok(Targets::Columns(vec![(
        table,
        string(required(column, "column")?),
    )]))
}

pub fn required<T>(argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| Error::NullArgument { name: name.into() })
}

/// The steps that `work` gives, numbered.
pub fn steps(work: impl FnOnce(&dyn Server) -> Result<Vec<Step>>) -> Steps {
    TableIterator::new((1..).zip(in_function(work)).map(|(number, step)| {
        let [statement, note] = [&step.statement, &step.note].map(|it| it.as_deref().map(bytes));
        (
            number,
            bytes(&step.object),
            statement,
            step.rewrites(),
            note,
        )
    }))
}

pub fn string(text: &[u8]) -> String {
    text::decode(&CString::new(text).expect("text holds no NUL"))
}

fn bytes(text: &str) -> Text {
    text::encode(text).into_bytes()
}
