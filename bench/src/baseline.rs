//! This build beside another: `make bench ONLY=baseline BASELINE=/path/to/snowid.so`.

use std::fs;
use std::time::Duration;

use crate::calls::one_call;
use crate::inserts::mean_latency;
use crate::keys::{self, SNOWID};
use crate::report::{Contender, Goal, Report};

const NAMES: [&str; 2] = ["this build", "the baseline"];

pub fn run(report: &mut Report) {
    let Some(library) = std::env::var_os("BASELINE") else {
        return eprintln!("Leaving out the baseline: BASELINE names no library.");
    };
    let folder = harness::scratch_dir();
    fs::copy(library, folder.path().join("snowid.so")).unwrap();
    let path = format!("{}:$libdir", folder.path().display());
    let other = (keys::server().bare().set("dynamic_library_path", path)).start();
    (other.connect()).run("CREATE EXTENSION snowid VERSION '0.2.0'");
    let servers = [keys::server().start(), other];

    let calls = (NAMES.iter().zip(&servers)).map(|(name, server)| one_call(name, server, SNOWID));
    let calls = report.compare("One call, by build", "ns", 101, calls.collect());
    let inserts = NAMES
        .iter()
        .zip(&servers)
        .map(|(name, server)| -> Contender {
            let mut db = server.connect();
            db.run("CREATE TABLE t (id bigint PRIMARY KEY DEFAULT snowflake_nextval(), n int)");
            let mean = move || mean_latency(&mut db, "t", Duration::from_millis(300));
            (name, Box::new(mean))
        });
    let inserts = report.compare("A single-row insert, by build", "µs", 41, inserts.collect());
    for table in [calls, inserts] {
        let what = format!("{}: time over the baseline", table.title);
        report.goal(&what, table.ratio(NAMES[0], NAMES[1]), Goal::AtMost(1.1));
    }
}
