//! The sleeps of a call that cannot issue yet.

use std::sync::atomic::Ordering::Relaxed;

use crate::pg::clock;
use crate::shmem::Shared;

/// Sleeps, and counts a call once however often it does.
pub struct Waiter<'a>(Option<&'a Shared>);

impl<'a> Waiter<'a> {
    /// For a call that has not slept yet.
    #[inline]
    pub fn new(shared: &'a Shared) -> Self {
        Self(Some(shared))
    }

    /// Sleeps for `micros` at the most, interruptibly.
    pub fn nap(&mut self, micros: i64) {
        if let Some(shared) = self.0.take() {
            shared.counters.waits.fetch_add(1, Relaxed);
        }
        clock::nap(micros);
    }
}
