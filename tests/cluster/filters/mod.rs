//! Comparisons of `snowflake_timestamp`, which the planner turns into bounds on the key.

mod plans;
mod rows;
mod serial;
