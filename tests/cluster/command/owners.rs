//! Tables that belong to another role than the caller, and row security.

use super::{DONE, Database, REFUSED, SHOP, server};

#[test]
fn a_dry_run_lends_none_of_the_callers_rights_to_an_owners_function() {
    let server = server();
    let shop = Database::plain(
        &server,
        "shop",
        "CREATE FUNCTION allows(bigint) RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN
           BEGIN RESET ROLE; EXCEPTION WHEN insufficient_privilege THEN NULL; END;
           RAISE WARNING 'ran as %', current_user;
           RETURN $1 < 1000;
         END $$;
         CREATE TABLE guarded (id bigserial PRIMARY KEY CHECK (allows(id)))",
    );
    let told = shop.run(REFUSED, &["convert", "--dry-run", "--username=postgres"]);
    let told = told.tells(&["ran as owner", "would refuse new IDs"]);
    assert!(!told.err.contains("ran as postgres"), "{}", told.err);
}

#[test]
fn a_member_reads_each_owners_rows_and_a_stranger_is_refused() {
    let server = server();
    let mut shop = Database::plain(&server, "shop", SHOP);
    shop.superuser().run(
        "CREATE ROLE member LOGIN IN ROLE owner, app; GRANT CREATE ON SCHEMA public TO app;
         CREATE TABLE a (id bigserial PRIMARY KEY); CREATE TABLE b (id bigserial PRIMARY KEY);
         CREATE TABLE c (id bigserial PRIMARY KEY); INSERT INTO b VALUES (9000000000000000000);
         ALTER TABLE a OWNER TO app; ALTER TABLE b OWNER TO owner; ALTER TABLE c OWNER TO app",
    );
    let convert = ["convert", "--accept=*", "--username=member"];
    shop.run(REFUSED, &convert)
        .tells(&["table public.b holds values", "9000000000000000000"]);
    shop.run(
        REFUSED,
        &["convert", "--accept=*", "--username=app", "customers"],
    )
    .tells(&["must be owner"]);

    // With no temporary function, it cannot act as an owner until it is that owner.
    shop.db
        .run("DELETE FROM b; REVOKE TEMPORARY ON DATABASE shop FROM PUBLIC, owner");
    shop.run(REFUSED, &convert).tells(&["--role"]);
    shop.run(DONE, &[&convert[..], &["--role=app", "a", "c"]].concat());
    shop.db.run("GRANT TEMPORARY ON DATABASE shop TO PUBLIC");
    shop.run(DONE, &convert);
    shop.assert_sells_as(3);
}

#[test]
fn row_security_hides_no_key_that_new_ids_could_reach() {
    let server = server();
    let mut shop = Database::plain(
        &server,
        "shop",
        "CREATE TABLE hidden (id bigserial PRIMARY KEY); INSERT INTO hidden VALUES (9000000000000000000);
         ALTER TABLE hidden ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
    );
    for user in ["owner", "postgres"] {
        shop.run(REFUSED, &["convert", "--accept=*", "-U", user])
            .tells(&["row-level security"]);
    }
    shop.db
        .run("ALTER TABLE hidden NO FORCE ROW LEVEL SECURITY");
    shop.run(REFUSED, &["convert", "--accept=*"])
        .tells(&["9000000000000000000"]);
}

#[test]
fn another_roles_table_is_not_copied_since_its_deferred_triggers_would_run_as_the_caller() {
    let server = server();
    let mut shop = Database::plain(&server, "shop", SHOP);
    let before = shop.dump();
    shop.run(
        REFUSED,
        &["convert", "--online", "--accept=*", "-U", "postgres"],
    )
    .tells(&["table public.customers", "Log in as owner"]);
    assert_eq!(shop.dump(), before);

    // The blocking conversion still reads that role's rows.
    shop.db.run("CREATE TABLE high (id bigserial PRIMARY KEY); INSERT INTO high VALUES (9000000000000000000)");
    shop.run(REFUSED, &["convert", "--accept=*", "-U", "postgres"])
        .tells(&["9000000000000000000"]);
}
