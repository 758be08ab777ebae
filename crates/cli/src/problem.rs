//! Why the command ends without having done what was asked, and the exit status that says so.

use std::fmt;

use snowid_convert::{Error, Failure};

use crate::{console, interrupt};

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    /// The server raised an error, or could not be reached.
    Failed = 1,
    /// The command line makes no sense, whatever the database holds.
    Usage = 2,
    /// snowid would not do it, and says what to change.
    Refused = 3,
    /// What a shell reports for a program that Ctrl-C has ended.
    Interrupted = 130,
}

pub struct Problem {
    pub status: Status,
    /// Its SQLSTATE is empty if the problem is the command's own.
    words: Failure,
}

impl Problem {
    fn new(status: Status, message: impl Into<String>) -> Self {
        let words = Failure {
            message: message.into(),
            ..Failure::default()
        };
        Self { status, words }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Status::Usage, message).hint("Run snowid --help to see the commands and options.")
    }

    pub fn refusal(message: impl Into<String>) -> Self {
        Self::new(Status::Refused, message)
    }

    pub fn failure(message: impl Into<String>) -> Self {
        Self::new(Status::Failed, message)
    }

    pub fn detail(mut self, detail: impl Into<String>) -> Self {
        self.words.detail = detail.into();
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.words.hint = hint.into();
        self
    }

    /// An edition's refusals arrive as the server's errors. `sqlstates` has the start of each one's code.
    pub fn refused_if(mut self, sqlstates: &[&str]) -> Self {
        if (sqlstates.iter()).any(|start| self.words.sqlstate.starts_with(start)) {
            self.status = Status::Refused;
        }
        self
    }

    /// Adds what has become of the database, unless the problem is a refusal, which says that itself.
    pub fn leaving(mut self, state: &str) -> Self {
        if matches!(self.status, Status::Failed | Status::Interrupted) {
            self.words.hint = format!("{} {state}", self.words.hint).trim().into();
        }
        self
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error.into_report() {
            Ok(report) => Self {
                status: Status::Refused,
                words: Failure {
                    sqlstate: report.sqlstate.into(),
                    message: report.message,
                    detail: report.detail,
                    hint: report.hint,
                },
            },
            Err(_) if interrupt::is_asked() => Self::new(Status::Interrupted, "interrupted"),
            Err(words) => Self {
                status: Status::Failed,
                words,
            },
        }
    }
}

impl From<lexopt::Error> for Problem {
    fn from(error: lexopt::Error) -> Self {
        // These two would repeat a value, which may hold a password.
        Self::usage(match error {
            lexopt::Error::NonUnicodeValue(_) => "an argument is not valid UTF-8".into(),
            lexopt::Error::UnexpectedValue { option, .. } => format!("{option} takes no value"),
            error => error.to_string(),
        })
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let label = match self.status {
            Status::Refused => "refused: ",
            Status::Failed | Status::Usage => "error: ",
            Status::Interrupted => "",
        };
        write!(out, "snowid: {label}{}", self.words.message.trim_end())?;
        if !self.words.sqlstate.is_empty() {
            write!(out, " (SQLSTATE {})", self.words.sqlstate)?;
        }
        for line in self.words.detail.lines() {
            write!(out, "\n{}", console::paragraph("  ", line, 6))?;
        }
        if !self.words.hint.is_empty() {
            write!(
                out,
                "\n{}",
                console::paragraph("hint: ", &self.words.hint, 6)
            )?;
        }
        Ok(())
    }
}
