//! Gives each table its empty copy, its log, and the trigger that fills the log.

use super::job::Job;
use super::tables::{Table, Version, Work};
use super::{replay, swap, traces};
use crate::error::Result;
use crate::plan::{Step, widen};
use crate::server::LockMode;
use crate::text::literal;

/// Starts the tables `missing`, each in a short transaction. What the rest of the conversion would
/// fail on is refused first.
pub fn run(job: &Job, work: &Work, missing: &[&Table], report: &[Step]) -> Result<()> {
    Table::require_fresh_columns(job.server, &job.call, missing.iter().copied(), "ALL")?;
    let mut domains = widen::domains(&work.scope).0;
    let created = work
        .scope
        .domains
        .0
        .iter()
        .filter(|it| it.creation.is_some());
    domains.extend(created.map(|domain| traces::mark_domain(&domain.twin)));
    if missing.len() == work.tables.len() {
        let mut copies = domains.clone();
        copies.extend(missing.iter().flat_map(|table| additions(work, table)));
        let indexes = missing.iter().flat_map(|table| &table.indexes);
        copies.extend(indexes.map(|index| Step::alter(&index.description, &index.build)));
        swap::rehearse(job, work, &copies, report)?;
    }
    job.execute(&domains, None)?;
    missing.iter().try_for_each(|table| start(job, work, table))
}

fn start(job: &Job, work: &Work, table: &Table) -> Result<()> {
    let server = job.server;
    job.persist(
        &[table.id],
        || table.require_unchanged(server),
        |(), locker| {
            job.execute(&additions(work, table), Some(locker.wait))?;
            let parts = Table::part_ids(server, &[table], &["copy", "log", "state"])?;
            let mut steps = swap::revocations(server, &parts)?;
            if !table.is_leaf {
                return job.execute(&steps, None);
            }
            let log_id = Table::part_ids(server, &[table], &["log"])?[0];
            // With the dependency in WHEN, nobody drops the log by mistake and makes every write fail.
            let (name, trigger, log) = (&table.name, table.bare_part("log"), table.part("log"));
            let sql = format!(
                "CREATE TRIGGER {trigger} AFTER INSERT OR UPDATE OR DELETE ON {name} \
             FOR EACH ROW WHEN ({}::regclass IS NOT NULL) EXECUTE FUNCTION {log}('{log_id}'); \
             ALTER TABLE {name} ENABLE ALWAYS TRIGGER {trigger}",
                literal(&log),
            );
            steps.push(Step::alter(&table.description(), sql));
            locker.seize(&[table.id], LockMode::ShareRowExclusive)?;
            job.execute(&steps, Some(locker.wait))?;
            let epoch = Version::read(server, [table.id])?.remove(0).epoch;
            let sql = format!(
                "INSERT INTO {} VALUES ($1, 0, '0', '{{}}', '0')",
                table.part("state")
            );
            server.query(&sql, &[&epoch]).map(drop)
        },
    )
}

/// The steps that create all that is added for a table, but for its trigger. Row security with no policy
/// keeps the rows from every other role, even after a grant on all tables.
pub fn additions(work: &Work, table: &Table) -> Vec<Step> {
    let [copy, log, state, apply] = ["copy", "log", "state", "apply"].map(|part| table.part(part));
    let (mut statements, mut objects) =
        (vec![table.creation.clone()], vec![format!("TABLE {copy}")]);
    if table.is_leaf {
        // A crash empties an unlogged table, and then must empty these too.
        let create = if table.is_unlogged {
            "CREATE UNLOGGED TABLE"
        } else {
            "CREATE TABLE"
        };
        statements.extend([
            format!(
                "{create} {log} (sign smallint, place tid, content text COLLATE \"C\", \
                 xact xid8 DEFAULT pg_current_xact_id(), at timestamptz DEFAULT clock_timestamp())"
            ),
            format!("CREATE INDEX {log_name}_place ON {log} (place)", log_name = table.bare_part("log")),
            format!("CREATE INDEX {log_name}_xact ON {log} (xact, at)", log_name = table.bare_part("log")),
            format!(
                "{create} {state} (epoch text, next_page bigint, floor xid8, running xid8[], last_write xid8, padding text) \
                 WITH (fillfactor = 10, autovacuum_enabled = off)"
            ),
            replay::log_function(table),
            format!("CREATE FUNCTION {apply}() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'"),
            format!(
                "CREATE CONSTRAINT TRIGGER {trigger} AFTER INSERT ON {log} INITIALLY DEFERRED \
                 FOR EACH ROW EXECUTE FUNCTION {apply}(); ALTER TABLE {log} DISABLE TRIGGER {trigger}",
                trigger = table.bare_part("apply"),
            ),
        ]);
        objects.extend([format!("TABLE {log}"), format!("TABLE {state}")]);
    }
    statements.extend(
        objects
            .iter()
            .map(|object| format!("ALTER {object} ENABLE ROW LEVEL SECURITY")),
    );
    objects.extend(
        [log, apply]
            .iter()
            .filter(|_| table.is_leaf)
            .map(|name| format!("FUNCTION {name}()")),
    );
    let mark = traces::mark(&work.scope, table);
    for object in objects {
        statements.push(format!(
            "COMMENT ON {object} IS {mark}; ALTER {object} OWNER TO {}",
            table.owner_name
        ));
    }
    let object = format!("the copy of {}", table.name);
    statements
        .into_iter()
        .map(|sql| Step::alter(&object, sql))
        .collect()
}
