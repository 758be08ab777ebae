//! What a conversion waits for, and that nobody waits for it meanwhile.

use harness::Server;

use super::shop::{
    IS_PAUSING, KEY, assert_mentions, convert, convert_until, finish, part, server, shop,
    start_psql,
};

#[test]
fn no_queue_forms_behind_a_long_transaction() {
    let server = server();
    let undo = format!("{KEY}, undo => true");
    for (name, phase, arguments) in [
        ("start", "copy", KEY),
        ("undo", "swap", &undo),
        ("swap", "swap", KEY),
    ] {
        let mut db = shop(&server, name);
        let mut long = server.connect_with(&format!("dbname={name}"));
        convert_until(&mut db, phase);
        long.run("BEGIN; LOCK orders IN ACCESS SHARE MODE");
        let psql = start_psql(&server, name, arguments);
        db.wait_until(IS_PAUSING);
        // Behind a request that waited for good, these would too.
        db.run("SET lock_timeout = '1min'");
        for _ in 0..50 {
            db.run("UPDATE orders SET amount = amount + 1 WHERE id = 1; SELECT pg_sleep(0.002)");
        }
        // These take no lock that the swap's first one keeps out.
        db.run("GRANT SELECT ON orders TO pg_monitor; CREATE VIEW late AS SELECT amount FROM orders WHERE id = 1");
        long.run("COMMIT");
        finish(psql);
        let row = db.text("SELECT pg_typeof(id), (TABLE late), has_table_privilege('pg_monitor', 'orders', 'SELECT') FROM orders LIMIT 1");
        assert_eq!(
            row,
            if name == "undo" {
                "integer|50|t"
            } else {
                "bigint|50|t"
            }
        );
    }
}

#[test]
fn an_autovacuum_that_would_run_for_hours_gives_way() {
    let server = Server::builder()
        .set("autovacuum_naptime", 1)
        .set("deadlock_timeout", "200ms")
        .start();
    server.connect().run("CREATE ROLE keeper LOGIN");
    let mut db = shop(&server, "shop");
    db.run(
        "ALTER TABLE orders SET (autovacuum_vacuum_cost_delay = 100, autovacuum_vacuum_cost_limit = 1),
           ADD filler text DEFAULT '', ALTER filler SET STORAGE PLAIN;
         UPDATE orders SET filler = repeat('x', 7000)",
    );
    let mut admin = server.connect_with("dbname=shop");
    admin.wait_until(
        "SELECT count(*) > 0 FROM pg_stat_progress_vacuum WHERE relid = 'orders'::regclass",
    );
    convert(&mut db, KEY);
    assert_mentions(&server.log(), &["canceling autovacuum task"]);
}

#[test]
fn the_swap_waits_for_a_snapshot_that_would_see_an_old_copy() {
    let server = server();
    let mut db = shop(&server, "shop");
    let [mut reader, mut writer] = [(); 2].map(|()| server.connect_with("dbname=shop"));
    reader.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
    writer.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
    convert_until(&mut db, "swap");
    let mut psql = start_psql(&server, "shop", KEY);
    harness::wait_until("the swap", || {
        psql.try_wait().unwrap().is_some() || db.one(IS_PAUSING)
    });
    // The copy has no row in this snapshot, and the write still goes through.
    writer.run("UPDATE orders SET amount = 1 WHERE id = 1");
    // A PostgreSQL 15 with assertions aborts when any deferred trigger catches an error at COMMIT.
    if db.text("SHOW debug_assertions") == "on" {
        writer.run("SET CONSTRAINTS ALL IMMEDIATE");
    }
    writer.run("COMMIT");
    assert_eq!(
        reader.text("SELECT count(id), sum(amount) FROM orders; COMMIT"),
        "2000|0"
    );
    finish(psql);
    assert_eq!(
        db.text("SELECT pg_typeof(min(id)), count(id), sum(amount) FROM orders"),
        "bigint|2000|1"
    );
}

#[test]
fn no_lock_is_taken_while_writers_outrun_the_replay() {
    let server = server();
    let mut db = shop(&server, "shop");
    // Each replay stands in for writers, and changes every row again.
    db.run(
        "CREATE FUNCTION outrun() RETURNS trigger LANGUAGE plpgsql AS
           'BEGIN UPDATE public.orders SET amount = amount + 1; RETURN NULL; END'",
    );
    convert_until(&mut db, "swap");
    let [copy, log, trigger] = ["copy", "log", "apply"].map(|name| part(&mut db, "orders", name));
    db.run(&format!(
        "ALTER TABLE {log} DISABLE TRIGGER {trigger}; UPDATE orders SET amount = 1;
         CREATE TRIGGER outrun AFTER INSERT ON {copy} EXECUTE FUNCTION outrun()"
    ));
    let psql = start_psql(&server, "shop", &format!("{KEY}, batch_time => '1 ms'"));
    harness::wait_until("the warning", || {
        server.log().contains("faster than the replay follows")
    });
    assert_eq!(
        db.text(&format!(
            "SELECT tgenabled FROM pg_trigger WHERE tgname = '{trigger}'"
        )),
        "D"
    );
    db.run(&format!("DROP TRIGGER outrun ON {copy}"));
    assert_mentions(
        &finish(psql),
        &["WARNING:  writers change table public.orders faster"],
    );
    assert_eq!(
        db.text("SELECT pg_typeof(min(id)), count(*), count(DISTINCT amount) FROM orders"),
        "bigint|2000|1"
    );
}

#[test]
fn a_long_transaction_makes_the_swap_read_no_replayed_entry_and_miss_no_late_one() {
    let server = server();
    let mut db = shop(&server, "shop");
    let [mut idle, mut late] = [(); 2].map(|()| server.connect_with("dbname=shop"));
    idle.run("BEGIN; SELECT pg_current_xact_id()");
    late.run("BEGIN; SELECT pg_current_xact_id()");
    convert_until(&mut db, "swap");
    let [log, trigger] = ["log", "apply"].map(|name| part(&mut db, "orders", name));
    let only_log = format!("ALTER TABLE {log} DISABLE TRIGGER {trigger}");
    db.run(&format!("{only_log}; UPDATE orders SET amount = 1"));
    convert_until(&mut db, "swap");
    db.run(&only_log);
    late.run("UPDATE orders SET amount = 2 WHERE id = 1; COMMIT");
    let index = db.text(&format!("SELECT '{log}_xact'::regclass::oid"));
    late.run(&format!(
        "CREATE FUNCTION watch() RETURNS event_trigger LANGUAGE plpgsql AS
           'BEGIN ASSERT pg_stat_get_xact_tuples_returned({index}) < 100, ''read old entries''; END';
         CREATE EVENT TRIGGER watch ON ddl_command_start EXECUTE FUNCTION watch()"
    ));
    finish(start_psql(&server, "shop", KEY));
    assert_eq!(
        db.text("SELECT pg_typeof(min(id)), count(*), sum(amount) FROM orders"),
        "bigint|2000|2001"
    );
}
