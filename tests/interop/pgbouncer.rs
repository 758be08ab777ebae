//! PgBouncer in transaction mode.

use std::{fs, thread};

use harness::{Db, Port, Server, as_server_user, plain, wait_for};

use crate::programs::{Daemon, installed_in};
use crate::{orders, recipe};

struct Pool {
    _daemon: Daemon,
    port: Port,
    server: Server,
}

impl Pool {
    /// A server behind a pool of `size` connections, with more lines of configuration.
    fn start(server: Server, size: u32, more: &str) -> Self {
        let [mode, _] = recipe::page("docs/pgbouncer.md");
        let port = Port::claim();
        let config = format!(
            "[databases]\npostgres = host=127.0.0.1 port={} user=app pool_size={size}\n{mode}{more}\n\
             listen_addr = 127.0.0.1\nlisten_port = {}\nunix_socket_dir =\nauth_type = any\n",
            server.port(),
            port.number
        );
        let dir = server.dir();
        fs::write(dir.join("pgbouncer.ini"), config).unwrap();
        let mut command = as_server_user(installed_in(dir, "pgbouncer"));
        command.arg(dir.join("pgbouncer.ini"));
        Self {
            _daemon: Daemon::start(&mut command, dir.join("pgbouncer.log")),
            port,
            server,
        }
    }

    fn connect(&self) -> Db {
        let port = self.port.number;
        let conninfo = format!("host=127.0.0.1 port={port} user=app dbname=postgres");
        wait_for("PgBouncer", || Db::connect(&conninfo).ok())
    }
}

/// As `orders::server_with_table`, with the plain edition, which `app` installs through a pool.
fn plain_pool(size: u32, more: &str) -> Pool {
    let server = Server::builder().bare().start();
    let owner = "CREATE ROLE app LOGIN; ALTER DATABASE postgres OWNER TO app";
    server.connect().run(owner);
    let pool = Pool::start(server, size, more);
    let mut db = pool.connect();
    db.run(&plain::script());
    db.run(&format!("SELECT snowflake_configure({})", orders::NODE));
    orders::create_table(&mut db);
    pool
}

fn in_each_edition(size: u32, more: &str, check: fn(&Pool)) {
    check(&Pool::start(orders::server_with_table(), size, more));
    check(&plain_pool(size, more));
}

#[test]
fn clients_that_share_connections_each_read_their_own_keys() {
    in_each_edition(3, "", read_own_keys);
}

fn read_own_keys(pool: &Pool) {
    let client = || orders::place(&mut pool.connect());
    let read_back = thread::scope(|scope| {
        let clients = [(); 12].map(|()| scope.spawn(client));
        clients.map(|client| client.join().unwrap()).join("\n")
    });
    orders::assert_stored(&mut pool.server.connect(), orders::NODE, &read_back);
}

#[test]
fn currval_is_the_clients_own_only_inside_a_transaction() {
    in_each_edition(1, "", share_currval);
}

fn share_currval(pool: &Pool) {
    let [_, transaction] = recipe::page("docs/pgbouncer.md");
    let (mut one, mut other) = (pool.connect(), pool.connect());
    let printed: String = transaction.lines().map(|line| one.text(line)).collect();
    assert_eq!(printed, one.text("SELECT id FROM orders"));

    let others = other.text("INSERT INTO orders (item) VALUES ('pen') RETURNING id");
    assert_eq!(one.text("SELECT snowflake_currval()"), others);
}

#[test]
fn currval_is_an_error_once_the_pool_has_reset_the_connection() {
    in_each_edition(1, "server_reset_query_always = 1", |pool| {
        let (mut one, mut other) = (pool.connect(), pool.connect());
        one.run("INSERT INTO orders (item) VALUES ('pen')");
        other.refuses("SELECT snowflake_currval()", "55000", "not yet defined");
    });
}

#[test]
fn the_plain_edition_leaves_no_lock_on_a_connection_that_goes_back_to_the_pool() {
    let pool = plain_pool(2, "");
    let (mut one, mut other) = (pool.connect(), pool.connect());
    let routed = "SELECT snowflake_nextval(1, 4)";
    let first = one.text(&format!("BEGIN; {routed}"));
    let second = other.text(&format!("SET LOCAL lock_timeout = '30 s'; {routed}"));
    assert!(first.parse::<i64>().unwrap() < second.parse().unwrap());
    one.run("COMMIT");
    let held =
        "SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE usename = 'app'";
    assert_eq!(pool.server.connect().text(held), "0");
}
