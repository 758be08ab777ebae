//! Has the installed release write, into `tests/releases/<its version>`, all that it ever stores.
//!
//! The servers' clocks are set to noon UTC on 2024-06-01, so that the tests that open these files
//! cannot come to depend on their being recent. Use PostgreSQL 15 or older: an archive from a later
//! `pg_dump` does not restore on 14.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

use harness::redis::Redis;
use harness::registry::{leased_id, leasing_from};
use harness::{Server, output, plain, source_root};

const NOON: i64 = 1_717_243_200;

/// The default privileges and the blanket grants make the dump name every object of the extension.
const SHOP: &str = "
    CREATE ROLE app;
    ALTER DEFAULT PRIVILEGES GRANT ALL ON FUNCTIONS TO app;
    ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO app;
    ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO app;
    CREATE EXTENSION snowid;

    CREATE TABLE orders (
        id bigint PRIMARY KEY DEFAULT snowflake_nextval(),
        made timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id, 'default')) STORED);
    CREATE INDEX ON orders (snowflake_node(id, 'default'));
    CREATE VIEW recent AS SELECT * FROM orders WHERE snowflake_during(id, '[2024-01-01Z,)');
    CREATE VIEW health AS SELECT * FROM snowflake_status;
    CREATE VIEW holders AS SELECT * FROM snowflake_lease_t JOIN snowflake_lease_namespace_t USING (namespace);
    INSERT INTO orders SELECT FROM generate_series(1, 3);

    SELECT snowflake_lease_acquire('shop', 'a token of the past', 'default', now(), '1 h', holder => 'past');
    SELECT snowflake_lease_release('shop', 'a token of the past', '2024-06-01 12:10Z');
    SELECT snowflake_lease_acquire('shop', 'a token that is held', 'default', now(), '1 h', 0, 0, 'held');
    SELECT snowflake_lease_acquire('shop', 'a token that is released', 'default', now(), '1 h', holder => 'released');
    SELECT snowflake_lease_release('shop', 'a token that is released', '2024-06-01 12:20Z');
    SELECT snowflake_lease_acquire('billing', 'a token of an application', 'tsid', '2024-06-01 12:00Z', '1 d', 900, 900, 'app');

    GRANT ALL ON ALL TABLES IN SCHEMA public TO app;
    GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO app;
    GRANT ALL ON ALL ROUTINES IN SCHEMA public, snowid_internal TO app;";

/// The same for the plain edition, as its owner. The IDs are ten minutes ahead of the clock.
const PLAIN_SHOP: &str = "
    CREATE TABLE orders (
        id bigint PRIMARY KEY DEFAULT snowflake_nextval(),
        made timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id, 'default')) STORED);
    CREATE VIEW recent AS SELECT * FROM orders WHERE snowflake_during(id, '[2024-01-01Z,)');
    CREATE VIEW health AS SELECT * FROM snowflake_status;
    SELECT snowflake_advance(snowflake_min_id('2024-06-01 12:10Z'));
    INSERT INTO orders SELECT FROM generate_series(1, 3);
    GRANT ALL ON ALL TABLES IN SCHEMA public TO app;
    GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO app;
    GRANT ALL ON ALL FUNCTIONS IN SCHEMA public TO app;";

/// A key with a child, whose online conversion is stopped before its swap.
const PAYMENTS: &str = "
    CREATE TABLE payments (id serial PRIMARY KEY, cents integer NOT NULL);
    CREATE TABLE refunds (payment_id integer NOT NULL REFERENCES payments, cents integer NOT NULL);
    CREATE INDEX ON refunds (payment_id);
    INSERT INTO payments (cents) SELECT 100 * n FROM generate_series(1, 20) AS n;
    INSERT INTO refunds SELECT id, cents / 2 FROM payments WHERE id % 4 = 0;";

fn offset() -> i64 {
    NOON - UNIX_EPOCH.elapsed().unwrap().as_secs().cast_signed()
}

fn keep(server: &Server, name: &str, folder: &Path) {
    let bytes = fs::read(server.data_dir().join(name)).unwrap();
    fs::write(folder.join(name), bytes).unwrap();
}

fn write_dumps_and_horizon(mut server: Server, folder: &Path) {
    server.connect().run(SHOP);
    for (name, format) in [("dump.sql", "plain"), ("dump.custom", "custom")] {
        let file = fs::File::create(folder.join(name)).unwrap();
        let mut dump = server.client("pg_dump");
        output(dump.args(["--format", format]).stdout(file));
    }
    server.stop();
    keep(&server, "snowid_horizon", folder);
}

fn write_plain_dump(folder: &Path) {
    let server = Server::builder().bare().fake_clock(offset()).start();
    plain::database(&server, "shop", 3).run(PLAIN_SHOP);
    let dump = output(server.client("pg_dump").arg("shop"));
    fs::write(folder.join("plain.sql"), dump).unwrap();
}

fn write_unfinished_conversion(folder: &Path) {
    let server = Server::builder().fake_clock(offset()).start();
    let mut db = server.connect();
    db.run(PAYMENTS);
    let statements: Vec<String> = db.column(
        "SELECT statement FROM snowflake_online_plan('payments', 'id') WHERE statement IS NOT NULL ORDER BY step",
    );
    let swap = statements.iter().position(|it| it.contains("swap"));
    (statements[..swap.unwrap()].iter()).for_each(|statement| db.run(statement));
    db.run("INSERT INTO payments (cents) VALUES (2100); INSERT INTO refunds VALUES (21, 1)");
    let dump = output(&mut server.client("pg_dump"));
    fs::write(folder.join("online.sql"), dump).unwrap();
}

/// Number 7 is released. The holder of number 8 stops while Redis does not answer, and keeps its release.
fn write_hash_and_release(folder: &Path) {
    let redis = Redis::new("");
    let [mut first, mut second] = [7, 8].map(|number| {
        let node = leasing_from(&redis.url()).node(number).fake_clock(offset());
        node.set("snowid.namespace", "shop").start()
    });
    leased_id(&first);
    first.stop();
    second.reconfigure("snowid.lease_ttl", "10min");
    leased_id(&second);
    let is_long = "SELECT lease_seconds_left > 25 FROM snowflake_status";
    second.connect().wait_until(is_long);

    let hash: BTreeMap<String, String> = redis.run("HGETALL snowid:{shop}");
    let line = |(field, value)| format!("{field} {value}\n");
    let lines: String = hash.into_iter().map(line).collect();
    fs::write(folder.join("redis-hash.txt"), lines).unwrap();
    redis.run::<()>("CLIENT PAUSE 60000 WRITE");
    second.stop();
    keep(&second, "snowid.release", folder);
}

fn main() {
    let server = Server::builder().bare().fake_clock(offset()).start();
    let version = "SELECT default_version FROM pg_available_extensions WHERE name = 'snowid'";
    let folder = source_root().join("tests/releases");
    let folder = folder.join(server.connect().text(version));
    fs::create_dir_all(&folder).unwrap();
    write_dumps_and_horizon(server, &folder);
    write_plain_dump(&folder);
    write_unfinished_conversion(&folder);
    write_hash_and_release(&folder);
}
