//! One database with the plain edition, which promises nothing of an ID that was rolled back.

use fastrand::Rng;
use harness::{Db, Server, output, plain, wait_until};

use crate::arena::Arena;
use crate::board::Board;
use crate::client::TABLE;
use crate::faults::{Fault, LOCAL, promote, step_clock};
use crate::node::Node;

const OWN: [Fault; 4] = [
    ("promotion", promote),
    ("dump and restore", dump_and_restore),
    ("dump beside its source", restore_beside),
    ("new number, and the file again", reconfigure),
];

struct Plain(Vec<Node>);

/// One node, whose clients all use one database.
pub fn plain() -> Box<dyn Arena> {
    let server = Server::builder().bare().fake_clock(0).start();
    plain::database(&server, "one", 1).run(TABLE);
    let board = Board {
        committed_only: true,
        ..Board::default()
    };
    Box::new(Plain(vec![Node::with_clients(server, &["one"], board)]))
}

impl Arena for Plain {
    fn nodes(&mut self) -> &mut Vec<Node> {
        &mut self.0
    }

    fn kinds(&self) -> usize {
        LOCAL.len() + OWN.len()
    }

    fn strike(&mut self, kind: usize, random: &mut Rng) -> &'static str {
        let node = &mut self.0[0];
        catch_up(node);
        let (name, cause) = [&LOCAL[..], &OWN].concat()[kind];
        cause(node, random);
        name
    }
}

fn owner(node: &Node) -> Db {
    node.server.connect_with("dbname=one user=owner")
}

/// Brings the clock to ID time. After the first leap it would otherwise play no part again.
fn catch_up(node: &mut Node) {
    let lead: i64 = owner(node).one("SELECT ceil(lead_seconds)::bigint FROM snowflake_status");
    node.set_clock(node.clock + lead);
    node.wait_for_progress();
}

/// The clients are shut out for the dump, since IDs issued after it would not arrive.
fn dump_and_restore(node: &mut Node, random: &mut Rng) {
    let mut db = node.server.connect();
    db.run("ALTER DATABASE one ALLOW_CONNECTIONS false");
    wait_until("the clients to leave", || {
        db.run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'one'");
        db.batch_execute("ALTER DATABASE one RENAME TO source")
            .is_ok()
    });
    db.run("ALTER DATABASE source ALLOW_CONNECTIONS true");
    let dump = output(node.server.client("pg_dump").arg("source"));
    step_clock(node, random);
    db.run("CREATE DATABASE copy OWNER owner");
    output(node.server.psql(&dump).args(["copy", "owner"]));
    let mut copy = node.server.connect_with("dbname=copy user=owner");
    copy.refuses("SELECT snowflake_nextval()", "55000", "in a copy");
    copy.run("SELECT snowflake_configure(take_over => true)");
    drop(copy);
    db.run("DROP DATABASE source");
    db.run("ALTER DATABASE copy RENAME TO one");
}

/// The dump is taken under load, and the source goes on.
fn restore_beside(node: &mut Node, _: &mut Rng) {
    let mut db = node.server.connect();
    let dump = output(
        node.server
            .client("pg_dump")
            .args(["--exclude-table-data=keys", "one"]),
    );
    db.run("CREATE DATABASE staging OWNER owner");
    output(node.server.psql(&dump).args(["staging", "owner"]));
    let mut copy = node.server.connect_with("dbname=staging user=owner");
    copy.refuses("INSERT INTO keys DEFAULT VALUES", "55000", "in a copy");
    db.run("DROP DATABASE staging WITH (FORCE)");
}

fn reconfigure(node: &mut Node, random: &mut Rng) {
    let mut db = owner(node);
    db.run(&format!("SELECT snowflake_configure({})", random.u32(..32)));
    db.run(&plain::script());
}
