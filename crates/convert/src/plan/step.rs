//! One row of a plan.

use crate::error::{Error, Failure};
use crate::row::FromValue;

/// What a step does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It has no statement, only a note.
    Note,
    /// The same, and a real run also sends the note as a warning.
    Warning,
    /// Only a note too, which shows a statement that a phase of the online conversion will run.
    Preview,
    /// Drops an object that rests on a column to widen.
    Drop,
    /// Creates such an object again, in a time that does not depend on the data.
    Create,
    /// The same for an index, which it builds.
    Build,
    /// The same for a foreign key, which it checks on every row.
    Validate,
    /// Gives an object back its owner, comment, privileges or another property.
    Restore,
    /// Makes an index its table's replica identity, or the one to cluster on.
    Adopt,
    /// Fills a materialized view.
    Refresh,
    Analyze,
    /// Changes the types of a table's columns, which rewrites it and all below it.
    Rewrite {
        table: u32,
    },
    /// Any other change, such as a key's new default.
    Alter,
}

impl FromValue for Kind {
    fn from_value(value: Option<String>) -> Self {
        match value.as_deref() {
            Some("drop") => Self::Drop,
            Some("create") => Self::Create,
            Some("build") => Self::Build,
            Some("validate") => Self::Validate,
            Some("restore") => Self::Restore,
            Some("adopt") => Self::Adopt,
            Some("refresh") => Self::Refresh,
            Some("analyze") => Self::Analyze,
            _ => unreachable!("the query returns a known kind"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    pub kind: Kind,
    pub object: String,
    /// One or more statements, with no semicolon after the last.
    pub statement: Option<String>,
    pub note: Option<String>,
}

impl Step {
    pub fn new(kind: Kind, object: &str, statement: impl Into<String>) -> Self {
        Self {
            kind,
            object: object.into(),
            statement: Some(statement.into()),
            note: None,
        }
    }

    pub fn alter(object: &str, statement: impl Into<String>) -> Self {
        Self::new(Kind::Alter, object, statement)
    }

    pub fn note(object: &str, note: impl Into<String>) -> Self {
        Self {
            kind: Kind::Note,
            object: object.into(),
            statement: None,
            note: Some(note.into()),
        }
    }

    pub fn warning(object: &str, note: impl Into<String>) -> Self {
        Self {
            kind: Kind::Warning,
            ..Self::note(object, note)
        }
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.note = Some(note.into());
        self
    }

    pub fn rewrites(&self) -> bool {
        matches!(self.kind, Kind::Rewrite { .. })
    }

    /// What to announce before it, if its time grows with the data.
    pub(crate) fn activity(&self) -> Option<String> {
        let verb = match self.kind {
            Kind::Rewrite { .. } => "rewriting",
            Kind::Build => "building",
            Kind::Validate => "validating",
            Kind::Refresh => "refreshing",
            _ => return None,
        };
        Some(format!("{verb} {}", self.object))
    }

    /// Should the parser find a definition that takes no `bigint` where the survey did not, its complaint
    /// gets the object's name and the cure. Any other error keeps its own words.
    pub fn explain(&self, failure: &Failure) -> Option<Error> {
        // An undefined or ambiguous function, types that do not match, or a cast that does not exist.
        let is_about_types =
            ["42883", "42725", "42804", "42846"].contains(&failure.sqlstate.as_str());
        let creates = matches!(self.kind, Kind::Create | Kind::Build);
        (creates && is_about_types && failure.message.contains("bigint")).then(|| {
            Error::NeedsInteger {
                object: self.object.clone(),
                complaint: failure.message.clone(),
            }
        })
    }
}
