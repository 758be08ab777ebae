//! What a backend brings to the ledger: its settings, and its database's sequences.

use snowid_core::bounds::Stored;
use snowid_core::ledger::{Number, PermitRequest};
use snowid_core::{Layout, Result};

use super::extend::load;
use super::sequence::{Access, Sequences};
use crate::settings;
use crate::shmem::{self, Shared};

/// For callers that issue nothing, and so need no number.
pub fn any_number(layout: &Layout) -> Result<Number> {
    Ok(Number::Fixed(layout.node(0)?))
}

/// A request under the layout in force, with no floor but the file's and the lease's.
pub fn request(number: fn(&Layout) -> Result<Number>) -> Result<PermitRequest> {
    settings::check_all()?;
    let layout = shmem::layout()?;
    layout.check_issuable()?;
    Ok(PermitRequest {
        layout,
        number: number(&layout)?,
        stored: Stored::default(),
        above: None,
        limits: settings::limits(),
    })
}

/// A request of this database that needs no node number.
pub fn stored_request(shared: &Shared, access: Access) -> Result<PermitRequest> {
    load(shared)?;
    Ok(PermitRequest {
        stored: Sequences::open(access)?.read(),
        ..request(any_number)?
    })
}
