//! Running a read-only query with no more rights than a table's owner has.
//!
//! Even a query on a table can run its owner's functions, and those could undo a `SET ROLE`. Nothing can
//! leave a `SECURITY DEFINER` function's role, so a temporary one runs the statement.

use snowid_convert::text::literal;
use snowid_convert::{Failure, Row};

use crate::libpq::Statement;

const NAME: &str = "pg_temp.snowid_as_owner";

/// That function, for one owner. It serves only queries that are rolled back.
pub struct Deputy {
    pub owner: u32,
}

impl Deputy {
    pub fn create(&self) -> Statement {
        let body = "DECLARE it record; BEGIN
                      FOR it IN EXECUTE $1 LOOP RETURN NEXT it::pg_catalog.text; END LOOP;
                    END";
        let block = format!(
            "BEGIN
               CREATE FUNCTION {NAME}(pg_catalog.text) RETURNS SETOF pg_catalog.text
               LANGUAGE plpgsql SECURITY DEFINER SET row_security = off AS {body};
               EXECUTE pg_catalog.concat('ALTER FUNCTION {NAME} OWNER TO ', {owner}::pg_catalog.regrole);
             END",
            body = literal(body),
            owner = self.owner,
        );
        Statement::new(&format!("DO {}", literal(&block)), &[])
    }

    /// Has it run `sql`. The rows are for [`Deputy::unpack`].
    pub fn call(&self, sql: &str) -> Statement {
        Statement::new(&format!("SELECT * FROM {NAME}($1)"), &[sql])
    }

    /// Puts in context why the function could not be made, as on a standby.
    pub fn explain(failure: Failure) -> Failure {
        Failure {
            message: format!(
                "{}, which acting as the table's owner takes. Name that owner with --role",
                failure.message
            ),
            ..failure
        }
    }

    /// The statement's own rows, from one text for each.
    pub fn unpack(rows: Vec<Row>) -> Vec<Row> {
        let records = rows.into_iter().flatten().flatten();
        records.map(|record| fields(&record)).collect()
    }
}

/// The values of a record as PostgreSQL writes it, such as `(1,,"a ""b""")`.
fn fields(record: &str) -> Row {
    let inside = record
        .get(1..record.len().saturating_sub(1))
        .unwrap_or_default();
    let mut characters = inside.chars().peekable();
    let (mut row, mut field, mut is_quoted) = (Row::new(), None::<String>, false);
    while let Some(character) = characters.next() {
        if character == ',' && !is_quoted {
            row.push(field.take());
            continue;
        }
        let text = field.get_or_insert_default();
        match character {
            '\\' => text.extend(characters.next()),
            '"' if is_quoted && characters.next_if_eq(&'"').is_some() => text.push('"'),
            '"' => is_quoted = !is_quoted,
            _ => text.push(character),
        }
    }
    row.push(field);
    row
}
