//! What may happen between two steps, and what the application and other roles see meanwhile.

use harness::output;

use super::shop::{
    KEY, assert_mentions, assert_same, blocking, convert, convert_until, finish, part, server,
    shop, start_psql, state, statements,
};

const WRITE: &str = "UPDATE items SET tag = tag + 1 WHERE tag IN (5, 6); DELETE FROM orders WHERE id = (SELECT max(id) FROM orders)";

#[test]
fn a_saved_plan_runs_anywhere_and_again() {
    let server = server();
    let mut db = shop(&server, "shop");
    let saved = statements(&mut db, KEY);
    let [copy, _, validate] = &saved[..] else {
        panic!("{saved:?}")
    };
    db.refuses(&format!("BEGIN; {copy}"), "25001", "transaction block");
    db.run("ROLLBACK");
    db.refuses(validate, "55000", "before the swap");
    db.refuses(&copy.replace("{\"*\"}", "{}"), "2BP01", "clients");
    db.run(copy);
    db.refuses(&blocking(KEY), "55000", "unfinished online conversion");

    // A migration tool begins again, and may be in another database than the plan was made in.
    let mut other = shop(&server, "other");
    for db in [&mut db, &mut other] {
        saved
            .iter()
            .chain(&saved)
            .for_each(|statement| db.run(statement));
        assert_eq!(statements(db, KEY), [""; 0]);
    }
    assert_same(&state(&server, "shop"), &state(&server, "other"));
}

#[test]
fn every_change_to_the_schema_goes_through_and_is_not_lost() {
    let server = server();
    // Each with whether it starts a table again.
    let changes = [
        ("CREATE INDEX late ON items (tag, order_id)", false),
        ("DROP INDEX late; CREATE UNIQUE INDEX late ON items (order_id, tag)", false),
        ("DROP INDEX late; INSERT INTO items SELECT * FROM items WHERE tag = 9", false),
        ("CREATE TABLE archive (LIKE orders INCLUDING ALL); ALTER TABLE archive ALTER id DROP DEFAULT; INSERT INTO archive VALUES (1, 1)", false),
        ("CREATE TABLE refunds (order_id int REFERENCES orders); INSERT INTO refunds VALUES (3)", false),
        ("CREATE VIEW late_view AS SELECT id FROM orders; GRANT SELECT ON order_items, notes TO PUBLIC;
          ALTER TABLE items ADD CHECK (order_id <> 0), SET (autovacuum_enabled = off)", false),
        ("ALTER TABLE notes RENAME TO remarks", false),
        ("ALTER TABLE items ALTER order_id DROP NOT NULL; INSERT INTO items VALUES (NULL, 1)", true),
        ("ALTER TABLE remarks ADD other int DEFAULT 9 REFERENCES orders", true),
        ("ALTER TABLE remarks DROP order_id; INSERT INTO remarks VALUES (1)", true),
        ("ALTER TABLE remarks RENAME other TO another; UPDATE remarks SET another = 8", true),
        ("ALTER TABLE remarks ALTER tag TYPE bigint USING -tag", true),
        ("TRUNCATE refunds; INSERT INTO refunds VALUES (4)", true),
        ("ALTER TABLE items DISABLE TRIGGER USER; UPDATE items SET tag = 0 WHERE tag = 100; ALTER TABLE items ENABLE TRIGGER USER", true),
        ("DROP TABLE refunds", true),
    ];
    let (mut db, mut expected) = (shop(&server, "online"), shop(&server, "blocking"));
    let copy = convert_until(&mut db, "copy");
    db.run(&copy);
    for (change, restarts) in changes {
        for db in [&mut db, &mut expected] {
            db.run(change);
            db.run(WRITE);
        }
        let result = server
            .psql(&copy)
            .env("PGDATABASE", "online")
            .output()
            .unwrap();
        let messages = String::from_utf8(result.stderr).unwrap();
        assert!(result.status.success(), "{change}: {messages}");
        assert_eq!(
            messages.contains("discarding the copy"),
            restarts,
            "{change}: {messages}"
        );
    }
    convert(&mut db, KEY);
    expected.run(&blocking(KEY));
    assert_same(&state(&server, "online"), &state(&server, "blocking"));
}

#[test]
fn partitions_that_come_and_go_meanwhile_start_only_what_they_concern() {
    let server = server();
    let mut dbs = ["online", "blocking"].map(|name| shop(&server, name));
    let partition = |n: i32| {
        format!(
            "CREATE TABLE logs_{n} PARTITION OF logs FOR VALUES IN ({n}); INSERT INTO logs VALUES ({n}, {n});"
        )
    };
    let first = "CREATE TABLE logs (order_id int REFERENCES orders, day int) PARTITION BY LIST (day);
                 CREATE TABLE logs_rest PARTITION OF logs DEFAULT; INSERT INTO logs VALUES (4, 4), (9, 9);";
    dbs.iter_mut()
        .for_each(|db| db.run(&[first.into(), partition(1), partition(2), partition(3)].concat()));
    convert_until(&mut dbs[0], "swap");
    let later = format!(
        "DROP TABLE logs_1; ALTER TABLE logs DETACH PARTITION logs_2; DELETE FROM logs WHERE day = 4; {}",
        partition(4)
    );
    dbs.iter_mut().for_each(|db| db.run(&later));
    let messages = finish(start_psql(&server, "online", KEY));
    assert_mentions(
        &messages,
        &[
            "discarding the copy of table public.logs_2",
            "discarding the copy of table public.logs_rest",
        ],
    );
    assert!(
        !messages.contains("copy of table public.logs_3"),
        "{messages}"
    );
    dbs[1].run(&blocking(KEY));
    assert_same(&state(&server, "online"), &state(&server, "blocking"));
}

#[test]
fn no_trigger_or_rule_fires_and_no_other_role_reads_a_copy() {
    let server = server();
    let mut db = shop(&server, "shop");
    let mut admin = server.connect_with("dbname=shop");
    admin.run("CREATE ROLE outsider LOGIN");
    db.run(
        "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''fired''; END';
         CREATE TRIGGER each_row BEFORE INSERT OR DELETE ON orders FOR EACH ROW EXECUTE FUNCTION fail();
         CREATE TRIGGER once AFTER INSERT OR UPDATE ON items EXECUTE FUNCTION fail();
         ALTER TABLE items ENABLE ALWAYS TRIGGER once;
         CREATE RULE frozen AS ON INSERT TO notes DO INSTEAD NOTHING;
         ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO outsider",
    );
    let swap = convert_until(&mut db, "swap");
    let [copy, log] = ["copy", "log"].map(|name| part(&mut db, "orders", name));
    let mut outsider = server.connect_with("dbname=shop user=outsider");
    assert_eq!(
        outsider.error(&format!("TRUNCATE {log}")).code().code(),
        "42501"
    );
    db.run("GRANT SELECT ON ALL TABLES IN SCHEMA public TO outsider; REVOKE ALL ON orders FROM outsider");
    assert_eq!(outsider.text(&format!("SELECT count(*) FROM {copy}")), "0");
    assert_eq!(
        db.error(&format!("DROP TABLE {log}")).code().code(),
        "2BP01"
    );

    // A replica's writes are logged too.
    admin.run("SET session_replication_role = replica; UPDATE orders SET amount = 5 WHERE id = 1");
    db.run(&swap);
    assert_eq!(db.text("SELECT amount FROM orders WHERE id = 1"), "5");
    assert_eq!(outsider.error("TABLE orders").code().code(), "42501");
    assert_eq!(db.error("DELETE FROM orders").message(), "fired");
}

#[test]
fn a_tables_code_runs_as_its_owner_when_a_superuser_converts() {
    let server = server();
    let mut db = shop(&server, "shop");
    db.run(
        "CREATE FUNCTION as_owner(bigint) RETURNS bigint IMMUTABLE LANGUAGE plpgsql AS
           'BEGIN IF current_user <> ''keeper'' THEN RAISE ''runs as %'', current_user; END IF; RETURN $1; END';
         CREATE INDEX ON orders (as_owner(tag)); ALTER TABLE items ADD CHECK (as_owner(tag) > 0);
         ALTER TABLE notes ADD same bigint GENERATED ALWAYS AS (as_owner(tag)) STORED",
    );
    let mut admin = server.connect_with("dbname=shop");
    for statement in statements(&mut admin, KEY) {
        admin.run(&statement);
        db.run(WRITE);
    }
    assert_eq!(
        db.text("SELECT pg_typeof(min(id)), count(*) FROM orders"),
        "bigint|1997"
    );
}

#[test]
fn a_mirror_follows_writes_in_any_order_and_under_any_settings() {
    let server = server();
    let mut db = shop(&server, "shop");
    db.run(
        "ALTER TABLE orders ADD UNIQUE (tag) DEFERRABLE, ADD at timestamptz DEFAULT '2024-02-03 04:05+06', ADD ratio float8 DEFAULT 0.1::float8 + 0.2;
         CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN UPDATE orders SET amount = amount + 1 WHERE id >= NEW.id; RETURN NULL; END';
         CREATE TRIGGER a_touch AFTER INSERT ON orders FOR EACH ROW EXECUTE FUNCTION touch()",
    );
    convert_until(&mut db, "swap");
    let [copy, log] = ["copy", "log"].map(|name| part(&mut db, "orders", name));
    for writes in [
        "UPDATE orders SET tag = 2001 - tag",
        "INSERT INTO orders (tag) VALUES (-1), (-2), (-3)",
        "SET CONSTRAINTS ALL IMMEDIATE; INSERT INTO orders (tag) VALUES (-4), (-5); UPDATE orders SET amount = 1",
        "UPDATE orders SET amount = 2; SET LOCAL timezone = 'Asia/Tokyo'; SET LOCAL datestyle = 'SQL, DMY';
         SET LOCAL extra_float_digits = -5; UPDATE orders SET amount = 3",
        "SAVEPOINT s; DELETE FROM orders; ROLLBACK TO s; DELETE FROM orders WHERE id < 5",
    ] {
        db.run(&format!("BEGIN; {writes}; COMMIT"));
        assert_eq!(db.text(&format!("SELECT count(*) FROM {log}")), "0", "{writes}");
        assert_eq!(db.text(&format!("TABLE {copy} ORDER BY id")), db.text("TABLE orders ORDER BY id"), "{writes}");
    }
}

#[test]
fn a_copy_that_has_lost_a_row_is_never_swapped_in() {
    let server = server();
    let mut db = shop(&server, "shop");
    convert_until(&mut db, "swap");
    let copy = part(&mut db, "orders", "copy");
    db.run(&format!(
        "DELETE FROM {copy} WHERE id < 3; UPDATE orders SET amount = 1 WHERE id = 1"
    ));
    assert_mentions(
        &finish(start_psql(&server, "shop", KEY)),
        &["discarding the copy of table public.orders"],
    );
    assert_eq!(
        db.text("SELECT count(*), sum(amount) FROM orders"),
        "2000|1"
    );
}

#[test]
fn the_swap_reads_no_table() {
    let server = server();
    let mut db = shop(&server, "shop");
    db.run("ALTER TABLE items ADD CHECK (order_id <> 0)");
    let swap = convert_until(&mut db, "swap");
    let scans = |sql: &str| {
        let mut psql = server.psql(&format!("SET client_min_messages = debug1; {sql}"));
        let result = psql.env("PGDATABASE", "shop").output().unwrap();
        let messages = String::from_utf8(result.stderr).unwrap();
        assert!(result.status.success(), "{messages}");
        [
            "verifying table",
            "validating foreign key",
            "building index",
            "rewriting table",
        ]
        .map(|scan| messages.matches(scan).count())
    };
    assert_eq!(scans(&swap), [0; 4]);
    assert_eq!(
        db.text("SELECT count(*) FROM pg_constraint WHERE NOT convalidated"),
        "3"
    );
    assert_eq!(
        scans(&format!("{} \\gexec", super::shop::plan(KEY))),
        [1, 2, 0, 0]
    );
}

#[test]
fn a_dump_from_the_middle_restores_and_converts() {
    let server = server();
    let mut db = shop(&server, "shop");
    convert_until(&mut db, "swap");
    let dump = output(server.client("pg_dump").args(["--username=keeper", "shop"]));
    server.connect().run("CREATE DATABASE restored");
    output(server.psql(&dump).env("PGDATABASE", "restored"));
    let mut restored = server.connect_with("dbname=restored user=keeper");
    for db in [&mut db, &mut restored] {
        db.run(WRITE);
        convert(db, KEY);
    }
    assert_same(&state(&server, "restored"), &state(&server, "shop"));
}

#[test]
fn writes_go_through_and_are_kept_while_the_schema_has_another_name() {
    let server = server();
    let mut db = shop(&server, "shop");
    let mut admin = server.connect_with("dbname=shop");
    let swap = convert_until(&mut db, "swap");
    db.run("UPDATE orders SET amount = 1 WHERE id = 1");
    admin.run("ALTER SCHEMA public RENAME TO moved");
    db.run(
        "UPDATE moved.orders SET amount = 2 WHERE id = 2; DELETE FROM moved.orders WHERE id = 3;
         INSERT INTO moved.orders (tag, amount) VALUES (0, 4)",
    );
    admin.run("ALTER SCHEMA moved RENAME TO public");
    db.run(&swap);
    assert_eq!(
        db.text("SELECT pg_typeof(min(id)), count(*), sum(amount), (SELECT count(*) FROM items) FROM orders"),
        "bigint|2000|7|1999"
    );
}
