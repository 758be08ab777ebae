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
SET LOCAL search_path = @extschema@, pg_temp;

-- Watching a node

CREATE FUNCTION snowid_internal.status()
RETURNS TABLE (
    problem text, node integer, node_source text, layout text, pending_layout text, runs_out timestamptz,
    lead_seconds float8, leap_seconds float8, horizon timestamptz,
    lease_ceiling timestamptz, lease_seconds_left float8,
    slots integer, slots_in_use integer, waits bigint, clock_events bigint,
    horizon_writes bigint, horizon_write_seconds float8,
    pending_floor bigint, lease_problem text, seconds_since_renewal float8,
    settled_lag_seconds float8, settled_pid integer, settled_xid xid)
AS 'MODULE_PATHNAME', 'snowflake_status_wrapper' LANGUAGE C VOLATILE PARALLEL RESTRICTED ROWS 1;
COMMENT ON FUNCTION snowid_internal.status() IS 'internal: use the view snowflake_status';

CREATE OR REPLACE VIEW snowflake_status AS
SELECT problem IS NULL AS can_issue, problem, node, node_source, layout, pending_layout, runs_out,
       lead_seconds, leap_seconds, horizon, lease_ceiling, lease_seconds_left,
       slots, slots_in_use, waits, clock_events, horizon_writes, horizon_write_seconds,
       pending_floor, lease_problem, seconds_since_renewal, settled_lag_seconds, settled_pid,
       (SELECT p.gid FROM pg_catalog.pg_prepared_xacts p WHERE p.transaction OPERATOR(pg_catalog.=) s.settled_xid) AS settled_gid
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
    holder regrole;
BEGIN
    FOR holder IN SELECT grantee FROM pg_proc, aclexplode(proacl)
                  WHERE oid = 'snowid_internal.status()'::regprocedure AND grantee NOT IN (0, proowner)
    LOOP
        EXECUTE format('REVOKE ALL ON FUNCTION snowid_internal.status() FROM %s', holder);
    END LOOP;
END
$$;
GRANT EXECUTE ON FUNCTION snowid_internal.status() TO PUBLIC;
