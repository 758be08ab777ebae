//! Numbers that are shared out, and a number that passes from one holder to the next.
//!
//! Two holders of a number seldom draw the same worker and sequence, so equal IDs would be too
//! weak a sign. These tests check that their *ticks* do not mix.

use std::collections::HashSet;

use harness::registry::{Asker, Registry, leased_id, try_id, worker_pid};
use harness::{Server, signal, wait_until};

use super::{NEXTVAL, leased_node, node, tick, wait_for_problem};

for_both_registries! {
    copies_of_a_server_get_their_own_numbers,
    a_frozen_node_repeats_nothing_with_clocks_an_hour_apart,
    a_waiting_successor_starts_above_a_holder_that_stops,
    a_reload_moves_the_lease,
}
for_both_registries! {
    durable_redis: a_holder_that_the_registry_has_replaced_stops_at_its_ceiling,
    a_crash_keeps_the_number_and_its_ids_stay_below_the_release,
}

/// Checks that, in the order of ticks, the number passed between two holders as `turns` says.
#[track_caller]
fn assert_turns(a: &[i64], b: &[i64], turns: &str) {
    let marked = |ids: &[i64], mark| Vec::from_iter(ids.iter().map(|&id| (tick(id), mark)));
    let mut all = [marked(a, 'a'), marked(b, 'b')].concat();
    all.sort();
    all.dedup();
    assert!(
        all.is_sorted_by(|x, y| x.0 < y.0),
        "both issued in one tick"
    );
    all.dedup_by_key(|(_, mark)| *mark);
    assert_eq!(String::from_iter(all.iter().map(|(_, mark)| mark)), turns);
}

fn copies_of_a_server_get_their_own_numbers(registry: Registry) {
    let first = registry.node().set("snowid.lease_ttl", "6s").start();
    leased_id(&first);
    let [mut second, mut third, mut standby] =
        [first.base_backup(), first.base_backup(), first.standby()];
    for copy in [&mut second, &mut third, &mut standby] {
        copy.start();
    }

    let askers = [&first, &second, &third].map(Asker::start);
    askers.iter().for_each(Asker::wait_for_more);
    let ids = askers.map(Asker::finish);
    let numbers = ids
        .each_ref()
        .map(|ids| HashSet::<i64>::from_iter(ids.iter().copied().map(node)));
    assert!(numbers.iter().all(|own| own.len() == 1), "{numbers:?}");
    assert_eq!(
        HashSet::from_iter(numbers.into_iter().flatten()),
        HashSet::from([0, 1, 2])
    );
    assert_eq!(
        HashSet::<i64>::from_iter(ids.concat()).len(),
        ids.concat().len()
    );

    // The standby has taken nothing so far, and its first call succeeds, which waits 2 s at most.
    assert!(!standby.log().contains("holding a lease"));
    standby.promote();
    assert_eq!(node(standby.connect().id()), 3);
}

fn a_frozen_node_repeats_nothing_with_clocks_an_hour_apart(registry: Registry) {
    let ahead = registry.node().node(7).fake_clock(3600).start();
    leased_id(&ahead);
    let behind = registry.node().node(7).start();
    let (a, b) = (Asker::start(&ahead), Asker::start(&behind));
    a.wait_for_more();

    for (frozen, successor) in [(&ahead, &b), (&behind, &a)] {
        frozen.signal_all("SIGSTOP");
        successor.wait_for_more();
        frozen.signal_all("SIGCONT");
        wait_for_problem(frozen, "the claimed number is taken");
        successor.wait_for_more();
    }
    assert_turns(&a.finish(), &b.ids(), "aba");
}

/// Ends every lease in the registry's eyes alone, as a leap of its clock would.
fn expire_leases(registry: &Registry) {
    match registry {
        Registry::Postgres(server) => server
            .connect()
            .run("UPDATE snowflake_lease_t SET expires_at = now()"),
        Registry::Redis(redis) => {
            let record: String = redis.run("HGET snowid:{default} 7");
            let record = record.replace(r#""expires_at":""#, r#""expires_at":"-"#);
            redis.run(&format!("HSET snowid:{{default}} 7 {record}"))
        }
    }
}

fn a_holder_that_the_registry_has_replaced_stops_at_its_ceiling(registry: Registry) {
    let old = registry.node().node(7).fake_clock(0).start();
    leased_id(&old);
    old.reconfigure("snowid.lease_ttl", "10min");
    let mut db = old.connect();
    db.wait_until("SELECT lease_seconds_left > 20 FROM snowflake_status");
    let worker = worker_pid(&old);
    signal(worker, "SIGSTOP");
    expire_leases(&registry);

    // Both believe that they hold the number.
    let new = registry.node().node(7).start();
    let first_new = leased_id(&new);
    assert!(tick(db.id()) < tick(first_new));
    old.set_clock(31);
    assert_eq!(try_id(&mut db), None);

    // Once it learns of its loss, it stops even below the ceiling.
    signal(worker, "SIGCONT");
    wait_for_problem(&old, "the claimed number is taken");
    assert_eq!(db.text("SELECT lease_ceiling FROM snowflake_status"), "");
}

fn a_waiting_successor_starts_above_a_holder_that_stops(registry: Registry) {
    let mut behind = registry.node().node(7).fake_clock(-3600).start();
    leased_id(&behind);
    behind.stop();
    // Leases of 30 s: the number can only pass in time by being released.
    behind.write_setting("snowid.lease_ttl", "10min");
    let mut first = registry.node().node(7).start();
    leased_id(&first);
    first.reconfigure("snowid.lease_ttl", "10min");
    behind.start();
    let (a, b) = (Asker::start(&first), Asker::start(&behind));
    a.wait_for_more();

    wait_for_problem(&behind, "the claimed number is taken");
    let error = behind
        .connect()
        .refuses(NEXTVAL, "55P03", "the claimed number is taken");
    assert!(
        error
            .detail()
            .unwrap()
            .contains(&format!(":{}\"", first.port())),
        "{error:?}"
    );
    first.stop();
    b.wait_for_more();
    first.start();
    wait_for_problem(&first, "the claimed number is taken");

    // The worker is back in a second, and may win its number again.
    let count = a.ids().len();
    wait_until("the other to win the number", || {
        let worker = worker_pid(&behind);
        assert!(
            behind
                .connect()
                .one::<bool>(&format!("SELECT pg_terminate_backend({worker}, 60000)"))
        );
        worker_pid(&behind);
        try_id(&mut behind.connect()).is_none() && a.ids().len() > count
    });
    let (a, b) = (a.finish(), b.ids());
    assert_turns(&a, &b, "aba");
    let gap = tick(b[0]) - tick(a[count - 1]);
    assert!(gap < 15_000, "the release kept {gap} ms of unused time");
}

fn a_crash_keeps_the_number_and_its_ids_stay_below_the_release(registry: Registry) {
    let mut server = registry.node().node(7).start();
    leased_id(&server);
    server.reconfigure("snowid.lease_ttl", "10min");
    let mut db = server.connect();
    db.wait_until("SELECT lease_seconds_left > 20 FROM snowflake_status");
    let last = db.id();

    signal(worker_pid(&server), "SIGKILL");
    wait_until("the restart", || server.log().contains("reinitializing"));
    server
        .wait_for_connections()
        .wait_until("SELECT can_issue FROM snowflake_status");
    assert!(!server.log().contains("is taken"));

    // It has issued nothing since shared memory was reset.
    server.stop();
    let successor = registry.node().node(7).fake_clock(-3600).start();
    assert!(tick(leased_id(&successor)) > tick(last));
}

fn a_reload_moves_the_lease(registry: Registry) {
    let server = Server::builder()
        .preload()
        .node(5)
        .set("snowid.lease_ttl", "3s")
        .start();
    let asker = Asker::start(&server);
    let source = || {
        server
            .connect()
            .text("SELECT node_source, node, lease_seconds_left > 0 FROM snowflake_status")
    };
    let becomes = |status: &str| {
        wait_until(status, || source() == status);
        asker.wait_for_more();
    };
    becomes("setting|5|");
    server.reconfigure("snowid.registry", registry.url());
    becomes("claim|5|t");
    server.reconfigure("snowid.node_id", 9);
    becomes("claim|9|t");
    let other = registry.node().node(5).start();
    assert_eq!(leased_node(&other), 5);

    // Another spelling is the same namespace, and another namespace has its own numbers.
    other.reconfigure("snowid.namespace", " DEFAULT ");
    other.reconfigure("snowid.node_id", 9);
    wait_for_problem(&other, "the claimed number is taken");
    server.reconfigure("snowid.namespace", "orders");
    assert_eq!(leased_node(&other), 9);
    becomes("claim|9|t");

    server.reconfigure("snowid.registry", "");
    becomes("setting|9|");
    let mut ids = asker.finish();
    let count = ids.len();
    ids.sort();
    ids.dedup();
    assert_eq!(ids.len(), count);
}
