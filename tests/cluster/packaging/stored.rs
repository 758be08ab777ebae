//! What each release stored opens whole. `tests/releases/write.rs` had it write these files.
//!
//! That was at noon on 2024-06-01, and these servers' clocks say 11:00 that day, whatever today is.
//! So only what a file holds can lift an ID past noon.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use harness::redis::Redis;
use harness::registry::{leased_id, leasing_from};
use harness::{Builder, Db, Server, as_server_user, output, plain};

use super::releases::releases;

/// What differs between the files of two releases.
struct Stored {
    release: usize,
    /// The value of the sequence in the dumps, and the bound in the horizon file.
    dumped_horizon: i64,
    file_horizon: i64,
    orders: &'static str,
    lease_times: &'static str,
    /// The floors that numbers 8 and 7 leave in Redis, in Unix microseconds.
    floors: [i64; 2],
}

const STORED: [Stored; 2] = [
    Stored {
        release: 0,
        dumped_horizon: 450_045_309_563_576_994,
        file_horizon: 450_045_309_563_576_994,
        orders: "450045305371625230|2024-06-01 12:00:02.037+00\n\
                 450045305375819159|2024-06-01 12:00:02.038+00\n\
                 450045305375819160|2024-06-01 12:00:02.038+00",
        lease_times: "2024-06-01 12:00:02.050191+00|2024-06-01 13:00:02.050428+00",
        floors: [1_717_243_212_741_000, 1_717_243_204_630_000],
    },
    Stored {
        release: 1,
        dumped_horizon: 450_045_305_465_949_340,
        file_horizon: 0x063e_e1ee_7621_4c9c,
        orders: "450045301265401137|2024-06-01 12:00:01.058+00\n\
                 450045301265401138|2024-06-01 12:00:01.058+00\n\
                 450045301265401139|2024-06-01 12:00:01.058+00",
        lease_times: "2024-06-01 12:00:01.062222+00|2024-06-01 13:00:01.062285+00",
        floors: [1_717_243_213_143_000, 1_717_243_204_983_000],
    },
];

impl Stored {
    fn file(&self, name: &str) -> PathBuf {
        releases()[self.release].file(name)
    }

    /// Puts one of the files in a data directory, as the server's user.
    fn put(&self, name: &str, server: &Server) {
        let mut tee = as_server_user("tee");
        tee.arg(server.data_dir().join(name));
        output(tee.stdin(File::open(self.file(name)).unwrap()));
    }
}

fn at_eleven(server: Builder) -> Builder {
    server.fake_clock(1_717_239_600 - UNIX_EPOCH.elapsed().unwrap().as_secs().cast_signed())
}

#[track_caller]
fn assert_goes_on_from(horizon: i64, db: &mut Db) {
    let lead_ms = (db.id() >> 22) - (horizon >> 22);
    assert!((1..600_000).contains(&lead_ms), "{lead_ms} ms above it");
}

fn assert_restores(stored: &Stored, restore: impl FnOnce(&Server)) {
    let server = at_eleven(Server::builder()).bare().start();
    server.connect().run("CREATE ROLE app");
    restore(&server);
    let mut db = server.connect();
    db.run("SET ROLE app");
    assert_eq!(
        db.text("SELECT id, made FROM recent ORDER BY id"),
        stored.orders
    );
    let sequence = "SELECT last_value FROM snowflake_horizon";
    assert_eq!(db.one::<i64>(sequence), stored.dumped_horizon);
    assert_goes_on_from(stored.dumped_horizon, &mut db);
    db.run("RESET ROLE");
    assert!(db.one::<bool>("SELECT can_issue FROM health"));

    assert_eq!(
        db.text("SELECT namespace, node, is_latest, holder, floor, ceiling FROM holders ORDER BY acquired_at"),
        "shop|0|f|past|1970-01-01 00:00:00+00|2024-06-01 12:10:00+00\n\
         shop|0|t|held|2024-06-01 12:10:00+00|2024-06-01 13:10:00+00\n\
         shop|1|t|released|1970-01-01 00:00:00+00|2024-06-01 12:20:00+00\n\
         billing|900|t|app|1970-01-01 00:00:00+00|2024-06-02 12:00:00+00"
    );
    assert_eq!(
        db.text("SELECT node, state, role, client_addr FROM snowflake_leases ORDER BY node"),
        "0|held|postgres|127.0.0.1\n1|released|postgres|127.0.0.1\n900|held|postgres|127.0.0.1"
    );
    assert_eq!(
        db.text("SELECT acquired_at, expires_at FROM snowflake_leases WHERE node = 0"),
        stored.lease_times
    );
    // The token still holds its number, the free number starts at its ceiling, and layouts bind.
    assert_eq!(
        db.text(
            "SELECT node, floor FROM snowflake_lease_renew('shop', 'a token that is held', 0, now());
             SELECT node, floor FROM snowflake_lease_acquire('shop', 'a token that is new', 'default', now(), '1 h', 0, 1)"
        ),
        "0|2024-06-01 12:10:00+00\n1|2024-06-01 12:20:00+00"
    );
    let other =
        "SELECT snowflake_lease_acquire('billing', 'a token that is new', 'default', now())";
    db.refuses(other, "42P17", "epoch=1577836800000");
}

#[test]
fn a_dump_after_blanket_grants_restores_with_its_horizon_leases_and_grants() {
    for stored in &STORED {
        assert_restores(stored, |server| {
            output(&mut server.psql(&fs::read_to_string(stored.file("dump.sql")).unwrap()));
        });
        assert_restores(stored, |server| {
            let mut restore = server.client("pg_restore");
            restore.args(["--exit-on-error", "--dbname=postgres"]);
            output(restore.stdin(File::open(stored.file("dump.custom")).unwrap()));
        });
    }
}

#[test]
fn a_server_goes_on_above_the_horizon_file_of_each_release() {
    for stored in &STORED {
        let mut server = at_eleven(Server::builder()).create();
        stored.put("snowid_horizon", &server);
        server.start();
        assert_goes_on_from(stored.file_horizon, &mut server.create_database("shop"));
    }
}

#[test]
fn a_dump_of_the_plain_edition_of_0_2_0_restores_and_takes_this_file() {
    let server = at_eleven(Server::builder()).bare().start();
    let mut owner = plain::empty_database(&server, "shop");
    let dump = fs::read_to_string(STORED[1].file("plain.sql")).unwrap();
    output(server.psql(&dump).args(["shop", "owner"]));
    owner.run(&plain::script());
    let mut app = server.connect_with("dbname=shop user=app");
    assert_eq!(
        app.text("SELECT count(*), max(id) FROM recent"),
        "3|450047813414683466"
    );
    let id: i64 = app.one("INSERT INTO orders DEFAULT VALUES RETURNING id");
    assert!(id > 450_047_813_414_683_466);
    assert_eq!(app.text(&format!("SELECT snowflake_node({id})")), "3");
}

#[test]
fn a_dump_from_the_middle_of_an_online_conversion_of_0_2_0_restores_and_takes_writes() {
    let server = Server::builder().bare().start();
    output(&mut server.psql(&fs::read_to_string(STORED[1].file("online.sql")).unwrap()));
    let mut db = server.connect();
    db.run("INSERT INTO payments (cents) VALUES (2200); INSERT INTO refunds VALUES (22, 2)");
    let sums = "SELECT count(*), sum(p.cents), sum(r.cents) FROM payments p LEFT JOIN refunds r ON payment_id = id";
    assert_eq!(db.text(sums), "22|25300|3003");
}

#[test]
fn the_redis_hash_and_the_release_file_of_each_release_give_the_next_holders_their_floors() {
    std::thread::scope(|scope| {
        for stored in &STORED {
            scope.spawn(|| assert_gives_floors(stored));
        }
    });
}

fn assert_gives_floors(stored: &Stored) {
    // With the rights that the manual of 0.1.0 asked for.
    let redis = Redis::new(
        "user snowid on >secret ~snowid:* +eval +time +info +hget +hmget +hgetall +hset +role +select",
    );
    for line in fs::read_to_string(stored.file("redis-hash.txt"))
        .unwrap()
        .lines()
    {
        let mut set = redis::cmd("HSET");
        set.arg("snowid:{shop}").arg(line.split_once(' '));
        set.exec(&mut redis.connect()).unwrap();
    }
    let password = redis.dir().join("password");
    let mut write = as_server_user("sh");
    output(write.args(["-c", r#"echo secret >"$0""#]).arg(&password));

    let mut server = at_eleven(leasing_from(&redis.url().replace("//", "//snowid@")))
        .set("snowid.registry_password_file", password.display())
        .set("snowid.namespace", "shop")
        .create();
    stored.put("snowid.release", &server);
    // In the hash, number 8 ends 29 s later than its holder's release says.
    for (number, floor) in [8, 7].into_iter().zip(stored.floors) {
        server.write_setting("snowid.node_id", number);
        server.start();
        let mut db = server.connect();
        db.run("CREATE EXTENSION IF NOT EXISTS snowid");
        let id = leased_id(&server);
        let is_above = format!(
            "SELECT snowflake_node({id}), extract(epoch FROM snowflake_timestamp({id})) * 1e6 > {floor}"
        );
        assert_eq!(db.text(&is_above), format!("{number}|t"));
        let record: String = redis.run(&format!("HGET snowid:{{shop}} {number}"));
        assert!(
            record.contains(&format!(r#""floor":"{floor}""#)),
            "{record}"
        );
        server.stop();
    }
}
