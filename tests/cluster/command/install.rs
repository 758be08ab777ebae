//! `snowid install`.

use std::fs;

use harness::{output, source_root};

use super::{DONE, Database, REFUSED, server};

const NODE: &str = "SELECT snowflake_node(snowflake_nextval())";

#[test]
fn it_installs_whole_or_not_at_all_and_may_be_run_again() {
    let server = server();
    let mut shop = Database::bare(&server, "shop", "CREATE SCHEMA ids");
    for (arguments, cause) in [
        ("install", "--node N"),
        ("install --node 32", "32"),
        ("install --node 3 --layout nonesuch", "nonesuch"),
        ("install --node 3 --schema nonesuch", "no schema"),
        ("install --node 3 --username app", "permission denied"),
    ] {
        shop.run(REFUSED, &Vec::from_iter(arguments.split(' ')))
            .tells(&[cause]);
        assert!(
            shop.db
                .one::<bool>("SELECT to_regnamespace('snowid_plain') IS NULL")
        );
    }

    shop.run(
        DONE,
        &[
            "install",
            "--node",
            " 3 ",
            "--schema",
            "IDs",
            "--layout",
            "JavaScript",
        ],
    )
    .shows(&["Installed", "in schema ids", "node 3", "javascript"]);
    shop.db.run("SET search_path = ids");
    let first = shop.db.id();
    assert!(first < 1 << 53);
    assert_eq!(
        shop.run(DONE, &["install"])
            .shows(&["already", "node 3"])
            .err,
        ""
    );
    shop.run(REFUSED, &["install", "--schema=public"])
        .tells(&["in schema ids already"]);
    shop.run(DONE, &["install", "--node=2"])
        .shows(&["is node 2", "was node 3"]);
    assert!(shop.db.id() > first);
    assert_eq!(shop.db.text(NODE), "2");
}

#[test]
fn it_upgrades_what_the_last_release_stored_and_keeps_its_number() {
    let server = server();
    let mut shop = Database::bare(&server, "shop", "");
    let dump = fs::read_to_string(source_root().join("tests/releases/0.2.0/plain.sql")).unwrap();
    output(
        server
            .psql(&dump)
            .args(["--dbname=shop", "--username=owner"]),
    );
    let (node, before) = (shop.db.text(NODE), shop.db.id());
    shop.run(DONE, &["install"])
        .shows(&["Upgraded", "from 0.2.0", &format!("node {node},")]);
    assert!(shop.db.id() > before);
    assert_eq!(shop.db.text(NODE), node);
}

#[test]
fn a_copy_gets_its_sources_number_only_by_taking_over() {
    let server = server();
    drop(Database::plain(&server, "shop", ""));
    server
        .connect()
        .run("CREATE DATABASE twin OWNER owner TEMPLATE shop");
    let db = server.connect_with("dbname=twin user=owner");
    let mut twin = Database {
        server: &server,
        name: "twin",
        db,
    };
    twin.run(REFUSED, &["install"])
        .tells(&["copy", "--take-over"]);
    twin.run(REFUSED, &["install", "--node=3"])
        .tells(&["source's node number"]);
    twin.run(DONE, &["install", "--take-over", "--on-copy=refuse"]);
    assert_eq!(twin.db.text(NODE), "3");
}

#[test]
fn beside_the_extension_it_installs_nothing_and_refuses_another_number() {
    let server = server();
    let mut shop = Database::with_extension(&server, "shop", "");
    shop.run(DONE, &["install"]).shows(&["has the extension"]);
    shop.run(DONE, &["install", "--node=1"]);
    shop.run(REFUSED, &["install", "--node=2"])
        .tells(&["is node 1"]);
    assert!(
        shop.db
            .one::<bool>("SELECT to_regnamespace('snowid_plain') IS NULL")
    );
}
