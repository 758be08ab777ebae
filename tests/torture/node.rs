//! A server, and the clients and pollers that keep two of its databases busy.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use harness::{Builder, Server, wait_until};

use crate::board::Board;
use crate::check::Record;
use crate::client::{self, Sighting};
use crate::poller;

const DATABASES: [&str; 2] = ["one", "two"];

/// One node, through all its restarts, promotions and recoveries.
pub struct Node {
    pub server: Server,
    /// How many seconds its clock is off.
    pub clock: i64,
    board: Arc<Board>,
    clients: Vec<Thread<Vec<Vec<Sighting>>>>,
    pollers: Vec<Thread<()>>,
    record: Record,
}

/// A client or a poller, and how often it has succeeded.
struct Thread<T> {
    successes: Arc<AtomicU64>,
    handle: JoinHandle<T>,
}

/// Starts `count` threads, for each database in turn.
fn spawn<T: Send + 'static>(
    board: &Arc<Board>,
    databases: &[&'static str],
    count: u64,
    work: fn(&Board, &'static str, &AtomicU64, u64) -> T,
) -> Vec<Thread<T>> {
    let start = |(&database, seed)| {
        let (board, successes) = (board.clone(), Arc::new(AtomicU64::new(0)));
        let counter = successes.clone();
        let handle = thread::spawn(move || work(&board, database, &counter, seed));
        Thread { successes, handle }
    };
    databases.iter().cycle().zip(0..count).map(start).collect()
}

impl Node {
    /// Starts the server, and two clients and a poller for each database.
    pub fn start(builder: Builder, is_leased: bool) -> Self {
        let builder = builder.set("max_prepared_transactions", 4);
        let server = builder.fake_clock(0).watched_disk().start();
        for name in DATABASES {
            let mut db = server.create_database(name);
            db.run(client::TABLE);
            db.run(poller::TABLE);
        }
        let board = Board {
            is_leased,
            ..Board::default()
        };
        let mut node = Self::with_clients(server, &DATABASES, board);
        node.pollers = spawn(&node.board, &DATABASES, 2, poller::work);
        node.wait_for_progress();
        node
    }

    /// Starts four clients, spread over databases that have the table `keys`.
    pub fn with_clients(server: Server, databases: &[&'static str], board: Board) -> Self {
        let address = (server.conninfo("postgres"), 0).into();
        let board = Arc::new(Board { address, ..board });
        let node = Self {
            server,
            clock: 0,
            clients: spawn(&board, databases, 4, client::work),
            pollers: Vec::new(),
            record: Record {
                is_leased: board.is_leased,
                ..Record::default()
            },
            board,
        };
        node.wait_for_progress();
        node
    }

    /// Whether its number comes from a registry.
    pub fn is_leased(&self) -> bool {
        self.board.is_leased
    }

    /// Puts the clock `seconds` from the true time.
    pub fn set_clock(&mut self, seconds: i64) {
        self.clock = seconds;
        self.server.set_clock(seconds);
    }

    /// Notes that no later server need issue above the IDs that this one returns from now on.
    pub fn write_off(&mut self) {
        let life = self.board.address.lock().unwrap().1;
        self.record.written_off.insert(life, Instant::now());
    }

    /// Notes each ID that a copy of this node issues before it is cured.
    pub fn expect_no_twin(&mut self, copy: &Server) {
        for name in DATABASES {
            let mut db = copy.connect_with(&format!("dbname={name}"));
            let issued = db.query_one("SELECT snowflake_nextval()", &[]);
            self.record
                .twins
                .extend(issued.map(|row| row.get::<_, i64>(0)));
        }
    }

    /// Sends the clients to a promoted standby or a recovered backup.
    pub fn fail_over_to(&mut self, server: Server) {
        let mut address = self.board.address.lock().unwrap();
        *address = (server.conninfo("postgres"), address.1 + 1);
        self.server = server;
    }

    /// How many IDs the clients have seen.
    pub fn ids_seen(&self) -> u64 {
        self.board.ids_seen.load(SeqCst)
    }

    /// Returns once each client and poller has succeeded with statements that began after this call.
    pub fn wait_for_progress(&self) {
        let clients = (self.clients.iter()).map(|it| ("the clients to get IDs", &it.successes));
        let pollers = (self.pollers.iter()).map(|it| ("the pollers to get rows", &it.successes));
        let all = clients.chain(pollers);
        let goals = Vec::from_iter(all.map(|(what, count)| (what, count, count.load(SeqCst) + 3)));
        for (what, count, goal) in goals {
            wait_until(what, || count.load(SeqCst) >= goal);
        }
    }

    /// Stops the clients and pollers, and gathers what they saw.
    pub fn finish(&mut self) -> Record {
        self.board.stop.store(true, SeqCst);
        let mut record = std::mem::take(&mut self.record);
        for client in self.clients.drain(..) {
            record.connections.extend(client.handle.join().unwrap());
        }
        for (poller, name) in self.pollers.drain(..).zip(DATABASES) {
            poller.handle.join().unwrap();
            let mut db = self.server.connect_with(&format!("dbname={name}"));
            let (rows, mispolled) = poller::finish(&mut db);
            record.polled += rows;
            record.mispolled.extend(mispolled);
        }
        record.unexplained = self.board.unexplained.lock().unwrap().clone();
        record
    }
}
