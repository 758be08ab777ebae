//! `snowflake_keys`: how each key stands.

use std::collections::HashMap;

use super::columns::Catalog;
use super::suspects;
use crate::call::{Call, Purpose, Targets};
use crate::error::Result;
use crate::server::{CATALOG_SETTINGS, Server};
use crate::survey::{self, Candidate, Columns, Key, Obstacles, Scope};
use crate::text::{array, literal};

type Target = (u32, String);
/// The lines on each key.
type Problems = HashMap<Target, Vec<String>>;

/// One row.
pub struct Standing {
    pub table: u32,
    pub column: String,
    /// What makes a key's values, or `reference` for a narrow column that may hold Snowflake IDs.
    pub source: String,
    /// The column, or else the sequence, that runs out first.
    pub narrowest: String,
    /// The share of its range that is used.
    pub used: Option<f64>,
    pub rewrite_bytes: i64,
    pub problem: Option<String>,
}

row! {
    struct Measure {
        table: u32,
        number: i16,
        column: String,
        narrowest: String,
        /// The greatest value that fits there.
        limit: i64,
        used: Option<f64>,
        rewrite_bytes: Option<i64>,
    }
}

/// The keys, those nearest to their end first, and then the narrow references. It keeps no lock.
pub fn audit(server: &dyn Server) -> Result<Vec<Standing>> {
    let call = Call::new(server, Purpose::Audit, Targets::All)?;
    server.with_settings(CATALOG_SETTINGS, || {
        server.rehearse(|| measure(server, call))
    })
}

fn measure(server: &dyn Server, mut call: Call) -> Result<Vec<Standing>> {
    let candidates = Candidate::find(server, &call, &[])?;
    let targets: Vec<Target> = candidates.iter().map(Candidate::target).collect();
    let mut problems = Problems::new();
    find_obstacles(server, &mut call, &targets, &mut problems)?;
    let sources = candidates.into_iter().map(|key| (key.target(), key.source));
    let mut sources: HashMap<Target, String> = sources.collect();

    call.targets = Targets::Columns(targets);
    let keys = Key::find(server, &call, &mut Obstacles::default())?;
    let by_place: HashMap<_, _> = keys.iter().map(|key| (key.place(), key)).collect();
    let columns = Columns::find(server, &keys)?;
    let holdings = columns.holdings(&keys, |_| true);
    let measures: Vec<Measure> = server.rows(
        include_str!("audit.sql"),
        &holdings.each_ref().map(String::as_str),
    )?;
    let key_of = |measure: &Measure| by_place[&(measure.table, measure.number)];
    let unmeasured = measures.iter().filter(|it| it.used.is_none()).map(key_of);
    let unmeasured: Vec<&Key> = unmeasured.filter(|key| !key.is_snowflake).collect();
    let values = survey::greatest(server, &call, &unmeasured)?.into_iter();
    let greatest: HashMap<_, _> = unmeasured
        .iter()
        .map(|key| key.place())
        .zip(values)
        .collect();
    let mut gaps = missing_partitions(server, &call, &keys, &columns)?;

    let mut standings = Vec::new();
    for measure in measures {
        let (key, target) = (key_of(&measure), (measure.table, measure.column));
        let Some(source) = sources.remove(&target) else {
            continue;
        };
        let mut lines = gaps.remove(&key.table).unwrap_or_default();
        lines.extend(problems.remove(&target).unwrap_or_default());
        let used = if source != "snowflake" {
            let greatest = greatest.get(&key.place()).and_then(|it| it.clone().ok()?);
            (measure.used).or(greatest.map(|value| value as f64 / measure.limit as f64))
        } else if measure.limit < i64::MAX {
            let (narrowest, cure) = (&measure.narrowest, cure(&call, &key.table, &target.1));
            lines.insert(0, format!("Snowflake IDs do not fit {narrowest}. {cure}"));
            Some(1.0)
        } else {
            None
        };
        standings.push(Standing {
            table: target.0,
            column: target.1,
            source,
            narrowest: measure.narrowest,
            used,
            rewrite_bytes: measure.rewrite_bytes.unwrap_or(0),
            problem: (!lines.is_empty()).then(|| lines.join("\n")),
        });
    }
    standings.sort_by(|a, b| b.used.unwrap_or(-1.0).total_cmp(&a.used.unwrap_or(-1.0)));
    standings.extend(narrow_references(server, &call, &keys, &columns)?);
    Ok(standings)
}

/// A survey does not say which of its keys an obstacle stops. Few keys have one, so halving finds them.
fn find_obstacles(
    server: &dyn Server,
    call: &mut Call,
    targets: &[Target],
    problems: &mut Problems,
) -> Result<()> {
    call.targets = Targets::Columns(targets.to_vec());
    let (_, mut obstacles) = Scope::inspect(server, call)?;
    obstacles.forget_rights();
    match (targets, obstacles.lines()) {
        (_, lines) if lines.is_empty() => {}
        ([target], lines) => drop(problems.insert(target.clone(), lines)),
        _ => {
            for half in targets.chunks(targets.len().div_ceil(2)) {
                find_obstacles(server, call, half, problems)?;
            }
        }
    }
    Ok(())
}

/// The lines on the tables that take Snowflake IDs and will refuse today's or next week's, by the name
/// of the table at the top.
fn missing_partitions(
    server: &dyn Server,
    call: &Call,
    keys: &[Key],
    columns: &Columns,
) -> Result<HashMap<String, Vec<String>>> {
    let mut lines: HashMap<String, Vec<String>> = HashMap::new();
    let Some(edition) = call
        .edition
        .as_ref()
        .filter(|_| keys.iter().any(|key| key.is_snowflake))
    else {
        return Ok(lines);
    };
    let [tables, places, relations, numbers] = columns.holdings(keys, |key| key.is_snowflake);
    let roots = columns.all.iter().filter(|it| !it.is_inherited);
    let roots: HashMap<String, &Key> = roots
        .map(|it| {
            (
                format!("{}{}", it.relation, it.name.trim_matches('"')),
                &keys[it.keys[0]],
            )
        })
        .collect();
    for (days, when) in [(0, "today's"), (7, "next week's")] {
        let sql = format!(
            "SELECT {}.snowflake_min_id(clock_timestamp() + '{days} days')",
            edition.schema
        );
        let id: String = server.value(&sql, &[])?;
        let ways: Vec<(String, bool, String, String)> = server.rows(
            include_str!("../survey/partitions.sql"),
            &[&tables, &places, &relations, &numbers, &id],
        )?;
        for (root, _, table, _) in ways.into_iter().filter(|way| way.3 == "closed") {
            let line = format!("No partition of {table} takes {when} IDs, such as {id}. Add one.");
            if let Some(key) = roots.get(&root) {
                lines.entry(key.table.clone()).or_default().push(line);
            }
        }
    }
    Ok(lines)
}

/// The narrow columns that no foreign key ties to a Snowflake key, and that may hold its IDs.
fn narrow_references(
    server: &dyn Server,
    call: &Call,
    keys: &[Key],
    columns: &Columns,
) -> Result<Vec<Standing>> {
    let holders = columns.holders().filter(|(_, key)| keys[*key].is_snowflake);
    let holders: HashMap<_, _> = holders.collect();
    if holders.is_empty() {
        return Ok(Vec::new());
    }
    let catalog = Catalog::read(server)?;
    let suspects = suspects::find(server, call, &catalog, (keys, &holders), Default::default())?;
    let sql = "SELECT coalesce((SELECT sum(pg_total_relation_size(relid)) FROM pg_partition_tree(id)), \
                               pg_total_relation_size(id), 0) FROM unnest($1::oid[]) AS id";
    let sizes = server.column(sql, &[&array(suspects.keys().map(|place| place.0))])?;
    let standing = |((place, (_, why)), rewrite_bytes)| {
        let column = &catalog.columns[&place];
        let cure = match &column.manual_cure {
            Some(statement) => format!("To cure: {statement}"),
            None => cure(call, &column.table, &column.name),
        };
        let object = column.object();
        Standing {
            table: column.relation,
            column: column.name.clone(),
            source: "reference".into(),
            narrowest: object.into(),
            used: None,
            rewrite_bytes,
            problem: Some(format!(
                "Snowflake IDs do not fit {object}, which may have to hold them. {why} {cure}"
            )),
        }
    };
    Ok(suspects.into_iter().zip(sizes).map(standing).collect())
}

/// The sentence with the call that widens a column and all that refers to it.
fn cure(call: &Call, table: &str, column: &str) -> String {
    match call.edition.as_ref().filter(|edition| edition.is_extension) {
        Some(edition) => format!(
            "To cure: SELECT * FROM {}.snowflake_convert({}, {}, widen_only => true, accept => '{{clients}}')",
            edition.schema,
            literal(table),
            literal(column)
        ),
        None => format!(
            "To cure it, run snowid convert with --widen-only and --widen for {table}.{column}."
        ),
    }
}
