//! Keeps a copy of a server from issuing under its source's fixed node number.
//!
//! `snowid_core::copies` has the rules. This module gathers the evidence. It refuses a number only
//! on evidence, never on suspicion, because a false alarm is an outage.
//!
//! Locking: the files are read and written, and the source is asked, under `Lock::on_numbers`.

#[allow(unsafe_code)]
mod birth;
mod directory;
mod files;
mod guard;
#[allow(unsafe_code)]
mod source;

pub use guard::{bind, check, claim, shares_number, take_over, watch_over_start};
