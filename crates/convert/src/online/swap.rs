//! Puts the copies in the place of their originals, in one short transaction that reads no table.

use std::collections::{BTreeSet, HashMap};

use super::job::Job;
use super::tables::{Table, Unseen, Work};
use super::validate::{PENDING, PENDING_PART};
use super::{replay, snapshots};
use crate::error::{Error, Result};
use crate::plan::locks::Locker;
use crate::plan::rebuild::{self, Rebuild};
use crate::plan::{self, Kind, Step, run, switch};
use crate::row::FromRow;
use crate::server::{LockMode, Server};
use crate::survey::Address;
use crate::text::{array, texts};

row! {
    /// A sequence that belongs to a column of a copied table.
    struct Sequence {
        id: u32,
        description: String,
        is_identity: bool,
        handover: String,
    }
}

/// A swap that is ready to run, for as long as its signature stays the same.
struct Swap {
    steps: Vec<Step>,
    /// What to lock, in order.
    relations: Vec<u32>,
    signature: Option<String>,
}

impl Swap {
    /// Surveys `work` again, which must come out the same. The signature is taken before that, so that no
    /// change can hide between the two.
    fn prepare(job: &Job, work: &Work, report: &[Step]) -> Result<Self> {
        let (server, signature) = (job.server, signature(job.server, work)?);
        let fresh = Work::survey(server, &job.call)?;
        let marks = |work: &Work| {
            Vec::from_iter(
                work.tables
                    .iter()
                    .map(|it| (it.shape.clone(), it.version.clone())),
            )
        };
        if marks(&fresh) != marks(work) || objects(&fresh) != objects(work) {
            return Err(changed());
        }
        let (steps, sequences) = write(server, &fresh, report)?;
        let parts = Table::part_ids(
            server,
            &Vec::from_iter(&work.tables),
            &["log", "copy", "state"],
        )?;
        Ok(Self {
            steps,
            relations: [fresh.scope.relations(), sequences, parts].concat(),
            signature,
        })
    }

    /// Locks all that it changes, and returns whether that is as it was.
    fn lock(&self, server: &dyn Server, work: &Work, locker: &mut Locker) -> Result<bool> {
        locker.seize(&self.relations, LockMode::AccessExclusive)?;
        Ok(signature(server, work)? == self.signature)
    }
}

/// The swap's steps, and the sequences that they hand over.
pub fn write(server: &dyn Server, work: &Work, report: &[Step]) -> Result<(Vec<Step>, Vec<u32>)> {
    let (scope, tables) = (&work.scope, Vec::from_iter(&work.tables));
    let ids = array(tables.iter().map(|table| table.id));
    let [relations, numbers] = scope.columns.narrow_arrays();
    let retired = array(scope.sequences.retired());
    let sequences: Vec<Sequence> = server.rows(
        include_str!("sequences.sql"),
        &[&ids, &retired, &relations, &numbers],
    )?;
    // The identities' sequences are made again, as the tables are.
    let identities = sequences.iter().filter(|it| it.is_identity).map(|it| it.id);
    let remade: Vec<Address> = (tables.iter().map(|it| it.id).chain(identities))
        .map(Address::of_relation)
        .collect();

    let rebuild = dependents(server, work)?;
    let mut steps = rebuild.before;
    steps.extend(switch::drop_identities(server, scope)?);
    steps.extend(
        sequences
            .iter()
            .map(|it| Step::alter(&it.description, &it.handover)),
    );
    steps.extend(revocations(
        server,
        &Table::part_ids(server, &tables, &["copy"])?,
    )?);
    steps.extend(exchange(server, &tables)?);
    let remade = Address::arrays(remade.iter());
    let properties = rebuild::statements(server, &Address::arrays([].iter()), &remade, &remade)?;
    let names: HashMap<u32, String> = (tables.iter().map(|it| (it.id, it.description())))
        .chain(sequences.iter().map(|it| (it.id, it.description.clone())))
        .collect();
    steps.extend(
        properties
            .into_iter()
            .map(|(object, kind, sql)| Step::new(kind, &names[&object.id], sql)),
    );
    steps.extend(rebuild.after.into_iter().chain(rebuild.last));
    steps.extend(switch::defaults_and_sequences(scope));
    steps.extend(recompilations(server, &ids)?);
    steps.extend(
        switch::first_id(scope)
            .into_iter()
            .chain(report.iter().cloned()),
    );
    plan::require_utf8(server, &steps)?;
    Ok((steps, sequences.iter().map(|it| it.id).collect()))
}

/// All whose definitions the swap restates.
fn objects(work: &Work) -> BTreeSet<Address> {
    let relations = work.scope.relations().into_iter().map(Address::of_relation);
    work.scope
        .dependents
        .graph
        .everything()
        .copied()
        .chain(relations)
        .collect()
}

fn signature(server: &dyn Server, work: &Work) -> Result<Option<String>> {
    let [classes, ids] = Address::arrays(objects(work).iter());
    let copy = work.tables.first().map(|table| table.part("copy"));
    server.value(
        include_str!("signature.sql"),
        &[&classes, &ids, &copy.unwrap_or_default()],
    )
}

fn changed() -> Error {
    Error::Changed {
        table: "the schema".into(),
    }
}

/// The dependents' steps as the blocking conversion has them, but for those that would read a table.
fn dependents(server: &dyn Server, work: &Work) -> Result<Rebuild> {
    let dependents = &work.scope.dependents;
    let [classes, ids] = dependents.planned_arrays();
    let rows = server.rows(
        include_str!("unchecked.sql"),
        &[&classes, &ids, PENDING, PENDING_PART],
    )?;
    let unchecked: HashMap<Address, Option<String>> = rows.into_iter().collect();
    let indexes = work.tables.iter().flat_map(|table| &table.indexes);
    let built: HashMap<Address, &String> = indexes
        .filter_map(|it| Some((it.address?, &it.adoption)))
        .collect();
    let mut all = Vec::new();
    for (object, mut steps) in rebuild::steps(server, dependents)? {
        let create = |sql: &String| {
            Step::new(
                Kind::Create,
                &object.description,
                dependents.uncast(object.address, sql),
            )
        };
        if let Some(adoption) = built.get(&object.address) {
            steps.retain(|step| matches!(step.kind, Kind::Restore | Kind::Adopt));
            steps.insert(0, create(adoption));
        } else if let Some(creation) = unchecked.get(&object.address) {
            steps.retain(|step| step.kind == Kind::Drop);
            steps.extend(creation.as_ref().map(create));
        }
        all.extend(steps);
    }
    Ok(Rebuild::sort(all))
}

/// Drops the originals with all else that was added for them, and gives the copies their names.
fn exchange(server: &dyn Server, tables: &[&Table]) -> Result<Vec<Step>> {
    let ids = array(tables.iter().map(|table| table.id));
    let settings: HashMap<u32, String> = server
        .rows(include_str!("settings.sql"), &[&ids])?
        .into_iter()
        .collect();
    let drop = |table: &&Table| {
        Step::new(
            Kind::Drop,
            &table.description(),
            format!("DROP TABLE {}", table.name),
        )
    };
    let mut steps: Vec<Step> = tables
        .iter()
        .filter(|table| table.is_root)
        .map(drop)
        .collect();
    for table in tables {
        let [copy, log, state, apply] =
            ["copy", "log", "state", "apply"].map(|part| table.part(part));
        let mut statements = vec![
            format!(
                "COMMENT ON TABLE {copy} IS NULL; ALTER TABLE {copy} RENAME TO {}",
                table.bare_name
            ),
            settings
                .get(&table.id)
                .ok_or_else(|| table.changed())?
                .clone(),
        ];
        statements.extend(
            table
                .is_leaf
                .then(|| format!("DROP TABLE {log}, {state}; DROP FUNCTION {log}(), {apply}()")),
        );
        statements.extend(
            table
                .indexes
                .iter()
                .filter(|it| it.address.is_none())
                .map(|it| it.adoption.clone()),
        );
        steps.push(Step::alter(&table.description(), statements.join("; ")));
    }
    Ok(steps)
}

/// The steps that take from `tables` all that default privileges, or a grant on all tables, gave them.
pub fn revocations(server: &dyn Server, tables: &[u32]) -> Result<Vec<Step>> {
    let sql = "SELECT 'table ' || oid::regclass, \
                      format('REVOKE ALL ON %1$s FROM %2$s CASCADE; GRANT ALL ON %1$s TO %3$s', oid::regclass, \
                             string_agg(DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, ', '), relowner::regrole) \
               FROM unnest($1::oid[]) AS id JOIN pg_class ON oid = id, aclexplode(relacl) GROUP BY oid, relowner";
    let rows: Vec<(String, String)> = server.rows(sql, &[&array(tables)])?;
    Ok(rows
        .iter()
        .map(|(object, sql)| Step::alter(object, sql))
        .collect())
}

/// PL/pgSQL remembers the OID of a variable's type, and each table's row type is a new one.
fn recompilations(server: &dyn Server, tables: &str) -> Result<Vec<Step>> {
    let sql = r#"SELECT pg_describe_object(p.tableoid, p.oid, 0),
                        format('ALTER ROUTINE %s SECURITY %s', p.oid::regprocedure, CASE WHEN prosecdef THEN 'DEFINER' ELSE 'INVOKER' END)
                 FROM pg_proc p JOIN pg_language l ON l.oid = prolang
                 WHERE lanname = 'plpgsql' AND pg_has_role(proowner, 'USAGE') AND has_schema_privilege(pronamespace, 'USAGE')
                   AND NOT pg_is_other_temp_schema(pronamespace)
                   AND prosrc ~* (SELECT '(' || string_agg(regexp_replace(relname, '\W', '.+', 'g'), '|') || ')"?\s*(%rowtype)?\s*(\[|array\M)'
                                  FROM pg_class WHERE oid IN (SELECT unnest($1::oid[])))
                 ORDER BY p.oid"#;
    let rows: Vec<(String, String)> = server.rows(sql, &[tables])?;
    let note = "Changes nothing, but makes open connections compile it again.";
    Ok(rows
        .iter()
        .map(|(object, sql)| Step::alter(object, sql).with_note(note))
        .collect())
}

/// Swaps in empty `copies`, and rolls that back. Whatever PostgreSQL would refuse after hours of copying,
/// it refuses now.
pub fn rehearse(job: &Job, work: &Work, copies: &[Step], report: &[Step]) -> Result<()> {
    let server = job.server;
    let held = tables_among(server, &work.scope.relations())?;
    let is_done = job.persist(
        &held,
        || Swap::prepare(job, work, report),
        |swap, locker| {
            server.rehearse(|| {
                job.execute(copies, Some(locker.wait))?;
                if !swap.lock(server, work, locker)? {
                    return Ok(false);
                }
                job.execute(&swap.steps, Some(locker.wait)).map(|()| true)
            })
        },
    )?;
    is_done.then_some(()).ok_or_else(changed)
}

/// Swaps, and returns the steps that did it.
pub fn run(job: &Job, work: &Work, report: &[Step]) -> Result<Vec<Step>> {
    let (server, leaves) = (job.server, Vec::from_iter(work.leaves()));
    job.begin()?;
    let last_writes = || {
        Ok::<_, Error>(Vec::from_iter(
            Table::states(job, &leaves)?
                .into_iter()
                .map(|it| it.map(|it| it.last_write)),
        ))
    };
    let waited_for = last_writes()?;
    if let Some(last) = waited_for.iter().flatten().max() {
        snapshots::wait_for_older(job, *last)?;
        snapshots::wait_for_cleanup(job, *last)?;
    }
    snapshots::wait_for_standbys(job)?;
    // The first table whose copy has been written since, or whose log has an entry. Reading the state
    // also prunes it.
    let behind = |unseen: Option<&Unseen>| -> Result<Option<&Table>> {
        let sql = |table: &Table| {
            let state = table.part("state");
            format!(
                "SELECT last_write FROM ONLY {state} WHERE ({}) = 0",
                replay::count(table, unseen, 1)
            )
        };
        let found = Table::ask(server, &job.call, &leaves, sql)?
            .map(|row| row.map(|row| <(u64,)>::from_row(row).0));
        Ok((found.zip(&waited_for).zip(&leaves))
            .find(|((now, then), _)| now.is_none() || now != *then)
            .map(|(_, table)| *table))
    };
    let prepare = || {
        let swap = Swap::prepare(job, work, report)?;
        let unseen: Unseen = server.rows(Unseen::NOW, &[])?.remove(0);
        behind(None)?.map_or(Ok((swap, unseen)), |table| Err(table.changed()))
    };
    let mut held = tables_among(server, &work.scope.relations())?;
    held.extend(Table::part_ids(
        server,
        &Vec::from_iter(&work.tables),
        &["log", "copy"],
    )?);
    let swapped = job.persist(&held, prepare, |(swap, unseen), locker| {
        if !swap.lock(server, work, locker)? || behind(Some(unseen))?.is_some() {
            return Ok(None);
        }
        job.execute(&swap.steps, Some(locker.wait))?;
        Ok(Some(swap.steps.clone()))
    })?;
    let steps = swapped.ok_or_else(changed)?;
    run::warn(server, &steps);
    analyze(job, work)?;
    Ok(steps)
}

/// The weaker lock on a sequence would hold up `nextval` behind it.
fn tables_among(server: &dyn Server, relations: &[u32]) -> Result<Vec<u32>> {
    let sql = "SELECT oid FROM unnest($1::oid[]) WITH ORDINALITY AS given (oid, rank) JOIN pg_class USING (oid) \
               WHERE relkind IN ('r', 'p') ORDER BY rank";
    server.column(sql, &[&array(relations)])
}

/// A copy has statistics, but none for a whole tree of partitions, for expressions, or as its original asked.
fn analyze(job: &Job, work: &Work) -> Result<()> {
    let sql = "SELECT oid::regclass FROM pg_class c WHERE oid = ANY ($1::text[]::regclass[]) \
                 AND (relkind = 'p' OR oid IN (SELECT stxrelid FROM pg_statistic_ext) \
                      OR oid IN (SELECT indrelid FROM pg_index WHERE indexprs IS NOT NULL) \
                      OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND (attstattarget > 0 OR attoptions IS NOT NULL)))";
    let roots = work.tables.iter().filter(|table| table.is_root);
    for table in job
        .server
        .column::<String>(sql, &[&texts(roots.map(|table| &table.name))])?
    {
        job.execute(
            &[Step::new(
                Kind::Analyze,
                &format!("table {table}"),
                format!("ANALYZE {table}"),
            )],
            None,
        )?;
        job.begin()?;
    }
    Ok(())
}
