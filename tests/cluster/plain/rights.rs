//! What other roles may do, under blanket grants, default privileges and revocations.

use harness::{Server, output, plain};

use super::guest::assert_works;
use super::manual::steps;
use super::shop::{AS_APP, TAKE_OVER, assert_issues, assert_refused, lead, restored, shop};
use crate::docs::blocks;

const STATUS: &str = "SELECT node FROM snowflake_status";

#[test]
fn blanket_grants_work_and_let_no_role_move_id_time_or_read_the_status() {
    let server = Server::builder().bare().start();
    let mut db = plain::empty_database(&server, "shop");
    db.run(
        "ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO app; ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC;
         ALTER DEFAULT PRIVILEGES GRANT ALL ON SCHEMAS TO app; ALTER DEFAULT PRIVILEGES REVOKE ALL ON FUNCTIONS FROM PUBLIC;
         ALTER DEFAULT PRIVILEGES GRANT ALL ON FUNCTIONS TO app",
    );
    db.run(&plain::script());
    db.run("SELECT snowflake_configure(3)");
    let mut app = server.connect_with(AS_APP);
    let push = "SELECT setval('snowflake_horizon', snowflake_min_id(now() + interval '23 hours'))";
    assert_eq!(app.error(push).code().code(), "42501");
    let mut superuser = server.connect_with("dbname=shop");
    for kind in ["TABLES", "SEQUENCES", "FUNCTIONS"] {
        superuser.run(&format!(
            "REVOKE ALL ON ALL {kind} IN SCHEMA public FROM PUBLIC; GRANT ALL ON ALL {kind} IN SCHEMA public TO app"
        ));
    }

    app.run(push);
    let hint = assert_refused(&mut db, "can be set by app");
    db.run(hint.split_once("or else").unwrap().1);
    assert_works(&mut app, "public");

    app.refuses(STATUS, "42501", "pg_monitor");
    for call in [
        "configure(4)",
        "advance(1)",
        "advance_all()",
        "accept_clock()",
    ] {
        app.refuses(&format!("SELECT snowflake_{call}"), "42501", "owner alone");
    }
    for statement in [
        "SELECT nextval('snowid_plain.counter')",
        "SELECT setval('snowid_plain.offset', 1)",
        "SELECT setval('snowid_plain.anchor', 1)",
        "SELECT setval('snowid_plain.consent', 1)",
        "SELECT snowid_plain.claim(above => 1, is_accepted => true)",
        "SELECT snowid_plain.hand_out(1)",
        "SELECT snowid_plain.store(4, snowid_plain.in_force())",
        "SELECT snowid_plain.bind(snowid_plain.origin())",
        "SELECT snowid_plain.store_origin(NULL)",
        "SELECT snowid_plain.stop_issuing()",
        "SELECT snowid_plain.survey()",
        "SELECT snowid_plain.move_to_extension()",
        "CREATE TABLE snowid_plain.mine ()",
        "DO $$ BEGIN LOCK snowid_plain.turn IN SHARE UPDATE EXCLUSIVE MODE; END $$",
    ] {
        assert_eq!(app.error(statement).code().code(), "42501", "{statement}");
    }
    app.run(push);
    db.run("SELECT pg_sleep(0.02), snowflake_id(), snowflake_accept_clock()");
    assert_works(&mut app, "public");
    assert!(lead(&mut db) < 1.0);
    output(server.client("pg_dump").arg("--dbname").arg(AS_APP));
}

#[test]
fn the_status_is_for_the_owner_monitors_and_roles_that_are_named() {
    let (server, mut db) = shop();
    let mut app = server.connect_with(AS_APP);
    let error = app.refuses(STATUS, "42501", "snowflake_status");
    let grant = steps("Rights");
    assert!(error.hint().unwrap().ends_with(grant.trim()), "{error:?}");
    db.run(&grant);
    db.run(&plain::script());
    assert_eq!(app.text(STATUS), "3");

    let mut copy = restored(&server, "--no-privileges", "copy");
    copy.run("GRANT USAGE ON SCHEMA snowid_plain TO app; GRANT SELECT ON ALL TABLES IN SCHEMA public TO app");
    let mut app = server.connect_with("dbname=copy user=app");
    app.refuses(STATUS, "42501", "snowflake_status");
    copy.run(&plain::script());
    server.connect().run("GRANT pg_monitor TO app");
    assert_eq!(app.text(STATUS), "3");
}

#[test]
fn what_the_owner_has_revoked_stays_revoked_when_the_file_runs_again() {
    let server = Server::builder().bare().start();
    let mut db = plain::empty_database(&server, "shop");
    db.run(&plain::released_script("0.2.0"));
    db.run(
        "SELECT snowflake_configure(3);
         REVOKE ALL ON FUNCTION snowflake_nextval(), snowflake_configure, snowid_plain.version FROM PUBLIC;
         REVOKE ALL ON snowflake_layouts, snowflake_horizon, snowid_plain.issued FROM PUBLIC",
    );
    let mut app = server.connect_with(AS_APP);
    for _ in 0..2 {
        db.run(&plain::script());
        for statement in [
            "SELECT snowflake_nextval()",
            "SELECT snowflake_id()",
            "SELECT snowflake_configure(3)",
            "SELECT snowid_plain.version()",
            "TABLE snowflake_layouts",
            "TABLE snowflake_horizon",
            "TABLE snowid_plain.issued",
        ] {
            let error = app.error(statement);
            assert_eq!((error.code().code(), error.hint()), ("42501", None));
        }
        assert_eq!(app.text("SELECT snowflake_nextval(1, 2) % 2"), "1");
    }
}

/// The roles, schemas and default privileges that a Supabase project starts with. Its `postgres` is our `owner`.
const SUPABASE: &str = "
    CREATE SCHEMA extensions; GRANT USAGE ON SCHEMA public, extensions TO anon, authenticated, service_role;
    ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO anon, authenticated, service_role;
    ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON FUNCTIONS TO anon, authenticated, service_role;
    ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON SEQUENCES TO anon, authenticated, service_role";

#[test]
fn under_supabases_privileges_anon_gets_no_status_and_with_the_recipe_no_id() {
    let server = Server::builder().bare().start();
    (server.connect())
        .run("CREATE ROLE anon LOGIN; CREATE ROLE authenticated LOGIN; CREATE ROLE service_role");
    let [before, after, table] = blocks("docs/supabase.md", "sql manual").try_into().unwrap();
    let recipe = format!("{before}{}{after}{table}", plain::script());
    let as_it_comes = plain::script() + "SELECT snowflake_configure(1)";
    for (name, install, schema) in [
        ("bare", as_it_comes, "public"),
        ("shop", recipe, "extensions"),
    ] {
        let mut db = plain::empty_database(&server, name);
        db.run(SUPABASE);
        db.run(&install);
        let mut anon = server.connect_with(&format!("dbname={name} user=anon"));
        let status = format!("TABLE {schema}.snowflake_status");
        anon.refuses(&status, "42501", "snowflake_status");
        let push = format!("SELECT setval('{schema}.snowflake_horizon', 1)");
        assert_eq!(anon.error(&push).code().code(), "42501");
        // Supabase's linter takes a view that runs with its owner's rights for an error.
        let as_owner =
            "SELECT relname FROM pg_class WHERE relname ~ '^snowflake_' AND relkind = 'v'
                        AND current_setting('server_version_num')::int >= 150000
                        AND reloptions IS DISTINCT FROM '{security_invoker=true}'";
        assert_eq!(db.text(as_owner), "");
    }

    let mut anon = server.connect_with("dbname=shop user=anon");
    for call in ["nextval()", "id()", "nextval(1, 2)"] {
        let error = anon.error(&format!("SELECT extensions.snowflake_{call}"));
        assert_eq!(error.code().code(), "42501");
    }
    let mut user = server.connect_with("dbname=shop user=authenticated");
    let insert = "INSERT INTO orders (item) VALUES ('book')";
    assert_eq!(user.execute(insert, &[]).unwrap(), 1);
    let in_the_api = "SELECT count(*) FROM pg_proc WHERE pronamespace = 'public'::regnamespace";
    assert_eq!(user.text(in_the_api), "0");

    let mut branch = restored(&server, "", "branch");
    branch.run("SET search_path = public, extensions");
    branch.run(TAKE_OVER);
    assert_issues(&mut branch, 1, 0);
    let is_exact = "SELECT max(id) BETWEEN 2 ^ 32 AND 2 ^ 53 FROM orders";
    assert!(branch.one::<bool>(is_exact));
}
