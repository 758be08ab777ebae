//! Going above given IDs, above the keys in the tables, and above sequences that were overwritten.

use harness::{Db, plain};

use super::manual::steps;
use super::shop::{
    AS_APP, AS_OWNER, ORDERS, assert_issues, assert_refused, id_ahead, lead, pipe_dump,
    place_orders, run_ahead, shop,
};

const ADVANCE_ALL: &str = "SELECT snowflake_advance_all()";
const ACCEPT: &str = "SELECT snowflake_accept_clock()";
const TOO_FAR: &str = "over a day ahead";

#[test]
fn advance_outlasts_a_rollback_and_stops_at_the_layouts_end() {
    let (server, mut db) = shop();
    let floor = id_ahead(&mut db, 1) + 4_194_303;
    db.run(&format!(
        "BEGIN; SELECT snowflake_advance({floor}); ROLLBACK"
    ));
    db.run("SELECT snowflake_advance(-1), snowflake_advance(NULL), snowflake_advance(1)");
    assert!(server.connect_with(AS_APP).id() > floor);
    let last = format!("SELECT snowflake_advance({})", i64::MAX);
    db.refuses(&last, "22003", "no greater ID");
}

#[test]
fn consent_is_the_databases_for_the_id_that_was_refused_and_for_ten_minutes() {
    let (server, mut db) = shop();
    let far = |days| format!("SELECT snowflake_advance(snowflake_min_id(now() + '{days} days'))");
    // Behind a pooler, the next client gets this connection.
    db.run(ACCEPT);
    db.refuses(&far(3650), "55000", TOO_FAR);

    // There, each step can also be on another connection.
    let fresh = || server.connect_with(AS_OWNER);
    fresh().refuses(&far(2), "55000", TOO_FAR);
    assert_eq!(lead(&mut db), 0.0);
    fresh().run(ACCEPT);
    fresh().run(&far(2));
    assert!(lead(&mut db) > 1.9 * 86_400.0);

    db.refuses(&far(4), "55000", TOO_FAR);
    db.run(ACCEPT);
    db.refuses(&far(3650), "55000", TOO_FAR);
    db.refuses(&far(3650), "55000", TOO_FAR);

    server.set_clock(700);
    db.run(ACCEPT);
    db.refuses(&far(4), "55000", TOO_FAR);
    db.run(ACCEPT);
    server.set_clock(1400);
    db.refuses(&far(4), "55000", TOO_FAR);
    assert!(lead(&mut db) < 2.0 * 86_400.0);
}

#[test]
fn advance_all_goes_above_every_column_whose_default_is_an_id() {
    let (_server, mut db) = shop();
    assert_eq!(db.one::<Option<i64>>(ADVANCE_ALL), None);
    db.run(
        "CREATE SCHEMA other; CREATE DOMAIN key AS bigint DEFAULT snowflake_id();
         CREATE TABLE bare (id bigint DEFAULT snowflake_nextval());
         CREATE TABLE other.routed (id bigint DEFAULT snowflake_nextval(1, 4));
         CREATE TABLE typed (id key); CREATE TABLE wide (id numeric(20) DEFAULT snowflake_id());
         CREATE TABLE parted (id bigint DEFAULT snowflake_id()) PARTITION BY RANGE (id);
         CREATE TABLE attached (id bigint); ALTER TABLE parted ATTACH PARTITION attached DEFAULT;
         CREATE TABLE heir () INHERITS (bare);

         CREATE TABLE unrelated (serial bigserial, copied bigint, overruled key DEFAULT 0,
             masked bigint DEFAULT int8xor(snowflake_id(), 7), mixed bigint DEFAULT snowflake_nextval(1, 2) # abs(7),
             code text DEFAULT snowflake_to_base32(snowflake_id()));
         INSERT INTO unrelated SELECT n, n, n, n, n, 'Z' FROM CAST(9e18 AS bigint) AS n;
         CREATE TEMP TABLE mine (LIKE bare INCLUDING ALL); INSERT INTO mine VALUES (9e18)",
    );
    assert_eq!(db.one::<Option<i64>>(ADVANCE_ALL), None);
    let tables = ["bare", "other.routed", "typed", "wide", "attached", "heir"];
    for (hours, table) in (1..).zip(tables) {
        let key = id_ahead(&mut db, hours);
        db.run(&format!("INSERT INTO {table} VALUES (NULL), (5), ({key})"));
        assert_eq!(db.one::<i64>(ADVANCE_ALL), key, "{table}");
        assert_issues(&mut db, 3, key);
    }

    let key = id_ahead(&mut db, 100);
    db.run(&format!("INSERT INTO typed VALUES ({key})"));
    let error = db.refuses(ADVANCE_ALL, "55000", TOO_FAR);
    assert!(error.detail().unwrap().contains("public.typed.id"));
    db.run(ACCEPT);
    assert_eq!(db.one::<i64>(ADVANCE_ALL), key);
}

#[test]
fn advance_all_reads_by_the_index_and_refuses_a_table_that_it_cannot_see_whole() {
    let (server, mut db) = shop();
    db.run(ORDERS);
    db.run("INSERT INTO orders SELECT generate_series(1, 20000); ANALYZE orders");
    let scans = "SELECT pg_stat_get_xact_numscans('orders'::regclass), pg_stat_get_xact_numscans('orders_pkey'::regclass) > 0";
    let counted = format!("BEGIN; {ADVANCE_ALL}; {scans}; COMMIT");
    assert_eq!(server.connect_with(AS_OWNER).text(&counted), "20000\n0|t");

    let mut superuser = server.connect_with("dbname=shop");
    superuser.run("CREATE TABLE anothers (LIKE orders INCLUDING ALL)");
    db.run(ADVANCE_ALL);
    superuser.run("INSERT INTO anothers VALUES (30000)");
    db.refuses(ADVANCE_ALL, "42501", "public.anothers");
    superuser.run("GRANT SELECT ON anothers TO owner");
    db.run("ALTER TABLE orders ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");
    db.refuses(ADVANCE_ALL, "42501", "row-level security");
    assert_eq!(superuser.one::<i64>(ADVANCE_ALL), 30000);
}

#[test]
fn another_nodes_data_only_dump_stops_ids_until_advance_all() {
    let (server, mut db) = shop();
    let mut app = server.connect_with(AS_APP);
    let mut other = plain::database(&server, "other", 4);
    for (db, hours) in [(&mut db, 2), (&mut other, 1)] {
        db.run(ORDERS);
        run_ahead(db, hours);
        place_orders(db);
    }
    app.id();
    let last = place_orders(&mut db);
    pipe_dump(&server, "--data-only", "other", "shop");
    app.refuses("SELECT snowflake_nextval()", "55000", "overwritten");
    assert!(assert_refused(&mut db, "overwritten").contains(ADVANCE_ALL));
    let forward = steps("Moving to the extension");
    (server.connect_with("dbname=shop")).refuses(&forward, "55000", "overwritten");
    db.run(&steps("Loading data"));
    assert!(app.id() > last);

    other.run("TRUNCATE orders");
    place_orders(&mut other);
    pipe_dump(&server, "--data-only -N snowid_plain", "other", "shop");
    assert_issues(&mut db, 3, last);

    // Sequences from elsewhere are held to the limit of a day, like any ID.
    other.run("TRUNCATE orders; SELECT snowflake_configure(layout => 'twitter')");
    pipe_dump(&server, "--data-only", "other", "shop");
    db.refuses(ADVANCE_ALL, "55000", TOO_FAR);
    db.run(&steps("Starting afresh"));
    db.run(ADVANCE_ALL);
    assert_issues(&mut db, 3, last);
}

/// Copies sequences as tools for a migration do. Those that were never used are left out.
fn copy_sequences(source: &mut Db, target: &mut Db, names: &str) {
    target.run(&source.text(&format!(
        "SELECT format('ALTER SEQUENCE %I.%I RESTART WITH %s;', schemaname, sequencename, last_value)
         FROM pg_sequences WHERE last_value IS NOT NULL AND sequencename ~ '{names}'"
    )));
}

#[test]
fn sequences_that_are_copied_by_restart_with_refuse_or_go_on_above() {
    let (server, mut db) = shop();
    run_ahead(&mut db, 1);
    let last: i64 = db.one("SELECT max(snowflake_nextval()) FROM generate_series(1, 5000)");

    let mut green = plain::database(&server, "green", 3);
    copy_sequences(&mut db, &mut green, "counter|offset");
    assert_issues(&mut green, 3, last);

    let mut blue = plain::database(&server, "blue", 3);
    copy_sequences(&mut db, &mut blue, ".");
    assert_refused(&mut blue, "overwritten");
    blue.run(ADVANCE_ALL);
    assert_issues(&mut blue, 3, last);
}
