//! The columns of the database, as the conversion will leave them.

use std::collections::HashMap;

use snowid_convert::report::Routine;

use super::flows::{Flows, LABEL_LENGTH, Room};
use super::types::{self, BIGINT};
use super::value::{Share, Spot, Trace, Value};

/// What the reading of every object shares.
pub struct Schema<'a> {
    /// The columns that hold a key, each with the key's place in the scope.
    holders: &'a HashMap<(u32, i16), usize>,
    pub sequences: HashMap<u32, usize>,
    pub routines: &'a [Routine],
    /// The columns of the views that have been read.
    pub views: HashMap<u32, Vec<Value>>,
    pub flows: Flows,
}

impl<'a> Schema<'a> {
    pub fn new(holders: &'a HashMap<(u32, i16), usize>, routines: &'a [Routine]) -> Self {
        Self {
            holders,
            sequences: HashMap::new(),
            routines,
            views: HashMap::new(),
            flows: Flows::default(),
        }
    }

    /// A column of a table or a composite type, as `object` uses it.
    pub fn column(&mut self, object: &str, relation: u32, number: i16) -> Value {
        let (type_id, modifier) = types::of_column(relation, number);
        if let Some(key) = self.holders.get(&(relation, number)) {
            let after = match (types::is_narrow(type_id), types::is_array(type_id)) {
                (true, true) => types::array_of(BIGINT),
                (true, false) => BIGINT,
                (false, _) => type_id,
            };
            return Value::new(type_id, after, Trace::of(Spot::Key(*key)));
        }
        let room = types::room(type_id, modifier);
        let trace = if !types::can_carry_keys(type_id) {
            Trace::default()
        } else if types::is_narrow(type_id) || types::is_float(type_id) {
            Trace::of(Spot::NarrowColumn(relation, number))
        } else if room < LABEL_LENGTH {
            // No conversion widens it, so the finding is for the code that puts a key there.
            let (spot, place) = (self.flows.local(), types::column_name(relation, number));
            self.flows.limit(spot, object, place, Room::For(room));
            Trace::of(spot)
        } else if types::is_integer(type_id) {
            Trace::of(Spot::WideColumn(relation, number))
        } else {
            Trace::of(Spot::WideColumn(relation, number)).at_most(Share::Maybe)
        };
        Value::new(type_id, type_id, trace)
    }
}
