//! What the planner is told: how to batch a `COPY`, and how to serve a time filter from an index.

#[allow(unsafe_code)]
pub mod copy;
#[allow(unsafe_code)]
pub mod during;
#[allow(unsafe_code)]
pub mod filter;
#[allow(unsafe_code)]
mod lists;
