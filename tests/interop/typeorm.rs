//! TypeORM, whose stock key is a JavaScript number.

use harness::{Server, output};

use crate::programs::{node, owner, source};
use crate::{orders, recipe};

const PAGE: &str = "docs/typeorm.md";
const ALL_IS_WELL: &str =
    "distinct IDs: 1000\ndeleted as asked: 10\nleft: 990\nnext migration: []\n";

fn typeorm(server: &Server, model: &str, task: &str) -> String {
    output(
        node(server)
            .arg(source("node/typeorm/orders.js"))
            .args([model, task]),
    )
}

#[test]
fn the_stock_model_is_refused_by_name_and_works_after_the_change_that_the_refusal_gives() {
    let server = orders::server_with_shop();
    let mut db = orders::shop(&server);
    typeorm(&server, "stock", "create");
    let [_, _, prepare, convert, _, _] = recipe::page(PAGE);
    let shell = |script: &str| output(owner("sh", &server).args(["-ec", script]));
    shell(&prepare);

    let refusal = owner("snowid", &server).arg("convert").output().unwrap();
    assert_eq!(refusal.status.code(), Some(3));
    let words = String::from_utf8(refusal.stderr).unwrap();
    assert!(words.contains("TypeORM"), "{words}");
    let change = &words[words.find("@PrimaryColumn(").expect(&words) + 1..];
    let decorator = &change[..change.find("})").unwrap() + 2];
    recipe::assert_quotes(decorator, "node/typeorm/models.js");

    shell(&convert);
    assert_eq!(typeorm(&server, "changed", "use"), ALL_IS_WELL);
    assert!(db.one::<bool>("SELECT min(id) > 2 ^ 53 FROM orders"));

    // The refusal is needed: the stock model now takes many rows for one.
    db.run("TRUNCATE orders");
    let harm = typeorm(&server, "stock", "use");
    assert!(!harm.contains("distinct IDs: 1000"), "{harm}");
}

#[test]
fn the_extensions_function_refuses_the_stock_model_too() {
    let server = orders::server_with_shop();
    let mut db = orders::shop(&server);
    db.run("CREATE EXTENSION snowid");
    typeorm(&server, "stock", "create");
    db.refuses("SELECT snowflake_convert_all()", "2BP01", "TypeORM");
    db.run("SELECT snowflake_convert_all(accept => '{clients}')");
    assert_eq!(typeorm(&server, "changed", "use"), ALL_IS_WELL);
}

#[test]
fn a_new_application_migrates_and_drops_its_schema_once_snowid_has_another() {
    let [key, migration, _, _, greatest, own_schema] = recipe::page(PAGE);
    recipe::assert_quotes(&key.replace('@', ""), "node/typeorm/models.js");
    for block in [migration, greatest] {
        recipe::assert_quotes(&block, "node/typeorm/cycle.js");
    }
    let server = orders::server_with_shop();
    let cycle = |task: &str| {
        let mut node = node(&server);
        node.arg(source("node/typeorm/cycle.js")).arg(task);
        node
    };
    let read_back = output(&mut cycle("migrate"));
    let mut db = orders::shop(&server);
    orders::assert_stored(&mut db, orders::NODE, &read_back);

    let refusal = String::from_utf8(cycle("drop").output().unwrap().stderr).unwrap();
    assert!(
        refusal.contains("extension snowid requires it"),
        "{refusal}"
    );

    db.run("DROP EXTENSION snowid CASCADE");
    db.run(&own_schema);
    let read_back = output(&mut cycle("drop"));
    orders::assert_stored(&mut orders::shop(&server), orders::NODE, &read_back);
}
