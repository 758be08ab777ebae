//! Settled IDs: which transactions hold IDs, and the bound below which none can still appear.

#[allow(unsafe_code)]
mod announce;
#[allow(unsafe_code)]
mod answers;
#[allow(unsafe_code)]
mod bound;
#[allow(unsafe_code)]
mod guard;
#[allow(unsafe_code)]
mod prepared;

pub use announce::{announce, watch_transactions};
pub use bound::{Cause, bound, laggard};
pub use guard::guard_outbox;
