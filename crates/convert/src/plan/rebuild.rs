//! The steps that drop the dependents, and create them again as they were.

use std::collections::HashMap;

use super::step::{Kind, Step};
use crate::error::Result;
use crate::server::Server;
use crate::survey::{Address, Dependent, Dependents};

/// The steps for the dependents, by their place in the plan.
#[derive(Default)]
pub struct Rebuild {
    pub before: Vec<Step>,
    pub after: Vec<Step>,
    /// These read the tables as users do, so they wait for policies and statistics.
    pub last: Vec<Step>,
}

impl Rebuild {
    /// Sorts the steps of objects that come in the order of creation.
    pub fn sort(steps: impl IntoIterator<Item = Step>) -> Self {
        let mut all = Self::default();
        for step in steps {
            match step.kind {
                Kind::Drop => all.before.push(step),
                Kind::Adopt | Kind::Refresh | Kind::Analyze => all.last.push(step),
                _ => all.after.push(step),
            }
        }
        all.before.reverse();
        all
    }
}

/// Each dependent with its steps, in the order of creation.
pub fn steps<'a>(
    server: &dyn Server,
    dependents: &'a Dependents,
) -> Result<Vec<(&'a Dependent, Vec<Step>)>> {
    let (planned, everything) = (dependents.planned_arrays(), dependents.arrays());
    let mut by_object: HashMap<Address, Vec<(Kind, String)>> = HashMap::new();
    for (part, kind, statement) in statements(server, &planned, &everything, &planned)? {
        by_object
            .entry(dependents.graph.whole(part))
            .or_default()
            .push((kind, statement));
    }
    let with_steps = |object: &'a Dependent| {
        let step = |(kind, sql): (Kind, String)| {
            Step::new(
                kind,
                &object.description,
                dependents.uncast(object.address, &sql),
            )
        };
        let statements = by_object.remove(&object.address).unwrap_or_default();
        (object, statements.into_iter().map(step).collect())
    };
    Ok(dependents.in_order().map(with_steps).collect())
}

/// The statements that drop and create the objects `defined`, then those that give the `described` back
/// their properties, and the `granted` their privileges. Each set is as queries take it.
pub fn statements(
    server: &dyn Server,
    defined: &[String; 2],
    described: &[String; 2],
    granted: &[String; 2],
) -> Result<Vec<(Address, Kind, String)>> {
    let mut all = Vec::new();
    for (sql, [classes, ids]) in [
        (include_str!("definitions.sql"), defined),
        (include_str!("properties.sql"), described),
        (include_str!("grants.sql"), granted),
    ] {
        all.extend(server.rows(sql, &[classes, ids])?);
    }
    Ok(all)
}
