//! Reaching a Redis registry, and what it does after it has lost data.

use harness::redis::Redis;
use harness::registry::{leased_id, leasing_from, try_id, worker_pid};
use harness::{Port, Server, signal, wait_until};

use super::{Certificate, leased_node, secret_file, wait_for_problem};
use crate::docs::blocks;

/// The manual's command that makes the user `snowid`.
fn acl_user(password: &str) -> String {
    blocks("docs/leases.md", "text")[0]
        .trim()
        .replace(">password", &format!(">{password}"))
}

#[test]
fn passwords_acl_users_and_tls_work() {
    let (certificate, tls) = (Certificate::new(), Port::claim());
    let Certificate { cert, key, .. } = &certificate;
    let redis = Redis::new(&format!(
        "tls-port {}\ntls-cert-file {cert}\ntls-key-file {key}\ntls-ca-cert-file {cert}",
        tls.number
    ));
    let mut admin = redis.connect();
    redis.run::<()>(&acl_user("hunter2-acl"));
    redis.run::<()>("CONFIG SET requirepass hunter2");

    let server = leasing_from(&format!("{}/3", redis.url())).start();
    wait_for_problem(&server, "refused the login");
    server.reconfigure(
        "snowid.registry_password_file",
        secret_file(server.dir(), "password", "not hunter2"),
    );
    wait_for_problem(&server, "WRONGPASS");
    secret_file(server.dir(), "password", "hunter2\n");
    leased_id(&server);
    let exists = ::redis::pipe()
        .cmd("SELECT")
        .arg(3)
        .ignore()
        .exists("snowid:{default}")
        .query(&mut admin);
    assert_eq!(exists, Ok((true,)));

    // The certificate has the address as its name, and the client must show one too.
    let url = |host| {
        format!(
            "rediss://snowid@{host}:{}/3?cert={cert}&key={key}",
            tls.number
        )
    };
    secret_file(server.dir(), "password", "hunter2-acl");
    server.reconfigure("snowid.registry", url("127.0.0.1"));
    wait_for_problem(&server, "self-signed certificate");
    server.reconfigure("snowid.registry", format!("{}&cacert={cert}", url("127.1")));
    wait_for_problem(&server, "hostname mismatch");
    server.reconfigure(
        "snowid.registry",
        format!("{}&cacert={cert}", url("127.0.0.1")),
    );
    leased_id(&server);
    // The user's rights are enough to release and to acquire, too.
    server.reconfigure("snowid.node_id", 9);
    server
        .connect()
        .wait_until("SELECT node = 9 FROM snowflake_status");

    redis.signal("SIGSTOP");
    wait_for_problem(&server, "the registry is unreachable");
    assert!(!server.log().contains("hunter2"));
}

#[test]
fn a_lease_follows_a_sentinel_failover() {
    let mut primary = Redis::new("repl-diskless-sync-delay 0");
    let replica = Redis::new(&format!("replicaof 127.0.0.1 {}", primary.port()));
    wait_until("replication", || {
        replica
            .run::<String>("INFO replication")
            .contains("master_link_status:up")
    });
    for redis in [&primary, &replica] {
        redis.run::<()>(&acl_user("data"));
    }
    let sentinel = Redis::sentinel(
        &primary,
        "sentinel down-after-milliseconds ids 1500\nsentinel failover-timeout ids 3000\nrequirepass watch",
    );

    let nowhere = Port::claim();
    let url = format!(
        "redis+sentinel://snowid@127.0.0.1:{0},127.0.0.1:{1},127.0.0.1:{0}",
        nowhere.number,
        sentinel.port()
    );
    let login = format!(
        "sentinel_password_file={}",
        secret_file(sentinel.dir(), "password", "watch")
    );
    let server = leasing_from(&format!("{url}/other?{login}"))
        .set(
            "snowid.registry_password_file",
            secret_file(replica.dir(), "password", "data"),
        )
        .start();
    wait_for_problem(&server, "no primary is named \"other\"");
    server.reconfigure("snowid.registry", format!("{url}/ids?{login}"));
    let number = leased_node(&server);

    primary.kill();
    // The Sentinel disconnects all clients of the replica as it promotes that.
    let client = ::redis::Client::open(replica.url()).unwrap();
    wait_until("the failover", || {
        let info = ::redis::cmd("INFO").query::<String>(&mut client.clone());
        info.is_ok_and(|info| info.contains("role:master"))
    });
    server.reconfigure("snowid.lease_ttl", "6s");
    server
        .connect()
        .wait_until("SELECT lease_seconds_left > 4 FROM snowflake_status");
    assert_eq!(leased_node(&server), number);
}

/// The holder has the number that a newcomer would take. Its worker is held up, so that the
/// newcomer is the first to reach Redis after `forget`.
fn check_that_a_newcomer_leaves_the_holder_its_number(mut redis: Redis, forget: fn(&mut Redis)) {
    let holder = leasing_from(&redis.url()).start();
    assert_eq!(leased_node(&holder), 0);
    let newcomer = Server::builder()
        .no_node()
        .preload()
        .set("snowid.lease_ttl", "6s")
        .start();
    let worker = worker_pid(&holder);
    signal(worker, "SIGSTOP");
    forget(&mut redis);

    newcomer.reconfigure("snowid.registry", redis.url());
    wait_for_problem(&newcomer, "waits for earlier holders");
    signal(worker, "SIGCONT");
    assert_eq!((leased_node(&newcomer), leased_node(&holder)), (1, 0));
    assert!(!holder.log().contains("no longer knows"));
}

#[test]
fn after_a_flush_a_newcomer_leaves_the_holder_its_number() {
    check_that_a_newcomer_leaves_the_holder_its_number(Redis::new(""), |redis| {
        redis.run("FLUSHALL")
    });
}

#[test]
fn after_a_restart_from_an_old_snapshot_a_newcomer_leaves_the_holder_its_number() {
    check_that_a_newcomer_leaves_the_holder_its_number(Redis::new(""), |redis| {
        redis.run::<()>("HDEL snowid:{default} 0");
        redis.run::<()>("SAVE");
        redis.kill();
        redis.start();
    });
}

#[test]
fn a_holder_that_meets_an_earlier_holder_s_record_leaves_its_ceiling_there() {
    let redis = Redis::new("");
    let holder = leasing_from(&redis.url()).start();
    let last = leased_id(&holder);
    let stale = r#"{"token":"x","holder":"earlier","floor":"0","ceiling":"1","acquired_at":"0","expires_at":"1"}"#;
    redis.run::<()>(&format!("HSET snowid:{{default}} 0 {stale}"));
    wait_until("the refusal", || holder.log().contains("no longer knows"));

    let record: String = redis.run("HGET snowid:{default} 0");
    let is_above = format!(
        "SELECT to_timestamp(('{record}'::json ->> 'ceiling')::bigint / 1e6) > snowflake_timestamp({last})"
    );
    assert!(holder.connect().one::<bool>(&is_above), "{record}");
}

/// Both have the default settings. The holder's worker is held up, as if it could not reach Redis.
#[test]
fn a_holder_that_is_cut_off_has_stopped_before_a_redis_that_forgot_it_gives_its_number_away() {
    let mut redis = Redis::new("");
    let holder = leasing_from(&redis.url()).start();
    let newcomer = Server::builder().no_node().preload().start();
    assert_eq!(leased_node(&holder), 0);
    holder.reconfigure("snowid.lease_ttl", "10min");
    let mut db = holder.connect();
    db.wait_until("SELECT lease_seconds_left > 5 FROM snowflake_status");
    let worker = worker_pid(&holder);
    signal(worker, "SIGSTOP");
    redis.kill();
    redis.start();

    newcomer.reconfigure("snowid.registry", redis.url());
    assert_eq!(leased_node(&newcomer), 0);
    let id = try_id(&mut db);
    signal(worker, "SIGCONT");
    assert_eq!((id, leased_node(&holder)), (None, 1));
}

#[test]
fn only_a_redis_that_cannot_forget_grants_long_leases_and_the_status_says_which() {
    let redis = Redis::durable("");
    redis.run::<()>(&acl_user("secret"));
    let password = secret_file(redis.dir(), "password", "secret");
    let server = leasing_from(&redis.url().replace("//", "//snowid@"))
        .set("snowid.registry_password_file", password)
        .start();
    leased_id(&server);
    let mut db = server.connect();
    let mut wait_for_kind = |kind: &str, term: &str| {
        // A reload makes the worker ask at once.
        server.reconfigure("snowid.lease_ttl", "10min");
        db.wait_until(&format!(
            "SELECT registry_kind = '{kind} redis' AND lease_seconds_left + seconds_since_renewal {term}
             FROM snowflake_status"
        ));
    };
    wait_for_kind("forgetful", "< 10");
    redis.run::<()>(blocks("docs/leases.md", "text")[1].trim());
    wait_for_kind("durable", "> 25");
    for (weaken, restore) in [
        (
            "CONFIG SET appendfsync everysec",
            "CONFIG SET appendfsync always",
        ),
        (
            "CONFIG SET no-appendfsync-on-rewrite yes",
            "CONFIG SET no-appendfsync-on-rewrite no",
        ),
        (
            "CONFIG SET maxmemory 1gb maxmemory-policy allkeys-lru",
            "CONFIG SET maxmemory-policy volatile-lru",
        ),
        ("CONFIG SET appendonly no", "CONFIG SET appendonly yes"),
    ] {
        redis.run::<()>(weaken);
        wait_for_kind("forgetful", "< 10");
        redis.run::<()>(restore);
        wait_for_kind("durable", "> 25");
    }
    let _replica = Redis::new(&format!("replicaof 127.0.0.1 {}", redis.port()));
    wait_for_kind("forgetful", "< 10");
}
