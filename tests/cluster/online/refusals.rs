//! What the plan says, or refuses, before anything has changed.

use super::shop::{KEY, assert_mentions, assert_same, plan, server, shop, state, statements};

/// A change to the shop, and the SQLSTATE and some words of the refusal.
#[rustfmt::skip]
const OBSTACLES: &[(&str, &str, &str)] = &[
    ("CREATE TABLE old_items () INHERITS (items)", "0A000", "inheritance"),
    ("ALTER TABLE items ADD twice bigint GENERATED ALWAYS AS (order_id * 2::bigint) STORED", "0A000", "twice"),
    ("CREATE TABLE history (rows items[])", "0A000", "history"),
    ("CREATE TYPE pair AS (a items)", "0A000", "type public.pair"),
    ("CREATE MATERIALIZED VIEW m AS SELECT tag FROM notes", "55000", "materialized view public.m"),
    ("ALTER TABLE items ADD EXCLUDE (order_id WITH =) DEFERRABLE", "0A000", "deferrable"),
    ("CREATE DOMAIN d AS int; ALTER TABLE items ADD n d DEFAULT 1;
      ALTER DOMAIN d ADD CHECK (VALUE < 0) NOT VALID", "55000", "of domain public.d"),
    ("RESET ROLE; CREATE PUBLICATION p FOR ALL TABLES; SET ROLE keeper", "55000", "publication p"),
    ("RESET ROLE; CREATE PUBLICATION p FOR TABLE items; SET ROLE keeper", "42501", "publication p"),
    ("REVOKE SELECT ON items FROM keeper", "42501", "table public.items"),
    ("RESET ROLE; REVOKE CREATE ON SCHEMA public FROM PUBLIC, keeper; SET ROLE keeper", "42501", "privilege"),
    ("RESET ROLE; REVOKE USAGE ON LANGUAGE plpgsql FROM PUBLIC; SET ROLE keeper", "42501", "privilege"),
    ("RESET ROLE; ALTER TABLE notes OWNER TO postgres; SET ROLE keeper", "42501", "notes"),
    ("RESET ROLE; ALTER EXTENSION snowid ADD TABLE notes; SET ROLE keeper", "0A000", "extension snowid"),
    ("RESET ROLE; UPDATE pg_index SET indisvalid = false WHERE indrelid = 'notes'::regclass; SET ROLE keeper", "55000", "not valid"),
];

#[test]
fn what_cannot_be_done_online_is_refused_by_the_plan() {
    let server = server();
    shop(&server, "shop");
    let mut db = server.connect_with("dbname=shop");
    let schema = (
        "RESET ROLE; CREATE PUBLICATION p FOR TABLES IN SCHEMA public; SET ROLE keeper",
        "55000",
        "publication p",
    );
    let newer = (db.major() >= 15).then_some(&schema);
    for (change, sqlstate, words) in OBSTACLES.iter().chain(newer) {
        db.run(&format!("BEGIN; SET ROLE keeper; {change}"));
        db.refuses(&plan(KEY), sqlstate, words);
        db.run("ROLLBACK");
    }
    for (option, sqlstate, words) in [
        ("lock_wait => '0'", "22023", "lock_wait"),
        ("lock_wait => NULL", "22023", "lock_wait"),
        ("batch_time => '-1 s'", "22023", "batch_time"),
        ("batch_time => '1 month'", "22023", "batch_time"),
        ("max_lag => -1", "22023", "max_lag"),
        ("undo => NULL", "22004", "undo"),
    ] {
        db.refuses(&plan(&format!("{KEY}, {option}")), sqlstate, words);
    }
}

#[test]
fn what_only_the_swap_would_show_is_refused_before_a_row_is_copied() {
    let server = server();
    let mut db = shop(&server, "shop");
    db.run("CREATE INDEX ON notes (tag) WHERE tag <> 'notes'::regclass::oid::bigint");
    let (before, copy) = (state(&server, "shop"), statements(&mut db, KEY).remove(0));
    assert_eq!(db.error(&copy).code().code(), "2BP01");
    assert_same(&state(&server, "shop"), &before);
}

#[test]
fn the_plan_says_how_much_disk_it_needs_and_what_the_swap_runs() {
    let server = server();
    let mut db = shop(&server, "shop");
    let notes = db.text("SELECT note FROM snowflake_online_plan('orders', 'id', accept => '{*}')");
    assert_mentions(
        &notes,
        &[
            "Runs: DROP VIEW public.order_items;",
            "Runs: DROP TABLE public.orders;",
        ],
    );
    let promised = notes
        .split_once("take up to ")
        .unwrap()
        .1
        .split_once(" of disk")
        .unwrap()
        .0;
    super::shop::convert_until(&mut db, "swap");
    let share = format!(
        "SELECT sum(pg_total_relation_size(oid))::float8 / pg_size_bytes('{promised}') FROM pg_class WHERE relname ~ '_copy$'"
    );
    let share: f64 = db.one(&share);
    assert!((0.3..=1.0).contains(&share), "{share}");
}

#[test]
fn a_table_whose_writes_could_not_be_logged_is_refused() {
    let server = server();
    shop(&server, "shop");
    let mut admin = server.connect_with("dbname=shop");
    #[rustfmt::skip]
    let cases = [
        ("CREATE SCHEMA shut; ALTER TABLE notes SET SCHEMA shut", "42501", "notes"),
        ("ALTER TABLE notes ADD body xml", "0A000", "column body holds xml"),
        ("ALTER TABLE notes ADD body xml[]", "0A000", "column body holds xml"),
        ("CREATE DOMAIN page AS xml; CREATE TYPE book AS (pages page[]); ALTER TABLE notes ADD body book", "0A000", "column body holds xml"),
    ];
    for (change, sqlstate, words) in cases {
        admin.run(&format!("BEGIN; {change}"));
        admin.refuses(&plan(KEY), sqlstate, words);
        admin.run("ROLLBACK");
    }
}
