--
-- PostgreSQL database dump
--

\restrict 3SB3KMrA8Pky2j3fSywYGlyUcYIASt0IfgQRfuSqylcAFazpURzk2HSfmv22V4E

-- Dumped from database version 15.20 (Debian 15.20-0+deb12u1)
-- Dumped by pg_dump version 15.20 (Debian 15.20-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: snowid_plain; Type: SCHEMA; Schema: -; Owner: owner
--

CREATE SCHEMA snowid_plain;


ALTER SCHEMA snowid_plain OWNER TO owner;

--
-- Name: SCHEMA snowid_plain; Type: COMMENT; Schema: -; Owner: owner
--

COMMENT ON SCHEMA snowid_plain IS 'the state and the workings of snowid''s plain edition';


--
-- Name: layout; Type: TYPE; Schema: snowid_plain; Owner: owner
--

CREATE TYPE snowid_plain.layout AS (
	definition text,
	epoch_ms bigint,
	tick_ms bigint,
	last_tick bigint,
	time_shift integer,
	node_bits integer,
	node_shift integer,
	worker_bits integer,
	worker_shift integer,
	sequence_bits integer,
	sequence_shift integer
);


ALTER TYPE snowid_plain.layout OWNER TO owner;

--
-- Name: TYPE layout; Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON TYPE snowid_plain.layout IS 'internal: which bits of an ID mean what';


--
-- Name: accept_clock(); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.accept_clock() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    PERFORM snowid_plain.check_owner('snowflake_accept_clock');
    PERFORM snowid_plain.claim(above => pg_sequence_last_value(snowid_plain.horizon()), is_accepted => true);
    PERFORM set_config('snowid_plain.accepted', 'on', false);
END
$$;


ALTER FUNCTION snowid_plain.accept_clock() OWNER TO owner;

--
-- Name: FUNCTION accept_clock(); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.accept_clock() IS 'internal: use snowflake_accept_clock';


--
-- Name: snowflake_accept_clock(); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_accept_clock() RETURNS void
    LANGUAGE sql
    RETURN snowid_plain.accept_clock();


ALTER FUNCTION public.snowflake_accept_clock() OWNER TO owner;

--
-- Name: FUNCTION snowflake_accept_clock(); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_accept_clock() IS 'goes above snowflake_horizon, and allows this connection''s next floor, however far ahead';


--
-- Name: advance(bigint); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.advance(id bigint) RETURNS void
    LANGUAGE plpgsql STRICT
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    PERFORM snowid_plain.check_owner('snowflake_advance');
    PERFORM snowid_plain.claim(above => id, is_accepted => coalesce(current_setting('snowid_plain.accepted', true) = 'on', false));
    PERFORM set_config('snowid_plain.accepted', '', false);
END
$$;


ALTER FUNCTION snowid_plain.advance(id bigint) OWNER TO owner;

--
-- Name: FUNCTION advance(id bigint); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.advance(id bigint) IS 'internal: use snowflake_advance';


--
-- Name: snowflake_advance(bigint); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_advance(id bigint) RETURNS void
    LANGUAGE sql STRICT
    RETURN snowid_plain.advance(id);


ALTER FUNCTION public.snowflake_advance(id bigint) OWNER TO owner;

--
-- Name: FUNCTION snowflake_advance(id bigint); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_advance(id bigint) IS 'makes every later ID of this database greater than the given one';


--
-- Name: configure(integer, text); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.configure(node integer, given text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    layout snowid_plain.layout := snowid_plain.parse(given);
    bound bigint;
BEGIN
    PERFORM snowid_plain.check_owner('snowflake_configure');
    IF node = snowid_plain.node() AND (given IS NULL OR layout = snowid_plain.in_force()) THEN
        RETURN;
    END IF;
    bound := snowid_plain.stop_issuing();
    layout := coalesce(layout, snowid_plain.in_force());
    IF node IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'the node number is null',
            HINT = 'Give a number that no other database has that writes to the same tables.';
    ELSIF node >> layout.node_bits <> 0 THEN
        RAISE numeric_value_out_of_range USING MESSAGE = format('node %s does not fit the layout', node),
            DETAIL = format('In layout "%s", node is from 0 to %s.', layout.definition, ~(-1 << layout.node_bits)),
            HINT = 'Use a number in that range, or a layout with more bits for node.';
    ELSIF layout.tick_ms > 1000 OR layout.sequence_bits = 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = format('cannot issue IDs in layout "%s"', layout.definition),
            HINT = 'Use a tick of at most 1000 ms, and give sequence at least one bit.';
    END IF;
    IF layout <> snowid_plain.in_force() THEN
        -- A sum means nothing in another layout. Unlike setval, this is undone if the floor is refused.
        ALTER SEQUENCE snowid_plain.offset RESTART;
        ALTER SEQUENCE snowid_plain.counter RESTART;
    END IF;
    PERFORM snowid_plain.store(node, layout);
    PERFORM snowid_plain.advance(bound);
END
$$;


ALTER FUNCTION snowid_plain.configure(node integer, given text) OWNER TO owner;

--
-- Name: FUNCTION configure(node integer, given text); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.configure(node integer, given text) IS 'internal: use snowflake_configure';


--
-- Name: snowflake_configure(integer, text); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_configure(node integer, layout text DEFAULT NULL::text) RETURNS void
    LANGUAGE sql
    RETURN snowid_plain.configure(node, layout);


ALTER FUNCTION public.snowflake_configure(node integer, layout text) OWNER TO owner;

--
-- Name: FUNCTION snowflake_configure(node integer, layout text); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_configure(node integer, layout text) IS 'sets this database''s node number, and its layout if one is given';


--
-- Name: snowflake_currval(); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_currval() RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN currval('snowid_plain.issued');
EXCEPTION WHEN object_not_in_prerequisite_state THEN
    RAISE object_not_in_prerequisite_state USING MESSAGE = 'snowflake_currval() is not yet defined in this session',
        DETAIL = 'This connection has not issued an ID.', HINT = 'Call snowflake_nextval() first, or use INSERT ... RETURNING.';
END
$$;


ALTER FUNCTION public.snowflake_currval() OWNER TO owner;

--
-- Name: FUNCTION snowflake_currval(); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_currval() IS 'the last ID that this connection issued';


--
-- Name: decode(bigint, snowid_plain.layout); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.decode(id bigint, layout snowid_plain.layout, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer) RETURNS record
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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


ALTER FUNCTION snowid_plain.decode(id bigint, layout snowid_plain.layout, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer) OWNER TO owner;

--
-- Name: FUNCTION decode(id bigint, layout snowid_plain.layout, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.decode(id bigint, layout snowid_plain.layout, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer) IS 'internal: the fields of an ID';


--
-- Name: in_force(); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.in_force() RETURNS snowid_plain.layout
    LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN '("epoch=1609944039799 tick=1ms node=5 worker=7 sequence=10",1609944039799,1,2199023255551,22,5,17,7,10,10,0)'::snowid_plain.layout;


ALTER FUNCTION snowid_plain.in_force() OWNER TO owner;

--
-- Name: FUNCTION in_force(); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.in_force() IS 'internal: this database''s layout';


--
-- Name: snowflake_decode(bigint); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_decode(id bigint, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer) RETURNS record
    LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN snowid_plain.decode(id, snowid_plain.in_force());


ALTER FUNCTION public.snowflake_decode(id bigint, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer) OWNER TO owner;

--
-- Name: FUNCTION snowflake_decode(id bigint, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_decode(id bigint, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer) IS 'the fields of an ID, in the database''s layout';


--
-- Name: parse(text); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.parse(given text, OUT layout snowid_plain.layout) RETURNS snowid_plain.layout
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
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
    IF spelled !~ ('^epoch=-?[0-9]{1,15}(?:ms)? tick=[0-9]{1,8}ms node=[0-9]{1,2} worker=[0-9]{1,2} sequence=[0-9]{1,2}'
                   '(?: bits=[0-9]{1,2})?(?: order=(?:node|worker|sequence)(?: node| worker| sequence){0,2})?$') THEN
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
        CASE WHEN array_to_string(words, '') !~ '^(?:node)?(?:worker)?(?:sequence)?$' THEN ' order=' || array_to_string(words, ',') END);
END
$_$;


ALTER FUNCTION snowid_plain.parse(given text, OUT layout snowid_plain.layout) OWNER TO owner;

--
-- Name: FUNCTION parse(given text, OUT layout snowid_plain.layout); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.parse(given text, OUT layout snowid_plain.layout) IS 'internal: the layout that a text stands for';


--
-- Name: snowflake_decode(bigint, text); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_decode(id bigint, layout text, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer) RETURNS record
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN snowid_plain.decode(id, snowid_plain.parse(layout));


ALTER FUNCTION public.snowflake_decode(id bigint, layout text, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer) OWNER TO owner;

--
-- Name: FUNCTION snowflake_decode(id bigint, layout text, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_decode(id bigint, layout text, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer) IS 'the fields of an ID, in the given layout';


--
-- Name: ids_during(tstzrange, snowid_plain.layout); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.ids_during(period tstzrange, layout snowid_plain.layout, OUT first bigint, OUT last bigint) RETURNS record
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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


ALTER FUNCTION snowid_plain.ids_during(period tstzrange, layout snowid_plain.layout, OUT first bigint, OUT last bigint) OWNER TO owner;

--
-- Name: FUNCTION ids_during(period tstzrange, layout snowid_plain.layout, OUT first bigint, OUT last bigint); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.ids_during(period tstzrange, layout snowid_plain.layout, OUT first bigint, OUT last bigint) IS 'internal: the least and the greatest ID of a period, or 0 and -1 if it has none';


--
-- Name: snowflake_during(bigint, tstzrange); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_during(id bigint, period tstzrange) RETURNS boolean
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN ((id >= (snowid_plain.ids_during(period, snowid_plain.in_force())).first) AND (id <= (snowid_plain.ids_during(period, snowid_plain.in_force())).last));


ALTER FUNCTION public.snowflake_during(id bigint, period tstzrange) OWNER TO owner;

--
-- Name: FUNCTION snowflake_during(id bigint, period tstzrange); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_during(id bigint, period tstzrange) IS 'whether an ID was made within a period, in the database''s layout; can use an index on the ID';


--
-- Name: snowflake_during(bigint, tstzrange, text); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_during(id bigint, period tstzrange, layout text) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((id >= (snowid_plain.ids_during(period, snowid_plain.parse(layout))).first) AND (id <= (snowid_plain.ids_during(period, snowid_plain.parse(layout))).last));


ALTER FUNCTION public.snowflake_during(id bigint, period tstzrange, layout text) OWNER TO owner;

--
-- Name: FUNCTION snowflake_during(id bigint, period tstzrange, layout text); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_during(id bigint, period tstzrange, layout text) IS 'whether an ID was made within a period, in the given layout; can use an index on the ID';


--
-- Name: encode(timestamp with time zone, integer, integer, integer, snowid_plain.layout); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.encode(created_at timestamp with time zone, node integer, worker integer, sequence integer, layout snowid_plain.layout) RETURNS bigint
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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


ALTER FUNCTION snowid_plain.encode(created_at timestamp with time zone, node integer, worker integer, sequence integer, layout snowid_plain.layout) OWNER TO owner;

--
-- Name: FUNCTION encode(created_at timestamp with time zone, node integer, worker integer, sequence integer, layout snowid_plain.layout); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.encode(created_at timestamp with time zone, node integer, worker integer, sequence integer, layout snowid_plain.layout) IS 'internal: the ID with these fields';


--
-- Name: snowflake_encode(timestamp with time zone, integer, integer, integer); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_encode(created_at timestamp with time zone, node integer, worker integer, sequence integer) RETURNS bigint
    LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN snowid_plain.encode(created_at, node, worker, sequence, snowid_plain.in_force());


ALTER FUNCTION public.snowflake_encode(created_at timestamp with time zone, node integer, worker integer, sequence integer) OWNER TO owner;

--
-- Name: FUNCTION snowflake_encode(created_at timestamp with time zone, node integer, worker integer, sequence integer); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_encode(created_at timestamp with time zone, node integer, worker integer, sequence integer) IS 'the ID with these fields, in the database''s layout';


--
-- Name: snowflake_encode(timestamp with time zone, integer, integer, integer, text); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_encode(created_at timestamp with time zone, node integer, worker integer, sequence integer, layout text) RETURNS bigint
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN snowid_plain.encode(created_at, node, worker, sequence, snowid_plain.parse(layout));


ALTER FUNCTION public.snowflake_encode(created_at timestamp with time zone, node integer, worker integer, sequence integer, layout text) OWNER TO owner;

--
-- Name: FUNCTION snowflake_encode(created_at timestamp with time zone, node integer, worker integer, sequence integer, layout text); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_encode(created_at timestamp with time zone, node integer, worker integer, sequence integer, layout text) IS 'the ID with these fields, in the given layout';


--
-- Name: from_base32(text); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.from_base32(given text) RETURNS bigint
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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


ALTER FUNCTION snowid_plain.from_base32(given text) OWNER TO owner;

--
-- Name: FUNCTION from_base32(given text); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.from_base32(given text) IS 'internal: use snowflake_from_base32';


--
-- Name: snowflake_from_base32(text); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_from_base32(digits text) RETURNS bigint
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN snowid_plain.from_base32(digits);


ALTER FUNCTION public.snowflake_from_base32(digits text) OWNER TO owner;

--
-- Name: FUNCTION snowflake_from_base32(digits text); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_from_base32(digits text) IS 'the ID that 13 digits of Crockford''s base 32 spell';


--
-- Name: snowflake_nextval(); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_nextval() RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    AS $$
-- Setting search_path would cost more than all the rest, so every name and operator is qualified.
DECLARE
    seen bigint;
    sum bigint;
    id bigint;
BEGIN
    LOOP
        seen := pg_catalog.pg_sequence_last_value('snowid_plain.offset');
        sum := seen OPERATOR(pg_catalog.+) pg_catalog.nextval('snowid_plain.counter');
        -- Raising the offset in every millisecond would cost a busy database as much as all the rest. And if all
        -- waited for the turn, the queue would never end. So a sum may lag, and further while another has the turn.
        IF snowid_plain.is_recent(sum, 10, snowid_plain.in_force()) IS NOT TRUE THEN
            id := snowid_plain.claim(waits => snowid_plain.is_recent(sum, 100, snowid_plain.in_force()) IS NOT TRUE);
            IF id IS NOT NULL THEN
                RETURN pg_catalog.setval('snowid_plain.issued', id);
            END IF;
        END IF;
        IF seen OPERATOR(pg_catalog.=) pg_catalog.pg_sequence_last_value('snowid_plain.offset') THEN
            RETURN pg_catalog.setval('snowid_plain.issued', snowid_plain.id_of(sum, snowid_plain.node(), snowid_plain.in_force()));
        END IF;
    END LOOP;
END
$$;


ALTER FUNCTION public.snowflake_nextval() OWNER TO owner;

--
-- Name: FUNCTION snowflake_nextval(); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_nextval() IS 'a new ID';


--
-- Name: snowflake_id(); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_id() RETURNS bigint
    LANGUAGE sql
    RETURN public.snowflake_nextval();


ALTER FUNCTION public.snowflake_id() OWNER TO owner;

--
-- Name: FUNCTION snowflake_id(); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_id() IS 'a new ID, under a name that no tool takes for a sequence';


--
-- Name: min_id(timestamp with time zone, snowid_plain.layout); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.min_id(t timestamp with time zone, layout snowid_plain.layout) RETURNS bigint
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN (SELECT CASE WHEN (ids_during.first <= ids_during.last) THEN ids_during.first ELSE (LEAST((((min_id.layout).last_tick << (min_id.layout).time_shift) | (~ ((- (1)::bigint) << (min_id.layout).time_shift))), '9223372036854775806'::bigint) + 1) END AS "case" FROM snowid_plain.ids_during(tstzrange(min_id.t, NULL::timestamp with time zone), min_id.layout) ids_during(first, last));


ALTER FUNCTION snowid_plain.min_id(t timestamp with time zone, layout snowid_plain.layout) OWNER TO owner;

--
-- Name: FUNCTION min_id(t timestamp with time zone, layout snowid_plain.layout); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.min_id(t timestamp with time zone, layout snowid_plain.layout) IS 'internal: the least ID from a time on, or the number after the layout''s last if there is none';


--
-- Name: snowflake_min_id(timestamp with time zone); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_min_id(t timestamp with time zone) RETURNS bigint
    LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN snowid_plain.min_id(t, snowid_plain.in_force());


ALTER FUNCTION public.snowflake_min_id(t timestamp with time zone) OWNER TO owner;

--
-- Name: FUNCTION snowflake_min_id(t timestamp with time zone); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_min_id(t timestamp with time zone) IS 'the least ID whose time is t or later, in the database''s layout';


--
-- Name: snowflake_min_id(timestamp with time zone, text); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_min_id(t timestamp with time zone, layout text) RETURNS bigint
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN snowid_plain.min_id(t, snowid_plain.parse(layout));


ALTER FUNCTION public.snowflake_min_id(t timestamp with time zone, layout text) OWNER TO owner;

--
-- Name: FUNCTION snowflake_min_id(t timestamp with time zone, layout text); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_min_id(t timestamp with time zone, layout text) IS 'the least ID whose time is t or later, in the given layout';


--
-- Name: snowflake_nextval(bigint, bigint); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_nextval(shard_key bigint, shards bigint) RETURNS bigint
    LANGUAGE plpgsql STRICT SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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
    ELSIF layout.sequence_shift <> 0 THEN
        RAISE feature_not_supported USING MESSAGE = format('cannot route an ID in layout "%s"', layout.definition),
            HINT = 'Use a layout whose lowest field is the sequence.';
    END IF;
    RETURN setval('snowid_plain.issued', snowid_plain.claim(shard_key, shards));
END
$$;


ALTER FUNCTION public.snowflake_nextval(shard_key bigint, shards bigint) OWNER TO owner;

--
-- Name: FUNCTION snowflake_nextval(shard_key bigint, shards bigint); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_nextval(shard_key bigint, shards bigint) IS 'a new ID for which id % shards = shard_key % shards';


--
-- Name: snowflake_node(bigint); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_node(id bigint) RETURNS integer
    LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN (snowid_plain.decode(id, snowid_plain.in_force())).node;


ALTER FUNCTION public.snowflake_node(id bigint) OWNER TO owner;

--
-- Name: FUNCTION snowflake_node(id bigint); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_node(id bigint) IS 'the node that made an ID, in the database''s layout';


--
-- Name: snowflake_node(bigint, text); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_node(id bigint, layout text) RETURNS integer
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN (snowid_plain.decode(id, snowid_plain.parse(layout))).node;


ALTER FUNCTION public.snowflake_node(id bigint, layout text) OWNER TO owner;

--
-- Name: FUNCTION snowflake_node(id bigint, layout text); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_node(id bigint, layout text) IS 'the node that made an ID, in the given layout';


--
-- Name: snowflake_settled(); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_settled() RETURNS bigint
    LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RAISE feature_not_supported USING MESSAGE = 'cannot tell which IDs are settled in the plain edition',
        DETAIL = 'SQL cannot see which IDs other transactions hold.',
        HINT = 'Use the extension, or have the reader mark or delete each row that it has handled.';
END
$$;


ALTER FUNCTION public.snowflake_settled() OWNER TO owner;

--
-- Name: FUNCTION snowflake_settled(); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_settled() IS 'always refuses: only the extension knows which IDs may still appear';


--
-- Name: snowflake_timestamp(bigint); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_timestamp(id bigint) RETURNS timestamp with time zone
    LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN (snowid_plain.decode(id, snowid_plain.in_force())).created_at;


ALTER FUNCTION public.snowflake_timestamp(id bigint) OWNER TO owner;

--
-- Name: FUNCTION snowflake_timestamp(id bigint); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_timestamp(id bigint) IS 'when an ID was made, in the database''s layout';


--
-- Name: snowflake_timestamp(bigint, text); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_timestamp(id bigint, layout text) RETURNS timestamp with time zone
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN (snowid_plain.decode(id, snowid_plain.parse(layout))).created_at;


ALTER FUNCTION public.snowflake_timestamp(id bigint, layout text) OWNER TO owner;

--
-- Name: FUNCTION snowflake_timestamp(id bigint, layout text); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_timestamp(id bigint, layout text) IS 'when an ID was made, in the given layout';


--
-- Name: to_base32(bigint); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.to_base32(id bigint) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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


ALTER FUNCTION snowid_plain.to_base32(id bigint) OWNER TO owner;

--
-- Name: FUNCTION to_base32(id bigint); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.to_base32(id bigint) IS 'internal: use snowflake_to_base32';


--
-- Name: snowflake_to_base32(bigint); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.snowflake_to_base32(id bigint) RETURNS text
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN snowid_plain.to_base32(id);


ALTER FUNCTION public.snowflake_to_base32(id bigint) OWNER TO owner;

--
-- Name: FUNCTION snowflake_to_base32(id bigint); Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON FUNCTION public.snowflake_to_base32(id bigint) IS 'an ID as 13 digits of Crockford''s base 32';


--
-- Name: check_owner(text); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.check_owner(action text) RETURNS void
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    keeper constant name := (SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = 'snowid_plain');
BEGIN
    IF NOT pg_has_role(keeper, 'USAGE') THEN
        RAISE insufficient_privilege USING MESSAGE = format('permission denied for function %s', action),
            DETAIL = 'In the plain edition it is for the owner alone.', HINT = format('Call it as role "%s".', keeper);
    END IF;
END
$$;


ALTER FUNCTION snowid_plain.check_owner(action text) OWNER TO owner;

--
-- Name: FUNCTION check_owner(action text); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.check_owner(action text) IS 'internal: refuses a caller that lacks the rights of the edition''s owner';


--
-- Name: claim(bigint, bigint, bigint, boolean, boolean); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.claim(shard_key bigint DEFAULT 0, shards bigint DEFAULT 1, above bigint DEFAULT NULL::bigint, is_accepted boolean DEFAULT false, waits boolean DEFAULT true) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    -- This locks the offset before the turn, in the order that snowflake_configure does.
    seen bigint := pg_sequence_last_value('snowid_plain.offset');
    layout constant snowid_plain.layout := snowid_plain.in_force();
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
        least_sum := snowid_plain.first_tick(above, is_accepted) << snowid_plain.low_bits(layout);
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


ALTER FUNCTION snowid_plain.claim(shard_key bigint, shards bigint, above bigint, is_accepted boolean, waits boolean) OWNER TO owner;

--
-- Name: FUNCTION claim(shard_key bigint, shards bigint, above bigint, is_accepted boolean, waits boolean); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.claim(shard_key bigint, shards bigint, above bigint, is_accepted boolean, waits boolean) IS 'internal: raises the offset to the clock, over an ID or to a shard, and returns a new ID; null if it would have to wait and may not';


--
-- Name: clock_tick(snowid_plain.layout); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.clock_tick(layout snowid_plain.layout) RETURNS bigint
    LANGUAGE sql
    RETURN floor((((date_part('epoch'::text, clock_timestamp()) * (1000)::double precision) - ((layout).epoch_ms)::double precision) / ((layout).tick_ms)::double precision));


ALTER FUNCTION snowid_plain.clock_tick(layout snowid_plain.layout) OWNER TO owner;

--
-- Name: FUNCTION clock_tick(layout snowid_plain.layout); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.clock_tick(layout snowid_plain.layout) IS 'internal: the tick that the clock is in, which may be outside the layout';


--
-- Name: exports(name); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.exports(home name) RETURNS SETOF regprocedure
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    SELECT found FROM unnest(ARRAY[
        'nextval()', 'nextval(bigint, bigint)', 'id()', 'currval()', 'settled()',
        'configure(integer, text)', 'advance(bigint)', 'accept_clock()',
        'decode(bigint)', 'decode(bigint, text)', 'timestamp(bigint)', 'timestamp(bigint, text)',
        'node(bigint)', 'node(bigint, text)', 'min_id(timestamptz)', 'min_id(timestamptz, text)',
        'encode(timestamptz, integer, integer, integer)', 'encode(timestamptz, integer, integer, integer, text)',
        'during(bigint, tstzrange)', 'during(bigint, tstzrange, text)', 'to_base32(bigint)', 'from_base32(text)'
    ]) AS signature, to_regprocedure(format('%I.snowflake_%s', home, signature)) AS found
    WHERE found IS NOT NULL
$$;


ALTER FUNCTION snowid_plain.exports(home name) OWNER TO owner;

--
-- Name: FUNCTION exports(home name); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.exports(home name) IS 'internal: the functions in a schema that have the names and arguments of ours';


--
-- Name: first_tick(bigint, boolean); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.first_tick(above bigint, is_accepted boolean) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    -- First: it waits for a snowflake_configure that is under way, and takes in what that changed.
    sum constant bigint := snowid_plain.last_sum();
    layout constant snowid_plain.layout := snowid_plain.in_force();
    tick constant bigint := greatest(snowid_plain.clock_tick(layout), sum >> snowid_plain.low_bits(layout));
BEGIN
    IF snowid_plain.node() IS NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'cannot issue an ID without a node number',
            DETAIL = 'Each database that writes to the same tables needs a number of its own.',
            HINT = 'As the database''s owner, run SELECT snowflake_configure(node => N); with a number that no other has.';
    END IF;
    -- What a dump of the extension brought. Later it counts for nothing, so a grant cannot move ID time.
    IF sum IS NULL THEN
        above := greatest(above, pg_sequence_last_value(snowid_plain.horizon()));
    END IF;
    IF tick < 0 THEN
        RAISE datetime_field_overflow USING MESSAGE = 'cannot issue an ID before the layout''s epoch',
            DETAIL = format('The time is %s, and the layout is "%s".', clock_timestamp(), layout.definition),
            HINT = 'Correct the clock, or the layout with snowflake_configure.';
    ELSIF tick > layout.last_tick THEN
        RAISE sequence_generator_limit_exceeded USING MESSAGE = 'cannot issue an ID after the layout''s last tick',
            DETAIL = format('The time is %s, and the layout is "%s".', clock_timestamp(), layout.definition),
            HINT = 'Correct the clock, or give the layout more bits for time with snowflake_configure.';
    ELSIF above >> layout.time_shift >= layout.last_tick THEN
        RAISE numeric_value_out_of_range USING MESSAGE = format('cannot go above ID %s', above),
            DETAIL = format('The layout "%s" has no greater ID.', layout.definition),
            HINT = 'Give snowflake_configure the layout that made that ID, or start afresh as the manual of the plain edition says.';
    ELSIF above >> layout.time_shift > tick + 86400000 / layout.tick_ms AND NOT is_accepted THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('could not go above ID %s', above),
            DETAIL = format('In layout "%s" it is dated over a day ahead.', layout.definition),
            HINT = 'Check the clock and the layout. To date new IDs that far ahead, for good, run SELECT snowflake_accept_clock(); and try again.';
    END IF;
    RETURN greatest(tick, (above >> layout.time_shift) + 1);
END
$$;


ALTER FUNCTION snowid_plain.first_tick(above bigint, is_accepted boolean) OWNER TO owner;

--
-- Name: FUNCTION first_tick(above bigint, is_accepted boolean); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.first_tick(above bigint, is_accepted boolean) IS 'internal: the least tick for a new ID that must be above a given one, or the reason why there is none';


--
-- Name: low_bits(snowid_plain.layout); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.low_bits(layout snowid_plain.layout) RETURNS integer
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((layout).time_shift - (layout).node_bits);


ALTER FUNCTION snowid_plain.low_bits(layout snowid_plain.layout) OWNER TO owner;

--
-- Name: FUNCTION low_bits(layout snowid_plain.layout); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.low_bits(layout snowid_plain.layout) IS 'internal: the number of bits below the tick in a sum';


--
-- Name: fits(bigint, snowid_plain.layout); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.fits(sum bigint, layout snowid_plain.layout) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (sum <= (((layout).last_tick << snowid_plain.low_bits(layout)) + (~ ((- (1)::bigint) << snowid_plain.low_bits(layout)))));


ALTER FUNCTION snowid_plain.fits(sum bigint, layout snowid_plain.layout) OWNER TO owner;

--
-- Name: FUNCTION fits(sum bigint, layout snowid_plain.layout); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.fits(sum bigint, layout snowid_plain.layout) IS 'internal: whether a sum is within the layout''s last tick';


--
-- Name: snowflake_horizon; Type: SEQUENCE; Schema: public; Owner: owner
--

CREATE SEQUENCE public.snowflake_horizon
    START WITH 0
    INCREMENT BY 1
    MINVALUE 0
    NO MAXVALUE
    CACHE 1;


ALTER TABLE public.snowflake_horizon OWNER TO owner;

--
-- Name: SEQUENCE snowflake_horizon; Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON SEQUENCE public.snowflake_horizon IS 'where a dump of the extension puts its bound, which the first ID goes above';


--
-- Name: horizon(); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.horizon() RETURNS regclass
    LANGUAGE sql STABLE
    RETURN 'public.snowflake_horizon'::regclass;


ALTER FUNCTION snowid_plain.horizon() OWNER TO owner;

--
-- Name: FUNCTION horizon(); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.horizon() IS 'internal: the sequence snowflake_horizon, which is in the schema of the public functions';


--
-- Name: id_of(bigint, integer, snowid_plain.layout); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.id_of(sum bigint, node integer, layout snowid_plain.layout) RETURNS bigint
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((sum + ((sum >> (layout).node_shift) * ((~ ((- (1)::bigint) << (layout).node_bits)) << (layout).node_shift))) + ((node)::bigint << (layout).node_shift));


ALTER FUNCTION snowid_plain.id_of(sum bigint, node integer, layout snowid_plain.layout) OWNER TO owner;

--
-- Name: FUNCTION id_of(sum bigint, node integer, layout snowid_plain.layout); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.id_of(sum bigint, node integer, layout snowid_plain.layout) IS 'internal: a sum with the node field spliced in';


--
-- Name: is_recent(bigint, bigint, snowid_plain.layout); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.is_recent(sum bigint, ms bigint, layout snowid_plain.layout) RETURNS boolean
    LANGUAGE sql
    RETURN (snowid_plain.fits(sum, layout) AND (date_part('epoch'::text, clock_timestamp()) < ((((sum >> snowid_plain.low_bits(layout)))::double precision * (((layout).tick_ms)::double precision / (1000)::double precision)) + ((((layout).epoch_ms + GREATEST(ms, (layout).tick_ms)))::double precision / (1000)::double precision))));


ALTER FUNCTION snowid_plain.is_recent(sum bigint, ms bigint, layout snowid_plain.layout) OWNER TO owner;

--
-- Name: FUNCTION is_recent(sum bigint, ms bigint, layout snowid_plain.layout); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.is_recent(sum bigint, ms bigint, layout snowid_plain.layout) IS 'internal: whether a sum fits the layout, and is dated less than a tick or this many milliseconds ago';


--
-- Name: counter; Type: SEQUENCE; Schema: snowid_plain; Owner: owner
--

CREATE SEQUENCE snowid_plain.counter
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE snowid_plain.counter OWNER TO owner;

--
-- Name: SEQUENCE counter; Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON SEQUENCE snowid_plain.counter IS 'internal: rises by one with each draw';


--
-- Name: offset; Type: SEQUENCE; Schema: snowid_plain; Owner: owner
--

CREATE SEQUENCE snowid_plain."offset"
    START WITH 0
    INCREMENT BY 1
    MINVALUE 0
    NO MAXVALUE
    CACHE 1;


ALTER TABLE snowid_plain."offset" OWNER TO owner;

--
-- Name: SEQUENCE "offset"; Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON SEQUENCE snowid_plain."offset" IS 'internal: what takes the counter to the present; unset until the first ID';


--
-- Name: last_sum(); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.last_sum() RETURNS bigint
    LANGUAGE sql
    RETURN (pg_sequence_last_value('snowid_plain."offset"'::regclass) + COALESCE(pg_sequence_last_value('snowid_plain.counter'::regclass), (0)::bigint));


ALTER FUNCTION snowid_plain.last_sum() OWNER TO owner;

--
-- Name: FUNCTION last_sum(); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.last_sum() IS 'internal: a sum that none issued is above, or null before the first ID';


--
-- Name: move_to_extension(); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.move_to_extension() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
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
    bound := coalesce(bound, pg_sequence_last_value(snowid_plain.horizon()));

    DROP FUNCTION snowid_plain.horizon, snowid_plain.last_sum;
    DROP SEQUENCE snowid_plain.counter, snowid_plain.offset, snowid_plain.issued;
    EXECUTE format('DROP SEQUENCE %1$I.snowflake_horizon; DROP VIEW %1$I.snowflake_status, %1$I.snowflake_layouts, snowid_plain.turn;
                    DROP FUNCTION %1$I.snowflake_configure(integer, text), %1$I.snowflake_advance(bigint), %1$I.snowflake_accept_clock()', home);
    FOR item IN SELECT oid::regprocedure FROM pg_proc WHERE oid = ANY (exports) LOOP
        EXECUTE format('ALTER FUNCTION %s SET SCHEMA snowid_plain', item);
    END LOOP;
    EXECUTE format('CREATE EXTENSION snowid SCHEMA %I', home);

    EXECUTE format('SELECT bool_and(%1$I.snowflake_decode(id) = %1$I.snowflake_decode(id, $1))
                    FROM generate_series(0, $2) AS shift, CAST(1::bigint << shift AS bigint) AS id', home)
        INTO agrees USING layout.definition, layout.time_shift;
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
    IF EXISTS (SELECT FROM pg_proc WHERE pronamespace = private) THEN
        COMMENT ON SCHEMA snowid_plain IS 'functions of snowid''s plain edition that other objects still use';
        EXECUTE format('ALTER SCHEMA snowid_plain RENAME TO snowid_former_%s', private);
    ELSE
        DROP TYPE snowid_plain.layout;
        DROP SCHEMA snowid_plain;
    END IF;
END
$_$;


ALTER FUNCTION snowid_plain.move_to_extension() OWNER TO owner;

--
-- Name: FUNCTION move_to_extension(); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.move_to_extension() IS 'puts the extension in the place of the plain edition, and keeps every default';


--
-- Name: node(); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.node() RETURNS integer
    LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN 3;


ALTER FUNCTION snowid_plain.node() OWNER TO owner;

--
-- Name: FUNCTION node(); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.node() IS 'internal: this database''s node number';


--
-- Name: presets(); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.presets() RETURNS TABLE(place integer, name text, description text)
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$ VALUES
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


ALTER FUNCTION snowid_plain.presets() OWNER TO owner;

--
-- Name: FUNCTION presets(); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.presets() IS 'internal: use the view snowflake_layouts';


--
-- Name: stop_issuing(); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.stop_issuing() RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    -- LOCK does not take a sequence. This waits for each transaction that has asked for an ID.
    ALTER SEQUENCE snowid_plain.offset NO CYCLE;
    RETURN snowid_plain.id_of(snowid_plain.last_sum(), snowid_plain.node(), snowid_plain.in_force());
END
$$;


ALTER FUNCTION snowid_plain.stop_issuing() OWNER TO owner;

--
-- Name: FUNCTION stop_issuing(); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.stop_issuing() IS 'internal: keeps others from issuing until the commit, and returns an ID that none issued is above';


--
-- Name: store(integer, snowid_plain.layout); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.store(node integer, layout snowid_plain.layout) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    EXECUTE format('CREATE OR REPLACE FUNCTION snowid_plain.node() RETURNS integer
                    STABLE STRICT PARALLEL SAFE RETURN %L::integer', node);
    EXECUTE format('CREATE OR REPLACE FUNCTION snowid_plain.in_force() RETURNS snowid_plain.layout
                    STABLE STRICT PARALLEL SAFE RETURN %L::snowid_plain.layout', layout);
END
$$;


ALTER FUNCTION snowid_plain.store(node integer, layout snowid_plain.layout) OWNER TO owner;

--
-- Name: FUNCTION store(node integer, layout snowid_plain.layout); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.store(node integer, layout snowid_plain.layout) IS 'internal: records the node number and the layout';


--
-- Name: survey(); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.survey(OUT problem text, OUT node integer, OUT layout text, OUT runs_out timestamp with time zone, OUT lead_seconds double precision) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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
        PERFORM snowid_plain.first_tick(NULL, false);
    EXCEPTION WHEN object_not_in_prerequisite_state OR data_exception THEN
        GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
        problem := format('%s. %s %s', SQLERRM, detail, hint);
    END;
END
$$;


ALTER FUNCTION snowid_plain.survey(OUT problem text, OUT node integer, OUT layout text, OUT runs_out timestamp with time zone, OUT lead_seconds double precision) OWNER TO owner;

--
-- Name: FUNCTION survey(OUT problem text, OUT node integer, OUT layout text, OUT runs_out timestamp with time zone, OUT lead_seconds double precision); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.survey(OUT problem text, OUT node integer, OUT layout text, OUT runs_out timestamp with time zone, OUT lead_seconds double precision) IS 'internal: use the view snowflake_status';


--
-- Name: version(); Type: FUNCTION; Schema: snowid_plain; Owner: owner
--

CREATE FUNCTION snowid_plain.version() RETURNS text
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN '0.2.0'::text;


ALTER FUNCTION snowid_plain.version() OWNER TO owner;

--
-- Name: FUNCTION version(); Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON FUNCTION snowid_plain.version() IS 'the release of the plain edition';


--
-- Name: snowflake_status; Type: VIEW; Schema: public; Owner: owner
--

CREATE VIEW public.snowflake_status AS
 SELECT (survey.problem IS NULL) AS can_issue,
    survey.problem,
    survey.node,
        CASE
            WHEN (survey.node IS NOT NULL) THEN 'plain'::text
            ELSE NULL::text
        END AS node_source,
    survey.layout,
    NULL::text AS pending_layout,
    survey.runs_out,
    survey.lead_seconds,
    NULL::double precision AS leap_seconds,
    NULL::timestamp with time zone AS horizon,
    NULL::timestamp with time zone AS lease_ceiling,
    NULL::double precision AS lease_seconds_left,
    NULL::integer AS slots,
    NULL::integer AS slots_in_use,
    NULL::bigint AS waits,
    NULL::bigint AS clock_events,
    NULL::bigint AS horizon_writes,
    NULL::double precision AS horizon_write_seconds,
    NULL::bigint AS pending_floor,
    NULL::text AS lease_problem,
    NULL::double precision AS seconds_since_renewal,
    NULL::double precision AS settled_lag_seconds,
    NULL::integer AS settled_pid,
    NULL::text AS settled_gid
   FROM snowid_plain.survey() survey(problem, node, layout, runs_out, lead_seconds);


ALTER TABLE public.snowflake_status OWNER TO owner;

--
-- Name: VIEW snowflake_status; Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON VIEW public.snowflake_status IS 'whether this database can issue now, and how far its IDs are ahead of the clock';


--
-- Name: health; Type: VIEW; Schema: public; Owner: owner
--

CREATE VIEW public.health AS
 SELECT snowflake_status.can_issue,
    snowflake_status.problem,
    snowflake_status.node,
    snowflake_status.node_source,
    snowflake_status.layout,
    snowflake_status.pending_layout,
    snowflake_status.runs_out,
    snowflake_status.lead_seconds,
    snowflake_status.leap_seconds,
    snowflake_status.horizon,
    snowflake_status.lease_ceiling,
    snowflake_status.lease_seconds_left,
    snowflake_status.slots,
    snowflake_status.slots_in_use,
    snowflake_status.waits,
    snowflake_status.clock_events,
    snowflake_status.horizon_writes,
    snowflake_status.horizon_write_seconds,
    snowflake_status.pending_floor,
    snowflake_status.lease_problem,
    snowflake_status.seconds_since_renewal,
    snowflake_status.settled_lag_seconds,
    snowflake_status.settled_pid,
    snowflake_status.settled_gid
   FROM public.snowflake_status;


ALTER TABLE public.health OWNER TO owner;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: orders; Type: TABLE; Schema: public; Owner: owner
--

CREATE TABLE public.orders (
    id bigint DEFAULT public.snowflake_nextval() NOT NULL,
    made timestamp with time zone GENERATED ALWAYS AS (public.snowflake_timestamp(id, 'default'::text)) STORED
);


ALTER TABLE public.orders OWNER TO owner;

--
-- Name: recent; Type: VIEW; Schema: public; Owner: owner
--

CREATE VIEW public.recent AS
 SELECT orders.id,
    orders.made
   FROM public.orders
  WHERE public.snowflake_during(orders.id, '["2024-01-01 00:00:00+00",)'::tstzrange);


ALTER TABLE public.recent OWNER TO owner;

--
-- Name: snowflake_layouts; Type: VIEW; Schema: public; Owner: owner
--

CREATE VIEW public.snowflake_layouts AS
 SELECT presets.name,
    (snowid_plain.decode((0)::bigint, l.*)).created_at AS epoch,
    l.tick_ms,
    (bit_count((l.last_tick)::bit(64)))::integer AS time_bits,
    l.node_bits,
    l.worker_bits,
    l.sequence_bits,
    ((snowid_plain.decode((l.last_tick << l.time_shift), l.*)).created_at + ((l.tick_ms)::double precision * '00:00:00.001'::interval)) AS ends_at,
    l.definition,
    presets.description
   FROM snowid_plain.presets() presets(place, name, description),
    LATERAL snowid_plain.parse(presets.name) l(definition, epoch_ms, tick_ms, last_tick, time_shift, node_bits, node_shift, worker_bits, worker_shift, sequence_bits, sequence_shift)
  ORDER BY presets.place;


ALTER TABLE public.snowflake_layouts OWNER TO owner;

--
-- Name: VIEW snowflake_layouts; Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON VIEW public.snowflake_layouts IS 'the layouts that have a name';


--
-- Name: issued; Type: SEQUENCE; Schema: snowid_plain; Owner: owner
--

CREATE SEQUENCE snowid_plain.issued
    START WITH 0
    INCREMENT BY 1
    MINVALUE 0
    NO MAXVALUE
    CACHE 1;


ALTER TABLE snowid_plain.issued OWNER TO owner;

--
-- Name: SEQUENCE issued; Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON SEQUENCE snowid_plain.issued IS 'internal: set to each new ID, so that currval has the connection''s last';


--
-- Name: turn; Type: VIEW; Schema: snowid_plain; Owner: owner
--

CREATE VIEW snowid_plain.turn AS
 SELECT;


ALTER TABLE snowid_plain.turn OWNER TO owner;

--
-- Name: VIEW turn; Type: COMMENT; Schema: snowid_plain; Owner: owner
--

COMMENT ON VIEW snowid_plain.turn IS 'internal: locked by the one call that may raise the offset';


--
-- Data for Name: orders; Type: TABLE DATA; Schema: public; Owner: owner
--

COPY public.orders (id) FROM stdin;
450047813414683464
450047813414683465
450047813414683466
\.


--
-- Name: snowflake_horizon; Type: SEQUENCE SET; Schema: public; Owner: owner
--

SELECT pg_catalog.setval('public.snowflake_horizon', 0, false);


--
-- Name: counter; Type: SEQUENCE SET; Schema: snowid_plain; Owner: owner
--

SELECT pg_catalog.setval('snowid_plain.counter', 5, true);


--
-- Name: issued; Type: SEQUENCE SET; Schema: snowid_plain; Owner: owner
--

SELECT pg_catalog.setval('snowid_plain.issued', 450047813414683466, true);


--
-- Name: offset; Type: SEQUENCE SET; Schema: snowid_plain; Owner: owner
--

SELECT pg_catalog.setval('snowid_plain."offset"', 14063994169197381, true);


--
-- Name: orders orders_pkey; Type: CONSTRAINT; Schema: public; Owner: owner
--

ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);


--
-- Name: SCHEMA snowid_plain; Type: ACL; Schema: -; Owner: owner
--

GRANT USAGE ON SCHEMA snowid_plain TO PUBLIC;


--
-- Name: FUNCTION snowflake_accept_clock(); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_accept_clock() TO app;


--
-- Name: FUNCTION snowflake_advance(id bigint); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_advance(id bigint) TO app;


--
-- Name: FUNCTION snowflake_configure(node integer, layout text); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_configure(node integer, layout text) TO app;


--
-- Name: FUNCTION snowflake_currval(); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_currval() TO app;


--
-- Name: FUNCTION snowflake_decode(id bigint, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_decode(id bigint, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer) TO app;


--
-- Name: FUNCTION snowflake_decode(id bigint, layout text, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_decode(id bigint, layout text, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer) TO app;


--
-- Name: FUNCTION snowflake_during(id bigint, period tstzrange); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_during(id bigint, period tstzrange) TO app;


--
-- Name: FUNCTION snowflake_during(id bigint, period tstzrange, layout text); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_during(id bigint, period tstzrange, layout text) TO app;


--
-- Name: FUNCTION snowflake_encode(created_at timestamp with time zone, node integer, worker integer, sequence integer); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_encode(created_at timestamp with time zone, node integer, worker integer, sequence integer) TO app;


--
-- Name: FUNCTION snowflake_encode(created_at timestamp with time zone, node integer, worker integer, sequence integer, layout text); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_encode(created_at timestamp with time zone, node integer, worker integer, sequence integer, layout text) TO app;


--
-- Name: FUNCTION snowflake_from_base32(digits text); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_from_base32(digits text) TO app;


--
-- Name: FUNCTION snowflake_nextval(); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_nextval() TO app;


--
-- Name: FUNCTION snowflake_id(); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_id() TO app;


--
-- Name: FUNCTION snowflake_min_id(t timestamp with time zone); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_min_id(t timestamp with time zone) TO app;


--
-- Name: FUNCTION snowflake_min_id(t timestamp with time zone, layout text); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_min_id(t timestamp with time zone, layout text) TO app;


--
-- Name: FUNCTION snowflake_nextval(shard_key bigint, shards bigint); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_nextval(shard_key bigint, shards bigint) TO app;


--
-- Name: FUNCTION snowflake_node(id bigint); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_node(id bigint) TO app;


--
-- Name: FUNCTION snowflake_node(id bigint, layout text); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_node(id bigint, layout text) TO app;


--
-- Name: FUNCTION snowflake_settled(); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_settled() TO app;


--
-- Name: FUNCTION snowflake_timestamp(id bigint); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_timestamp(id bigint) TO app;


--
-- Name: FUNCTION snowflake_timestamp(id bigint, layout text); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_timestamp(id bigint, layout text) TO app;


--
-- Name: FUNCTION snowflake_to_base32(id bigint); Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON FUNCTION public.snowflake_to_base32(id bigint) TO app;


--
-- Name: SEQUENCE snowflake_horizon; Type: ACL; Schema: public; Owner: owner
--

GRANT SELECT ON SEQUENCE public.snowflake_horizon TO PUBLIC;
GRANT ALL ON SEQUENCE public.snowflake_horizon TO app;


--
-- Name: SEQUENCE counter; Type: ACL; Schema: snowid_plain; Owner: owner
--

GRANT SELECT ON SEQUENCE snowid_plain.counter TO PUBLIC;


--
-- Name: SEQUENCE "offset"; Type: ACL; Schema: snowid_plain; Owner: owner
--

GRANT SELECT ON SEQUENCE snowid_plain."offset" TO PUBLIC;


--
-- Name: TABLE snowflake_status; Type: ACL; Schema: public; Owner: owner
--

GRANT SELECT ON TABLE public.snowflake_status TO PUBLIC;
GRANT ALL ON TABLE public.snowflake_status TO app;


--
-- Name: TABLE health; Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON TABLE public.health TO app;


--
-- Name: TABLE orders; Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON TABLE public.orders TO app;


--
-- Name: TABLE recent; Type: ACL; Schema: public; Owner: owner
--

GRANT ALL ON TABLE public.recent TO app;


--
-- Name: TABLE snowflake_layouts; Type: ACL; Schema: public; Owner: owner
--

GRANT SELECT ON TABLE public.snowflake_layouts TO PUBLIC;
GRANT ALL ON TABLE public.snowflake_layouts TO app;


--
-- Name: SEQUENCE issued; Type: ACL; Schema: snowid_plain; Owner: owner
--

GRANT SELECT ON SEQUENCE snowid_plain.issued TO PUBLIC;


--
-- PostgreSQL database dump complete
--

\unrestrict 3SB3KMrA8Pky2j3fSywYGlyUcYIASt0IfgQRfuSqylcAFazpURzk2HSfmv22V4E

