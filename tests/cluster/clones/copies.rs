//! Copies that no failover explains are refused until they are cured.

use harness::{Server, as_server_user, output, wait_until};

use super::{NEXT, assert_issues, assert_refuses, standby_of, unbind, with_and_without_preload};

const AS_FILES: &str = "by a base backup or as files";

/// The manual's two cures: number 2, and a takeover.
fn cures() -> Vec<String> {
    crate::docs::blocks("docs/copies.md", "sql manual")
}

fn started(mut server: Server) -> Server {
    server.start();
    server
}

/// The WAL that a recovery of a base backup reads, once `source` has stopped.
fn recover_from_archive(backup: &mut Server, source: &Server) {
    let wal = source.data_dir().join("pg_wal");
    backup.write_setting("restore_command", format!("cp {}/%f %p", wal.display()));
    output(as_server_user("touch").arg(backup.data_dir().join("recovery.signal")));
    backup.start();
    backup
        .connect()
        .wait_until("SELECT NOT pg_is_in_recovery()");
}

#[test]
fn a_base_backup_from_before_the_first_id_refuses_until_it_has_a_number_of_its_own() {
    with_and_without_preload(|builder| {
        let source = builder.no_node().start();
        source
            .connect()
            .run("SELECT snowflake_configure(node => 1)");
        let mut copy = started(source.base_backup());
        assert_refuses(&copy, AS_FILES);
        copy.restart();
        assert_refuses(&copy, AS_FILES);

        let (mut earlier, mut db) = (copy.connect(), copy.connect());
        earlier.refuses(NEXT, "55000", AS_FILES);
        db.refuses("SELECT snowflake_configure(node => 1)", "55000", AS_FILES);
        db.run(&cures()[0]);
        wait_until("the new number", || earlier.batch_execute(NEXT).is_ok());
        copy.restart();
        assert_issues(&copy, 2);
        assert_issues(&source, 1);

        // The source's number stays out of reach, and a copy of the copy may have neither.
        (copy.connect()).refuses(
            &format!("SET snowid.node_id = 1; {NEXT}"),
            "55000",
            AS_FILES,
        );
        let second = started(copy.base_backup());
        assert_refuses(&second, AS_FILES);
        (second.connect()).refuses("SELECT snowflake_configure(node => 1)", "55000", AS_FILES);
    });
}

#[test]
fn a_copy_of_the_files_refuses_until_it_takes_over_and_then_goes_above_the_keys() {
    with_and_without_preload(|builder| {
        let mut source = builder.start();
        source.connect().run(
            "CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_nextval());
             INSERT INTO orders VALUES (DEFAULT), (snowflake_min_id(now() + '1 h')), (snowflake_min_id(now() + '9 years'))",
        );
        source.stop();
        let mut copy = started(source.copy_of_files());
        assert_refuses(&copy, AS_FILES);
        copy.connect().run(&cures()[1]);
        copy.restart();
        assert_issues(&copy, 1);
        let rank = "SELECT count(*) FROM orders, (SELECT snowflake_nextval() AS new OFFSET 0) n WHERE id < new";
        assert_eq!(copy.connect().text(rank), "2");
    });
}

#[test]
fn a_cure_that_is_cancelled_changes_nothing_and_can_be_made_again() {
    let source = Server::builder().start();
    source
        .connect()
        .run("CREATE TABLE orders (id bigint DEFAULT snowflake_nextval())");
    let copy = started(source.base_backup());
    let (mut holder, mut db) = (copy.connect(), copy.connect());
    holder.run("BEGIN; LOCK orders");
    db.run("SET lock_timeout = '10ms'");
    assert_eq!(db.error(&cures()[0]).code().code(), "55P03");
    holder.run("COMMIT");
    db.refuses(NEXT, "55000", AS_FILES);
    db.run(&cures()[0]);
    assert_issues(&copy, 2);
}

#[test]
fn a_number_that_an_alter_statement_stored_is_guarded_before_its_first_id() {
    let source = Server::builder().no_node().start();
    let mut db = source.connect();
    source.create_database("shard");
    db.run("LOAD 'snowid'");
    db.run("ALTER SYSTEM SET snowid.node_id = 1");
    db.run("ALTER DATABASE shard SET snowid.node_id = 3");
    let copy = started(source.base_backup());
    assert_refuses(&copy, AS_FILES);

    copy.connect().run("SELECT snowflake_configure(node => 2)");
    let mut shard = copy.connect_with("dbname=shard");
    shard.refuses(NEXT, "55000", "node number 3");
    shard.refuses(
        "SELECT snowflake_configure(node => 4)",
        "55000",
        "ALTER DATABASE",
    );
    shard.run("ALTER DATABASE shard SET snowid.node_id = 4");
    copy.connect_with("dbname=shard").id();
}

#[test]
fn a_copy_with_a_number_of_its_own_in_a_file_issues_and_only_a_refused_copy_has_a_file_s_replaced()
{
    let source = Server::builder().start();
    source.connect().id();
    let own = source.base_backup();
    own.write_setting("snowid.node_id", 2);
    let own = started(own);
    assert_issues(&own, 2);
    (own.connect()).refuses(
        "SELECT snowflake_configure(node => 3)",
        "55000",
        "postgresql.conf",
    );

    let refused = started(source.base_backup());
    refused
        .connect()
        .run("SELECT snowflake_configure(node => 3)");
    assert_issues(&refused, 3);
}

#[test]
fn a_recovery_to_a_point_refuses_even_after_a_restart() {
    with_and_without_preload(|builder| {
        let mut source = builder.start();
        let mut backup = source.base_backup();
        (source.connect())
            .run("SELECT snowflake_nextval(); SELECT pg_create_restore_point('point')");
        source.stop();
        backup.recover_to(&source, "point");
        backup.restart();
        assert_refuses(&backup, "recovered to a chosen point");
    });
}

#[test]
fn a_restored_archive_refuses_and_a_restart_does_not_clear_that() {
    with_and_without_preload(|builder| {
        let mut source = builder.start();
        let mut backup = source.base_backup();
        source.connect().id();
        source.stop();
        recover_from_archive(&mut backup, &source);
        assert_refuses(&backup, "an archive of WAL");
        backup.restart();
        assert_refuses(&backup, "an archive of WAL");
    });
}

#[test]
fn a_backup_that_is_older_than_its_source_s_number_learns_it_from_the_wal() {
    with_and_without_preload(|builder| {
        let mut source = builder.no_node().bare().start();
        let mut backup = source.base_backup();
        backup.write_setting("snowid.node_id", 1);
        source
            .connect()
            .run("CREATE EXTENSION snowid; SELECT snowflake_configure(node => 1)");
        source.stop();
        recover_from_archive(&mut backup, &source);
        assert_refuses(&backup, "an archive of WAL");
    });
}

#[test]
fn a_subscriber_that_was_made_from_a_standby_refuses() {
    with_and_without_preload(|builder| {
        let source = builder.set("wal_level", "logical").start();
        let mut db = source.connect();
        db.run("CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_nextval())");
        // The program came with PostgreSQL 17. Before that, this is the recovery that it runs.
        let mut shard = source.standby();
        if db.major() >= 17 {
            let mut split = shard.client("pg_createsubscriber");
            split
                .env_remove("PGHOST")
                .arg("--pgdata")
                .arg(shard.data_dir());
            split.args(["--publisher-server", &source.conninfo("postgres")]);
            output(split.args(["--subscriber-port", &shard.port().to_string()]));
        } else {
            shard.write_setting(
                "recovery_target_lsn",
                db.text("SELECT pg_current_wal_lsn()"),
            );
            shard.write_setting("recovery_target_action", "promote");
            db.run("INSERT INTO orders DEFAULT VALUES");
        }
        shard.start();
        shard.connect().wait_until("SELECT NOT pg_is_in_recovery()");
        assert_refuses(&shard, "pg_createsubscriber");
    });
}

#[test]
fn a_failover_of_a_refused_copy_is_no_cure_and_one_of_a_cured_copy_needs_none() {
    let source = Server::builder().start();
    let mut copy = started(source.base_backup());
    assert_refuses(&copy, AS_FILES);
    let [early, late] = [(); 2].map(|()| standby_of(&copy));
    early.promote();
    copy.connect()
        .run("SELECT snowflake_configure(take_over => true); CREATE TABLE t ()");
    late.catch_up_with(&copy);
    copy.stop();
    late.promote();
    assert_refuses(&early, "a standby of a copy");
    assert_issues(&late, 1);
}

#[test]
fn on_copy_lets_an_image_take_over_unattended() {
    let mut source = Server::builder().start();
    source
        .connect()
        .run("SELECT snowflake_configure(on_copy => ' Take Over ')");
    assert_eq!(source.connect().text("SHOW snowid.on_copy"), "take_over");
    let copy = started(source.base_backup());
    assert_issues(&copy, 1);

    // A source that is seen to be running is not gone.
    let standby = standby_of(&source);
    standby.promote();
    assert_refuses(&standby, "still answers as a primary");
    source.stop();
    assert_issues(&standby, 1);
}

#[test]
fn a_server_of_0_2_0_updates_with_no_refusal_and_is_guarded_from_then_on() {
    let first = Server::builder().bare().start();
    first
        .connect()
        .run("CREATE EXTENSION snowid VERSION '0.2.0'");
    first.connect().id();
    unbind(&first);
    // This one came from a backup long ago, and has been the only server since.
    let server = started(first.base_backup());
    server.connect().run("ALTER EXTENSION snowid UPDATE");
    assert_refuses(&started(server.base_backup()), AS_FILES);
    assert_issues(&server, 1);
}

#[test]
fn a_damaged_list_of_numbers_is_refused_with_a_cure_that_works() {
    let mut server = Server::builder().start();
    let file = server.data_dir().join("snowid_numbers");
    std::fs::write(&file, "snowid numbers 1\nbirth original\n").unwrap();
    server.restart();
    server.connect().refuses(NEXT, "XX001", "snowid_numbers");
    std::fs::remove_file(file).unwrap();
    assert_issues(&server, 1);
}
