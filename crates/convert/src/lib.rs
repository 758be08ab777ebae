//! Moves keys from sequences to Snowflake IDs, on any [`Server`].
//!
//! A [`survey`] finds what is concerned and refuses what cannot be done, and the [`report`] finds what
//! will break. Then [`plan`] writes and runs the statements in one transaction, or [`online`] copies the
//! tables while the application runs. All of it uses the caller's rights, and no more.

#![forbid(unsafe_code)]

#[macro_use]
mod row;

mod call;
mod edition;
mod error;
pub mod online;
pub mod plan;
mod progress;
pub mod report;
mod server;
pub mod survey;
pub mod text;
pub mod tokens;

pub use call::{Call, Purpose, Targets};
pub use edition::{Edition, Generator};
pub use error::{Error, Failure, Result};
pub use progress::Progress;
pub use row::{FromRow, FromValue, Row};
pub use server::{CATALOG_SETTINGS, LockMode, Probe, Server};
