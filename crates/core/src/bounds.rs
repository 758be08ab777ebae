//! The bounds on a server's IDs: what it found when it started, and what it must write next.
//!
//! | Bound | Where | How far ahead | Outlasts |
//! |---|---|---|---|
//! | Exact | Memory that outlives the postmaster | Not at all | A restart, a crash of the server |
//! | Near | Each database's sequences | A second | A failover, a dump |
//! | Far | The file, synced | 30 seconds | A power cut |
//!
//! A bound is an ID's value, so it means something in any layout. Its bits below the time are the
//! server's random signature. By that signature a server tells the bounds that it wrote itself from
//! those that came from another server, as with a restore or a failover.
//!
//! While ID time is ahead of the clock, it runs at half speed. A recovery to an earlier point loses
//! part of the server's history, in which ID time may have gone on at that speed. The near and far
//! bounds therefore come with a *catch-up time*, at which the clock will meet ID time. A server
//! that finds a catch-up time starts half way between it and the clock.

use crate::layout::Layout;
use crate::record::Record;
use crate::units::{SECOND, Tick, UnixMicros};

/// How far ahead of ID time the near bound is put.
pub const STEP: i64 = SECOND;
/// How far ahead of the clock the far bound is put, at the most.
pub const FAR_STEP: i64 = 30 * SECOND;
/// If ID time leads the clock by no more than this, the clock catches up before ID time reaches the
/// near bound, so no catch-up time is needed.
const NEGLIGIBLE_LEAD: i64 = STEP / 10;

/// The exact bound, as the last server in this data directory left it in memory.
#[derive(Clone, Copy, Debug)]
pub struct Remembered {
    /// No ID that the last server issued is greater.
    pub issued: i64,
    /// The last near bound that it wrote.
    pub last_written: i64,
    /// The last far bound that it wrote. If the file holds another bound, IDs may have been issued
    /// that `issued` does not cover.
    pub recorded: i64,
}

/// What a database's sequences hold. 0 is unset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stored {
    /// The near bound that dumps carry, which anyone with a grant can set.
    pub dumped: i64,
    /// The near bound that only the library sets.
    pub private: i64,
    /// The catch-up time that goes with the private bound.
    pub catch_up: UnixMicros,
}

/// ID time, and the wall clock as far as it is trusted, at one moment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    pub now: UnixMicros,
    pub wall: UnixMicros,
}

impl Moment {
    fn catch_up(self) -> UnixMicros {
        match self.now.since(self.wall) {
            ..=NEGLIGIBLE_LEAD => UnixMicros(0),
            lead => self.now.plus(lead),
        }
    }

    /// The catch-up time to write. Its margin lets a jittery clock do without another write.
    fn generous_catch_up(self) -> UnixMicros {
        match self.catch_up() {
            UnixMicros(0) => UnixMicros(0),
            time => time.plus(STEP / 2),
        }
    }

    /// Whether a server that found `catch_up` would start further ahead than it needs to.
    fn is_overstated(self, catch_up: UnixMicros) -> bool {
        catch_up.since(self.catch_up().max(self.wall)) > STEP
    }
}

/// The ID time that a lost history with this catch-up time can have reached by `wall`.
pub(crate) fn reach(catch_up: UnixMicros, wall: UnixMicros) -> Option<UnixMicros> {
    (catch_up > wall).then(|| wall.plus(catch_up.since(wall) / 2))
}

/// What a server found when it started.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inheritance {
    pub file: Record,
    /// No earlier ID is greater.
    pub bound: i64,
    /// The ID time that a lost history, which the file does not record, can have reached.
    pub reach: Option<UnixMicros>,
    /// The last near bounds of earlier runs, from the file and from memory. Every ID that was
    /// issued under them is covered by `bound`.
    last_written: [i64; 2],
}

/// The bounds of one run of a server.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    /// `None` until the file is read, `Some(None)` if there was none.
    pub inherited: Option<Option<Inheritance>>,
    signature: i64,
    /// The last near bound, and its time, which no permit has reached.
    last_written: i64,
    pub near: UnixMicros,
    /// The last record that was synced. `None` if the file may hold anything.
    synced: Option<Record>,
    /// The time that the file is sure to cover, and when to move it.
    pub far: UnixMicros,
    far_due: UnixMicros,
    far_catch_up: UnixMicros,
    /// The least distance by which the far bound is put ahead of ID time. It grows on a slow disk.
    least_step: i64,
    /// The greatest distance by which the far bound is put ahead of the clock, unless `least_step`
    /// needs more.
    greatest_lead: i64,
}

impl Bounds {
    pub fn new(random: u64) -> Self {
        Self {
            inherited: None,
            signature: random as i64,
            last_written: 0,
            near: UnixMicros(0),
            synced: None,
            far: UnixMicros(0),
            far_due: UnixMicros(0),
            far_catch_up: UnixMicros(0),
            least_step: STEP,
            greatest_lead: FAR_STEP,
        }
    }

    pub fn inherit(&mut self, file: Option<Record>, memory: Option<Remembered>, wall: UnixMicros) {
        let inheritance = file.map(|file| {
            let (issued, written) = memory.map_or((0, 0), |it| (it.issued, it.last_written));
            let is_exact = memory.is_some_and(|it| it.recorded == file.bound);
            // The last run's signature can be used again. No copy of the data directory has this
            // memory, so no copy goes on with the same signature.
            if written != 0 {
                self.signature = written;
            }
            Inheritance {
                file,
                bound: if is_exact {
                    issued
                } else {
                    issued.max(file.bound)
                },
                reach: reach(file.catch_up, wall).filter(|_| !is_exact),
                last_written: [file.last_written, written],
            }
        });
        (self.inherited, self.synced) = (Some(inheritance), file);
    }

    /// The database's near bound, which is normally the private one. The dumped bound counts only
    /// while the private one is unset, or if the dumped bound was cleared and the file deleted,
    /// which is how a database starts afresh.
    pub fn near_in(&self, stored: &Stored) -> i64 {
        let is_cleared = stored.dumped == 0 && matches!(self.inherited, Some(None));
        match stored.private == 0 || is_cleared {
            true => stored.dumped,
            false => stored.private,
        }
    }

    /// Whether this run of the server wrote `value`.
    pub fn is_fresh(&self, value: i64, layout: &Layout) -> bool {
        leads_to(value, self.last_written, layout) && !self.is_inherited(value, layout)
    }

    /// Whether an earlier run wrote `value`, and all of its IDs are below the inherited bound.
    pub fn is_inherited(&self, value: i64, layout: &Layout) -> bool {
        let inherited = self.inherited.flatten().filter(|it| it.file.is_in(layout));
        inherited.is_some_and(|it| {
            it.last_written
                .iter()
                .any(|&last| leads_to(value, last, layout))
        })
    }

    /// Whether `value` came from elsewhere, and so is a floor.
    pub fn is_foreign(&self, value: i64, layout: &Layout) -> bool {
        value != 0 && !self.is_fresh(value, layout) && !self.is_inherited(value, layout)
    }

    /// The time up to which the file and `stored` cover IDs that are issued from `at` on.
    pub fn cover(&self, stored: &Stored, layout: &Layout, at: Moment) -> Option<UnixMicros> {
        let near = self.near_in(stored);
        let has_catch_up = stored.catch_up == self.catch_up_for(stored, at);
        let is_whole = stored.dumped >= near && stored.private == near;
        (self.is_fresh(near, layout) && is_whole && has_catch_up && self.file_covers(at))
            .then(|| time_of(near, layout))
    }

    fn file_covers(&self, at: Moment) -> bool {
        at.now < self.far && at.catch_up() <= self.far.max(self.far_catch_up)
    }

    fn catch_up_for(&self, stored: &Stored, at: Moment) -> UnixMicros {
        match stored.catch_up >= at.catch_up() && !at.is_overstated(stored.catch_up) {
            true => stored.catch_up,
            false => at.generous_catch_up(),
        }
    }

    /// Keeps the far bound within `rollback` of the clock. After a power cut, ID time starts at
    /// that bound, and a caller that allows only this lead must still be able to issue.
    pub fn limit_lead(&mut self, rollback: i64) {
        self.greatest_lead = self.greatest_lead.min(rollback);
    }

    /// The record that the file should hold next, unless the present one will do.
    pub fn next_record(&self, layout: &Layout, at: Moment) -> Option<Record> {
        let least = layout.tick_at(at.now.plus(self.least_step)).0 + 1;
        // The next start's floor lies a little over a tick above this bound, so leave two ticks.
        let greatest = layout.tick_at(at.wall.plus(self.greatest_lead)).0 - 2;
        let tick = Tick(least.max(greatest))
            .max(layout.tick_at(self.near))
            .min(layout.last_tick());
        let far = layout.start_of(tick);
        let is_due = at.now >= self.far_due && far > self.far
            || !self.file_covers(at)
            || self.far.since(far) > STEP
            || at.is_overstated(self.far_catch_up);
        is_due.then(|| {
            let mut record = Record::new(self.signed(tick, layout), layout);
            record.serial = self.synced.map_or(0, |last| last.serial + 1);
            record.catch_up = at.generous_catch_up();
            record
        })
    }

    /// Notes that `record` is about to be written. Says whether the file's other record is sound.
    pub fn begin_record(&mut self, record: &Record, layout: &Layout) -> bool {
        // Until the sync ends, either record may be the one that survives.
        self.far = self.far.min(time_of(record.bound, layout));
        self.far_catch_up = self.far_catch_up.min(record.catch_up);
        self.synced.take().is_some()
    }

    /// Notes that the file holds `record`, which was made at ID time `now` and took `micros` to sync.
    pub fn end_record(&mut self, record: Record, layout: &Layout, now: UnixMicros, micros: i64) {
        self.synced = Some(record);
        (self.far, self.far_catch_up) = (time_of(record.bound, layout), record.catch_up);
        self.far_due = self.far.plus(-self.far.since(now) / 4);
        // The step is at least four syncs long. Otherwise a slow disk could use up each step while
        // it is being synced, and no ID would be issued.
        self.least_step = (4 * micros).clamp(STEP, FAR_STEP);
    }

    /// What the database's sequences should hold next, as far as the file allows.
    pub fn next_stored(&mut self, stored: &Stored, layout: &Layout, at: Moment) -> Option<Stored> {
        if !self.file_covers(at) {
            return None;
        }
        let tick = Tick(layout.tick_at(at.now.plus(STEP)).0 + 1).min(layout.tick_at(self.far));
        if at.now >= early(self.near) && layout.start_of(tick) > self.near {
            // The new bound must not look like one of the last run's. A server that starts from a
            // copy of the file would wrongly take the IDs under it for covered.
            let mut bound = self.signed(tick, layout);
            if self.is_inherited(bound, layout) {
                self.signature = self.signature.wrapping_add(1);
                bound = self.signed(tick, layout);
            }
            (self.last_written, self.near) = (bound, layout.start_of(tick));
        }
        // If someone set the dumped sequence to a greater value that new IDs are not above, that
        // value stays until a user accepts or clears it.
        let is_pending = stored.dumped > self.near_in(stored).max(self.last_written)
            && self.is_foreign(stored.dumped, layout);
        let next = Stored {
            dumped: if is_pending {
                stored.dumped
            } else {
                self.last_written
            },
            private: self.last_written,
            catch_up: self.catch_up_for(stored, at),
        };
        (next != *stored).then_some(next)
    }

    fn signed(&self, tick: Tick, layout: &Layout) -> i64 {
        tick.0 << layout.time_shift() | signature_of(self.signature, layout)
    }
}

/// When to move a near bound, so that no one has to wait for it.
pub(crate) fn early(near: UnixMicros) -> UnixMicros {
    near.plus(-STEP / 4)
}

/// The start of the tick that `bound` lies in.
pub(crate) fn time_of(bound: i64, layout: &Layout) -> UnixMicros {
    layout.start_of(Tick(bound >> layout.time_shift()))
}

fn signature_of(bound: i64, layout: &Layout) -> i64 {
    bound & !(-1 << layout.time_shift())
}

/// Whether `value` is `last`, or an earlier bound of the same server.
fn leads_to(value: i64, last: i64, layout: &Layout) -> bool {
    (1..=last).contains(&value) && signature_of(value, layout) == signature_of(last, layout)
}
