//! What its name and the rest of the schema say about a column with no foreign key.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::columns::{Catalog, Column};
use crate::survey::{Key, Place};

/// The last words of references' names.
const ENDINGS: [&str; 5] = ["id", "ids", "fk", "ref", "refs"];
/// The names that references have for their role alone.
const ROLES: &str =
    "actor approver assignee author creator editor owner parent recipient reviewer sender";
/// The words that end in "id" and are no IDs.
const ORDINARY: &str =
    "android avoid centroid fluid hybrid invalid liquid prepaid rapid solid unpaid valid";
/// The last words of the columns that say which table an ID beside them is from.
const KINDS: [&str; 7] = [
    "type",
    "model",
    "kind",
    "class",
    "table",
    "typeid",
    "contenttypeid",
];

/// What a column seems to hold.
pub enum Clue {
    /// The key at this place in the scope, and the words that lead up to its name.
    Key(usize, String),
    /// Any key, and why, in a sentence.
    AnyKey(&'static str),
    /// The key of a table that keeps its sequence.
    OtherKey,
}

pub struct Evidence<'a> {
    catalog: &'a Catalog,
    holders: &'a HashMap<Place, usize>,
    /// For each name of a column, what the foreign keys of that name lead to.
    referents: HashMap<String, Vec<Place>>,
    /// For each name of a holder, the tables that have one.
    holding: HashMap<&'a str, Vec<Place>>,
    /// The keys of the tables that a name fits, and those of the tables whose last words it fits.
    by_name: HashMap<String, BTreeSet<Place>>,
    by_ending: HashMap<String, BTreeSet<Place>>,
}

impl<'a> Evidence<'a> {
    pub fn gather(catalog: &'a Catalog, keys: &[Key], holders: &'a HashMap<Place, usize>) -> Self {
        let mut evidence = Self {
            catalog,
            holders,
            referents: HashMap::new(),
            holding: HashMap::new(),
            by_name: HashMap::new(),
            by_ending: HashMap::new(),
        };
        for column in catalog.columns.values() {
            let key = holders.get(&column.place()).map(|key| &keys[*key]);
            if key.is_some() {
                let tables = evidence.holding.entry(&column.name).or_default();
                tables.push(column.place());
            }
            // A table's name does not stand for a counter of its own.
            let is_key = key.is_some_and(|key| {
                let is_id = key.is_indexed || column.name.to_lowercase().contains("id");
                key.place() == column.place() && !key.is_further && is_id
            });
            let words = words(&column.table_name);
            for first in (0..words.len()).filter(|_| is_key || column.is_key) {
                let index = match first {
                    0 => &mut evidence.by_name,
                    _ => &mut evidence.by_ending,
                };
                for form in forms(&words[first..].concat()) {
                    index.entry(form).or_default().insert(column.place());
                }
            }
        }
        for (from, to) in &catalog.references {
            let (Some(column), Some(key)) = (catalog.columns.get(from), catalog.columns.get(to))
            else {
                continue;
            };
            // `orders.status_id` refers to `order_statuses`, which says nothing of another `status_id`.
            let (name, tables) = (
                words(&column.name).concat(),
                forms(&words(&key.table_name).concat()),
            );
            let is_relative = (forms(&words(&column.table_name).concat()).iter())
                .any(|own| tables.contains(&format!("{own}{}", name.trim_end_matches("id"))));
            if !is_relative && name != "id" {
                evidence.referents.entry(name).or_default().push(*to);
            }
        }
        evidence
    }

    pub fn weigh(&self, column: &Column) -> Option<Clue> {
        let words = words(&column.name);
        (self.paired(column, &words))
            .or_else(|| self.copied(column))
            .or_else(|| self.referred(&words))
            .or_else(|| self.named(column, &words))
            .or_else(|| named_for_role(&words))
    }

    /// `owner_id` beside `owner_type`, `res_id` beside `res_model`, and `object_id` beside `content_type_id`.
    fn paired(&self, column: &Column, own: &[String]) -> Option<Clue> {
        let (last, stem) = own.split_last()?;
        let is_generic = stem.last().is_some_and(|it| it == "object");
        let stems = [Some(stem), is_generic.then(|| &stem[..stem.len() - 1])];
        let says_kind = |other: &Column| {
            let name = words(&other.name).concat();
            let mut rests = stems
                .iter()
                .flatten()
                .filter_map(|it| name.strip_prefix(&it.concat()));
            rests.any(|rest| KINDS.contains(&rest))
        };
        let is_id = ["id", "ids", "pk"].contains(&last.as_str()) && !stem.is_empty();
        let mut others = self
            .catalog
            .of_table(column.relation)
            .filter(|it| it.number != column.number);
        (is_id && !column.is_key && others.any(says_kind)).then_some(Clue::AnyKey(
            "It seems to hold the keys of several tables, since a column beside it says which.",
        ))
    }

    /// An archive or a history has all the columns of the table that it was made `LIKE`.
    fn copied(&self, column: &Column) -> Option<Clue> {
        let holders = self.holding.get(column.name.as_str())?;
        let own: BTreeSet<&str> = self
            .catalog
            .of_table(column.relation)
            .map(|it| &*it.name)
            .collect();
        holders.iter().find_map(|place| {
            let (holder, others) = (&self.catalog.columns[place], self.catalog.of_table(place.0));
            if !others
                .clone()
                .all(|other| own.contains(other.name.as_str()))
            {
                return None;
            }
            let (count, name) = (others.count(), holder.table_name.trim_end_matches('s'));
            let is_copy = count >= 2 && column.table_name.contains(name)
                || count >= 3 && count * 2 >= own.len();
            let why = format!(
                "Its table has all the columns of {}, where it holds",
                holder.table
            );
            is_copy.then(|| Clue::Key(self.holders[place], why))
        })
    }

    /// Most foreign keys of the same name lead to a key.
    fn referred(&self, words: &[String]) -> Option<Clue> {
        let all = self.referents.get(&words.concat())?;
        let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
        for key in all.iter().filter_map(|place| self.holders.get(place)) {
            *counts.entry(*key).or_default() += 1;
        }
        let is_usual = counts.values().sum::<usize>() * 2 >= all.len();
        let (key, _) = counts.into_iter().max_by_key(|(_, count)| *count)?;
        is_usual.then(|| Clue::Key(key, "Other columns of its name refer to".into()))
    }

    /// `order_id`, `ParentOrderID`, `order_ids` and `order` name the table `orders`, unless a longer part
    /// of them names another. Frameworks add prefixes, so `order_id` may also name `shop_order`.
    fn named(&self, column: &Column, words: &[String]) -> Option<Clue> {
        let (whole, prefix) = (words.concat(), format!("{}_", words.first()?));
        let has_prefix = |other: &Column| other.name.to_lowercase().starts_with(&prefix);
        let stems: Vec<String> = match words {
            [stem @ .., last] if ENDINGS.contains(&last.as_str()) => (0..stem.len())
                .map(|first| stem[first..].concat())
                .collect(),
            [first, stem @ ..] if first == "id" || first == "fk" => vec![stem.concat()],
            // A plural is a count.
            _ if whole.ends_with('s') => return None,
            // `rev_page`, in a table whose columns all start alike.
            [_, stem @ ..] if self.catalog.of_table(column.relation).all(has_prefix) => {
                vec![stem.concat()]
            }
            _ => vec![whole.strip_suffix("id").unwrap_or(&whole).into()],
        };
        let why = || "Its name suggests that it holds".into();
        let held =
            |keys: &BTreeSet<Place>| keys.iter().find_map(|it| self.holders.get(it).copied());
        if let Some(keys) = stems.iter().find_map(|stem| self.by_name.get(stem)) {
            let is_own = keys.iter().any(|key| key.0 == column.relation) && words.len() == 1;
            return Some(
                held(keys)
                    .filter(|_| !is_own)
                    .map_or(Clue::OtherKey, |key| Clue::Key(key, why())),
            );
        }
        let is_id = whole.len() > 4 && whole.ends_with("id");
        let by_ending = stems.first().and_then(|stem| self.by_ending.get(stem));
        let namesakes = self.holding.get(column.name.as_str()).into_iter().flatten();
        let mut namesakes = namesakes.filter(|place| self.catalog.columns[place].is_key);
        let key = (by_ending.filter(|keys| keys.len() == 1).and_then(held))
            .or_else(|| Some(self.holders[namesakes.next()?]));
        key.filter(|_| is_id).map(|key| Clue::Key(key, why()))
    }
}

/// `author_id`, `closedById`, `created_by`, `ownerid`, `watcher_ids` and `parent`.
fn named_for_role(words: &[String]) -> Option<Clue> {
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let is_reference = match words {
        [.., verb, last] if last == "by" => !is_in("group order sort", verb),
        [first, .., last] if is_in("id fk", first) || ENDINGS.contains(&last.as_str()) => true,
        [.., last] => {
            let last = last
                .strip_suffix("ids")
                .map_or(last.clone(), |stem| format!("{stem}id"));
            is_in(ROLES, &last) || last.len() > 4 && last.ends_with("id") && !is_in(ORDINARY, &last)
        }
        [] => false,
    };
    is_reference.then_some(Clue::AnyKey(
        "It is named like a reference, and nothing ties it to another table.",
    ))
}

/// The words of a name, in lower case: `ParentOrderID` and `parent_order_id` have the same.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower = false;
    for c in name.chars() {
        spaced.extend((follows_lower && c.is_uppercase()).then_some(' '));
        spaced.extend(c.to_lowercase());
        follows_lower = c.is_lowercase();
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

/// A table's name, and what it may be the plural of.
fn forms(name: &str) -> Vec<String> {
    let endings = [
        ("", ""),
        ("s", ""),
        ("es", ""),
        ("ies", "y"),
        ("people", "person"),
    ];
    let form = |(plural, singular)| Some(format!("{}{singular}", name.strip_suffix(plural)?));
    endings.into_iter().filter_map(form).collect()
}
