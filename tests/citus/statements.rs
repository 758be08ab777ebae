//! A statement on a distributed table gives the right rows, or is refused.

use harness::Server;
use harness::citus::Citus;

use crate::cluster;

#[test]
fn a_poll_of_a_citus_table_is_refused_in_every_form_and_a_local_outbox_works() {
    // On a node that has shards itself, Citus runs their statements in the client's own connection.
    let cluster = cluster();
    let mut db = cluster.connect();
    db.run(
        "CREATE TABLE spread (id bigint PRIMARY KEY DEFAULT snowflake_nextval());
         CREATE TABLE everywhere (LIKE spread INCLUDING ALL); CREATE TABLE here (LIKE spread INCLUDING ALL);
         SELECT create_distributed_table('spread', 'id'), create_reference_table('everywhere');
         CREATE VIEW seen AS TABLE spread",
    );
    for table in ["spread", "everywhere", "here"] {
        db.run(&format!("INSERT INTO {table} DEFAULT VALUES"));
    }
    for node in &cluster.nodes[..2] {
        let mut db = node.connect();
        for poll in [
            "SELECT id FROM spread WHERE id > 0 AND id < snowflake_settled() ORDER BY id LIMIT 100",
            "SELECT id FROM spread WHERE id < (SELECT snowflake_settled())",
            "WITH bound AS MATERIALIZED (SELECT snowflake_settled() AS id) SELECT FROM seen, bound WHERE seen.id < bound.id",
            "SELECT id FROM everywhere WHERE id < snowflake_settled()",
            "DELETE FROM spread WHERE id < snowflake_settled() RETURNING id",
            "DO $$ BEGIN EXECUTE 'SELECT FROM spread WHERE id < (SELECT snowflake_settled())'; END $$",
        ] {
            db.refuses(poll, "0A000", "uses a Citus table");
        }
    }

    let mut slow = cluster.connect();
    slow.run("BEGIN; INSERT INTO orders (user_id) VALUES (1); INSERT INTO here DEFAULT VALUES");
    db.run("INSERT INTO here DEFAULT VALUES; SELECT pg_sleep(0.05)");
    let polled = "SELECT count(*) FROM here WHERE id < snowflake_settled()";
    assert_eq!(db.text(polled), "1");
    slow.run("COMMIT");
    db.wait_until(&format!("SELECT ({polled}) = 3"));
}

#[test]
fn currval_gives_the_caller_s_row_or_is_refused() {
    let cluster = cluster();
    let mut db = cluster.connect();
    db.run(
        "SET citus.max_adaptive_executor_pool_size = 1;
         INSERT INTO orders (user_id, item) SELECT n, 'old' FROM generate_series(1, 100) n",
    );
    db.run("INSERT INTO orders (user_id, item) SELECT user_id, 'old' FROM orders");
    db.run("INSERT INTO orders (user_id, item) VALUES (1, 'mine')");
    db.refuses(
        "SELECT item FROM orders WHERE id = snowflake_currval()",
        "0A000",
        "sends to a worker",
    );
    let id: i64 = db.one("SELECT snowflake_currval()");
    assert_eq!(
        db.text(&format!("SELECT item FROM orders WHERE id = {id}")),
        "mine"
    );
}

#[test]
fn time_filters_and_the_advance_reach_every_shard() {
    let cluster = Citus::start(|_| Server::builder().no_node());
    let mut db = cluster.connect();
    db.run(&crate::manual()[0]);
    db.run("INSERT INTO orders (user_id) SELECT generate_series(1, 100)");
    let ahead: i64 = db.one("SELECT snowflake_min_id(now() + '1 h')");
    db.run(&format!("INSERT INTO orders VALUES (5, 5), ({ahead}, 6)"));
    let recent = "SELECT count(*) FROM orders WHERE snowflake_timestamp(id) <= now() + '1 min'";
    assert_eq!(db.text(recent), "100");
    assert_eq!(db.one::<i64>("SELECT snowflake_advance_all()"), ahead);

    // The manual's retention rule spares the serial key.
    db.run(&crate::manual()[2].replace("- interval '1 year'", "+ interval '1 min'"));
    assert_eq!(db.text("SELECT user_id FROM orders ORDER BY 1"), "5\n6");
}
