//! Lets a condition such as `snowflake_timestamp(id) > t` use an index on `id`, and prune partitions.
//!
//! The planner tells a support function of the call, but not of the comparison around it. So the
//! support function only installs a hook, which runs after views are flattened and before the
//! conditions are handed out. A connection that never plans such a call has no hook.

mod bounds;
mod comparison;
mod functions;
mod hook;
mod keys;

pub use hook::install_hook;
