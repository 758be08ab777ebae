-- snowid, the plain edition: Snowflake IDs for PostgreSQL 14 to 18, with no library and no superuser.
--
-- Run this file as the database's owner, then: SELECT snowflake_configure(node => N);
-- The functions go in the first schema of search_path, and their state in the schema snowid_plain.
-- The file is one statement, so it installs whole or not at all. Running it again, or running a
-- later one, keeps the state. The manual is docs/plain.md. MIT licence.
--
-- How an ID is made. Two sequences add up to the ID less its node field, which is called the sum.
-- The counter only ever gets nextval. The offset only rises, by setval under a lock. A call reads
-- the offset, draws from the counter, and reads the offset again: if it has not changed, the sum is
-- above every earlier one, whatever the clock does. A call whose sum is behind the clock raises the
-- offset. Both are in the WAL before the commit of the transaction that drew the ID.
--
-- How a copy is known. snowflake_configure records the database's origin: OIDs that pg_upgrade and
-- standbys keep, and that dumps and templates do not. It also puts a random number in the sequence
-- anchor. Whatever overwrites the sequences overwrites that one too, and pg_dump does so first, since
-- it goes by name. A call compares the anchor with a constant, which is null in a copy.
--
-- Rules for changing this file:
-- - A function sets its search_path, has a RETURN body (which is bound when it is made), or
--   qualifies every name and operator.
-- - No right rests on a REVOKE, which a restore with --no-privileges would lose.
-- - The PL/pgSQL functions that read IDs name nothing of ours, since they can outlive the schema's name.
-- - A call that is under way during an upgrade runs its old body, so what that calls keeps its meaning.
-- - The file has no question mark, and no colon straight before a word. Clients take those for parameters.

DO $snowid$
DECLARE
    -- BEGIN GENERATED version
    version constant pg_catalog.text := '0.3.0';
    -- END GENERATED
    callers_path constant pg_catalog.text := pg_catalog.current_setting('search_path');
    home pg_catalog.name := pg_catalog.current_schema();
    -- The node number to go on as, if a superuser has asked to replace the extension.
    successor pg_catalog.text := pg_catalog.current_setting('snowid_plain.replace_extension_as_node', true);
    replaced record;
    made record;
    keeper pg_catalog.name;
    is_new boolean;
    -- The objects that were there before this run, whose rights are the owner's business.
    earlier pg_catalog.oid[];
    has_origin boolean;
    item pg_catalog.text;
BEGIN
PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);

-- What is there already

IF NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'snowid') THEN
    successor := NULL;
ELSIF coalesce(successor, '') = '' THEN
    RAISE NOTICE 'this database has the extension snowid, so the plain edition is not needed';
    PERFORM set_config('search_path', callers_path, true);
    RETURN;
ELSIF NOT current_setting('is_superuser')::boolean THEN
    RAISE insufficient_privilege USING MESSAGE = 'only a superuser can replace the extension snowid',
        HINT = 'Run the file as a superuser. The database''s owner will own the result.';
ELSE
    SELECT nspname INTO home FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace WHERE extname = 'snowid';
    -- No connection can move the horizon past this lock, and none issues above the horizon.
    EXECUTE format('ALTER SEQUENCE %I.snowflake_horizon NO CYCLE', home);
    EXECUTE format('SELECT layout, coalesce(pg_sequence_last_value($1), pg_sequence_last_value($2)) AS bound,
                           EXISTS (SELECT FROM %1$I.snowflake_leases) AS is_registry FROM %1$I.snowflake_status', home)
        INTO replaced USING to_regclass('snowid_internal.horizon'), to_regclass(format('%I.snowflake_horizon', home));
    IF replaced.is_registry THEN
        RAISE feature_not_supported USING MESSAGE = 'cannot replace the extension in a registry of leases',
            DETAIL = 'The plain edition has no leases, and the ceilings in snowflake_leases would be lost.',
            HINT = 'Keep the extension here, and move a dump of the other tables to a new database.';
    END IF;
END IF;

SELECT pg_get_userbyid(nspowner) INTO keeper FROM pg_namespace WHERE nspname = 'snowid_plain';
IF keeper IS NULL AND EXISTS (SELECT FROM pg_extension WHERE extname = 'citus') THEN
    RAISE feature_not_supported USING MESSAGE = 'cannot install the plain edition in a database that has Citus',
        DETAIL = 'Citus would copy one node number to every node, and their IDs would repeat.',
        HINT = 'Install the extension snowid on every node, and run CREATE EXTENSION snowid; on the coordinator.';
ELSIF keeper IS NULL THEN
    CREATE SCHEMA snowid_plain;
ELSIF keeper <> current_user THEN
    RAISE insufficient_privilege USING MESSAGE = format('schema snowid_plain belongs to role "%s"', keeper),
        DETAIL = 'Its functions run with the rights of the role that makes them.',
        HINT = format('Run SET ROLE %I; first.', keeper);
END IF;
COMMENT ON SCHEMA snowid_plain IS 'the state and the workings of snowid''s plain edition';

IF to_regprocedure('snowid_plain.version()') IS NOT NULL THEN
    IF string_to_array(snowid_plain.version(), '.')::integer[] > string_to_array(version, '.')::integer[] THEN
        RAISE NOTICE 'this database has snowid %, which is later than this file', snowid_plain.version();
        PERFORM set_config('search_path', callers_path, true);
        RETURN;
    END IF;
END IF;
earlier := ARRAY(SELECT oid FROM pg_proc WHERE pronamespace = 'snowid_plain'::regnamespace OR starts_with(proname, 'snowflake_')
                 UNION ALL SELECT oid FROM pg_class WHERE relnamespace = 'snowid_plain'::regnamespace OR starts_with(relname, 'snowflake_')
                 UNION ALL SELECT 'snowid_plain'::regnamespace WHERE keeper IS NOT NULL);
has_origin := to_regclass('snowid_plain.anchor') IS NOT NULL;
EXECUTE format('CREATE OR REPLACE FUNCTION snowid_plain.version() RETURNS text STABLE PARALLEL SAFE RETURN %L', version);
COMMENT ON FUNCTION snowid_plain.version IS 'the release of the plain edition';

CREATE OR REPLACE FUNCTION snowid_plain.exports(home name) RETURNS SETOF regprocedure STABLE
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT found FROM unnest(ARRAY[
        'nextval()', 'nextval(bigint, bigint)', 'id()', 'currval()', 'settled()',
        'configure(integer, text, boolean, text)', 'advance(bigint)', 'advance_all()', 'accept_clock()',
        'decode(bigint)', 'decode(bigint, text)', 'timestamp(bigint)', 'timestamp(bigint, text)',
        'node(bigint)', 'node(bigint, text)', 'min_id(timestamptz)', 'min_id(timestamptz, text)',
        'encode(timestamptz, integer, integer, integer)', 'encode(timestamptz, integer, integer, integer, text)',
        'during(bigint, tstzrange)', 'during(bigint, tstzrange, text)', 'to_base32(bigint)', 'from_base32(text)'
    ]) AS signature, to_regprocedure(format('%I.snowflake_%s', home, signature)) AS found
    WHERE found IS NOT NULL
$$;
COMMENT ON FUNCTION snowid_plain.exports IS 'internal: the functions in a schema that have the names and arguments of ours';

is_new := to_regprocedure('snowid_plain.horizon()') IS NULL;
IF NOT is_new THEN
    SELECT nspname INTO home FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = snowid_plain.horizon();
ELSIF home IS NULL OR home = 'snowid_plain' OR home LIKE 'pg!_%' ESCAPE '!' THEN
    RAISE invalid_schema_name USING MESSAGE = 'no schema has been selected to install snowid in',
        DETAIL = format('The search_path is "%s".', callers_path),
        HINT = 'Run SET search_path = public; first, or name another schema of yours.';
ELSIF successor IS NULL THEN
    SELECT string_agg(name, ', ') INTO item FROM (
        SELECT snowid_plain.exports(home)::text
        UNION ALL SELECT to_regprocedure(format('%I.snowflake_configure(integer, text)', home))::text
        UNION ALL SELECT to_regclass(format('%I.snowflake_%s', home, unnest('{horizon,status,layouts}'::text[])))::text
    ) AS taken (name);
    IF item IS NOT NULL THEN
        RAISE duplicate_object USING MESSAGE = 'cannot install snowid over other objects with its names',
            DETAIL = format('These exist already: %s.', item),
            HINT = 'Rename them, or put another schema first in search_path.';
    END IF;
END IF;

-- The state

IF to_regclass('snowid_plain.counter') IS NULL THEN
    CREATE SEQUENCE snowid_plain.counter;
    COMMENT ON SEQUENCE snowid_plain.counter IS 'internal: rises by one with each draw';
    CREATE SEQUENCE snowid_plain.offset MINVALUE 0;
    COMMENT ON SEQUENCE snowid_plain.offset IS 'internal: what takes the counter to the present; unset until the first ID';
    -- Cheaper than a setting. Its record in the WAL also makes the commit of a mere SELECT wait for the other two.
    CREATE SEQUENCE snowid_plain.issued MINVALUE 0;
    COMMENT ON SEQUENCE snowid_plain.issued IS 'internal: set to each new ID, so that currval has the connection''s last';
    -- Any role could take an advisory lock, and so stop all inserts.
    CREATE VIEW snowid_plain.turn AS SELECT;
    COMMENT ON VIEW snowid_plain.turn IS 'internal: locked by the one call that may raise the offset';
    CREATE TYPE snowid_plain.layout AS (
        definition text, epoch_ms bigint, tick_ms bigint, last_tick bigint, time_shift integer,
        node_bits integer, node_shift integer, worker_bits integer, worker_shift integer,
        sequence_bits integer, sequence_shift integer);
    COMMENT ON TYPE snowid_plain.layout IS 'internal: which bits of an ID mean what';
END IF;

IF NOT has_origin THEN
    CREATE SEQUENCE snowid_plain.anchor MINVALUE 0;
    COMMENT ON SEQUENCE snowid_plain.anchor IS 'internal: a random number, which changes if the sequences are overwritten';
    -- These two are sequences because a refusal rolls back all else.
    CREATE SEQUENCE snowid_plain.refused MINVALUE -9223372036854775808;
    COMMENT ON SEQUENCE snowid_plain.refused IS 'internal: the date, in Unix seconds, of the last ID that was too far ahead to go above';
    CREATE SEQUENCE snowid_plain.consent MINVALUE -9223372036854775808;
    COMMENT ON SEQUENCE snowid_plain.consent IS 'internal: when that ID was accepted, in Unix seconds, or minus when it was refused';
    CREATE TYPE snowid_plain.provenance AS (
        database_oid oid, counter_oid oid, birthmark_oid oid, birthmark_xmin text, system_identifier bigint,
        anchor bigint, source_node integer, takes_over boolean);
    COMMENT ON TYPE snowid_plain.provenance IS 'internal: which database a node number was given to, and what a copy of it does';
END IF;

-- Layouts

CREATE OR REPLACE FUNCTION snowid_plain.presets() RETURNS TABLE (place integer, name text, description text)
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ VALUES
    -- BEGIN GENERATED descriptions
    (1, 'default', 'snowid''s own.'),
    (2, 'twitter', 'Twitter''s Snowflake. The node is its datacenter.'),
    (3, 'mybatis-plus', 'MyBatis-Plus''s ASSIGN_ID. The node is its datacenter.'),
    (4, 'shardingsphere', 'Apache ShardingSphere''s SNOWFLAKE, on a JVM in UTC. The node is its worker-id.'),
    (5, 'beauty-snowflake', 'beauty-snowflake. The node is its datacenter.'),
    (6, 'discord', 'Discord. The node is its worker, and the worker its process.'),
    (7, 'instagram', 'Instagram. The node is its logical shard.'),
    (8, 'mastodon', 'Mastodon. It has no node, and its sequence starts from a hash.'),
    (9, 'sonyflake', 'Sonyflake v1. The node is its machine, and lies below the sequence.'),
    (10, 'tsid', 'TSID, with its default of 1,024 nodes. The sequence is its counter.'),
    (11, 'pgedge', 'pgEdge''s snowflake extension. The sequence is its count.'),
    (12, 'javascript', 'snowid''s own, in 53 bits: a JavaScript number holds every ID exactly.')
    -- END GENERATED
$$;
COMMENT ON FUNCTION snowid_plain.presets IS 'internal: use the view snowflake_layouts';

CREATE OR REPLACE FUNCTION snowid_plain.parse(given text, OUT layout snowid_plain.layout)
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    separators constant text := E'[\\s,;''"\\u0085\\u00a0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000\\ufeff]+';
    hint constant text := 'The plain edition takes a name from snowflake_layouts, or a layout as the extension prints it, such as '
        '"epoch=1704067200000 tick=1ms node=5 worker=5 sequence=12", perhaps followed by "bits=53" and "order=sequence,node,worker".';
    spelled text COLLATE "C";
    words text[];
    fields text[];
    field text;
    bits integer;
BEGIN
    IF octet_length(given) > 1000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'layout is too long', HINT = hint,
            DETAIL = format('It has %s bytes, and the limit is 1000.', octet_length(given));
    END IF;
    spelled := btrim(regexp_replace(lower(given COLLATE "C"), separators, ' ', 'g'));
    spelled := CASE translate(spelled, ' -_', '')
        -- BEGIN GENERATED definitions
        WHEN 'default' THEN 'epoch=1609944039799 tick=1ms node=5 worker=7 sequence=10'
        WHEN 'twitter' THEN 'epoch=1288834974657 tick=1ms node=5 worker=5 sequence=12'
        WHEN 'mybatisplus' THEN 'epoch=1288834974657 tick=1ms node=5 worker=5 sequence=12'
        WHEN 'shardingsphere' THEN 'epoch=1477958400000 tick=1ms node=10 worker=0 sequence=12'
        WHEN 'beautysnowflake' THEN 'epoch=1609944039799 tick=1ms node=1 worker=9 sequence=12'
        WHEN 'discord' THEN 'epoch=1420070400000 tick=1ms node=5 worker=5 sequence=12'
        WHEN 'instagram' THEN 'epoch=1314220021721 tick=1ms node=13 worker=0 sequence=10'
        WHEN 'mastodon' THEN 'epoch=0 tick=1ms node=0 worker=0 sequence=16'
        WHEN 'sonyflake' THEN 'epoch=1409529600000 tick=10ms node=16 worker=0 sequence=8 order=sequence node'
        WHEN 'tsid' THEN 'epoch=1577836800000 tick=1ms node=10 worker=0 sequence=12'
        WHEN 'pgedge' THEN 'epoch=1672531200000 tick=1ms node=10 worker=0 sequence=12'
        WHEN 'javascript' THEN 'epoch=1735689600000 tick=1ms node=4 worker=0 sequence=8 bits=53'
        -- END GENERATED
        ELSE replace(replace(spelled, ' =', '='), '= ', '=') END;
    IF spelled !~ ('^epoch=-{0,1}[0-9]{1,15}(ms){0,1} tick=[0-9]{1,8}ms node=[0-9]{1,2} worker=[0-9]{1,2} sequence=[0-9]{1,2}'
                   '( bits=[0-9]{1,2}){0,1}( order=(node|worker|sequence)( node| worker| sequence){0,2}){0,1}$') THEN
        RAISE invalid_parameter_value USING MESSAGE = format('unknown layout "%s"', given), HINT = hint,
            DETAIL = 'It is neither a preset nor spelled out in full.';
    END IF;

    words := string_to_array(replace(replace(spelled, 'ms', ''), '=', ' '), ' ');
    layout := ROW(NULL, words[2], words[4], NULL, 0, words[6], 0, words[8], 0, words[10], 0);
    bits := CASE WHEN words[11] = 'bits' THEN words[12]::integer ELSE 63 END;
    FOREACH field IN ARRAY coalesce(words[array_position(words, 'order') + 1:], '{node,worker,sequence}') LOOP
        fields := field || fields;
    END LOOP;
    words := '{}';
    FOREACH field IN ARRAY fields LOOP
        IF field = 'node' AND layout.node_bits > 0 THEN
            layout.node_shift := layout.time_shift;
            layout.time_shift := layout.time_shift + layout.node_bits;
        ELSIF field = 'worker' AND layout.worker_bits > 0 THEN
            layout.worker_shift := layout.time_shift;
            layout.time_shift := layout.time_shift + layout.worker_bits;
        ELSIF field = 'sequence' AND layout.sequence_bits > 0 THEN
            layout.sequence_shift := layout.time_shift;
            layout.time_shift := layout.time_shift + layout.sequence_bits;
        ELSE
            CONTINUE;
        END IF;
        words := field || words;
    END LOOP;

    field := CASE
        WHEN layout.epoch_ms BETWEEN 10000000 AND 9999999999 AND split_part(spelled, ' ', 1) NOT LIKE '%ms'
            THEN 'The epoch looks like Unix seconds or a date. Give Unix milliseconds, with the unit ms if it lies in 1970.'
        WHEN layout.epoch_ms NOT BETWEEN -62135596800000 AND 253402300799999 THEN 'An epoch is in the years 1 to 9999.'
        WHEN layout.tick_ms NOT BETWEEN 1 AND 86400000 THEN 'A tick is from 1 ms to 1 day.'
        WHEN greatest(layout.node_bits, layout.worker_bits, layout.sequence_bits) > 31 OR bits > 63
            THEN 'A field has at most 31 bits, and an ID at most 63.'
        WHEN fields[1] = ANY (fields[2:]) OR fields[2] = fields[3]
            OR layout.time_shift <> layout.node_bits + layout.worker_bits + layout.sequence_bits
            THEN 'An order names each of node, worker and sequence that has bits once, highest first.'
        WHEN layout.time_shift >= bits THEN 'Node, worker and sequence leave no room for time.' END;
    IF field IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('invalid layout "%s"', given), DETAIL = field, HINT = hint;
    END IF;
    layout.last_tick := 9223372036854775807 >> (63 - bits + layout.time_shift);
    layout.definition := concat(
        'epoch=', layout.epoch_ms, CASE WHEN layout.epoch_ms BETWEEN 10000000 AND 9999999999 THEN 'ms' END,
        ' tick=', layout.tick_ms, 'ms node=', layout.node_bits, ' worker=', layout.worker_bits, ' sequence=', layout.sequence_bits,
        ' bits=' || nullif(bits, 63)::text,
        CASE WHEN array_to_string(words, '') !~ '^(node)*(worker)*(sequence)*$' THEN ' order=' || array_to_string(words, ',') END);
END
$$;
COMMENT ON FUNCTION snowid_plain.parse IS 'internal: the layout that a text stands for';

-- The node and the layout are constants in functions, which the planner folds into each caller. They
-- cost nothing to read, and outlive tools that empty every table. They are STABLE so that they are
-- inlined: a plan would not notice a new body in a function that it had merely evaluated.
CREATE OR REPLACE FUNCTION snowid_plain.store(node integer, layout snowid_plain.layout) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('CREATE OR REPLACE FUNCTION snowid_plain.node() RETURNS integer
                    STABLE STRICT PARALLEL SAFE RETURN %L::integer', node);
    EXECUTE format('CREATE OR REPLACE FUNCTION snowid_plain.in_force() RETURNS snowid_plain.layout
                    STABLE STRICT PARALLEL SAFE RETURN %L::snowid_plain.layout', layout);
END
$$;
COMMENT ON FUNCTION snowid_plain.store IS 'internal: records the node number and the layout';

IF to_regprocedure('snowid_plain.in_force()') IS NULL THEN
    PERFORM snowid_plain.store(NULL, snowid_plain.parse('default'));
END IF;
COMMENT ON FUNCTION snowid_plain.node IS 'internal: this database''s node number';
COMMENT ON FUNCTION snowid_plain.in_force IS 'internal: this database''s layout';

-- Reading IDs. Millisecond 9223372036854775 of Unix time is the last that the extension counts.

CREATE OR REPLACE FUNCTION snowid_plain.decode(
    id bigint, layout snowid_plain.layout,
    OUT created_at timestamptz, OUT node integer, OUT worker integer, OUT sequence integer)
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tick constant bigint := id >> layout.time_shift;
    ms bigint;
BEGIN
    IF id < 0 THEN
        RAISE numeric_value_out_of_range USING MESSAGE = format('ID %s is negative', id),
            HINT = 'Leave out keys that are not Snowflake IDs, for instance with WHERE id >= 0.';
    ELSIF tick > layout.last_tick THEN
        RAISE numeric_value_out_of_range USING MESSAGE = format('ID %s does not fit the layout', id),
            DETAIL = format('The layout is "%s".', layout.definition), HINT = 'Name the layout that the ID was made in.';
    ELSIF tick > (9223372036854775 - layout.epoch_ms) / layout.tick_ms THEN
        RAISE datetime_field_overflow USING MESSAGE = format('time of ID %s is out of range for a timestamp', id),
            DETAIL = format('The layout is "%s".', layout.definition), HINT = 'Name the layout that the ID was made in.';
    END IF;
    ms := layout.epoch_ms + tick * layout.tick_ms;
    -- Whole days apart, since an interval is multiplied in floating point.
    created_at := (date '1970-01-01' + (ms / 86400000)::integer + ms % 86400000 * interval '1 ms') AT TIME ZONE interval '0';
    node := (id >> layout.node_shift) & ~(-1 << layout.node_bits);
    worker := (id >> layout.worker_shift) & ~(-1 << layout.worker_bits);
    sequence := (id >> layout.sequence_shift) & ~(-1 << layout.sequence_bits);
END
$$;
COMMENT ON FUNCTION snowid_plain.decode IS 'internal: the fields of an ID';

CREATE OR REPLACE FUNCTION snowid_plain.least_id(layout snowid_plain.layout) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE
RETURN least(1::bigint << 40, (3600000 / (layout).tick_ms) << least((layout).time_shift, 40));
COMMENT ON FUNCTION snowid_plain.least_id IS 'internal: the least value that is an ID; those below it are serial keys, which have no time';

CREATE OR REPLACE FUNCTION snowid_plain.unless_serial(id bigint, least_id bigint) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
    RETURN CASE WHEN id OPERATOR(pg_catalog.>=) least_id OR id OPERATOR(pg_catalog.<) 0 THEN id END;
END
$$;
COMMENT ON FUNCTION snowid_plain.unless_serial IS 'internal: null for a serial key, and any other value as it is';

CREATE OR REPLACE FUNCTION snowid_plain.encode(
    created_at timestamptz, node integer, worker integer, sequence integer, layout snowid_plain.layout) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    ms constant numeric := extract(epoch FROM created_at) * 1000;
    tick constant numeric := div(floor(ms) - layout.epoch_ms, layout.tick_ms);
    -- A negative number shifts to -1.
    misfit constant text := CASE WHEN node >> layout.node_bits <> 0 THEN format('node %s', node)
        WHEN worker >> layout.worker_bits <> 0 THEN format('worker %s', worker)
        WHEN sequence >> layout.sequence_bits <> 0 THEN format('sequence %s', sequence) END;
BEGIN
    IF ms < layout.epoch_ms OR tick > layout.last_tick OR created_at >= '294247-01-10 04:00:54.775807Z' THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format('time is %s of the layout', CASE WHEN ms < layout.epoch_ms THEN 'before the epoch' ELSE 'after the last tick' END),
            DETAIL = format('The layout is "%s".', layout.definition),
            HINT = 'For a bound in a query use snowflake_min_id or snowflake_during, which take any time.';
    ELSIF misfit IS NOT NULL THEN
        RAISE numeric_value_out_of_range USING MESSAGE = misfit || ' does not fit the layout',
            DETAIL = format('The layout is "%s".', layout.definition),
            HINT = 'Use a number from 0 up that the field''s bits hold, or a layout with more of them.';
    END IF;
    RETURN (tick::bigint << layout.time_shift) | (node::bigint << layout.node_shift)
        | (worker::bigint << layout.worker_shift) | (sequence::bigint << layout.sequence_shift);
END
$$;
COMMENT ON FUNCTION snowid_plain.encode IS 'internal: the ID with these fields';

CREATE OR REPLACE FUNCTION snowid_plain.ids_during(period tstzrange, layout snowid_plain.layout, OUT first bigint, OUT last bigint)
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- The last millisecond that starts before the period, and the last that starts in it, from the epoch.
    before constant numeric := floor(extract(epoch FROM coalesce(lower(period), '-infinity')) * 1000
        - 0.001 * lower_inc(period)::integer) - layout.epoch_ms;
    within constant numeric := least(floor(extract(epoch FROM coalesce(upper(period), 'infinity')) * 1000
        - 0.001 * (NOT upper_inc(period))::integer), 9223372036854775) - layout.epoch_ms;
    first_tick constant numeric := CASE WHEN before < 0 THEN 0 ELSE div(before, layout.tick_ms) + 1 END;
    last_tick constant numeric := CASE WHEN within < 0 THEN -1 ELSE least(div(within, layout.tick_ms), layout.last_tick) END;
BEGIN
    IF isempty(period) OR first_tick > last_tick THEN
        first := 0;
        last := -1;
    ELSE
        first := first_tick::bigint << layout.time_shift;
        last := (last_tick::bigint << layout.time_shift) | ~(-1::bigint << layout.time_shift);
    END IF;
END
$$;
COMMENT ON FUNCTION snowid_plain.ids_during IS 'internal: the least and the greatest ID of a period, or 0 and -1 if it has none';

CREATE OR REPLACE FUNCTION snowid_plain.min_id(t timestamptz, layout snowid_plain.layout) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE
RETURN (SELECT CASE WHEN first <= last THEN first
            ELSE least(((layout).last_tick << (layout).time_shift) | ~(-1::bigint << (layout).time_shift), 9223372036854775806) + 1 END
        FROM snowid_plain.ids_during(tstzrange(t, NULL), layout));
COMMENT ON FUNCTION snowid_plain.min_id IS 'internal: the least ID from a time on, or the number after the layout''s last if there is none';

CREATE OR REPLACE FUNCTION snowid_plain.to_base32(id bigint) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    digits text := '';
BEGIN
    IF id < 0 THEN
        RAISE numeric_value_out_of_range USING MESSAGE = format('ID %s is negative', id),
            HINT = 'Leave out keys that are not Snowflake IDs, for instance with WHERE id >= 0.';
    END IF;
    FOR shift IN 0..60 BY 5 LOOP
        digits := substr('0123456789ABCDEFGHJKMNPQRSTVWXYZ', ((id >> shift) & 31)::integer + 1, 1) || digits;
    END LOOP;
    RETURN digits;
END
$$;
COMMENT ON FUNCTION snowid_plain.to_base32 IS 'internal: use snowflake_to_base32';

CREATE OR REPLACE FUNCTION snowid_plain.from_base32(given text) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    separators constant text := E'[-\\s\\u0085\\u00a0\\u1680\\u2000-\\u200a\\u2010-\\u2014\\u2028\\u2029\\u202f\\u205f\\u3000\\ufeff]';
    digits constant text COLLATE "C" := translate(regexp_replace(upper(left(given, 100) COLLATE "C"), separators, '', 'g'), 'OIL', '011');
    fault constant text := CASE
        WHEN octet_length(given) > 100 THEN format('It has %s bytes, and the limit is 100.', octet_length(given))
        WHEN digits ~ '[^0-9A-TV-Z]' THEN format('"%s" is not a digit.', substring(digits FROM '[^0-9A-TV-Z]'))
        WHEN length(digits) <> 13 THEN format('The number of digits is %s.', length(digits)) END;
    id bigint := 0;
BEGIN
    IF fault IS NOT NULL THEN
        RAISE invalid_text_representation USING MESSAGE = 'invalid base32 ID', DETAIL = fault,
            HINT = 'An ID is 13 digits from 0 to 9 and A to Z, without U, such as 01226N0640J7K.';
    ELSIF digits >= '8' THEN
        RAISE numeric_value_out_of_range USING MESSAGE = format('base32 ID "%s" is out of range for type bigint', given),
            DETAIL = 'The greatest ID is 7ZZZZZZZZZZZZ.', HINT = 'Check the first digit.';
    END IF;
    FOR place IN 1..13 LOOP
        id := id * 32 + (strpos('0123456789ABCDEFGHJKMNPQRSTVWXYZ', substr(digits, place, 1)) - 1);
    END LOOP;
    RETURN id;
END
$$;
COMMENT ON FUNCTION snowid_plain.from_base32 IS 'internal: use snowflake_from_base32';

-- Copies

CREATE OR REPLACE FUNCTION snowid_plain.store_origin(origin snowid_plain.provenance) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('CREATE OR REPLACE FUNCTION snowid_plain.origin() RETURNS snowid_plain.provenance
                    STABLE STRICT PARALLEL SAFE RETURN %L::snowid_plain.provenance', origin);
END
$$;
COMMENT ON FUNCTION snowid_plain.store_origin IS 'internal: records the origin, as a constant like the node number';

IF NOT has_origin THEN
    PERFORM snowid_plain.store_origin(ROW(NULL, NULL, NULL, NULL, NULL, NULL, NULL, false));
END IF;
COMMENT ON FUNCTION snowid_plain.origin IS 'internal: the database that the node number was given to; its anchor is null until then';

CREATE OR REPLACE FUNCTION snowid_plain.moved_here(origin snowid_plain.provenance) RETURNS snowid_plain.provenance
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    origin.database_oid := (SELECT oid FROM pg_database WHERE datname = current_database());
    origin.counter_oid := to_regclass('snowid_plain.counter');
    origin.birthmark_oid := to_regtype('snowid_plain.birthmark');
    origin.birthmark_xmin := (SELECT xmin FROM pg_type WHERE oid = origin.birthmark_oid);
    origin.system_identifier := NULL;
    IF has_function_privilege('pg_control_system()', 'EXECUTE') THEN
        origin.system_identifier := (pg_control_system()).system_identifier;
    END IF;
    RETURN origin;
END
$$;
COMMENT ON FUNCTION snowid_plain.moved_here IS 'internal: an origin, with the identifiers that this database has now';

CREATE OR REPLACE FUNCTION snowid_plain.sign_of_copy(origin snowid_plain.provenance) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    here constant snowid_plain.provenance := snowid_plain.moved_here(origin);
BEGIN
    RETURN CASE
        WHEN origin.anchor IS NULL THEN NULL
        WHEN (here.counter_oid, here.birthmark_oid) IS DISTINCT FROM (origin.counter_oid, origin.birthmark_oid)
            THEN 'The objects in schema snowid_plain have new OIDs, so they were restored from a dump or copied with the schema.'
        WHEN here.database_oid <> origin.database_oid
            THEN 'The database has a new OID, so it was made from a template.'
        -- pg_upgrade changes the identifier too, but it writes the catalog anew.
        WHEN here.system_identifier <> origin.system_identifier AND here.birthmark_xmin = origin.birthmark_xmin
            THEN 'The server has its source''s files and a new system identifier, as after pg_createsubscriber.' END;
END
$$;
COMMENT ON FUNCTION snowid_plain.sign_of_copy IS 'internal: what shows that this database is a copy of its origin, or null';

-- IMMUTABLE, so that a connection works it out once. The answer changes only with the origin, and a new origin voids all plans.
CREATE OR REPLACE FUNCTION snowid_plain.due_anchor(origin snowid_plain.provenance) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF snowid_plain.sign_of_copy(origin) IS NULL THEN
        RETURN origin.anchor;
    ELSIF origin.takes_over THEN
        RETURN hashtextextended(snowid_plain.moved_here(origin)::text, 0) & 9223372036854775807;
    END IF;
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION snowid_plain.due_anchor IS 'internal: what the anchor must be for this database to issue, or null if it may not';

CREATE OR REPLACE FUNCTION snowid_plain.is_anchored() RETURNS boolean VOLATILE
RETURN pg_sequence_last_value('snowid_plain.anchor') = snowid_plain.due_anchor(snowid_plain.origin());
COMMENT ON FUNCTION snowid_plain.is_anchored IS 'internal: true if the node number and the sequences are this database''s own';

CREATE OR REPLACE FUNCTION snowid_plain.is_overwritten() RETURNS boolean VOLATILE
RETURN (snowid_plain.origin()).anchor IS NOT NULL AND snowid_plain.is_anchored() IS NOT TRUE
    AND pg_sequence_last_value('snowid_plain.anchor') IS DISTINCT FROM (snowid_plain.origin()).anchor;
COMMENT ON FUNCTION snowid_plain.is_overwritten IS 'internal: whether the sequences may be below IDs that this database or its source issued';

CREATE OR REPLACE FUNCTION snowid_plain.check_origin(due_anchor bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    origin constant snowid_plain.provenance := snowid_plain.origin();
BEGIN
    IF origin.anchor IS NULL THEN
        RETURN;
    ELSIF due_anchor IS NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('cannot issue IDs as node %s in a copy of the database that has that number', snowid_plain.node()),
            DETAIL = snowid_plain.sign_of_copy(origin),
            HINT = 'As the database''s owner, give it a number of its own with SELECT snowflake_configure(node => N); '
                'or, if the source is gone for good, run SELECT snowflake_configure(take_over => true);';
    ELSIF pg_sequence_last_value('snowid_plain.anchor') IS DISTINCT FROM due_anchor AND NOT origin.takes_over THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'cannot issue IDs from sequences that were overwritten',
            DETAIL = 'The sequences in schema snowid_plain were restarted, or set from another database, so they may be below earlier IDs.',
            HINT = 'When all rows are loaded, run SELECT snowflake_advance_all(); as the database''s owner.';
    END IF;
END
$$;
COMMENT ON FUNCTION snowid_plain.check_origin IS 'internal: refuses a copy, and sequences that were overwritten, unless on_copy is take_over';

CREATE OR REPLACE FUNCTION snowid_plain.keeper() RETURNS name
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = 'snowid_plain');
COMMENT ON FUNCTION snowid_plain.keeper IS 'internal: the role that owns the plain edition';

CREATE OR REPLACE FUNCTION snowid_plain.bind(origin snowid_plain.provenance) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- A restore makes types before sequences. This type is younger than the counter, so no restore can repeat both OIDs.
    IF to_regtype('snowid_plain.birthmark') IS NOT NULL THEN
        DROP DOMAIN snowid_plain.birthmark;
    END IF;
    CREATE DOMAIN snowid_plain.birthmark AS boolean;
    COMMENT ON DOMAIN snowid_plain.birthmark IS 'internal: its OID tells this database from a restored dump of it';
    EXECUTE format('ALTER DOMAIN snowid_plain.birthmark OWNER TO %I', snowid_plain.keeper());
    -- After ALTER SEQUENCE, a rollback undoes setval too.
    ALTER SEQUENCE snowid_plain.anchor RESTART;
    origin.anchor := setval('snowid_plain.anchor', uuid_hash_extended(gen_random_uuid(), 0) & 9223372036854775807);
    PERFORM snowid_plain.store_origin(snowid_plain.moved_here(origin));
END
$$;
COMMENT ON FUNCTION snowid_plain.bind IS 'internal: makes this database the origin, and the sequences its own';

-- Sums. These are inlined into snowflake_nextval, where each operator that is left costs.

CREATE OR REPLACE FUNCTION snowid_plain.low_bits(layout snowid_plain.layout) RETURNS integer
IMMUTABLE PARALLEL SAFE RETURN (layout).time_shift - (layout).node_bits;
COMMENT ON FUNCTION snowid_plain.low_bits IS 'internal: the number of bits below the tick in a sum';

CREATE OR REPLACE FUNCTION snowid_plain.fits(sum bigint, layout snowid_plain.layout) RETURNS boolean
IMMUTABLE PARALLEL SAFE
RETURN sum <= ((layout).last_tick << snowid_plain.low_bits(layout)) + ~(-1::bigint << snowid_plain.low_bits(layout));
COMMENT ON FUNCTION snowid_plain.fits IS 'internal: whether a sum is within the layout''s last tick';

CREATE OR REPLACE FUNCTION snowid_plain.id_of(sum bigint, node integer, layout snowid_plain.layout) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN sum + (sum >> (layout).node_shift) * (~(-1::bigint << (layout).node_bits) << (layout).node_shift)
    + (node::bigint << (layout).node_shift);
COMMENT ON FUNCTION snowid_plain.id_of IS 'internal: a sum with the node field spliced in';

CREATE OR REPLACE FUNCTION snowid_plain.clock_tick(layout snowid_plain.layout) RETURNS bigint VOLATILE
RETURN floor((date_part('epoch', clock_timestamp()) * 1000 - (layout).epoch_ms) / (layout).tick_ms);
COMMENT ON FUNCTION snowid_plain.clock_tick IS 'internal: the tick that the clock is in, which may be outside the layout';

CREATE OR REPLACE FUNCTION snowid_plain.is_recent(sum bigint, ms bigint, layout snowid_plain.layout) RETURNS boolean VOLATILE
RETURN snowid_plain.fits(sum, layout) AND date_part('epoch', clock_timestamp())
    < (sum >> snowid_plain.low_bits(layout))::float8 * ((layout).tick_ms::float8 / 1000)
      + ((layout).epoch_ms + greatest(ms, (layout).tick_ms))::float8 / 1000;
COMMENT ON FUNCTION snowid_plain.is_recent IS 'internal: whether a sum fits the layout, and is dated less than a tick or this many milliseconds ago';

-- Raising the offset in every millisecond would cost a busy database as much as all the rest, so a sum may lag by 10 ms.
-- The planner drops each test that is on the layout alone. Past the end of a layout of 63 bits, id_of overflows and fails.
CREATE OR REPLACE FUNCTION snowid_plain.is_usual(seen bigint, sum bigint, layout snowid_plain.layout) RETURNS boolean VOLATILE
RETURN ((layout).last_tick = 9223372036854775807 >> (layout).time_shift OR snowid_plain.fits(sum, layout))
    AND CASE WHEN (layout).tick_ms = 1
        THEN clock_timestamp() < to_timestamp(
            sum::float8 * (0.001::float8 / (1::bigint << snowid_plain.low_bits(layout))) + ((layout).epoch_ms + 9)::float8 / 1000)
        ELSE snowid_plain.is_recent(sum, 10, layout) END
    AND seen = pg_sequence_last_value('snowid_plain.offset') AND snowid_plain.is_anchored();
COMMENT ON FUNCTION snowid_plain.is_usual IS 'internal: true if a sum is recent, and was drawn under the offset that was seen, in the original database';

CREATE OR REPLACE FUNCTION snowid_plain.tick_start(sum bigint, layout snowid_plain.layout) RETURNS bigint
IMMUTABLE PARALLEL SAFE RETURN sum & (-1::bigint << snowid_plain.low_bits(layout));
COMMENT ON FUNCTION snowid_plain.tick_start IS 'internal: the first sum in the tick of a sum';

CREATE OR REPLACE FUNCTION snowid_plain.can_route(shard_key bigint, shards bigint, layout snowid_plain.layout) RETURNS boolean
IMMUTABLE PARALLEL SAFE
RETURN shards BETWEEN 1 AND 1::bigint << (layout).sequence_bits AND shard_key >= 0 AND (layout).sequence_shift = 0;
COMMENT ON FUNCTION snowid_plain.can_route IS 'internal: whether the layout has IDs for this shard';

CREATE OR REPLACE FUNCTION snowid_plain.is_on_shard(sum bigint, shard_key bigint, shards bigint) RETURNS boolean STABLE
RETURN snowid_plain.id_of(sum, snowid_plain.node(), snowid_plain.in_force()) % shards = shard_key % shards;
COMMENT ON FUNCTION snowid_plain.is_on_shard IS 'internal: whether the ID of a sum goes to this shard';

-- lastval() reads the sequence that nextval was last called on. Without the nextval here it would give the counter.
CREATE OR REPLACE FUNCTION snowid_plain.hand_out(id bigint) RETURNS bigint VOLATILE
RETURN setval('snowid_plain.issued', id, nextval('snowid_plain.issued') IS NOT NULL);
COMMENT ON FUNCTION snowid_plain.hand_out IS 'internal: makes an ID the connection''s last, and returns it';

-- Raising the offset

CREATE OR REPLACE FUNCTION snowid_plain.restarted_sum() RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (SELECT o.last_value + c.last_value FROM snowid_plain.offset o, snowid_plain.counter c WHERE o.is_called OR o.last_value > 0);
END
$$;
COMMENT ON FUNCTION snowid_plain.restarted_sum IS 'internal: the sum after ALTER SEQUENCE ... RESTART WITH, which pg_sequence_last_value does not show';

CREATE OR REPLACE FUNCTION snowid_plain.last_sum() RETURNS bigint VOLATILE
RETURN coalesce(pg_sequence_last_value('snowid_plain.offset') + pg_sequence_last_value('snowid_plain.counter'), snowid_plain.restarted_sum());
COMMENT ON FUNCTION snowid_plain.last_sum IS 'internal: a sum that none issued is above, or null before the first ID';

CREATE OR REPLACE FUNCTION snowid_plain.horizon_writers() RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (SELECT string_agg(DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, ', ')
            FROM pg_class, aclexplode(relacl) WHERE oid = snowid_plain.horizon() AND grantee <> relowner AND privilege_type = 'UPDATE');
END
$$;
COMMENT ON FUNCTION snowid_plain.horizon_writers IS 'internal: the roles besides the owner that may set snowflake_horizon, or null';

CREATE OR REPLACE FUNCTION snowid_plain.first_tick(above bigint, is_accepted boolean) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- First: it waits for a snowflake_configure that is under way, and takes in what that changed.
    sum constant bigint := snowid_plain.last_sum();
    layout constant snowid_plain.layout := snowid_plain.in_force();
    -- After RESTART WITH, it is not known how much of the sum's tick is used.
    tick constant bigint := greatest(snowid_plain.clock_tick(layout),
        (sum >> snowid_plain.low_bits(layout)) + (pg_sequence_last_value('snowid_plain.offset') IS NULL)::integer);
    a_day_on constant bigint := tick + 86400000 / layout.tick_ms;
    -- Given a variable, least_id would be parsed and planned in each transaction.
    least_tick constant bigint := ((snowid_plain.least_id(snowid_plain.in_force()) - 1) >> layout.time_shift) + 1;
    -- What a dump of the extension brought.
    restored constant bigint := pg_sequence_last_value(snowid_plain.horizon());
BEGIN
    IF snowid_plain.node() IS NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'cannot issue an ID without a node number',
            DETAIL = 'Each database that writes to the same tables needs a number of its own.',
            HINT = 'As the database''s owner, run SELECT snowflake_configure(node => N); with a number that no other has.';
    END IF;
    -- A grant must neither move ID time nor stop a database that is issuing.
    IF restored >> layout.time_shift >= tick AND restored > coalesce(above, -1) THEN
        IF snowid_plain.horizon_writers() IS NULL THEN
            IF sum IS NULL OR restored >> layout.time_shift < least(a_day_on, layout.last_tick) THEN
                above := restored;
            END IF;
        ELSIF sum IS NULL THEN
            RAISE object_not_in_prerequisite_state USING MESSAGE = 'cannot trust the sequence snowflake_horizon',
                DETAIL = format('Its value is ahead of the clock, and it can be set by %s.', snowid_plain.horizon_writers()),
                HINT = format('As the owner, run SELECT snowflake_advance(%s); if a restore set it, or else ALTER SEQUENCE %s RESTART;',
                              restored, snowid_plain.horizon());
        END IF;
    END IF;
    IF tick < 0 THEN
        RAISE datetime_field_overflow USING MESSAGE = 'cannot issue an ID before the layout''s epoch',
            DETAIL = format('The time is %s, and the layout is "%s".', clock_timestamp(), layout.definition),
            HINT = 'Correct the clock, or the layout with snowflake_configure.';
    ELSIF greatest(tick, (above >> layout.time_shift) + 1) < least_tick THEN
        RAISE datetime_field_overflow USING MESSAGE = 'cannot issue an ID so soon after the layout''s epoch',
            DETAIL = format('In layout "%s", values below %s are taken for serial keys.', layout.definition, snowid_plain.least_id(layout)),
            HINT = 'Give snowflake_configure a layout whose epoch is at least an hour ago, or correct the clock.';
    ELSIF tick > layout.last_tick THEN
        RAISE sequence_generator_limit_exceeded USING MESSAGE = 'cannot issue an ID after the layout''s last tick',
            DETAIL = format('The time is %s, and the layout is "%s".', clock_timestamp(), layout.definition),
            HINT = 'Correct the clock, or give the layout more bits for time with snowflake_configure.';
    ELSIF above >> layout.time_shift >= layout.last_tick THEN
        RAISE numeric_value_out_of_range USING MESSAGE = format('cannot go above ID %s', above),
            DETAIL = format('The layout "%s" has no greater ID.', layout.definition),
            HINT = 'Give snowflake_configure the layout that made that ID, or start afresh as the manual of the plain edition says.';
    ELSIF above >> layout.time_shift > a_day_on AND NOT is_accepted THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('could not go above ID %s', above),
            DETAIL = format('In layout "%s" it is dated over a day ahead.', layout.definition),
            HINT = 'Check the clock and the layout. To date new IDs that far ahead, for good, '
                'run SELECT snowflake_accept_clock(); within ten minutes, and try again.';
    END IF;
    RETURN greatest(tick, (above >> layout.time_shift) + 1);
END
$$;
COMMENT ON FUNCTION snowid_plain.first_tick IS 'internal: the least tick for a new ID that must be above a given one, or the reason why there is none';

-- The caller has the turn, so ticks begin one at a time: at the clock's speed, or at half of it while they are ahead.
CREATE OR REPLACE FUNCTION snowid_plain.wait_for_tick(tick bigint, layout snowid_plain.layout) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    began constant float8 := date_part('epoch', clock_timestamp()) * 1000;
    ends constant float8 := least(layout.epoch_ms + tick::float8 * layout.tick_ms, began + 2 * layout.tick_ms);
BEGIN
    -- If the clock stepped back by an hour during pg_sleep, that would sleep for the hour.
    WHILE date_part('epoch', clock_timestamp()) * 1000 BETWEEN began AND ends LOOP
    END LOOP;
END
$$;
COMMENT ON FUNCTION snowid_plain.wait_for_tick IS 'internal: waits until the clock is in a tick, but for two ticks at most';

CREATE OR REPLACE FUNCTION snowid_plain.claim(
    shard_key bigint = 0, shards bigint = 1, above bigint = NULL, is_accepted boolean = false, waits boolean = true) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- This locks the offset before the turn, in the order that snowflake_configure does.
    seen bigint := pg_sequence_last_value('snowid_plain.offset');
    layout constant snowid_plain.layout := snowid_plain.in_force();
    low_bits constant integer := snowid_plain.low_bits(layout);
    sequence_mask constant bigint := ~(-1::bigint << layout.sequence_bits);
    slack bigint := 1;
    least_sum bigint;
    drawn bigint;
    sum bigint;
    id bigint;
BEGIN
    -- This block always rolls back. That frees the lock at once, on a cancel too, and setval stays.
    BEGIN
        IF waits THEN
            LOCK snowid_plain.turn IN SHARE UPDATE EXCLUSIVE MODE;
        ELSE
            LOCK snowid_plain.turn IN SHARE UPDATE EXCLUSIVE MODE NOWAIT;
        END IF;
        least_sum := snowid_plain.first_tick(above, is_accepted) << low_bits;
        LOOP
            seen := pg_sequence_last_value('snowid_plain.offset');
            drawn := nextval('snowid_plain.counter');
            sum := seen + drawn;
            -- Another call may have raised the offset while this one waited.
            EXIT WHEN sum >= least_sum AND shards = 1;

            -- A tick starts at a scattered number, so that id % n is even. random() belongs to the caller.
            sum := greatest(least_sum + (hashint8(drawn) & sequence_mask), coalesce(seen, 0) + drawn + slack);
            WHILE shards > 1 LOOP
                id := snowid_plain.id_of(sum, snowid_plain.node(), layout);
                EXIT WHEN id % shards = shard_key % shards;
                -- A carry out of the sequence field can change the remainder, so stop there and look again.
                sum := least(sum + (shard_key % shards - id % shards + shards) % shards, (sum | sequence_mask) + 1);
            END LOOP;
            -- The last draw below takes the number after the sum.
            IF (sum + 1) >> low_bits > greatest((seen + drawn - 1) >> low_bits, snowid_plain.clock_tick(layout)) THEN
                PERFORM snowid_plain.wait_for_tick((sum + 1) >> low_bits, layout);
            END IF;
            -- Draws under the new offset come after ours, so they are above the sum. Those under the old
            -- one come before the next draw. If that has not passed the sum, no other call can have it.
            PERFORM setval('snowid_plain.offset', sum - drawn);
            EXIT WHEN coalesce(seen, 0) + nextval('snowid_plain.counter') <= sum;
            slack := slack * 4;
        END LOOP;
        RAISE SQLSTATE 'SF000';
    EXCEPTION
        WHEN SQLSTATE 'SF000' THEN
            NULL;
        WHEN lock_not_available THEN
            IF waits THEN
                RAISE;
            END IF;
            RETURN NULL;
    END;
    IF NOT snowid_plain.fits(sum, layout) THEN
        -- The offset is past the end now, so this gives the error.
        PERFORM snowid_plain.first_tick(NULL, false);
    END IF;
    RETURN snowid_plain.id_of(sum, snowid_plain.node(), layout);
END
$$;
COMMENT ON FUNCTION snowid_plain.claim IS 'internal: raises the offset to the clock, over an ID or to a shard, and returns a new ID; null if it would have to wait and may not';

CREATE OR REPLACE FUNCTION snowid_plain.finish_call(seen bigint, first_sum bigint, sum bigint, shard_key bigint, shards bigint) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    layout constant snowid_plain.layout := snowid_plain.in_force();
    low_bits constant integer := snowid_plain.low_bits(layout);
    due_anchor constant bigint := snowid_plain.due_anchor(snowid_plain.origin());
    can_serve boolean;
    id bigint;
BEGIN
    LOOP
        IF (pg_sequence_last_value('snowid_plain.anchor') = due_anchor) IS NOT TRUE THEN
            PERFORM snowid_plain.check_origin(due_anchor), snowid_plain.first_tick(NULL, false);
            -- Neither has refused, so on_copy is take_over.
            PERFORM snowid_plain.go_above_keys(needs_all => false), setval('snowid_plain.anchor', due_anchor);
        ELSE
            -- The call whose draws begin a tick waits for it.
            IF first_sum <= snowid_plain.tick_start(sum, layout) AND sum >> low_bits > snowid_plain.clock_tick(layout) THEN
                -- This block always rolls back, to free the lock.
                BEGIN
                    LOCK snowid_plain.turn IN SHARE UPDATE EXCLUSIVE MODE;
                    PERFORM snowid_plain.wait_for_tick(sum >> low_bits, layout);
                    RAISE SQLSTATE 'SF000';
                EXCEPTION WHEN SQLSTATE 'SF000' THEN
                    NULL;
                END;
            END IF;
            -- If all waited for the turn, the queue would never end. So a sum may lag by 100 ms while another call has the turn.
            can_serve := (snowid_plain.is_recent(sum, 100, layout) AND snowid_plain.is_on_shard(sum, shard_key, shards)) IS TRUE;
            id := CASE WHEN NOT (can_serve AND snowid_plain.is_recent(sum, 9, layout))
                THEN snowid_plain.claim(shard_key, shards, waits => NOT can_serve) END;
            IF id IS NULL AND seen = pg_sequence_last_value('snowid_plain.offset') THEN
                id := snowid_plain.id_of(sum, snowid_plain.node(), layout);
            END IF;
            IF id IS NOT NULL AND pg_sequence_last_value('snowid_plain.anchor') = due_anchor THEN
                RETURN id;
            END IF;
        END IF;
        seen := pg_sequence_last_value('snowid_plain.offset');
        first_sum := seen + nextval('snowid_plain.counter');
        sum := first_sum;
    END LOOP;
END
$$;
COMMENT ON FUNCTION snowid_plain.finish_call IS 'internal: the ID for a call whose draws were not usual, or the reason why there is none';

CREATE OR REPLACE FUNCTION snowid_plain.refuse_route(shard_key bigint, shards bigint) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    layout constant snowid_plain.layout := snowid_plain.in_force();
BEGIN
    IF shards NOT BETWEEN 1 AND 1::bigint << layout.sequence_bits THEN
        RAISE invalid_parameter_value USING MESSAGE = format('cannot route an ID among %s shards', shards),
            DETAIL = format('The layout''s sequence field allows 1 to %s shards.', 1::bigint << layout.sequence_bits),
            HINT = 'Pass the number of shards as the second argument.';
    ELSIF shard_key < 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = format('cannot route an ID by the negative shard key %s', shard_key),
            HINT = 'Pass the number of the shard that the row goes to.';
    END IF;
    RAISE feature_not_supported USING MESSAGE = format('cannot route an ID in layout "%s"', layout.definition),
        HINT = 'Use a layout whose lowest field is the sequence.';
END
$$;
COMMENT ON FUNCTION snowid_plain.refuse_route IS 'internal: says why the layout has no IDs for this shard';

-- Steering

CREATE OR REPLACE FUNCTION snowid_plain.check_owner(action text) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT pg_has_role(snowid_plain.keeper(), 'USAGE') THEN
        RAISE insufficient_privilege USING MESSAGE = format('permission denied for function %s', action),
            DETAIL = 'In the plain edition it is for the owner alone.', HINT = format('Call it as role "%s".', snowid_plain.keeper());
    END IF;
END
$$;
COMMENT ON FUNCTION snowid_plain.check_owner IS 'internal: refuses a caller that lacks the rights of the edition''s owner';

CREATE OR REPLACE FUNCTION snowid_plain.advance(id bigint) RETURNS void
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    layout constant snowid_plain.layout := snowid_plain.in_force();
    clock constant bigint := floor(date_part('epoch', clock_timestamp()));
    dated constant float8 := (layout.epoch_ms + (id >> layout.time_shift)::float8 * layout.tick_ms) / 1000;
    is_accepted boolean;
BEGIN
    PERFORM snowid_plain.check_owner('snowflake_advance');
    -- The second try may bring an ID that is newer by as long as the refusal and the consent last.
    is_accepted := clock - pg_sequence_last_value('snowid_plain.consent') BETWEEN 0 AND 600
        AND dated <= pg_sequence_last_value('snowid_plain.refused') + 1200;
    BEGIN
        PERFORM snowid_plain.claim(above => id, is_accepted => is_accepted IS TRUE);
    EXCEPTION WHEN object_not_in_prerequisite_state THEN
        PERFORM setval('snowid_plain.consent', -clock), setval('snowid_plain.refused', least(dated, 1e18)::bigint);
        RAISE;
    END;
END
$$;
COMMENT ON FUNCTION snowid_plain.advance IS 'internal: use snowflake_advance';

CREATE OR REPLACE FUNCTION snowid_plain.accept_clock() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    clock constant bigint := floor(date_part('epoch', clock_timestamp()));
BEGIN
    PERFORM snowid_plain.check_owner('snowflake_accept_clock');
    IF snowid_plain.horizon_writers() IS NULL THEN
        PERFORM snowid_plain.claim(above => pg_sequence_last_value(snowid_plain.horizon()), is_accepted => true);
    ELSIF pg_sequence_last_value(snowid_plain.horizon()) > snowid_plain.claim() THEN
        RAISE WARNING USING MESSAGE = 'did not go above the sequence snowflake_horizon',
            DETAIL = format('It can be set by %s.', snowid_plain.horizon_writers()),
            HINT = format('If a restore set it, run SELECT snowflake_advance(%s);', pg_sequence_last_value(snowid_plain.horizon()));
    END IF;
    IF clock + pg_sequence_last_value('snowid_plain.consent') BETWEEN 0 AND 600 THEN
        PERFORM setval('snowid_plain.consent', clock);
    END IF;
END
$$;
COMMENT ON FUNCTION snowid_plain.accept_clock IS 'internal: use snowflake_accept_clock';

CREATE OR REPLACE FUNCTION snowid_plain.key_columns() RETURNS TABLE (relation regclass, is_partitioned boolean, key name)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY WITH keyed AS (
        SELECT c.oid, relkind, relispartition, attname
        FROM pg_class c JOIN pg_attribute a ON attrelid = c.oid JOIN pg_type t ON t.oid = atttypid
        LEFT JOIN pg_attrdef d ON (adrelid, adnum) = (attrelid, attnum)
        WHERE relkind IN ('r', 'p') AND relpersistence <> 't'
          -- A domain has the output function of its base type.
          AND typoutput::oid IN ('int8out'::regproc, 'numeric_out'::regproc)
          -- A column with no default of its own has its domain's.
          AND (coalesce(d.tableoid, t.tableoid), coalesce(d.oid, t.oid)) IN (
              SELECT classid, objid FROM pg_depend JOIN pg_proc p ON (p.tableoid, p.oid) = (refclassid, refobjid)
              WHERE proname IN ('snowflake_nextval', 'snowflake_id'))
          -- What a default makes of an ID, such as a mask, is no ID. So it must be the call alone, or a cast of it.
          AND coalesce(pg_get_expr(adbin, adrelid), pg_get_expr(typdefaultbin, 0))
              ~ format('^%1$s.*[)]$|^[(]+%1$s([^()]|[(][^()]*[)])*[)]([)]::[^ ]+)+$', '(("[^"]*")+|[a-z0-9_]+)[.]snowflake_(id|nextval)[(]'))
    SELECT oid::regclass, relkind = 'p', attname FROM keyed AS k
    WHERE NOT (relispartition AND EXISTS (
        SELECT FROM pg_inherits JOIN keyed AS parent ON parent.oid = inhparent WHERE inhrelid = k.oid AND parent.attname = k.attname));
END
$$;
COMMENT ON FUNCTION snowid_plain.key_columns IS 'internal: the columns whose default is a new ID';

CREATE OR REPLACE FUNCTION snowid_plain.go_above_keys(needs_all boolean) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    target record;
    key bigint;
    keys bigint[] := '{}';
    places text[] := '{}';
    detail text;
    hint text;
BEGIN
    FOR target IN SELECT * FROM snowid_plain.key_columns() LOOP
        BEGIN
            EXECUTE format('SELECT max(%1$I) FROM %2$s %3$s WHERE %1$I <= 9223372036854775807',
                           target.key, CASE WHEN NOT target.is_partitioned THEN 'ONLY' END, target.relation) INTO key;
            keys := keys || key;
            places := places || format('%s.%I', target.relation, target.key);
        EXCEPTION WHEN insufficient_privilege THEN
            CONTINUE WHEN pg_relation_size(target.relation) = 0
                AND NOT EXISTS (SELECT FROM pg_partition_tree(target.relation) WHERE pg_relation_size(relid) > 0);
            hint := 'Run SELECT snowflake_advance_all(); as a role that can read every row of it. '
                'GRANT SELECT or ALTER TABLE ... NO FORCE ROW LEVEL SECURITY can allow that.';
            IF needs_all THEN
                RAISE insufficient_privilege USING MESSAGE = format('could not read the keys of table %s', target.relation),
                    DETAIL = format('The error was: %s.', SQLERRM), HINT = hint;
            END IF;
            RAISE WARNING USING MESSAGE = format('did not read the keys of table %s', target.relation),
                DETAIL = format('The error was: %s.', SQLERRM), HINT = hint;
        END;
    END LOOP;
    FOR target IN SELECT * FROM unnest(keys, places) AS found (id, place) WHERE id IS NOT NULL ORDER BY id DESC LOOP
        BEGIN
            PERFORM snowid_plain.advance(target.id);
            RETURN target.id;
        EXCEPTION WHEN object_not_in_prerequisite_state OR numeric_value_out_of_range THEN
            GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
            detail := format('%s The key is in %s.', detail, target.place);
            IF needs_all THEN
                RAISE USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM, DETAIL = detail, HINT = hint;
            END IF;
            RAISE WARNING USING MESSAGE = SQLERRM, DETAIL = detail,
                HINT = 'If it is an ID, run SELECT snowflake_advance_all(); which says how to go above it.';
        END;
    END LOOP;
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION snowid_plain.go_above_keys IS 'internal: goes above the greatest key, and returns it; unless it needs all, it passes over a column that stops it';

CREATE OR REPLACE FUNCTION snowid_plain.stop_issuing() RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- LOCK does not take a sequence. This waits for each transaction that has asked for an ID.
    ALTER SEQUENCE snowid_plain.offset NO CYCLE;
    RETURN snowid_plain.id_of(snowid_plain.last_sum(), snowid_plain.node(), snowid_plain.in_force());
END
$$;
COMMENT ON FUNCTION snowid_plain.stop_issuing IS 'internal: keeps others from issuing until the commit, and returns an ID that none issued is above';

CREATE OR REPLACE FUNCTION snowid_plain.check_number(node integer, layout snowid_plain.layout) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF node >> layout.node_bits <> 0 THEN
        RAISE numeric_value_out_of_range USING MESSAGE = format('node %s does not fit the layout', node),
            DETAIL = format('In layout "%s", node is from 0 to %s.', layout.definition, ~(-1 << layout.node_bits)),
            HINT = 'Use a number in that range, or a layout with more bits for node.';
    ELSIF layout.tick_ms > 1000 OR layout.sequence_bits = 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = format('cannot issue IDs in layout "%s"', layout.definition),
            HINT = 'Use a tick of at most 1000 ms, and give sequence at least one bit.';
    ELSIF node IS DISTINCT FROM snowid_plain.node() AND EXISTS (SELECT FROM pg_extension WHERE extname = 'citus') THEN
        RAISE feature_not_supported USING MESSAGE = 'cannot set the plain edition''s node number in a database that has Citus',
            DETAIL = 'Citus would copy the number to every node, and their IDs would repeat.',
            HINT = 'Move to the extension snowid, as the manual of the plain edition says.';
    END IF;
END
$$;
COMMENT ON FUNCTION snowid_plain.check_number IS 'internal: refuses a node number and a layout that this database cannot issue with';

CREATE OR REPLACE FUNCTION snowid_plain.configure(node integer, given text, take_over boolean, on_copy text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    layout snowid_plain.layout := snowid_plain.parse(given);
    policy constant text := regexp_replace(lower(on_copy COLLATE "C"), E'[-_\\s]', '', 'g');
    origin snowid_plain.provenance := snowid_plain.origin();
    bound bigint;
    is_copy boolean;
    is_overwritten boolean;
    binds boolean;
BEGIN
    PERFORM snowid_plain.check_owner('snowflake_configure');
    IF policy NOT IN ('refuse', 'takeover') THEN
        RAISE invalid_parameter_value USING MESSAGE = format('unknown value "%s" for on_copy', on_copy),
            HINT = 'Give ''refuse'' or ''take_over''.';
    ELSIF pg_sequence_last_value('snowid_plain.anchor') = origin.anchor AND snowid_plain.sign_of_copy(origin) IS NULL
        AND (node <> snowid_plain.node() OR (given IS NOT NULL AND layout <> snowid_plain.in_force())
             OR (policy = 'takeover') <> origin.takes_over) IS NOT TRUE THEN
        -- Nothing changes, so inserts need not wait.
        RETURN;
    END IF;

    bound := snowid_plain.stop_issuing();
    -- Another call may have changed the origin while this one waited.
    origin := snowid_plain.origin();
    is_copy := snowid_plain.sign_of_copy(origin) IS NOT NULL;
    is_overwritten := snowid_plain.is_overwritten();
    IF take_over AND coalesce(node, snowid_plain.node()) IS NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'there is no node number to take over',
            DETAIL = 'Neither this database nor its source was given one.', HINT = 'Run SELECT snowflake_configure(node => N);';
    END IF;
    take_over := (take_over OR origin.takes_over OR policy = 'takeover') IS TRUE;
    origin.takes_over := coalesce(policy = 'takeover', origin.takes_over);
    IF is_copy THEN
        origin.source_node := snowid_plain.node();
    END IF;
    IF node = origin.source_node AND NOT take_over THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('cannot give a copy its source''s node number %s', node),
            DETAIL = 'The source may still issue IDs under it.',
            HINT = 'Give a number that no other database has. If the source is gone for good, add take_over => true.';
    END IF;
    binds := CASE WHEN is_copy THEN take_over OR node IS NOT NULL ELSE is_overwritten OR (origin.anchor IS NULL AND node IS NOT NULL) END;
    node := coalesce(node, snowid_plain.node());
    origin.source_node := nullif(origin.source_node, node);
    layout := coalesce(layout, snowid_plain.in_force());
    PERFORM snowid_plain.check_number(node, layout);

    IF layout <> snowid_plain.in_force() OR is_overwritten THEN
        -- A sum means nothing in another layout, and one from elsewhere may be too far ahead. So go above it as
        -- above any ID. Unlike setval, this is undone if that is refused.
        ALTER SEQUENCE snowid_plain.offset RESTART;
        ALTER SEQUENCE snowid_plain.counter RESTART;
    END IF;
    PERFORM snowid_plain.store(node, layout);
    PERFORM snowid_plain.advance(bound);
    IF binds THEN
        -- Sequences that came whole with a copy are above its source's IDs already, so no table may stand in the way.
        PERFORM snowid_plain.go_above_keys(needs_all => is_overwritten), snowid_plain.bind(origin);
    ELSE
        PERFORM snowid_plain.store_origin(origin);
    END IF;
END
$$;
COMMENT ON FUNCTION snowid_plain.configure(integer, text, boolean, text) IS 'internal: use snowflake_configure';

CREATE OR REPLACE FUNCTION snowid_plain.advance_all() RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM snowid_plain.check_owner('snowflake_advance_all');
    IF snowid_plain.is_overwritten() THEN
        PERFORM snowid_plain.configure(NULL, NULL, false, NULL);
    END IF;
    RETURN snowid_plain.go_above_keys(needs_all => true);
END
$$;
COMMENT ON FUNCTION snowid_plain.advance_all IS 'internal: use snowflake_advance_all';

-- The status

CREATE OR REPLACE FUNCTION snowid_plain.survey(
    OUT problem text, OUT node integer, OUT layout text, OUT runs_out timestamptz, OUT lead_seconds float8)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    sum constant bigint := snowid_plain.last_sum();
    used constant snowid_plain.layout := snowid_plain.in_force();
    detail text;
    hint text;
BEGIN
    node := snowid_plain.node();
    layout := coalesce((SELECT name FROM snowid_plain.presets()
                        WHERE snowid_plain.parse(name) = used ORDER BY place LIMIT 1), used.definition);
    IF used.last_tick <= (9223372036854775 - used.epoch_ms) / used.tick_ms THEN
        runs_out := (snowid_plain.decode(used.last_tick << used.time_shift, used)).created_at;
    END IF;
    lead_seconds := greatest(0, ((sum >> snowid_plain.low_bits(used)) - snowid_plain.clock_tick(used)) * 0.001 * used.tick_ms);
    IF pg_is_in_recovery() THEN
        problem := 'cannot issue IDs on a standby. The server is in recovery. Connect to the primary.';
        RETURN;
    END IF;
    BEGIN
        PERFORM snowid_plain.check_origin(snowid_plain.due_anchor(snowid_plain.origin())), snowid_plain.first_tick(NULL, false);
    EXCEPTION WHEN object_not_in_prerequisite_state OR data_exception THEN
        GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
        problem := format('%s. %s %s', SQLERRM, detail, hint);
    END;
END
$$;
COMMENT ON FUNCTION snowid_plain.survey IS 'internal: use the view snowflake_status; a grant on this function lets a role read that';

CREATE OR REPLACE FUNCTION snowid_plain.status(
    OUT problem text, OUT node integer, OUT layout text, OUT runs_out timestamptz, OUT lead_seconds float8)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- A restore with --no-privileges gives the function back to PUBLIC, and that is no grant.
    IF NOT (pg_has_role(snowid_plain.keeper(), 'USAGE') OR pg_has_role('pg_monitor', 'USAGE')
            OR has_function_privilege('snowid_plain.survey()', 'EXECUTE') AND NOT has_function_privilege('public', 'snowid_plain.survey()', 'EXECUTE')) THEN
        RAISE insufficient_privilege USING MESSAGE = 'permission denied for view snowflake_status',
            DETAIL = 'It is for the owner and for members of pg_monitor.',
            HINT = format('The owner can allow it with GRANT EXECUTE ON FUNCTION snowid_plain.survey TO %I;', current_user);
    END IF;
    SELECT * INTO problem, node, layout, runs_out, lead_seconds FROM snowid_plain.survey();
END
$$;
COMMENT ON FUNCTION snowid_plain.status IS 'internal: use the view snowflake_status';

-- Moving to the extension

CREATE OR REPLACE FUNCTION snowid_plain.move_to_extension() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    home constant name := (SELECT nspname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = snowid_plain.horizon());
    private constant oid := 'snowid_plain'::regnamespace;
    exports constant oid[] := ARRAY(SELECT snowid_plain.exports(home)::oid);
    layout constant snowid_plain.layout := snowid_plain.in_force();
    -- The text of each default names the home schema, so it will mean the extension's function.
    defaults constant text[] := ARRAY(
        SELECT format('ALTER TABLE ONLY %s ALTER %I SET DEFAULT %s', adrelid::regclass, attname, pg_get_expr(adbin, adrelid))
        FROM pg_attrdef d JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum) JOIN pg_class c ON c.oid = adrelid
        WHERE attgenerated = '' AND NOT pg_is_other_temp_schema(relnamespace) AND (d.tableoid, d.oid) IN (
            SELECT classid, objid FROM pg_depend WHERE refclassid = 'pg_proc'::regclass AND refobjid = ANY (exports))
        UNION ALL
        SELECT format('ALTER DOMAIN %s SET DEFAULT %s', t.oid::regtype, pg_get_expr(typdefaultbin, 0))
        FROM pg_type t WHERE (t.tableoid, t.oid) IN (
            SELECT classid, objid FROM pg_depend WHERE refclassid = 'pg_proc'::regclass AND refobjid = ANY (exports)));
    bound bigint;
    agrees boolean;
    item text;
    dropped integer;
BEGIN
    PERFORM snowid_plain.check_owner('move_to_extension');
    -- This changes nothing yet. It locks the tables before the offset, as an insert does.
    FOREACH item IN ARRAY defaults LOOP
        EXECUTE item;
    END LOOP;
    bound := snowid_plain.stop_issuing();
    IF snowid_plain.is_overwritten() THEN
        PERFORM snowid_plain.check_origin(snowid_plain.due_anchor(snowid_plain.origin()));
    END IF;
    bound := coalesce(bound, pg_sequence_last_value(snowid_plain.horizon()));

    DROP FUNCTION snowid_plain.horizon, snowid_plain.last_sum, snowid_plain.is_usual, snowid_plain.is_overwritten,
        snowid_plain.is_anchored, snowid_plain.hand_out;
    DROP SEQUENCE snowid_plain.counter, snowid_plain.offset, snowid_plain.issued, snowid_plain.anchor, snowid_plain.refused, snowid_plain.consent;
    EXECUTE format('DROP SEQUENCE %1$I.snowflake_horizon; DROP VIEW %1$I.snowflake_status, %1$I.snowflake_layouts, snowid_plain.turn;
                    DROP FUNCTION %1$I.snowflake_configure(integer, text, boolean, text), %1$I.snowflake_advance(bigint),
                        %1$I.snowflake_advance_all(), %1$I.snowflake_accept_clock()', home);
    FOR item IN SELECT oid::regprocedure FROM pg_proc WHERE oid = ANY (exports) LOOP
        EXECUTE format('ALTER FUNCTION %s SET SCHEMA snowid_plain', item);
    END LOOP;
    EXECUTE format('CREATE EXTENSION snowid SCHEMA %I', home);

    -- Each bit in turn, in an ID that is too great for a serial key.
    EXECUTE format('SELECT bool_and(%1$I.snowflake_decode(id) IS NOT DISTINCT FROM %1$I.snowflake_decode(id, $1))
                    FROM generate_series(0, $2) AS shift, CAST($3 | (1::bigint << shift) AS bigint) AS id', home)
        INTO agrees USING layout.definition, layout.time_shift,
            ((snowid_plain.least_id(layout) >> (layout.time_shift + 1)) + 1) << (layout.time_shift + 1);
    IF NOT agrees THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'cannot move to an extension that has another layout',
            DETAIL = format('This database has "%s".', layout.definition), HINT = 'Set snowid.layout to that, and try again.';
    END IF;
    EXECUTE format('SELECT %I.snowflake_advance($1)', home) USING coalesce(bound, 0);
    EXECUTE format('SELECT %I.snowflake_nextval()', home);

    FOREACH item IN ARRAY defaults LOOP
        EXECUTE item;
    END LOOP;
    -- A view, a rule or a function can be bound to these, and must not reach a second generator.
    FOREACH item IN ARRAY '{nextval,id,currval,settled}'::text[] LOOP
        EXECUTE format('CREATE OR REPLACE FUNCTION snowid_plain.snowflake_%s() RETURNS bigint RETURN %I.snowflake_%1$s()', item, home);
    END LOOP;
    EXECUTE format('CREATE OR REPLACE FUNCTION snowid_plain.snowflake_nextval(shard_key bigint, shards bigint) RETURNS bigint
                    RETURN %I.snowflake_nextval(shard_key, shards)', home);

    -- What an index, a generated column or a view is bound to stays, under a name that no later install has.
    LOOP
        dropped := 0;
        FOR item IN SELECT format('FUNCTION %s', oid::regprocedure) FROM pg_proc p WHERE pronamespace = private
                    AND NOT EXISTS (SELECT FROM pg_depend WHERE (refclassid, refobjid) = (p.tableoid, p.oid)) LOOP
            EXECUTE 'DROP ' || item;
            dropped := dropped + 1;
        END LOOP;
        EXIT WHEN dropped = 0;
    END LOOP;
    DROP TYPE snowid_plain.provenance;
    IF to_regtype('snowid_plain.birthmark') IS NOT NULL THEN
        DROP DOMAIN snowid_plain.birthmark;
    END IF;
    IF EXISTS (SELECT FROM pg_proc WHERE pronamespace = private) THEN
        COMMENT ON SCHEMA snowid_plain IS 'functions of snowid''s plain edition that other objects still use';
        EXECUTE format('ALTER SCHEMA snowid_plain RENAME TO snowid_former_%s', private);
    ELSE
        DROP TYPE snowid_plain.layout;
        DROP SCHEMA snowid_plain;
    END IF;
END
$$;
COMMENT ON FUNCTION snowid_plain.move_to_extension IS 'puts the extension in the place of the plain edition, and keeps every default';

-- The public functions. Their names and arguments are the extension's.

PERFORM set_config('search_path', format('%I, pg_temp', home), true);

CREATE OR REPLACE FUNCTION snowflake_nextval() RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER AS $$
-- Setting search_path would cost more than all the rest, so every name and operator is qualified.
DECLARE
    seen constant bigint := pg_catalog.pg_sequence_last_value('snowid_plain.offset');
    sum constant bigint := seen OPERATOR(pg_catalog.+) pg_catalog.nextval('snowid_plain.counter');
BEGIN
    IF sum OPERATOR(pg_catalog.>) snowid_plain.tick_start(sum, snowid_plain.in_force())
        AND snowid_plain.is_usual(seen, sum, snowid_plain.in_force()) THEN
        RETURN snowid_plain.hand_out(snowid_plain.id_of(sum, snowid_plain.node(), snowid_plain.in_force()));
    END IF;
    RETURN snowid_plain.hand_out(snowid_plain.finish_call(seen, sum, sum, 0, 1));
END
$$;
COMMENT ON FUNCTION snowflake_nextval() IS 'a new ID';

CREATE OR REPLACE FUNCTION snowflake_id() RETURNS bigint RETURN snowflake_nextval();
COMMENT ON FUNCTION snowflake_id() IS 'a new ID, under a name that no tool takes for a sequence';

CREATE OR REPLACE FUNCTION snowflake_nextval(shard_key bigint, shards bigint) RETURNS bigint
LANGUAGE plpgsql STRICT SECURITY DEFINER AS $$
-- Every name and operator is qualified here too.
DECLARE
    seen constant bigint := pg_catalog.pg_sequence_last_value('snowid_plain.offset');
    first_sum constant bigint := CASE WHEN snowid_plain.can_route(shard_key, shards, snowid_plain.in_force())
        THEN seen OPERATOR(pg_catalog.+) pg_catalog.nextval('snowid_plain.counter') ELSE snowid_plain.refuse_route(shard_key, shards) END;
    sum bigint := first_sum;
BEGIN
    -- Among few shards, to draw until a sum is on the shard costs less than to raise the offset to it.
    WHILE shards OPERATOR(pg_catalog.<=) 64 AND NOT snowid_plain.is_on_shard(sum, shard_key, shards) LOOP
        sum := seen OPERATOR(pg_catalog.+) pg_catalog.nextval('snowid_plain.counter');
    END LOOP;
    IF first_sum OPERATOR(pg_catalog.>) snowid_plain.tick_start(sum, snowid_plain.in_force())
        AND snowid_plain.is_on_shard(sum, shard_key, shards) AND snowid_plain.is_usual(seen, sum, snowid_plain.in_force()) THEN
        RETURN snowid_plain.hand_out(snowid_plain.id_of(sum, snowid_plain.node(), snowid_plain.in_force()));
    END IF;
    RETURN snowid_plain.hand_out(snowid_plain.finish_call(seen, first_sum, sum, shard_key, shards));
END
$$;
COMMENT ON FUNCTION snowflake_nextval(bigint, bigint) IS 'a new ID for which id % shards = shard_key % shards';

CREATE OR REPLACE FUNCTION snowflake_currval() RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN currval('snowid_plain.issued');
EXCEPTION WHEN object_not_in_prerequisite_state THEN
    RAISE object_not_in_prerequisite_state USING MESSAGE = 'snowflake_currval() is not yet defined in this session',
        DETAIL = 'This connection has not issued an ID.', HINT = 'Call snowflake_nextval() first, or use INSERT ... RETURNING.';
END
$$;
COMMENT ON FUNCTION snowflake_currval() IS 'the last ID that this connection issued';

CREATE OR REPLACE FUNCTION snowflake_settled() RETURNS bigint
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE feature_not_supported USING MESSAGE = 'cannot tell which IDs are settled in the plain edition',
        DETAIL = 'SQL cannot see which IDs other transactions hold.',
        HINT = 'Use the extension, or have the reader mark or delete each row that it has handled.';
END
$$;
COMMENT ON FUNCTION snowflake_settled() IS 'always refuses: only the extension knows which IDs may still appear';

CREATE OR REPLACE FUNCTION snowflake_configure(
    node integer DEFAULT NULL, layout text DEFAULT NULL, take_over boolean DEFAULT false, on_copy text DEFAULT NULL) RETURNS void
RETURN snowid_plain.configure(node, layout, take_over, on_copy);
COMMENT ON FUNCTION snowflake_configure(integer, text, boolean, text) IS 'sets this database''s node number and layout, and what a copy of it does';

CREATE OR REPLACE FUNCTION snowflake_advance(id bigint) RETURNS void STRICT RETURN snowid_plain.advance(id);
COMMENT ON FUNCTION snowflake_advance(bigint) IS 'makes every later ID of this database greater than the given one';

CREATE OR REPLACE FUNCTION snowflake_advance_all() RETURNS bigint RETURN snowid_plain.advance_all();
COMMENT ON FUNCTION snowflake_advance_all() IS 'makes every later ID greater than every key in this database, and returns the greatest key';

CREATE OR REPLACE FUNCTION snowflake_accept_clock() RETURNS void RETURN snowid_plain.accept_clock();
COMMENT ON FUNCTION snowflake_accept_clock() IS 'goes above snowflake_horizon, and allows for ten minutes the ID that was just refused as too far ahead';

CREATE OR REPLACE FUNCTION snowflake_decode(
    id bigint, OUT created_at timestamptz, OUT node integer, OUT worker integer, OUT sequence integer)
STABLE STRICT PARALLEL SAFE
RETURN snowid_plain.decode(snowid_plain.unless_serial(id, snowid_plain.least_id(snowid_plain.in_force())), snowid_plain.in_force());
COMMENT ON FUNCTION snowflake_decode(bigint) IS 'the fields of an ID, in the database''s layout; null for a serial key';

CREATE OR REPLACE FUNCTION snowflake_decode(
    id bigint, layout text, OUT created_at timestamptz, OUT node integer, OUT worker integer, OUT sequence integer)
IMMUTABLE STRICT PARALLEL SAFE RETURN snowid_plain.decode(id, snowid_plain.parse(layout));
COMMENT ON FUNCTION snowflake_decode(bigint, text) IS 'the fields of an ID, in the given layout';

CREATE OR REPLACE FUNCTION snowflake_timestamp(id bigint) RETURNS timestamptz
STABLE STRICT PARALLEL SAFE
RETURN (snowid_plain.decode(snowid_plain.unless_serial(id, snowid_plain.least_id(snowid_plain.in_force())), snowid_plain.in_force())).created_at;
COMMENT ON FUNCTION snowflake_timestamp(bigint) IS 'when an ID was made, in the database''s layout; null for a serial key';

CREATE OR REPLACE FUNCTION snowflake_timestamp(id bigint, layout text) RETURNS timestamptz
IMMUTABLE STRICT PARALLEL SAFE RETURN (snowid_plain.decode(id, snowid_plain.parse(layout))).created_at;
COMMENT ON FUNCTION snowflake_timestamp(bigint, text) IS 'when an ID was made, in the given layout';

CREATE OR REPLACE FUNCTION snowflake_node(id bigint) RETURNS integer
STABLE STRICT PARALLEL SAFE
RETURN (snowid_plain.decode(snowid_plain.unless_serial(id, snowid_plain.least_id(snowid_plain.in_force())), snowid_plain.in_force())).node;
COMMENT ON FUNCTION snowflake_node(bigint) IS 'the node that made an ID, in the database''s layout; null for a serial key';

CREATE OR REPLACE FUNCTION snowflake_node(id bigint, layout text) RETURNS integer
IMMUTABLE STRICT PARALLEL SAFE RETURN (snowid_plain.decode(id, snowid_plain.parse(layout))).node;
COMMENT ON FUNCTION snowflake_node(bigint, text) IS 'the node that made an ID, in the given layout';

CREATE OR REPLACE FUNCTION snowflake_encode(created_at timestamptz, node integer, worker integer, sequence integer) RETURNS bigint
STABLE STRICT PARALLEL SAFE RETURN snowid_plain.encode(created_at, node, worker, sequence, snowid_plain.in_force());
COMMENT ON FUNCTION snowflake_encode(timestamptz, integer, integer, integer) IS 'the ID with these fields, in the database''s layout';

CREATE OR REPLACE FUNCTION snowflake_encode(created_at timestamptz, node integer, worker integer, sequence integer, layout text) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE RETURN snowid_plain.encode(created_at, node, worker, sequence, snowid_plain.parse(layout));
COMMENT ON FUNCTION snowflake_encode(timestamptz, integer, integer, integer, text) IS 'the ID with these fields, in the given layout';

CREATE OR REPLACE FUNCTION snowflake_min_id(t timestamptz) RETURNS bigint
STABLE STRICT PARALLEL SAFE RETURN snowid_plain.min_id(t, snowid_plain.in_force());
COMMENT ON FUNCTION snowflake_min_id(timestamptz) IS 'the least ID whose time is t or later, in the database''s layout';

CREATE OR REPLACE FUNCTION snowflake_min_id(t timestamptz, layout text) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE RETURN snowid_plain.min_id(t, snowid_plain.parse(layout));
COMMENT ON FUNCTION snowflake_min_id(timestamptz, text) IS 'the least ID whose time is t or later, in the given layout';

-- The planner replaces a call by this body, which an index can serve. STRICT would prevent that.
CREATE OR REPLACE FUNCTION snowflake_during(id bigint, period tstzrange) RETURNS boolean
STABLE PARALLEL SAFE
RETURN (id >= int8larger((snowid_plain.ids_during(period, snowid_plain.in_force())).first, snowid_plain.least_id(snowid_plain.in_force()))
        AND id <= (snowid_plain.ids_during(period, snowid_plain.in_force())).last)
    -- A serial key gives null, so that NOT does not select it either. In a WHERE clause the planner drops this part.
    OR (id >= 0 AND id < snowid_plain.least_id(snowid_plain.in_force()) AND NULL);
COMMENT ON FUNCTION snowflake_during(bigint, tstzrange) IS 'whether an ID was made within a period, in the database''s layout; can use an index on the ID';

CREATE OR REPLACE FUNCTION snowflake_during(id bigint, period tstzrange, layout text) RETURNS boolean
IMMUTABLE PARALLEL SAFE
RETURN id >= (snowid_plain.ids_during(period, snowid_plain.parse(layout))).first
   AND id <= (snowid_plain.ids_during(period, snowid_plain.parse(layout))).last;
COMMENT ON FUNCTION snowflake_during(bigint, tstzrange, text) IS 'whether an ID was made within a period, in the given layout; can use an index on the ID';

CREATE OR REPLACE FUNCTION snowflake_to_base32(id bigint) RETURNS text
IMMUTABLE STRICT PARALLEL SAFE RETURN snowid_plain.to_base32(id);
COMMENT ON FUNCTION snowflake_to_base32(bigint) IS 'an ID as 13 digits of Crockford''s base 32';

CREATE OR REPLACE FUNCTION snowflake_from_base32(digits text) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE RETURN snowid_plain.from_base32(digits);
COMMENT ON FUNCTION snowflake_from_base32(text) IS 'the ID that 13 digits of Crockford''s base 32 spell';

PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);

-- The extension's functions have just been given new bodies, so all that uses them stays as it is.
IF successor IS NOT NULL THEN
    FOR item IN SELECT f FROM snowid_plain.exports(home) AS f JOIN pg_depend ON (classid, objid, deptype) = ('pg_proc'::regclass, f, 'e') LOOP
        EXECUTE 'ALTER EXTENSION snowid DROP FUNCTION ' || item;
    END LOOP;
    DROP EXTENSION snowid;
END IF;

-- The public relations

IF is_new THEN
    EXECUTE format('CREATE SEQUENCE %I.snowflake_horizon MINVALUE 0', home);
    EXECUTE format('CREATE FUNCTION snowid_plain.horizon() RETURNS regclass STABLE RETURN %L::regclass', format('%I.snowflake_horizon', home));
    COMMENT ON FUNCTION snowid_plain.horizon IS 'internal: the sequence snowflake_horizon, which is in the schema of the public functions';
END IF;

EXECUTE format($$
    COMMENT ON SEQUENCE %1$I.snowflake_horizon IS 'where a dump of the extension puts its bound, which new IDs go above';

    CREATE OR REPLACE VIEW %1$I.snowflake_layouts AS
    SELECT name, (snowid_plain.decode(0, l)).created_at AS epoch, tick_ms,
           bit_count(last_tick::bit(64))::integer AS time_bits, node_bits, worker_bits, sequence_bits,
           (snowid_plain.decode(last_tick << time_shift, l)).created_at + tick_ms * interval '1 ms' AS ends_at,
           definition, description
    FROM snowid_plain.presets(), snowid_plain.parse(name) AS l ORDER BY place;
    COMMENT ON VIEW %1$I.snowflake_layouts IS 'the layouts that have a name';

    -- The extension's columns, so that one set of alerts reads both. What this edition lacks is null.
    CREATE OR REPLACE VIEW %1$I.snowflake_status AS
    SELECT problem IS NULL AS can_issue, problem, node, CASE WHEN node IS NOT NULL THEN 'plain' END AS node_source,
           layout, NULL::text AS pending_layout, runs_out, lead_seconds, NULL::float8 AS leap_seconds,
           NULL::timestamptz AS horizon, NULL::timestamptz AS lease_ceiling, NULL::float8 AS lease_seconds_left,
           NULL::integer AS slots, NULL::integer AS slots_in_use, NULL::bigint AS waits, NULL::bigint AS clock_events,
           NULL::bigint AS horizon_writes, NULL::float8 AS horizon_write_seconds, NULL::bigint AS pending_floor,
           NULL::text AS lease_problem, NULL::float8 AS seconds_since_renewal, NULL::float8 AS settled_lag_seconds,
           NULL::integer AS settled_pid, NULL::text AS settled_gid, NULL::boolean AS shares_number, NULL::text AS registry_kind
    FROM snowid_plain.status();
    COMMENT ON VIEW %1$I.snowflake_status IS 'whether this database can issue now, and how far its IDs are ahead of the clock'
$$, home);

-- The views read no table, so this changes nothing but what security linters say of them.
IF current_setting('server_version_num')::integer >= 150000 THEN
    EXECUTE format('ALTER VIEW %1$I.snowflake_layouts SET (security_invoker = true);
                    ALTER VIEW %1$I.snowflake_status SET (security_invoker = true)', home);
END IF;

-- Rights. What this run made gets ours, whatever the default privileges are. So does what has none, as
-- after a restore with --no-privileges. The rest keeps the owner's. Whoever dumps the database reads the sequences.

FOR made IN SELECT * FROM (
    SELECT oid, format('TABLE %s', oid::regclass), relacl, CASE WHEN relname <> 'turn' THEN 'SELECT' END FROM pg_class
    WHERE (relnamespace = 'snowid_plain'::regnamespace AND relkind IN ('S', 'v'))
       OR oid IN (SELECT to_regclass(format('%I.snowflake_%s', home, unnest('{horizon,status,layouts}'::text[]))))
    UNION ALL SELECT oid, 'SCHEMA snowid_plain', nspacl, 'USAGE' FROM pg_namespace WHERE nspname = 'snowid_plain'
    UNION ALL SELECT oid, format('FUNCTION %s', oid::regprocedure), proacl, 'EXECUTE' FROM pg_proc
    WHERE pronamespace = 'snowid_plain'::regnamespace OR oid IN (SELECT snowid_plain.exports(home))
) AS ours (oid, object, acl, privilege) WHERE oid <> ALL (earlier) OR acl IS NULL LOOP
    FOR item IN SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
                FROM aclexplode(made.acl) WHERE pg_get_userbyid(grantee) <> current_user LOOP
        EXECUTE format('REVOKE ALL ON %s FROM %s CASCADE', made.object, item);
    END LOOP;
    IF made.privilege IS NOT NULL THEN
        EXECUTE format('GRANT %s ON %s TO PUBLIC', made.privilege, made.object);
    END IF;
END LOOP;
-- No other role has a reason to change the state. A restore under default privileges would let it.
FOR item IN SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END FROM (
    SELECT relacl FROM pg_class WHERE relnamespace = 'snowid_plain'::regnamespace
    UNION ALL SELECT nspacl FROM pg_namespace WHERE nspname = 'snowid_plain'
) AS lists (acl), aclexplode(acl) WHERE pg_get_userbyid(grantee) <> current_user LOOP
    EXECUTE format('REVOKE USAGE, UPDATE ON ALL SEQUENCES IN SCHEMA snowid_plain FROM %1$s CASCADE;
                    REVOKE ALL ON snowid_plain.turn FROM %1$s CASCADE; REVOKE CREATE ON SCHEMA snowid_plain FROM %1$s CASCADE', item);
END LOOP;
IF has_function_privilege('public', 'snowid_plain.survey()', 'EXECUTE') THEN
    REVOKE EXECUTE ON FUNCTION snowid_plain.survey FROM PUBLIC;
    GRANT EXECUTE ON FUNCTION snowid_plain.survey TO pg_monitor;
END IF;

-- What 0.2.0 left. Beside the new snowflake_configure, the old one would make calls ambiguous.

IF to_regprocedure('snowid_plain.configure(integer, text)') IS NOT NULL THEN
    item := to_regprocedure(format('%I.snowflake_configure(integer, text)', home));
    IF item IS NOT NULL THEN
        IF NOT has_function_privilege('public', item, 'EXECUTE') THEN
            EXECUTE format('REVOKE EXECUTE ON FUNCTION %I.snowflake_configure(integer, text, boolean, text) FROM PUBLIC', home);
        END IF;
        EXECUTE 'DROP FUNCTION ' || item;
    END IF;
    DROP FUNCTION snowid_plain.configure(integer, text);
END IF;
IF NOT has_origin AND snowid_plain.node() IS NOT NULL THEN
    PERFORM snowid_plain.bind(snowid_plain.origin());
END IF;

IF successor IS NOT NULL THEN
    PERFORM snowid_plain.configure(successor::integer, replaced.layout, false, NULL);
    PERFORM snowid_plain.claim(above => replaced.bound, is_accepted => true);
    FOR item IN
        SELECT format('FUNCTION %s', oid::regprocedure) FROM pg_proc
        WHERE pronamespace = 'snowid_plain'::regnamespace OR oid IN (SELECT snowid_plain.exports(home))
        UNION ALL SELECT format('TABLE snowid_plain.%s', unnest('{counter,offset,issued,turn,anchor,refused,consent}'::text[]))
        UNION ALL SELECT format('TABLE %I.snowflake_%s', home, unnest('{horizon,status,layouts}'::text[]))
        UNION ALL SELECT format('TYPE snowid_plain.%s', unnest('{layout,provenance,birthmark}'::text[]))
        UNION ALL VALUES ('SCHEMA snowid_plain')
    LOOP
        EXECUTE format('ALTER %s OWNER TO %s', item, (SELECT datdba::regrole FROM pg_database WHERE datname = current_database()));
    END LOOP;
END IF;

-- pg_upgrade and a new owner change identifiers that help to tell a copy.
IF snowid_plain.node() IS NOT NULL AND snowid_plain.sign_of_copy(snowid_plain.origin()) IS NULL THEN
    PERFORM snowid_plain.store_origin(snowid_plain.moved_here(snowid_plain.origin()));
END IF;

PERFORM set_config('search_path', callers_path, true);
END
$snowid$;
