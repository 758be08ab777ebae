//! Which index and which partitions a comparison reads.

use harness::{Db, Server};

use crate::ranges::{assert_reads_one_row_by_one_index, partitioned_events};

const LAST_HOUR: &str = "BETWEEN now() - interval '1 hour' AND now()";

fn plan(db: &mut Db, query: &str) -> String {
    db.text(&format!("EXPLAIN {query}"))
}

#[test]
fn the_first_query_of_a_connection_uses_the_key_and_prunes_partitions() {
    let server = Server::builder().start();
    let mut db = partitioned_events(&server);
    db.run(
        "CREATE VIEW dated AS SELECT *, snowflake_timestamp(id) AS created_at FROM events;
         CREATE VIEW guarded WITH (security_barrier) AS SELECT * FROM dated;
         CREATE FUNCTION ago(interval) RETURNS timestamptz STABLE LANGUAGE plpgsql
         AS $$ BEGIN RETURN now() - $1; END $$",
    );
    let exact = db.text(&format!(
        "SELECT created_at FROM dated WHERE created_at {LAST_HOUR}"
    ));
    let mut queries = vec![
        format!("SELECT * FROM dated WHERE created_at {LAST_HOUR}"),
        format!("SELECT * FROM guarded WHERE created_at {LAST_HOUR}"),
    ];
    for call in [
        "snowflake_timestamp(id)",
        "snowflake_timestamp(id, 'default')",
    ] {
        let conditions = [
            format!("{call} {LAST_HOUR}"),
            format!("{call} = '{exact}'"),
            format!("ago('1 h') < {call} AND ago('0') >= {call}"),
            format!("{call} > (SELECT ago('1 h')) AND {call} < localtimestamp"),
            format!("NOT ({call} <= ago('1 h') OR {call} >= now())"),
        ];
        queries.extend(conditions.map(|it| format!("SELECT * FROM events WHERE {it}")));
    }
    for query in queries {
        assert_reads_one_row_by_one_index(&mut server.connect(), &query);
    }
}

#[test]
fn generic_plans_use_the_key_and_prune_partitions() {
    let server = Server::builder().start();
    let mut db = partitioned_events(&server);
    db.run(
        "SET plan_cache_mode = force_generic_plan;
         PREPARE by_time(timestamptz, timestamp) AS SELECT * FROM events WHERE snowflake_timestamp(id) BETWEEN $1 AND $2;
         PREPARE by_age(interval, text) AS SELECT * FROM events
             WHERE snowflake_timestamp(layout => $2, id => id) BETWEEN now() - $1 AND now()",
    );
    for query in [
        "EXECUTE by_time(now() - interval '1 hour', localtimestamp)",
        "EXECUTE by_age('1 hour', 'default')",
    ] {
        assert_reads_one_row_by_one_index(&mut db, query);
    }
}

/// A table `t` with a row for each ten minutes of the last 70 days, whose key is of a domain.
fn table(server: &Server) -> Db {
    let mut db = server.connect();
    db.run(
        "CREATE DOMAIN key AS bigint; CREATE TABLE t (id key PRIMARY KEY, n integer);
         INSERT INTO t SELECT snowflake_encode(now() - n * interval '10 min', 1, 0, 0), n
         FROM generate_series(10000, 1, -1) AS n;
         ANALYZE t",
    );
    db
}

#[test]
fn other_statements_and_shapes_use_the_key() {
    let server = Server::builder().start();
    let mut db = table(&server);
    db.run(
        "CREATE TABLE days AS SELECT current_date - 3 AS day; ANALYZE days;
         CREATE VIEW dated AS SELECT *, snowflake_timestamp(id) AS at FROM t",
    );
    for query in [
        "SELECT * FROM dated WHERE at >= current_date",
        "SELECT * FROM dated WHERE at < current_date - 69 OR at > current_date",
        "SELECT max(id) FROM dated WHERE at < current_date - 30",
        "SELECT * FROM days LEFT JOIN dated ON at >= day AND at < day + 1",
        "SELECT (SELECT sum(n) FROM dated WHERE at BETWEEN day AND day + 1) FROM days",
        "SELECT id, sum(n) FROM t GROUP BY id HAVING snowflake_timestamp(id) > current_date",
        "UPDATE dated SET n = 0 WHERE at > current_date",
        "DELETE FROM dated WHERE at < current_date - 69",
    ] {
        let plan = plan(&mut db, query);
        let is_bounded = |line: &str| line.contains("Index Cond") && line.contains("instant(");
        assert!(plan.lines().any(is_bounded), "{query}\n{plan}");
    }
    let many = "SELECT * FROM dated JOIN (SELECT now() AS at FROM t OFFSET 0) AS times USING (at)";
    let plan = plan(&mut db, many);
    assert!(
        plan.contains("Hash Cond") || plan.contains("Merge Cond"),
        "{plan}"
    );
}

#[test]
fn row_estimates_are_those_of_during() {
    let server = Server::builder().start();
    let mut db = table(&server);
    let mut estimate = |condition: &str| -> i32 {
        let plan = plan(&mut db, &format!("SELECT * FROM t WHERE {condition}"));
        let after = plan.split_once("rows=").unwrap().1;
        after.split_once(' ').unwrap().0.parse().unwrap()
    };
    let (old, new) = ("now() - '30 d'::interval", "now() - '7 d'::interval");
    for (comparison, period, truth) in [
        (format!("> {new}"), format!("{new}, NULL"), 1008),
        (format!("< {old}"), format!("NULL, {old}"), 5680),
        (
            format!("BETWEEN {old} AND {new}"),
            format!("{old}, {new}"),
            3312,
        ),
    ] {
        let ours = estimate(&format!("snowflake_timestamp(id) {comparison}"));
        let during = estimate(&format!("snowflake_during(id, tstzrange({period}))"));
        assert!(ours.abs_diff(during) <= 2, "{ours} and {during}");
        assert!(ours.abs_diff(truth) <= 20, "{ours} for {truth}");
    }
}

#[test]
fn an_index_or_a_partition_key_on_the_expression_stays_usable() {
    let server = Server::builder().start();
    let mut db = server.connect();
    let time = "snowflake_timestamp(id, 'default')";
    db.run(&format!(
        "CREATE TABLE indexed (id bigint); CREATE INDEX by_time ON indexed ({time});
         CREATE TABLE partial (id bigint, n integer); CREATE INDEX since ON partial (n) WHERE {time} > '2025-01-01Z';
         CREATE TABLE top (id bigint) PARTITION BY HASH (id);
         CREATE TABLE middle PARTITION OF top FOR VALUES WITH (MODULUS 1, REMAINDER 0) PARTITION BY RANGE (id);
         CREATE TABLE leaf PARTITION OF middle DEFAULT; CREATE INDEX leaf_time ON leaf ({time});
         CREATE TABLE timed (id bigint) PARTITION BY RANGE ({time});
         CREATE TABLE pruned PARTITION OF timed FOR VALUES FROM (MINVALUE) TO ('2025-01-01Z');
         CREATE TABLE later PARTITION OF timed FOR VALUES FROM ('2025-01-01Z') TO (MAXVALUE);
         CREATE FUNCTION made(bigint) RETURNS timestamptz IMMUTABLE RETURN snowflake_timestamp($1, 'default');
         CREATE TABLE wrapped (id bigint) PARTITION BY RANGE (id); CREATE INDEX ON wrapped (made(id));
         CREATE TABLE inner_part PARTITION OF wrapped DEFAULT;
         CREATE TABLE parent (id bigint); CREATE TABLE heir () INHERITS (parent); CREATE INDEX heir_time ON heir ({time});
         CREATE TABLE other (id bigint PRIMARY KEY, at timestamptz GENERATED ALWAYS AS ({time}) STORED);
         SET enable_seqscan = off"
    ));
    for (table, expected) in [
        ("indexed", "by_time"),
        ("partial", "since"),
        ("top", "leaf_time"),
        ("timed", "later"),
        ("wrapped", "inner_part_made_idx"),
        ("parent", "heir_time"),
        ("other", "Index Cond: ((id > "),
    ] {
        let query = format!("SELECT * FROM {table} WHERE {time} > '2026-01-01Z'");
        let plan = plan(&mut db, &query);
        assert!(
            plan.contains(expected) && !plan.contains("pruned"),
            "{plan}"
        );
    }
}

#[test]
fn a_check_on_the_expression_excludes_its_table_and_the_key_serves_the_rest() {
    let server = Server::builder().start();
    let mut db = server.connect();
    let time = "snowflake_timestamp(id, 'default')";
    db.run(&format!(
        "CREATE TABLE parent (id bigint);
         CREATE TABLE early (CHECK ({time} < '2025-01-01Z')) INHERITS (parent);
         CREATE TABLE late (PRIMARY KEY (id), CHECK ({time} >= '2025-01-01Z')) INHERITS (parent);
         INSERT INTO late VALUES (snowflake_min_id('2025-06-01Z')), (snowflake_min_id('2026-06-01Z'));
         SET enable_seqscan = off"
    ));
    let recent = format!("{time} >= '2026-01-01Z'");
    for condition in [
        recent.clone(),
        format!("{recent} OR {time} = '2025-02-01Z'"),
    ] {
        let query = format!("SELECT count(*) FROM parent WHERE {condition}");
        let plan = plan(&mut db, &query);
        assert!(
            !plan.contains("early") && plan.contains("Index Cond: ((id > "),
            "{plan}"
        );
        assert_eq!(db.text(&query), "1");
    }
    db.run("SET constraint_exclusion = on");
    let plan = plan(&mut db, &format!("SELECT * FROM early WHERE {recent}"));
    assert!(plan.contains("One-Time Filter: false"), "{plan}");
}

#[test]
fn the_bounds_need_no_grant_and_no_decoy_takes_their_place() {
    let server = Server::builder().bare().start();
    let mut db = server.connect();
    db.run(
        r#"ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC;
           CREATE SCHEMA "Odd one"; CREATE EXTENSION snowid SCHEMA "Odd one";
           CREATE FUNCTION last_id(timestamptz, boolean) RETURNS bigint RETURN 0;
           CREATE FUNCTION snowflake_timestamp(bigint) RETURNS timestamptz LANGUAGE plpgsql STABLE
           AS $$ BEGIN RETURN 'infinity'; END $$;
           CREATE TABLE t AS SELECT 5000000000000 AS id;
           CREATE VIEW v AS SELECT id FROM t
           WHERE "Odd one".snowflake_timestamp(id) < current_date AND snowflake_timestamp(id) > now();
           CREATE ROLE reader; GRANT SELECT ON v TO reader;
           GRANT EXECUTE ON FUNCTION snowflake_timestamp(bigint), "Odd one".snowflake_timestamp(bigint) TO reader;
           SET ROLE reader"#,
    );
    assert_eq!(db.text("TABLE v"), "5000000000000");
    assert!(plan(&mut db, "TABLE v").contains("snowid_internal.last_id"));

    // The hook outlives the extension, and meets queries that have no join tree.
    db.run(
        "RESET ROLE; DROP EXTENSION snowid CASCADE;
         CREATE INDEX by_id ON t (id); CLUSTER t USING by_id",
    );
    assert_eq!(
        db.text("SELECT id FROM t WHERE snowflake_timestamp(id) > now()"),
        "5000000000000"
    );
}
