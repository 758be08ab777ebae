//! The plain edition, beside `bigserial` and the usual Snowflake in PL/pgSQL, which trusts the clock.

use std::time::Duration;

use harness::plain;

use crate::inserts;
use crate::keys::{self, PLPGSQL, SERIAL};
use crate::report::{Contender, Goal, Report, seconds};

const PLAIN: &str = "the plain edition";
/// The keys are scattered, since consecutive ones would each fit the very next ID.
const ROUTED: &str = "snowflake_nextval(hashint4(n) & 7, 8)";
const TIME: Duration = Duration::from_millis(400);
const CALLS: u32 = 20_000;

pub fn run(report: &mut Report) {
    let server = keys::server().bare().start();
    plain::database(&server, "plain", 1);
    let mut admin = server.connect_with("dbname=plain");
    admin.run("ALTER DEFAULT PRIVILEGES GRANT INSERT ON TABLES TO owner");
    // A superuser would spare the other keys the checks of rights that the plain edition makes.
    let connect = || server.connect_with("dbname=plain user=owner");
    // In this database, the extension's name is the plain edition's.
    let mut keys = keys::available(&mut connect());
    keys[0].name = PLAIN;
    keys.retain(|key| [PLAIN, SERIAL, PLPGSQL].contains(&key.name));

    let cases = ["on", "off"].map(|mode| [1, 8, 64].map(|connections| (mode, connections)));
    for (mode, connections) in cases.concat() {
        let options = format!("dbname=plain user=owner options=-csynchronous_commit={mode}");
        let clients = (0..connections).map(|_| server.connect_with(&options));
        let rounds = inserts::run(&mut admin, &mut Vec::from_iter(clients), &keys, TIME);
        let title = format!(
            "Plain edition, single-row inserts, {connections} at once, synchronous_commit {mode}"
        );
        let rates = report.table(&title, "thousand/s", rounds.rates());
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
    let times = report.compare("Plain edition, one call", "µs", 21, contenders.into());
    report.goal(
        "Plain edition: a routed call's time over a plain one's",
        times.ratio(ROUTED, keys::SNOWID),
        Goal::AtMost(2.0),
    );
}
