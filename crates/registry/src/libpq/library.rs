//! libpq's functions, which a process loads only when it first needs them.
//!
//! Were the library linked to libpq, each connection that loads snowid would load libpq too, and
//! one that inserts a single row would take a tenth longer than with `bigserial` for that alone.

use std::ffi::{c_char, c_int, c_void};
use std::sync::OnceLock;

use libloading::Library;

pub type PGconn = c_void;
pub type PGresult = c_void;
type Text = *const c_char;
type NoticeReceiver = Option<unsafe extern "C" fn(*mut c_void, *const PGresult)>;

pub const CONNECTION_OK: c_int = 0;
pub const PQPING_REJECT: c_int = 1;
pub const PGRES_COMMAND_OK: c_int = 1;
pub const PGRES_TUPLES_OK: c_int = 2;

#[repr(C)]
pub struct PQconninfoOption {
    pub keyword: Text,
    envvar: Text,
    compiled: Text,
    pub val: Text,
    label: Text,
    pub dispchar: Text,
    dispsize: c_int,
}

const FILE: &str = match cfg!(target_os = "macos") {
    true => "libpq.5.dylib",
    false => "libpq.so.5",
};

static LOADED: OnceLock<Functions> = OnceLock::new();

/// Loads libpq, unless that has been done. A failure is not remembered, since its cause may pass.
pub fn load() -> Result<(), libloading::Error> {
    if LOADED.get().is_none() {
        _ = LOADED.set(Functions::load()?);
    }
    Ok(())
}

/// Gives each function a twin of its name, which panics unless `load` has succeeded.
macro_rules! functions {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {
        struct Functions {
            _library: Library,
            $($name: unsafe extern "C" fn($($type),*) -> $result,)*
        }

        impl Functions {
            fn load() -> Result<Self, libloading::Error> {
                // SAFETY: libpq does nothing as it loads. Its version 5 fixes these signatures, and
                // the functions are kept together with the library.
                unsafe {
                    let library = Library::new(FILE)?;
                    Ok(Self {
                        $($name: *library.get(concat!(stringify!($name), "\0").as_bytes())?,)*
                        _library: library,
                    })
                }
            }
        }

        $(
            #[allow(clippy::too_many_arguments)]
            pub unsafe fn $name($($argument: $type),*) -> $result {
                // SAFETY: the caller keeps to libpq's rules for this function.
                unsafe { (LOADED.get().expect("libpq is loaded").$name)($($argument),*) }
            }
        )*
    };
}

functions! {
    PQbackendPID(connection: *const PGconn) -> c_int;
    PQclear(result: *mut PGresult) -> ();
    PQconnectdbParams(keywords: *const Text, values: *const Text, expands: c_int) -> *mut PGconn;
    PQconnectionUsedPassword(connection: *const PGconn) -> c_int;
    PQconninfoFree(options: *mut PQconninfoOption) -> ();
    PQconninfoParse(conninfo: Text, error: *mut *mut c_char) -> *mut PQconninfoOption;
    PQconsumeInput(connection: *mut PGconn) -> c_int;
    PQerrorMessage(connection: *const PGconn) -> *mut c_char;
    PQfinish(connection: *mut PGconn) -> ();
    PQgetResult(connection: *mut PGconn) -> *mut PGresult;
    PQgetvalue(result: *const PGresult, row: c_int, column: c_int) -> *mut c_char;
    PQhost(connection: *const PGconn) -> *mut c_char;
    PQhostaddr(connection: *const PGconn) -> *mut c_char;
    PQisBusy(connection: *mut PGconn) -> c_int;
    PQnfields(result: *const PGresult) -> c_int;
    PQntuples(result: *const PGresult) -> c_int;
    PQparameterStatus(connection: *const PGconn, name: Text) -> Text;
    PQpingParams(keywords: *const Text, values: *const Text, expands: c_int) -> c_int;
    PQport(connection: *const PGconn) -> *mut c_char;
    PQresultErrorField(result: *const PGresult, field: c_int) -> *mut c_char;
    PQresultStatus(result: *const PGresult) -> c_int;
    PQsendQuery(connection: *mut PGconn, sql: Text) -> c_int;
    PQsendQueryParams(
        connection: *mut PGconn, sql: Text, count: c_int, types: *const u32, values: *const Text,
        lengths: *const c_int, formats: *const c_int, result_format: c_int
    ) -> c_int;
    PQsetNoticeReceiver(connection: *mut PGconn, receiver: NoticeReceiver, argument: *mut c_void) -> NoticeReceiver;
    PQsocket(connection: *const PGconn) -> c_int;
    PQstatus(connection: *const PGconn) -> c_int;
}
