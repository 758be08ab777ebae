//! What can befall one node.

use fastrand::Rng;
use harness::{Server, signal};

use crate::arena::Arena;
use crate::node::Node;

/// A fault's name, and its cause.
pub type Fault = (&'static str, fn(&mut Node, &mut Rng));

/// The faults that leave a node with the same data directory.
pub const LOCAL: [Fault; 7] = [
    ("clock step", step_clock),
    ("clock leap", leap_clock),
    ("cancel", |node, _| {
        signal_clients(node, "pg_cancel_backend")
    }),
    ("terminate", |node, _| {
        signal_clients(node, "pg_terminate_backend")
    }),
    ("kill backend", kill_backend),
    ("kill postmaster", |node, random| {
        restart(node, random, Server::crash)
    }),
    ("restart", |node, random| {
        restart(node, random, Server::stop)
    }),
];

/// The faults that lose some of what a node has written.
pub const LOSSES: [Fault; 2] = [
    ("power cut", |node, random| {
        restart(node, random, Server::cut_power)
    }),
    ("recovery to a point", recover),
];

struct Fixed(Vec<Node>);

/// One node with a fixed number.
pub fn fixed(preload: bool) -> Box<dyn Arena> {
    let builder = Server::builder();
    let builder = if preload { builder.preload() } else { builder };
    Box::new(Fixed(vec![Node::start(builder, false)]))
}

impl Arena for Fixed {
    fn nodes(&mut self) -> &mut Vec<Node> {
        &mut self.0
    }

    fn kinds(&self) -> usize {
        LOCAL.len() + LOSSES.len() + 2
    }

    fn strike(&mut self, kind: usize, random: &mut Rng) -> &'static str {
        let copies: [Fault; 2] = [("promotion", promote), ("clone", clone)];
        let mut faults = LOCAL.iter().chain(&LOSSES).chain(&copies);
        let (name, cause) = *faults.nth(kind).unwrap();
        cause(&mut self.0[0], random);
        name
    }
}

/// Mostly a few seconds back, into ticks that were just used, where a repeat is likeliest.
fn stepped(clock: i64, random: &mut Rng) -> i64 {
    match random.u32(..4) {
        0 => random.i64(-3600..=3600),
        _ => clock - random.i64(1..=3),
    }
}

/// Steps the clock, mostly back.
pub fn step_clock(node: &mut Node, random: &mut Rng) {
    node.set_clock(stepped(node.clock, random));
}

fn leap_clock(node: &mut Node, _: &mut Rng) {
    let before = node.clock;
    node.set_clock(10 * 365 * 86_400);
    node.wait_for_progress();
    node.set_clock(before);
}

const CLIENTS: &str =
    "FROM pg_stat_activity WHERE datname IN ('one', 'two') AND backend_type = 'client backend'";

fn signal_clients(node: &mut Node, function: &str) {
    let mut db = node.server.connect();
    for _ in 0..20 {
        db.run(&format!(
            "SELECT {function}(pid), pg_sleep(0.001) {CLIENTS}"
        ));
    }
}

fn kill_backend(node: &mut Node, random: &mut Rng) {
    step_clock(node, random);
    let mut witness = node.server.connect();
    // A backend can leave by itself just before the signal, and then nothing has crashed.
    while let Ok(rows) = witness.query(&format!("SELECT pid {CLIENTS} LIMIT 1"), &[]) {
        rows.iter().for_each(|row| signal(row.get(0), "SIGKILL"));
        let _ = witness.batch_execute("SELECT pg_sleep(0.5)");
    }
    node.server.wait_for_connections();
}

fn restart(node: &mut Node, random: &mut Rng, stop: fn(&mut Server)) {
    stop(&mut node.server);
    step_clock(node, random);
    node.server.start();
}

/// The base backup is taken under load. The primary stops cleanly, so all its WAL arrives.
pub fn promote(node: &mut Node, random: &mut Rng) {
    let mut standby = node.server.standby();
    let clock = stepped(node.clock, random);
    standby.set_clock(clock);
    standby.start();
    node.wait_for_progress();
    let mut primary = node.server.connect();
    primary.wait_until("SELECT bool_or(state = 'streaming') FROM pg_stat_replication");
    node.server.stop();
    standby.promote();
    node.fail_over_to(standby);
    node.clock = clock;
}

/// A base backup is taken under load, and starts beside its source. It may restart, and is then cured.
fn clone(node: &mut Node, random: &mut Rng) {
    let mut copy = node.server.base_backup();
    copy.set_clock(stepped(node.clock, random));
    copy.start();
    if random.bool() {
        copy.crash();
        copy.start();
    }
    node.expect_no_twin(&copy);
    let cure = "SELECT snowflake_configure(node => 2); SELECT snowflake_node(snowflake_nextval())";
    assert_eq!(copy.connect().text(cure), "\n2");
}

/// A clock that was fast is corrected after the base backup, and the history after the point is lost.
fn recover(node: &mut Node, random: &mut Rng) {
    let mut backup = node.server.base_backup();
    node.set_clock(node.clock - random.i64(10..=60));
    node.wait_for_progress();
    if node.is_leased() {
        node.write_off();
    }
    let mut db = node.server.connect_with("dbname=one");
    db.run("SELECT pg_create_restore_point('point')");
    let bound: i64 = db.one("SELECT last_value FROM snowflake_horizon");
    db.wait_until(&format!("SELECT max(id) > {bound} FROM keys"));
    // Only a lease makes up for what the lost history did to its time.
    if node.is_leased() {
        db.run("SELECT snowflake_advance(snowflake_min_id(snowflake_timestamp(max(id)) + '1 s')) FROM keys");
        step_clock(node, random);
    }
    node.wait_for_progress();
    random.choice([Server::stop, Server::crash]).unwrap()(&mut node.server);
    backup.set_clock(node.clock);
    backup.recover_to(&node.server, "point");
    if !node.is_leased() {
        node.expect_no_twin(&backup);
        (backup.connect()).run("SELECT snowflake_configure(take_over => true)");
    }
    node.fail_over_to(backup);
}
