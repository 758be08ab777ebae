//! Standbys: a lease for the promotion, a check of the settings, and a number that is copied.

use std::fs;

use harness::registry::{Registry, leased_id};
use harness::{Server, output, tool};

use super::{leased_node, lengthen_lease, node, secret_file, tick, wait_for_lease_problem};
use crate::docs::blocks;

for_both_registries! {
    durable_redis: a_standby_with_a_lease_of_its_own_is_promoted_while_the_registry_is_down,
}
for_both_registries! {
    a_standby_shows_registry_settings_that_cannot_work_and_takes_no_number,
}

fn a_standby_with_a_lease_of_its_own_is_promoted_while_the_registry_is_down(
    mut registry: Registry,
) {
    let mut primary = registry.node().set("snowid.lease_on_standby", "on").start();
    leased_id(&primary);
    let mut standby = primary.standby();
    standby.start();
    let has_lease = |has| format!("SELECT (node IS NOT NULL) = {has} FROM snowflake_status");
    standby.connect().wait_until(&has_lease(true));
    standby.reconfigure("snowid.lease_on_standby", "off");
    standby.connect().wait_until(&has_lease(false));
    standby.reconfigure("snowid.lease_on_standby", "on");
    lengthen_lease(&standby);
    let mut db = primary.connect();
    let last = leased_id(&primary);
    db.run("CREATE TABLE flushed ()");
    standby.catch_up_with(&primary);

    registry.stop();
    primary.crash();
    standby.promote();
    let id = standby.connect().id();
    assert!(node(id) != node(last) && tick(id) > tick(last));
}

fn a_standby_shows_registry_settings_that_cannot_work_and_takes_no_number(mut registry: Registry) {
    let primary = registry.node().start();
    assert_eq!(leased_node(&primary), 0);
    let mut standby = primary.standby();
    standby.write_setting("snowid.layout", "twitter");
    standby.start();
    wait_for_lease_problem(&standby, "the namespace has another layout");
    standby.reconfigure("snowid.layout", "default");
    standby.reconfigure("snowid.registry_password_file", "missing");
    wait_for_lease_problem(&standby, "Could not read the registry's password file");
    standby.reconfigure("snowid.registry_password_file", "");
    let is_well = "SELECT lease_problem IS NULL AND node IS NULL FROM snowflake_status";
    standby.connect().wait_until(is_well);
    assert_eq!(leased_node(&registry.node().start()), 1);

    registry.stop();
    wait_for_lease_problem(&standby, "the registry is unreachable");
    standby.write_setting("shared_preload_libraries", "");
    standby.restart();
    wait_for_lease_problem(&standby, "snowid is not preloaded");
}

/// The number of the old primary, once it has been rewound to the new one. `give` gives a server its number.
fn number_after_rewind(give: impl Fn(&Server, i64)) -> i64 {
    let mut old = Server::builder().no_node().start();
    let mut new = old.standby();
    give(&old, 1);
    give(&new, 2);
    new.start();
    new.promote();
    new.connect().run("CHECKPOINT");
    old.connect().run("CREATE TABLE diverged ()");
    old.stop();
    let mut rewind = tool("pg_rewind");
    rewind
        .arg("--no-sync")
        .arg("--target-pgdata")
        .arg(old.data_dir());
    output(rewind.arg("--source-server").arg(new.conninfo("postgres")));
    old.start();
    node(old.connect().id())
}

#[test]
fn pg_rewind_copies_a_number_in_the_data_directory_but_not_one_kept_as_the_manual_says() {
    let inside = |server: &Server, number| server.write_setting("snowid.node_id", number);
    assert_eq!(number_after_rewind(inside), 2);

    // Each machine has its own file at one path, as each of these has beside its data directory.
    let include = blocks("docs/sharding.md", "ini")[0].replace("/etc/postgresql", "..");
    let outside = |server: &Server, number| {
        secret_file(
            server.dir(),
            "snowid-node.conf",
            &format!("snowid.node_id = {number}"),
        );
        let config = server.data_dir().join("postgresql.conf");
        fs::write(&config, fs::read_to_string(&config).unwrap() + &include).unwrap();
    };
    assert_eq!(number_after_rewind(outside), 1);
}
