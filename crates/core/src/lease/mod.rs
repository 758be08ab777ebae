//! The rules of leases.
//!
//! A lease grants a node number and a range of ID time, `(floor, ceiling]`. A number's next holder
//! has the last one's ceiling as its floor, so two holders' IDs differ whatever their clocks say. A
//! lease's expiry decides only how soon the number can pass to its next holder.

mod address;
mod claim;
mod holder;
mod registry;
mod tenure;

pub use crate::error::{BadAddress, Cause, Problem};
pub use address::{Endpoint, RedisAddress, Sentinels, has_password};
pub use claim::{Claim, LeaseNodes, Namespace, last_node};
pub use holder::{FIRST_TERM, Lease, LeaseRequest, Pace, RegistryKind, Release};
pub use registry::{LONGEST_TERM, MAX_LEAD, SHORTEST_TERM, ceiling};
pub use tenure::{Tenure, fingerprint};
