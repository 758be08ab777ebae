//! Reading the bounds when a server starts, and moving them on.

use std::sync::atomic::Ordering::Relaxed;

use snowid_core::Result;
use snowid_core::ledger::{Ledger, PermitRequest};
use snowid_core::record::Record;

use super::file;
use super::lock::Lock;
use super::sequence::Sequences;
use crate::pg::clock;
use crate::shmem::{Shared, restart_memory};

/// Reads the file into the ledger, unless that has been done since the server started.
pub fn load(shared: &Shared) -> Result<()> {
    if !shared.ledger(|ledger| ledger.has_inherited()) {
        let (record, memory) = (file::read()?, restart_memory());
        shared.ledger(|ledger| {
            if !ledger.has_inherited() && !inherit(ledger, record) {
                memory.forget();
            }
        });
    }
    Ok(())
}

/// Gives `ledger` the file's record and the exact bound that goes with it. Returns false if restart
/// memory has no such bound.
pub fn inherit(ledger: &mut Ledger, record: Option<Record>) -> bool {
    let memory = restart_memory().recall(record.as_ref());
    ledger.inherit(record, memory, clock::read());
    memory.is_some()
}

/// Moves whichever bound is due, unless another backend is at it. Says whether one moved.
pub fn extend(shared: &Shared, sequences: &Sequences, request: &PermitRequest) -> Result<bool> {
    let has_synced = extend_file(shared, request)?;
    Ok(extend_sequences(shared, sequences, request) || has_synced)
}

fn extend_file(shared: &Shared, request: &PermitRequest) -> Result<bool> {
    let is_due = shared.with_clock(|ledger, reading, limits, events| {
        let now = ledger.now(reading, limits, events);
        ledger.next_record(now, reading).is_some()
    });
    let Some(_lock) = is_due.then(Lock::on_file).flatten() else {
        return Ok(false);
    };
    let due = shared.with_clock(|ledger, reading, limits, events| {
        let now = ledger.now(reading, limits, events);
        let record = ledger.next_record(now, reading)?;
        Some((record, ledger.begin_record(&record), now, reading.steady.0))
    });
    let Some((record, is_sound, now, started)) = due else {
        return Ok(true);
    };
    // The next start may use the exact bound in place of this record. So first raise the exact
    // bound over the IDs of earlier runs, which all lie before the present tick.
    let layout = &request.layout;
    restart_memory().note_issued((layout.tick_at(now).0 << layout.time_shift()) - 1);
    restart_memory().note_record(&record);

    let counters = &shared.counters;
    counters.horizon_pending.store(started, Relaxed);
    let written = clock::waiting(|| file::write(&record, is_sound));
    let ended = clock::read().steady.0;
    let errno = (written.as_ref()).map_or_else(|it| it.raw_os_error().unwrap_or(libc::EIO), |()| 0);
    counters.horizon_errno.store(errno, Relaxed);
    counters.horizon_tried.store(ended, Relaxed);
    counters.horizon_pending.store(0, Relaxed);
    written.map_err(|error| file::error("write", &error))?;
    counters.horizon_writes.fetch_add(1, Relaxed);
    counters.horizon_micros.fetch_add(ended - started, Relaxed);
    shared.ledger(|ledger| ledger.end_record(record, now, ended - started));
    Ok(true)
}

fn extend_sequences(shared: &Shared, sequences: &Sequences, request: &PermitRequest) -> bool {
    let Some(_lock) = Lock::on_sequences() else {
        return false;
    };
    // The sequences have changed since the ledger saw them. The new values may be a floor, so they
    // are not overwritten, and the caller asks the ledger again.
    if sequences.read() != request.stored {
        return true;
    }
    let next = shared.with_clock(|ledger, reading, limits, events| {
        let now = ledger.now(reading, limits, events);
        let next = ledger.next_stored(request, now, reading)?;
        restart_memory().note_written(next.private);
        Some(next)
    });
    next.inspect(|next| sequences.write(&request.stored, next))
        .is_some()
}
