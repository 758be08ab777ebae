//! A registry of either kind, and ways to watch the nodes that lease from it.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::redis::Redis;
use crate::{Builder, Db, Server, wait_for, wait_until};

/// A running registry.
pub enum Registry {
    Postgres(Server),
    Redis(Redis),
}

impl Registry {
    /// Starts a PostgreSQL server that is a registry and nothing else.
    pub fn postgres() -> Self {
        Self::Postgres(
            Server::builder()
                .no_node()
                .set("max_connections", 20)
                .start(),
        )
    }

    /// Starts a Redis server that keeps nothing over a restart.
    pub fn redis() -> Self {
        Self::Redis(Redis::new(""))
    }

    /// Starts a Redis server that keeps all over a restart, and so grants long leases.
    pub fn durable_redis() -> Self {
        Self::Redis(Redis::durable(""))
    }

    /// The value for `snowid.registry`.
    pub fn url(&self) -> String {
        match self {
            Self::Postgres(server) => {
                format!("postgresql://postgres@127.0.0.1:{}/postgres", server.port())
            }
            Self::Redis(redis) => redis.url(),
        }
    }

    /// Begins the description of a server that leases from this registry.
    pub fn node(&self) -> Builder {
        leasing_from(&self.url())
    }

    /// Connects to a PostgreSQL registry.
    #[track_caller]
    pub fn connect(&self) -> Db {
        match self {
            Self::Postgres(server) => server.connect(),
            Self::Redis(_) => panic!("Redis has no SQL"),
        }
    }

    /// Takes every connection that the registry has room for, now or later, until this is dropped.
    pub fn crowd(&self) -> Crowd {
        match self {
            Self::Postgres(server) => {
                let conninfo = server.conninfo("postgres");
                Crowd::gather(move || Db::connect(&conninfo).ok())
            }
            Self::Redis(redis) => {
                redis.run::<()>("CONFIG SET maxclients 20");
                let client = redis::Client::open(redis.url()).unwrap();
                Crowd::gather(move || {
                    let mut connection = client.get_connection().ok()?;
                    let answer = redis::cmd("PING").exec(&mut connection);
                    answer.is_ok().then_some(connection)
                })
            }
        }
    }

    /// Stops the registry. A Redis that is not durable loses its data.
    pub fn stop(&mut self) {
        match self {
            Self::Postgres(server) => server.stop(),
            Self::Redis(redis) => redis.kill(),
        }
    }

    /// Starts the registry again.
    pub fn start(&mut self) {
        match self {
            Self::Postgres(server) => server.start(),
            Self::Redis(redis) => redis.start(),
        }
    }

    /// Sends a signal, such as `SIGSTOP`, to all its processes.
    pub fn signal(&self, name: &str) {
        match self {
            Self::Postgres(server) => server.signal_all(name),
            Self::Redis(redis) => redis.signal(name),
        }
    }
}

/// An application that takes all of a registry's connections.
pub struct Crowd {
    /// Dropping it sends the application away.
    _stay: Sender<()>,
}

impl Crowd {
    /// Returns once a connection has been refused.
    fn gather<T: 'static>(connect: impl Fn() -> Option<T> + Send + 'static) -> Self {
        let ((stay, stays), (refuse, refused)) = (channel(), channel());
        thread::spawn(move || {
            let mut connections = Vec::new();
            while stays.recv_timeout(Duration::from_millis(20)) == Err(RecvTimeoutError::Timeout) {
                connections.extend(std::iter::from_fn(&connect));
                let _ = refuse.send(());
            }
        });
        refused.recv().unwrap();
        Self { _stay: stay }
    }
}

/// Begins the description of a server with that `snowid.registry`, and leases of 3 s.
pub fn leasing_from(address: &str) -> Builder {
    let builder = Server::builder().no_node().preload();
    builder
        .set("snowid.registry", address)
        .set("snowid.lease_ttl", "3s")
}

/// A new ID, or `None` if the server has no lease. Any other error is a failure.
#[track_caller]
pub fn try_id(db: &mut Db) -> Option<i64> {
    match db.query_one("SELECT snowflake_nextval()", &[]) {
        Ok(row) => Some(row.get(0)),
        Err(error) if error.code().is_some_and(|code| code.code() == "55P03") => None,
        Err(error) => panic!("{error:?}"),
    }
}

/// A new ID, as soon as the server has a lease.
#[track_caller]
pub fn leased_id(server: &Server) -> i64 {
    let mut db = server.connect();
    wait_for("a lease", || try_id(&mut db))
}

/// The process of the lease worker, as soon as it runs.
#[track_caller]
pub fn worker_pid(server: &Server) -> i32 {
    const PID: &str = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'snowid lease worker'";
    let mut db = server.connect();
    wait_for("the lease worker", || db.column(PID).pop())
}

/// A client that keeps asking a server for IDs, through every error and restart.
pub struct Asker {
    ids: Arc<Mutex<Vec<i64>>>,
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Asker {
    /// Starts asking.
    pub fn start(server: &Server) -> Self {
        let (ids, stop) = (
            Arc::<Mutex<Vec<i64>>>::default(),
            Arc::<AtomicBool>::default(),
        );
        let (got, stopped, conninfo) = (ids.clone(), stop.clone(), server.conninfo("postgres"));
        let thread = thread::spawn(move || {
            let mut db: Option<Db> = None;
            while !stopped.load(SeqCst) {
                let batch = "SELECT snowflake_nextval() FROM generate_series(1, 20)";
                match db.as_mut().map(|db| db.query(batch, &[])) {
                    Some(Ok(rows)) => got
                        .lock()
                        .unwrap()
                        .extend(rows.iter().map(|row| row.get::<_, i64>(0))),
                    _ => db = Db::connect(&conninfo).ok(),
                }
                thread::sleep(Duration::from_millis(5));
            }
        });
        Self {
            ids,
            stop,
            thread: Some(thread),
        }
    }

    /// The IDs so far, in the order in which they came.
    pub fn ids(&self) -> Vec<i64> {
        self.ids.lock().unwrap().clone()
    }

    /// Returns once more IDs have come than can have been on their way.
    #[track_caller]
    pub fn wait_for_more(&self) {
        let count = || self.ids.lock().unwrap().len();
        let goal = count() + 200;
        wait_until("more IDs", || count() >= goal);
    }

    /// Stops, and returns all the IDs.
    pub fn finish(mut self) -> Vec<i64> {
        self.stop.store(true, SeqCst);
        self.thread.take().unwrap().join().unwrap();
        self.ids()
    }
}

impl Drop for Asker {
    fn drop(&mut self) {
        self.stop.store(true, SeqCst);
    }
}
