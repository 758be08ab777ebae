//! `snowid keys`: the audit, as a table or as JSON.

use snowid_convert::report::{self, Standing};
use snowid_convert::text::{array, size, texts};
use snowid_convert::{CATALOG_SETTINGS, Result, Server};

use crate::console;
use crate::problem::Problem;
use crate::session::Session;

const HEADINGS: [&str; 5] = ["KEY", "SOURCE", "USED", "TO REWRITE", "RUNS OUT FIRST"];

pub fn run(session: &Session, as_json: bool) -> Result<String, Problem> {
    let server = session.server();
    let standings = report::audit(server)?;
    server.set(CATALOG_SETTINGS)?;
    Ok(match as_json {
        true => json(server, &standings),
        false => table(server, &standings),
    }?)
}

/// The columns of `snowflake_keys()`, with one key to a line.
fn json(server: &dyn Server, standings: &[Standing]) -> Result<String> {
    let each = |field: fn(&Standing) -> String| texts(standings.iter().map(field));
    let fields = [
        each(|it| it.table.to_string()),
        each(|it| it.column.clone()),
        each(|it| it.source.clone()),
        each(|it| it.narrowest.clone()),
        each(|it| it.used.map(|used| used.to_string()).unwrap_or_default()),
        each(|it| it.rewrite_bytes.to_string()),
        each(|it| it.problem.clone().unwrap_or_default()),
    ];
    let sql = r#"
        SELECT to_json(key)
        FROM unnest($1::oid[], $2::text[], $3::text[], $4::text[], $5::text[], $6::bigint[], $7::text[])
               WITH ORDINALITY AS given (id, name, source, narrowest, used, rewrite_bytes, problem, place),
             LATERAL (SELECT id::regclass AS "table", name AS "column", source, narrowest,
                             nullif(used, '')::float8 AS used, rewrite_bytes, nullif(problem, '') AS problem) AS key
        ORDER BY place"#;
    let objects: Vec<String> = server.column(sql, &fields.each_ref().map(String::as_str))?;
    let lines = Vec::from_iter(objects.iter().map(|object| format!("\n  {object}")));
    Ok(format!("[{}\n]\n", lines.join(",")))
}

fn table(server: &dyn Server, standings: &[Standing]) -> Result<String> {
    if standings.is_empty() {
        return Ok("This database has no integer keys.\n".into());
    }
    let sql = "SELECT format('%s.%I', id::regclass, name) FROM unnest($1::oid[], $2::text[]) AS given (id, name)";
    let tables = array(standings.iter().map(|it| it.table));
    let names: Vec<String> = server.column(
        sql,
        &[&tables, &texts(standings.iter().map(|it| &it.column))],
    )?;
    let mut rows = vec![HEADINGS.map(String::from)];
    let mut problems = String::new();
    for (name, it) in names.into_iter().zip(standings) {
        if let Some(problem) = &it.problem {
            problems += &format!("\n{name}\n");
            problems.extend(
                problem
                    .lines()
                    .map(|line| console::paragraph("    ", line, 4) + "\n"),
            );
        }
        let used = it
            .used
            .map_or("-".into(), |used| format!("{:.1}%", used * 100.0));
        let bytes = Some(it.rewrite_bytes.unsigned_abs()).filter(|bytes| *bytes > 0);
        rows.push([
            name,
            it.source.clone(),
            used,
            bytes.map_or("-".into(), size),
            it.narrowest.clone(),
        ]);
    }
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    let [a, b, c, d] = std::array::from_fn(width);
    let line = |[key, source, used, bytes, narrowest]: &[String; 5]| {
        format!("{key:a$}  {source:b$}  {used:>c$}  {bytes:>d$}  {narrowest}\n")
    };
    Ok(String::from_iter(rows.iter().map(line)) + &problems)
}
