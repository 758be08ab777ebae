//! The recipes that read a key's bits, on a table that still has the serial keys from before its conversion.

use harness::{Server, output};

use crate::recipe;

/// Enough keys for the node field of some to read 0, 1 and 2.
const ORDERS: &str = "
    CREATE TABLE orders (id bigint PRIMARY KEY, user_id bigint);
    INSERT INTO orders SELECT n, 7 FROM generate_series(1, 300000, 1000) AS n;
    INSERT INTO orders VALUES (snowflake_nextval(7, 48), 7)";

#[test]
fn the_row_filter_gives_each_row_to_one_node() {
    let [publish, _, _] = recipe::blocks("Logical replication");
    let server = Server::builder().set("wal_level", "logical").start();
    let mut db = server.connect();
    db.run(ORDERS);
    for (node, published) in [(0, "0"), (1, "301"), (2, "0")] {
        output(server.psql(&publish).arg(format!("--set=node={node}")));
        let filter = db.text("SELECT rowfilter FROM pg_publication_tables");
        let count = format!("SELECT count(*) FROM orders WHERE {filter}");
        assert_eq!(db.text(&count), published, "node {node}");
        db.run("DROP PUBLICATION own_orders");
    }
}

#[test]
fn the_lookup_by_bucket_finds_every_row() {
    let [_, _, _, lookup, _] = recipe::blocks("postgres_fdw");
    let server = Server::builder().start();
    let mut db = server.connect();
    db.run(ORDERS);
    for id in db.column::<i64>("SELECT id FROM orders") {
        let found = db.text(&lookup.replace(":id", &id.to_string()));
        assert_eq!(found, format!("{id}|7"));
    }
}
