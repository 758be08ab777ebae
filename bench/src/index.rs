//! The size of a primary key that several connections fill side by side.

use std::thread;

use crate::keys::{self, SERIAL, SNOWID};
use crate::report::{Contender, Goal, Report};

const CONNECTIONS: usize = 8;

pub fn sizes(report: &mut Report) {
    let server = keys::server_for_all().start();
    let keys = keys::available(&mut server.connect());
    // The rows of a batch, and of the table.
    for (batch, rows) in [
        (1, 80_000),
        (10, 240_000),
        (100, 400_000),
        (10_000, 800_000),
    ] {
        let fill = || {
            let mut db = server.connect();
            let insert = format!("INSERT INTO t (n) SELECT generate_series(1, {batch})");
            let insert = db.prepare(&insert).unwrap();
            for _ in 0..rows / batch / CONNECTIONS {
                db.execute(&insert, &[]).unwrap();
            }
        };
        let contenders = keys[..2].iter().map(|key| -> Contender {
            let mut db = server.connect();
            let size = move || {
                key.create_table(&mut db, "t", "PRIMARY KEY");
                thread::scope(|scope| (0..CONNECTIONS).for_each(|_| _ = scope.spawn(fill)));
                db.one::<i64>("SELECT pg_indexes_size('t')") as f64 / rows as f64
            };
            (key.name, Box::new(size))
        });
        let title = format!("The primary key after batches of {batch} from 8 connections");
        let table = report.compare(&title, "bytes a row", 3, contenders.collect());
        let what = format!("{title}: size over bigserial");
        report.goal(&what, table.ratio(SNOWID, SERIAL), Goal::AtMost(1.05));
    }
}
