//! This backend, as a [`Server`]. An error that nothing is to catch ends the statement as it is, with
//! its context.

use std::collections::HashMap;
use std::ffi::c_int;
use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use pgrx::prelude::*;
use pgrx::{check_for_interrupts, is_a};
use snowid_convert::plan::Step;
use snowid_convert::report::{Subject, Usage};
use snowid_convert::survey::{Definition, Place};
use snowid_convert::{Error, Failure, LockMode, Probe, Progress, Result, Row, Server};
use snowid_core::error::Report;

use super::{sandbox, server, usage};
use crate::issue::Status;
use crate::pg::error::{self, OrRaise, raise};
use crate::pg::owner;
use crate::pg::{catalog, text};
use crate::shmem;

struct Backend {
    may_commit: bool,
}

/// Runs `work` as the body of a function, and raises its error.
pub fn in_function<T>(work: impl FnOnce(&dyn Server) -> Result<T>) -> T {
    catalog::extension_schema().or_raise();
    work(&Backend { may_commit: false }).unwrap_or_else(|error| fail(error))
}

/// The same for a procedure, which runs transactions of its own.
///
/// # Safety
/// `fcinfo` is that of the call in progress.
pub unsafe fn in_procedure(
    fcinfo: pg_sys::FunctionCallInfo,
    work: impl FnOnce(&dyn Server) -> Result<()>,
) {
    // SAFETY: the context is cast only if its tag says that it is a `CallContext`.
    let may_commit = unsafe {
        let context = (*fcinfo).context;
        is_a(context, pg_sys::NodeTag::T_CallContext)
            && !(*context.cast::<pg_sys::CallContext>()).atomic
    };
    let options = if may_commit {
        pg_sys::SPI_OPT_NONATOMIC
    } else {
        0
    };
    // SAFETY: commits are allowed only if the caller allows them. After an error, the abort closes the
    // connection.
    unsafe { pg_sys::SPI_connect_ext(options as c_int) };
    work(&Backend { may_commit }).unwrap_or_else(|error| fail(error));
    // SAFETY: this closes the connection that was opened above.
    unsafe { pg_sys::SPI_finish() };
}

fn fail(error: Error) -> ! {
    // Only an error about locks is ever returned as a failure.
    let busy = |it: Failure| Report::new("55P03", it.message, it.detail, it.hint);
    raise(error.into_report().unwrap_or_else(busy))
}

fn failure(caught: sandbox::Failure) -> Failure {
    let digit = |place| char::from(b'0' + (caught.code as i32 >> (6 * place) & 63) as u8);
    Failure {
        sqlstate: (0..5).map(digit).collect(),
        message: caught.message,
        ..Failure::default()
    }
}

impl Server for Backend {
    fn query(&self, sql: &str, parameters: &[&str]) -> Result<Vec<Row>> {
        Ok(server::rows(sql, parameters))
    }

    fn execute(&self, steps: &[Step]) -> Result<()> {
        for step in steps {
            let Some(sql) = &step.statement else { continue };
            PgTryBuilder::new(|| server::rows(sql, &[]))
                .catch_others(|error| {
                    let Some(caught) = sandbox::Failure::of(&error) else {
                        error.rethrow()
                    };
                    let (code, failure) = (caught.code, failure(caught));
                    if let Some(refusal) = step.explain(&failure) {
                        fail(refusal);
                    }
                    // pgrx has read the message as UTF-8, and what it made of other bytes is not valid here.
                    if failure.message.contains(char::REPLACEMENT_CHARACTER) {
                        ereport!(
                            ERROR,
                            code,
                            failure.message.replace(char::REPLACEMENT_CHARACTER, "?")
                        );
                    }
                    error.rethrow()
                })
                .execute();
        }
        Ok(())
    }

    fn query_as(&self, role: u32, sql: &str, parameters: &[&str]) -> Result<Vec<Row>> {
        Ok(owner::as_owner(role, || server::rows(sql, parameters)))
    }

    fn probe(&self, search_path: &str, probes: &[Probe]) -> Result<Vec<Result<Vec<Row>, Failure>>> {
        let path = text::encode(search_path);
        let ask = |probe: &Probe| {
            let read = || {
                server::with_settings(&[(c"search_path", &path)], || server::rows(&probe.sql, &[]))
            };
            sandbox::attempt_as(probe.owner, read).map_err(failure)
        };
        Ok(probes.iter().map(ask).collect())
    }

    fn subtransaction(&self, keep: bool, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        if !keep {
            return sandbox::rehearse(work);
        }
        // Whatever `work` refuses ends the statement, and so is rolled back too.
        let kept = sandbox::lock_or_yield(AssertUnwindSafe(|| {
            work().unwrap_or_else(|error| fail(error))
        }));
        kept.map_err(|caught| Error::Failed(failure(caught)))
    }

    fn commit(&self) -> Result<()> {
        if !self.may_commit {
            return Err(Error::InTransaction {});
        }
        end_if_abandoned();
        // SAFETY: the connection to SPI is not atomic. No query has run in the new transaction, so its
        // isolation can still be set.
        unsafe {
            pg_sys::SPI_commit();
            #[cfg(feature = "pg14")]
            pg_sys::SPI_start_transaction();
            pg_sys::XactIsoLevel = pg_sys::XACT_READ_COMMITTED as c_int;
        }
        // A query gives the procedure a snapshot again, which the parser may need for the next.
        self.query("SELECT", &[]).map(drop)
    }

    fn tell(&self, progress: Progress) {
        let (level, sqlstate) = match progress {
            Progress::Warning(_) => (PgLogLevel::WARNING, "01000"),
            _ => (PgLogLevel::NOTICE, "00000"),
        };
        error::send(level, &Report::new(sqlstate, progress.to_string(), "", ""));
    }

    /// Nothing here checks the caller's right to the locks: the survey has.
    fn lock(
        &self,
        relations: &[u32],
        mode: LockMode,
        limit: Option<Duration>,
        reached: &mut u32,
    ) -> Result<()> {
        let started = Instant::now();
        for relation in relations {
            *reached = *relation;
            let spent = if mode.holds_others_up() {
                started.elapsed()
            } else {
                Duration::ZERO
            };
            let mode = match mode {
                LockMode::AccessShare => pg_sys::AccessShareLock,
                LockMode::ShareUpdateExclusive => pg_sys::ShareUpdateExclusiveLock,
                LockMode::ShareRowExclusive => pg_sys::ShareRowExclusiveLock,
                LockMode::AccessExclusive => pg_sys::AccessExclusiveLock,
            };
            // No timeout at all is what 0 would mean.
            let left = limit.map(|limit| {
                limit
                    .saturating_sub(spent)
                    .as_millis()
                    .clamp(1, i32::MAX as u128)
            });
            let left = left.map(|left| text::encode(&left.to_string()));
            let timeout = Vec::from_iter(left.as_deref().map(|left| (c"lock_timeout", left)));
            server::with_settings(&timeout, || {
                // SAFETY: any OID can be locked, even one that has been dropped.
                unsafe { pg_sys::LockRelationOid((*relation).into(), mode as c_int) };
                // A timeout that came just as the lock was granted would otherwise end a later statement.
                check_for_interrupts!();
            });
        }
        Ok(())
    }

    fn check_cancel(&self) -> Result<()> {
        check_for_interrupts!();
        Ok(())
    }

    fn first_id(&self) -> Result<Option<i64>> {
        let layout = shmem::layout().or_raise();
        let now = Status::survey(shmem::attach().or_raise()).id_time;
        Ok(Some(layout.min_id(layout.start_of(layout.tick_at(now)))))
    }

    fn check_definitions(
        &self,
        holders: &HashMap<Place, usize>,
        definitions: &[Definition],
    ) -> Vec<(String, String)> {
        usage::check_definitions(holders, definitions)
    }

    fn analyze(&self, subject: &Subject) -> Option<Usage> {
        Some(usage::analyze(subject))
    }
}

/// PostgreSQL lets a statement run on when its client is gone. Whoever killed the client wanted the
/// conversion to stop, and may be about to undo it.
fn end_if_abandoned() {
    unsafe extern "C-unwind" {
        fn pq_check_connection() -> bool;
    }
    // SAFETY: the function needs a client's socket, which a background worker lacks. The two flags are
    // how the server itself ends a session whose client is lost.
    unsafe {
        if !pg_sys::MyProcPort.is_null()
            && !pg_sys::ffi::pg_guard_ffi_boundary(|| pq_check_connection())
        {
            (pg_sys::ClientConnectionLost, pg_sys::InterruptPending) = (1, 1);
        }
    }
    check_for_interrupts!();
}
