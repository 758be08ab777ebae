//! What a server remembers of its checks for copies, so that most calls need no file.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};

use snowid_core::copies::{Scope, Stamp};
use snowid_core::error::Rival;

/// It starts as zeros. `Relaxed`: a stamp is one word, and the rest is used under a lock.
pub struct Copies {
    /// The stamp of the server's own number, once that is bound, and those of some narrower ones.
    server: AtomicI64,
    narrower: [AtomicI64; 32],
    /// The steady clock when the source was last asked and found in use, or 0, and how it was.
    asked: AtomicI64,
    is_primary: AtomicBool,
}

impl Copies {
    fn word(&self, node: u32, scope: Scope) -> &AtomicI64 {
        match scope {
            Scope::Server => &self.server,
            Scope::Narrower => &self.narrower[node as usize % self.narrower.len()],
        }
    }

    /// This directory's stamp for `node`, if the number is known to be bound.
    pub fn cleared(&self, node: u32, scope: Scope) -> Option<Stamp> {
        Stamp::from_value(self.word(node, scope).load(Relaxed)).filter(|stamp| stamp.node == node)
    }

    /// Notes that the stamp's number is bound.
    pub fn set_cleared(&self, stamp: Stamp, scope: Scope) {
        self.word(stamp.node, scope).store(stamp.value(), Relaxed);
    }

    /// When the source was last asked and found in use, and how.
    pub fn last_rival(&self) -> Option<(i64, Rival)> {
        let rival = match self.is_primary.load(Relaxed) {
            true => Rival::Primary,
            false => Rival::Follower,
        };
        Some((self.asked.load(Relaxed), rival)).filter(|(asked, _)| *asked != 0)
    }

    /// Notes the answer to a question that was asked at the steady time `asked`.
    pub fn set_last_rival(&self, asked: i64, rival: Rival) {
        self.is_primary.store(rival == Rival::Primary, Relaxed);
        self.asked.store(asked, Relaxed);
    }
}
