//! Schemas as web frameworks make them.

use super::*;

const CASE: &str = include_str!("../../cases/frameworks.sql");

#[test]
fn the_owner_converts_every_key_and_only_widths_change_on_the_way() {
    let (server, mut db) = server_with(CASE);
    db.run("ALTER SEQUENCE comments_id_seq AS bigint");
    let rows = "TABLE buyers; TABLE drafts; TABLE snapshots; SELECT greeting(u) FROM auth_user u";
    let before = (without_widths(&dump(&server, "postgres")), db.text(rows));
    let keys = ["auth_user", "shop_order", "comments"].map(|table| format!("'{table}', 'id'"));
    for key in &keys {
        db.run(&call(&format!("{key}, widen_only => true")));
    }
    assert_same(&without_widths(&dump(&server, "postgres")), &before.0);
    assert_eq!(db.text(rows), before.1);

    keys.iter().for_each(|key| db.run(&call(key)));
    for insert in [
        "auth_user (username) VALUES ('bob')",
        "shop_order (buyer_id) SELECT max(id) FROM auth_user",
        "comments DEFAULT VALUES",
    ] {
        assert_new_id(&mut db, &format!("INSERT INTO {insert} RETURNING id"));
    }
}

#[test]
fn their_ways_to_hold_a_key_with_no_foreign_key_are_reported() {
    let (_server, mut db) = server_with(CASE);
    let orders = reports(&mut db, "'shop_order', 'id', dry_run => true");
    assert_mentions(
        &orders,
        &[
            "column order_id of table app.comments: A guess. Its name suggests",
            "column commentable_id of table app.comments: A guess. It seems to hold the keys of several",
            "column object_id of table app.shop_tag: A guess. It seems to hold the keys of several",
        ],
    );
    assert_eq!(orders.matches("Name it in widen").count(), 4, "{orders}");
    assert_mentions(
        &reports(&mut db, "'auth_user', 'id', dry_run => true"),
        &[
            "function app.signed_in(): Breaks on the first large ID. A key of 19 digits does not fit its result",
        ],
    );
}

/// The default that `sql` gives the key of a new table `t`.
fn default_after(db: &mut Db, sql: &str) -> String {
    db.run("BEGIN; CREATE TABLE t (id serial PRIMARY KEY)");
    db.run(sql);
    assert_new_id(db, "INSERT INTO t DEFAULT VALUES RETURNING id");
    assert_eq!(db.text(sql), "");
    let default =
        db.text("SELECT pg_get_expr(adbin, 0) FROM pg_attrdef WHERE adrelid = 't'::regclass");
    db.run("ROLLBACK");
    default
}

#[test]
fn a_rails_database_gets_snowflake_id_unless_the_call_says_otherwise() {
    // Another tool's table of that name.
    let (_server, mut db) =
        server_with("CREATE TABLE schema_migrations (version bigint, dirty boolean)");
    let all = |arguments| format!("SELECT * FROM snowflake_convert_all(force => true{arguments})");
    let (one, nextval, id) = (call("'t', 'id'"), "snowflake_nextval()", "snowflake_id()");
    assert_eq!(default_after(&mut db, &one), nextval);
    assert_eq!(default_after(&mut db, &all("")), nextval);
    assert_eq!(
        default_after(&mut db, &all(", generator => 'snowflake_id'")),
        id
    );
    db.run("DROP TABLE schema_migrations; CREATE TABLE schema_migrations (version varchar PRIMARY KEY)");
    assert_eq!(default_after(&mut db, &one), id);
    assert_eq!(default_after(&mut db, &all("")), id);
    assert_eq!(
        default_after(&mut db, &all(", generator => 'snowflake_nextval'")),
        nextval
    );
}

/// Each framework, tables as it makes them, and words of the change that it needs.
const TRACES: [(&str, &str, &str); 9] = [
    (
        "TypeORM",
        r#"CREATE TABLE orders (id serial CONSTRAINT "PK_710e2d4957aa5878dfe94e4ac2f" PRIMARY KEY)"#,
        "@PrimaryColumn({ type: 'bigint', default: () => 'snowflake_nextval()' })",
    ),
    (
        "TypeORM",
        r#"CREATE TABLE migrations (id serial PRIMARY KEY, "timestamp" bigint, name varchar)"#,
        "synchronize",
    ),
    (
        "Prisma",
        "CREATE TABLE _prisma_migrations (id varchar(36))",
        "BigInt @id",
    ),
    (
        "Prisma",
        r#"CREATE TABLE "Post" ("updatedAt" timestamp(3) NOT NULL)"#,
        "BigInt @id",
    ),
    (
        "Sequelize",
        r#"CREATE TABLE "SequelizeMeta" (name varchar(255))"#,
        "DataTypes.BIGINT",
    ),
    (
        "Sequelize",
        r#"CREATE TABLE "Posts" ("updatedAt" timestamptz NOT NULL)"#,
        "DataTypes.BIGINT",
    ),
    (
        "Knex",
        "CREATE TABLE knex_migrations (id serial PRIMARY KEY)",
        "bigInteger",
    ),
    (
        "Django",
        "CREATE TABLE django_migrations (id bigserial PRIMARY KEY)",
        "BigAutoField",
    ),
    (
        "Rails",
        "CREATE TABLE ar_internal_metadata (key varchar)",
        "Restart every process",
    ),
];

#[test]
fn the_refusal_names_each_framework_that_left_traces_and_no_other() {
    let (_server, mut db) = server_with("CREATE TABLE t (id serial PRIMARY KEY)");
    let convert = "SELECT snowflake_convert('t', 'id')";
    let error = db.refuses(convert, "2BP01", "clients: ");
    assert!(!error.detail().unwrap().contains("traces of"), "{error:?}");
    for (name, tables, change) in TRACES {
        let error = db.refuses(&format!("{tables}; {convert}"), "2BP01", change);
        let named = error.detail().unwrap().split("has traces of ").skip(1);
        assert_eq!(
            Vec::from_iter(named.map(|it| it.split('.').next().unwrap())),
            [name]
        );
    }
}

#[test]
fn a_generic_relation_is_not_widened_with_no_word_of_its_model() {
    let (_server, mut db) = server_with(
        "CREATE TABLE django_content_type (id serial PRIMARY KEY);
         CREATE TABLE shop_product (id bigserial PRIMARY KEY);
         CREATE TABLE taggit_taggeditem (object_id int, content_type_id int REFERENCES django_content_type)",
    );
    let convert = "SELECT snowflake_convert('shop_product', 'id')";
    db.refuses(
        convert,
        "2BP01",
        "column object_id of table public.taggit_taggeditem",
    );
    db.refuses(convert, "2BP01", "whose IDs they put in JSON");
    db.refuses(
        "SELECT snowflake_convert('taggit_taggeditem', 'object_id', widen_only => true)",
        "2BP01",
        "object_id, finds no row even when its column is wide, so make it a BigIntegerField",
    );
}
