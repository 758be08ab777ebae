//! Runs the `sql` blocks of the README and of each page under `docs`, and follows their links.
//!
//! A page's blocks run in order, in one `psql` session, on a fresh server that is node 1 and has the
//! extension; the README's starts with neither. A block that needs more is fenced as `sql manual`,
//! and another test takes it with `blocks`.

use std::fs;

use harness::{Server, output, source_root};

/// The text of a page, such as `docs/recipes.md`.
pub fn read(page: &str) -> String {
    fs::read_to_string(source_root().join(page)).unwrap()
}

/// The pages under `docs`.
fn manual() -> Vec<String> {
    let entries = fs::read_dir(source_root().join("docs")).unwrap();
    let pages = entries.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    pages.filter(|page| page.ends_with(".md")).collect()
}

/// Each block of a page: what follows its opening "```", and its lines.
pub fn fenced(page: &str) -> Vec<(String, String)> {
    let text = read(page);
    let blocks = text.split("```").skip(1).step_by(2);
    let parts = blocks.map(|block| block.split_once('\n').unwrap());
    Vec::from_iter(parts.map(|(fence, body)| (fence.into(), body.into())))
}

/// The blocks of a page whose opening fence is "```" and `fence`.
pub fn blocks(page: &str, fence: &str) -> Vec<String> {
    let wanted = fenced(page).into_iter().filter(|block| block.0 == fence);
    wanted.map(|block| block.1).collect()
}

/// Runs a page's `sql` blocks, which must succeed. One that a `result` block follows must print that,
/// as `psql -At` does.
pub fn run_page(server: &Server, page: &str) {
    const NEXT: &str = "-- next block\n";
    let all = fenced(page);
    let examples = Vec::from_iter(all.iter().enumerate().filter(|(_, it)| it.0 == "sql"));
    let script = (examples.iter()).map(|(_, (_, sql))| format!("\\echo {NEXT}{sql}"));
    let printed = output(server.psql(&String::from_iter(script)).arg("-At"));
    let mut checked = 0;
    for ((at, (_, sql)), printed) in examples.iter().zip(printed.split(NEXT).skip(1)) {
        if let Some((_, shown)) = all.get(at + 1).filter(|it| it.0 == "result") {
            assert_eq!(printed, shown, "{page}:\n{sql}");
            checked += 1;
        }
    }
    assert_eq!(checked, blocks(page, "result").len(), "{page}");
}

#[test]
fn the_readme_takes_a_new_server_to_its_first_id() {
    let server = Server::builder().no_node().bare().start();
    run_page(&server, "README.md");
    assert!(
        server
            .connect()
            .one::<bool>("SELECT min(snowflake_node(id)) = 1 FROM orders")
    );
}

#[test]
fn the_readmes_call_for_javascript_gives_ids_that_fit_a_number() {
    let readme = read("README.md");
    let mut spans = readme.split('`');
    let call = spans.find(|it| it.contains("layout => 'javascript'"));
    let server = Server::builder().no_node().start();
    let mut db = server.connect();
    db.run(call.unwrap());
    assert!(db.id() < 1 << 53);
}

#[test]
fn the_examples_in_the_manual_run() {
    let mut pages = manual();
    pages.push("CHANGELOG.md".into());
    pages.retain(|page| !blocks(page, "sql").is_empty());
    assert!(!pages.is_empty());
    for page in pages {
        println!("{page}");
        run_page(&Server::builder().start(), &page);
    }
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let anchor = |line: &str| {
        let heading = line.strip_prefix('#')?.trim_start_matches('#').trim();
        let kept = heading.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
        Some(kept.to_lowercase().replace(' ', "-"))
    };
    read(page).lines().filter_map(anchor).collect()
}

/// A page's links within the project. Each is a path from the source root, and an anchor or "".
fn links(page: &str) -> Vec<(String, String)> {
    let folder = &page[..page.rfind('/').map_or(0, |slash| slash + 1)];
    let resolve = |link: &str| {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = match file {
            "" => page.into(),
            _ => format!("{folder}{file}").replace("docs/../", ""),
        };
        (target, anchor.into())
    };
    let text = read(page);
    let all = (text.split("](").skip(1)).map(|rest| rest.split(')').next().unwrap());
    Vec::from_iter(all.filter(|it| !it.starts_with("https:")).map(resolve))
}

#[test]
fn every_link_leads_somewhere_and_the_readme_leads_to_every_page() {
    let mut unreached = manual();
    unreached.extend(["CHANGELOG.md", "SECURITY.md"].map(String::from));
    let mut to_read = vec!["README.md".to_string()];
    let mut broken = Vec::new();
    while let Some(page) = to_read.pop() {
        for (target, anchor) in links(&page) {
            let is_there = source_root().join(&target).exists()
                && (anchor.is_empty() || anchors(&target).contains(&anchor));
            if !is_there {
                broken.push(format!("{page}: {target}#{anchor}"));
            }
            to_read.extend(unreached.extract_if(.., |it| *it == target));
        }
    }
    assert_eq!(broken, [""; 0], "these links lead nowhere");
    assert_eq!(unreached, [""; 0], "no link leads to these pages");
}

#[test]
fn every_shipped_alert_has_a_runbook() {
    let rules = read("monitoring/rules.yaml");
    let names = rules
        .lines()
        .filter_map(|line| line.split_once("- alert: "));
    let alerts = Vec::from_iter(names.map(|(_, name)| name));
    let (runbooks, index) = (read("docs/alerts.md"), read("docs/operations.md"));
    let headings = runbooks.lines().filter_map(|line| line.strip_prefix("## "));
    assert!(!alerts.is_empty());
    assert_eq!(Vec::from_iter(headings), alerts);
    for alert in alerts {
        assert!(
            index.contains(&format!("[`{alert}`](alerts.md#")),
            "{alert}"
        );
    }
}
