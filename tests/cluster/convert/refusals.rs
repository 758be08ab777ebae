//! What cannot be converted is refused with its cause, by a dry run too, before anything changes.

use super::*;

/// Checks each case of a schema, the call's arguments, a SQLSTATE and a cause. Any DDL by the call
/// would fail with another error.
fn assert_refused(cases: &[(&str, &str, &str, &str)]) {
    let (_server, mut db) = server_with(
        "CREATE ROLE keeper; CREATE ROLE stranger; GRANT CREATE ON SCHEMA public TO keeper, stranger;
         CREATE FUNCTION forbid() RETURNS event_trigger LANGUAGE plpgsql AS
           $$ BEGIN IF current_query() LIKE 'SELECT%' THEN RAISE 'changed'; END IF; END $$;
         CREATE EVENT TRIGGER forbid ON ddl_command_start EXECUTE FUNCTION forbid();
         CREATE TABLE t (id serial PRIMARY KEY, \"Name\" text);
         ALTER TABLE t OWNER TO keeper",
    );
    for (schema, arguments, sqlstate, cause) in cases {
        for dry_run in [true, false] {
            db.run(&format!("BEGIN; {schema}"));
            db.refuses(&call(&format!("{arguments}, {dry_run}")), sqlstate, cause);
            db.run("ROLLBACK");
        }
    }
}

const T: &str = "'t', 'id'";

#[test]
fn a_column_that_is_no_key_is_refused() {
    let partitions = "CREATE TABLE p (id serial, part int) PARTITION BY LIST (part); \
                      CREATE TABLE p1 PARTITION OF p DEFAULT";
    assert_refused(&[
        ("", "NULL, 'id'", "22004", r#""table""#),
        ("", "'t', NULL", "22004", r#""column""#),
        ("", "4000000000::oid, 'id'", "42809", "relation 4000000000"),
        (
            "",
            "'t_id_seq', 'last_value'",
            "42809",
            "not a user's table",
        ),
        ("", "'pg_class', 'relpages'", "42809", "not a user's table"),
        ("", "'t', 'key'", "42703", "has no column 'key'"),
        ("", "'t', 'ctid'", "42703", "has no column 'ctid'"),
        ("", "'t', ' ID'", "42703", "Letter case"),
        ("", r#"'t', '"Name"'"#, "42703", "double quotes"),
        ("", "'t', 'Name'", "42804", "Its type is text"),
        (
            "ALTER TABLE t ADD n numeric",
            "'t', 'n'",
            "42804",
            "Its type is numeric",
        ),
        (
            "ALTER TABLE t ADD n int GENERATED ALWAYS AS (1) STORED",
            "'t', 'n'",
            "42809",
            "generated",
        ),
        (
            partitions,
            "'p1', 'id'",
            "42809",
            "inherited from table public.p",
        ),
        (
            "CREATE TABLE c (id serial REFERENCES t)",
            "'c', 'id'",
            "42809",
            "column id of table public.t",
        ),
    ]);
}

#[test]
fn what_postgres_cannot_widen_is_refused() {
    assert_refused(&[
        (
            "CREATE TABLE c (t int REFERENCES t) PARTITION BY HASH (t)",
            T,
            "0A000",
            "column t of table public.c",
        ),
        (
            "CREATE TABLE c (t int REFERENCES t) PARTITION BY LIST ((t % 2))",
            T,
            "0A000",
            "partition key",
        ),
        (
            "CREATE TABLE c (t int REFERENCES t, n int) PARTITION BY LIST (n);
             CREATE TABLE c1 PARTITION OF c DEFAULT PARTITION BY HASH (t)",
            T,
            "0A000",
            "column t of table public.c1",
        ),
        (
            "CREATE TYPE r AS (t int); CREATE TABLE c OF r (t REFERENCES t)",
            T,
            "0A000",
            "type public.r",
        ),
        (
            "CREATE TABLE o (id int); CREATE TABLE c () INHERITS (t, o)",
            T,
            "0A000",
            "unrelated parents",
        ),
        (
            "ALTER TABLE t ADD g int GENERATED ALWAYS AS (id * 2) STORED",
            T,
            "0A000",
            "Generated column g",
        ),
        (
            "CREATE TYPE r AS (rows t[]); CREATE TABLE c (old r)",
            T,
            "0A000",
            "column old of table public.c",
        ),
        (
            "CREATE TABLE c (j jsonb CHECK (jsonb_populate_record(NULL::t, j) IS NULL))",
            T,
            "0A000",
            "row type is used by constraint c_j_check",
        ),
        (
            "CREATE DOMAIN d AS int; CREATE DOMAIN bigint_d AS text; ALTER TABLE t ALTER id TYPE d",
            T,
            "42710",
            "bigint_d",
        ),
    ]);
}

#[test]
fn what_cannot_be_rebuilt_is_refused() {
    let with_view = |rest: &str| format!("CREATE VIEW v AS SELECT id FROM t; {rest}");
    let cycle =
        "CREATE VIEW w AS TABLE v; CREATE OR REPLACE VIEW v AS SELECT id FROM t UNION TABLE w";
    let check = "CREATE FUNCTION f() RETURNS bigint LANGUAGE sql RETURN (TABLE v); CREATE TABLE c (n int CHECK (n < f()))";
    let domain =
        |rest: &str| format!("CREATE DOMAIN d AS int; ALTER TABLE t ALTER id TYPE d; {rest}");
    let both_casts = r#"CREATE VIEW v AS SELECT "Name"::int FROM t WHERE id > 0"#;
    let both_in_expressions =
        r#"CREATE VIEW v AS SELECT trim("Name")::int FROM t WHERE coalesce(id, id) > 0"#;
    let identity = "CREATE TABLE i (id int GENERATED ALWAYS AS IDENTITY); CREATE TABLE c (n int DEFAULT nextval('i_id_seq'))";
    assert_refused(&[
        (
            &with_view("CREATE TABLE c (old v)"),
            T,
            "0A000",
            "table public.c It depends on view public.v",
        ),
        (
            &with_view("CREATE DOMAIN d AS v"),
            T,
            "0A000",
            "type public.d",
        ),
        (
            &with_view("ALTER EXTENSION plpgsql ADD VIEW v"),
            T,
            "0A000",
            "extension plpgsql",
        ),
        (&with_view(cycle), T, "0A000", "circle"),
        (
            &with_view(check),
            T,
            "0A000",
            "depends on function public.f()",
        ),
        (
            "CREATE TABLE c (t int REFERENCES t); ALTER TABLE c DISABLE TRIGGER ALL",
            T,
            "55000",
            "disabled",
        ),
        (
            &domain("ALTER TABLE t ADD CHECK (id > 0)"),
            T,
            "0A000",
            "implicit cast",
        ),
        (&domain(both_casts), T, "0A000", "implicit cast"),
        (&domain(both_in_expressions), T, "0A000", "implicit cast"),
        (identity, "'i', 'id'", "2BP01", "column n of table public.c"),
    ]);
}

#[test]
fn the_caller_gets_no_more_rights_than_they_have() {
    let keeper = |schema: &str| format!("{schema}; SET LOCAL ROLE keeper");
    let view = "CREATE VIEW v AS SELECT id FROM t; ALTER VIEW v OWNER TO keeper";
    let regranted = "GRANT SELECT ON v TO stranger WITH GRANT OPTION; SET ROLE stranger; GRANT SELECT ON v TO PUBLIC";
    let reference =
        "CREATE TABLE o (id int PRIMARY KEY); CREATE TABLE c (n int REFERENCES t REFERENCES o);
                     ALTER TABLE c OWNER TO keeper";
    let revoke = "REVOKE CREATE ON SCHEMA public FROM keeper, PUBLIC";
    assert_refused(&[
        (
            "GRANT ALL ON t TO stranger; SET LOCAL ROLE stranger",
            T,
            "42501",
            "owner of table public.t",
        ),
        (
            &keeper("CREATE TABLE c (t int REFERENCES t)"),
            T,
            "42501",
            "owner of table public.c",
        ),
        (
            &keeper("CREATE TABLE c (t bigint REFERENCES t)"),
            T,
            "42501",
            "owner of table public.c",
        ),
        (
            &keeper("CREATE VIEW v AS TABLE t"),
            T,
            "42501",
            "owner of view public.v",
        ),
        (
            &keeper("CREATE TABLE c (); CREATE POLICY p ON c USING (1 IN (SELECT id FROM t))"),
            T,
            "42501",
            "table public.c",
        ),
        (
            &keeper("CREATE SEQUENCE s; ALTER TABLE t ALTER id SET DEFAULT nextval('s')"),
            T,
            "42501",
            "sequence public.s",
        ),
        (
            &keeper("ALTER TABLE t ALTER id TYPE bigint; CREATE TABLE c () INHERITS (t)"),
            T,
            "42501",
            "table public.c",
        ),
        (
            &keeper(&format!("{view}; {regranted}")),
            T,
            "42501",
            "Role stranger has granted",
        ),
        (
            &keeper(&format!("{view}; {revoke}")),
            T,
            "42501",
            "change view public.v",
        ),
        (
            &keeper(revoke),
            T,
            "42501",
            "change sequence public.t_id_seq",
        ),
        (
            &keeper("CREATE SCHEMA s; CREATE DOMAIN s.d AS int; ALTER TABLE t ALTER id TYPE s.d"),
            T,
            "42501",
            "change column id",
        ),
        (
            &keeper(reference),
            T,
            "42501",
            "change constraint c_n_fkey1",
        ),
    ]);
}

#[test]
fn a_key_that_new_ids_would_not_fit_is_refused() {
    let ahead = "ALTER TABLE t ALTER id TYPE bigint; INSERT INTO t VALUES (snowflake_min_id(now() + '1 year'))";
    let hidden = format!(
        "{ahead}; ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; SET LOCAL ROLE keeper"
    );
    assert_refused(&[
        (ahead, T, "22003", "new IDs could reach"),
        (&hidden, T, "22003", "new IDs could reach"),
        (
            "ALTER TABLE t ADD CONSTRAINT small CHECK (id < 1000000)",
            T,
            "23514",
            "constraint small",
        ),
        (
            "CREATE DOMAIN d AS int CHECK (VALUE < 9); ALTER TABLE t ALTER id TYPE d",
            T,
            "23514",
            "d_check",
        ),
        (
            "ALTER TABLE t ADD CHECK (id::text::int > 0)",
            T,
            "42804",
            "t_id_check",
        ),
    ]);
}

#[test]
fn the_cure_for_values_a_little_ahead_works() {
    let (_server, mut db) = server_with(
        "CREATE TABLE t (id bigserial); INSERT INTO t VALUES (snowflake_min_id(now() + '1 hour') + 12345)",
    );
    let error = db.refuses(&call(T), "22003", "could reach");
    db.run(
        error
            .hint()
            .unwrap()
            .split_once("run ")
            .unwrap()
            .1
            .trim_end_matches('.'),
    );
    db.run(&call("'t', 'id', dry_run => true"));
    db.run(&call(T));
    assert!(db.one::<bool>("INSERT INTO t DEFAULT VALUES RETURNING id > (SELECT max(id) FROM t)"));
}

#[test]
fn a_server_that_cannot_issue_can_only_plan_and_widen() {
    let server = Server::builder().no_node().start();
    let mut db = server.connect();
    db.run("CREATE TABLE t (id serial)");
    assert!(!statements(&mut db, "'t', 'id', dry_run => true").is_empty());

    // The refusal does not wait for a lock.
    let mut reader = server.connect();
    reader.run("BEGIN; TABLE t");
    db.run("SET lock_timeout = '5s'");
    assert_eq!(
        db.error(&call(T)).message(),
        db.error("SELECT snowflake_nextval()").message()
    );
    reader.run("COMMIT");

    db.run(&call("'t', 'id', widen_only => true"));
    assert_eq!(
        db.one::<i64>("INSERT INTO t DEFAULT VALUES RETURNING id"),
        1
    );
}

#[test]
fn a_transaction_or_option_that_will_not_do_is_refused() {
    let (server, mut db) = server_with("CREATE TABLE t (id serial)");
    db.refuses(&call("'t', 'id', NULL"), "22004", "dry_run");
    db.refuses(&call("'t', 'id', false, NULL"), "22004", "widen_only");
    db.run("BEGIN ISOLATION LEVEL REPEATABLE READ");
    db.run(&call("'t', 'id', true"));
    db.refuses(&call(T), "25001", "repeatable read");
    db.run("ROLLBACK; BEGIN READ ONLY");
    assert!(
        db.error(&call(T))
            .message()
            .contains("cannot convert in a read-only")
    );
    db.run("ROLLBACK");

    let mut other = server.connect();
    other.run("CREATE TEMPORARY VIEW mine AS TABLE t");
    db.refuses(&call(T), "55006", "another connection");
    other.run(&call(T));
    assert_new_id(&mut other, "INSERT INTO mine DEFAULT VALUES RETURNING id");
}

#[test]
fn a_member_that_may_not_become_a_role_is_refused_before_any_work() {
    let (_server, mut db) = server_with(
        "CREATE ROLE keeper; CREATE ROLE analyst; GRANT CREATE ON SCHEMA public TO keeper, analyst;
         SET ROLE keeper; CREATE TABLE t (id serial PRIMARY KEY); CREATE VIEW v AS TABLE t; RESET ROLE",
    );
    // Earlier versions have no such member.
    let option = if db.major() >= 16 {
        "WITH SET FALSE"
    } else {
        ""
    };
    db.run(&format!("GRANT analyst TO keeper {option}"));
    for (change, words) in [
        ("ALTER VIEW v OWNER TO analyst", "SET ROLE"),
        (
            "GRANT SELECT ON v TO analyst WITH GRANT OPTION; SET LOCAL ROLE analyst; GRANT SELECT ON v TO pg_monitor",
            "only it can grant again",
        ),
    ] {
        db.run(&format!("BEGIN; {change}; SET LOCAL ROLE keeper"));
        match option {
            "" => db.run(&call(T)),
            _ => drop(db.refuses(&call(T), "42501", words)),
        }
        db.run("ROLLBACK");
    }
}

#[test]
fn a_byte_that_is_not_text_stops_only_the_object_that_has_it() {
    let server = Server::builder().start();
    server
        .connect()
        .run("CREATE DATABASE bytes ENCODING 'SQL_ASCII' LOCALE 'C' TEMPLATE template0");
    let mut db = server.connect_with("dbname=bytes");
    db.run(
        r"CREATE EXTENSION snowid; CREATE TABLE t (id serial PRIMARY KEY); CREATE VIEW v AS TABLE t;
          CREATE FUNCTION unrelated() RETURNS int LANGUAGE plpgsql AS E'BEGIN RETURN 1; /* caf\351 */ END';
          COMMENT ON VIEW v IS E'caf\351'",
    );
    db.refuses(&call(T), "22021", "view public.v");
    db.run("COMMENT ON VIEW v IS 'café'");
    db.run(&call(T));
    assert_new_id(&mut db, "INSERT INTO v DEFAULT VALUES RETURNING id");
    assert_eq!(
        db.text("SELECT obj_description('v'::regclass, 'pg_class')"),
        "café"
    );
}
