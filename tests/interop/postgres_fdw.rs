//! A coordinator whose table has a foreign partition on each of three shards.

use harness::{Db, Server, output};

use crate::recipe;

const PAGE: &str = "docs/postgres-fdw.md";

/// The shards are nodes 0 to 2, and each has every third bucket from its number.
const COORDINATOR: i32 = 9;

fn new_table(shard: &mut Db, _number: i32) {
    let [table, _, _, _, _, _] = recipe::page(PAGE);
    shard.run(&table);
}

/// A shard's part of 300 rows with serial keys, and of 300 with the IDs of a converted default.
fn converted_table(shard: &mut Db, number: i32) {
    let own = format!("FROM generate_series(1, 300) n WHERE n * 7 % 100 % 3 = {number}");
    shard.run(&format!(
        "CREATE TABLE orders (id serial PRIMARY KEY, user_id bigint NOT NULL, item text);
         INSERT INTO orders SELECT n, n * 7 % 100, 'serial' {own}"
    ));
    shard.run("SELECT FROM snowflake_convert_all(force => true)");
    shard.run(&format!(
        "INSERT INTO orders (user_id, item) SELECT n * 7 % 100, 'unrouted' {own}"
    ));
}

fn cluster(create_table: fn(&mut Db, i32)) -> (Server, [Server; 3]) {
    let [_, parent, partition, trigger, lookup, _] = recipe::page(PAGE);
    let coordinator = Server::builder().node(COORDINATOR).start();
    coordinator.connect().run(&parent);
    coordinator.connect().run(&lookup);
    let shards = [0, 1, 2].map(|n| {
        let shard = Server::builder().node(n).start();
        create_table(&mut shard.connect(), n);
        shard.connect().run(&trigger);
        let buckets = Vec::from_iter((n..48).step_by(3).map(|bucket| bucket.to_string()));
        let variables = [
            format!("--set=shard=shard_{n}"),
            format!("--set=buckets={}", buckets.join(",")),
            "--set=host=127.0.0.1".into(),
            format!("--set=port={}", shard.port()),
        ];
        output(coordinator.psql(&partition).args(variables));
        shard
    });
    (coordinator, shards)
}

/// Inserts one row and a batch, and checks the keys that come back against the shards' own rows.
fn place(coordinator: &mut Db, shards: &[Server]) {
    let read_back = coordinator.text(
        "INSERT INTO orders (user_id, item) VALUES (0, 'book') RETURNING id, user_id;
         INSERT INTO orders (user_id) SELECT generate_series(1, 100) RETURNING id, user_id",
    );
    assert_eq!(read_back.lines().count(), 101);
    for (remainder, shard) in shards.iter().enumerate() {
        let expected: Vec<&str> = read_back.lines().skip(remainder).step_by(3).collect();
        let stored = "SELECT id, user_id FROM orders ORDER BY user_id";
        assert_eq!(shard.connect().text(stored), expected.join("\n"));
    }
}

#[test]
fn a_default_is_evaluated_on_the_coordinator_and_never_on_a_shard() {
    let [_, _, _, _, _, default] = recipe::page(PAGE);
    let (coordinator, shards) = cluster(new_table);
    for shard in &shards {
        let mut db = shard.connect();
        db.run("DROP TRIGGER assign_id ON orders");
        db.run(&default);
    }
    let mut db = coordinator.connect();
    let error = db.error("INSERT INTO orders (user_id) VALUES (1)");
    assert_eq!(error.code().code(), "23502", "{error:?}");

    db.run(&default);
    place(&mut db, &shards);
    let makers: Vec<i32> = db.column("SELECT DISTINCT snowflake_node(id) FROM orders");
    assert_eq!(makers, [COORDINATOR]);
}

#[test]
fn a_trigger_makes_the_key_on_the_shard_and_the_key_leads_back_there() {
    let (coordinator, mut shards) = cluster(new_table);
    let mut db = coordinator.connect();
    place(&mut db, &shards);
    assert!(db.one::<bool>(
        "SELECT bool_and(snowflake_node(id) = user_id % 3 AND id % 48 = user_id % 48) FROM orders"
    ));

    let id = db.text("SELECT id FROM orders WHERE item = 'book'");
    shards[1..].iter_mut().for_each(Server::stop);
    for plans in ["force_custom_plan", "force_generic_plan"] {
        let find = format!("SET plan_cache_mode = {plans}; SELECT * FROM find_order({id})");
        assert_eq!(coordinator.connect().text(&find), format!("{id}|0|book"));
    }
}

#[test]
fn a_converted_table_gets_routed_keys_and_the_lookup_finds_its_older_rows_too() {
    let (coordinator, shards) = cluster(converted_table);
    let mut db = coordinator.connect();
    db.run("INSERT INTO orders (user_id, item) SELECT n * 7, 'new' FROM generate_series(1, 50) n");
    let direct =
        "INSERT INTO orders (user_id, item) SELECT n * 3, 'new' FROM generate_series(1, 50) n";
    shards[0].connect().run(direct);
    let routed = "SELECT count(*) FROM orders WHERE item = 'new' AND id % 48 = user_id % 48";
    assert_eq!(db.text(routed), "100");

    let found = "SELECT o.item, count(*) FROM orders o, find_order(o.id) f WHERE f = o GROUP BY 1 ORDER BY 1";
    assert_eq!(db.text(found), "new|100\nserial|300\nunrouted|300");
    assert_eq!(db.text("SELECT count(*) FROM find_order(301)"), "0");
}
