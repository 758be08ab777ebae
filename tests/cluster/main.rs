//! The extension on real servers. A test's name is the promise that it checks.

mod clock;
mod command;
mod convert;
mod copy;
mod docs;
mod filters;
mod floors;
mod guest;
mod horizon;
mod issuing;
mod layouts;
mod lease;
mod online;
mod packaging;
mod plain;
mod ranges;
mod recipes;
mod reference;
mod regress;
mod settings;
mod settled;
mod slots;
mod status;
mod travel;
