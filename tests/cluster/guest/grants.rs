//! Statements on a whole schema work, and give away nothing of snowid's.

use harness::{Db, output};

use super::shop::{LEASE, LEASES, OLD, Shop, UPDATE, assert_denied, fresh_and_updated, server};
use crate::docs::blocks;

/// Each function that needs a grant, and a call of it.
#[rustfmt::skip]
const GUARDED: [(&str, &str); 6] = [
    ("snowflake_advance", "SELECT snowflake_advance(1)"),
    ("snowflake_accept_clock", "SELECT snowflake_accept_clock()"),
    ("snowflake_survey", "SELECT * FROM snowflake_status"),
    ("snowflake_lease_acquire", "SELECT snowflake_lease_acquire('app', 'the token of the app', 'default', now())"),
    ("snowflake_lease_renew", "SELECT snowflake_lease_renew('shop', 'a token that is held', 0, now())"),
    ("snowflake_lease_release", "SELECT snowflake_lease_release('app', 'the token of the app', now())"),
];

/// `statement` with each kind of object in the place of `@`.
fn on_all(statement: &str) -> String {
    let kinds = ["TABLES", "SEQUENCES", "FUNCTIONS", "PROCEDURES", "ROUTINES"];
    let for_kind = |kind| statement.replace('@', &format!("ALL {kind} IN SCHEMA public"));
    kinds.map(for_kind).join(";")
}

#[track_caller]
fn assert_steers_nothing(db: &mut Db) {
    for (function, call) in GUARDED {
        db.refuses(call, "42501", &format!("for function {function}"));
    }
    db.refuses("SELECT snowflake_survey()", "42501", "snowflake_survey");
    for (_, call) in &GUARDED[3..] {
        assert_denied(db, &call.replace("snowflake_", "snowid_internal."));
    }
}

#[test]
fn the_users_schema_holds_no_table_of_ours() {
    fresh_and_updated("", |shop| {
        let tables =
            "SELECT DISTINCT schemaname FROM pg_tables WHERE schemaname !~ '^(pg_|information_)'";
        assert_eq!(shop.connect("owner").text(tables), "snowid_internal");
    });
}

#[test]
fn an_owners_blanket_grants_work_and_give_no_right_of_ours() {
    fresh_and_updated(LEASE, |shop| {
        let mut owner = shop.connect("owner");
        owner.run("CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_id())");
        owner.run(&on_all("GRANT ALL ON @ TO app"));
        let mut app = shop.connect("app");
        app.run("INSERT INTO orders DEFAULT VALUES");
        assert_steers_nothing(&mut app);
        assert_steers_nothing(&mut owner);

        owner.run(&on_all("REVOKE ALL ON @ FROM app, PUBLIC"));
        assert_denied(&mut app, "TABLE orders");
        owner.run("INSERT INTO orders DEFAULT VALUES");
        // Nor does a role that owns tables but not the database trip on ours.
        owner.run("DROP TABLE orders");
        app.run(&on_all("GRANT ALL ON @ TO owner"));
    });
}

#[test]
fn a_schema_with_blanket_grants_loads_after_the_extension() {
    fresh_and_updated("", |shop| {
        let mut db = shop.connect("postgres");
        let mut script = include_str!("../../cases/legacy_shop.sql").to_owned();
        if db.major() < 15 {
            script = script.replace("security_invoker", "security_barrier");
        }
        output(&mut shop.psql("postgres", &script));
        assert!(db.one::<bool>("SELECT has_table_privilege('shop_app', 'orders', 'INSERT')"));
    });
}

/// Checks that `app`, with all rights on the views, can delete the history and change nothing else.
fn assert_keeps_its_leases(shop: &Shop) {
    let mut app = shop.connect("app");
    let before = app.text(LEASES);
    for sql in [
        "UPDATE snowflake_lease_t SET is_latest = false",
        "UPDATE snowflake_lease_namespace_t SET layout = 'twitter'",
        "INSERT INTO snowflake_lease_namespace_t VALUES ('other', 'twitter')",
        "INSERT INTO snowflake_lease_t SELECT * FROM snowflake_lease_t WHERE NOT is_latest",
    ] {
        app.refuses(sql, "42501", "snowid_internal.lease_");
    }
    assert_eq!(
        app.error("TRUNCATE snowflake_lease_t").code().code(),
        "42809"
    );
    assert_eq!(app.text(LEASES), before);

    app.run("DELETE FROM snowflake_lease_t; DELETE FROM snowflake_lease_namespace_t");
    assert_eq!(app.text(LEASES), before.split_once('\n').unwrap().1);

    let rights = "
        SELECT oid::regclass::text FROM pg_class WHERE relnamespace = 'snowid_internal'::regnamespace
            AND has_table_privilege(oid, 'INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER, REFERENCES')
        UNION ALL SELECT proname FROM pg_proc WHERE pronamespace = 'snowid_internal'::regnamespace
            AND prosecdef AND proname ~ '^lease_' AND has_function_privilege(oid, 'EXECUTE')
        UNION ALL SELECT 'schema' WHERE has_schema_privilege('snowid_internal', 'CREATE')";
    assert_eq!(app.text(rights), "");
}

#[test]
fn a_superusers_grant_on_all_tables_cannot_cost_a_lease() {
    let grants = "GRANT ALL ON ALL TABLES IN SCHEMA public TO owner WITH GRANT OPTION;
        SET ROLE owner; GRANT ALL ON ALL TABLES IN SCHEMA public TO app; RESET ROLE;
        GRANT ALL ON ALL TABLES IN SCHEMA public TO PUBLIC";
    fresh_and_updated(&format!("{LEASE} {grants}"), assert_keeps_its_leases);
}

#[test]
fn a_superusers_default_privileges_do_not_open_the_private_schema() {
    let defaults = ["TABLES", "SEQUENCES", "FUNCTIONS", "SCHEMAS"]
        .map(|kind| format!("ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO app;"))
        .concat();
    let views = "GRANT ALL ON ALL TABLES IN SCHEMA public TO app";
    let setup = format!("{defaults} CREATE EXTENSION snowid; {LEASE} {views}");
    assert_keeps_its_leases(&Shop::new(&server(), "shop", &setup));
}

#[test]
fn the_owner_dumps_and_grants_after_a_superusers_revoke_from_public() {
    let revoke = "REVOKE ALL ON ALL SEQUENCES IN SCHEMA public FROM PUBLIC;
        REVOKE ALL ON ALL TABLES IN SCHEMA public FROM PUBLIC";
    fresh_and_updated(&format!("{LEASE} {revoke}"), |shop| {
        shop.connect("postgres").run(revoke);
        let mut owner = shop.connect("owner");
        owner.id();
        let dump = output(&mut shop.pg_dump("owner"));
        assert!(dump.contains("setval('public.snowflake_horizon'"), "{dump}");
        assert_eq!(dump.matches("\nshop\t0\t").count(), 2, "{dump}");
        owner.run(&on_all("GRANT ALL ON @ TO app"));
    });
}

#[test]
fn a_grant_to_a_role_delegates_one_function_until_it_is_revoked() {
    fresh_and_updated(LEASE, |shop| {
        let (mut db, mut app) = (shop.connect("postgres"), shop.connect("app"));
        for (function, call) in GUARDED {
            db.run(&format!("GRANT EXECUTE ON FUNCTION {function} TO app"));
            app.run("BEGIN ISOLATION LEVEL REPEATABLE READ");
            app.run(call);
            db.run(&format!("REVOKE EXECUTE ON FUNCTION {function} FROM app"));
            // A new lock makes the connection read of the change, as for PostgreSQL's own check.
            app.run("SELECT FROM pg_am");
            assert_denied(&mut app, call);
            app.run("ROLLBACK");
        }
        assert_steers_nothing(&mut app);
    });
}

const BLANKET: &str = "GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA public TO app";

/// The statements at the end of a hint.
fn cure(error: &postgres::error::DbError) -> &str {
    error.hint().unwrap().split_once(": ").unwrap().1
}

#[test]
fn a_superusers_grant_on_all_functions_confers_nothing_even_through_another_role() {
    let grants =
        "GRANT ALL ON ALL ROUTINES IN SCHEMA public TO owner, pg_monitor WITH GRANT OPTION";
    fresh_and_updated(grants, |shop| {
        let [mut owner, mut app] = ["owner", "app"].map(|role| shop.connect(role));
        for (function, _) in GUARDED {
            owner.run(&format!("GRANT EXECUTE ON FUNCTION {function} TO app"));
        }
        assert_steers_nothing(&mut owner);
        assert_steers_nothing(&mut app);

        // Nor does it take away what a monitor has from the start.
        let mut monitor = shop.connect("postgres");
        monitor.run("SET ROLE pg_monitor; TABLE snowflake_status");
        assert_denied(&mut monitor, GUARDED[0].1);
    });
}

#[test]
fn a_superusers_default_privileges_confer_nothing_whichever_release_they_met() {
    let server = server();
    for (name, version) in [
        ("a", "0.1.0"),
        ("b", "0.2.0"),
        ("c", env!("CARGO_PKG_VERSION")),
    ] {
        let setup = format!(
            "ALTER DEFAULT PRIVILEGES GRANT ALL ON FUNCTIONS TO app;
             CREATE EXTENSION snowid VERSION '{version}'; {UPDATE}"
        );
        assert_steers_nothing(&mut Shop::new(&server, name, &setup).connect("app"));
    }
}

#[test]
fn the_hint_and_the_manual_turn_a_grant_on_all_functions_into_grants_by_name() {
    fresh_and_updated(BLANKET, |shop| {
        let [mut db, mut app] = ["postgres", "app"].map(|role| shop.connect(role));
        db.run(LEASE);
        for (function, call) in GUARDED {
            db.run(BLANKET);
            let error = app.refuses(call, "42501", "a grant on all functions");
            db.run(cure(&error));
            app.run(call);
            db.run(&format!("REVOKE ALL ON FUNCTION {function} FROM app"));
            assert_steers_nothing(&mut app);
        }

        db.run(&blocks("docs/installing.md", "sql manual").concat());
        db.run(BLANKET);
        app.run(GUARDED[0].1);
        assert_denied(&mut app, GUARDED[1].1);
        db.run("DROP OWNED BY importer; DROP ROLE importer");
    });
}

#[test]
fn the_update_of_a_registry_waits_for_grants_by_name_and_holders_renew_meanwhile() {
    let server = server();
    let setup = format!(
        r#"CREATE EXTENSION snowid VERSION '0.2.0'; {LEASE}
           CREATE ROLE "Odd one"; {BLANKET}, "Odd one" WITH GRANT OPTION;
           GRANT EXECUTE ON FUNCTION snowflake_lease_renew TO owner"#
    );
    let shop = Shop::new(&server, "shop", &setup);
    let [mut db, mut app, mut owner] = ["postgres", "app", "owner"].map(|role| shop.connect(role));
    let renew = GUARDED[4].1;
    let error = db.refuses(UPDATE, "55000", r#""Odd one", app"#);
    app.run(renew);

    db.run(cure(&error));
    db.run(UPDATE);
    app.run(renew);
    owner.run(renew);
    assert_denied(&mut app, GUARDED[0].1);
}

#[test]
fn a_grant_reaches_a_role_by_inheritance_or_through_a_function_of_the_grantee() {
    let server = server();
    let roles = "CREATE ROLE keeper; CREATE ROLE heir LOGIN IN ROLE keeper; CREATE ROLE aloof LOGIN NOINHERIT IN ROLE keeper";
    let functions = GUARDED.map(|(function, _)| function).join(", ");
    let grant = format!("GRANT EXECUTE ON FUNCTION {functions} TO keeper");
    let setup = format!("{roles}; {OLD} {LEASE} {grant}; {UPDATE}");
    let shop = Shop::new(&server, "shop", &setup);
    let [mut db, mut heir, mut aloof, mut app] =
        ["postgres", "heir", "aloof", "app"].map(|role| shop.connect(role));
    assert_steers_nothing(&mut aloof);
    aloof.run("SET ROLE keeper");
    for (_, call) in GUARDED {
        heir.run(call);
        aloof.run(call);
        db.run(&format!(
            "CREATE OR REPLACE PROCEDURE for_keeper() LANGUAGE sql SECURITY DEFINER AS $${call}$$;
             ALTER PROCEDURE for_keeper OWNER TO keeper"
        ));
        app.run("CALL for_keeper()");
    }
}

#[test]
fn the_update_from_0_1_0_warns_of_a_grant_to_public() {
    let server = server();
    let grant = "GRANT ALL ON ALL FUNCTIONS IN SCHEMA public TO PUBLIC; GRANT SELECT ON snowflake_status TO PUBLIC";
    let shop = Shop::new(&server, "shop", &format!("{OLD} {LEASE} {grant}"));
    let mut app = shop.connect("app");
    let update = shop.psql("postgres", UPDATE).output().unwrap();
    let warnings = String::from_utf8_lossy(&update.stderr);
    for (function, _) in GUARDED {
        let warning = format!("WARNING:  the grant to PUBLIC on public.{function}(");
        assert!(warnings.contains(&warning), "{warnings}");
    }
    assert_steers_nothing(&mut app);
}

#[test]
fn an_owner_can_maintain_and_wipe_the_schema_and_install_again_in_silence() {
    fresh_and_updated(LEASE, |shop| {
        let mut owner = shop.connect("owner");
        ["VACUUM FULL", "ANALYZE", "REINDEX SCHEMA public"]
            .iter()
            .for_each(|sql| owner.run(sql));
        let before = owner.id();
        owner.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
        // Rails makes the schemas first, and runs a migration in one transaction.
        let install = "CREATE SCHEMA snowid_internal; BEGIN; CREATE EXTENSION snowid; SHOW search_path; COMMIT";
        let run = shop.psql("owner", install).arg("-At").output().unwrap();
        assert_eq!(String::from_utf8_lossy(&run.stderr), "");
        assert_eq!(run.stdout, b"\"$user\", public\n");
        assert!(owner.id() > before);
    });
}
