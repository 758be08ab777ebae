\echo Use "ALTER EXTENSION snowid UPDATE" to load this file. \quit

-- This script runs as a superuser for anyone who may create the extension, in a schema whose owner
-- may be hostile. That owner can rename the schema at any moment, and fill it with overloads. So:
-- - What runs with more rights than its caller names only pg_catalog and snowid_internal.
-- - A statement here that calls a function or operator qualifies it, or sets the path as below.

SET LOCAL search_path = pg_catalog, pg_temp;
DO $$
DECLARE
    snowid constant pg_extension := (SELECT e FROM pg_extension e WHERE extname = 'snowid');
    home text;
BEGIN
    -- A rename now waits for our commit. One that came earlier could have put decoys in our way.
    SELECT quote_ident(nspname) INTO STRICT home FROM pg_namespace WHERE oid = snowid.extnamespace FOR SHARE;
    IF home <> '@extschema@' OR EXISTS (
        SELECT FROM pg_depend, pg_identify_object(classid, objid, 0) AS member
        WHERE refclassid = 'pg_extension'::regclass AND refobjid = snowid.oid AND deptype = 'e'
          AND member.schema NOT IN (home, 'snowid_internal'))
    THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'could not find all objects of snowid in its schema',
            DETAIL = 'One was moved, or the schema was renamed during this statement.',
            HINT = 'Move back what was moved, and try again.';
    END IF;
END
$$;

-- A grant on all functions no longer lets a role lease, so its holders would lose their numbers.
DO $$
DECLARE
    leasing constant text := concat_ws(', ',
        '@extschema@.snowflake_lease_acquire', '@extschema@.snowflake_lease_renew', '@extschema@.snowflake_lease_release');
    others constant text := concat_ws(', ',
        '@extschema@.snowflake_advance', '@extschema@.snowflake_accept_clock', '@extschema@.snowflake_survey',
        '@extschema@.snowflake_lease_begin');
    roles constant text := (
        SELECT string_agg(grantee::regrole::text, ', ' ORDER BY pg_get_userbyid(grantee))
        FROM (SELECT grantee FROM pg_proc, aclexplode(proacl)
              WHERE oid = '@extschema@.snowflake_lease_begin(text, boolean)'::regprocedure
              INTERSECT
              SELECT grantee FROM pg_proc, aclexplode(proacl)
              WHERE oid IN (
                  '@extschema@.snowflake_lease_acquire(text, text, text, timestamptz, interval, integer, integer, text)'::regprocedure,
                  '@extschema@.snowflake_lease_renew(text, text, integer, timestamptz, interval)'::regprocedure)
                AND grantee NOT IN (0, proowner)) AS blanket);
BEGIN
    IF roles IS NOT NULL AND EXISTS (SELECT FROM snowid_internal.lease_t) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'cannot update a registry in which a grant on all functions lets a role lease',
            DETAIL = format('From snowid 0.3.0 only a grant by name counts, so these roles could no longer renew their leases: %s.', roles),
            HINT = format('Have a superuser run this, leaving out of the GRANT any role that need not lease, and update again: '
                          'REVOKE ALL ON FUNCTION %1$s, %2$s FROM %3$s CASCADE; GRANT EXECUTE ON FUNCTION %1$s TO %3$s;',
                          leasing, others, roles);
    END IF;
END
$$;
SET LOCAL search_path = @extschema@, pg_temp;

-- Issuing and reading IDs

CREATE FUNCTION snowflake_guard_outbox() RETURNS trigger
AS 'MODULE_PATHNAME', 'snowflake_guard_outbox_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowflake_guard_outbox() IS 'a trigger that refuses a row which a poller could miss; its argument is the polled column, or id';

-- The planner replaces a call by this body, which an index can serve. Not STRICT: NULL comes
-- from the comparisons, and from the last line for a serial key.
CREATE OR REPLACE FUNCTION snowflake_during(id bigint, period tstzrange) RETURNS boolean
LANGUAGE SQL STABLE PARALLEL SAFE SUPPORT @extschema@.snowflake_during_support
RETURN id OPERATOR(pg_catalog.>=) @extschema@.snowflake_during_first(period)
   AND id OPERATOR(pg_catalog.<=) @extschema@.snowflake_during_last(period)
    OR id OPERATOR(pg_catalog.>=) 0::bigint
   AND id OPERATOR(pg_catalog.<) @extschema@.snowflake_during_first('(,)'::pg_catalog.tstzrange) AND NULL;

-- The registry

-- A trigger cannot be a member of an extension. This tells schema tools, such as migra, whose it is.
ALTER TRIGGER store ON snowflake_lease_namespace_t DEPENDS ON EXTENSION snowid;
ALTER TRIGGER store ON snowflake_lease_t DEPENDS ON EXTENSION snowid;
ALTER TRIGGER protect ON snowid_internal.lease_namespace_t DEPENDS ON EXTENSION snowid;
ALTER TRIGGER protect ON snowid_internal.lease_t DEPENDS ON EXTENSION snowid;
ALTER TRIGGER protect_latest ON snowid_internal.lease_t DEPENDS ON EXTENSION snowid;

-- Setting a server up

CREATE SEQUENCE snowid_internal.stamp AS bigint MINVALUE 0;
COMMENT ON SEQUENCE snowid_internal.stamp IS 'internal: the data directory and the node number that last issued in this database';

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

-- Watching a node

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

CREATE OR REPLACE VIEW snowflake_status AS
SELECT problem IS NULL AS can_issue, problem, node, node_source, layout, pending_layout, runs_out,
       lead_seconds, leap_seconds, horizon, lease_ceiling, lease_seconds_left,
       slots, slots_in_use, waits, clock_events, horizon_writes, horizon_write_seconds,
       pending_floor, lease_problem, seconds_since_renewal, settled_lag_seconds, settled_pid,
       (SELECT p.gid FROM pg_catalog.pg_prepared_xacts p WHERE p.transaction OPERATOR(pg_catalog.=) s.settled_xid) AS settled_gid,
       shares_number, registry_kind
FROM snowid_internal.status() s;
COMMENT ON VIEW snowflake_status IS 'whether this server can issue now, and how its clock, horizon and lease stand';

CREATE OR REPLACE FUNCTION snowflake_survey()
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

COMMENT ON FUNCTION snowflake_convert(regclass, name, boolean, boolean) IS 'internal: a signature that old dumps mention';
COMMENT ON FUNCTION snowflake_convert_all(regclass[], boolean, boolean, boolean, name, integer) IS 'internal: a signature that old dumps mention';
COMMENT ON FUNCTION snowflake_online_plan(regclass, name, boolean, boolean, interval, interval, bigint) IS 'internal: a signature that old dumps mention';
COMMENT ON PROCEDURE snowid_internal.add_twins IS 'internal: a name that old dumps mention';
COMMENT ON PROCEDURE snowid_internal.fill_twins IS 'internal: a name that old dumps mention';
COMMENT ON PROCEDURE snowid_internal.swap_twins IS 'internal: a name that old dumps mention';
COMMENT ON PROCEDURE snowid_internal.validate_constraints IS 'internal: a name that old dumps mention';
COMMENT ON PROCEDURE snowid_internal.drop_twins IS 'internal: a name that old dumps mention';

SET LOCAL search_path = pg_catalog, pg_temp;

-- The old snowflake_convert_all loses its defaults, or a call with no arguments would be ambiguous. No
-- command takes them away and keeps the function's grants.
DO $$
DECLARE
    former constant oid := (
        SELECT p.oid FROM pg_proc p JOIN pg_extension e ON extnamespace = pronamespace
        WHERE extname = 'snowid' AND proname = 'snowflake_convert_all' AND prosrc = 'snowflake_convert_all_wrapper'
          AND prolang = (SELECT oid FROM pg_language WHERE lanname = 'c'));
    users constant text := (
        SELECT string_agg(pg_describe_object(classid, objid, 0), ', ') FROM pg_depend
        WHERE refclassid = 'pg_proc'::regclass AND refobjid = former);
BEGIN
    IF users IS NOT NULL THEN
        RAISE dependent_objects_still_exist USING
            MESSAGE = 'cannot change the arguments of snowflake_convert_all',
            DETAIL = format('It is used by %s.', users),
            HINT = 'Drop that, update snowid, and create it again.';
    END IF;
    UPDATE pg_proc SET pronargdefaults = 0, proargdefaults = NULL WHERE oid = former;
END
$$;

-- An online conversion of 0.2.0 that stopped before its swap left twin columns, which only repeat the
-- columns beside them. Each piece has a comment that names the key.
DO $$
DECLARE
    mark constant text := 'snowid: part of the online conversion of ';
    level constant text := current_setting('client_min_messages');
    keys constant text[] := ARRAY(SELECT DISTINCT substr(description, length(mark) + 1) FROM pg_description
                                  WHERE description ^@ mark ORDER BY 1);
    it record;
BEGIN
    FOR it IN
        SELECT statement, pg_describe_object(classoid, objoid, objsubid) AS object
        FROM pg_description, LATERAL (
            SELECT 1, format('DROP FUNCTION %s CASCADE', oid::regprocedure)
            FROM pg_proc WHERE classoid = tableoid AND oid = objoid AND proname ^@ 'snowid_' AND prorettype = 'trigger'::regtype
            UNION ALL
            SELECT 2, format('ALTER TABLE %s DROP CONSTRAINT IF EXISTS %I', conrelid::regclass, conname)
            FROM pg_constraint JOIN pg_class c ON c.oid = conrelid
            WHERE classoid = c.tableoid AND c.oid = objoid AND objsubid = ANY (conkey) AND conname ^@ 'snowid_'
              AND relpersistence <> 't'
            UNION ALL
            SELECT 3, format('ALTER TABLE %s DROP COLUMN %I', attrelid::regclass, attname)
            FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
            WHERE classoid = c.tableoid AND c.oid = objoid AND attnum = objsubid AND attname ^@ 'snowid_'
              AND relkind = 'r' AND relpersistence <> 't'
            UNION ALL
            SELECT 4, 'DROP TYPE ' || oid::regtype FROM pg_type WHERE classoid = tableoid AND oid = objoid AND typname ^@ 'snowid_'
        ) AS piece (rank, statement)
        WHERE description ^@ mark ORDER BY rank, objoid, objsubid
    LOOP
        BEGIN
            EXECUTE it.statement;
        EXCEPTION WHEN dependent_objects_still_exist THEN
            RAISE WARNING '% is left in place, because other objects use it', it.object
                USING DETAIL = 'It is a twin from an online conversion of snowid 0.2.0, and gets no new values.',
                      HINT = format('Change those objects, then run: %s;', it.statement);
        END;
    END LOOP;
    -- An extension's script runs with notices switched off.
    PERFORM set_config('client_min_messages', 'notice', true);
    FOR it IN SELECT unnest(keys) AS key LOOP
        RAISE NOTICE 'removed the twin columns of the unfinished online conversion of %', it.key
            USING HINT = 'No data was lost. Run snowflake_online_plan to convert the key by copying.';
    END LOOP;
    PERFORM set_config('client_min_messages', level, true);
END
$$;

SET LOCAL search_path = @extschema@, pg_temp;

-- Names that old dumps mention

CREATE OR REPLACE FUNCTION snowflake_lease_namespace(namespace text) RETURNS text
AS 'MODULE_PATHNAME', 'snowflake_retired_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowflake_lease_namespace IS 'internal: a name that old dumps mention';

CREATE OR REPLACE FUNCTION snowflake_lease_layout(layout text) RETURNS text
AS 'MODULE_PATHNAME', 'snowflake_retired_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowflake_lease_layout IS 'internal: a name that old dumps mention';

CREATE OR REPLACE FUNCTION snowflake_lease_last_node(layout text, min_node integer, max_node integer) RETURNS integer
AS 'MODULE_PATHNAME', 'snowflake_retired_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowflake_lease_last_node IS 'internal: a name that old dumps mention';

CREATE OR REPLACE FUNCTION snowflake_lease_ceiling(floor timestamptz, holder_time timestamptz, now timestamptz, until timestamptz) RETURNS timestamptz
AS 'MODULE_PATHNAME', 'snowflake_retired_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowflake_lease_ceiling IS 'internal: a name that old dumps mention';

CREATE OR REPLACE FUNCTION snowflake_lease_begin(token text, has_nulls boolean) RETURNS bytea
AS 'MODULE_PATHNAME', 'snowflake_retired_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowflake_lease_begin IS 'internal: a name that old dumps mention';

CREATE OR REPLACE FUNCTION snowflake_lease_choose(space text, hash bytea, first_node integer, last_node integer) RETURNS integer
AS 'MODULE_PATHNAME', 'snowflake_retired_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowflake_lease_choose IS 'internal: a name that old dumps mention';

CREATE OR REPLACE FUNCTION snowid_internal.survey_more() RETURNS TABLE (
    pending_floor bigint, lease_problem text, seconds_since_renewal float8,
    settled_lag_seconds float8, settled_pid integer, settled_xid xid)
AS 'MODULE_PATHNAME', 'snowflake_retired_wrapper' LANGUAGE C;
COMMENT ON FUNCTION snowid_internal.survey_more IS 'internal: a name that old dumps mention';

-- Rights
--
-- A GRANT in this script makes the object's whole list of rights its initial one, which pg_dump
-- leaves out. So only new objects get one, after what default privileges gave them is taken off.

SET LOCAL search_path = pg_catalog, pg_temp;

DO $$
DECLARE
    -- Each of these checks its caller for itself, or is for everyone.
    guarded constant regprocedure[] := ARRAY[
        'snowid_internal.status()', 'snowid_internal.present_number()', '@extschema@.snowflake_advance_all()',
        '@extschema@.snowflake_configure(integer, text, boolean, text)'];
    it record;
BEGIN
    FOR it IN
        SELECT DISTINCT name, grantee::regrole
        FROM (SELECT 'TABLE ' || oid::regclass, relowner, relacl FROM pg_class WHERE oid = 'snowid_internal.stamp'::regclass
              UNION ALL
              SELECT 'FUNCTION ' || oid::regprocedure, proowner, proacl FROM pg_proc WHERE oid = ANY (guarded)
             ) AS object (name, owner, acl),
             aclexplode(acl)
        WHERE grantee <> owner
    LOOP
        EXECUTE format('REVOKE ALL ON %s FROM %s', it.name, coalesce(nullif(it.grantee, 0)::regrole::text, 'PUBLIC'));
    END LOOP;
    EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO PUBLIC', array_to_string(guarded, ', '));
END
$$;
GRANT SELECT ON SEQUENCE snowid_internal.stamp TO PUBLIC;

-- A copy that is made from now on, even before the first ID, knows that the number is its source's.
SELECT snowid_internal.bind_number();
