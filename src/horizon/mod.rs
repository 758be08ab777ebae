//! The horizon: bounds on IDs, recorded before any ID below them is issued.
//!
//! The file in the data directory covers every database of this server. Each database also has
//! sequences, which go with its rows into dumps, backups and standbys. `snowid_core::bounds` says
//! what the file and the sequences hold.
//!
//! Locking: a backend locks the sequences' relations, then tries one `Lock` at a time, and under
//! that takes the ledger's lock for moments.

mod extend;
pub mod file;
#[allow(unsafe_code)]
mod lock;
#[allow(unsafe_code)]
mod look_up;
mod request;
#[allow(unsafe_code)]
mod sequence;
#[allow(unsafe_code)]
mod stop;

pub use extend::{extend, inherit, load};
pub use lock::Lock;
pub use request::{any_number, request, stored_request};
pub use sequence::{Access, Sequences};
pub use stop::record_exact_bound_at_stop;
