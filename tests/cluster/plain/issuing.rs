//! New IDs, and the owner's means of steering them.

use std::thread::{self, JoinHandle};

use harness::{Server, plain};
use snowid_core::layout::PRESETS;

use super::manual::steps;
use super::shop::{AS_APP, AS_OWNER, lead, shop};

const AN_HOUR_AHEAD: &str = "snowflake_min_id(now() + interval '1 hour')";

/// Asks for an ID on a new connection, and returns when that waits for a lock.
fn blocked_call(server: &Server, call: &'static str) -> JoinHandle<i64> {
    let mut db = server.connect_with(AS_APP);
    let pid = db.pid();
    let call = thread::spawn(move || db.one(&format!("SELECT {call}")));
    let waits = format!("SELECT pg_blocking_pids({pid}) <> '{{}}'");
    server.connect().wait_until(&waits);
    call
}

#[test]
fn there_is_no_id_until_the_owner_gives_a_number() {
    let server = Server::builder().bare().start();
    let mut db = plain::empty_database(&server, "shop");
    db.run(&plain::script());
    let mut app = server.connect_with(AS_APP);
    // Neither the server's setting nor a session's counts.
    app.run("SET snowid.node_id = 5");
    app.refuses("SELECT snowflake_nextval()", "55000", "node number");
    app.refuses("SELECT snowflake_currval()", "55000", "not yet defined");
    app.refuses("SELECT snowflake_settled()", "0A000", "plain edition");
    let status = "SELECT can_issue, problem ~ 'snowflake_configure', node FROM snowflake_status";
    assert_eq!(db.text(status), "f|t|");

    let no_sequence = "0, 'epoch=0 tick=1ms node=5 worker=5 sequence=0'";
    let long_tick = "0, 'epoch=0 tick=1001ms node=5 worker=5 sequence=5'";
    for (arguments, sqlstate, cause) in [
        ("take_over => true", "55000", "no node number"),
        ("1, on_copy => 'ignore'", "22023", "on_copy"),
        ("-1", "22003", "does not fit"),
        ("32", "22003", "from 0 to 31"),
        ("16, 'javascript'", "22003", "from 0 to 15"),
        ("1, 'nonsense'", "22023", "unknown layout"),
        (no_sequence, "22023", "cannot issue"),
        (long_tick, "22023", "cannot issue"),
    ] {
        let configure = format!("SELECT snowflake_configure({arguments})");
        db.refuses(&configure, sqlstate, cause);
    }
    db.run("SELECT snowflake_configure(); SELECT snowflake_configure(layout => 'twitter')");
    assert_eq!(db.text(status), "f|t|");
    db.run(&steps("The plain edition"));
    assert_eq!(db.text("SELECT layout FROM snowflake_status"), "twitter");
    assert_eq!(app.text("SELECT snowflake_node(snowflake_id())"), "3");
    assert_eq!(db.text(status), "t||3");
}

#[test]
fn in_every_preset_ids_rise_and_have_the_node_and_the_time() {
    let server = Server::builder().bare().start();
    let mut db = plain::database(&server, "shop", 0);
    for preset in PRESETS {
        let (name, layout) = (preset.name, preset.layout());
        let node = (1 << layout.node_bits()) - 1;
        db.run(&steps("Starting afresh"));
        db.run(&format!("SELECT snowflake_configure({node}, '{name}')"));
        let is_timely = "SELECT snowflake_timestamp(snowflake_nextval())
                         BETWEEN statement_timestamp() - interval '11 ms' AND clock_timestamp() + interval '10 ms'";
        for _ in 0..10 {
            assert!(db.one::<bool>(is_timely), "{name}");
            db.run("SELECT pg_sleep(0.004)");
        }
        let ids: Vec<i64> = db.column("SELECT snowflake_nextval() FROM generate_series(1, 1000)");
        assert!(ids.is_sorted_by(|a, b| a < b), "{name}");
        assert!(
            ids.iter()
                .all(|&id| layout.decode(id).unwrap().node == node)
        );
    }
}

#[test]
fn remainders_are_even_on_a_quiet_server_and_in_bursts() {
    let (server, mut db) = shop();
    for layout in ["default", "javascript"] {
        db.run(&steps("Starting afresh"));
        db.run(&format!("SELECT snowflake_configure(3, '{layout}')"));
        let burst = db.column("SELECT snowflake_nextval() FROM generate_series(1, 20000)");
        assert_even(&burst, layout);
        let a_minute_apart = (1..=400).map(|minute| {
            server.set_clock(60 * minute);
            db.id()
        });
        assert_even(&Vec::from_iter(a_minute_apart), layout);
    }
}

#[track_caller]
fn assert_even(ids: &[i64], layout: &str) {
    for n in [2, 3, 8, 10, 16, 64] {
        let mut counts = vec![0.0; n];
        ids.iter().for_each(|&id| counts[id as usize % n] += 1.0);
        let mean = ids.len() as f64 / n as f64;
        let chi_squared: f64 = counts.iter().map(|it| (it - mean).powi(2) / mean).sum();
        // Chance passes this about once in a billion runs.
        let limit = 2.0 * n as f64 + 45.0;
        assert!(chi_squared < limit, "{layout}, id % {n}: {counts:?}");
    }
}

#[test]
fn routed_ids_fall_on_their_shard_and_rise_with_the_others() {
    let (_server, mut db) = shop();
    for (layout, most) in [("default", 1024), ("javascript", 256)] {
        db.run(&steps("Starting afresh"));
        db.run(&format!("SELECT snowflake_configure(3, '{layout}')"));
        let mut last = 0;
        for shards in [1, 2, 3, 7, most - 1, most] {
            for key in (0..30).map(|n| n * 37).chain([i64::MAX]) {
                let id: i64 = db.one(&format!("SELECT snowflake_nextval({key}, {shards})"));
                assert_eq!(id % shards, key % shards);
                assert_eq!(db.one::<i64>("SELECT snowflake_currval()"), id);
                assert_eq!(db.text(&format!("SELECT snowflake_node({id})")), "3");
                assert!(last < id);
                last = db.id();
                assert!(id < last);
            }
        }
        for shards in [0, most + 1] {
            let call = format!("SELECT snowflake_nextval(1, {shards})");
            db.refuses(&call, "22023", &format!("1 to {most} shards"));
        }
    }
    db.refuses("SELECT snowflake_nextval(-1, 2)", "22023", "negative");
    db.run("SELECT snowflake_configure(3, 'sonyflake')");
    db.refuses("SELECT snowflake_nextval(1, 2)", "0A000", "cannot route");
}

#[test]
fn currval_is_the_connections_own_and_outlasts_a_rollback() {
    let (server, mut db) = shop();
    let mut app = server.connect_with(AS_APP);
    let id = app.text("BEGIN; SELECT snowflake_nextval(); ROLLBACK");
    db.id();
    assert_eq!(app.text("SELECT snowflake_currval()"), id);
    // A pooler sends this between two clients.
    app.run("DISCARD ALL");
    app.refuses("SELECT snowflake_currval()", "55000", "not yet defined");
    let read_only = app.error("BEGIN READ ONLY; SELECT snowflake_nextval()");
    assert_eq!(read_only.code().code(), "25006");
}

#[test]
fn lastval_gives_the_new_id_as_it_does_for_a_serial_key() {
    let (server, _db) = shop();
    let mut app = server.connect_with(AS_APP);
    for call in ["snowflake_nextval()", "snowflake_nextval(1, 8)"].repeat(5) {
        let both = app.text(&format!("SELECT {call}, lastval()"));
        let (id, last) = both.split_once('|').unwrap();
        assert_eq!(id, last);
    }
}

/// Runs a query on three connections at once.
fn run_together(server: &Server, query: &str) {
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| server.connect_with(AS_APP).run(query));
        }
    });
}

#[test]
fn calls_that_use_up_their_ticks_wait_and_do_not_push_ids_ahead() {
    let server = Server::builder().bare().start();
    let mut db = plain::database(&server, "shop", 3);
    let few = "epoch=1735689600000 tick=1ms node=4 worker=0 sequence=2";
    for (layout, call, count) in [
        ("javascript", "snowflake_nextval(255, 256)", 300),
        ("javascript", "snowflake_nextval(5, 64)", 1200),
        (few, "snowflake_nextval()", 1200),
    ] {
        let calls = format!("SELECT count({call}) FROM generate_series(1, {count})");
        db.run(&steps("Starting afresh"));
        db.run(&format!("SELECT snowflake_configure(layout => '{layout}')"));
        run_together(&server, &calls);
        assert!(lead(&mut db) < 0.02, "{call}");

        // IDs that are ahead already get no further ahead.
        db.run(&format!("SELECT snowflake_advance({AN_HOUR_AHEAD})"));
        let before = lead(&mut db);
        run_together(&server, &calls);
        assert!(lead(&mut db) < before, "{call}");
    }
}

#[test]
fn a_step_back_of_the_clock_does_not_prolong_a_wait_for_the_next_tick() {
    let (server, mut db) = shop();
    db.run("SELECT snowflake_configure(layout => 'epoch=0 tick=100ms node=5 worker=0 sequence=2')");
    let calls = "SELECT count(snowflake_nextval(0, 4)) FROM generate_series(1, 8)";
    let calls = thread::spawn(move || db.run(calls));
    let has_turn =
        "SELECT EXISTS (SELECT FROM pg_locks WHERE relation = 'snowid_plain.turn'::regclass)";
    let mut watcher = server.connect_with("dbname=shop");
    harness::wait_until("a wait", || calls.is_finished() || watcher.one(has_turn));
    server.set_clock(-3600);
    harness::wait_until("the calls to end", || calls.is_finished());
    calls.join().unwrap();
}

#[test]
fn a_young_layout_issues_no_value_that_would_pass_for_a_serial_key() {
    let (server, mut db) = shop();
    let young = "SELECT snowflake_configure(layout => format('epoch=%s tick=1ms node=5 worker=7 sequence=10',
                 (extract(epoch FROM now()) * 1000)::bigint - 1000))";
    db.run(young);
    db.refuses("SELECT snowflake_nextval()", "22008", "serial keys");
    server.set_clock(262);
    let id = db.id();
    assert!(id >= 1 << 40);
    assert_eq!(db.text(&format!("SELECT snowflake_node({id})")), "3");
}

#[test]
fn a_call_that_read_the_offset_before_it_rose_draws_again() {
    let (server, mut db) = shop();
    db.run(&format!("SELECT snowflake_advance({AN_HOUR_AHEAD})"));
    db.run("BEGIN; ALTER SEQUENCE snowid_plain.counter NO CYCLE");
    let call = blocked_call(&server, "snowflake_nextval()");
    let routed: i64 = db.one("SELECT max(snowflake_nextval(1, 1000)) FROM generate_series(1, 3)");
    db.run("COMMIT");
    assert!(call.join().unwrap() > routed);
}

#[test]
fn neither_an_open_transaction_nor_a_cancelled_call_keeps_the_turn() {
    let (server, mut db) = shop();
    let mut app = server.connect_with(AS_APP);
    app.run("BEGIN; SELECT snowflake_nextval(1, 1000)");
    db.run("SET lock_timeout = '30 s'; SELECT snowflake_nextval(1, 1000)");
    app.run("COMMIT");

    // This call has the turn when it meets the lock on the horizon.
    db.run("BEGIN; ALTER SEQUENCE snowflake_horizon NO CYCLE");
    app.run(
        "BEGIN; SET LOCAL statement_timeout = '300 ms';
         DO $$ BEGIN PERFORM snowflake_nextval(1, 1000); EXCEPTION WHEN query_canceled THEN END $$",
    );
    db.run("SELECT snowflake_nextval(1, 1000); COMMIT");
    app.run("COMMIT");
}

#[test]
fn a_call_waits_for_the_turn_rather_than_give_an_old_date() {
    let (server, mut db) = shop();
    // libfaketime can show a signal handler the true time, which would put off the timeout.
    server.set_clock(-60);
    db.run(&steps("Starting afresh"));
    db.id();
    server.set_clock(0);
    db.run("BEGIN; LOCK snowid_plain.turn IN SHARE UPDATE EXCLUSIVE MODE");
    let impatient = "SET lock_timeout = 1; SELECT snowflake_nextval()";
    let error = server.connect_with(AS_APP).error(impatient);
    assert_eq!(error.code().code(), "55P03");
    let call = blocked_call(&server, "snowflake_nextval()");
    let floor: i64 = db.one("SELECT snowflake_min_id(now() - interval '1 s')");
    db.run("COMMIT");
    assert!(call.join().unwrap() > floor);
}

#[test]
fn a_committed_id_outlasts_a_crash_and_a_slow_clock_even_if_no_row_has_it() {
    let (mut server, mut db) = shop();
    for round in 1..=3 {
        let last = (0..5).map(|_| db.id()).max().unwrap();
        server.crash();
        server.set_clock(-3600 * round);
        server.start();
        db = server.connect_with(AS_OWNER);
        assert!(db.id() > last);
    }
    assert!(lead(&mut db) > 10_000.0);
}

#[test]
fn a_leap_is_followed_and_there_is_a_way_back() {
    let (server, mut db) = shop();
    server.set_clock(365 * 86_400);
    let future = db.id();
    server.set_clock(0);
    assert!(db.id() > future && lead(&mut db) > 364.0 * 86_400.0);
    // A new number needs no true date.
    db.run("SELECT snowflake_configure(2)");
    assert!(db.id() > future);

    db.run(&steps("Starting afresh"));
    assert!(db.id() < future && lead(&mut db) == 0.0);
}

#[test]
fn a_clock_outside_the_layout_is_refused_and_leaves_no_mark() {
    let (server, mut db) = shop();
    let problem = "SELECT problem FROM snowflake_status WHERE NOT can_issue";
    // This layout began two hours ago, and has twenty minutes left.
    let brief = "SELECT snowflake_configure(1, format('epoch=%s tick=1ms node=1 worker=0 sequence=2 bits=26',
                 (extract(epoch FROM now()) * 1000)::bigint - 7200000))";
    db.run(brief);
    server.set_clock(-3 * 3600);
    db.refuses("SELECT snowflake_nextval()", "22008", "before the layout");
    server.set_clock(0);
    db.id();
    server.set_clock(3600);
    db.refuses("SELECT snowflake_nextval()", "2200H", "last tick");
    assert!(db.text(problem).contains("last tick"));
    server.set_clock(0);
    db.id();

    // The last tick has four IDs at most, and nothing comes after them.
    db.run("SELECT snowflake_advance((1 << 26) - 9)");
    for _ in 0..4 {
        let id = db.query_one("SELECT snowflake_nextval()", &[]);
        assert!(id.is_err() || id.unwrap().get::<_, i64>(0) < 1 << 26);
    }
    db.refuses("SELECT snowflake_nextval()", "2200H", "last tick");
    db.refuses("SELECT snowflake_nextval(1, 3)", "2200H", "last tick");
}

#[test]
fn a_new_number_or_layout_reaches_open_connections_and_ids_go_on_rising() {
    let (server, mut db) = shop();
    server.connect().run("GRANT pg_monitor TO app");
    let mut app = server.connect_with(AS_APP);
    db.run(&format!("SELECT snowflake_advance({AN_HOUR_AHEAD})"));
    let fields = "SELECT snowflake_node(snowflake_currval()), layout FROM snowflake_status";
    let before = app.id();
    db.run("SELECT snowflake_configure(1)");
    let after = app.id();
    assert!(before < after);
    assert_eq!(app.text(fields), "1|default");

    let narrow = "SELECT snowflake_configure(1, 'javascript')";
    db.refuses(narrow, "22003", "no greater ID");
    let late = "SELECT snowflake_configure(1, 'pgedge')";
    db.refuses(late, "55000", "over a day ahead");
    assert!(app.id() > after);

    // This call has planned with the old layout by the time it waits.
    db.run("BEGIN; SELECT snowflake_configure(700, 'shardingsphere')");
    let call = blocked_call(&server, "snowflake_nextval()");
    let first = db.id();
    db.run("COMMIT");
    let id = call.join().unwrap();
    assert!(after < first && first < id && id < app.id());
    assert_eq!(db.text(&format!("SELECT snowflake_node({id})")), "700");
    assert_eq!(app.text(fields), "700|shardingsphere");
}

#[test]
fn a_standby_reads_ids_and_says_that_it_cannot_issue() {
    let (server, mut db) = shop();
    let id = db.id();
    server.connect().run("GRANT pg_monitor TO app");
    let mut standby = server.standby();
    standby.start();
    let mut app = standby.connect_with(AS_APP);
    let status = format!(
        "SELECT snowflake_node({id}), can_issue, problem ~ 'standby' FROM snowflake_status"
    );
    assert_eq!(app.text(&status), "3|f|t");
    let error = app.error("SELECT snowflake_nextval()");
    assert_eq!(error.code().code(), "25006");
}
