//! node-postgres, and the libraries for Node that need one program each. The programs show each trap too.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use harness::{Server, output, plain};
use tempfile::TempDir;

use crate::programs::{application, copy_of, installed, node, source};
use crate::{orders, recipe};

#[test]
fn node_postgres_does_not_round_keys_above_2_to_the_53() {
    recipe::assert_page_quotes::<2>("docs/node-postgres.md", "node/orders.js");
    let server = orders::server_with_table();
    let mut node = application("node", &server);
    node.env("NODE_PATH", installed("node/node_modules"));
    let read_back = output(node.arg(source("node/orders.js")));
    orders::assert_stored(&mut server.connect(), orders::NODE, &read_back);
}

/// Runs the `cycle.js` of a folder, and checks the keys that it prints.
fn cycle(server: &Server, folder: &Path) {
    let read_back = output(node(server).current_dir(folder).arg("cycle.js"));
    orders::assert_stored(&mut orders::shop(server), orders::NODE, &read_back);
}

#[test]
fn sequelize_migrates_and_finds_the_greatest_key() {
    recipe::assert_page_quotes::<3>("docs/sequelize.md", "node/sequelize/cycle.js");
    cycle(&orders::server_with_shop(), &source("node/sequelize"));
}

#[test]
fn kysely_migrates_and_keeps_nested_keys_exact() {
    recipe::assert_page_quotes::<3>("docs/kysely.md", "node/kysely/cycle.js");
    cycle(&orders::server_with_shop(), &source("node/kysely"));
}

#[test]
fn knex_migrates_and_keeps_nested_keys_exact() {
    let [migration, insert, nested] = recipe::page("docs/knex.md");
    recipe::assert_quotes(&migration, "node/knex/migrations/1_orders.js");
    for block in [insert, nested] {
        recipe::assert_quotes(&block, "node/knex/cycle.js");
    }
    cycle(&orders::server_with_shop(), &source("node/knex"));
}

#[test]
fn prismas_client_takes_keys_through_json_and_back() {
    let [model, migration, to_json, find] = recipe::page("docs/prisma.md");
    recipe::assert_quotes(&model, "node/prisma/schema.prisma");
    for block in [to_json, find] {
        recipe::assert_quotes(&block, "node/prisma/cycle.js");
    }
    let (server, project) = (orders::server_with_shop(), copy_of("node"));
    let (modules, folder) = (
        project.path().join("node_modules"),
        project.path().join("prisma"),
    );
    symlink(installed("node/node_modules"), &modules).unwrap();
    orders::shop(&server).run(&migration);

    let mut generate = node(&server);
    // Without these, Prisma reports its use and downloads the migration engine, which `generate` does not need.
    generate.env("CHECKPOINT_DISABLE", "1");
    generate.env("PRISMA_SCHEMA_ENGINE_BINARY", "/bin/false");
    generate.env("HOME", project.path()).current_dir(&folder);
    generate.arg(modules.join("prisma/build/index.js"));
    output(generate.args(["generate", "--no-hints"]));
    cycle(&server, &folder);
}

#[test]
fn pglite_runs_the_plain_edition_and_its_keys_rise_across_a_restart() {
    recipe::assert_page_quotes::<2>("docs/pglite.md", "node/pglite/cycle.js");
    let project = TempDir::new().unwrap();
    fs::copy(plain::path(), project.path().join("snowid-plain.sql")).unwrap();
    let mut node = Command::new("node");
    node.env("NODE_PATH", installed("node/node_modules"));
    // Optimising the WebAssembly takes longer than this program runs.
    node.current_dir(&project).arg("--liftoff-only");
    let said = output(node.arg(source("node/pglite/cycle.js")));
    assert_eq!(said, "10002 keys rose\n");
}
