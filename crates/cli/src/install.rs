//! `snowid install`: the plain edition's file and its settings, in one transaction.

use snowid_convert::text::literal;
use snowid_convert::{CATALOG_SETTINGS, Call, Edition, Purpose, Server, Targets};

use crate::problem::Problem;
use crate::session::Session;

const FILE: &str = include_str!("../../../sql/snowid-plain.sql");

/// How the SQLSTATEs of the refusals in the file and in `snowflake_configure` start.
const REFUSALS: [&str; 7] = ["0A", "22", "25006", "3F", "42501", "42710", "55000"];

#[derive(Default, PartialEq)]
pub struct Options {
    pub node: Option<i32>,
    pub layout: Option<String>,
    pub schema: Option<String>,
    pub take_over: bool,
    pub on_copy: Option<String>,
}

/// The plain edition as a database has it.
struct Installed {
    version: String,
    node: Option<i32>,
}

pub fn run(session: &Session, options: &Options) -> Result<String, Problem> {
    let outcome = install(session, options).map_err(|problem| {
        problem
            .refused_if(&REFUSALS)
            .leaving("Nothing was changed.")
    })?;
    session.finish()?;
    Ok(outcome)
}

fn install(session: &Session, options: &Options) -> Result<String, Problem> {
    let server = session.server();
    let before = match edition(server)? {
        Some(edition) if edition.is_extension => {
            return beside_extension(server, &edition, options);
        }
        Some(_) => Some(installed(server)?),
        None => None,
    };
    if options.node.is_none() && before.as_ref().is_none_or(|it| it.node.is_none()) {
        return Err(Problem::refusal("this database has no node number yet")
            .hint("Add --node N, with a number that no other database has. The default layout takes 0 to 31."));
    }
    if let Some(schema) = &options.schema {
        server.set(&[("search_path", schema)])?;
    }
    session.script(FILE)?;
    let schema = edition(server)?
        .expect("the file has made the functions")
        .schema;
    if options.schema.is_some() && !server.value::<bool>(IS_CURRENT_SCHEMA, &[&schema])? {
        return Err(
            Problem::refusal(format!("the plain edition is in schema {schema} already"))
                .hint("Leave --schema out to upgrade it there."),
        );
    }
    server.set(CATALOG_SETTINGS)?;
    let text = |name: &str, value: &Option<String>| {
        Some(format!("{name} => {}", literal(value.as_ref()?)))
    };
    let arguments = [
        options.node.map(|node| format!("node => {node}")),
        text("layout", &options.layout),
        options.take_over.then(|| "take_over => true".into()),
        text("on_copy", &options.on_copy),
    ];
    let arguments = Vec::from_iter(arguments.into_iter().flatten()).join(", ");
    if !arguments.is_empty() {
        server.query(
            &format!("SELECT {schema}.snowflake_configure({arguments})"),
            &[],
        )?;
    }
    let sql = format!("SELECT layout, problem FROM {schema}.snowflake_status");
    let (layout, problem): (String, Option<String>) = server.rows(&sql, &[])?.remove(0);
    if let Some(problem) = problem {
        return Err(Problem::refusal("this database could not issue IDs").detail(problem).hint(
            "The options --node and --take-over do what those arguments of snowflake_configure do.",
        ));
    }
    Ok(describe(before, installed(server)?, &schema, &layout))
}

const IS_CURRENT_SCHEMA: &str =
    "SELECT pg_catalog.quote_ident(current_schema) OPERATOR(pg_catalog.=) $1";

fn edition(server: &dyn Server) -> Result<Option<Edition>, Problem> {
    Ok(Call::new(server, Purpose::Audit, Targets::All)?.edition)
}

fn installed(server: &dyn Server) -> Result<Installed, Problem> {
    let sql = "SELECT snowid_plain.version(), snowid_plain.node()";
    let (version, node) = server.rows(sql, &[])?.remove(0);
    Ok(Installed { version, node })
}

fn describe(before: Option<Installed>, now: Installed, schema: &str, layout: &str) -> String {
    let (version, node) = (&now.version, now.node.unwrap_or_default());
    let change = match &before {
        None => format!("Installed the plain edition {version} in schema {schema}."),
        Some(old) if old.version == *version => {
            format!("The plain edition {version} is in schema {schema} already.")
        }
        Some(old) => format!(
            "Upgraded the plain edition in schema {schema} from {} to {version}.",
            old.version
        ),
    };
    let former = before.and_then(|old| old.node).filter(|old| *old != node);
    let former = former
        .map(|old| format!(" It was node {old}."))
        .unwrap_or_default();
    format!("{change}\nThis database is node {node}, with the layout {layout}.{former}\n")
}

/// The extension's settings are the whole server's, so one database's command does not change them.
fn beside_extension(
    server: &dyn Server,
    edition: &Edition,
    options: &Options,
) -> Result<String, Problem> {
    let sql = format!(
        "SELECT {0}.snowflake_node({0}.snowflake_nextval())",
        edition.schema
    );
    let node = options.node.map(|_| server.value(&sql, &[])).transpose()?;
    if *options
        != (Options {
            node,
            ..Options::default()
        })
    {
        return Err(Problem::refusal("cannot configure the extension snowid, which this database has")
            .detail(node.map(|node| format!("The server is node {node}.")).unwrap_or_default())
            .hint("Its settings are the whole server's. A superuser changes them with snowflake_configure."));
    }
    Ok("This database has the extension snowid, so it needs no plain edition.\n".into())
}
