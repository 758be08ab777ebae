//! The extension in any schema, called under any `search_path`.

use harness::registry::{leased_id, leasing_from};
use harness::{Db, Server, output};

use super::catalog::MEMBERS;

/// PostgreSQL itself refuses an extension in a schema with quotes, `$`, `\` or comment marks in its name.
const AWKWARD: &str = r#""Odd. %s; Schéma, select""#;

const SHOP: &str = "
    CREATE SCHEMA shop;
    CREATE TABLE shop.orders (id serial PRIMARY KEY, item text);
    CREATE TABLE shop.lines (order_id integer REFERENCES shop.orders);
    CREATE VIEW shop.order_ids AS SELECT id FROM shop.orders;
    INSERT INTO shop.orders DEFAULT VALUES;
    INSERT INTO shop.lines VALUES (1);";

/// Queries, with `@` for the schema, and their results. They name nothing else that a path could
/// change the meaning of. 1099511627776 is the least ID of the default layout, and 4194304 the first
/// value of its second millisecond.
#[rustfmt::skip]
const CALLS: &[(&str, &str)] = &[
    ("SELECT @.snowflake_node(@.snowflake_nextval())", "1"),
    ("SELECT @.snowflake_node(@.snowflake_id())", "1"),
    ("SELECT pg_catalog.mod(@.snowflake_nextval(3, 8), 8)", "3"),
    ("SELECT @.snowflake_node(@.snowflake_currval(), 'default')", "1"),
    ("SELECT pg_catalog.int8gt(@.snowflake_settled(), 0)", "t"),
    ("SELECT @.snowflake_advance(1)::pg_catalog.text", ""),
    ("SELECT @.snowflake_configure(node => 1)::pg_catalog.text", ""),
    ("SELECT @.snowflake_advance_all()", ""),
    ("SELECT @.snowflake_accept_clock()::pg_catalog.text", ""),
    ("SELECT is_called FROM @.snowflake_horizon", "t"),
    ("SELECT can_issue, node FROM @.snowflake_status", "t|1"),
    ("SELECT DISTINCT create_by FROM @.snowflake_worker_id_t WHERE pg_catalog.int4eq(pid, pg_catalog.pg_backend_pid())", "postgres"),
    ("SELECT node_bits FROM @.snowflake_layouts WHERE pg_catalog.texteq(name, 'twitter')", "5"),
    ("SELECT * FROM @.snowflake_decode(1099511627777)", "2021-01-06 14:45:01.943+00|0|0|1"),
    ("SELECT * FROM @.snowflake_decode(4194305, 'default')", "2021-01-06 14:40:39.8+00|0|0|1"),
    ("SELECT @.snowflake_timestamp(1099511627776)", "2021-01-06 14:45:01.943+00"),
    ("SELECT @.snowflake_timestamp(4194304, 'default')", "2021-01-06 14:40:39.8+00"),
    ("SELECT @.snowflake_encode('2021-01-06 14:40:39.8', 0, 0, 1)", "4194305"),
    ("SELECT @.snowflake_encode('2021-01-06 14:40:39.8', 0, 0, 1, 'default')", "4194305"),
    ("SELECT @.snowflake_min_id('2021-01-06 14:40:39.8')", "4194304"),
    ("SELECT @.snowflake_min_id('2021-01-06 14:40:39.8', 'default')", "4194304"),
    ("SELECT @.snowflake_during(1099511627776, '[2021-01-06,2021-01-07)')", "t"),
    ("SELECT @.snowflake_during(4194304, '[2021-01-07,)', 'default')", "f"),
    ("SELECT @.snowflake_to_base32(33)", "0000000000011"),
    ("SELECT @.snowflake_unmask(@.snowflake_mask(33, 'sixteen bytes or more', 'n'), 'sixteen bytes or more', 'n')", "33"),
    ("SELECT @.snowflake_from_base32('0000000000011')", "33"),
    ("SELECT node FROM @.snowflake_lease_acquire('n', 'the very first token', 'default', 'now', '1 h')", "0"),
    ("SELECT node FROM @.snowflake_lease_acquire('n', 'the very next token', 'default', 'now', '1 h')", "1"),
    ("SELECT node FROM @.snowflake_lease_renew('n', 'the very first token', 0, 'now')", "0"),
    ("SELECT @.snowflake_lease_release('n', 'the very first token', 'now')", "t"),
    ("SELECT node FROM @.snowflake_lease_acquire('n', 'the very last token', 'default', 'now', '1 h', 0, 1)", "0"),
    ("SELECT node, state FROM @.snowflake_leases ORDER BY node", "0|held\n1|held"),
    ("SELECT DISTINCT true FROM @.snowflake_online_plan('shop.orders', 'id', accept => '{*}')", "t"),
    ("SELECT source FROM @.snowflake_keys() WHERE \"table\" OPERATOR(pg_catalog.=) 'shop.orders'::pg_catalog.regclass", "sequence"),
    ("SELECT DISTINCT true FROM @.snowflake_convert_all(dry_run => true)", "t"),
    ("SELECT pg_catalog.count(*) FROM @.snowflake_lease_t", "3"),
    ("SELECT namespace FROM @.snowflake_lease_namespace_t", "n"),
    ("SELECT DISTINCT true FROM @.snowflake_convert('shop.orders', 'id', dry_run => true)", "t"),
    ("SELECT DISTINCT true FROM @.snowflake_convert('shop.orders', 'id', accept => '{*}')", "t"),
];

/// A server whose extension is in `schema`, and a connection to it.
fn server_with(schema: &str) -> (Server, Db) {
    let server = Server::builder().bare().start();
    let mut db = server.connect();
    db.run(&format!("CREATE SCHEMA IF NOT EXISTS {schema}; {SHOP}"));
    db.run(&format!("CREATE EXTENSION snowid SCHEMA {schema}"));
    (server, db)
}

fn assert_works(db: &mut Db, schema: &str) {
    let mut check = |sql: &str, expected: &str| {
        assert_eq!(db.text(&sql.replace('@', schema)), expected, "{sql}");
    };
    CALLS
        .iter()
        .for_each(|(sql, expected)| check(sql, expected));
    check(
        "CREATE TRIGGER guard AFTER INSERT ON shop.orders FOR EACH ROW EXECUTE FUNCTION @.snowflake_guard_outbox();
         WITH new AS (INSERT INTO shop.orders DEFAULT VALUES RETURNING id)
         INSERT INTO shop.lines SELECT id FROM new RETURNING @.snowflake_node(order_id)",
        "1",
    );
    // COPY has the planner look up another function in place of the default's.
    check(
        "COPY shop.orders (item) FROM PROGRAM 'echo copied';
         SELECT @.snowflake_node(id) FROM shop.orders WHERE item IS NOT NULL",
        "1",
    );

    db.run("SET enable_seqscan = off");
    let during = format!("{schema}.snowflake_during(id, '[2026-01-01,)')");
    let plan = db.text(&format!("EXPLAIN SELECT FROM shop.orders WHERE {during}"));
    assert!(plan.contains("Index Cond"), "{plan}");
}

#[test]
fn the_calls_cover_every_function_and_view_that_is_not_internal() {
    let (_server, mut db) = server_with("public");
    for (number, (sql, _)) in CALLS.iter().enumerate() {
        db.run(&format!(
            "CREATE TEMP VIEW call_{number} AS {}",
            sql.replace('@', "public")
        ));
    }
    db.run(MEMBERS);
    let not_called = "
        SELECT name FROM members m
        WHERE name ~ '^(function|view) ' AND comment !~ '^(internal:|a trigger) ' AND NOT EXISTS (
            SELECT FROM pg_depend d JOIN pg_rewrite r ON (r.tableoid, r.oid) = (d.classid, d.objid)
            WHERE (d.refclassid, d.refobjid) = (m.classid, m.objid) AND r.ev_class::regclass::text ~ '^call_')";
    assert_eq!(db.text(not_called), "", "add these to CALLS");
}

#[test]
fn everything_works_with_an_empty_path() {
    for schema in ["public", AWKWARD] {
        let (_server, mut db) = server_with(schema);
        db.run("SET search_path = ''");
        assert_works(&mut db, schema);
    }
}

#[test]
fn everything_works_with_a_path_that_shadows_every_name() {
    let (_server, mut db) = server_with(AWKWARD);
    db.run(include_str!("traps.sql"));
    db.run(&format!("SET search_path = trap, {AWKWARD}, pg_catalog"));
    for sprung in [
        "SELECT 1 = 1",
        "SELECT now()",
        "SELECT snowflake_nextval()",
        "SELECT 'a'::text",
        "SELECT FROM pg_class",
        "SELECT FROM snowflake_horizon",
    ] {
        db.error(sprung);
    }
    // So that the install script runs among the traps too.
    db.run(&format!(
        "DROP EXTENSION snowid; CREATE EXTENSION snowid SCHEMA {AWKWARD}"
    ));
    assert_works(&mut db, AWKWARD);
}

#[test]
fn a_dump_of_an_awkward_schema_restores_with_its_defaults_and_its_horizon() {
    let (server, mut db) = server_with(AWKWARD);
    db.run(&format!("SET search_path = {AWKWARD}"));
    db.run(
        "CREATE TABLE shop.events (id bigint DEFAULT snowflake_nextval());
         CREATE INDEX ON shop.events (snowflake_timestamp(id, 'default'));
         SELECT snowflake_advance(snowflake_min_id(now() + '1 min'));
         INSERT INTO shop.events DEFAULT VALUES",
    );
    let elsewhere = Server::builder().bare().start();
    output(&mut elsewhere.psql(&output(&mut server.client("pg_dump"))));
    let insert =
        "INSERT INTO shop.events DEFAULT VALUES RETURNING id > (SELECT max(id) FROM shop.events)";
    assert!(elsewhere.connect().one::<bool>(insert));
}

#[test]
fn a_node_leases_from_a_registry_whose_path_shadows_every_name() {
    let (registry, mut db) = server_with(AWKWARD);
    db.run(include_str!("traps.sql"));
    db.run("ALTER DATABASE postgres SET search_path = trap, pg_catalog");
    let url = format!(
        "postgresql://postgres@127.0.0.1:{}/postgres",
        registry.port()
    );
    let node = leasing_from(&url).start();
    leased_id(&node);
    let leases = format!("SELECT state FROM {AWKWARD}.snowflake_leases");
    assert!(!db.text(&leases).is_empty());
}
