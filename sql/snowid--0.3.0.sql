\echo Use "CREATE EXTENSION snowid" to load this file. \quit

-- Every object of snowid, in this order: the horizon, issuing, setting up, reading, time filters,
-- public IDs, watching a node, converting, the registry of leases, names that old dumps mention, and rights.
--
-- This script runs as a superuser for anyone who may create the extension, in a schema whose owner
-- may be hostile. That owner can rename the schema at any moment, and fill it with overloads. So:
-- - What runs with more rights than its caller names only pg_catalog and snowid_internal.
-- - A statement here that calls a function or operator qualifies it, or sets the path as below.

SET LOCAL search_path = pg_catalog, pg_temp;
DO $$
BEGIN
    -- A rename now waits for our commit. One that came earlier could have put decoys in our way.
    PERFORM FROM pg_namespace
    WHERE oid = (SELECT extnamespace FROM pg_extension WHERE extname = 'snowid') AND quote_ident(nspname) = '@extschema@'
    FOR SHARE;
    IF NOT FOUND THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'could not find the schema for snowid',
            DETAIL = 'The schema was renamed during this statement.',
            HINT = 'Try again.';
    END IF;
END
$$;
SET LOCAL search_path = @extschema@, pg_temp;

-- Rails makes every schema that it knows of before it enables an extension.
DROP SCHEMA IF EXISTS snowid_internal RESTRICT;
CREATE SCHEMA snowid_internal;
COMMENT ON SCHEMA snowid_internal IS 'the state of the extension snowid, out of the way of schema-wide statements';

-- The horizon

CREATE SEQUENCE snowflake_horizon AS bigint MINVALUE 0;
COMMENT ON SEQUENCE snowflake_horizon IS 'an upper bound on the IDs issued in this database, which travels with its rows';
SELECT pg_catalog.pg_extension_config_dump('snowflake_horizon', '');

-- Only the library sets these three. They go with a physical copy and through pg_upgrade, and are in no dump.
CREATE SEQUENCE snowid_internal.horizon AS bigint MINVALUE 0;
COMMENT ON SEQUENCE snowid_internal.horizon IS 'internal: the copy of snowflake_horizon that is believed once it is set';

CREATE SEQUENCE snowid_internal.catch_up AS bigint MINVALUE 0;
COMMENT ON SEQUENCE snowid_internal.catch_up IS 'internal: when the clock will have caught up with IDs that are ahead of it, in Unix microseconds';

CREATE SEQUENCE snowid_internal.stamp AS bigint MINVALUE 0;
COMMENT ON SEQUENCE snowid_internal.stamp IS 'internal: the data directory and the node number that last issued in this database';

-- Issuing IDs

-- STRICT, the argument's type and the cost each keep this from misuse: see src/planner/copy.rs.
CREATE FUNCTION snowflake_nextval_in_copy(internal) RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_nextval_wrapper' LANGUAGE C STABLE STRICT PARALLEL UNSAFE COST 100;
COMMENT ON FUNCTION snowflake_nextval_in_copy(internal) IS 'internal: snowflake_nextval() as COPY FROM calls it';

CREATE FUNCTION snowflake_nextval_support(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'snowflake_nextval_support_wrapper' LANGUAGE C STRICT;
COMMENT ON FUNCTION snowflake_nextval_support(internal) IS 'internal: lets COPY FROM insert in batches';

CREATE FUNCTION snowflake_nextval() RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_nextval_wrapper' LANGUAGE C VOLATILE PARALLEL UNSAFE SUPPORT snowflake_nextval_support;
COMMENT ON FUNCTION snowflake_nextval() IS 'a new ID';

-- Rails takes any default with "nextval" in it for a sequence.
CREATE FUNCTION snowflake_id() RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_nextval_wrapper' LANGUAGE C VOLATILE PARALLEL UNSAFE SUPPORT snowflake_nextval_support;
COMMENT ON FUNCTION snowflake_id() IS 'a new ID: snowflake_nextval() by a name that no tool takes for a sequence';

CREATE FUNCTION snowflake_nextval(shard_key bigint, shards bigint) RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_nextval_routed_wrapper' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION snowflake_nextval(bigint, bigint) IS 'a new ID for which id % shards = shard_key % shards';

CREATE FUNCTION snowflake_currval() RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_currval_wrapper' LANGUAGE C VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION snowflake_currval() IS 'the last ID that this connection issued';

CREATE FUNCTION snowflake_settled() RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_settled_wrapper' LANGUAGE C STABLE PARALLEL RESTRICTED;
COMMENT ON FUNCTION snowflake_settled() IS 'a bound below which every ID of this database is visible to this statement, or never will be';

CREATE FUNCTION snowflake_guard_outbox() RETURNS trigger
AS 'MODULE_PATHNAME', 'snowflake_guard_outbox_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowflake_guard_outbox() IS 'a trigger that refuses a row which a poller could miss; its argument is the polled column, or id';

CREATE FUNCTION snowflake_advance(id bigint) RETURNS void
AS 'MODULE_PATHNAME', 'snowflake_advance_wrapper' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION snowflake_advance(bigint) IS 'makes every later ID of this server greater than the given one';

CREATE FUNCTION snowflake_accept_clock() RETURNS void
AS 'MODULE_PATHNAME', 'snowflake_accept_clock_wrapper' LANGUAGE C VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION snowflake_accept_clock() IS 'follows a leap of the clock, and allows a floor that was too far ahead';

-- Setting a server up

CREATE FUNCTION snowflake_configure(
    node integer DEFAULT NULL, layout text DEFAULT NULL, take_over boolean DEFAULT false, on_copy text DEFAULT NULL) RETURNS void
AS 'MODULE_PATHNAME', 'snowflake_configure_wrapper' LANGUAGE C VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION snowflake_configure(integer, text, boolean, text) IS 'gives this server its node number and layout, or lets a copy take over its source''s number';

CREATE FUNCTION snowid_internal.bind_number() RETURNS void
AS 'MODULE_PATHNAME', 'snowflake_bind_number_wrapper' LANGUAGE C VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION snowid_internal.bind_number() IS 'internal: ties the configured node number, if there is one, to this data directory';

CREATE FUNCTION snowid_internal.present_number() RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_present_number_wrapper' LANGUAGE C VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION snowid_internal.present_number() IS 'internal: the node number that this connection would issue under';

-- Only an answer counts: a node that is down must not stop the others. Citus makes new connections
-- for this, as the current role.
CREATE FUNCTION snowid_internal.citus_node_with(number bigint) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET citus.node_connection_timeout = '1s' AS $$
BEGIN
    RETURN coalesce((
        SELECT min(node_name || ':' || node_port)
        FROM (SELECT array_agg(nodename) AS names, array_agg(nodeport) AS ports,
                     array_agg('SELECT snowid_internal.present_number()'::text) AS commands
              FROM pg_dist_node
              WHERE noderole = 'primary' AND isactive AND groupid <> (SELECT groupid FROM pg_dist_local_group)) AS others,
             master_run_on_worker(names, ports, commands, true)
        WHERE success AND result = number::text), '');
END
$$;
COMMENT ON FUNCTION snowid_internal.citus_node_with(bigint) IS 'internal: the address of another Citus node that has this node number, or nothing';

CREATE FUNCTION snowflake_advance_all() RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_advance_all_wrapper' LANGUAGE C VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION snowflake_advance_all() IS 'makes every later ID of this server greater than every Snowflake key in this database';

-- Each element is a table's OID times 65,536, plus the column's number.
CREATE FUNCTION snowid_internal.key_columns() RETURNS bigint[]
LANGUAGE SQL STABLE SET search_path = pg_catalog, pg_temp AS $$
    WITH users AS (
        SELECT d.classid, d.objid
        FROM pg_extension e
        JOIN pg_proc p ON p.pronamespace = e.extnamespace AND proname IN ('snowflake_nextval', 'snowflake_id')
        JOIN pg_depend d ON (d.refclassid, d.refobjid) = (p.tableoid, p.oid)
        WHERE extname = 'snowid'),
    defaults AS (
        SELECT adrelid AS attrelid, adnum AS attnum, pg_get_expr(adbin, 0) AS expression
        FROM pg_attrdef d JOIN users ON (classid, objid) = (d.tableoid, d.oid)
        UNION
        SELECT attrelid, attnum, pg_get_expr(typdefaultbin, 0)
        FROM pg_type t JOIN users ON (classid, objid) = (t.tableoid, t.oid) JOIN pg_attribute ON atttypid = t.oid
        WHERE NOT atthasdef),
    -- What another function makes of an ID, such as a hash, is no ID.
    columns AS (SELECT * FROM defaults WHERE expression ~ '^[(]?(("[^"]+"|[^(."]+)[.])?snowflake_(nextval|id)[(]')
    SELECT coalesce(array_agg(attrelid::bigint * 65536 + attnum), '{}')
    FROM columns JOIN pg_attribute USING (attrelid, attnum)
    JOIN pg_class c ON c.oid = attrelid JOIN pg_type t ON t.oid = atttypid
    -- A domain has the output function of its base type.
    WHERE relkind IN ('r', 'p') AND relpersistence <> 't' AND typoutput::oid IN ('int8out'::regproc, 'numeric_out'::regproc)
$$;
COMMENT ON FUNCTION snowid_internal.key_columns() IS 'internal: the columns whose default is a Snowflake ID';

-- The library calls this as the table's owner. Rows that a policy hides are an error, never a lower result.
CREATE FUNCTION snowid_internal.greatest_key(relation regclass, number smallint, at_most bigint) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    key constant name := (SELECT attname FROM pg_attribute WHERE (attrelid, attnum) = (relation, number));
    result bigint;
BEGIN
    EXECUTE format('SELECT max(%I) FROM %s WHERE %1$I <= $1', key, relation) INTO result USING at_most;
    RETURN coalesce(result, -1);
END
$$;
COMMENT ON FUNCTION snowid_internal.greatest_key(regclass, smallint, bigint) IS 'internal: the greatest value of a column up to a limit, or -1';

-- Reading IDs

CREATE FUNCTION snowflake_decode(
    id bigint,
    OUT created_at timestamptz, OUT node integer, OUT worker integer, OUT sequence integer
)
AS 'MODULE_PATHNAME', 'snowflake_decode_wrapper' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_decode(bigint) IS 'the fields of an ID, in the server''s layout';

CREATE FUNCTION snowflake_decode(
    id bigint, layout text,
    OUT created_at timestamptz, OUT node integer, OUT worker integer, OUT sequence integer
)
AS 'MODULE_PATHNAME', 'snowflake_decode_in_wrapper' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_decode(bigint, text) IS 'the fields of an ID, in the given layout';

CREATE FUNCTION snowid_internal.timestamp_support(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'snowflake_timestamp_support_wrapper' LANGUAGE C STRICT;
COMMENT ON FUNCTION snowid_internal.timestamp_support(internal) IS 'internal: lets a comparison of snowflake_timestamp use an index on the ID';

CREATE FUNCTION snowflake_timestamp(id bigint) RETURNS timestamptz
AS 'MODULE_PATHNAME', 'snowflake_timestamp_wrapper' LANGUAGE C STABLE STRICT PARALLEL SAFE
SUPPORT snowid_internal.timestamp_support;
COMMENT ON FUNCTION snowflake_timestamp(bigint) IS 'when an ID was made, in the server''s layout';

CREATE FUNCTION snowflake_timestamp(id bigint, layout text) RETURNS timestamptz
AS 'MODULE_PATHNAME', 'snowflake_timestamp_in_wrapper' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE
SUPPORT snowid_internal.timestamp_support;
COMMENT ON FUNCTION snowflake_timestamp(bigint, text) IS 'when an ID was made, in the given layout';

CREATE FUNCTION snowflake_node(id bigint) RETURNS integer
AS 'MODULE_PATHNAME', 'snowflake_node_wrapper' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_node(bigint) IS 'the node that made an ID, in the server''s layout';

CREATE FUNCTION snowflake_node(id bigint, layout text) RETURNS integer
AS 'MODULE_PATHNAME', 'snowflake_node_in_wrapper' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_node(bigint, text) IS 'the node that made an ID, in the given layout';

CREATE FUNCTION snowflake_encode(
    created_at timestamptz, node integer, worker integer, sequence integer
) RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_encode_wrapper' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_encode(timestamptz, integer, integer, integer) IS 'the ID with these fields, in the server''s layout';

CREATE FUNCTION snowflake_encode(
    created_at timestamptz, node integer, worker integer, sequence integer, layout text
) RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_encode_in_wrapper' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_encode(timestamptz, integer, integer, integer, text) IS 'the ID with these fields, in the given layout';

CREATE FUNCTION snowflake_min_id(t timestamptz) RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_min_id_wrapper' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_min_id(timestamptz) IS 'the least ID whose time is t or later, in the server''s layout';

CREATE FUNCTION snowflake_min_id(t timestamptz, layout text) RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_min_id_in_wrapper' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_min_id(timestamptz, text) IS 'the least ID whose time is t or later, in the given layout';

CREATE FUNCTION snowflake_during_first(period tstzrange) RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_during_first_wrapper' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_during_first(tstzrange) IS 'internal: the inclusive lower bound of snowflake_during, in the server''s layout';

CREATE FUNCTION snowflake_during_first(period tstzrange, layout text) RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_during_first_in_wrapper' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_during_first(tstzrange, text) IS 'internal: the inclusive lower bound of snowflake_during, in the given layout';

CREATE FUNCTION snowflake_during_last(period tstzrange) RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_during_last_wrapper' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_during_last(tstzrange) IS 'internal: the inclusive upper bound of snowflake_during, in the server''s layout';

CREATE FUNCTION snowflake_during_last(period tstzrange, layout text) RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_during_last_in_wrapper' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_during_last(tstzrange, text) IS 'internal: the inclusive upper bound of snowflake_during, in the given layout';

CREATE FUNCTION snowflake_during_support(request internal) RETURNS internal
AS 'MODULE_PATHNAME', 'snowflake_during_support_wrapper' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_during_support(internal) IS 'internal: lets the planner inline snowflake_during whatever its period costs';

-- The planner replaces a call by this body, which an index can serve. Not STRICT: NULL comes
-- from the comparisons, and from the last line for a serial key.
CREATE FUNCTION snowflake_during(id bigint, period tstzrange) RETURNS boolean
LANGUAGE SQL STABLE PARALLEL SAFE SUPPORT @extschema@.snowflake_during_support
RETURN id OPERATOR(pg_catalog.>=) @extschema@.snowflake_during_first(period)
   AND id OPERATOR(pg_catalog.<=) @extschema@.snowflake_during_last(period)
    OR id OPERATOR(pg_catalog.>=) 0::bigint
   AND id OPERATOR(pg_catalog.<) @extschema@.snowflake_during_first('(,)'::pg_catalog.tstzrange) AND NULL;
COMMENT ON FUNCTION snowflake_during(bigint, tstzrange) IS 'whether an ID was made within a period, in the server''s layout; can use an index on the ID';

CREATE FUNCTION snowflake_during(id bigint, period tstzrange, layout text) RETURNS boolean
LANGUAGE SQL IMMUTABLE PARALLEL SAFE SUPPORT @extschema@.snowflake_during_support
RETURN id OPERATOR(pg_catalog.>=) @extschema@.snowflake_during_first(period, layout)
   AND id OPERATOR(pg_catalog.<=) @extschema@.snowflake_during_last(period, layout);
COMMENT ON FUNCTION snowflake_during(bigint, tstzrange, text) IS 'whether an ID was made within a period, in the given layout; can use an index on the ID';

CREATE FUNCTION snowflake_to_base32(id bigint) RETURNS text
AS 'MODULE_PATHNAME', 'snowflake_to_base32_wrapper' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_to_base32(bigint) IS 'an ID as 13 digits of Crockford''s base 32';

CREATE FUNCTION snowflake_from_base32(digits text) RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_from_base32_wrapper' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_from_base32(text) IS 'the ID that 13 digits of Crockford''s base 32 spell';

CREATE FUNCTION snowflake_presets() RETURNS TABLE (
    name text, epoch timestamptz, tick_ms bigint,
    time_bits integer, node_bits integer, worker_bits integer, sequence_bits integer,
    ends_at timestamptz, definition text, description text
)
AS 'MODULE_PATHNAME', 'snowflake_presets_wrapper' LANGUAGE C STABLE PARALLEL SAFE ROWS 12;
COMMENT ON FUNCTION snowflake_presets() IS 'internal: use the view snowflake_layouts';

CREATE VIEW snowflake_layouts AS SELECT * FROM @extschema@.snowflake_presets();
COMMENT ON VIEW snowflake_layouts IS 'the layouts that have a name';

-- Time filters
--
-- The planner puts calls of these in the place of a comparison: see src/planner/filter.

CREATE FUNCTION snowid_internal.last_id(t timestamptz, inclusive boolean) RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_last_id_wrapper' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowid_internal.last_id(timestamptz, boolean) IS 'internal: the greatest ID up to a time, or -1, in the server''s layout';

CREATE FUNCTION snowid_internal.last_id(t timestamptz, inclusive boolean, layout text) RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_last_id_in_wrapper' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowid_internal.last_id(timestamptz, boolean, text) IS 'internal: the greatest ID up to a time, or -1, in the given layout';

CREATE FUNCTION snowid_internal.instant(date) RETURNS timestamptz
AS 'MODULE_PATHNAME', 'snowflake_date_instant_wrapper' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowid_internal.instant(date) IS 'internal: as the cast, but infinite where that is out of range';

CREATE FUNCTION snowid_internal.instant(timestamp) RETURNS timestamptz
AS 'MODULE_PATHNAME', 'snowflake_timestamp_instant_wrapper' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowid_internal.instant(timestamp) IS 'internal: as the cast, but infinite where that is out of range';

-- Public IDs

CREATE FUNCTION snowflake_mask(id bigint, secret text, prefix text DEFAULT '') RETURNS text
AS 'MODULE_PATHNAME', 'snowflake_mask_wrapper' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION snowflake_mask(bigint, text, text) IS 'an ID as text that shows nothing of it to those without the secret';

CREATE FUNCTION snowflake_unmask(public_id text, secret text, prefix text DEFAULT '') RETURNS bigint
AS 'MODULE_PATHNAME', 'snowflake_unmask_wrapper' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION snowflake_unmask(text, text, text) IS 'the ID that snowflake_mask made this text of';

-- Watching a node

CREATE FUNCTION snowflake_slots()
RETURNS TABLE (id bigint, worker integer, pid integer, creation_date timestamptz, last_update_date timestamptz)
AS 'MODULE_PATHNAME', 'snowflake_slots_wrapper' LANGUAGE C VOLATILE PARALLEL SAFE ROWS 100;
COMMENT ON FUNCTION snowflake_slots() IS 'internal: use the view snowflake_worker_id_t';

CREATE VIEW snowflake_worker_id_t AS
SELECT s.id, s.worker, s.pid, a.datname AS database, a.usename AS create_by, s.creation_date, s.last_update_date
FROM @extschema@.snowflake_slots() s
LEFT JOIN pg_catalog.pg_stat_activity a ON a.pid OPERATOR(pg_catalog.=) s.pid;
COMMENT ON VIEW snowflake_worker_id_t IS 'the worker slots that connections own; id is the ticket';

CREATE FUNCTION snowid_internal.status()
RETURNS TABLE (
    problem text, node integer, node_source text, layout text, pending_layout text, runs_out timestamptz,
    lead_seconds float8, leap_seconds float8, horizon timestamptz,
    lease_ceiling timestamptz, lease_seconds_left float8,
    slots integer, slots_in_use integer, waits bigint, clock_events bigint,
    horizon_writes bigint, horizon_write_seconds float8,
    pending_floor bigint, lease_problem text, seconds_since_renewal float8,
    settled_lag_seconds float8, settled_pid integer, settled_xid xid,
    shares_number boolean, registry_kind text)
AS 'MODULE_PATHNAME', 'snowflake_status_wrapper' LANGUAGE C VOLATILE PARALLEL RESTRICTED ROWS 1;
COMMENT ON FUNCTION snowid_internal.status() IS 'internal: use the view snowflake_status';

CREATE VIEW snowflake_status AS
SELECT problem IS NULL AS can_issue, problem, node, node_source, layout, pending_layout, runs_out,
       lead_seconds, leap_seconds, horizon, lease_ceiling, lease_seconds_left,
       slots, slots_in_use, waits, clock_events, horizon_writes, horizon_write_seconds,
       pending_floor, lease_problem, seconds_since_renewal, settled_lag_seconds, settled_pid,
       (SELECT p.gid FROM pg_catalog.pg_prepared_xacts p WHERE p.transaction OPERATOR(pg_catalog.=) s.settled_xid) AS settled_gid,
       shares_number, registry_kind
FROM snowid_internal.status() s;
COMMENT ON VIEW snowflake_status IS 'whether this server can issue now, and how its clock, horizon and lease stand';

CREATE FUNCTION snowflake_survey()
RETURNS TABLE (
    problem text, node integer, node_source text, layout text, pending_layout text, runs_out timestamptz,
    lead_seconds float8, leap_seconds float8, horizon timestamptz,
    lease_ceiling timestamptz, lease_seconds_left float8,
    slots integer, slots_in_use integer, waits bigint, clock_events bigint,
    horizon_writes bigint, horizon_write_seconds float8)
LANGUAGE SQL ROWS 1 AS $$
    SELECT problem, node, node_source, layout, pending_layout, runs_out, lead_seconds, leap_seconds, horizon,
           lease_ceiling, lease_seconds_left, slots, slots_in_use, waits, clock_events, horizon_writes, horizon_write_seconds
    FROM snowid_internal.status()
$$;
COMMENT ON FUNCTION snowflake_survey() IS 'internal: a grant on this function lets a role read snowflake_status';

-- Converting a schema

CREATE FUNCTION snowflake_convert(
    "table" regclass, "column" text, dry_run boolean DEFAULT false, widen_only boolean DEFAULT false,
    accept text[] DEFAULT '{}', widen text[] DEFAULT '{}')
RETURNS TABLE (step integer, object text, statement text, rewrites boolean, note text)
AS 'MODULE_PATHNAME', 'snowflake_convert_accepting_wrapper' LANGUAGE C VOLATILE;
COMMENT ON FUNCTION snowflake_convert(regclass, text, boolean, boolean, text[], text[]) IS 'moves a serial key, and all that refers to it, to Snowflake IDs';

CREATE FUNCTION snowflake_convert_all(
    tables regclass[] DEFAULT NULL, dry_run boolean DEFAULT false, widen_only boolean DEFAULT false,
    force boolean DEFAULT false, generator text DEFAULT NULL, attempts integer DEFAULT 15,
    accept text[] DEFAULT '{}', widen text[] DEFAULT '{}')
RETURNS TABLE (step integer, object text, statement text, rewrites boolean, note text)
AS 'MODULE_PATHNAME', 'snowflake_convert_all_accepting_wrapper' LANGUAGE C VOLATILE;
COMMENT ON FUNCTION snowflake_convert_all(regclass[], boolean, boolean, boolean, text, integer, text[], text[]) IS 'moves many keys to Snowflake IDs, and rewrites each table once';

CREATE FUNCTION snowflake_online_plan(
    "table" regclass, "column" text, widen_only boolean DEFAULT false, undo boolean DEFAULT false,
    lock_wait interval DEFAULT '50 ms', batch_time interval DEFAULT '20 ms', max_lag bigint DEFAULT 67108864,
    accept text[] DEFAULT '{}', widen text[] DEFAULT '{}')
RETURNS TABLE (step integer, object text, statement text, rewrites boolean, note text)
AS 'MODULE_PATHNAME', 'snowflake_online_plan_accepting_wrapper' LANGUAGE C VOLATILE;
COMMENT ON FUNCTION snowflake_online_plan(regclass, text, boolean, boolean, interval, interval, bigint, text[], text[]) IS 'the statements that convert a key while the application runs';

-- A plan's statements call this, with the caller's rights. Saved migrations hold such calls, so its arguments stay.
CREATE PROCEDURE snowid_internal.convert_online(
    phase text, "table" regclass, "column" text, widen_only boolean, accept text[], widen text[],
    lock_wait interval, batch_time interval, max_lag bigint)
AS 'MODULE_PATHNAME', 'convert_online_wrapper' LANGUAGE C;
COMMENT ON PROCEDURE snowid_internal.convert_online IS 'internal: runs one phase of an online conversion';

CREATE FUNCTION snowflake_keys()
RETURNS TABLE ("table" regclass, "column" text, source text, narrowest text, used double precision, rewrite_bytes bigint, problem text)
AS 'MODULE_PATHNAME', 'snowflake_keys_wrapper' LANGUAGE C VOLATILE;
COMMENT ON FUNCTION snowflake_keys() IS 'each integer key: what makes its values, how near its end it is, and what would stop its conversion';

-- Old dumps name these signatures in their grants. A call comes here only if it passes a value of type
-- name, since PostgreSQL prefers text for every other string.

CREATE FUNCTION snowflake_convert("table" regclass, "column" name, dry_run boolean DEFAULT false, widen_only boolean DEFAULT false)
RETURNS TABLE (step integer, object text, statement text, rewrites boolean, note text)
AS 'MODULE_PATHNAME', 'snowflake_convert_wrapper' LANGUAGE C VOLATILE;
COMMENT ON FUNCTION snowflake_convert(regclass, name, boolean, boolean) IS 'internal: a signature that old dumps mention';

CREATE FUNCTION snowflake_convert_all(tables regclass[], dry_run boolean, widen_only boolean, force boolean, generator name, attempts integer)
RETURNS TABLE (step integer, object text, statement text, rewrites boolean, note text)
AS 'MODULE_PATHNAME', 'snowflake_convert_all_wrapper' LANGUAGE C VOLATILE;
COMMENT ON FUNCTION snowflake_convert_all(regclass[], boolean, boolean, boolean, name, integer) IS 'internal: a signature that old dumps mention';

CREATE FUNCTION snowflake_online_plan("table" regclass, "column" name, widen_only boolean DEFAULT false, undo boolean DEFAULT false,
    lock_wait interval DEFAULT '50 ms', batch_time interval DEFAULT '20 ms', max_lag bigint DEFAULT 67108864)
RETURNS TABLE (step integer, object text, statement text, rewrites boolean, note text)
AS 'MODULE_PATHNAME', 'snowflake_online_plan_wrapper' LANGUAGE C VOLATILE;
COMMENT ON FUNCTION snowflake_online_plan(regclass, name, boolean, boolean, interval, interval, bigint) IS 'internal: a signature that old dumps mention';

-- The registry
--
-- Acquisitions in a namespace take turns on its row. A renewal or release locks only its own
-- lease, so a client that stalls in a transaction cannot make other holders lose theirs.

CREATE TABLE snowid_internal.lease_namespace_t (
    namespace text PRIMARY KEY,
    layout text NOT NULL
);
COMMENT ON TABLE snowid_internal.lease_namespace_t IS 'the layout that each namespace of leases was first used with';

CREATE TABLE snowid_internal.lease_t (
    namespace text NOT NULL,
    node integer NOT NULL,
    is_latest boolean NOT NULL,
    token_hash bytea,
    holder text,
    role name NOT NULL,
    client_addr inet,
    acquired_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    floor timestamptz NOT NULL,
    ceiling timestamptz NOT NULL
);
CREATE UNIQUE INDEX snowflake_lease_latest ON snowid_internal.lease_t (namespace, node) WHERE is_latest;
-- Lets a registry live in a database that publishes all its tables.
ALTER TABLE snowid_internal.lease_t REPLICA IDENTITY FULL;
COMMENT ON TABLE snowid_internal.lease_t IS 'every lease that this registry has granted: who took which number, when, and for what range of ID time';

-- A registry that is dumped and restored keeps its ceilings. Tokens are hashed, so all may read.
SELECT pg_catalog.pg_extension_config_dump('snowid_internal.lease_namespace_t', '');
SELECT pg_catalog.pg_extension_config_dump('snowid_internal.lease_t', '');

CREATE VIEW snowflake_leases AS
SELECT namespace, node,
       CASE WHEN token_hash IS NULL THEN 'released'
            WHEN expires_at <= pg_catalog.clock_timestamp() THEN 'expired'
            ELSE 'held' END AS state,
       holder, role, client_addr, acquired_at, expires_at, floor, ceiling, layout
FROM snowid_internal.lease_t JOIN snowid_internal.lease_namespace_t USING (namespace)
WHERE is_latest;
COMMENT ON VIEW snowflake_leases IS 'the latest holder of each number that this registry has leased';

CREATE FUNCTION snowid_internal.lease_namespace(namespace text) RETURNS text
AS 'MODULE_PATHNAME', 'snowflake_lease_namespace_wrapper' LANGUAGE C IMMUTABLE STRICT;
COMMENT ON FUNCTION snowid_internal.lease_namespace IS 'internal: checks the name of a namespace, and returns its one spelling';

CREATE FUNCTION snowid_internal.lease_layout(layout text) RETURNS text
AS 'MODULE_PATHNAME', 'snowflake_lease_layout_wrapper' LANGUAGE C IMMUTABLE STRICT;
COMMENT ON FUNCTION snowid_internal.lease_layout IS 'internal: checks a layout, and returns its one spelling';

CREATE FUNCTION snowid_internal.lease_last_node(layout text, min_node integer, max_node integer) RETURNS integer
AS 'MODULE_PATHNAME', 'snowflake_lease_last_node_wrapper' LANGUAGE C IMMUTABLE;
COMMENT ON FUNCTION snowid_internal.lease_last_node IS 'internal: checks a range of numbers against a layout, and returns its end';

CREATE FUNCTION snowid_internal.lease_ceiling(floor timestamptz, holder_time timestamptz, now timestamptz, until timestamptz) RETURNS timestamptz
AS 'MODULE_PATHNAME', 'snowflake_lease_ceiling_wrapper' LANGUAGE C STABLE STRICT;
COMMENT ON FUNCTION snowid_internal.lease_ceiling IS 'internal: the ceiling of a lease that lasts from now to until';

CREATE FUNCTION snowid_internal.lease_begin(token text, has_nulls boolean) RETURNS bytea
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF has_nulls OR token IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'an argument of a lease function is null',
            HINT = 'Only max_node and holder may be null.';
    END IF;
    IF length(token) NOT BETWEEN 16 AND 256 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a lease token must have 16 to 256 characters',
            HINT = 'Make a random one, such as a UUID, each time the process starts.';
    END IF;
    -- A SET clause would be undone before the commit.
    IF current_setting('synchronous_commit') <> 'remote_apply' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
    RETURN sha256(convert_to(token, 'UTF8'));
END
$$;
COMMENT ON FUNCTION snowid_internal.lease_begin IS 'internal: checks a call, makes its commit durable, and returns the hash of its token';

CREATE FUNCTION snowid_internal.lease_renew(
    namespace text, token text, INOUT node integer, holder_time timestamptz, ttl interval DEFAULT '30 s',
    OUT floor timestamptz, OUT ceiling timestamptz)
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET lock_timeout = '2s' SET timezone = 'UTC' AS $$
DECLARE
    hash constant bytea := snowid_internal.lease_begin(token, num_nulls(namespace, node, holder_time, ttl) > 0);
    space constant text := snowid_internal.lease_namespace(namespace);
    number constant integer := node;
    now constant timestamptz := clock_timestamp();
BEGIN
    UPDATE snowid_internal.lease_t AS l
    SET ceiling = greatest(l.ceiling, snowid_internal.lease_ceiling(l.floor, holder_time, now, now + ttl)),
        expires_at = greatest(l.expires_at, now + ttl)
    WHERE l.namespace = space AND l.node = number AND l.is_latest AND l.token_hash = hash
    RETURNING l.floor, l.ceiling INTO floor, ceiling;
    IF NOT FOUND THEN
        RAISE undefined_object USING
            MESSAGE = format('this token holds no lease on number %s in namespace "%s"', number, space),
            DETAIL = 'The lease was released, or it ended and the number went to another holder.',
            HINT = 'Stop issuing IDs under this number, and call snowflake_lease_acquire.';
    END IF;
END
$$;
COMMENT ON FUNCTION snowid_internal.lease_renew IS 'internal: the body of snowflake_lease_renew';

CREATE FUNCTION snowid_internal.lease_choose(space text, hash bytea, first_node integer, last_node integer)
RETURNS integer
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    number integer;
    taken record;
BEGIN
    -- The token's own number: the answer to an earlier call may have been lost.
    SELECT node INTO number FROM snowid_internal.lease_t
    WHERE namespace = space AND is_latest AND node BETWEEN first_node AND last_node AND token_hash = hash
    LIMIT 1 FOR UPDATE;
    IF FOUND THEN RETURN number; END IF;

    -- A number that was never leased. The lowest is the first of the range, or follows a used one.
    WITH used AS (SELECT node FROM snowid_internal.lease_t WHERE namespace = space AND is_latest)
    SELECT min(node) INTO number
    FROM (SELECT first_node UNION SELECT node + 1 FROM used WHERE node >= first_node AND node < last_node
          EXCEPT SELECT node FROM used) AS unused (node);
    IF number IS NOT NULL THEN RETURN number; END IF;

    -- The free number with the lowest ceiling. One that is locked is being renewed.
    SELECT node INTO number FROM snowid_internal.lease_t
    WHERE namespace = space AND is_latest AND node BETWEEN first_node AND last_node
      AND (token_hash IS NULL OR expires_at <= clock_timestamp())
    ORDER BY ceiling, node LIMIT 1 FOR UPDATE SKIP LOCKED;
    IF FOUND THEN RETURN number; END IF;

    IF first_node = last_node THEN
        SELECT holder, expires_at INTO taken FROM snowid_internal.lease_t
        WHERE namespace = space AND is_latest AND node = first_node;
        RAISE object_in_use USING
            MESSAGE = format('number %s in namespace "%s" is taken', first_node, space),
            DETAIL = format('It is leased to "%s" until %s.', taken.holder, taken.expires_at),
            HINT = 'Claim another number, or wait until that lease ends.';
    END IF;
    RAISE configuration_limit_exceeded USING
        MESSAGE = format('no free number in namespace "%s"', space),
        DETAIL = format('The numbers %s to %s are all leased.', first_node, last_node),
        HINT = 'See snowflake_leases for the holders, and try again when a lease has ended.';
END
$$;
COMMENT ON FUNCTION snowid_internal.lease_choose IS 'internal: picks the number for an acquisition, and locks its latest lease';

CREATE FUNCTION snowid_internal.lease_acquire(
    namespace text, token text, layout text, holder_time timestamptz, ttl interval DEFAULT '30 s',
    min_node integer DEFAULT 0, max_node integer DEFAULT NULL, holder text DEFAULT NULL,
    OUT node integer, OUT floor timestamptz, OUT ceiling timestamptz)
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET lock_timeout = '2s' AS $$
DECLARE
    hash constant bytea := snowid_internal.lease_begin(token, num_nulls(namespace, layout, holder_time, ttl, min_node) > 0);
    space constant text := snowid_internal.lease_namespace(namespace);
    spelled constant text := snowid_internal.lease_layout(layout);
    last_node constant integer := snowid_internal.lease_last_node(layout, min_node, max_node);
    known text;
    number integer;
    previous snowid_internal.lease_t;
BEGIN
    -- A write, not just a lock, so that a transaction with an older snapshot fails to serialize.
    INSERT INTO snowid_internal.lease_namespace_t AS n VALUES (space, spelled)
    ON CONFLICT ON CONSTRAINT lease_namespace_t_pkey DO UPDATE SET layout = n.layout
    RETURNING n.layout INTO known;
    IF known <> spelled THEN
        RAISE invalid_object_definition USING
            MESSAGE = format('namespace "%s" has another layout', space),
            DETAIL = format('The namespace has "%s", and the caller "%s".', known, spelled),
            HINT = 'All who write IDs to one table need the same layout.';
    END IF;

    number := snowid_internal.lease_choose(space, hash, min_node, last_node);
    SELECT l.* INTO previous FROM snowid_internal.lease_t AS l
    WHERE l.namespace = space AND l.node = number AND l.is_latest;
    IF previous.token_hash IS DISTINCT FROM hash THEN
        UPDATE snowid_internal.lease_t AS l SET is_latest = false, token_hash = NULL
        WHERE l.namespace = space AND l.node = number AND l.is_latest;
        floor := coalesce(previous.ceiling, 'epoch');
        INSERT INTO snowid_internal.lease_t
        VALUES (space, number, true, hash, left(coalesce(holder, current_setting('application_name')), 256),
                session_user, inet_client_addr(), clock_timestamp(), clock_timestamp(), floor, floor);
    END IF;
    SELECT * INTO node, floor, ceiling FROM snowid_internal.lease_renew(space, token, number, holder_time, ttl);
END
$$;
COMMENT ON FUNCTION snowid_internal.lease_acquire IS 'internal: the body of snowflake_lease_acquire';

CREATE FUNCTION snowid_internal.lease_release(namespace text, token text, used_until timestamptz) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET lock_timeout = '2s' AS $$
DECLARE
    hash constant bytea := snowid_internal.lease_begin(token, num_nulls(namespace, used_until) > 0);
    space constant text := snowid_internal.lease_namespace(namespace);
BEGIN
    UPDATE snowid_internal.lease_t AS l
    SET token_hash = NULL,
        expires_at = least(l.expires_at, clock_timestamp()),
        ceiling = greatest(l.floor, least(l.ceiling, used_until))
    WHERE l.namespace = space AND l.is_latest AND l.token_hash = hash;
    RETURN FOUND;
END
$$;
COMMENT ON FUNCTION snowid_internal.lease_release IS 'internal: the body of snowflake_lease_release';

-- Each of these checks its caller, and then calls its body above: see src/pg/rights.rs.
CREATE FUNCTION snowflake_lease_acquire(
    namespace text, token text, layout text, holder_time timestamptz, ttl interval DEFAULT '30 s',
    min_node integer DEFAULT 0, max_node integer DEFAULT NULL, holder text DEFAULT NULL,
    OUT node integer, OUT floor timestamptz, OUT ceiling timestamptz)
AS 'MODULE_PATHNAME', 'snowflake_lease_call_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowflake_lease_acquire IS 'leases a node number, for IDs whose time is after floor and at most ceiling; the grant counts once committed';

CREATE FUNCTION snowflake_lease_renew(
    namespace text, token text, INOUT node integer, holder_time timestamptz, ttl interval DEFAULT '30 s',
    OUT floor timestamptz, OUT ceiling timestamptz)
AS 'MODULE_PATHNAME', 'snowflake_lease_call_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowflake_lease_renew IS 'extends a lease and raises its ceiling; fails if the token no longer holds the number';

CREATE FUNCTION snowflake_lease_release(namespace text, token text, used_until timestamptz) RETURNS boolean
AS 'MODULE_PATHNAME', 'snowflake_lease_call_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowflake_lease_release IS 'frees the token''s numbers, given a time that none of its IDs is after; false if it held none';

-- The tables' names in the user's schema are views, so that a grant on all its tables gives no way
-- to change a current lease. Dumps of 0.1.0 copy into them.

CREATE VIEW snowflake_lease_namespace_t AS SELECT *, true AS is_stored FROM snowid_internal.lease_namespace_t;
COMMENT ON VIEW snowflake_lease_namespace_t IS 'the layout that each namespace of leases was first used with';
CREATE VIEW snowflake_lease_t AS SELECT * FROM snowid_internal.lease_t;
COMMENT ON VIEW snowflake_lease_t IS 'every lease that this registry has granted: who took which number, when, and for what range of ID time';

-- With the caller's rights: a made-up lease could move its next holder's ID time.
CREATE FUNCTION snowid_internal.lease_insert() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT has_table_privilege(TG_ARGV[0], 'INSERT') THEN
        RAISE insufficient_privilege USING MESSAGE = format('permission denied for table %s', TG_ARGV[0]),
            DETAIL = format('A right on the view %s is not enough to add a row.', TG_TABLE_NAME),
            HINT = 'Restore as the database''s owner, or have a superuser grant INSERT on the table.';
    ELSIF TG_ARGV[0] = 'snowid_internal.lease_t' THEN
        INSERT INTO snowid_internal.lease_t SELECT NEW.*;
    ELSE
        INSERT INTO snowid_internal.lease_namespace_t VALUES (NEW.namespace, NEW.layout);
    END IF;
    RETURN NEW;
END
$$;
COMMENT ON FUNCTION snowid_internal.lease_insert IS 'internal: stores a row that was copied into a view of the registry';
CREATE TRIGGER store INSTEAD OF INSERT ON snowflake_lease_namespace_t
FOR EACH ROW EXECUTE FUNCTION snowid_internal.lease_insert('snowid_internal.lease_namespace_t');
CREATE TRIGGER store INSTEAD OF INSERT ON snowflake_lease_t
FOR EACH ROW EXECUTE FUNCTION snowid_internal.lease_insert('snowid_internal.lease_t');

-- Where session_replication_role is replica, COPY skips those triggers and drops the rows without a
-- word. It still works out a default, and a dump that has a lease has its namespace.
CREATE FUNCTION snowid_internal.require_triggers() RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF current_setting('session_replication_role') = 'replica' THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'cannot restore leases from snowid 0.1.0 while session_replication_role is replica',
            DETAIL = 'The rows for snowflake_lease_t and snowflake_lease_namespace_t would be lost.',
            HINT = 'Run CREATE EXTENSION snowid VERSION ''0.1.0'' before the restore, and ALTER EXTENSION snowid UPDATE after it.';
    END IF;
    RETURN true;
END
$$;
COMMENT ON FUNCTION snowid_internal.require_triggers IS 'internal: fails if the triggers of views are off';
ALTER VIEW snowflake_lease_namespace_t ALTER is_stored SET DEFAULT snowid_internal.require_triggers();
COMMENT ON COLUMN snowflake_lease_namespace_t.is_stored IS 'internal: its default stops a restore that would store nothing';

-- PostgreSQL passes an UPDATE or DELETE through a view with the rights of the view's owner.
CREATE FUNCTION snowid_internal.lease_protect() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF has_table_privilege(TG_RELID, TG_OP) THEN
        RETURN CASE TG_OP WHEN 'UPDATE' THEN NEW ELSE OLD END;
    ELSIF TG_OP = 'DELETE' THEN
        -- No error, so that a tool which empties every relation takes the history and goes on.
        RETURN NULL;
    END IF;
    RAISE insufficient_privilege USING MESSAGE = format('permission denied for table %s', TG_RELID::regclass),
        DETAIL = 'A right on its view is not enough to change a row.',
        HINT = 'Use snowflake_lease_renew or snowflake_lease_release.';
END
$$;
COMMENT ON FUNCTION snowid_internal.lease_protect IS 'internal: keeps a row of the registry from a role that has rights on its view alone';
CREATE TRIGGER protect BEFORE UPDATE OR DELETE ON snowid_internal.lease_namespace_t
FOR EACH ROW EXECUTE FUNCTION snowid_internal.lease_protect();
CREATE TRIGGER protect BEFORE UPDATE ON snowid_internal.lease_t
FOR EACH ROW EXECUTE FUNCTION snowid_internal.lease_protect();
CREATE TRIGGER protect_latest BEFORE DELETE ON snowid_internal.lease_t
FOR EACH ROW WHEN (OLD.is_latest) EXECUTE FUNCTION snowid_internal.lease_protect();
ALTER TABLE snowid_internal.lease_namespace_t ENABLE ALWAYS TRIGGER protect;
ALTER TABLE snowid_internal.lease_t ENABLE ALWAYS TRIGGER protect, ENABLE ALWAYS TRIGGER protect_latest;

-- A trigger cannot be a member of an extension. This tells schema tools, such as migra, whose it is.
ALTER TRIGGER store ON snowflake_lease_namespace_t DEPENDS ON EXTENSION snowid;
ALTER TRIGGER store ON snowflake_lease_t DEPENDS ON EXTENSION snowid;
ALTER TRIGGER protect ON snowid_internal.lease_namespace_t DEPENDS ON EXTENSION snowid;
ALTER TRIGGER protect ON snowid_internal.lease_t DEPENDS ON EXTENSION snowid;
ALTER TRIGGER protect_latest ON snowid_internal.lease_t DEPENDS ON EXTENSION snowid;

-- Names that old dumps mention
--
-- A dump that was made after a grant on all functions has a GRANT for each of these. A call fails.

CREATE FUNCTION snowflake_lease_namespace(namespace text) RETURNS text
AS 'MODULE_PATHNAME', 'snowflake_retired_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowflake_lease_namespace IS 'internal: a name that old dumps mention';

CREATE FUNCTION snowflake_lease_layout(layout text) RETURNS text
AS 'MODULE_PATHNAME', 'snowflake_retired_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowflake_lease_layout IS 'internal: a name that old dumps mention';

CREATE FUNCTION snowflake_lease_last_node(layout text, min_node integer, max_node integer) RETURNS integer
AS 'MODULE_PATHNAME', 'snowflake_retired_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowflake_lease_last_node IS 'internal: a name that old dumps mention';

CREATE FUNCTION snowflake_lease_ceiling(floor timestamptz, holder_time timestamptz, now timestamptz, until timestamptz) RETURNS timestamptz
AS 'MODULE_PATHNAME', 'snowflake_retired_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowflake_lease_ceiling IS 'internal: a name that old dumps mention';

CREATE FUNCTION snowflake_lease_begin(token text, has_nulls boolean) RETURNS bytea
AS 'MODULE_PATHNAME', 'snowflake_retired_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowflake_lease_begin IS 'internal: a name that old dumps mention';

CREATE FUNCTION snowflake_lease_choose(space text, hash bytea, first_node integer, last_node integer) RETURNS integer
AS 'MODULE_PATHNAME', 'snowflake_retired_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowflake_lease_choose IS 'internal: a name that old dumps mention';

CREATE FUNCTION snowid_internal.survey_more() RETURNS TABLE (
    pending_floor bigint, lease_problem text, seconds_since_renewal float8,
    settled_lag_seconds float8, settled_pid integer, settled_xid xid)
AS 'MODULE_PATHNAME', 'snowflake_retired_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowid_internal.survey_more IS 'internal: a name that old dumps mention';

CREATE PROCEDURE snowid_internal.add_twins("table" regclass, "column" name, widen_only boolean, lock_wait interval)
AS 'MODULE_PATHNAME', 'add_twins_wrapper' LANGUAGE C;
COMMENT ON PROCEDURE snowid_internal.add_twins IS 'internal: a name that old dumps mention';

CREATE PROCEDURE snowid_internal.fill_twins("table" regclass, "column" name, widen_only boolean, batch_time interval, max_lag bigint)
AS 'MODULE_PATHNAME', 'fill_twins_wrapper' LANGUAGE C;
COMMENT ON PROCEDURE snowid_internal.fill_twins IS 'internal: a name that old dumps mention';

CREATE PROCEDURE snowid_internal.swap_twins("table" regclass, "column" name, widen_only boolean, lock_wait interval)
AS 'MODULE_PATHNAME', 'swap_twins_wrapper' LANGUAGE C;
COMMENT ON PROCEDURE snowid_internal.swap_twins IS 'internal: a name that old dumps mention';

CREATE PROCEDURE snowid_internal.validate_constraints("table" regclass, "column" name, widen_only boolean)
AS 'MODULE_PATHNAME', 'validate_constraints_wrapper' LANGUAGE C;
COMMENT ON PROCEDURE snowid_internal.validate_constraints IS 'internal: a name that old dumps mention';

CREATE PROCEDURE snowid_internal.drop_twins("table" regclass, "column" name, lock_wait interval)
AS 'MODULE_PATHNAME', 'drop_twins_wrapper' LANGUAGE C;
COMMENT ON PROCEDURE snowid_internal.drop_twins IS 'internal: a name that old dumps mention';

-- Rights
--
-- A GRANT in this script makes the object's whole list of rights its initial one, which pg_dump
-- leaves out. So whatever default privileges have put on such an object is taken off first.

SET LOCAL search_path = pg_catalog, pg_temp;

DO $$
DECLARE
    -- These check their caller for themselves, and take no notice of a grant to PUBLIC.
    guarded constant regprocedure[] := ARRAY[
        '@extschema@.snowflake_advance(bigint)', '@extschema@.snowflake_accept_clock()', '@extschema@.snowflake_survey()',
        '@extschema@.snowflake_advance_all()', '@extschema@.snowflake_configure(integer, text, boolean, text)',
        '@extschema@.snowflake_lease_acquire(text, text, text, timestamptz, interval, integer, integer, text)',
        '@extschema@.snowflake_lease_renew(text, text, integer, timestamptz, interval)',
        '@extschema@.snowflake_lease_release(text, text, timestamptz)'];
    retired constant regprocedure[] := ARRAY[
        '@extschema@.snowflake_lease_namespace(text)', '@extschema@.snowflake_lease_layout(text)',
        '@extschema@.snowflake_lease_last_node(text, integer, integer)',
        '@extschema@.snowflake_lease_ceiling(timestamptz, timestamptz, timestamptz, timestamptz)',
        '@extschema@.snowflake_lease_begin(text, boolean)',
        '@extschema@.snowflake_lease_choose(text, bytea, integer, integer)'];
    -- The planner, the status view and Citus call these, and a query that worked must not need a new grant.
    indirect constant regprocedure[] := ARRAY[
        'snowid_internal.last_id(timestamptz, boolean)', 'snowid_internal.last_id(timestamptz, boolean, text)',
        'snowid_internal.instant(date)', 'snowid_internal.instant(timestamp)', 'snowid_internal.status()',
        'snowid_internal.present_number()'];
    -- These change leases, and only the guarded functions may reach them.
    bodies constant regprocedure[] := ARRAY[
        'snowid_internal.lease_choose'::regproc, 'snowid_internal.lease_acquire'::regproc,
        'snowid_internal.lease_renew'::regproc, 'snowid_internal.lease_release'::regproc];
    it record;
BEGIN
    FOR it IN
        SELECT DISTINCT name, grantee::regrole
        FROM (SELECT 'SCHEMA snowid_internal', nspowner, nspacl FROM pg_namespace WHERE nspname = 'snowid_internal'
              UNION ALL
              SELECT 'TABLE ' || c.oid::regclass, relowner, relacl
              FROM pg_extension e
              JOIN pg_depend d ON (d.refclassid, d.refobjid, d.deptype) = (e.tableoid, e.oid, 'e')
              JOIN pg_class c ON (c.tableoid, c.oid) = (d.classid, d.objid)
              WHERE extname = 'snowid'
              UNION ALL
              SELECT 'FUNCTION ' || oid::regprocedure, proowner, proacl FROM pg_proc
              WHERE oid = ANY (guarded || retired || indirect || bodies)) AS object (name, owner, acl),
             aclexplode(acl)
        WHERE grantee <> owner
    LOOP
        EXECUTE format('REVOKE ALL ON %s FROM %s', it.name, coalesce(nullif(it.grantee, 0)::regrole::text, 'PUBLIC'));
    END LOOP;

    -- An owner's GRANT ... ON ALL fails on an object on which it has no right at all, and only warns on the others.
    EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO PUBLIC', array_to_string(guarded || retired || indirect, ', '));
    EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', array_to_string(bodies, ', '));
END
$$;

GRANT USAGE ON SCHEMA snowid_internal TO PUBLIC;
GRANT EXECUTE ON FUNCTION @extschema@.snowflake_survey() TO pg_monitor;
GRANT SELECT ON @extschema@.snowflake_status TO pg_monitor;

-- Tools that go through every sequence may read these.
GRANT SELECT ON SEQUENCE snowid_internal.horizon, snowid_internal.catch_up, snowid_internal.stamp TO PUBLIC;

-- The owner's own rights to read outlast a REVOKE from PUBLIC, so that its pg_dump goes on working.
GRANT SELECT ON @extschema@.snowflake_horizon, @extschema@.snowflake_status, @extschema@.snowflake_worker_id_t,
    @extschema@.snowflake_layouts, @extschema@.snowflake_leases,
    @extschema@.snowflake_lease_t, @extschema@.snowflake_lease_namespace_t,
    snowid_internal.lease_t, snowid_internal.lease_namespace_t TO PUBLIC, pg_database_owner;

-- Every dump copies into both tables of the registry, even if they are empty.
GRANT INSERT ON @extschema@.snowflake_lease_t, @extschema@.snowflake_lease_namespace_t,
    snowid_internal.lease_t, snowid_internal.lease_namespace_t TO pg_database_owner;

-- A copy that is made from now on, even before the first ID, knows that the number is its source's.
SELECT snowid_internal.bind_number();
