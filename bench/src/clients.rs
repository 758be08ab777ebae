//! What clients feel: single-row inserts from many connections, and the start of a connection.

use std::thread;
use std::time::Duration;

use harness::Server;

use crate::inserts;
use crate::keys::{self, SERIAL, SERIAL_AGAIN, SNOWID};
use crate::report::{Contender, Goal, Report, seconds};

pub fn single_rows(report: &mut Report) {
    let server = keys::server_for_all().start();
    let mut keys = keys::available(&mut server.connect());
    keys.push(SERIAL_AGAIN);
    for connections in [1, 8, 64, 300] {
        let mut clients = Vec::from_iter((0..connections).map(|_| server.connect()));
        let title = format!("Single-row inserts, {connections} at once");
        let rounds = inserts::run(
            &mut server.connect(),
            &mut clients,
            &keys,
            Duration::from_millis(800),
        );
        let rates = report.table(&title, "thousand/s", rounds.rates());
        report.goal(
            &format!("{title}: speed over bigserial"),
            rates.ratio(SNOWID, SERIAL),
            Goal::AtLeast(0.99),
        );
        report.control(
            &format!("{title}: bigserial over itself"),
            rates.ratio(SERIAL_AGAIN.name, SERIAL),
        );

        let [_, slowest] = [("p99", 0.99), ("p99.9", 0.999)].map(|(tail, share)| {
            report.table(&format!("{title}, {tail}"), "µs", rounds.tails(share))
        });
        report.goal(
            &format!("{title}: p99.9 over bigserial"),
            slowest.ratio(SNOWID, SERIAL),
            Goal::AtMost(1.2),
        );
    }
}

pub fn connection_start(report: &mut Report) {
    // Servers that are alike differ by a few percent, so each kind has several.
    const SERVERS: usize = 8;
    let libraries = ["none", "snowid", "pg_stat_statements"];
    let contenders = libraries.map(|library| -> Contender {
        let preloaded = if library == "none" { "" } else { library };
        let start = |_| {
            let builder = Server::builder().set("shared_preload_libraries", preloaded);
            let server = builder.start();
            server.connect().run("SELECT snowflake_nextval()");
            server
        };
        let servers: Vec<Server> = (0..SERVERS).map(start).collect();
        let connect = move || {
            let mut db = None;
            let server = fastrand::choice(&servers).unwrap();
            let micros = 1e6 * seconds(|| db = Some(server.connect()));
            drop(db);
            // Lets the backend exit before the next one starts.
            thread::sleep(Duration::from_millis(2));
            micros
        };
        (library, Box::new(connect))
    });
    let title = "Connection start, by preloaded library";
    let table = report.compare(title, "µs", 4000, contenders.into());
    report.goal(
        "% that preloading adds to connection start",
        100.0 * (table.ratio("snowid", "none") - 1.0),
        Goal::AtMost(1.0),
    );
}
