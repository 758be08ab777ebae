//! A query gives the same rows with the bounds as without.

use fastrand::Rng;
use harness::{Db, Server};

const OPERATORS: [&str; 6] = ["<", "<=", "=", ">=", ">", "<>"];

/// The start of a query in which each time is a parameter of a subquery.
const FOR_EACH_TIME: &str = "SELECT m, n FROM times, LATERAL (SELECT n FROM ids WHERE";

/// The same code under another name, which the planner knows nothing of.
const PLAIN: &str = "
    CREATE FUNCTION plain_timestamp(bigint) RETURNS timestamptz
    AS 'snowid', 'snowflake_timestamp_wrapper' LANGUAGE C STABLE STRICT;
    CREATE FUNCTION plain_timestamp(bigint, text) RETURNS timestamptz
    AS 'snowid', 'snowflake_timestamp_in_wrapper' LANGUAGE C IMMUTABLE STRICT;";

/// Fills `ids` with the ends of the layout, both sides of the start of some ticks and of a day, and
/// a null. `times` gets each ID's time, its neighbours, and the extremes, in all three types.
fn make_cases(db: &mut Db, layout: &str, last_id: i64, random: &mut Rng) {
    let [a, b] = [random.i64(1..last_id), random.i64(1..last_id)];
    db.run(&format!(
        "DROP TABLE IF EXISTS ids, times;
         CREATE TABLE ids (id bigint UNIQUE, n serial) PARTITION BY RANGE (id);
         CREATE TABLE low PARTITION OF ids FOR VALUES FROM (MINVALUE) TO ({a});
         CREATE TABLE high PARTITION OF ids DEFAULT;
         INSERT INTO ids
         SELECT unnest('{{0, 1099511627775, 1099511627776, {a}, {b}, {last_id}, NULL}}'::bigint[])
         UNION SELECT greatest(snowflake_min_id(t, '{layout}') - n, 0)
         FROM snowflake_timestamp({a}, '{layout}') AS a, unnest(ARRAY[a, a::date]) AS t, generate_series(0, 1) AS n
         ORDER BY 1;
         CREATE TABLE times AS
         SELECT row_number() OVER (ORDER BY t) AS m, t, t::timestamp AS local, t::date AS day FROM (
             SELECT snowflake_timestamp(id, '{layout}') + micros * interval '1 microsecond'
             FROM ids, unnest('{{-1, 0, 1, 1000}}'::int[]) AS micros
             UNION SELECT unnest('{{-infinity, 4713-01-01 BC, 294276-12-01, infinity}}'::timestamptz[])) AS all_of (t);
         INSERT INTO times VALUES (0, NULL, '294276-12-31 23:59:59', '5874897-12-31'),
                                  (-1, NULL, '4714-11-24 00:00 BC', '4714-11-24 BC');
         ANALYZE ids, times"
    ));
}

/// Compares the two answers to `query`, which calls `snowflake_timestamp`, and returns them.
#[track_caller]
fn assert_same(db: &mut Db, query: &str) -> String {
    let rows = db.text(query);
    let plain = query.replace("snowflake_timestamp", "plain_timestamp");
    assert_eq!(rows, db.text(&plain), "{query}");
    rows
}

fn is_rewritten(db: &mut Db, query: &str) -> bool {
    db.text(&format!("EXPLAIN {query}")).contains("id <= ")
}

/// The call, the layout that it reads in, and that layout's last ID.
fn calls(random: &mut Rng) -> Vec<(String, String, i64)> {
    let named =
        |layout: String, last| (format!("snowflake_timestamp(id, '{layout}')"), layout, last);
    let mut calls = vec![
        (
            "snowflake_timestamp(id)".into(),
            "sonyflake".into(),
            i64::MAX,
        ),
        named("default".into(), i64::MAX),
        named("javascript".into(), (1 << 53) - 1),
    ];
    calls.extend((0..4).map(|_| {
        let epoch = random.i64(-10_000_000_000_000..10_000_000_000_000);
        let (tick, bits) = (random.i32(1..2000), random.u32(56..=63));
        let layout = format!("epoch={epoch}ms tick={tick} bits={bits}");
        named(layout, i64::MAX >> (63 - bits))
    }));
    calls
}

fn server() -> (Server, Db) {
    let server = Server::builder().set("snowid.layout", "sonyflake").start();
    let mut db = server.connect();
    db.run(PLAIN);
    (server, db)
}

#[test]
fn every_operator_and_type_gives_the_same_rows_at_the_edges_of_ticks_and_layouts() {
    let (_server, mut db) = server();
    let mut random = Rng::with_seed(1);
    let zones = ["America/New_York", "Asia/Kathmandu"].into_iter().cycle();
    for ((call, layout, last_id), zone) in calls(&mut random).into_iter().zip(zones) {
        db.run(&format!("SET timezone = '{zone}'"));
        make_cases(&mut db, &layout, last_id, &mut random);
        for operator in OPERATORS {
            for time in ["t", "local", "day"] {
                for sides in [[&call, time], [time, &call]] {
                    let condition = sides.join(&format!(" {operator} "));
                    let query =
                        format!("{FOR_EACH_TIME} {condition} OFFSET 0) AS found ORDER BY 1, 2");
                    let rows = assert_same(&mut db, &query);
                    assert!(
                        !rows.is_empty() || (operator, time) == ("=", "day"),
                        "{query}"
                    );
                    assert_eq!(is_rewritten(&mut db, &query), operator != "<>", "{query}");
                }
            }
        }
    }
}

#[test]
fn a_choice_of_periods_loses_no_row_of_a_default_partition() {
    let (_server, mut db) = server();
    db.run(
        "CREATE TABLE ids (id bigint) PARTITION BY RANGE (id);
         CREATE TABLE old PARTITION OF ids FOR VALUES FROM (0) TO (2000000000000);
         CREATE TABLE rest PARTITION OF ids DEFAULT;
         INSERT INTO ids VALUES (1999999999999), (snowflake_min_id('2030-06-01Z'))",
    );
    let query = "SELECT count(*) FROM ids WHERE id IS NOT NULL
                 AND (snowflake_timestamp(id) < '2025-01-01Z' OR snowflake_timestamp(id) > '2030-01-01Z')";
    assert_eq!(assert_same(&mut db, query), "2");
}

/// Comparisons with constants, parameters and the other table, under `AND`, `OR`, `NOT` and `IS`.
fn condition(call: &str, constants: &[String], depth: u32, random: &mut Rng) -> String {
    let time = |random: &mut Rng| {
        let constant = &constants[random.usize(..constants.len())];
        match random.u8(..4) {
            0 => random.choice(["t", "local", "day"]).unwrap().to_owned(),
            1 => format!("(SELECT {constant})"),
            _ => constant.clone(),
        }
    };
    let part = |random: &mut Rng| condition(call, constants, depth - 1, random);
    let operator = random.choice(OPERATORS).unwrap();
    match random.u8(if depth == 0 { 0..3 } else { 0..9 }) {
        0 => format!("{call} {operator} {}", time(random)),
        1 => format!("{} {operator} {call}", time(random)),
        2 => format!("{call} BETWEEN {} AND {}", time(random), time(random)),
        3 | 4 => format!("({} AND {})", part(random), part(random)),
        5 | 6 => format!("({} OR {})", part(random), part(random)),
        7 => format!("NOT ({})", part(random)),
        _ => {
            let test = random.choice(["NULL", "NOT TRUE", "FALSE"]).unwrap();
            format!("({}) IS {test}", part(random))
        }
    }
}

#[test]
fn random_conditions_give_the_same_rows_in_every_kind_of_join() {
    const QUERIES: [&str; 10] = [
        "SELECT m, n FROM times, ids WHERE ?",
        "SELECT m, n FROM times LEFT JOIN ids ON ?",
        "SELECT m, n FROM ids LEFT JOIN times ON ?",
        "SELECT m, n FROM times LEFT JOIN ids ON n = m % 12 WHERE ?",
        "SELECT m, n FROM times FULL JOIN ids ON n = m - 3 AND ?",
        "SELECT m, n FROM times FULL JOIN ids ON n = m - 3 WHERE ? OR m = 1",
        "SELECT m, 0 FROM times WHERE NOT EXISTS (SELECT FROM ids WHERE ?)",
        "SELECT n, 0 FROM ids WHERE EXISTS (SELECT FROM times WHERE ?)",
        "SELECT m, (SELECT max(id) FROM ids WHERE ?) FROM times",
        "SELECT m, n FROM times LEFT JOIN LATERAL (SELECT n FROM ids WHERE ? ORDER BY id LIMIT 2) AS few ON true",
    ];
    let (_server, mut db) = server();
    let mut random = Rng::with_seed(2);
    let mut rewritten = 0;
    for (call, layout, last_id) in calls(&mut random).into_iter().take(4) {
        make_cases(&mut db, &layout, last_id, &mut random);
        let constants: Vec<String> = db.column(
            "SELECT unnest(ARRAY[format('%L::timestamptz', t), format('%L::timestamp', local), format('%L::date', day)])
             FROM (SELECT * FROM times ORDER BY m) AS ordered",
        );
        // An `OR` gets bounds only in a table that has no partitions.
        db.run(
            "DROP TABLE IF EXISTS whole; CREATE TABLE whole AS TABLE ids;
             CREATE UNIQUE INDEX ON whole (id); ANALYZE whole",
        );
        let on_both = QUERIES.map(|it| [it.to_owned(), it.replace("ids", "whole")]);
        for query in on_both.as_flattened().iter().cycle().take(80) {
            db.run(&format!("SET enable_seqscan = {}", random.bool()));
            let condition = condition(&call, &constants, 2, &mut random);
            let query = query.replace('?', &condition) + " ORDER BY 1, 2";
            assert_same(&mut db, &query);
            rewritten += u32::from(is_rewritten(&mut db, &query));
        }
        for time in ["t", "day"] {
            let join =
                format!("SELECT m, n FROM times FULL JOIN ids ON {call} = {time} ORDER BY 1, 2");
            assert_same(&mut db, &join);
        }
    }
    assert!(rewritten > 160, "only {rewritten} of 320 got bounds");
}

#[test]
fn row_security_hides_the_same_rows_and_leaks_none() {
    let (_server, mut db) = server();
    make_cases(&mut db, "sonyflake", i64::MAX, &mut Rng::with_seed(3));
    let early = db.text("SELECT snowflake_timestamp(id) FROM ids WHERE n = 4");
    db.run(&format!(
        "INSERT INTO ids VALUES (-7, 101), (-8, 102);
         CREATE ROLE reader; GRANT SELECT ON ids, times TO reader;
         ALTER TABLE ids ENABLE ROW LEVEL SECURITY;
         CREATE POLICY odd ON ids USING (n % 2 = 1 AND n < 100);
         CREATE TABLE kept AS SELECT * FROM ids WHERE n < 100; GRANT SELECT ON kept TO reader;
         ALTER TABLE kept ENABLE ROW LEVEL SECURITY;
         CREATE POLICY late ON kept USING (snowflake_timestamp(id) > '{early}');"
    ));
    let late = db.text(&format!(
        "SELECT n FROM kept WHERE plain_timestamp(id) > '{early}' ORDER BY n"
    ));
    db.run("SET ROLE reader; SET enable_seqscan = off");
    // To read the time of a hidden negative number would fail, and quote it.
    for operator in &OPERATORS[..5] {
        let query = format!(
            "{FOR_EACH_TIME} snowflake_timestamp(id) {operator} t OFFSET 0) AS found ORDER BY 1, 2"
        );
        let rows = assert_same(&mut db, &query);
        assert!(
            !rows.is_empty()
                && rows
                    .lines()
                    .all(|row| row.ends_with(['1', '3', '5', '7', '9']))
        );
        assert!(is_rewritten(&mut db, &query));
    }
    let by_policy = "SELECT n FROM kept ORDER BY n";
    assert!(is_rewritten(&mut db, by_policy) && !late.is_empty());
    assert_eq!(db.text(by_policy), late);
}

#[test]
fn a_number_that_is_no_id_has_no_time_to_match() {
    let (_server, mut db) = server();
    db.run("CREATE TABLE t AS SELECT unnest(ARRAY[-1, 5, 1::bigint << 53]) AS id");
    for comparison in ["< 'infinity'", "> '-infinity'"] {
        let query =
            format!("SELECT id FROM t WHERE snowflake_timestamp(id, 'javascript') {comparison}");
        assert_eq!(db.text(&query), "5");
    }
}

#[test]
fn a_volatile_time_is_still_computed_once_for_each_row() {
    let (_server, mut db) = server();
    db.run(
        "CREATE SEQUENCE calls; CREATE TABLE t AS SELECT generate_series(1, 5)::bigint AS id;
         SELECT FROM t WHERE snowflake_timestamp(id) = to_timestamp(nextval('calls'))",
    );
    assert_eq!(db.one::<i64>("SELECT currval('calls')"), 5);
}
