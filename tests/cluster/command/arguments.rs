//! The command line.

use super::{DONE, Database, REFUSED, SHOP, USAGE, server};
use crate::docs;

#[test]
fn wrong_usage_names_its_cause_and_changes_nothing() {
    let server = server();
    let shop = Database::plain(&server, "shop", SHOP);
    let before = shop.dump();
    for (arguments, cause) in [
        ("", "name a command"),
        ("migrate", "unknown command \"migrate\""),
        ("--json keys", "name a command before --json"),
        ("keys shop", "--dbname"),
        ("keys --online", "no option --online"),
        ("keys -x", "'-x'"),
        ("install --node", "missing argument"),
        ("install --node three", "whole number"),
        ("convert --accept=* --dryrun", "no option --dryrun"),
        ("convert --accept=* --dry-run=false", "takes no value"),
        ("convert --accept=* ,", "names nothing"),
        ("convert --accept=* --widen=", "--widen names nothing"),
        ("convert --accept=* --dbname=", "--dbname is empty"),
        (
            "convert --accept=* -d shop -d postgres",
            "more than one database",
        ),
        ("convert --accept=* --undo", "--undo needs --online"),
        ("convert --accept=* --online --script=-", "does not go with"),
        (
            "convert --accept=* --online --lock-wait 50",
            "with its unit",
        ),
        ("convert --accept=* --column id", "exactly one table"),
        ("convert --accept=* --attempts 0", "at least 1"),
    ] {
        let arguments = Vec::from_iter(arguments.split_whitespace());
        assert_eq!(shop.run(USAGE, &arguments).tells(&[cause]).out, "");
    }
    shop.run(USAGE, &["convert", "--accept=*", ""]);
    assert_eq!(shop.dump(), before);

    let version = format!("snowid {}\n", env!("CARGO_PKG_VERSION"));
    assert_eq!(shop.run(DONE, &["--version"]).out, version);
    let (help, page) = (
        shop.run(DONE, &["convert", "--help"]).out,
        docs::read("docs/command.md"),
    );
    for option in help
        .split([' ', '\n'])
        .filter(|word| word.starts_with("--"))
    {
        let option = option.trim_end_matches(':');
        assert!(page.contains(option), "the manual lacks {option}");
    }
}

#[test]
fn lists_mean_the_same_however_they_are_typed() {
    let server = server();
    let loose = "CREATE TABLE notes (customer_id int, invoice_id int); CREATE TABLE other (id serial PRIMARY KEY);
                 CREATE FUNCTION spent(int, text) RETURNS numeric LANGUAGE plpgsql
                 AS 'BEGIN RETURN (SELECT sum(total) FROM invoices WHERE customer_id = $1); END'";
    let shop = Database::plain(&server, "shop", &format!("{SHOP}; {loose}"));
    let script = |tables: &str, accept: &str, widen: &str| {
        let arguments = [
            "convert",
            "--widen-only",
            "--script=-",
            tables,
            "--accept",
            accept,
            "--widen",
            widen,
        ];
        shop.run(DONE, &arguments).out
    };
    let clean = [
        "customers,invoices",
        "clients,spent(integer,text)",
        "notes.customer_id,notes.invoice_id",
    ];
    let expected = script(clean[0], clean[1], clean[2]);
    assert!(
        expected.contains("public.notes") && !expected.contains("public.other"),
        "{expected}"
    );

    let ways: [fn(&str, &str) -> String; 8] = [
        |a, b| format!(" {a} , {b} "),
        |a, b| format!("{a};{b};").to_uppercase(),
        |a, b| format!("\u{feff}{a}\r\n{b}\r\n\r\n"),
        |a, b| format!("{a}\t{b}"),
        |a, b| format!("{{{a},{b}}}"),
        |a, b| format!("['{a}', '{b}']"),
        |a, b| format!("‘{a}’,\u{a0}‘{b}’"),
        |a, b| format!("{a},{b},{a}"),
    ];
    for way in ways {
        let typed = clean.map(|list| list.split_once(',').map(|(a, b)| way(a, b)).unwrap());
        assert_eq!(
            script(&typed[0], &typed[1], &typed[2]),
            expected,
            "{typed:?}"
        );
    }
}

#[test]
fn a_table_is_found_without_the_quotes_that_a_shell_removes_unless_two_would_fit() {
    let server = server();
    let tables = r#""Order" "Line, item.s" users "Users" archive.old"#.replace("Line, ", "Line,");
    let create = |name| format!("CREATE TABLE {name} (id serial PRIMARY KEY);");
    let schema = String::from_iter(tables.split(' ').map(create));
    let shop = Database::bare(&server, "shop", &format!("CREATE SCHEMA archive; {schema}"));
    let run = |status, table| shop.run(status, &["convert", "--dry-run", table]);
    for (typed, table) in [
        ("Order", r#"public."Order""#),
        ("PUBLIC . order", r#"public."Order""#),
        ("“Line,item.s”", r#"public."Line,item.s""#),
        ("users", "public.users"),
        (r#""Users""#, r#"public."Users""#),
        ("Archive.Old", "archive.old"),
    ] {
        run(DONE, typed).shows(&[&format!("columns: table {table} Altered:")]);
    }
    run(REFUSED, "Users").tells(&["more than one table", r#"'"public"."Users"' or"#]);
    run(REFUSED, "old").tells(&["no table old", r#"'"archive"."old"'"#]);
    run(REFUSED, "users Order").tells(&["no table users Order", "commas"]);
}
