//! The same conversion while the application runs, by copying each table that has a column to widen.
//!
//! Each table gets an empty copy with the wide types, and a log, to which a trigger adds every row that
//! comes or goes. From then on, **the copy and the log together hold exactly the original's rows**, in
//! every snapshot, for the pages that have been copied. All that follows keeps to that:
//!
//! 1. [`fill`] copies a range of pages and forgets their log, in one snapshot.
//! 2. [`replay`] moves the whole log into the copy, in one snapshot. The copy then is the original as
//!    it once was, so that its unique indexes can be built.
//! 3. Once the log is short, each writer replays its own part as it commits. The copy is then a [`mirror`].
//! 4. [`swap`] waits for the snapshots that are older than that, and puts the copies in place.
//! 5. [`validate`] checks the constraints that came back `NOT VALID`.
//!
//! Nothing is kept outside the database, so any phase can be run again after a kill. A table whose
//! definition or storage has changed is started again.

mod fill;
mod job;
mod mirror;
mod outline;
mod pace;
mod replay;
mod snapshots;
mod start;
mod swap;
mod tables;
mod traces;
mod validate;

pub use outline::{plan, statements};
pub use pace::Pace;

use std::collections::BTreeSet;

use self::job::Job;
use self::tables::Work;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::plan::{self, Step};
use crate::server::Server;
use crate::{edition, report};

/// How often one call starts tables again before it leaves that to its caller.
const RESTARTS: u32 = 3;

/// What one of a plan's statements does. Each first does what is missing of the copy.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Copy,
    Swap,
    Validate,
    Undo,
}

impl Phase {
    pub fn name(self) -> &'static str {
        match self {
            Self::Copy => "copy",
            Self::Swap => "swap",
            Self::Validate => "validate",
            Self::Undo => "undo",
        }
    }

    pub fn parse(given: &str) -> Result<Self> {
        let mut known = [Self::Copy, Self::Swap, Self::Validate, Self::Undo].into_iter();
        let found = known.find(|phase| phase.name().eq_ignore_ascii_case(given.trim()));
        found.ok_or_else(|| Error::UnknownPhase { name: given.into() })
    }
}

/// Converts the call's keys, or goes on with that. It commits as it goes, and returns the swap's steps.
pub fn convert(server: &dyn Server, call: &Call, pace: &Pace) -> Result<Vec<Step>> {
    let mut job = Job::new(server, call, pace)?;
    advance(&mut job, Phase::Copy)?;
    let steps = advance(&mut job, Phase::Swap)?;
    if !validate::run(&job)? && steps.is_empty() {
        plan::tell_nothing_to_do(server, call);
    }
    Ok(steps)
}

/// Removes all that an unfinished conversion of the call's keys has added.
pub fn undo(server: &dyn Server, call: &Call, pace: &Pace) -> Result<()> {
    run(server, call, pace, Phase::Undo)
}

/// Runs one phase.
pub fn run(server: &dyn Server, call: &Call, pace: &Pace, phase: Phase) -> Result<()> {
    let mut job = Job::new(server, call, pace)?;
    match phase {
        Phase::Copy | Phase::Swap => advance(&mut job, phase).map(drop),
        Phase::Validate if Work::survey(server, call)?.scope.is_done() => {
            validate::run(&job).map(drop)
        }
        Phase::Validate => Err(Error::NotSwapped {}),
        Phase::Undo => {
            traces::discard(&job, &traces::of_keys(server, call)?)?;
            traces::tidy_domains(&job)
        }
    }
}

/// Passes the gate, and works until `goal` is reached.
fn advance(job: &mut Job, goal: Phase) -> Result<Vec<Step>> {
    job.begin()?;
    let (_, report) = pass_gate(job.server, &mut job.call)?;
    let mut restarts = 0;
    loop {
        match attempt(job, goal, &report, &mut restarts) {
            Err(Error::Changed { .. }) if restarts <= RESTARTS => job.begin()?,
            result => return result,
        }
    }
}

/// The work and the report's steps, unless something refuses the call.
fn pass_gate(server: &dyn Server, call: &mut Call) -> Result<(Work, Vec<Step>)> {
    let work = Work::survey(server, call)?;
    if work.scope.is_done() && call.widen.is_empty() {
        return Ok((work, Vec::new()));
    }
    let (_, report) = report::review(server, call, work.scope)?;
    Ok((Work::survey(server, call)?, report.steps))
}

/// Goes through all that is left, unless it meets a change and returns [`Error::Changed`].
fn attempt(job: &Job, goal: Phase, report: &[Step], restarts: &mut u32) -> Result<Vec<Step>> {
    let work = Work::survey(job.server, &job.call)?;
    let (stale, missing) = traces::compare(job, &work)?;
    if let Some(first) = stale.first() {
        *restarts += 1;
        let table = first.original.clone();
        if *restarts <= RESTARTS {
            for table in BTreeSet::from_iter(stale.iter().map(|trace| &trace.original)) {
                job.server.notice(format!(
                    "discarding the copy of {table}, which has changed since it was begun"
                ));
            }
            traces::discard(job, &stale)?;
        }
        return Err(Error::Changed { table });
    }
    if work.scope.is_done() {
        return Ok(Vec::new());
    }
    if work.scope.first_id.is_some() {
        edition::issue(job.server, &job.call)?;
    }
    if let Some(first) = missing.first() {
        start::run(job, &work, &missing, report)?;
        return Err(first.changed());
    }
    snapshots::require_visible_standbys(job.server, job.pace)?;
    let mut meter = fill::Meter::new(job, &work)?;
    for table in work.leaves() {
        fill::run(job, table, &mut meter)?;
        mirror::run(job, table)?;
    }
    match goal {
        Phase::Swap => swap::run(job, &work, report),
        _ => job.begin().map(|()| Vec::new()),
    }
}
