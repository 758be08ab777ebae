//! pg_partman, with a partition for each hour of keys.

use harness::Server;

use crate::{orders, recipe};

/// More than the four hours that pg_partman makes in advance.
const IDLE_HOURS: i64 = 12;

/// Places orders before and after idle hours, in each of which `hourly` runs. Returns how many rows
/// fell into the default partition.
fn strays_after_idle_hours(hourly: &str) -> usize {
    let [table, _] = recipe::page("docs/pg-partman.md");
    let server = Server::builder().node(orders::NODE).fake_clock(0).start();
    let mut db = server.connect();
    db.run(&table);
    let before = orders::place(&mut db);
    for hour in 1..=IDLE_HOURS {
        server.set_clock(hour * 3600);
        db.run(hourly);
    }
    let after = orders::place(&mut db);
    orders::assert_stored(&mut db, orders::NODE, &format!("{before}\n{after}"));

    let recent = "SELECT count(*) FROM orders WHERE id >= snowflake_min_id(now() - interval '1h')";
    assert_eq!(db.one::<i64>(recent), orders::COUNT as i64);
    db.column::<i64>("SELECT id FROM orders_default").len()
}

#[test]
fn partitions_by_key_keep_up_with_the_clock_through_idle_hours() {
    let [_, hourly] = recipe::page("docs/pg-partman.md");
    assert_eq!(strays_after_idle_hours(&hourly), 0);
}

#[test]
fn retention_drops_old_partitions_and_keeps_serial_keys() {
    let [table, hourly] = recipe::page("docs/pg-partman.md");
    let server = Server::builder().fake_clock(0).start();
    let mut db = server.connect();
    db.run(&table);
    db.run(
        "INSERT INTO orders VALUES (5, 'serial'), (DEFAULT, 'old');
         UPDATE partman.part_config SET retention = partition_interval, retention_keep_table = false",
    );
    server.set_clock(3 * 3600);
    db.run("INSERT INTO orders (item) VALUES ('new')");
    db.run(&hourly);
    assert_eq!(
        db.text("SELECT item FROM orders ORDER BY id"),
        "serial\nnew"
    );
}

#[test]
fn run_maintenance_alone_falls_behind_in_idle_hours() {
    let strays = strays_after_idle_hours("SELECT partman.run_maintenance()");
    assert_eq!(strays, orders::COUNT);
}
