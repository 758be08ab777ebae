//! A shop that began with serial keys and was converted, and the rows that it holds.

use std::collections::{BTreeMap, BTreeSet};

use harness::{Builder, Db, Server};

const SCHEMA: &str = "
CREATE TABLE products (id serial PRIMARY KEY, name text);
CREATE TABLE customers (id serial PRIMARY KEY, name text NOT NULL UNIQUE);
CREATE TABLE orders (
    id serial PRIMARY KEY, customer_id int NOT NULL REFERENCES customers, label text NOT NULL,
    version int NOT NULL DEFAULT 0, placed_at timestamptz DEFAULT now(), UNIQUE (customer_id, id));
CREATE TABLE order_lines (
    customer_id int, order_id int, product_id int REFERENCES products, PRIMARY KEY (order_id, product_id),
    FOREIGN KEY (customer_id, order_id) REFERENCES orders (customer_id, id) ON DELETE CASCADE
) PARTITION BY LIST (product_id);
CREATE TABLE book_lines PARTITION OF order_lines FOR VALUES IN (1);
CREATE TABLE other_lines PARTITION OF order_lines DEFAULT;
ALTER TABLE products ALTER id DROP DEFAULT;
INSERT INTO products VALUES (1, 'book'), (2, 'pen');";

/// A server that can publish, and that starts a subscription's workers without delay.
pub fn server(node: i32) -> Builder {
    let builder = Server::builder().node(node).set("wal_level", "logical");
    builder.set("wal_retrieve_retry_interval", "100ms")
}

/// Creates the role that owns the shop and writes to it.
pub fn create_owner(server: &Server) {
    let role = "CREATE ROLE app LOGIN; GRANT CREATE ON SCHEMA public TO app";
    server.connect().run(role);
}

/// Makes a shop with 100 customers and 300 orders, runs `more` and converts it. Names start with `region`.
pub fn create(server: &Server, region: &str, more: &str) -> Db {
    create_owner(server);
    let mut db = server.connect_with("user=app");
    db.run(SCHEMA);
    db.run(&format!(
        "INSERT INTO customers (name) SELECT '{region} ' || generate_series(1, 100);
         INSERT INTO orders (customer_id, label) SELECT n * 7 % 100 + 1, '{region} ' || n FROM generate_series(1, 300) n;
         INSERT INTO order_lines SELECT customer_id, orders.id, products.id FROM orders, products;
         {more}"
    ));
    db.run("SELECT FROM snowflake_convert_all(force => true)");
    db
}

#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    pub customer: String,
    pub version: i32,
    /// The names of the products in its lines.
    pub products: Option<String>,
}

/// What a shop holds, by names and labels, which stay when keys change.
#[derive(Default)]
pub struct Contents {
    pub customers: BTreeSet<String>,
    pub orders: BTreeMap<String, Order>,
}

impl Contents {
    /// Reads the servers' rows, and checks that none is there twice or has lost its parent.
    #[track_caller]
    pub fn of(servers: &[&Server]) -> Self {
        let mut all = Self::default();
        let mut keys = BTreeSet::new();
        for mut db in servers.iter().map(|server| server.connect()) {
            for name in db.column::<String>("SELECT name FROM customers") {
                assert!(all.customers.insert(name.clone()), "{name} is there twice");
            }
            let orders = "SELECT label, name, version, o.id, (
                    SELECT string_agg(p.name, ',' ORDER BY p.name) FROM order_lines l JOIN products p ON p.id = product_id
                    WHERE (l.customer_id, order_id) = (o.customer_id, o.id))
                FROM orders o LEFT JOIN customers c ON c.id = customer_id";
            for row in db.query(orders, &[]).unwrap() {
                let label: String = row.get(0);
                let order = Order {
                    customer: row.get(1),
                    version: row.get(2),
                    products: row.get(4),
                };
                assert!(keys.insert(row.get::<_, i64>(3)), "{label} repeats a key");
                let earlier = all.orders.insert(label.clone(), order);
                assert_eq!(earlier, None, "{label} is there twice");
            }
            let lines = "SELECT count(*) = 2 * (SELECT count(*) FROM orders) FROM order_lines";
            assert!(db.one::<bool>(lines), "a line has no order");
        }
        all
    }

    /// Checks that these are exactly the rows that were committed.
    #[track_caller]
    pub fn assert_is(&self, committed: impl IntoIterator<Item = Self>) {
        let mut expected = Self::default();
        for part in committed {
            expected.customers.extend(part.customers);
            expected.orders.extend(part.orders);
        }
        let differing = Vec::from_iter(self.customers.symmetric_difference(&expected.customers));
        assert!(differing.is_empty(), "customers differ: {differing:?}");
        for label in self.orders.keys().chain(expected.orders.keys()) {
            let (stored, committed) = (self.orders.get(label), expected.orders.get(label));
            assert_eq!(stored, committed, "order {label}");
        }
    }
}
