//! The scripts in `tests/cases/convert`. The first line of each says what is expected.

use std::fs;

use super::*;

/// What a script left and printed. It goes on past an error.
struct Outcome {
    server: Server,
    rows: String,
    errors: Vec<String>,
}

fn run(name: &str) -> Outcome {
    let path = harness::source_root().join(format!("tests/cases/convert/{name}.sql"));
    let server = Server::builder().start();
    let mut psql = server.psql(&fs::read_to_string(path).unwrap());
    let result = psql
        .args(["-At", "--set=ON_ERROR_STOP=0"])
        .output()
        .unwrap();
    let [rows, messages] = [result.stdout, result.stderr].map(|it| String::from_utf8(it).unwrap());
    let errors = messages
        .lines()
        .filter_map(|line| line.split_once("ERROR:  "));
    Outcome {
        server,
        rows,
        errors: errors.map(|(_, message)| message.into()).collect(),
    }
}

#[track_caller]
fn succeeds(name: &str) -> Outcome {
    let outcome = run(name);
    assert_eq!(outcome.errors, [""; 0]);
    outcome
}

impl Outcome {
    /// The objects that the report names, in its order.
    fn reported(&self) -> Vec<&str> {
        let verdicts = ["Breaks ", "A guess."];
        let rows = self.rows.lines().filter_map(|row| row.split_once('|'));
        rows.filter(|(_, note)| verdicts.iter().any(|verdict| note.starts_with(verdict)))
            .map(|(object, _)| object)
            .collect()
    }

    fn last_row(&self) -> &str {
        self.rows.lines().last().unwrap()
    }
}

#[test]
fn a_dry_run_leaves_no_trace_of_the_owners_function() {
    let outcome = succeeds("dry-run-calls-owners-function");
    assert_eq!(outcome.server.connect().text("TABLE callers"), "");
}

#[test]
fn a_helper_that_casts_the_key_from_text_is_reported() {
    let outcome = run("helper-casts-key-from-text");
    let row = "function public.trail_ids(text)|Breaks on the first large ID.";
    assert_mentions(&outcome.rows, &[row]);
    assert_mentions(&outcome.errors[0], &["out of range for type integer"]);
}

#[test]
fn an_index_function_may_need_the_search_path() {
    let outcome = run("index-function-needs-search-path");
    // From PostgreSQL 17 no such index can be made.
    let expected = usize::from(outcome.server.connect().major() >= 17);
    assert_eq!(outcome.errors.len(), expected, "{:?}", outcome.errors);
    let mut db = outcome.server.connect();
    db.run(&call("'spans', 'id'"));
    assert_new_id(&mut db, "INSERT INTO spans DEFAULT VALUES RETURNING id");
}

#[test]
fn children_with_not_nulls_of_their_own_convert_at_once() {
    let outcome = succeeds("inherited-not-null-one-hint-at-a-time");
    let mut db = outcome.server.connect();
    db.run(&call("'owners', 'id'"));
    db.run("INSERT INTO owners DEFAULT VALUES; INSERT INTO wills SELECT id, '' FROM owners");
}

#[test]
fn a_key_with_no_partition_for_new_ids_is_refused() {
    let outcome = run("no-partition-for-new-ids");
    assert_eq!(outcome.errors, ["table public.scans would refuse new IDs"]);
    assert_eq!(outcome.server.connect().text("TABLE scans"), "1");
}

#[test]
fn a_trigger_goes_on_in_a_connection_that_has_fired_it() {
    let outcome = succeeds("open-session-trigger-fails-after-convert");
    let logged = "SELECT count(*) FROM parcels JOIN parcel_log ON line = 'new ' || id";
    assert_eq!(outcome.server.connect().text(logged), "2");
}

#[test]
fn counters_and_other_keys_are_not_reported() {
    let outcome = succeeds("report-false-alarms");
    assert_mentions(&outcome.rows, &["The first new ID"]);
    assert_eq!(outcome.reported(), [""; 0]);
}

#[test]
fn columns_whose_names_have_foreign_keys_elsewhere_are_reported() {
    let rows = run("report-misses-loose-columns").rows;
    let rows = rows
        .lines()
        .filter_map(|row| row.split_once("|A guess. Other columns of its name"));
    let by_name: Vec<&str> = rows.map(|(object, _)| object).collect();
    assert_eq!(
        by_name,
        [
            "column parent_id of table public.snapshots",
            "column repository_id of table public.builds",
            "column creator_id of table public.builds",
        ]
    );
}

#[test]
fn a_reported_column_comes_with_its_cure_and_with_what_refers_to_it() {
    let outcome = run("reported-column-has-no-cure");
    assert_eq!(
        outcome.reported(),
        [
            "column holder of table public.badge_scans",
            "column member_id of table public.badges",
        ]
    );
    let cure = "Name it in widen if it holds keys";
    assert_eq!(outcome.rows.matches(cure).count(), 2, "{}", outcome.rows);
    outcome.server.connect().run(
        "INSERT INTO members DEFAULT VALUES; INSERT INTO badges TABLE members;
         INSERT INTO badge_scans TABLE badge_list",
    );
}

#[test]
fn a_retired_sequence_does_not_look_full() {
    let outcome = succeeds("retired-sequence-looks-full");
    assert_eq!(outcome.rows.lines().count(), 2, "{}", outcome.rows);
    let kept = "SELECT last_value FROM retired_pings_id_seq";
    assert_eq!(outcome.server.connect().text(kept), "2147483647");
}

#[test]
fn a_rule_that_called_the_sequence_takes_new_ids() {
    let outcome = succeeds("rule-calls-retired-sequence");
    let new = "SELECT word FROM terms WHERE id > 2 ^ 32";
    assert_eq!(outcome.server.connect().text(new), "spoon");
}

#[test]
fn a_table_is_rewritten_once_for_all_its_keys() {
    assert_eq!(succeeds("table-rewritten-once-per-key").rows, "1\n");
}

#[test]
fn a_trigger_that_passes_the_key_to_an_integer_helper_is_reported() {
    let outcome = run("trigger-passes-key-to-integer-helper");
    let row = "function public.crate_added()|Breaks at the commit.";
    assert_mentions(&outcome.rows, &[row, "bump(text, bigint)"]);
    assert_mentions(&outcome.errors[0], &["bump(unknown, bigint)"]);
}

#[test]
fn a_views_default_is_switched_too() {
    let outcome = succeeds("view-default-keeps-old-sequence");
    assert!(outcome.last_row().parse::<i64>().unwrap() > 1 << 32);
}

#[test]
fn a_view_that_passes_the_key_to_an_integer_function_is_refused_by_the_dry_run() {
    assert_eq!(
        run("view-passes-key-to-integer-function").errors,
        ["view public.ward_sizes does not work with a bigint key"; 2]
    );
}

#[test]
fn a_function_that_widening_breaks_at_once_is_reported_first() {
    let outcome = run("widen-only-breaks-function-at-once");
    assert_eq!(
        outcome.reported(),
        [
            "function public.free_bikes()",
            "function public.is_free(integer)"
        ]
    );
    assert_mentions(&outcome.rows, &["free_bikes()|Breaks at the commit."]);
    assert_mentions(&outcome.errors[0], &["is_free(bigint) does not exist"]);
}
