//! migra, which writes the migration from one database's schema to another's.

use harness::{Server, output};

use crate::programs::{application, installed};

#[test]
fn a_migration_that_brings_the_extension_runs_and_leaves_no_difference() {
    let server = Server::builder().bare().start();
    let table = "CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_id())";
    server.create_database("wanted").run(table);
    let difference = || {
        let mut migra = application(installed("migra/bin/migra"), &server);
        let url = |name| {
            format!(
                "postgresql+psycopg2://postgres@127.0.0.1:{}/{name}",
                server.port()
            )
        };
        let run = migra
            .args(["postgres", "wanted"].map(url))
            .output()
            .unwrap();
        // It exits with 2 if there are differences.
        assert!(matches!(run.status.code(), Some(0 | 2)), "{run:?}");
        String::from_utf8(run.stdout).unwrap()
    };
    output(&mut server.psql(&difference()));
    server.connect().run("INSERT INTO orders DEFAULT VALUES");
    assert_eq!(difference(), "");
}
