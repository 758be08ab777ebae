//! A program that was written against a release keeps working.

use std::fs;

use harness::Server;

use super::releases::{Release, releases};
use crate::regress::{assert_matches, transcript};

/// Runs the release's program in the database `postgres`. It must print what it did then.
#[track_caller]
pub fn assert_program_works(server: &Server, release: &Release) {
    let [program, printed] = ["program.sql", "program.out"].map(|name| release.file(name));
    let mut psql = server.psql(&fs::read_to_string(program).unwrap());
    assert_matches(&transcript(&mut psql), &printed);
}

#[test]
fn a_program_for_a_release_runs_on_a_fresh_install() {
    for release in releases() {
        assert_program_works(&Server::builder().start(), &release);
    }
}

#[test]
fn a_program_for_a_release_runs_after_the_update() {
    for release in releases() {
        let server = Server::builder().bare().start();
        let create = format!("CREATE EXTENSION snowid VERSION '{}'", release.version);
        server.connect().run(&create);
        server.connect().run("ALTER EXTENSION snowid UPDATE");
        assert_program_works(&server, &release);
    }
}
