//! The gate: `accept`, `widen` and `force`, and the call that would pass.

use super::*;

const SCHEMA: &str = r#"
    CREATE TABLE members (id serial PRIMARY KEY);
    CREATE TABLE "Notes" ("closedById" int, member_id int);
    CREATE SCHEMA old;
    CREATE TABLE old."Notes" (member_id int);
    CREATE VIEW labels AS SELECT lpad(id::text, 8, '0') FROM members;
    CREATE FUNCTION greet(who int, "it's" varchar) RETURNS bigint LANGUAGE sql
      AS 'SELECT count(*) FROM members WHERE id = who'"#;

const FINDINGS: [&str; 6] = [
    "function public.greet(integer,character varying)",
    "view public.labels",
    "clients",
    r#"column closedById of table public."Notes""#,
    r#"column member_id of table old."Notes""#,
    r#"column member_id of table public."Notes""#,
];

/// The start of a call of each function, up to its next argument.
const CALLS: [&str; 3] = [
    "snowflake_convert('members', 'id'",
    "snowflake_convert_all('{members}'",
    "snowflake_online_plan('members', 'id'",
];

/// The objects that the refusal of `sql` lists.
#[track_caller]
fn open(db: &mut Db, sql: &str) -> Vec<String> {
    let error = db.refuses(sql, "2BP01", "not accepted");
    // With RUST_BACKTRACE in the server's environment, indented lines follow.
    let lines = error.detail().unwrap().lines();
    let lines = lines.take_while(|line| !line.starts_with(' '));
    lines
        .map(|line| line.split_once(": ").unwrap().0.into())
        .collect()
}

fn passing_call(words: &str) -> &str {
    words.split_once("This call would pass: ").unwrap().1
}

#[test]
fn each_function_lists_every_finding_and_gives_a_call_that_passes() {
    let (server, mut db) = server_with(SCHEMA);
    let before = dump(&server, "postgres");
    for start in CALLS {
        let sql = format!("SELECT * FROM {start})");
        assert_eq!(open(&mut db, &sql), FINDINGS, "{sql}");
        let error = db.error(&sql);
        let passing = passing_call(error.hint().unwrap());
        assert_mentions(passing, &[start.split('(').next().unwrap()]);
        db.run("BEGIN");
        assert_mentions(&db.text(passing), &FINDINGS);
        db.run("ROLLBACK");
    }
    assert_same(&dump(&server, "postgres"), &before);
}

#[test]
fn a_dry_run_ends_with_the_call_that_would_pass() {
    let (_server, mut db) = server_with(SCHEMA);
    for start in &CALLS[..2] {
        let last = db.text(&format!(
            "SELECT note FROM {start}, dry_run => true, accept => '{{clients}}', widen => '{{closedById}}')
             ORDER BY step DESC LIMIT 1"
        ));
        db.run(&format!("BEGIN; {}", passing_call(&last)));
        assert_new_id(&mut db, "INSERT INTO members DEFAULT VALUES RETURNING id");
        db.run(r#"INSERT INTO "Notes" ("closedById") TABLE members; ROLLBACK"#);
    }
}

#[test]
fn a_name_as_people_type_it_accepts_just_its_finding() {
    let (_server, mut db) = server_with(SCHEMA);
    let spellings: [&[&str]; 6] = [
        &[
            "greet",
            "Public.Greet(INT, varchar)",
            "function greet (int4,character varying)",
        ],
        &["labels", "VIEW  labels", "public . labels"],
        &[" Clients "],
        &[
            "closedbyid",
            r#""Notes"."closedById""#,
            "column notes.closedById",
        ],
        &["old.notes.member_id", "member_id of old.Notes"],
        &["public.Notes.member_id"],
    ];
    for (finding, spellings) in FINDINGS.iter().zip(spellings) {
        for name in spellings.iter().chain([finding]) {
            let sql = format!("SELECT {}, accept => ARRAY['{name}'])", CALLS[0]);
            let others = FINDINGS.iter().copied().filter(|it| it != finding);
            assert_eq!(open(&mut db, &sql), Vec::from_iter(others), "{name}");
        }
    }
    // An array's literal splits a signature at its comma.
    let sql = format!(
        "SELECT {}, accept => '{{greet(int, varchar), labels}}')",
        CALLS[0]
    );
    assert_eq!(open(&mut db, &sql), FINDINGS[2..]);
}

#[test]
fn a_name_that_fits_nothing_or_several_things_is_an_error() {
    let (_server, mut db) = server_with(SCHEMA);
    db.run("CREATE TYPE pair AS (member_id int)");
    for (arguments, sqlstate, cause) in [
        (
            "accept => '{*, client}'",
            "42704",
            r#""client" in accept matches no finding"#,
        ),
        ("accept => '{greet(text)}'", "42704", "greet(text)"),
        ("accept => '{table labels}'", "42704", "table labels"),
        ("accept => '{Notes}'", "42704", "Notes"),
        (r#"accept => '{""}'"#, "42704", "matches no finding"),
        (
            "widen => '{labels}'",
            "42704",
            r#""labels" in widen matches no integer column"#,
        ),
        ("accept => '{notes.member_id}'", "42P09", FINDINGS[4]),
        ("widen => '{member_id}'", "42P09", FINDINGS[5]),
        (
            "widen => '{pair.member_id}'",
            "42809",
            "cannot widen column member_id",
        ),
        (
            "widen => '{closedById}', accept => '{closedById}'",
            "42704",
            "closedById",
        ),
    ] {
        for dry_run in [true, false] {
            let sql = format!("SELECT {}, dry_run => {dry_run}, {arguments})", CALLS[1]);
            db.refuses(&sql, sqlstate, cause);
        }
    }
}

#[test]
fn widening_alone_waits_only_for_what_breaks_with_no_large_id() {
    let (_server, mut db) = server_with(SCHEMA);
    db.run(
        "CREATE FUNCTION greet_all() RETURNS SETOF bigint LANGUAGE sql AS $$ SELECT greet(id, '') FROM members $$;
         CREATE FUNCTION run(t text) RETURNS void LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'SELECT id FROM ' || t; END $$",
    );
    let widen = format!("SELECT {}, widen_only => true", CALLS[1]);
    assert_eq!(
        open(&mut db, &format!("{widen})")),
        [
            "function public.greet_all()",
            "clients",
            "function public.run(text)"
        ]
    );
    db.run(&format!(
        "{widen}, accept => '{{greet_all, clients, run}}')"
    ));

    // The keys are wide now, and the switch still needs its own word.
    let switch = format!("SELECT {})", CALLS[1]);
    assert!(
        FINDINGS
            .iter()
            .all(|it| open(&mut db, &switch).contains(&it.to_string()))
    );
    db.run(&format!("SELECT {}, force => true)", CALLS[1]));
    assert_new_id(&mut db, "INSERT INTO members DEFAULT VALUES RETURNING id");
}

#[test]
fn a_call_that_has_run_can_run_again() {
    let (_server, mut db) = server_with(SCHEMA);
    let sql = format!(
        "SELECT count(*) > 0 FROM {}, accept => '{{clients, greet, labels}}', widen => '{{*, closedById}}')",
        CALLS[1]
    );
    assert_eq!([db.text(&sql), db.text(&sql)], ["t", "f"]);
}

#[test]
fn a_key_that_is_wide_already_is_refused_for_its_clients_and_for_a_sweep() {
    let (_server, mut db) = server_with(
        "CREATE TABLE jobs (id bigserial PRIMARY KEY, is_seen boolean);
         CREATE PROCEDURE sweep() LANGUAGE plpgsql AS $$
         DECLARE low bigint := (SELECT min(id) FROM jobs); high bigint := (SELECT max(id) FROM jobs);
         BEGIN
           WHILE low <= high LOOP
             UPDATE jobs SET is_seen = true WHERE id >= low AND id < low + 1000;
             low := low + 1000;
           END LOOP;
         END $$",
    );
    for cause in [
        "pass 2^53",
        "from min(id) to max(id) will not end",
        "public.sweep(): A guess",
    ] {
        db.refuses("SELECT snowflake_convert_all()", "2BP01", cause);
    }
}
