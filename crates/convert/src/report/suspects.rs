//! The narrow columns that may hold a key though no foreign key says so.

use std::collections::{BTreeMap, HashMap};

use super::columns::{Catalog, Column, place_pairs};
use super::evidence::{Clue, Evidence};
use super::findings::Verdict;
use super::samples;
use crate::call::{Call, Purpose};
use crate::error::Result;
use crate::server::Server;
use crate::survey::{Key, Place};
use crate::text::pairs;

/// The columns, each with how sure it is to hold a key, and why, in sentences.
pub type Suspects = BTreeMap<Place, (Verdict, String)>;

/// What code does with a column counts most, then the schema, and then its values. `used` has the
/// columns that code treats as keys.
pub fn find(
    server: &dyn Server,
    call: &Call,
    catalog: &Catalog,
    (keys, holders): (&[Key], &HashMap<Place, usize>),
    mut used: BTreeMap<Place, (usize, Option<String>)>,
) -> Result<Suspects> {
    if !used.is_empty() {
        let [relations, numbers] = pairs(used.keys().copied());
        for (column, root) in
            place_pairs(server, include_str!("roots.sql"), &[&relations, &numbers])?
        {
            used.insert(root, used[&column].clone());
        }
    }
    let is_left = |column: &&Column| column.is_narrow && !holders.contains_key(&column.place());
    let name = |key: usize| format!("{}.{}", keys[key].table, keys[key].column);
    let evidence = Evidence::gather(catalog, keys, holders);
    let (mut suspects, mut unknown) = (Suspects::new(), Vec::new());
    for column in catalog
        .columns
        .values()
        .filter(|_| !keys.is_empty())
        .filter(is_left)
    {
        server.check_cancel()?;
        let why = match used.get(&column.place()) {
            Some((key, Some(writer))) => {
                let why = format!("It gets values of {} from {writer}.", name(*key));
                suspects.insert(column.place(), (Verdict::LargeId, why));
                continue;
            }
            _ if column.is_explained => continue,
            Some((key, None)) => format!("A view or function matches it with {}.", name(*key)),
            None => match evidence.weigh(column) {
                Some(Clue::Key(key, why)) => format!("{why} {}.", name(key)),
                Some(Clue::AnyKey(why)) => why.into(),
                Some(Clue::OtherKey) => continue,
                None => {
                    unknown.push(column);
                    continue;
                }
            },
        };
        suspects.insert(column.place(), (Verdict::Guess, why));
    }
    // An audit must stay quick.
    if call.purpose != Purpose::Audit {
        for (place, key) in samples::matches(server, call, keys, &unknown)? {
            let why = format!("All its sampled values are in {}.", name(key));
            suspects.insert(place, (Verdict::Guess, why));
        }
    }

    let left = |place: &Place| catalog.columns.get(place).filter(is_left);
    let mut referring: HashMap<Place, Vec<Place>> = HashMap::new();
    for (from, to) in catalog
        .references
        .iter()
        .filter(|(_, to)| left(to).is_some())
    {
        if holders.contains_key(from) {
            let why = "A column that holds the key refers to this one too.";
            suspects.insert(*to, (Verdict::LargeId, why.into()));
        }
        referring
            .entry(*to)
            .or_default()
            .extend(left(from).map(Column::place));
    }
    let mut waiting: Vec<Place> = suspects.keys().copied().collect();
    while let Some(place) = waiting.pop() {
        let (verdict, object) = (suspects[&place].0, catalog.columns[&place].object());
        for from in referring.remove(&place).unwrap_or_default() {
            let why = || (verdict, format!("It refers to {object}."));
            suspects.entry(from).or_insert_with(why);
            waiting.push(from);
        }
    }
    Ok(suspects)
}
