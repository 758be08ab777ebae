//! One database going between the editions, and through dumps.

use harness::{Db, Load, Server, output, plain};

use super::manual::steps;
use super::shop::{TAKE_OVER, run_ahead, shell};

/// Uses the functions in each way that binds an object to them.
const SHOP: &str = "
    CREATE DOMAIN key AS bigint DEFAULT snowflake_nextval();
    CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_nextval(), token key,
                         routed bigint DEFAULT snowflake_nextval(1, 4), code text DEFAULT snowflake_to_base32(snowflake_id()));
    CREATE TABLE events (id bigint DEFAULT snowflake_id()) PARTITION BY RANGE (id);
    CREATE TABLE events_all PARTITION OF events DEFAULT;";
const BOUND: &str = "
    ALTER TABLE orders ADD created_at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id, 'twitter')) STORED,
        ADD CHECK (snowflake_node(id, 'twitter') >= 0);
    CREATE INDEX ON orders (snowflake_to_base32(id));
    CREATE VIEW known AS SELECT * FROM orders WHERE snowflake_during(id, '[2020-01-01,)');
    CREATE VIEW fresh AS SELECT snowflake_nextval() AS id;";
const SHAPE: &str = "
    SELECT relname || ' ' || relfilenode FROM pg_class WHERE relname ~ '^(orders|events)'
    UNION ALL SELECT adrelid::regclass || ' ' || pg_get_expr(adbin, adrelid)
              FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
              WHERE attgenerated = '' AND adrelid::regclass::text ~ '^(orders|events)'
    UNION ALL SELECT pg_get_expr(typdefaultbin, 0) FROM pg_type WHERE typname = 'key' ORDER BY 1";
const HAS_EXTENSION: &str = "SELECT EXISTS (SELECT FROM pg_extension WHERE extname = 'snowid')";

/// Node 1 of the layout `twitter`, for a database that takes the extension.
fn server() -> Server {
    let builder = Server::builder().bare();
    builder.set("snowid.layout", "twitter").start()
}

/// Inserts in each table, and checks that the new IDs are `node`'s and above `last`.
#[track_caller]
fn order(db: &mut Db, node: i32, last: i64) -> i64 {
    let ids: Vec<i64> = db.column(
        "WITH o AS (INSERT INTO orders DEFAULT VALUES RETURNING *), e AS (INSERT INTO events DEFAULT VALUES RETURNING id)
         SELECT unnest(ARRAY[o.id, token, routed, snowflake_from_base32(code), e.id]) FROM o, e",
    );
    for id in &ids {
        assert!(*id > last, "{id} came after {last}");
        assert_eq!(db.one::<i32>(&format!("SELECT snowflake_node({id})")), node);
    }
    ids.into_iter().max().unwrap()
}

#[test]
fn a_dump_of_the_extension_restores_with_no_library_and_goes_on_above() {
    let server = server();
    let mut source = plain::empty_database(&server, "shop");
    let mut superuser = server.connect_with("dbname=shop");
    superuser.run("CREATE EXTENSION snowid");
    source.run(&format!("{SHOP} {BOUND}"));
    superuser.run(
        "SELECT snowflake_lease_acquire('n', 'a token of some length', 'default', now());
         GRANT ALL ON ALL TABLES IN SCHEMA public TO app; GRANT ALL ON ALL FUNCTIONS IN SCHEMA public TO app",
    );
    run_ahead(&mut superuser, 1);
    let last = order(&mut source, 1, 0);
    let dump = "pg_dump --format=custom --file=shop.dump";
    output(&mut shell(&server, "shop", dump));
    let restore = steps("Restoring a dump of the extension");

    // In the default layout, those IDs are dated ten years on.
    let mut copy = plain::database(&server, "copy", 2);
    output(&mut shell(&server, "copy", &restore));
    copy.refuses("SELECT snowflake_nextval()", "55000", "over a day ahead");
    assert!(!copy.one::<bool>("SELECT can_issue FROM snowflake_status"));
    copy.run("SELECT snowflake_configure(2, 'twitter')");
    order(&mut server.connect_with("dbname=copy user=app"), 2, last);
    assert_eq!(copy.text("SELECT count(*) FROM known"), "2");
    assert!(!copy.one::<bool>(HAS_EXTENSION));

    let mut used = plain::database(&server, "used", 2);
    used.run("SELECT snowflake_configure(2, 'twitter'); SELECT snowflake_nextval()");
    output(&mut shell(&server, "used", &restore));
    // The first call that finds its sum behind the clock looks at the restored bound.
    used.run("SELECT pg_sleep(0.02)");
    order(&mut used, 2, last);
}

#[test]
fn its_own_dump_goes_on_above_with_or_without_privileges() {
    let server = server();
    let mut db = plain::database(&server, "shop", 3);
    db.run(&format!("{SHOP} {BOUND}"));
    run_ahead(&mut db, 1);
    let last = order(&mut db, 3, 0);
    for (name, options) in [("whole", ""), ("bare", "--no-privileges --no-comments")] {
        let mut copy = plain::empty_database(&server, name);
        let script = format!("pg_dump {options} shop | psql -X --set=ON_ERROR_STOP=1");
        output(&mut shell(&server, name, &script));
        copy.run(TAKE_OVER);
        order(&mut copy, 3, last);
        let mut app = server.connect_with(&format!("dbname={name} user=app"));
        assert!(app.id() > last);
        let refused = app.error("SELECT snowflake_configure(4)");
        assert_eq!(refused.code().code(), "42501");
        copy.run(&plain::script());
        assert_eq!(copy.text("SELECT node FROM snowflake_status"), "3");
        assert_eq!(app.text("SELECT count(*) > 0 FROM snowflake_layouts"), "t");
    }
}

#[test]
fn a_database_goes_to_the_extension_and_back_twice_with_its_files_and_defaults() {
    let server = server();
    let mut db = plain::database(&server, "shop", 3);
    db.run("SELECT snowflake_configure(3, 'twitter')");
    db.run(&format!("{SHOP} {BOUND}"));
    let mut superuser = server.connect_with("dbname=shop");
    let (shape, mut last) = (db.text(SHAPE), 0);
    let fresh = "SELECT snowflake_node(id) FROM fresh";
    for round in [1, 3] {
        run_ahead(&mut db, round);
        last = order(&mut db, 3, last);
        superuser.run(&steps("Moving to the extension"));
        assert!(db.one::<bool>(HAS_EXTENSION));
        last = order(&mut db, 1, last);
        assert_eq!(
            (db.text(SHAPE), db.text(fresh)),
            (shape.clone(), "1".into())
        );

        run_ahead(&mut superuser, round + 1);
        last = order(&mut db, 1, last);
        // As a tool that resets every sequence does.
        superuser.run("ALTER SEQUENCE snowflake_horizon RESTART");
        superuser.run(&steps("Moving back"));
        superuser.run(&plain::script());
        assert!(!db.one::<bool>(HAS_EXTENSION));
        last = order(&mut db, 3, last);
        assert_eq!(
            (db.text(SHAPE), db.text(fresh)),
            (shape.clone(), "3".into())
        );
        db.run(&plain::script());
    }
    let dated = "SELECT count(*) FROM known WHERE created_at = snowflake_timestamp(id)";
    assert_eq!(db.text(dated), "8");

    let mut copy = plain::empty_database(&server, "copy");
    let script = "pg_dump --no-privileges shop | psql -X --set=ON_ERROR_STOP=1";
    output(&mut shell(&server, "copy", script));
    copy.run(TAKE_OVER);
    order(&mut copy, 3, last);
}

#[test]
fn what_is_bound_to_the_extension_stays_bound_when_it_is_replaced() {
    let server = server();
    let mut db = plain::empty_database(&server, "shop");
    let mut superuser = server.connect_with("dbname=shop");
    superuser.run("CREATE EXTENSION snowid");
    db.run(&format!("{SHOP} {BOUND}"));
    let (shape, last) = (db.text(SHAPE), order(&mut db, 1, 0));
    db.run(&steps("Moving back"));
    db.refuses(&plain::script(), "42501", "only a superuser");

    superuser.run(&steps("Moving back"));
    superuser.run(
        "BEGIN; SELECT snowflake_lease_acquire('n', 'a token of some length', 'default', now())",
    );
    superuser.refuses(&plain::script(), "0A000", "registry");
    superuser.run("ROLLBACK; CREATE VIEW slots AS TABLE snowflake_worker_id_t");
    let error = superuser.error(&plain::script());
    assert!(error.detail().unwrap().contains("slots"), "{error:?}");
    let last = order(&mut db, 1, last);

    superuser.run("DROP VIEW slots");
    superuser.run(&plain::script());
    order(&mut db, 3, last);
    assert_eq!(db.text(SHAPE), shape);
    assert_eq!(db.text("SELECT count(*) FROM known"), "3");
    let in_c = "SELECT count(*) FROM pg_proc WHERE oid >= 16384 AND (probin IS NOT NULL OR prosupport <> 0)";
    assert_eq!(db.text(in_c), "0");
}

#[test]
fn inserts_go_on_through_a_move_which_leaves_nothing_unused() {
    let server = server();
    let mut db = plain::database(&server, "shop", 3);
    let mut superuser = server.connect_with("dbname=shop");
    let forward = steps("Moving to the extension");
    superuser.refuses(&forward, "55000", "another layout");
    assert!(!db.one::<bool>(HAS_EXTENSION));

    db.run("SELECT snowflake_configure(3, 'twitter')");
    db.run(SHOP);
    run_ahead(&mut db, 1);
    let load = Load::start([(); 3].map(|()| server.connect_with("dbname=shop user=owner")));
    superuser.run(&forward);
    load.wait_for_more();
    let last = load.finish();
    order(&mut db, 1, last);
    let left = "SELECT nspname FROM pg_namespace WHERE nspname ~ '^snowid_(plain|former)'";
    assert_eq!(db.text(left), "");
}

#[test]
fn one_migration_serves_both_editions() {
    let server = server();
    let migration = steps("One set of migrations") + &plain::script();
    let mut native = plain::empty_database(&server, "native");
    let mut kept = plain::database(&server, "kept", 3);
    for _ in 0..2 {
        server.connect_with("dbname=native").run(&migration);
        kept.run(&migration);
    }
    let edition = "SELECT snowflake_node(snowflake_id()), to_regnamespace('snowid_plain')";
    assert_eq!(native.text(edition), "1|");
    assert_eq!(kept.text(edition), "3|snowid_plain");
}
