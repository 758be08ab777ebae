//! `snowflake_keys`.

use super::*;

const SCHEMA: &str = "
    CREATE TABLE shops (id bigserial PRIMARY KEY);
    CREATE TABLE tills (shop smallint REFERENCES shops);
    CREATE TABLE sales (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY);
    CREATE TABLE notes (id bigint PRIMARY KEY DEFAULT snowflake_id());
    CREATE TABLE codes (id smallint PRIMARY KEY);
    CREATE TABLE words (word text PRIMARY KEY);
    CREATE TABLE clicks (id serial PRIMARY KEY) PARTITION BY HASH (id);
    INSERT INTO codes VALUES (8192); INSERT INTO tills VALUES (NULL);
    SELECT setval('shops_id_seq', 29490), setval('sales_id_seq', 1073741824)";

const ROWS: &str = r#"SELECT "table", "column", source, narrowest, round(used::numeric, 2), rewrite_bytes > 0
                      FROM snowflake_keys()"#;

#[test]
fn the_keys_come_with_their_narrowest_columns_and_the_fullest_first() {
    let (_server, mut db) = server_with(SCHEMA);
    assert_eq!(
        Vec::from_iter(db.text(ROWS).lines()),
        [
            "shops|id|sequence|column shop of table public.tills|0.90|t",
            "sales|id|identity|column id of table public.sales|0.50|t",
            "codes|id|none|column id of table public.codes|0.25|t",
            "clicks|id|sequence|column id of table public.clicks|0.00|f",
            "notes|id|snowflake|column id of table public.notes||f",
        ]
    );
}

#[test]
fn a_problem_is_given_with_its_own_key_and_its_cure() {
    let (_server, mut db) = server_with(SCHEMA);
    db.run("CREATE TABLE pins (note int REFERENCES notes)");
    let sql =
        r#"SELECT "table" || ': ' || problem FROM snowflake_keys() WHERE problem IS NOT NULL"#;
    let problems: Vec<String> = db.column(sql);
    assert_eq!(problems.len(), 2, "{problems:?}");
    let narrow = "notes: Snowflake IDs do not fit column note of table public.pins.";
    assert_mentions(&problems[0], &[narrow]);
    assert_mentions(
        &problems[1],
        &["clicks: ", "partition key", "copies the rows"],
    );
    db.run(problems[0].split_once("To cure: ").unwrap().1);
    assert_eq!(db.column::<String>(sql), problems[1..]);
}

#[test]
fn it_passes_a_writer_and_keeps_no_lock() {
    let (server, mut db) = server_with(SCHEMA);
    let before = db.text(ROWS);
    let mut writer = server.connect();
    writer.run("BEGIN; LOCK shops, tills, sales, notes, codes, clicks IN EXCLUSIVE MODE");
    db.run("BEGIN READ ONLY; SET LOCAL lock_timeout = '10s'");
    assert_eq!(db.text(ROWS), before);
    let held = "SELECT relname FROM pg_locks JOIN pg_class ON oid = relation
                WHERE pid = pg_backend_pid() AND oid >= 16384 AND relkind <> 'S'";
    assert_eq!(db.text(held), "");
}

#[test]
fn an_exporter_needs_no_right_but_to_read_the_sequences_and_can_use_a_standby() {
    let (server, mut db) = server_with(SCHEMA);
    db.run("CREATE ROLE exporter LOGIN; GRANT SELECT ON SEQUENCE shops_id_seq TO exporter");
    let mut standby = server.standby();
    standby.start();
    let sql = r#"SELECT "table", used > 0.89, problem IS NOT NULL FROM snowflake_keys() ORDER BY "table"::text"#;
    for server in [&server, &standby] {
        assert_eq!(
            server.connect_with("user=exporter").text(sql),
            "clicks||t\ncodes||f\nnotes||f\nsales||f\nshops|t|f"
        );
    }
}

#[test]
fn a_table_with_no_partition_for_todays_ids_or_next_weeks_is_named() {
    let (_server, mut db) = server_with(
        "CREATE TABLE events (id bigint PRIMARY KEY DEFAULT snowflake_id()) PARTITION BY RANGE (id)",
    );
    let mut from = 0;
    for (days, missing) in [(-2, "t|t"), (2, "f|t"), (9, "|")] {
        let to: i64 = db.one(&format!("SELECT snowflake_min_id(now() + '{days} days')"));
        db.run(&format!(
            "CREATE TABLE events_{to} PARTITION OF events FOR VALUES FROM ({from}) TO ({to})"
        ));
        let sql = "SELECT problem ~ 'table public.events takes today''s', problem ~ 'next week''s'
                   FROM snowflake_keys()";
        assert_eq!(db.text(sql), missing);
        let inserts = db
            .batch_execute("INSERT INTO events DEFAULT VALUES")
            .is_ok();
        assert_eq!(inserts, days > 0);
        from = to;
    }
}
