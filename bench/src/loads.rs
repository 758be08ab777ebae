//! Bulk loads, and the size of the index that they leave.

use std::fs;

use harness::Server;

use crate::keys::{self, Key, SERIAL, SNOWID};
use crate::report::{Contender, Goal, Report, Series, Table, seconds};

/// Rows and rounds.
const SIZES: [(usize, usize); 2] = [(200_000, 15), (2_000_000, 5)];
/// One load's time varies by a fifth with the machine, so a difference of a few percent takes
/// this many rounds to see.
const CLOSE_ROUNDS: [usize; 2] = [201, 41];

/// No key can be faster than this.
const CONSTANT: Key = Key {
    name: "a constant default",
    column_type: "bigint",
    call: "1",
};

/// Compares `load` on all keys.
fn compare(
    report: &mut Report,
    server: &Server,
    keys: &[Key],
    title: &str,
    constraint: &str,
    load: &str,
    rounds: usize,
) -> Table {
    let contenders = keys.iter().map(|key| -> Contender {
        let mut db = server.connect();
        let time = move || {
            key.create_table(&mut db, "t", constraint);
            1000.0 * seconds(|| db.run(load))
        };
        (key.name, Box::new(time))
    });
    report.compare(title, "ms", rounds, contenders.collect())
}

fn insert(rows: usize) -> String {
    format!("INSERT INTO t (n) SELECT generate_series(1, {rows})")
}

pub fn copy(report: &mut Report) {
    let server = keys::server_for_all().start();
    let keys = keys::available(&mut server.connect());
    let again = Key {
        name: "a constant, again",
        ..CONSTANT
    };
    for ((rows, rounds), close_rounds) in SIZES.into_iter().zip(CLOSE_ROUNDS) {
        let file = server.dir().join("rows");
        fs::write(
            &file,
            (0..rows).map(|n| format!("{n}\n")).collect::<String>(),
        )
        .unwrap();
        let load = format!("COPY t (n) FROM '{}'", file.display());
        let title = format!("COPY of {rows} rows, no index");
        let table = compare(report, &server, &keys, &title, "", &load, rounds);
        report.goal(
            &format!("{title}: speed over bigserial"),
            table.ratio(SERIAL, SNOWID),
            Goal::AtLeast(1.0),
        );

        let title = format!("{rows} rows beside a constant default, by COPY");
        let close = [keys[0], CONSTANT, again];
        let table = compare(report, &server, &close, &title, "", &load, close_rounds);
        report.goal(
            &format!("{title}: speed"),
            table.ratio(CONSTANT.name, SNOWID),
            Goal::AtLeast(0.9),
        );
        report.control(
            &format!("{title}: the constant over itself"),
            table.ratio(CONSTANT.name, again.name),
        );
    }
}

pub fn insert_select(report: &mut Report) {
    let server = keys::server_for_all().start();
    let mut db = server.connect();
    let keys = keys::available(&mut db);
    for (rows, rounds) in SIZES {
        let title = format!("INSERT … SELECT of {rows} rows, primary key");
        let table = compare(
            report,
            &server,
            &keys,
            &title,
            "PRIMARY KEY",
            &insert(rows),
            rounds,
        );
        report.goal(
            &format!("{title}: speed over bigserial"),
            table.ratio(SERIAL, SNOWID),
            Goal::AtLeast(1.0),
        );
    }

    let (rows, _) = SIZES[0];
    let index_size = |key: &Key| {
        key.create_table(&mut db, "t", "PRIMARY KEY");
        db.run(&insert(rows));
        let bytes: i64 = db.one("SELECT pg_indexes_size('t')");
        Series::new(key.name, vec![bytes as f64 / rows as f64])
    };
    report.table(
        "Index size",
        "bytes a row",
        keys.iter().map(index_size).collect(),
    );
}
