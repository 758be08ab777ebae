//! The call that would pass the gate.

use super::findings::Finding;
use crate::call::{Call, Purpose, Targets};
use crate::error::Result;
use crate::server::Server;
use crate::survey::Scope;
use crate::text::{array, literal};

/// The default of `snowflake_convert_all`'s argument.
const ATTEMPTS: i32 = 15;

/// A sentence that ends in the real run of `call`, with the `open` findings accepted. A caller that is
/// not `in_extension` is the command, which gets only the options to add.
pub fn call(
    server: &dyn Server,
    call: &Call,
    scope: &Scope,
    open: &[&Finding],
    in_extension: bool,
) -> Result<String> {
    let open = open.iter().map(|finding| &finding.object);
    let Some(edition) = call.edition.as_ref().filter(|_| in_extension) else {
        let quoted = open.map(|name| format!("--accept '{}'", name.replace('\'', r"'\''")));
        return Ok(match Vec::from_iter(quoted).join(" ").as_str() {
            "" => "The command would pass as it is.".into(),
            options => format!("The command would pass with: {options}"),
        });
    };
    let (mut arguments, key) = (Vec::new(), &scope.keys[0]);
    match &call.targets {
        Targets::Columns(columns) => {
            arguments.extend([literal(&key.table), literal(&columns[0].1)])
        }
        Targets::Tables(tables) => {
            let sql = "SELECT $1::oid[]::regclass[]";
            arguments.push(literal(&server.value::<String>(sql, &[&array(tables)])?));
        }
        Targets::All => {}
    }
    arguments.extend(call.widen_only.then(|| "widen_only => true".into()));
    arguments.extend((call.generator).map(|it| format!("generator => '{}'", it.name())));
    let function = match call.purpose {
        Purpose::One => "snowflake_convert",
        Purpose::Online => "snowflake_online_plan",
        Purpose::Many { attempts } if attempts != ATTEMPTS => {
            arguments.push(format!("attempts => {attempts}"));
            "snowflake_convert_all"
        }
        Purpose::Many { .. } | Purpose::Audit => "snowflake_convert_all",
    };
    let accept = call.accept.iter().chain(open).collect();
    for (argument, names) in [("accept", accept), ("widen", Vec::from_iter(&call.widen))] {
        let list = Vec::from_iter(names.iter().map(|name| literal(name))).join(", ");
        arguments.extend((!names.is_empty()).then(|| format!("{argument} => ARRAY[{list}]")));
    }
    let sql = "SELECT EXISTS (SELECT FROM pg_proc WHERE proname = $1::name AND pronamespace = $2::oid \
                                                  AND 'accept' = ANY (proargnames))";
    let start = match server.value(sql, &[function, &call.home()])? {
        true => "This call would pass",
        false => "After ALTER EXTENSION snowid UPDATE, this call would pass",
    };
    let (schema, arguments) = (&edition.schema, arguments.join(", "));
    Ok(format!(
        "{start}: SELECT * FROM {schema}.{function}({arguments})"
    ))
}
