//! What a conversion will break, or may, and the gate that refuses it until each finding is accepted.

mod analysis;
mod audit;
mod clients;
mod code;
mod columns;
mod evidence;
mod findings;
mod gate;
mod names;
mod passing;
mod routines;
mod samples;
mod suspects;

pub use analysis::{Hazard, Reading, Subject, Usage};
pub use audit::{Standing, audit};
pub use findings::{Finding, Findings, Verdict};
pub use gate::{Report, review};
pub use routines::{Routine, Trigger, longest_word};
