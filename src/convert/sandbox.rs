//! Subtransactions: work that is taken back, with its locks, and errors that are caught.

use std::panic::AssertUnwindSafe;
use std::ptr;

use pgrx::pg_sys::{self, panic::CaughtError};
use pgrx::{PgSqlErrorCode, PgTryBuilder};

use crate::pg::owner;

/// An error that PostgreSQL raised.
pub struct Failure {
    pub code: PgSqlErrorCode,
    pub message: String,
}

impl Failure {
    /// What was caught, unless it is a panic.
    pub fn of(error: &CaughtError) -> Option<Self> {
        let (CaughtError::PostgresError(report) | CaughtError::ErrorReport(report)) = error else {
            return None;
        };
        // SAFETY: a plain value.
        let encoding = unsafe { pg_sys::GetDatabaseEncoding() } as u32;
        let is_utf8 = [pg_sys::pg_enc::PG_UTF8, pg_sys::pg_enc::PG_SQL_ASCII].contains(&encoding);
        Some(Self {
            code: report.sql_error_code(),
            // pgrx has taken the message for UTF-8, which garbles any other encoding.
            message: (report.message()).replace(|c: char| !c.is_ascii() && !is_utf8, "?"),
        })
    }
}

/// Runs `work` and rolls it back, so that it keeps no lock.
pub fn rehearse<T>(work: impl FnOnce() -> T) -> T {
    let result = subtransaction(work, false, |_| false);
    result.unwrap_or_else(|_| unreachable!("no error is caught"))
}

/// The same, but an error that `work` itself causes is returned. A cancel or a timeout is not.
pub fn attempt<T>(work: impl FnOnce() -> T) -> Result<T, Failure> {
    subtransaction(work, false, |code| {
        code != PgSqlErrorCode::ERRCODE_QUERY_CANCELED && !is_about_locks(code)
    })
}

/// A read-only [`attempt`] at something that can run code of `role`'s, as even planning a query on its
/// table can. The caller must have `role`'s rights.
pub fn attempt_as<T>(role: u32, work: impl FnOnce() -> T) -> Result<T, Failure> {
    attempt(|| {
        // SAFETY: the rollback puts back the flag.
        unsafe { pg_sys::XactReadOnly = true };
        owner::as_owner(role, work)
    })
}

/// Keeps all the locks that `work` takes, or none if a wait times out or deadlocks.
pub fn lock_or_yield<T>(work: impl FnOnce() -> T) -> Result<T, Failure> {
    subtransaction(work, true, is_about_locks)
}

fn is_about_locks(code: PgSqlErrorCode) -> bool {
    use PgSqlErrorCode::{ERRCODE_LOCK_NOT_AVAILABLE, ERRCODE_T_R_DEADLOCK_DETECTED};
    [ERRCODE_LOCK_NOT_AVAILABLE, ERRCODE_T_R_DEADLOCK_DETECTED].contains(&code)
}

/// What `work` allocates in PostgreSQL's memory is freed by a rollback, so it must return none of it.
fn subtransaction<T>(
    work: impl FnOnce() -> T,
    keep: bool,
    catches: fn(PgSqlErrorCode) -> bool,
) -> Result<T, Failure> {
    // SAFETY: only this thread writes the variables.
    let (memory, owner) = unsafe { (pg_sys::CurrentMemoryContext, pg_sys::CurrentResourceOwner) };
    // SAFETY: called once, when the subtransaction that begins below is the innermost. It then puts
    // back what beginning one changes, as PL/pgSQL does.
    let end = AssertUnwindSafe(move |keep: bool| unsafe {
        match keep {
            true => pg_sys::ReleaseCurrentSubTransaction(),
            false => pg_sys::RollbackAndReleaseCurrentSubTransaction(),
        }
        pg_sys::CurrentMemoryContext = memory;
        pg_sys::CurrentResourceOwner = owner;
    });
    // SAFETY: a function runs inside a transaction, and each path below ends the subtransaction.
    unsafe { pg_sys::BeginInternalSubTransaction(ptr::null()) };
    let result = PgTryBuilder::new(AssertUnwindSafe(|| Ok(work())))
        .catch_others(|error| {
            end(false);
            match Failure::of(&error) {
                Some(failure) if catches(failure.code) => Err(failure),
                _ => error.rethrow(),
            }
        })
        .execute();
    result.inspect(|_| end(keep))
}
