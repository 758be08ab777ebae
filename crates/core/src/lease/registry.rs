//! How far a registry lets a lease reach.

use crate::error::LeaseError;
use crate::{Result, SECOND, UnixMicros};

/// The shortest lease, in microseconds.
pub const SHORTEST_TERM: i64 = SECOND;
/// The longest lease, in microseconds.
pub const LONGEST_TERM: i64 = 86_400 * SECOND;
/// How far a holder may be ahead of the registry's clock by default. Its successors inherit the lead.
pub const MAX_LEAD: i64 = 86_400 * SECOND;

/// The ceiling for a lease of `term` microseconds, asked for when the registry's clock shows `now`.
///
/// The term counts from the floor if that is later than the holder's time, since a holder whose
/// clock is behind starts at the floor. The start may be at most `max_lead` ahead of `now`, and no
/// holder can change either of those.
pub fn ceiling(
    floor: UnixMicros,
    holder_time: UnixMicros,
    max_lead: i64,
    term: i64,
    now: UnixMicros,
) -> Result<UnixMicros> {
    if !(SHORTEST_TERM..=LONGEST_TERM).contains(&term) {
        return Err(LeaseError::Term(term).into());
    }
    let start = floor.max(holder_time);
    let ceiling = start.plus(term);
    if start.since(now) > max_lead {
        return Err(LeaseError::ClockAhead { ceiling, now }.into());
    }
    Ok(ceiling)
}
