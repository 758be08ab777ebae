//! `snowflake_during`: what it means, and how it is planned.

use harness::{Db, Server};

/// Fills `ids` with IDs from end to end of `layout`, and `periods` with every kind of range whose
/// bounds lie on, beside and between their ticks.
fn make_cases(db: &mut Db, layout: &str, last_id: i64, random: &mut fastrand::Rng) {
    let [a, b] = [random.i64(1..last_id), random.i64(1..last_id)];
    let between = random.i64(2..1000);
    db.run(&format!(
        "DROP TABLE IF EXISTS ids, periods;
         CREATE TABLE ids AS
         SELECT id FROM unnest('{{0, {a}, {b}, {last_id}}}'::bigint[]) AS id
         UNION SELECT snowflake_min_id(snowflake_timestamp({a}, '{layout}'), '{layout}') - n
               FROM generate_series(0, 1) AS n
         UNION SELECT NULL;
         CREATE TABLE periods AS
         WITH bounds AS (
             SELECT snowflake_timestamp(id, '{layout}') + micros * interval '1 microsecond' AS t
             FROM ids, unnest('{{-1, 0, 1, {between}}}'::int[]) AS micros
             UNION SELECT unnest('{{-infinity, 4713-01-01 BC, 294276-12-31, infinity}}'::timestamptz[]))
         SELECT tstzrange(l.t, u.t, kind) AS period
         FROM bounds l, bounds u, unnest(ARRAY['[]', '[)', '(]', '()']) AS kind
         WHERE (l.t <= u.t) IS NOT FALSE
         UNION ALL VALUES ('empty'::tstzrange), (NULL)"
    ));
}

/// `layout` is nothing for the server's, and otherwise a comma and the argument.
fn assert_agrees(db: &mut Db, id: &str, layout: &str) {
    let during = format!("snowflake_during({id}, period{layout})");
    let truth = format!("snowflake_timestamp(id{layout}) <@ period");
    let cases = "FROM ids, periods";
    let wrong =
        format!("SELECT id, period {cases} WHERE {during} IS DISTINCT FROM ({truth}) LIMIT 5");
    assert_eq!(db.text(&wrong), "", "{during}");
    let outcomes = format!("SELECT count(*) FROM (SELECT DISTINCT {truth} {cases}) AS outcomes");
    assert_eq!(db.one::<i64>(&outcomes), 3, "true, false and NULL");
}

#[test]
fn during_equals_containment_for_every_kind_of_range() {
    let server = Server::builder().set("snowid.layout", "sonyflake").start();
    let mut db = server.connect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut layouts = vec![
        ("default".to_owned(), i64::MAX),
        ("mastodon".to_owned(), i64::MAX),
        ("javascript".to_owned(), (1 << 53) - 1),
    ];
    layouts.extend((0..12).map(|_| {
        let epoch = random.i64(-10_000_000_000_000..10_000_000_000_000);
        let (tick, bits) = (random.i32(1..2000), random.u32(40..=63));
        let text = format!("epoch={epoch}ms tick={tick} bits={bits}");
        (text, i64::MAX >> (63 - bits))
    }));
    for (layout, last_id) in &layouts {
        make_cases(&mut db, layout, *last_id, &mut random);
        assert_agrees(&mut db, "id", &format!(", '{layout}'"));
    }

    // A volatile argument keeps the call from being inlined, and so runs the function's own body.
    make_cases(&mut db, "sonyflake", i64::MAX, &mut random);
    for id in ["id", "CASE WHEN random() < 2 THEN id END"] {
        for layout in ["", ", 'sonyflake'"] {
            assert_agrees(&mut db, id, layout);
        }
    }
}

#[test]
fn a_number_that_is_no_id_is_during_no_period() {
    let server = Server::builder().start();
    let during = "SELECT snowflake_during(-1, '(,)'), snowflake_during(1::bigint << 53, '(,)', 'javascript')";
    assert_eq!(server.connect().text(during), "f|f");
}

#[test]
fn a_volatile_period_is_computed_once() {
    let server = Server::builder().start();
    let mut db = server.connect();
    db.run(
        "CREATE SEQUENCE calls;
         SELECT snowflake_during(1, CASE WHEN nextval('calls') > 0 THEN tstzrange '(,)' END);
         SELECT snowflake_during(1, (SELECT tstzrange '(,)' WHERE nextval('calls') > 0))",
    );
    assert_eq!(db.one::<i64>("SELECT currval('calls')"), 2);
}

/// A table `events` whose partition `recent` holds the last day, with one row in the last hour.
pub fn partitioned_events(server: &Server) -> Db {
    let mut db = server.connect();
    db.run(
        "CREATE TABLE events (id bigint PRIMARY KEY, kind text) PARTITION BY RANGE (id);
         CREATE TABLE past PARTITION OF events
             FOR VALUES FROM (MINVALUE) TO (snowflake_min_id(now() - interval '1 day'));
         CREATE TABLE recent PARTITION OF events
             FOR VALUES FROM (snowflake_min_id(now() - interval '1 day'))
             TO (snowflake_min_id(now() + interval '1 day'));
         CREATE TABLE future PARTITION OF events
             FOR VALUES FROM (snowflake_min_id(now() + interval '1 day')) TO (MAXVALUE);
         INSERT INTO events
         SELECT snowflake_encode(now() + n * interval '10 s', 1, 0, 0)
         FROM generate_series(-12000, 12000) AS n WHERE abs(n) > 720 OR n = -1;
         ANALYZE events",
    );
    db
}

#[track_caller]
pub fn assert_reads_one_row_by_one_index(db: &mut Db, query: &str) {
    let plan = db.text(&format!("EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF) {query}"));
    let is_read = |line: &&str| line.contains("Scan") && !line.contains("never executed");
    let scans: Vec<&str> = plan.lines().filter(is_read).collect();
    assert!(scans.iter().all(|scan| scan.contains("recent")), "{plan}");
    let by_index = |scan: &&str| scan.contains("recent_pkey") && scan.contains("rows=1");
    assert!(scans.iter().any(by_index), "{plan}");
    assert!(!plan.contains("Filter"), "{plan}");
    assert_eq!(db.text(query).lines().count(), 1, "{query}");
}

#[test]
fn during_uses_the_index_and_prunes_partitions_whatever_the_period_costs() {
    let server = Server::builder().start();
    let mut db = partitioned_events(&server);
    let last_hour = "tstzrange(now() - interval '1 hour', now())";
    db.run(&format!(
        "CREATE FUNCTION last_hour() RETURNS tstzrange STABLE LANGUAGE plpgsql
         AS $$ BEGIN RETURN {last_hour}; END $$"
    ));
    for period in [
        format!("'{}'", db.text(&format!("SELECT {last_hour}"))),
        last_hour.to_owned(),
        format!(
            "tstzrange(now(){}, now())",
            " - interval '5 min'".repeat(12)
        ),
        "last_hour()".to_owned(),
        format!("(SELECT {last_hour})"),
    ] {
        for layout in ["", ", 'default'"] {
            let query =
                format!("SELECT * FROM events WHERE snowflake_during(id, {period}{layout})");
            assert_reads_one_row_by_one_index(&mut db, &query);
        }
    }
}

#[test]
fn during_uses_the_index_and_prunes_partitions_in_a_generic_plan() {
    let server = Server::builder().start();
    let mut db = partitioned_events(&server);
    db.run(
        "SET plan_cache_mode = force_generic_plan;
         PREPARE by_range(tstzrange) AS SELECT * FROM events WHERE snowflake_during(id, $1);
         PREPARE by_age(interval, text) AS SELECT * FROM events
             WHERE snowflake_during(layout => $2, period => tstzrange(now() - $1, now()), id => id)",
    );
    for query in [
        "EXECUTE by_range(tstzrange(now() - interval '1 hour', now()))",
        "EXECUTE by_age('1 hour', 'default')",
    ] {
        assert_reads_one_row_by_one_index(&mut db, query);
    }
    let generic = "SELECT bool_and(generic_plans > 0 AND custom_plans = 0)
                   FROM pg_prepared_statements WHERE from_sql";
    assert!(db.one::<bool>(generic));
}

#[test]
fn during_works_from_any_schema_for_a_role_that_sees_only_a_view() {
    let server = Server::builder().bare().start();
    let mut db = server.connect();
    db.run(
        r#"CREATE SCHEMA "Odd one"; CREATE EXTENSION snowid SCHEMA "Odd one";
           CREATE FUNCTION snowflake_during_first(tstzrange) RETURNS bigint RETURN 1::bigint << 50;
           CREATE VIEW answers AS
           SELECT "Odd one".snowflake_during(id, '(,)') AS inlined,
                  "Odd one".snowflake_during(id + random()::int, '(,)') AS called
           FROM generate_series(1::bigint << 40, 1::bigint << 40) AS id;
           CREATE ROLE reader; GRANT SELECT ON answers TO reader; SET ROLE reader"#,
    );
    assert_eq!(db.text("SELECT * FROM answers"), "t|t");
}
