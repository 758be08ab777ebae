//! The casts to narrow types that the parser adds are taken out, and the user's own are kept.

use super::*;

const SCHEMA: &str = r#"
    CREATE DOMAIN positive AS int CHECK (VALUE > 0);
    CREATE DOMAIN key AS positive;
    CREATE DOMAIN tiny AS smallint;
    CREATE TABLE t (id key PRIMARY KEY);
    CREATE TABLE c ("The {""T"")" key REFERENCES t, small smallint REFERENCES t, tiny tiny REFERENCES t,
                    words text DEFAULT '7')"#;

/// Converts `t.id`, and returns a new ID that every column now holds.
fn convert_and_fill(db: &mut Db) -> i64 {
    db.run(&call("'t', 'id'"));
    let id = db.one("INSERT INTO t DEFAULT VALUES RETURNING id::bigint");
    db.run("INSERT INTO c SELECT id, id, id FROM t");
    id
}

#[test]
fn casts_that_the_parser_added_do_not_narrow_what_is_rebuilt() {
    let (_server, mut db) = server_with(SCHEMA);
    let queries = [
        r#"SELECT id FROM t JOIN c ON "The {""T"")" = id"#,
        "SELECT max(x) FROM v0",
        "SELECT coalesce(small, 0) FROM c",
        "SELECT coalesce(max(small), 0) FROM c",
        "SELECT coalesce(max(tiny), 0) FROM c",
        "SELECT coalesce(id, id) + 0 FROM t",
        "SELECT (SELECT id FROM t) + 0",
        "SELECT CASE WHEN id > 0 THEN id ELSE id END + 0 FROM t",
        "SELECT CASE id WHEN 0 THEN 0 ELSE id END FROM t",
        "SELECT (ARRAY[id])[1] + 0 FROM t",
        "SELECT id FROM t WHERE 0 <> ALL (ARRAY[id])",
        "SELECT id FROM t WHERE id IN (SELECT small FROM c) AND id NOT IN (1, 2)",
        "SELECT lag(id, 0) OVER () + 0 FROM t",
        "SELECT coalesce(id, id) + 0 FROM t GROUP BY coalesce(id, id)",
        "SELECT id + 0 FROM t JOIN (SELECT small AS id FROM c) AS s USING (id)",
        "SELECT coalesce(id, id) + 0::smallint FROM t",
    ];
    for (n, query) in queries.iter().enumerate() {
        db.run(&format!("CREATE VIEW v{n} (x) AS {query}"));
    }
    db.run(
        "CREATE FUNCTION newest() RETURNS bigint LANGUAGE sql RETURN (SELECT max(id) FROM t);
         CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
         CREATE TRIGGER positive AFTER INSERT ON t FOR EACH ROW WHEN (NEW.id > 0) EXECUTE FUNCTION pass()",
    );
    let reports = reports(&mut db, "'t', 'id', dry_run => true");
    assert!(!reports.contains("It casts"), "{reports}");
    let id = convert_and_fill(&mut db).to_string();
    for (n, query) in queries.iter().enumerate() {
        assert_eq!(db.text(&format!("TABLE v{n}")), id, "{query}");
    }
    assert_eq!(db.text("SELECT newest()"), id);
}

#[test]
fn casts_that_the_user_wrote_are_kept_and_reported() {
    let (_server, mut db) = server_with(SCHEMA);
    db.run(
        "CREATE VIEW mixed AS SELECT id + 0 AS id, (words || '0')::int + 1 AS n, '(id)::integer' AS quoted FROM t, c;
         CREATE POLICY own ON t USING (id = current_setting('app.key')::key);
         ALTER TABLE c ALTER small SET DEFAULT current_setting('app.key')::tiny",
    );
    assert_mentions(
        &reports(&mut db, "'t', 'id', dry_run => true"),
        &[
            "policy own on table public.t: Breaks on the first large ID. A key of 19 digits does not fit a cast to",
            "column small of table public.c: Breaks on the first large ID. A key of 19 digits does not fit a cast to",
        ],
    );
    let id = convert_and_fill(&mut db);
    assert_eq!(db.text("TABLE mixed"), format!("{id}|71|(id)::integer"));
    assert_mentions(&db.text("SELECT qual FROM pg_policies"), &["::key"]);
}

#[test]
fn a_function_that_takes_a_narrow_domain_stops_the_conversion() {
    let (_server, mut db) = server_with(SCHEMA);
    db.run(
        "CREATE FUNCTION may_see(positive) RETURNS boolean LANGUAGE sql RETURN true;
         CREATE VIEW seen AS SELECT may_see(id) FROM t",
    );
    db.refuses(&call("'t', 'id'"), "42804", "view public.seen");
}
