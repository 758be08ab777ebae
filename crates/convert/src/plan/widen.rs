//! The steps that widen the columns in place, and those that have to go around them.

use super::step::{Kind, Step};
use crate::error::Result;
use crate::server::Server;
use crate::survey::{Column, Scope};
use crate::text::array;

/// Steps that come before the change of type, and steps that come after it.
pub type Around = (Vec<Step>, Vec<Step>);

/// One statement for each table, so that it is rewritten once. Inherited columns follow their parents.
pub fn rewrites(scope: &Scope) -> Vec<Step> {
    let named: Vec<&Column> = scope
        .columns
        .narrow()
        .filter(|it| !it.is_inherited)
        .collect();
    let change = |it: &&Column| {
        format!(
            "ALTER COLUMN {} TYPE {}",
            it.name,
            scope.domains.wide_type(it)
        )
    };
    let rewrite = |columns: &[&Column]| {
        let changes: Vec<String> = columns.iter().map(change).collect();
        let (kind, table) = (
            Kind::Rewrite {
                table: columns[0].relation,
            },
            &columns[0].table,
        );
        Step::new(
            kind,
            &format!("table {table}"),
            format!("ALTER TABLE {table} {}", changes.join(", ")),
        )
    };
    named
        .chunk_by(|a, b| a.relation == b.relation)
        .map(rewrite)
        .collect()
}

/// Creates the domains' twins that are missing.
pub fn domains(scope: &Scope) -> Around {
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for domain in &scope.domains.0 {
        let Some(creation) = &domain.creation else {
            continue;
        };
        let object = format!("type {}", domain.twin);
        let note = format!("Takes the place of {} in the widened columns.", domain.name);
        before.push(Step::new(Kind::Create, &object, creation).with_note(note));
        after.extend(domain.unchecked.iter().map(|sql| Step::alter(&object, sql)));
    }
    (before, after)
}

/// Unties children's `NOT NULL` constraints from their parents', where those would stop the change
/// of type, and ties them again.
pub fn untie_not_nulls(server: &dyn Server, scope: &Scope) -> Result<Around> {
    let [relations, numbers] = scope.columns.narrow_arrays();
    let mut around = around(
        server,
        include_str!("not_nulls.sql"),
        &[&relations, &numbers],
    )?;
    around.1.reverse();
    Ok(around)
}

/// PostgreSQL validates a foreign key with a query, which forced row security would keep from seeing
/// every row. This lifts it, and puts it back.
pub fn lift_row_security(server: &dyn Server, scope: &Scope) -> Result<Around> {
    let sql = "SELECT oid::regclass, format('ALTER TABLE %s NO FORCE ROW LEVEL SECURITY', oid::regclass), \
                      format('ALTER TABLE %s FORCE ROW LEVEL SECURITY', oid::regclass) \
               FROM pg_class \
               WHERE oid IN (SELECT unnest($1::oid[])) AND relforcerowsecurity AND pg_has_role(relowner, 'USAGE') \
               ORDER BY oid";
    around(server, sql, &[&array(scope.dependents.relations())])
}

/// The steps of a query that returns a table and two statements.
fn around(server: &dyn Server, sql: &str, parameters: &[&str]) -> Result<Around> {
    let steps = |(table, before, after): (String, String, String)| {
        let object = format!("table {table}");
        (Step::alter(&object, before), Step::alter(&object, after))
    };
    Ok(server.rows(sql, parameters)?.into_iter().map(steps).unzip())
}

/// A change of type discards the column's statistics, and autovacuum does not notice.
pub fn analyze(scope: &Scope) -> Vec<Step> {
    let columns = scope.columns.narrow().filter(|column| column.needs_analyze);
    let mut tables: Vec<&String> = columns.map(|column| &column.table).collect();
    tables.dedup();
    let analyze = |table| {
        Step::new(
            Kind::Analyze,
            &format!("table {table}"),
            format!("ANALYZE {table}"),
        )
    };
    tables.into_iter().map(analyze).collect()
}
