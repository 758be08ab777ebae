//! Standbys and subscribers.

use harness::Server;

use super::shop::{
    IS_PAUSING, KEY, assert_mentions, convert, convert_until, finish, plan, server, shop,
    start_psql, statements,
};

#[test]
fn the_copy_waits_while_a_standby_lags() {
    let server = server();
    let mut db = shop(&server, "shop");
    let mut standby = server.standby();
    standby.start();
    standby.catch_up_with(&server);
    let mut admin = server.connect();
    admin.wait_until("SELECT count(replay_lsn) = 1 FROM pg_stat_replication");
    let error = db.refuses(&plan(KEY), "42501", "standbys");
    assert_mentions(
        error.hint().unwrap(),
        &["GRANT pg_read_all_stats TO keeper"],
    );
    db.run(&plan(&format!("{KEY}, max_lag => NULL")));
    admin.run("GRANT pg_read_all_stats TO keeper");

    standby.connect().run("SELECT pg_wal_replay_pause()");
    standby
        .connect()
        .wait_until("SELECT pg_get_wal_replay_pause_state() = 'paused'");
    db.run("UPDATE notes SET tag = tag");
    let psql = start_psql(&server, "shop", &format!("{KEY}, max_lag => 100000"));
    db.wait_until(IS_PAUSING);
    assert_eq!(
        db.text(
            "SELECT coalesce(sum(pg_relation_size(oid)), 0) FROM pg_class WHERE relname ~ '_copy$'"
        ),
        "0"
    );
    standby.connect().run("SELECT pg_wal_replay_resume()");
    assert_mentions(&finish(psql), &["waiting for standbys: 'walreceiver' is "]);
}

#[test]
fn an_old_snapshot_on_a_standby_never_sees_an_old_copy() {
    let server = server();
    server.connect().run("GRANT pg_read_all_stats TO keeper");
    let [mut heard, mut unheard, mut pinned] =
        ["heard", "unheard", "pinned"].map(|name| shop(&server, name));
    let mut standby = server.standby();
    standby.write_setting("hot_standby_feedback", "on");
    standby.write_setting("wal_receiver_status_interval", 1);
    standby.write_setting("max_standby_streaming_delay", 0);
    standby.start();
    standby.catch_up_with(&server);
    let begin = |name: &str| {
        let mut old = standby.connect_with(&format!("dbname={name}"));
        old.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
        old
    };

    // With feedback, the swap waits for it.
    let mut old = begin("heard");
    heard.wait_until("SELECT count(backend_xmin) = 1 FROM pg_stat_replication");
    convert_until(&mut heard, "swap");
    let mut psql = start_psql(&server, "heard", KEY);
    harness::wait_until("the swap", || {
        psql.try_wait().unwrap().is_some() || heard.one(IS_PAUSING)
    });
    standby.catch_up_with(&server);
    assert_eq!(
        old.text("SELECT count(*), count(id) FROM orders; COMMIT"),
        "2000|2000"
    );
    finish(psql);

    // With none, the standby ends it, as it does for any cleanup on the primary.
    standby.reconfigure("hot_standby_feedback", "off");
    unheard.wait_until("SELECT count(backend_xmin) = 0 FROM pg_stat_replication");
    let mut old = begin("unheard");
    convert(&mut unheard, KEY);
    standby.catch_up_with(&server);
    assert!(old.simple_query("SELECT count(*) FROM orders").is_err());
    assert_mentions(&standby.log(), &["conflict with recovery"]);

    // A transaction with an ID and no snapshot holds that cleanup back, even from another database.
    let mut old = begin("pinned");
    unheard.run("BEGIN; SELECT pg_current_xact_id()");
    convert_until(&mut pinned, "swap");
    let mut psql = start_psql(&server, "pinned", KEY);
    harness::wait_until("the swap", || {
        psql.try_wait().unwrap().is_some() || pinned.one(IS_PAUSING)
    });
    unheard.run("COMMIT");
    finish(psql);
    standby.catch_up_with(&server);
    assert!(old.simple_query("SELECT count(*) FROM orders").is_err());
}

#[test]
fn a_subscriber_gets_no_row_twice_and_loses_none() {
    let publisher = Server::builder().set("wal_level", "logical").start();
    let subscriber = Server::builder().start();
    let (mut db, mut copy) = (publisher.connect(), subscriber.connect());
    db.run(
        "CREATE TABLE orders (id serial PRIMARY KEY, n int); CREATE TABLE items (order_id int REFERENCES orders);
         ALTER TABLE items REPLICA IDENTITY FULL; INSERT INTO orders (n) VALUES (1), (2); INSERT INTO items VALUES (1), (1), (2);
         CREATE PUBLICATION feed FOR TABLE orders, items",
    );
    copy.run(
        "CREATE TABLE orders (id bigint PRIMARY KEY, n int); CREATE TABLE items (order_id bigint)",
    );
    let source = publisher.conninfo("postgres").replace('\'', "");
    copy.run(&format!(
        "CREATE SUBSCRIPTION feed CONNECTION '{source}' PUBLICATION feed"
    ));
    copy.wait_until("SELECT bool_and(srsubstate = 'r') FROM pg_subscription_rel");
    db.refuses(
        "SELECT snowflake_online_plan('orders', 'id', accept => '{clients}')",
        "2BP01",
        "subscriber",
    );
    for statement in statements(&mut db, KEY) {
        db.run(&statement);
        db.run(
            "WITH new AS (INSERT INTO orders (n) VALUES (0) RETURNING id) INSERT INTO items TABLE new;
             DELETE FROM items WHERE ctid = (SELECT min(ctid) FROM items); UPDATE orders SET n = n + 1",
        );
    }
    copy.wait_until("SELECT max(n) = 5 FROM orders");
    let rows = "TABLE orders ORDER BY 1; TABLE items ORDER BY 1";
    assert_eq!(copy.text(rows), db.text(rows));

    copy.run("CREATE TABLE kinds (id serial PRIMARY KEY); ALTER TABLE orders ADD FOREIGN KEY (n) REFERENCES kinds NOT VALID");
    copy.refuses(&plan("'kinds', 'id'"), "0A000", "A subscription writes it");
}
