//! IDs from a healthy server: unique, ordered, truthful and even.

use std::collections::HashSet;
use std::sync::Barrier;
use std::thread;

use harness::{Db, Server};

const TABLE: &str = "CREATE TABLE t (id bigint PRIMARY KEY DEFAULT snowflake_nextval())";

/// Runs `ids`, a query of one column, on all connections at once, and checks the promises.
fn race(connections: Vec<Db>, ids: &str) -> Vec<i64> {
    let start = Barrier::new(connections.len());
    let issue = |mut db: Db| {
        start.wait();
        let ids: Vec<i64> = (0..3).flat_map(|_| db.column(ids)).collect();
        assert!(ids.is_sorted_by(|a, b| a < b), "a connection's IDs fell");
        // Keeps its slot until all have finished.
        (ids, db)
    };
    let done: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = connections
            .into_iter()
            .map(|db| scope.spawn(|| issue(db)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    });
    let all: Vec<i64> = done.into_iter().flat_map(|(ids, _)| ids).collect();
    assert_eq!(
        all.iter().collect::<HashSet<_>>().len(),
        all.len(),
        "an ID repeats"
    );
    all
}

fn bulk(count: usize) -> String {
    format!("SELECT snowflake_nextval() FROM generate_series(1, {count})")
}

#[test]
fn three_hundred_connections_share_no_id() {
    let server = Server::builder()
        .preload()
        .set("max_connections", 310)
        .start();
    let ids = race((0..300).map(|_| server.connect()).collect(), &bulk(500));
    assert_eq!(ids.len(), 450_000);
}

#[test]
fn connections_that_share_one_small_slot_share_no_id() {
    let server = Server::builder()
        .set("snowid.layout", "epoch=0 node=5 worker=0 sequence=6")
        .start();
    race((0..8).map(|_| server.connect()).collect(), &bulk(1000));
    assert!(
        server
            .connect()
            .one::<i64>("SELECT waits FROM snowflake_status")
            > 0
    );
}

#[test]
fn two_databases_share_no_id() {
    let server = Server::builder().start();
    let connections = vec![server.connect(), server.create_database("other")];
    race(connections, &bulk(100_000));
}

#[test]
fn a_new_connection_for_each_insert_repeats_nothing() {
    let server = Server::builder()
        .set(
            "snowid.layout",
            "epoch=0 tick=1s node=5 worker=1 sequence=10",
        )
        .start();
    server.connect().run(TABLE);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                (0..50).for_each(|_| server.connect().run("INSERT INTO t DEFAULT VALUES"))
            });
        }
    });
    assert_eq!(
        server
            .connect()
            .one::<i64>("SELECT count(DISTINCT id) FROM t"),
        200
    );
}

#[test]
fn routed_ids_fall_on_their_shard_and_mix_with_plain_ones() {
    let server = Server::builder().start();
    for shards in [1, 2, 3, 16, 1000, 1024] {
        let mixed = format!(
            "SELECT CASE WHEN n % 4 = 0 THEN snowflake_nextval(n / 4, {shards}) ELSE snowflake_nextval() END
             FROM generate_series(0, 3999) n"
        );
        let ids = race((0..4).map(|_| server.connect()).collect(), &mixed);
        for (n, id) in (0..4000).cycle().zip(ids).step_by(4) {
            assert_eq!(id % shards, n / 4 % shards);
        }
    }
}

#[test]
fn a_route_that_cannot_be_met_is_refused() {
    let server = Server::builder().start();
    let mut db = server.connect();
    for shards in [0, -3, 1025, i64::MAX] {
        db.refuses(
            &format!("SELECT snowflake_nextval(1, {shards})"),
            "22023",
            "1 to 1024 shards",
        );
    }
    db.refuses("SELECT snowflake_nextval(-1, 3)", "22023", "negative");
    assert_eq!(
        db.one::<Option<i64>>("SELECT snowflake_nextval(NULL, 3)"),
        None
    );
    assert_eq!(
        db.one::<i64>("SELECT snowflake_nextval(9223372036854775807, 3) % 3"),
        1
    );

    let server = Server::builder().set("snowid.layout", "sonyflake").start();
    server
        .connect()
        .refuses("SELECT snowflake_nextval(1, 2)", "0A000", "lowest field");
}

#[test]
fn an_id_has_the_time_of_its_call() {
    let server = Server::builder().start();
    let wrong: i64 = server.connect().one(
        "SELECT count(*) FILTER (WHERE snowflake_timestamp(id) NOT BETWEEN date_trunc('ms', before) AND after)
         FROM (SELECT clock_timestamp() before, snowflake_nextval() id, clock_timestamp() after
               FROM generate_series(1, 1000000)) calls",
    );
    assert_eq!(wrong, 0);
}

#[test]
fn remainders_are_even_at_any_rate() {
    // The counts are of ticks that each make their own random choice, or of whole rounds.
    let check = |db: &mut Db, ids: &str, limits: [f64; 3]| {
        let ids: Vec<i64> = db.column(ids);
        for (n, limit) in [3, 16, 1024].into_iter().zip(limits) {
            let mut counts = vec![0.0; n];
            ids.iter().for_each(|&id| counts[id as usize % n] += 1.0);
            let mean = ids.len() as f64 / n as f64;
            let variance = counts
                .iter()
                .map(|count| (count - mean).powi(2))
                .sum::<f64>()
                / n as f64;
            let spread = variance.sqrt() / mean;
            assert!(spread < limit, "% {n} of {} IDs is {spread} off", ids.len());
        }
    };
    let server = Server::builder().start();
    let mut db = server.connect();
    let paced = |ticks: u32, each: u32, pause: f64| {
        format!(
            "SELECT snowflake_nextval() FROM (SELECT generate_series(1, {each}), pause
             FROM (SELECT pg_sleep({pause}) pause FROM generate_series(1, {ticks}) OFFSET 0) t) u"
        )
    };
    // Starting each tick at 0 would give 3.9 for 16, 32 and 3.0 for 1,024.
    check(&mut db, &paced(1000, 1, 0.002), [0.2, 0.3, 1.3]);
    check(&mut db, &paced(1000, 100, 0.001), [0.02, 0.03, 0.4]);
    check(&mut db, &bulk(500_000), [0.01, 0.01, 0.1]);
}

#[test]
fn currval_is_the_connection_s_own_last_id() {
    let server = Server::builder().start();
    let mut db = server.connect();
    db.refuses("SELECT snowflake_currval()", "55000", "not yet defined");
    let last = *db.column::<i64>(&bulk(100)).last().unwrap();
    server.connect().id();
    assert_eq!(db.one::<i64>("SELECT snowflake_currval()"), last);
    let routed: i64 = db.one("SELECT snowflake_nextval(1, 3)");
    assert_eq!(db.one::<i64>("SELECT snowflake_currval()"), routed);
}

#[test]
fn currval_is_forgotten_when_that_of_a_sequence_is() {
    let server = Server::builder().start();
    let mut db = server.connect();
    let currval = "SELECT snowflake_currval()";
    for discard in ["DISCARD ALL", "DISCARD SEQUENCES"] {
        let last = *db.column::<i64>(&bulk(100)).last().unwrap();
        db.run("DISCARD PLANS; DISCARD TEMP; RESET ALL");
        db.error("BEGIN; DISCARD ALL");
        db.run("ROLLBACK");
        assert_eq!(db.one::<i64>(currval), last);

        db.run(discard);
        db.refuses(currval, "55000", "not yet defined");
        let next = db.id();
        assert!(next > last && db.one::<i64>(currval) == next);
    }
}

#[test]
fn the_user_s_own_sequences_are_undisturbed() {
    let server = Server::builder().start();
    let mut db = server.connect();
    db.run("CREATE SEQUENCE own START 41; SELECT nextval('own')");
    db.id();
    assert_eq!(db.text("SELECT lastval(), currval('own')"), "41|41");
}

#[test]
fn a_read_only_transaction_gets_no_id() {
    let server = Server::builder().start();
    let mut db = server.connect();
    // Even in the middle of a reserved run.
    let turn_read_only = "SELECT snowflake_nextval(), CASE n WHEN 40 THEN set_config('transaction_read_only', 'on', true) END
        FROM generate_series(1, 41) n";
    db.refuses(turn_read_only, "25006", "read-only");
    db.id();
}

#[test]
fn an_ordinary_role_inserts_with_no_grant_and_steers_nothing() {
    let server = Server::builder().start();
    server.connect().run(&format!(
        "{TABLE}; CREATE ROLE app LOGIN; GRANT INSERT ON t TO app"
    ));
    let mut app = server.connect_with("user=app");
    app.run("INSERT INTO t DEFAULT VALUES");
    assert_eq!(app.text("SELECT current_user"), "app");
    for sql in [
        "SET snowid.node_id = 2",
        "SET snowid.max_clock_leap = 1",
        "SELECT snowflake_advance(1)",
        "SELECT snowflake_accept_clock()",
        "SELECT setval('snowflake_horizon', 1)",
        "SELECT nextval('snowflake_horizon')",
        "SELECT * FROM snowflake_status",
    ] {
        assert_eq!(app.error(sql).code().code(), "42501", "{sql}");
    }
}

#[test]
fn the_extension_can_be_dropped_and_made_again_under_a_live_connection() {
    let server = Server::builder().start();
    let mut db = server.connect();
    let before = db.id();
    server
        .connect()
        .run("DROP EXTENSION snowid; CREATE EXTENSION snowid");
    let after = db.id();
    assert!(before < after && after < db.one("SELECT last_value FROM snowflake_horizon"));
}
