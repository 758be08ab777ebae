//! What a few of a column's values say about it. Tables are read as their owners, a few pages each.

use std::collections::{BTreeMap, BTreeSet};

use super::columns::Column;
use crate::call::Call;
use crate::error::Result;
use crate::row::{FromRow, Row};
use crate::server::{Probe, Server};
use crate::survey::{Key, Place};
use crate::text::{array, pairs};

/// Fewer distinct values than this are as likely a status or a count.
const TELLING: usize = 10;
/// A column is looked up in this many keys at most.
const TRIES: usize = 3;

/// Those of `columns` whose values are all in a key, where that would be too much of a chance, each with
/// the key's place in the scope. It takes four round trips at most.
pub fn matches(
    server: &dyn Server,
    call: &Call,
    keys: &[Key],
    columns: &[&Column],
) -> Result<BTreeMap<Place, usize>> {
    let samples = take(server, call, columns)?;
    if samples.is_empty() {
        return Ok(BTreeMap::new());
    }
    // Only a key with an index answers quickly.
    let indexed = keys.iter().enumerate().filter(|(_, key)| key.is_indexed);
    let questions = indexed.filter_map(|(place, key)| {
        let (owner, Key { table, column, .. }) = (key.owner?, key);
        let sql = format!(
            "SELECT min({column}), max({column}) FROM {table} HAVING min({column}) IS NOT NULL"
        );
        Some(((place, owner), Probe { owner, sql }))
    });
    let mut ranges: Vec<(_, (i64, i64))> = ask(server, call, questions)?;
    ranges.sort_by_key(|(_, (_, most))| *most);

    let mut questions = Vec::new();
    for (place, values) in &samples {
        server.check_cancel()?;
        let (Some(low), Some(high)) = (values.first(), values.last()) else {
            continue;
        };
        // Any small number is in a key that starts at 1, so the values must then reach its end.
        let is_telling = |(least, most): (i64, i64)| {
            let reach = (*high as f64 - least as f64) / (most as f64 - least as f64);
            least <= *low && *high <= most && (least > 1000 || reach >= 0.9 && most > 100)
        };
        for &((key, owner), _) in ranges.iter().filter(|it| is_telling(it.1)).take(TRIES) {
            let (Key { table, column, .. }, list, count) =
                (&keys[key], array(values), values.len());
            let sql = format!(
                "SELECT count(DISTINCT {column}) = {count} FROM {table} WHERE {column} = ANY ('{list}'::bigint[])"
            );
            questions.push(((*place, key), Probe { owner, sql }));
        }
    }
    let answers: Vec<(_, (bool,))> = ask(server, call, questions.into_iter())?;
    let found = answers.into_iter().rev().filter(|(_, (has_all,))| *has_all);
    Ok(found.map(|(found, _)| found).collect())
}

/// The values of the columns that have enough to tell by.
fn take(
    server: &dyn Server,
    call: &Call,
    columns: &[&Column],
) -> Result<BTreeMap<Place, BTreeSet<i64>>> {
    let owned = || columns.iter().filter(|column| column.owner.is_some());
    let [relations, numbers] = pairs(owned().map(|column| column.place()));
    let owners = array(owned().filter_map(|column| column.owner));
    let tables: Vec<(u32, u32, Vec<i16>, String)> = server.rows(
        include_str!("samples.sql"),
        &[&relations, &numbers, &owners],
    )?;
    let questions = (tables.iter()).map(|(table, owner, numbers, sql)| {
        let (owner, sql) = (*owner, sql.clone());
        ((*table, numbers), Probe { owner, sql })
    });
    let mut samples: BTreeMap<Place, BTreeSet<i64>> = BTreeMap::new();
    for ((table, numbers), (row,)) in ask::<_, (String,)>(server, call, questions)? {
        for (number, value) in numbers.iter().zip(row.split(' ')) {
            let values = samples.entry((table, *number)).or_default();
            values.extend(value.parse::<i64>());
        }
    }
    samples.retain(|_, values| values.len() >= TELLING);
    Ok(samples)
}

/// The rows of the probes that succeed, each with what its probe is about.
fn ask<T: Copy, R: FromRow>(
    server: &dyn Server,
    call: &Call,
    questions: impl Iterator<Item = (T, Probe)>,
) -> Result<Vec<(T, R)>> {
    let (topics, probes): (Vec<T>, Vec<Probe>) = questions.unzip();
    let answers = server.probe(&call.search_path, &probes)?.into_iter();
    let rows =
        |(topic, rows): (T, Vec<Row>)| rows.into_iter().map(move |row| (topic, R::from_row(row)));
    let answered = topics
        .into_iter()
        .zip(answers.map(Result::unwrap_or_default));
    Ok(answered.flat_map(rows).collect())
}
