//! What a conversion will break, or may: one row for each object, the worst first.

use std::collections::BTreeMap;

use crate::plan::Step;

/// When an object breaks. The worst sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Commit,
    LargeId,
    Guess,
}

#[derive(Clone)]
struct Finding {
    verdict: Verdict,
    /// In whole sentences.
    words: String,
    /// SQL, or empty.
    cure: String,
}

/// The findings, by their objects' descriptions.
#[derive(Clone, Default)]
pub struct Findings(BTreeMap<String, Vec<Finding>>);

impl Findings {
    pub fn add(&mut self, verdict: Verdict, object: &str, words: impl Into<String>) {
        self.add_with_cure(verdict, object, words, "");
    }

    pub fn add_with_cure(
        &mut self,
        verdict: Verdict,
        object: &str,
        words: impl Into<String>,
        cure: &str,
    ) {
        let (words, cure) = (words.into(), cure.into());
        let known = self.0.entry(object.into()).or_default();
        if !known.iter().any(|finding| finding.words == words) {
            let place = known.partition_point(|finding| finding.verdict <= verdict);
            let finding = Finding {
                verdict,
                words,
                cure,
            };
            known.insert(place, finding);
        }
    }

    /// A line for each object that breaks at the commit.
    pub fn broken(&self) -> Vec<String> {
        let worst = self.0.iter().map(|(object, all)| (object, &all[0]));
        worst
            .filter(|(_, finding)| finding.verdict == Verdict::Commit)
            .map(|(object, finding)| format!("{object}: {}", finding.words))
            .collect()
    }

    /// The rows. A real run sends all but the guesses as warnings too.
    pub fn steps(&self) -> Vec<Step> {
        let mut objects: Vec<_> = self.0.iter().collect();
        objects.sort_by_key(|(_, all)| all[0].verdict);
        let step = |(object, all): (&String, &Vec<Finding>)| match all[0].verdict {
            Verdict::Guess => Step::note(object, note(all)),
            _ => Step::warning(object, note(all)),
        };
        objects.into_iter().map(step).collect()
    }
}

/// A guess adds nothing to what is known.
fn note(all: &[Finding]) -> String {
    let worst = all[0].verdict;
    let mut note = String::from(match worst {
        Verdict::Commit => "Breaks at the commit.",
        Verdict::LargeId => "Breaks on the first large ID.",
        Verdict::Guess => "A guess.",
    });
    for finding in all {
        if finding.verdict != Verdict::Guess || worst == Verdict::Guess {
            note = format!("{note} {}", finding.words);
        }
    }
    match all.iter().find(|finding| !finding.cure.is_empty()) {
        Some(finding) => format!("{note} To cure: {}", finding.cure),
        None => note,
    }
}
