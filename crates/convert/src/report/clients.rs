//! The finding on what is outside the database, with the frameworks whose traces are inside it.

use super::findings::{Findings, Verdict};
use crate::edition;
use crate::error::Result;
use crate::server::Server;
use crate::survey::Scope;

const WIDENED: &str = "The keys become bigint, which some drivers return as strings, as node-postgres does. \
                       Every model and variable that holds one must take 64 bits.";
const SWITCHED: &str = "New IDs pass 2^53, unless the layout is javascript, so a JavaScript number rounds them \
                        to the ID of another row. Send them as strings in JSON. They also jump far above the \
                        old keys and leave wide gaps, so a job that steps from min(id) to max(id) will not \
                        end. Page with WHERE id > last ORDER BY id LIMIT n.";

/// Each framework, and the change that its models need. `{default}` stands for the keys' new default.
const FRAMEWORKS: [(&str, &str); 6] = [
    (
        "TypeORM",
        "@PrimaryGeneratedColumn() rounds each ID to a number, so that an update or a delete hits \
         another row. Declare each key as @PrimaryColumn({ type: 'bigint', default: () => '{default}' }) \
         id: string, and each column that refers to one as a bigint and a string. Turn synchronize off \
         until the database and the models agree, because it drops a column whose type differs.",
    ),
    (
        "Prisma",
        "An Int field cannot read a new ID. Declare each key as BigInt @id \
         @default(dbgenerated(\"{default}\")), and each field that refers to one as BigInt. \
         JSON.stringify refuses a BigInt, so turn it into a string first.",
    ),
    (
        "Sequelize",
        "Declare each key, and each column that refers to one, as DataTypes.BIGINT, and keep \
         autoIncrement on the key. IDs then arrive as strings, which must not go through Number or \
         parseInt. Do not run sync with alter, which would change the columns back.",
    ),
    (
        "Knex",
        "IDs arrive as strings. Remove each Number, parseInt and type parser that turns one into a \
         number, and create new references with bigInteger.",
    ),
    (
        "Django",
        "A model whose key is an AutoField or a SmallAutoField finds no row by a new ID, and its save() \
         then inserts a duplicate. Make each a BigAutoField. Likewise an IntegerField that holds a key, \
         such as a generic relation's object_id, finds no row even when its column is wide, so make it a \
         BigIntegerField. Do not convert the tables of apps that you cannot change, or the tables that \
         such apps refer to, as tags do, or whose IDs they put in JSON, as Wagtail's choosers do.",
    ),
    (
        "Rails",
        "Active Record refuses a new ID for a column that it remembers as an integer. Restart every \
         process after the conversion, dump the schema and its cache again, and create new references \
         as bigint.",
    ),
];

pub fn report(server: &dyn Server, scope: &Scope, findings: &mut Findings) -> Result<()> {
    let widens = scope.columns.narrow().next().is_some();
    let changes = [(widens, WIDENED), (scope.first_id.is_some(), SWITCHED)];
    let mut add = |words: String| findings.add(Verdict::Clients, "clients", words);
    if changes.iter().all(|(happens, _)| !happens) {
        return Ok(());
    }
    let happening = changes.into_iter().filter(|(happens, _)| *happens);
    happening.for_each(|(_, words)| add(words.into()));

    let mut present: Vec<String> = server.column(include_str!("frameworks.sql"), &[])?;
    present.extend(edition::is_rails(server)?.then(|| "Rails".into()));
    let default = scope.default.rsplit('.').next().unwrap_or_default();
    for (name, change) in FRAMEWORKS {
        if present.iter().any(|it| it == name) {
            let change = change.replace("{default}", default);
            add(format!("This database has traces of {name}. {change}"));
        }
    }
    Ok(())
}
