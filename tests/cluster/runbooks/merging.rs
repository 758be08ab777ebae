//! `docs/merging.md`.

use harness::Server;

use super::runbook::{Runbook, blocks, create_tools};
use super::shop::{self, Contents};
use super::writer::Writer;

const PAGE: &str = "docs/merging.md";

/// A reference within a table, a chain of references, one with no foreign key, and a trigger that a change of keys must not fire.
const MORE: &str = r#"
ALTER TABLE customers ADD referrer_id int REFERENCES customers CHECK (referrer_id < id);
UPDATE customers SET referrer_id = nullif(id / 2, 0);
CREATE TABLE "Profiles" ("customerId" int PRIMARY KEY REFERENCES customers, name text);
INSERT INTO "Profiles" SELECT id, name FROM customers;
CREATE TABLE avatars (profile_id int PRIMARY KEY REFERENCES "Profiles", name text);
INSERT INTO avatars TABLE "Profiles";
CREATE TABLE audit_log (id serial PRIMARY KEY, order_id bigint, label text);
INSERT INTO audit_log (order_id, label) SELECT id, label FROM orders;
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.name := ''touched''; RETURN NEW; END';
CREATE TRIGGER touch BEFORE UPDATE ON avatars FOR EACH ROW EXECUTE FUNCTION touch();"#;

/// What the references in `MORE` lead to, by name.
fn references(server: &Server) -> Vec<String> {
    server.connect().column(
        r#"SELECT concat_ws('|', c.name, referrer.name, p.name, a.name) FROM customers c
           LEFT JOIN customers referrer ON referrer.id = c.referrer_id
           JOIN "Profiles" p ON "customerId" = c.id JOIN avatars a ON profile_id = c.id ORDER BY 1"#,
    )
}

#[test]
fn a_merge_under_writes_moves_old_keys_apart_and_keeps_every_committed_row_once() {
    let [
        tools,
        add_columns,
        check,
        move_keys,
        resume,
        replicate,
        stop,
        compare,
        finish,
    ] = blocks(PAGE, "sql manual");
    let east = shop::server(1).start();
    let west = shop::server(2).fake_clock(3600).start();
    for (server, region) in [(&east, "east"), (&west, "west")] {
        shop::create(server, region, MORE);
        create_tools(server);
        Runbook::on(server).with("shared", "{products}").run(&tools);
    }
    let references_before = [references(&east), references(&west)].concat();
    let runbook = (Runbook::on(&west).with_server("east", &east))
        .with_server("west", &west)
        .with("offset", 2_400_000_000_i64)
        .with("shared", "{products}");
    let in_east = Writer::start(&east, "east");
    let in_west = Writer::start(&west, "west");

    runbook.run(&add_columns);
    (runbook.with("offset", 200)).refuses(&check, "not above the serial keys");
    (runbook.with("offset", 1_i64 << 40)).refuses(&check, "look like IDs");
    (runbook.with("shared", "{products, avatars}")).refuses(&check, "shared tables differ");
    runbook.refuses(&replicate, "keys that have not been moved");
    runbook.run(&check);
    runbook.run(&move_keys);
    runbook.run(&move_keys);
    in_west.wait_for_refusals();
    runbook.run(&resume);
    in_west.wait_for_commits(0);

    // A value that both regions have holds the copy up until east's is changed.
    let mut db = east.connect();
    db.run("INSERT INTO customers (name) VALUES ('west 1')");
    std::thread::scope(|scope| {
        scope.spawn(|| runbook.run(&replicate));
        harness::wait_until("the conflict", || east.log().contains("duplicate key"));
        db.run("DELETE FROM customers WHERE name = 'west 1'");
    });
    in_west.wait_for_commits(0);
    runbook.run(&stop);
    in_west.wait_for_refusals();
    db.run("UPDATE audit_log SET label = 'lost' WHERE label = 'west 1'");
    runbook.refuses(&compare, "east lacks rows of public.audit_log");
    db.run("UPDATE audit_log SET label = 'west 1' WHERE label = 'lost'");
    runbook.run(&compare);
    let last_of_west = west.connect().id();
    runbook.run(&finish);
    assert!(db.id() > last_of_west);

    in_west.add(&east);
    in_west.wait_for_commits(1);
    in_east.wait_for_commits(0);
    assert_eq!(in_east.refusals(), 0);
    let committed = [in_east.finish(), in_west.finish()];
    Contents::of(&[&east]).assert_is(committed);
    assert_eq!(references(&east), references_before);
    let audited = "SELECT count(*), count(*) FILTER (WHERE a.label <> o.label)
        FROM audit_log a LEFT JOIN orders o ON o.id = order_id";
    assert_eq!(db.text(audited), "600|0");
    let fives = "SELECT id, snowflake_timestamp(id) FROM customers WHERE name IN ('east 5', 'west 5') ORDER BY 1";
    assert_eq!(db.text(fives), "5|\n2400000005|");
}
