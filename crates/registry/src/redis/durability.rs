//! Whether a Redis server can forget a lease. Its settings may change at any time, so each request asks.

use std::collections::HashMap;

use redis::{InfoDict, cmd};
use snowid_core::lease::{Cause, Problem};

use super::connection::Connection;

/// Whether the server syncs each write before it answers, evicts no lease, and has no replica that
/// could take its place.
pub fn is_durable(connection: &mut Connection) -> Result<bool, Problem> {
    let info: InfoDict = connection.query(&cmd("INFO"))?;
    let says = |name: &str, value: &str| info.get::<String>(name).is_some_and(|it| it == value);
    // A lease's key has no expiry, so the `volatile` policies pass it over.
    let policy = info.get::<String>("maxmemory_policy");
    let evicts = !says("maxmemory", "0") && policy.is_none_or(|it| it.starts_with("allkeys"));
    if evicts || !says("aof_enabled", "1") || !says("connected_slaves", "0") {
        return Ok(false);
    }
    let mut call = cmd("CONFIG");
    match connection.query::<HashMap<String, String>>(call.arg("GET").arg("*appendfsync*")) {
        Ok(settings) => {
            let is = |name: &str, value: &str| settings.get(name).is_some_and(|it| it == value);
            Ok(is("appendfsync", "always") && is("no-appendfsync-on-rewrite", "no"))
        }
        Err(problem) if problem.cause == Cause::Unreachable => Err(problem),
        // The user may lack the right, and managed services take the command away.
        Err(_) => Ok(false),
    }
}
