//! The objects that have to be dropped before the columns are widened, and created again after.

use std::collections::{BTreeSet, HashMap};

use super::casts::{Casts, NarrowTypes};
use super::columns::Columns;
use super::definition::Definition;
use super::graph::{Address, Graph};
use super::obstacles::Obstacles;
use crate::error::{Error, Result};
use crate::row::FromValue;
use crate::server::Server;
use crate::text::array;

/// Who carries an object through a change of type.
#[derive(PartialEq)]
pub enum Carrier {
    /// The conversion's own statements.
    Plan,
    /// `ALTER TABLE` itself.
    Server,
    Nobody,
}

impl FromValue for Carrier {
    fn from_value(value: Option<String>) -> Self {
        match value.as_deref() {
            Some("plan") => Self::Plan,
            Some("server") => Self::Server,
            _ => Self::Nobody,
        }
    }
}

row! {
    pub struct Dependent {
        pub address: Address,
        pub description: String,
        pub carrier: Carrier,
        is_view: bool,
        /// The relations that dropping it locks.
        pub relations: Vec<u32>,
        ..
        casts: Casts,
    }
}

pub struct Dependents {
    pub(crate) graph: Graph,
    objects: HashMap<Address, Dependent>,
    /// The order of creation.
    order: Vec<Address>,
    narrow_types: NarrowTypes,
    /// Their stored trees, in the order of creation.
    pub definitions: Vec<Definition>,
}

impl Dependents {
    /// With `copies`, the tables themselves are dropped, and so is all that rests on any part of them.
    pub fn find(
        server: &dyn Server,
        columns: &Columns,
        copies: bool,
        obstacles: &mut Obstacles,
    ) -> Result<Self> {
        let tables: BTreeSet<u32> = columns.relations().filter(|_| copies).collect();
        let copied = array(&tables);
        let graph = Graph::find(server, columns, &copied)?;
        let [classes, ids] = Address::arrays(graph.needs.keys());
        let objects: Vec<Dependent> =
            server.rows(include_str!("dependents.sql"), &[&classes, &ids, &copied])?;
        let (order, stuck) = graph.order();
        let mut dependents = Self {
            graph,
            objects: objects.into_iter().map(|it| (it.address, it)).collect(),
            order,
            narrow_types: NarrowTypes::find(server, columns)?,
            definitions: Vec::new(),
        };
        if let Some(stuck) = stuck {
            let object = dependents.objects[&stuck].description.clone();
            obstacles.add(Error::Cycle { object });
        }
        dependents.find_unsupported(copies, obstacles);
        dependents.read_definitions(server)?;
        dependents.find_hidden_casts(obstacles);
        let tables: Vec<Address> = tables.into_iter().map(Address::of_relation).collect();
        let [classes, ids] = Address::arrays(dependents.planned().chain(&tables));
        obstacles.ask(
            server,
            include_str!("dependent_obstacles.sql"),
            &[&classes, &ids],
        )?;
        Ok(dependents)
    }

    /// What `ALTER TABLE` carries is still there while the rest is gone, so it must not need that.
    fn find_unsupported(&self, copies: bool, obstacles: &mut Obstacles) {
        for object in self.in_order() {
            let needs = self.graph.needs[&object.address].iter();
            let dropped = needs
                .map(|need| &self.objects[need])
                .find(|need| need.carrier == Carrier::Plan);
            let need = match (&object.carrier, dropped) {
                (Carrier::Plan, _) | (Carrier::Server, None) => continue,
                (_, Some(need)) => &need.description,
                (Carrier::Nobody, None) if copies => "a table to copy",
                (Carrier::Nobody, None) => "a column to widen",
            };
            let (object, need) = (object.description.clone(), need.into());
            obstacles.add(Error::Unsupported { object, need });
        }
    }

    fn read_definitions(&mut self, server: &dyn Server) -> Result<()> {
        let mut by_object: HashMap<Address, Vec<Definition>> = HashMap::new();
        for mut definition in Definition::of(server, &self.arrays())? {
            server.check_cancel()?;
            let address = self.graph.whole(definition.address);
            if let Some(object) = self.objects.get_mut(&address) {
                self.narrow_types.read(&definition.tree, &mut object.casts);
                definition.object = object.description.clone();
                by_object.entry(address).or_default().push(definition);
            }
        }
        let in_order = self.order.iter().filter_map(|it| by_object.remove(it));
        self.definitions = in_order.flatten().collect();
        Ok(())
    }

    /// Finds each object that would be created again with a cast that the parser added.
    fn find_hidden_casts(&self, obstacles: &mut Obstacles) {
        let keeps_one = |object: &&Dependent| match object.carrier {
            Carrier::Plan => object.casts.are_ambiguous(),
            _ => object.casts.any_hidden(),
        };
        for object in self.in_order().filter(keeps_one) {
            let object = object.description.clone();
            obstacles.add(Error::HiddenCast { object });
        }
    }

    /// An object's statement, without the casts that would narrow a widened column again.
    pub fn uncast(&self, address: Address, statement: &str) -> String {
        match self.objects.get(&address) {
            Some(object) if object.casts.any_hidden() => {
                self.narrow_types.remove_hidden(statement, &object.casts)
            }
            _ => statement.into(),
        }
    }

    /// The objects, each after all that it needs.
    pub fn in_order(&self) -> impl DoubleEndedIterator<Item = &Dependent> {
        self.order.iter().map(|address| &self.objects[address])
    }

    /// The objects that the plan drops and creates, as queries take them.
    pub fn planned_arrays(&self) -> [String; 2] {
        Address::arrays(self.planned())
    }

    fn planned(&self) -> impl Iterator<Item = &Address> {
        let planned = self.in_order().filter(|it| it.carrier == Carrier::Plan);
        planned.map(|it| &it.address)
    }

    /// Every object and part, as queries take them.
    pub fn arrays(&self) -> [String; 2] {
        Address::arrays(self.graph.everything())
    }

    /// The views, outermost first: the order in which a query locks them.
    pub fn views(&self) -> impl Iterator<Item = u32> {
        let views = self.in_order().rev().filter(|object| object.is_view);
        views.flat_map(|view| view.relations.iter().copied())
    }

    /// All the relations that the statements lock, with repeats.
    pub fn relations(&self) -> impl Iterator<Item = u32> {
        self.in_order()
            .flat_map(|object| object.relations.iter().copied())
    }
}
