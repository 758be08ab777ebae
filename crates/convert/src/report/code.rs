//! The findings on the code in the database: functions, views, rules, policies, checks and defaults.
//!
//! What the typed analysis could not read is judged by its words. With no analysis, that is all code.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::analysis::{Hazard, Reading, Subject, Usage};
use super::findings::{Findings, Verdict};
use super::routines::{Routine, longest_word};
use crate::call::Call;
use crate::error::Result;
use crate::plan::Step;
use crate::server::Server;
use crate::survey::{Address, Definition, Key, Node, NodeTree, Place, Scope};
use crate::text::array;
use crate::tokens::{self, Token};

const USES_SEQUENCE: &str =
    "It uses the old sequence. Use the key's default, INSERT ... RETURNING or snowflake_currval().";

/// What the code shows beyond its own findings.
pub struct Code {
    /// [`Usage::columns`].
    pub columns: BTreeMap<Place, (usize, Option<String>)>,
    /// These make open connections compile functions again.
    pub refreshes: Vec<Step>,
    pub is_analyzed: bool,
}

/// The names that lead to the keys, each by its longest word.
#[derive(Default)]
struct Leads {
    /// Those of the tables that hold a key and of the views over them, and those of the holders.
    relations: HashSet<String>,
    columns: HashSet<String>,
    /// The OIDs of those relations and of their row types, and those of the views alone.
    ids: HashSet<u32>,
    views: HashSet<u32>,
    /// The tables whose keys leave their sequences, and the sequences that retire.
    key_tables: HashSet<String>,
    sequences: HashSet<String>,
    retired: HashSet<u32>,
    widens: bool,
}

pub fn review(
    server: &dyn Server,
    call: &Call,
    scope: &Scope,
    findings: &mut Findings,
) -> Result<Code> {
    remark(server, scope, findings)?;
    let (leads, routines) = (
        Leads::find(server, scope)?,
        Routine::all(server, &call.home())?,
    );
    let suspects = (0..routines.len()).filter(|place| leads.lead_to(&routines[*place]));
    let suspects: Vec<usize> = suspects.collect();
    let ([relations, numbers], [tables, places]) =
        (scope.columns.arrays(), Key::arrays(scope.keys.iter()));
    let (views, ids) = (
        array(&leads.views),
        array(suspects.iter().map(|it| routines[*it].id)),
    );
    let parameters: [&str; 6] = [&relations, &numbers, &views, &ids, &tables, &places];
    let mut users: Vec<Address> = server.column(include_str!("users.sql"), &parameters)?;
    let rebuilt = &scope.dependents.definitions;
    let known: HashSet<Address> = rebuilt.iter().map(|it| it.address).collect();
    users.retain(|address| !known.contains(address));
    let others = Definition::of(server, &Address::arrays(users.iter()))?;
    let holders = scope.columns.holders().collect();
    let subject = Subject {
        holders: &holders,
        sequences: feeding(server, scope, &holders)?,
        definitions: (rebuilt.iter().chain(&others).filter(|it| !it.is_routine)).collect(),
        routines: &routines,
        suspects: &suspects,
        search_path: &call.search_path,
    };
    let analyzed = server.analyze(&subject);
    let is_analyzed = analyzed.is_some();
    let usage = analyzed.unwrap_or_else(|| leads.suspect(&subject));

    report_hazards(&usage.hazards, &scope.keys, findings);
    for object in &usage.unread {
        let words =
            "It computes with a key in a way that was not followed. Check that it takes 19 digits.";
        findings.add(Verdict::Guess, object, words);
    }
    let mut refreshes = Vec::new();
    for (place, reading) in &usage.readings {
        server.check_cancel()?;
        let routine = &routines[*place];
        leads.report_breaks(routine, reading, findings);
        leads.report_doubts(routine, reading, findings);
        if leads.widens && reading.keeps_types && routine.language == "plpgsql" {
            refreshes.extend(refresh(routine, findings));
        }
    }
    Ok(Code {
        columns: usage.columns,
        refreshes,
        is_analyzed,
    })
}

/// [`Subject::sequences`].
fn feeding(
    server: &dyn Server,
    scope: &Scope,
    holders: &HashMap<Place, usize>,
) -> Result<HashMap<u32, usize>> {
    let sql = "SELECT refobjid, adrelid, adnum FROM pg_depend JOIN pg_attrdef f ON f.oid = objid \
               WHERE classid = 'pg_attrdef'::regclass AND refclassid = 'pg_class'::regclass \
                 AND refobjid IN (SELECT unnest($1::oid[])) ORDER BY f.oid";
    let rows: Vec<(u32, u32, i16)> = server.rows(sql, &[&array(scope.sequences.retired())])?;
    let fed = |(sequence, table, number)| Some((sequence, *holders.get(&(table, number))?));
    Ok(rows.into_iter().filter_map(fed).collect())
}

/// What the catalogs show by themselves.
fn remark(server: &dyn Server, scope: &Scope, findings: &mut Findings) -> Result<()> {
    for holder in scope.sequences.retiring().flat_map(|it| &it.holders) {
        findings.add(Verdict::Commit, holder, USES_SEQUENCE);
    }
    let ([relations, numbers], left) =
        (scope.columns.narrow_arrays(), array(scope.sequences.left()));
    let rows: Vec<(bool, String, String)> =
        server.rows(include_str!("remarks.sql"), &[&relations, &numbers, &left])?;
    for (is_at_commit, object, words) in rows {
        let verdict = if is_at_commit {
            Verdict::Commit
        } else {
            Verdict::LargeId
        };
        findings.add(verdict, &object, words);
    }
    Ok(())
}

impl Leads {
    fn find(server: &dyn Server, scope: &Scope) -> Result<Self> {
        let mut leads = Self {
            columns: (scope.columns.all.iter().map(|it| longest_word(&it.name))).collect(),
            retired: scope.sequences.retired().collect(),
            widens: scope.columns.narrow().next().is_some(),
            ..Self::default()
        };
        let switching: HashSet<u32> = scope.switching().map(|key| key.relation).collect();
        let ([holders, _], retired) = (scope.columns.arrays(), array(&leads.retired));
        let rows: Vec<(u32, u32, String, bool)> =
            server.rows(include_str!("relations.sql"), &[&holders, &retired])?;
        for (id, row_type, name, is_view) in rows {
            let word = longest_word(&name);
            if leads.retired.contains(&id) {
                leads.sequences.insert(word);
                continue;
            }
            leads.ids.extend([id, row_type]);
            leads.views.extend(is_view.then_some(id));
            (leads.key_tables).extend(switching.contains(&id).then(|| word.clone()));
            leads.relations.insert(word);
        }
        Ok(leads)
    }

    fn lead_to(&self, routine: &Routine) -> bool {
        let signature = routine.arguments.iter().map(|argument| argument.type_id);
        let tables = routine.triggers.iter().map(|trigger| trigger.relation);
        // Code that does not name its tables can still name their columns.
        let hides_tables = routine.words.contains("execute") || !routine.is_sql();
        !routine.words.is_disjoint(&self.relations)
            || !routine.words.is_disjoint(&self.sequences)
            || hides_tables && !routine.words.is_disjoint(&self.columns)
            || (signature.chain(tables).chain([routine.result])).any(|id| self.ids.contains(&id))
    }

    /// What takes the place of the typed analysis where there is none.
    fn suspect(&self, subject: &Subject) -> Usage {
        let mut usage = Usage::default();
        for (place, routine) in subject.routines.iter().enumerate() {
            let keeps_types = self.lead_to(routine);
            if keeps_types || !routine.words.is_disjoint(&self.columns) {
                let reading = Reading {
                    unread: [routine.body.clone()].into(),
                    keeps_types,
                    ..Reading::default()
                };
                usage.readings.insert(place, reading);
            }
        }
        let computing = subject
            .definitions
            .iter()
            .filter(|it| self.computes(it, subject.holders));
        usage.unread = computing.map(|it| it.object.clone()).collect();
        usage
    }

    /// Whether a definition casts, or gives to a function or to arithmetic, what may be a key. Columns
    /// are told apart only by their numbers and types.
    fn computes(&self, definition: &Definition, holders: &HashMap<Place, usize>) -> bool {
        let tree = NodeTree::parse(&definition.tree);
        let named = tree
            .nodes()
            .filter_map(|it| it.value("relid")?.parse().ok());
        let own = (!definition.is_view).then_some(definition.relation);
        let relations: HashSet<u32> = named.chain(own).collect();
        let is_other_view = |id: &u32| *id != definition.relation && self.views.contains(id);
        let may_be_key = |column: &Node| {
            let number = column.value("varattno").and_then(|it| it.parse().ok());
            let holds = |id: &u32| number.is_some_and(|it| holders.contains_key(&(*id, it)));
            matches!(column.value("vartype"), Some("20" | "21" | "23"))
                && relations.iter().any(|id| holds(id) || is_other_view(id))
        };
        let is_computed = |column: Node| {
            let mut above = std::iter::successors(column.parent(), |node| node.parent());
            let user = above.find(|node| !node.is_implicit_cast());
            user.is_some_and(|user| match user.tag() {
                "FUNCEXPR" | "COERCEVIAIO" | "COERCETODOMAIN" => true,
                tag => tag == "OPEXPR" && user.value("opresulttype") != Some("16"),
            })
        };
        tree.nodes().filter(may_be_key).any(is_computed)
    }

    fn report_breaks(&self, routine: &Routine, reading: &Reading, findings: &mut Findings) {
        let mut problems = Vec::new();
        if !reading.breaks.is_empty() {
            let complaints = reading.breaks.join("; ");
            problems.push(format!(
                "It fails on old IDs too: {complaints}. Change that to bigint."
            ));
        }
        let asks_for_sequence = |call: &[Token]| {
            let table = call[2].string().unwrap_or_default();
            let table = longest_word(table.rsplit('.').next().unwrap_or_default());
            call[0].is("pg_get_serial_sequence") && self.key_tables.contains(&table)
        };
        if reading.relations.iter().any(|id| self.retired.contains(id))
            || routine.words.contains("pg_get_serial_sequence")
                && tokens::split(&routine.body)
                    .windows(3)
                    .any(asks_for_sequence)
        {
            problems.push(USES_SEQUENCE.into());
        }
        let tables: BTreeSet<&str> = routine.triggers.iter().map(|it| &*it.table).collect();
        if !problems.is_empty() && !tables.is_empty() {
            let tables = Vec::from_iter(tables).join(", ");
            problems.push(format!("It is a trigger, so writes to {tables} can fail."));
        }
        for words in problems {
            findings.add(Verdict::Commit, &routine.description, words);
        }
    }

    fn report_doubts(&self, routine: &Routine, reading: &Reading, findings: &mut Findings) {
        let unread = reading.unread.iter().flat_map(|it| routine.words_of(it));
        let unread: BTreeSet<String> = unread.collect();
        let is_trigger = (routine.triggers.iter()).any(|it| self.ids.contains(&it.relation));
        let is_row = |word: &&String| is_trigger && ["new", "old"].contains(&word.as_str());
        let named = (unread.iter().find(|word| self.relations.contains(*word)))
            .or_else(|| unread.iter().find(|word| self.columns.contains(*word)))
            .or_else(|| unread.iter().find(is_row));
        if let Some(name) = named {
            let verdict = if self.widens {
                Verdict::Unread
            } else {
                Verdict::Guess
            };
            let words = format!(
                "It names {name} in code that was not analyzed. Check that it takes a bigint key of 19 digits."
            );
            findings.add(verdict, &routine.description, words);
        }
        let words = &routine.words;
        let asks = words.contains("lastval") || unread.contains("pg_get_serial_sequence");
        // A constant that was parsed has shown which sequence it means.
        let is_named = !words.is_disjoint(&self.sequences)
            && (reading.relations.is_empty()
                || unread.iter().any(|it| self.sequences.contains(it)));
        if is_named || asks && !words.is_disjoint(&self.key_tables) {
            let words = "It seems to use the old sequence. Use INSERT ... RETURNING or snowflake_currval().";
            findings.add(Verdict::Unread, &routine.description, words);
        }
    }
}

/// One sentence for the places in an object that are too small, and one for those that may be.
fn report_hazards(hazards: &[Hazard], keys: &[Key], findings: &mut Findings) {
    let mut objects: BTreeMap<(&str, bool), BTreeMap<&str, &Key>> = BTreeMap::new();
    for hazard in hazards {
        let places = objects.entry((&hazard.object, hazard.is_certain));
        let place = places.or_default().entry(&hazard.place);
        place.or_insert(&keys[hazard.key]);
    }
    for ((object, is_certain), places) in objects {
        let name = |(place, key): (&str, &Key)| format!("{place} ({}.{})", key.table, key.column);
        let places = Vec::from_iter(places.into_iter().map(name)).join(", ");
        let (verdict, words) = match is_certain {
            true => (
                Verdict::LargeId,
                format!(
                    "A key of 19 digits does not fit {places}. Use bigint, or text with no limit."
                ),
            ),
            false => (
                Verdict::Guess,
                format!("A key may reach {places}. Check that 19 digits pass there whole."),
            ),
        };
        findings.add(verdict, object, words);
    }
}

/// PL/pgSQL plans for the types that a row's fields had when the connection first ran the function.
fn refresh(routine: &Routine, findings: &mut Findings) -> Option<Step> {
    let Some(statement) = &routine.refresh else {
        let words = "It may fail in connections that have run it, until they reconnect or its owner alters it.";
        findings.add(Verdict::Unread, &routine.description, words);
        return None;
    };
    let note = "Changes nothing, but makes open connections compile it again.";
    Some(Step::alter(&routine.description, statement).with_note(note))
}
