//! The calls into PostgreSQL that a conversion needs.
//!
//! pgrx's own SPI client panics on text that is not UTF-8, and reads with an old snapshot until the
//! transaction has written. Neither will do here. If a call raises an error, the transaction's
//! abort undoes whatever was set up around it.

use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr;
use std::time::Duration;

use pgrx::{PgLogLevel, pg_sys};
use snowid_core::error::Report;

use crate::pg::error;
use crate::pg::text::{decode, encode};

/// Runs `sql` on a new snapshot, with `text` parameters. Returns the first `N` columns of each row
/// as text, with NULL as the empty string.
pub fn query<const N: usize>(sql: &str, parameters: &[&str]) -> Vec<[String; N]> {
    let sql = encode(sql);
    let parameters: Vec<CString> = parameters.iter().map(|text| encode(text)).collect();
    let mut types = vec![pg_sys::TEXTOID; parameters.len()];
    // SAFETY: `types` and `values` have the stated length, and a null pointer says that no value is
    // NULL. Rows are read within the count that SPI gives, and copied before `SPI_finish`.
    unsafe {
        pg_sys::SPI_connect();
        let mut values: Vec<pg_sys::Datum> = parameters
            .iter()
            .map(|text| pg_sys::cstring_to_text(text.as_ptr()).into())
            .collect();
        let status = pg_sys::SPI_execute_with_args(
            sql.as_ptr(),
            values.len() as c_int,
            types.as_mut_ptr(),
            values.as_mut_ptr(),
            ptr::null(),
            false,
            0,
        );
        assert!(status >= 0, "SPI refused {sql:?} with code {status}");
        let mut rows = Vec::new();
        if let Some(table) = pg_sys::SPI_tuptable.as_ref() {
            for row in 0..table.numvals as usize {
                rows.push(std::array::from_fn(|column| {
                    let number = column as c_int + 1;
                    let value: *const c_char =
                        pg_sys::SPI_getvalue(*table.vals.add(row), table.tupdesc, number);
                    if value.is_null() {
                        String::new()
                    } else {
                        decode(CStr::from_ptr(value))
                    }
                }));
            }
        }
        pg_sys::SPI_finish();
        rows
    }
}

/// Runs `work` as a function with these `SET` clauses would run.
pub fn with_settings<T>(settings: &[(&CStr, &CStr)], work: impl FnOnce() -> T) -> T {
    // SAFETY: the strings are terminated, and the level that is opened here is closed here.
    unsafe {
        let level = pg_sys::NewGUCNestLevel();
        for (name, value) in settings {
            pg_sys::set_config_option(
                name.as_ptr(),
                value.as_ptr(),
                pg_sys::GucContext::PGC_USERSET,
                pg_sys::GucSource::PGC_S_SESSION,
                pg_sys::GucAction::GUC_ACTION_SAVE,
                true,
                0,
                false,
            );
        }
        let result = work();
        pg_sys::AtEOXact_GUC(true, level);
        result
    }
}

/// Locks one relation until the transaction ends. `LOCK TABLE` cannot: it refuses
/// materialized views and sequences, and spreads from a view to every table under it.
/// Nothing here checks the caller's right to the lock.
pub fn lock(relation: u32, mode: u32) {
    // SAFETY: any OID can be locked, even one that has been dropped.
    unsafe { pg_sys::LockRelationOid(relation.into(), mode as c_int) }
}

/// `lock_timeout`, unless it is off, and `deadlock_timeout`.
pub fn lock_timeouts() -> (Option<Duration>, Duration) {
    // SAFETY: only this thread writes the variables.
    let settings = unsafe { [pg_sys::LockTimeout, pg_sys::DeadlockTimeout] };
    let [lock, deadlock] = settings.map(|setting| Duration::from_millis(setting as u64));
    (Some(lock).filter(|lock| !lock.is_zero()), deadlock)
}

/// Raises PostgreSQL's own error in a read-only transaction or on a standby.
pub fn require_writable() {
    // SAFETY: the string is terminated.
    unsafe { pg_sys::PreventCommandIfReadOnly(c"snowflake_convert()".as_ptr()) }
}

/// Whether the transaction is repeatable read or serializable.
pub fn keeps_one_snapshot() -> bool {
    // SAFETY: only this thread writes the variable.
    unsafe { pg_sys::XactIsoLevel > pg_sys::XACT_READ_COMMITTED as c_int }
}

/// Tells the client how the conversion is going.
pub fn notice(message: impl Into<String>) {
    error::send(PgLogLevel::NOTICE, &Report::new("00000", message, "", ""));
}

pub fn warn(message: String) {
    error::send(PgLogLevel::WARNING, &Report::new("01000", message, "", ""));
}
