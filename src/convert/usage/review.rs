//! Reads all the code that can touch the keys, and says what becomes of them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use snowid_convert::report::{Hazard, Reading, Routine, Subject, Usage, longest_word};
use snowid_convert::survey::Definition;

use super::body;
use super::flows::{Flows, Reached, Room};
use super::reader::Reader;
use super::schema::Schema;
use super::types::{self, DIGITS};
use super::value::{Share, Spot};
use crate::convert::{sandbox, tree};

/// The definitions that could not be created again over `bigint`, each with PostgreSQL's complaint.
pub fn check_definitions(
    holders: &HashMap<(u32, i16), usize>,
    definitions: &[Definition],
) -> Vec<(String, String)> {
    let (mut schema, mut complaints) = (Schema::new(holders, &[]), Vec::new());
    for definition in definitions {
        let breaks = read_definition(definition, &mut schema)
            .unwrap_or_default()
            .breaks;
        complaints.extend(breaks.into_iter().map(|it| (definition.object.clone(), it)));
    }
    complaints
}

/// Follows the keys through the subject's definitions and routines.
pub fn analyze(subject: &Subject) -> Usage {
    let (mut schema, mut usage) = (
        Schema::new(subject.holders, subject.routines),
        Usage::default(),
    );
    schema.sequences = subject.sequences.clone();
    for definition in &subject.definitions {
        if read_definition(definition, &mut schema).is_none() {
            usage.unread.push(definition.object.clone());
        }
    }
    let reached = read_routines(subject, &mut schema, &mut usage.readings);
    describe(&schema.flows, &reached, &mut usage);
    usage
}

/// No code of a user's runs here. None means that the tree is too deep, or that a lookup failed.
fn read_definition(definition: &Definition, schema: &mut Schema) -> Option<Reading> {
    let (mut reading, relation) = (Reading::default(), definition.relation);
    let mut reader = Reader::of_stored(schema, &mut reading, &definition.object, relation);
    let read = || {
        let values = tree::with_stored(&definition.tree, |trees| reader.read(trees));
        if let Some(number) = definition.default_of {
            let column = reader.relation_column(relation, number);
            reader.assign(&column, &values[0]);
        } else if definition.is_view {
            reader.schema.views.insert(relation, values);
        }
    };
    sandbox::attempt(read).ok().map(|()| reading)
}

/// Reads the routines that the subject suspects, those that a key reaches or that name a table which
/// it reaches, and the callers of them all.
fn read_routines(
    subject: &Subject,
    schema: &mut Schema,
    readings: &mut BTreeMap<usize, Reading>,
) -> Reached {
    let mut by_word: HashMap<&str, Vec<usize>> = HashMap::new();
    for (place, routine) in subject.routines.iter().enumerate() {
        pgrx::check_for_interrupts!();
        for word in &routine.words {
            by_word.entry(word).or_default().push(place);
        }
    }
    let mut take_users = |name: &str| by_word.remove(&*longest_word(name)).unwrap_or_default();
    let (mut waiting, mut tables) = (subject.suspects.to_vec(), BTreeSet::new());
    loop {
        while let Some(place) = waiting.pop() {
            let routine = &subject.routines[place];
            readings.entry(place).or_insert_with(|| {
                waiting.extend(take_users(&routine.name));
                body::read(routine, subject.search_path, schema)
            });
        }
        let reached = schema.flows.reached();
        for spot in reached.keys() {
            match *spot {
                Spot::Input(id, _) | Spot::Output(id, _) => {
                    waiting.extend(Routine::place(subject.routines, id))
                }
                Spot::WideColumn(table, _) if tables.insert(table) => {
                    waiting.extend(take_users(&types::relation_name(table)))
                }
                _ => {}
            }
        }
        waiting.retain(|place| !readings.contains_key(place));
        if waiting.is_empty() {
            return reached;
        }
    }
}

/// Adds the places that the keys reach and may not fit.
fn describe(flows: &Flows, reached: &Reached, usage: &mut Usage) {
    for (spot, &(key, share)) in reached {
        if let Spot::NarrowColumn(relation, number) = *spot {
            usage.columns.insert((relation, number), (key, None));
        }
        if let Some(limit) = flows.limits.get(spot).filter(|it| it.is_tight_for(share)) {
            let is_short = matches!(limit.room, Room::For(..DIGITS));
            usage.hazards.push(Hazard {
                object: limit.object.clone(),
                place: limit.place.clone(),
                key,
                is_certain: is_short && share != Share::Maybe,
            });
        }
    }
    for ((column, from), object) in &flows.stores {
        if let Some(&(key, share)) = reached.get(from)
            && share != Share::Maybe
            && flows.passes_on(*from, share)
            && let Some(known @ (_, None)) = usage.columns.get_mut(column)
        {
            *known = (key, Some(object.clone()));
        }
    }
}
