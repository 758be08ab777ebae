//! snowid on a real Citus cluster. `make test-citus` runs these.

mod converting;
mod numbers;
mod statements;

use harness::citus::Citus;
use harness::{Server, output, source_root};

/// A cluster that was set up by the manual's first example: no node has a number set.
fn cluster() -> Citus {
    let cluster = Citus::start(|_| Server::builder().no_node());
    output(&mut cluster.nodes[0].psql(&manual()[0]));
    cluster
}

/// The examples of the manual's page on Citus.
fn manual() -> Vec<String> {
    let page = std::fs::read_to_string(source_root().join("docs/citus.md")).unwrap();
    let blocks = page.split("```sql manual\n").skip(1);
    Vec::from_iter(blocks.map(|rest| rest.split("```").next().unwrap().to_owned()))
}
