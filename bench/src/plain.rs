//! The plain edition, beside `bigserial` and the usual Snowflake in PL/pgSQL, which trusts the clock.

use std::cell::RefCell;
use std::time::Duration;

use harness::{Db, plain};

use crate::clients::latencies;
use crate::keys::{self, PLPGSQL, SERIAL};
use crate::report::{Contender, Goal, Report, seconds};

const PLAIN: &str = "the plain edition";
/// The keys are scattered, since consecutive ones would each fit the very next ID.
const ROUTED: &str = "snowflake_nextval(hashint4(n) & 7, 8)";
const TURN: Duration = Duration::from_millis(300);
const CALLS: u32 = 20_000;

pub fn run(report: &mut Report) {
    let server = keys::server().bare().start();
    plain::database(&server, "plain", 1);
    let connect = || server.connect_with("dbname=plain");
    // In this database, the extension's name is the plain edition's.
    let mut keys = keys::available(&mut connect());
    keys[0].name = PLAIN;
    keys.retain(|key| [PLAIN, SERIAL, PLPGSQL].contains(&key.name));

    let cases = ["on", "off"].map(|mode| [1, 8, 64].map(|connections| (mode, connections)));
    for (mode, connections) in cases.concat() {
        let options = format!("dbname=plain options=-csynchronous_commit={mode}");
        let clients = (0..connections).map(|_| server.connect_with(&options));
        let clients: RefCell<Vec<Db>> = RefCell::new(clients.collect());
        let contenders = keys.iter().enumerate().map(|(n, key)| -> Contender {
            let (table, clients) = (format!("t{n}"), &clients);
            key.create_table(&mut connect(), &table, "PRIMARY KEY");
            let rate = move || {
                let inserts = latencies(&mut clients.borrow_mut(), &table, TURN).len();
                inserts as f64 / TURN.as_secs_f64() / 1000.0
            };
            (key.name, Box::new(rate))
        });
        let title = format!(
            "Plain edition, single-row inserts, {connections} at once, synchronous_commit {mode}"
        );
        let rates = report.compare(&title, "thousand/s", 15, contenders.collect());
        report.goal(
            &format!("{title}: speed over bigserial"),
            rates.ratio(PLAIN, SERIAL),
            Goal::AtLeast(0.8),
        );
        report.goal(
            &format!("{title}: speed over a Snowflake in PL/pgSQL"),
            rates.ratio(PLAIN, PLPGSQL),
            Goal::AtLeast(0.85),
        );
    }

    let calls = [
        keys::SNOWID,
        ROUTED,
        "snowflake_timestamp(n + (1::bigint << 59))",
        "nextval('plain')",
    ];
    let contenders = calls.map(|call| -> Contender {
        let mut db = connect();
        let query = format!("SELECT count({call}) FROM generate_series(1, {CALLS}) AS n");
        let micros = move || 1e6 * seconds(|| db.run(&query)) / f64::from(CALLS);
        (call, Box::new(micros))
    });
    let times = report.compare("Plain edition, one call", "µs", 5, contenders.into());
    report.goal(
        "Plain edition: a routed call's time over a plain one's",
        times.ratio(ROUTED, keys::SNOWID),
        Goal::AtMost(2.0),
    );
}
