//! Follows the keys' values through stored definitions and the bodies of functions.
//!
//! PostgreSQL parses each under the schema as it is. A `Reader` then works out the type that every
//! expression will have, and asks PostgreSQL whether each call still finds its function. Where a
//! key's value meets something that stays narrow, `Links` remembers it.

mod body;
mod links;
#[allow(unsafe_code)]
mod node;
#[allow(unsafe_code)]
mod parser;
mod plpgsql;
mod reader;
mod review;
mod routine;
mod schema;
mod stored;
#[allow(unsafe_code)]
mod types;
mod value;

pub use review::review;
pub use stored::check_definitions;

fn oid(text: &str) -> u32 {
    text.parse().expect("the query returns an OID")
}

fn is_true(text: &str) -> bool {
    text == "t"
}
