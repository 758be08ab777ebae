//! What the ledger learns from the horizon file, and what it wants written there and to sequences.

use super::{Ledger, PermitRequest};
use crate::bounds::{Remembered, Stored, time_of};
use crate::layout::Layout;
use crate::record::Record;
use crate::timeline::Reading;
use crate::units::UnixMicros;

impl Ledger {
    /// Whether the horizon file has been read.
    pub fn has_inherited(&self) -> bool {
        self.bounds.inherited.is_some()
    }

    /// Takes in the horizon file, and the exact bound that goes with it. Only the first call
    /// counts, because after it both hold what this run of the server wrote.
    pub fn inherit(&mut self, file: Option<Record>, memory: Option<Remembered>, reading: Reading) {
        if !self.has_inherited() {
            self.bounds.inherit(file, memory, reading.wall);
        }
    }

    /// The time that the horizon file holds, if the file is known and `layout` wrote it.
    pub fn recorded_horizon(&self, layout: &Layout) -> Option<UnixMicros> {
        let inherited = self.bounds.inherited.flatten().map(|it| it.file);
        let earlier = inherited.filter(|file| file.is_in(layout));
        let own = Some(self.bounds.far).filter(|far| far.0 != 0);
        own.or(earlier.map(|file| time_of(file.bound, layout)))
    }

    /// The record that the file should hold next, at ID time `now`, unless the present one will do.
    pub fn next_record(&self, now: UnixMicros, reading: Reading) -> Option<Record> {
        (self.bounds).next_record(&self.layout?, self.moment(now, reading))
    }

    /// Notes that `record` is about to be written. Says whether that may be done in place: after a
    /// failure, or with no file, there is no sound record to fall back on.
    pub fn begin_record(&mut self, record: &Record) -> bool {
        (self.layout).is_some_and(|layout| self.bounds.begin_record(record, &layout))
    }

    /// Notes that the file holds `record`, which was made at ID time `now` and took `micros` to sync.
    pub fn end_record(&mut self, record: Record, now: UnixMicros, micros: i64) {
        if let Some(layout) = self.layout {
            self.bounds.end_record(record, &layout, now, micros);
        }
    }

    /// The values that the request's sequences should hold next, after [`super::Plan::Extend`]. It
    /// is `None` if they need no change, or if the file must be written first.
    pub fn next_stored(
        &mut self,
        request: &PermitRequest,
        now: UnixMicros,
        reading: Reading,
    ) -> Option<Stored> {
        let at = self.moment(now, reading);
        self.bounds.next_stored(&request.stored, &self.layout?, at)
    }
}
