//! A key of a distributed or reference table converts, or is refused beforehand with a way that works.

use harness::Server;

use crate::{cluster, manual};

const CONVERT: &str = "SELECT count(*) FROM snowflake_convert_all('{@}', accept => '{clients}')";

#[test]
fn a_bigserial_converts_in_place_and_every_node_then_makes_snowflake_keys() {
    let cluster = cluster();
    let mut db = cluster.connect();
    db.run(
        "CREATE TABLE spread (tenant int, id bigserial, PRIMARY KEY (tenant, id));
         CREATE TABLE everywhere (tenant int, id bigserial PRIMARY KEY);
         SELECT create_distributed_table('spread', 'tenant'), create_reference_table('everywhere')",
    );
    for table in ["spread", "everywhere"] {
        db.run(&format!(
            "INSERT INTO {table} (tenant) SELECT generate_series(1, 20)"
        ));
        assert_eq!(
            db.text("SELECT problem FROM snowflake_keys() WHERE problem IS NOT NULL"),
            ""
        );
        db.run(&CONVERT.replace('@', table));
        assert_eq!(db.text(&CONVERT.replace('@', table)), "0");
        for (number, node) in cluster.nodes.iter().enumerate() {
            let insert = format!(
                "INSERT INTO {table} (tenant) VALUES (1) RETURNING snowflake_node(id, 'default')"
            );
            assert_eq!(node.connect().text(&insert), number.to_string());
        }
    }
}

#[test]
fn what_citus_would_refuse_shows_in_the_audit_and_the_dry_run_and_the_manual_s_way_works() {
    let mut cluster = cluster();
    let mut db = cluster.connect();
    for (key, column, cause) in [
        ("serial", "tenant", "change the type"),
        (
            "bigint GENERATED ALWAYS AS IDENTITY",
            "tenant",
            "drop an identity",
        ),
        ("bigserial", "id", "distribution column"),
    ] {
        db.run(&format!(
            "CREATE TABLE events (tenant int, id {key}, PRIMARY KEY (tenant, id));
             SELECT create_distributed_table('events', '{column}');
             INSERT INTO events (tenant) SELECT generate_series(1, 20)"
        ));
        let problem =
            db.text("SELECT problem FROM snowflake_keys() WHERE \"table\" = 'events'::regclass");
        assert!(problem.contains(cause), "{problem}");
        db.refuses(
            "SELECT FROM snowflake_convert_all(dry_run => true)",
            "0A000",
            cause,
        );
        db.refuses(
            "SELECT FROM snowflake_online_plan('events', 'id')",
            "0A000",
            cause,
        );

        for statement in manual()[if key.contains("IDENTITY") { 4 } else { 3 }]
            .replace("'tenant'", &format!("'{column}'"))
            .lines()
        {
            db.run(statement);
        }
        cluster.nodes[1]
            .connect()
            .run("INSERT INTO events (tenant) VALUES (1)");
        assert_eq!(
            db.text("SELECT count(*), max(snowflake_node(id)) FROM events"),
            "21|1"
        );
        if key.contains("IDENTITY") {
            cluster.add(Server::builder().no_node());
            cluster.nodes[3]
                .connect()
                .run("INSERT INTO events (tenant) VALUES (1)");
        }
        db.run("DROP TABLE events");
    }
}
