//! No column moves and no value changes, so SQL that goes by position means what it did.

use super::shop::{
    assert_mentions, convert, convert_until, finish, plan, server, shop, start_psql,
};

#[test]
fn what_goes_by_position_gives_the_same_before_during_and_after() {
    let server = server();
    let mut db = shop(&server, "shop");
    let mut admin = server.connect_with("dbname=shop");
    db.run(
        "CREATE TABLE history (op text, id bigint, tag bigint, amount bigint);
         CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS
           'BEGIN INSERT INTO history SELECT TG_OP, o.* FROM orders o WHERE o.id = NEW.id; RETURN NULL; END';
         CREATE TRIGGER keep AFTER INSERT ON orders FOR EACH ROW EXECUTE FUNCTION keep();
         CREATE FUNCTION first_orders() RETURNS SETOF orders STABLE SECURITY DEFINER LANGUAGE sql AS 'SELECT * FROM orders WHERE id = 1';
         CREATE VIEW by_function AS SELECT id, tag, amount FROM first_orders();
         CREATE VIEW by_json AS SELECT id, tag FROM jsonb_populate_record(NULL::orders, '{\"id\": 1, \"tag\": 200}');
         CREATE FUNCTION tag_of(wanted bigint) RETURNS bigint BEGIN ATOMIC SELECT tag FROM first_orders() WHERE id = wanted; END;
         CREATE FUNCTION by_variable() RETURNS text LANGUAGE plpgsql AS
           'DECLARE one orders; other orders%ROWTYPE; many orders[];
            BEGIN SELECT * INTO one FROM orders WHERE id = 1; other := one; many := ARRAY[other]; RETURN many[1]; END';
         UPDATE orders SET tag = 200, amount = 3000 WHERE id = 1;
         CREATE TABLE secrets (number bigint, body text);
         INSERT INTO secrets VALUES (1, 'allowed'), (200, 'secret');
         ALTER TABLE secrets ENABLE ROW LEVEL SECURITY;
         CREATE POLICY own ON secrets USING (number IN (SELECT id FROM first_orders()));
         GRANT SELECT ON secrets TO pg_monitor",
    );
    // This connection has run the functions before.
    let mut look = || {
        admin.text(
            "BEGIN; INSERT INTO orders VALUES (5000, 7, 500); INSERT INTO items VALUES (5000, 3);
             TABLE history; SELECT * FROM items WHERE order_id = 5000; TABLE by_function; TABLE by_json; SELECT tag_of(1), by_variable();
             SET LOCAL ROLE pg_monitor; TABLE secrets; ROLLBACK",
        )
    };
    let expected = "INSERT|5000|7|500\n5000|3\n1|200|3000\n1|200\n200|(1,200,3000)\n1|allowed";
    assert_eq!(look(), expected);
    let swap = convert_until(&mut db, "swap");
    assert_eq!(look(), expected);
    db.run(&swap);
    assert_eq!(look(), expected);
}

#[test]
fn no_stored_value_changes() {
    let server = server();
    let mut db = shop(&server, "shop");
    db.run(
        "CREATE FUNCTION rate(int) RETURNS int IMMUTABLE RETURN $1 * 2;
         CREATE TABLE prices (id serial PRIMARY KEY, a int, price int GENERATED ALWAYS AS (rate(a)) STORED);
         INSERT INTO prices (a) SELECT 0 FROM generate_series(1, 10000); INSERT INTO prices (a) VALUES (10);
         CREATE OR REPLACE FUNCTION rate(int) RETURNS int IMMUTABLE RETURN $1 * 3",
    );
    // The plan looks at the first rows, and the copy at all.
    for statement in &super::shop::statements(&mut db, "'prices', 'id'")[..2] {
        db.refuses(statement, "55000", "no longer gives");
    }
    db.run("DELETE FROM prices WHERE a = 0");
    db.refuses(&plan("'prices', 'id'"), "55000", "no longer gives");
    assert_eq!(db.text("SELECT price FROM prices"), "20");
    db.run("UPDATE prices SET a = a");
    convert(&mut db, "'prices', 'id'");
    assert_eq!(
        db.text("SELECT pg_typeof(id), price FROM prices"),
        "bigint|30"
    );
}

#[test]
fn odd_definitions_convert_too() {
    let server = server();
    let mut db = shop(&server, "shop");
    db.run(
        "CREATE TABLE due (id serial PRIMARY KEY, at timestamptz CHECK (at > now())); INSERT INTO due (at) VALUES (now() + '1 us');
         CREATE TABLE days (date serial PRIMARY KEY, at timestamp); CREATE INDEX ON days (date(at), date);
         CREATE TABLE j (id serial PRIMARY KEY, a int); INSERT INTO j (a) VALUES (5);
         CREATE VIEW jv AS SELECT * FROM (j CROSS JOIN (SELECT 1) one) AS both_sides (x, y, z)",
    );
    assert_mentions(
        &finish(start_psql(&server, "shop", "'due', 'id'")),
        &["due_at_check on table public.due is left NOT VALID"],
    );
    assert_eq!(
        db.error("INSERT INTO due (at) VALUES ('2020-01-01')")
            .code()
            .code(),
        "23514"
    );
    convert(&mut db, "'days', 'date'");
    convert(&mut db, "'j', 'id'");
    assert_eq!(
        db.text("SELECT pg_typeof(id), jv.* FROM due, jv"),
        "bigint|1|5|1"
    );
}
