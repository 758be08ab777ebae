//! Whether new IDs will fit in: past the values that a key holds, its checks and its partitions.

use std::collections::BTreeMap;

use super::columns::Columns;
use super::key::Key;
use super::obstacles::Obstacles;
use crate::call::{Call, Purpose};
use crate::error::{Error, Failure, Result};
use crate::report::{Findings, Verdict};
use crate::row::{FromRow, Row};
use crate::server::{Probe, Server};

const OUT_OF_RANGE: &str = "22003";

/// Each key's greatest value, if it has one and the caller may look.
pub fn greatest(
    server: &dyn Server,
    call: &Call,
    keys: &[&Key],
) -> Result<Vec<Result<Option<i64>, Failure>>> {
    // An audit must stay quick.
    let owner = |key: &Key| {
        key.owner
            .filter(|_| key.is_indexed || call.purpose != Purpose::Audit)
    };
    let probe = |key: &&Key| {
        let sql = format!(
            "SELECT pg_catalog.max({})::bigint FROM {}",
            key.column, key.table
        );
        owner(key).map(|owner| Probe { owner, sql })
    };
    let probes: Vec<Probe> = keys.iter().filter_map(probe).collect();
    let mut answers = server.probe(&call.search_path, &probes)?.into_iter();
    let value = |mut rows: Vec<Row>| rows.pop().and_then(|row| <(Option<i64>,)>::from_row(row).0);
    let answer = |key: &&Key| {
        owner(key)
            .and_then(|_| answers.next())
            .map_or(Ok(None), |it| it.map(value))
    };
    Ok(keys.iter().map(answer).collect())
}

row! {
    struct Check {
        description: String,
        is_on_key: bool,
        owner: u32,
        /// A query for whether it refuses the ID.
        sql: String,
    }
}

/// One ID, tried on all that could refuse it. What refuses it in the key itself would stop every
/// insert. Elsewhere that may be meant, as on a child table for old rows, so it is only reported.
pub struct Trial<'a> {
    pub server: &'a dyn Server,
    pub call: &'a Call,
    pub first_id: i64,
    pub obstacles: &'a mut Obstacles,
    pub findings: &'a mut Findings,
}

impl Trial<'_> {
    pub fn run(&mut self, keys: &[Key], columns: &Columns) -> Result<()> {
        self.try_values(keys)?;
        let [keys, places, relations, numbers] = columns.holdings(keys, |key| key.switches);
        let id = self.first_id.to_string();
        let parameters: [&str; 5] = [&keys, &places, &relations, &numbers, &id];
        self.try_checks(&parameters)?;
        self.try_partitions(&parameters)
    }

    fn try_values(&mut self, keys: &[Key]) -> Result<()> {
        let keys: Vec<&Key> = (keys
            .iter()
            .filter(|key| key.switches && key.limit >= self.first_id))
        .collect();
        for (key, greatest) in keys.iter().zip(greatest(self.server, self.call, &keys)?) {
            let key = key.description.clone();
            self.obstacles.add(match greatest {
                Ok(Some(greatest)) if greatest >= self.first_id => {
                    let [greatest, first_id] = [greatest, self.first_id].map(|id| id.to_string());
                    Error::ValuesInReach {
                        key,
                        greatest,
                        first_id,
                    }
                }
                Ok(_) => continue,
                Err(Failure {
                    message: complaint, ..
                }) => Error::Unreadable { key, complaint },
            });
        }
        Ok(())
    }

    fn try_checks(&mut self, parameters: &[&str]) -> Result<()> {
        let checks: Vec<Check> = self.server.rows(include_str!("checks.sql"), parameters)?;
        let probe = |check: &Check| Probe {
            owner: check.owner,
            sql: check.sql.clone(),
        };
        let probes: Vec<Probe> = checks.iter().map(probe).collect();
        for (check, answer) in checks
            .iter()
            .zip(self.server.probe(&self.call.search_path, &probes)?)
        {
            let object = check.description.clone();
            let refusal = match answer
                .map(|rows| rows.into_iter().any(|row| <(bool,)>::from_row(row).0))
            {
                Ok(false) => continue,
                Ok(true) => Error::CheckRefusesIds {
                    check: object,
                    id: self.first_id.to_string(),
                },
                Err(failure) if failure.sqlstate == OUT_OF_RANGE => Error::NeedsInteger {
                    object,
                    complaint: failure.message,
                },
                Err(Failure { message, .. }) => {
                    let words = format!("It may refuse new IDs. Tried on one, it said: {message}.");
                    self.findings.add(Verdict::Guess, &object, words);
                    continue;
                }
            };
            match check.is_on_key {
                true => self.obstacles.add(refusal),
                false => self.findings.add(
                    Verdict::LargeId,
                    &check.description,
                    "It will refuse new IDs.",
                ),
            }
        }
        Ok(())
    }

    fn try_partitions(&mut self, parameters: &[&str]) -> Result<()> {
        let mut by_root: BTreeMap<String, Vec<(bool, String, String)>> = BTreeMap::new();
        for (root, on_key, table, end) in self
            .server
            .rows(include_str!("partitions.sql"), parameters)?
        {
            by_root.entry(root).or_default().push((on_key, table, end));
        }
        for ends in by_root.into_values() {
            let is_closed = ends.iter().all(|(.., end)| end == "closed");
            for (on_key, table, end) in ends {
                let (verdict, words) = match end.as_str() {
                    "closed" if is_closed && on_key => {
                        let id = self.first_id.to_string();
                        self.obstacles.add(Error::NoPartition { table, id });
                        continue;
                    }
                    "closed" => (Verdict::LargeId, "No partition takes new IDs: add one."),
                    "unsure" => (
                        Verdict::Guess,
                        "Make sure that a partition takes all new IDs.",
                    ),
                    _ => continue,
                };
                let words = format!("The table is partitioned by the key. {words}");
                self.findings.add(verdict, &table, words);
            }
        }
        Ok(())
    }
}
