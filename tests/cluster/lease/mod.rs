//! Leased node numbers, from real PostgreSQL and Redis registries.

/// Makes two tests of each function that takes a registry: one for either kind. Redis forgets,
/// unless another maker of one comes first.
macro_rules! for_both_registries {
    ($($name:ident),* $(,)?) => { for_both_registries! { redis: $($name),* } };
    ($redis:ident: $($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            fn postgres() {
                super::$name(harness::registry::Registry::postgres());
            }

            #[test]
            fn redis() {
                super::$name(harness::registry::Registry::$redis());
            }
        }
    )*};
}

mod ahead;
mod application;
mod client;
mod functions;
#[path = "../../../examples/leased-generator/generator.rs"]
mod generator;
mod handover;
mod outage;
mod postgres;
mod redis;
mod refusals;
mod restart;
mod standby;
mod trouble;

use std::path::Path;

use harness::registry::leased_id;
use harness::{Server, as_server_user, output, scratch_dir, wait_until};
use tempfile::TempDir;

const NEXTVAL: &str = "SELECT snowflake_nextval()";

/// The tick of an ID of the default layout.
fn tick(id: i64) -> i64 {
    id >> 22
}

/// The node number in an ID of the default layout.
fn node(id: i64) -> i64 {
    id >> 17 & 31
}

/// The number that the server issues under, as soon as it has one.
#[track_caller]
fn leased_node(server: &Server) -> i64 {
    node(leased_id(server))
}

/// Gives the server a lease of 30 s or more. From the start, that would make it wait for a new Redis.
#[track_caller]
fn lengthen_lease(server: &Server) {
    let mut db = server.connect();
    db.wait_until("SELECT lease_seconds_left > 0 FROM snowflake_status");
    server.reconfigure("snowid.lease_ttl", "10min");
    db.wait_until("SELECT lease_seconds_left > 20 FROM snowflake_status");
}

/// Waits until `snowflake_status` gives `cause` as the reason for issuing nothing, and returns all it says.
#[track_caller]
fn wait_for_problem(server: &Server, cause: &str) -> String {
    wait_for_words(
        server,
        "SELECT problem FROM snowflake_status WHERE NOT can_issue",
        cause,
    )
}

/// As `wait_for_problem`, for what keeps the worker from its next lease.
#[track_caller]
fn wait_for_lease_problem(server: &Server, cause: &str) -> String {
    wait_for_words(server, "SELECT lease_problem FROM snowflake_status", cause)
}

#[track_caller]
fn wait_for_words(server: &Server, sql: &str, words: &str) -> String {
    let (mut db, mut text) = (server.connect(), String::new());
    wait_until(words, || {
        text = db.text(sql);
        text.contains(words)
    });
    text
}

/// Writes a file that only the servers' user can read, and returns its path.
fn secret_file(dir: &Path, name: &str, text: &str) -> String {
    let path = dir.join(name);
    output(
        as_server_user("sh")
            .args(["-c", r#"umask 077; printf %s "$1" >"$2""#, "sh", text])
            .arg(&path),
    );
    path.display().to_string()
}

/// A self-signed certificate for 127.0.0.1, as the paths of two files.
struct Certificate {
    cert: String,
    key: String,
    _dir: TempDir,
}

impl Certificate {
    fn new() -> Self {
        let dir = scratch_dir();
        let [cert, key] =
            ["cert.pem", "key.pem"].map(|name| dir.path().join(name).display().to_string());
        let request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1";
        output(
            as_server_user("openssl")
                .args(request.split(' '))
                .args(["-out", &cert, "-keyout", &key]),
        );
        Self {
            cert,
            key,
            _dir: dir,
        }
    }
}
