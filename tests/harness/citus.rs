//! A Citus cluster on loopback. The PostgreSQL under test must have Citus installed.

use crate::{Builder, Db, Server};

/// A coordinator and its workers.
pub struct Citus {
    /// The coordinator comes first.
    pub nodes: Vec<Server>,
}

impl Citus {
    /// Whether the PostgreSQL under test has Citus.
    pub fn is_available() -> bool {
        let server = Server::builder().bare().start();
        (server.connect())
            .one("SELECT count(*) = 1 FROM pg_available_extensions WHERE name = 'citus'")
    }

    /// A coordinator and two workers, with Citus in the database `postgres`, and no snowid. Each is
    /// made from what `describe` gives for its place.
    pub fn start(describe: impl Fn(usize) -> Builder) -> Self {
        let mut cluster = Self {
            nodes: vec![Self::node(describe(0))],
        };
        let host = format!(
            "SELECT citus_set_coordinator_host('127.0.0.1', {})",
            cluster.nodes[0].port()
        );
        cluster.connect().run(&host);
        (1..3).for_each(|place| cluster.add(describe(place)));
        cluster
    }

    fn node(builder: Builder) -> Server {
        let server = (builder.bare())
            .set("shared_preload_libraries", "citus")
            .set("wal_level", "logical")
            .set("citus.enable_statistics_collection", "off")
            .set("citus.shard_count", 6)
            .set("citus.local_hostname", "127.0.0.1")
            .start();
        server.connect().run("CREATE EXTENSION citus");
        server
    }

    /// Starts a worker, and has the coordinator add it.
    pub fn add(&mut self, builder: Builder) {
        let worker = Self::node(builder);
        let add = format!("SELECT citus_add_node('127.0.0.1', {})", worker.port());
        self.connect().run(&add);
        self.nodes.push(worker);
    }

    /// Connects to the coordinator.
    pub fn connect(&self) -> Db {
        self.nodes[0].connect()
    }
}
