//! The users' functions and procedures.

use std::collections::HashSet;

use crate::error::Result;
use crate::server::Server;
use crate::tokens;

row! {
    pub struct Routine {
        pub id: u32,
        pub description: String,
        pub name: String,
        pub language: String,
        /// It is empty for compiled code.
        pub body: String,
        /// The stored tree of a body in standard SQL.
        pub tree: Option<String>,
        pub result: u32,
        /// Its own setting, if it has one.
        pub search_path: Option<String>,
        /// Its own schema, quoted.
        pub schema: String,
        /// The role to parse it as, if the caller may.
        pub role: Option<u32>,
        /// A statement that changes nothing but makes connections compile it again, if the caller may.
        pub refresh: Option<String>,
        ..
        pub arguments: Vec<Argument>,
        pub triggers: Vec<Trigger>,
        /// Those of its code, in lower case.
        pub words: HashSet<String>,
    }
}

row! {
    pub struct Argument {
        routine: u32,
        pub name: String,
        pub type_id: u32,
        pub is_input: bool,
        pub is_output: bool,
    }
}

row! {
    /// A table whose triggers call a routine.
    pub struct Trigger {
        routine: u32,
        pub relation: u32,
        pub table: String,
        pub row_type: u32,
        /// The names of its tables of old and new rows.
        pub old_rows: Option<String>,
        pub new_rows: Option<String>,
    }
}

impl Routine {
    /// All of them, in the order of their OIDs.
    pub(super) fn all(server: &dyn Server, home: &str) -> Result<Vec<Self>> {
        let mut all: Vec<Self> = server.rows(include_str!("routines.sql"), &[home])?;
        if all.is_empty() {
            return Ok(all);
        }
        for routine in &mut all {
            server.check_cancel()?;
            routine.words = routine.words_of(&routine.body);
        }
        let sql = "SELECT oid, coalesce(name, ''), type, coalesce(mode, 'i') IN ('i', 'b', 'v'), mode IN ('o', 'b', 't') \
                   FROM pg_proc, unnest(proargnames, coalesce(proallargtypes, proargtypes::oid[]), proargmodes) \
                     WITH ORDINALITY AS argument (name, type, mode, place) \
                   WHERE oid >= 16384 ORDER BY oid, place";
        for argument in server.rows::<Argument>(sql, &[])? {
            if let Some(place) = Self::place(&all, argument.routine) {
                all[place].arguments.push(argument);
            }
        }
        let sql = "SELECT DISTINCT tgfoid, tgrelid, tgrelid::regclass, reltype, tgoldtable, tgnewtable \
                   FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid \
                   WHERE tgfoid >= 16384 AND tgparentid = 0 ORDER BY 1, 2, 5, 6";
        for trigger in server.rows::<Trigger>(sql, &[])? {
            if let Some(place) = Self::place(&all, trigger.routine) {
                all[place].triggers.push(trigger);
            }
        }
        Ok(all)
    }

    /// The place of a routine among all of them.
    pub fn place(all: &[Self], id: u32) -> Option<usize> {
        all.binary_search_by_key(&id, |routine| routine.id).ok()
    }

    /// Whether it is in a language that the typed analysis reads.
    pub(super) fn is_sql(&self) -> bool {
        ["sql", "plpgsql"].contains(&self.language.as_str())
    }

    /// The words in a part of its body, without those of SQL's comments.
    pub(super) fn words_of(&self, code: &str) -> HashSet<String> {
        if !self.is_sql() {
            return tokens::words(code).collect();
        }
        let all = tokens::split(code);
        all.iter().flat_map(|it| tokens::words(it.text)).collect()
    }
}

/// The word by which a name is looked for in code.
pub fn longest_word(name: &str) -> String {
    let words = tokens::words(name);
    words.max_by_key(String::len).unwrap_or_default()
}
