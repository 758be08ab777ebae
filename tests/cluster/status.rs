//! `snowflake_status`.

use harness::Server;

#[test]
fn a_monitoring_role_sees_how_the_node_stands() {
    let server = Server::builder().node(5).start();
    let mut db = server.connect();
    db.run("CREATE ROLE monitor LOGIN IN ROLE pg_monitor");
    db.id();
    let shown = server.connect_with("user=monitor").text(
        "SELECT can_issue, problem, node, node_source, layout, pending_layout, runs_out::date, lead_seconds, leap_seconds,
                horizon > (SELECT last_update_date FROM snowflake_worker_id_t), lease_ceiling, lease_seconds_left,
                slots, slots_in_use, waits, clock_events, horizon_writes > 0
         FROM snowflake_status",
    );
    assert_eq!(
        shown,
        "t||5|setting|default||2090-09-13|0|0|t|||128|1|0|0|t"
    );
}

#[test]
fn the_status_never_raises() {
    let server = Server::builder().no_node().start();
    let mut db = server.connect();
    let ask = "SELECT can_issue, node, split_part(problem, '.', 1) FROM snowflake_status";
    assert_eq!(db.text(ask), "f||cannot issue an ID without a node number");
    db.run("SET snowid.node_id = 2; SET default_transaction_read_only = on");
    assert_eq!(db.text(ask), "t|2|");
    server
        .connect()
        .run("ALTER SEQUENCE snowflake_horizon RENAME TO gone");
    assert_eq!(
        db.text(ask),
        "f|2|sequence \"snowflake_horizon\" does not exist"
    );
    server.connect().run("CREATE TABLE snowflake_horizon ()");
    assert_eq!(
        db.text(ask),
        "f|2|sequence \"snowflake_horizon\" does not exist"
    );
}

#[test]
fn the_status_and_a_call_agree_whatever_is_done_to_the_sequence() {
    let server = Server::builder().start();
    let mut db = server.connect();
    db.run("CREATE ROLE keeper; ALTER SEQUENCE snowflake_horizon OWNER TO keeper");
    let can_issue = "SELECT can_issue FROM snowflake_status";
    for rights in [
        "REVOKE ALL ON snowflake_horizon FROM PUBLIC, keeper",
        "GRANT UPDATE ON snowflake_horizon TO keeper",
    ] {
        db.run(&format!(
            "{rights}; SELECT setval('snowflake_horizon', 0); SET statement_timeout = '60s'"
        ));
        assert!(db.id() < db.one("SELECT last_value FROM snowflake_horizon"));
        assert!(db.one::<bool>(can_issue));
    }
    for change in ["RESTART MAXVALUE 1000", "RESTART AS integer"] {
        db.run(&format!("ALTER SEQUENCE snowflake_horizon {change}"));
        assert!(!db.one::<bool>(can_issue));
        let error = db.refuses("SELECT snowflake_nextval()", "55000", "snowflake_horizon");
        let cure = error.hint().unwrap().strip_prefix("Run ").unwrap();
        db.run(cure.split_once(';').unwrap().0);
        db.id();
    }
}

#[test]
fn the_status_does_not_wait_behind_a_lock_on_the_sequence() {
    let server = Server::builder().start();
    let (mut db, mut holder, mut queued) = (server.connect(), server.connect(), server.connect());
    holder.run("BEGIN; SELECT snowflake_nextval()");
    let queued = std::thread::spawn(move || {
        queued.run("BEGIN; ALTER SEQUENCE snowflake_horizon RENAME TO other; ROLLBACK")
    });
    db.wait_until("SELECT count(*) = 1 FROM pg_locks WHERE NOT granted");
    db.run("SET statement_timeout = '20s'");
    assert_eq!(db.text("SELECT can_issue, problem ~ 'wait for a lock', snowflake_settled() FROM snowflake_status"), "f|t|0");
    holder.run("COMMIT");
    queued.join().unwrap();
}

#[test]
fn errors_keep_their_sqlstate_and_cause_in_any_encoding() {
    let server = Server::builder().start();
    server
        .connect()
        .run("CREATE DATABASE jp TEMPLATE template0 ENCODING EUC_JP");
    let mut db = server.connect_with("dbname=jp");
    db.run("CREATE EXTENSION snowid; CREATE TABLE 注文 (番号 text PRIMARY KEY); CREATE TABLE 顧客 (番号 serial PRIMARY KEY)");
    db.refuses(
        "SELECT * FROM snowflake_convert('注文', '番号')",
        "42804",
        r"\u{6ce8}\u{6587}",
    );
    db.run("SELECT * FROM snowflake_convert('顧客', '番号', accept => '{clients}')");
    db.refuses("SET snowid.node_id = '七'", "22023", "snowid.node_id");
    db.refuses(
        "SELECT snowflake_lease_acquire('名前', 'a token of some length', 'default', now())",
        "22023",
        "namespace",
    );
}
