//! The database that most of these tests use, and what they do to it.

use std::process::Command;

use harness::{Db, Server, as_server_user, plain};

pub const AS_APP: &str = "dbname=shop user=app";
pub const AS_OWNER: &str = "dbname=shop user=owner";
pub const TAKE_OVER: &str = "SELECT snowflake_configure(take_over => true)";
pub const ORDERS: &str = "CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_nextval())";

/// A server whose database `shop` is node 3, and its owner's connection.
pub fn shop() -> (Server, Db) {
    let server = Server::builder().bare().fake_clock(0).start();
    let db = plain::database(&server, "shop", 3);
    (server, db)
}

/// How many seconds new IDs are ahead of the clock.
pub fn lead(db: &mut Db) -> f64 {
    db.one("SELECT lead_seconds FROM snowflake_status")
}

/// The least ID of the time that is `hours` from now.
pub fn id_ahead(db: &mut Db, hours: u32) -> i64 {
    db.one(&format!(
        "SELECT snowflake_min_id(now() + interval '{hours} hours')"
    ))
}

/// Puts ID time ahead, so that the clock alone cannot keep later IDs above earlier ones.
pub fn run_ahead(db: &mut Db, hours: u32) {
    let floor = id_ahead(db, hours);
    db.run(&format!("SELECT snowflake_advance({floor})"));
}

/// Inserts some rows in `orders`, and returns the greatest key.
#[track_caller]
pub fn place_orders(db: &mut Db) -> i64 {
    db.one(
        "WITH new AS (INSERT INTO orders SELECT FROM generate_series(1, 50) RETURNING id) SELECT max(id) FROM new",
    )
}

/// Checks that the status and each kind of call give the same refusal, and returns its hint.
#[track_caller]
pub fn assert_refused(db: &mut Db, cause: &str) -> String {
    let problem = db.text("SELECT problem FROM snowflake_status WHERE NOT can_issue");
    assert!(problem.contains(cause), "the status has {problem:?}");
    db.refuses("SELECT snowflake_nextval(1, 4)", "55000", cause);
    let error = db.refuses("SELECT snowflake_nextval()", "55000", cause);
    assert!(problem.ends_with(error.hint().unwrap()), "{problem}");
    error.hint().unwrap().to_owned()
}

/// Checks that the status is good, and that the next ID is `node`'s and above `last`.
#[track_caller]
pub fn assert_issues(db: &mut Db, node: i32, last: i64) {
    let status = db.text("SELECT can_issue, problem FROM snowflake_status");
    assert_eq!(status, "t|");
    let id = db.id();
    assert!(id > last, "{id} came after {last}");
    assert_eq!(db.one::<i32>(&format!("SELECT snowflake_node({id})")), node);
}

/// A shell that runs `script` in the server's folder, as the owner of `database`.
pub fn shell(server: &Server, database: &str, script: &str) -> Command {
    let client = server.client("psql");
    let programs = std::env::var("SNOWID_BINDIR").unwrap();
    let mut shell = as_server_user("sh");
    shell
        .envs(client.get_envs().filter_map(|(k, v)| Some((k, v?))))
        .env("PATH", format!("{programs}:/usr/bin:/bin"))
        .envs([("PGUSER", "owner"), ("PGDATABASE", database)])
        .current_dir(server.dir())
        .args(["-ec", script]);
    shell
}

/// Sends a dump of `source`, made with `options`, into `target`.
#[track_caller]
pub fn pipe_dump(server: &Server, options: &str, source: &str, target: &str) {
    let script =
        format!("pg_dump {options} {source} >dump.sql; psql -X -v ON_ERROR_STOP=1 <dump.sql");
    harness::output(&mut shell(server, target, &script));
}

/// A new database with a dump of `shop` in it, and its owner's connection.
#[track_caller]
pub fn restored(server: &Server, options: &str, name: &str) -> Db {
    let copy = plain::empty_database(server, name);
    pipe_dump(server, options, "shop", name);
    copy
}
