//! Why a conversion is refused, or fails.

use snowid_core::error::Report;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error that PostgreSQL raised.
#[derive(Clone, Debug, Default)]
pub struct Failure {
    pub sqlstate: String,
    pub message: String,
    pub detail: String,
    pub hint: String,
}

impl Failure {
    /// Whether a wait for a lock timed out or deadlocked.
    pub fn is_about_locks(&self) -> bool {
        ["55P03", "40P01"].contains(&self.sqlstate.as_str())
    }
}

/// Declares each refusal with its facts, SQLSTATE, message, detail and hint.
macro_rules! refusals {
    ($($name:ident { $($fact:ident),* } $sqlstate:literal, $message:literal, $detail:literal, $hint:literal;)*) => {
        /// Every name in a refusal is already quoted, or described by the server.
        #[derive(Clone, Debug)]
        pub enum Error {
            /// The server raised an error, or could not be reached. All the others are refusals.
            Failed(Failure),
            /// A refusal that is already in words.
            Refused(Report),
            $(#[doc = $message] $name { $($fact: String),* }),*
        }

        impl Error {
            /// Of several obstacles that one query finds, the first in this order comes first.
            pub(crate) const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// The refusal that a query names, with the facts that it gives.
            pub(crate) fn named(name: &str, facts: impl IntoIterator<Item = String>) -> Self {
                let mut facts = facts.into_iter();
                match name {
                    $(stringify!($name) => Self::$name { $($fact: facts.next().unwrap_or_default()),* },)*
                    _ => unreachable!("the query names a known refusal"),
                }
            }

            /// The words of a refusal, or else the server's own error.
            pub fn into_report(self) -> Result<Report, Failure> {
                match self {
                    Self::Failed(failure) => Err(failure),
                    Self::Refused(report) => Ok(report),
                    $(Self::$name { $($fact),* } => Ok(Report::new(
                        $sqlstate, format!($message), format!($detail), format!($hint),
                    )),)*
                }
            }
        }
    };
}

impl From<Report> for Error {
    fn from(report: Report) -> Self {
        Self::Refused(report)
    }
}

refusals! {
    // The call.
    NullArgument { name } "22004", "argument \"{name}\" cannot be null",
        "A null has no meaning there.",
        "Name each table and column, and give a value for each option.";
    NoAttempts {} "22023", "attempts must be at least 1",
        "It is the number of times that the conversion tries to get its locks.",
        "Give 1 for a single try, or leave the argument out.";
    UnknownGenerator { name } "22023", "unknown generator \"{name}\"",
        "The argument names the function that becomes the keys' default.",
        "Give 'snowflake_nextval' or 'snowflake_id', or leave the argument out.";
    NotUpdated {} "55000", "cannot convert online before snowid is updated",
        "The extension's SQL objects are older than its library.",
        "Run ALTER EXTENSION snowid UPDATE first.";
    NoEdition {} "42883", "snowid is not installed in this database",
        "A converted key takes its IDs from snowflake_nextval(), which does not exist here.",
        "Run snowid install or CREATE EXTENSION snowid first. Widening alone needs neither.";
    Isolation {} "25001", "cannot convert in a repeatable read or serializable transaction",
        "Its snapshot would hide rows and objects that were committed while the conversion waited for its locks.",
        "Start the transaction with BEGIN ISOLATION LEVEL READ COMMITTED.";
    ReadOnly {} "25006", "cannot convert in a read-only transaction",
        "The transaction is read-only, or the server is a standby.",
        "Convert on the primary, in a transaction that may write. A dry run works here.";
    Busy { relation, attempts } "55P03", "could not lock {relation}",
        "Other transactions kept their locks for too long in each of {attempts} attempts.",
        "Find the long transactions in pg_stat_activity and let them end, or raise attempts.";
    InTransaction {} "25001", "cannot convert online inside a transaction block",
        "Each step runs many short transactions of its own.",
        "Send the plan's statements one at a time, with no BEGIN around them.";
    UnknownPhase { name } "22023", "unknown phase \"{name}\"",
        "The phases are copy, swap, validate and undo.",
        "Run the statements as snowflake_online_plan returns them.";
    BadTime { name } "22023", "{name} must be between 1 ms and 1 minute",
        "It is a time for which the application may have to wait.",
        "Give an interval such as '50 ms', or leave the argument out.";
    BadLag {} "22023", "max_lag cannot be negative",
        "It is the number of bytes of WAL that a standby may be behind.",
        "Give a number of bytes, or NULL for no limit.";

    // The keys.
    NoKey { table } "42809", "cannot find the key of {table}",
        "It has neither an integer primary key of its own nor just one column that takes a sequence.",
        "Leave it out, or name its column to snowflake_convert.";
    NotATable { relation } "42809", "cannot convert {relation}",
        "It is not a user's table.",
        "Name the ordinary or partitioned table that holds the key.";
    NotOwner { object, owner } "42501", "must be owner of {object}",
        "The conversion has to change it, and it belongs to role {owner}.",
        "Convert as a role that is a member of every owner concerned, or as a superuser.";
    MayNotSetRole { object, owner } "42501", "cannot rebuild {object}",
        "It has to be given back to role {owner}, which takes the right to SET ROLE to that role.",
        "Convert as {owner}, or have that role granted to you WITH SET TRUE.";
    NoSuchColumn { table, name } "42703", "{table} has no column {name}",
        "The second argument names the key column.",
        "Give the name as a string, spelt as the table stores it.";
    MisspeltColumn { table, near_name } "42703", "{table} has no column of that name",
        "Letter case, spaces and double quotes count as part of the name.",
        "Write {near_name}.";
    NotAnInteger { key, type_name } "42804", "cannot convert {key}",
        "Its type is {type_name}, which is not an integer type.",
        "Name a column of type smallint, integer or bigint, or of a domain over one.";
    GeneratedKey { key } "42809", "cannot convert {key}",
        "It is a generated column, which cannot have a default.",
        "Make it an ordinary column with ALTER TABLE ... DROP EXPRESSION first.";
    InheritedKey { key, parent } "42809", "cannot convert {key}",
        "It is inherited from table {parent}.",
        "Convert {parent}: its partitions and children follow.";
    KeyIsReference { key, target } "42809", "cannot convert {key}",
        "It refers to {target}, so it cannot have IDs of its own.",
        "Leave it out, and convert only the key that it refers to: this column is widened with that one.";

    // What holds them, and what rests on that.
    OthersTemporary { object } "55006", "could not change {object}",
        "It is a temporary object of another connection.",
        "Try again when that connection has dropped it or ended.";
    PartitionKey { column } "0A000", "cannot widen {column}",
        "It is part of the partition key, whose type PostgreSQL cannot change.",
        "Convert online, which copies the rows to a new partitioned table in which the column is bigint.";
    TypedTable { column, type_name } "0A000", "cannot widen {column}",
        "The table takes its columns from type {type_name}.",
        "Detach it from the type with ALTER TABLE ... NOT OF first.";
    ManagedByCitus { table, column, change } "0A000", "cannot convert column {column} of {table}, which Citus manages",
        "Citus does not let a statement {change} in such a table.",
        "Make it a local table with undistribute_table(), convert it, and then distribute it again.";
    IdentityUnderCitus { table, column } "0A000", "cannot convert column {column} of {table}, which Citus manages",
        "Citus does not let a statement drop an identity in such a table.",
        "Drop the identity on each node by itself, as the manual's page on Citus shows, and then convert the column.";
    TwoParents { column } "0A000", "cannot widen {column}",
        "It is inherited from unrelated parents, which PostgreSQL cannot change together.",
        "Detach all but one with ALTER TABLE ... NO INHERIT first.";
    GeneratedColumn { generated, column } "0A000", "cannot widen {column}",
        "Generated {generated} is computed from it.",
        "Drop the generated column, convert, and add it again with a type that holds the new IDs.";
    RowTypeInUse { object, table } "0A000", "cannot widen {table}",
        "Its row type is used by {object}.",
        "Change such a column to another type, such as jsonb. Drop a check or an index, convert, and create it again.";
    ExtensionMember { object, extension } "0A000", "cannot rebuild {object}",
        "It depends on a column to widen, and belongs to extension {extension}.",
        "Release it with ALTER EXTENSION ... DROP, convert, and add it again.";
    Unsupported { object, need } "0A000", "cannot rebuild {object}",
        "It depends on {need}, which has to be dropped and created again.",
        "Remove that dependency, convert, and restore it.";
    HiddenCast { object } "0A000", "cannot rebuild {object}",
        "PostgreSQL has stored it with an implicit cast to a narrow integer type, which would fail on new IDs.",
        "Drop it, convert, and create it again from its source.";
    Cycle { object } "0A000", "cannot rebuild {object}",
        "It rests on views or functions that depend on each other in a circle.",
        "Break the circle with CREATE OR REPLACE, convert, and restore it.";
    NotUtf8 { object } "22021", "cannot rebuild {object}",
        "The database's encoding is SQL_ASCII, and the object's name, definition or comment holds bytes that are not UTF-8.",
        "Create it again with text that is ASCII or UTF-8, then convert.";
    DisabledForeignKey { constraint, table } "55000", "cannot rebuild {constraint}",
        "Its triggers on {table} are disabled, and a new foreign key's are not.",
        "Run ALTER TABLE {table} ENABLE TRIGGER ALL, or drop the foreign key.";
    MissingPrivilege { object, grant } "42501", "permission denied to change {object}",
        "The change needs a privilege that is missing.",
        "Have this run first: {grant};";
    OtherGrantor { object, grantor } "42501", "cannot rebuild {object}",
        "Role {grantor} has granted privileges on it, which only it can grant again.",
        "Convert as a role that may SET ROLE to {grantor} or as a superuser, or revoke those grants.";
    DomainNameTaken { domain, twin } "42710", "cannot widen {domain}",
        "Its bigint twin would be {twin}, and a different type has that name.",
        "Rename {twin} first.";
    SharedIdentity { sequence, users } "2BP01", "cannot drop {sequence}",
        "It goes with the key's identity, but is also used by {users}.",
        "Give that a sequence of its own first.";
    OnlineUnfinished { table } "55000", "{table} is part of an unfinished online conversion",
        "It has a copy, and a trigger that logs its changes.",
        "Finish that conversion, or take it back with snowflake_online_plan and undo => true.";
    LeftoverTwins { table, cure } "55000", "{table} has twin columns from snowid 0.2.0",
        "They are left from an online conversion that did not finish, and only repeat the columns beside them.",
        "Remove them first: {cure};";

    // Converting online.
    CannotCopy { table, reason } "0A000", "cannot convert {table} online",
        "{reason}.",
        "Use the blocking conversion, snowflake_convert, for this key.";
    PublishesNewTables { publication } "55000", "cannot convert online under {publication}",
        "It would publish the copies and their logs, which subscribers do not have, and that would halt them.",
        "Move the subscribers to a publication that names its tables, and drop this one until the swap. Or use the blocking conversion.";
    PopulatedView { view } "55000", "cannot convert online under materialized view {view}",
        "It has to be created again at the swap, and filling it would keep everyone waiting.",
        "Run REFRESH MATERIALIZED VIEW {view} WITH NO DATA, convert, and refresh it again. Or use the blocking conversion.";
    InvalidIndex { index } "55000", "cannot copy index {index}",
        "It is not valid: its build has failed, or is still going on.",
        "Let the build finish, or drop or reindex it.";
    NotValid { constraint } "55000", "cannot copy rows under {constraint}",
        "It is NOT VALID, and a copy holds every row to it.",
        "Validate or drop it first, or use the blocking conversion.";
    StaleGenerated { table } "55000", "cannot copy table {table} without changing it",
        "A stored generated column holds values that its expression no longer gives, and a copy computes them again.",
        "Update those rows, so that they hold the present values. Or use the blocking conversion, which keeps the old ones.";
    HiddenRows { table, complaint } "42501", "cannot read every row of table {table}",
        "It is read as its owner, and PostgreSQL said: {complaint}.",
        "Let the owner select from it, and lift FORCE ROW LEVEL SECURITY for the conversion or convert as a role with BYPASSRLS.";
    OtherOwner { object, owner } "42501", "cannot work online on {object} of role {owner}",
        "A deferred trigger of that role's could run with your rights when the command commits.",
        "Log in as {owner}, or pass --role if you trust that role's code. Or use the blocking conversion.";
    HiddenStandbys { role } "42501", "permission denied to see how far the standbys have come",
        "The copy waits while a standby is more than max_lag behind.",
        "Have GRANT pg_read_all_stats TO {role} run first, or pass max_lag => NULL.";
    Changed { table } "55000", "could not convert online, because {table} keeps changing",
        "Its copy starts again after a change to its columns, a TRUNCATE or rewrite, or a change to the conversion's trigger.",
        "Stop what changes it, or another conversion that concerns it, and run the plan again.";
    NotSwapped {} "55000", "cannot validate before the swap",
        "The key is not converted yet.",
        "Run the plan's statements in their order.";

    // New IDs.
    CheckRefusesIds { check, id } "23514", "{check} would refuse new IDs",
        "It does not allow {id}.",
        "Drop or loosen the constraint first.";
    NoPartition { table, id } "23514", "{table} would refuse new IDs",
        "It is partitioned by the key, and no partition takes {id}.",
        "Add a partition that reaches to MAXVALUE, or a default one, first.";
    Unreadable { key, complaint } "55000", "could not read {key}",
        "Its greatest value is looked up as the table's owner, and PostgreSQL said: {complaint}.",
        "Make sure that the owner can select from the table under your search_path.";
    NeedsInteger { object, complaint } "42804", "{object} does not work with a bigint key",
        "It would fail with: {complaint}.",
        "Change it, or the function that it calls, to accept bigint first.";
    ValuesInReach { key, greatest, first_id } "22003", "{key} holds values that new IDs could reach",
        "Its greatest value is {greatest}, and new IDs start at {first_id}.",
        "Renumber those rows, or choose a snowid.layout whose IDs are greater. If the value is only a little \
         ahead, run SELECT snowflake_advance({greatest}).";
}
