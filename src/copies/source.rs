//! Whether the server that this one was promoted from is still in use.

use std::ffi::{CStr, c_char, c_int};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use pgrx::pg_sys;
use snowid_core::error::Rival;
use snowid_core::{Result, SECOND};
use snowid_registry::source::{Answer, Source};

use super::birth;
use crate::pg::{clock, thread};
use crate::shmem::Shared;

/// How long the source has to answer.
const PATIENCE: i64 = SECOND;
/// The least time between two questions to the source. More frequent ones could use up its
/// connections, and it would then seem to be gone.
const PAUSE: i64 = SECOND / 10;

/// The threads of this process that are still asking. `SeqCst`: the exit must see a thread's start.
static ASKING: AtomicUsize = AtomicUsize::new(0);

/// The source, if it is in use. The caller holds the lock on the numbers.
pub fn rival(shared: &Shared) -> Result<Option<Rival>> {
    let now = || clock::read().steady.0;
    // An answer to a question that was asked during this statement is as good as a new one.
    if let Some((asked, rival)) = shared.copies.last_rival() {
        // SAFETY: it reads a plain value.
        let began = clock::from_timestamptz(unsafe { pg_sys::GetCurrentStatementStartTimestamp() });
        if now() - asked < clock::read().wall.since(began).min(PATIENCE) {
            return Ok(Some(rival));
        }
        while now() < asked + PAUSE {
            clock::nap(asked + PAUSE - now());
        }
    }
    let Some(source) = source() else {
        return Ok(None);
    };
    let (hosts, asked) = (source.each_host()?, now());
    let rival = ask(hosts, asked + PATIENCE);
    Ok(rival.inspect(|&rival| shared.copies.set_last_rival(asked, rival)))
}

fn ask(hosts: Vec<Source>, deadline: i64) -> Option<Rival> {
    let own_timeline = birth::timeline();
    static GUARDING: Once = Once::new();
    // SAFETY: the callback has the right type. The identifier is in the control file's copy.
    let system = unsafe {
        GUARDING.call_once(|| pg_sys::on_proc_exit(Some(exit_past_threads), 0.into()));
        pg_sys::GetSystemIdentifier()
    };
    // A name lookup cannot be interrupted, so each question is asked on a thread that can be left behind.
    let start = |host: Source| {
        ASKING.fetch_add(1, SeqCst);
        thread::spawn(move || {
            let answer = host.ask(system, own_timeline);
            ASKING.fetch_sub(1, SeqCst);
            answer
        })
    };
    let mut threads = Vec::from_iter(hosts.into_iter().flat_map(start));
    while !threads.is_empty() && clock::read().steady.0 < deadline {
        clock::nap(500);
        let mut finished = threads.extract_if(.., |thread| thread.is_finished());
        if let Some(rival) = finished.find_map(|it| judge(it.join().ok()??, own_timeline)) {
            return Some(rival);
        }
    }
    None
}

fn judge(answer: Answer, own_timeline: u32) -> Option<Rival> {
    match answer {
        Answer::Follower => Some(Rival::Follower),
        Answer::Primary { timeline, session } => {
            // If the source's address moved with the failover, the answer came from a process of
            // this very server, which is no rival.
            // SAFETY: any process ID may be looked up, and the result is not read.
            let is_own = timeline == own_timeline
                && unsafe { !pg_sys::BackendPidGetProc(session.backend_pid()).is_null() };
            (!is_own).then_some(Rival::Primary)
        }
    }
}

/// How this server reached its source while it was a standby, if anything still says so.
fn source() -> Option<Source> {
    let text = |bytes: *const c_char| {
        // SAFETY: each caller passes a terminated string that nothing is changing.
        let text = unsafe { CStr::from_ptr(bytes) }.to_string_lossy();
        Some(text.into_owned()).filter(|text| !text.is_empty())
    };
    // SAFETY: the setting is never null. Recovery is over, so no receiver writes to its memory.
    let (setting, receiver) = unsafe { (pg_sys::PrimaryConnInfo, &*pg_sys::WalRcv) };
    let host = text(receiver.sender_host.as_ptr());
    Some(Source {
        // The WAL receiver hides the password in its copy of the connection string, so that copy is
        // used only if `primary_conninfo` is no longer set.
        conninfo: text(setting).or_else(|| text(receiver.conninfo.as_ptr()))?,
        sender: host.map(|host| (host, receiver.sender_port.to_string())),
    })
}

/// Skips the C library's exit handlers, which would free OpenSSL under a thread that still runs.
unsafe extern "C-unwind" fn exit_past_threads(status: c_int, _: pg_sys::Datum) {
    if ASKING.load(SeqCst) > 0 {
        // SAFETY: by now the process has let go of shared memory.
        unsafe { libc::_exit(status) }
    }
}
