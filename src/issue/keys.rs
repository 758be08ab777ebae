//! Going above the keys that a database holds, wherever they came from.

use pgrx::pg_sys::{self, Oid};
use snowid_core::Result;

use super::permit::advance;
use crate::pg::{catalog, clock};
use crate::{settings, shmem};

/// Makes every later ID greater than every key in this database. Returns the greatest key.
pub fn advance_all() -> Result<Option<i64>> {
    advance_past_keys(i64::MAX)
}

/// The same, but it passes over keys that are too far ahead, which must not stand in the way of a
/// copy's cure. This server's own IDs are below its horizon however far ahead they are.
pub fn advance_past_plausible_keys() -> Result<Option<i64>> {
    let layout = shmem::layout()?;
    // A floor lies a little over a tick above its key.
    let reach = settings::limits().leap - 3000 * layout.tick_ms();
    advance_past_keys(layout.min_id(clock::read().wall.plus(reach)) - 1)
}

fn advance_past_keys(limit: i64) -> Result<Option<i64>> {
    let function = catalog::function_in(
        catalog::private_schema(),
        c"greatest_key",
        &[pg_sys::INT8OID],
    );
    // SAFETY: the scripts that have this function's callers declare it so, and it never returns null.
    let greatest = unsafe { pg_sys::OidFunctionCall1Coll(function, Oid::INVALID, limit.into()) };
    let greatest = Some(greatest.value() as i64).filter(|&key| key >= 0);
    greatest.map(advance).transpose()?;
    Ok(greatest)
}
