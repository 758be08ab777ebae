//! A registry that is down or hangs, and a clock that outruns the lease.

use std::time::Instant;

use harness::registry::{Registry, leased_id, leasing_from, try_id, worker_pid};
use harness::{Load, Server, as_server_user, output, signal, wait_until};

use super::{NEXTVAL, leased_node, lengthen_lease, node, tick, wait_for_problem};
use crate::docs::blocks;

for_both_registries! {
    inserts_ride_out_an_outage_stop_at_the_end_of_the_lease_and_resume,
    a_server_stops_in_5_s_while_the_registry_is_down_or_hangs,
}
for_both_registries! { durable_redis: a_lease_follows_the_clock_forward_but_not_past_a_day }

fn inserts_ride_out_an_outage_stop_at_the_end_of_the_lease_and_resume(mut registry: Registry) {
    let server = registry.node().start();
    let number = leased_node(&server);
    server.reconfigure("snowid.lease_ttl", "9s");
    let mut db = server.connect();
    db.wait_until(
        "SELECT lease_seconds_left > 8 AND seconds_since_renewal < 1 FROM snowflake_status",
    );

    let load = Load::start([server.connect()]);
    registry.stop();
    wait_until("the warning", || {
        server
            .log()
            .contains("WARNING:  snowid: could not renew the lease")
    });
    load.wait_for_more();
    server.reconfigure("snowid.lease_ttl", "3s");
    registry.start();
    wait_until("the renewal", || {
        server.log().matches("holding a lease").count() >= 2
    });
    load.wait_for_more();
    let last = load.finish();

    registry.stop();
    wait_for_problem(&server, "the registry is unreachable");
    assert_eq!(
        db.text("SELECT lease_seconds_left, seconds_since_renewal > 2 FROM snowflake_status"),
        "0|t"
    );
    db.refuses(
        "INSERT INTO load DEFAULT VALUES",
        "55P03",
        "no lease on a node number: the registry is unreachable",
    );
    assert_eq!(
        db.error(&format!("SET statement_timeout = 100; {NEXTVAL}"))
            .code()
            .code(),
        "57014"
    );

    registry.start();
    let next = leased_id(&server);
    assert!(next > last && node(next) == number);
}

fn a_server_stops_in_5_s_while_the_registry_is_down_or_hangs(mut registry: Registry) {
    let mut server = registry.node().start();
    leased_id(&server);
    registry.signal("SIGSTOP");
    // With the lease over, a request is in flight, and the release hangs as well.
    wait_for_problem(&server, "no lease");
    assert_stops_in_5_s(&mut server);

    registry.signal("SIGCONT");
    server.start();
    leased_id(&server);
    registry.stop();
    assert_stops_in_5_s(&mut server);
}

fn a_lease_follows_the_clock_forward_but_not_past_a_day(registry: Registry) {
    let server = registry
        .node()
        .fake_clock(0)
        .set("snowid.max_clock_leap", "9d")
        .start();
    let before = leased_id(&server);
    server.reconfigure("snowid.lease_ttl", "10min");
    let mut db = server.connect();
    db.wait_until("SELECT lease_seconds_left > 20 FROM snowflake_status");

    // The next renewal is seconds away, so this call has to wake the worker.
    server.set_clock(3600);
    assert!(tick(db.id()) - tick(before) >= 3_600_000);

    server.set_clock(2 * 86_400);
    assert_eq!(try_id(&mut db), None);
    wait_for_problem(&server, "too far ahead of the registry");
}

#[test]
fn the_runbook_takes_a_server_through_an_outage_that_outlasts_its_lease() {
    let mut registry = Registry::postgres();
    let server = registry.node().set("snowid.lease_nodes", "2-27").start();
    assert_eq!(leased_node(&server), 2);
    registry.stop();
    wait_for_problem(&server, "the registry is unreachable");

    let mut db = server.connect();
    let mut steps = blocks("docs/leases.md", "sql manual").into_iter();
    let mut step = |status: &str| {
        output(&mut server.psql(&steps.next().unwrap()));
        let is_there =
            format!("SELECT can_issue AND node_source || node = '{status}' FROM snowflake_status");
        db.wait_until(&is_there);
    };
    step("setting28");
    let load = Load::start([server.connect()]);
    registry.start();
    step("lease3");
    load.wait_for_more();
    load.finish();
}

#[test]
fn a_change_of_settings_keeps_a_lease_that_still_serves() {
    let mut registry = Registry::postgres();
    let server = registry.node().node(5).start();
    lengthen_lease(&server);
    registry.stop();
    let load = Load::start([server.connect()]);
    for (name, value) in [("snowid.node_id", ""), ("snowid.lease_nodes", " 4 - 6 ")] {
        server.reconfigure(name, value);
        load.wait_for_more();
    }
    assert_eq!(node(load.finish()), 5);

    server.reconfigure("snowid.lease_nodes", "9");
    wait_for_problem(&server, "the registry is unreachable");
    registry.start();
    assert_eq!(leased_node(&server), 9);
    server.reconfigure("snowid.lease_nodes", "9-32");
    super::wait_for_lease_problem(&server, "node numbers 0 to 31");
    let mut db = server.connect();
    db.refuses(
        "ALTER SYSTEM SET snowid.lease_nodes = '1,2'",
        "22023",
        "snowid.lease_nodes",
    );
}

#[test]
fn a_floor_that_is_refused_does_not_keep_a_server_from_another_number() {
    let registry = Registry::postgres();
    let mut fast = registry.node().node(5).fake_clock(3600).start();
    leased_id(&fast);
    fast.stop();
    let server = registry
        .node()
        .node(5)
        .set("snowid.max_clock_leap", "1min")
        .start();
    wait_for_problem(&server, "the node number's last holder");
    server.reconfigure("snowid.node_id", 9);
    server
        .connect()
        .wait_until("SELECT can_issue AND node = 9 FROM snowflake_status");
}

#[test]
fn a_call_waits_for_the_worker_to_claim_a_new_number() {
    let registry = Registry::postgres();
    let server = registry
        .node()
        .node(5)
        .set("snowid.lease_ttl", "30s")
        .start();
    leased_id(&server);
    let worker = worker_pid(&server);
    signal(worker, "SIGSTOP");
    server.reconfigure("snowid.node_id", 9);
    let mut db = server.connect();
    let waits = "SELECT waits FROM snowflake_status";
    let before: i64 = db.one(waits);
    db.refuses(NEXTVAL, "55000", "under a lease of node 5");
    assert_eq!(db.one::<i64>(waits), before + 1);
    signal(worker, "SIGCONT");
    db.wait_until("SELECT can_issue AND node = 9 FROM snowflake_status");
}

/// Opening a pipe that has no writer blocks as a name lookup can: with no limit.
#[test]
fn a_request_that_is_stuck_for_good_holds_up_neither_a_shutdown_nor_a_reload() {
    let registry = Registry::postgres();
    let mut server = registry.node().start();
    leased_id(&server);
    let pipe = server.dir().join("pipe");
    output(as_server_user("mkfifo").arg(&pipe));
    server.reconfigure("snowid.registry_password_file", pipe.display());
    wait_for_problem(&server, "the registry has not answered yet");
    assert_stops_in_5_s(&mut server);

    server.start();
    wait_for_problem(&server, "A request is stuck");
    wait_until("the warning", || {
        server.log().contains("A request is stuck")
    });
    server.reconfigure("snowid.registry_password_file", "");
    leased_id(&server);
}

#[test]
fn a_reload_during_a_request_takes_effect_when_that_ends() {
    let registry = Server::builder().no_node().start();
    let server = leasing_from(&registry.conninfo("postgres"))
        .set("snowid.lease_ttl", "10min")
        .start();
    leased_id(&server);
    let mut blocker = registry.connect();
    blocker.run("BEGIN; SELECT FROM snowflake_lease_t FOR UPDATE");
    server.reconfigure("snowid.lease_ttl", "9min");
    blocker.wait_until("SELECT count(*) > 0 FROM pg_locks WHERE NOT granted");
    server.reconfigure("snowid.namespace", "next");
    blocker.run("COMMIT");

    // The next renewal, which would also wake the worker, comes 10 s after that request.
    blocker.wait_until("SELECT count(*) = 2 FROM snowflake_leases");
    assert!(
        blocker.one::<bool>(
            "SELECT max(acquired_at) - min(acquired_at) < '10 s' FROM snowflake_leases"
        )
    );
}

#[track_caller]
fn assert_stops_in_5_s(server: &mut Server) {
    let started = Instant::now();
    server.stop();
    assert!(started.elapsed().as_secs() < 5);
    let log = server.log();
    assert!(
        log.ends_with("database system is shut down\n") && !log.contains("terminated by signal")
    );
}
