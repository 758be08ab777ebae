//! What a few of a column's values say about it. Tables are read as their owners, a few pages each.

use std::collections::{BTreeSet, HashMap};

use crate::call::Call;
use crate::error::Result;
use crate::server::{Probe, Server};
use crate::survey::Key;
use crate::text::array;

const PAGES: u32 = 20;
const ROWS: usize = 200;
/// Fewer distinct values than this are as likely a status or a count.
const TELLING: usize = 10;

pub struct Samples<'a> {
    server: &'a dyn Server,
    call: &'a Call,
    keys: &'a [Key],
    /// The least and greatest value of each key that has any and can be read.
    ranges: Option<Vec<(usize, i64, i64)>>,
    /// By table and column number. Only telling ones are kept.
    values: HashMap<(u32, i16), BTreeSet<i64>>,
}

impl<'a> Samples<'a> {
    /// Samples `columns`, each given as its table, its number and the table's owner.
    pub fn take(
        server: &'a dyn Server,
        call: &'a Call,
        keys: &'a [Key],
        columns: &[(u32, i16, u32)],
    ) -> Result<Self> {
        let sql = "SELECT relation, owner, string_agg(number::text, ' ' ORDER BY number), \
                     format('SELECT concat_ws('' '', %s) FROM ONLY %s TABLESAMPLE SYSTEM (%s) REPEATABLE (0) ORDER BY md5(ctid::text) LIMIT %s', \
                       string_agg(format('coalesce(%I::text, ''-'')', attname), ', ' ORDER BY number), relation::regclass, \
                       least(100, 100.0 * $4::int * 8192 / pg_relation_size(relation)), $5) \
                   FROM unnest($1::oid[], $2::int2[], $3::oid[]) AS given (relation, number, owner) \
                   JOIN pg_attribute ON attrelid = relation AND attnum = number \
                   GROUP BY relation, owner HAVING pg_relation_size(relation) > 0";
        let parameters = [
            array(columns.iter().map(|column| column.0)),
            array(columns.iter().map(|column| column.1)),
            array(columns.iter().map(|column| column.2)),
            PAGES.to_string(),
            ROWS.to_string(),
        ];
        let mut values: HashMap<_, BTreeSet<i64>> = HashMap::new();
        let tables: Vec<(u32, u32, Vec<i16>, String)> =
            server.rows(sql, &parameters.each_ref().map(String::as_str))?;
        let probes: Vec<Probe> = tables
            .iter()
            .map(|it| Probe {
                owner: it.1,
                sql: it.3.clone(),
            })
            .collect();
        for ((table, _, numbers, _), rows) in
            tables.iter().zip(server.probe(&call.search_path, &probes)?)
        {
            for row in rows.unwrap_or_default().into_iter().flatten().flatten() {
                for (number, value) in numbers.iter().zip(row.split(' ')) {
                    values
                        .entry((*table, *number))
                        .or_default()
                        .extend(value.parse::<i64>());
                }
            }
        }
        values.retain(|_, values| values.len() >= TELLING);
        Ok(Self {
            server,
            call,
            keys,
            ranges: None,
            values,
        })
    }

    /// Whether hardly any of the column's values are in the key.
    pub fn contradict(&self, column: (u32, i16), key: usize) -> bool {
        let share = self
            .values
            .get(&column)
            .and_then(|values| self.share(values, key));
        share.is_some_and(|share| share < 0.1)
    }

    /// A key that has all of the column's values, where that would be too much of a chance. Any small
    /// number is in a key that starts at 1, so the values must reach its end. For a column that is
    /// `named_as_reference`, its middle will do.
    pub fn matching_key(&mut self, column: (u32, i16), named_as_reference: bool) -> Option<usize> {
        let values = self.values.get(&column)?.clone();
        let (low, high) = (*values.first()?, *values.last()?);
        let mut ranges = self.ranges().to_vec();
        ranges.retain(|(_, least, most)| {
            let reach = (high as f64 - *least as f64) / (*most as f64 - *least as f64);
            let is_telling = match named_as_reference {
                true => reach >= 0.5,
                false => *least > 1000 || reach >= 0.9 && *most > 100,
            };
            *least <= low && high <= *most && is_telling
        });
        ranges.sort_by_key(|(.., most)| *most);
        let mut keys = ranges.into_iter().map(|(key, ..)| key);
        keys.find(|key| self.share(&values, *key) == Some(1.0))
    }

    fn ranges(&mut self) -> &[(usize, i64, i64)] {
        let range = |(place, key): (usize, &Key)| {
            let (table, column) = (&key.table, &key.column);
            let text = ask(
                self.server,
                self.call,
                key,
                &format!("SELECT concat_ws(' ', min({column}), max({column})) FROM {table}"),
            )?;
            let (least, most) = text.split_once(' ')?;
            Some((place, least.parse().ok()?, most.parse().ok()?))
        };
        (self.ranges)
            .get_or_insert_with(|| self.keys.iter().enumerate().filter_map(range).collect())
    }

    /// The share of `values` that a key has, if it has any rows.
    fn share(&self, values: &BTreeSet<i64>, key: usize) -> Option<f64> {
        let key = &self.keys[key];
        let (table, column, list) = (&key.table, &key.column, array(values));
        let sql = format!(
            "SELECT count(DISTINCT {column}) FROM {table} WHERE {column} = ANY ('{list}'::bigint[]) \
             HAVING EXISTS (SELECT FROM {table})"
        );
        Some(
            ask(self.server, self.call, key, &sql)?
                .parse::<f64>()
                .ok()?
                / values.len() as f64,
        )
    }
}

/// Only a key with an index answers quickly.
fn ask(server: &dyn Server, call: &Call, key: &Key, sql: &str) -> Option<String> {
    let probe = Probe {
        owner: key.owner.filter(|_| key.is_indexed)?,
        sql: sql.into(),
    };
    server
        .probe(&call.search_path, &[probe])
        .ok()?
        .pop()?
        .ok()?
        .pop()?
        .pop()?
}
