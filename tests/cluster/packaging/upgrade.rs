//! Moving a server, with its data, from one release to a later one.

use std::fs;
use std::path::Path;

use harness::{Db, Server, output, source_root};

use super::catalog::describe;
use super::installation::Installation;
use super::programs::assert_prints_its_transcript;
use super::releases::releases;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Written for the first release, and so to be understood by all. The stored IDs are a minute
/// ahead of the clock, so that only a horizon that survives keeps later ones above them.
const STORE: &str = "
    CREATE EXTENSION snowid;
    CREATE TABLE orders (
        id bigint PRIMARY KEY DEFAULT snowflake_nextval(),
        made timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id, 'default')) STORED);
    CREATE VIEW recent AS SELECT * FROM orders WHERE snowflake_during(id, '[2026-01-01,)');
    CREATE VIEW health AS SELECT can_issue FROM snowflake_status;
    SELECT snowflake_advance(snowflake_min_id(now() + '1 min'));
    INSERT INTO orders SELECT FROM generate_series(1, 1000);
    SELECT snowflake_lease_acquire('shop', 'a token that is held', 'default', now(), '1 h');
    SELECT snowflake_lease_acquire('shop', 'a token that is released', 'default', now(), '1 h');
    SELECT snowflake_lease_release('shop', 'a token that is released', now());";

/// What a user would miss. No ID is issued while two readings of it are compared.
const STORED: &str = "
    SELECT count(*), sum(id), max(made), bool_and(made = snowflake_timestamp(id)) FROM recent;
    SELECT last_value FROM snowflake_horizon;
    SELECT namespace, node, state, floor, ceiling FROM snowflake_leases ORDER BY node;";

fn assert_issues_above(db: &mut Db, floor: i64) {
    let id = db.id();
    assert!(id > floor, "{id} is not above the stored {floor}");
}

/// Stores data under the release in `earlier`, has `install_later` replace its files, and checks
/// every step that a user then takes. Returns the version that the extension ends at.
fn upgrade(postgres: &Installation, earlier: &Path, install_later: impl FnOnce()) -> String {
    postgres.make(earlier, "install");
    let server = Server::builder().create();
    let running = postgres.start(&server);
    let mut db = running.connect();
    db.run(STORE);
    let stored = db.text(STORED);
    let last: i64 = db.one("SELECT max(id) FROM orders");
    let dump = output(&mut running.client("pg_dump"));
    running.create_database("not_updated");
    drop(running);

    postgres.make(earlier, "uninstall");
    install_later();
    let running = postgres.start(&server);
    // This database has never issued, so only the horizon file can hold it above the stored IDs.
    let mut other = running.connect_with("dbname=not_updated");
    if other.one("SELECT extversion = '0.1.0' FROM pg_extension WHERE extname = 'snowid'") {
        other.refuses("SELECT snowflake_nextval()", "55000", "is updated");
        other.run("ALTER EXTENSION snowid UPDATE");
    }
    assert_issues_above(&mut other, last);

    let mut db = running.connect();
    db.run("ALTER EXTENSION snowid UPDATE");
    assert_eq!(db.text(STORED), stored, "the update changed the data");
    let (updated, fresh) = (
        describe(&mut db),
        describe(&mut running.create_database("fresh")),
    );
    let differences: Vec<_> = updated.symmetric_difference(&fresh).collect();
    assert!(
        differences.is_empty(),
        "an update and a fresh install differ: {differences:#?}"
    );
    assert_issues_above(&mut db, last);
    assert!(db.one::<bool>("SELECT can_issue FROM health"));
    db.run("SELECT snowflake_lease_renew('shop', 'a token that is held', 0, now())");

    let elsewhere = Server::builder().create();
    let elsewhere = postgres.start(&elsewhere);
    output(&mut elsewhere.psql(&dump));
    let mut restored = elsewhere.connect();
    assert_eq!(
        restored.text(STORED),
        stored,
        "the restore changed the data"
    );
    assert_issues_above(&mut restored, last);

    db.text("SELECT extversion FROM pg_extension WHERE extname = 'snowid'")
}

/// Upgrades from this tree to a made-up version, which `script` leads to.
fn rehearse(script: &str) -> String {
    let postgres = Installation::new();
    upgrade(&postgres, &source_root(), || {
        postgres.make(&source_root(), "install");
        let control = postgres.extensions().join("snowid.control");
        let text = fs::read_to_string(&control).unwrap();
        fs::write(&control, text.replace(VERSION, "next")).unwrap();
        let script_file = control.with_file_name(format!("snowid--{VERSION}--next.sql"));
        fs::copy(&control, &script_file).unwrap(); // For its mode, whatever the umask is.
        fs::write(script_file, script).unwrap();
    })
}

#[test]
fn the_first_and_the_last_release_upgrade_to_this_tree() {
    let releases = releases();
    let mut all = releases.iter();
    for release in [all.next(), all.next_back()].into_iter().flatten() {
        let postgres = Installation::new();
        let earlier = release.unpack();
        let install = || postgres.make(&source_root(), "install");
        assert_eq!(upgrade(&postgres, &earlier, install), VERSION);
    }
}

#[test]
fn the_last_release_itself_runs_the_program_that_is_kept_for_it() {
    let (release, postgres) = (releases().pop().unwrap(), Installation::new());
    postgres.make(&release.unpack(), "install");
    let server = Server::builder().create();
    let running = postgres.start(&server);
    running.connect().run("CREATE EXTENSION snowid");
    assert_prints_its_transcript(&running, &release.file(""));
}

#[test]
fn this_tree_upgrades_to_a_next_version() {
    let script = "
        CREATE FUNCTION snowflake_another() RETURNS bigint
        AS 'MODULE_PATHNAME', 'snowflake_nextval_wrapper' LANGUAGE C;
        ALTER TABLE snowid_internal.lease_t ADD COLUMN remark text;";
    assert_eq!(rehearse(script), "next");
}

#[test]
#[should_panic(expected = "the update changed the data")]
fn an_upgrade_script_that_loses_the_horizon_is_caught() {
    rehearse("ALTER SEQUENCE snowflake_horizon RESTART");
}
