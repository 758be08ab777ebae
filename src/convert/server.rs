//! Queries and settings, through SPI.
//!
//! pgrx's own SPI client panics on text that is not UTF-8, and reads with an old snapshot until the
//! transaction has written. Neither will do here. If a call raises an error, the transaction's
//! abort undoes whatever was set up around it.

use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr;

use pgrx::pg_sys;
use snowid_convert::Row;

use crate::pg::text::{self, encode};

/// The first `N` columns of [`rows`], with NULL as the empty string.
pub fn query<const N: usize>(sql: &str, parameters: &[&str]) -> Vec<[String; N]> {
    let texts = |mut row: Row| std::array::from_fn(|column| row[column].take().unwrap_or_default());
    rows(sql, parameters).into_iter().map(texts).collect()
}

/// Runs `sql` on a new snapshot, with `text` parameters.
pub fn rows(sql: &str, parameters: &[&str]) -> Vec<Row> {
    let sql = encode(sql);
    let parameters: Vec<CString> = parameters.iter().map(|text| encode(text)).collect();
    let mut types = vec![pg_sys::TEXTOID; parameters.len()];
    // SAFETY: `types` and `values` have the stated length, and a null pointer says that no value is
    // NULL. Rows are read within the counts that SPI gives, and copied before `SPI_finish`.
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
                pgrx::check_for_interrupts!();
                let value = |number| {
                    let value: *const c_char =
                        pg_sys::SPI_getvalue(*table.vals.add(row), table.tupdesc, number);
                    (!value.is_null()).then(|| text::decode(CStr::from_ptr(value)))
                };
                rows.push((1..=(*table.tupdesc).natts).map(value).collect());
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
