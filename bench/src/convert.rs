//! Conversions beside the bare statements, and how their planning grows.

use harness::{Db, Server};

use crate::report::{Contender, Goal, Report, seconds};

const ROUNDS: usize = 5;

/// The foreign keys come after the rows, which loads them faster.
const TABLES: &str = "
    CREATE TABLE orders (id serial PRIMARY KEY, note text);
    CREATE TABLE items (order_id int NOT NULL, quantity int);
    CREATE TABLE payments (order_id int NOT NULL, amount numeric);
    INSERT INTO orders (note) SELECT 'order ' || n FROM generate_series(1, 1000000) n;
    INSERT INTO items SELECT id, 1 FROM orders;
    INSERT INTO payments SELECT id, 9.99 FROM orders;
    CREATE INDEX ON items (order_id);
    CREATE INDEX ON payments (order_id);
    ALTER TABLE items ADD FOREIGN KEY (order_id) REFERENCES orders;
    ALTER TABLE payments ADD FOREIGN KEY (order_id) REFERENCES orders";

const BARE: &str = "
    ALTER TABLE orders ALTER id TYPE bigint, ALTER id SET DEFAULT snowflake_nextval();
    ALTER TABLE items ALTER order_id TYPE bigint;
    ALTER TABLE payments ALTER order_id TYPE bigint";

pub fn run(report: &mut Report) {
    let server = Server::builder()
        .set("shared_buffers", "256MB")
        .set("max_wal_size", "4GB")
        .set("autovacuum", "off")
        .set("max_locks_per_transaction", 1024)
        .start();
    one_key(report, &server);
    whole_schema(report, &server);
    planning(report, &server);
    planning_all(report, &server);
}

/// Times `sql` in a transaction that is rolled back.
fn rolled_back<'a>(name: &'a str, mut db: Db, sql: &'a str) -> Contender<'a> {
    let once = move || {
        db.run("CHECKPOINT; BEGIN");
        let took = seconds(|| db.run(sql));
        db.run("ROLLBACK");
        took
    };
    (name, Box::new(once))
}

fn one_key(report: &mut Report, server: &Server) {
    server.connect().run(TABLES);
    server.connect().run("VACUUM ANALYZE");
    let (convert, bare) = ("snowflake_convert", "bare ALTER TABLEs");
    let contenders = vec![
        rolled_back(
            convert,
            server.connect(),
            "SELECT snowflake_convert('orders', 'id', accept => '{*}')",
        ),
        rolled_back(bare, server.connect(), BARE),
    ];
    let title = "Converting a table and two children, a million rows each";
    let table = report.compare(title, "s", ROUNDS, contenders);
    let ratio = table.ratio(convert, bare);
    report.goal("conversion / bare ALTER TABLEs", ratio, Goal::AtMost(1.2));
}

fn whole_schema(report: &mut Report, server: &Server) {
    let mut db = server.create_database("schema");
    let mut alters = String::new();
    for n in 0..15 {
        db.run(&linked_table(n, 200_000));
        alters += &format!(
            "ALTER TABLE t{n} ALTER id TYPE bigint, ALTER id SET DEFAULT snowflake_nextval(),
               ALTER near TYPE bigint, ALTER far TYPE bigint;"
        );
    }
    db.run("VACUUM ANALYZE");
    let (convert, bare) = ("snowflake_convert_all", "one bare ALTER TABLE for each");
    let contenders = vec![
        rolled_back(convert, db, "SELECT snowflake_convert_all(accept => '{*}')"),
        rolled_back(bare, server.connect_with("dbname=schema"), &alters),
    ];
    let title = "Converting 15 tables of 200,000 rows, with 30 foreign keys";
    let ratio = report
        .compare(title, "s", ROUNDS, contenders)
        .ratio(convert, bare);
    report.goal("whole schema / bare ALTER TABLEs", ratio, Goal::AtMost(1.1));
}

/// The table `t<n>`, which refers to the one before it and to one further back.
fn linked_table(n: usize, rows: usize) -> String {
    let (near, far) = (n.saturating_sub(1), n / 2);
    format!(
        "CREATE TABLE t{n} (id serial PRIMARY KEY, near int, far int, quantity int, note text);
         INSERT INTO t{n} (near, far, quantity, note)
           SELECT n, 1 + n / 2, n % 7, 'row ' || n FROM generate_series(1, {rows}) n;
         CREATE INDEX ON t{n} (near);
         ALTER TABLE t{n} ADD FOREIGN KEY (near) REFERENCES t{near}, ADD FOREIGN KEY (far) REFERENCES t{far}"
    )
}

fn planning_all(report: &mut Report, server: &Server) {
    let contender = |name, count: usize| -> Contender {
        let mut db = server.create_database(&format!("tables_{count}"));
        for n in 0..count {
            db.run(&format!(
                "{}; CREATE VIEW v{n} AS TABLE t{n};
                 CREATE FUNCTION f{n}(wanted int) RETURNS text LANGUAGE plpgsql
                   AS 'BEGIN RETURN (SELECT note FROM t{n} WHERE id = wanted); END'",
                linked_table(n, 20)
            ));
        }
        db.run("ANALYZE");
        let plan = "SELECT count(*) FROM snowflake_convert_all(dry_run => true) WHERE rewrites";
        assert_eq!(db.one::<i64>(plan), count as i64);
        (name, Box::new(move || 1000.0 * seconds(|| db.run(plan))))
    };
    let (few, many) = ("100 tables", "1,000 tables");
    let contenders = vec![contender(few, 100), contender(many, 1000)];
    let title = "Planning a whole schema, with a view and a function for each table";
    let ratio = report
        .compare(title, "ms", ROUNDS, contenders)
        .ratio(many, few);
    report.goal("planning, 1,000 / 100 tables", ratio, Goal::AtMost(12.0));
}

fn planning(report: &mut Report, server: &Server) {
    let contender = |name, count: usize| -> Contender {
        let mut db = server.create_database(&format!("dependents_{count}"));
        db.run("CREATE TABLE orders (id serial PRIMARY KEY); CREATE VIEW chain_0 AS TABLE orders");
        for n in 1..=count / 4 {
            db.run(&dependents(n));
        }
        let plan = "SELECT count(*) FROM snowflake_convert('orders', 'id', dry_run => true)";
        assert!(db.one::<i64>(plan) > 2 * count as i64);
        (name, Box::new(move || 1000.0 * seconds(|| db.run(plan))))
    };
    let (few, many) = ("100 dependent objects", "1,000 dependent objects");
    let contenders = vec![contender(few, 100), contender(many, 1000)];
    let table = report.compare("Planning a conversion", "ms", ROUNDS, contenders);
    let ratio = table.ratio(many, few);
    report.goal(
        "planning, 1,000 / 100 dependents",
        ratio,
        Goal::AtMost(10.0),
    );
}

/// Four dependents: a referring table, a view, a view at the end of a growing chain, and a policy.
fn dependents(n: usize) -> String {
    let previous = n - 1;
    format!(
        "CREATE TABLE child_{n} (order_id int REFERENCES orders);
         CREATE VIEW view_{n} AS TABLE child_{n};
         GRANT SELECT ON view_{n} TO PUBLIC;
         CREATE VIEW chain_{n} AS TABLE chain_{previous};
         CREATE POLICY positive ON child_{n} USING (order_id > 0)"
    )
}
