//! Converting in one transaction. Most tests judge it by what `pg_dump` sees before and after.

mod analysis;
mod audit;
mod cases;
mod casts;
mod concurrency;
mod dependents;
mod frameworks;
mod gate;
mod keys;
mod many;
mod references;
mod refusals;
mod report;
mod shop;

use harness::{Db, Server, output};

/// A server with `schema` loaded, and the superuser's connection.
fn server_with(schema: &str) -> (Server, Db) {
    let server = Server::builder().start();
    let mut db = server.connect();
    db.run(schema);
    (server, db)
}

/// The schema of a database, without comment lines and the random keys of `\restrict`.
fn dump(server: &Server, database: &str) -> String {
    let dump = output(server.client("pg_dump").args(["--schema-only", database]));
    let is_sql =
        |line: &&str| !line.is_empty() && !line.starts_with("--") && !line.starts_with('\\');
    dump.lines().filter(is_sql).collect::<Vec<_>>().join("\n")
}

/// The statements of one dump that the other lacks, each on one line.
fn only_in(dump: &str, other: &str) -> Vec<String> {
    let statements = |dump: &str| -> Vec<String> {
        let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        dump.split(";\n")
            .map(|text| one_line(text.trim_end_matches(';')))
            .collect()
    };
    let other = statements(other);
    let mut own = statements(dump);
    own.retain(|statement| !other.contains(statement));
    own
}

#[track_caller]
fn assert_same(dump: &str, other: &str) {
    let none: Vec<String> = Vec::new();
    assert_eq!(
        (only_in(dump, other), only_in(other, dump)),
        (none.clone(), none)
    );
    assert!(dump == other, "the same statements, in another order");
}

/// A dump in which the integer types cannot be told apart.
fn without_widths(dump: &str) -> String {
    dump.replace("smallint", "bigint")
        .replace("integer", "bigint")
}

/// A call with these arguments, which accepts every finding.
fn call(arguments: &str) -> String {
    format!("SELECT * FROM snowflake_convert({arguments}, accept => '{{*}}')")
}

/// The statements that a call returns.
#[track_caller]
fn statements(db: &mut Db, arguments: &str) -> Vec<String> {
    db.column(&format!(
        "SELECT statement FROM ({}) AS plan WHERE statement IS NOT NULL ORDER BY step",
        call(arguments)
    ))
}

/// What a call only reports, as lines of `object: note`.
#[track_caller]
fn reports(db: &mut Db, arguments: &str) -> String {
    db.text(&format!(
        "SELECT object || ': ' || note FROM ({}) AS plan WHERE statement IS NULL",
        call(arguments)
    ))
}

/// The objects that a dry run of `snowflake_convert_all` has findings on, each with its verdict.
#[track_caller]
fn findings(db: &mut Db, arguments: &str) -> Vec<String> {
    let comma = if arguments.is_empty() { "" } else { ", " };
    db.column(&format!(
        "SELECT object || ': ' || split_part(note, '.', 1) FROM snowflake_convert_all({arguments}{comma}dry_run => true)
         WHERE note ~ '^(Breaks|A guess|Change them)' ORDER BY step"
    ))
}

/// The notices and warnings of a script, which must succeed.
#[track_caller]
fn messages(server: &Server, script: &str) -> String {
    let result = server.psql(script).output().unwrap();
    let messages = String::from_utf8(result.stderr).unwrap();
    assert!(result.status.success(), "{messages}");
    messages
}

#[track_caller]
fn assert_mentions(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "no {phrase:?} in\n{text}");
    }
}

/// Checks that `insert`, which returns a key, gets a new Snowflake ID.
#[track_caller]
fn assert_new_id(db: &mut Db, insert: &str) {
    let id = db.text(insert);
    assert_eq!(id, db.text("SELECT snowflake_currval()"), "{insert}");
}

/// Makes the server record each table that `ALTER TABLE` rewrites, in `rewritten`.
fn count_rewrites(db: &mut Db) {
    db.run(
        "CREATE TABLE rewritten (name text);
         CREATE FUNCTION record_rewrite() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER AS
           'BEGIN INSERT INTO public.rewritten
              SELECT relname FROM pg_class WHERE oid = pg_event_trigger_table_rewrite_oid(); END';
         CREATE EVENT TRIGGER record_rewrite ON table_rewrite EXECUTE FUNCTION record_rewrite();
         GRANT ALL ON rewritten TO PUBLIC",
    );
}

/// The tables rewritten since the last look, with repeats.
fn take_rewrites(db: &mut Db) -> Vec<String> {
    db.column(
        "WITH taken AS (DELETE FROM rewritten RETURNING name) SELECT name FROM taken ORDER BY 1",
    )
}
