//! ID time that is days ahead of a true clock.

use std::time::UNIX_EPOCH;

use harness::Server;
use harness::registry::{Registry, leased_id};

use super::{NEXTVAL, node, tick, wait_for_problem};

for_both_registries! {
    an_accepted_advance_of_three_days_is_leased_and_stays_with_one_number,
    a_predecessor_s_floor_40_hours_ahead_can_be_accepted,
}

const HOUR: i64 = 3_600_000;

/// A PostgreSQL registry grants so far ahead only once its superuser has said so.
fn allow_days_ahead(registry: &Registry) {
    if let Registry::Postgres(server) = registry {
        server.reconfigure("snowid.max_clock_leap", "9d");
    }
}

#[test]
fn a_role_that_may_lease_cannot_get_a_ceiling_years_ahead() {
    let server = Server::builder().start();
    server
        .connect()
        .run("CREATE ROLE app LOGIN; GRANT EXECUTE ON FUNCTION snowflake_lease_acquire TO app");
    let acquire = "SELECT snowflake_lease_acquire('shop', 'a token of the app', 'default', now() + '49 years')";
    for setting in ["snowid_lease.clock = 0", "snowid.max_clock_leap = '18250d'"] {
        let mut app = server.connect_with("user=app");
        app.run(&format!("SET {setting}"));
        app.refuses(acquire, "22008", "so far ahead");
    }
}

fn an_accepted_advance_of_three_days_is_leased_and_stays_with_one_number(registry: Registry) {
    allow_days_ahead(&registry);
    let mut server = registry.node().start();
    let first = leased_id(&server);
    let floor = first + ((72 * HOUR) << 22);
    let (mut db, advance) = (
        server.connect(),
        format!("SELECT snowflake_advance({floor})"),
    );
    let refusal = db.refuses(&advance, "55000", "the given ID");
    assert!(refusal.hint().unwrap().contains("snowflake_accept_clock"));
    db.run("SELECT snowflake_accept_clock()");
    db.run(&advance);
    let ahead = leased_id(&server);
    assert!(ahead > floor);

    // Another number would be three days ahead too, for whoever had it next.
    server.restart();
    let next = leased_id(&server);
    assert!(next > ahead && node(next) == node(first));
    server.stop();
    let other = leased_id(&registry.node().start());
    assert!(tick(other) - tick(first) < HOUR);
}

fn a_predecessor_s_floor_40_hours_ahead_can_be_accepted(registry: Registry) {
    allow_days_ahead(&registry);
    // A holder whose clock was 20 hours fast had a lease of 20 hours, and died.
    let mut predecessor = registry.node().node(7).start();
    let first = leased_id(&predecessor);
    predecessor.stop();
    let ceiling = UNIX_EPOCH.elapsed().unwrap().as_secs() + 40 * 3600;
    match &registry {
        Registry::Postgres(server) => server.connect().run(
            "SELECT snowflake_lease_acquire('default', 'a holder that died', 'default', now() + '20 h', '20 h', 7, 7);
             UPDATE snowflake_lease_t SET expires_at = now() WHERE is_latest",
        ),
        Registry::Redis(redis) => redis.run(&format!(
            r#"HSET snowid:{{default}} 7 {{"token":"x","holder":"dead","floor":"0","ceiling":"{ceiling}000000","acquired_at":"0","expires_at":"1"}}"#
        )),
    }

    let mut server = registry.node().node(7).start();
    wait_for_problem(&server, "the node number's last holder");
    let mut db = server.connect();
    db.run("SELECT snowflake_accept_clock()");
    let id = leased_id(&server);
    assert!(tick(id) - tick(first) > 40 * HOUR - 2000);
    db.wait_until(&format!(
        "SELECT lease_ceiling > snowflake_timestamp({id}) + '3.2 s' FROM snowflake_status, ({NEXTVAL}) id"
    ));
    server.restart();
    assert!(leased_id(&server) > id);
}
