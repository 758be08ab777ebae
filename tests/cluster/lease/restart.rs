//! A server that restarts, crashes again and again, or is recovered to an earlier point.

use std::fs;
use std::path::Path;

use harness::registry::{Registry, leased_id, try_id};
use harness::{Server, as_server_user, output, wait_until};

use super::{leased_node, lengthen_lease, node, tick, wait_for_problem};

for_both_registries! {
    durable_redis: a_restarted_server_goes_on_under_its_lease_and_a_copy_never_does,
}

/// Runs a shell command as the servers' user, with `paths` as its arguments.
fn shell(script: &str, paths: &[&Path]) {
    output(as_server_user("sh").args(["-ec", script, "sh"]).args(paths));
}

/// Replaces the files of a stopped server, and keeps its directory.
fn restore_in_place(server: &Server, backup: &Server) {
    let script = r#"rm -r "$1"/*; cp -a "$2"/* "$1""#;
    shell(script, &[&server.data_dir(), &backup.data_dir()]);
}

fn a_restarted_server_goes_on_under_its_lease_and_a_copy_never_does(mut registry: Registry) {
    let mut server = registry.node().fake_clock(0).start();
    let number = leased_node(&server);
    let mut copy = server.base_backup();
    lengthen_lease(&server);
    let mut last = leased_id(&server);

    // First the registry hangs, as when it is cut off, and then it is down.
    let hang: fn(&mut Registry) = |registry| registry.signal("SIGSTOP");
    let end: fn(&mut Registry) = |registry| {
        registry.signal("SIGCONT");
        registry.stop();
    };
    for (spoil, stop, clock) in [
        (hang, Server::stop as fn(&mut Server), -30),
        (end, Server::stop, -60),
        (|_| (), Server::crash, -120),
    ] {
        spoil(&mut registry);
        stop(&mut server);
        assert!(!server.data_dir().join("snowid.release").exists());
        restore_in_place(&copy, &server);
        server.set_clock(clock);
        server.start();
        let id = server.connect().id();
        assert!(node(id) == number && tick(id) > tick(last));
        last = id;
    }
    copy.start();
    wait_for_problem(&copy, "the registry is unreachable");

    // It is the same holder still, so the copy cannot have its number.
    copy.reconfigure("snowid.node_id", number);
    registry.start();
    copy.reconfigure("snowid.lease_ttl", "3s");
    wait_for_problem(&copy, "the claimed number is taken");
    assert_eq!(leased_node(&server), number);
}

#[test]
fn a_restarted_server_does_not_go_on_under_a_lease_that_its_settings_no_longer_ask_for() {
    let mut registry = Registry::postgres();
    let mut server = registry.node().set("snowid.lease_ttl", "10min").start();
    let elsewhere = format!("{}?application_name=other", registry.url());
    for (name, other, own) in [
        ("snowid.namespace", "orders", "default"),
        ("snowid.layout", "twitter", "default"),
        ("snowid.lease_nodes", "30-31", "all"),
        ("snowid.registry", &elsewhere, &registry.url()),
    ] {
        leased_id(&server);
        registry.stop();
        server.stop();
        server.write_setting(name, other);
        server.start();
        wait_for_problem(&server, "the registry is unreachable");
        assert_eq!(
            server.connect().text("SELECT node FROM snowflake_status"),
            ""
        );
        server.stop();
        server.write_setting(name, own);
        registry.start();
        server.start();
    }
}

#[test]
fn a_crash_loop_does_not_use_up_the_numbers() {
    let registry = Registry::postgres();
    let layout = "epoch=1609944039799 node=3 worker=7 sequence=10";
    let builder = registry.node().set("snowid.layout", layout);
    let mut server = builder.set("snowid.lease_ttl", "10min").start();
    let mut crash_loop = |between: fn(&Server)| {
        for _ in 0..9 {
            let mut db = server.connect();
            wait_until("a lease", || {
                assert!(!server.log().contains("no free number"));
                db.one("SELECT can_issue FROM snowflake_status")
            });
            server.crash();
            between(&server);
            server.start();
        }
    };
    crash_loop(|_| ());
    let leases = registry
        .connect()
        .text("SELECT count(*) FROM snowflake_leases");
    assert_eq!(leases, "1");
    crash_loop(Server::lose_memory);
}

#[test]
fn recovery_to_a_point_repeats_nothing_in_place_or_elsewhere() {
    let mut registry = Registry::postgres();
    let mut server = registry.node().node(7).fake_clock(600).start();
    leased_id(&server);
    let backup = server.base_backup();
    server.set_clock(0);
    leased_id(&server);
    server
        .connect()
        .run("SELECT pg_create_restore_point('point'); SELECT pg_switch_wal()");
    let archive = backup.dir().join("archive");
    shell(r#"cp -a "$1/pg_wal" "$2""#, &[&server.data_dir(), &archive]);
    backup.write_setting("restore_command", format!("cp {}/%f %p", archive.display()));
    backup.write_setting("recovery_target_name", "point");
    backup.write_setting("recovery_target_action", "promote");
    fs::write(backup.data_dir().join("recovery.signal"), "").unwrap();

    // Each lost history ends with an advance, which no clock and no file of the backup knows of.
    let lose_history = |server: &Server| {
        let advance = "SELECT snowflake_advance(snowflake_nextval() + (5000::int8 << 22))";
        leased_id(server);
        server.connect().run(advance);
        leased_id(server)
    };
    let recover = |server: &mut Server, last: i64| {
        restore_in_place(server, &backup);
        server.start();
        server
            .connect()
            .wait_until("SELECT NOT pg_is_in_recovery()");
        let id = leased_id(server);
        assert!(node(id) == 7 && tick(id) > tick(last));
    };
    for stop in [Server::stop, Server::crash] {
        for place in [|_: &Server| (), Server::lose_memory] {
            let last = lose_history(&server);
            stop(&mut server);
            place(&server);
            recover(&mut server, last);
        }
    }

    // With the registry down, only what the machine has kept can tell how far the lease was used.
    lengthen_lease(&server);
    registry.stop();
    for stop in [Server::stop, Server::crash] {
        let last = lose_history(&server);
        stop(&mut server);
        recover(&mut server, last);
    }
    server.stop();
    server.lose_memory();
    server.start();
    assert_eq!(try_id(&mut server.connect()), None);
}
