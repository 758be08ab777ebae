//! The node's shared memory.

mod copies;
mod layout;
#[allow(unsafe_code)]
mod mailbox;
#[allow(unsafe_code)]
mod restart_memory;
mod restart_name;
#[allow(unsafe_code)]
mod segment;
#[allow(unsafe_code)]
mod shared;
#[allow(unsafe_code)]
mod transactions;

pub use layout::{layout, server_layout};
pub use restart_memory::{restart_memory, restart_memory_if_mapped};
pub use segment::{attach, attached, is_preloaded, random, reserve, transactions};
pub use shared::{Counters, Shared, Topic};
