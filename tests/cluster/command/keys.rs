//! `snowid keys`.

use super::{DONE, Database, Printed, SHOP, server};

const ODD: &str = r#"
    SELECT setval('customers_id_seq', 2000000000);
    CREATE TABLE "odd ""\ name" ("the, key" bigint PRIMARY KEY, spare int);
    CREATE TABLE stuck (id serial PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED)"#;

#[test]
fn the_audit_needs_no_edition_and_its_json_has_the_rows_of_the_function() {
    let server = server();
    let mut shop = Database::bare(&server, "shop", "");
    shop.run(DONE, &["keys"]).shows(&["no integer keys"]);
    assert_eq!(shop.run(DONE, &["keys", "--json"]).out, "[\n]\n");

    shop.db.run(&format!("{SHOP}; {ODD}"));
    shop.run(DONE, &["keys"]).shows(&[
        "RUNS OUT FIRST public.customers.id sequence 93.1%",
        "public.stuck.id cannot widen column id of table public.stuck",
    ]);
    let json = shop.run(DONE, &["keys", "--json"]).out;
    shop.superuser().run("CREATE EXTENSION snowid");
    shop.db.run("SET search_path = ''");
    let expected = shop
        .db
        .text("SELECT jsonb_agg(key) FROM public.snowflake_keys() AS key");
    assert_eq!(
        shop.db.text(&format!("SELECT $json${json}$json$::jsonb")),
        expected
    );
}

#[test]
fn a_standby_serves_the_audit_and_a_dry_run() {
    let server = server();
    let shop = Database::plain(
        &server,
        "shop",
        &format!("{SHOP}; CREATE TABLE wide (id bigserial PRIMARY KEY)"),
    );
    let mut standby = server.standby();
    standby.start();
    let run = |status, arguments: &[&str]| {
        Printed::of(
            status,
            shop.command(arguments)
                .env("PGPORT", standby.port().to_string()),
        )
    };
    run(DONE, &["keys"]).shows(&["public.wide.id"]);
    run(DONE, &["convert", "--dry-run"]).shows(&["table public.invoices"]);
    run(super::REFUSED, &["convert", "--accept=*"]).tells(&["on the primary"]);
}
