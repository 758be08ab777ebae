//! What is no copy goes on issuing, and keeps what it remembers to itself.

use std::fs;
use std::os::unix::fs::MetadataExt;

use harness::{Server, as_server_user, output, tool};

use super::{assert_issues, assert_refuses, with_and_without_preload};

#[test]
fn a_restart_a_crash_a_reboot_a_renamed_directory_and_pg_checksums_need_nobody() {
    with_and_without_preload(|builder| {
        let mut server = builder.start();
        assert_issues(&server, 1);
        server.restart();
        assert_issues(&server, 1);
        server.crash();
        server.start();
        assert_issues(&server, 1);

        // A new container has new memory, and its entry point resets owners and modes.
        server.stop();
        server.lose_memory();
        output(
            as_server_user("chmod")
                .args(["-R", "u+rw,go="])
                .arg(server.data_dir()),
        );
        let has_checksums = output(tool("pg_controldata").arg(server.data_dir()))
            .lines()
            .any(|line| line.starts_with("Data page checksum") && line.ends_with('1'));
        let action = if has_checksums { "--check" } else { "--enable" };
        output(
            tool("pg_checksums")
                .args([action, "--no-sync"])
                .arg(server.data_dir()),
        );
        server.start();
        assert_issues(&server, 1);

        server.stop();
        let mut moved = Server::builder().create();
        fs::remove_dir_all(moved.data_dir()).unwrap();
        fs::rename(server.data_dir(), moved.data_dir()).unwrap();
        moved.start();
        assert_issues(&moved, 1);
    });
}

#[test]
fn an_upgraded_cluster_and_a_restored_dump_issue_and_are_guarded_in_their_turn() {
    with_and_without_preload(|builder| {
        let mut old = builder.start();
        old.connect().id();
        let elsewhere = Server::builder().node(2).bare().start();
        output(&mut elsewhere.psql(&output(&mut old.client("pg_dump"))));
        assert_issues(&elsewhere, 2);

        old.stop();
        let mut new = Server::builder().no_node().create();
        new.upgrade_from(&old);
        new.start();
        new.connect().run("SELECT snowflake_configure(node => 1)");
        let mut copy = new.base_backup();
        assert_issues(&new, 1);
        copy.start();
        assert_refuses(&copy, "by a base backup");
    });
}

#[test]
fn an_unrelated_cluster_in_the_same_directory_does_not_take_over_the_memory() {
    let mut unrelated = Server::builder().unrelated().start();
    unrelated.connect().id();
    unrelated.stop();

    let mut server = Server::builder()
        .set("snowid.max_clock_leap", "30d")
        .start();
    (server.connect()).run("SELECT snowflake_advance(snowflake_min_id(now() + '29 days'))");
    server.stop();
    let (left, inode) = (
        server.memory(),
        fs::metadata(server.data_dir()).unwrap().ino(),
    );
    let swap = r#"find "$0" -mindepth 1 -delete && cp -a "$1"/. "$0""#;
    output(
        as_server_user("sh")
            .args(["-c", swap])
            .args([server.data_dir(), unrelated.data_dir()]),
    );
    assert_eq!(fs::metadata(server.data_dir()).unwrap().ino(), inode);

    server.start();
    let mut db = server.connect();
    db.run("SELECT snowflake_configure(take_over => true)");
    assert!(db.one::<bool>("SELECT snowflake_timestamp(snowflake_nextval()) < now() + '1 min'"));
    assert!(!left.exists());
}

#[test]
fn the_next_server_to_start_removes_the_memory_of_a_deleted_cluster_and_no_other() {
    let [mut deleted, mut stopped] = [(); 2].map(|()| Server::builder().start());
    for server in [&mut deleted, &mut stopped] {
        server.connect().id();
        server.stop();
    }
    let left = deleted.memory();
    assert!(left.exists());
    fs::remove_dir_all(deleted.data_dir()).unwrap();
    Server::builder().start().connect().id();
    assert!(!left.exists());
    assert!(stopped.memory().exists());
}
