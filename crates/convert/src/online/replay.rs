//! The log of a table's changes, and how it gets into the copy.
//!
//! An entry is a whole row as text, with the sign +1 if it came and -1 if it went. So the trigger names
//! no column and outlasts any change to the table, the order of entries does not matter, and a table
//! needs no key.

use super::job::Job;
use super::tables::{State, Table, Unseen};
use crate::error::Result;
use crate::row::FromRow;
use crate::text::literal;

/// With these, equal rows have the same text in every session, and it reads back as the same row.
const ROW_TEXT: &[(&str, &str)] = &[
    ("datestyle", "iso"),
    ("intervalstyle", "postgres"),
    ("extra_float_digits", "3"),
    ("timezone", "UTC"),
    ("bytea_output", "hex"),
    ("lc_monetary", "C"),
];
/// The log has no statistics to go by, and may be mostly dead rows.
const REPLAYING: &[(&str, &str)] = &[
    ("array_nulls", "on"),
    ("xmloption", "content"),
    ("enable_seqscan", "off"),
    ("jit", "off"),
];

/// Sets the rest of the transaction up for writing a copy, whose indexes may run the user's functions.
pub fn use_settings(job: &Job, more: &[(&str, &str)]) -> Result<()> {
    job.server
        .set(
            &[
                &[("search_path", job.call.search_path.as_str())],
                ROW_TEXT,
                REPLAYING,
                more,
            ]
            .concat(),
        )
        .map(drop)
}

/// The statement that creates the function of the original's trigger. It does nothing for any other
/// table, such as one that was restored from a dump. The trigger's argument is the log's OID, which finds
/// the log even after its schema was renamed.
pub fn log_function(table: &Table) -> String {
    let (log, id) = (table.part("log"), table.id);
    let name = literal(&log);
    let body = format!(
        "BEGIN
           IF TG_RELID <> '{id}'::oid THEN RETURN NULL; END IF;
           IF to_regclass({name}) = TG_ARGV[0]::oid THEN
             IF TG_OP <> 'INSERT' THEN INSERT INTO {log} VALUES (-1, OLD.ctid, OLD::text); END IF;
             IF TG_OP <> 'DELETE' THEN INSERT INTO {log} VALUES (1, NEW.ctid, NEW::text); END IF;
           ELSE
             DECLARE
               entry constant text := format('INSERT INTO %s VALUES ($1, $2, $3)', TG_ARGV[0]::oid::regclass);
             BEGIN
               IF TG_OP <> 'INSERT' THEN EXECUTE entry USING -1, OLD.ctid, OLD::text; END IF;
               IF TG_OP <> 'DELETE' THEN EXECUTE entry USING 1, NEW.ctid, NEW::text; END IF;
             END;
           END IF;
           RETURN NULL;
         END"
    );
    function(&log, "= pg_catalog, pg_temp", ROW_TEXT, &body)
}

/// The same for the log's deferred trigger, with which a writer replays its own entries as it commits.
/// It keeps the caller's search path, for the functions in the copy's indexes.
///
/// Whatever goes wrong there leaves them in the log, for the conversion to find, and the write goes
/// through. The exception is a snapshot from before the conversion's last replay: the lock on the state
/// then raises a serialization failure, or a busy row would never get out of the log.
pub fn apply_function(table: &Table, log_id: u32) -> String {
    let ([log, state], failures) = (
        ["log", "state"].map(|part| table.part(part)),
        format!("snowid_online.failures_{}", table.id),
    );
    let name = literal(&log);
    let replay = statement(
        table,
        "l.xact = pg_current_xact_id() AND l.at >= since",
        true,
        "",
    );
    let body = format!(
        "DECLARE
           failures constant text := coalesce(current_setting('{failures}', true), '');
           since timestamptz;
           entries bigint;
           is_whole boolean;
         BEGIN
           IF TG_RELID <> '{log_id}'::oid OR length(failures) > 8 THEN RETURN NULL; END IF;
           IF (to_regclass({name}) = TG_RELID) IS NOT TRUE THEN RETURN NULL; END IF;
           IF NOT EXISTS (SELECT FROM {log} l WHERE l.ctid = NEW.ctid) THEN RETURN NULL; END IF;
           since := CASE WHEN failures = '' THEN NEW.at ELSE '-infinity' END;
           BEGIN
             {replay} INTO entries, is_whole;
             IF NOT is_whole THEN RAISE no_data_found; END IF;
             IF failures <> '' THEN PERFORM set_config('{failures}', '', true); END IF;
           EXCEPTION WHEN OTHERS THEN
             PERFORM set_config('{failures}', failures || 'x', true);
             PERFORM FROM {state} FOR SHARE;
           END;
           RETURN NULL;
         END"
    );
    let settings = [
        ROW_TEXT,
        REPLAYING,
        &[("plan_cache_mode", "force_generic_plan")],
    ]
    .concat();
    function(&table.part("apply"), "FROM CURRENT", &settings, &body)
}

fn function(name: &str, search_path: &str, settings: &[(&str, &str)], body: &str) -> String {
    let clauses: String = settings
        .iter()
        .map(|(name, value)| format!(" SET {name} = '{value}'"))
        .collect();
    format!(
        "CREATE OR REPLACE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER \
         SET search_path {search_path}{clauses} AS {}",
        literal(body),
    )
}

/// Moves the entries that meet `condition` from the log into the copy, all in one snapshot. It returns
/// their number, and whether every row that went was there to delete.
fn statement(table: &Table, condition: &str, is_indexed: bool, more: &str) -> String {
    let Table {
        columns,
        stored,
        logged,
        lookup,
        ..
    } = table;
    let [copy, log] = ["copy", "log"].map(|part| table.part(part));
    let is_equal = format!("{lookup} AND (ROW({stored})::text = ROW({logged})::text) IS TRUE");
    // Writers that each delete one of several equal rows must not pick the same.
    let deletion = match is_indexed {
        true => format!(
            "USING (SELECT equal.* FROM net, LATERAL (SELECT c.ctid AS place FROM {copy} c WHERE {is_equal} \
                                                      LIMIT -net.n FOR UPDATE OF c SKIP LOCKED) AS equal WHERE net.n < 0) AS doomed"
        ),
        false => format!(
            "USING (SELECT place FROM (SELECT c.ctid AS place, net.n, row_number() OVER (PARTITION BY net.content) AS rank \
                                       FROM net JOIN {copy} c ON {is_equal} WHERE net.n < 0) AS equal WHERE rank <= -n) AS doomed"
        ),
    };
    // The insert asks for the count so that the deletion comes first, and frees the unique values.
    format!(
        "WITH taken AS (DELETE FROM {log} l WHERE {condition} RETURNING l.sign, l.content), \
              net AS MATERIALIZED (SELECT content, content::{copy} AS r, sum(sign) AS n FROM taken GROUP BY content HAVING sum(sign) <> 0), \
              gone AS (DELETE FROM {copy} c {deletion} WHERE c.ctid = doomed.place RETURNING 1), {more} \
              come AS (INSERT INTO {copy} ({columns}) SELECT {logged} FROM net, generate_series(1::bigint, n) AS nth \
                       WHERE (SELECT count(*) FROM gone) >= 0) \
         SELECT (SELECT count(*) FROM taken), (SELECT count(*) FROM gone) = (SELECT coalesce(sum(-n), 0)::bigint FROM net WHERE n < 0)"
    )
}

/// Replays the whole log, and returns the number of its entries, or `None` if the copy had lost a row.
/// The state then says so, which makes the table start again.
///
/// The padding makes the next reader prune the state's old row once no snapshot here needs it. A standby
/// that sends no feedback has to end its older snapshots to replay that, and so before the swap.
pub fn replay(job: &Job, table: &Table, state: &State, is_indexed: bool) -> Result<Option<u64>> {
    let noted = format!(
        "noted AS (UPDATE {} SET (floor, running) = ({}), last_write = pg_current_xact_id(), \
                                 padding = repeat(' ', 900)),",
        table.part("state"),
        Unseen::NOW,
    );
    let sql = statement(
        table,
        &state.unseen().conditions().join(" OR "),
        is_indexed,
        &noted,
    );
    let scanning: &[_] = &[("enable_seqscan", "on"), ("enable_nestloop", "off")];
    use_settings(job, if is_indexed { &[] } else { scanning })?;
    let (entries, is_whole) =
        <(u64, bool)>::from_row(job.server.query_as(table.owner, &sql, &[])?.remove(0));
    if !is_whole {
        job.server.query_as(
            table.owner,
            &format!("DELETE FROM {}", table.part("state")),
            &[],
        )?;
    }
    Ok(is_whole.then_some(entries))
}

/// A query for the number of entries in the log, up to `limit`. It looks for those of `unseen`, or else of
/// the state's.
pub fn count(table: &Table, unseen: Option<&Unseen>, limit: u64) -> String {
    let [log, state] = ["log", "state"].map(|part| table.part(part));
    let stored = [
        format!("l.xact >= (SELECT floor FROM ONLY {state})"),
        format!("l.xact = ANY ((SELECT running FROM ONLY {state})::xid8[])"),
    ];
    let [later, running] = unseen.map_or(stored, Unseen::conditions).map(|condition| {
        format!("(SELECT FROM {log} l WHERE {condition} ORDER BY xact LIMIT {limit})")
    });
    format!("SELECT count(*) FROM ({later} UNION ALL {running} LIMIT {limit}) AS entry")
}
