//! The one gate: a conversion goes on only when the caller has accepted each finding, or widened it.

use std::collections::HashSet;

use snowid_core::error::Report as Refusal;

use super::code::{self, Code};
use super::columns::{Catalog, Column};
use super::findings::{Finding, Findings};
use super::names::Names;
use super::suspects::{self, Suspects};
use super::{clients, passing};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::plan::Step;
use crate::server::Server;
use crate::survey::{Place, Scope};

pub struct Report {
    /// The worst come first.
    pub findings: Vec<Finding>,
    /// The last rows of the result: what mends the code that can be mended, the findings, and in a dry
    /// run the call that would pass.
    pub steps: Vec<Step>,
}

/// Refuses while a finding is open, unless the call is a dry run. The columns that `widen` names are
/// added to `call`, and the scope that it returns has them. It keeps no lock.
pub fn review(server: &dyn Server, call: &mut Call, mut scope: Scope) -> Result<(Scope, Report)> {
    let (accept, widen) = (
        Names::new("accept", &call.accept),
        Names::new("widen", &call.widen),
    );
    let catalog = Catalog::read(server)?;
    let numbers = catalog
        .columns
        .values()
        .filter(|it| it.description.is_some());
    let numbers: Vec<&Column> = numbers.collect();
    let objects: Vec<&str> = numbers.iter().map(|column| column.object()).collect();
    let named = widen.resolve(&objects, "integer column")?.into_iter();
    let named: Vec<&Column> = named.map(|place| numbers[place]).collect();
    if let Some(column) = named.iter().find(|it| it.manual_cure.is_some()) {
        return Err(cannot_widen(column));
    }

    // A column that is widened holds keys from then on, so it can lead to more.
    let mut further: Vec<Place> = named
        .iter()
        .filter(|it| it.is_narrow)
        .map(|it| it.place())
        .collect();
    let (mut findings, code) = loop {
        scope = take_in(server, call, scope, &further)?;
        let (findings, code, suspects) =
            server.rehearse(|| gather(server, call, &scope, &catalog))?;
        let objects: Vec<&str> = findings.iter().map(|it| it.object.as_str()).collect();
        let accepted = accept.candidates(&objects).concat().into_iter();
        let accepted: HashSet<&str> = accepted.map(|place| objects[place]).collect();
        let columns = suspects.keys().map(|place| &catalog.columns[place]);
        let left = columns.filter(|it| it.can_widen() && !accepted.contains(it.object()));
        further = left.map(Column::place).collect();
        if !widen.has_all || further.iter().all(|it| call.also_widen.contains(it)) {
            break (findings, code);
        }
    };
    let mut steps = code.refreshes;
    if scope.is_done() {
        let findings = Vec::new();
        return Ok((scope, Report { findings, steps }));
    }

    let objects: Vec<&str> = findings.iter().map(|it| it.object.as_str()).collect();
    let accepted: HashSet<usize> = accept.resolve(&objects, "finding")?.into_iter().collect();
    for (place, finding) in findings.iter_mut().enumerate() {
        let is_harmless = call.widen_only && finding.needs_large_id;
        finding.is_open = !(is_harmless || accept.has_all || accepted.contains(&place));
    }
    let open: Vec<&Finding> = findings.iter().filter(|it| it.is_open).collect();
    let passing = || passing::call(server, call, &scope, &open, code.is_analyzed);
    if !call.dry_run && !open.is_empty() {
        return Err(refusal(&open, &passing()?));
    }
    steps.extend(findings.iter().map(|it| match it.verdict.is_guess() {
        true => Step::note(&it.object, &it.note),
        false => Step::warning(&it.object, &it.note),
    }));
    if call.dry_run {
        steps.push(Step::note("call", passing()?));
    }
    Ok((scope, Report { findings, steps }))
}

/// The scope with `further` columns to widen.
fn take_in(server: &dyn Server, call: &mut Call, scope: Scope, further: &[Place]) -> Result<Scope> {
    let held: HashSet<Place> = scope.columns.holders().map(|(place, _)| place).collect();
    if further.iter().all(|place| held.contains(place)) {
        return Ok(scope);
    }
    call.also_widen
        .extend(further.iter().filter(|it| !held.contains(it)));
    Scope::survey(server, call).map_err(|error| match error.into_report() {
        Err(failure) => Error::Failed(failure),
        Ok(mut refusal) => {
            refusal.hint += " This comes of a column that widen added. To leave a column as it is, name it in accept.";
            refusal.into()
        }
    })
}

fn gather(
    server: &dyn Server,
    call: &Call,
    scope: &Scope,
    catalog: &Catalog,
) -> Result<(Vec<Finding>, Code, Suspects)> {
    let mut findings: Findings = scope.findings.clone();
    clients::report(server, scope, &mut findings)?;
    let mut code = code::review(server, call, scope, &mut findings)?;
    let (holders, used) = (
        scope.columns.holders().collect(),
        std::mem::take(&mut code.columns),
    );
    let suspects = suspects::find(server, call, catalog, (&scope.keys, &holders), used)?;
    for (place, (verdict, why)) in &suspects {
        let column = &catalog.columns[place];
        let cure = match &column.manual_cure {
            Some(statement) => format!("To cure: {statement}"),
            None => "Name it in widen if it holds keys, or else in accept.".into(),
        };
        let words = format!("{why} Its type is {}. {cure}", column.type_name);
        findings.add(*verdict, column.object(), words);
    }
    Ok((findings.list(), code, suspects))
}

fn refusal(open: &[&Finding], passing: &str) -> Error {
    let lines = open.iter().map(|it| format!("{}: {}", it.object, it.note));
    let message = match open.len() {
        1 => "cannot convert: 1 finding is not accepted".into(),
        count => format!("cannot convert: {count} findings are not accepted"),
    };
    let hint = format!("Mend each one, or accept it. {passing}");
    Refusal::new("2BP01", message, Vec::from_iter(lines).join("\n"), hint).into()
}

fn cannot_widen(column: &Column) -> Error {
    let statement = column.manual_cure.as_deref().unwrap_or_default();
    let refusal = Refusal::new(
        "42809",
        format!("cannot widen {}", column.object()),
        "A conversion widens only the integer columns of local tables that are not generated.",
        format!("Widen it yourself first: {statement}"),
    );
    refusal.into()
}
