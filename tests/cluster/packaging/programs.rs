//! A program that was written against a release keeps working.

use std::fs;
use std::path::Path;
use std::process::Command;

use harness::{Server, output};

use super::releases::{Release, releases};
use crate::regress::{assert_matches, transcript};

/// Runs the `program.sql` of a folder in the database `postgres`. It must print `program.out`.
#[track_caller]
pub fn assert_prints_its_transcript(server: &Server, folder: &Path) {
    let [program, printed] = ["program.sql", "program.out"].map(|name| folder.join(name));
    let mut psql = server.psql(&fs::read_to_string(program).unwrap());
    assert_matches(&transcript(&mut psql), &printed);
}

/// The release's program does what it did then, but for the changes that the changelog announces.
#[track_caller]
fn assert_program_works(server: &Server, release: &Release) {
    let folder = tempfile::tempdir().unwrap();
    for name in ["program.sql", "program.out"] {
        fs::copy(release.file(name), folder.path().join(name)).unwrap();
    }
    let changes = release.file("changes.patch");
    if changes.exists() {
        output(
            Command::new("git")
                .current_dir(&folder)
                .arg("apply")
                .arg(changes),
        );
    }
    assert_prints_its_transcript(server, folder.path());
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
