//! Reads all the code that can touch the keys, and says what becomes of it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::body::{self, Reading};
use super::links::Links;
use super::reader::Notes;
use super::routine::Routine;
use super::schema::Schema;
use super::value::{Place, Source};
use super::{is_true, oid, stored};
use crate::convert::server;
use snowid_convert::plan::Step;
use snowid_convert::report::{Findings, Subject, USES_SEQUENCE, Usage, Verdict};
use snowid_convert::survey::{Columns, Key, Sequences};
use snowid_convert::text::array;
use snowid_convert::{Call, tokens};

const NARROW_WORDS: [&str; 5] = ["int", "int2", "int4", "integer", "smallint"];

/// The names that lead to the keys, each by its longest word.
#[derive(Default)]
struct Names {
    /// Of the tables that hold a key, and the views over them.
    relations: HashSet<String>,
    /// Their OIDs and those of their row types.
    ids: HashSet<u32>,
    key_tables: HashSet<String>,
    sequences: HashSet<String>,
    retired: HashSet<u32>,
}

pub fn review(
    Subject {
        call,
        scope,
        others,
    }: &Subject,
) -> Usage {
    let (keys, columns, dependents, sequences) = (
        &scope.keys,
        &scope.columns,
        &scope.dependents,
        &scope.sequences,
    );
    let mut all = scope.findings.clone();
    let findings = &mut all;
    let (mut schema, mut links) = (Schema::new(columns.holders().collect()), Links::default());
    let names = Names::find(keys, columns, sequences);
    schema.add_sequences(sequences.retired());
    for definition in dependents.definitions.iter().chain(others) {
        let notes = stored::read(definition, &mut schema, &mut links);
        if notes.casts_text && !definition.is_routine {
            let words = "It casts text to integer. If that is a key, cast to bigint.";
            findings.add(Verdict::Guess, &definition.object, words);
        }
    }

    let routines = Routine::all();
    let readings = read_routines(call, &routines, &names, &mut schema, &mut links);
    let mut refreshes = Vec::new();
    let widens = columns.relations().next().is_some();
    for (place, reading) in &readings {
        let routine = &routines[*place];
        report_certain(routine, &reading.notes, &names, findings);
        report_doubts(routine, reading, &names, findings);
        if widens && reading.keeps_types && routine.language == "plpgsql" {
            refreshes.extend(refresh(routine, findings));
        }
    }
    let columns = report_links(&links, &routines, keys, findings);
    Usage {
        findings: all,
        columns,
        refreshes,
    }
}

impl Names {
    fn find(keys: &[Key], columns: &Columns, sequences: &Sequences) -> Self {
        let [holders, _] = columns.arrays();
        let [tables, _] = Key::arrays(keys.iter().filter(|key| key.switches));
        let mut names = Self {
            retired: sequences.retired().collect(),
            ..Self::default()
        };
        let parameters: [&str; 3] = [&holders, &tables, &array(&names.retired)];
        for [id, row_type, name, is_key] in server::query(include_str!("names.sql"), &parameters) {
            let word = longest_word(&name);
            if names.retired.contains(&oid(&id)) {
                names.sequences.insert(word);
                continue;
            }
            names.ids.extend([oid(&id), oid(&row_type)]);
            names
                .key_tables
                .extend(is_true(&is_key).then(|| word.clone()));
            names.relations.insert(word);
        }
        names
    }

    fn concern(&self, routine: &Routine) -> bool {
        let signature = routine.arguments.iter().map(|argument| argument.type_id);
        let tables = routine.triggers.iter().map(|trigger| trigger.relation);
        !routine.words.is_disjoint(&self.relations)
            || !routine.words.is_disjoint(&self.sequences)
            || (signature.chain(tables).chain([routine.result])).any(|id| self.ids.contains(&id))
    }
}

fn longest_word(name: &str) -> String {
    tokens::words(name)
        .max_by_key(String::len)
        .unwrap_or_default()
}

/// Reads the routines that name something that holds a key, those that get a key's value, and the
/// callers of both. Returns the readings by the routines' places.
fn read_routines(
    call: &Call,
    routines: &[Routine],
    names: &Names,
    schema: &mut Schema,
    links: &mut Links,
) -> BTreeMap<usize, Reading> {
    let mut callers: HashMap<String, Vec<usize>> = routines
        .iter()
        .map(|it| (longest_word(&it.name), Vec::new()))
        .collect();
    for (place, routine) in routines.iter().enumerate() {
        for word in &routine.words {
            callers
                .get_mut(word)
                .into_iter()
                .for_each(|callers| callers.push(place));
        }
    }
    let mut readings = BTreeMap::new();
    let mut waiting: Vec<usize> = (0..routines.len())
        .filter(|place| names.concern(&routines[*place]))
        .collect();
    loop {
        while let Some(place) = waiting.pop() {
            let routine = &routines[place];
            readings.entry(place).or_insert_with(|| {
                waiting.extend(&callers[&longest_word(&routine.name)]);
                body::read(call, routine, schema, links)
            });
        }
        for source in links.reached().into_keys() {
            if let Source::Routine(id, _) = source {
                waiting
                    .extend(Routine::place(routines, *id).filter(|it| !readings.contains_key(it)));
            }
        }
        if waiting.is_empty() {
            return readings;
        }
    }
}

fn report_certain(routine: &Routine, notes: &Notes, names: &Names, findings: &mut Findings) {
    let mut problems = Vec::new();
    if !notes.breaks.is_empty() {
        let complaints = notes.breaks.join("; ");
        problems.push(format!(
            "It fails on old IDs too: {complaints}. Change that to bigint."
        ));
    }
    let asks_for_sequence = |call: &[tokens::Token]| {
        let table = call[2].string().unwrap_or_default();
        let table = longest_word(table.rsplit('.').next().unwrap_or_default());
        call[0].is("pg_get_serial_sequence") && names.key_tables.contains(&table)
    };
    if notes.relations.iter().any(|id| names.retired.contains(id))
        || routine.words.contains("pg_get_serial_sequence")
            && tokens::split(&routine.body)
                .windows(3)
                .any(asks_for_sequence)
    {
        problems.push(USES_SEQUENCE.into());
    }
    let tables: BTreeSet<&str> = routine
        .triggers
        .iter()
        .map(|it| it.table.as_str())
        .collect();
    if !problems.is_empty() && !tables.is_empty() {
        let tables = Vec::from_iter(tables).join(", ");
        problems.push(format!("It is a trigger, so writes to {tables} can fail."));
    }
    for words in problems {
        findings.add(Verdict::Commit, &routine.description, words);
    }
}

/// Goes by the words of what could not be parsed.
fn report_doubts(routine: &Routine, reading: &Reading, names: &Names, findings: &mut Findings) {
    let unread: HashSet<String> = reading
        .unread
        .iter()
        .flat_map(|it| tokens::words(it))
        .collect();
    let is_trigger = routine
        .triggers
        .iter()
        .any(|it| names.ids.contains(&it.relation));
    let has_key = !unread.is_disjoint(&names.relations) || is_trigger && !unread.is_empty();
    let is_narrow =
        reading.has_narrow_variable || NARROW_WORDS.iter().any(|it| routine.words.contains(*it));
    if has_key && is_narrow {
        let words =
            "It may take, return or keep the key as an integer, in code that could not be parsed.";
        findings.add(Verdict::Guess, &routine.description, words);
    }
    let code = tokens::split(&routine.body);
    let words: HashSet<String> = code.iter().flat_map(|it| tokens::words(it.text)).collect();
    let asks = words.contains("lastval") || unread.contains("pg_get_serial_sequence");
    // A constant that was parsed has shown which sequence it means.
    let is_named = !words.is_disjoint(&names.sequences)
        && (reading.notes.relations.is_empty() || !unread.is_disjoint(&names.sequences));
    if is_named || asks && !words.is_disjoint(&names.key_tables) {
        let words =
            "It seems to use the old sequence. Use INSERT ... RETURNING or snowflake_currval().";
        findings.add(Verdict::Guess, &routine.description, words);
    }
}

/// PL/pgSQL plans for the types that a row's fields had when the connection first ran the function.
fn refresh(routine: &Routine, findings: &mut Findings) -> Option<Step> {
    if routine.refresh.is_empty() {
        let words = "It may fail in connections that have run it, until they reconnect or its owner alters it.";
        findings.add(Verdict::Guess, &routine.description, words);
        return None;
    }
    let note = "Changes nothing, but makes open connections compile it again.";
    Some(Step::alter(&routine.description, &routine.refresh).with_note(note))
}

/// Reports the casts and the places in routines that the keys' values reach, and returns the columns.
fn report_links(
    links: &Links,
    routines: &[Routine],
    keys: &[Key],
    findings: &mut Findings,
) -> BTreeMap<(u32, i16), (usize, Option<String>)> {
    let mut columns = BTreeMap::new();
    let mut places: BTreeMap<usize, BTreeSet<String>> = BTreeMap::new();
    for (source, key) in links.reached() {
        let (table, column) = (&keys[key].table, &keys[key].column);
        match source {
            Source::Column(relation, number) => {
                drop(columns.insert((*relation, *number), (key, None)))
            }
            Source::Cast(object) if !object.is_empty() => {
                let words =
                    format!("It casts values of {table}.{column} to integer: cast to bigint.");
                findings.add(Verdict::LargeId, object, words);
            }
            Source::Routine(id, place) => {
                if let Some(routine) = Routine::place(routines, *id) {
                    let name =
                        format!("{} ({table}.{column})", describe(&routines[routine], place));
                    places.entry(routine).or_default().insert(name);
                }
            }
            Source::Cast(_) => {}
        }
    }
    for (routine, places) in places {
        let places = Vec::from_iter(places).join(", ");
        let words = format!("It has a key as an integer in {places}. Change that to bigint.");
        findings.add(Verdict::LargeId, &routines[routine].description, words);
    }
    for (object, column) in &links.stores {
        if let Some((_, writer)) = columns.get_mut(column) {
            writer.get_or_insert(object.clone());
        }
    }
    columns
}

fn describe(routine: &Routine, place: &Place) -> String {
    let (number, is_input) = match place {
        Place::Variable(name) => return format!("variable {name}"),
        Place::Input(number) => (*number, true),
        Place::Output(number) => (*number, false),
    };
    let all = routine.arguments.iter();
    let mut arguments = all.filter(|it| if is_input { it.is_input } else { it.is_output });
    match arguments
        .nth(number.wrapping_sub(1))
        .filter(|it| !it.name.is_empty())
    {
        Some(argument) => format!("argument {}", argument.name),
        None if is_input => format!("argument ${number}"),
        None => "its result".into(),
    }
}
