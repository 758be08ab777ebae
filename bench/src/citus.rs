//! Inserts and `COPY` into a distributed table, on a coordinator and two workers.

use std::time::Duration;

use harness::citus::Citus;

use crate::inserts::mean_latency;
use crate::keys::{self, SERIAL, SNOWID};
use crate::report::{Contender, Goal, Report, seconds};

const ROWS: usize = 200_000;
const TABLES: [(&str, &str, &str); 2] = [
    (SNOWID, "with_snowid", "bigint DEFAULT snowflake_nextval()"),
    (SERIAL, "with_serial", "bigserial"),
];

pub fn run(report: &mut Report) {
    if !Citus::is_available() {
        return eprintln!("Leaving out Citus: this PostgreSQL does not have it.");
    }
    let cluster = Citus::start(|_| keys::server().no_node().set("shared_buffers", "256MB"));
    let mut db = cluster.connect();
    db.run("CREATE EXTENSION snowid");
    for (_, table, key) in TABLES {
        db.run(&format!("CREATE TABLE {table} (id {key} PRIMARY KEY, n int); SELECT create_distributed_table('{table}', 'id')"));
    }

    let inserts = TABLES.map(|(name, table, _)| -> Contender {
        let mut db = cluster.connect();
        let mean = move || mean_latency(&mut db, table, Duration::from_millis(200));
        (name, Box::new(mean))
    });
    let inserts = report.compare("Citus: a single-row insert", "µs", 41, inserts.into());
    let copies = TABLES.map(|(name, table, _)| -> Contender {
        let mut db = cluster.connect();
        let time = move || {
            db.run(&format!("TRUNCATE {table}"));
            1000.0 * seconds(|| db.run(&format!("COPY {table} (n) FROM PROGRAM 'seq {ROWS}'")))
        };
        (name, Box::new(time))
    });
    let copies = report.compare(
        &format!("Citus: COPY of {ROWS} rows"),
        "ms",
        15,
        copies.into(),
    );
    for table in [inserts, copies] {
        let what = format!("{}: speed over bigserial", table.title);
        report.goal(&what, table.ratio(SERIAL, SNOWID), Goal::AtLeast(1.0));
    }
}
