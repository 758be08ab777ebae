//! Runs `docs/recipes.md`, and checks that each recipe did what it says.

use std::fs;

use harness::{Db, Server, output, source_root};

use crate::docs::{blocks, run_page};

const PAGE: &str = "docs/recipes.md";

/// The blocks of the page that hold `words`.
fn blocks_with(words: &str) -> String {
    let mut blocks = blocks(PAGE, "sql");
    blocks.retain(|block| block.contains(words));
    assert!(!blocks.is_empty(), "no block holds {words}");
    blocks.concat()
}

/// Runs the blocks that hold `words`, with `rows` put into the table that the first of them creates.
fn run_with_rows(server: &Server, words: &str, rows: &str) {
    let script = blocks_with(words).replacen(";\n", &format!(";\n{rows};\n"), 1);
    output(&mut server.psql(&script));
}

#[track_caller]
fn assert_searches_an_index(db: &mut Db, query: &str) {
    let plan = db.text(&format!("SET enable_seqscan = off; EXPLAIN {query}"));
    assert!(plan.contains("Index Cond: "), "{plan}");
}

fn after_the_page() -> (Server, Db) {
    let server = Server::builder().start();
    run_page(&server, PAGE);
    let db = server.connect();
    (server, db)
}

#[test]
fn the_view_and_the_stored_column_find_new_rows_by_an_index() {
    let (_server, mut db) = after_the_page();
    db.run("INSERT INTO posts VALUES (snowflake_min_id(now() - interval '25 hours'))");
    let block = blocks_with("FROM dated_posts");
    let search = block.lines().last().unwrap();
    assert_eq!(db.text(search), "50");
    assert_searches_an_index(&mut db, search);
    let stored = search.replace("dated_posts WHERE created_at", "posts WHERE made");
    assert_eq!(db.text(&stored), "50");
    assert_searches_an_index(&mut db, &stored);
}

#[test]
fn old_rows_are_deleted_by_the_key_or_the_stored_column_and_serial_keys_stay() {
    let (_server, mut db) = after_the_page();
    let delete = blocks_with("DELETE FROM posts");
    assert_searches_an_index(&mut db, &delete);
    for delete in [delete.replace("snowflake_timestamp(id)", "made"), delete] {
        db.run("INSERT INTO posts VALUES (5), (snowflake_min_id(now() - interval '13 months')) ON CONFLICT DO NOTHING");
        db.run(&delete);
        assert_eq!(db.text("SELECT count(*), min(id) FROM posts"), "51|5");
    }
}

#[test]
fn only_partitions_that_ended_over_a_year_ago_and_can_hold_no_serial_key_are_dropped() {
    let (server, mut db) = after_the_page();
    db.run(
        "SET timezone = 'UTC';
         CREATE TABLE first_events PARTITION OF events FOR VALUES FROM (MINVALUE) TO (100);
         CREATE TABLE serial_events PARTITION OF events FOR VALUES FROM (100) TO (2000000000000);
         CREATE TABLE \"Old events\" PARTITION OF events FOR VALUES FROM (2000000000000) TO (3000000000000);
         CREATE TABLE last_events PARTITION OF events FOR VALUES FROM (9000000000000000000) TO (MAXVALUE);
         CREATE TABLE other_events PARTITION OF events DEFAULT;
         CALL add_events_month((current_date - interval '12 months')::date);
         CALL add_events_month((current_date - interval '13 months')::date);
         INSERT INTO events VALUES (1, 'first'), (100, 'serial'), (2000000000000, 'old'),
             (3000000000000, 'other'), (9000000000000000000, 'last');
         INSERT INTO events SELECT snowflake_min_id(now() - age::interval), age
         FROM unnest('{13 months, 12 months, 0 months}'::text[]) AS age",
    );
    output(&mut server.psql(&blocks_with("DROP TABLE")));
    let kept: Vec<String> = db.column("SELECT kind FROM events ORDER BY id");
    assert_eq!(
        kept,
        ["first", "serial", "other", "12 months", "0 months", "last"]
    );
}

#[test]
fn a_public_id_finds_its_row_by_the_key_and_no_log_or_other_role_sees_the_secret() {
    let server = Server::builder().set("log_statement", "all").start();
    let mut db = server.connect();
    db.run("CREATE ROLE shop; CREATE ROLE reader IN ROLE pg_read_all_data; GRANT CREATE ON SCHEMA public TO shop");
    let recipe = blocks_with("CREATE TABLE posts") + &blocks_with("TABLE mask");
    let printed = output(&mut server.psql(&format!("SET ROLE shop; {recipe}")));
    assert!(printed.contains("post 1\n"), "{printed}");
    let secret = db.text("TABLE mask");

    db.run("GRANT ALL ON ALL TABLES IN SCHEMA public TO reader; SET ROLE reader");
    assert_eq!(db.text("SELECT count(*) FROM mask"), "0");
    let denied = db.error("SELECT post_id('post_1')");
    assert_eq!(denied.code().code(), "42501");
    db.run("SET ROLE shop; GRANT EXECUTE ON FUNCTION public_post_id, post_id TO reader; SET ROLE reader");
    let link = db.text("SELECT public_post_id(id) FROM posts WHERE title = 'post 7'");
    let lookup = format!("SELECT title FROM posts WHERE id = post_id('{link}')");
    assert_eq!(db.text(&lookup), "post 7");
    assert_searches_an_index(&mut db, &lookup);
    db.refuses("SELECT post_id('post_1')", "22P02", "invalid public ID");
    let log = server.log();
    assert!(log.contains(&link) && !log.contains(&secret));
}

#[test]
fn the_vectors_for_applications_are_what_the_server_gives() {
    let page = fs::read_to_string(source_root().join(PAGE)).unwrap();
    let server = Server::builder().start();
    let rows = server.connect().column::<String>(
        "SELECT format('| 1 |%s| `%s` |', cell, snowflake_mask(1, '0123456789abcdef', prefix))
         FROM (VALUES ('', ' '), ('ord', ' `ord` ')) AS vectors (prefix, cell)",
    );
    assert!(page.contains(&rows.join("\n")), "{rows:?}");
}

#[test]
fn monthly_partitions_meet_at_midnight_utc() {
    let (_server, mut db) = after_the_page();
    db.run("INSERT INTO events (kind) VALUES ('signup')");
    let partitions = db.text(
        "SET timezone = 'Asia/Tokyo';
         CALL add_events_month('2024-01-31'); CALL add_events_month('2024-02-01');
         INSERT INTO events VALUES
             (snowflake_encode('2024-01-31 23:59:59.999Z', 31, 127, 1023), 'last'),
             (snowflake_encode('2024-02-01 00:00:00Z', 0, 0, 0), 'first')
         RETURNING tableoid::regclass",
    );
    assert_eq!(partitions, "events_2024_01\nevents_2024_02");
}

#[test]
fn paging_visits_each_row_once_newest_first() {
    let (_server, mut db) = after_the_page();
    let mut page = db.text(&blocks_with("PREPARE page"));
    let mut pages = Vec::new();
    while let Some((last_id, _)) = page.lines().last().and_then(|row| row.split_once('|')) {
        let next = db.text(&format!("EXECUTE page({last_id})"));
        pages.push(std::mem::replace(&mut page, next));
    }
    assert_eq!(pages.len(), 3);
    let titles = pages
        .iter()
        .flat_map(|page| page.lines())
        .map(|row| row.split_once('|').unwrap().1);
    assert!(titles.eq((1..=50).rev().map(|n| format!("post {n}"))));
}

#[test]
fn a_batch_is_distinct_ids_and_json_carries_them_as_strings() {
    let (_server, mut db) = after_the_page();
    let batch: Vec<i64> = db.column(&blocks_with("SELECT snowflake_id() FROM"));
    assert_eq!(batch.len(), 100);
    assert!(batch.is_sorted_by(|a, b| a < b));

    let json = db.text(&blocks_with("json_build_object"));
    assert!(db.one::<bool>(&format!(
        "SELECT json_typeof(j->'id') = 'string' AND (j->>'id')::bigint = id
                AND snowflake_from_base32(j->>'slug') = id
         FROM (SELECT min(id) AS id, json '{json}' AS j FROM posts) AS first"
    )));
}

#[test]
fn old_rows_get_ids_of_their_own_time_that_no_live_id_can_equal() {
    let server = Server::builder().start();
    let one_import_then_one_an_hour = "INSERT INTO invoices (created_at)
        SELECT timestamptz '2024-03-01 09:00Z' + greatest(n - 3000, 0) * interval '1 hour'
        FROM generate_series(1, 4000) AS n";
    run_with_rows(&server, "invoices", one_import_then_one_an_hour);
    let mut db = server.connect();
    let backfilled = db.text(
        "SELECT count(DISTINCT id), bool_and(snowflake_timestamp(id) = created_at),
                array_agg(DISTINCT snowflake_node(id)),
                array_agg(number ORDER BY id) = array_agg(number ORDER BY number),
                count(*) FILTER (WHERE id % 4 = 0)
         FROM invoices",
    );
    assert_eq!(backfilled, "4000|t|{31}|t|1000");
    let live = "INSERT INTO invoices (created_at) VALUES (now()) RETURNING snowflake_node(id)";
    assert_eq!(db.one::<i32>(live), 1);
}

#[test]
fn after_a_take_over_new_ids_are_above_those_of_a_fast_clock() {
    // The clock stays an hour behind the application's, so only the floor can lift an ID above them.
    let server = Server::builder()
        .set("snowid.layout", "mybatis-plus")
        .start();
    let rows = "INSERT INTO orders
        SELECT snowflake_encode(now() + interval '1 hour', 1, 0, n), 'from the application'
        FROM generate_series(0, 99) AS n";
    run_with_rows(&server, "orders", rows);
    let mut db = server.connect();
    db.run("INSERT INTO orders (item) VALUES ('from the server')");
    let newest =
        "SELECT item, snowflake_node(id, 'mybatis-plus') FROM orders ORDER BY id DESC LIMIT 2";
    assert_eq!(db.text(newest), "from the server|1\nfrom the application|1");
}
