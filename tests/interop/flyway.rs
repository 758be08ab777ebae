//! Flyway, with the extension. `plain.rs` sends the plain edition through it.

use std::fs;
use std::process::Command;

use harness::{Server, output};
use tempfile::TempDir;

use crate::programs::{installed, owner, source};
use crate::{orders, recipe};

/// Runs Flyway's `commands` in one process, on the migrations in `project`.
pub fn command(server: &Server, project: &TempDir, commands: &[&str]) -> Command {
    let mut java = owner("java", server);
    java.current_dir(project);
    java.arg("--class-path").arg(installed("flyway/*"));
    java.arg(source("java/FlywayMigrations.java"));
    java.arg(format!(
        "jdbc:postgresql://127.0.0.1:{}/shop",
        server.port()
    ));
    java.args(commands);
    java
}

#[test]
fn flyway_migrates_converts_and_cleans_once_snowid_has_a_schema_of_its_own() {
    let [extension, table, convert] = recipe::page("docs/flyway.md");
    let (server, project) = (orders::server_with_shop(), TempDir::new().unwrap());
    let mut db = orders::shop(&server);

    db.run("CREATE EXTENSION snowid");
    let clean = command(&server, &project, &["clean"]).output().unwrap();
    let refusal = String::from_utf8(clean.stderr).unwrap();
    assert!(
        refusal.contains("cannot drop sequence snowflake_horizon"),
        "{refusal}"
    );
    db.run("DROP EXTENSION snowid");

    let serial =
        "CREATE TABLE customers (id serial PRIMARY KEY); INSERT INTO customers DEFAULT VALUES";
    for (version, sql) in (1..).zip([&extension, &table, serial, &convert]) {
        fs::write(project.path().join(format!("V{version}__step.sql")), sql).unwrap();
    }
    output(&mut command(
        &server,
        &project,
        &["migrate", "clean", "migrate"],
    ));

    db.run("SET search_path = public, ids; INSERT INTO customers DEFAULT VALUES");
    let nodes = db.text("SELECT id = 1, snowflake_node(id) FROM customers ORDER BY id");
    assert_eq!(nodes, format!("t|\nf|{}", orders::NODE));
    let read_back = orders::place(&mut db);
    orders::assert_stored(&mut db, orders::NODE, &read_back);
}
