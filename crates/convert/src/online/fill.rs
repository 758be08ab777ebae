//! Copies a table's rows, a range of pages in each transaction.

use std::time::Instant;

use super::job::Job;
use super::tables::{Table, Work};
use super::{replay, snapshots};
use crate::error::Result;
use crate::progress::Progress;
use crate::text::array;

const FIRST_BATCH: u64 = 16;
/// A batch takes at least this many times as long as the queries around it.
const OVERHEAD_FACTOR: u32 = 8;
/// A number that no page has.
const END: u64 = u32::MAX as u64;

/// How much of all the tables has been copied in this call, and how much is left.
pub struct Meter {
    started: Instant,
    page_size: u64,
    done: u64,
    left: u64,
}

impl Meter {
    pub fn new(job: &Job, work: &Work) -> Result<Self> {
        let leaves: Vec<&Table> = work.leaves().collect();
        let states = Table::states(job, &leaves)?.into_iter();
        let next_pages =
            array(states.map(|state| state.and_then(|it| it.next_page).unwrap_or(END)));
        let sql = "SELECT min(size), coalesce(sum(greatest(0, pg_relation_size(id) / size - next_page)), 0) \
                   FROM CAST(current_setting('block_size') AS bigint) AS size \
                   LEFT JOIN unnest($1::oid[], $2::bigint[]) AS given (id, next_page) ON true";
        let (page_size, left) = job
            .server
            .rows(sql, &[&array(leaves.iter().map(|it| it.id)), &next_pages])?[0];
        Ok(Self {
            started: Instant::now(),
            page_size,
            done: 0,
            left,
        })
    }

    fn progress(&self, table: &Table) -> Progress {
        let bytes = [self.done, self.left].map(|pages| pages * self.page_size);
        Progress::work(
            None,
            format!("copying {}", table.description()),
            bytes,
            self.started.elapsed(),
        )
    }
}

/// Copies the pages that are left.
pub fn run(job: &Job, table: &Table, meter: &mut Meter) -> Result<()> {
    let (server, mut pages) = (job.server, FIRST_BATCH);
    loop {
        job.begin()?;
        snapshots::wait_for_standbys(job)?;
        let begun = Instant::now();
        let Some(first) = table.enter(server)?.next_page else {
            return Ok(());
        };
        job.remind(meter.progress(table));
        let size = server
            .value::<u64>("SELECT pg_relation_size($1::oid)", &[&table.id.to_string()])?
            / meter.page_size;
        // The last batch also takes the pages that are added after this look at the size.
        let end = Some(first + pages).filter(|end| *end < size);
        replay::use_settings(job, &[("synchronous_commit", "off")])?;
        let (overhead, started) = (begun.elapsed(), Instant::now());
        server.query_as(table.owner, &statement(table, first, end), &[])?;

        let copied = end.unwrap_or(size).saturating_sub(first);
        (meter.done, meter.left) = (meter.done + copied, meter.left.saturating_sub(copied));
        let goal = job.pace.batch_time.max(overhead * OVERHEAD_FACTOR);
        let ratio = goal.div_duration_f64(started.elapsed()).clamp(0.5, 2.0);
        pages = ((pages as f64 * ratio).ceil() as u64).min(END);
    }
}

/// One statement has one snapshot, so it forgets just the changes that it has copied.
fn statement(table: &Table, first: u64, end: Option<u64>) -> String {
    let Table {
        name,
        columns,
        stored,
        ..
    } = table;
    let [copy, log, state] = ["copy", "log", "state"].map(|part| table.part(part));
    let range = |place: &str| {
        format!(
            "{place} >= '({first},0)' AND {place} < '({},0)'",
            end.unwrap_or(END)
        )
    };
    format!(
        "WITH noted AS (UPDATE {state} SET next_page = {}, last_write = pg_current_xact_id()), \
              forgotten AS (DELETE FROM {log} WHERE {}) \
         INSERT INTO {copy} ({columns}) SELECT {stored} FROM ONLY {name} c WHERE {}",
        end.map_or("NULL".into(), |end| end.to_string()),
        range("place"),
        range("c.ctid"),
    )
}
