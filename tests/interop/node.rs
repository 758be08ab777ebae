//! node-postgres.

use harness::output;

use crate::programs::{application, installed, source};
use crate::{orders, recipe};

#[test]
fn node_postgres_does_not_round_keys_above_2_to_the_53() {
    for block in recipe::page::<2>("docs/node-postgres.md") {
        recipe::assert_quotes(&block, "node/orders.js");
    }
    let server = orders::server_with_table();
    let mut node = application("node", &server);
    node.env("NODE_PATH", installed("node/node_modules"));
    let read_back = output(node.arg(source("node/orders.js")));
    orders::assert_stored(&mut server.connect(), orders::NODE, &read_back);
}
