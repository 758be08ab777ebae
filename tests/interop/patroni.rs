//! Two members under Patroni, with etcd as their store.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use harness::{Db, Port, as_server_user, scratch_dir, tool, wait_for};
use tempfile::TempDir;

use crate::programs::{Daemon, installed_in, source};
use crate::{orders, recipe};

fn address(port: &Port) -> String {
    format!("127.0.0.1:{}", port.number)
}

/// etcd, and the copy of Patroni that the members run.
struct Cluster {
    _etcd: Daemon,
    client_port: Port,
    _peer_port: Port,
    virtualenv: PathBuf,
    dir: TempDir,
}

impl Cluster {
    fn start() -> Self {
        let (dir, client_port, peer_port) = (scratch_dir(), Port::claim(), Port::claim());
        let (client, peer) = (address(&client_port), address(&peer_port));
        let mut etcd = as_server_user(installed_in(dir.path(), "etcd"));
        etcd.current_dir(&dir).args([
            format!("--listen-client-urls=http://{client}"),
            format!("--advertise-client-urls=http://{client}"),
            format!("--listen-peer-urls=http://{peer}"),
            format!("--initial-advertise-peer-urls=http://{peer}"),
            format!("--initial-cluster=default=http://{peer}"),
        ]);
        Self {
            _etcd: Daemon::start(&mut etcd, dir.path().join("etcd.log")),
            client_port,
            _peer_port: peer_port,
            virtualenv: installed_in(dir.path(), "clients"),
            dir,
        }
    }

    /// One of Patroni's programs.
    fn program(&self, name: &str) -> Command {
        let mut command = as_server_user(self.virtualenv.join("bin/python"));
        command.arg(self.virtualenv.join("bin").join(name));
        command.env("PATRONI_ETCD3_HOST", address(&self.client_port));
        command.env("HOME", self.dir.path());
        command
    }

    /// Makes `member` the leader. Patroni refuses until it has seen it healthy.
    fn switch_over_to(&self, member: &Member) -> Db {
        let mut command = self.program("patronictl");
        command.args(["switchover", "shop", "--force", "--candidate", &member.name]);
        wait_for("the switchover", || {
            command.output().unwrap();
            member.as_primary()
        })
    }
}

/// A Patroni and its PostgreSQL.
struct Member {
    name: String,
    patroni: Option<Daemon>,
    port: Port,
    api_port: Port,
    dir: TempDir,
}

impl Member {
    fn new(name: &str, node: i32) -> Self {
        let [own] = recipe::page("docs/patroni.md");
        let own = own.replace("node_id: 1", &format!("node_id: {node}"));
        let common = fs::read_to_string(source("patroni.yml")).unwrap();
        let dir = scratch_dir();
        fs::write(dir.path().join("patroni.yml"), common + &own).unwrap();
        Self {
            name: name.into(),
            patroni: None,
            port: Port::claim(),
            api_port: Port::claim(),
            dir,
        }
    }

    fn file(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    fn start(&mut self, cluster: &Cluster) {
        let mut command = cluster.program("patroni");
        for (part, port) in [("POSTGRESQL", &self.port), ("RESTAPI", &self.api_port)] {
            command.env(format!("PATRONI_{part}_LISTEN"), address(port));
            command.env(format!("PATRONI_{part}_CONNECT_ADDRESS"), address(port));
        }
        let postgres = tool("postgres");
        let programs = Path::new(postgres.get_program()).parent().unwrap();
        command
            .env("PATRONI_NAME", &self.name)
            .env("PATRONI_POSTGRESQL_BIN_DIR", programs)
            .env("PATRONI_POSTGRESQL_DATA_DIR", self.file("data"))
            .env("PATRONI_POSTGRESQL_PGPASS", self.file("pgpass"))
            .env("PATRONI_SUPERUSER_USERNAME", "postgres")
            .env("PATRONI_REPLICATION_USERNAME", "replicator")
            .arg(self.file("patroni.yml"));
        self.patroni = Some(Daemon::start(&mut command, self.file("patroni.log")));
    }

    /// Ends both at once, so that Patroni cannot hand over.
    fn crash(&mut self) {
        self.patroni = None;
        let mut stop = tool("pg_ctl");
        stop.args(["stop", "--mode=immediate", "--pgdata"]);
        let _ = stop.arg(self.file("data")).output();
    }

    fn connect(&self) -> Option<Db> {
        let port = self.port.number;
        Db::connect(&format!("host=127.0.0.1 port={port} user=postgres")).ok()
    }

    /// A connection, if the query gives true. The server may be down, or not have the table yet.
    fn finds(&self, condition: &str) -> Option<Db> {
        let mut db = self.connect()?;
        let holds: bool = db.query_one(condition, &[]).ok()?.get(0);
        holds.then_some(db)
    }

    fn as_primary(&self) -> Option<Db> {
        self.finds("SELECT NOT pg_is_in_recovery()")
    }

    fn wait_for_rows(&self, count: usize) -> Db {
        let condition = format!("SELECT pg_is_in_recovery() AND count(*) = {count} FROM orders");
        wait_for("the standby's rows", || self.finds(&condition))
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        self.crash();
    }
}

#[test]
fn members_with_a_number_each_fail_over_and_switch_back() {
    fail_over_and_switch_back(2);
}

#[test]
fn members_with_one_number_fail_over_and_switch_back_with_no_refused_insert() {
    fail_over_and_switch_back(1);
}

/// The first member is node 1. Every insert must succeed at the first try.
fn fail_over_and_switch_back(second_node: i32) {
    let cluster = Cluster::start();
    let (mut first, mut second) = (Member::new("first", 1), Member::new("second", second_node));
    first.start(&cluster);
    let mut db = wait_for("a leader", || first.as_primary());
    second.start(&cluster);
    db.run("CREATE EXTENSION snowid");
    orders::create_table(&mut db);
    // The base backup must be over, or it would bring the leader's horizon file along.
    second.wait_for_rows(0);
    // As if the leader's clock were fast, so that time alone does not put its successor above it.
    db.run("SELECT snowflake_advance(snowflake_min_id(now() + interval '1 hour'))");
    let before = orders::place(&mut db);
    let mut standby = second.wait_for_rows(orders::COUNT);
    standby.refuses("SELECT snowflake_nextval()", "25006", "standby");

    first.crash();
    let mut db = wait_for("the failover", || second.as_primary());
    let between = orders::place(&mut db);
    orders::assert_stored(
        &mut db,
        second_node,
        &match second_node {
            1 => format!("{before}\n{between}"),
            _ => between.clone(),
        },
    );
    orders::assert_rose(&before, &between);

    first.start(&cluster);
    first.wait_for_rows(2 * orders::COUNT);
    let mut db = cluster.switch_over_to(&first);
    let after = orders::place(&mut db);
    orders::assert_stored(
        &mut db,
        1,
        &match second_node {
            1 => format!("{before}\n{between}\n{after}"),
            _ => format!("{before}\n{after}"),
        },
    );
    orders::assert_rose(&between, &after);
    let mut standby = second.wait_for_rows(3 * orders::COUNT);
    let shares = standby.one::<bool>("SELECT shares_number FROM snowflake_status");
    assert_eq!(shares, second_node == 1);
}
