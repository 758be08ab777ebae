//! What conversions have added so far. Each piece has a comment that names its keys, so it is found
//! whatever has become of the schema since.

use std::collections::{HashMap, HashSet};

use super::job::Job;
use super::tables::{Table, Work};
use crate::call::{Call, Targets};
use crate::error::Result;
use crate::plan::{Kind, Step};
use crate::server::{LockMode, Server};
use crate::survey::{Key, Obstacles, Scope};
use crate::text::literal;

const MARK: &str = "snowid: part of an online conversion, which removes it at its swap or undo.";

row! {
    pub struct Trace {
        /// The table that it was added for, and that table's description.
        table: u32,
        pub original: String,
        owner: u32,
        /// The keys that it was added for, with spaces between them.
        keys: String,
        /// The table's shape at the time.
        shape: String,
        /// Whether the table or all those keys are gone.
        is_orphan: bool,
        /// What dropping it locks.
        relations: Vec<u32>,
        description: String,
        statement: String,
    }
}

impl Trace {
    fn find(server: &dyn Server) -> Result<Vec<Self>> {
        server.rows(include_str!("traces.sql"), &[MARK])
    }

    fn is_for(&self, keys: &HashSet<String>) -> bool {
        self.is_orphan || self.keys.split(' ').any(|key| keys.contains(key))
    }

    pub fn drop_step(&self) -> Step {
        Step::new(Kind::Drop, &self.description, &self.statement)
    }
}

fn label(key: &Key) -> String {
    format!("{}.{}", key.relation, key.number)
}

/// The comment for what is added for `table`, as a constant. A table that only `widen` takes in counts
/// as the first key's.
pub fn mark(scope: &Scope, table: &Table) -> String {
    let columns = scope
        .columns
        .narrow()
        .filter(|column| column.relation == table.id);
    let held = columns
        .flat_map(|column| &column.keys)
        .map(|key| &scope.keys[*key]);
    let mut keys: Vec<String> = held
        .map(|key| label(if key.is_further { &scope.keys[0] } else { key }))
        .collect();
    keys.dedup();
    literal(&format!(
        "{MARK} Keys: {}, shape: {}",
        keys.join(" "),
        table.shape
    ))
}

/// The step that marks a domain's twin as made for a copy.
pub fn mark_domain(twin: &str) -> Step {
    Step::alter(
        &format!("type {twin}"),
        format!("COMMENT ON DOMAIN {twin} IS {}", literal(MARK)),
    )
}

/// All that was added for the call's keys.
pub fn of_keys(server: &dyn Server, call: &Call) -> Result<Vec<Trace>> {
    let mut obstacles = Obstacles::default();
    let keys = Key::find(server, call, &mut obstacles)?
        .iter()
        .map(label)
        .collect();
    obstacles.refuse_all()?;
    let mut traces = Trace::find(server)?;
    traces.retain(|trace| trace.is_for(&keys) || matches!(call.targets, Targets::All));
    Ok(traces)
}

/// What has to go, since it no longer fits `work`, and the tables that have no copy.
pub fn compare<'a>(job: &Job, work: &'a Work) -> Result<(Vec<Trace>, Vec<&'a Table>)> {
    let mut traces = Trace::find(job.server)?;
    let mut by_table: HashMap<u32, Vec<&Trace>> = HashMap::new();
    for trace in &traces {
        by_table.entry(trace.table).or_default().push(trace);
    }
    let (begun, missing): (Vec<&Table>, Vec<&Table>) = work
        .tables
        .iter()
        .partition(|it| by_table.contains_key(&it.id));
    let mut is_sound = HashMap::new();
    for (table, state) in begun.iter().zip(Table::states(job, &begun)?) {
        let fitting = by_table[&table.id]
            .iter()
            .filter(|it| it.shape == table.shape && it.owner == table.owner);
        let is_whole = match table.is_leaf {
            true => {
                fitting.count() == 5
                    && state.is_some_and(|state| state.epoch == table.version.epoch)
            }
            false => fitting.count() == 1,
        };
        is_sound.insert(table.id, is_whole);
    }
    let keys = work.scope.keys.iter().map(label).collect();
    traces.retain(|trace| {
        is_sound
            .get(&trace.table)
            .map_or_else(|| trace.is_for(&keys), |is_sound| !is_sound)
    });
    Ok((traces, missing))
}

/// Whether something that was added for the keys of `work` is still there.
pub fn any_left(server: &dyn Server, work: &Work) -> Result<bool> {
    let keys = work.scope.keys.iter().map(label).collect();
    Ok(Trace::find(server)?.iter().any(|trace| trace.is_for(&keys)))
}

/// Drops `traces`, in one short transaction for each table.
pub fn discard(job: &Job, traces: &[Trace]) -> Result<()> {
    for traces in traces.chunk_by(|a, b| a.table == b.table) {
        let relations: Vec<u32> = traces.iter().flat_map(|it| it.relations.clone()).collect();
        let mut steps = vec![Step::alter(
            "settings",
            "SET LOCAL client_min_messages = warning",
        )];
        steps.extend(traces.iter().map(Trace::drop_step));
        job.persist(
            &relations,
            || Ok(()),
            |(), locker| {
                locker.seize(&relations, LockMode::AccessExclusive)?;
                job.execute(&steps, Some(locker.wait))
            },
        )?;
    }
    Ok(())
}

/// A domain's twin that was made for a copy goes with the last copy, unless a table now has it.
pub fn tidy_domains(job: &Job) -> Result<()> {
    let sql = "SELECT 'type ' || objoid::regtype, \
                      format(CASE count(objid) WHEN 0 THEN 'DROP DOMAIN %s' ELSE 'COMMENT ON DOMAIN %s IS NULL' END, objoid::regtype) \
               FROM pg_description JOIN pg_type t ON classoid = t.tableoid AND t.oid = objoid AND typtype = 'd' \
               LEFT JOIN pg_depend ON refclassid = classoid AND refobjid = objoid AND deptype = 'n' AND classid <> 'pg_constraint'::regclass \
               WHERE description = $1 AND pg_has_role(typowner, 'USAGE') GROUP BY objoid \
               HAVING bool_or(obj_description(objid, 'pg_class') ^@ $1) IS NOT TRUE";
    let rows: Vec<(String, String)> = job.server.rows(sql, &[MARK])?;
    job.execute(
        &Vec::from_iter(rows.iter().map(|(object, sql)| Step::alter(object, sql))),
        None,
    )?;
    job.begin()
}
