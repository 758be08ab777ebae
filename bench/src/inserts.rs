//! Single-row inserts from many connections, into one table after another.
//!
//! A machine's speed changes from one second to the next by far more than the keys differ. So the
//! tables take many short turns in a round, and each one's turns are added up.

use std::sync::{Barrier, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use harness::Db;

use crate::keys::Key;
use crate::report::{Series, quantile, seconds};

const ROUNDS: usize = 15;

/// The latencies, in microseconds, of each key's inserts in each round.
pub struct Rounds {
    of_keys: Vec<(&'static str, Vec<Vec<f64>>)>,
    /// How long each key had in a round.
    time: Duration,
}

impl Rounds {
    /// Thousands of inserts a second.
    pub fn rates(&self) -> Vec<Series> {
        self.series(|latencies| latencies.len() as f64 / self.time.as_secs_f64() / 1000.0)
    }

    /// The latency that the given share of the inserts is below.
    pub fn tails(&self, share: f64) -> Vec<Series> {
        self.series(|latencies| quantile(&mut latencies.to_vec(), share))
    }

    fn series(&self, figure: impl Fn(&[f64]) -> f64) -> Vec<Series> {
        let of_rounds = |rounds: &[Vec<f64>]| rounds.iter().map(|it| figure(it)).collect();
        (self.of_keys.iter())
            .map(|(name, rounds)| Series::new(name, of_rounds(rounds)))
            .collect()
    }
}

/// Has `admin` make a table for each of `keys`, and gives each table at least `time` in each round.
pub fn run(admin: &mut Db, clients: &mut [Db], keys: &[Key], time: Duration) -> Rounds {
    let tables = Vec::from_iter((0..keys.len()).map(|n| format!("t{n}")));
    for (key, table) in keys.iter().zip(&tables) {
        key.create_table(admin, table, "PRIMARY KEY");
    }
    // The inserts that are under way when a turn ends must be few beside those within it.
    let turn = Duration::from_millis(20 + clients.len() as u64);
    let turns = time.div_duration_f64(turn).ceil() as u32;
    let mut of_keys = Vec::from_iter(keys.iter().map(|key| (key.name, Vec::new())));
    for _ in 0..ROUNDS {
        let round = latencies(clients, &tables, turn, turns);
        (of_keys.iter_mut().zip(round)).for_each(|((_, rounds), all)| rounds.push(all));
    }
    let time = turn * turns;
    Rounds { of_keys, time }
}

/// The mean latency, in microseconds, of one connection that inserts into `table` for `time`.
pub fn mean_latency(db: &mut Db, table: &str, time: Duration) -> f64 {
    let all = latencies(std::slice::from_mut(db), &[table.into()], time, 1).concat();
    all.iter().sum::<f64>() / all.len() as f64
}

/// Has all `clients` insert into each of `tables` for so many turns, in a random order. Returns
/// each table's latencies in microseconds.
fn latencies(clients: &mut [Db], tables: &[String], turn: Duration, turns: u32) -> Vec<Vec<f64>> {
    let mut order = Vec::from_iter((0..turns).flat_map(|_| 0..tables.len()));
    order.chunks_mut(tables.len()).for_each(fastrand::shuffle);
    let (ready, start) = (Barrier::new(clients.len()), OnceLock::new());
    let insert = |db: &mut Db| {
        let prepare = |table| db.prepare(&format!("INSERT INTO {table} (n) VALUES (1)"));
        let statements = Vec::from_iter(tables.iter().map(prepare).map(Result::unwrap));
        let mut once = |table: usize| {
            let time = seconds(|| _ = db.execute(&statements[table], &[]).unwrap());
            (table, 1e6 * time)
        };
        // The first insert plans the statement and fills caches, whatever the key.
        (0..tables.len()).for_each(|table| _ = once(table));
        // A barrier lets threads out one by one, so they then wait for one instant.
        ready.wait();
        let start = start.get_or_init(|| Instant::now() + Duration::from_millis(50));
        thread::sleep(start.saturating_duration_since(Instant::now()));
        let table_now = || order.get(start.elapsed().div_duration_f64(turn) as usize);
        Vec::from_iter(std::iter::from_fn(table_now).map(|&table| once(table)))
    };
    let mut of_tables = vec![Vec::new(); tables.len()];
    thread::scope(|scope| {
        let threads = Vec::from_iter(clients.iter_mut().map(|db| scope.spawn(|| insert(db))));
        for (table, micros) in threads.into_iter().flat_map(|it| it.join().unwrap()) {
            of_tables[table].push(micros);
        }
    });
    of_tables
}
