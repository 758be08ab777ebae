//! Follows the keys' values through stored definitions and the bodies of functions.
//!
//! PostgreSQL parses each under the schema as it is. A `Reader` then works out the type that every
//! expression will have, asks PostgreSQL whether each call still finds its function, and notes in
//! `Flows` where each value goes. A key is safe only while it goes to places that are known to hold
//! 19 digits. Any other place that it reaches is a finding.

mod body;
mod calls;
mod flows;
#[allow(unsafe_code)]
mod node;
#[allow(unsafe_code)]
mod parser;
mod plpgsql;
mod reader;
mod review;
mod schema;
#[allow(unsafe_code)]
mod types;
mod value;

pub use review::{analyze, check_definitions};
