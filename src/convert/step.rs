//! One row of the result, and how the rows are run.

use std::ffi::CStr;

use pgrx::pg_sys::panic::CaughtError;
use pgrx::prelude::*;

use super::catalog::{self, array};
use super::error::ConvertError;
use super::sandbox::Failure;
use super::server;
use crate::pg::error::raise;

/// Statements are read as they were written, and an object with no tablespace gets none.
const SETTINGS: &[(&CStr, &CStr)] = &[
    (c"standard_conforming_strings", c"on"),
    (c"array_nulls", c"on"),
    (c"default_tablespace", c""),
    (c"check_function_bodies", c"off"),
];

/// A statement, or only a note.
#[derive(Clone, Default)]
pub struct Step {
    pub object: String,
    pub statement: Option<String>,
    pub rewrites: bool,
    pub note: Option<String>,
    /// What to announce before a statement whose time grows with the data.
    progress: Option<String>,
    /// The table that it rewrites, with all below it.
    table: Option<u32>,
    /// Whether a real run also sends the note as a warning, for callers who discard the rows.
    warns: bool,
}

impl Step {
    pub fn new(object: &str, statement: impl Into<String>) -> Self {
        Self {
            object: object.into(),
            statement: Some(statement.into()),
            ..Self::default()
        }
    }

    pub fn report(object: &str, note: impl Into<String>) -> Self {
        Self {
            object: object.into(),
            ..Self::default()
        }
        .with_note(note)
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.note = Some(note.into());
        self
    }

    /// Announces the step with `activity`, such as "validating", unless that is empty.
    pub fn with_progress(mut self, activity: &str) -> Self {
        self.progress = (!activity.is_empty()).then(|| format!("{activity} {}", self.object));
        self
    }

    pub fn rewriting(mut self, table: u32) -> Self {
        self.table = Some(table);
        self.rewrites = true;
        self.with_progress("rewriting")
    }

    pub fn warning(mut self) -> Self {
        self.warns = true;
        self
    }
}

/// Runs the statements in order.
pub fn run(steps: &[Step]) {
    let tables = array(steps.iter().map(|step| step.table.unwrap_or_default()));
    let sizes = || server::query(include_str!("sql/bytes_to_go.sql"), &[&tables]);
    let to_go = server::with_settings(catalog::SETTINGS, sizes);
    server::with_settings(SETTINGS, || {
        for ((number, step), [to_go]) in (1..).zip(steps).zip(to_go) {
            if let Some(progress) = &step.progress {
                let total = steps.len();
                server::notice(format!(
                    "step {number} of {total}: {progress}, {to_go} to go"
                ));
            }
            if let Some(statement) = &step.statement {
                execute(&step.object, statement);
            }
            if let Some(note) = step.note.as_ref().filter(|_| step.warns) {
                server::warn(format!("{}: {note}", step.object));
            }
        }
    });
}

/// Should the parser find a definition that takes no `bigint` where the survey did not, its complaint
/// gets the object's name and the cure. Any other error, and any from a function that the statement
/// runs, keeps its own words.
fn execute(object: &str, sql: &str) {
    let blame = |error: CaughtError| match Failure::of(&error) {
        Some(failure) if sql.starts_with("CREATE") && failure.message.contains("bigint") => {
            let (object, complaint) = (object.into(), failure.message);
            raise(ConvertError::NeedsInteger { object, complaint })
        }
        _ => error.rethrow(),
    };
    PgTryBuilder::new(|| server::query::<0>(sql, &[]))
        .catch_when(PgSqlErrorCode::ERRCODE_UNDEFINED_FUNCTION, blame)
        .catch_when(PgSqlErrorCode::ERRCODE_AMBIGUOUS_FUNCTION, blame)
        .catch_when(PgSqlErrorCode::ERRCODE_DATATYPE_MISMATCH, blame)
        .catch_when(PgSqlErrorCode::ERRCODE_CANNOT_COERCE, blame)
        .execute();
}
