//! The releases that `tests/releases/list.txt` names, which are taken from git's history.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use harness::{output, source_root};

use super::installation::make;

pub struct Release {
    pub version: &'static str,
    commit: &'static str,
}

/// Oldest first.
pub fn releases() -> Vec<Release> {
    let lines = include_str!("../../releases/list.txt").lines();
    let release = |line: &'static str| {
        let (version, commit) = line.split_once(' ').expect("a version and a commit");
        Release { version, commit }
    };
    lines
        .filter(|line| !line.starts_with('#'))
        .map(release)
        .collect()
}

/// The names of the files in `sql`.
pub fn scripts() -> Vec<String> {
    let entries = fs::read_dir(source_root().join("sql")).unwrap();
    entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect()
}

fn git(repository: &Path, arguments: &str) -> Command {
    let mut command = Command::new("git");
    command.current_dir(repository).args(arguments.split(' '));
    command
}

impl Release {
    /// One of the files that are kept of it in `tests/releases`.
    pub fn file(&self, name: &str) -> PathBuf {
        source_root().join(format!("tests/releases/{}/{name}", self.version))
    }

    /// Its source tree, built. That is kept under `target`, so that it is built once.
    pub fn unpack(&self) -> PathBuf {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock();
        let tree = source_root().join(format!("target/release-{}", self.commit));
        if !tree.exists() {
            let draft = tempfile::tempdir_in(source_root().join("target")).unwrap();
            // Today's build has most of the dependencies. The sources must then be newer than it.
            let mut copy = Command::new("cp");
            copy.current_dir(source_root())
                .args(["-a", "--parents", "target/library"]);
            output(copy.arg(draft.path()));
            let archive = draft.path().join("source.tar");
            output(
                git(&source_root(), "archive --output")
                    .arg(&archive)
                    .arg(self.commit),
            );
            output(
                Command::new("tar")
                    .current_dir(&draft)
                    .args(["--touch", "-xf"])
                    .arg(archive),
            );
            fs::rename(draft.keep(), &tree).unwrap();
        }
        // As in `scripts/build.sh`, or those dependencies would be compiled again.
        let flags = [
            ("CARGO_PROFILE_RELEASE_LTO", "true"),
            ("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1"),
        ];
        output(make(&tree, "build").envs(flags));
        tree
    }
}

/// The scripts of `commit` that the working tree has changed or removed, one a line.
fn edited_scripts(repository: &Path, commit: &str) -> String {
    let mut diff = git(repository, "diff --name-only --no-renames --diff-filter=a");
    output(diff.args([commit, "--", "sql/snowid--*"]))
}

#[test]
fn a_released_script_is_never_edited() {
    for Release { version, commit } in releases() {
        let edited = edited_scripts(&source_root(), commit);
        assert!(
            edited.is_empty(),
            "{version} is released, so use an upgrade script:\n{edited}"
        );
    }
}

#[test]
fn an_upgrade_script_starts_from_a_listed_release() {
    for script in scripts() {
        if let [_, from, _] = script.split("--").collect::<Vec<_>>()[..] {
            let listed = releases().iter().any(|release| release.version == from);
            assert!(listed, "{script} needs {from} in tests/releases/list.txt");
        }
    }
}

#[test]
fn changing_or_removing_a_script_counts_as_an_edit_and_adding_one_does_not() {
    let repository = tempfile::tempdir().unwrap();
    let sql = repository.path().join("sql");
    fs::create_dir(&sql).unwrap();
    for name in ["snowid--changed", "snowid--same", "snowid--removed"] {
        fs::write(sql.join(name), name).unwrap();
    }
    let run = |arguments| output(&mut git(repository.path(), arguments));
    run("init");
    run("add sql");
    let released = run("write-tree");

    fs::write(sql.join("snowid--changed"), "").unwrap();
    fs::rename(sql.join("snowid--removed"), sql.join("snowid--added")).unwrap();
    run("add sql");
    let edited = edited_scripts(repository.path(), released.trim_end());
    assert_eq!(edited, "sql/snowid--changed\nsql/snowid--removed\n");
}
