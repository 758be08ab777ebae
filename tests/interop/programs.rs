//! Finding and running the clients.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use harness::{Server, output, source_root};
use tempfile::TempDir;

/// A file of this folder.
pub fn source(name: &str) -> PathBuf {
    source_root().join("tests/interop").join(name)
}

/// What `install.sh` has installed as `name`.
pub fn installed(name: &str) -> PathBuf {
    source_root().join("target/interop").join(name)
}

/// A copy of that in `dir`, for the servers' user, who may be shut out of the source tree.
pub fn installed_in(dir: &Path, name: &str) -> PathBuf {
    output(Command::new("cp").arg("-a").arg(installed(name)).arg(dir));
    dir.join(name)
}

/// A program whose environment names only `server` and the role `app`.
pub fn application(program: impl AsRef<Path>, server: &Server) -> Command {
    let mut command = Command::new(program.as_ref());
    command.env_clear().envs([
        ("PATH", std::env::var("PATH").unwrap().as_str()),
        ("PGHOST", "127.0.0.1"),
        ("PGPORT", &server.port().to_string()),
        ("PGUSER", "app"),
        ("PGDATABASE", "postgres"),
    ]);
    command
}

/// As `application`, in the database `shop`, and with the server's own `pg_dump` and `psql`.
pub fn owner(program: impl AsRef<Path>, server: &Server) -> Command {
    let path = ["SNOWID_BINDIR", "PATH"].map(|name| std::env::var(name).unwrap());
    let mut command = application(program, server);
    command.envs([("PGDATABASE", "shop"), ("PATH", &path.join(":"))]);
    command
}

/// Node with the installed packages, as `owner`.
pub fn node(server: &Server) -> Command {
    let mut node = owner("node", server);
    let url = format!("postgresql://app@127.0.0.1:{}/shop", server.port());
    node.env("NODE_PATH", installed("node/node_modules"));
    node.env("DATABASE_URL", url);
    node
}

/// A copy of one of this folder's folders, for a tool that writes beside its sources.
pub fn copy_of(name: &str) -> TempDir {
    let dir = TempDir::new().unwrap();
    output(
        Command::new("cp")
            .arg("-R")
            .arg(source(name).join("."))
            .arg(dir.path()),
    );
    dir
}

/// A program in the background. Dropping it kills it, and shows its log if the test has failed.
pub struct Daemon {
    child: Child,
    log: PathBuf,
}

impl Daemon {
    pub fn start(command: &mut Command, log: PathBuf) -> Self {
        let file = File::create(&log).unwrap();
        command.stdout(file.try_clone().unwrap()).stderr(file);
        let child = command.spawn().unwrap();
        Self { child, log }
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            let log = fs::read_to_string(&self.log).unwrap_or_default();
            eprintln!("--- {}:\n{log}", self.log.display());
        }
    }
}
