//! Holds what the clients saw to the promises.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use crate::client::Sighting;

/// Two ticks of the default layout.
const ORDER_SLACK: Duration = Duration::from_millis(2);

/// All that a node's clients and pollers saw.
#[derive(Default)]
pub struct Record {
    pub is_leased: bool,
    pub connections: Vec<Vec<Sighting>>,
    pub unexplained: Vec<String>,
    /// For a life, the start of a lost history that later IDs need only differ from.
    pub written_off: BTreeMap<u32, Instant>,
    /// IDs that a copy issued under this node's number.
    pub twins: Vec<i64>,
    /// How many rows were there to be polled.
    pub polled: i64,
    /// Those that were not polled once, and how often they were.
    pub mispolled: Vec<(i64, i64)>,
}

/// One line for each breach, given each node's record.
pub fn all(records: &[Record]) -> Vec<String> {
    let mut broken = repeats(records);
    for record in records {
        broken.extend(
            record
                .connections
                .iter()
                .flat_map(|sightings| falls(sightings)),
        );
        // What one database issued does not travel with another, so across a promotion each
        // database is checked alone.
        let all = record.connections.iter().flatten();
        let lasting = (all.clone())
            .filter(|it| (record.written_off.get(&it.life)).is_none_or(|&from| it.answered < from));
        broken.extend(groups(all, |it| it.life).flat_map(disorder));
        broken.extend(groups(lasting, |it| it.database).flat_map(disorder));
        broken.extend(
            (record.twins.iter()).map(|id| format!("Unique: a copy issued {id} as its source")),
        );
        let mispolled = record.mispolled.iter();
        broken
            .extend(mispolled.map(|(id, times)| format!("Settled: {id} was polled {times} times")));
        broken.extend(
            record
                .unexplained
                .iter()
                .map(|error| format!("Available: {error}")),
        );
    }
    broken
}

fn groups<'a, K: Ord>(
    sightings: impl Iterator<Item = &'a Sighting>,
    key: fn(&Sighting) -> K,
) -> impl Iterator<Item = Vec<&'a Sighting>> {
    let mut groups: BTreeMap<K, Vec<&Sighting>> = BTreeMap::new();
    for sighting in sightings {
        groups.entry(key(sighting)).or_default().push(sighting);
    }
    groups.into_values()
}

fn repeats(records: &[Record]) -> Vec<String> {
    let mut runs: Vec<(&Range<i64>, usize, &Sighting)> = Vec::new();
    for (node, record) in records.iter().enumerate() {
        for sighting in record.connections.iter().flatten() {
            runs.extend(sighting.runs.iter().map(|run| (run, node, sighting)));
        }
    }
    runs.sort_unstable_by_key(|(run, ..)| run.start);
    let mut broken = Vec::new();
    for (index, (run, node, a)) in runs.iter().enumerate() {
        let overlapping = runs[index + 1..]
            .iter()
            .take_while(|(next, ..)| next.start < run.end);
        for (next, next_node, b) in overlapping {
            // Without a lease, nothing keeps a database off the IDs of another on an earlier server.
            let is_across = node == next_node && a.life != b.life && a.database != b.database;
            if !is_across || records[*node].is_leased {
                broken.push(format!("Unique: {} was issued twice", next.start));
            }
        }
    }
    broken
}

fn falls(connection: &[Sighting]) -> Vec<String> {
    let runs: Vec<&Range<i64>> = connection.iter().flat_map(|it| &it.runs).collect();
    let fallen = runs.windows(2).filter(|pair| pair[1].start < pair[0].end);
    let line = |pair: &[&Range<i64>]| {
        format!(
            "Ordered: one connection got {:?}, then {:?}",
            pair[0], pair[1]
        )
    };
    fallen.map(line).collect()
}

/// Finds IDs that are not above all that were returned more than two ticks before they were asked for.
fn disorder(mut by_asked: Vec<&Sighting>) -> Vec<String> {
    let mut by_answered = by_asked.clone();
    by_answered.sort_by_key(|it| it.answered);
    by_asked.sort_by_key(|it| it.asked);
    let mut earlier = by_answered.into_iter().peekable();
    let mut floor = 0;
    let mut broken = Vec::new();
    for later in by_asked {
        while let Some(done) = earlier.next_if(|it| it.answered + ORDER_SLACK < later.asked) {
            floor = done
                .runs
                .iter()
                .fold(floor, |floor, run| floor.max(run.end));
        }
        if let Some(run) = later.runs.iter().find(|run| run.start < floor) {
            broken.push(format!(
                "Ordered: {} came well after {}",
                run.start,
                floor - 1
            ));
        }
    }
    broken
}
