//! Finds everything that a conversion concerns, and what stands in its way. It changes nothing.

mod candidates;
mod casts;
mod citus;
mod columns;
mod definition;
mod dependents;
mod domains;
mod graph;
mod key;
mod new_ids;
mod node_tree;
mod obstacles;
mod sequence_users;
mod sequences;

use std::collections::{HashMap, HashSet};

pub use candidates::Candidate;
pub use columns::{Column, Columns};
pub use definition::Definition;
pub use dependents::{Carrier, Dependent, Dependents};
pub use domains::Domains;
pub use graph::Address;
pub use key::Key;
pub use new_ids::greatest;
pub(crate) use node_tree::{Node, NodeTree};
pub use obstacles::Obstacles;
pub use sequences::{Sequence, Sequences};

use crate::call::{Call, Purpose, Targets};
use crate::edition::{self, Generator};
use crate::error::{Error, Result};
use crate::report::Findings;
use crate::server::Server;
use crate::text::array;

/// A table's OID and a column's number.
pub type Place = (u32, i16);

/// That [`Scope::survey`] gives one means that the caller can change all of it.
pub struct Scope {
    pub keys: Vec<Key>,
    pub columns: Columns,
    pub domains: Domains,
    pub dependents: Dependents,
    pub sequences: Sequences,
    /// The expression that the keys get, if they switch.
    pub default: String,
    /// The least new ID, if any key switches.
    pub first_id: Option<i64>,
    /// What the survey itself came across.
    pub findings: Findings,
}

impl Scope {
    /// Keeps no lock on any user's object: two conversions that each held a weak one would deadlock.
    /// It must run under [`crate::CATALOG_SETTINGS`].
    pub fn survey(server: &dyn Server, call: &Call) -> Result<Self> {
        let (scope, obstacles) = Self::inspect(server, call)?;
        match call.purpose {
            Purpose::One => obstacles.refuse_first()?,
            _ => obstacles.refuse_all()?,
        }
        Ok(scope)
    }

    /// A survey that refuses nothing.
    pub fn inspect(server: &dyn Server, call: &Call) -> Result<(Self, Obstacles)> {
        let mut obstacles = Obstacles::default();
        let scope = server.rehearse(|| Self::find(server, call, &mut obstacles))?;
        Ok((scope, obstacles))
    }

    fn find(server: &dyn Server, call: &Call, obstacles: &mut Obstacles) -> Result<Self> {
        let (keys, columns) = find_keys(server, call, obstacles)?;
        let copies = call.purpose == Purpose::Online;
        columns.find_obstacles(server, copies, obstacles)?;
        let citus = citus::Managed::find(server)?;
        citus.find_obstacles(&keys, &columns, obstacles);
        let families = array(
            keys.iter()
                .filter(|key| key.switches)
                .flat_map(|key| &key.family),
        );
        let sql = "SELECT 'NotOwner', pg_describe_object(tableoid, oid, 0), relowner::regrole \
                   FROM pg_class WHERE oid IN (SELECT unnest($1::oid[])) AND NOT pg_has_role(relowner, 'USAGE')";
        obstacles.ask(server, sql, &[&families])?;
        let dependents = Dependents::find(server, &columns, copies, obstacles)?;
        let holders = columns.holders().collect();
        for (object, complaint) in server.check_definitions(&holders, &dependents.definitions) {
            obstacles.add(Error::NeedsInteger { object, complaint });
        }
        let sequences = Sequences::find(
            server,
            &keys,
            &citus.sequences(server)?,
            call.widen_only,
            obstacles,
        )?;
        let domains = Domains::find(server, &columns, obstacles)?;
        let mut findings = Findings::default();
        let switches = keys.iter().any(|key| key.switches);
        let first_id = switches
            .then(|| edition::first_id(server, call))
            .transpose()?;
        if let Some(first_id) = first_id {
            let findings = &mut findings;
            new_ids::Trial {
                server,
                call,
                first_id,
                obstacles,
                findings,
            }
            .run(&keys, &columns)?;
        }
        let default = Generator::choose(server, call)?;
        Ok(Self {
            keys,
            columns,
            domains,
            dependents,
            sequences,
            default,
            first_id,
            findings,
        })
    }

    pub fn is_done(&self) -> bool {
        self.relations().is_empty()
    }

    /// The keys that are to get a new default.
    pub fn switching(&self) -> impl Iterator<Item = &Key> + Clone {
        self.keys.iter().filter(|key| key.switches)
    }

    /// The relations to lock, in the order that an application's statements would: a view before its
    /// tables, a key before what refers to it, and a table before its sequence.
    pub fn relations(&self) -> Vec<u32> {
        let mut seen = HashSet::new();
        (self.dependents.views())
            .chain(
                self.sequences
                    .redirected
                    .iter()
                    .filter_map(|user| user.relation),
            )
            .chain(self.switching().flat_map(|key| key.family.iter().copied()))
            .chain(self.columns.relations())
            .chain(self.dependents.relations())
            .chain(self.sequences.changed())
            .filter(|relation| seen.insert(*relation))
            .collect()
    }
}

/// The keys and their holders. A serial that is also a foreign key can have no IDs of its own. It is
/// left to the key that it refers to, unless the caller named it and not that key.
fn find_keys(
    server: &dyn Server,
    call: &Call,
    obstacles: &mut Obstacles,
) -> Result<(Vec<Key>, Columns)> {
    let mut keys = Key::find(server, call, obstacles)?;
    let mut columns = Columns::find(server, &keys)?;
    let holdings = columns.holdings(&keys, |key| key.switches);
    let rows: Vec<(u32, i16, String)> = server.rows(
        include_str!("referring_keys.sql"),
        &holdings.each_ref().map(String::as_str),
    )?;
    let referring: HashMap<Place, String> =
        rows.into_iter().map(|it| ((it.0, it.1), it.2)).collect();
    let mut followers = HashSet::new();
    for column in &columns.all {
        let Some(target) = referring.get(&column.place()) else {
            continue;
        };
        let held = || column.keys.iter().map(|key| &keys[*key]);
        let follows = held().any(|key| !referring.contains_key(&key.place()) && !key.is_further);
        if follows || matches!(call.targets, Targets::All) {
            followers.insert(column.place());
        } else if let Some(key) = held().find(|key| key.place() == column.place()) {
            let (key, target) = (key.description.clone(), target.clone());
            obstacles.add(Error::KeyIsReference { key, target });
        }
    }
    if !followers.is_empty() {
        keys.retain(|key| !followers.contains(&key.place()));
        columns = Columns::find(server, &keys)?;
    }
    Ok((keys, columns))
}

/// The server's words for each relation, such as "table public.orders".
pub(crate) fn describe(server: &dyn Server, relations: &[u32]) -> Result<Vec<String>> {
    let sql = "SELECT coalesce(pg_describe_object('pg_class'::regclass, id, 0), 'relation ' || id) \
               FROM unnest($1::oid[]) AS id";
    server.column(sql, &[&array(relations)])
}
