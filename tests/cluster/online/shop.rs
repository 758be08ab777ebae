//! A schema to convert, and the ways in which the tests run a plan and look at the result.

use std::process::{Child, Stdio};

use harness::{Db, Server, output};

/// A key with two children and a view. Role `keeper` owns them, and is no superuser.
pub const SHOP: &str = "
    GRANT CREATE ON SCHEMA public TO keeper;
    SET ROLE keeper;
    CREATE TABLE orders (id serial PRIMARY KEY, tag bigint NOT NULL, amount int NOT NULL DEFAULT 0);
    CREATE TABLE items (order_id int NOT NULL REFERENCES orders ON DELETE CASCADE ON UPDATE CASCADE, tag bigint);
    CREATE TABLE notes (order_id int REFERENCES orders ON DELETE SET NULL ON UPDATE CASCADE DEFERRABLE, tag bigint);
    CREATE INDEX ON orders (tag);
    CREATE INDEX ON items (order_id);
    CREATE INDEX ON notes (order_id) WHERE order_id IS NOT NULL;
    CREATE VIEW order_items AS SELECT o.id, o.tag, i.tag AS item FROM orders o JOIN items i ON order_id = o.id;
    INSERT INTO orders (tag) SELECT generate_series(1, 2000);
    INSERT INTO items SELECT id, tag FROM orders;
    INSERT INTO notes SELECT nullif(id, 7), tag FROM orders;
    RESET ROLE";

/// The arguments that name its key.
pub const KEY: &str = "'orders', 'id'";

/// Whether the conversion waits between two tries, or two looks.
pub const IS_PAUSING: &str = "SELECT count(*) > 0 FROM pg_stat_activity
    WHERE application_name = 'psql' AND wait_event = 'PgSleep' AND datname = current_database()";

/// A server with the role `keeper`.
pub fn server() -> Server {
    let server = Server::builder().start();
    server.connect().run("CREATE ROLE keeper LOGIN");
    server
}

/// Makes a database with the shop, and connects as its owner.
pub fn shop(server: &Server, database: &str) -> Db {
    server.create_database(database).run(SHOP);
    server.connect_with(&format!("dbname={database} user=keeper"))
}

/// The blocking conversion, with every finding accepted.
pub fn blocking(arguments: &str) -> String {
    format!("SELECT snowflake_convert({arguments}, accept => '{{*}}')")
}

/// The name of the `copy`, `log` or `state` that a conversion has added for `table`.
pub fn part(db: &mut Db, table: &str, part: &str) -> String {
    db.text(&format!(
        "SELECT 'snowid_' || '{table}'::regclass::oid || '_{part}'"
    ))
}

/// The query for a plan's statements, with every finding accepted.
pub fn plan(arguments: &str) -> String {
    format!(
        "SELECT statement FROM snowflake_online_plan({arguments}, accept => '{{*}}') ORDER BY step"
    )
}

#[track_caller]
pub fn statements(db: &mut Db, arguments: &str) -> Vec<String> {
    let all: Vec<Option<String>> = db.column(&plan(arguments));
    all.into_iter().flatten().collect()
}

/// Runs a plan as a migration tool would.
#[track_caller]
pub fn convert(db: &mut Db, arguments: &str) {
    statements(db, arguments)
        .iter()
        .for_each(|statement| db.run(statement));
}

/// Runs the statements of the shop's plan before that of `phase`, and returns that.
#[track_caller]
pub fn convert_until(db: &mut Db, phase: &str) -> String {
    for statement in statements(db, KEY) {
        if statement.contains(&format!("('{phase}'")) {
            return statement;
        }
        db.run(&statement);
    }
    panic!("no statement for {phase}");
}

/// Starts the line from the manual in `psql`, as `keeper`.
pub fn start_psql(server: &Server, database: &str, arguments: &str) -> Child {
    let mut psql = server.psql(&format!("{} \\gexec", plan(arguments)));
    psql.envs([("PGDATABASE", database), ("PGUSER", "keeper")]);
    psql.stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Waits for it to succeed, and returns its messages.
#[track_caller]
pub fn finish(psql: Child) -> String {
    let result = psql.wait_with_output().unwrap();
    let messages = String::from_utf8(result.stderr).unwrap();
    assert!(result.status.success(), "{messages}");
    messages
}

/// What a dump does not show, and every row.
const REST: &str = "
    SELECT indexrelid::regclass::text, indisvalid FROM pg_index JOIN pg_class ON oid = indrelid
    WHERE relkind IN ('r', 'p') AND oid >= 16384 ORDER BY 1;
    SELECT conrelid::regclass::text, conname, convalidated, obj_description(oid, 'pg_constraint') FROM pg_constraint k
    WHERE oid >= 16384 AND contype <> 'n' AND NOT EXISTS (SELECT FROM pg_constraint WHERE oid = k.conparentid AND conrelid = k.conrelid);
    SELECT sequencename, last_value FROM pg_sequences WHERE sequencename !~ 'snow' AND schemaname !~ 'snow' ORDER BY 1;
    SELECT oid::regclass::text,
           query_to_xml(format('SELECT hashtext(string_agg(t::text, '''' ORDER BY t::text)) FROM %s t',
                               oid::regclass), false, true, '')
    FROM pg_class WHERE relkind = 'r' AND oid >= 16384 AND relnamespace::regnamespace::text !~ 'snow' ORDER BY 1";

/// The lines of a database's schema, and of its contents, sorted. Each line of a statement comes after the
/// first and its own number, so the order of columns shows.
pub fn state(server: &Server, database: &str) -> Vec<String> {
    let dump = output(server.client("pg_dump").args(["--schema-only", database]));
    let is_sql =
        |line: &&str| !line.is_empty() && !line.starts_with("--") && !line.starts_with('\\');
    let (mut lines, mut first, mut number) = (Vec::<String>::new(), "", 0);
    for line in dump.lines().filter(is_sql) {
        (first, number) = if line.starts_with(' ') {
            (first, number + 1)
        } else {
            (line, 0)
        };
        lines.push(format!("{first} | {number} | {line}"));
    }
    let rest = server
        .connect_with(&format!("dbname={database}"))
        .text(REST);
    lines.extend(rest.lines().map(String::from));
    lines.sort();
    lines
}

/// Both are sorted.
#[track_caller]
pub fn assert_same(state: &[String], expected: &[String]) {
    let only_in = |a: &[String], b: &[String]| -> Vec<String> {
        a.iter()
            .filter(|line| b.binary_search(line).is_err())
            .cloned()
            .collect()
    };
    let (extra, missing) = (only_in(state, expected), only_in(expected, state));
    assert!(
        state == expected,
        "extra: {extra:#?}\nmissing: {missing:#?}"
    );
}

#[track_caller]
pub fn assert_mentions(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "no {phrase:?} in\n{text}");
    }
}
