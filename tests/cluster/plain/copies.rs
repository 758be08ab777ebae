//! A copy of a database refuses its source's number, and the database itself never does.

use std::path::Path;

use harness::{Db, Server, output, plain};

use super::manual::steps;
use super::shop::{
    AS_APP, AS_OWNER, ORDERS, TAKE_OVER, assert_issues, assert_refused, id_ahead, place_orders,
    restored, run_ahead, shell, shop,
};

/// The shop with some orders, and the greatest key. Its IDs are ahead, so that a call in a copy
/// has no reason of the clock's to leave the short way.
fn busy_shop() -> (Server, Db, i64) {
    let (server, mut db) = shop();
    db.run(ORDERS);
    run_ahead(&mut db, 1);
    let last = place_orders(&mut db);
    (server, db, last)
}

/// A new database whose template is `source`, to which nobody may be connected.
fn from_template(server: &Server, source: &str, name: &str) -> Db {
    let create = format!("CREATE DATABASE {name} TEMPLATE {source} OWNER owner");
    server.connect().run(&create);
    server.connect_with(&format!("dbname={name} user=owner"))
}

#[track_caller]
fn assert_refused_as_a_copy(db: &mut Db, sign: &str) {
    let hint = assert_refused(db, sign);
    for cure in ["node => N", "take_over => true"] {
        assert!(hint.contains(&format!("snowflake_configure({cure})")));
    }
}

/// Stores a key that the sequences know nothing of.
fn load_a_later_key(db: &mut Db) -> i64 {
    let key = id_ahead(db, 2);
    db.run(&format!("INSERT INTO orders VALUES ({key})"));
    key
}

#[test]
fn a_restored_dump_and_a_copied_schema_refuse_until_either_cure() {
    let (server, mut db, last) = busy_shop();
    let number = steps("Copies");
    for (name, options, cure, node) in [
        ("staging", "", number.as_str(), 4),
        ("successor", "", TAKE_OVER, 3),
        ("shard", "--schema-only", &number, 4),
        ("empty", "--schema-only --no-privileges", TAKE_OVER, 3),
    ] {
        let mut copy = restored(&server, options, name);
        assert_refused_as_a_copy(&mut copy, "restored from a dump");
        let mut app = server.connect_with(&format!("dbname={name} user=app"));
        app.refuses("SELECT snowflake_id()", "55000", "as node 3 in a copy");

        let key = load_a_later_key(&mut copy);
        copy.run(cure);
        assert!(app.id() > key);
        assert_issues(&mut copy, node, key);
    }
    assert_issues(&mut db, 3, last);
}

#[test]
fn a_database_from_a_template_refuses_and_nothing_but_a_cure_ends_that() {
    let (server, db, last) = busy_shop();
    drop(db);
    let mut copy = from_template(&server, "shop", "copy");
    for no_cure in [
        "SELECT snowflake_configure()",
        "SELECT snowflake_configure(layout => 'twitter', on_copy => 'refuse')",
        "SELECT snowflake_advance(1), snowflake_advance_all(), snowflake_accept_clock()",
        "BEGIN; SELECT snowflake_configure(4); SELECT snowflake_nextval(); ROLLBACK",
        &plain::script(),
    ] {
        copy.run(no_cure);
        assert_refused_as_a_copy(&mut copy, "from a template");
    }
    let same = "SELECT snowflake_configure(node => 3)";
    copy.refuses(same, "55000", "its source's node number 3");
    copy.run("SELECT snowflake_configure(node => 4)");
    assert_issues(&mut copy, 4, last);
    copy.refuses(same, "55000", "its source's node number 3");
    copy.run("SELECT snowflake_configure(node => 3, take_over => true)");
    copy.run(same);
    assert_issues(&mut copy, 3, last);

    drop(copy);
    let mut second = from_template(&server, "copy", "second");
    assert_refused_as_a_copy(&mut second, "from a template");
    assert_issues(&mut server.connect_with(AS_OWNER), 3, last);
}

#[test]
fn the_number_is_bound_before_the_first_id_and_an_unnumbered_template_is_free() {
    let server = Server::builder().bare().start();
    plain::database(&server, "unused", 3);
    assert_refused_as_a_copy(&mut from_template(&server, "unused", "a"), "template");

    plain::empty_database(&server, "blank").run(&plain::script());
    let mut db = from_template(&server, "blank", "b");
    db.run("SELECT snowflake_configure(3)");
    assert_issues(&mut db, 3, 0);
}

#[test]
fn two_restores_that_get_the_same_oids_are_told_apart() {
    let (source, _db, _) = busy_shop();
    let dump = |server: &Server| output(server.client("pg_dump").arg("shop"));
    let restore = |dump: &str| {
        let server = Server::builder().bare().start();
        let db = plain::empty_database(&server, "shop");
        output(server.psql(dump).args(["shop", "owner"]));
        (server, db)
    };
    let (first, mut db) = restore(&dump(&source));
    db.run(TAKE_OVER);
    let (_second, mut twin) = restore(&dump(&first));
    let oids =
        "SELECT oid, 'snowid_plain.counter'::regclass::oid FROM pg_database WHERE datname = 'shop'";
    assert_eq!(db.text(oids), twin.text(oids));
    assert_refused_as_a_copy(&mut twin, "restored from a dump");
}

#[test]
fn a_restore_over_the_live_database_refuses_also_on_open_connections() {
    let (server, mut db, _) = busy_shop();
    let mut app = server.connect_with(AS_APP);
    output(&mut shell(&server, "shop", "pg_dump -Fc -f shop.dump"));
    let lost = app.id();
    let clean = "pg_restore --clean --exit-on-error --dbname=shop shop.dump";
    output(&mut shell(&server, "shop", clean));
    app.refuses("SELECT snowflake_nextval()", "55000", "in a copy");
    assert_refused_as_a_copy(&mut db, "restored from a dump");
    db.run("SELECT snowflake_configure(4)");
    assert!(app.id() > lost);
}

#[test]
fn with_on_copy_take_over_a_copy_issues_unasked_and_above_its_keys() {
    let (server, mut db, _) = busy_shop();
    db.run(&steps("Test databases"));
    db.run("SELECT snowflake_configure(on_copy => ' Take-Over ')");
    drop(db);
    for mut copy in [
        restored(&server, "", "whole"),
        restored(&server, "--schema-only", "empty"),
        from_template(&server, "shop", "twin"),
    ] {
        let key = load_a_later_key(&mut copy);
        assert_issues(&mut copy, 3, key);
        copy.run("SELECT snowflake_configure(on_copy => 'refuse')");
        assert_issues(&mut copy, 3, key);
    }
    assert_refused_as_a_copy(&mut from_template(&server, "twin", "third"), "template");
}

#[test]
fn no_table_stands_in_the_way_of_a_whole_copys_cure() {
    let (server, mut db, last) = busy_shop();
    db.run(&format!(
        "CREATE TABLE odd (LIKE orders INCLUDING ALL); INSERT INTO odd VALUES ({});
         CREATE TABLE hidden (LIKE orders INCLUDING ALL); INSERT INTO hidden VALUES (1);
         ALTER TABLE hidden ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
        i64::MAX
    ));
    drop(db);
    let mut copy = from_template(&server, "shop", "copy");
    let mut cure = server.psql(TAKE_OVER);
    let warnings = cure.args(["copy", "owner"]).output().unwrap().stderr;
    let warnings = String::from_utf8(warnings).unwrap();
    for table in ["public.odd", "public.hidden"] {
        assert!(warnings.contains(table), "{warnings}");
    }
    assert_issues(&mut copy, 3, last);
}

#[test]
fn a_restart_a_crash_a_new_name_and_a_failover_need_no_person() {
    let (mut server, db, last) = busy_shop();
    drop(db);
    server.restart();
    assert_issues(&mut server.connect_with(AS_OWNER), 3, last);
    server.crash();
    server.start();
    server.connect().run("ALTER DATABASE shop RENAME TO store");
    server
        .connect_with("dbname=store")
        .run("VACUUM (FULL, FREEZE)");
    let as_owner = "dbname=store user=owner";
    assert_issues(&mut server.connect_with(as_owner), 3, last);

    let mut standby = server.standby();
    standby.start();
    let mut early = standby.connect_with(as_owner);
    assert!(!early.one::<bool>("SELECT can_issue FROM snowflake_status"));
    let last = place_orders(&mut server.connect_with(as_owner));
    standby.catch_up_with(&server);
    server.stop();
    standby.promote();
    assert_issues(&mut early, 3, last);
}

#[test]
fn pg_upgrade_needs_no_person_and_later_copies_still_refuse() {
    let (mut old, mut db, last) = busy_shop();
    let major = db.major();
    old.stop();
    let mut new = Server::builder().create();
    let mut upgrade = new.client("pg_upgrade");
    upgrade.env_remove("PGHOST").envs([
        ("PGBINOLD", std::env::var("SNOWID_BINDIR").unwrap().into()),
        ("PGDATAOLD", old.data_dir()),
        ("PGDATANEW", new.data_dir()),
    ]);
    output(&mut upgrade);
    new.start();
    // The pg_upgrade of 14 gives a database a new OID. No real upgrade of this edition ends in 14.
    if major == 14 {
        new.connect_with(AS_OWNER).run(TAKE_OVER);
    }
    assert_issues(&mut new.connect_with(AS_OWNER), 3, last);
    assert_refused_as_a_copy(&mut restored(&new, "", "staging"), "restored from a dump");
    assert_refused_as_a_copy(&mut from_template(&new, "shop", "twin"), "template");
}

/// Gives a stopped standby a new system identifier, by `pg_createsubscriber` if this PostgreSQL has it.
fn split_off(standby: &mut Server, primary: &Server) -> bool {
    let programs = std::env::var("SNOWID_BINDIR").unwrap();
    if !Path::new(&programs).join("pg_createsubscriber").exists() {
        return false;
    }
    let mut command = standby.client("pg_createsubscriber");
    command.env_remove("PGHOST").arg("--database=shop");
    command.arg("--pgdata").arg(standby.data_dir());
    command.args(["--subscriber-port", &standby.port().to_string()]);
    output(command.args(["--publisher-server", &primary.conninfo("shop")]));
    true
}

#[test]
fn a_shard_that_is_split_off_with_a_new_system_identifier_refuses() {
    let server = Server::builder().bare().set("wal_level", "logical").start();
    plain::database(&server, "shop", 3).run(ORDERS);
    let mut shard = server.standby();
    let is_split = split_off(&mut shard, &server);
    shard.start();
    let mut db = shard.connect_with(AS_OWNER);
    if !is_split {
        // Before PostgreSQL 17 no program changes the identifier, so change the one on record.
        shard.promote();
        db.run(
            "DO $$ DECLARE origin snowid_plain.provenance := snowid_plain.origin();
             BEGIN origin.system_identifier := 1; PERFORM snowid_plain.store_origin(origin); END $$",
        );
    }
    assert_refused_as_a_copy(&mut db, "new system identifier");
    db.run("SELECT snowflake_configure(4)");
    assert_issues(&mut db, 4, 0);
}
