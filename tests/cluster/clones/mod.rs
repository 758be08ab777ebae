//! A copy of a server never issues under its source's number, and no restart or failover needs a person.

mod copies;
mod failovers;
mod originals;

use harness::{Builder, Server};

const NEXT: &str = "SELECT snowflake_nextval()";

/// Runs `check` on a server that preloads the library, and on one that does not.
fn with_and_without_preload(check: impl Fn(Builder)) {
    check(Server::builder());
    println!("with preload");
    check(Server::builder().preload());
}

/// Checks that the status shows the refusal first, and that a call then meets it, with both cures.
#[track_caller]
fn assert_refuses(server: &Server, cause: &str) {
    let mut db = server.connect();
    let status = db.text("SELECT can_issue, problem FROM snowflake_status");
    assert!(
        status.starts_with("f|") && status.contains(cause),
        "{status}"
    );
    let error = db.refuses(NEXT, "55000", cause);
    let hint = error.hint().unwrap();
    assert!(hint.contains("snowflake_configure(node => N)") && hint.contains("take_over => true"));
}

#[track_caller]
fn assert_issues(server: &Server, node: i32) {
    let mut db = server.connect();
    assert_eq!(
        db.text("SELECT can_issue, problem FROM snowflake_status"),
        "t|"
    );
    let issued: i32 = db.one("SELECT snowflake_node(snowflake_nextval())");
    assert_eq!(issued, node);
}

/// A running standby that has all of `primary`'s commits, and gets its WAL by streaming.
fn standby_of(primary: &Server) -> Server {
    let mut standby = primary.standby();
    standby.start();
    wait_until_streaming(&standby);
    standby
}

fn wait_until_streaming(standby: &Server) {
    (standby.connect())
        .wait_until("SELECT count(*) = 1 FROM pg_stat_wal_receiver WHERE status = 'streaming'");
}

/// Makes a server that was never bound, as a server of 0.2.0 is: its library knew nothing of copies.
fn unbind(server: &Server) {
    for file in ["snowid_numbers", "global/pgsql_tmp.snowid_mark"] {
        std::fs::remove_file(server.data_dir().join(file)).unwrap();
    }
}
