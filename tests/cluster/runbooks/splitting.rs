//! `docs/splitting.md`.

use harness::Server;

use super::runbook::{Runbook, blocks, create_tools};
use super::shop::{self, Contents};
use super::writer::Writer;

const PAGE: &str = "docs/splitting.md";

/// Each change that makes a split unsafe, what the check says of it, and its cure.
const OBSTACLES: [(&str, &str, &str); 4] = [
    (
        "CREATE TABLE outbox ()",
        "not in sharding.tables: public.outbox",
        "DROP TABLE outbox",
    ),
    (
        "ALTER TABLE products ADD number serial",
        "still use a sequence: public.products",
        "ALTER TABLE products DROP number",
    ),
    (
        "CREATE UNLOGGED TABLE carts (); INSERT INTO sharding.tables VALUES ('carts')",
        "unlogged tables: public.carts",
        "DELETE FROM sharding.tables WHERE id = 'carts'::regclass; DROP TABLE carts",
    ),
    (
        "ALTER TABLE customers ADD referrer bigint REFERENCES customers",
        "another shard: customers_referrer_fkey",
        "ALTER TABLE customers DROP referrer",
    ),
];

#[test]
fn a_split_under_writes_leaves_every_committed_row_on_one_shard() {
    let [describe, check, prepare, stop, call_off, open, delete] = blocks(PAGE, "sql manual");
    let [_, base_backup] = blocks(PAGE, "sh");
    let old = Server::builder().start();
    let mut new = Server::builder().create();
    std::fs::remove_dir_all(new.data_dir()).unwrap();
    let negative_key = "INSERT INTO customers VALUES (-1, 'guest')";
    shop::create(&old, "shop", negative_key);
    let odd = Vec::from_iter((1..48).step_by(2).map(|bucket: i32| bucket.to_string()));
    let runbook = (Runbook::on(&old).with_server("old", &old))
        .with_server("new", &new)
        .with("node", 2)
        .with("moved", odd.join(","));

    create_tools(&old);
    runbook.run(&describe);
    for (obstacle, reason, cure) in OBSTACLES {
        old.connect().run(obstacle);
        runbook.refuses(&check, reason);
        old.connect().run(cure);
    }
    let writer = Writer::start(&old, "shop");
    runbook.run(&check);
    (runbook.with("pgdata", new.data_dir().display())).run_shell(&base_backup);
    new.start();
    writer.add(&new);
    runbook.with("node", 1).refuses(&prepare, "node number 1");
    runbook.run(&prepare);
    runbook.refuses(&open, "step 4 has not reached");
    assert_eq!(writer.refusals(), 0);

    runbook.run(&stop);
    writer.wait_for_refusals();
    runbook.run(&call_off);
    let moved_row = "UPDATE customers SET name = name WHERE id = 1";
    old.connect().run(moved_row);
    runbook.run(&stop);
    old.connect()
        .refuses(moved_row, "25006", "belongs on another shard");
    runbook.refuses(&delete, "read-only transaction");
    writer.wait_for_commits(0);

    // Halfway through the next step, the new server still has the old one's guards.
    new.promote();
    let staying_row = "UPDATE customers SET name = name WHERE id = 2";
    assert_eq!(new.connect().error(staying_row).code().code(), "25006");
    runbook.run(&open);
    writer.wait_for_commits(1);
    new.connect()
        .refuses(staying_row, "25006", "belongs on another shard");
    runbook.run(&delete);
    writer.wait_for_commits(0);
    writer.wait_for_commits(1);

    let committed = writer.finish();
    Contents::of(&[&old, &new]).assert_is([committed]);
    for (shard, remainder, makers) in [(&old, "0", "1"), (&new, "1", "2")] {
        let mut db = shard.connect();
        let remainders = "SELECT DISTINCT abs(id % 2) FROM customers";
        assert_eq!(db.text(remainders), remainder);
        let last_maker = "SELECT snowflake_node(max(id)) FROM orders";
        assert_eq!(db.text(last_maker), makers);
        assert_eq!(db.text("SELECT count(*) FROM products"), "2");
        assert_eq!(db.text("SELECT slot_name FROM pg_replication_slots"), "");
    }
}
