//! Installing, upgrading and removing the file, and living among a user's objects and roles.

use std::fs;

use harness::{Db, Load, Server, output, plain, source_root};

use super::manual::steps;
use super::shop::AS_APP;

/// A call of each function and view that every role may use, with `@` for their schema.
const USES: &str = "
    SELECT @.snowflake_node(@.snowflake_nextval()), @.snowflake_node(@.snowflake_id(), 'default'),
           @.snowflake_node(@.snowflake_nextval(1, 4)), @.snowflake_node(@.snowflake_currval()),
           (@.snowflake_decode(2199023648768)).node, (@.snowflake_decode(393216, 'default')).node,
           @.snowflake_encode(@.snowflake_timestamp(0, 'default'), 0, 0, 3), @.snowflake_from_base32(@.snowflake_to_base32(3)),
           @.snowflake_encode(@.snowflake_timestamp(0, 'tsid'), 0, 0, 3, 'tsid'), @.snowflake_timestamp(2199023648768) IS NOT NULL,
           @.snowflake_min_id('1999-01-01'), @.snowflake_min_id('1999-01-01', 'tsid'),
           @.snowflake_during(2199023648768, '(,)'), @.snowflake_during(1, '(,)', 'tsid'), (SELECT name FROM @.snowflake_layouts LIMIT 1)";

#[track_caller]
pub fn assert_works(db: &mut Db, schema: &str) {
    // The later calls come soon enough after the first to take the short way.
    for _ in 0..5 {
        let answers = db.text(&USES.replace('@', schema));
        assert_eq!(answers, "3|3|3|3|3|3|3|3|3|t|0|0|t|t|default");
    }
}

#[test]
fn it_works_in_any_schema_and_under_a_path_that_shadows_every_name() {
    const AWKWARD: &str = r#""Odd. %s; 'Schéma' $$ \ ""select""""#;
    let server = Server::builder().bare().start();
    let mut db = plain::empty_database(&server, "shop");
    db.run(&format!(
        "CREATE SCHEMA {AWKWARD}; GRANT USAGE ON SCHEMA {AWKWARD} TO app; SET search_path = {AWKWARD}"
    ));
    db.run(&plain::script());
    let mut session = server.connect_with("dbname=shop");
    session.run(include_str!("../packaging/traps.sql"));
    session.run(
        "GRANT USAGE ON SCHEMA trap TO PUBLIC; SET ROLE owner; SET standard_conforming_strings = off;
         SET search_path = trap, pg_catalog",
    );
    session.run(&plain::script());
    assert_eq!(session.text("SHOW search_path"), "trap, pg_catalog");
    session.run(&format!(
        "SELECT {AWKWARD}.snowflake_configure(3), {AWKWARD}.snowflake_accept_clock();
         CREATE TABLE {AWKWARD}.{AWKWARD} ({AWKWARD} pg_catalog.int8 DEFAULT {AWKWARD}.snowflake_id());
         INSERT INTO {AWKWARD}.{AWKWARD} VALUES (7); SELECT {AWKWARD}.snowflake_advance(1)"
    ));
    let owners =
        format!("SELECT {AWKWARD}.snowflake_advance_all(), node FROM {AWKWARD}.snowflake_status");
    assert_eq!(session.text(&owners), "7|3");
    session.run("SET ROLE app");
    assert_works(&mut session, AWKWARD);
    // Far ahead of the clock, every call takes the short way.
    db.run("SELECT snowflake_advance(snowflake_min_id(now() + interval '1 hour'))");
    assert_works(&mut session, AWKWARD);
    session.run("SET search_path = ''");
    assert_works(&mut session, AWKWARD);
}

#[test]
fn it_loads_with_psql_in_another_encoding() {
    let server = Server::builder().bare().start();
    let latin = "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0";
    server.connect().run(latin);
    output(server.psql(&plain::script()).arg("--dbname=latin"));
    let mut db = server.connect_with("dbname=latin");
    db.run("SELECT snowflake_configure(3)");
    assert_works(&mut db, "public");
}

#[test]
fn running_it_again_or_a_later_one_keeps_the_state_under_load() {
    let server = Server::builder().bare().start();
    let mut db = plain::database(&server, "shop", 3);
    db.run("SELECT snowflake_configure(9, 'twitter')");
    let floor: i64 = db.one("SELECT snowflake_min_id(now() + interval '1 hour')");
    db.run(&format!("SELECT snowflake_advance({floor})"));
    let load = Load::start([(); 2].map(|()| server.connect_with("dbname=shop user=owner")));
    let version = concat!(":= '", env!("CARGO_PKG_VERSION"), "'");
    let later = (plain::script().replace(version, ":= '10.0.0'")).replace("'a new ID'", "'later'");
    let installed =
        "SELECT snowid_plain.version(), obj_description('snowflake_nextval()'::regprocedure)";

    db.run(&plain::script());
    load.wait_for_more();
    db.run(&later);
    load.wait_for_more();
    assert_eq!(db.text(installed), "10.0.0|later");
    db.run(&plain::script());
    assert_eq!(db.text(installed), "10.0.0|later");
    assert!(floor < load.finish());
    let status = "SELECT node, layout, lead_seconds > 3000 FROM snowflake_status";
    assert_eq!(db.text(status), "9|twitter|t");

    // A common way to empty a database.
    let mut superuser = server.connect_with("dbname=shop");
    superuser.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public AUTHORIZATION owner");
    db.run(&later);
    assert!(db.id() > floor);
}

#[test]
fn it_takes_nothing_that_is_anothers() {
    let server = Server::builder().bare().start();
    let mut db = plain::empty_database(&server, "shop");
    db.run("CREATE FUNCTION snowflake_id() RETURNS bigint RETURN 7");
    db.refuses(&plain::script(), "42710", "public.snowflake_id()");
    let left = "SELECT snowflake_id(), to_regnamespace('snowid_plain')";
    assert_eq!(db.text(left), "7|");

    db.run("DROP FUNCTION snowflake_id; SET search_path = ''");
    db.refuses(&plain::script(), "3F000", "no schema");
    db.run("RESET search_path; CREATE SCHEMA snowid_plain");
    let mut superuser = server.connect_with("dbname=shop");
    superuser.refuses(&plain::script(), "42501", "belongs to role \"owner\"");
    db.run(&plain::script());
}

#[test]
fn it_refuses_a_database_that_has_citus() {
    let server = Server::builder().bare().start();
    let mut fresh = plain::empty_database(&server, "fresh");
    let mut shop = plain::database(&server, "shop", 3);
    // No registry has Citus, and the file goes by the extension's name alone.
    let rename = "UPDATE pg_extension SET extname = 'citus' WHERE extname = 'plpgsql'";
    for database in ["dbname=fresh", "dbname=shop"] {
        server.connect_with(database).run(rename);
    }
    let error = fresh.refuses(&plain::script(), "0A000", "Citus");
    assert!(error.hint().unwrap().contains("CREATE EXTENSION snowid"));
    shop.refuses("SELECT snowflake_configure(4)", "0A000", "every node");
}

#[test]
fn it_has_no_table_comments_on_everything_and_can_be_removed() {
    let server = Server::builder().bare().start();
    let mut db = plain::empty_database(&server, "shop");
    let objects = "FROM (SELECT tableoid, oid, relkind::text FROM pg_class WHERE relkind <> 'c'
                   UNION ALL SELECT tableoid, oid, NULL FROM pg_type WHERE typtype = 'd'
                   UNION ALL SELECT tableoid, oid, NULL FROM pg_proc UNION ALL SELECT tableoid, oid, NULL FROM pg_namespace)
                   AS made (catalog, oid, kind) WHERE oid >= 16384";
    db.run(&plain::script());
    db.run("SELECT snowflake_configure(3)");
    let faults = format!(
        "SELECT pg_describe_object(catalog, oid, 0) {objects} AND (kind = 'r' OR obj_description(oid, catalog::regclass::name) IS NULL)"
    );
    assert_eq!(db.text(&faults), "");

    db.run(&steps("The plain edition"));
    let in_use = db.error(&steps("Removing"));
    assert!(in_use.detail().unwrap().contains("table orders"));
    db.run("ROLLBACK; DROP TABLE orders");
    db.run(&steps("Removing"));
    assert_eq!(db.text(&format!("SELECT count(*) {objects}")), "0");
}

#[test]
fn the_queries_behind_the_alerts_read_its_status() {
    let server = Server::builder().no_node().bare().start();
    plain::database(&server, "shop", 3);
    let metrics = fs::read_to_string(source_root().join("monitoring/queries.yaml")).unwrap();
    server.connect().run("GRANT pg_monitor TO app");
    let mut app = server.connect_with(AS_APP);
    let answers: Vec<String> = (metrics.split("query: |").skip(1))
        .map(|rest| app.text(rest.split_once("metrics:").unwrap().0))
        .collect();
    assert!(answers[0].starts_with("1|0|"), "{answers:?}");
    assert_eq!(answers[1], "3|default|1");
}
