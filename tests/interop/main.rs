//! Real clients against real servers. Each test runs the recipe that the manual gives.
//!
//! `make test-interop` installs the clients and runs these.

mod drizzle;
mod logical_replication;
mod migra;
mod monitoring;
mod node;
mod orders;
mod partman;
mod patroni;
mod pgbouncer;
mod plain;
mod postgres_fdw;
mod programs;
mod python;
mod rails;
mod recipe;
mod typeorm;
