//! Random schemas, converted online under writers, readers and kills, and held to the blocking result.
//!
//! `SNOWID_ONLINE_SEEDS` sets how many schemas are tried.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use harness::{Db, Server};
use postgres::error::SqlState;

use super::schemas::{Schema, WRITERS};
use super::shop::{assert_same, blocking, server, state, statements};

const SEEDS: u64 = 4;
const KILLS: usize = 4;
const KEY: &str = "'t0', 'id'";
/// How each writer's transactions begin. Their settings change the text of a row.
const BEGINNINGS: [&str; WRITERS as usize] = [
    "BEGIN",
    "BEGIN ISOLATION LEVEL REPEATABLE READ; SET LOCAL timezone = 'Asia/Tokyo'; SET LOCAL extra_float_digits = -3",
    "BEGIN; SET LOCAL datestyle = 'SQL, DMY'; SET LOCAL intervalstyle = sql_standard; SET LOCAL bytea_output = escape",
];

#[test]
fn online_gives_the_blocking_schema_and_the_committed_rows_and_readers_see_only_committed_states() {
    let server = server();
    server.connect().run("CREATE ROLE reader");
    let seeds = std::env::var("SNOWID_ONLINE_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    for seed in 0..seeds {
        println!("seed {seed}");
        try_seed(&server, seed);
    }
}

fn try_seed(server: &Server, seed: u64) {
    let mut random = Rng::with_seed(seed);
    let schema = Schema::new(&mut random);
    for name in ["online", "blocking"] {
        let setup = format!(
            "GRANT CREATE ON SCHEMA public TO keeper; SET ROLE keeper; {} ANALYZE",
            schema.sql
        );
        server.create_database(name).run(&setup);
    }
    let connect = |name: &str| server.connect_with(&format!("dbname={name} user=keeper"));
    let stop = AtomicBool::new(false);
    let committed: Vec<String> = thread::scope(|scope| {
        let (schema, stop) = (&schema, &stop);
        let writers = [0, 1, 2].map(|writer| {
            let (db, random) = (connect("online"), random.fork());
            scope.spawn(move || write(db, schema, random, writer, stop))
        });
        for _ in 0..2 {
            let (db, random) = (connect("online"), random.fork());
            scope.spawn(move || read(db, schema, random, stop));
        }
        let converted = scope.spawn(|| convert_under_kills(server, random)).join();
        stop.store(true, SeqCst);
        converted.unwrap();
        writers
            .into_iter()
            .flat_map(|writer| writer.join().expect("a write failed"))
            .collect()
    });
    let mut db = connect("blocking");
    committed.iter().for_each(|transaction| db.run(transaction));
    db.run(&blocking(KEY));
    assert_same(&state(server, "online"), &state(server, "blocking"));
    for name in ["online", "blocking"] {
        server
            .connect()
            .run(&format!("DROP DATABASE {name} (FORCE)"));
    }
}

/// Returns the transactions that committed. Only a serialization failure may stop one.
fn write(
    mut db: Db,
    schema: &Schema,
    mut random: Rng,
    writer: i64,
    stop: &AtomicBool,
) -> Vec<String> {
    let mut committed = Vec::new();
    for serial in (0..).take_while(|_| !stop.load(SeqCst)) {
        let (begin, sql) = (
            BEGINNINGS[writer as usize],
            schema.write(&mut random, writer, serial),
        );
        let is_kept = random.u8(0..10) > 0;
        match db.batch_execute(&format!(
            "{begin}; {sql}; {}",
            if is_kept { "COMMIT" } else { "ROLLBACK" }
        )) {
            Ok(()) => committed.extend(is_kept.then_some(sql)),
            Err(error) if error.code() == Some(&SqlState::T_R_SERIALIZATION_FAILURE) => {
                db.run("ROLLBACK")
            }
            Err(error) => panic!("{sql}\n{error:?}"),
        }
        thread::sleep(Duration::from_millis(random.u64(0..8)));
    }
    committed
}

/// Takes a snapshot on a table that is not converted, and looks at the others a while later.
fn read(mut db: Db, schema: &Schema, mut random: Rng, stop: &AtomicBool) {
    while !stop.load(SeqCst) {
        let expected =
            db.text("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT sum(count), true FROM ledger");
        thread::sleep(Duration::from_millis(random.u64(0..400)));
        assert_eq!(db.text(&format!("{}; COMMIT", schema.counts())), expected);
    }
}

/// Runs the plan again after each kill, until nothing is left of it.
fn convert_under_kills(server: &Server, mut random: Rng) {
    let mut killer = server.connect();
    for round in 0.. {
        let mut db = server.connect_with("dbname=online user=keeper");
        let (pid, plan) = (
            db.pid(),
            statements(&mut db, &format!("{KEY}, batch_time => '1 ms'")),
        );
        if plan.is_empty() {
            return;
        }
        let running = thread::spawn(move || {
            plan.iter()
                .try_for_each(|statement| db.batch_execute(statement))
        });
        if round < KILLS {
            thread::sleep(Duration::from_millis(random.u64(0..500)));
            killer.run(&format!("SELECT pg_terminate_backend({pid})"));
        }
        if let Err(error) = running.join().unwrap() {
            let is_killed = error
                .code()
                .is_none_or(|code| *code == SqlState::ADMIN_SHUTDOWN);
            assert!(round < KILLS && is_killed, "{error:?}");
        }
    }
}
