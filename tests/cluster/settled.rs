//! `snowflake_settled()`: a poller that stays below it misses no row.

use std::thread;

use harness::{Builder, Db, Server};

use crate::docs::run_page;

const INSERT: &str = "INSERT INTO outbox DEFAULT VALUES RETURNING id";
const LAG: &str = "SELECT settled_lag_seconds > 0, settled_pid, settled_gid FROM snowflake_status";

/// A server with a table `outbox`, and a role `app` that has no grant but on that.
fn start(builder: Builder) -> Server {
    let server = builder.set("max_prepared_transactions", 4).start();
    server.connect().run(
        "CREATE TABLE outbox (id bigint PRIMARY KEY DEFAULT snowflake_nextval(), n integer);
         CREATE ROLE app LOGIN; GRANT SELECT ON outbox TO app",
    );
    server
}

/// The bound, once the tick of every earlier ID is over.
fn settled(db: &mut Db) -> i64 {
    db.one("SELECT snowflake_settled() FROM pg_sleep(0.005)")
}

#[test]
fn an_open_transaction_holds_the_bound_back_only_if_it_took_an_id_in_this_database() {
    for builder in [Server::builder(), Server::builder().preload()] {
        let server = start(builder);
        let (mut db, mut app) = (server.connect(), server.connect_with("user=app"));
        let (mut idle, mut elsewhere) = (server.connect(), server.create_database("other"));
        idle.run("BEGIN; INSERT INTO outbox VALUES (1)");
        elsewhere.run("BEGIN; SELECT snowflake_nextval()");

        let mut writer = server.connect();
        let pid = writer.pid();
        for (take, end) in [
            ("INSERT INTO outbox DEFAULT VALUES", "COMMIT"),
            ("INSERT INTO outbox DEFAULT VALUES", "ROLLBACK"),
            ("COPY outbox (n) FROM PROGRAM 'seq 1000'", "COMMIT"),
            ("SELECT snowflake_nextval(1, 3)", "COMMIT"),
            // An ID outlives the savepoint in which it was taken.
            (
                "SAVEPOINT s; SELECT snowflake_id(); ROLLBACK TO s",
                "COMMIT",
            ),
            (
                "SELECT snowflake_nextval()",
                "SELECT pg_terminate_backend(pg_backend_pid())",
            ),
        ] {
            let before: i64 = db.one(INSERT);
            writer.run(&format!("SELECT pg_sleep(0.005); BEGIN; {take}"));
            let held: i64 = writer.one("SELECT snowflake_currval()");
            let later: i64 = db.one(INSERT);
            assert!((before + 1..=held).contains(&settled(&mut app)), "{take}");
            assert_eq!(db.text(LAG), format!("t|{pid}|"));
            let _ = writer.batch_execute(end);
            app.wait_until(&format!("SELECT snowflake_settled() > {}", later.max(held)));
            assert_eq!(db.text(LAG), "f||");
        }
    }
}

#[test]
fn a_transaction_that_goes_on_with_a_run_is_seen_too() {
    let server = start(Server::builder());
    let mut db = server.connect();
    db.run(
        "DO $$ BEGIN FOR n IN 1..3000 LOOP
             PERFORM snowflake_nextval() FROM generate_series(1, 50);
             ASSERT (SELECT n % 100 <> 0 OR settled_pid = pg_backend_pid() FROM snowflake_status WHERE n % 100 = 0) IS NOT FALSE;
             COMMIT;
         END LOOP; END $$",
    );
    // A procedure's transactions are settled one by one.
    db.run(
        "DO $$ DECLARE taken bigint; BEGIN FOR n IN 1..3 LOOP
             INSERT INTO outbox DEFAULT VALUES RETURNING id INTO taken;
             PERFORM pg_sleep(0.005);
             ASSERT (SELECT snowflake_settled()) <= taken;
             COMMIT;
             ASSERT (SELECT snowflake_settled()) > taken;
         END LOOP; END $$",
    );
}

#[test]
fn a_commit_after_the_snapshot_still_counts_as_open() {
    let server = start(Server::builder());
    let (mut db, mut writer, mut reader) = (server.connect(), server.connect(), server.connect());
    for prepares in [false, true] {
        let before: i64 = db.one(INSERT);
        writer.run("SELECT pg_sleep(0.005); BEGIN");
        let held: i64 = writer.one(INSERT);
        db.run(INSERT);
        if prepares {
            writer.run("PREPARE TRANSACTION 'p'");
        }
        reader.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
        writer.run(if prepares {
            "COMMIT PREPARED 'p'"
        } else {
            "COMMIT"
        });
        assert!((before + 1..=held).contains(&settled(&mut reader)));

        // Once that commit is forgotten, there is no telling.
        db.run("DO $$ BEGIN FOR n IN 1..1100 LOOP INSERT INTO outbox DEFAULT VALUES; COMMIT; END LOOP; END $$");
        assert_eq!(settled(&mut reader), 0);
        reader.run("COMMIT");
        assert!(settled(&mut reader) > held);
    }
}

#[test]
fn a_long_transaction_that_took_no_id_is_no_reason_to_doubt_the_history() {
    let server = start(Server::builder());
    let (mut db, mut idle) = (server.connect(), server.connect());
    idle.run("BEGIN; INSERT INTO outbox VALUES (1)");
    db.run("DO $$ BEGIN FOR n IN 1..1100 LOOP INSERT INTO outbox DEFAULT VALUES; COMMIT; END LOOP; END $$");
    assert!(settled(&mut db) > db.one("SELECT max(id) FROM outbox"));
}

#[test]
fn a_prepared_transaction_holds_the_bound_back_through_a_crash() {
    let mut server = start(Server::builder());
    let mut db = server.connect();
    let before: i64 = db.one(INSERT);
    db.run("BEGIN; INSERT INTO outbox VALUES (1); PREPARE TRANSACTION 'took none'");
    assert!(settled(&mut db) > before);
    db.run("COMMIT PREPARED 'took none'");
    db.run("BEGIN");
    let held: i64 = db.one(INSERT);
    db.run("PREPARE TRANSACTION 'order 1'");
    for crashes in [false, true] {
        if crashes {
            server.crash();
            server.start();
            db = server.connect();
        }
        db.run(INSERT);
        assert!((before + 1..=held).contains(&settled(&mut db)));
        assert_eq!(db.text(LAG), "t||order 1");
    }

    let mut reader = server.connect();
    reader.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
    db.run("COMMIT PREPARED 'order 1'");
    assert!(settled(&mut reader) <= held);
    assert!(settled(&mut db) > held);
}

#[test]
fn what_a_standby_was_asked_does_not_hide_its_source_s_prepared_transaction() {
    for call in ["TABLE snowflake_status", "SELECT snowflake_nextval()"] {
        let mut primary = start(Server::builder());
        let mut standby = primary.standby();
        standby.start();
        _ = standby.connect().batch_execute(call);
        let mut db = primary.connect();
        db.run("BEGIN");
        let held: i64 = db.one(INSERT);
        db.run("PREPARE TRANSACTION 'order 1'");
        standby.catch_up_with(&primary);
        primary.stop();
        standby.promote();

        let (mut db, mut reader) = (standby.connect(), standby.connect());
        db.run(INSERT);
        reader.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
        db.run("COMMIT PREPARED 'order 1'");
        assert!(settled(&mut reader) <= held, "{call}");
        assert!(settled(&mut db) > held);
    }
}

#[test]
fn a_statement_has_one_value_at_every_call_and_a_cursor_keeps_it() {
    let server = start(Server::builder());
    let mut db = server.connect();
    db.run("CREATE FUNCTION wrapped() RETURNS bigint STABLE LANGUAGE plpgsql AS 'BEGIN RETURN snowflake_settled(); END'");
    let load = harness::Load::start([server.connect()]);
    let calls = "SELECT unnest(ARRAY[snowflake_settled(), wrapped(), (SELECT snowflake_settled() WHERE n > 0)]) AS bound
                 FROM generate_series(1, 10) n, pg_sleep(0.003 + 0 * n)";
    assert_eq!(
        db.one::<i64>(&format!(
            "SELECT count(DISTINCT bound) FROM ({calls}) calls"
        )),
        1
    );

    db.run(&format!("BEGIN; DECLARE c CURSOR FOR {calls}"));
    let first: i64 = db.one("FETCH c");
    db.wait_until(&format!("SELECT wrapped() > {first}"));
    assert_eq!(db.column::<i64>("FETCH ALL c"), [first; 29]);
    load.finish();

    db.run("SET enable_seqscan = off");
    let plan =
        db.text("EXPLAIN SELECT FROM outbox WHERE id > 5 AND id < snowflake_settled() ORDER BY id");
    assert!(
        plan.contains("Index Cond: ((id > 5) AND (id < snowflake_settled()))"),
        "{plan}"
    );
}

#[test]
fn no_id_appears_below_an_earlier_answer_after_a_clock_step_a_crash_or_a_power_cut() {
    let mut server = start(Server::builder().fake_clock(0).watched_disk());
    let faults: [fn(&mut Server); 3] = [
        |_| {},
        |server| {
            server.crash();
            server.start();
        },
        |server| {
            server.cut_power();
            server.start();
        },
    ];
    for (hours, fault) in (1..).zip(faults) {
        server.set_clock(3600 * hours);
        let mut db = server.connect();
        let last: i64 = db.one(INSERT);
        // The answer is then well above the last ID.
        let answer: i64 = db.one("SELECT snowflake_settled() FROM pg_sleep(0.5)");
        assert!(answer > last);
        server.set_clock(0);
        fault(&mut server);
        assert!(server.connect().id() >= answer);
    }
}

#[test]
fn with_nothing_open_the_bound_is_near_the_clock_or_above_every_id() {
    let mut server = start(Server::builder());
    assert_eq!(settled(&mut server.connect()), 0);
    let mut db = server.connect();
    db.run(INSERT);
    let near =
        "SELECT snowflake_timestamp(snowflake_settled()) > statement_timestamp() - interval '3 ms'";
    harness::wait_until("an answer soon after an ID", || db.id() > 0 && db.one(near));
    let last: i64 = db.one(INSERT);
    server.restart();
    assert!(settled(&mut server.connect()) > last);
}

#[test]
fn a_poller_among_slow_and_quick_writers_sees_each_row_once() {
    let server = start(Server::builder());
    let mut poller = server.connect_with("user=app");
    let mut seen = vec![0];
    let mut poll = |seen: &mut Vec<i64>| {
        // The pause comes after the snapshot and before the call.
        let last = seen[seen.len() - 1];
        seen.extend(poller.column::<i64>(&format!(
            "SELECT id FROM outbox WHERE id > {last} AND id < (SELECT snowflake_settled() FROM pg_sleep(0.004)) ORDER BY id"
        )));
    };
    thread::scope(|scope| {
        let write = |seed: u64| {
            let (mut db, mut random) = (server.connect(), fastrand::Rng::with_seed(seed));
            scope.spawn(move || {
                for _ in 0..150 {
                    db.run(&format!(
                        "{INSERT}; SELECT pg_sleep(0.00{})",
                        random.u32(..10)
                    ));
                }
            })
        };
        let writers: Vec<_> = (0..4).map(write).collect();
        while !writers.iter().all(|writer| writer.is_finished()) {
            poll(&mut seen);
        }
    });
    poll(&mut seen);
    assert_eq!(
        seen[1..],
        server
            .connect()
            .column::<i64>("SELECT id FROM outbox ORDER BY id")
    );
}

#[test]
fn a_standby_refuses_until_it_is_promoted() {
    let primary = start(Server::builder());
    let last: i64 = primary.connect().one(INSERT);
    let mut standby = primary.standby();
    standby.start();
    let mut db = standby.connect();
    db.refuses("SELECT snowflake_settled()", "55000", "standby");
    standby.promote();
    assert!(settled(&mut db) > last);
}

#[test]
fn the_manual_s_outbox_refuses_a_row_that_the_poller_could_miss() {
    let server = Server::builder().start();
    let mut db = server.connect();
    let fetched = db.id();
    run_page(&server, "docs/polling.md");
    db.run("CREATE ROLE app; GRANT ALL ON outbox TO app; SET ROLE app");
    assert!(settled(&mut db) > fetched);

    let store = format!("INSERT INTO outbox VALUES ({fetched})");
    for sql in [
        store.clone(),
        format!("SELECT snowflake_id(); {store}"),
        format!("UPDATE outbox SET id = {fetched}"),
    ] {
        db.refuses(&sql, "23514", &format!("ID {fetched} in \"outbox\""));
    }

    db.run(
        "BEGIN; SAVEPOINT s; SELECT snowflake_id(); ROLLBACK TO s;
         INSERT INTO outbox VALUES (snowflake_currval()), (snowflake_nextval(1, 3)), (DEFAULT); COMMIT",
    );
    db.run("UPDATE outbox SET id = id, event = '1'");
    db.run("RESET ROLE; COPY outbox (event) FROM PROGRAM 'seq 1000'");
    assert_eq!(db.text("SELECT count(*) FROM outbox"), "1004");
}

#[test]
fn the_guard_serves_any_column_and_partitions_and_names_a_wrong_use() {
    let server = Server::builder().start();
    let mut db = server.connect();
    db.run(
        r#"CREATE DOMAIN key AS bigint;
           CREATE TABLE t (note text, "Event ID" key DEFAULT snowflake_id()) PARTITION BY LIST (note);
           CREATE TABLE part ("Event ID" key, note text); ALTER TABLE t ATTACH PARTITION part DEFAULT"#,
    );
    let guard = |when: &str, each: &str, arguments: &str| {
        format!(
            "CREATE TRIGGER guard {when} ON t FOR EACH {each} EXECUTE FUNCTION snowflake_guard_outbox({arguments});
             INSERT INTO t DEFAULT VALUES; DELETE FROM t"
        )
    };
    for (when, each, arguments, sqlstate) in [
        ("AFTER INSERT", "ROW", "", "42703"),
        ("AFTER INSERT", "ROW", "note", "42703"),
        ("AFTER INSERT", "ROW", "ctid", "42703"),
        ("AFTER INSERT", "ROW", "'Event ID', note", "39P01"),
        ("BEFORE INSERT", "ROW", "'Event ID'", "39P01"),
        ("AFTER DELETE", "ROW", "'Event ID'", "39P01"),
        ("AFTER INSERT", "STATEMENT", "'Event ID'", "39P01"),
    ] {
        db.refuses(&guard(when, each, arguments), sqlstate, "guard");
    }
    db.refuses("SELECT snowflake_guard_outbox()", "39P01", "guard");

    db.run(&guard("AFTER INSERT", "ROW", "'Event ID'"));
    db.refuses("INSERT INTO t VALUES ('', 5)", "23514", "ID 5");
    db.refuses("INSERT INTO t VALUES ('', NULL)", "23514", "no ID");
}
