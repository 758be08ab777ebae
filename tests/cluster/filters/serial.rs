//! A serial key, as a converted table keeps them, has no time and no node.

use std::time::UNIX_EPOCH;

use harness::Server;

#[test]
fn no_way_to_delete_by_time_deletes_a_serial_key() {
    let server = Server::builder().start();
    let mut db = server.connect();
    db.run(
        "CREATE TABLE orders (id bigserial PRIMARY KEY, kind text);
         INSERT INTO orders (kind) VALUES ('serial');
         INSERT INTO orders VALUES (0, 'serial'), ((1::bigint << 40) - 1, 'serial'), (1::bigint << 40, 'old'),
             (snowflake_min_id(now() - interval '2 years'), 'old'), (snowflake_id(), 'new')",
    );
    let (cut, volatile) = ("now() - interval '1 year'", "id + 0 * random()::int");
    for condition in [
        format!("snowflake_timestamp(id) < {cut}"),
        format!("snowflake_timestamp(id) <= ({cut})::date"),
        format!("snowflake_timestamp(id) BETWEEN '-infinity' AND {cut}"),
        format!("snowflake_timestamp(id) < {cut} OR kind = 'none'"),
        format!("NOT snowflake_timestamp(id) >= {cut}"),
        format!("snowflake_timestamp({volatile}) < {cut}"),
        format!("(snowflake_decode(id)).created_at < {cut}"),
        format!("snowflake_during(id, tstzrange(NULL, {cut}))"),
        format!("snowflake_during({volatile}, tstzrange(NULL, {cut}))"),
        format!("NOT snowflake_during(id, tstzrange({cut}, NULL))"),
        format!("NOT snowflake_during({volatile}, tstzrange({cut}, NULL))"),
        "snowflake_node(id) <> 1".to_owned(),
    ] {
        let deleted = db.text(&format!(
            "BEGIN; DELETE FROM orders WHERE {condition} RETURNING kind; ROLLBACK"
        ));
        assert_eq!(deleted, "old\nold", "{condition}");
    }
}

#[test]
fn only_the_server_s_layout_tells_serial_keys_from_ids() {
    let mut server = Server::builder().start();
    // 2^40, an hour of milliseconds, and the 5,142 whole ticks of 700 ms in an hour.
    for (layout, least) in [
        ("default", 1_i64 << 40),
        ("javascript", 3_600_000 << 12),
        ("epoch=0 tick=700ms node=5 worker=0 sequence=12", 5142 << 17),
    ] {
        server.write_setting("snowid.layout", layout);
        server.restart();
        let known = |argument: &str| {
            format!(
                "SELECT num_nonnulls(snowflake_timestamp(id{argument}), snowflake_node(id{argument}),
                            snowflake_during(id, '(,)'{argument}), created_at, node, worker, sequence)
                 FROM unnest(ARRAY[0, {least} - 1, {least}]) AS id, snowflake_decode(id{argument}) ORDER BY id"
            )
        };
        let mut db = server.connect();
        assert_eq!(db.text(&known("")), "0\n0\n7", "{layout}");
        assert_eq!(db.text(&known(&format!(", '{layout}'"))), "7\n7\n7");
        assert_eq!(db.text("SELECT snowflake_min_id('-infinity')"), "0");
    }
}

#[test]
fn no_id_is_issued_that_would_pass_for_a_serial_key() {
    let epoch = UNIX_EPOCH.elapsed().unwrap().as_millis();
    let layout = format!("javascript epoch={epoch}");
    let builder = Server::builder().set("snowid.layout", layout);
    let server = builder.fake_clock(0).start();
    let mut db = server.connect();
    let cause = "so soon after the layout's epoch";
    db.refuses("SELECT snowflake_id()", "22008", cause);
    server.set_clock(3600);
    assert_eq!(db.text("SELECT snowflake_node(snowflake_id())"), "1");
}
