//! The tables to copy, and how far each has come.

use std::collections::{BTreeSet, HashMap};

use super::job::Job;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::row::{FromRow, Row};
use crate::server::{LockMode, Probe, Server};
use crate::survey::{Address, Obstacles, Scope};
use crate::text::{array, literal, texts};

/// The first half of the advisory lock that keeps two conversions from working on one table at once.
const TURNS: i32 = i32::from_be_bytes(*b"snow");

row! {
    pub struct Table {
        pub id: u32,
        /// Qualified, with no schema, and the schema, each quoted.
        pub name: String,
        pub bare_name: String,
        pub schema: String,
        pub owner: u32,
        pub owner_name: String,
        /// Whether it holds rows itself, and whether it is no partition.
        pub is_leaf: bool,
        pub is_root: bool,
        pub is_unlogged: bool,
        /// The statements that create its copy, and attach that to its parent's.
        pub creation: String,
        /// A digest of all that the copy is made from.
        pub shape: String,
        /// The columns that can be written: by name, of a stored row `c`, and of a logged row `net.r`.
        pub columns: String,
        pub stored: String,
        pub logged: String,
        /// A condition on the two that an index of the copy can use, and that equal rows meet.
        pub lookup: String,
        /// What to index for that, if the table has no key.
        lookup_expression: Option<String>,
        /// A condition for rows whose generated columns do not hold what their expressions give.
        staleness: Option<String>,
        /// A `NOT VALID` check of a domain that it uses.
        unchecked: Option<String>,
        ..
        pub version: Version,
        pub indexes: Vec<Index>,
    }
}

row! {
    #[derive(Clone, Default, PartialEq)]
    pub struct Version {
        table: u32,
        /// Changes with the table's definition. It is quick to read, but many changes are harmless.
        definition: String,
        /// Changes when rows may have changed, or moved, with no entry in the log.
        pub epoch: String,
    }
}

row! {
    pub struct Index {
        table: u32,
        /// Its constraint if it has one, or itself. The index that is only for lookups has none.
        pub address: Option<Address>,
        pub description: String,
        /// The name of the copy's, and the statement that builds that.
        pub name: String,
        pub build: String,
        /// The statements that give that the original's place, once the tables are swapped.
        pub adoption: String,
    }
}

row! {
    /// The one row of a table's state.
    pub struct State {
        /// That of the table's [`Version`] when its copy was begun.
        pub epoch: String,
        /// The first page that is not copied yet, until all are.
        pub next_page: Option<u64>,
        /// The [`Unseen`] of the last replay. No other transaction has an entry in the log.
        floor: u64,
        running: String,
        /// The last transaction in which the conversion wrote the copy.
        pub last_write: u64,
    }
}

impl State {
    pub fn unseen(&self) -> Unseen {
        Unseen {
            floor: self.floor,
            running: self.running.clone(),
        }
    }
}

row! {
    /// The transactions that had not ended in some snapshot. A search for only their entries passes over
    /// the dead ones of all others, which pile up in the log during a long transaction.
    pub struct Unseen {
        /// All from this one on, and an array of the earlier ones.
        floor: u64,
        running: String,
    }
}

impl Unseen {
    /// A query for those of its own snapshot, which does not list the transaction that took it.
    pub const NOW: &str = "SELECT pg_snapshot_xmax(seen), \
        ARRAY(SELECT pg_snapshot_xip(seen) UNION ALL SELECT own WHERE own < pg_snapshot_xmax(seen)) \
        FROM pg_current_snapshot() AS seen, pg_current_xact_id_if_assigned() AS own";

    /// Each of their entries `l` meets exactly one of these.
    pub fn conditions(&self) -> [String; 2] {
        [
            format!("l.xact >= '{}'", self.floor),
            format!("l.xact = ANY ({})", literal(&self.running)),
        ]
    }
}

/// What an online conversion concerns. That there is one means that nothing refuses it.
pub struct Work {
    pub scope: Scope,
    /// Parents come first.
    pub tables: Vec<Table>,
}

impl Work {
    /// Keeps no lock.
    pub fn survey(server: &dyn Server, call: &Call) -> Result<Self> {
        let (scope, mut obstacles) = Scope::inspect(server, call)?;
        let tables = server.rehearse(|| Table::find(server, call, &scope, &mut obstacles))?;
        obstacles.refuse_all()?;
        Ok(Self { scope, tables })
    }

    pub fn leaves(&self) -> impl Iterator<Item = &Table> + Clone {
        self.tables.iter().filter(|table| table.is_leaf)
    }
}

impl Table {
    fn find(
        server: &dyn Server,
        call: &Call,
        scope: &Scope,
        obstacles: &mut Obstacles,
    ) -> Result<Vec<Self>> {
        let ids: BTreeSet<u32> = scope.columns.relations().collect();
        let (copied, resting) = (array(&ids), array(scope.dependents.relations()));
        obstacles.ask(server, include_str!("obstacles.sql"), &[&copied, &resting])?;
        // The versions come first, so that no change can hide between the queries.
        let versions = Version::read(server, ids.iter().copied())?;
        let mut versions: HashMap<u32, Version> =
            versions.into_iter().map(|it| (it.table, it)).collect();
        let [relations, numbers] = scope.columns.narrow_arrays();
        let types = texts(
            scope
                .columns
                .narrow()
                .map(|column| scope.domains.wide_type(column)),
        );
        let mut tables: Vec<Self> =
            server.rows(include_str!("tables.sql"), &[&relations, &numbers, &types])?;
        let leaves = array(tables.iter().filter(|it| it.is_leaf).map(|it| it.id));
        let mut indexes: HashMap<u32, Vec<Index>> = HashMap::new();
        for mut index in server.rows::<Index>(include_str!("indexes.sql"), &[&leaves])? {
            index.build = scope
                .dependents
                .uncast(index.address.expect("the query gives one"), &index.build);
            indexes.entry(index.table).or_default().push(index);
        }
        for table in &mut tables {
            table.version = versions.remove(&table.id).unwrap_or_default();
            table.indexes = indexes.remove(&table.id).unwrap_or_default();
            table.indexes.extend(table.lookup_index());
            if let Some(constraint) = table.unchecked.clone() {
                obstacles.add(Error::NotValid { constraint });
            }
        }
        let relations = array(scope.relations());
        find_other_owners(server, &relations, obstacles)?;
        find_hidden_rows(server, call, &relations, &copied, obstacles)?;
        Ok(tables)
    }

    /// The name of one of the things that a conversion adds for it: its `copy`, `log` or `state`, or
    /// the functions `log` and `apply`. None needs quotes.
    pub fn bare_part(&self, part: &str) -> String {
        format!("snowid_{}_{part}", self.id)
    }

    pub fn part(&self, part: &str) -> String {
        format!("{}.{}", self.schema, self.bare_part(part))
    }

    pub fn description(&self) -> String {
        format!("table {}", self.name)
    }

    pub fn changed(&self) -> Error {
        Error::Changed {
            table: self.description(),
        }
    }

    fn lookup_index(&self) -> Option<Index> {
        let (expression, name) = (
            self.lookup_expression.as_ref().filter(|_| self.is_leaf)?,
            self.bare_part("lookup"),
        );
        Some(Index {
            table: self.id,
            address: None,
            description: format!("an index to find the rows of {}", self.name),
            build: format!(
                "CREATE INDEX {name} ON {} ({expression})",
                self.part("copy")
            ),
            adoption: format!("DROP INDEX {}.{name}", self.schema),
            name,
        })
    }

    /// The OIDs of these of the tables that were added for it.
    pub fn part_ids(server: &dyn Server, tables: &[&Self], parts: &[&str]) -> Result<Vec<u32>> {
        let names = tables
            .iter()
            .flat_map(|table| parts.iter().map(|part| table.part(part)));
        let sql = "SELECT id::oid FROM unnest($1::text[]) AS name, to_regclass(name) AS id WHERE id IS NOT NULL";
        server.column(sql, &[&texts(names)])
    }

    /// Fails unless the table is as it was surveyed.
    pub fn require_unchanged(&self, server: &dyn Server) -> Result<()> {
        match Version::read(server, [self.id])?.pop() {
            Some(version) if version == self.version => Ok(()),
            _ => Err(self.changed()),
        }
    }

    /// Makes this transaction the one that works on the table, and keeps the table as it was surveyed.
    pub fn enter(&self, server: &dyn Server) -> Result<State> {
        let turn = format!(
            "SELECT pg_advisory_xact_lock({TURNS}, {})",
            self.id.cast_signed()
        );
        server.query(&turn, &[])?;
        server.lock(&[self.id], LockMode::AccessShare, None, &mut 0)?;
        self.require_unchanged(server)?;
        let row = server.query_as(self.owner, &self.state_query(), &[])?.pop();
        row.map(State::from_row).ok_or_else(|| self.changed())
    }

    fn state_query(&self) -> String {
        if !self.is_leaf {
            return "SELECT WHERE false".into();
        }
        format!(
            "SELECT epoch, next_page, floor, running, last_write FROM ONLY {}",
            self.part("state")
        )
    }

    /// The state of each table, if it has one.
    pub fn states(job: &Job, tables: &[&Self]) -> Result<Vec<Option<State>>> {
        Ok(
            Self::ask(job.server, &job.call, tables, |table| table.state_query())?
                .map(|row| row.map(State::from_row))
                .collect(),
        )
    }

    /// The first row of a query for each table, as its owner, unless it has none or fails.
    pub fn ask(
        server: &dyn Server,
        call: &Call,
        tables: &[&Self],
        sql: impl Fn(&Self) -> String,
    ) -> Result<impl Iterator<Item = Option<Row>>> {
        let probes: Vec<Probe> = tables
            .iter()
            .map(|it| Probe {
                owner: it.owner,
                sql: sql(it),
            })
            .collect();
        Ok(server
            .probe(&call.search_path, &probes)?
            .into_iter()
            .map(|rows| rows.ok()?.pop()))
    }

    /// A copy computes its generated columns again, which must change no value. `limit` is the number of
    /// rows to look at in each table, or `ALL`.
    pub fn require_fresh_columns<'a>(
        server: &dyn Server,
        call: &Call,
        tables: impl Iterator<Item = &'a Self>,
        limit: &str,
    ) -> Result<()> {
        let tables: Vec<&Self> = tables
            .filter(|it| it.is_leaf && it.staleness.is_some())
            .collect();
        let sql = |it: &Self| {
            let (name, staleness) = (&it.name, it.staleness.as_deref().unwrap_or_default());
            format!(
                "SELECT NOT EXISTS (SELECT FROM (SELECT *, tableoid FROM ONLY {name} LIMIT {limit}) AS c WHERE {staleness})"
            )
        };
        let mut obstacles = Obstacles::default();
        for (table, answer) in tables.iter().zip(Self::ask(server, call, &tables, sql)?) {
            if answer.map(<(bool,)>::from_row) != Some((true,)) {
                obstacles.add(Error::StaleGenerated {
                    table: table.name.clone(),
                });
            }
        }
        obstacles.refuse_all()
    }
}

impl Version {
    pub fn read(server: &dyn Server, tables: impl IntoIterator<Item = u32>) -> Result<Vec<Self>> {
        server.rows(include_str!("versions.sql"), &[&array(tables)])
    }
}

/// Copying and validating commit what the owners' code has done.
fn find_other_owners(
    server: &dyn Server,
    relations: &str,
    obstacles: &mut Obstacles,
) -> Result<()> {
    let sql = "SELECT relowner, 'table ' || oid::regclass, relowner::regrole FROM pg_class \
               WHERE oid IN (SELECT unnest($1::oid[])) AND relkind IN ('r', 'p') AND pg_has_role(relowner, 'USAGE') ORDER BY oid";
    for (id, object, owner) in server.rows::<(u32, String, String)>(sql, &[relations])? {
        if !server.can_query_as(id) {
            obstacles.add(Error::OtherOwner { object, owner });
        }
    }
    Ok(())
}

/// The copy has to read every row of the tables `copied`, and a validation those of the other `relations`.
fn find_hidden_rows(
    server: &dyn Server,
    call: &Call,
    relations: &str,
    copied: &str,
    obstacles: &mut Obstacles,
) -> Result<()> {
    let sql = "SELECT relowner, oid::regclass FROM pg_class \
               WHERE oid IN (SELECT unnest($1::oid[])) AND relkind IN ('r', 'p') AND pg_has_role(relowner, 'USAGE') \
                 AND (relforcerowsecurity OR oid = ANY ($2::oid[]) AND NOT has_table_privilege(relowner, oid, 'SELECT'))";
    let tables: Vec<(u32, String)> = server.rows(sql, &[relations, copied])?;
    let probe = |(owner, name): &(u32, String)| Probe {
        owner: *owner,
        sql: format!("SELECT * FROM ONLY {name} LIMIT 0"),
    };
    let answers = server.probe(
        &call.search_path,
        &tables.iter().map(probe).collect::<Vec<_>>(),
    )?;
    for ((_, table), answer) in tables.into_iter().zip(answers) {
        if let Err(failure) = answer {
            obstacles.add(Error::HiddenRows {
                table,
                complaint: failure.message,
            });
        }
    }
    Ok(())
}
