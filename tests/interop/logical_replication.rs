//! Two nodes that both write one table, and subscribe to each other.

use harness::{Db, Server, output, plain};

use crate::{orders, recipe};

const PAGE: &str = "docs/logical-replication.md";

fn extension(db: &mut Db) {
    db.run("CREATE EXTENSION snowid");
    orders::create_table(db);
}

fn plain_edition(db: &mut Db) {
    db.run(&plain::script());
    db.run("SELECT snowflake_configure(2)");
    orders::create_table(db);
}

/// Serial keys with every value in the node field's bits, and IDs of this node and of a former one.
fn converted(db: &mut Db) {
    db.run(
        "CREATE EXTENSION snowid;
         CREATE TABLE orders (id serial PRIMARY KEY, item text);
         INSERT INTO orders SELECT n << 15 FROM generate_series(-1, 200) n",
    );
    db.run("SELECT FROM snowflake_convert_all(force => true)");
    db.run("INSERT INTO orders VALUES (DEFAULT), (snowflake_encode(now(), 7, 0, 0))");
}

/// Nodes 1 and 2. The second's clock is `skew` seconds off.
fn pair(skew: i64, [install_first, install_second]: [fn(&mut Db); 2]) -> [Server; 2] {
    let [_, publish, subscribe] = recipe::page(PAGE);
    let nodes = [(1, 0, install_first), (2, skew, install_second)];
    let nodes = nodes.map(|(node, seconds, install)| {
        let builder = Server::builder().node(node).fake_clock(seconds).bare();
        let server = builder.set("wal_level", "logical").start();
        install(&mut server.connect());
        let node = format!("--set=node={node}");
        output(
            server
                .psql(&publish)
                .args([&node, "--set=nodes=1,2", "--set=home=1"]),
        );
        server
    });
    for (server, peer) in nodes.iter().zip(nodes.iter().rev()) {
        let peer = format!("--set=peer={}", peer.conninfo("postgres"));
        output(server.psql(&subscribe).arg(peer));
    }
    nodes
}

fn wait_for_rows(server: &Server, count: usize) {
    let arrived = format!("SELECT count(*) = {count} FROM orders");
    server.connect().wait_until(&arrived);
}

#[test]
fn two_nodes_write_one_table_without_a_conflict() {
    write_one_table(&pair(0, [extension, extension]));
}

#[test]
fn a_plain_node_and_a_native_one_write_one_table_without_a_conflict() {
    write_one_table(&pair(0, [extension, plain_edition]));
}

#[test]
fn the_home_node_publishes_the_rows_of_a_converted_table_and_alone_changes_them() {
    let nodes = pair(0, [converted, extension]);
    let [mut home, mut peer] = nodes.each_ref().map(Server::connect);
    let rows = "SELECT string_agg(orders::text, ' ' ORDER BY id) FROM orders";
    peer.wait_until("SELECT bool_and(srsubstate = 'r') FROM pg_subscription_rel");
    assert_eq!(peer.text("SELECT count(*) FROM orders"), "204");

    // The bits of this serial key that would be an ID's node field say 2.
    let refused = [
        "UPDATE orders SET item = 'lost' WHERE id = 2 << 17",
        "DELETE FROM orders WHERE id = 2 << 17",
        "INSERT INTO orders VALUES ((2 << 17) + 1)",
    ];
    for change in refused {
        peer.refuses(change, "25006", "another node owns");
    }
    home.run("UPDATE orders SET item = 'changed'; DELETE FROM orders WHERE id = 2 << 17");
    orders::place(&mut peer);
    for server in &nodes {
        wait_for_rows(server, 203 + orders::COUNT);
    }
    assert_eq!(peer.text(rows), home.text(rows));
    home.refuses("DELETE FROM orders", "25006", "another node owns");
}

fn write_one_table(nodes: &[Server; 2]) {
    let read_back = std::thread::scope(|scope| {
        let connections = nodes.each_ref().map(Server::connect);
        let writers = connections.map(|mut db| scope.spawn(move || orders::place(&mut db)));
        writers.map(|writer| writer.join().unwrap())
    });
    for server in nodes {
        wait_for_rows(server, 2 * orders::COUNT);
        orders::assert_stored(&mut server.connect(), 1, &read_back[0]);
        orders::assert_stored(&mut server.connect(), 2, &read_back[1]);
    }
    // A row that came back to its maker would stop the subscription before these.
    for server in nodes {
        orders::place(&mut server.connect());
    }
    for server in nodes {
        wait_for_rows(server, 4 * orders::COUNT);
        assert!(!server.log().contains("duplicate key"));
    }
}

#[test]
fn advance_puts_a_subscriber_with_a_slow_clock_above_the_rows_that_it_received() {
    for edition in [extension, plain_edition] {
        let [publisher, subscriber] = pair(-3600, [extension, edition]);
        let received = orders::place(&mut publisher.connect());
        wait_for_rows(&subscriber, orders::COUNT);
        let mut db = subscriber.connect();
        orders::assert_rose(&orders::place(&mut db), &received);

        db.run("SELECT snowflake_advance(max(id)) FROM orders");
        orders::assert_rose(&received, &orders::place(&mut db));
    }
}

#[test]
fn a_publication_of_the_users_schema_needs_no_snowid_on_the_subscriber() {
    let [publish, _, _] = recipe::page(PAGE);
    let publisher = Server::builder().set("wal_level", "logical").start();
    let subscriber = Server::builder().bare().start();
    let (mut source, mut copy) = (publisher.connect(), subscriber.connect());
    orders::create_table(&mut source);
    copy.run("CREATE TABLE orders (id bigint PRIMARY KEY, item text)");
    let peer = publisher.conninfo("postgres").replace('\'', "");
    let subscribe = format!("CREATE SUBSCRIPTION shop CONNECTION '{peer}' PUBLICATION");

    source.run("CREATE PUBLICATION everything FOR ALL TABLES");
    let refusal = copy.error(&format!("{subscribe} everything"));
    assert!(refusal.message().contains("snowid_internal"), "{refusal}");

    source.run(&publish);
    copy.run(&format!("{subscribe} shop"));
    orders::place(&mut source);
    wait_for_rows(&subscriber, orders::COUNT);
}
