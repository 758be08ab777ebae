//! The table that every client fills with one row and a batch, and the check of what it read back.

use harness::{Db, Server};

use crate::recipe;

/// The node number of `server`.
pub const NODE: i32 = 7;
/// One row and a batch of 100.
pub const COUNT: usize = 101;

/// A server with the role `app`, which may create tables and databases and is no superuser.
pub fn server() -> Server {
    let server = Server::builder().node(NODE).start();
    let role = "CREATE ROLE app LOGIN CREATEDB; GRANT CREATE ON SCHEMA public TO app";
    server.connect().run(role);
    server
}

/// As `server`, with the empty database `shop`, which `app` owns.
pub fn server_with_shop() -> Server {
    let server = server();
    server.connect_with("user=app").run("CREATE DATABASE shop");
    server
}

/// Connects to `shop` as its owner.
pub fn shop(server: &Server) -> Db {
    server.connect_with("user=app dbname=shop")
}

/// Runs `check` where the owner is yet to create the extension, and where it was updated from 0.1.0.
pub fn fresh_and_updated(check: impl Fn(&Server)) {
    check(&server_with_shop());
    let server = server_with_shop();
    let install = "CREATE EXTENSION snowid VERSION '0.1.0'; ALTER EXTENSION snowid UPDATE";
    server.connect_with("dbname=shop").run(install);
    check(&server);
}

pub fn create_table(db: &mut Db) {
    let [table] = recipe::page("docs/clients.md");
    db.run(&table);
}

/// As `server`, with the table, which `app` owns.
pub fn server_with_table() -> Server {
    let server = server();
    create_table(&mut server.connect_with("user=app"));
    server
}

/// Inserts one row and a batch in plain SQL, and returns a line of `id|item` for each.
pub fn place(db: &mut Db) -> String {
    db.text(
        "INSERT INTO orders (item) VALUES ('book') RETURNING id, item;
         INSERT INTO orders (item) SELECT 'item ' || generate_series(1, 100) RETURNING id, item",
    )
}

/// Checks that a client's lines of `id|item` are exactly the rows whose keys `node` made.
#[track_caller]
pub fn assert_stored(db: &mut Db, node: i32, read_back: &str) {
    let stored = db.text(&format!(
        "SELECT id, item FROM orders WHERE snowflake_node(id) = {node} AND id > 2 ^ 53"
    ));
    let [read_back, stored] = [read_back, &stored].map(|text| {
        let mut lines: Vec<&str> = text.lines().collect();
        lines.sort_unstable();
        lines
    });
    assert!(stored.len() >= COUNT, "node {node} made only {stored:?}");
    assert_eq!(read_back, stored);
}

/// The keys in lines of `id|item`.
fn keys(read_back: &str) -> impl Iterator<Item = i64> {
    let key = |line: &str| line.split_once('|').unwrap().0.parse().unwrap();
    read_back.lines().map(key)
}

/// Checks that every key of `later` is greater than every key of `earlier`.
#[track_caller]
pub fn assert_rose(earlier: &str, later: &str) {
    let (last, first) = (keys(earlier).max().unwrap(), keys(later).min().unwrap());
    assert!(last < first, "{first} came after {last}");
}
