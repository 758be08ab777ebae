//! Servers that insert a row now and then: after a second, after minutes, after a restart.

use std::sync::Barrier;
use std::thread::{self, sleep};
use std::time::Duration;

use harness::{Builder, Db, Server};

use crate::keys::{self, SERIAL, SNOWID};
use crate::report::{Contender, Goal, Report, Series, Table, seconds};

/// Longer than a database's sequence is ahead, so that each insert must move it.
const PAUSE: Duration = Duration::from_millis(1200);

/// Each key's name, and an insert into its table.
pub const INSERTS: [(&str, &str); 2] = [
    (SNOWID, "INSERT INTO snowflakes DEFAULT VALUES"),
    (SERIAL, "INSERT INTO serials DEFAULT VALUES"),
];

/// Starts a server with a table for each of `INSERTS`, which has a row.
pub fn with_tables(builder: Builder) -> Server {
    let server = builder.start();
    let mut db = server.connect();
    db.run("CREATE TABLE snowflakes (id bigint PRIMARY KEY DEFAULT snowflake_nextval())");
    db.run("CREATE TABLE serials (id bigserial PRIMARY KEY)");
    INSERTS.iter().for_each(|(_, insert)| db.run(insert));
    // A crash may lose what was committed with `synchronous_commit` off.
    db.run("CHECKPOINT");
    server
}

fn micros(db: &mut Db, insert: &str) -> f64 {
    1e6 * seconds(|| db.run(insert))
}

/// A connection for each key, which has inserted once.
fn warm(server: &Server) -> [Db; 2] {
    INSERTS.map(|(_, insert)| {
        let mut db = server.connect();
        db.run(insert);
        db
    })
}

fn both(report: &mut Report, title: &str, samples: [Vec<f64>; 2]) -> Table {
    let series = (INSERTS.iter().zip(samples)).map(|((name, _), all)| Series::new(name, all));
    report.table(title, "µs", series.collect())
}

fn quotient(table: &Table, share: f64) -> f64 {
    table.series[0].quantile(share) / table.series[1].quantile(share)
}

/// The servers of the second measurement are quiet for as long as the first takes.
pub fn now_and_then(report: &mut Report) {
    let idle = Vec::from_iter((0..9).map(|_| with_tables(keys::server())));
    let mut connections = Vec::from_iter(idle.iter().map(warm));
    // With the server's own syncs off, all that this one counts are snowid's.
    let watched = with_tables(keys::server().set("fsync", "off").watched_disk());
    every_second(report);

    let mut samples = [Vec::new(), Vec::new()];
    for (round, pair) in connections.iter_mut().enumerate() {
        for key in [round % 2, 1 - round % 2] {
            sleep(PAUSE / 4);
            samples[key].push(micros(&mut pair[key], INSERTS[key].1));
        }
    }
    both(report, "The first insert after two minutes", samples);
    let before = watched.disk().syncs();
    watched.connect().run(INSERTS[0].1);
    let syncs = watched.disk().syncs() - before;
    report.goal("syncs in that insert", syncs as f64, Goal::AtMost(1.0));
}

fn every_second(report: &mut Report) {
    const ROUNDS: usize = 101;
    let modes = ["on", "off"];
    let servers = modes.map(|mode| with_tables(keys::server().set("synchronous_commit", mode)));
    let mut connections = servers.each_ref().map(warm);
    let mut samples: [[Vec<f64>; 2]; 2] = Default::default();
    for _ in 0..ROUNDS {
        for (key, (_, insert)) in INSERTS.iter().enumerate() {
            for (pair, samples) in connections.iter_mut().zip(&mut samples) {
                sleep(PAUSE / 4);
                samples[key].push(micros(&mut pair[key], insert));
            }
        }
    }
    for (mode, samples) in modes.into_iter().zip(samples) {
        let title = format!("An insert every 1.2 s, synchronous_commit {mode}");
        let table = both(report, &title, samples);
        let goals: &[(&str, f64, f64)] = match mode {
            "on" => &[("median", 0.5, 1.1), ("p90", 0.9, 1.25)],
            _ => &[("median", 0.5, 1.25)],
        };
        for &(name, share, most) in goals {
            let what = format!("{title}: {name} over bigserial");
            report.goal(&what, quotient(&table, share), Goal::AtMost(most));
        }
    }
}

pub fn after_restarts(report: &mut Report) {
    let stops = [
        ("a clean restart", Server::stop as fn(&mut Server)),
        ("a crash", Server::crash),
    ];
    for (preloaded, loading) in [("snowid", "preloaded"), ("", "not preloaded")] {
        for (event, stop) in stops {
            let contenders = INSERTS.map(|(name, insert)| -> Contender {
                let builder = keys::server().set("shared_buffers", "16MB");
                let mut server = with_tables(builder.set("shared_preload_libraries", preloaded));
                let first = move || {
                    server.connect().run(insert);
                    stop(&mut server);
                    server.start();
                    micros(&mut server.connect(), insert)
                };
                (name, Box::new(first))
            });
            let title = format!("The first insert after {event}, {loading}");
            let table = report.compare(&title, "µs", 11, contenders.into());
            let what = format!("{title}: time over bigserial");
            report.goal(&what, table.ratio(SNOWID, SERIAL), Goal::AtMost(5.0));
        }
    }
}

pub fn together(report: &mut Report) {
    const CONNECTIONS: usize = 8;
    // With no lead allowed, each round waits for a sync too.
    let failures = ["24h", "0"].map(|rollback| {
        let builder = keys::server().set("snowid.max_clock_rollback", rollback);
        let server = with_tables(builder.set("lock_timeout", "1ms"));
        let gate = Barrier::new(CONNECTIONS);
        let client = || {
            let mut db = server.connect();
            let fails = |_: &usize| {
                sleep(PAUSE);
                gate.wait();
                db.batch_execute(INSERTS[0].1).is_err()
            };
            (0..6).filter(fails).count()
        };
        thread::scope(|scope| {
            let clients = [(); CONNECTIONS].map(|()| scope.spawn(client));
            clients.map(|it| it.join().unwrap()).iter().sum::<usize>()
        })
    });
    report.goal(
        "inserts that fail, of 96 from 8 connections at once with lock_timeout = 1ms",
        failures.iter().sum::<usize>() as f64,
        Goal::AtMost(0.0),
    );
}

pub fn connect_and_insert(report: &mut Report) {
    for (preloaded, loading) in [("", "not preloaded"), ("snowid", "preloaded")] {
        let server = with_tables(keys::server().set("shared_preload_libraries", preloaded));
        // What any library costs that is not preloaded: this one of PostgreSQL's does next to nothing.
        let least = (
            "bigserial, after LOAD of a tiny library",
            &*format!("LOAD 'euc2004_sjis2004'; {}", INSERTS[1].1),
        );
        let contenders = [INSERTS[0], INSERTS[1], least].map(|(name, insert)| -> Contender {
            let server = &server;
            let once = move || {
                let mut db = None;
                let micros = 1e6 * seconds(|| db.insert(server.connect()).run(insert));
                drop(db);
                // Lets the backend exit before the next one starts.
                sleep(Duration::from_millis(3));
                micros
            };
            (name, Box::new(once))
        });
        let title = format!("Connect and insert once, {loading}");
        let table = report.compare(&title, "µs", 1001, contenders.into());
        let what = format!("{title}: time over bigserial");
        report.goal(&what, table.ratio(SNOWID, SERIAL), Goal::AtMost(1.15));
    }
}
