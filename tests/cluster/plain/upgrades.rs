//! Databases and dumps of the released file, under today's.

use std::thread;

use harness::{Db, Load, Server, plain};

use super::shop::{
    AS_APP, AS_OWNER, ORDERS, assert_issues, assert_refused, place_orders, restored, run_ahead,
};

/// Every object, with its definition and rights. The constants that record the state are left out.
const CATALOG: &str = "
    SELECT concat_ws(' ', pg_get_functiondef(oid), proacl, obj_description(oid, 'pg_proc')) FROM pg_proc
    WHERE oid >= 16384 AND proname <> 'origin'
    UNION ALL SELECT concat_ws(' ', relname, relacl, reloptions, pg_get_viewdef(oid)) FROM pg_class
    WHERE oid >= 16384 AND relname !~ '^(orders|load)' ORDER BY 1";

fn old_shop(server: &Server) -> Db {
    let mut db = plain::empty_database(server, "shop");
    db.run(&plain::released_script("0.2.0"));
    db.run("SELECT snowflake_configure(node => 3)");
    db.run(ORDERS);
    db
}

#[test]
fn a_database_of_0_2_0_updates_under_load_with_no_refusal_and_is_guarded_from_then_on() {
    let server = Server::builder().bare().start();
    let mut db = old_shop(&server);
    let load = Load::start([(); 2].map(|()| server.connect_with(AS_OWNER)));
    let mut open = server.connect_with(AS_APP);
    let before = open.text("BEGIN; SELECT snowflake_nextval(1, 3)");
    db.run(&plain::script());
    load.wait_for_more();
    assert!(open.id() > before.parse().unwrap());
    open.run("COMMIT");
    assert_issues(&mut db, 3, load.finish());

    let fresh = plain::database(&server, "fresh", 3).column::<String>(CATALOG);
    let mut updated = db.column::<String>(CATALOG);
    assert_eq!(updated.len(), fresh.len());
    updated.retain(|it| !fresh.contains(it));
    assert_eq!(updated, [""; 0]);
    assert_refused(&mut restored(&server, "", "staging"), "in a copy");
}

#[test]
fn a_call_that_began_under_0_2_0_ends_well_after_the_update() {
    let server = Server::builder().bare().start();
    let mut db = old_shop(&server);
    let last = place_orders(&mut db);
    db.run("BEGIN; ALTER SEQUENCE snowid_plain.offset NO CYCLE");
    let calls = ["snowflake_nextval()", "snowflake_nextval(1, 2)"].map(|call| {
        let mut app = server.connect_with(AS_APP);
        thread::spawn(move || app.one::<i64>(&format!("SELECT {call}")))
    });
    (server.connect()).wait_until("SELECT count(*) = 2 FROM pg_locks WHERE NOT granted");
    db.run(&plain::script());
    db.run("COMMIT");
    for id in calls.map(|call| call.join().unwrap()) {
        let is_true = format!("SELECT snowflake_timestamp({id}) <= clock_timestamp()");
        assert!(id > last && db.one::<bool>(&is_true));
        assert_issues(&mut db, 3, id);
    }
}

#[test]
fn a_dump_of_0_2_0_restores_updates_and_takes_the_calls_of_its_manual() {
    let server = Server::builder().bare().start();
    let mut db = old_shop(&server);
    db.run("GRANT EXECUTE ON FUNCTION snowflake_configure(integer, text) TO app");
    run_ahead(&mut db, 1);
    let last = place_orders(&mut db);
    let mut copy = restored(&server, "", "copy");
    copy.run(&plain::script());
    assert_issues(&mut copy, 3, last);
    copy.run(
        "GRANT EXECUTE ON FUNCTION snowflake_configure TO app;
         SELECT snowflake_configure(node => 3); SELECT snowflake_configure(4);
         SELECT snowflake_configure(5, 'default'); SELECT snowflake_configure(node => 6, layout => NULL)",
    );
    assert_issues(&mut copy, 6, last);
    // An earlier file changes nothing.
    copy.run(&plain::released_script("0.2.0"));
    assert_issues(&mut copy, 6, last);
}
