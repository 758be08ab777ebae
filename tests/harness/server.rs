//! A PostgreSQL server that a test starts, mistreats and stops.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::OnceLock;

use tempfile::TempDir;

use crate::{
    Db, Disk, Port, as_server_user, output, scratch_dir, signal, tool, wait_for, wait_until,
};

const SETTINGS: &str = "listen_addresses = '127.0.0.1'
unix_socket_directories = ''
shared_buffers = 16MB
fsync = off
wal_log_hints = on
wal_keep_size = 256MB
timezone = 'UTC'
jit = off
";

/// A server yet to be made. By default it is node 1, has the extension in the database `postgres`,
/// and does not preload it.
pub struct Builder {
    settings: Vec<(String, String)>,
    clock: Option<i64>,
    watched_disk: bool,
    extension: bool,
    is_unrelated: bool,
}

impl Builder {
    /// Adds a line to `postgresql.conf`.
    pub fn set(mut self, name: &str, value: impl ToString) -> Self {
        self.settings.push((name.into(), value.to_string()));
        self
    }

    /// Sets `snowid.node_id`.
    pub fn node(self, node: impl ToString) -> Self {
        self.set("snowid.node_id", node)
    }

    /// Leaves `snowid.node_id` unset.
    pub fn no_node(mut self) -> Self {
        self.settings.retain(|(name, _)| name != "snowid.node_id");
        self
    }

    /// Preloads the library.
    pub fn preload(self) -> Self {
        self.set("shared_preload_libraries", "snowid")
    }

    /// Gives the server a clock that `Server::set_clock` can step, starting `seconds` off.
    pub fn fake_clock(mut self, seconds: i64) -> Self {
        self.clock = Some(seconds);
        self
    }

    /// Gives the server a disk that `Server::disk` can watch and spoil.
    pub fn watched_disk(mut self) -> Self {
        self.watched_disk = true;
        self
    }

    /// Does not create the extension.
    pub fn bare(mut self) -> Self {
        self.extension = false;
        self
    }

    /// Runs `initdb` for this server alone. Others all have one system identifier.
    pub fn unrelated(mut self) -> Self {
        self.is_unrelated = true;
        self
    }

    /// Makes the data directory, and leaves the server stopped and with no extension.
    pub fn create(self) -> Server {
        let server = Server::empty();
        if self.is_unrelated {
            initdb(&server.data_dir());
        } else {
            let mut cp = as_server_user("cp");
            output(cp.arg("-a").arg(template()).arg(server.data_dir()));
        }
        server.append_config(SETTINGS);
        for (name, value) in &self.settings {
            server.write_setting(name, value);
        }
        if self.watched_disk {
            output(as_server_user("mkdir").arg(server.disk().0));
        }
        if let Some(seconds) = self.clock {
            server.set_clock(seconds);
        }
        server
    }

    /// Makes the server and starts it.
    pub fn start(self) -> Server {
        let extension = self.extension;
        let mut server = self.create();
        server.start();
        if extension {
            server.connect().run("CREATE EXTENSION snowid");
        }
        server
    }
}

fn initdb(data: &Path) {
    let options =
        "--no-sync --auth=trust --username=postgres --locale=C --encoding=UTF8 --wal-segsize=1";
    output(tool("initdb").args(options.split(' ')).arg(data));
}

/// A data directory fresh from `initdb`, made once.
fn template() -> &'static Path {
    static TEMPLATE: OnceLock<PathBuf> = OnceLock::new();
    TEMPLATE.get_or_init(|| {
        let data = scratch_dir().keep().join("data");
        initdb(&data);
        data
    })
}

/// The library that `tests/harness/NAME.c` makes. It is built once.
fn shim(name: &str, built: &'static OnceLock<String>) -> &'static str {
    built.get_or_init(|| {
        let library = scratch_dir().keep().join(format!("{name}.so"));
        let source = crate::source_root().join(format!("tests/harness/{name}.c"));
        output(
            Command::new("cc")
                .args(["-shared", "-fPIC", "-o"])
                .args([&library, &source]),
        );
        library.display().to_string()
    })
}

/// A server on a loopback port, whose superuser is `postgres`. Dropping it stops and removes it.
pub struct Server {
    /// More arguments for the postmaster.
    pub arguments: Vec<String>,
    postmaster: Option<Child>,
    port: Port,
    dir: TempDir,
}

impl Server {
    /// Begins the description of a server.
    pub fn builder() -> Builder {
        let builder = Builder {
            settings: Vec::new(),
            clock: None,
            watched_disk: false,
            extension: true,
            is_unrelated: false,
        };
        builder.node(1)
    }

    fn empty() -> Self {
        Self {
            arguments: Vec::new(),
            postmaster: None,
            port: Port::claim(),
            dir: scratch_dir(),
        }
    }

    /// The TCP port.
    pub fn port(&self) -> u16 {
        self.port.number
    }

    /// A folder for other files, which the server's user owns.
    pub fn dir(&self) -> &Path {
        self.dir.path()
    }

    /// The data directory.
    pub fn data_dir(&self) -> PathBuf {
        self.dir().join("data")
    }

    /// All that the server has logged.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.dir().join("log")).unwrap_or_default()).into_owned()
    }

    /// The superuser's connection string. A key that is added to its end overrides it.
    pub fn conninfo(&self, database: &str) -> String {
        format!(
            "host=127.0.0.1 port={} user=postgres dbname='{database}'",
            self.port()
        )
    }

    /// Connects as the superuser to the database `postgres`.
    #[track_caller]
    pub fn connect(&self) -> Db {
        self.connect_with("")
    }

    /// Connects with other keys, such as `user=app dbname=shop`.
    #[track_caller]
    pub fn connect_with(&self, keys: &str) -> Db {
        Db::connect(&format!("{} {keys}", self.conninfo("postgres"))).unwrap()
    }

    /// Creates a database with the extension, and connects to it.
    #[track_caller]
    pub fn create_database(&self, name: &str) -> Db {
        self.connect().run(&format!("CREATE DATABASE {name}"));
        let mut db = self.connect_with(&format!("dbname={name}"));
        db.run("CREATE EXTENSION snowid");
        db
    }

    /// One of PostgreSQL's programs, aimed at this server's database `postgres`, and run in `dir`.
    pub fn client(&self, name: &str) -> Command {
        let mut command = tool(name);
        command
            .current_dir(self.dir())
            .env("PGPORT", self.port().to_string());
        command.envs([
            ("PGHOST", "127.0.0.1"),
            ("PGUSER", "postgres"),
            ("PGDATABASE", "postgres"),
        ]);
        command
    }

    /// `psql`, about to read `script`. It stops at the first error.
    pub fn psql(&self, script: &str) -> Command {
        let mut input = tempfile::tempfile().unwrap();
        input.write_all(script.as_bytes()).unwrap();
        std::io::Seek::rewind(&mut input).unwrap();
        let mut command = self.client("psql");
        command
            .args(["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1"])
            .stdin(input);
        command
    }

    fn append_config(&self, lines: &str) {
        let file = File::options()
            .append(true)
            .open(self.data_dir().join("postgresql.conf"));
        file.unwrap().write_all(lines.as_bytes()).unwrap();
    }

    /// Adds a setting to `postgresql.conf`, for the next start or reload.
    pub fn write_setting(&self, name: &str, value: impl ToString) {
        self.append_config(&format!(
            "{name} = '{}'\n",
            value.to_string().replace('\'', "''")
        ));
    }

    /// Changes a setting by reload, and returns when new connections have it.
    pub fn reconfigure(&self, name: &str, value: impl ToString) {
        let loaded = || self.connect().text("SELECT pg_conf_load_time()");
        let before = loaded();
        self.write_setting(name, value);
        signal(self.pid(), "SIGHUP");
        wait_until("the reload", || loaded() != before);
    }

    /// Puts the wall clock `seconds` from the true time. A running server needs `fake_clock`.
    pub fn set_clock(&self, seconds: i64) {
        let draft = self.dir().join("clock.draft");
        fs::write(&draft, format!("{seconds:+}\n")).unwrap();
        output(Command::new("chmod").arg("644").arg(&draft));
        fs::rename(draft, self.dir().join("clock")).unwrap();
    }

    /// Starts the server, and returns when it takes connections.
    pub fn start(&mut self) {
        let log = File::options()
            .create(true)
            .append(true)
            .open(self.dir().join("log"))
            .unwrap();
        let mut command = tool("postgres");
        command
            .arg("-D")
            .arg(self.data_dir())
            .arg("-p")
            .arg(self.port().to_string());
        command
            .args(&self.arguments)
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        let clock = self.dir().join("clock");
        let mut libraries = Vec::new();
        if self.disk().0.exists() {
            static DISK: OnceLock<String> = OnceLock::new();
            libraries.push(shim("disk", &DISK));
            command.env("SNOWID_DISK", self.disk().0);
        }
        if clock.exists() {
            static CLOCK: OnceLock<String> = OnceLock::new();
            libraries.extend([
                shim("clock", &CLOCK),
                "/usr/$LIB/faketime/libfaketimeMT.so.1",
            ]);
            command.env("FAKETIME_TIMESTAMP_FILE", clock);
            command.envs([("FAKETIME_NO_CACHE", "1"), ("DONT_FAKE_MONOTONIC", "1")]);
            // A step of the clock does not change the times that files have.
            command.env("NO_FAKE_STAT", "1");
        }
        command.env("LD_PRELOAD", libraries.join(" "));
        self.postmaster = Some(command.spawn().unwrap());
        self.wait_for_connections();
    }

    /// Waits until the server takes connections, as after the crash of a backend.
    pub fn wait_for_connections(&mut self) -> Db {
        wait_for("the server to start", || {
            let exit = self.postmaster.as_mut().unwrap().try_wait().unwrap();
            assert!(exit.is_none(), "the server exited");
            Db::connect(&self.conninfo("postgres")).ok()
        })
    }

    /// The postmaster's process.
    pub fn pid(&self) -> i32 {
        self.postmaster.as_ref().expect("a running server").id() as i32
    }

    fn children(&self) -> Vec<i32> {
        let listed = fs::read_to_string(format!("/proc/{0}/task/{0}/children", self.pid()));
        listed
            .unwrap_or_default()
            .split_whitespace()
            .map(|pid| pid.parse().unwrap())
            .collect()
    }

    /// Sends a signal, such as `SIGSTOP`, to the postmaster and then to each of its children.
    pub fn signal_all(&self, name: &str) {
        signal(self.pid(), name);
        self.children()
            .into_iter()
            .for_each(|pid| signal(pid, name));
    }

    fn end(&mut self, name: &str) {
        let pid = self.pid();
        signal(pid, name);
        let postmaster = self.postmaster.as_mut().unwrap();
        wait_for("the server to stop", || postmaster.try_wait().unwrap());
        self.postmaster = None;
        // libfaketime leaves these behind, and fails in a later process with the same number.
        for name in ["faketime_shm", "sem.faketime_sem"] {
            let _ = fs::remove_file(format!("/dev/shm/{name}_{pid}"));
        }
    }

    /// A fast shutdown.
    pub fn stop(&mut self) {
        self.end("SIGINT");
    }

    /// A fast shutdown and a start.
    pub fn restart(&mut self) {
        self.stop();
        self.start();
    }

    /// Kills the postmaster and all its children with `SIGKILL`, and waits until they are gone.
    pub fn crash(&mut self) {
        let is_stopped = |pid: i32| matches!(process_state(pid), None | Some('T' | 'Z'));
        signal(self.pid(), "SIGSTOP");
        wait_until("the postmaster to stop forking", || is_stopped(self.pid()));
        let children = self.children();
        children.iter().for_each(|&pid| signal(pid, "SIGKILL"));
        self.end("SIGKILL");
        let is_gone = |&pid: &i32| matches!(process_state(pid), None | Some('Z'));
        wait_until("the backends to die", || children.iter().all(is_gone));
    }

    /// Removes what the server keeps in memory over a restart, as a reboot or a new container does.
    pub fn lose_memory(&self) {
        let _ = fs::remove_file(self.memory());
    }

    /// Where that is. With no data directory, or no such memory, nowhere.
    pub fn memory(&self) -> PathBuf {
        let find = |data: fs::Metadata| {
            let stem = format!("/dev/shm/snowid.2.{}.{}.", data.dev(), data.ino());
            let paths = fs::read_dir("/dev/shm").ok()?.flatten().map(|it| it.path());
            paths
                .into_iter()
                .find(|it| it.to_string_lossy().starts_with(&stem))
        };
        (fs::metadata(self.data_dir()).ok().and_then(find)).unwrap_or_default()
    }

    /// The disk that the horizon file is on.
    pub fn disk(&self) -> Disk {
        Disk(self.dir().join("disk"))
    }

    /// Kills a server with a `watched_disk`, and throws away all of the horizon that was not synced.
    pub fn cut_power(&mut self) {
        self.crash();
        self.lose_memory();
        let file = self.data_dir().join("snowid_horizon");
        match self.disk().synced() {
            synced if synced.is_empty() => _ = fs::remove_file(file),
            synced => fs::write(file, synced).unwrap(),
        }
    }

    /// Starts this base backup, and recovers it from the WAL of the stopped `source` to a restore point.
    pub fn recover_to(&mut self, source: &Self, point: &str) {
        let wal = source.data_dir().join("pg_wal");
        self.write_setting("restore_command", format!("cp {}/%f %p", wal.display()));
        self.write_setting("recovery_target_name", point);
        self.write_setting("recovery_target_action", "promote");
        output(as_server_user("touch").arg(self.data_dir().join("recovery.signal")));
        self.start();
        self.connect().wait_until("SELECT NOT pg_is_in_recovery()");
        // A later copy of this server is no such recovery.
        self.write_setting("restore_command", "");
        self.write_setting("recovery_target_name", "");
    }

    /// Runs `pg_upgrade` from the stopped `old` to this server, which has never been started.
    pub fn upgrade_from(&self, old: &Self) {
        let mut upgrade = self.client("pg_upgrade");
        upgrade
            .env_remove("PGHOST")
            .env("PGBINOLD", std::env::var("SNOWID_BINDIR").unwrap())
            .env("PGDATAOLD", old.data_dir())
            .env("PGDATANEW", self.data_dir());
        output(&mut upgrade);
    }

    fn backup(&self, options: &[&str]) -> Self {
        let copy = Self::empty();
        let mut command = self.client("pg_basebackup");
        command
            .args(["--checkpoint=fast", "--no-sync"])
            .args(options);
        output(command.arg("--pgdata").arg(copy.data_dir()));
        if self.disk().0.exists() {
            output(as_server_user("mkdir").arg(copy.disk().0));
        }
        copy
    }

    /// A stopped server made from a base backup, with this one's configuration and the true clock.
    pub fn base_backup(&self) -> Self {
        self.backup(&[])
    }

    /// A stopped server made by `cp -a` of this stopped one.
    pub fn copy_of_files(&self) -> Self {
        let (copy, mut cp) = (Self::empty(), as_server_user("cp"));
        output(cp.arg("-a").args([self.data_dir(), copy.data_dir()]));
        copy
    }

    /// As `base_backup`, but it will start as a standby of this server.
    pub fn standby(&self) -> Self {
        self.backup(&["--write-recovery-conf"])
    }

    /// Waits until this standby has replayed all that `primary` has committed.
    pub fn catch_up_with(&self, primary: &Self) {
        let lsn = primary.connect().text("SELECT pg_current_wal_flush_lsn()");
        self.connect()
            .wait_until(&format!("SELECT pg_last_wal_replay_lsn() >= '{lsn}'"));
    }

    /// Promotes this standby.
    pub fn promote(&self) {
        let mut db = self.connect();
        db.run("SELECT pg_promote(false)");
        db.wait_until("SELECT NOT pg_is_in_recovery()");
    }
}

fn process_state(pid: i32) -> Option<char> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    stat.rsplit_once(") ")?.1.chars().next()
}

impl Drop for Server {
    fn drop(&mut self) {
        if self.postmaster.is_some() {
            self.signal_all("SIGCONT");
            self.end("SIGQUIT");
        }
        self.lose_memory();
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<&str> = log.lines().collect();
            let tail = lines[lines.len().saturating_sub(30)..].join("\n");
            eprintln!(
                "--- the log of the server on port {} ends:\n{tail}",
                self.port()
            );
        }
    }
}
