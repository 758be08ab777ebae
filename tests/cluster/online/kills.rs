//! A conversion that is killed in each phase, and then resumed or undone.

use std::process::Child;

use harness::{Db, Server};

use super::shop::{
    IS_PAUSING, KEY, assert_same, blocking, convert, convert_until, finish, server, shop,
    start_psql, state,
};

struct Phase {
    name: &'static str,
    /// What holds it up halfway, and how that shows.
    obstacle: &'static str,
    is_halfway: &'static str,
}

const IS_GATED: &str = "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";
/// These stop the copy of a row, and the build of an index, while their advisory locks are taken.
const GATES: &str = "
    CREATE FUNCTION gate(number int, tag bigint) RETURNS bigint IMMUTABLE LANGUAGE plpgsql AS
      'BEGIN IF tag = 1500 AND current_setting(''enable_seqscan'') = ''off'' OR number = 2
             THEN PERFORM pg_advisory_xact_lock_shared(number); END IF; RETURN tag; END';
    ALTER TABLE items ADD filler char(200) DEFAULT '', ADD gated bigint GENERATED ALWAYS AS (gate(1, tag)) STORED;
    CREATE INDEX ON notes (gate(2, tag))";

const PHASES: [Phase; 4] = [
    Phase {
        name: "copy",
        obstacle: "SELECT pg_advisory_xact_lock(1)",
        is_halfway: IS_GATED,
    },
    Phase {
        name: "copy",
        obstacle: "SELECT pg_advisory_xact_lock(2)",
        is_halfway: IS_GATED,
    },
    Phase {
        name: "swap",
        obstacle: "LOCK notes IN ACCESS SHARE MODE",
        is_halfway: IS_PAUSING,
    },
    Phase {
        name: "validate",
        obstacle: "LOCK notes IN SHARE UPDATE EXCLUSIVE MODE",
        is_halfway: "SELECT convalidated FROM pg_constraint WHERE conname = 'items_order_id_fkey'",
    },
];

/// A conversion that is held up, in a database of its own.
struct Case {
    database: String,
    is_undone: bool,
    is_swapped: bool,
    psql: Child,
    blocker: Db,
}

fn hold_up(server: &Server, number: usize, is_undone: bool) -> Case {
    let (phase, database) = (&PHASES[number], format!("phase_{number}_{is_undone}"));
    let copy = format!("CREATE DATABASE {database} TEMPLATE before");
    server.connect().run(&copy);
    let connect = || server.connect_with(&format!("dbname={database} user=keeper"));
    let (mut db, mut blocker) = (connect(), connect());
    convert_until(&mut db, phase.name);
    blocker.run(&format!("BEGIN; {}", phase.obstacle));
    let psql = start_psql(server, &database, KEY);
    db.wait_until(phase.is_halfway);
    let is_swapped = phase.name == "validate";
    Case {
        database,
        is_undone,
        is_swapped,
        psql,
        blocker,
    }
}

/// Resumes or undoes each case after `kill`.
fn ends_right(kill: impl FnOnce(&mut Server, &mut [Case])) {
    let mut server = server();
    shop(&server, "before").run(GATES);
    shop(&server, "after").run(&format!("{GATES}; {}", blocking(KEY)));
    let (before, after) = (state(&server, "before"), state(&server, "after"));
    let ways = (0..PHASES.len()).flat_map(|number| [(number, false), (number, true)]);
    let mut cases: Vec<Case> = ways
        .map(|(number, undo)| hold_up(&server, number, undo))
        .collect();
    kill(&mut server, &mut cases);
    for mut case in cases {
        assert!(!case.psql.wait().unwrap().success());
        let (database, undo) = (&case.database, format!("{KEY}, undo => true"));
        println!("{database}");
        let mut db = server.connect_with(&format!("dbname={database} user=keeper"));
        if case.is_undone && case.is_swapped {
            assert!(super::shop::statements(&mut db, &undo).is_empty());
        }
        drop(case.blocker);
        db.wait_until("SELECT count(*) = 0 FROM pg_stat_activity WHERE application_name = 'psql' AND datname = current_database()");
        if case.is_undone && !case.is_swapped {
            convert(&mut db, &undo);
            assert_same(&state(&server, database), &before);
            continue;
        }
        finish(start_psql(&server, database, KEY));
        assert_same(&state(&server, database), &after);
    }
}

#[test]
fn a_client_that_is_killed_in_any_phase_can_resume_or_undo() {
    ends_right(|_, cases| cases.iter_mut().for_each(|case| case.psql.kill().unwrap()));
}

#[test]
fn a_server_that_is_killed_in_any_phase_can_resume_or_undo() {
    ends_right(|server, _| {
        server.crash();
        server.start();
    });
}

#[test]
fn a_swap_whose_client_is_gone_does_not_go_ahead() {
    let server = server();
    drop(shop(&server, "before"));
    let mut case = hold_up(&server, 2, true);
    case.psql.kill().unwrap();
    case.psql.wait().unwrap();
    case.blocker.run("COMMIT");
    let db = &mut case.blocker;
    db.wait_until("SELECT count(*) = 0 FROM pg_stat_activity WHERE application_name = 'psql'");
    assert_eq!(
        db.text("SELECT pg_typeof(id) FROM orders LIMIT 1"),
        "integer"
    );
}
