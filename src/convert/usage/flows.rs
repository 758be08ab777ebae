//! Where values go, in whatever order the code runs, and which of those places the keys reach.

use std::collections::{BTreeMap, HashMap};

use super::types::{self, ANY_LENGTH, DIGITS};
use super::value::{Share, Spot, Trace, Value};

/// Text that has a key and more is taken to fit in this many characters.
pub const LABEL_LENGTH: u32 = 100;

/// What is known of the values that a spot takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Room {
    /// They have at most this many digits or characters.
    For(u32),
    /// Nothing is: the analysis loses them there.
    Unknown,
}

/// A spot that is not known to take every value.
pub struct Limit {
    /// The description of the object whose code has it.
    pub object: String,
    /// Words for the spot, such as "variable n".
    pub place: String,
    pub room: Room,
}

impl Limit {
    /// Whether that share of an ID may not fit.
    pub fn is_tight_for(&self, share: Share) -> bool {
        match self.room {
            Room::For(room) if share == Share::Whole => room < DIGITS,
            Room::For(room) => room < LABEL_LENGTH,
            Room::Unknown => true,
        }
    }
}

/// The spots that the keys reach, each with the place in the scope of one that does, and its share.
pub type Reached = BTreeMap<Spot, (usize, Share)>;

#[derive(Default)]
pub struct Flows {
    /// For each spot, those that its values go to.
    edges: BTreeMap<Spot, Trace>,
    pub limits: HashMap<Spot, Limit>,
    /// The narrow columns that code writes, each with what goes there and the object that has the code.
    pub stores: BTreeMap<((u32, i16), Spot), String>,
    locals: usize,
}

impl Flows {
    /// A spot that is like no other.
    pub fn local(&mut self) -> Spot {
        self.locals += 1;
        Spot::Local(self.locals)
    }

    pub fn limit(&mut self, spot: Spot, object: &str, place: String, room: Room) {
        if room != Room::For(ANY_LENGTH) {
            let object = object.into();
            let limit = Limit {
                object,
                place,
                room,
            };
            self.limits.insert(spot, limit);
        }
    }

    pub fn send(&mut self, trace: &Trace, to: Spot) {
        for (from, share) in &trace.0 {
            self.edges.entry(*from).or_default().add(to, *share);
        }
    }

    /// Notes that two values are of one kind, so that if either is a key, the other must hold one.
    /// Texts are also compared when they are of different kinds.
    pub fn meet(&mut self, a: &Value, b: &Value) {
        let is_number = |it: &Value| types::is_integer(it.before) || types::is_float(it.before);
        let share = if is_number(a) || is_number(b) {
            Share::Whole
        } else {
            Share::Maybe
        };
        for one in a.trace.wholes() {
            pgrx::check_for_interrupts!();
            for other in b.trace.wholes() {
                self.send(&Trace::of(one).at_most(share), other);
                self.send(&Trace::of(other).at_most(share), one);
            }
        }
    }

    /// Notes that `object` gives `value` to `target`. Text goes one way only, since a message or a
    /// document is made of values of many kinds.
    pub fn assign(&mut self, object: &str, target: &Value, value: &Value) {
        for to in target.trace.0.keys() {
            self.send(&value.trace, *to);
            if let Spot::NarrowColumn(relation, number) = *to {
                for from in value.trace.0.keys() {
                    let store = self.stores.entry(((relation, number), *from));
                    store.or_insert_with(|| object.into());
                }
            }
        }
        if types::is_integer(target.before) && types::is_integer(value.before) {
            self.meet(target, value);
        }
    }

    /// Whether what reaches `spot` is followed further. A narrow column such as `object_id` holds values
    /// of many kinds, and a doubt that has been reported once would only spread.
    pub fn passes_on(&self, spot: Spot, share: Share) -> bool {
        let is_tight = |limit: &Limit| share != Share::Whole && limit.is_tight_for(share);
        !matches!(spot, Spot::NarrowColumn(..)) && !self.limits.get(&spot).is_some_and(is_tight)
    }

    pub fn reached(&self) -> Reached {
        let seed = |spot: &Spot| match *spot {
            Spot::Key(key) => Some((*spot, (key, Share::Whole))),
            _ => None,
        };
        let mut reached: Reached = self.edges.keys().map_while(seed).collect();
        let mut waiting: Vec<Spot> = reached.keys().rev().copied().collect();
        while let Some(spot) = waiting.pop() {
            pgrx::check_for_interrupts!();
            let (key, share) = reached[&spot];
            let onward = (self.edges.get(&spot)).filter(|_| self.passes_on(spot, share));
            for (next, passed) in onward.into_iter().flat_map(|trace| &trace.0) {
                let share = share.min(*passed);
                if reached.get(next).is_none_or(|(_, known)| *known < share) {
                    reached.insert(*next, (key, share));
                    waiting.push(*next);
                }
            }
        }
        reached
    }
}
