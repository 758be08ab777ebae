//! Real, throwaway servers on loopback, for the tests, the torture run and the benchmark.
//!
//! `scripts/staged.sh` provides the PostgreSQL installation, so run these through `make`.

pub mod citus;
mod db;
mod disk;
mod load;
pub mod plain;
mod process;
pub mod redis;
pub mod registry;
mod server;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use db::Db;
pub use disk::Disk;
pub use load::Load;
pub use process::{Port, as_server_user, output, scratch_dir, signal, tool};
pub use server::{Builder, Server};

/// The root of the source tree.
pub fn source_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// Polls until `probe` gives a value. The limit is generous: it only turns a hang into a failure.
#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(
            started.elapsed().as_secs() < 120,
            "gave up waiting for {what}"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Polls until `holds` is true.
#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}
