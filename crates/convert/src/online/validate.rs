//! The last phase: the checks and foreign keys that the swap created are validated. They have held all
//! along, first on the originals and now on the copies.

use super::job::Job;
use super::traces;
use crate::error::Result;
use crate::plan::Step;
use crate::server::{LockMode, Server};

/// Starts the comment of a constraint that is to be validated, unlike one that the user left `NOT VALID`.
/// Databases hold it from 0.2.0 too.
pub const PENDING: &str = "snowid: to be validated. ";
/// The same for a partition's part of a foreign key.
pub const PENDING_PART: &str = "snowid: to be validated and attached. ";

row! {
    pub struct Pending {
        owner: u32,
        description: String,
        /// Validates it, and puts its comment back.
        statement: String,
    }
}

/// All that is left to validate, of this conversion or any other of the caller's.
pub fn pending(server: &dyn Server) -> Result<Vec<Pending>> {
    server.rows(include_str!("pending.sql"), &[PENDING, PENDING_PART])
}

/// Returns whether there was anything to do.
pub fn run(job: &Job) -> Result<bool> {
    let server = job.server;
    let all = pending(server)?;
    for Pending {
        owner,
        description,
        statement,
    } in &all
    {
        server.notice(format!("validating {description}"));
        server.set(&[("search_path", &job.call.search_path)])?;
        server.query_as(*owner, statement, &[])?;
        job.begin()?;
    }
    // A partitioned table's foreign key takes over those of its leaves, and so reads nothing.
    for (object, tables, sql) in
        server.rows::<(String, Vec<u32>, String)>(include_str!("parents.sql"), &[PENDING_PART])?
    {
        job.persist(
            &tables,
            || Ok(()),
            |(), locker| {
                locker.seize(&tables, LockMode::AccessExclusive)?;
                job.execute(&[Step::alter(&object, &sql)], Some(locker.wait))
            },
        )?;
    }
    traces::tidy_domains(job)?;
    Ok(!all.is_empty())
}
