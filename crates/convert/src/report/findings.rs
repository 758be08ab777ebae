//! What a conversion will break, or may: one finding for each object, the worst first.

use std::collections::BTreeMap;

/// When an object breaks. The worst sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Commit,
    LargeId,
    /// It is outside the database, where nothing can be checked.
    Clients,
    /// Its code could not be read, so it may break at the commit or later.
    Unread,
    /// It may break on a large ID.
    Guess,
}

impl Verdict {
    fn words(self) -> &'static str {
        match self {
            Self::Commit => "Breaks at the commit.",
            Self::LargeId => "Breaks on the first large ID.",
            Self::Clients => "Change them first.",
            Self::Unread | Self::Guess => "A guess.",
        }
    }

    pub fn is_guess(self) -> bool {
        self >= Self::Unread
    }
}

/// All that was found of one object.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Its description, by which `accept` and `widen` take it.
    pub object: String,
    pub verdict: Verdict,
    /// In whole sentences, of which the first gives the verdict.
    pub note: String,
    /// Whether it can do no harm until there is a large ID.
    pub needs_large_id: bool,
    /// Whether it stops the call: it is not accepted, and the call can bring it about.
    pub is_open: bool,
}

/// The sentences on each object, by its description, the worst first.
#[derive(Clone, Default)]
pub struct Findings(BTreeMap<String, Vec<(Verdict, String)>>);

impl Findings {
    pub fn add(&mut self, verdict: Verdict, object: &str, words: impl Into<String>) {
        let (known, new) = (
            self.0.entry(object.into()).or_default(),
            (verdict, words.into()),
        );
        if !known.contains(&new) {
            known.insert(known.partition_point(|it| it.0 <= verdict), new);
        }
    }

    pub(super) fn list(self) -> Vec<Finding> {
        let finding = |(object, all): (String, Vec<(Verdict, String)>)| {
            let (verdict, sentences) = (all[0].0, all.iter().map(|(_, words)| words.as_str()));
            let waits = |(it, _): &(Verdict, _)| [Verdict::LargeId, Verdict::Guess].contains(it);
            Finding {
                object,
                verdict,
                note: Vec::from_iter([verdict.words()].into_iter().chain(sentences)).join(" "),
                needs_large_id: all.iter().all(waits),
                is_open: true,
            }
        };
        let mut list: Vec<Finding> = self.0.into_iter().map(finding).collect();
        list.sort_by_key(|finding| finding.verdict);
        list
    }
}
