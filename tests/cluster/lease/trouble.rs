//! A registry that answers, but is full, read-only, or refuses or half commits what it is asked.

use harness::redis::Redis;
use harness::registry::{Registry, leased_id, leasing_from};
use harness::{Load, Server, signal, wait_until};

use super::{NEXTVAL, leased_node, lengthen_lease, wait_for_problem};

for_both_registries!(durable_redis: a_lease_goes_on_while_others_fill_the_registry_with_connections);

fn a_lease_goes_on_while_others_fill_the_registry_with_connections(registry: Registry) {
    let mut server = registry.node().start();
    leased_id(&server);
    server.reconfigure("snowid.lease_ttl", "6s");
    let load = Load::start([server.connect()]);
    let _crowd = registry.crowd();
    let mut db = server.connect();
    let far = db.text("SELECT lease_ceiling + '7 s' FROM snowflake_status");
    wait_until("renewals", || {
        load.wait_for_more();
        db.one(&format!(
            "SELECT lease_ceiling > '{far}' FROM snowflake_status"
        ))
    });
    load.finish();
    assert!(
        server
            .log()
            .contains("the registry has no room for another connection")
    );

    // The next start can open no connection, so the lease is not released.
    lengthen_lease(&server);
    server.restart();
    server.connect().id();
}

#[test]
fn servers_that_outnumber_the_registry_s_connections_all_get_leases() {
    let registry = Server::builder().no_node().start();
    let mut admin = registry.connect();
    admin.run(
        "CREATE ROLE node LOGIN CONNECTION LIMIT 2;
         GRANT EXECUTE ON FUNCTION snowflake_lease_acquire, snowflake_lease_renew, snowflake_lease_release TO node",
    );
    let address = format!("{} user=node", registry.conninfo("postgres"));
    for server in &[(); 3].map(|()| leasing_from(&address).start()) {
        leased_id(server);
    }
}

#[test]
fn a_commit_whose_wait_for_the_standby_was_cancelled_is_no_lease() {
    let registry = Server::builder().no_node().start();
    let mut admin = registry.connect();
    admin.run("ALTER ROLE postgres SET client_min_messages = error");
    registry.reconfigure("synchronous_standby_names", "*");
    let server = leasing_from(&registry.conninfo("postgres")).start();

    let mut db = server.connect();
    wait_until("a cancel to reach the worker", || {
        admin.run(
            "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'",
        );
        assert!(!server.log().contains("holding a lease"));
        db.text("SELECT problem FROM snowflake_status")
            .contains("did not reach its synchronous standby")
    });
    let mut standby = registry.standby();
    standby.start();
    leased_id(&server);
    standby
        .connect()
        .wait_until("SELECT count(*) = 1 FROM snowflake_leases");
}

#[test]
fn a_release_that_is_refused_blocks_no_later_lease() {
    let registry = Server::builder().no_node().start();
    let mut admin = registry.connect();
    admin.run(
        "CREATE ROLE node LOGIN;
         GRANT EXECUTE ON FUNCTION snowflake_lease_acquire, snowflake_lease_renew TO node",
    );
    let address = format!("{} user=node", registry.conninfo("postgres"));
    let mut server = leasing_from(&address).node(5).start();
    lengthen_lease(&server);
    server.reconfigure("snowid.node_id", 9);
    assert_eq!(leased_node(&server), 9);
    assert!(server.log().contains("snowflake_lease_release"));

    // A refusal at a stop leaves the server its lease, so it does not find its own number taken.
    server.restart();
    assert_eq!(leased_node(&server), 9);
    assert!(!server.log().contains("is taken"));

    // 0.1.0 kept such a release for the next start.
    server.stop();
    let unsent = format!("{} 0 default\n", "0".repeat(32));
    std::fs::write(server.data_dir().join("snowid.release"), unsent).unwrap();
    server.write_setting("snowid.node_id", 11);
    server.start();
    assert_eq!(leased_node(&server), 11);
}

#[test]
fn a_read_only_registry_is_named() {
    let mut registry = Server::builder().no_node().start();
    registry
        .connect()
        .run("CREATE ROLE node LOGIN SUPERUSER PASSWORD 'secret'");
    let hba = registry.data_dir().join("pg_hba.conf");
    let rules = std::fs::read_to_string(&hba).unwrap();
    std::fs::write(
        hba,
        format!("host all node 127.0.0.1/32 scram-sha-256\n{rules}"),
    )
    .unwrap();
    let mut standby = registry.standby();
    standby.start();
    registry.write_setting("default_transaction_read_only", "on");
    registry.restart();

    let password = super::secret_file(registry.dir(), "password", "secret");
    let address =
        |server: &Server, more| format!("{} user=node {more}", server.conninfo("postgres"));
    let builder = leasing_from(&address(&registry, ""));
    let server = builder
        .set("snowid.registry_password_file", password)
        .start();
    let is_named = |detail: String| {
        let problem = wait_for_problem(&server, &detail);
        assert!(problem.contains("the registry is read-only"), "{problem}");
    };
    is_named(registry.port().to_string());
    server.reconfigure("snowid.registry", address(&standby, ""));
    is_named(standby.port().to_string());
    server.reconfigure(
        "snowid.registry",
        address(&standby, "target_session_attrs=any"),
    );
    is_named("in a read-only transaction".to_owned());
}

#[test]
fn redis_that_is_full_a_replica_or_loading_is_named() {
    let mut redis = Redis::new(
        "key-load-delay 100000\nloading-process-events-interval-bytes 1024\nrdbcompression no",
    );
    let server = leasing_from(&redis.url()).start();
    leased_id(&server);
    let mut db = server.connect();
    let mut is_named = |code: &str, cause: &str| {
        wait_for_problem(&server, code);
        db.refuses(NEXTVAL, "55P03", cause)
            .hint()
            .unwrap()
            .to_owned()
    };

    redis.run::<()>("CONFIG SET maxmemory 1");
    assert!(is_named("OOM", "out of memory").contains("maxmemory"));
    redis.run::<()>("CONFIG SET maxmemory 0");

    let nowhere = harness::Port::claim();
    redis.run::<()>(&format!("REPLICAOF 127.0.0.1 {}", nowhere.number));
    assert!(is_named("READONLY", "is read-only").contains("primary"));
    redis.run::<()>("REPLICAOF NO ONE");

    let fill = "for n = 1, 2000 do redis.call('SET', n, string.rep('x', 1100)) end";
    ::redis::cmd("EVAL")
        .arg(fill)
        .arg(0)
        .exec(&mut redis.connect())
        .unwrap();
    redis.run::<()>("SAVE");
    redis.kill();
    redis.start();
    assert!(is_named("LOADING", "loading its data").contains("Try again"));
}

#[test]
fn a_smart_shutdown_of_the_registry_is_not_held_up() {
    let registry = Server::builder().no_node().start();
    let server = leasing_from(&registry.conninfo("postgres")).start();
    leased_id(&server);
    signal(registry.pid(), "SIGTERM");
    wait_until("the shutdown", || {
        registry.log().ends_with("database system is shut down\n")
    });
}
