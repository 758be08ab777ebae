//! Floors: who can move ID time ahead, and how far.

use std::fs;

use harness::{Db, Server};

use crate::clock::lead;

const NEXT: &str = "SELECT snowflake_nextval()";

fn id_at(db: &mut Db, offset: &str) -> i64 {
    db.one(&format!(
        "SELECT snowflake_encode(now() + interval '{offset}', 31, 127, 1023)"
    ))
}

#[test]
fn a_change_of_layout_goes_on_above_the_old_ids_or_is_refused() {
    let mut server = Server::builder().start();
    let before = server.connect().id();
    server.write_setting("snowid.layout", "twitter");
    server.restart();
    let higher = server.connect().id();
    assert!(higher > before);
    assert!(lead(&mut server.connect()).abs() < 2.0);

    server.write_setting("snowid.layout", "javascript");
    server.restart();
    let mut db = server.create_database("new");
    db.refuses(NEXT, "22003", "another layout");
    server.reconfigure("snowid.layout", "default");
    db.refuses(NEXT, "55000", "another layout");
    db.run("SELECT snowflake_accept_clock()");
    assert!(db.id() > higher);
}

#[test]
fn advance_raises_the_floor_of_every_connection_for_good() {
    let mut server = Server::builder().start();
    let (mut db, mut other) = (server.connect(), server.create_database("other"));
    let mut floor = 0;
    for offset in ["-1 hour", "300 ms", "1 hour"] {
        other.id();
        floor = id_at(&mut db, offset);
        db.run(&format!(
            "BEGIN; SELECT snowflake_advance({floor}); ROLLBACK"
        ));
        assert!(other.id() > floor);
    }
    server.crash();
    server.start();
    assert!(server.connect().id() > floor);
}

#[test]
fn a_floor_too_far_ahead_is_refused_until_it_is_accepted() {
    let server = Server::builder().no_node().start();
    let mut db = server.connect();
    db.refuses("SELECT snowflake_advance(-1)", "22003", "negative");
    db.refuses(
        "SELECT snowflake_advance(9223372036854775807)",
        "22003",
        "no greater ID",
    );
    let far = id_at(&mut db, "1 year");
    let advance = format!("SELECT snowflake_advance({far})");
    db.refuses(&advance, "55000", "max_clock_leap");
    db.run("SET snowid.node_id = 1");
    assert!(lead(&mut db).abs() < 2.0);
    db.run(&format!("SELECT snowflake_accept_clock(); {advance}"));
    assert!(db.id() > far);

    let further = id_at(&mut db, "2 years");
    let mut restored = server.create_database("restored");
    restored.run(&format!(
        "SET snowid.node_id = 1; SELECT setval('snowflake_horizon', {further})"
    ));
    restored.refuses(NEXT, "55000", "snowflake_horizon");
    assert!(
        db.id() < further,
        "another database was held up or pushed on"
    );
    restored.run("SELECT snowflake_accept_clock()");
    assert!(restored.id() > further);
}

#[test]
fn a_stranger_s_bound_just_ahead_is_a_floor_even_below_this_server_s_horizon() {
    let server = Server::builder().start();
    let mut restored = server.create_database("restored");
    server.connect().id();
    let arrived = id_at(&mut restored, "500 ms");
    restored.run(&format!("SELECT setval('snowflake_horizon', {arrived})"));
    assert!(restored.id() > arrived);
}

/// Connections of a superuser and of a role with every grant on sequences, to a database that has
/// issued: on a fresh install, and after the update from 0.2.0.
fn granted(server: &Server) -> [(Db, Db); 2] {
    server.connect().run("CREATE ROLE app LOGIN");
    [env!("CARGO_PKG_VERSION"), "0.2.0"].map(|version| {
        let name = format!("v{}", version.replace('.', "_"));
        server.connect().run(&format!("CREATE DATABASE {name}"));
        let mut db = server.connect_with(&format!("dbname={name}"));
        db.run(&format!("CREATE EXTENSION snowid VERSION '{version}'; GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO app"));
        let mut app = server.connect_with(&format!("dbname={name} user=app"));
        app.id();
        db.run("ALTER EXTENSION snowid UPDATE");
        app.id();
        (db, app)
    })
}

#[test]
fn once_a_database_has_issued_setval_moves_nothing_and_is_named() {
    let server = Server::builder().start();
    for (mut db, mut app) in granted(&server) {
        let pending = "SELECT pending_floor FROM snowflake_status WHERE can_issue";
        for value in [id_at(&mut db, "23 hours"), i64::MAX] {
            app.run(&format!("SELECT setval('snowflake_horizon', {value})"));
            assert!(
                lead(
                    &mut server
                        .connect_with(&format!("dbname={}", db.text("SELECT current_database()")))
                ) <= 0.0
            );
            assert_eq!(db.one::<Option<i64>>(pending), Some(value));
        }
        // A lower value, as from a script that resets every sequence, is put right.
        app.run("SELECT setval('snowflake_horizon', 1, false); SELECT pg_sleep(1)");
        assert!(app.id() < db.one("SELECT last_value FROM snowflake_horizon"));
        assert_eq!(db.one::<Option<i64>>(pending), None);
    }
    assert_eq!(
        server
            .log()
            .matches("sequence snowflake_horizon was set to")
            .count(),
        1
    );
}

#[test]
fn accepting_the_clock_takes_a_pending_floor_for_good() {
    let mut server = Server::builder().start();
    let mut db = server.connect();
    db.id();
    let floor = id_at(&mut db, "3 days");
    db.run(&format!(
        "SELECT setval('snowflake_horizon', {floor}), snowflake_accept_clock()"
    ));
    server.crash();
    server.start();
    assert!(server.connect().id() > floor);
}

#[test]
fn a_role_that_may_not_accept_never_gets_further_than_a_leap_from_the_clock() {
    let server = Server::builder().start();
    let mut db = server.connect();
    db.run("CREATE ROLE app LOGIN; GRANT EXECUTE ON FUNCTION snowflake_advance TO app");
    let mut app = server.connect_with("user=app");
    let advance = |by: &str| {
        format!(
            "SELECT snowflake_advance(snowflake_min_id(snowflake_timestamp(snowflake_nextval()) + '{by}'))"
        )
    };
    app.run(&advance("23:59:30"));
    app.refuses(&advance("23 hours"), "55000", "max_clock_leap");
    let small = advance("0.9 s");
    assert!((0..2000).any(|_| app.batch_execute(&small).is_err()));

    // A database that has never issued believes its sequence, within the same limit.
    let mut new = server.create_database("new");
    let floor = id_at(&mut new, "46 hours");
    new.run(&format!("SELECT setval('snowflake_horizon', {floor})"));
    new.refuses(NEXT, "55000", "max_clock_leap");
    assert!(lead(&mut db) <= 86_400.0);
}

#[test]
fn a_floor_counts_however_the_sequence_was_set() {
    let server = Server::builder().start();
    for (hours, set) in [
        (1, "ALTER SEQUENCE snowflake_horizon RESTART WITH {}"),
        (2, "SELECT setval('snowflake_horizon', {}, false)"),
    ] {
        let mut db = server.create_database(&format!("restored_{hours}"));
        let floor = id_at(&mut db, &format!("{hours} hours"));
        db.run(&set.replace("{}", &floor.to_string()));
        assert!(db.id() > floor, "{set}");
    }
}

#[test]
fn a_database_at_0_1_0_is_told_to_update_whatever_has_our_names() {
    let server = Server::builder().bare().start();
    let mut db = server.connect();
    db.run(
        "CREATE EXTENSION snowid VERSION '0.1.0'; CREATE ROLE app; CREATE SCHEMA snowid_internal AUTHORIZATION app;
         SET ROLE app; CREATE SEQUENCE snowid_internal.catch_up MINVALUE 0; CREATE SEQUENCE snowid_internal.horizon MINVALUE 0;
         SELECT setval('snowid_internal.horizon', snowflake_min_id(now() + '1 hour'))",
    );
    db.run("RESET ROLE");
    let error = db.refuses(NEXT, "55000", "snowid 0.1.0");
    assert!(
        error
            .hint()
            .unwrap()
            .contains("ALTER EXTENSION snowid UPDATE")
    );
    db.refuses("TABLE snowflake_status", "55000", "earlier release");
    db.run("DROP SCHEMA snowid_internal CASCADE; ALTER EXTENSION snowid UPDATE");
    assert!(lead(&mut db) <= 0.0);
}

#[test]
fn the_hint_s_way_to_start_afresh_allows_a_smaller_layout() {
    let mut server = Server::builder().start();
    server.connect().id();
    server.write_setting("snowid.layout", "javascript");
    server.restart();
    let error = server.connect().refuses(NEXT, "22003", "no greater ID");
    let (steps, clear) = error.hint().unwrap().split_once("run: ").unwrap();
    assert!(steps.contains("delete snowid_horizon"));

    server.stop();
    fs::remove_file(server.data_dir().join("snowid_horizon")).unwrap();
    server.start();
    server.connect().run(clear);
    let first = server.connect().id();
    server.restart();
    assert!((first + 1..1 << 53).contains(&server.connect().id()));
}
