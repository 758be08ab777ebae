//! Ctrl-C, a kill and a lost connection.

use harness::signal;

use super::{DONE, Database, FAILED, INTERRUPTED, Printed, SHOP, server};

pub const IS_WAITING: &str = "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = 'snowid' AND wait_event_type = 'Lock')";
pub const IS_GONE: &str =
    "SELECT NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = 'snowid')";

#[test]
fn a_conversion_that_is_stopped_half_way_changes_nothing_and_frees_its_locks() {
    let server = server();
    let mut shop = Database::plain(&server, "shop", SHOP);
    let mut admin = shop.superuser();
    // The second rewrite waits for as long as the test likes.
    admin.run(
        "CREATE FUNCTION stall() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
           IF current_setting('test.has_rewritten', true) = 'on' THEN PERFORM pg_advisory_xact_lock(1); END IF;
           SET LOCAL test.has_rewritten = on;
         END $$;
         CREATE EVENT TRIGGER stall ON table_rewrite EXECUTE FUNCTION stall();
         SELECT pg_advisory_lock(1)",
    );
    let before = shop.dump();
    for way in ["SIGINT", "SIGTERM", "SIGKILL", "by the server"] {
        let command = shop.spawn(&["convert", "--accept=*"]);
        admin.wait_until(IS_WAITING);
        if way.starts_with("SIG") {
            signal(command.id() as i32, way);
        } else {
            admin.run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'snowid'");
        }
        admin.wait_until(IS_GONE);
        let result = command.wait_with_output().unwrap();
        match way {
            "SIGKILL" => assert_eq!(result.status.code(), None),
            "by the server" => {
                drop(Printed::after(FAILED, result).tells(&["57P01", "Nothing was changed."]))
            }
            _ => drop(
                Printed::after(INTERRUPTED, result).tells(&["interrupted", "Nothing was changed."]),
            ),
        }
        assert_eq!(shop.dump(), before, "{way}");
    }

    // Nor does it depend on anyone's reading what it prints.
    admin.run("SELECT pg_advisory_unlock(1)");
    let mut command = shop.spawn(&["convert", "--accept=*"]);
    drop((command.stdout.take(), command.stderr.take()));
    assert_eq!(command.wait().unwrap().code(), Some(DONE));
    shop.assert_sells_as(3);
}

#[test]
fn ctrl_c_ends_a_dry_run_that_waits_for_a_table() {
    let server = server();
    let tables =
        "CREATE TABLE a (id bigserial PRIMARY KEY); CREATE TABLE b (id bigserial PRIMARY KEY)";
    let mut shop = Database::bare(&server, "shop", tables);
    shop.db.run("BEGIN; LOCK a, b");
    let command = shop.spawn(&["convert", "--dry-run"]);
    shop.superuser().wait_until(IS_WAITING);
    signal(command.id() as i32, "SIGINT");
    shop.superuser().wait_until(IS_GONE);
    Printed::after(INTERRUPTED, command.wait_with_output().unwrap());
}
