//! `snowflake_configure` gives a server its values, at once and for good, or changes nothing.

use harness::{Server, wait_until};

const NODE: &str = "SELECT snowflake_node(snowflake_nextval())";
const STORED: &str =
    "SELECT string_agg(name, ' ' ORDER BY name) FROM pg_file_settings WHERE sourcefile ~ 'auto'";

#[test]
fn the_quick_start_works_as_one_string_reaches_open_connections_and_outlasts_a_restart() {
    for builder in [Server::builder(), Server::builder().preload()] {
        let mut server = builder.no_node().bare().start();
        let (mut db, mut open) = (server.connect(), server.connect());
        let printed = db.text(
            "CREATE EXTENSION snowid;
             SELECT snowflake_configure(node => 5, layout => ' JavaScript ');
             CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_nextval());
             INSERT INTO orders DEFAULT VALUES RETURNING snowflake_node(id, 'javascript'), id < 2 ^ 53",
        );
        assert_eq!(printed, "\n5|t");
        assert_eq!(server.connect().text(NODE), "5");
        wait_until("the open connection", || open.batch_execute(NODE).is_ok());

        db.run("SELECT snowflake_configure(node => 6); SELECT snowflake_configure(7); SELECT snowflake_configure()");
        wait_until("the open connection", || open.text(NODE) == "7");
        server.crash();
        server.start();
        let status = "SELECT can_issue, node, layout FROM snowflake_status";
        assert_eq!(server.connect().text(status), "t|7|javascript");
    }
}

#[test]
fn a_call_that_is_refused_stores_nothing() {
    let mut server = Server::builder().no_node().start();
    let mut db = server.connect();
    for (arguments, sqlstate, cause) in [
        (
            "node => 32, on_copy => 'take_over'",
            "22003",
            "node 32 does not fit",
        ),
        ("node => -1", "22003", "does not fit"),
        ("node => 1, layout => 'mastodon'", "22003", "does not fit"),
        ("node => 1, layout => 'twiter'", "22023", "unknown layout"),
        ("node => 1, on_copy => 'ignore'", "22023", "snowid.on_copy"),
        (
            "node => 1, layout => 'epoch=2999-01-01 UTC'",
            "22008",
            "epoch",
        ),
    ] {
        db.refuses(
            &format!("SELECT snowflake_configure({arguments})"),
            sqlstate,
            cause,
        );
    }
    let error = db.refuses(NODE, "55000", "without a node number");
    assert!(
        error
            .hint()
            .unwrap()
            .contains("snowflake_configure(node => N)")
    );
    db.run("CREATE ROLE app; GRANT ALL ON ALL FUNCTIONS IN SCHEMA public TO app; SET ROLE app");
    db.refuses(
        "SELECT snowflake_configure(node => 1)",
        "42501",
        "snowflake_configure",
    );
    db.run("RESET ROLE");
    assert_eq!(db.text(STORED), "");

    // Earlier IDs are too great for this layout, whether or not the server has restarted since.
    db.run(&format!("SELECT snowflake_configure(node => 1); {NODE}"));
    let smaller = "SELECT snowflake_configure(layout => 'javascript')";
    db.refuses(smaller, "55006", "has used layout");
    server.restart();
    server.connect().refuses(smaller, "22003", "no greater ID");
    assert_eq!(server.connect().text(STORED), "snowid.node_id");
}

#[test]
fn a_number_from_elsewhere_is_not_replaced_and_its_source_is_named() {
    let mut server = Server::builder().start();
    let other = "SELECT snowflake_configure(node => 9)";
    let mut db = server.connect();
    db.refuses(other, "55000", "postgresql.conf");
    db.run("SELECT snowflake_configure(node => 1)");
    db.refuses(
        &format!("SET snowid.node_id = 4; {other}"),
        "55000",
        "for this session",
    );
    db.run("ALTER DATABASE postgres SET snowid.node_id = 3");
    server
        .connect()
        .refuses(other, "55000", "for this database");
    db.run("ALTER DATABASE postgres RESET ALL");

    server.arguments = vec!["-c".into(), "snowid.node_id=2".into()];
    server.restart();
    server.connect().refuses(other, "55000", "command line");
    assert_eq!(server.connect().text(STORED), "");
}

#[test]
fn a_copy_takes_over_where_alter_system_is_not_allowed() {
    let source = Server::builder().start();
    let mut copy = source.base_backup();
    let has_setting = source.connect().major() >= 17;
    if has_setting {
        copy.write_setting("allow_alter_system", "off");
    }
    let auto = copy.data_dir().join("postgresql.auto.conf");
    harness::output(harness::as_server_user("chmod").arg("400").arg(auto));
    copy.start();
    let mut db = copy.connect();
    if has_setting {
        db.refuses(
            "SELECT snowflake_configure(node => 2)",
            "0A000",
            "allow_alter_system",
        );
    }
    db.refuses(NODE, "55000", "on a copy");
    db.run("SELECT snowflake_configure(take_over => true)");
    assert_eq!(db.text(NODE), "1");
    assert_eq!(db.text(STORED), "");
}
