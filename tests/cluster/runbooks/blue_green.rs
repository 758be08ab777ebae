//! `docs/blue-green.md`.

use std::thread;

use harness::Server;

use super::runbook::{Runbook, blocks, create_tools};
use super::shop::{self, Contents};
use super::writer::Writer;

const PAGE: &str = "docs/blue-green.md";

/// Sequences that the conversion leaves, one of them set but not used, and a view whose rows are not replicated.
const MORE: &str = "ALTER TABLE orders ADD invoice_number serial UNIQUE;
    CREATE SEQUENCE \"Receipts\"; SELECT setval('\"Receipts\"', 500, false);
    CREATE MATERIALIZED VIEW catalogue AS SELECT name FROM products";

/// What logical replication cannot carry, what the runbook says of it, and its cure.
const OBSTACLES: [(&str, &str, &str); 3] = [
    (
        "CREATE TABLE visits (page text)",
        "REPLICA IDENTITY FULL: public.visits",
        "DROP TABLE visits",
    ),
    (
        "CREATE UNLOGGED TABLE carts (id int PRIMARY KEY)",
        "unlogged tables: public.carts",
        "DROP TABLE carts",
    ),
    (
        "SELECT lo_create(7)",
        "large objects",
        "SELECT lo_unlink(7)",
    ),
];

/// Runs the step that stops the writes, while green cannot apply blue's last transaction.
fn stop_with_a_late_commit(runbook: &Runbook, stop: &str, blue: &Server, green: &Server) {
    let (mut late, mut hindrance) = (blue.connect_with("user=app"), green.connect());
    late.run("BEGIN; UPDATE products SET name = name");
    hindrance.run("BEGIN; SELECT FROM products FOR SHARE");
    let is_running =
        |condition: &str| format!("SELECT EXISTS (SELECT FROM pg_stat_activity WHERE {condition})");
    thread::scope(|scope| {
        // These connections must close if a wait fails, or the step would never end.
        let (mut late, mut hindrance, mut db) = (late, hindrance, blue.connect());
        let step = scope.spawn(|| runbook.run(stop));
        db.wait_until(&is_running(
            "query LIKE 'CALL cutover.drain%' AND wait_event = 'relation'",
        ));
        late.run("COMMIT");
        green
            .connect()
            .wait_until(&is_running("wait_event = 'transactionid'"));
        db.wait_until(&is_running(
            "query LIKE 'CALL cutover.drain%' AND wait_event = 'PgSleep'",
        ));
        assert!(!step.is_finished());
        hindrance.run("COMMIT");
    });
}

#[test]
fn a_move_and_the_way_back_under_writes_keep_every_committed_row_once() {
    let [replicate, wait, stop, compare, open, clean_up] = blocks(PAGE, "sql manual");
    let [_, copy_schema] = blocks(PAGE, "sh");
    let blue = shop::server(1).fake_clock(3600).start();
    let green = shop::server(1).bare();
    let green = green.set("timezone", "Asia/Tokyo").start();
    shop::create(&blue, "shop", MORE);
    shop::create_owner(&green);
    let between = |from, to| {
        let runbook = Runbook::on(&blue).with_server("blue", from);
        runbook.with_server("green", to)
    };
    let (there, back) = (between(&blue, &green), between(&green, &blue));
    let writer = Writer::start(&blue, "shop");

    create_tools(&blue);
    there.run_shell(&copy_schema);
    there.refuses(&replicate, "both servers have node number 1");
    green.reconfigure("snowid.node_id", 2);
    for (obstacle, reason, cure) in OBSTACLES {
        blue.connect().run(obstacle);
        there.refuses(&replicate, reason);
        blue.connect().run(cure);
    }
    there.run(&replicate);
    writer.add(&green);
    there.run(&wait);
    assert_eq!(green.connect().text("SELECT count(*) FROM catalogue"), "2");
    writer.wait_for_commits(0);
    assert_eq!(writer.refusals(), 0);

    blue.connect()
        .run("CREATE TABLE latecomer (id int PRIMARY KEY)");
    there.refuses(&stop, "not published: public.latecomer");
    blue.connect().run("DROP TABLE latecomer");
    stop_with_a_late_commit(&there, &stop, &blue, &green);
    writer.wait_for_refusals();
    let mut past_the_fence = green.connect();
    past_the_fence.run("SET session_replication_role = replica");
    past_the_fence.run("UPDATE products SET name = upper(name)");
    there.refuses(&compare, "these tables differ: public.products");
    past_the_fence.run("UPDATE products SET name = lower(name)");
    there.run(&compare);
    let last_of_blue = blue.connect().id();
    there.run(&open);
    writer.wait_for_commits(1);
    let first_of_green = "SELECT min(id) FROM orders WHERE snowflake_node(id) = 2";
    assert!(green.connect().one::<i64>(first_of_green) > last_of_blue);
    assert_eq!(
        green.connect().text("SELECT nextval('\"Receipts\"')"),
        "500"
    );

    // An operator who leaves out steps 4 and 5 loses nothing.
    back.run(&open);
    writer.wait_for_commits(0);
    back.run(&clean_up);
    writer.wait_for_commits(0);
    let committed = writer.finish();
    Contents::of(&[&blue]).assert_is([committed]);
    for server in [&blue, &green] {
        let slots = "SELECT slot_name FROM pg_replication_slots";
        assert_eq!(server.connect().text(slots), "");
    }
}
