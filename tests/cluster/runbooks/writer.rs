//! An application that keeps changing a shop, and remembers what it committed.
//!
//! It is the worst client that a cutover can have: it never reconnects, and offers each change to
//! every server that it knows, the oldest first, until one takes it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use harness::{Db, Server, wait_until};
use postgres::error::SqlState;

use super::shop::{Contents, Order};

#[derive(Default)]
struct Counts {
    /// By the server's place in the order in which they were added.
    commits: [AtomicUsize; 2],
    /// Changes that no server took.
    refusals: AtomicUsize,
}

pub struct Writer {
    servers: Sender<Db>,
    counts: Arc<Counts>,
    thread: JoinHandle<Contents>,
}

impl Writer {
    /// Starts to change the rows that `server` has. The names of new rows start with `region`.
    pub fn start(server: &Server, region: &'static str) -> Self {
        let (servers, added) = channel();
        let counts = Arc::<Counts>::default();
        let application = Application {
            servers: vec![server.connect_with("user=app")],
            committed: Contents::of(&[server]),
            counts: counts.clone(),
            random: fastrand::Rng::with_seed(1),
        };
        let thread = thread::spawn(move || application.run(region, &added));
        let writer = Self {
            servers,
            counts,
            thread,
        };
        writer.wait_for_commits(0);
        writer
    }

    /// Gives the application a second server.
    pub fn add(&self, server: &Server) {
        self.servers.send(server.connect_with("user=app")).unwrap();
    }

    fn wait_for_more(&self, what: &str, count: &AtomicUsize) {
        let goal = count.load(SeqCst) + 20;
        wait_until(what, || {
            assert!(!self.thread.is_finished(), "a write failed");
            count.load(SeqCst) >= goal
        });
    }

    /// Returns once the first server, which is 0, or the second has taken some more changes.
    pub fn wait_for_commits(&self, server: usize) {
        self.wait_for_more("commits", &self.counts.commits[server]);
    }

    /// Returns once some more changes have been taken by no server.
    pub fn wait_for_refusals(&self) {
        self.wait_for_more("refusals", &self.counts.refusals);
    }

    pub fn refusals(&self) -> usize {
        self.counts.refusals.load(SeqCst)
    }

    /// Stops, and returns what the shop must hold.
    pub fn finish(self) -> Contents {
        drop(self.servers);
        self.thread.join().expect("a write failed")
    }
}

struct Application {
    servers: Vec<Db>,
    committed: Contents,
    counts: Arc<Counts>,
    random: fastrand::Rng,
}

impl Application {
    fn run(mut self, region: &str, added: &Receiver<Db>) -> Contents {
        for turn in 0_u64.. {
            match added.try_recv() {
                Ok(db) => self.servers.push(db),
                Err(TryRecvError::Empty) => {}
                Err(TryRecvError::Disconnected) => break,
            }
            let name = format!("{region} new {turn}");
            match turn % 5 {
                0 => self.add_customer(name),
                1 | 2 => self.add_order(name),
                3 => self.update_order(),
                _ => self.delete_order(),
            }
            thread::sleep(Duration::from_millis(5));
        }
        self.committed
    }

    /// Whether a server committed the statement, and had a row for it.
    fn offer(&mut self, sql: &str) -> bool {
        let taker = (self.servers.iter_mut()).position(|db| match db.execute(sql, &[]) {
            Ok(rows) => rows > 0,
            Err(error) if error.code() == Some(&SqlState::READ_ONLY_SQL_TRANSACTION) => false,
            Err(error) => panic!("{sql}\nfailed: {error:?}"),
        });
        let count = taker.map_or(&self.counts.refusals, |at| &self.counts.commits[at]);
        count.fetch_add(1, SeqCst);
        taker.is_some()
    }

    fn add_customer(&mut self, name: String) {
        let bucket = self.random.u8(..48);
        if self.offer(&format!(
            "INSERT INTO customers (id, name) VALUES (snowflake_nextval({bucket}, 48), '{name}')"
        )) {
            self.committed.customers.insert(name);
        }
    }

    fn add_order(&mut self, label: String) {
        let customer = self.random.choice(&self.committed.customers);
        let customer = customer.unwrap().clone();
        if self.offer(&format!(
            "WITH placed AS (
                 INSERT INTO orders (customer_id, label) SELECT id, '{label}' FROM customers WHERE name = '{customer}'
                 RETURNING customer_id, id)
             INSERT INTO order_lines SELECT customer_id, placed.id, products.id FROM placed, products"
        )) {
            let order = Order {
                customer,
                version: 0,
                products: Some("book,pen".into()),
            };
            self.committed.orders.insert(label, order);
        }
    }

    fn any_order(&mut self) -> String {
        let label = self.random.choice(self.committed.orders.keys());
        label.unwrap().clone()
    }

    fn update_order(&mut self) {
        let label = self.any_order();
        if self.offer(&format!(
            "UPDATE orders SET version = version + 1 WHERE label = '{label}'"
        )) {
            self.committed.orders.get_mut(&label).unwrap().version += 1;
        }
    }

    fn delete_order(&mut self) {
        let label = self.any_order();
        if self.offer(&format!("DELETE FROM orders WHERE label = '{label}'")) {
            self.committed.orders.remove(&label);
        }
    }
}
