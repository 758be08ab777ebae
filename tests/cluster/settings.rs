//! Good and bad settings, and who can change them.

use harness::{Db, Server, output};

const NEXT: &str = "SELECT snowflake_nextval()";

fn node(db: &mut Db) -> i32 {
    db.one("SELECT snowflake_node(snowflake_nextval())")
}

#[test]
fn the_hint_for_a_missing_node_number_works_with_a_number_filled_in() {
    let server = Server::builder().no_node().start();
    let mut db = server.connect();
    assert_eq!(db.text("SELECT snowflake_node(1099511758848)"), "1");
    let error = db.refuses(NEXT, "55000", "without a node number");
    // It gives no number, or every server that followed it would have the same.
    let steps = error.hint().unwrap().split_once("run: ").unwrap().1;
    output(&mut server.psql(&steps.replace("=> N", "=> 7")));
    db.wait_until("SELECT can_issue FROM snowflake_status");
    assert_eq!(node(&mut db), 7);
}

#[test]
fn a_bad_setting_stops_neither_the_server_nor_a_login() {
    for (name, value, sqlstate, cause) in [
        ("snowid.node_id", "32", "22003", "32"),
        ("snowid.node_id", "-1", "22003", "-1"),
        (
            "snowid.node_id",
            "seven",
            "22023",
            "neither a whole number nor a subnet",
        ),
        ("snowid.node_id", "127.0.0.0/24", "22023", "too wide"),
        ("snowid.node_id", "127.9.9.0/27", "22023", "no address"),
        ("snowid.layout", "twiter", "22023", "twiter"),
        (
            "snowid.layout",
            "epoch=2999-01-01T00:00Z node=5 worker=5 sequence=12",
            "22008",
            "epoch",
        ),
        (
            "snowid.layout",
            "epoch=0 node=5 worker=5 sequence=20",
            "2200H",
            "ran out",
        ),
    ] {
        let server = Server::builder().preload().set(name, value).start();
        let mut db = server.connect();
        db.refuses(NEXT, sqlstate, cause);
        let problem: String = db.one("SELECT problem FROM snowflake_status WHERE NOT can_issue");
        assert!(problem.contains(cause), "{problem}");

        server.reconfigure(
            name,
            if name == "snowid.layout" {
                "default"
            } else {
                "1"
            },
        );
        assert_eq!(node(&mut db), 1, "after {value}");
    }
}

#[test]
fn a_bad_length_of_time_leaves_the_default_in_force() {
    for builder in [Server::builder(), Server::builder().preload()] {
        let builder = builder.set("snowid.max_clock_leap", "1 day");
        let server = builder.set("snowid.lease_ttl", "-5").start();
        let mut db = server.connect();
        assert_eq!(node(&mut db), 1);
        assert_eq!(db.text("SHOW snowid.max_clock_leap"), "1d");
    }
}

#[test]
fn a_typed_mistake_is_refused_at_once() {
    let server = Server::builder().preload().start();
    let mut db = server.connect();
    db.refuses(
        "ALTER SYSTEM SET snowid.layout = 'twiter'",
        "22023",
        "twiter",
    );
    db.refuses(
        "ALTER SYSTEM SET snowid.node_id = 'seven'",
        "22023",
        "seven",
    );
    db.refuses(
        "ALTER DATABASE postgres SET snowid.node_id = '1.5'",
        "22023",
        "1.5",
    );
    assert_eq!(
        db.error("SET snowid.layout = twitter").code().code(),
        "55P02"
    );
}

#[test]
fn a_subnet_gives_the_host_part_of_this_machine_s_address() {
    let server = Server::builder().node(" 127.0.0.0 / 27 ").start();
    let mut db = server.connect();
    assert_eq!(node(&mut db), 1);
    assert_eq!(
        db.text("SELECT node, node_source FROM snowflake_status"),
        "1|subnet"
    );
}

#[test]
fn a_connection_s_ids_rise_when_its_number_falls() {
    let server = Server::builder().start();
    let ids: Vec<i64> = server.connect().column(
        "SELECT CASE WHEN set_config('snowid.node_id', (31 - n)::text, false) <> '' THEN snowflake_nextval() END
         FROM generate_series(0, 31) n",
    );
    assert!(ids.is_sorted_by(|a, b| a < b));
    assert!(ids.iter().map(|id| id >> 17 & 31).eq((0..32).rev()));
}

#[test]
fn an_ordinary_role_cannot_change_or_hide_the_node_or_layout() {
    let check = |server: &Server, database: &str, expected: &str| {
        let ask = "SELECT snowflake_node(id, 'twitter'), abs(extract(epoch FROM snowflake_timestamp(id, 'twitter') - now())) < 600,
            current_setting('snowid.max_clock_rollback') FROM snowflake_nextval() id";
        for (name, value) in [
            ("snowid.node_id", "9"),
            ("SNOWID.layout", "default"),
            ("snowid.max_clock_rollback", "-1"),
        ] {
            let keys = format!("user=app dbname={database} options='-c {name}={value}'");
            server
                .connect_with(&keys)
                .refuses(ask, "55000", &name.to_lowercase());
        }
        let mut app = server.connect_with(&format!("user=app dbname={database}"));
        app.run("SET snowid.node_id = 9; SET snowid.layout = 'default'");
        assert_eq!(app.text(ask), expected);
    };
    let builder = Server::builder()
        .node(3)
        .set("snowid.max_clock_rollback", "1h");
    let mut server = builder.set("snowid.layout", "twitter").start();
    server.connect().run("CREATE ROLE app LOGIN");
    server
        .create_database("own")
        .run("ALTER DATABASE own SET snowid.node_id = 4");
    check(&server, "postgres", "3|t|1h");
    check(&server, "own", "4|t|1h");

    server.write_setting("snowid.layout", "default");
    server.arguments = ["-c", "snowid.layout=twitter", "--snowid.node-id=5"]
        .map(String::from)
        .into();
    server.restart();
    check(&server, "postgres", "5|t|1h");
}

#[test]
fn a_connection_option_brings_in_no_edit_that_waits_for_a_reload() {
    let server = Server::builder().start();
    server.connect().run("CREATE ROLE app LOGIN");
    server.write_setting("snowid.node_id", 9);
    server.write_setting("work_mem", "77MB");
    let mut app = server.connect_with("user=app options='-c snowid.node_id=5'");
    app.refuses(NEXT, "55000", "snowid.node_id");
    assert_eq!(app.text("SHOW work_mem"), "4MB");
    assert_eq!(node(&mut server.connect_with("user=app")), 1);
}

#[test]
fn the_layout_is_fixed_by_its_first_use() {
    let server = Server::builder().preload().start();
    let mut db = server.connect();
    server.reconfigure("snowid.layout", "javascript");
    assert!(db.id() < 1 << 53);
    server.reconfigure("snowid.layout", "twitter");
    assert!(server.connect().id() < 1 << 53);
    assert_eq!(
        db.text("SELECT layout, pending_layout FROM snowflake_status"),
        "javascript|twitter"
    );
}
