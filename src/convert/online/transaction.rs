//! The calls into PostgreSQL that a procedure needs to run transactions of its own.

use std::ffi::c_int;
use std::time::Duration;

use pgrx::prelude::*;
use pgrx::{check_for_interrupts, is_a};

use super::error::OnlineError;
use crate::convert::error::Result;
use crate::convert::server;
use crate::pg::text;

/// Shows that the caller is a procedure which may commit.
pub struct Transactions(());

/// Runs `work` as the body of a procedure.
///
/// # Safety
/// `fcinfo` is that of the call in progress.
pub unsafe fn in_procedure(
    fcinfo: pg_sys::FunctionCallInfo,
    work: impl FnOnce(&Transactions) -> Result<()>,
) -> Result<()> {
    // SAFETY: the context is cast only if its tag says that it is a `CallContext`.
    let may_commit = unsafe {
        let context = (*fcinfo).context;
        is_a(context, pg_sys::NodeTag::T_CallContext)
            && !(*context.cast::<pg_sys::CallContext>()).atomic
    };
    if !may_commit {
        return Err(OnlineError::InTransaction.into());
    }
    server::require_writable();
    // SAFETY: the caller allows commits. After an error, the abort closes the connection.
    unsafe { pg_sys::SPI_connect_ext(pg_sys::SPI_OPT_NONATOMIC as c_int) };
    let transactions = Transactions(());
    // The session's default is what all the later transactions get.
    transactions.commit();
    if server::keeps_one_snapshot() {
        return Err(OnlineError::Isolation.into());
    }
    work(&transactions)?;
    // SAFETY: this closes the connection that was opened above.
    unsafe { pg_sys::SPI_finish() };
    Ok(())
}

impl Transactions {
    /// Commits, and begins another transaction. No `with_settings` or subtransaction may be open.
    pub fn commit(&self) {
        self.commit_and_hold(&[]);
    }

    /// The same, and waits for a lock on `relations` that keeps out vacuums and changes of the schema,
    /// but no reader or writer. After `deadlock_timeout`, the wait cancels an autovacuum. It holds no
    /// snapshot, for which an index build that has the lock would wait in turn.
    pub fn commit_and_hold(&self, relations: &[u32]) {
        end_if_abandoned();
        // SAFETY: `self` shows that the connection to SPI is not atomic.
        unsafe {
            pg_sys::SPI_commit();
            #[cfg(feature = "pg14")]
            pg_sys::SPI_start_transaction();
        }
        server::with_settings(&[(c"lock_timeout", c"0")], || {
            for relation in relations {
                server::lock(*relation, pg_sys::ShareUpdateExclusiveLock);
            }
        });
        // A query gives the procedure a snapshot again, which the parser may need for the next.
        server::query::<0>("SELECT", &[]);
    }

    /// Commits, so that no lock is held during the pause.
    pub fn commit_and_pause(&self, time: Duration) {
        self.commit();
        pause(time);
        self.commit();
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

/// Makes every connection to the database plan its statements again after the commit, as a new schema
/// would. PL/pgSQL otherwise keeps the type that a field such as `NEW.id` had, and fails on another.
pub fn discard_plans() {
    // SAFETY: this only queues a message, in a transaction that is in progress.
    unsafe { pg_sys::CacheInvalidateCatalog(pg_sys::NamespaceRelationId) }
}

pub fn pause(time: Duration) {
    let sql = format!("SELECT pg_catalog.pg_sleep({})", time.as_secs_f64());
    server::query::<0>(&sql, &[]);
}

/// Runs `work`, in which no wait for a lock may last longer than `limit`.
pub fn with_lock_timeout<T>(limit: Duration, work: impl FnOnce() -> T) -> T {
    let limit = text::encode(&limit.as_millis().max(1).to_string());
    server::with_settings(&[(c"lock_timeout", &limit)], || {
        let result = work();
        // A timeout that came just as the lock was granted would otherwise end a later statement.
        check_for_interrupts!();
        result
    })
}

/// Runs `work` past forced row security, which an owner is free to switch off. With a `role`, whose
/// rights the caller must have, it runs as `ANALYZE` does: as that role, which cannot be left, and
/// with no lasting change to settings. A table's code then gets no more rights than its owner has.
pub fn on_all_rows<T>(role: Option<u32>, work: impl FnOnce() -> T) -> T {
    let (mut user, mut context) = (pg_sys::InvalidOid, 0);
    let restriction = role.map_or(0, |_| pg_sys::SECURITY_RESTRICTED_OPERATION);
    let flags = (pg_sys::SECURITY_NOFORCE_RLS | restriction) as c_int;
    // SAFETY: the user, the context and the settings are put back, here or by an error's abort.
    unsafe {
        pg_sys::GetUserIdAndSecContext(&mut user, &mut context);
        pg_sys::SetUserIdAndSecContext(role.map_or(user, Into::into), context | flags);
        let level = pg_sys::NewGUCNestLevel();
        let result = work();
        pg_sys::AtEOXact_GUC(false, level);
        pg_sys::SetUserIdAndSecContext(user, context);
        result
    }
}
