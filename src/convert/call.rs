//! What the caller asked for.

use std::ffi::{CStr, CString};

use pgrx::pg_sys;

use super::error::{ConvertError, Result};
use super::generator::Generator;
use super::{catalog, server};
use crate::pg::text;

/// The keys that a call names.
#[derive(Clone)]
pub enum Targets {
    /// Each as its table and its column's name.
    Columns(Vec<(u32, String)>),
    /// The keys of these tables.
    Tables(Vec<u32>),
    /// Every primary key that still takes a sequence.
    All,
}

/// Which function was called.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    One,
    Many { force: bool, attempts: i32 },
    Audit,
}

/// One call.
#[derive(Clone)]
pub struct Call {
    pub targets: Targets,
    pub purpose: Purpose,
    pub dry_run: bool,
    pub widen_only: bool,
    /// None leaves the choice to the conversion.
    pub generator: Option<Generator>,
    /// For whatever can run a user's function.
    pub search_path: CString,
}

impl Call {
    /// Checks the arguments of `snowflake_convert`, none of which may be NULL.
    pub fn new(
        table: Option<pg_sys::Oid>,
        column: Option<&CStr>,
        dry_run: Option<bool>,
        widen_only: Option<bool>,
    ) -> Result<Self> {
        let table = required(table, "table")?.to_u32();
        let column = text::decode(required(column, "column")?);
        Ok(Self {
            targets: Targets::Columns(vec![(table, column)]),
            purpose: Purpose::One,
            dry_run: required(dry_run, "dry_run")?,
            widen_only: required(widen_only, "widen_only")?,
            ..Self::audit()
        })
    }

    /// Checks the arguments of `snowflake_convert_all`.
    pub fn many(
        tables: Option<Vec<Option<pg_sys::Oid>>>,
        dry_run: Option<bool>,
        widen_only: Option<bool>,
        force: Option<bool>,
        generator: Option<&CStr>,
        attempts: Option<i32>,
    ) -> Result<Self> {
        let table = |table| required(table, "tables").map(pg_sys::Oid::to_u32);
        let targets = match tables {
            Some(tables) => Targets::Tables(tables.into_iter().map(table).collect::<Result<_>>()?),
            None => Targets::All,
        };
        let (force, attempts) = (required(force, "force")?, required(attempts, "attempts")?);
        if attempts < 1 {
            return Err(ConvertError::NoAttempts.into());
        }
        let generator = generator.map(|name| Generator::parse(&text::decode(name)));
        Ok(Self {
            targets,
            purpose: Purpose::Many { force, attempts },
            dry_run: required(dry_run, "dry_run")?,
            widen_only: required(widen_only, "widen_only")?,
            generator: generator.transpose()?,
            search_path: search_path(),
        })
    }

    /// The dry run that `snowflake_keys` looks through.
    pub fn audit() -> Self {
        Self {
            targets: Targets::All,
            purpose: Purpose::Audit,
            dry_run: true,
            widen_only: false,
            generator: None,
            search_path: search_path(),
        }
    }

    /// Runs `work` under the caller's `search_path`.
    pub fn with_search_path<T>(&self, work: impl FnOnce() -> T) -> T {
        server::with_settings(&[(c"search_path", &self.search_path)], work)
    }
}

/// The caller's path, which their functions and event triggers may rely on. Definitions name the
/// built-in objects with no schema, so nothing may come before those.
fn search_path() -> CString {
    let own = catalog::value("SHOW search_path");
    // A path that does not name pg_catalog starts with it, and keeps its current_schema.
    let names_catalog = own.to_lowercase().contains("pg_catalog");
    let first = if names_catalog { "pg_catalog" } else { "" };
    let mut parts = vec![first, own.trim(), "pg_temp"];
    parts.retain(|part| !part.is_empty());
    text::encode(&parts.join(", "))
}

fn required<T>(argument: Option<T>, name: &'static str) -> Result<T> {
    Ok(argument.ok_or(ConvertError::NullArgument(name))?)
}
