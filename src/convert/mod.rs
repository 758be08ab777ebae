//! What `snowid_convert` needs of the server that it runs in: SPI, subtransactions, and the typed
//! analysis.

#[allow(unsafe_code)]
mod backend;
#[allow(unsafe_code)]
mod sandbox;
#[allow(unsafe_code)]
mod server;
#[allow(unsafe_code)]
mod tree;
mod usage;

pub use backend::{in_function, in_procedure};
