//! What the data directory remembers of its last token: when it was made, and what number it had.
//!
//! A container that crashes loses its token, and its number stays taken until the lease ends. A
//! crash loop could so use up every number. Therefore a start that finds an unreleased token asks
//! for a lease no longer than that token lived, and makes at most one token a second. Nothing in
//! the file gives a right to issue, so it is not synced.

use std::fs;

use snowid_core::lease::FIRST_TERM;
use snowid_core::{SECOND, Steady, UnixMicros};

use crate::pg::clock;

/// Base backups and `pg_rewind` skip names with this prefix.
const FILE: &str = "pgsql_tmp.snowid_last_start";
/// The shortest lease that can still be renewed in time on a busy machine.
const SHORTEST_FIRST_TERM: i64 = 3 * SECOND;

/// The file, and what follows from it for the next token.
pub struct LastStart {
    /// When the last token was made, unless it has been retired.
    made: Option<UnixMicros>,
    /// The number that was last held.
    pub node: Option<u32>,
    /// The term of a lease, until the server has been up for longer.
    pub first_term: i64,
    /// When a token may be made.
    pub not_before: Steady,
}

impl LastStart {
    /// Reads the file. One that is missing or damaged stands for a first start.
    pub fn read() -> Self {
        let text = fs::read_to_string(FILE).unwrap_or_default();
        let (made, node) = text.trim_end().split_once(' ').unwrap_or_default();
        let (made, now) = (made.parse().ok().map(UnixMicros), clock::read());
        let lived = made.map_or(FIRST_TERM, |made| now.wall.since(made).max(0));
        Self {
            made,
            node: node.parse().ok(),
            first_term: lived.clamp(SHORTEST_FIRST_TERM, FIRST_TERM),
            not_before: Steady(now.steady.0 + (SECOND - lived).max(0)),
        }
    }

    /// Notes that a token is about to ask for its first lease.
    pub fn note_token(&mut self) {
        self.made = Some(clock::read().wall);
        self.write();
    }

    /// Notes the number that is held.
    pub fn note_node(&mut self, node: u32) {
        if self.node.replace(node) != Some(node) {
            self.write();
        }
    }

    /// Notes that the token has been retired, and so holds up no number.
    pub fn note_retirement(&mut self) {
        (self.made, self.first_term) = (None, FIRST_TERM);
        self.write();
    }

    fn write(&self) {
        let [made, node] = [self.made.map(|made| made.0), self.node.map(i64::from)]
            .map(|number| number.map_or("-".to_owned(), |number| number.to_string()));
        if let Err(error) = fs::write(FILE, format!("{made} {node}\n")) {
            pgrx::log!("snowid: could not write file \"{FILE}\": {error}");
        }
    }
}
