//! What the rest of the schema says about a column with no foreign key.

use std::collections::{BTreeSet, HashMap};

use crate::error::Result;
use crate::server::Server;
use crate::survey::{Key, Place};

/// One column of a foreign key.
pub struct Reference {
    pub from: Place,
    pub to: Place,
    name: String,
}

#[derive(Default)]
struct Table {
    name: String,
    description: String,
    /// The columns' numbers, by name.
    columns: HashMap<String, i16>,
}

pub struct Evidence<'a> {
    keys: &'a [Key],
    holders: &'a HashMap<Place, usize>,
    pub references: Vec<Reference>,
    tables: HashMap<u32, Table>,
    /// For each name of a column, the keys that foreign keys of that name lead to. None is another's.
    referents: HashMap<String, Vec<Option<usize>>>,
    /// For each name of a holder, the tables that have one.
    holding: HashMap<String, Vec<u32>>,
    /// For each way to call a table, and to call it by its last word alone, the tables that it fits.
    by_name: HashMap<String, BTreeSet<u32>>,
    by_last_word: HashMap<String, BTreeSet<u32>>,
    key_of_table: HashMap<u32, usize>,
}

impl<'a> Evidence<'a> {
    pub fn gather(
        server: &dyn Server,
        keys: &'a [Key],
        holders: &'a HashMap<Place, usize>,
    ) -> Result<Self> {
        row! { struct Row { table: u32, own: i16, name: String, other: u32, number: i16, } }
        let rows = server.rows(include_str!("references.sql"), &[])?;
        let reference = |it: Row| Reference {
            from: (it.table, it.own),
            to: (it.other, it.number),
            name: it.name,
        };
        let mut evidence = Self {
            keys,
            holders,
            references: rows.into_iter().map(reference).collect(),
            tables: HashMap::new(),
            referents: HashMap::new(),
            holding: HashMap::new(),
            by_name: HashMap::new(),
            by_last_word: HashMap::new(),
            key_of_table: keys
                .iter()
                .enumerate()
                // A table's name does not stand for a counter of its own.
                .filter(|(_, key)| key.is_indexed || key.column.to_lowercase().contains("id"))
                .map(|(place, key)| (key.relation, place))
                .collect(),
        };
        evidence.read_tables(server)?;
        for reference in &evidence.references {
            let key = holders.get(&reference.to).copied();
            let key = key.filter(|_| !evidence.is_relative(reference));
            let name = words(&reference.name).concat();
            evidence.referents.entry(name).or_default().push(key);
        }
        Ok(evidence)
    }

    /// `orders.status_id` refers to `order_statuses`, which says nothing of another table's `status_id`.
    fn is_relative(&self, reference: &Reference) -> bool {
        let name = |place: Place| Some(words(&self.tables.get(&place.0)?.name).concat());
        let (Some(from), Some(to)) = (name(reference.from), name(reference.to)) else {
            return false;
        };
        let column = words(&reference.name).concat();
        let (column, to) = (column.trim_end_matches("id"), forms(&to));
        (forms(&from).iter()).any(|from| to.contains(&format!("{from}{column}")))
    }

    fn read_tables(&mut self, server: &dyn Server) -> Result<()> {
        row! { struct Row { id: u32, name: String, description: String, column: String, number: i16, } }
        let sql = "SELECT c.oid, relname, c.oid::regclass, attname, attnum \
                   FROM pg_class c JOIN pg_attribute ON attrelid = c.oid \
                   WHERE c.oid >= 16384 AND relkind IN ('r', 'p', 'f') AND NOT relispartition \
                     AND attnum > 0 AND NOT attisdropped ORDER BY 1";
        for Row {
            id,
            name,
            description,
            column,
            number,
        } in server.rows(sql, &[])?
        {
            if self.holders.contains_key(&(id, number)) {
                self.holding.entry(column.clone()).or_default().push(id);
            }
            let columns = HashMap::new();
            let table = self.tables.entry(id).or_insert(Table {
                name,
                description,
                columns,
            });
            table.columns.insert(column, number);
        }
        for (id, table) in &self.tables {
            let words = words(&table.name);
            for form in forms(&words.concat()) {
                self.by_name.entry(form).or_default().insert(*id);
            }
            for form in words.last().into_iter().flat_map(|last| forms(last)) {
                self.by_last_word.entry(form).or_default().insert(*id);
            }
        }
        Ok(())
    }

    /// The key that a column seems to hold, and why.
    pub fn weigh(&self, table: u32, column: &str) -> Option<(usize, String)> {
        (self.copied(table, column))
            .or_else(|| self.referred(column))
            .or_else(|| self.named(table, column))
    }

    /// An archive or a history has all the columns of the table that it was made `LIKE`.
    fn copied(&self, table: u32, column: &str) -> Option<(usize, String)> {
        let own = self.tables.get(&table)?;
        self.holding.get(column)?.iter().find_map(|id| {
            let other = &self.tables[id];
            let (count, is_namesake) = (
                other.columns.len(),
                own.name.contains(other.name.trim_end_matches('s')),
            );
            let is_copy = (count >= 2 && is_namesake
                || count >= 3 && count * 2 >= own.columns.len())
                && other
                    .columns
                    .keys()
                    .all(|name| own.columns.contains_key(name));
            let why = || {
                format!(
                    "Its table has all the columns of {}, where it holds",
                    other.description
                )
            };
            (is_copy && *id != table).then(|| (self.holders[&(*id, other.columns[column])], why()))
        })
    }

    /// Most foreign keys of this name lead to a key. A bare `id` is a table's own.
    fn referred(&self, column: &str) -> Option<(usize, String)> {
        let name = words(column).concat();
        let all = self.referents.get(&name).filter(|_| name != "id")?;
        let ours: Vec<usize> = all.iter().flatten().copied().collect();
        let count = |key: &&usize| ours.iter().filter(|other| other == key).count();
        let key = ours
            .iter()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .max_by_key(count)?;
        (ours.len() * 2 >= all.len()).then(|| (*key, "Other columns of its name refer to".into()))
    }

    /// `order_id`, `ParentOrderID`, `order_ids` and `order` name the table `orders`, unless a longer
    /// part of them names another. Frameworks add prefixes, so `order_id` also names `shop_order`.
    fn named(&self, table: u32, column: &str) -> Option<(usize, String)> {
        let why = || "Its name suggests that it holds".to_owned();
        let is_own_name = |key: &Key| {
            column.len() > 4
                && column.to_lowercase().ends_with("id")
                && key.column.trim_matches('"') == column
        };
        let mut words = words(column);
        let refers_elsewhere = self.referents.contains_key(&words.concat());
        let key_of = |tables: &BTreeSet<u32>| {
            tables
                .iter()
                .find_map(|id| self.key_of_table.get(id).copied())
        };
        let is_reference = words
            .pop_if(|last| ["id", "ids", "fk", "ref"].contains(&last.as_str()))
            .is_some();
        let whole = words.concat();
        let key = if is_reference {
            let longest =
                (0..words.len()).find_map(|first| self.by_name.get(&words[first..].concat()));
            let by_last = || {
                let tables = self.by_last_word.get(&whole);
                tables.filter(|tables| tables.len() == 1 && !refers_elsewhere)
            };
            longest
                .or_else(by_last)
                .filter(|tables| !tables.contains(&table) || words.len() > 1)
                .and_then(key_of)
        } else {
            // A plural is a count.
            let bare = whole.strip_suffix("id").unwrap_or(&whole);
            let tables = self.by_name.get(bare).filter(|_| !whole.ends_with('s'));
            tables
                .filter(|tables| !tables.contains(&table))
                .and_then(key_of)
        };
        key.or_else(|| self.keys.iter().position(is_own_name))
            .map(|key| (key, why()))
    }
}

/// The words of a name, in lower case: `ParentOrderID` and `parent_order_id` have the same.
pub fn words(name: &str) -> Vec<String> {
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
