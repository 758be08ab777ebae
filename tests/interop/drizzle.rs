//! Drizzle, with the extension in a schema of its own or among the tables.

use std::fs;
use std::os::unix::fs::symlink;

use harness::{Server, output};
use tempfile::TempDir;

use crate::programs::{copy_of, installed, owner};
use crate::{orders, recipe};

struct Project {
    server: Server,
    dir: TempDir,
}

impl Project {
    fn new() -> Self {
        let (server, dir) = (orders::server_with_shop(), copy_of("node/drizzle"));
        symlink(
            installed("node/node_modules"),
            dir.path().join("node_modules"),
        )
        .unwrap();
        Self { server, dir }
    }

    fn node(&self, arguments: &str) -> String {
        let mut node = owner("node", &self.server);
        output(node.current_dir(&self.dir).args(arguments.split(' ')))
    }

    /// A push that fails still exits with 0, so each command must also say the right thing.
    #[track_caller]
    fn kit(&self, arguments: &str, expected: &str) {
        let said = self.node(&format!("node_modules/drizzle-kit/bin.cjs {arguments}"));
        assert!(said.contains(expected), "{arguments}: {said}");
    }

    fn edit(&self, file: &str, change: impl FnOnce(String) -> String) {
        let path = self.dir.path().join(file);
        fs::write(&path, change(fs::read_to_string(&path).unwrap())).unwrap();
    }

    fn assert_keys_go_on_rising_in(&self, schema: &str) {
        let [first, second] = [(); 2].map(|()| self.node("orders.js"));
        orders::assert_rose(&first, &second);
        let mut db = orders::shop(&self.server);
        db.run(&format!("SET search_path = public, {schema}"));
        orders::assert_stored(&mut db, orders::NODE, &second);
    }
}

#[test]
fn drizzle_migrates_pulls_and_finds_no_change() {
    let [extension, column, _] = recipe::page("docs/drizzle.md");
    recipe::assert_quotes(&column, "node/drizzle/schema.js");
    let project = Project::new();
    project.kit("generate --custom --name=snowid", "0000_snowid.sql");
    project.edit("drizzle/0000_snowid.sql", |_| extension);
    project.kit("generate --name=orders", "0001_orders.sql");
    project.kit("migrate", "successfully");
    project.kit("generate", "No schema changes");
    project.kit("push", "No changes detected");

    orders::shop(&project.server).run("DROP TABLE orders");
    project.kit("push", "Changes applied");
    project.assert_keys_go_on_rising_in("ids");

    project.kit(
        "pull --dialect=postgresql --url=postgresql:// --out=pulled",
        "schema.ts",
    );
    let pulled = fs::read_to_string(project.dir.path().join("pulled/schema.ts")).unwrap();
    assert_eq!(pulled.matches("export const").count(), 1, "{pulled}");
}

#[test]
fn drizzle_pushes_beside_an_extension_in_public() {
    let [_, _, lines] = recipe::page("docs/drizzle.md");
    let (filter, sequence) = lines.split_once("\n\n").unwrap();
    let project = Project::new();
    orders::shop(&project.server).run("CREATE EXTENSION snowid");
    project.edit("drizzle.config.js", |it| {
        it.replace("};", &format!("{filter}\n}};"))
    });
    project.edit("schema.js", |it| {
        it.replace("ids.", "")
            .replace("pgTable,", "pgSequence, pgTable,")
            + sequence
    });
    project.kit("push", "Changes applied");
    project.kit("push", "No changes detected");
    project.assert_keys_go_on_rising_in("public");
}
