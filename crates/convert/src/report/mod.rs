//! What a conversion will break, or may.

mod audit;
mod evidence;
mod findings;
mod loose;
mod samples;

use std::collections::BTreeMap;

pub use audit::{Standing, audit};
pub use findings::{Findings, Verdict};

use crate::call::{Call, Purpose};
use crate::error::{Error, Result};
use crate::plan::Step;
use crate::server::Server;
use crate::survey::{Definition, Place, Scope};
use crate::text::array;

pub const USES_SEQUENCE: &str =
    "It uses the old sequence. Use the key's default, INSERT ... RETURNING or snowflake_currval().";

/// What the typed analysis looks at.
pub struct Subject<'a> {
    pub call: &'a Call,
    pub scope: &'a Scope,
    /// The definitions that are not rebuilt, but get new IDs.
    pub others: Vec<Definition>,
}

/// What it finds.
#[derive(Default)]
pub struct Usage {
    pub findings: Findings,
    /// The narrow columns that code treats as a key, each with that key's place in the scope, and an
    /// object that puts the key there, if there is one.
    pub columns: BTreeMap<Place, (usize, Option<String>)>,
    /// These make open connections compile functions again.
    pub refreshes: Vec<Step>,
}

pub struct Report {
    pub steps: Vec<Step>,
}

/// The one gate. It keeps no lock.
pub fn review(server: &dyn Server, call: &mut Call, scope: Scope) -> Result<(Scope, Report)> {
    let (findings, mut steps) = server.rehearse(|| {
        let others = Definition::on_holders(server, &scope.keys, &scope.columns)?;
        let subject = Subject {
            call,
            scope: &scope,
            others,
        };
        let mut usage = server.analyze(&subject).unwrap_or_else(|| Usage {
            findings: scope.findings.clone(),
            ..Usage::default()
        });
        for holder in scope.sequences.retiring().flat_map(|it| &it.holders) {
            usage.findings.add(Verdict::Commit, holder, USES_SEQUENCE);
        }
        remark(server, &scope, &mut usage.findings)?;
        check_frameworks(server, &scope, &mut usage.findings)?;
        loose::report(server, call, &scope, &mut usage)?;
        Ok((usage.findings, usage.refreshes))
    })?;
    let broken = findings.broken();
    let is_strict = matches!(call.purpose, Purpose::Many { .. }) && call.accept.is_empty();
    if is_strict && !call.dry_run && !broken.is_empty() {
        return Err(Error::Refused(snowid_core::error::Report::new(
            "2BP01",
            "cannot convert: some code would stop working at the commit",
            broken.join("\n"),
            "Change that code first. Or pass force => true, and replace it in the same transaction.",
        )));
    }
    steps.extend(findings.steps());
    Ok((scope, Report { steps }))
}

fn remark(server: &dyn Server, scope: &Scope, findings: &mut Findings) -> Result<()> {
    let [tables, places, relations, numbers] = scope.columns.holdings(&scope.keys, |_| true);
    let left = array(scope.sequences.left());
    let parameters: [&str; 5] = [&tables, &places, &relations, &numbers, &left];
    let rows: Vec<(String, String, String)> =
        server.rows(include_str!("remarks.sql"), &parameters)?;
    for (when, object, words) in rows {
        let verdict = if when == "commit" {
            Verdict::Commit
        } else {
            Verdict::LargeId
        };
        findings.add(verdict, &object, words);
    }
    Ok(())
}

fn check_frameworks(server: &dyn Server, scope: &Scope, findings: &mut Findings) -> Result<()> {
    let sql = "SELECT EXISTS (SELECT FROM pg_class WHERE relname = 'django_migrations')";
    if server.value(sql, &[])? {
        // A key that is wide already may have been widened behind Django's back.
        let is_narrow = scope.keys.iter().any(|key| key.limit < i64::MAX);
        let verdict = if is_narrow {
            Verdict::LargeId
        } else {
            Verdict::Guess
        };
        let words = "A model whose key is an AutoField or a SmallAutoField finds no row by a new ID, \
                     and its save() then inserts a duplicate. Make each a BigAutoField first, as with \
                     DEFAULT_AUTO_FIELD. Leave the tables of apps that you cannot change unconverted.";
        findings.add(verdict, "Django's models", words);
    }
    Ok(())
}

fn schema(call: &Call) -> &str {
    call.edition
        .as_ref()
        .map_or("public", |edition| &edition.schema)
}
