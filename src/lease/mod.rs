//! The background worker that leases this server's node number.
//!
//! It talks to the registry and leaves its lease in the ledger. Backends read only that: they
//! never touch the network, and never trust the worker to be alive.

mod client;
mod holding;
mod last_start;
mod log;
#[allow(unsafe_code)]
mod process;
#[allow(unsafe_code)]
mod start;
mod unsent;
mod worker;

pub use start::register_worker;
