//! Many read-only queries, each as its table's owner and each rolled back, for one round trip.

use std::ops::Range;

use snowid_convert::{Failure, Probe};

use crate::libpq::{Answer, Statement};
use crate::owner::Deputy;

const SETTINGS: &str = "SELECT pg_catalog.set_config('search_path', $1, true), \
                               pg_catalog.set_config('row_security', 'off', true), \
                               pg_catalog.set_config('transaction_read_only', 'on', true)";

/// Which of the statements belong to one probe.
#[derive(Clone, Default)]
struct Places {
    /// Those that prepare for all probes of its owner.
    preparations: Range<usize>,
    query: usize,
    has_deputy: bool,
}

pub struct Batch {
    pub statements: Vec<Statement>,
    places: Vec<Places>,
}

impl Batch {
    pub fn new(
        search_path: &str,
        probes: &[Probe],
        deputy: impl Fn(u32) -> Option<Deputy>,
    ) -> Self {
        let bare = |sql: &str| Statement::new(sql, &[]);
        let mut sorted = Vec::from_iter(probes.iter().enumerate());
        sorted.sort_by_key(|(_, probe)| probe.owner);
        let mut statements = vec![bare("SAVEPOINT probes")];
        let mut places = vec![Places::default(); probes.len()];
        for group in sorted.chunk_by(|(_, one), (_, next)| one.owner == next.owner) {
            let (deputy, start) = (deputy(group[0].1.owner), statements.len());
            statements.extend(deputy.as_ref().map(|deputy| deputy.create()));
            statements.extend([
                Statement::new(SETTINGS, &[search_path]),
                bare("SAVEPOINT probe"),
            ]);
            let preparations = start..statements.len();
            for (number, Probe { sql, .. }) in group {
                places[*number] = Places {
                    preparations: preparations.clone(),
                    query: statements.len(),
                    has_deputy: deputy.is_some(),
                };
                let query = deputy.as_ref().map_or_else(|| bare(sql), |it| it.call(sql));
                statements.extend([query, bare("ROLLBACK TO probe")]);
            }
            statements.push(bare("ROLLBACK TO probes"));
        }
        statements.push(bare("RELEASE probes"));
        Self { statements, places }
    }

    /// The result of each probe, from those of the statements. A cancel, a timeout or a deadlock is the
    /// error of them all.
    pub fn read(&self, answers: Vec<Answer>) -> Result<Vec<Answer>, Failure> {
        let mut failures = answers.iter().filter_map(|answer| answer.as_ref().err());
        let fatal = failures.find(|it| it.sqlstate == "57014" || it.is_about_locks());
        if let Some(failure) = fatal.or(answers.last().and_then(|last| last.as_ref().err())) {
            return Err(failure.clone());
        }
        let result = |places: &Places| {
            for preparation in &answers[places.preparations.clone()] {
                preparation.clone().map_err(Deputy::explain)?;
            }
            let rows = answers[places.query].clone()?;
            Ok(if places.has_deputy {
                Deputy::unpack(rows)
            } else {
                rows
            })
        };
        Ok(self.places.iter().map(result).collect())
    }
}
