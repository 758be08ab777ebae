//! Reaching a PostgreSQL registry.

use std::fs;

use harness::registry::{Registry, leased_id, leasing_from};
use harness::{Port, Server, wait_until};

use super::{Certificate, leased_node, secret_file, wait_for_problem};

#[test]
fn a_connection_string_works_whole_with_hosts_tls_and_password_files() {
    let certificate = Certificate::new();
    let mut registry = (Server::builder().no_node().bare().set("ssl", "on"))
        .set("ssl_cert_file", &certificate.cert)
        .set("ssl_key_file", &certificate.key)
        .start();
    let mut admin = registry.connect();
    admin.run(r#"CREATE ROLE node LOGIN PASSWORD 'it''s hunter2'; CREATE SCHEMA "My Ids"; GRANT USAGE ON SCHEMA "My Ids" TO node"#);
    let hba = registry.data_dir().join("pg_hba.conf");
    let rules = "hostssl all node 127.0.0.1/32 scram-sha-256\nhostnossl all node all reject\n";
    fs::write(
        &hba,
        format!("{rules}{}", fs::read_to_string(&hba).unwrap()),
    )
    .unwrap();
    registry.restart();
    let mut standby = registry.standby();
    standby.start();

    // Only the last host takes writes.
    let nowhere = Port::claim();
    let hosts = [nowhere.number, standby.port(), registry.port()]
        .map(|port| format!("127.0.0.1:{port}"))
        .join(",");
    let url = |root: &str| {
        format!("postgresql://node@{hosts}/postgres?sslmode=verify-full&sslrootcert={root}")
    };
    let stranger = Certificate::new();
    let server = leasing_from(&url(&stranger.cert)).start();
    wait_for_problem(&server, "certificate verify failed");
    server.reconfigure("snowid.registry", url(&certificate.cert));
    wait_for_problem(&server, "refused the login");
    server.reconfigure(
        "snowid.registry_password_file",
        server.dir().join("password").display(),
    );
    wait_for_problem(&server, "Could not read the registry's password file");
    secret_file(server.dir(), "password", "not hunter2\n");
    wait_for_problem(&server, "password authentication failed");

    secret_file(server.dir(), "password", "it's hunter2\r\n");
    wait_for_problem(&server, "needs CREATE EXTENSION snowid");
    let mut admin = registry.connect();
    admin.run(r#"CREATE EXTENSION snowid SCHEMA "My Ids"; SET search_path = "My Ids""#);
    wait_for_problem(
        &server,
        "permission denied for function snowflake_lease_acquire",
    );
    admin.run("GRANT EXECUTE ON FUNCTION snowflake_lease_acquire, snowflake_lease_renew, snowflake_lease_release TO node");
    leased_id(&server);
    let holder = admin.text("SELECT state, role, client_addr, holder FROM snowflake_leases");
    assert!(
        holder.starts_with("held|node|127.0.0.1|")
            && holder.ends_with(&format!(":{}", server.port())),
        "{holder}"
    );

    // libpq's own password file serves too.
    let passfile = secret_file(server.dir(), "pgpass", "*:*:*:node:it's hunter2\n");
    server.reconfigure(
        "snowid.registry",
        format!("{}&passfile={passfile}", url(&certificate.cert)),
    );
    server.reconfigure("snowid.registry_password_file", "");
    server.reconfigure("snowid.lease_ttl", "10min");
    server
        .connect()
        .wait_until("SELECT lease_seconds_left > 20 FROM snowflake_status");
    assert!(!server.log().contains("hunter2") && !registry.log().contains("hunter2"));
}

#[test]
fn libpq_is_loaded_only_for_a_registry_and_its_absence_is_named() {
    let server = Server::builder().preload().watched_disk().start();
    let mut db = server.connect();
    let has_libpq = || {
        let mut db = server.connect();
        db.id();
        db.one::<bool>("SELECT pg_read_file('/proc/self/maps') LIKE '%/libpq.so%'")
    };
    assert!(!has_libpq());

    server.disk().hide_libpq(true);
    let registry = Registry::postgres();
    server.reconfigure("snowid.registry", registry.url());
    db.refuses("SELECT snowflake_nextval()", "58P01", "libpq");

    server.disk().hide_libpq(false);
    server.reconfigure("snowid.registry", registry.url());
    leased_id(&server);
    assert!(has_libpq());
}

#[test]
fn a_node_that_is_its_own_registry_gets_its_claimed_number_back_after_a_restart() {
    let mut server = Server::builder().preload().node(3).start();
    server.reconfigure("snowid.registry", server.conninfo("postgres"));
    let before = leased_id(&server);
    server.stop();
    let kept = server.data_dir().join("snowid.release");
    assert!(kept.exists());

    server.start();
    assert!(leased_id(&server) > before);
    assert!(!server.log().contains("is taken") && !kept.exists());
    let history = "SELECT is_latest, floor = lag(ceiling) OVER (ORDER BY acquired_at) FROM snowflake_lease_t ORDER BY acquired_at";
    assert_eq!(server.connect().text(history), "f|\nt|t");

    // The worker holds up neither DROP DATABASE nor a smart shutdown.
    server.connect().run("CREATE DATABASE other");
    server.connect().run("DROP DATABASE other");
    harness::signal(server.pid(), "SIGTERM");
    wait_until("the shutdown", || {
        server.log().ends_with("database system is shut down\n")
    });
}

#[test]
fn a_lease_goes_on_in_a_registry_that_was_dumped_and_restored() {
    let registry = Server::builder().no_node().start();
    let server = leasing_from(&registry.conninfo("postgres")).start();
    let number = leased_node(&server);
    registry.connect().run("CREATE DATABASE moved");
    let dump = harness::output(&mut registry.client("pg_dump"));
    harness::output(registry.psql(&dump).arg("--dbname=moved"));

    server.reconfigure("snowid.registry", registry.conninfo("moved"));
    let mut moved = registry.connect_with("dbname=moved");
    moved.wait_until("SELECT expires_at > now() + '2 s' AND acquired_at < now() - interval '1.5 s' FROM snowflake_leases");
    assert_eq!(leased_node(&server), number);
    assert!(!server.log().contains("no longer knows"));
}
