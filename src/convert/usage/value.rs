//! What is known of an expression's value.

use std::collections::BTreeMap;

use super::types;

/// A place that values pass through.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Spot {
    /// Any column that holds the key at this place in the scope.
    Key(usize),
    /// Another column of a table or a composite type, whose numbers are too small for an ID.
    NarrowColumn(u32, i16),
    WideColumn(u32, i16),
    /// A routine's input argument, from 1.
    Input(u32, usize),
    /// A column of a routine's result, from 1. A record as a whole is 0.
    Output(u32, usize),
    /// A variable, a cast or a call, by a number of its own.
    Local(usize),
}

/// How much of a value another one has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Share {
    /// It was taken out of something that has the value, such as a JSON document.
    Maybe,
    /// It has the value and more, as a sum or a label does.
    Part,
    Whole,
}

/// The spots that a value comes from.
#[derive(Clone, Default)]
pub struct Trace(pub BTreeMap<Spot, Share>);

impl Trace {
    pub fn of(spot: Spot) -> Self {
        Self([(spot, Share::Whole)].into())
    }

    /// The same spots, with no more than `most` of each.
    pub fn at_most(mut self, most: Share) -> Self {
        self.0.values_mut().for_each(|it| *it = most.min(*it));
        self
    }

    pub fn add(&mut self, spot: Spot, share: Share) {
        let known = self.0.entry(spot).or_insert(share);
        *known = share.max(*known);
    }

    /// The spots whose very value it is.
    pub fn wholes(&self) -> impl Iterator<Item = Spot> {
        let wholes = self.0.iter().filter(|(_, share)| **share == Share::Whole);
        wholes.map(|(spot, _)| *spot)
    }
}

impl FromIterator<Trace> for Trace {
    fn from_iter<I: IntoIterator<Item = Trace>>(traces: I) -> Self {
        let mut all = Self::default();
        for (spot, share) in traces.into_iter().flat_map(|trace| trace.0) {
            all.add(spot, share);
        }
        all
    }
}

#[derive(Clone, Default)]
pub struct Value {
    /// Its type now, and after the conversion.
    pub before: u32,
    pub after: u32,
    pub trace: Trace,
    /// Those of a record, which its type does not give. They have none of their own.
    pub fields: Vec<Value>,
    /// The name and the type's modifier that it has as a query's column.
    pub name: String,
    pub modifier: i32,
    /// Whether it is the result of adding or subtracting.
    pub is_offset: bool,
}

impl Value {
    /// One that has nothing to do with the keys.
    pub fn plain(type_id: u32) -> Self {
        Self::new(type_id, type_id, Trace::default())
    }

    pub fn new(before: u32, after: u32, trace: Trace) -> Self {
        Self {
            before,
            after,
            trace,
            ..Self::default()
        }
    }

    /// What a spot of this type holds.
    pub fn at(spot: Spot, type_id: u32) -> Self {
        Self::new(type_id, type_id, Trace::of(spot))
    }

    /// A record inside it keeps only its trace, so that no code can make a value grow without end.
    pub fn record(type_id: u32, mut fields: Vec<Value>) -> Self {
        for field in &mut fields {
            let inner = field.fields.drain(..);
            let inner = inner.map(|it| it.trace.at_most(Share::Part));
            field.trace = inner.chain([field.trace.clone()]).collect();
        }
        Self {
            fields,
            ..Self::plain(type_id)
        }
    }

    pub fn changes(&self) -> bool {
        self.before != self.after
    }

    pub fn is_row(&self) -> bool {
        self.before == types::RECORD || types::relation(self.before).is_some()
    }
}

/// A variable or an argument of the function that is being read.
#[derive(Clone, Default)]
pub struct Variable {
    /// That of its block, or the function's name.
    pub label: String,
    pub name: String,
    /// Whether it takes the shape of each row that it is given.
    pub is_record: bool,
    pub value: Value,
}
