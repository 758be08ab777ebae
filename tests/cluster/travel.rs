//! The horizon that travels with a database, to a server whose clock is an hour behind and which
//! has the same node number.

use std::fs;

use harness::{Load, Server, output, tool};

const DATABASES: [&str; 2] = ["one", "two"];

/// Keeps the file's bound a second ahead until the next start, so that a copy of it is soon passed.
fn allow_no_lead(server: &Server) {
    (server.connect()).run("SET snowid.max_clock_rollback = 0; SELECT snowflake_nextval()");
}

/// A server with two databases that are busy on long-lived connections.
fn busy_server() -> (Server, Load) {
    let server = Server::builder().start();
    allow_no_lead(&server);
    let load = Load::start(DATABASES.map(|name| server.create_database(name)));
    (server, load)
}

/// Lets the horizon move on twice, past any copy that was made before.
fn outlive_the_horizon(server: &Server) {
    allow_no_lead(server);
    let mut db = server.connect();
    let writes: i64 = db.one("SELECT horizon_writes FROM snowflake_status");
    db.wait_until(&format!(
        "SELECT horizon_writes >= {writes} + 3 FROM snowflake_status"
    ));
}

fn assert_goes_on_above(server: &Server, database: &str) {
    let mut db = server.connect_with(&format!("dbname={database}"));
    let arrived: i64 = db.one("SELECT max(id) FROM load");
    assert!(db.one::<bool>("SELECT snowflake_timestamp(max(id)) > now() + '50 min' FROM load"));
    assert!(
        db.one::<i64>("INSERT INTO load DEFAULT VALUES RETURNING id") > arrived,
        "{database}"
    );
}

/// Checks each database as the first to issue, so that neither leans on the other's floor.
fn assert_each_goes_on_above(server: &mut Server) {
    let file = server.data_dir().join("snowid_horizon");
    let arrived = fs::read(&file).ok();
    for database in DATABASES {
        assert_goes_on_above(server, database);
        server.stop();
        match &arrived {
            Some(bytes) => fs::write(&file, bytes).unwrap(),
            None => fs::remove_file(&file).unwrap(),
        }
        server.start();
    }
}

#[test]
fn a_promoted_standby_goes_on_above_its_rows() {
    let (mut primary, load) = busy_server();
    let mut standby = primary.standby();
    standby.set_clock(-3600);
    standby.start();

    let mut reader = standby.connect_with("dbname=one");
    reader.refuses("SELECT snowflake_nextval()", "25006", "standby");
    assert_eq!(
        reader.text("SELECT can_issue, problem ~ 'standby', node FROM snowflake_status"),
        "f|t|1"
    );
    assert_eq!(
        reader.text("SELECT DISTINCT snowflake_node(id) FROM load"),
        "1"
    );

    outlive_the_horizon(&primary);
    standby.catch_up_with(&primary);
    load.finish();
    primary.crash();
    standby.promote();
    assert_each_goes_on_above(&mut standby);
}

#[test]
fn a_rewound_server_goes_on_above_its_rows() {
    let (mut old, load) = busy_server();
    let mut new = old.standby();
    new.start();
    new.promote();
    load.wait_for_more();
    load.finish();
    old.stop();

    let load = Load::start(DATABASES.map(|name| new.connect_with(&format!("dbname={name}"))));
    new.connect().run("CHECKPOINT");
    let mut rewind = tool("pg_rewind");
    rewind.args([
        "--no-sync",
        "--write-recovery-conf",
        "--source-server",
        &new.conninfo("postgres"),
    ]);
    output(rewind.arg("--target-pgdata").arg(old.data_dir()));
    old.set_clock(-3600);
    old.start();
    outlive_the_horizon(&new);
    load.finish();
    old.catch_up_with(&new);
    new.stop();
    old.promote();
    assert_each_goes_on_above(&mut old);
}

#[test]
fn a_restored_dump_goes_on_above_its_rows() {
    let (source, load) = busy_server();
    outlive_the_horizon(&source);
    let plain = output(source.client("pg_dump").args(["--create", "one"]));
    let custom = source.dir().join("two.dump");
    output(
        source
            .client("pg_dump")
            .args(["--format=custom", "two", "--file"])
            .arg(&custom),
    );
    load.finish();

    let mut target = Server::builder().fake_clock(-3600).start();
    output(&mut target.psql(&plain));
    output(
        target
            .client("pg_restore")
            .args(["--create", "--jobs=2", "--dbname=postgres"])
            .arg(&custom),
    );
    assert_each_goes_on_above(&mut target);

    // Over a database that is in use, whose connection holds a permit.
    let target = Server::builder().fake_clock(-3600).start();
    let mut live = target.create_database("two");
    live.id();
    output(
        target
            .client("pg_restore")
            .args(["--clean", "--if-exists", "--dbname=two"])
            .arg(&custom),
    );
    assert!(live.id() > live.one("SELECT max(id) FROM load"));
}

#[test]
fn a_database_owner_who_is_no_superuser_can_dump_and_restore() {
    let set_up = |server: &Server| {
        server.connect().run("CREATE ROLE shop_owner LOGIN");
        server
            .create_database("shop")
            .run("ALTER DATABASE shop OWNER TO shop_owner");
    };
    let as_owner = ["--username=shop_owner", "--dbname=shop"];
    let source = Server::builder().start();
    set_up(&source);
    let load = Load::start([
        source.connect_with("user=shop_owner dbname=shop"),
        source.connect(),
    ]);
    outlive_the_horizon(&source);
    let dump = output(
        source
            .client("pg_dump")
            .args(as_owner)
            .args(["--no-comments", "--no-privileges"]),
    );
    load.finish();

    let target = Server::builder().fake_clock(-3600).start();
    set_up(&target);
    target
        .connect_with("dbname=shop")
        .run(&crate::docs::blocks("docs/faults.md", "sql manual")[0]);
    output(target.psql(&dump).args(as_owner));
    assert_goes_on_above(&target, "shop");
}

#[test]
fn an_upgraded_cluster_goes_on_above_its_rows() {
    let (mut old, load) = busy_server();
    outlive_the_horizon(&old);
    load.finish();
    old.stop();

    let mut new = Server::builder().create();
    new.upgrade_from(&old);
    new.set_clock(-3600);
    new.start();
    assert_each_goes_on_above(&mut new);
}

#[test]
fn a_recovery_to_a_point_after_a_corrected_clock_repeats_nothing() {
    let mut server = Server::builder().fake_clock(0).start();
    let mut db = server.connect();
    db.id();
    let mut backup = server.base_backup();
    server.set_clock(600);
    db.id();
    server.set_clock(0);
    db.run("CREATE TABLE t AS SELECT snowflake_nextval()");
    db.run("SELECT pg_create_restore_point('before the mistake')");
    // The history that will be lost goes on past the bound that the point has.
    let at_the_point: i64 = db.one("SELECT last_value FROM snowflake_horizon");
    db.wait_until(&format!("SELECT snowflake_timestamp(snowflake_nextval()) > snowflake_timestamp({at_the_point}) + '0.5 s'"));
    let lost = db.id();
    server.stop();

    backup.recover_to(&server, "before the mistake");
    backup
        .connect()
        .run("SELECT snowflake_configure(take_over => true)");
    assert!(backup.connect().id() > lost);
}
