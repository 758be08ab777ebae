//! Everything that stands in a conversion's way. A survey goes on past each, to find the rest.

use std::collections::HashSet;

use snowid_core::error::Report;

use crate::error::{Error, Result};
use crate::server::Server;

#[derive(Default)]
pub struct Obstacles(Vec<Report>);

impl Obstacles {
    pub fn add(&mut self, refusal: Error) {
        self.0.extend(refusal.into_report());
    }

    /// Runs a query that returns, for each obstacle, the name of an [`Error`] and then its facts.
    pub fn ask(&mut self, server: &dyn Server, sql: &str, parameters: &[&str]) -> Result<()> {
        let mut rows: Vec<(String, Option<String>, Option<String>)> =
            server.rows(sql, parameters)?;
        let rank = |name: &str| Error::NAMES.iter().position(|known| *known == name);
        rows.sort_by_cached_key(|row| (rank(&row.0), row.clone()));
        for (name, object, fact) in rows {
            self.add(Error::named(
                &name,
                [object, fact].map(Option::unwrap_or_default),
            ));
        }
        Ok(())
    }

    /// Leaves those that would stop any caller.
    pub fn forget_rights(&mut self) {
        self.0.retain(|obstacle| obstacle.sqlstate != "42501");
    }

    /// Each with its cause and cure, once.
    pub fn lines(&self) -> Vec<String> {
        let line = |it: &Report| format!("{}: {} {}", it.message, it.detail, it.hint);
        let mut seen = HashSet::new();
        let lines = self.0.iter().map(line);
        lines.filter(|line| seen.insert(line.clone())).collect()
    }

    pub fn refuse_first(self) -> Result<()> {
        self.0
            .into_iter()
            .next()
            .map_or(Ok(()), |first| Err(first.into()))
    }

    /// The error has the SQLSTATE of the first.
    pub fn refuse_all(self) -> Result<()> {
        let lines = self.lines();
        if lines.len() < 2 {
            return self.refuse_first();
        }
        Err(Error::Refused(Report::new(
            self.0[0].sqlstate,
            format!("{} obstacles stand in the conversion's way", lines.len()),
            lines.join("\n"),
            "Remove each as its line says, or name only the tables for which snowflake_keys() \
             shows no problem.",
        )))
    }
}
