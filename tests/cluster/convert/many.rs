//! `snowflake_convert_all`.

use std::thread;

use super::*;

const SCHEMA: &str = "
    CREATE TABLE drivers (id serial PRIMARY KEY);
    CREATE TABLE vans (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY);
    CREATE TABLE trips (id serial PRIMARY KEY, driver int REFERENCES drivers, van int REFERENCES vans);
    CREATE TABLE codes (id int PRIMARY KEY);
    CREATE VIEW rota AS SELECT driver, van FROM trips;
    INSERT INTO drivers DEFAULT VALUES; INSERT INTO vans DEFAULT VALUES; INSERT INTO trips VALUES (DEFAULT, 1, 1)";

const CONVERTED: &str =
    r#"SELECT "table" FROM snowflake_keys() WHERE source = 'snowflake' ORDER BY "table"::text"#;

fn all(arguments: &str) -> String {
    let comma = if arguments.is_empty() { "" } else { ", " };
    format!("SELECT * FROM snowflake_convert_all({arguments}{comma}accept => '{{clients}}')")
}

#[test]
fn one_call_rewrites_each_table_once_and_gives_what_single_calls_give() {
    let (server, mut db) = server_with(SCHEMA);
    let mut singly = server.create_database("singly");
    singly.run(SCHEMA);
    for db in [&mut db, &mut singly] {
        count_rewrites(db);
    }
    for table in ["drivers", "vans", "trips"] {
        singly.run(&call(&format!("'{table}', 'id'")));
    }
    db.run(&all(""));
    assert_eq!(take_rewrites(&mut db), ["drivers", "trips", "vans"]);
    assert_same(&dump(&server, "postgres"), &dump(&server, "singly"));
    assert_eq!(db.text(&all("")), "");
}

#[test]
fn only_the_named_tables_are_converted_and_never_an_extensions_unasked() {
    let (_server, mut db) = server_with(SCHEMA);
    db.run(&all("'{}'"));
    db.run(&all("'{vans,codes,vans}'"));
    assert_eq!(db.text(CONVERTED), "codes\nvans");
    db.run("CREATE TABLE theirs (id serial PRIMARY KEY); ALTER EXTENSION plpgsql ADD TABLE theirs");
    db.run(&all(""));
    assert_eq!(db.text(CONVERTED), "codes\ndrivers\ntrips\nvans");
    assert_eq!(
        db.text("INSERT INTO theirs DEFAULT VALUES RETURNING id"),
        "1"
    );
}

#[test]
fn arguments_that_will_not_do_are_refused() {
    let (_server, mut db) = server_with(SCHEMA);
    for (arguments, sqlstate, cause) in [
        ("'{vans,NULL}'", "22004", "tables"),
        ("force => NULL", "22004", "force"),
        ("attempts => 0", "22023", "at least 1"),
        ("generator => 'random'", "22023", "random"),
        ("'{rota}'", "42809", "view public.rota"),
    ] {
        db.refuses(&all(arguments), sqlstate, cause);
    }
}

#[test]
fn all_obstacles_are_listed_at_once_with_their_cures() {
    let (server, mut db) = server_with(SCHEMA);
    db.run(
        "CREATE TABLE clicks (id serial PRIMARY KEY) PARTITION BY HASH (id);
         ALTER TABLE vans ADD CONSTRAINT small CHECK (id < 1000);
         CREATE VIEW days AS SELECT current_date + id FROM drivers;
         CREATE VIEW flags AS SELECT id::boolean FROM trips",
    );
    let before = dump(&server, "postgres");
    for dry_run in [true, false] {
        let error = db.refuses(&all(&format!("NULL, {dry_run}")), "0A000", "4 obstacles");
        assert_mentions(
            error.detail().unwrap(),
            &[
                "table public.clicks: It is part of the partition key",
                "Convert online",
                "constraint small on table public.vans would refuse new IDs",
                "Drop or loosen",
                "there is no operator date + bigint",
                "cannot cast type bigint to boolean",
            ],
        );
    }
    assert_same(&dump(&server, "postgres"), &before);
}

#[test]
fn code_that_is_known_to_break_is_committed_only_by_force_or_with_a_warning() {
    let (server, mut db) = server_with(SCHEMA);
    db.run(
        "CREATE FUNCTION is_free(int) RETURNS boolean LANGUAGE sql AS 'SELECT true';
         CREATE FUNCTION free_vans() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM vans WHERE is_free(id)'",
    );
    let broken = "function public.free_vans()";
    assert_mentions(&db.text(&all("dry_run => true")), &[broken]);
    db.refuses(&all(""), "2BP01", broken);
    assert_eq!(db.text(CONVERTED), "");
    for call in [all("force => true"), call("'vans', 'id'")] {
        let warning = format!("WARNING:  {broken}: Breaks at the commit.");
        assert_mentions(&messages(&server, &format!("BEGIN; {call}")), &[&warning]);
    }
    db.run("CREATE FUNCTION is_free(bigint) RETURNS boolean LANGUAGE sql AS 'SELECT true'");
    db.run(&all(""));
    assert_eq!(db.text("SELECT free_vans()"), "1");
}

#[test]
fn a_notice_gives_the_step_the_total_and_the_bytes_to_go() {
    let (server, mut db) = server_with(SCHEMA);
    let expected: Vec<String> = db.column(
        "WITH plan AS (SELECT *, count(*) OVER () - 1 AS total FROM snowflake_convert_all(dry_run => true))
         SELECT format('NOTICE:  step %s of %s: rewriting %s, %s to go', step, total, object,
                       pg_size_pretty(sum(pg_total_relation_size(substr(object, 7)::regclass)) OVER (ORDER BY step DESC)))
         FROM plan WHERE rewrites",
    );
    assert_eq!(expected.len(), 3);
    let expected: Vec<&str> = expected.iter().map(String::as_str).collect();
    assert_mentions(&messages(&server, &all("")), &expected);
}

#[test]
fn it_is_the_conversion_that_yields_in_a_deadlock() {
    let (server, mut db) = server_with(SCHEMA);
    db.run("ALTER DATABASE postgres SET deadlock_timeout = '4s'");
    let [mut customer, mut converter] = [server.connect(), server.connect()];
    customer.run("BEGIN; UPDATE trips SET van = van");
    let conversion = thread::spawn(move || {
        converter.run("SET lock_timeout = '1min'");
        converter.run(&all(""));
    });
    db.wait_until("SELECT bool_or(NOT granted) FROM pg_locks WHERE relation = 'trips'::regclass");
    customer.run("INSERT INTO drivers DEFAULT VALUES; COMMIT");
    conversion.join().unwrap();
    assert_eq!(db.text(CONVERTED), "drivers\ntrips\nvans");
    assert_eq!(db.text("SELECT count(*) FROM drivers"), "2");
}

#[test]
fn it_gives_up_after_its_attempts_and_names_what_was_busy() {
    let (server, mut db) = server_with(SCHEMA);
    let mut reader = server.connect();
    reader.run("BEGIN; TABLE vans");
    db.run("SET lock_timeout = '20ms'");
    db.refuses(&all("attempts => 3"), "55P03", "table public.vans");
    assert_eq!(db.text(CONVERTED), "");
}

#[test]
fn a_serial_that_is_also_a_foreign_key_follows_the_key_that_it_refers_to() {
    let (_server, mut db) = server_with(
        "CREATE TABLE members (id serial PRIMARY KEY); CREATE TABLE posts (id serial PRIMARY KEY);
         CREATE TABLE moods (member_id serial PRIMARY KEY REFERENCES members)",
    );
    let convert = |tables: &str| {
        format!("SELECT count(*) FROM snowflake_convert_all({tables}, force => true)")
    };
    db.refuses(
        &convert("'{moods}'"),
        "42809",
        "It refers to column id of table public.members",
    );
    for tables in ["NULL", "'{moods, members}'"] {
        db.run(&format!("BEGIN; {}", convert(tables)));
        assert_new_id(
            &mut db,
            "WITH new AS (INSERT INTO members DEFAULT VALUES RETURNING id) INSERT INTO moods TABLE new RETURNING member_id",
        );
        assert_eq!(db.text(&convert("NULL")) == "0", tables == "NULL");
        db.run("ROLLBACK");
    }
}
