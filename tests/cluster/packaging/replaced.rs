//! A package upgrade replaces the library under a server that is still running.

use harness::{Server, source_root};

use super::installation::Installation;
use super::releases::releases;

const RECENT: &str =
    "SELECT count(*) FROM t WHERE snowflake_timestamp(id) > now() - '1 h'::interval";

#[test]
fn new_connections_are_told_to_restart_and_nothing_crashes() {
    let postgres = Installation::new();
    postgres.make(&releases().pop().unwrap().unpack(), "install");
    let (plain, preloading) = (Server::builder(), Server::builder().preload());
    let servers = [plain.create(), preloading.create()];
    let [plain, preloading] = servers.each_ref().map(|server| postgres.start(server));
    let mut open = [&plain, &preloading].map(|server| server.connect());
    for db in &mut open {
        db.run("CREATE EXTENSION snowid; CREATE TABLE t AS SELECT snowflake_nextval() AS id");
    }

    postgres.make(&source_root(), "install");
    let refused = || {
        let mut db = plain.connect();
        for query in [
            "SELECT snowflake_nextval()",
            RECENT,
            "SELECT snowflake_nextval()",
        ] {
            let error = db.refuses(query, "55000", "another build of snowid");
            assert_eq!(error.hint(), Some("Restart the server."));
        }
    };
    refused();
    plain.connect().run("ALTER EXTENSION snowid UPDATE");
    refused();
    // The old library lacks the update's functions. A preloading server hands it to new connections.
    let mut inheriting = preloading.connect();
    for error in [
        open[0].error("TABLE snowflake_status"),
        inheriting.error("ALTER EXTENSION snowid UPDATE"),
    ] {
        assert!(
            error.message().contains("could not find function"),
            "{error:?}"
        );
    }
    inheriting.id();

    // A crash would have closed these.
    let last = open.each_mut().map(|db| db.id());
    drop((plain, preloading));
    for (server, last) in servers.iter().zip(last) {
        let running = postgres.start(server);
        let mut db = running.connect();
        db.run("ALTER EXTENSION snowid UPDATE");
        assert!(db.id() > last);
        assert_eq!(db.text(RECENT), "1");
    }
}
