//! The owner of the extension's schema gets none of its code run with a superuser's rights.

use std::thread;

use harness::Db;

use super::shop::{LEASE, OLD, Shop, UPDATE, assert_denied, fresh_and_updated, server};

const SCRIPTS: &str = concat!(
    include_str!("../../../sql/snowid--0.1.0.sql"),
    include_str!("../../../sql/snowid--0.1.0--0.2.0.sql"),
    include_str!("../../../sql/snowid--0.2.0--0.3.0.sql"),
    include_str!("../../../sql/snowid--0.3.0.sql")
);
const CREATE: &str = "CREATE EXTENSION snowid";
const SWAP: &str = "ALTER SCHEMA public RENAME TO moved; CREATE SCHEMA public";

fn hostile_owner(shop: &Shop) -> Db {
    let mut owner = shop.connect("owner");
    owner.run(include_str!("decoys.sql"));
    owner
}

fn twins(owner: &mut Db) -> Vec<String> {
    owner.column("SELECT decoy.twins('public')")
}

fn a_decoy_ran(owner: &mut Db) -> bool {
    owner.one("SELECT is_called FROM decoy.calls")
}

/// Puts a schema of decoys in the place of the extension's.
fn swap_schemas(owner: &mut Db) {
    let twins = twins(owner).join(";");
    owner.run(&format!("{SWAP}; {twins}"));
}

const LEASE_FUNCTIONS_FOR_OWNER: &str = "GRANT EXECUTE ON FUNCTION
    snowflake_lease_acquire, snowflake_lease_renew, snowflake_lease_release TO owner";

#[test]
fn a_schema_that_takes_the_extensions_name_is_never_used() {
    fresh_and_updated(LEASE_FUNCTIONS_FOR_OWNER, |shop| {
        let mut owner = hostile_owner(shop);
        swap_schemas(&mut owner);
        owner.run("SET search_path = public, pg_catalog");
        owner.run(&LEASE.replace("snowflake_", "moved.snowflake_"));
        owner.run(
            "SELECT moved.snowflake_lease_renew('shop', 'a token that is held', 0, now());
             INSERT INTO moved.snowflake_lease_namespace_t VALUES ('other', 'default');
             CREATE TABLE orders (id bigint DEFAULT moved.snowflake_id(), item text);
             INSERT INTO orders DEFAULT VALUES",
        );
        // Its own snowflake_advance, which it may call, does not stand in for the real one.
        assert_denied(&mut owner, "SELECT moved.snowflake_advance(1)");
        assert_denied(&mut owner, "TABLE moved.snowflake_status");
        shop.connect("postgres").run(
            "COPY orders (item) FROM PROGRAM 'echo copied';
             SELECT moved.snowflake_advance(1), moved.snowflake_accept_clock();
             TABLE moved.snowflake_status; TABLE moved.snowflake_worker_id_t; TABLE moved.snowflake_leases;
             DELETE FROM moved.snowflake_lease_t",
        );
        assert!(!a_decoy_ran(&mut owner));
    });
}

#[test]
fn only_a_superuser_can_stop_at_0_1_0_whose_lease_functions_run_a_decoy() {
    let server = server();
    let shop = Shop::new(&server, "shop", "");
    let mut owner = hostile_owner(&shop);
    assert_denied(&mut owner, OLD);
    assert_denied(&mut shop.connect("app"), CREATE);

    let mut db = shop.connect("postgres");
    db.run(&format!("{OLD} {LEASE_FUNCTIONS_FOR_OWNER}"));
    swap_schemas(&mut owner);
    owner.error("SELECT moved.snowflake_lease_release('shop', 'a token of the past', now())");
    assert!(a_decoy_ran(&mut owner));
}

#[test]
fn a_decoy_with_one_of_our_names_stops_the_install_and_does_not_run() {
    let server = server();
    let shop = Shop::new(&server, "shop", CREATE);
    let mut owner = hostile_owner(&shop);
    let mut decoys = twins(&mut owner);
    assert!(decoys.len() > 40, "{decoys:?}");
    decoys.push("CREATE SCHEMA snowid_internal CREATE TABLE lease_t ()".into());
    shop.connect("postgres").run("DROP EXTENSION snowid");
    for decoy in decoys {
        owner.run(&format!("BEGIN; {decoy}"));
        owner.error(CREATE);
        owner.run("ROLLBACK");
    }
    assert!(!a_decoy_ran(&mut owner));
}

#[test]
fn no_overload_of_a_name_in_pg_catalog_runs_or_is_built_in() {
    let server = server();
    let shop = Shop::new(&server, "shop", "");
    let mut owner = hostile_owner(&shop);
    let plant = owner.execute("CALL decoy.overloads($1)", &[&SCRIPTS]);
    plant.unwrap();
    let mut db = shop.connect("postgres");
    let built_in = "
        SELECT pg_describe_object(d.classid, d.objid, 0) FROM pg_depend d
        JOIN pg_shdepend owned ON (owned.classid, owned.objid) = (d.refclassid, d.refobjid)
        WHERE d.refclassid IN ('pg_proc'::regclass, 'pg_operator'::regclass)
          AND d.classid <> 'pg_operator'::regclass AND owned.deptype = 'o'";
    for install in [
        format!("SET ROLE owner; {CREATE}; RESET ROLE"),
        format!("{OLD} {UPDATE}"),
    ] {
        db.run(&format!("{install}; {LEASE} SET search_path = pg_catalog"));
        assert_eq!(db.text(built_in), "");
        db.run("RESET search_path; DROP EXTENSION snowid");
    }
    assert!(!a_decoy_ran(&mut owner));
    owner.error("SELECT format('%s', current_user)");
    assert!(a_decoy_ran(&mut owner));
}

/// Runs `sql` in `db`, calls `meanwhile` once that waits for a lock, and returns its error.
fn while_it_waits(shop: &Shop, mut db: Db, sql: &str, meanwhile: impl FnOnce()) -> Option<String> {
    thread::scope(|scope| {
        let running = scope.spawn(move || db.batch_execute(sql).err());
        let waits = "SELECT count(*) > 0 FROM pg_locks WHERE NOT granted";
        shop.connect("app").wait_until(waits);
        meanwhile();
        let error = running.join().unwrap()?;
        Some(error.as_db_error().unwrap().message().to_owned())
    })
}

#[test]
fn the_schema_cannot_be_swapped_under_a_running_script() {
    let server = server();
    let shop = Shop::new(&server, "shop", OLD);
    let mut owner = hostile_owner(&shop);

    // Once the script has begun, a rename waits for it.
    let mut reader = shop.connect("app");
    reader.run("BEGIN; TABLE snowflake_lease_t");
    let update = format!("BEGIN; {UPDATE} ROLLBACK");
    let error = while_it_waits(&shop, shop.connect("postgres"), &update, || {
        let rename = owner.batch_execute(&format!("SET LOCAL lock_timeout = 50; {SWAP}"));
        reader.run("COMMIT");
        assert_eq!(rename.unwrap_err().code().unwrap().code(), "55P03");
    });
    assert_eq!(error, None);

    // A rename that commits as the update begins stops it. Newer minor releases of PostgreSQL
    // wait for the rename themselves, and the script gets the new name.
    owner.run("BEGIN");
    swap_schemas(&mut owner);
    let update = format!(
        "BEGIN; {UPDATE} SELECT is_stored FROM moved.snowflake_lease_namespace_t; ROLLBACK"
    );
    let error = while_it_waits(&shop, shop.connect("postgres"), &update, || {
        owner.run("COMMIT")
    });
    assert!(
        error
            .as_ref()
            .is_none_or(|it| it.contains("could not find all objects")),
        "{error:?}"
    );

    // An object that is elsewhere, as after a rename and back during 0.1.0's script, stops it too.
    let mut db = shop.connect("postgres");
    db.run("ALTER TABLE moved.snowflake_lease_t SET SCHEMA decoy");
    owner.run("CREATE TABLE moved.snowflake_lease_t (LIKE decoy.snowflake_lease_t)");
    db.refuses(UPDATE, "55000", "could not find all objects");
    assert!(!a_decoy_ran(&mut owner));
}
