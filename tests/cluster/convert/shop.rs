//! A whole schema, converted key by key by its owner.

use super::*;

/// Every key but that of `clicks`, which is its partition key.
const KEYS: [(&str, &str); 15] = [
    ("users", "id"),
    ("profile_photos", "id"),
    ("categories", "id"),
    ("products", "id"),
    ("orders", "id"),
    ("item_returns", "id"),
    ("payments", "id"),
    ("refunds", "id"),
    ("order_events", "id"),
    ("coupons", "id"),
    (r#""Billing"."Invoice""#, "InvoiceID"),
    (r#""Billing"."Invoice Line""#, "LineID"),
    ("quotes", "id"),
    ("credit_notes", "id"),
    ("audit_log", "id"),
];

const VIEW_ROWS: &str = "TABLE order_summary ORDER BY 1; TABLE big_orders ORDER BY 1; \
                         TABLE product_sales ORDER BY 1";

fn load(db: &mut Db) {
    let mut shop = include_str!("../../cases/legacy_shop.sql").to_owned();
    if db.major() < 15 {
        shop = shop.replace("security_invoker", "security_barrier");
    }
    // The shop is older than the extension, and grants on all the tables that it finds.
    db.run("DROP EXTENSION snowid");
    db.run(&shop);
    db.run("CREATE EXTENSION snowid; SET ROLE shop_owner");
}

fn shop() -> (Server, Db) {
    let (server, mut db) = server_with("");
    load(&mut db);
    (server, db)
}

fn keys() -> impl Iterator<Item = String> {
    KEYS.iter()
        .map(|(table, column)| format!("'{table}', '{column}'"))
}

fn convert_all(db: &mut Db) {
    for key in keys() {
        db.run(&call(&key));
    }
}

#[test]
fn the_application_goes_on_after_the_owner_converts_every_key() {
    let (server, mut db) = shop();
    let tables = KEYS
        .map(|(table, _)| format!("TABLE {table} ORDER BY 1"))
        .join("; ");
    let rows = (db.text(&tables), db.text(VIEW_ROWS));
    convert_all(&mut db);
    db.refuses(&call("'clicks', 'id'"), "0A000", "partition key");
    assert_eq!((db.text(&tables), db.text(VIEW_ROWS)), rows);

    // Each row refers to the new IDs before it. The policy on orders admits only old users.
    db.run("SET ROLE shop_app; SET shop.user_id = '1'");
    for insert in [
        "users (email) VALUES ('new')",
        "categories (name) VALUES ('new')",
        "categories (name, parent_id) SELECT 'newer', max(id) FROM categories",
        "products (name, category_id) SELECT 'new', max(id) FROM categories",
        "orders (user_id) VALUES (1)",
        "payments (user_id, order_id, amount) SELECT 1, max(id), 1 FROM orders",
        "refunds (payment_id) SELECT max(id) FROM payments",
        "order_events (order_id, kind) SELECT max(id), 'new' FROM orders",
        "coupons (code) VALUES ('new')",
        "quotes DEFAULT VALUES",
        "credit_notes DEFAULT VALUES",
        "audit_log DEFAULT VALUES",
    ] {
        assert_new_id(&mut db, &format!("INSERT INTO {insert} RETURNING id"));
    }
    db.run(
        r#"INSERT INTO user_profiles SELECT max(id) FROM users;
           INSERT INTO order_items SELECT max(id), 1, (SELECT max(id) FROM products), 1 FROM orders;
           INSERT INTO coupon_uses SELECT max(id) FROM coupons"#,
    );
    for insert in [
        "profile_photos (profile_id) SELECT max(id) FROM users RETURNING id",
        "item_returns (order_id, line_no) SELECT max(id), 1 FROM orders RETURNING id",
        r#""Billing"."Invoice" ("OrderID") SELECT max(id) FROM orders RETURNING "InvoiceID""#,
        r#""Billing"."Invoice Line" ("InvoiceID") SELECT max("InvoiceID") FROM "Billing"."Invoice"
           RETURNING "LineID""#,
    ] {
        assert_new_id(&mut db, &format!("INSERT INTO {insert}"));
    }
    assert_eq!(db.text("SELECT DISTINCT user_id FROM orders"), "1");

    output(
        server
            .client("pg_dump")
            .args(["--format=custom", "--file=shop"]),
    );
    server.connect().run("CREATE DATABASE copy");
    output(
        server
            .client("pg_restore")
            .args(["--exit-on-error", "--dbname=copy", "shop"]),
    );
    assert_same(&dump(&server, "copy"), &dump(&server, "postgres"));
    let orders = "TABLE order_summary ORDER BY 1";
    let mut copy = server.connect_with("dbname=copy");
    assert_eq!(copy.text(orders), server.connect().text(orders));
    assert_new_id(
        &mut copy,
        "INSERT INTO users (email) VALUES ('restored') RETURNING id",
    );
}

#[test]
fn only_types_defaults_and_sequences_change() {
    let (server, mut db) = shop();
    let before = dump(&server, "postgres");
    convert_all(&mut db);
    let narrow = "SELECT attrelid::regclass || '.' || attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
                  WHERE relowner = 'shop_owner'::regrole AND relkind IN ('r', 'p', 'v', 'm')
                    AND NOT relispartition AND attnum > 0 AND attlen IN (2, 4) ORDER BY 1";
    assert_eq!(
        db.column::<String>(narrow),
        [
            "audit_log.order_id",
            "clicks.id",
            "item_returns.line_no",
            "order_items.line_no",
            "order_items.qty"
        ]
    );

    // What is left of a dump without its widths, its keys' defaults, its identities and its
    // sequences' names and ties to columns.
    let rest = |dump: &str| {
        let dump = without_widths(dump)
            .replace("public.bigint_coupon_id", "public.coupon_id")
            .replace(" DEFAULT public.snowflake_nextval()", " DEFAULT")
            .replace(
                " DEFAULT nextval('public.document_seq'::regclass)",
                " DEFAULT",
            )
            .replace(
                " DEFAULT nextval('public.order_events_id_seq'::regclass)",
                " DEFAULT",
            )
            .replace(" DEFAULT NOT NULL", " NOT NULL")
            .replace("    AS bigint\n", "")
            .replace("retired_", "");
        let concerned = [" OWNED BY ", " AS IDENTITY ", " SET DEFAULT"];
        let is_rest = |s: &&str| !concerned.iter().any(|words| s.contains(words));
        dump.split(";\n")
            .filter(is_rest)
            .collect::<Vec<_>>()
            .join(";\n")
    };
    let (before, after) = (rest(&before), rest(&dump(&server, "postgres")));
    assert_mentions(&before, &["CREATE POLICY", "GRANT USAGE ON SEQUENCE"]);
    assert_eq!(only_in(&before, &after), [""; 0]);
    assert_eq!(only_in(&after, &before), [""; 0]);
}

#[test]
fn a_dry_run_changes_nothing_and_its_statements_give_the_same_schema() {
    let (server, mut db) = shop();
    let mut by_hand = server.create_database("by_hand");
    load(&mut by_hand);
    let before = dump(&server, "by_hand");
    for key in keys() {
        by_hand.run(&call(&format!("{key}, dry_run => true")));
    }
    assert_same(&dump(&server, "by_hand"), &before);

    for key in keys() {
        by_hand.run("BEGIN READ ONLY");
        let planned = statements(&mut by_hand, &format!("{key}, dry_run => true"));
        by_hand.run("COMMIT; BEGIN; SET LOCAL search_path = ''");
        planned.iter().for_each(|statement| by_hand.run(statement));
        by_hand.run("COMMIT");
        assert_eq!(statements(&mut db, &key), planned);
    }
    assert_same(&dump(&server, "by_hand"), &dump(&server, "postgres"));
    // No ID has been issued on this connection.
    by_hand.error("SELECT snowflake_currval()");
}

#[test]
fn a_second_call_does_nothing() {
    let (server, mut db) = shop();
    convert_all(&mut db);
    let before = dump(&server, "postgres");
    db.run("BEGIN");
    for key in keys() {
        assert_eq!(db.text(&call(&key)), "");
        assert_eq!(db.text(&call(&format!("{key}, widen_only => true"))), "");
    }
    assert_eq!(
        db.text("SELECT count(*) FROM pg_locks WHERE mode = 'AccessExclusiveLock'"),
        "0"
    );
    db.run("COMMIT");
    assert_same(&dump(&server, "postgres"), &before);
}

#[test]
fn two_stages_give_the_same_schema_as_one() {
    let (server, mut db) = shop();
    convert_all(&mut db);
    let mut staged = server.create_database("staged");
    load(&mut staged);
    for key in keys() {
        staged.run(&call(&format!("{key}, widen_only => true")));
    }
    assert_eq!(staged.one::<i64>("SELECT place_order(1, 1)::bigint"), 31);
    assert_eq!(
        staged.one::<i64>("INSERT INTO products (name) VALUES ('') RETURNING id"),
        6
    );
    for key in keys() {
        assert_eq!(staged.text(&format!("{} WHERE rewrites", call(&key))), "");
    }
    // The first stage widens the sequences too, and a wide one's type is not dumped.
    let dump = |database| dump(&server, database).replace("    AS integer\n", "");
    assert_same(&dump("staged"), &dump("postgres"));
}

#[test]
fn each_table_is_rewritten_once_and_a_bigint_key_not_at_all() {
    let (server, mut db) = shop();
    count_rewrites(&mut server.connect());
    let mut convert = |key: &str| {
        let said = db.text(&format!(
            "SELECT object FROM snowflake_convert({key}, accept => '{{*}}') WHERE rewrites"
        ));
        (said, take_rewrites(&mut db).join(" "))
    };
    let one = |table: &str| (format!("table public.{table}"), table.to_owned());
    assert_eq!(convert("'categories', 'id'").1, "categories products");
    assert_eq!(convert("'payments', 'id'"), one("refunds"));
    assert_eq!(convert("'audit_log', 'id'"), (String::new(), String::new()));
    assert_eq!(
        convert("'orders', 'id'").1,
        "Invoice item_returns order_events_2024 order_events_rest order_items orders payments"
    );
}

#[test]
fn what_no_catalog_records_is_reported() {
    let (_server, mut db) = shop();
    let orders = reports(&mut db, "'orders', 'id'");
    let users = reports(&mut db, "'users', 'id'");
    assert_mentions(
        &orders,
        &[
            "column order_id of table public.audit_log: A guess. Other columns of its name refer to public.orders.id",
            "function public.place_order(integer,numeric): Breaks at the commit. It uses the old sequence",
            "A key of 19 digits does not fit its result",
        ],
    );
    assert_mentions(
        &users,
        &[
            "policy own_orders on table public.orders: Breaks on the first large ID. A key of 19 digits does not fit a cast to integer (public.users.id)",
        ],
    );
    assert_eq!(orders.matches("A guess.").count(), 1, "{orders}");
    assert!(!users.contains("old sequence"), "{users}");
    assert_eq!(db.error("SELECT place_order(1, 1)").code().code(), "42P01");
}

#[test]
fn a_shared_sequence_works_until_its_last_column_is_converted() {
    let (_server, mut db) = shop();
    let reports = reports(&mut db, "'quotes', 'id'");
    assert!(
        reports.contains(
            "Left working, because it also serves column id of table public.credit_notes"
        )
    );
    assert_eq!(
        db.text("INSERT INTO credit_notes DEFAULT VALUES RETURNING id"),
        "3"
    );
    db.run(&call("'credit_notes', 'id'"));
    assert_eq!(
        db.error("SELECT nextval('document_seq')").code().code(),
        "42P01"
    );
}

#[test]
fn the_notes_give_a_way_back() {
    let (server, mut db) = shop();
    for key in keys() {
        db.run(&call(&format!("{key}, widen_only => true")));
    }
    let before = dump(&server, "postgres");
    let undo = |key| {
        db.column::<String>(&format!(
            "SELECT substring(note FROM 'To undo: (.*)') FROM snowflake_convert({key}, accept => '{{*}}')
             WHERE note LIKE '%To undo: %' ORDER BY step"
        ))
    };
    let statements: Vec<String> = keys().flat_map(undo).collect();
    statements
        .iter()
        .rev()
        .for_each(|statement| db.run(statement));
    assert_same(&dump(&server, "postgres"), &before);
    assert_eq!(db.text("SELECT place_order(1, 1)"), "31");
    assert_eq!(
        db.text("INSERT INTO products (name) VALUES ('') RETURNING id"),
        "6"
    );
}
