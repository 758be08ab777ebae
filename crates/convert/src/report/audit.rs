//! `snowflake_keys`: how each key stands.

use std::collections::HashMap;

use crate::call::{Call, Purpose, Targets};
use crate::error::Result;
use crate::server::{CATALOG_SETTINGS, Server};
use crate::survey::{self, Candidate, Columns, Key, Obstacles, Scope};

type Target = (u32, String);

/// One row.
pub struct Standing {
    pub table: u32,
    pub column: String,
    pub source: String,
    /// The column, or else the sequence, that runs out first.
    pub narrowest: String,
    /// The share of its range that is used.
    pub used: Option<f64>,
    pub rewrite_bytes: i64,
    pub problem: Option<String>,
}

/// The keys, those nearest to their end first. It keeps no lock.
pub fn audit(server: &dyn Server) -> Result<Vec<Standing>> {
    let call = Call::new(server, Purpose::Audit, Targets::All)?;
    server.with_settings(CATALOG_SETTINGS, || {
        server.rehearse(|| measure(server, call))
    })
}

row! { struct Row { table: u32, number: i16, column: String, narrowest: String, limit: i64, used: Option<f64>, bytes: Option<i64>, cure: String, } }

fn measure(server: &dyn Server, mut call: Call) -> Result<Vec<Standing>> {
    let candidates = Candidate::find(server, &call, &[])?;
    let targets: Vec<Target> = candidates.iter().map(Candidate::target).collect();
    let mut problems = HashMap::new();
    find_problems(server, &mut call, &targets, &mut problems)?;
    let sources = candidates.into_iter().map(|key| (key.target(), key.source));
    let mut sources: HashMap<Target, String> = sources.collect();

    call.targets = Targets::Columns(targets);
    let keys = Key::find(server, &call, &mut Obstacles::default())?;
    let by_address: HashMap<_, _> = keys.iter().map(|key| (key.place(), key)).collect();
    let [tables, places, relations, numbers] =
        Columns::find(server, &keys)?.holdings(&keys, |_| true);
    let parameters: [&str; 5] = [&tables, &places, &relations, &numbers, super::schema(&call)];
    let mut standings = Vec::new();
    for Row {
        table,
        number,
        column,
        narrowest,
        limit,
        used,
        bytes,
        cure,
    } in server.rows(include_str!("audit.sql"), &parameters)?
    {
        let target = (table, column);
        let (Some(source), key) = (sources.remove(&target), by_address[&(table, number)]) else {
            continue;
        };
        let mut lines = problems.remove(&target).unwrap_or_default();
        let used = if source != "snowflake" {
            let greatest = || survey::greatest(server, &call, &[key]).ok()?.pop()?.ok()?;
            let share = |value| value as f64 / limit as f64;
            used.or_else(|| greatest().map(share))
        } else if limit < i64::MAX {
            lines.insert(
                0,
                format!("Snowflake IDs do not fit {narrowest}. To cure: {cure}"),
            );
            Some(1.0)
        } else {
            None
        };
        standings.push(Standing {
            table: target.0,
            column: target.1,
            source,
            narrowest,
            used,
            rewrite_bytes: bytes.unwrap_or(0),
            problem: (!lines.is_empty()).then(|| lines.join("\n")),
        });
    }
    standings.sort_by(|a, b| b.used.unwrap_or(-1.0).total_cmp(&a.used.unwrap_or(-1.0)));
    Ok(standings)
}

/// A survey does not say which of its keys an obstacle stops. Few keys have one, so halving finds them.
fn find_problems(
    server: &dyn Server,
    call: &mut Call,
    targets: &[Target],
    problems: &mut HashMap<Target, Vec<String>>,
) -> Result<()> {
    call.targets = Targets::Columns(targets.to_vec());
    let (_, mut obstacles) = Scope::inspect(server, call)?;
    obstacles.forget_rights();
    match (targets, obstacles.lines()) {
        (_, lines) if lines.is_empty() => {}
        ([target], lines) => drop(problems.insert(target.clone(), lines)),
        _ => {
            for half in targets.chunks(targets.len().div_ceil(2)) {
                find_problems(server, call, half, problems)?;
            }
        }
    }
    Ok(())
}
