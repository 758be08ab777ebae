//! snowid beside the other ways to make a key, in one run on one machine.
//!
//! Usage: `bench [PART...]`. The results go to standard output, and a chart to `target/bench.svg`.

mod baseline;
mod calls;
mod chart;
mod citus;
mod clients;
mod convert;
mod decoding;
mod filters;
mod idle;
mod index;
mod inserts;
mod keys;
mod loads;
mod online;
mod plain;
mod report;

use report::Report;

type Part = (&'static str, fn(&mut Report));

const PARTS: &[Part] = &[
    ("call", calls::cost),
    ("routed", calls::routed),
    ("baseline", baseline::run),
    ("flat-out", calls::flat_out),
    ("lease", calls::leased),
    ("memory", calls::memory),
    ("decode", decoding::reading),
    ("mask", decoding::masking),
    ("filter", filters::run),
    ("copy", loads::copy),
    ("insert-select", loads::insert_select),
    ("single-row", clients::single_rows),
    ("index", index::sizes),
    ("idle", idle::now_and_then),
    ("restart", idle::after_restarts),
    ("together", idle::together),
    ("first-insert", idle::connect_and_insert),
    ("connect", clients::connection_start),
    ("citus", citus::run),
    ("convert", convert::run),
    ("online", online::run),
    ("plain", plain::run),
];

fn main() {
    let known = Vec::from_iter(PARTS.iter().map(|(name, _)| *name));
    let only: Vec<String> = std::env::args().skip(1).collect();
    if let Some(unknown) = only.iter().find(|name| !known.contains(&name.as_str())) {
        eprintln!(
            "There is no part {unknown}. The parts are: {}",
            known.join(" ")
        );
        std::process::exit(2);
    }
    print!(
        "{}",
        harness::output(harness::tool("postgres").arg("--version"))
    );
    let mut report = Report::default();
    for &(name, run) in PARTS {
        if only.is_empty() || only.iter().any(|it| it == name) {
            run(&mut report);
        }
    }
    report.finish();

    let is_charted = |title: &str| title == "One call" || title.contains("COPY of 2000000");
    let chart = chart::draw(
        report
            .tables
            .iter()
            .filter(|table| is_charted(&table.title)),
    );
    std::fs::write(harness::source_root().join("target/bench.svg"), chart).unwrap();
}
