//! The narrow columns that hold a key though no foreign key says so.

use std::collections::{BTreeMap, HashMap};

use super::evidence::{self, Evidence};
use super::samples::Samples;
use super::{Usage, Verdict};
use crate::call::Call;
use crate::error::Result;
use crate::server::Server;
use crate::survey::{Place, Scope};

row! { struct Loose {
    table: u32,
    number: i16,
    description: String,
    name: String,
    type_name: String,
    /// Whether something else says what it holds.
    is_explained: bool,
    /// The statement that widens it.
    cure: String,
    is_polymorphic: bool,
    /// The role that it can be sampled as.
    owner: Option<u32>,
}}

/// Why a column is reported.
type Reasons = BTreeMap<Place, (Verdict, String)>;

pub fn report(server: &dyn Server, call: &Call, scope: &Scope, review: &mut Usage) -> Result<()> {
    let all = find(server, call, scope)?;
    let holders: HashMap<Place, usize> = scope.columns.holders().collect();
    let evidence = Evidence::gather(server, &scope.keys, &holders)?;
    let mut reasons = guess(server, call, scope, review, &evidence, &all)?;
    for reference in &evidence.references {
        if holders.contains_key(&reference.from) {
            let why = "A column that holds the key refers to this one too.";
            reasons.insert(reference.to, (Verdict::LargeId, why.into()));
        }
    }
    reasons.retain(|place, _| all.contains_key(place));
    let mut waiting: Vec<(Place, Place)> = reasons.keys().map(|place| (*place, *place)).collect();
    while let Some((place, root)) = waiting.pop() {
        let (column, cure, (verdict, why)) =
            (&all[&place], &all[&root].cure, reasons[&place].clone());
        let words = format!("{why} Its type is {}.", column.type_name);
        review
            .findings
            .add_with_cure(verdict, &column.description, words, cure);
        // The same cure widens what refers to it.
        for reference in evidence.references.iter().filter(|it| it.to == place) {
            if all.contains_key(&reference.from) && !reasons.contains_key(&reference.from) {
                let why = format!("It refers to {}.", column.description);
                reasons.insert(reference.from, (verdict, why));
                waiting.push((reference.from, root));
            }
        }
    }
    Ok(())
}

fn find(server: &dyn Server, call: &Call, scope: &Scope) -> Result<BTreeMap<Place, Loose>> {
    let [relations, numbers] = scope.columns.arrays();
    let rows: Vec<Loose> = server.rows(
        include_str!("loose.sql"),
        &[&relations, &numbers, super::schema(call)],
    )?;
    Ok(rows
        .into_iter()
        .map(|it| ((it.table, it.number), it))
        .collect())
}

/// What code does with a column counts most, then the schema, unless the values contradict it.
fn guess(
    server: &dyn Server,
    call: &Call,
    scope: &Scope,
    review: &Usage,
    evidence: &Evidence,
    all: &BTreeMap<Place, Loose>,
) -> Result<Reasons> {
    let open = all.iter().filter(|(_, column)| !column.is_explained);
    let sampled =
        open.filter_map(|((table, number), column)| Some((*table, *number, column.owner?)));
    let mut samples = Samples::take(server, call, &scope.keys, &sampled.collect::<Vec<_>>())?;
    let name = |key: usize| format!("{}.{}", scope.keys[key].table, scope.keys[key].column);
    let mut reason = |place: Place, column: &Loose| {
        let why = match review.columns.get(&place) {
            Some((key, Some(writer))) => {
                return Some((
                    Verdict::LargeId,
                    format!("It gets values of {} from {writer}.", name(*key)),
                ));
            }
            _ if column.is_explained => return None,
            Some((key, None)) => format!("A view or function matches it with {}.", name(*key)),
            None if column.is_polymorphic => "It seems to hold the keys of several tables.".into(),
            None => match evidence.weigh(place.0, &column.name) {
                Some((key, why)) if !samples.contradict(place, key) => {
                    format!("{why} {}.", name(key))
                }
                _ => {
                    let last = evidence::words(&column.name).pop().unwrap_or_default();
                    let is_reference = ["id", "by", "fk", "ref", "key"].contains(&last.as_str());
                    let key = samples.matching_key(place, is_reference && column.name != "id")?;
                    format!("All its sampled values are in {}.", name(key))
                }
            },
        };
        Some((Verdict::Guess, why))
    };
    Ok((all.iter())
        .filter_map(|(place, column)| Some((*place, reason(*place, column)?)))
        .collect())
}
