//! What snowid takes from PostgreSQL: clocks, errors, text, rights, and the internals that it copies.

#[allow(unsafe_code)]
pub mod catalog;
#[allow(unsafe_code)]
pub mod citus;
#[allow(unsafe_code)]
pub mod clock;
#[allow(unsafe_code)]
pub mod decoded_row;
#[allow(unsafe_code)]
pub mod direct_export;
#[allow(unsafe_code)]
pub mod error;
#[allow(unsafe_code)]
pub mod freshness;
pub mod layout_argument;
#[allow(unsafe_code)]
pub mod owner;
pub mod permit_flags;
#[allow(unsafe_code)]
pub mod rights;
#[allow(unsafe_code)]
pub mod text;
#[allow(unsafe_code)]
pub mod thread;
#[allow(unsafe_code)]
pub mod transaction;
