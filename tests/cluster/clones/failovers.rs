//! A promoted standby issues, unless its source is still in use.

use std::thread;

use harness::{Server, as_server_user, output};

use super::{
    NEXT, assert_issues, assert_refuses, standby_of, wait_until_streaming, with_and_without_preload,
};

const IS_PRIMARY: &str = "still answers as a primary";
const SHARES: &str = "SELECT shares_number FROM snowflake_status";

/// Starts the stopped `server` as a standby of `primary`.
fn follow(server: &mut Server, primary: &Server) {
    let mut auto = as_server_user("sed");
    output(
        auto.args(["-i", "/primary_conninfo/d"])
            .arg(server.data_dir().join("postgresql.auto.conf")),
    );
    server.write_setting("primary_conninfo", primary.conninfo("postgres"));
    output(as_server_user("touch").arg(server.data_dir().join("standby.signal")));
    server.start();
    wait_until_streaming(server);
}

#[test]
fn a_standby_issues_once_its_source_is_down_and_the_source_s_return_does_not_stop_it() {
    with_and_without_preload(|builder| {
        let mut primary = builder.start();
        let [mut at_once, mut restarted] = [(); 2].map(|()| standby_of(&primary));
        primary.crash();
        at_once.promote();
        assert_issues(&at_once, 1);
        restarted.promote();
        restarted.restart();
        assert_issues(&restarted, 1);

        primary.start();
        at_once.restart();
        assert_issues(&at_once, 1);
    });
}

#[test]
fn a_standby_issues_when_its_source_is_silent_and_the_wait_hears_a_cancel() {
    let primary = Server::builder().start();
    let standby = standby_of(&primary);
    primary.signal_all("SIGSTOP");
    standby.promote();
    let mut db = standby.connect();
    db.run("LOAD 'snowid'; SET statement_timeout = '100ms'");
    assert_eq!(db.error(NEXT).code().code(), "57014");
    // This connection ends while its question is still open.
    drop(db);
    assert_issues(&standby, 1);
    assert!(!standby.log().contains("terminated by signal"));
}

#[test]
fn a_standby_that_has_no_libpq_does_not_take_its_source_for_gone() {
    with_and_without_preload(|builder| {
        let mut primary = builder.watched_disk().start();
        let standby = standby_of(&primary);
        standby.disk().hide_libpq(true);
        standby.promote();
        let mut db = standby.connect();
        db.refuses(NEXT, "58P01", "could not load libpq");

        standby.disk().hide_libpq(false);
        db.refuses(NEXT, "55000", IS_PRIMARY);

        // The hint's cure needs no libpq.
        let other = standby_of(&primary);
        other.disk().hide_libpq(true);
        other.promote();
        other.connect().run("SELECT snowflake_configure(node => 2)");
        assert_issues(&other, 2);

        primary.stop();
        assert_issues(&standby, 1);
    });
}

#[test]
fn a_standby_that_is_promoted_beside_its_primary_refuses_until_that_stops() {
    with_and_without_preload(|builder| {
        let mut primary = builder.set("max_wal_senders", 4).start();
        // Only replication, and only with a password.
        let hba =
            "host all postgres 127.0.0.1/32 trust\nhost replication postgres 127.0.0.1/32 trust
                   host replication copier 127.0.0.1/32 scram-sha-256\n";
        std::fs::write(primary.data_dir().join("pg_hba.conf"), hba).unwrap();
        primary
            .connect()
            .run("CREATE ROLE copier LOGIN REPLICATION PASSWORD 'a secret'");
        primary.restart();
        let mut standby = primary.base_backup();
        let conninfo = format!(
            "host=127.0.0.1 port={} user=copier password='a secret'",
            primary.port()
        );
        standby.write_setting("primary_conninfo", conninfo);
        output(as_server_user("touch").arg(standby.data_dir().join("standby.signal")));
        standby.start();
        wait_until_streaming(&standby);

        standby.promote();
        assert_refuses(&standby, IS_PRIMARY);
        // More callers than the source has room for senders.
        thread::scope(|scope| {
            for mut db in [(); 8].map(|()| standby.connect()) {
                scope.spawn(move || (0..3).for_each(|_| _ = db.refuses(NEXT, "55000", IS_PRIMARY)));
            }
        });
        standby.restart();
        assert_refuses(&standby, IS_PRIMARY);
        assert!(!standby.log().contains("a secret"));
        primary.stop();
        assert_issues(&standby, 1);
    });
}

#[test]
fn a_standby_refuses_while_its_source_follows_a_primary() {
    with_and_without_preload(|builder| {
        let mut primary = builder.start();
        let middle = standby_of(&primary);
        let last = standby_of(&middle);
        last.promote();
        assert_refuses(&last, "still follows another primary");
        primary.stop();
        (middle.connect()).wait_until("SELECT count(*) = 0 FROM pg_stat_wal_receiver");
        assert_issues(&last, 1);
    });
}

#[test]
fn switchovers_there_and_back_need_nobody_and_a_former_primary_is_judged_anew() {
    with_and_without_preload(|builder| {
        let mut first = builder.start();
        first.connect().id();
        let mut second = standby_of(&first);
        first.stop();
        second.promote();
        follow(&mut first, &second);
        assert_issues(&second, 1);
        second.connect().run("CREATE TABLE t ()");
        first.catch_up_with(&second);
        assert_eq!(first.connect().text(SHARES), "t");

        second.stop();
        first.promote();
        follow(&mut second, &first);
        assert_issues(&first, 1);
        second.promote();
        assert_refuses(&second, IS_PRIMARY);
    });
}

#[test]
fn an_address_that_leads_to_the_server_itself_or_to_a_stranger_is_no_evidence() {
    let (mut primary, stranger) = (
        Server::builder().start(),
        Server::builder().unrelated().bare().start(),
    );
    let standbys = [(); 2].map(|()| standby_of(&primary));
    primary.stop();
    let ports = [standbys[0].port(), stranger.port()];
    for (mut standby, port) in standbys.into_iter().zip(ports) {
        standby.promote();
        let conninfo = format!("host=127.0.0.1 port={port} user=postgres");
        standby
            .connect()
            .run(&format!("ALTER SYSTEM SET primary_conninfo = '{conninfo}'"));
        standby.restart();
        assert_issues(&standby, 1);
    }
}

#[test]
fn every_host_that_a_restarted_server_could_have_followed_is_asked() {
    let primary = Server::builder().start();
    let mut standby = standby_of(&primary);
    standby.promote();
    let ports = format!("{},{}", standby.port(), primary.port());
    let conninfo = format!(
        "host=127.0.0.1,127.0.0.1 port={ports} user=postgres target_session_attrs=read-write"
    );
    standby
        .connect()
        .run(&format!("ALTER SYSTEM SET primary_conninfo = '{conninfo}'"));
    standby.restart();
    assert_refuses(&standby, IS_PRIMARY);
}

#[test]
fn a_backup_that_is_taken_after_a_failover_does_not_pass_for_one() {
    let mut old = Server::builder().start();
    let mut new = standby_of(&old);
    old.stop();
    new.promote();
    let mut copy = new.base_backup();
    copy.start();
    assert_refuses(&copy, "by a base backup");

    // The status alone ends the failover.
    assert!(
        new.connect()
            .one::<bool>("SELECT can_issue FROM snowflake_status")
    );
    old.start();
    new.restart();
    assert_issues(&new, 1);
}

#[test]
fn a_standby_says_from_its_start_that_it_has_its_primary_s_number_and_can_be_given_another() {
    with_and_without_preload(|builder| {
        let primary = builder.no_node().start();
        primary
            .connect()
            .run("SELECT snowflake_configure(node => 1)");
        assert_eq!(primary.connect().text(SHARES), "f");
        let standby = standby_of(&primary);
        let mut db = standby.connect();
        assert_eq!(db.text(SHARES), "t");
        db.refuses(
            "SELECT snowflake_configure(take_over => true)",
            "25006",
            "standby",
        );
        db.run("SELECT snowflake_configure(node => 2)");
        assert_eq!(db.text(SHARES), "f");
        db.refuses(
            "SELECT snowflake_configure(node => 1)",
            "55000",
            "a standby of the server",
        );
        standby.promote();
        assert_issues(&standby, 2);
    });
}

#[test]
fn a_standby_that_is_older_than_its_source_s_number_learns_it_from_the_wal() {
    with_and_without_preload(|builder| {
        let primary = builder.no_node().bare().start();
        let standby = standby_of(&primary);
        standby.reconfigure("snowid.node_id", 1);
        primary
            .connect()
            .run("CREATE EXTENSION snowid; SELECT snowflake_configure(node => 1)");
        standby.catch_up_with(&primary);
        assert_eq!(standby.connect().text(SHARES), "t");
        standby.promote();
        assert_refuses(&standby, IS_PRIMARY);
    });
}
