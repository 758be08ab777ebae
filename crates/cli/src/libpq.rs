//! A connection through libpq, whose every wait hears Ctrl-C.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use pq_sys::*;
use snowid_convert::{Failure, Row};

use crate::{console, interrupt};

const TEXT_OID: Oid = 25;
const POLL_MILLISECONDS: c_int = 250;
/// A cancel that arrives between two statements is lost, so it is sent again.
const BETWEEN_CANCELS: Duration = Duration::from_secs(1);

/// The rows of one statement, or its error.
pub type Answer = Result<Vec<Row>, Failure>;

/// One statement, and its parameters.
pub struct Statement {
    sql: CString,
    parameters: Vec<CString>,
}

impl Statement {
    pub fn new(sql: &str, parameters: &[&str]) -> Self {
        Self {
            sql: c_string(sql),
            parameters: parameters.iter().copied().map(c_string).collect(),
        }
    }
}

/// Whether libpq can read a URI or a connection string.
pub fn can_parse(conninfo: &str) -> bool {
    // SAFETY: the string outlives the call, and freeing null is allowed.
    unsafe {
        let options = PQconninfoParse(c_string(conninfo).as_ptr(), null_mut());
        PQconninfoFree(options);
        !options.is_null()
    }
}

pub struct NotOpen {
    pub message: String,
    pub needs_password: bool,
}

/// Its pointer is valid, or null for want of memory, which libpq's functions allow.
pub struct Connection(*mut PGconn);

impl Connection {
    /// `dbname` may be a connection string, which overrides the parameters before it.
    pub fn open(parameters: &[(&str, &str)]) -> Result<Self, NotOpen> {
        let pairs =
            (parameters.iter()).map(|(keyword, value)| (c_string(keyword), c_string(value)));
        let (keywords, values): (Vec<_>, Vec<_>) = pairs.unzip();
        // SAFETY: both arrays end with null, and they and their strings outlive the call.
        unsafe {
            let raw =
                PQconnectdbParams(pointers(&keywords).as_ptr(), pointers(&values).as_ptr(), 1);
            let connection = Self(raw);
            PQsetNoticeProcessor(raw, Some(on_notice), null_mut());
            // Such a server converts nothing, and would refuse to send bytes that are not UTF-8.
            let is_ready = connection.is_open()
                && (connection.setting(c"server_encoding") != "SQL_ASCII"
                    || PQsetClientEncoding(raw, c"SQL_ASCII".as_ptr()) == 0)
                && PQsetnonblocking(raw, 1) == 0;
            if is_ready {
                return Ok(connection);
            }
            Err(NotOpen {
                message: connection.failure().message,
                needs_password: PQconnectionNeedsPassword(raw) == 1,
            })
        }
    }

    pub fn is_open(&self) -> bool {
        // SAFETY: see `Connection`.
        unsafe { PQstatus(self.0) == ConnStatusType::CONNECTION_OK }
    }

    pub fn server_major(&self) -> i32 {
        // SAFETY: see `Connection`.
        unsafe { PQserverVersion(self.0) / 10000 }
    }

    fn setting(&self, name: &CStr) -> String {
        // SAFETY: see `Connection`. The value is null or a C string.
        unsafe { text(PQparameterStatus(self.0, name.as_ptr())) }
    }

    /// Sends any number of statements as one, and shows `each` the rows of all before the first error.
    pub fn script(&self, sql: &str, mut each: impl FnMut(Vec<Row>)) -> Result<(), Failure> {
        check_interrupt()?;
        // SAFETY: see `Connection`. libpq copies the string.
        self.check(unsafe { PQsendQuery(self.0, c_string(sql).as_ptr()) })?;
        while let Some(result) = self.next_result()? {
            match result.answer() {
                Ok(rows) => each(rows),
                Err(failure) => {
                    while let Ok(Some(_)) = self.next_result() {}
                    return Err(failure);
                }
            }
        }
        Ok(())
    }

    /// Sends the statements in one round trip. Each runs even if one before it has failed, so that a
    /// later one can roll back to a savepoint.
    pub fn pipeline(&self, statements: &[Statement]) -> Result<Vec<Answer>, Failure> {
        check_interrupt()?;
        // SAFETY: see `Connection`.
        self.check(unsafe { PQenterPipelineMode(self.0) })?;
        for Statement { sql, parameters } in statements {
            let (types, values) = (vec![TEXT_OID; parameters.len()], pointers(parameters));
            let (count, types, values) =
                (parameters.len() as c_int, types.as_ptr(), values.as_ptr());
            // SAFETY: both arrays have `count` entries, and libpq copies all that it is given.
            self.check(unsafe {
                PQsendQueryParams(
                    self.0,
                    sql.as_ptr(),
                    count,
                    types,
                    values,
                    null(),
                    null(),
                    0,
                )
            })?;
            // SAFETY: see `Connection`.
            self.check(unsafe { PQpipelineSync(self.0) })?;
        }
        let mut answers = Vec::new();
        for _ in statements {
            let answer = self.next_result()?.ok_or_else(|| self.failure())?.answer();
            // After each result come the end of its statement, and the mark of its sync.
            let ended = check_interrupt().and_then(|()| self.next_result().and(self.next_result()));
            if let Err(failure) = ended {
                return Err(answer.err().unwrap_or(failure));
            }
            answers.push(answer);
        }
        // SAFETY: see `Connection`.
        self.check(unsafe { PQexitPipelineMode(self.0) })?;
        Ok(answers)
    }

    fn next_result(&self) -> Result<Option<QueryResult>, Failure> {
        let mut cancelled: Option<Instant> = None;
        // SAFETY: see `Connection`. `poll` gets one valid entry.
        unsafe {
            while PQisBusy(self.0) == 1 {
                if interrupt::is_asked()
                    && cancelled.is_none_or(|at| at.elapsed() > BETWEEN_CANCELS)
                {
                    self.cancel();
                    cancelled = Some(Instant::now());
                }
                let has_output = PQflush(self.0) == 1;
                // Flushing may have read the answer.
                if PQisBusy(self.0) == 0 {
                    break;
                }
                let mut socket = libc::pollfd {
                    fd: PQsocket(self.0),
                    events: libc::POLLIN | if has_output { libc::POLLOUT } else { 0 },
                    revents: 0,
                };
                if libc::poll(&mut socket, 1, POLL_MILLISECONDS) == 0 {
                    console::redraw_work();
                }
                self.check(PQconsumeInput(self.0))?;
            }
            let result = PQgetResult(self.0);
            Ok((!result.is_null()).then(|| QueryResult(result)))
        }
    }

    /// Asks the server to end the statement in progress. If that fails, the wait goes on.
    fn cancel(&self) {
        let mut complaint = [0; 256];
        // SAFETY: see `Connection`. Both functions allow null, and the buffer has the given length.
        unsafe {
            let request = PQgetCancel(self.0);
            PQcancel(request, complaint.as_mut_ptr(), complaint.len() as c_int);
            PQfreeCancel(request);
        }
    }

    /// Takes the result of a function that returns 0 when it fails.
    fn check(&self, result: c_int) -> Result<(), Failure> {
        match result {
            0 => Err(self.failure()),
            _ => Ok(()),
        }
    }

    fn failure(&self) -> Failure {
        Failure {
            // SAFETY: see `Connection`. The message is copied before the next call.
            message: unsafe { text(PQerrorMessage(self.0)) },
            ..Failure::default()
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // SAFETY: see `Connection`. It is not used again.
        unsafe { PQfinish(self.0) }
    }
}

/// After Ctrl-C nothing more is sent, least of all a commit.
pub fn check_interrupt() -> Result<(), Failure> {
    match interrupt::is_asked() {
        true => Err(Failure {
            sqlstate: "57014".into(),
            message: "canceling statement due to user request".into(),
            ..Failure::default()
        }),
        false => Ok(()),
    }
}

unsafe extern "C" fn on_notice(_: *mut c_void, message: *const c_char) {
    // SAFETY: libpq passes a C string.
    console::say(unsafe { text(message) }.trim_end());
}

/// Its pointer is valid.
struct QueryResult(*mut PGresult);

impl QueryResult {
    fn answer(&self) -> Answer {
        use ExecStatusType::{PGRES_COMMAND_OK, PGRES_EMPTY_QUERY, PGRES_TUPLES_OK};
        // SAFETY: see `QueryResult`. Only fields that exist are read, and each is copied.
        unsafe {
            if let PGRES_TUPLES_OK | PGRES_COMMAND_OK | PGRES_EMPTY_QUERY = PQresultStatus(self.0) {
                let value = |row, column| {
                    (PQgetisnull(self.0, row, column) == 0)
                        .then(|| text(PQgetvalue(self.0, row, column)))
                };
                let row = |row| {
                    (0..PQnfields(self.0))
                        .map(|column| value(row, column))
                        .collect()
                };
                return Ok((0..PQntuples(self.0)).map(row).collect());
            }
            let field = |code: u8| text(PQresultErrorField(self.0, code.into()));
            Err(Failure {
                sqlstate: field(b'C'),
                // An error of libpq's own has no fields.
                message: Some(field(b'M'))
                    .filter(|message| !message.is_empty())
                    .unwrap_or_else(|| text(PQresultErrorMessage(self.0))),
                detail: field(b'D'),
                hint: field(b'H'),
            })
        }
    }
}

impl Drop for QueryResult {
    fn drop(&mut self) {
        // SAFETY: see `QueryResult`. It is not used again.
        unsafe { PQclear(self.0) }
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("neither arguments nor the server's text hold a zero byte")
}

/// An array for C, which ends with null and is valid while `strings` is.
fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    let starts = strings.iter().map(|string| string.as_ptr());
    starts.chain([null()]).collect()
}

/// # Safety
/// `string` is null or a C string.
unsafe fn text(string: *const c_char) -> String {
    match string.is_null() {
        true => String::new(),
        // SAFETY: the caller's promise.
        false => unsafe { CStr::from_ptr(string) }.to_string_lossy().into(),
    }
}
