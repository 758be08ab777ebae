//! Follows `docs/tutorial.md` and `docs/adding-a-shard.md` as a reader does.

use std::env;

use harness::{Port, Server, as_server_user, output, scratch_dir};

use crate::docs::{blocks, fenced};

const TUTORIAL: &str = "docs/tutorial.md";

/// Stops at the first command that fails, and then leaves no server running.
const PROLOGUE: &str = r#"set -eo pipefail
exec 2>&1
trap 'for pid in "$TMPDIR"/*/*/postmaster.pid; do [ ! -f "$pid" ] || pg_ctl stop -m immediate -D "${pid%/*}"; done' EXIT
"#;

/// All that the reader types after installing snowid, as a script. The SQL between a line that opens
/// `psql` and the next `\q` becomes a here-document.
fn typed(ports: &[Port; 3]) -> String {
    let mut all = fenced(TUTORIAL);
    all.retain(|(fence, _)| fence == "sh" || fence == "sql manual");
    assert!(all.remove(0).1.contains("make install"));
    let mut script = String::from(PROLOGUE);
    for line in all.iter().flat_map(|(_, body)| body.lines()) {
        let opens_psql = line.starts_with("psql") && !line.contains(" -c ");
        let mut words = Vec::from_iter(line.split(' ').map(String::from));
        for (shown, port) in ["5441", "5442", "5443"].into_iter().zip(ports) {
            for word in words.iter_mut().filter(|word| *word == shown) {
                *word = port.number.to_string();
            }
        }
        script += &words.join(" ").replace("\\q", "SQL");
        script += if opens_psql { " <<'SQL'\n" } else { "\n" };
    }
    script
}

/// The words of `text` with one space between them.
fn words(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[test]
fn the_tutorial_prints_what_it_shows() {
    let ports = [(); 3].map(|()| Port::claim());
    let folder = scratch_dir();
    let path = ["SNOWID_BINDIR", "PATH"].map(|name| env::var(name).unwrap());
    let mut shell = as_server_user("bash");
    shell.env("PATH", path.join(":"));
    shell.env("TMPDIR", folder.path());
    let printed = output(shell.arg("-c").arg(typed(&ports)));
    println!("{printed}");

    assert_eq!(printed.matches("ERROR:").count(), 1);
    for shown in blocks(TUTORIAL, "text") {
        assert!(words(&printed).contains(&words(&shown)), "{shown}");
    }
    // An example's digits differ in each run, and in time so does their number.
    let shape = |text: &str| words(&text.replace(|c: char| c.is_ascii_digit() || c == '-', ""));
    for shown in blocks(TUTORIAL, "text example") {
        assert!(shape(&printed).contains(&shape(&shown)), "{shown}");
    }
}

#[test]
fn a_shard_from_a_backup_is_refused_until_it_has_its_own_number() {
    let steps = blocks("docs/adding-a-shard.md", "sql manual");
    let [survey, status, configure, check, empty] = steps.try_into().unwrap();
    let source = Server::builder().start();
    let mut old = source.connect();
    old.run("CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_nextval())");
    old.run("INSERT INTO orders DEFAULT VALUES");
    let surveyed = old.text(&survey);
    let layout = surveyed.strip_prefix("1|setting|").unwrap();

    let mut shard = source.base_backup();
    shard.start();
    let mut new = shard.connect();
    let refusal = new.text(&status);
    assert!(
        refusal.starts_with("f|cannot use node number 1 on a copy of the server that has it"),
        "{refusal}"
    );
    new.run(&configure);
    assert_eq!(new.text(&check), format!("t|2|{layout}"));
    new.run(&empty);

    for (mut db, nodes) in [(old, "1\n1"), (new, "2")] {
        db.run("INSERT INTO orders DEFAULT VALUES");
        assert_eq!(db.text("SELECT snowflake_node(id) FROM orders"), nodes);
    }
}
