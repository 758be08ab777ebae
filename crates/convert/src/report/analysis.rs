//! What goes into the typed analysis, and what comes out. Only the extension has that analysis.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::routines::Routine;
use crate::survey::{Definition, Place};

pub struct Subject<'a> {
    /// The columns that hold a key, each with the key's place in the scope.
    pub holders: &'a HashMap<Place, usize>,
    /// The sequences that feed only keys, each with the place in the scope of one.
    pub sequences: HashMap<u32, usize>,
    /// The stored expressions and queries that a key can reach. Those that are rebuilt come first.
    pub definitions: Vec<&'a Definition>,
    /// All the routines, and the places among them of those that name something that holds a key.
    pub routines: &'a [Routine],
    pub suspects: &'a [usize],
    /// The caller's.
    pub search_path: &'a str,
}

#[derive(Default)]
pub struct Usage {
    /// The routines that were read, by their places.
    pub readings: BTreeMap<usize, Reading>,
    /// The descriptions of the definitions that could not be read.
    pub unread: Vec<String>,
    pub hazards: Vec<Hazard>,
    /// The narrow columns that code treats as a key, each with that key's place in the scope, and an
    /// object that puts the key there, if there is one.
    pub columns: BTreeMap<Place, (usize, Option<String>)>,
}

/// What reading one routine showed.
#[derive(Default)]
pub struct Reading {
    /// What PostgreSQL will complain of once the columns are wide.
    pub breaks: Vec<String>,
    /// The relations that its constants name.
    pub relations: Vec<u32>,
    /// The parts that could not be parsed, such as SQL that is put together when it runs.
    pub unread: BTreeSet<String>,
    /// Whether PL/pgSQL keeps the types of a table's columns with the compiled function.
    pub keeps_types: bool,
}

/// A place in an object's code that a key reaches, and that is not known to hold 19 digits.
pub struct Hazard {
    pub object: String,
    /// Words for it, such as "variable n".
    pub place: String,
    /// The key's place in the scope.
    pub key: usize,
    /// Whether the place is known to be too small, and the key known to reach it.
    pub is_certain: bool,
}
