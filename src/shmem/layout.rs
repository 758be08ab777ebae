//! The layout in force, which each process keeps a copy of.

use std::cell::Cell;

use snowid_core::{Layout, Result};

use super::segment::attach;
use crate::pg::error::OrRaise;
use crate::settings;

/// The layout in force: the one that first use fixed, and until then the configured one.
#[inline]
pub fn layout() -> Result<Layout> {
    thread_local! {
        /// Good for one generation of the ledger and one of the settings.
        static KNOWN: Cell<Option<((u64, u64), Layout)>> = const { Cell::new(None) };
    }
    let shared = attach()?;
    let version = (shared.generation(), settings::version());
    if let Some((_, layout)) = KNOWN.get().filter(|known| known.0 == version) {
        return Ok(layout);
    }
    let layout = (shared.ledger(|ledger| ledger.layout())).map_or_else(settings::layout, Ok)?;
    KNOWN.set(Some((version, layout)));
    Ok(layout)
}

/// The same, for an SQL function. Raises an error if it is not valid.
#[inline]
pub fn server_layout() -> Layout {
    layout().or_raise()
}
