//! What an online conversion of 0.2.0 left half way.

use harness::{Server, output};

use super::shop::{assert_mentions, assert_same, blocking, convert, plan, state};

const DUMP: &str = include_str!("../../releases/0.2.0/online.sql");
const KEY: &str = "'payments', 'id'";
const ROWS: &str = "SELECT id, cents FROM payments ORDER BY 1, 2; SELECT payment_id, cents FROM refunds ORDER BY 1, 2";
const TWINS: &str = "SELECT attname FROM pg_attribute WHERE attname ^@ 'snowid_' UNION ALL SELECT proname FROM pg_proc WHERE proname ^@ 'snowid_'";

#[test]
fn twins_go_at_the_update_or_by_the_refusals_cure_and_no_row_is_lost() {
    let server = Server::builder().start();
    let restore = |name: &str, first: &str| {
        server.connect().run(&format!("CREATE DATABASE {name}"));
        output(
            server
                .psql(&format!("{first}\n{DUMP}"))
                .env("PGDATABASE", name),
        );
        server.connect_with(&format!("dbname={name}"))
    };
    let mut updated = restore("updated", "CREATE EXTENSION snowid VERSION '0.2.0';");
    updated.refuses(
        "SELECT snowflake_online_plan('payments', 'id')",
        "55000",
        "before snowid is updated",
    );
    let rows = updated.text(ROWS);
    assert!(rows.lines().count() > 20);
    let update = server
        .psql("ALTER EXTENSION snowid UPDATE")
        .env("PGDATABASE", "updated")
        .output()
        .unwrap();
    assert!(update.status.success());
    assert_mentions(
        &String::from_utf8(update.stderr).unwrap(),
        &["NOTICE:  removed the twin columns", "public.payments.id"],
    );
    updated.refuses(
        "CALL snowid_internal.swap_twins('payments', 'id', false, '50 ms')",
        "0A000",
        "0.2.0",
    );

    let mut restored = restore("restored", "");
    restored.run("BEGIN; INSERT INTO payments (id, cents) VALUES (-1, 1); ROLLBACK");
    restored.refuses(&blocking(KEY), "55000", "twin columns");
    let refusal = restored.refuses(&plan(KEY), "55000", "twin columns");
    let cure = refusal
        .detail()
        .unwrap()
        .lines()
        .next()
        .unwrap()
        .split_once("Remove them first: ")
        .unwrap()
        .1;
    restored.run(cure);

    for db in [&mut updated, &mut restored] {
        assert_eq!(db.text(TWINS), "");
        convert(db, KEY);
        assert_eq!(db.text(ROWS), rows);
    }
    assert_same(&state(&server, "updated"), &state(&server, "restored"));
}
