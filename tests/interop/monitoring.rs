//! The shipped queries under both exporters, and the shipped alerts on what they give.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;
use std::time::UNIX_EPOCH;

use harness::registry::{Registry, leased_id};
use harness::{Port, Server, as_server_user, output, plain, source_root, wait_for};

use crate::programs::{Daemon, installed, installed_in};

/// Starts an exporter with a copy of the shipped file `name`, and gives its samples of snowid, one a
/// line. `options` makes its arguments from that copy and the server's URI.
fn export(
    server: &Server,
    program: &str,
    name: &str,
    options: impl FnOnce(&mut Command, &Path, &str),
) -> Vec<String> {
    let (dir, port) = (server.dir(), Port::claim());
    let mut copy = Command::new("install");
    copy.arg("--mode=644")
        .arg(source_root().join("monitoring").join(name));
    output(copy.arg(dir));
    let mut command = as_server_user(installed_in(dir, program));
    command.arg(format!("--web.listen-address=127.0.0.1:{}", port.number));
    let source = format!(
        "postgresql://exporter@127.0.0.1:{}/postgres?sslmode=disable",
        server.port()
    );
    options(&mut command, &dir.join(name), &source);
    let _exporter = Daemon::start(&mut command, dir.join("exporter.log"));

    let mut stream = wait_for("the exporter", || {
        TcpStream::connect(("127.0.0.1", port.number)).ok()
    });
    stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
    let page = io::read_to_string(stream).unwrap();
    assert!(
        page.contains(" 200 OK") && !page.contains("\npg_up 0"),
        "{page}"
    );
    let label = format!("{{job=\"shop\",instance=\"{}\",", server.port());
    let samples = page.lines().filter(|line| line.starts_with("snowid_"));
    let with_labels = |line: &str| match line.contains('{') {
        true => line.replacen('{', &label, 1),
        false => line.replacen(' ', &format!("{label}}} "), 1),
    };
    samples.map(with_labels).collect()
}

/// What postgres_exporter gives, as a member of `pg_monitor`.
fn scrape(server: &Server) -> Vec<String> {
    let program = "prometheus-postgres-exporter";
    export(server, program, "queries.yaml", |command, file, source| {
        command.env("DATA_SOURCE_NAME", source);
        command.arg("--extend.query-path").arg(file);
    })
}

/// The same from sql_exporter.
fn collect(server: &Server) -> Vec<String> {
    let name = "snowid.collector.yaml";
    export(server, "sql_exporter", name, |command, file, source| {
        let config = file.with_file_name("sql_exporter.yaml");
        let text = format!(
            "{{target: {{data_source_name: '{source}', collectors: [snowid]}}, collector_files: [{name}]}}"
        );
        fs::write(&config, text).unwrap();
        command.arg("--config.file").arg(config);
    })
}

fn watched(server: Server) -> Server {
    server
        .connect()
        .run("CREATE ROLE exporter LOGIN IN ROLE pg_monitor");
    server
}

/// Checks which alerts fire after Prometheus has seen `samples` each minute for half an hour.
/// `course` says how a sample goes on, in promtool's notation.
#[track_caller]
fn assert_fire_in(course: impl Fn(&str, &str) -> String, samples: &[String], alerts: &[&str]) {
    let series = samples.iter().map(|sample| {
        let (name, value) = sample.rsplit_once(' ').unwrap();
        format!("{{series: '{name}', values: '{}'}}", course(name, value))
    });
    let expected = (alerts.iter())
        .map(|name| format!("{{labels: '{{alertname=\"Snowid{name}\"}}', value: 1}}"));
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write!(
        file,
        "{{rule_files: ['{}'], tests: [{{interval: 1m, input_series: [{}], promql_expr_test: [{{eval_time: 30m, \
         expr: 'group by (alertname) (ALERTS{{alertstate=\"firing\"}})', exp_samples: [{}]}}]}}]}}",
        source_root().join("monitoring/rules.yaml").display(),
        Vec::from_iter(series).join(", "),
        Vec::from_iter(expected).join(", "),
    )
    .unwrap();
    output(
        Command::new(installed("promtool"))
            .args(["test", "rules"])
            .arg(file.path()),
    );
}

fn steady(_: &str, value: &str) -> String {
    [value; 31].join(" ")
}

#[track_caller]
fn assert_fire(samples: &[String], alerts: &[&str]) {
    assert_fire_in(steady, samples, alerts);
}

#[test]
fn a_restart_is_quiet_and_a_registry_that_is_down_pages_before_inserts_stop() {
    let mut registry = Registry::postgres();
    let mut server = watched(registry.node().set("snowid.lease_ttl", "10min").start());
    // A copy that is made after the first ID starts ahead, for less long than the alert waits.
    let mut standby = server.standby();
    standby.start();
    leased_id(&server);
    server.restart();
    leased_id(&server);
    assert_fire(&[scrape(&server), scrape(&standby)].concat(), &[]);

    // The lease of 30 s is half over.
    registry.stop();
    let mut db = server.connect();
    db.wait_until("SELECT lease_seconds_left < 15 FROM snowflake_status");
    for samples in [scrape(&server), collect(&server)] {
        assert_fire(&samples, &["LeaseNotRenewed", "RegistryTrouble"]);
    }
    assert_fire(&scrape(&standby), &["RegistryTrouble"]);
    server.reconfigure("snowid.namespace", "next");
    db.wait_until("SELECT NOT can_issue FROM snowflake_status");
    assert_fire(&scrape(&server), &["CannotIssue", "RegistryTrouble"]);
}

#[test]
fn a_standby_without_a_number_of_its_own_and_missing_metrics_are_noticed() {
    let primary = watched(Server::builder().start());
    let mut copy = primary.standby();
    copy.start();
    let both = || [scrape(&primary), scrape(&copy)].concat();
    assert_fire(&both(), &["StandbySharesNumber"]);
    assert_fire(&collect(&copy), &["StandbySharesNumber"]);
    copy.reconfigure("snowid.node_id", "");
    assert_fire(&both(), &["StandbyLacksNumber"]);
    assert_fire(&collect(&copy), &["StandbyLacksNumber"]);
    copy.reconfigure("snowid.node_id", 2);
    assert_fire(&both(), &[]);
    copy.promote();
    let samples = both();
    assert_fire(&samples, &[]);

    // The exporter stays up when its query fails.
    copy.connect().run("DROP EXTENSION snowid");
    assert_fire(&scrape(&copy), &["MetricsMissing"]);
    let instance = format!("instance=\"{}\"", copy.port());
    let ends = |name: &str, value: &str| match name.contains(&instance) {
        true => format!("{value} stale"),
        false => steady(name, value),
    };
    assert_fire_in(ends, &samples, &["MetricsMissing"]);
}

#[test]
fn two_primaries_with_one_number_page_whatever_their_editions_and_exporters() {
    let extension = Server::builder().set("snowid.namespace", "Default");
    let extension = watched(extension.start());
    let other = watched(Server::builder().no_node().bare().start());
    let mut db = other.connect();
    db.run(&plain::script());
    db.run("SELECT snowflake_configure(1)");
    for export in [scrape, collect] {
        assert_fire(
            &[scrape(&extension), export(&other)].concat(),
            &["NumberShared"],
        );
    }
    db.run("ALTER DATABASE postgres SET snowid.namespace = 'billing'");
    assert_fire(&[collect(&extension), collect(&other)].concat(), &[]);
}

#[test]
fn both_exporters_give_the_same_metrics() {
    let registry = Registry::postgres();
    let server = watched(registry.node().set("snowid.lease_ttl", "10min").start());
    leased_id(&server);
    let [old, new] = [scrape(&server), collect(&server)].map(|samples| {
        let name = |sample: &String| sample.split_once('{').unwrap().0.to_owned();
        BTreeSet::from_iter(samples.iter().map(name))
    });
    assert!(old.len() > 10 && old == new, "{old:?} {new:?}");
}

#[test]
fn the_clock_the_disk_and_the_layout_have_their_alerts() {
    // This layout lasts under nine years.
    let epoch = UNIX_EPOCH.elapsed().unwrap().as_millis() - 3_600_000;
    let layout = format!("epoch={epoch} node=5 worker=10 sequence=10");
    let server = watched(
        Server::builder()
            .set("snowid.layout", layout)
            .fake_clock(0)
            .start(),
    );
    let mut db = server.connect();
    db.run("SELECT snowflake_advance(snowflake_min_id(now() + '1 h'))");
    server.set_clock(3 * 86_400);
    db.id();
    let samples = scrape(&server);
    assert_fire(&samples, &["ClockLeapt", "LayoutRunsOut"]);

    server.set_clock(0);
    db.id();
    let rising = |name: &str, value: &str| match name.contains("_total{") {
        true => format!("{value}+120x30"),
        false => steady(name, value),
    };
    assert_fire_in(
        rising,
        &scrape(&server),
        &["CallsWait", "IdsAhead", "LayoutRunsOut", "SlowDisk"],
    );

    let rules = fs::read_to_string(source_root().join("monitoring/rules.yaml")).unwrap();
    let words = rules.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let used = BTreeSet::from_iter(words.filter(|word| word.starts_with("snowid_")));
    let given = BTreeSet::from_iter(
        samples
            .iter()
            .map(|sample| sample.split_once('{').unwrap().0),
    );
    assert!(used.is_subset(&given), "{used:?} {given:?}");
}
