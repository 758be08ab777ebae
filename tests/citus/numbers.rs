//! No two nodes of a cluster issue under one number.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

use harness::citus::Citus;
use harness::{Server, output, plain, wait_until};

use crate::{cluster, manual};

const NODE: &str = "SELECT snowflake_node(snowflake_nextval())";

fn numbers(cluster: &Citus) -> Vec<i32> {
    Vec::from_iter(
        cluster
            .nodes
            .iter()
            .map(|node| node.connect().one::<i32>(NODE)),
    )
}

#[test]
fn a_million_rows_through_every_node_have_no_repeat_while_a_node_is_cloned_and_shards_move() {
    let mut cluster = cluster();
    let mut db = cluster.connect();
    db.run(
        "CREATE TABLE users (user_id bigint PRIMARY KEY); SELECT create_distributed_table('users', 'user_id');
         INSERT INTO users SELECT generate_series(1, 5000)",
    );
    let mut clone = cluster.nodes[1].standby();
    clone.start();
    let (is_done, is_cloned) = (AtomicBool::new(false), AtomicBool::new(false));
    let write = |server: &Server, statement: &str| {
        let (mut db, mut rows) = (server.connect(), 0);
        // Citus can lose rows that are written through a worker while it promotes a clone.
        if server.port() != cluster.nodes[0].port() {
            wait_until("the clone", || {
                is_cloned.load(SeqCst) || is_done.load(SeqCst)
            });
        }
        while !is_done.load(SeqCst) {
            match db.execute(statement, &[]) {
                Ok(count) => rows += count,
                // Citus refuses a write to a shard that has just moved.
                Err(error) => assert_ne!(
                    error.as_db_error().unwrap().file(),
                    Some("snowid"),
                    "{error:?}"
                ),
            }
            if !is_cloned.load(SeqCst) {
                db.run("SELECT pg_sleep(0.2)");
            }
        }
        rows
    };
    let on_shards = "INSERT INTO orders (user_id) SELECT user_id FROM users";
    let on_the_node = "COPY orders (user_id) FROM PROGRAM 'seq 1 2000'";
    let written: u64 = thread::scope(|scope| {
        let nodes = &cluster.nodes;
        let plan = [
            (&nodes[0], on_shards),
            (&nodes[0], on_the_node),
            (&nodes[1], on_the_node),
            (&nodes[2], on_shards),
        ];
        let writers = plan.map(|(node, statement)| scope.spawn(move || write(node, statement)));
        let steps = std::panic::AssertUnwindSafe(|| {
            let (new, old) = (clone.port(), nodes[1].port());
            let id = db.text(&format!(
                "SELECT citus_add_clone_node('127.0.0.1', {new}, '127.0.0.1', {old})"
            ));
            db.run(&format!(
                "SELECT citus_promote_clone_and_rebalance({id}, 'by_shard_count')"
            ));
            is_cloned.store(true, SeqCst);
            db.run("SELECT rebalance_table_shards('orders', rebalance_strategy => 'by_shard_count', threshold => 0)");
            db.wait_until("SELECT count(*) >= 1000000 FROM orders");
        });
        let outcome = std::panic::catch_unwind(steps);
        is_done.store(true, SeqCst);
        outcome.unwrap();
        writers.map(|writer| writer.join().unwrap()).iter().sum()
    });
    cluster.nodes.push(clone);
    assert_eq!(numbers(&cluster), [0, 1, 2, 3]);
    let counts =
        "SELECT count(*), count(DISTINCT id), count(DISTINCT snowflake_node(id)) FROM orders";
    assert_eq!(db.text(counts), format!("{written}|{written}|4"));
}

#[test]
fn a_node_that_is_added_later_takes_its_group_id_and_one_that_outgrows_the_layout_is_told_the_cure()
{
    let mut cluster = cluster();
    cluster.add(Server::builder().no_node());
    assert_eq!(numbers(&cluster), [0, 1, 2, 3]);
    let printed = output(cluster.nodes[0].psql(&manual()[1]).arg("-At"));
    assert_eq!(
        printed,
        "0|0 citus true\n1|1 citus true\n2|2 citus true\n3|3 citus true\n"
    );

    (cluster.connect()).run("SELECT setval('pg_dist_groupid_seq', 39)");
    cluster.add(Server::builder().no_node());
    let mut late = cluster.nodes[4].connect();
    late.refuses(NODE, "22003", "group ID 40");
    late.refuses(
        "SELECT snowflake_configure(node => 2)",
        "55000",
        "which the Citus node at",
    );
    late.run("SELECT snowflake_configure(node => 31)");
    assert_eq!(numbers(&cluster), [0, 1, 2, 3, 31]);
}

#[test]
fn a_number_that_citus_passes_on_is_refused_on_every_node() {
    let cluster = cluster();
    let mut db = cluster.connect();
    for target in ["DATABASE postgres", "ROLE postgres"] {
        db.run(&format!("ALTER {target} SET snowid.node_id = 7"));
        for node in &cluster.nodes {
            let mut db = node.connect();
            assert!(!db.one::<bool>("SELECT can_issue FROM snowflake_status"));
            db.refuses(NODE, "55000", "Citus passes such a setting on");
        }
        db.run(&format!("ALTER {target} RESET snowid.node_id"));
    }
    assert_eq!(numbers(&cluster), [0, 1, 2]);
}

#[test]
fn numbers_that_are_set_go_on_working_and_a_newcomer_with_one_of_them_is_refused() {
    let mut cluster = Citus::start(|place| Server::builder().node(place + 1));
    let mut db = cluster.connect();
    db.run("CREATE EXTENSION snowid VERSION '0.2.0'");
    assert_eq!(numbers(&cluster), [1, 2, 3]);
    db.run("ALTER EXTENSION snowid UPDATE; CREATE ROLE app LOGIN");
    assert_eq!(numbers(&cluster), [1, 2, 3]);

    // Its group ID is 3. Then comes one with the coordinator's configuration.
    cluster.add(Server::builder().no_node());
    cluster.add(Server::builder().node(1));
    for (newcomer, holder) in [(3, 2), (4, 0)] {
        let address = format!("127.0.0.1:{}", cluster.nodes[holder].port());
        let status = cluster.nodes[newcomer]
            .connect()
            .text("SELECT problem FROM snowflake_status");
        assert!(status.contains(&address), "{status}");
        cluster.nodes[newcomer]
            .connect_with("user=app")
            .refuses(NODE, "55000", &address);
        cluster.nodes[holder].restart();
        cluster.nodes[holder].connect().id();
    }

    // A node that is down holds up no other.
    cluster.nodes[1].stop();
    let mut newcomer = cluster.nodes[3].connect();
    assert_eq!(
        newcomer.text(&format!("SELECT snowflake_configure(node => 9); {NODE}")),
        "\n9"
    );
}

#[test]
fn each_database_of_a_server_has_its_own_group_id_and_one_with_no_citus_has_none() {
    let cluster = cluster();
    for node in &cluster.nodes {
        node.connect().run("CREATE DATABASE second");
        node.connect_with("dbname=second")
            .run("CREATE EXTENSION citus");
    }
    let mut second = cluster.nodes[0].connect_with("dbname=second");
    second.run(&format!(
        "SELECT citus_set_coordinator_host('127.0.0.1', {})",
        cluster.nodes[0].port()
    ));
    for worker in cluster.nodes[1..].iter().rev() {
        second.run(&format!(
            "SELECT citus_add_node('127.0.0.1', {})",
            worker.port()
        ));
    }
    second.run("CREATE EXTENSION snowid");
    let in_second = cluster
        .nodes
        .iter()
        .map(|node| node.connect_with("dbname=second").one::<i32>(NODE));
    assert_eq!(Vec::from_iter(in_second), [0, 2, 1]);
    assert_eq!(numbers(&cluster), [0, 1, 2]);

    // A number for the whole server would be the first worker's in the Citus databases.
    let mut ordinary = cluster.nodes[0].create_database("ordinary");
    ordinary.refuses(NODE, "55000", "without a node number");
    ordinary.run("SELECT snowflake_configure(node => 1)");
    let mut db = cluster.connect();
    db.refuses(NODE, "55000", "which the Citus node at");
    ordinary.run("SELECT snowflake_configure(node => 20)");
    wait_until("the new number", || db.batch_execute(NODE).is_ok());
    assert_eq!(numbers(&cluster), [20, 1, 2]);
}

#[test]
fn the_plain_edition_refuses_to_be_installed_or_renumbered() {
    let cluster = Citus::start(|_| Server::builder().no_node());
    cluster
        .connect()
        .refuses(&plain::script(), "0A000", "Citus");

    let mut owner = plain::database(&cluster.nodes[0], "earlier", 1);
    (cluster.nodes[0].connect_with("dbname=earlier")).run("CREATE EXTENSION citus");
    owner.refuses("SELECT snowflake_configure(node => 4)", "0A000", "Citus");
}
