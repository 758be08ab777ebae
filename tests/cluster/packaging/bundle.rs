//! The built files that the tarball and the extension's image hold, on servers with no other snowid.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use harness::{Server, output, scratch_dir, source_root};
use tempfile::TempDir;

use super::installation::{Installation, make};
use crate::docs::run_page;

fn bundle() -> TempDir {
    let folder = scratch_dir();
    output(make(&source_root(), "bundle").env("BUNDLE", folder.path()));
    folder
}

fn assert_has_no_snowid(server: &Server) {
    let mut db = server.connect();
    let available = "SELECT name FROM pg_available_extensions WHERE name = 'snowid'";
    assert_eq!(db.text(available), "");
    assert_eq!(db.error("LOAD 'snowid'").code().code(), "58P01");
}

/// The settings are those that CloudNativePG makes. Before 18, only the library has a path.
#[test]
fn the_files_work_where_they_are_mounted_preloaded_or_not() {
    let (postgres, bundle) = (Installation::new(), bundle());
    let server = Server::builder().no_node().create();
    assert_has_no_snowid(&postgres.start(&server));

    let mount = bundle.path().display();
    server.write_setting("dynamic_library_path", format!("$libdir:{mount}/lib"));
    if postgres.major() >= 18 {
        server.write_setting("extension_control_path", format!("$system:{mount}/share"));
    } else {
        for file in fs::read_dir(bundle.path().join("share/extension")).unwrap() {
            let file = file.unwrap();
            symlink(file.path(), postgres.extensions().join(file.file_name())).unwrap();
        }
    }
    run_page(&postgres.start(&server), "README.md");

    server.write_setting("shared_preload_libraries", "snowid");
    let running = postgres.start(&server);
    let mut db = running.connect();
    // Only a preloaded library gives a connection its slot before its first ID.
    assert!(db.one::<bool>("SELECT pg_backend_pid() IN (SELECT pid FROM snowflake_worker_id_t)"));
    assert!(db.one::<bool>("SELECT snowflake_nextval() > max(id) FROM orders"));
}

#[test]
fn the_installer_copies_all_that_the_quick_start_and_the_command_need() {
    let postgres = Installation::new();
    let command = postgres.pg_config().with_file_name("snowid");
    assert!(!command.exists());
    output(Command::new(bundle().path().join("install.sh")).arg(postgres.pg_config()));
    let server = Server::builder().no_node().create();
    run_page(&postgres.start(&server), "README.md");

    let _running = postgres.start(&server);
    let keys = output(Command::new(command).args(["keys", &server.conninfo("postgres")]));
    assert!(keys.contains("public.orders.id"), "{keys}");
}

#[test]
fn the_queries_the_alerts_the_plain_edition_and_the_notices_are_among_the_files() {
    let bundle = bundle();
    for (source, copy) in [
        ("monitoring", "monitoring"),
        ("sql/snowid-plain.sql", "share/extension/snowid-plain.sql"),
    ] {
        let paths = [source_root().join(source), bundle.path().join(copy)];
        output(Command::new("diff").args(paths));
    }
    let notices = fs::read_to_string(bundle.path().join("licenses/NOTICES")).unwrap();
    for of_library_or_command in ["==== pgrx v", "==== lexopt v"] {
        assert!(notices.contains(of_library_or_command));
    }
}

#[test]
fn the_installer_refuses_another_major_version() {
    let (postgres, bundle) = (Installation::new(), bundle());
    let script = bundle.path().join("install.sh");
    let text = fs::read_to_string(&script).unwrap();
    let mut for_13 = Command::new("sh");
    for_13
        .arg("-c")
        .arg(text.replace(&format!("major={}", postgres.major()), "major=13"));
    let result = for_13
        .arg(script)
        .arg(postgres.pg_config())
        .output()
        .unwrap();

    let complaint = String::from_utf8_lossy(&result.stderr);
    assert!(complaint.contains("are for PostgreSQL 13"), "{complaint}");
    assert!(!result.status.success());
    assert!(!postgres.extensions().join("snowid.control").exists());
}
