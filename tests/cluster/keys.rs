//! `snowflake_advance_all` goes above every key in the database.

use harness::Server;

const ALL: &str = "SELECT snowflake_advance_all()";

#[test]
fn it_finds_every_column_with_one_of_our_defaults_and_no_other() {
    let server = Server::builder().start();
    let mut db = server.connect();
    assert_eq!(db.one::<Option<i64>>(ALL), None);
    db.run(
        r#"CREATE DOMAIN key AS bigint DEFAULT snowflake_nextval();
           CREATE TABLE "Odd %s" ("a ""key""" bigint DEFAULT snowflake_id());
           CREATE TABLE by_domain (id key);
           CREATE TABLE routed (id numeric DEFAULT snowflake_nextval(3, 8));
           CREATE TABLE parted (id bigint DEFAULT snowflake_nextval()) PARTITION BY HASH (id);
           CREATE TABLE part PARTITION OF parted FOR VALUES WITH (MODULUS 1, REMAINDER 0);
           CREATE TABLE spelled (id text DEFAULT snowflake_to_base32(snowflake_nextval()));
           CREATE TABLE hashed (id bigint DEFAULT abs(hashint8extended(snowflake_nextval(), 0)));
           INSERT INTO spelled DEFAULT VALUES; INSERT INTO hashed DEFAULT VALUES;
           CREATE TABLE imported AS SELECT snowflake_min_id(now() + '9 years') AS id"#,
    );
    for (hours, table) in (1..).zip([r#""Odd %s""#, "by_domain", "routed", "parted"]) {
        let key: i64 = db.one(&format!("SELECT snowflake_min_id(now() + '{hours} h')"));
        db.run(&format!("INSERT INTO {table} VALUES (-5), ({key})"));
        assert_eq!(db.one::<i64>(ALL), key, "{table}");
        assert!(db.id() > key);
    }

    db.run("ALTER TABLE imported ALTER id SET DEFAULT snowflake_nextval()");
    db.refuses(ALL, "55000", "the given ID");
}

#[test]
fn it_reads_a_key_by_its_index_as_the_table_s_owner_whatever_its_caller_may_see() {
    let server = Server::builder().start();
    let mut db = server.connect();
    db.run(
        "CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_nextval());
         INSERT INTO orders SELECT FROM generate_series(1, 10000); ANALYZE orders;
         CREATE ROLE app LOGIN",
    );
    let mut app = server.connect_with("user=app");
    app.refuses(ALL, "42501", "snowflake_advance");
    db.run("GRANT EXECUTE ON FUNCTION snowflake_advance TO app");
    app.run(&format!("BEGIN; {ALL}"));
    let scans =
        "SELECT seq_scan, idx_scan > 0 FROM pg_stat_xact_user_tables WHERE relname = 'orders'";
    assert_eq!(app.text(scans), "0|t");
    app.run("COMMIT");

    // A policy hides every row, and the planner runs a function of the owner's.
    let greatest: i64 = db.one("SELECT max(id) FROM orders");
    db.run("GRANT CREATE ON SCHEMA public TO app; ALTER TABLE orders OWNER TO app");
    app.run(
        "CREATE FUNCTION trap() RETURNS integer IMMUTABLE LANGUAGE plpgsql
         AS $$ BEGIN ASSERT current_user = 'app'; RETURN 0; END $$;
         CREATE INDEX ON orders ((id + trap()));
         ALTER TABLE orders ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
    );
    assert_eq!(server.connect().one::<i64>(ALL), greatest);
}
