//! `snowid convert`, in one transaction.

use std::fs;

use harness::{as_server_user, output};

use super::{DONE, Database, FAILED, Printed, REFUSED, SHOP, server};
use crate::docs;

#[test]
fn the_function_the_command_and_its_file_give_the_same_schema_and_the_report_has_the_way_back() {
    let server = server();
    let schema = format!("{SHOP}; CREATE TABLE notes (customer_id int)");
    let [mut by_function, mut by_command, mut by_file] =
        ["a", "b", "c"].map(|name| Database::with_extension(&server, name, &schema));
    by_function
        .db
        .run("SELECT snowflake_convert_all(accept => '{*}', widen => '{*}')");
    let report = by_command
        .run(DONE, &["convert", "--accept=*", "--widen=*"])
        .tells(&["rewriting table public.invoices", "to go"])
        .shows(&[
            "To undo: ALTER TABLE",
            "The first new ID is at least",
            "converted",
        ]);

    let before = by_file.dump();
    let write = ["convert", "--accept=*", "--widen=*", "--script=up.sql"];
    by_file
        .run(REFUSED, &["convert", "--script=up.sql"])
        .tells(&["not accepted"]);
    by_file.run(DONE, &write);
    let script = fs::read_to_string(server.dir().join("up.sql")).unwrap();
    by_file
        .run(REFUSED, &write)
        .tells(&["up.sql exists already"]);
    assert_eq!(by_file.dump(), before);
    output(
        server
            .psql(&script)
            .args(["--dbname=c", "--username=owner"]),
    );

    for database in [&mut by_command, &mut by_file] {
        assert_eq!(database.dump(), by_function.dump());
        database.assert_sells_as(1);
    }
    by_command.run(DONE, &["convert"]).tells(&["nothing to do"]);

    for line in report.out.lines() {
        if let Some(start) = line.find("ALTER ") {
            by_command.db.run(&line[start..]);
        }
    }
    let old_keys = "WITH customer AS (INSERT INTO customers DEFAULT VALUES RETURNING id)
                    INSERT INTO invoices (customer_id) SELECT id FROM customer RETURNING id, customer_id";
    assert_eq!(by_command.db.text(old_keys), "1001|101");
}

#[test]
fn a_refusal_lists_the_findings_and_the_options_that_it_gives_pass() {
    let server = server();
    let hazards = r#"CREATE TABLE "it's noted" (customer_id int);
                     CREATE FUNCTION newest(a int, b text) RETURNS int LANGUAGE plpgsql
                     AS 'BEGIN RETURN (SELECT max(id) FROM customers); END'"#;
    let mut shop = Database::plain(&server, "shop", &format!("{SHOP}; {hazards}"));
    let before = shop.dump();
    let findings = [
        "clients",
        "function public.newest(integer,text)",
        "column customer_id of table public.\"it's",
    ];
    shop.run(DONE, &["convert", "--dry-run"])
        .shows(&findings)
        .shows(&["view public.revenue", "dry run"]);
    shop.run(DONE, &["convert", "--dry-run", "-v"])
        .shows(&["DROP VIEW public.revenue;"]);
    shop.run(REFUSED, &["convert", "--accept=clients"])
        .tells(&["2 findings"]);
    let refusal = shop.run(REFUSED, &["convert"]).tells(&findings);
    assert_eq!((refusal.out.as_str(), shop.dump()), ("", before));

    let options = refusal.err.split_once("would pass with:").unwrap().1.trim();
    Printed::of(DONE, &mut shop.shell(&format!("snowid convert {options}")));
    shop.assert_sells_as(3);
}

#[test]
fn with_no_edition_it_widens_and_refuses_the_rest() {
    let server = server();
    let mut shop = Database::bare(
        &server,
        "shop",
        &format!("{SHOP}; CREATE TABLE tickets (number serial, batch serial)"),
    );
    shop.run(DONE, &["convert", "--dry-run"]);
    shop.run(REFUSED, &["convert", "--accept=*"])
        .tells(&["snowid install"]);
    shop.run(DONE, &["convert", "--widen-only", "--accept=clients"])
        .shows(&["widened"]);
    assert_eq!(
        shop.wide_columns(),
        "customers.id invoices.customer_id invoices.id"
    );
    assert_eq!(
        shop.db
            .text("INSERT INTO customers DEFAULT VALUES RETURNING id"),
        "101"
    );

    shop.db.run(&harness::plain::script());
    shop.run(REFUSED, &["convert", "--accept=*"])
        .tells(&["node"]);
    shop.run(DONE, &["install", "--node=5"]);
    assert!(
        !shop
            .run(DONE, &["convert", "--accept=*"])
            .out
            .contains("Rewritten")
    );
    shop.assert_sells_as(5);
    shop.run(
        DONE,
        &[
            "convert",
            "tickets",
            "--column=batch",
            "--generator=snowflake_id",
            "--accept=*",
        ],
    );
    assert!(
        shop.dump()
            .contains("batch bigint DEFAULT public.snowflake_id()")
    );
}

#[test]
fn a_failure_half_way_changes_nothing_and_the_roles_limits_on_time_end_no_run() {
    let server = server();
    let mut shop = Database::plain(&server, "shop", SHOP);
    shop.superuser().run(
        "CREATE FUNCTION on_rewrite() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
           PERFORM pg_sleep(1.1);
           IF current_setting('test.has_room', true) IS NULL THEN RAISE disk_full; END IF;
         END $$;
         CREATE EVENT TRIGGER on_rewrite ON table_rewrite EXECUTE FUNCTION on_rewrite();
         ALTER ROLE owner SET statement_timeout = '1s'",
    );
    let before = shop.dump();
    shop.run(FAILED, &["convert", "--accept=*"]).tells(&[
        "SQLSTATE 53100",
        "The statement was for table public.",
        "Nothing was changed.",
    ]);
    assert_eq!(shop.dump(), before);

    let mut convert = shop.command(&["convert", "--accept=*"]);
    Printed::of(DONE, convert.env("PGOPTIONS", "-c test.has_room=on")).tells(&["s left"]);
    shop.assert_sells_as(3);
}

#[test]
fn a_table_in_use_is_tried_again_and_then_refused() {
    let server = server();
    let mut shop = Database::plain(&server, "shop", SHOP);
    shop.db.run("BEGIN; SELECT FROM invoices");
    shop.run(REFUSED, &["convert", "--accept=*", "--attempts=2"])
        .tells(&["attempt 1 of 2", "could not lock table public.invoices"]);
    shop.db.run("COMMIT");
    assert_eq!(shop.wide_columns(), "");
}

#[test]
fn the_commands_of_the_manual_convert_its_schema() {
    let server = server();
    let page = "docs/command.md";
    let mut shop = Database::bare(&server, "shop", &docs::blocks(page, "sql manual")[0]);
    let commands = docs::blocks(page, "sh").concat();
    let lines = commands.lines().filter(|line| line.starts_with("snowid "));
    Printed::of(DONE, &mut shop.shell(&Vec::from_iter(lines).join("\n")));
    shop.assert_sells_as(3);
    assert!(shop.wide_columns().contains("notes.customer_id"));
}

impl Database<'_> {
    /// A shell that has the command in its path, about to run `script`.
    fn shell(&self, script: &str) -> std::process::Command {
        let mut shell = as_server_user("/bin/sh");
        let command = self.command(&[]);
        shell.envs(
            command
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        shell.env("PATH", std::env::var("SNOWID_BINDIR").unwrap());
        shell.current_dir(self.server.dir()).args(["-ec", script]);
        shell
    }
}
