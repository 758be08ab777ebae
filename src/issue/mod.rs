//! Issuing IDs: the next ID, the permit for it, the connection's slot, and the node's status.

mod configure;
#[allow(unsafe_code)]
mod keys;
mod next;
mod number;
mod permit;
#[allow(unsafe_code)]
mod slot;
mod status;
mod waiter;

pub use configure::{Configuration, bind_number, bind_stored_number, configure};
pub use keys::advance_all;
pub use next::{last_id, next_id, reserved_id, reserved_routed_id};
pub use number::{lease_problem, node_source, present_number};
pub use permit::{accept_clock, advance, id_time};
pub use slot::take_slots_at_login;
pub use status::Status;
