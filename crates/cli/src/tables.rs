//! Finds the tables that the command line names.
//!
//! A shell takes the quotes off `"Order"`, so a name with no quotes matches in any letter case.

use snowid_convert::{FromRow, Row, Server};

use crate::problem::Problem;

struct Relation {
    id: u32,
    /// Its schema's name and its own, as they are stored.
    path: [String; 2],
    is_on_search_path: bool,
}

impl FromRow for Relation {
    fn from_row(row: Row) -> Self {
        let (id, schema, name, is_on_search_path) = FromRow::from_row(row);
        Self {
            id,
            path: [schema, name],
            is_on_search_path,
        }
    }
}

/// One of the parts that dots separate, as it was typed.
struct Part<'a>(&'a str);

impl Part<'_> {
    fn fits(&self, name: &str) -> bool {
        match self.0.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
            Some(quoted) => quoted.replace("\"\"", "\"") == name,
            None => self.0.to_lowercase() == name.to_lowercase(),
        }
    }

    /// Whether it is `name` both letter for letter and as SQL would read it.
    fn is_exactly(&self, name: &str) -> bool {
        self.0.starts_with('"') || (self.0 == name && name == name.to_lowercase())
    }
}

/// The OID of each table, once.
pub fn find(server: &dyn Server, names: &[String]) -> Result<Vec<u32>, Problem> {
    let sql = "SELECT c.oid, nspname, relname, pg_catalog.pg_table_is_visible(c.oid) \
               FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid OPERATOR(pg_catalog.=) relnamespace \
               WHERE relkind OPERATOR(pg_catalog.=) ANY ('{r, p, v, m, f}') ORDER BY 2, 3";
    let (relations, mut found) = (server.rows::<Relation>(sql, &[])?, Vec::new());
    for name in names {
        let id = find_one(&relations, name)?;
        found.extend((!found.contains(&id)).then_some(id));
    }
    Ok(found)
}

fn find_one(relations: &[Relation], typed: &str) -> Result<u32, Problem> {
    let mut is_quoted = false;
    let parts = typed.split(|character| {
        is_quoted ^= character == '"';
        character == '.' && !is_quoted
    });
    let parts = Vec::from_iter(parts.map(|part| Part(part.trim())));
    let holds = |relation: &Relation, test: &dyn Fn(&Part, &str) -> bool| {
        let mut pairs = parts.iter().rev().zip(relation.path.iter().rev());
        parts.len() <= 2 && pairs.all(|(part, name)| test(part, name))
    };
    let alike = relations
        .iter()
        .filter(|it| holds(it, &|part, name| part.fits(name)));
    let (reached, elsewhere): (Vec<_>, Vec<_>) =
        alike.partition(|it| parts.len() == 2 || it.is_on_search_path);
    let exact = reached
        .iter()
        .find(|it| holds(it, &|part, name| part.is_exactly(name)));
    match (exact, &reached[..]) {
        (Some(only), _) | (None, [only]) => Ok(only.id),
        (None, []) => Err(Problem::refusal(format!("there is no table {typed}")).hint(match &elsewhere[..] {
            [] => "snowid keys lists the tables. Give each as an argument, or put commas between them.".into(),
            _ => format!("Name its schema too: {}", spell(&elsewhere)),
        })),
        (None, _) => Err(Problem::refusal(format!("{typed} matches more than one table"))
            .hint(format!("Write {}.", spell(&reached)))),
    }
}

/// The names as a shell takes them.
fn spell(relations: &[&Relation]) -> String {
    let quote = |name: &String| format!("\"{}\"", name.replace('"', "\"\""));
    let argument = |it: &&Relation| {
        format!(
            "'{}'",
            it.path
                .each_ref()
                .map(quote)
                .join(".")
                .replace('\'', r"'\''")
        )
    };
    Vec::from_iter(relations.iter().map(argument)).join(" or ")
}
