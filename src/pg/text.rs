//! Text in the database's encoding.

use std::ffi::{CStr, CString, c_int};

use pgrx::pg_sys;

/// The encoding of Rust's strings.
const UTF8: c_int = pg_sys::pg_enc::PG_UTF8 as c_int;
const SQL_ASCII: c_int = pg_sys::pg_enc::PG_SQL_ASCII as c_int;

/// Text in the database's encoding, as a Rust string. In `SQL_ASCII`, which converts nothing, a byte
/// that is not UTF-8 becomes U+FFFD.
pub fn decode(text: &CStr) -> String {
    let length = text.count_bytes() as c_int;
    // SAFETY: the result is the terminated input itself, or a terminated copy.
    let utf8 = unsafe {
        let wanted = match pg_sys::GetDatabaseEncoding() {
            SQL_ASCII => SQL_ASCII,
            _ => UTF8,
        };
        CStr::from_ptr(pg_sys::pg_server_to_any(text.as_ptr(), length, wanted))
    };
    utf8.to_string_lossy().into_owned()
}

/// A Rust string in the database's encoding.
pub fn encode(text: &str) -> CString {
    let utf8 = CString::new(text).expect("SQL text holds no NUL");
    let length = text.len() as c_int;
    // SAFETY: as in `decode`.
    unsafe { CStr::from_ptr(pg_sys::pg_any_to_server(utf8.as_ptr(), length, UTF8)) }.to_owned()
}

/// `text`, with what is not ASCII written as `\u{…}` if the database has another encoding than UTF-8.
pub fn escape_unless_utf8(text: &str) -> String {
    // SAFETY: a plain value.
    let is_utf8 = unsafe { pg_sys::GetDatabaseEncoding() } == UTF8;
    let escape = |c: char| match is_utf8 || c.is_ascii() {
        true => c.to_string(),
        false => c.escape_unicode().to_string(),
    };
    text.chars().map(escape).collect()
}
