//! A Redis server or Sentinel that a test starts and stops.
//!
//! `SNOWID_REDIS_SERVER` names another program than `redis-server`, such as `valkey-server`.

use std::fs::{self, File};
use std::net::TcpStream;
use std::path::Path;
use std::process::Child;

use redis::{Connection, FromRedisValue};
use tempfile::TempDir;

use crate::{Port, as_server_user, output, scratch_dir, signal, wait_until};

/// A server on a loopback port, which saves nothing unless told to. Dropping it kills it.
pub struct Redis {
    process: Option<Child>,
    is_sentinel: bool,
    port: Port,
    dir: TempDir,
}

impl Redis {
    /// Starts a server with more lines of configuration.
    pub fn new(config: &str) -> Self {
        Self::launch(&format!("save \"\"\n{config}"), false)
    }

    /// Starts a server that syncs each write to its disk, with more lines of configuration.
    pub fn durable(config: &str) -> Self {
        Self::new(&format!("appendonly yes\nappendfsync always\n{config}"))
    }

    /// Starts a Sentinel that monitors `primary` as `ids`, and decides alone.
    pub fn sentinel(primary: &Self, config: &str) -> Self {
        let monitor = format!("sentinel monitor ids 127.0.0.1 {} 1", primary.port());
        Self::launch(&format!("{monitor}\n{config}"), true)
    }

    fn launch(config: &str, is_sentinel: bool) -> Self {
        let mut redis = Self {
            process: None,
            is_sentinel,
            port: Port::claim(),
            dir: scratch_dir(),
        };
        let draft = redis.dir().join("draft.conf");
        fs::write(
            &draft,
            format!("bind 127.0.0.1\nport {}\n{config}\n", redis.port()),
        )
        .unwrap();
        // A Sentinel rewrites its file, so the server's user has to own it.
        output(
            as_server_user("cp")
                .arg(draft)
                .arg(redis.dir().join("redis.conf")),
        );
        redis.start();
        redis
    }

    /// The TCP port.
    pub fn port(&self) -> u16 {
        self.port.number
    }

    /// The server's working directory.
    pub fn dir(&self) -> &Path {
        self.dir.path()
    }

    /// The URI of the server.
    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port())
    }

    /// Starts the server, and returns when it takes connections.
    pub fn start(&mut self) {
        let program = std::env::var_os("SNOWID_REDIS_SERVER").unwrap_or("redis-server".into());
        let log = self.dir().join("log");
        let mut command = as_server_user(program);
        command
            .current_dir(self.dir())
            .arg(self.dir().join("redis.conf"));
        command.args(self.is_sentinel.then_some("--sentinel"));
        let process = self
            .process
            .insert(command.stdout(File::create(&log).unwrap()).spawn().unwrap());
        wait_until("Redis to start", || {
            assert!(
                process.try_wait().unwrap().is_none(),
                "{:?}",
                fs::read_to_string(&log)
            );
            TcpStream::connect(("127.0.0.1", self.port.number)).is_ok()
        });
    }

    /// Kills the server. It starts again empty, or from the last `SAVE`.
    pub fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    /// Sends a signal, such as `SIGSTOP`.
    pub fn signal(&self, name: &str) {
        signal(
            self.process.as_ref().expect("a running server").id() as i32,
            name,
        );
    }

    /// Connects as the default user.
    pub fn connect(&self) -> Connection {
        redis::Client::open(self.url())
            .unwrap()
            .get_connection()
            .unwrap()
    }

    /// Runs a command whose words are separated by spaces.
    #[track_caller]
    pub fn run<T: FromRedisValue>(&self, command: &str) -> T {
        let words = Vec::from_iter(command.split(' '));
        redis::Cmd::new()
            .arg(words)
            .query(&mut self.connect())
            .unwrap()
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        self.kill();
    }
}
