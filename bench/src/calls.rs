//! The cost of one call, and what one connection can do flat out.

use harness::registry::{Registry, leased_id};
use harness::{Db, Server};

use crate::keys::{self, CACHED, SERIAL, SNOWID};
use crate::report::{Contender, Goal, Report, seconds};

const CALLS_PER_ROW: usize = 10;

/// The seconds that it takes to make `calls` calls, or with an empty `call` just to count the rows.
/// In `call`, `n + $` is the number of the call.
fn time_calls(db: &mut Db, call: &str, calls: usize) -> f64 {
    let test = |place: usize| match call {
        "" => "true".into(),
        _ => format!("{} IS NOT NULL", call.replace('$', &place.to_string())),
    };
    let tests = Vec::from_iter((0..CALLS_PER_ROW).map(test)).join(" AND ");
    seconds(|| {
        db.run(&format!(
            "SELECT count(*) FROM (SELECT generate_series(1::int8, {calls}, {CALLS_PER_ROW}) n) rows WHERE {tests}"
        ))
    })
}

/// Nanoseconds for one call, net of the query.
pub fn one_call<'a>(name: &'a str, server: &Server, call: &'a str) -> Contender<'a> {
    const CALLS: usize = 1_000_000;
    let mut db = server.connect();
    let net = move || {
        (time_calls(&mut db, call, CALLS) - time_calls(&mut db, "", CALLS)) * 1e9 / CALLS as f64
    };
    (name, Box::new(net))
}

pub fn cost(report: &mut Report) {
    let server = keys::server_for_all().start();
    let keys = keys::available(&mut server.connect());
    let mut contenders: Vec<Contender> = keys
        .iter()
        .map(|key| one_call(key.name, &server, key.call))
        .collect();
    contenders.push(one_call(
        "clock_timestamp(), the clock alone",
        &server,
        "clock_timestamp()",
    ));
    let table = report.compare("One call", "ns", 21, contenders);
    let speed_over = |other| table.ratio(other, SNOWID);
    report.goal(
        "one call: speed over nextval",
        speed_over(SERIAL),
        Goal::AtLeast(12.0),
    );
    report.goal(
        "one call: speed over CACHE 1000",
        speed_over(CACHED),
        Goal::AtLeast(2.0),
    );
}

/// One key gets every `shards`th ID, and a node has only so many a second: that is the limit of
/// the first kind. Rows with keys that count up use every ID.
pub fn routed(report: &mut Report) {
    let server = keys::server_for_all().start();
    keys::available(&mut server.connect());
    for shards in [3, 48] {
        let same = format!("snowflake_nextval(7, {shards})");
        let rising = format!("snowflake_nextval(n + $, {shards})");
        let contenders = vec![
            one_call(SERIAL, &server, "nextval('plain')"),
            one_call("one key", &server, &same),
            one_call("keys that count up", &server, &rising),
        ];
        let title = format!("A routed call, {shards} shards");
        let table = report.compare(&title, "ns", 31, contenders);
        for kind in ["one key", "keys that count up"] {
            let what = format!("{title}, {kind}: speed over nextval");
            report.goal(&what, table.ratio(SERIAL, kind), Goal::AtLeast(10.0));
        }
    }
}

pub fn flat_out(report: &mut Report) {
    const CALLS: usize = 20_000_000;
    let server = keys::server().start();
    let owner_of = |slot: i32| loop {
        let mut db = server.connect();
        if slot
            == db
                .one::<i32>("SELECT worker FROM snowflake_worker_id_t WHERE pid = pg_backend_pid()")
        {
            return Box::new(move || CALLS as f64 / 1e6 / time_calls(&mut db, SNOWID, CALLS));
        }
    };
    let contenders: Vec<Contender> = vec![
        ("slot 0", owner_of(0)),
        ("slot 64", owner_of(64)),
        ("slot 127", owner_of(127)),
    ];
    let mut slowest = f64::MAX;
    let elapsed = seconds(|| {
        let table = report.compare(
            "One connection, query included",
            "million IDs/s",
            5,
            contenders,
        );
        slowest = table
            .series
            .iter()
            .fold(slowest, |least, it| least.min(it.median()));
    });
    report.goal(
        "million IDs a second, in the slowest slot",
        slowest,
        Goal::AtLeast(10.0),
    );
    let syncing: f64 = server
        .connect()
        .one("SELECT horizon_write_seconds FROM snowflake_status");
    report.goal(
        "% of that time spent on the horizon",
        100.0 * syncing / elapsed,
        Goal::AtMost(5.0),
    );
}

pub fn leased(report: &mut Report) {
    let registries = [Registry::postgres(), Registry::redis()];
    let [postgres, redis] = registries.each_ref().map(|registry| {
        let builder = keys::server().no_node().set("snowid.lease_ttl", "3s");
        let server = builder.set("snowid.registry", registry.url()).start();
        leased_id(&server);
        server
    });
    let fixed = keys::server().start();
    let names = ["fixed", "leased from PostgreSQL", "leased from Redis"];
    let contenders = (names.into_iter().zip([&fixed, &postgres, &redis]))
        .map(|(name, server)| one_call(name, server, SNOWID));
    // It takes this many rounds to see a difference of a few percent.
    let table = report.compare("One call, by node number", "ns", 501, contenders.collect());
    let [_, postgres, redis] = names.map(|name| table.ratio(name, names[0]));
    report.goal(
        "a leased call: time over a fixed one",
        postgres.max(redis),
        Goal::AtMost(1.05),
    );
}

pub fn memory(report: &mut Report) {
    let server = keys::server().start();
    let mut db = server.connect();
    let shared: i64 = db.one(
        "SELECT sum(allocated_size)::int8 FROM pg_shmem_allocations WHERE name LIKE 'snowid%'",
    );
    report.goal(
        "shared memory, kB",
        shared as f64 / 1024.0,
        Goal::AtMost(128.0),
    );

    let mut private_kb_after = |calls| {
        time_calls(&mut db, SNOWID, calls);
        db.one::<f64>(
            r"SELECT substring(pg_read_file('/proc/self/status') FROM 'RssAnon:\s*(\d+)')::float8",
        )
    };
    // The first reading loads what the readings themselves need. They still move it by a page or two.
    let [_, early, late] = [1_000_000, 1_000_000, 100_000_000].map(&mut private_kb_after);
    report.goal(
        "growth of a backend over 100 million IDs, kB",
        late - early,
        Goal::AtMost(64.0),
    );
}
