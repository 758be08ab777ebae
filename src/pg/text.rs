//! Text in the database's encoding.

use std::ffi::{CStr, CString, c_int};

use pgrx::pg_sys::{self, Oid};

/// The encoding of Rust's strings.
pub const UTF8: c_int = pg_sys::pg_enc::PG_UTF8 as c_int;
/// PostgreSQL's `MAX_CONVERSION_GROWTH`.
const GROWTH: usize = 4;

/// Text in the database's encoding, as a Rust string.
pub fn decode(text: &CStr) -> String {
    let length = text.count_bytes() as c_int;
    // SAFETY: the result is the terminated input itself, or a terminated copy.
    let utf8 = unsafe { CStr::from_ptr(pg_sys::pg_server_to_any(text.as_ptr(), length, UTF8)) };
    utf8.to_string_lossy().into_owned()
}

/// A Rust string in the database's encoding.
pub fn encode(text: &str) -> CString {
    let utf8 = CString::new(text).expect("SQL text holds no NUL");
    let length = text.len() as c_int;
    // SAFETY: as in `decode`.
    unsafe { CStr::from_ptr(pg_sys::pg_any_to_server(utf8.as_ptr(), length, UTF8)) }.to_owned()
}

/// Words for people. A character that the encoding lacks becomes `?`, since an error about that
/// would take the place of the error that the words tell of.
pub fn words(text: &str) -> CString {
    // SAFETY: the catalog is read only in a transaction.
    let (encoding, conversion) = unsafe {
        let encoding = pg_sys::GetDatabaseEncoding();
        if text.is_ascii() || [UTF8, pg_sys::pg_enc::PG_SQL_ASCII as c_int].contains(&encoding) {
            return CString::new(text.replace('\0', "?")).expect("no NUL is left");
        }
        let conversion =
            pg_sys::IsTransactionState().then(|| pg_sys::FindDefaultConversionProc(UTF8, encoding));
        (encoding, conversion.filter(|&it| it != Oid::INVALID))
    };
    let mut bytes = Vec::new();
    for character in text.chars() {
        let (mut from, mut to) = ([0; 4], [0; 4 * GROWTH + 1]);
        let length = character.encode_utf8(&mut from).len();
        match conversion {
            _ if character.is_ascii() => to[0] = from[0],
            // SAFETY: both lengths are within their buffers. On a failure `to` stays empty.
            Some(conversion) => unsafe {
                let (source, target, room) =
                    (from.as_mut_ptr(), to.as_mut_ptr(), to.len() as c_int);
                pg_sys::pg_do_encoding_conversion_buf(
                    conversion,
                    UTF8,
                    encoding,
                    source,
                    length as c_int,
                    target,
                    room,
                    true,
                );
            },
            None => {}
        }
        match to[0] {
            0 => bytes.push(b'?'),
            _ => bytes.extend(to.into_iter().take_while(|&byte| byte != 0)),
        }
    }
    CString::new(bytes).expect("no NUL is left")
}
