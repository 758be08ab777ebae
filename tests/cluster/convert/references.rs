//! The narrow columns that hold keys with no foreign key.

use super::*;

const SCHEMA: &str = r#"
    CREATE TABLE members (id serial PRIMARY KEY, name text);
    CREATE TABLE colours (id int PRIMARY KEY);
    CREATE TABLE notes (
      id serial PRIMARY KEY, member_id int, author_id int, "closedById" int, created_by smallint,
      watcher_ids int[], parent int, ownerid int, id_reviewer int,
      colour_id int, shade_id int REFERENCES colours, editor_id bigint, words int, sort_by int, is_valid int,
      members int);
    CREATE TABLE files (res_model text, res_id int, "ownerType" text, "ownerId" int, colour_type text, colour_id int);
    CREATE TABLE revisions (rev_number int, rev_member int);
    CREATE VIEW authors AS SELECT author_id FROM notes"#;

const SUSPECTS: &str = "files.colour_id files.ownerId files.res_id notes.author_id notes.closedById \
                        notes.created_by notes.id_reviewer notes.member_id notes.ownerid notes.parent \
                        notes.watcher_ids revisions.rev_member";

/// The columns among some descriptions, as `table.column`, sorted.
fn columns(descriptions: &[String]) -> String {
    let short = |description: &String| {
        let (column, table) = description
            .strip_prefix("column ")?
            .split_once(" of table public.")?;
        Some(format!("{}.{column}", table.split(':').next()?))
    };
    let mut columns: Vec<String> = descriptions.iter().filter_map(short).collect();
    columns.sort();
    columns.join(" ")
}

fn left_narrow(db: &mut Db) -> String {
    columns(&db.column("SELECT narrowest FROM snowflake_keys() WHERE problem IS NOT NULL"))
}

#[test]
fn references_named_for_their_role_and_pairs_are_found_with_or_without_rows() {
    let (_server, mut db) = server_with(SCHEMA);
    assert_eq!(columns(&findings(&mut db, "")), SUSPECTS);
    db.run(
        "INSERT INTO members (name) SELECT n FROM generate_series(1, 300) n;
         INSERT INTO notes (member_id, author_id) SELECT id, -id FROM members;
         INSERT INTO files (res_model, res_id) SELECT 'member', id FROM members; ANALYZE",
    );
    assert_eq!(columns(&findings(&mut db, "")), SUSPECTS);
}

#[test]
fn widen_takes_them_all_in_the_one_rewrite() {
    let (_server, mut db) = server_with(SCHEMA);
    // Code puts one of them in a column whose name says nothing.
    db.run(
        "CREATE TABLE trail (n int);
         CREATE FUNCTION copy_authors() RETURNS void LANGUAGE sql AS 'INSERT INTO trail TABLE authors'",
    );
    count_rewrites(&mut db);
    db.run("SELECT snowflake_convert_all(accept => '{clients}', widen => '{*}')");
    assert_eq!(
        take_rewrites(&mut db),
        ["files", "members", "notes", "revisions", "trail"]
    );
    db.run(
        "INSERT INTO members DEFAULT VALUES;
         INSERT INTO notes SELECT id, id, id, id, id, ARRAY[id], id, id, id FROM members;
         INSERT INTO files SELECT '', id, '', id, '', id FROM members;
         INSERT INTO revisions SELECT 1, id FROM members;
         SELECT copy_authors()",
    );
    assert_eq!(db.text("TABLE trail"), db.text("SELECT id FROM members"));
    assert_eq!(left_narrow(&mut db), "");
}

#[test]
fn the_audit_shows_those_that_were_left_narrow_until_their_cure_is_run() {
    let (_server, mut db) = server_with(SCHEMA);
    assert_eq!(left_narrow(&mut db), "");
    db.run("SELECT snowflake_convert_all(accept => '{clients, res_id, notes.member_id}', widen => '{*}')");
    assert_eq!(left_narrow(&mut db), "files.res_id notes.member_id");
    let cures = "SELECT substring(problem FROM 'To cure: (.*)') FROM snowflake_keys() WHERE source = 'reference'";
    db.column::<String>(cures)
        .iter()
        .for_each(|cure| db.run(cure));
    assert_eq!(left_narrow(&mut db), "");
}

#[test]
fn a_column_that_cannot_be_widened_says_how_to_leave_it() {
    let (_server, mut db) = server_with(
        "CREATE TABLE members (id serial PRIMARY KEY);
         CREATE TABLE visits (guest_id int) PARTITION BY HASH (guest_id)",
    );
    let convert = "SELECT snowflake_convert_all(widen => '{*}', accept => '{clients";
    let error = db.error(&format!("{convert}}}')"));
    assert_mentions(error.message(), &["guest_id"]);
    assert_mentions(error.hint().unwrap(), &["name it in accept"]);
    db.run(&format!("{convert}, guest_id}}')"));
}

#[test]
fn a_column_that_a_view_unites_with_a_key_is_a_finding() {
    let (_server, mut db) = server_with(
        "CREATE TABLE members (id serial PRIMARY KEY); CREATE TABLE gone (n int, days int);
         CREATE VIEW everyone AS SELECT id, 0 AS days FROM members UNION ALL TABLE gone",
    );
    assert_eq!(columns(&findings(&mut db, "")), "gone.n");
}

#[test]
fn a_key_that_code_writes_to_a_partition_is_a_finding_on_its_parent() {
    let (_server, mut db) = server_with(
        "CREATE TABLE members (id serial PRIMARY KEY);
         CREATE TABLE log (day date, n int) PARTITION BY LIST (day);
         CREATE TABLE log_rest PARTITION OF log DEFAULT;
         CREATE FUNCTION f() RETURNS void LANGUAGE sql AS 'INSERT INTO log_rest (n) TABLE members'",
    );
    assert_eq!(columns(&findings(&mut db, "")), "log.n");
}
