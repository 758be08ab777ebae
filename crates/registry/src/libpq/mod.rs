//! The little of libpq that this crate needs, with a time limit on every step.
//!
//! Each way in loads libpq: `check` for a registry, and `Source::each_host` for a source.

#[allow(non_snake_case)]
mod library;

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use snowid_core::lease::{BadAddress, Cause, Problem};

pub use self::library::load;
use self::library::*;
use crate::dial::PATIENCE;

/// One setting of a connection string.
struct Setting {
    keyword: String,
    value: String,
    is_secret: bool,
}

/// The settings that a connection string gives, unless libpq cannot read it.
fn parse(conninfo: &str) -> Option<Vec<Setting>> {
    // SAFETY: the string outlives the call. The answer is null, or an array that ends with a null
    // keyword, which is read before it is freed.
    unsafe {
        let options = PQconninfoParse(c_string(conninfo).as_ptr(), null_mut());
        if options.is_null() {
            return None;
        }
        let settings = (0..)
            .map(|index| &*options.add(index))
            .take_while(|option| !option.keyword.is_null())
            .filter(|option| !option.val.is_null())
            .map(|option| Setting {
                keyword: text(option.keyword),
                value: text(option.val),
                is_secret: text(option.dispchar) == "*"
                    || text(option.keyword).starts_with("scram_"),
            })
            .collect();
        PQconninfoFree(options);
        Some(settings)
    }
}

/// Checks that libpq can read a connection string, and that it holds no secret.
pub fn check(conninfo: &str) -> Result<(), BadAddress> {
    load().map_err(|_| BadAddress::NoLibpq)?;
    let settings = parse(conninfo).ok_or(BadAddress::Malformed(
        "It is neither a libpq connection string nor a Redis URI.",
    ))?;
    match settings.iter().any(|setting| setting.is_secret) {
        true => Err(BadAddress::Password),
        false => Ok(()),
    }
}

/// The value that a connection string gives for `keyword`.
pub fn option(conninfo: &str, keyword: &str) -> Option<String> {
    let mut settings = parse(conninfo)?.into_iter();
    Some(settings.find(|setting| setting.keyword == keyword)?.value)
}

/// Why a query failed.
pub struct Failure {
    /// Empty unless the server sent the error.
    pub sqlstate: String,
    pub message: String,
}

/// A connection.
pub struct Connection {
    /// Valid, or null for want of memory, which libpq's functions allow.
    raw: *mut PGconn,
    conninfo: String,
    /// Whether the server has warned that it stopped waiting for a synchronous standby.
    unreplicated: Arc<AtomicBool>,
}

// SAFETY: libpq lets any thread use a connection, one at a time.
unsafe impl Send for Connection {}

impl Connection {
    pub fn open(conninfo: &str, password: Option<&str>) -> Result<Self, Problem> {
        // What comes before `dbname` is a default that the connection string can override.
        let parameters = [
            (c"connect_timeout", &*PATIENCE.as_secs().to_string()),
            (c"target_session_attrs", "read-write"),
            (c"fallback_application_name", "snowid"),
            (c"dbname", conninfo),
            (c"client_encoding", "UTF8"),
            (c"password", password.unwrap_or_default()),
        ];
        Self::with(&parameters, conninfo)
    }

    /// Connects with `parameters`, in which the first `dbname` is the connection string `conninfo`.
    pub fn with(parameters: &[(&CStr, &str)], conninfo: &str) -> Result<Self, Problem> {
        let connection = Self {
            // SAFETY: see `with_parameters`.
            raw: with_parameters(parameters, |keywords, values| unsafe {
                PQconnectdbParams(keywords, values, 1)
            }),
            conninfo: conninfo.to_owned(),
            unreplicated: Arc::default(),
        };
        // SAFETY: see `raw`. The flag is dropped after the connection is closed.
        unsafe {
            if PQstatus(connection.raw) != CONNECTION_OK {
                return Err(connection.why_not_open());
            }
            let flag = Arc::as_ptr(&connection.unreplicated).cast_mut();
            PQsetNoticeReceiver(connection.raw, Some(on_notice), flag.cast());
        }
        Ok(connection)
    }

    /// libpq gives no SQLSTATE here, only its words and how far it got with the last host.
    fn why_not_open(&self) -> Problem {
        let message = self.failure().message;
        let cause = if message.contains("too many c") || message.contains("connection slots") {
            Cause::Crowded
        } else if self.reports_on(c"in_hot_standby")
            || self.reports_on(c"default_transaction_read_only")
        {
            Cause::ReadOnly
        // SAFETY: see `raw`.
        } else if unsafe { PQconnectionUsedPassword(self.raw) } == 1 {
            Cause::Login
        } else {
            Cause::Unreachable
        };
        Problem::new(cause, message)
    }

    /// Whether the server has reported that the setting `name` is on.
    pub fn reports_on(&self, name: &CStr) -> bool {
        // SAFETY: see `raw`. The name is a C string.
        unsafe { text(PQparameterStatus(self.raw, name.as_ptr())) == "on" }
    }

    /// The process that serves this connection.
    pub fn backend_pid(&self) -> i32 {
        // SAFETY: see `raw`.
        unsafe { PQbackendPID(self.raw) }
    }

    /// Whether the server at the other end turns everyone away, as in a smart shutdown.
    pub fn is_server_closing(&self) -> bool {
        // SAFETY: see `raw`.
        let [host, address, port] = unsafe {
            [PQhost(self.raw), PQhostaddr(self.raw), PQport(self.raw)].map(|it| text(it))
        };
        let parameters = [
            (c"dbname", &*self.conninfo),
            (c"connect_timeout", &PATIENCE.as_secs().to_string()),
            (c"host", &host),
            (c"hostaddr", &address),
            (c"port", &port),
        ];
        // SAFETY: see `with_parameters`.
        let answer = with_parameters(&parameters, |keywords, values| unsafe {
            PQpingParams(keywords, values, 1)
        });
        answer == PQPING_REJECT
    }

    /// Whether a commit since the last call went ahead without its synchronous standby.
    pub fn take_unreplicated(&mut self) -> bool {
        self.unreplicated.swap(false, Relaxed)
    }

    /// The first row of a statement, as text, once its transaction has committed.
    pub fn query(&mut self, sql: &str, parameters: &[String]) -> Result<Vec<String>, Failure> {
        let strings = Vec::from_iter(parameters.iter().map(|parameter| c_string(parameter)));
        let values = pointers(strings.iter().map(CString::as_c_str));
        let (sql, count) = (c_string(sql), parameters.len() as c_int);
        // SAFETY: `values` has `count` strings, which outlive the call.
        if unsafe {
            PQsendQueryParams(
                self.raw,
                sql.as_ptr(),
                count,
                null(),
                values.as_ptr(),
                null(),
                null(),
                0,
            )
        } == 0
        {
            return Err(self.failure());
        }
        self.read_results()
    }

    /// The same for a command with no parameters, which a replication connection takes too.
    pub fn command(&mut self, text: &str) -> Result<Vec<String>, Failure> {
        // SAFETY: see `raw`. The string outlives the call.
        match unsafe { PQsendQuery(self.raw, c_string(text).as_ptr()) } {
            0 => Err(self.failure()),
            _ => self.read_results(),
        }
    }

    fn read_results(&mut self) -> Result<Vec<String>, Failure> {
        // The commit comes after the rows, and may fail or hang: read on to the end.
        let mut row = Vec::new();
        while let Some(result) = self.next_result()? {
            row = result.first_row()?;
        }
        Ok(row)
    }

    fn next_result(&mut self) -> Result<Option<QueryResult>, Failure> {
        // SAFETY: see `raw`. `poll` gets one valid entry.
        unsafe {
            while PQisBusy(self.raw) == 1 {
                let mut socket = libc::pollfd {
                    fd: PQsocket(self.raw),
                    events: libc::POLLIN,
                    revents: 0,
                };
                if libc::poll(&mut socket, 1, PATIENCE.as_millis() as c_int) != 1 {
                    let message = "The registry did not answer in time.".to_owned();
                    return Err(Failure {
                        message,
                        ..self.failure()
                    });
                }
                if PQconsumeInput(self.raw) == 0 {
                    return Err(self.failure());
                }
            }
            let result = PQgetResult(self.raw);
            Ok((!result.is_null()).then(|| QueryResult(result)))
        }
    }

    fn failure(&self) -> Failure {
        // SAFETY: see `raw`. The message is copied before the next call.
        let message = unsafe { text(PQerrorMessage(self.raw)) };
        Failure {
            sqlstate: String::new(),
            message,
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // SAFETY: see `raw`. It is not used again.
        unsafe { PQfinish(self.raw) }
    }
}

/// The server's words depend on its language, and the SQLSTATE is that of any warning.
unsafe extern "C" fn on_notice(flag: *mut c_void, notice: *const PGresult) {
    // SAFETY: libpq passes a valid result, and the flag that `open` gave it.
    unsafe {
        if text(PQresultErrorField(notice, b'F'.into())) == "syncrep.c"
            && text(PQresultErrorField(notice, b'V'.into())) == "WARNING"
        {
            (*flag.cast::<AtomicBool>()).store(true, Relaxed);
        }
    }
}

/// Gives `call` the keywords and the values as arrays that end with null, and last while it runs.
fn with_parameters<T>(
    parameters: &[(&CStr, &str)],
    call: impl FnOnce(*const *const c_char, *const *const c_char) -> T,
) -> T {
    let strings = Vec::from_iter(parameters.iter().map(|(_, value)| c_string(value)));
    let keywords = pointers(parameters.iter().map(|(keyword, _)| *keyword));
    let values = pointers(strings.iter().map(CString::as_c_str));
    call(keywords.as_ptr(), values.as_ptr())
}

/// A result. Its pointer is valid.
struct QueryResult(*mut PGresult);

impl QueryResult {
    fn first_row(&self) -> Result<Vec<String>, Failure> {
        // SAFETY: see `QueryResult`. Only fields that exist are read, and each is copied.
        unsafe {
            if !matches!(PQresultStatus(self.0), PGRES_TUPLES_OK | PGRES_COMMAND_OK) {
                let field = |code: u8| text(PQresultErrorField(self.0, code.into()));
                let message = format!("{}. {}", field(b'M'), field(b'D'));
                return Err(Failure {
                    sqlstate: field(b'C'),
                    message,
                });
            }
            let columns = if PQntuples(self.0) > 0 {
                PQnfields(self.0)
            } else {
                0
            };
            Ok((0..columns)
                .map(|column| text(PQgetvalue(self.0, 0, column)))
                .collect())
        }
    }
}

impl Drop for QueryResult {
    fn drop(&mut self) {
        // SAFETY: see `QueryResult`. It is not used again.
        unsafe { PQclear(self.0) }
    }
}

/// Text for C, or none if it holds a zero byte, as only a password file can.
fn c_string(text: &str) -> CString {
    CString::new(text).unwrap_or_default()
}

/// An array for C, with a null at its end.
fn pointers<'a>(strings: impl Iterator<Item = &'a CStr>) -> Vec<*const c_char> {
    strings.map(CStr::as_ptr).chain([null()]).collect()
}

/// # Safety
/// `string` is null or a C string.
unsafe fn text(string: *const c_char) -> String {
    if string.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(string) }
        .to_string_lossy()
        .into_owned()
}
