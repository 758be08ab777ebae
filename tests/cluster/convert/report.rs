//! What the report says of code and columns, and what a dry run may do to find it out.

use super::*;

const SCHEMA: &str = "
    CREATE TABLE books (id serial PRIMARY KEY, title text, pages int);
    CREATE TABLE loans (book int REFERENCES books, days int);
    CREATE TYPE entry AS (book int, title text);
    CREATE FUNCTION shelve(n int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN 0; END'";

/// A function's result, language and body.
const BROKEN_AT_ONCE: [(&str, &str, &str); 12] = [
    (
        "bigint",
        "sql",
        "SELECT count(*) FILTER (WHERE shelve(id) = 0) FROM books",
    ),
    (
        "int",
        "plpgsql",
        "DECLARE b books; r record; BEGIN SELECT * INTO b FROM books; r := b; RETURN shelve(r.id); END",
    ),
    (
        "void",
        "plpgsql",
        "DECLARE c CURSOR (n int) FOR TABLE books LIMIT n; BEGIN FOR b IN c(1) LOOP PERFORM shelve(b.id); END LOOP; END",
    ),
    ("int", "sql", "SELECT shelve(id) FROM books"),
    ("int", "sql", "SELECT shelve(n => max(book)) FROM loans"),
    ("date", "sql", "SELECT current_date + id FROM books"),
    ("bigint", "sql", "SELECT nextval('books_id_seq')"),
    (
        "int",
        "plpgsql",
        "DECLARE b books; BEGIN RETURN shelve(b.id); END",
    ),
    (
        "int",
        "plpgsql",
        "DECLARE b books.id%TYPE; BEGIN RETURN shelve(b); END",
    ),
    (
        "void",
        "plpgsql",
        "DECLARE r record; BEGIN FOR r IN TABLE loans LOOP PERFORM shelve(r.book); END LOOP; END",
    ),
    (
        "SETOF entry",
        "plpgsql",
        "BEGIN RETURN QUERY SELECT id, title FROM books; END",
    ),
    (
        "void",
        "plpgsql",
        "BEGIN EXECUTE 'SELECT shelve(id) FROM books'; END",
    ),
];

const BROKEN_LATER: [(&str, &str, &str); 5] = [
    (
        "void",
        "plpgsql",
        "BEGIN FOR n IN 1..(SELECT max(id) FROM books) LOOP EXIT; END LOOP; END",
    ),
    ("int", "sql", "SELECT max(id) FROM books"),
    ("text", "sql", "SELECT max(id::int)::text FROM books"),
    (
        "int[]",
        "plpgsql",
        "BEGIN RETURN ARRAY(SELECT book FROM loans); END",
    ),
    (
        "void",
        "plpgsql",
        "DECLARE n int; BEGIN SELECT max(id) INTO n FROM books; END",
    ),
];

const SOUND: [(&str, &str, &str); 4] = [
    ("int", "sql", "SELECT max(pages) FROM books"),
    ("int", "sql", "SELECT count(id)::int FROM books"),
    (
        "SETOF books",
        "plpgsql",
        "BEGIN RETURN QUERY TABLE books; END",
    ),
    (
        "int",
        "plpgsql",
        "DECLARE n int; BEGIN SELECT days INTO n FROM loans JOIN books ON id = book; RETURN n; END",
    ),
];

#[test]
fn each_function_breaks_when_the_report_says() {
    let (_server, mut db) = server_with(SCHEMA);
    let kinds = [
        (&BROKEN_AT_ONCE[..], "Breaks at the commit"),
        (&BROKEN_LATER, "Breaks on the first large ID"),
        (&SOUND, ""),
    ];
    let all = kinds
        .iter()
        .flat_map(|(all, verdict)| all.iter().map(move |it| (it, *verdict)));
    db.run("INSERT INTO books DEFAULT VALUES; INSERT INTO loans VALUES (1, 1)");
    for (n, ((result, language, body), _)) in all.clone().enumerate() {
        db.run(&format!(
            "CREATE FUNCTION f{n}() RETURNS {result} LANGUAGE {language} AS $${body}$$; SELECT f{n}()"
        ));
    }
    db.run(&format!("CREATE TABLE report AS {}", call("'books', 'id'")));
    for stage in ["Breaks at the commit", "Breaks"] {
        for (n, ((.., body), verdict)) in all.clone().enumerate() {
            let said = db.text(&format!(
                "SELECT split_part(note, '.', 1) FROM report WHERE object = 'function public.f{n}()' AND statement IS NULL"
            ));
            assert_eq!(said, verdict, "{body}");
            let fails = db.batch_execute(&format!("SELECT f{n}()")).is_err();
            assert_eq!(fails, verdict.starts_with(stage), "{body}");
        }
        db.run(
            "INSERT INTO books DEFAULT VALUES; INSERT INTO loans VALUES (snowflake_currval(), 1)",
        );
    }
}

#[test]
fn the_worst_come_first_and_an_object_has_one_row() {
    let (_server, mut db) = server_with(SCHEMA);
    db.run(
        "CREATE TABLE archive (book_id int);
         CREATE FUNCTION worst() RETURNS int LANGUAGE sql
           AS $$ SELECT shelve(id), nextval('books_id_seq') FROM books; SELECT max(id) FROM books $$",
    );
    assert_eq!(
        db.column::<String>(
            "SELECT object || ': ' || split_part(note, '.', 1) FROM snowflake_convert('books', 'id', true)
             WHERE note ~ '^(Breaks|A guess)' ORDER BY step"
        ),
        [
            "function public.worst(): Breaks at the commit",
            "function public.shelve(integer): Breaks on the first large ID",
            "column book_id of table public.archive: A guess",
        ]
    );
}

#[test]
fn a_copy_of_the_table_and_sampled_values_are_evidence() {
    let (_server, mut db) = server_with(SCHEMA);
    db.run(
        "INSERT INTO books (id) SELECT generate_series(5001, 5100);
         CREATE TABLE history (LIKE books);
         CREATE TABLE jobs AS SELECT id AS subject, id - 5000 AS tries FROM books",
    );
    let reports = reports(&mut db, "'books', 'id', dry_run => true");
    assert_mentions(
        &reports,
        &[
            "column id of table public.history: A guess. Its table has all the columns of public.books",
            "column subject of table public.jobs: A guess. All its sampled values are in public.books.id",
        ],
    );
    assert_eq!(reports.matches("A guess.").count(), 2, "{reports}");
}

#[test]
fn a_dry_run_runs_the_owners_code_as_the_owner() {
    let (server, _db) = server_with(
        "CREATE ROLE keeper; GRANT CREATE ON SCHEMA public TO keeper; SET ROLE keeper;
         CREATE FUNCTION tell(bigint) RETURNS boolean LANGUAGE plpgsql IMMUTABLE
           AS $$ BEGIN RAISE WARNING 'run by %', current_user; RETURN true; END $$;
         CREATE DOMAIN told AS bigint CHECK (tell(VALUE));
         CREATE TABLE t (id bigserial PRIMARY KEY CHECK (tell(id)), n int);
         CREATE INDEX ON t (n) WHERE tell(0);
         CREATE TABLE c (id told REFERENCES t);
         CREATE FUNCTION f() RETURNS void LANGUAGE sql AS $$ SELECT '{1}'::told[] FROM t $$;
         INSERT INTO t (n) SELECT generate_series(1, 20)",
    );
    for sql in [&call("'t', 'id', true"), "SELECT snowflake_keys()"] {
        let messages = messages(&server, sql);
        assert_mentions(&messages, &["run by keeper"]);
        assert!(!messages.contains("run by postgres"), "{messages}");
    }
}

#[test]
fn an_error_that_is_not_about_the_key_keeps_its_words() {
    let (server, mut db) = server_with("");
    for (database, encoding) in [("utf", "UTF8"), ("bytes", "SQL_ASCII")] {
        db.run(&format!(
            "CREATE DATABASE {database} ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0"
        ));
        let mut db = server.connect_with(&format!("dbname={database}"));
        db.run(
            "CREATE EXTENSION snowid;
             CREATE TABLE 注文 (id serial PRIMARY KEY, n text);
             CREATE MATERIALIZED VIEW squares AS SELECT id, n::int * n::int FROM 注文",
        );
        for (value, sqlstate, message) in [
            ("100000", "22003", "integer out of range"),
            (
                "百",
                "22P02",
                r#"invalid input syntax for type integer: "百""#,
            ),
        ] {
            let insert = format!("INSERT INTO 注文 (n) VALUES ('{value}')");
            let error = db.error(&format!("{insert}; {}", call("'注文', 'id'")));
            assert_eq!((error.code().code(), error.message()), (sqlstate, message));
        }
        db.run("ALTER TABLE 注文 ADD CHECK (id < 1000 OR ('番' || id)::int > 0)");
        let script = format!("\\c {database}\n\\encoding UTF8\n{}", call("'注文', 'id'"));
        assert_mentions(&reports(&mut db, "'注文', 'id', true"), &["integer: \"番"]);
        assert_mentions(
            &messages(&server, &script),
            &[
                "rewriting table public.\"注文\"",
                "WARNING:  column id of table public.\"注文\"",
            ],
        );
    }
}
