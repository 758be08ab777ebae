//! The plain edition, sent through migration tools.

use std::fs;
use std::path::Path;
use std::process::Command;

use harness::{Db, Server, output, plain, source_root};
use tempfile::TempDir;

use crate::programs::{copy_of, installed, owner};
use crate::{flyway, orders, recipe};

/// Runs a tool in a copy of `folder` that has the file under `name`, and checks that every
/// function arrived as it does with no tool.
fn migrate(folder: &str, name: &str, tool: impl Fn(&Server, &TempDir)) -> (Server, TempDir) {
    let (server, project) = (orders::server_with_shop(), copy_of(folder));
    fs::copy(plain::path(), project.path().join(name)).unwrap();
    tool(&server, &project);

    let mut shop = orders::shop(&server);
    shop.run("SELECT snowflake_configure(node => 3)");
    let functions = |db: &mut Db| {
        db.text("SELECT pg_get_functiondef(oid) FROM pg_proc WHERE oid >= 16384 AND proname <> 'origin' ORDER BY 1")
    };
    shop.run("CREATE DATABASE direct");
    let mut direct = server.connect_with("user=app dbname=direct");
    direct.run(&(plain::script() + "SELECT snowflake_configure(node => 3)"));
    let expected = functions(&mut direct);
    assert!(functions(&mut shop) == expected, "the text was changed");
    assert_eq!(shop.text("SELECT snowflake_node(snowflake_id())"), "3");
    (server, project)
}

fn in_project(program: impl AsRef<Path>, server: &Server, project: &TempDir) -> Command {
    let mut command = owner(program, server);
    command.current_dir(project);
    command
}

/// The code in the manual's row for a tool.
fn manual_line(tool: &str) -> String {
    let page = fs::read_to_string(source_root().join("docs/plain.md")).unwrap();
    let (_, row) = page.split_once(&format!("\n| {tool}")).expect(tool);
    let (_, cell) = row.split_once('|').unwrap();
    cell.split('`').nth(1).unwrap().to_owned()
}

#[test]
fn alembic_sends_the_file_unchanged() {
    recipe::assert_quotes(&manual_line("Alembic"), "python/plain_revision.py");
    migrate("python", "snowid-plain.sql", |server, project| {
        let alembic = |arguments: [&str; 2]| {
            let mut python = in_project(installed("clients/bin/python"), server, project);
            output(python.args(["-m", "alembic"]).args(arguments))
        };
        let file = |name: &str| project.path().join(name);
        alembic(["init", "changes"]);
        fs::rename(file("alembic_env.py"), file("changes/env.py")).unwrap();
        fs::rename(file("plain_revision.py"), file("changes/versions/1.py")).unwrap();
        alembic(["upgrade", "head"]);
    });
}

#[test]
fn knex_sends_the_file_unchanged() {
    recipe::assert_quotes(&manual_line("Knex"), "node/knex/plain/1_snowid.js");
    migrate("node", "snowid-plain.sql", |server, project| {
        let mut node = in_project("node", server, project);
        node.arg(installed("node/node_modules/knex/bin/cli.js"));
        node.env("NODE_PATH", installed("node/node_modules"));
        let url = format!("postgresql://app@127.0.0.1:{}/shop", server.port());
        node.args(["migrate:latest", "--client=pg", "--connection", &url]);
        output(node.arg("--migrations-directory=knex/plain"));
    });
}

#[test]
fn flyway_sends_the_file_unchanged() {
    migrate("plain", &manual_line("Flyway"), |server, project| {
        output(&mut flyway::command(server, project, &["migrate"]));
    });
}

#[test]
fn rails_sends_the_file_unchanged_and_its_test_database_can_take_the_number_over() {
    let migration = "rails/plain_migrate/20260101000000_install_snowid.rb";
    recipe::assert_quotes(&manual_line("Rails"), migration);
    let (server, project) = migrate("rails", "snowid-plain.sql", |server, project| {
        output(in_project("ruby", server, project).arg("plain.rb"));
    });
    output(in_project("ruby", &server, &project).args(["plain.rb", "prepare"]));
    let mut test = server.connect_with("user=app dbname=shop_test");
    test.refuses("SELECT snowflake_id()", "55000", "in a copy");
    test.run("SELECT snowflake_configure(take_over => true)");
    assert_eq!(test.text("SELECT snowflake_node(snowflake_id())"), "3");
}
