//! A running server whose clock is stepped.

use harness::{Db, Load, Server};

const NEXT: &str = "SELECT snowflake_nextval()";
const TEN_YEARS: i64 = 3650 * 86_400;

/// How many seconds a new ID's time is ahead of the server's clock, as that is just afterwards.
pub fn lead(db: &mut Db) -> f64 {
    db.one("SELECT extract(epoch FROM snowflake_timestamp(snowflake_nextval()) - clock_timestamp())::float8")
}

#[test]
fn inserts_go_on_in_order_when_the_clock_steps_back_an_hour() {
    let server = Server::builder().fake_clock(0).start();
    let load = Load::start([
        server.connect(),
        server.connect(),
        server.create_database("other"),
    ]);
    let mut db = server.connect();
    let before = db.id();
    server.set_clock(-3600);
    load.wait_for_more();
    assert!(server.connect().id() > before);

    let first = lead(&mut db);
    assert!((3500.0..3601.0).contains(&first), "{first}");
    db.wait_until(&format!(
        "SELECT lead_seconds < {first} - 0.5 FROM snowflake_status"
    ));
    assert_eq!(
        db.text("SELECT clock_events, can_issue FROM snowflake_status"),
        "1|t"
    );
    assert_eq!(server.log().matches("behind earlier IDs").count(), 1);

    server.set_clock(0);
    load.wait_for_more();
    assert!((-2.0..=0.0).contains(&lead(&mut db)));
    load.finish();
}

#[test]
fn max_clock_rollback_gives_the_classic_refusal() {
    let server = Server::builder()
        .fake_clock(0)
        .set("snowid.max_clock_rollback", 0)
        .start();
    let mut db = server.connect();
    let before = db.id();
    server.set_clock(-600);
    db.refuses(NEXT, "55000", "clock has gone back");
    assert!(!db.one::<bool>("SELECT can_issue FROM snowflake_status"));
    db.run("SET snowid.max_clock_rollback = '11min'");
    assert!(db.id() > before);
    db.run("RESET snowid.max_clock_rollback");
    db.refuses(NEXT, "55000", "clock has gone back");
    server.set_clock(0);
    assert!(db.id() > before);
}

#[test]
fn one_call_ten_years_ahead_leaves_no_mark() {
    // The late load has not seen the clock before its leap.
    for (builder, has_issued) in [
        (Server::builder(), true),
        (Server::builder().preload(), false),
        (Server::builder(), false),
    ] {
        let mut server = builder.fake_clock(0).start();
        let mut db = server.connect();
        if has_issued {
            db.id();
        }
        server.set_clock(TEN_YEARS);
        let during = db.id();
        assert!(db.one::<f64>("SELECT leap_seconds FROM snowflake_status") > 3e8);
        server.set_clock(0);
        assert!(lead(&mut db).abs() < 2.0);
        server.restart();
        assert!(lead(&mut server.connect()).abs() < 2.0);
        assert!(server.connect().id() > during);
    }
}

#[test]
fn a_short_leap_is_followed_at_once_and_a_long_one_when_it_is_accepted() {
    let server = Server::builder().fake_clock(0).start();
    let mut db = server.connect();
    db.id();
    server.set_clock(3600);
    assert!(lead(&mut db).abs() < 2.0);
    server.set_clock(TEN_YEARS);
    assert!(lead(&mut db) < -3e8);
    server.connect().run("SELECT snowflake_accept_clock()");
    assert!(lead(&mut db).abs() < 2.0);
}

#[test]
fn the_correction_of_a_slow_clock_is_followed_when_nothing_else_could_be_issued() {
    let before_the_epoch = Server::builder()
        .preload()
        .fake_clock(-4 * TEN_YEARS)
        .start();
    before_the_epoch.set_clock(0);
    assert!(lead(&mut before_the_epoch.connect()).abs() < 2.0);

    let server = Server::builder().preload().fake_clock(-30 * 86_400).start();
    let mut db = server.connect();
    let arrive = "SELECT setval('snowflake_horizon', snowflake_min_id(now() - interval '{}'))";
    server.set_clock(0);
    // This one says nothing for the clock, which might as well be wrong.
    db.run(&arrive.replace("{}", "15 days"));
    db.refuses(NEXT, "55000", "snowflake_horizon");
    db.run(&arrive.replace("{}", "1 hour"));
    assert!(lead(&mut db).abs() < 2.0);
}

#[test]
fn the_manual_s_way_back_from_a_future_clock_works() {
    let mut server = Server::builder().fake_clock(TEN_YEARS).start();
    server.connect().id();
    server.set_clock(0);
    server.restart();
    assert!(lead(&mut server.connect()) > 3e8);

    server.stop();
    std::fs::remove_file(server.data_dir().join("snowid_horizon")).unwrap();
    server.start();
    let mut db = server.connect();
    db.refuses(NEXT, "55000", "snowflake_horizon");
    db.run(&crate::docs::blocks("docs/faults.md", "sql manual")[1]);
    assert!(lead(&mut db).abs() < 2.0);
}

#[test]
fn pauses_of_a_machine_before_a_late_load_are_no_leap() {
    let server = Server::builder().fake_clock(0).start();
    (1..=3).for_each(|pauses| server.set_clock(pauses * 14 * 3600));
    assert!(lead(&mut server.connect()).abs() < 2.0);
}

#[test]
fn a_leap_is_judged_by_the_server_s_setting_whoever_sees_it_first() {
    for builder in [Server::builder(), Server::builder().preload()] {
        let server = builder
            .fake_clock(0)
            .set("snowid.max_clock_leap", "2d")
            .start();
        server.connect().id();
        let [mut narrow, mut wide] = [("narrow", "1min"), ("wide", "100d")].map(|(name, leap)| {
            server.create_database(name).run(&format!(
                "ALTER DATABASE {name} SET snowid.max_clock_leap = '{leap}'"
            ));
            server.connect_with(&format!("dbname={name}"))
        });
        server.set_clock(36 * 3600);
        assert!(lead(&mut narrow).abs() < 2.0);
        narrow.refuses(
            "SELECT snowflake_advance(snowflake_min_id(now() + '1 h'))",
            "55000",
            "max_clock_leap",
        );
        server.set_clock(30 * 86_400);
        assert!(lead(&mut wide) < -86_400.0);
    }
}

#[test]
fn a_clock_that_keeps_stepping_gets_one_line_in_the_log() {
    let server = Server::builder().fake_clock(0).start();
    let mut db = server.connect();
    db.id();
    for step in 1..=30 {
        server.set_clock(-step);
        db.id();
    }
    assert_eq!(db.text("SELECT clock_events FROM snowflake_status"), "30");
    assert_eq!(server.log().matches("behind earlier IDs").count(), 1);
}
