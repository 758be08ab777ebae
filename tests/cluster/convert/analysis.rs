//! The typed analysis: it names the code that a large ID breaks, and survives any code.

use super::*;

const SCHEMA: &str = "
    CREATE TABLE t (id serial PRIMARY KEY, words text DEFAULT '7', n int DEFAULT 7);
    CREATE TABLE codes (short varchar(12), long text, wide bigint, document jsonb);
    CREATE PROCEDURE newest(INOUT k bigint) LANGUAGE plpgsql AS 'BEGIN SELECT max(id) INTO k FROM t; END';
    CREATE FUNCTION newest() RETURNS bigint LANGUAGE sql AS 'SELECT max(id) FROM t';
    CREATE FUNCTION both_ends(OUT low bigint, OUT high bigint) LANGUAGE sql AS 'SELECT min(id), max(id) FROM t';
    CREATE TYPE pair AS (k int, words text);
    CREATE VIEW v AS SELECT id::bigint AS k FROM t;
    INSERT INTO t DEFAULT VALUES";

/// Each body works on old keys and fails on a new one. It has `x int` and `b bigint`, and `b` holds the
/// newest key. One that loses digits with no error asserts that it has them.
const BREAKING: &[&str] = &[
    "x := b",
    "x := b + 1",
    "x := b / 2",
    "x := -b",
    "x := b::text",
    "x := b::numeric",
    "x := round(b::numeric)",
    "x := int4(b)",
    "x := newest()",
    "x := (both_ends()).high",
    "x := (SELECT max(k) FROM v)",
    "x := (SELECT sum(id) FROM t)",
    "x := (SELECT avg(id) FROM t)",
    "x := (SELECT percentile_disc(1) WITHIN GROUP (ORDER BY id) FROM t)",
    "x := (SELECT max((to_jsonb(t) ->> 'id')::int) FROM t)",
    "x := (SELECT max(r.id) FROM t, jsonb_to_record(to_jsonb(t)) AS r (id int))",
    "x := (SELECT k FROM XMLTABLE('/k' PASSING xmlelement(NAME k, b) COLUMNS k int PATH '.'))",
    "PERFORM jsonb_populate_record(NULL::pair, jsonb_build_object('k', b))",
    "x := b % 1000000000000000000",
    "x := split_part('a-' || b, '-', 2)",
    "x := (string_to_array(b || ',1', ','))[1]",
    "x := (ARRAY[1, 2])[b]",
    "x := (xpath('/k/text()', xmlelement(NAME k, b)))[1]::text",
    "x := set_config('app.key', b::text, true)",
    "PERFORM b * 100",
    "PERFORM b::numeric(10)",
    "PERFORM b::oid",
    "PERFORM to_timestamp(b)",
    "ASSERT b::varchar(10) = b::text",
    "ASSERT lpad(b::text, 8, '0')::bigint = b",
    "ASSERT to_char(b, 'FM00000000') !~ '#'",
    "ASSERT substr(b::text, 1, 12) = b::text",
    "ASSERT b::float8::text = b::text",
    "INSERT INTO codes (short) VALUES (b)",
    "INSERT INTO codes (short) VALUES ('B-' || b)",
    "INSERT INTO codes (wide) VALUES (b); x := (SELECT max(wide) FROM codes)",
    "DECLARE y int; BEGIN DECLARE y bigint; BEGIN NULL; END; y := b; END",
    "<<outside>> DECLARE y int; BEGIN DECLARE y bigint; BEGIN outside.y := b; END; END",
    "DECLARE c bigint; BEGIN FOR i IN 1..2 LOOP x := c; c := b; END LOOP; END",
    "DECLARE c bigint; BEGIN CALL newest(c); x := c; END",
    "DECLARE c varchar(12); BEGIN c := b; END",
    "DECLARE r record; BEGIN BEGIN SELECT b AS k INTO r; END; x := r.k; END",
    "DECLARE c CURSOR (k int) FOR SELECT k; BEGIN OPEN c(b); CLOSE c; END",
    "DECLARE a int[]; BEGIN a[1] := b; END",
    "FOR i IN b..5 LOOP NULL; END LOOP",
    "FOR i IN REVERSE b..b LOOP NULL; END LOOP",
    "FOREACH x IN ARRAY ARRAY[b] LOOP NULL; END LOOP",
    "EXECUTE 'SELECT $1' INTO x USING b",
    "EXECUTE format('SELECT %s', b) INTO x",
    "EXECUTE format('SELECT max(id) FROM %I', chr(116)) INTO x",
    "CREATE TEMP TABLE scratch (k int); INSERT INTO scratch VALUES (b); DROP TABLE scratch",
];

/// These work on any key.
const SOUND: &[&str] = &[
    "x := (SELECT count(id) FROM t WHERE id < b)",
    "x := (SELECT n + length(words) FROM t WHERE id = b)",
    "x := (SELECT words::int FROM t WHERE id = b)",
    "x := b % 16",
    "x := length(b::text)",
    "x := hashint8(b)",
    "x := cardinality(ARRAY[b])",
    "PERFORM b::numeric * 100, b::numeric(20), b::varchar(19), md5(b::text)",
    "PERFORM lpad(b::text, 20, '0'), to_char(b, 'FM0000000000000000000')",
    "PERFORM pg_notify('keys', b::text), pg_advisory_xact_lock(b), snowflake_node(b)",
    "INSERT INTO codes (long, document) SELECT format('B-%s', id), to_jsonb(t) FROM t",
    "DECLARE y bigint; BEGIN DECLARE y int; BEGIN y := 1; END; y := b; END",
    "DECLARE i bigint; BEGIN FOR i IN 1..2 LOOP NULL; END LOOP; i := b; END",
    "DECLARE k t.id%TYPE; r t; BEGIN k := b; r.id := k; END",
    "RAISE DEBUG 'key %', b; IF b > 0 THEN x := 1; END IF; CASE WHEN b > 0 THEN x := 2; END CASE",
];

#[test]
fn it_names_just_the_functions_that_a_large_id_breaks() {
    let (_server, mut db) = server_with(SCHEMA);
    let bodies = || BREAKING.iter().chain(SOUND).enumerate();
    for (n, body) in bodies() {
        db.run(&format!(
            "CREATE FUNCTION f{n}() RETURNS void LANGUAGE plpgsql AS $$
             DECLARE x int; b bigint := (SELECT max(id) FROM t); BEGIN {body}; END $$; SELECT f{n}()"
        ));
    }
    let report = reports(&mut db, "'t', 'id'");
    db.run("INSERT INTO t DEFAULT VALUES");
    let mut wrong = Vec::new();
    for (n, body) in bodies() {
        let fails = db.batch_execute(&format!("SELECT f{n}()")).is_err();
        let said =
            (report.lines()).find(|line| line.starts_with(&format!("function public.f{n}()")));
        if [fails, said.is_some()] != [n < BREAKING.len(); 2] {
            wrong.push(format!("{body}\n  fails: {fails}, report: {said:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn triggers_and_views_that_cut_a_key_short_are_named() {
    let (_server, mut db) = server_with(
        "CREATE TABLE bills (id serial PRIMARY KEY, ref text UNIQUE);
         CREATE FUNCTION stamp_bill() RETURNS trigger LANGUAGE plpgsql
           AS $$ BEGIN NEW.ref := 'B-' || lpad(NEW.id::text, 8, '0'); RETURN NEW; END $$;
         CREATE TRIGGER stamp BEFORE INSERT ON bills FOR EACH ROW EXECUTE FUNCTION stamp_bill();
         CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql
           AS $$ DECLARE x int := (to_jsonb(NEW) ->> 'id')::int; BEGIN RETURN NEW; END $$;
         CREATE TRIGGER audit AFTER INSERT ON bills FOR EACH ROW EXECUTE FUNCTION audit();
         CREATE TABLE slips (id serial PRIMARY KEY, ref varchar(12));
         CREATE FUNCTION stamp_slip() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.ref := NEW.id; RETURN NEW; END $$;
         CREATE TRIGGER stamp BEFORE INSERT ON slips FOR EACH ROW EXECUTE FUNCTION stamp_slip();
         CREATE VIEW labels AS
           SELECT id::varchar(10) AS a, to_char(id, 'FM00000000'), id::numeric(10) AS b, id * 100 + 1 AS c FROM slips;
         CREATE TABLE parcels (id bigserial PRIMARY KEY);
         CREATE VIEW inside AS TABLE parcels;
         CREATE VIEW outside AS SELECT id::int FROM inside",
    );
    assert_eq!(
        findings(&mut db, ""),
        [
            "function public.stamp_bill(): Breaks on the first large ID",
            "function public.stamp_slip(): Breaks on the first large ID",
            "view public.labels: Breaks on the first large ID",
            "view public.outside: Breaks on the first large ID",
            "clients: Change them first",
            "function public.audit(): A guess",
        ]
    );
    assert_mentions(
        &reports(&mut db, "'slips', 'id', true"),
        &[
            "column slips.ref",
            "to_char()",
            "character varying(10)",
            "numeric(10,0)",
            "operator *",
        ],
    );
}

#[test]
fn code_that_is_too_deep_to_read_leaves_the_transaction_whole() {
    let (server, mut db) = server_with("CREATE TABLE t (id serial PRIMARY KEY)");
    let branches = " UNION ALL SELECT id FROM t".repeat(1400);
    let terms = " + 1".repeat(20_000);
    db.run(&format!(
        "SET check_function_bodies = off; SET statement_timeout = '10min';
         CREATE FUNCTION branches() RETURNS int LANGUAGE sql AS 'SELECT max(id) FROM (SELECT id FROM t{branches}) x';
         CREATE FUNCTION terms() RETURNS bigint LANGUAGE sql AS 'SELECT id{terms} FROM t'"
    ));
    let found = findings(&mut db, "").join("\n");
    assert_mentions(&found, &["public.branches(): ", "public.terms(): A guess"]);
    db.run(
        "DO $$ BEGIN
           BEGIN PERFORM FROM snowflake_convert_all(dry_run => true); EXCEPTION WHEN others THEN NULL; END;
           INSERT INTO t DEFAULT VALUES;
         END $$",
    );
    assert_eq!(server.connect().text("TABLE t"), "1");
}

#[test]
fn a_cancel_ends_the_reading_of_a_function() {
    let (server, mut db) = server_with(
        "CREATE TABLE t (id serial PRIMARY KEY);
         CREATE FUNCTION slow(int) RETURNS boolean LANGUAGE sql AS 'SELECT pg_sleep(100) IS NULL';
         CREATE DOMAIN slow AS int CHECK (slow(VALUE));
         SET check_function_bodies = off;
         CREATE FUNCTION f() RETURNS void LANGUAGE plpgsql AS $$ BEGIN PERFORM '{1}'::slow[] FROM t; END $$",
    );
    let (pid, mut watcher) = (db.pid(), server.connect());
    std::thread::scope(|scope| {
        let dry_run = scope.spawn(|| db.error(&call("'t', 'id', true")));
        watcher.wait_until(&format!(
            "SELECT wait_event = 'PgSleep' FROM pg_stat_activity WHERE pid = {pid}"
        ));
        watcher.run(&format!("SELECT pg_cancel_backend({pid})"));
        assert_eq!(dry_run.join().unwrap().code().code(), "57014");
    });
    db.run("INSERT INTO t DEFAULT VALUES");
    assert_eq!(watcher.text("TABLE t"), "1");
}

#[test]
fn text_that_is_not_utf8_in_other_code_stops_nothing() {
    let (server, mut db) = server_with("");
    for (encoding, bytes) in [("SQL_ASCII", "\\xe9"), ("EUC_JP", "\\xc3\\xed\\xca\\xb8")] {
        db.run(&format!(
            r#"CREATE DATABASE "{encoding}" ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0"#
        ));
        let mut db = server.connect_with(&format!("dbname={encoding}"));
        db.run(&format!(
            "CREATE EXTENSION snowid; CREATE TABLE t (id serial PRIMARY KEY);
             DO $$ BEGIN EXECUTE E'
               CREATE FUNCTION other() RETURNS text LANGUAGE sql AS $f$ SELECT ''caf{bytes}'' -- {bytes}\\n $f$;
               COMMENT ON FUNCTION other IS ''{bytes}'';
               CREATE FUNCTION unread() RETURNS void LANGUAGE plpgsql AS $f$ BEGIN PERFORM no{bytes} FROM t; END $f$';
             END $$;
             SELECT count(*) FROM snowflake_convert_all(accept => '{{clients, unread}}')"
        ));
        assert_new_id(&mut db, "INSERT INTO t DEFAULT VALUES RETURNING id");
    }
}

#[test]
fn with_no_analysis_all_code_that_names_or_computes_with_a_key_is_a_finding() {
    let (server, _db) = server_with(
        "CREATE TABLE parcels (code serial PRIMARY KEY, grams int);
         CREATE FUNCTION by_table() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM parcels';
         CREATE FUNCTION by_column(r record) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN r.code; END';
         CREATE FUNCTION by_row() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM to_jsonb(NEW); RETURN NEW; END';
         CREATE TRIGGER by_row AFTER INSERT ON parcels FOR EACH ROW EXECUTE FUNCTION by_row();
         CREATE FUNCTION unrelated() RETURNS int LANGUAGE sql AS 'SELECT 1 /* parcels */';
         CREATE VIEW labels AS SELECT code::varchar(10) FROM parcels;
         CREATE VIEW weights AS SELECT code, grams * 2 FROM parcels WHERE code > 0",
    );
    let result = server.client("snowid").arg("convert").output().unwrap();
    let refusal = String::from_utf8(result.stderr).unwrap();
    assert_eq!(
        Vec::from_iter(refusal.split("--accept ").skip(1).map(str::trim)),
        [
            "'clients'",
            "'function public.by_column(record)'",
            "'function public.by_row()'",
            "'function public.by_table()'",
            "'view public.labels'",
        ],
        "{refusal}"
    );
}
