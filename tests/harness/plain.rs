//! The plain edition, installed as its users do: by a database's owner who is no superuser.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::{Db, Server, output, source_root};

/// Where the file is.
pub fn path() -> PathBuf {
    source_root().join("sql/snowid-plain.sql")
}

/// The text of the file.
pub fn script() -> String {
    fs::read_to_string(path()).unwrap()
}

/// The text of the file in a release that `tests/releases/list.txt` names, from git's history.
pub fn released_script(version: &str) -> String {
    let mut releases = include_str!("../releases/list.txt").lines();
    let commit = releases.find_map(|line| line.strip_prefix(version));
    let file = format!("{}:sql/snowid-plain.sql", commit.expect(version).trim());
    let mut git = Command::new("git");
    output(git.current_dir(source_root()).args(["show", &file]))
}

/// Creates an empty database that the role `owner` owns, and connects as that role. The server also
/// gets a role `app`, which has no rights.
#[track_caller]
pub fn empty_database(server: &Server, name: &str) -> Db {
    let mut db = server.connect();
    if db.one("SELECT to_regrole('owner') IS NULL") {
        db.run("CREATE ROLE owner LOGIN; CREATE ROLE app LOGIN");
    }
    db.run(&format!("CREATE DATABASE {name} OWNER owner"));
    server.connect_with(&format!("dbname={name} user=owner"))
}

/// As `empty_database`, with the plain edition as node `node`.
#[track_caller]
pub fn database(server: &Server, name: &str, node: i32) -> Db {
    let mut db = empty_database(server, name);
    db.run(&script());
    db.run(&format!("SELECT snowflake_configure(node => {node})"));
    db
}
