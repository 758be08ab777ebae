//! The names in `accept` and `widen`, as the report writes them or as people type them.

use std::collections::HashMap;

use snowid_core::error::Report;

use crate::error::Result;
use crate::tokens::{self, Token};

/// The words that say what kind of object a description is of.
const KINDS: &str = "column constraint composite default domain for foreign function index materialized object \
                     policy procedure publication rule sequence statistics table trigger type value view";
/// Other names of types, and those that PostgreSQL describes a function with.
const TYPES: [(&str, &str); 9] = [
    ("int", "integer"),
    ("int2", "smallint"),
    ("int4", "integer"),
    ("int8", "bigint"),
    ("bool", "boolean"),
    ("float8", "doubleprecision"),
    ("varchar", "charactervarying"),
    ("timestamptz", "timestampwithtimezone"),
    ("public", ""),
];

/// A name taken apart, in lower case and with no spaces or quotes. Both `column c of table s.t` and
/// `s.t.c` have the path `s`, `t`, `c`.
#[derive(PartialEq)]
struct Name {
    kind: String,
    path: Vec<String>,
    /// A function's types.
    arguments: Option<String>,
}

impl Name {
    fn parse(text: &str) -> Self {
        let text = text.replace('\'', "");
        let all = tokens::split(&text);
        let (name, arguments) =
            all.split_at(all.iter().position(|it| it.is("(")).unwrap_or(all.len()));
        let (kind, own) = split_kind(name);
        let (own, parent) = match own.iter().skip(1).rposition(|it| it.is("of on")) {
            Some(place) if place + 2 < own.len() => {
                (&own[..=place], split_kind(&own[place + 2..]).1)
            }
            _ => (own, &[][..]),
        };
        let parts = [parent, own].into_iter().filter(|it| !it.is_empty());
        let type_name = |token: &Token| match TYPES.iter().find(|(other, _)| token.is(other)) {
            Some((_, name)) => (*name).into(),
            None => spell(std::slice::from_ref(token)).replace('.', ""),
        };
        Self {
            kind: spell(kind).replace("procedure", "function"),
            path: parts
                .flat_map(|it| it.split(|token| token.is(".")))
                .map(spell)
                .collect(),
            arguments: (!arguments.is_empty()).then(|| arguments.iter().map(type_name).collect()),
        }
    }

    /// Whether it is `full`, or that with its kind, the start of its path or its types left out.
    fn fits(&self, full: &Self) -> bool {
        full.kind.ends_with(&self.kind)
            && (self.kind != "column" || full.kind == "column")
            && full.path.ends_with(&self.path)
            && (self.arguments.is_none() || self.arguments == full.arguments)
    }
}

/// The words of the kind, and the name after them, which may itself be such a word.
fn split_kind<'a>(tokens: &'a [Token<'a>]) -> (&'a [Token<'a>], &'a [Token<'a>]) {
    let is_kind = |pair: &&[Token]| pair[0].is(KINDS) && !pair[1].is(". of on");
    tokens.split_at(tokens.windows(2).take_while(is_kind).count())
}

fn spell(tokens: &[Token]) -> String {
    let characters = tokens.iter().flat_map(|token| token.text.chars());
    let kept = characters.filter(|c| *c != '"' && !c.is_whitespace());
    kept.flat_map(char::to_lowercase).collect()
}

/// The names in one argument.
pub struct Names {
    argument: &'static str,
    /// Whether one of them is `*`.
    pub has_all: bool,
    pub typed: Vec<String>,
}

impl Names {
    /// An array's literal is split at the commas between a function's types, which are joined again.
    pub fn new(argument: &'static str, given: &[String]) -> Self {
        let mut typed: Vec<String> = Vec::new();
        for name in given.iter().map(|name| name.trim()) {
            match typed.last_mut() {
                Some(open) if open.matches('(').count() > open.matches(')').count() => {
                    *open = format!("{open},{name}")
                }
                _ => typed.push(name.into()),
            }
        }
        let has_all = typed.iter().any(|name| name == "*");
        typed.retain(|name| name != "*");
        Self {
            argument,
            has_all,
            typed,
        }
    }

    /// For each name, the places in `objects` of the descriptions that it fits. An exact one wins.
    pub fn candidates(&self, objects: &[&str]) -> Vec<Vec<usize>> {
        if self.typed.is_empty() {
            return Vec::new();
        }
        let parsed: Vec<Name> = objects.iter().map(|object| Name::parse(object)).collect();
        let mut by_last: HashMap<Option<&String>, Vec<usize>> = HashMap::new();
        for (place, name) in parsed.iter().enumerate() {
            by_last.entry(name.path.last()).or_default().push(place);
        }
        let find = |typed: &String| {
            let name = Name::parse(typed);
            let mut places = by_last.get(&name.path.last()).cloned().unwrap_or_default();
            places.retain(|place| name.fits(&parsed[*place]));
            match places.iter().find(|place| objects[**place] == typed) {
                Some(exact) => vec![*exact],
                None => places,
            }
        };
        self.typed.iter().map(find).collect()
    }

    /// The place in `objects` that each name stands for. `what` is the word for one of them.
    pub fn resolve(&self, objects: &[&str], what: &str) -> Result<Vec<usize>> {
        let (argument, mut found) = (self.argument, Vec::new());
        for (typed, places) in self.typed.iter().zip(self.candidates(objects)) {
            let refusal = match places[..] {
                [only] => {
                    found.push(only);
                    continue;
                }
                [] => Report::new(
                    "42704",
                    format!("\"{typed}\" in {argument} matches no {what}"),
                    "A name that does nothing is misspelt, or is left over from an earlier report.",
                    "Take it out, or copy the name from the report of a dry run.",
                ),
                _ => Report::new(
                    "42P09",
                    format!("\"{typed}\" in {argument} matches more than one {what}"),
                    Vec::from_iter(places.iter().map(|place| objects[*place])).join("\n"),
                    "Write the whole name of each that you mean.",
                ),
            };
            return Err(refusal.into());
        }
        Ok(found)
    }
}
