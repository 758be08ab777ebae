//! The server under test, and the ways to make a key on it.

use std::path::Path;

use harness::{Builder, Db, Server};

pub const SNOWID: &str = "snowflake_nextval()";
pub const SERIAL: &str = "nextval (bigserial)";
pub const PLPGSQL: &str = "Snowflake in PL/pgSQL";
pub const CACHED: &str = "nextval, CACHE 1000";

/// A way to make a key.
#[derive(Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    pub column_type: &'static str,
    pub call: &'static str,
}

/// Its ratio to `SERIAL` would be 1 on a machine with no noise.
pub const SERIAL_AGAIN: Key = Key {
    name: "nextval, again",
    column_type: "bigint",
    call: "nextval('plain')",
};

/// Name, type, call, and what to run first. Those that the server lacks are left out.
const KEYS: [[&str; 4]; 8] = [
    [SNOWID, "bigint", "snowflake_nextval()", ""],
    [
        SERIAL,
        "bigint",
        "nextval('plain')",
        "CREATE SEQUENCE plain",
    ],
    [
        CACHED,
        "bigint",
        "nextval('cached')",
        "CREATE SEQUENCE cached CACHE 1000",
    ],
    ["gen_random_uuid()", "uuid", "gen_random_uuid()", ""],
    ["uuidv7()", "uuid", "uuidv7()", ""],
    [
        PLPGSQL,
        "bigint",
        "plpgsql_snowflake()",
        "CREATE SEQUENCE counter;
         CREATE FUNCTION plpgsql_snowflake() RETURNS bigint LANGUAGE plpgsql AS $$ BEGIN
             RETURN ((date_part('epoch', clock_timestamp()) * 1000)::bigint - 1609944039799) << 22
                 | (1 << 12) | (nextval('counter') % 4096);
         END $$",
    ],
    [
        "pgEdge snowflake",
        "bigint",
        "snowflake.nextval('pgedge')",
        "CREATE EXTENSION snowflake; CREATE SEQUENCE pgedge",
    ],
    [
        "pg_snowid",
        "bigint",
        "snowid_generate(1)",
        "CREATE EXTENSION pg_snowid",
    ],
];

/// A server that syncs as in production. Commits do not wait for the disk, which would hide all else.
pub fn server() -> Builder {
    let settings = [
        ("fsync", "on"),
        ("synchronous_commit", "off"),
        ("wal_log_hints", "off"),
        ("wal_keep_size", "0"),
        ("max_wal_size", "4GB"),
        ("shared_buffers", "1GB"),
        ("max_connections", "320"),
        ("autovacuum", "off"),
        ("snowflake.node", "1"),
    ];
    let set = |builder: Builder, (name, value)| builder.set(name, value);
    settings.into_iter().fold(Server::builder().preload(), set)
}

/// The same, with those of the other extensions preloaded that need it and are installed.
pub fn server_for_all() -> Builder {
    let folder = harness::output(harness::tool("pg_config").arg("--pkglibdir"));
    match Path::new(folder.trim()).join("pg_snowid.so").exists() {
        true => server().set("shared_preload_libraries", "snowid, pg_snowid"),
        false => server(),
    }
}

/// Sets up every way that this server has. The first three always work.
pub fn available(db: &mut Db) -> Vec<Key> {
    let mut keys = Vec::new();
    for [name, column_type, call, set_up] in KEYS {
        match db.batch_execute(&format!("{set_up}; SELECT {call}")) {
            Ok(()) => keys.push(Key {
                name,
                column_type,
                call,
            }),
            Err(error) => eprintln!(
                "Leaving out {name}: {}",
                error.as_db_error().unwrap().message()
            ),
        }
    }
    keys
}

impl Key {
    /// Makes an empty table `(id, n)` with this key as the default of `id`.
    pub fn create_table(&self, db: &mut Db, table: &str, constraint: &str) {
        let Self {
            column_type, call, ..
        } = self;
        db.run(&format!("DROP TABLE IF EXISTS {table}; CREATE TABLE {table} (id {column_type} {constraint} DEFAULT {call}, n int)"));
        db.run("CHECKPOINT");
    }
}
