//! The extension's objects, as the catalog has them.

use std::collections::BTreeSet;

use harness::{Db, Server};

use super::releases::releases;

/// Creates the temporary view `members`.
pub const MEMBERS: &str = include_str!("catalog.sql");

/// A text for each object. Two databases have the same extension if these are equal.
pub fn describe(db: &mut Db) -> BTreeSet<String> {
    db.run(MEMBERS);
    let texts = db.column("SELECT concat_ws(E'\\n', name, comment, definition) FROM members");
    db.run("DROP VIEW members");
    texts.into_iter().collect()
}

#[test]
fn an_update_from_each_release_gives_what_a_fresh_install_gives() {
    let server = Server::builder().start();
    let mut db = server.connect();
    let fresh = describe(&mut db);
    for release in releases() {
        db.run(&format!(
            "DROP EXTENSION snowid; CREATE EXTENSION snowid VERSION '{}'; ALTER EXTENSION snowid UPDATE",
            release.version
        ));
        let updated = describe(&mut db);
        let differences = Vec::from_iter(updated.symmetric_difference(&fresh));
        assert!(differences.is_empty(), "{differences:#?}");
    }
}

#[test]
fn a_fresh_install_under_default_privileges_leaves_their_role_free_to_be_dropped() {
    let server = Server::builder().bare().start();
    let mut db = server.connect();
    db.run("CREATE ROLE app");
    for kind in ["TABLES", "SEQUENCES", "FUNCTIONS", "SCHEMAS"] {
        db.run(&format!(
            "ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO app"
        ));
    }
    db.run("CREATE EXTENSION snowid");
    let named =
        "SELECT count(*) FROM pg_init_privs, aclexplode(initprivs) WHERE grantee = 'app'::regrole";
    assert_eq!(db.text(named), "0");
    db.run("DROP OWNED BY app; DROP ROLE app");
}

#[test]
fn every_object_has_a_comment() {
    let server = Server::builder().start();
    let mut db = server.connect();
    db.run(MEMBERS);
    let without = "SELECT name FROM members WHERE comment IS NULL";
    assert_eq!(db.text(without), "");
    db.run("COMMENT ON VIEW snowflake_status IS NULL");
    assert_eq!(db.text(without), "view snowflake_status");
}

#[test]
fn the_description_shows_what_an_upgrade_script_could_forget() {
    let server = Server::builder().start();
    let mut db = server.connect();
    let mut before = describe(&mut db);
    for change in [
        "ALTER FUNCTION snowflake_nextval() STABLE",
        "ALTER FUNCTION snowflake_nextval() PARALLEL SAFE",
        "GRANT EXECUTE ON FUNCTION snowflake_advance TO pg_monitor",
        "COMMENT ON FUNCTION snowflake_currval IS 'another'",
        "ALTER EXTENSION snowid DROP FUNCTION snowflake_currval",
        "ALTER SEQUENCE snowflake_horizon CACHE 2",
        "REVOKE SELECT ON snowflake_horizon FROM PUBLIC",
        "GRANT CREATE ON SCHEMA snowid_internal TO PUBLIC",
        "ALTER TABLE snowid_internal.lease_t DISABLE TRIGGER protect",
        "DELETE FROM pg_init_privs WHERE objoid = 'snowflake_status'::regclass",
        "ALTER VIEW snowflake_status RENAME can_issue TO ready",
        "CREATE TABLE t (a integer); ALTER EXTENSION snowid ADD TABLE t",
        "ALTER TABLE t ALTER a TYPE bigint",
        "ALTER TABLE t ALTER a SET DEFAULT 1",
        "ALTER TABLE t ADD CHECK (a > 0)",
        "CREATE INDEX ON t (a)",
        "CREATE VIEW v AS SELECT 1 AS a; ALTER EXTENSION snowid ADD VIEW v",
        "CREATE OR REPLACE VIEW v AS SELECT 2 AS a",
        "UPDATE pg_extension SET extconfig = NULL, extcondition = NULL",
    ] {
        db.run(change);
        let after = describe(&mut db);
        assert!(after != before, "{change} went unnoticed");
        before = after;
    }
}
