//! The rules of snowid. Nothing here reads a clock, touches a file or knows Postgres.
#![forbid(unsafe_code)]

pub mod base32;
pub mod bounds;
pub mod copies;
pub mod error;
mod floor;
pub mod generator;
pub mod layout;
pub mod lease;
pub mod ledger;
pub mod mask;
pub mod node_setting;
pub mod permit;
pub mod record;
mod report;
pub mod route;
pub mod settled;
pub mod slot;
pub mod timeline;
pub mod units;

pub use error::{Error, Result};
pub use layout::Layout;
pub use units::{NodeId, SECOND, Steady, Tick, UnixMicros};
