//! The part of `pg_depend` that rests on the columns to widen.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::columns::Columns;
use crate::error::Result;
use crate::row::FromValue;
use crate::server::Server;
use crate::text::pairs;

/// The OID of `pg_class`, which is the same in every database.
const PG_CLASS: u32 = 1259;

/// An object: its OID, then its catalog's. In this order, older objects sort first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Address {
    pub id: u32,
    pub class: u32,
}

/// Queries give the catalog and the OID in one value, with a space between them.
impl FromValue for Address {
    fn from_value(value: Option<String>) -> Self {
        let numbers = Vec::<u32>::from_value(value);
        Self {
            class: numbers[0],
            id: numbers[1],
        }
    }
}

impl Address {
    pub fn of_relation(id: u32) -> Self {
        Self {
            id,
            class: PG_CLASS,
        }
    }

    /// The catalogs and OIDs of `addresses`, as queries take them.
    pub fn arrays<'a>(addresses: impl Iterator<Item = &'a Self>) -> [String; 2] {
        pairs(addresses.map(|address| (address.class, address.id)))
    }
}

/// The nodes are whole objects, which statements create and drop. A view's rule and row type, or a
/// constraint's index and triggers, are only parts of one.
pub struct Graph {
    /// Each part, and what it is directly a part of.
    parts: HashMap<Address, Address>,
    /// Each whole object, and the others that it needs.
    pub needs: BTreeMap<Address, BTreeSet<Address>>,
}

impl Graph {
    pub fn find(server: &dyn Server, columns: &Columns, copied: &str) -> Result<Self> {
        let [relations, numbers] = columns.narrow_arrays();
        let [types, _] = &columns.row_types;
        let edges: Vec<(Address, Address, bool)> = server.rows(
            include_str!("graph.sql"),
            &[&relations, &numbers, types, copied],
        )?;
        let internal = edges.iter().filter(|(from, to, part)| *part && from != to);
        let mut graph = Self {
            parts: internal.map(|(part, whole, _)| (*part, *whole)).collect(),
            needs: BTreeMap::new(),
        };
        for (from, ..) in &edges {
            graph.needs.entry(graph.whole(*from)).or_default();
        }
        for (from, to, _) in edges {
            let (from, to) = (graph.whole(from), graph.whole(to));
            if from != to && graph.needs.contains_key(&to) {
                graph.needs.entry(from).or_default().insert(to);
            }
        }
        Ok(graph)
    }

    /// The whole object that `address` is, or is a part of.
    pub fn whole(&self, mut address: Address) -> Address {
        while let Some(whole) = self.parts.get(&address) {
            address = *whole;
        }
        address
    }

    /// Every object and part.
    pub fn everything(&self) -> impl Iterator<Item = &Address> + Clone {
        self.needs.keys().chain(self.parts.keys())
    }

    /// The objects, each after all that it needs and otherwise oldest first; and the first of those
    /// that a cycle holds up, which come last.
    pub fn order(&self) -> (Vec<Address>, Option<Address>) {
        let mut missing = BTreeMap::new();
        let mut needed_by: HashMap<Address, Vec<Address>> = HashMap::new();
        let mut ready = BTreeSet::new();
        for (object, needs) in &self.needs {
            missing.insert(*object, needs.len());
            for need in needs {
                needed_by.entry(*need).or_default().push(*object);
            }
            if needs.is_empty() {
                ready.insert(*object);
            }
        }
        let mut order = Vec::new();
        while let Some(object) = ready.pop_first() {
            missing.remove(&object);
            order.push(object);
            for waiting in needed_by.remove(&object).unwrap_or_default() {
                let count = missing.entry(waiting).or_default();
                *count -= 1;
                if *count == 0 {
                    ready.insert(waiting);
                }
            }
        }
        order.extend(missing.keys());
        (order, missing.into_keys().next())
    }
}
