//! A conversion's steps, for a person to read. What matters most comes last, where a terminal shows it.

use std::collections::HashSet;
use std::io::{self, IsTerminal};

use snowid_convert::plan::{Kind, Step};
use snowid_convert::{Call, Purpose};

use crate::console::paragraph;

pub fn write(steps: &[Step], call: &Call, is_verbose: bool) -> String {
    if steps.is_empty() {
        return String::new();
    }
    let (changes, mut notes): (Vec<&Step>, Vec<&Step>) =
        steps.iter().partition(|step| step.statement.is_some());
    // A real run has just sent its warnings to the same screen.
    let has_warned = !call.dry_run && io::stdout().is_terminal() && io::stderr().is_terminal();
    notes.retain(|step| match step.kind {
        Kind::Preview => is_verbose,
        Kind::Warning => !has_warned,
        _ => true,
    });
    let those =
        |test: fn(&Step) -> bool| objects(changes.iter().copied().filter(|step| test(step)));
    let mut sections = match is_verbose {
        true => vec![(
            "Statements",
            changes.iter().copied().map(statement).collect(),
        )],
        false => vec![
            ("Rewritten with bigint columns", those(Step::rewrites)),
            (
                match call.purpose {
                    Purpose::Online => "Replaced by a copy, or created again",
                    _ => "Dropped and created again",
                },
                those(|step| step.kind == Kind::Drop),
            ),
            ("Altered", those(|step| step.kind == Kind::Alter)),
        ],
    };
    if !call.dry_run && !is_verbose {
        sections.push((
            "The way back, in this order",
            remarks(changes.iter().rev().copied()),
        ));
    }
    sections.push(("Findings and notes", remarks(notes.into_iter())));
    sections.retain(|(_, text)| !text.is_empty());
    let end = match (call.dry_run, call.widen_only) {
        (true, _) => "This was a dry run, and nothing was changed.",
        (false, true) => {
            "The keys are widened. Restart the application, so that it sees the new types."
        }
        (false, false) => {
            "The keys are converted. Restart the application, so that it sees the new types and defaults."
        }
    };
    String::from_iter(
        sections
            .iter()
            .map(|(title, text)| format!("{title}:\n{text}\n")),
    ) + end
        + "\n"
}

/// The steps' objects, each once.
fn objects<'a>(steps: impl Iterator<Item = &'a Step>) -> String {
    let mut seen = HashSet::new();
    let firsts = steps.filter(|step| seen.insert(&step.object));
    firsts.map(|step| format!("  {}\n", step.object)).collect()
}

/// The steps' notes, under their objects.
fn remarks<'a>(steps: impl Iterator<Item = &'a Step>) -> String {
    let (mut text, mut last) = (String::new(), None);
    for (object, note) in steps.filter_map(|step| Some((&step.object, step.note.as_ref()?))) {
        if last.replace(object) != Some(object) {
            text += &format!("  {object}\n");
        }
        text += &(paragraph("      ", note, 6) + "\n");
    }
    text
}

fn statement(step: &Step) -> String {
    let note = step.note.iter().flat_map(|note| note.lines());
    let comment = String::from_iter(note.map(|line| format!("  -- {line}\n")));
    format!(
        "{comment}  {};\n",
        step.statement.as_deref().unwrap_or_default()
    )
}
