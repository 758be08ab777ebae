//! What is left of a conversion, after what to know before it starts.

use super::pace::Pace;
use super::tables::{Table, Work};
use super::{Phase, pass_gate, snapshots, swap, traces, validate};
use crate::call::{Call, Targets};
use crate::error::{Error, Result};
use crate::plan::{self, Kind, Step};
use crate::server::{CATALOG_SETTINGS, Server};
use crate::text::{array, literal, size, texts};

/// How many rows of each table a plan looks at. The copy looks at all before it starts.
const SAMPLE: &str = "10000";

/// Notes on what [`super::convert`] will do. It changes nothing.
pub fn plan(server: &dyn Server, call: &Call, pace: &Pace) -> Result<Vec<Step>> {
    pace.check()?;
    server.with_settings(CATALOG_SETTINGS, || {
        forward(server, call, pace, &|phase, note| {
            Step::note(phase.name(), note)
        })
    })
}

/// The same for one key, with the statements that do it through the extension, or that `undo` it.
pub fn statements(server: &dyn Server, call: &Call, pace: &Pace, undo: bool) -> Result<Vec<Step>> {
    pace.check()?;
    let Targets::Columns(keys) = &call.targets else {
        unreachable!("the function names one key")
    };
    server.with_settings(CATALOG_SETTINGS, || {
        if server.value("SELECT NOT EXISTS (SELECT FROM pg_proc WHERE proname = 'convert_online' \
                           AND pronamespace = to_regnamespace('snowid_internal'))", &[])? {
            return Err(Error::NotUpdated {});
        }
        let (table, column) = (server.value::<String>("SELECT $1::oid::regclass", &[&keys[0].0.to_string()])?, &keys[0].1);
        let arguments = format!(
            "{}, {}, widen_only => {}, accept => {}, widen => {}, lock_wait => '{} us', batch_time => '{} us', max_lag => {}",
            literal(&table),
            literal(column),
            call.widen_only,
            literal(&texts(&call.accept)),
            literal(&texts(&call.widen)),
            pace.lock_wait.as_micros(),
            pace.batch_time.as_micros(),
            pace.max_lag.map_or("NULL".into(), |bytes| bytes.to_string()),
        );
        let step = |phase: Phase, note: &str| {
            let statement = format!("CALL snowid_internal.convert_online('{}', {arguments})", phase.name());
            Step::alter(&format!("table {table}"), statement).with_note(note)
        };
        let steps = if undo { back(server, call, &step) } else { forward(server, call, pace, &step) }?;
        without_timeouts(server, steps)
    })
}

/// Makes the step that stands for a phase, with a note.
type Caller<'a> = &'a dyn Fn(Phase, &str) -> Step;

fn forward(server: &dyn Server, call: &Call, pace: &Pace, step: Caller) -> Result<Vec<Step>> {
    let mut call = call.clone();
    let (work, report) = pass_gate(server, &mut call)?;
    let validation = step(
        Phase::Validate,
        "Validates the constraints that the swap created. Reads and writes go on.",
    );
    if work.scope.is_done() {
        let note = "Removes what an unfinished online conversion of the key left behind.";
        let mut steps =
            Vec::from_iter(traces::any_left(server, &work)?.then(|| step(Phase::Undo, note)));
        steps.extend((!validate::pending(server)?.is_empty()).then_some(validation));
        if steps.is_empty() {
            plan::tell_nothing_to_do(server, &call);
        }
        return Ok(steps);
    }
    snapshots::require_visible_standbys(server, pace)?;
    Table::require_fresh_columns(server, &call, work.leaves(), SAMPLE)?;
    let (swapping, notes): (Vec<Step>, Vec<Step>) = server
        .rehearse(|| swap::write(server, &work, &report))?
        .0
        .into_iter()
        .partition(|it| it.statement.is_some());
    let mut steps = Vec::new();
    if !work.tables.is_empty() {
        // `\gexec` shows no notes, so this one is sent as a message too.
        let disk = server.rehearse(|| disk(server, &work))?;
        server.notice(&disk);
        steps.push(Step::note("disk", disk));
        let roots: Vec<&str> = work
            .tables
            .iter()
            .filter(|it| it.is_root)
            .map(|it| it.name.as_str())
            .collect();
        let note = format!(
            "Copies {} with the wide types, and keeps the copies current. Reads and writes go on.",
            roots.join(", ")
        );
        steps.push(step(Phase::Copy, &note));
    }
    steps.push(step(
        Phase::Swap,
        "Puts the copies in place, in one short transaction. From here on there is no undo.",
    ));
    steps.extend(swapping.into_iter().map(preview));
    steps.push(validation);
    Ok([steps, notes].concat())
}

fn back(server: &dyn Server, call: &Call, step: Caller) -> Result<Vec<Step>> {
    let traces = traces::of_keys(server, call)?;
    if traces.is_empty() {
        server.notice("nothing to undo: no table of the key has a copy");
        return Ok(Vec::new());
    }
    let mut steps = vec![step(
        Phase::Undo,
        "Drops the copies, with their logs and triggers, a table at a time.",
    )];
    steps.extend(traces.iter().map(|trace| preview(trace.drop_step())));
    Ok(steps)
}

fn disk(server: &dyn Server, work: &Work) -> Result<String> {
    let [relations, numbers] = work.scope.columns.narrow_arrays();
    let keyless = work
        .leaves()
        .filter(|table| table.indexes.iter().any(|it| it.address.is_none()));
    let [leaves, keyless] = [
        array(work.leaves().map(|it| it.id)),
        array(keyless.map(|it| it.id)),
    ];
    let (all, indexes): (u64, u64) = server.rows(
        include_str!("disk.sql"),
        &[&leaves, &relations, &numbers, &keyless],
    )?[0];
    Ok(format!(
        "Until the swap, the copies take up to {} of disk, {} of it for indexes, and as much WAL is written. \
         Each row that changes during the copy is also logged.",
        size(all),
        size(indexes),
    ))
}

/// A row that shows a statement which the phase above it will run.
fn preview(step: Step) -> Step {
    let remark = step
        .note
        .map(|note| format!(" -- {note}"))
        .unwrap_or_default();
    let note = format!("Runs: {};{remark}", step.statement.unwrap_or_default());
    Step {
        kind: Kind::Preview,
        ..Step::note(&step.object, note)
    }
}

/// Puts `steps` between statements that lift the session's limits on time, and put them back.
fn without_timeouts(server: &dyn Server, steps: Vec<Step>) -> Result<Vec<Step>> {
    let sql = "SELECT 'setting ' || name, format('SET %s = 0', name), format('SET %s = %L', name, current_setting(name, true)) \
               FROM unnest('{statement_timeout, transaction_timeout}'::text[]) AS name WHERE current_setting(name, true) <> '0'";
    let mut settings: Vec<(String, String, String)> = server.rows(sql, &[])?;
    settings.retain(|_| !steps.is_empty());
    let around = |(object, set, reset): &(String, String, String)| {
        (Step::alter(object, set), Step::alter(object, reset))
    };
    let (before, after): (Vec<Step>, Vec<Step>) = settings.iter().map(around).unzip();
    Ok([before, steps, after].concat())
}
