//! What depends on a widened column comes through as it was.

use super::*;

const CASE: &str = include_str!("../../cases/dependents.sql");

/// What a dump does not show.
const STATE: &str = "
    SELECT conrelid::regclass::text, conname, convalidated FROM pg_constraint WHERE oid >= 16384 ORDER BY 1, 2;
    SELECT indexrelid::regclass::text, indisvalid FROM pg_index WHERE indexrelid::regclass::text !~ '^pg_' ORDER BY 1;
    SELECT matviewname, ispopulated FROM pg_matviews ORDER BY 1;
    SELECT description FROM pg_description WHERE objoid >= 16384 ORDER BY 1;
    TABLE totals ORDER BY 1; TABLE totals_again ORDER BY 1; TABLE transfers ORDER BY 1";

/// Widens `accounts.id` in the way given, and checks that nothing but widths changed.
fn comes_through(widen: impl FnOnce(&mut Db)) {
    let (server, mut db) = server_with(CASE);
    count_rewrites(&mut db);
    db.run("ALTER SEQUENCE accounts_id_seq AS bigint");
    if db.major() < 15 {
        // There, only a superuser can switch a partition's copy of a trigger.
        db.run("ALTER TABLE entries_old ENABLE TRIGGER on_partitions");
    }
    let (before, state) = (dump(&server, "postgres"), db.text(STATE));
    widen(&mut db);
    db.run("RESET ROLE");
    assert_same(
        &without_widths(&dump(&server, "postgres")),
        &without_widths(&before),
    );
    assert_eq!(db.text(STATE), state);
    assert_eq!(
        take_rewrites(&mut db).join(" "),
        "accounts cards chips draft_notes entries_old entries_rest entry_tags notes pinned_notes transfers"
    );
    db.run(&call("'accounts', 'id'"));
    assert_new_id(&mut db, "INSERT INTO recent DEFAULT VALUES RETURNING id");
    db.run(
        "INSERT INTO entries VALUES (newest(), 2024); INSERT INTO transfers VALUES (newest(), 1)",
    );
}

#[test]
fn every_kind_of_dependent_survives_the_owner() {
    comes_through(|db| {
        db.run("SET ROLE keeper");
        db.run(&call("'accounts', 'id', widen_only => true"));
        assert_eq!(db.text("SELECT current_user"), "keeper");
    });
}

#[test]
fn every_kind_of_dependent_survives_a_superuser_with_odd_settings() {
    comes_through(|db| {
        let settings = "SELECT name, setting FROM pg_settings WHERE name NOT LIKE 'snowid.%'";
        db.run("SET datestyle = 'SQL, DMY'; SET standard_conforming_strings = off; SET quote_all_identifiers = on");
        db.run("BEGIN");
        let before = db.text(settings);
        db.run(&call("'accounts', 'id', widen_only => true"));
        assert_eq!(db.text(settings), before);
        db.run("COMMIT; RESET ALL");
    });
}

#[test]
fn every_kind_of_dependent_survives_the_statements_run_by_hand() {
    comes_through(|db| {
        db.run("SET ROLE keeper");
        let planned = statements(db, "'accounts', 'id', true, true");
        db.run("BEGIN; SET LOCAL search_path = ''");
        planned.iter().for_each(|statement| db.run(statement));
        db.run("COMMIT");
    });
}

#[test]
fn tablespaces_are_kept() {
    let (server, mut db) = server_with("");
    let folder = harness::scratch_dir();
    db.run(&format!(
        "CREATE TABLESPACE other LOCATION '{}'",
        folder.path().display()
    ));
    db.run(
        "CREATE TABLE t (id int, part bigint, UNIQUE (id, part) USING INDEX TABLESPACE other DEFERRABLE)
           PARTITION BY LIST (part);
         CREATE TABLE t_all PARTITION OF t DEFAULT;
         CREATE INDEX ON t (id) TABLESPACE other WHERE part > 0;
         CREATE MATERIALIZED VIEW moved TABLESPACE other AS SELECT id FROM t;
         CREATE MATERIALIZED VIEW stays AS SELECT id FROM t;
         CREATE INDEX ON moved (id)",
    );
    let before = dump(&server, "postgres");
    db.run("BEGIN; CREATE ROLE keeper; GRANT CREATE ON SCHEMA public TO keeper");
    for relation in ["t", "t_all", "moved", "stays"] {
        db.run(&format!("ALTER TABLE {relation} OWNER TO keeper"));
    }
    db.run("SET LOCAL ROLE keeper");
    let refusal = db.refuses(&call("'t', 'id', true"), "42501", "privilege");
    assert!(refusal.hint().unwrap().contains("ON TABLESPACE other"));
    db.run("ROLLBACK; SET default_tablespace = other");
    db.run(&call("'t', 'id', widen_only => true"));
    assert_same(&dump(&server, "postgres"), &without_widths(&before));
}

#[test]
fn users_functions_run_under_the_callers_search_path() {
    let (_server, mut db) = server_with(
        "CREATE SCHEMA app; SET search_path = app, public;
         CREATE FUNCTION least_id() RETURNS bigint LANGUAGE sql IMMUTABLE RETURN 1;
         CREATE FUNCTION is_valid(id bigint) RETURNS boolean LANGUAGE plpgsql IMMUTABLE
           AS 'BEGIN RETURN id >= least_id(); END';
         CREATE TABLE t (id serial CHECK (is_valid(id)));
         INSERT INTO t DEFAULT VALUES",
    );
    db.run(&call("'t', 'id'"));
    assert_new_id(&mut db, "INSERT INTO t DEFAULT VALUES RETURNING id");
}

#[test]
fn a_definition_that_needs_an_integer_is_foretold_and_leaves_the_schema_as_it_was() {
    let (server, mut db) = server_with(
        "CREATE TABLE t (id serial PRIMARY KEY);
         CREATE FUNCTION may_see(int) RETURNS boolean LANGUAGE sql RETURN true;
         CREATE VIEW seen AS SELECT id FROM t WHERE may_see(id)",
    );
    let before = dump(&server, "postgres");
    let cause = "view public.seen does not work with a bigint key";
    db.refuses(&call("'t', 'id', true"), "42804", cause);
    let error = db.refuses(&call("'t', 'id'"), "42804", cause);
    assert!(error.detail().unwrap().contains("may_see(bigint)"));
    db.run("DO $$ BEGIN PERFORM snowflake_convert('t', 'id', accept => '{*}'); EXCEPTION WHEN datatype_mismatch THEN END $$");
    assert_same(&dump(&server, "postgres"), &before);
}

#[test]
fn a_path_that_shadows_built_in_names_does_not_change_a_definition() {
    let (server, mut db) = server_with(
        "CREATE TABLE t (id bigserial PRIMARY KEY); CREATE TABLE c (t int REFERENCES t, words varchar);
         CREATE VIEW v AS SELECT t, upper(words) FROM c;
         CREATE FUNCTION public.upper(text) RETURNS text LANGUAGE sql RETURN 'shadow'",
    );
    let before = dump(&server, "postgres");
    db.run("SET search_path = public, pg_catalog; CREATE TEMPORARY TABLE text ()");
    db.run(&call("'t', 'id', widen_only => true"));
    assert_same(&dump(&server, "postgres"), &without_widths(&before));
    assert_eq!(db.text("SHOW search_path"), "public, pg_catalog");
}

#[test]
fn every_widened_table_has_statistics_afterwards() {
    let (_server, mut db) = server_with(
        "CREATE TABLE t (id serial PRIMARY KEY); CREATE TABLE heir () INHERITS (t);
         CREATE TABLE c (id int REFERENCES t, n int) PARTITION BY LIST (n);
         CREATE TABLE c1 PARTITION OF c DEFAULT;
         INSERT INTO t VALUES (1); INSERT INTO heir VALUES (2); INSERT INTO c VALUES (1, 1); ANALYZE",
    );
    db.run(&call("'t', 'id'"));
    let analyzed = "SELECT DISTINCT tablename FROM pg_stats WHERE schemaname = 'public' AND attname = 'id' ORDER BY 1";
    assert_eq!(db.text(analyzed), "c\nc1\nheir\nt");
}

#[test]
fn copies_that_lie_elsewhere_are_reported() {
    let (_server, mut db) = server_with(
        r#"CREATE TABLE categories (id serial PRIMARY KEY);
           CREATE TABLE by_key (category bigint REFERENCES categories) PARTITION BY RANGE (category);
           CREATE TABLE built_in (category int REFERENCES categories CHECK (category < 100));
           CREATE TABLE loose ("ParentCategoryID" smallint, category_ids int[], category_id bigint, size int);
           CREATE TABLE shelves (kind int PRIMARY KEY);
           CREATE TABLE books (shelf int REFERENCES categories REFERENCES shelves);
           CREATE PUBLICATION everything FOR ALL TABLES"#,
    );
    let reports = reports(&mut db, "'categories', 'id'");
    assert_mentions(
        &reports,
        &[
            "column kind of table public.shelves: Breaks on the first large ID. A column that holds the key refers to this one too",
            "table public.by_key: Breaks on the first large ID. The table is partitioned by the key",
            "built_in_category_check on table public.built_in: Breaks on the first large ID. It will refuse new IDs",
            "column ParentCategoryID of table public.loose: A guess. Its name suggests",
            "column category_ids of table public.loose: A guess. Its name suggests",
            "table public.categories: Breaks on the first large ID. The table is published",
        ],
    );
    assert_eq!(
        reports.matches("table public.loose").count(),
        2,
        "{reports}"
    );
}

#[test]
fn a_not_null_that_a_partition_named_stays_with_its_comment() {
    let (_server, mut db) = server_with(
        "CREATE TABLE t (id serial, part int) PARTITION BY LIST (part);
         CREATE TABLE t1 (part int, id int CONSTRAINT own NOT NULL);
         ALTER TABLE t ATTACH PARTITION t1 DEFAULT",
    );
    let is_constraint = db.major() >= 18;
    if is_constraint {
        db.run("COMMENT ON CONSTRAINT own ON t1 IS 'kept'");
    }
    db.run(&call("'t', 'id'"));
    assert_eq!(
        db.error("INSERT INTO t1 VALUES (1, NULL)").code().code(),
        "23502"
    );
    let named =
        "SELECT conname, obj_description(oid) FROM pg_constraint WHERE conrelid = 't1'::regclass";
    assert_eq!(
        db.text(named),
        if is_constraint {
            "t_id_not_null|kept"
        } else {
            ""
        }
    );
}

#[test]
fn children_keep_their_own_not_nulls_and_their_inherited_ones() {
    let (server, mut db) = server_with(
        "CREATE TABLE t (id int PRIMARY KEY);
         CREATE TABLE own (PRIMARY KEY (id)) INHERITS (t);
         CREATE TABLE own_too (id int NOT NULL) INHERITS (own);
         CREATE TABLE plain () INHERITS (t);
         CREATE TABLE plain_too () INHERITS (plain)",
    );
    let before = dump(&server, "postgres");
    db.run(&call("'t', 'id', widen_only => true"));
    assert_same(&dump(&server, "postgres"), &without_widths(&before));
    db.run(&call("'t', 'id'"));
    assert_new_id(&mut db, "INSERT INTO own_too DEFAULT VALUES RETURNING id");
}
