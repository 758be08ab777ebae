//! How long an online conversion stalls a writer, and what it takes beside a blocking one.
//!
//! It runs at two sizes, one a tenth of the other. `BENCH_ONLINE_ROWS` sets the larger. With
//! `TMPDIR=/dev/shm` the server is on a RAM disk, where no commit waits for the copy's writes.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use harness::{Db, Server};

use crate::report::{Goal, Report, Series, seconds};

const DEFAULT_ROWS: i64 = 1_000_000;
const WRITERS: u64 = 2;
const BETWEEN_WRITES: Duration = Duration::from_millis(2);
/// A write that a statement held up ends just after it.
const SETTLE: Duration = Duration::from_millis(100);

const ONLINE: &str = "SELECT statement FROM snowflake_online_plan('orders', 'id', accept => '{*}') \
                      WHERE statement IS NOT NULL ORDER BY step";
const BLOCKING: &str = "SELECT snowflake_convert('orders', 'id', accept => '{*}')";
/// A word of the statements of each step.
const STEPS: [&str; 3] = ["copy", "swap", "validate"];

/// What one statement took, and the writers meanwhile.
struct Outcome {
    statement: String,
    seconds: f64,
    longest_write_ms: f64,
    /// The most memory of its own that the converting backend had.
    megabytes: f64,
    /// The size of the two tables afterwards, with their indexes.
    table_megabytes: f64,
}

pub fn run(report: &mut Report) {
    let rows = std::env::var("BENCH_ONLINE_ROWS");
    let large = rows.map_or(DEFAULT_ROWS, |rows| rows.parse().expect("a number of rows"));
    let server = Server::builder()
        .set("fsync", "on")
        .set("shared_buffers", "256MB")
        .set("max_wal_size", "1GB")
        .start();
    let [few, many] = [large / 10, large].map(|rows| measure(report, &server, rows));
    let what = "memory of an online conversion, ten times the rows / the fewer";
    report.goal(what, many / few, Goal::AtMost(1.5));
}

/// Returns the online conversion's memory.
fn measure(report: &mut Report, server: &Server, rows: i64) -> f64 {
    let online = under_writes(server, rows, |db| db.column(ONLINE));
    let blocking = under_writes(server, rows, |_| vec![BLOCKING.into()]);
    let mut parts: Vec<(String, Vec<&Outcome>)> = vec![
        ("snowflake_convert".into(), blocking.iter().collect()),
        ("snowflake_online_plan".into(), online.iter().collect()),
    ];
    parts.extend(STEPS.map(|word| {
        let of_step = online.iter().filter(|it| it.statement.contains(word));
        (format!("of which {}", word), of_step.collect())
    }));
    let series = |figure: fn(&[&Outcome]) -> f64| {
        let row = |(name, all): &(String, Vec<&Outcome>)| Series::new(name, vec![figure(all)]);
        parts.iter().map(row).collect()
    };
    let title = format!("Converting a table and a child under writes, {rows} rows each");
    report.table(
        &title,
        "s",
        series(|all| all.iter().map(|it| it.seconds).sum()),
    );
    report.table("The longest write meanwhile", "ms", series(longest_write));
    report.table("The backend's memory", "MB", series(memory));
    report.table("The tables afterwards", "MB", series(size));
    let [blocking, online] = [&parts[0].1, &parts[1].1];
    let time = |all: &[&Outcome]| all.iter().map(|it| it.seconds).sum::<f64>();
    for (what, figure, most) in [
        (
            "time, online / blocking",
            time(online) / time(blocking),
            2.0,
        ),
        (
            "size, online / blocking",
            size(online) / size(blocking),
            1.1,
        ),
        ("longest write online, ms", longest_write(online), 50.0),
    ] {
        report.goal(&format!("{rows} rows: {what}"), figure, Goal::AtMost(most));
    }
    memory(online)
}

fn longest_write(all: &[&Outcome]) -> f64 {
    all.iter().map(|it| it.longest_write_ms).fold(0.0, f64::max)
}

fn memory(all: &[&Outcome]) -> f64 {
    all.iter().map(|it| it.megabytes).fold(0.0, f64::max)
}

fn size(all: &[&Outcome]) -> f64 {
    all.last().map_or(0.0, |last| last.table_megabytes)
}

/// A process's own memory, without the buffers that it shares.
fn kilobytes(pid: i32) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("RssAnon:"))
        .unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

fn load(db: &mut Db, rows: i64) {
    db.run(&format!(
        "CREATE TABLE orders (id serial, amount int);
         CREATE TABLE items (order_id int NOT NULL, quantity int);
         INSERT INTO orders SELECT generate_series(1, {rows}), 0;
         INSERT INTO items SELECT generate_series(1, {rows}), 1;
         SELECT setval('orders_id_seq', {rows});
         ALTER TABLE orders ADD PRIMARY KEY (id);
         CREATE INDEX ON items (order_id);
         ALTER TABLE items ADD FOREIGN KEY (order_id) REFERENCES orders ON DELETE CASCADE;
         CREATE VIEW order_items AS SELECT id, quantity FROM orders JOIN items ON order_id = id"
    ));
    db.run("VACUUM ANALYZE");
    db.run("CHECKPOINT");
}

/// Runs the statements that `plan` gives in a new database, while others write to it.
fn under_writes(server: &Server, rows: i64, plan: fn(&mut Db) -> Vec<String>) -> Vec<Outcome> {
    let mut db = server.create_database("shop");
    load(&mut db, rows);
    let (stop, longest_micros) = (AtomicBool::new(false), AtomicU64::new(0));
    let write = |mut db: Db, mut random: fastrand::Rng| {
        while !stop.load(SeqCst) {
            let (sql, started) = (some_write(&mut random, rows), Instant::now());
            db.run(&sql);
            longest_micros.fetch_max(started.elapsed().as_micros() as u64, SeqCst);
            thread::sleep(BETWEEN_WRITES);
        }
    };
    let (statements, pid, most_kilobytes) = (plan(&mut db), db.pid(), AtomicU64::new(0));
    let step = |statement: String| {
        let seconds = seconds(|| db.run(&statement));
        thread::sleep(SETTLE);
        Outcome {
            statement,
            seconds,
            longest_write_ms: longest_micros.swap(0, SeqCst) as f64 / 1000.0,
            megabytes: most_kilobytes.swap(0, SeqCst) as f64 / 1024.0,
            table_megabytes: db.one("SELECT (pg_total_relation_size('orders') + pg_total_relation_size('items'))::float8 / 2 ^ 20"),
        }
    };
    let outcomes = thread::scope(|scope| {
        for seed in 0..WRITERS {
            let db = server.connect_with("dbname=shop");
            scope.spawn(move || write(db, fastrand::Rng::with_seed(seed)));
        }
        scope.spawn(|| {
            while !stop.load(SeqCst) {
                most_kilobytes.fetch_max(kilobytes(pid), SeqCst);
                thread::sleep(SETTLE / 5);
            }
        });
        let outcomes = scope
            .spawn(|| statements.into_iter().map(step).collect())
            .join();
        stop.store(true, SeqCst);
        outcomes.unwrap()
    });
    server.connect().run("DROP DATABASE shop (FORCE)");
    outcomes
}

fn some_write(random: &mut fastrand::Rng, rows: i64) -> String {
    let id = random.i64(1..=rows);
    match random.u8(0..3) {
        0 => "WITH new AS (INSERT INTO orders (amount) VALUES (0) RETURNING id)
              INSERT INTO items (order_id) TABLE new"
            .into(),
        1 => format!("UPDATE orders SET amount = amount + 1 WHERE id = {id}"),
        _ => format!("DELETE FROM orders WHERE id = {id}"),
    }
}
