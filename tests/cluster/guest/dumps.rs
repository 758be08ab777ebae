//! Dumps from before and after the update restore with their floor, leases and grants.

use harness::{Server, output};

use super::shop::{LEASE, LEASES, OLD, Shop, UPDATE, assert_denied, fresh_and_updated, server};

const BLANKET: &str = "
    GRANT ALL ON ALL TABLES IN SCHEMA public TO app;
    GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO app;
    GRANT ALL ON ALL FUNCTIONS IN SCHEMA public TO app;
    REVOKE ALL ON ALL SEQUENCES IN SCHEMA public FROM PUBLIC;
    GRANT EXECUTE ON FUNCTION snowflake_advance, snowflake_lease_renew TO pg_database_owner;";

/// Lets a registry with those grants be updated.
const NO_LEASING: &str =
    "REVOKE ALL ON FUNCTION snowflake_lease_acquire, snowflake_lease_renew FROM app;";

/// An ID an hour ahead, so that only a floor that arrives keeps later ones above it.
const ORDER: &str = "
    CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_nextval());
    INSERT INTO orders VALUES (snowflake_min_id(now() + '1 h'));
    SELECT setval('snowflake_horizon', max(id)) FROM orders;";

/// The rights on what is in `public`, in an order that does not depend on how they came.
const RIGHTS: &str = "
    SELECT name, ARRAY(SELECT item::text FROM unnest(acl) AS item ORDER BY 1)
    FROM (SELECT relname::text, relacl FROM pg_class WHERE relnamespace = 'public'::regnamespace
          UNION ALL SELECT oid::regprocedure::text, coalesce(proacl, acldefault('f', proowner))
          FROM pg_proc WHERE pronamespace = 'public'::regnamespace) AS object (name, acl)
    ORDER BY 1";

fn old_shop(server: &Server) -> Shop<'_> {
    Shop::new(server, "old", &format!("{OLD} {LEASE} {ORDER} {BLANKET}"))
}

#[track_caller]
fn assert_restored(copy: &Shop, source: &Shop) {
    let mut app = copy.connect("app");
    assert_eq!(app.text(LEASES), source.connect("app").text(LEASES));
    assert!(app.id() > app.one("SELECT max(id) FROM orders"));
    assert_denied(&mut app, "SELECT snowflake_advance(1)");
    copy.connect("owner").run(
        "SELECT snowflake_advance(1), snowflake_lease_renew('shop', 'a token that is held', 0, now())",
    );
}

#[test]
fn a_dump_of_0_1_0_after_blanket_grants_restores_unchanged() {
    let source = server();
    let old = old_shop(&source);
    for format in ["--format=plain", "--inserts", "--column-inserts"] {
        let target = server();
        let copy = Shop::new(&target, "copy", "");
        let dump = output(old.pg_dump("postgres").arg(format));
        output(&mut copy.psql("postgres", &dump));
        assert_restored(&copy, &old);
    }
}

#[test]
fn a_restore_with_triggers_off_fails_aloud_and_works_by_way_of_0_1_0() {
    let (source, target) = (server(), server());
    let old = old_shop(&source);
    let dump = |options: &[&str]| output(old.pg_dump("postgres").args(options));
    let as_replica = format!("SET session_replication_role = replica;\n{}", dump(&[]));
    let in_two = dump(&["--schema-only"]) + &dump(&["--data-only", "--disable-triggers"]);
    for (names, script, complaint) in [
        (
            ["a", "b"],
            as_replica,
            "CREATE EXTENSION snowid VERSION '0.1.0'",
        ),
        (["c", "d"], in_two, "snowflake_lease_namespace_t"),
    ] {
        let mut restore = Shop::new(&target, names[0], "").psql("postgres", &script);
        let refused = restore.output().unwrap();
        let words = String::from_utf8_lossy(&refused.stderr);
        assert!(
            !refused.status.success() && words.contains(complaint),
            "{words}"
        );

        let copy = Shop::new(&target, names[1], OLD);
        output(&mut copy.psql("postgres", &script));
        copy.connect("postgres")
            .run(&format!("{NO_LEASING} {UPDATE}"));
        assert_restored(&copy, &old);
    }
}

#[test]
fn grants_from_before_the_update_are_in_later_dumps_and_their_role_can_be_dropped() {
    let (source, target) = (server(), server());
    let old = old_shop(&source);
    let mut db = old.connect("postgres");
    db.run(&format!("{NO_LEASING} {UPDATE}"));
    let copy = Shop::new(&target, "copy", "");
    let dump = output(&mut old.pg_dump("postgres"));
    output(&mut copy.psql(
        "postgres",
        &format!("SET session_replication_role = replica;\n{dump}"),
    ));
    assert_eq!(copy.connect("postgres").text(RIGHTS), db.text(RIGHTS));
    assert_restored(&copy, &old);

    db.run(
        "REVOKE ALL ON ALL TABLES IN SCHEMA public, snowid_internal FROM app;
         REVOKE ALL ON ALL SEQUENCES IN SCHEMA public FROM app;
         REVOKE ALL ON ALL FUNCTIONS IN SCHEMA public FROM app;
         DROP ROLE app",
    );
}

#[test]
fn a_dump_names_nothing_of_ours_but_the_extension_and_its_state() {
    fresh_and_updated("", |shop| {
        let dump = output(
            shop.pg_dump("owner")
                .args(["--schema-only", "--no-comments"]),
        );
        let is_ours = |line: &&str| line.contains("snow") && !line.starts_with("--");
        assert_eq!(
            Vec::from_iter(dump.lines().filter(is_ours)),
            ["CREATE EXTENSION IF NOT EXISTS snowid WITH SCHEMA public;"]
        );
    });
}

#[test]
fn an_owner_restores_the_leases_of_either_version() {
    let (source, target) = (server(), server());
    let old = Shop::new(&source, "old", &format!("{OLD} {LEASE}"));
    for name in ["from_old", "from_new"] {
        let copy = Shop::new(&target, name, "SET ROLE owner; CREATE EXTENSION snowid");
        let grant = "GRANT UPDATE ON SEQUENCE snowflake_horizon TO owner";
        copy.connect("postgres").run(grant);
        output(&mut copy.psql("owner", &output(&mut old.pg_dump("owner"))));
        assert_eq!(
            copy.connect("app").text(LEASES),
            old.connect("app").text(LEASES)
        );
        old.connect("postgres").run(UPDATE);
    }
}
