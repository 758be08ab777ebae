//! A plan as a migration file.

use std::fmt::Write;

use super::{prepare, run};
use crate::call::Call;
use crate::error::Result;
use crate::server::{CATALOG_SETTINGS, Server};
use crate::text::{array, literal};

/// The blocking conversion as one transaction of plain SQL, or `None` if nothing is left to do. It is
/// refused as a real run would be, but locks nothing and changes nothing.
pub fn script(server: &dyn Server, call: &Call) -> Result<Option<String>> {
    let mut call = Call {
        dry_run: false,
        ..call.clone()
    };
    server.with_settings(CATALOG_SETTINGS, || {
        let Some((scope, steps)) = prepare(server, &mut call, false)? else {
            return Ok(None);
        };
        let mut text = comment(
            "Converts keys with snowid. The statements restate the definitions that the database had when \
             this was\nwritten, so write it again after any change to the schema.",
        );
        text += "BEGIN ISOLATION LEVEL READ COMMITTED;\n";
        if server.value::<String>("SHOW server_encoding", &[])? != "SQL_ASCII" {
            text += "SET LOCAL client_encoding = 'UTF8';\n";
        }
        for (name, value) in run::settings(&call) {
            let _ = writeln!(text, "SELECT pg_catalog.set_config('{name}', {}, true);", literal(value));
        }
        let sql = "SELECT 'LOCK TABLE ' || string_agg('ONLY ' || oid::regclass, ', ' ORDER BY rank) || ';' \
                   FROM unnest($1::oid[]) WITH ORDINALITY AS given (oid, rank) JOIN pg_class USING (oid) \
                   WHERE relkind IN ('r', 'p') AND pg_has_role(relowner, 'USAGE')";
        let locks: Option<String> = server.value(sql, &[&array(scope.relations())])?;
        text.extend(locks.map(|locks| locks + "\n"));
        for step in steps {
            text.extend(step.note.map(|note| comment(&format!("{}: {note}", step.object))));
            text.extend(step.statement.map(|statement| statement + ";\n"));
        }
        Ok(Some(text + "COMMIT;\n"))
    })
}

fn comment(words: &str) -> String {
    words
        .split(['\n', '\r'])
        .map(|line| format!("-- {line}\n"))
        .collect()
}
