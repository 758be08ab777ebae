//! Two nodes that lease the only two numbers there are, so that each keeps inheriting the other's.

use std::time::Duration;

use fastrand::Rng;
use harness::registry::{Registry, worker_pid};
use harness::{signal, wait_for, wait_until};

use crate::arena::Arena;
use crate::faults::{LOCAL, LOSSES};
use crate::node::Node;

/// With so few workers, two holders of one number in one tick would all but surely repeat an ID.
const LAYOUT: &str = "epoch=1609944039799 node=1 worker=1 sequence=10";

type Fault = (&'static str, fn(&mut Leased));

/// Each befalls the registry or the first node.
const FAULTS: [Fault; 7] = [
    ("registry restart", Leased::restart_registry),
    ("registry outage", Leased::outlast_the_leases),
    ("registry hang", Leased::hang_registry),
    ("full registry", Leased::crowd_registry),
    ("frozen node", Leased::freeze),
    ("terminated workers", Leased::terminate_workers),
    ("lost lease", |arena| match arena.registry {
        Registry::Postgres(_) => arena.cancel_commits(),
        Registry::Redis(_) => arena.forget_a_holder(),
    }),
];

struct Leased {
    nodes: Vec<Node>,
    registry: Registry,
}

/// Two nodes that lease from `registry`. Redis comes back empty from every stop.
pub fn leased(registry: Registry) -> Box<dyn Arena> {
    let node = |_| Node::start(registry.node().set("snowid.layout", LAYOUT), true);
    let nodes = (0..2).map(node).collect();
    Box::new(Leased { nodes, registry })
}

impl Arena for Leased {
    fn nodes(&mut self) -> &mut Vec<Node> {
        &mut self.nodes
    }

    fn kinds(&self) -> usize {
        LOCAL.len() + LOSSES.len() + FAULTS.len()
    }

    fn strike(&mut self, kind: usize, random: &mut Rng) -> &'static str {
        random.shuffle(&mut self.nodes);
        if let Some((name, cause)) = LOCAL.iter().chain(&LOSSES).nth(kind) {
            cause(&mut self.nodes[0], random);
            name
        } else {
            let (name, cause) = FAULTS[kind - LOCAL.len() - LOSSES.len()];
            cause(self);
            name
        }
    }
}

impl Leased {
    fn restart_registry(&mut self) {
        self.registry.stop();
        self.start_registry();
    }

    fn outlast_the_leases(&mut self) {
        self.registry.stop();
        self.wait_for_the_leases_to_end();
        self.start_registry();
    }

    fn hang_registry(&mut self) {
        self.registry.signal("SIGSTOP");
        self.wait_for_the_leases_to_end();
        self.registry.signal("SIGCONT");
    }

    /// Each node's ceiling must get further than one lease can take it.
    fn crowd_registry(&mut self) {
        // A worker that has just started has had no connection to keep.
        self.wait_for_renewals(1);
        let _crowd = self.registry.crowd();
        self.wait_for_renewals(3);
    }

    fn wait_for_renewals(&self, count: usize) {
        const CEILING: &str = "SELECT lease_ceiling FROM snowflake_status";
        for node in &self.nodes {
            let mut db = node.server.connect();
            for _ in 0..count {
                let before = db.text(CEILING);
                wait_until("a renewal", || db.text(CEILING) != before);
            }
        }
    }

    /// The registry loses its synchronous standby, and someone cancels the commits that wait for it.
    /// Then that standby takes over, and gives the first node's number to the second.
    fn cancel_commits(&mut self) {
        let Registry::Postgres(primary) = &self.registry else {
            unreachable!()
        };
        let mut standby = primary.standby();
        standby.start();
        primary.reconfigure("synchronous_standby_names", "*");
        let mut admin = primary.connect();
        admin.wait_until("SELECT bool_or(sync_state = 'sync') FROM pg_stat_replication");
        self.align_first_clock();
        let number = number(&self.nodes[0]);
        standby.stop();
        for _ in 0..250 {
            admin.run("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'; SELECT pg_sleep(0.02)");
        }
        self.nodes[0].server.signal_all("SIGSTOP");
        self.registry.stop();
        standby.start();
        standby.promote();
        self.registry = Registry::Postgres(standby);
        let url = self.registry.url();
        self.nodes[0].server.write_setting("snowid.registry", &url);
        signal(self.nodes[0].server.pid(), "SIGHUP");
        self.nodes[1].server.write_setting("snowid.registry", url);
        self.take_over(number);
    }

    /// Redis restarts empty while the first node cannot reach it, and the second takes its number.
    /// Both ask for long leases and have one time, so they would use the very same ticks.
    fn forget_a_holder(&mut self) {
        self.align_first_clock();
        let [cut_off, other] = &mut self.nodes[..] else {
            unreachable!()
        };
        other.set_clock(cut_off.clock);
        self.set_lease_ttl("10min");
        self.wait_for_renewals(1);
        let [cut_off, other] = &self.nodes[..] else {
            unreachable!()
        };
        let (taken, worker) = (number(cut_off), worker_pid(&cut_off.server));
        signal(worker, "SIGSTOP");
        self.registry.stop();
        self.registry.start();
        other.server.reconfigure("snowid.node_id", taken);
        wait_until("the number to pass", || number(other) == taken);
        other.wait_for_progress();
        signal(worker, "SIGCONT");
        wait_until("the other number", || number(cut_off) != taken);
        other.server.reconfigure("snowid.node_id", "");
        self.set_lease_ttl("3s");
    }

    fn set_lease_ttl(&self, ttl: &str) {
        for node in &self.nodes {
            node.server.reconfigure("snowid.lease_ttl", ttl);
        }
    }

    fn freeze(&mut self) {
        self.align_first_clock();
        std::thread::sleep(Duration::from_secs(3));
        let number = number(&self.nodes[0]);
        self.nodes[0].server.signal_all("SIGSTOP");
        self.take_over(number);
    }

    /// Puts the first node's clock beyond both nodes' IDs, so that its ID time is its clock's.
    fn align_first_clock(&mut self) {
        let latest = self.nodes.iter().map(id_clock).max().unwrap();
        self.nodes[0].set_clock(latest + 5);
    }

    /// The second node takes the first one's number while that is frozen, and keeps it.
    ///
    /// Its clock is a little more than a lease behind, so it arrives in ticks that were just used.
    fn take_over(&mut self, number: i32) {
        let [frozen, other] = &mut self.nodes[..] else {
            unreachable!()
        };
        other.set_clock(frozen.clock - 5);
        other.server.reconfigure("snowid.node_id", number);
        wait_until("the number to pass", || self::number(other) == number);
        other.wait_for_progress();
        frozen.server.signal_all("SIGCONT");
        wait_until("the other number", || self::number(frozen) != number);
        other.server.reconfigure("snowid.node_id", "");
        wait_until("both to settle", || self::number(other) == number);
    }

    /// Both numbers are free for a moment, and the nodes may swap them.
    fn terminate_workers(&mut self) {
        for node in &self.nodes {
            let worker = worker_pid(&node.server);
            (node.server.connect()).run(&format!("SELECT pg_terminate_backend({worker}, 60000)"));
        }
    }

    fn wait_for_the_leases_to_end(&self) {
        for node in &self.nodes {
            (node.server.connect()).wait_until("SELECT NOT can_issue FROM snowflake_status");
        }
    }

    /// Nothing is promised to a node that dies before an empty Redis has heard of its lease.
    fn start_registry(&mut self) {
        self.registry.start();
        if let Registry::Redis(redis) = &self.registry {
            let is_known = |number| redis.run(&format!("HEXISTS snowid:{{default}} {number}"));
            wait_until("the leases to be recorded", || (0..2).all(is_known));
        }
    }
}

/// The number that the node issues under, as soon as it can.
fn number(node: &Node) -> i32 {
    let mut db = node.server.connect();
    wait_for("a lease", || {
        db.column("SELECT node FROM snowflake_status WHERE can_issue")
            .pop()
    })
}

/// How many seconds the node's ID time is from the true time.
fn id_clock(node: &Node) -> i64 {
    let lead = "SELECT ceil(lead_seconds)::int8 FROM snowflake_status";
    node.clock + node.server.connect().one::<i64>(lead)
}
