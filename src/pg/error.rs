//! The one place where an error of ours becomes a Postgres error.

use std::ffi::CStr;
use std::ptr::null_mut;

use pgrx::{PgLogLevel, pg_sys};
use snowid_core::error::Report;

use crate::pg::text;

/// A five-character SQLSTATE as Postgres packs it: six bits a character, the first lowest.
pub fn sqlstate_code(sqlstate: &str) -> i32 {
    (sqlstate.bytes().rev()).fold(0, |code, digit| code << 6 | i32::from(digit - b'0'))
}

/// Ends the statement with `error`.
#[cold]
pub fn raise(error: impl Into<Report>) -> ! {
    let mut report = error.into();
    // On its way out of Rust, pgrx takes an error's bytes for UTF-8, and would garble any others.
    for words in [&mut report.message, &mut report.detail, &mut report.hint] {
        *words = text::escape_unless_utf8(words);
    }
    send(PgLogLevel::ERROR, &report);
    unreachable!("an ERROR does not return")
}

/// Sends `report` to the client and the log. pgrx's own way would leave its text in UTF-8.
pub fn send(level: PgLogLevel, report: &Report) {
    let [message, detail, hint] =
        [&report.message, &report.detail, &report.hint].map(|it| text::encode(it));
    let unless_empty = |text: &CStr| match text.is_empty() {
        true => null_mut(),
        false => text.as_ptr().cast_mut(),
    };
    let mut data = pg_sys::ErrorData {
        elevel: level as i32,
        sqlerrcode: sqlstate_code(report.sqlstate),
        message: message.as_ptr().cast_mut(),
        detail: unless_empty(&detail),
        hint: unless_empty(&hint),
        filename: c"snowid".as_ptr(),
        funcname: c"snowid".as_ptr(),
        ..Default::default()
    };
    // SAFETY: Postgres copies the three texts, and the two names are static.
    unsafe { pg_sys::ThrowErrorData(&mut data) }
}

/// Unwrapping, for SQL functions.
pub trait OrRaise<T> {
    /// The value, or else the end of the statement.
    fn or_raise(self) -> T;
}

impl<T, E: Into<Report>> OrRaise<T> for Result<T, E> {
    #[inline]
    fn or_raise(self) -> T {
        match self {
            Ok(value) => value,
            Err(error) => raise(error),
        }
    }
}
