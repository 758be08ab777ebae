//! The one place where an error of ours becomes a Postgres error.

use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null_mut;

use pgrx::pg_sys::panic::{CaughtError, ErrorReport};
use pgrx::{PgLogLevel, pg_guard, pg_sys};
use snowid_core::error::Report;

use crate::pg::text;

/// A five-character SQLSTATE as Postgres packs it: six bits a character, the first lowest.
pub fn sqlstate_code(sqlstate: &str) -> i32 {
    (sqlstate.bytes().rev()).fold(0, |code, digit| code << 6 | i32::from(digit - b'0'))
}

/// Ends the statement with `error`.
#[cold]
pub fn raise(error: impl Into<Report>) -> ! {
    let report = error.into();
    verbatim(|| send(PgLogLevel::ERROR, &report));
    unreachable!("an ERROR does not return")
}

/// Sends `report` to the client and the log. pgrx's own way would leave its text in UTF-8.
pub fn send(level: PgLogLevel, report: &Report) {
    let [message, detail, hint] =
        [&report.message, &report.detail, &report.hint].map(|it| text::words(it));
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

/// A context to work in, and the last error's message, detail and hint, in the database's encoding.
type Noted = (pg_sys::MemoryContext, [Vec<u8>; 3]);

/// Runs `work`, and lets a Postgres error out of it with its bytes unchanged. On its way through
/// Rust, pgrx takes an error's text for UTF-8, and replaces whatever is not.
pub fn verbatim<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: a plain value.
    if unsafe { pg_sys::GetDatabaseEncoding() } == text::UTF8 {
        return work();
    }
    // SAFETY: the callback is taken off the stack before it or `noted` goes out of scope, since an
    // error in `work` is a panic.
    let (result, words) = unsafe {
        let mut noted: Noted = (pg_sys::CurrentMemoryContext, Default::default());
        let mut callback = pg_sys::ErrorContextCallback {
            previous: pg_sys::error_context_stack,
            callback: Some(note_words),
            arg: (&raw mut noted).cast(),
        };
        pg_sys::error_context_stack = &raw mut callback;
        let result = catch_unwind(AssertUnwindSafe(work));
        pg_sys::error_context_stack = callback.previous;
        (result, noted.1)
    };
    result.unwrap_or_else(|panic| {
        if let Some(CaughtError::PostgresError(error)) = panic.downcast_ref()
            && words.iter().any(|bytes| str::from_utf8(bytes).is_err())
            && error.message() == String::from_utf8_lossy(&words[0])
        {
            // SAFETY: a string may hold other bytes than UTF-8 as long as nothing decodes them, and
            // pgrx only copies these into the error that it raises.
            let [message, detail, hint] =
                words.map(|it| unsafe { String::from_utf8_unchecked(it) });
            let mut report = ErrorReport::new(error.sql_error_code(), message, "snowid");
            if !detail.is_empty() {
                report = report.set_detail(detail);
            }
            if !hint.is_empty() {
                report = report.set_hint(hint);
            }
            report.report(PgLogLevel::ERROR);
        }
        resume_unwind(panic)
    })
}

#[pg_guard]
extern "C-unwind" fn note_words(noted: *mut c_void) {
    // SAFETY: Postgres calls this while it reports a message, which may be copied in any context
    // but its own. The texts are null or terminated, and `noted` is what `verbatim` gave.
    unsafe {
        let (context, words) = &mut *noted.cast::<Noted>();
        let context = pg_sys::MemoryContextSwitchTo(*context);
        let data = pg_sys::CopyErrorData();
        let bytes = |text: *mut c_char| match text.is_null() {
            true => Vec::new(),
            false => CStr::from_ptr(text).to_bytes().to_vec(),
        };
        if (*data).elevel == PgLogLevel::ERROR as i32 {
            *words = [(*data).message, (*data).detail, (*data).hint].map(bytes);
        }
        pg_sys::FreeErrorData(data);
        pg_sys::MemoryContextSwitchTo(context);
    }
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
