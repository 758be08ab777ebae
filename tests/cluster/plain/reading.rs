//! The functions that read IDs, held to the extension's answers.

use std::collections::BTreeSet;

use fastrand::Rng;
use harness::{Db, Server, plain};
use snowid_core::Layout;
use snowid_core::layout::PRESETS;

const OUTCOME: &str = "
    CREATE FUNCTION outcome(call text) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE
        answer text;
        hint text;
    BEGIN
        EXECUTE format('SELECT (%s)::text', call) INTO answer;
        RETURN coalesce(answer, 'null');
    EXCEPTION WHEN OTHERS THEN
        GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
        RETURN 'error ' || SQLSTATE || CASE WHEN hint = '' THEN ' with no hint' ELSE '' END;
    END $$";

/// A database of each edition.
struct Pair {
    native: Db,
    plain: Db,
    errors: BTreeSet<String>,
    _server: Server,
}

impl Pair {
    fn start() -> Self {
        let server = Server::builder().start();
        let (mut native, mut plain) = (server.connect(), plain::database(&server, "plain", 0));
        for db in [&mut native, &mut plain] {
            db.run(OUTCOME);
            db.run("SET timezone = 'America/St_Johns'");
        }
        let errors = BTreeSet::new();
        Self {
            native,
            plain,
            errors,
            _server: server,
        }
    }

    /// Compares the calls, with each edition's own text in the place of `@`.
    #[track_caller]
    fn assert_agree(&mut self, calls: &[String], native: &str, plain: &str) {
        let outcomes = |db: &mut Db, text: &str| -> Vec<String> {
            let calls: Vec<String> = calls.iter().map(|it| it.replace('@', text)).collect();
            let rows = db.query("SELECT outcome(unnest($1::text[]))", &[&calls]);
            rows.unwrap().iter().map(|row| row.get(0)).collect()
        };
        let expected = outcomes(&mut self.native, native);
        let got = outcomes(&mut self.plain, plain);
        for ((call, expected), got) in calls.iter().zip(expected).zip(got) {
            assert_eq!(got, expected, "{call} with @ as {native}");
            let state = got.strip_prefix("error ");
            self.errors.extend(state.map(str::to_owned));
        }
    }
}

fn any_id(layout: &Layout, random: &mut Rng) -> i64 {
    let last = layout.last_id();
    match random.u32(..4) {
        0 => [0, -1, i64::MIN, i64::MAX, last, last.saturating_add(1)][random.usize(..6)],
        1 => random.i64(0..=last) >> random.u32(..63),
        _ => random.i64(0..=last),
    }
}

/// Mostly on or beside the edge of a tick: the first, the last, or the one at `near`.
fn any_time(layout: &Layout, near: i64, random: &mut Rng) -> String {
    const ODD: [&str; 7] = [
        "NULL",
        "'infinity'",
        "'-infinity'",
        "'4713-01-01 BC'",
        "'294276-12-30'",
        "'294247-01-10 04:00:54.775806Z'",
        "'294247-01-10 04:00:54.775807Z'",
    ];
    const DAY: i128 = 86_400_000_000;
    let tick = [0, layout.last_tick().0, near, near][random.usize(..4)];
    let tick = i128::from(tick) + random.i128(-1..=1);
    let ms = i128::from(layout.epoch_ms()) + tick * i128::from(layout.tick_ms());
    let micros = ms * 1000 + [-1, 0, 1, random.i128(..) % 2000][random.usize(..4)];
    if random.u32(..6) == 0 || micros > i64::MAX.into() {
        return format!("{}::timestamptz", ODD[random.usize(..ODD.len())]);
    }
    // In PostgreSQL 14, each number in an interval has 32 bits.
    let (days, millis, rest) = (micros / DAY, micros % DAY / 1000, micros % 1000);
    format!(
        "((timestamp 'epoch' + '{days} days' + '{millis} ms' + '{rest} us') AT TIME ZONE 'UTC')"
    )
}

fn any_field(bits: u32, random: &mut Rng) -> i32 {
    let greatest = ((1_i64 << bits) - 1) as i32;
    match random.u32(..12) {
        0 => [-1, greatest.saturating_add(1)][random.usize(..2)],
        1 => greatest,
        _ => random.i32(0..=greatest),
    }
}

/// Calls of each function, with `@` where a layout would go. No ID is from 0 up to below `least`.
fn calls(layout: &Layout, least: i64, rounds: usize, random: &mut Rng) -> Vec<String> {
    let mut calls = Vec::new();
    for _ in 0..rounds {
        let id = any_id(layout, random);
        let id = if (0..least).contains(&id) {
            id + least
        } else {
            id
        };
        let near = (id >> layout.time_shift()).clamp(0, layout.last_tick().0);
        let [a, b] = [(); 2].map(|()| any_time(layout, near, random));
        let widths = [
            layout.node_bits(),
            layout.worker_bits(),
            layout.sequence_bits(),
        ];
        let [node, worker, sequence] = widths.map(|bits| any_field(bits, random));
        let kind = ["[]", "[)", "(]", "()"][random.usize(..4)];
        let period = match random.u32(..8) {
            0 => format!("tstzrange({a}, NULL, '{kind}')"),
            1 => format!("tstzrange(NULL, {a}, '{kind}')"),
            _ => format!("tstzrange(least({a}, {b}), greatest({a}, {b}), '{kind}')"),
        };
        calls.extend([
            format!("snowflake_decode('{id}'@)"),
            format!("snowflake_timestamp('{id}'@)"),
            format!("snowflake_node('{id}'@)"),
            format!("snowflake_encode({a}, {node}, {worker}, {sequence}@)"),
            format!("snowflake_min_id({a}@)"),
            format!("snowflake_during('{id}', {period}@)"),
        ]);
    }
    let nulls = [
        "snowflake_decode(NULL@)",
        "snowflake_during(NULL, '(,)'@)",
        "snowflake_during(1, NULL@)",
        "snowflake_during(-1, 'empty'@)",
    ];
    calls.extend(nulls.map(str::to_owned));
    calls
}

fn any_layout(random: &mut Rng) -> Layout {
    let mut order = ["node", "worker", "sequence"];
    random.shuffle(&mut order);
    let [node, worker, sequence] = [(); 3].map(|()| random.u32(..=31) * random.u32(..3) / 2);
    let text = format!(
        "epoch={}ms tick={} node={node} worker={worker} sequence={sequence} bits={} order={}",
        random.i64(-62_135_596_800_000..253_402_300_799_999) >> random.u32(..20),
        1 + (random.i64(0..86_400_000) >> random.u32(..30)),
        random.u32(40..=70).min(63),
        order.join(",")
    );
    text.parse().unwrap_or_else(|_| any_layout(random))
}

#[test]
fn each_function_gives_the_extensions_answer_or_sqlstate_in_every_layout() {
    let (mut pair, mut random) = (Pair::start(), Rng::with_seed(1));
    // Serial keys differ from IDs only in the server's layout.
    pair.assert_agree(&calls(&Layout::DEFAULT, 0, 300, &mut random), "", "");
    for preset in PRESETS {
        let (name, layout) = (preset.name, preset.layout());
        let argument = format!(", '{name}'");
        pair.assert_agree(&calls(&layout, 0, 40, &mut random), &argument, &argument);
        pair.plain
            .run(&format!("SELECT snowflake_configure(0, '{name}')"));
        pair.assert_agree(&calls(&layout, 1 << 40, 40, &mut random), &argument, "");
    }
    for _ in 0..40 {
        let layout = any_layout(&mut random);
        let argument = format!(", '{layout}'");
        pair.assert_agree(&calls(&layout, 0, 15, &mut random), &argument, &argument);
        let printed = format!("SELECT definition FROM snowid_plain.parse('{layout}')");
        assert_eq!(pair.plain.text(&printed), layout.to_string());
    }
    assert_eq!(Vec::from_iter(pair.errors), ["22003", "22008"]);
}

#[test]
fn a_serial_key_has_no_time_and_no_retention_rule_deletes_it() {
    let server = Server::builder().bare().start();
    let mut db = plain::database(&server, "shop", 0);
    for preset in PRESETS {
        let (name, layout) = (preset.name, preset.layout());
        let an_hour_in = (3_600_000 / layout.tick_ms()) << layout.time_shift();
        let least = an_hour_in.min(1 << 40);
        db.run(&format!(
            "SELECT snowflake_configure(layout => '{name}');
             CREATE TABLE keys AS SELECT unnest(ARRAY[0, 5, 4294967295, {least} - 1, {least}]) AS id"
        ));
        for has_time in [
            "snowflake_timestamp(id) < now() - interval '1 year'",
            "snowflake_node(id) IS NOT NULL",
            "num_nonnulls((snowflake_decode(id)).created_at, (snowflake_decode(id)).sequence) > 0",
            "snowflake_during(id, '(,)')",
            "NOT snowflake_during(id, tstzrange(now(), NULL))",
        ] {
            let chosen: Vec<i64> = db.column(&format!("SELECT id FROM keys WHERE {has_time}"));
            assert_eq!(chosen, [least], "{name}: {has_time}");
        }
        let arithmetic = format!(
            "SELECT count(snowflake_timestamp(id, '{name}')), snowflake_min_id('1900-01-01')
             FROM keys WHERE snowflake_during(id, '(,)', '{name}'); DROP TABLE keys"
        );
        assert_eq!(db.text(&arithmetic), "5|0");
    }
}

#[test]
fn base32_gives_the_extensions_answer_or_sqlstate() {
    let (mut pair, mut random) = (Pair::start(), Rng::with_seed(2));
    let noise: Vec<char> = "- \t\n\u{a0}\u{2013}\u{feff}\u{3000}oOiIlLuU8z_.éıſ１"
        .chars()
        .collect();
    let mut calls = Vec::new();
    for _ in 0..600 {
        let id = any_id(&Layout::DEFAULT, &mut random);
        let digits = snowid_core::base32::encode(id).into_iter().flatten();
        let mut text: Vec<char> = digits.map(char::from).collect();
        for _ in 0..random.u32(..3) {
            let place = random.usize(..=text.len());
            let end = text.len().min(place + random.usize(..2));
            text.splice(place..end, random.choice(noise.clone()));
        }
        let text = String::from_iter(text) + &" ".repeat(random.usize(..95));
        calls.extend([
            format!("snowflake_to_base32('{id}')"),
            format!("snowflake_from_base32('{text}')"),
            format!("snowflake_from_base32('{}')", text.to_lowercase()),
        ]);
    }
    pair.assert_agree(&calls, "", "");
    assert_eq!(Vec::from_iter(pair.errors), ["22003", "22P02"]);
}

#[test]
fn a_layout_is_read_as_people_type_it_or_refused_with_a_hint() {
    let mut pair = Pair::start();
    let widths = "node=5 worker=5 sequence=12";
    let layouts = [
        " MyBatis Plus\n".to_owned(),
        "\u{feff}\"beauty_snowflake\";\u{a0}".to_owned(),
        "EPOCH = 5, Tick=10MS; node =5\tworker= 0 sequence=12 order=sequence, node".to_owned(),
        format!("epoch=20240101ms tick=1ms {widths} bits=63"),
        // The extension refuses these too.
        String::new(),
        "twiter".to_owned(),
        format!("default{}", " ".repeat(1000)),
        format!("epoch=20240101 tick=1ms {widths}"),
        format!("epoch=999999999999999 tick=1ms {widths}"),
        format!("epoch=0 tick=0ms {widths}"),
        format!("epoch=0 tick=86400001ms {widths}"),
        format!("epoch=0 tick=1ms {widths} bits=22"),
        format!("epoch=0 tick=1ms {widths} bits=64"),
        format!("epoch=0 tick=1ms {widths} order=node,sequence"),
        "epoch=0 tick=1ms node=5 worker=5 sequence=5 order=node,node,sequence".to_owned(),
        "epoch=0 tick=1ms node=32 worker=0 sequence=12".to_owned(),
    ];
    let calls = layouts.map(|it| format!("snowflake_decode(1234567890123, '{it}')"));
    pair.assert_agree(&calls[..4], "", "");
    assert!(pair.errors.is_empty());
    pair.assert_agree(&calls[4..], "", "");
    assert_eq!(Vec::from_iter(pair.errors), ["22023"]);

    let short = "SELECT snowflake_node(1, 'twitter node=8')";
    let error = pair.plain.refuses(short, "22023", "unknown layout");
    assert!(error.hint().unwrap().contains("as the extension prints it"));
}

#[test]
fn functions_and_views_are_declared_as_the_extensions_are() {
    let mut pair = Pair::start();
    let presets = "TABLE snowflake_layouts";
    assert_eq!(pair.plain.text(presets), pair.native.text(presets));

    let declared = "
        SELECT concat_ws(' ', proname, pg_get_function_arguments(oid), pg_get_function_result(oid), provolatile, proparallel, proisstrict)
        FROM pg_proc WHERE proname ~ '^snowflake_'
        UNION ALL SELECT concat_ws(' ', attrelid::regclass, attname, atttypid::regtype)
        FROM pg_attribute WHERE attrelid IN ('snowflake_layouts'::regclass, 'snowflake_status'::regclass)";
    let native: Vec<String> = pair.native.column(declared);
    let mut plain: Vec<String> = pair.plain.column(declared);
    assert!(plain.len() > 40);
    plain.retain(|it| !native.contains(it));
    assert_eq!(plain, [""; 0]);
    let status = "SELECT attname::text FROM pg_attribute WHERE attrelid = 'snowflake_status'::regclass ORDER BY attnum";
    assert_eq!(pair.plain.text(status), pair.native.text(status));
}

#[test]
fn during_uses_the_index_and_prunes_partitions() {
    let server = Server::builder().bare().start();
    let mut db = plain::database(&server, "shop", 1);
    db.run(
        "CREATE TABLE events (id bigint PRIMARY KEY) PARTITION BY RANGE (id);
         CREATE TABLE past PARTITION OF events FOR VALUES FROM (MINVALUE) TO (snowflake_min_id(now() - interval '1 day'));
         CREATE TABLE recent PARTITION OF events FOR VALUES FROM (snowflake_min_id(now() - interval '1 day')) TO (MAXVALUE);
         INSERT INTO events SELECT snowflake_encode(now() + n * interval '20 s', 1, 0, 0)
         FROM generate_series(-5000, 5000) AS n WHERE abs(n) > 360 OR n = -1;
         ANALYZE events;
         SET plan_cache_mode = force_generic_plan;
         PREPARE by_range(tstzrange) AS SELECT * FROM events WHERE snowflake_during(id, $1)",
    );
    let hour = "tstzrange(now() - interval '1 hour', now())";
    for query in [
        format!("SELECT * FROM events WHERE snowflake_during(id, {hour})"),
        format!("SELECT * FROM events WHERE snowflake_during(id, {hour}, 'default')"),
        format!("EXECUTE by_range({hour})"),
        "SELECT * FROM events WHERE id >= (SELECT snowflake_min_id(now() - interval '1 hour'))
         AND id < snowflake_min_id(now())"
            .to_owned(),
    ] {
        let plan = db.text(&format!("EXPLAIN (ANALYZE, COSTS OFF) {query}"));
        let is_read = |line: &str| line.contains("on past") && !line.contains("never executed");
        assert!(plan.contains("recent_pkey"), "{plan}");
        assert!(!plan.lines().any(is_read), "{plan}");
        assert!(!plan.contains("Filter"), "{plan}");
        assert_eq!(db.text(&query).lines().count(), 1, "{query}");
    }
}
