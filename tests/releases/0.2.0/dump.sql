--
-- PostgreSQL database dump
--

\restrict xxy2lTd4pRbIfEHzolR7eOLAx9yd3PvXC6idsvBXqKRq02KSzciqe6ERsmh4qgs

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
-- Name: snowid; Type: EXTENSION; Schema: -; Owner: -
--

CREATE EXTENSION IF NOT EXISTS snowid WITH SCHEMA public;


--
-- Name: EXTENSION snowid; Type: COMMENT; Schema: -; Owner: 
--

COMMENT ON EXTENSION snowid IS 'time-ordered 64-bit Snowflake IDs that do not repeat';


--
-- Name: health; Type: VIEW; Schema: public; Owner: postgres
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


ALTER TABLE public.health OWNER TO postgres;

--
-- Name: holders; Type: VIEW; Schema: public; Owner: postgres
--

CREATE VIEW public.holders AS
 SELECT snowflake_lease_t.namespace,
    snowflake_lease_t.node,
    snowflake_lease_t.is_latest,
    snowflake_lease_t.token_hash,
    snowflake_lease_t.holder,
    snowflake_lease_t.role,
    snowflake_lease_t.client_addr,
    snowflake_lease_t.acquired_at,
    snowflake_lease_t.expires_at,
    snowflake_lease_t.floor,
    snowflake_lease_t.ceiling,
    snowflake_lease_namespace_t.layout,
    snowflake_lease_namespace_t.is_stored
   FROM (public.snowflake_lease_t
     JOIN public.snowflake_lease_namespace_t USING (namespace));


ALTER TABLE public.holders OWNER TO postgres;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: orders; Type: TABLE; Schema: public; Owner: postgres
--

CREATE TABLE public.orders (
    id bigint DEFAULT public.snowflake_nextval() NOT NULL,
    made timestamp with time zone GENERATED ALWAYS AS (public.snowflake_timestamp(id, 'default'::text)) STORED
);


ALTER TABLE public.orders OWNER TO postgres;

--
-- Name: recent; Type: VIEW; Schema: public; Owner: postgres
--

CREATE VIEW public.recent AS
 SELECT orders.id,
    orders.made
   FROM public.orders
  WHERE public.snowflake_during(orders.id, '["2024-01-01 00:00:00+00",)'::tstzrange);


ALTER TABLE public.recent OWNER TO postgres;

--
-- Data for Name: orders; Type: TABLE DATA; Schema: public; Owner: postgres
--

COPY public.orders (id) FROM stdin;
450045301265401137
450045301265401138
450045301265401139
\.


--
-- Data for Name: lease_namespace_t; Type: TABLE DATA; Schema: snowid_internal; Owner: postgres
--

COPY snowid_internal.lease_namespace_t (namespace, layout) FROM stdin;
shop	epoch=1609944039799 tick=1ms node=5 worker=7 sequence=10
billing	epoch=1577836800000 tick=1ms node=10 worker=0 sequence=12
\.


--
-- Data for Name: lease_t; Type: TABLE DATA; Schema: snowid_internal; Owner: postgres
--

COPY snowid_internal.lease_t (namespace, node, is_latest, token_hash, holder, role, client_addr, acquired_at, expires_at, floor, ceiling) FROM stdin;
shop	0	f	\N	past	postgres	127.0.0.1	2024-06-01 12:00:01.060869+00	2024-06-01 12:00:01.061687+00	1970-01-01 00:00:00+00	2024-06-01 12:10:00+00
shop	0	t	\\x71f8ac12c44ccb0740f6a85cd1e10fdbd556c3c5f351e3bd9a0f61b1dff848a1	held	postgres	127.0.0.1	2024-06-01 12:00:01.062222+00	2024-06-01 13:00:01.062285+00	2024-06-01 12:10:00+00	2024-06-01 13:10:00+00
shop	1	t	\N	released	postgres	127.0.0.1	2024-06-01 12:00:01.062552+00	2024-06-01 12:00:01.062686+00	1970-01-01 00:00:00+00	2024-06-01 12:20:00+00
billing	900	t	\\xe934c10853081ae41227f6ed806dc61f3ee408d73dea5ca2984af3685619d6bb	app	postgres	127.0.0.1	2024-06-01 12:00:01.062861+00	2024-06-02 12:00:01.062899+00	1970-01-01 00:00:00+00	2024-06-02 12:00:00+00
\.


--
-- Name: snowflake_horizon; Type: SEQUENCE SET; Schema: public; Owner: postgres
--

SELECT pg_catalog.setval('public.snowflake_horizon', 450045305465949340, true);


--
-- Name: orders orders_pkey; Type: CONSTRAINT; Schema: public; Owner: postgres
--

ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);


--
-- Name: orders_snowflake_node_idx; Type: INDEX; Schema: public; Owner: postgres
--

CREATE INDEX orders_snowflake_node_idx ON public.orders USING btree (public.snowflake_node(id, 'default'::text));


--
-- Name: FUNCTION snowflake_accept_clock(); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_accept_clock() TO app;


--
-- Name: FUNCTION snowflake_advance(id bigint); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_advance(id bigint) TO app;


--
-- Name: FUNCTION snowflake_convert("table" regclass, "column" name, dry_run boolean, widen_only boolean); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_convert("table" regclass, "column" name, dry_run boolean, widen_only boolean) TO app;


--
-- Name: FUNCTION snowflake_convert_all(tables regclass[], dry_run boolean, widen_only boolean, force boolean, generator name, attempts integer); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_convert_all(tables regclass[], dry_run boolean, widen_only boolean, force boolean, generator name, attempts integer) TO app;


--
-- Name: FUNCTION snowflake_currval(); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_currval() TO app;


--
-- Name: FUNCTION snowflake_decode(id bigint, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_decode(id bigint, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer) TO app;


--
-- Name: FUNCTION snowflake_decode(id bigint, layout text, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_decode(id bigint, layout text, OUT created_at timestamp with time zone, OUT node integer, OUT worker integer, OUT sequence integer) TO app;


--
-- Name: FUNCTION snowflake_during_first(period tstzrange); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_during_first(period tstzrange) TO app;


--
-- Name: FUNCTION snowflake_during_last(period tstzrange); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_during_last(period tstzrange) TO app;


--
-- Name: FUNCTION snowflake_during_support(request internal); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_during_support(request internal) TO app;


--
-- Name: FUNCTION snowflake_during(id bigint, period tstzrange); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_during(id bigint, period tstzrange) TO app;


--
-- Name: FUNCTION snowflake_during_first(period tstzrange, layout text); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_during_first(period tstzrange, layout text) TO app;


--
-- Name: FUNCTION snowflake_during_last(period tstzrange, layout text); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_during_last(period tstzrange, layout text) TO app;


--
-- Name: FUNCTION snowflake_during(id bigint, period tstzrange, layout text); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_during(id bigint, period tstzrange, layout text) TO app;


--
-- Name: FUNCTION snowflake_encode(created_at timestamp with time zone, node integer, worker integer, sequence integer); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_encode(created_at timestamp with time zone, node integer, worker integer, sequence integer) TO app;


--
-- Name: FUNCTION snowflake_encode(created_at timestamp with time zone, node integer, worker integer, sequence integer, layout text); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_encode(created_at timestamp with time zone, node integer, worker integer, sequence integer, layout text) TO app;


--
-- Name: FUNCTION snowflake_from_base32(digits text); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_from_base32(digits text) TO app;


--
-- Name: FUNCTION snowflake_nextval_support(internal); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_nextval_support(internal) TO app;


--
-- Name: FUNCTION snowflake_id(); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_id() TO app;


--
-- Name: FUNCTION snowflake_keys(); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_keys() TO app;


--
-- Name: FUNCTION snowflake_lease_acquire(namespace text, token text, layout text, holder_time timestamp with time zone, ttl interval, min_node integer, max_node integer, holder text, OUT node integer, OUT floor timestamp with time zone, OUT ceiling timestamp with time zone); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_lease_acquire(namespace text, token text, layout text, holder_time timestamp with time zone, ttl interval, min_node integer, max_node integer, holder text, OUT node integer, OUT floor timestamp with time zone, OUT ceiling timestamp with time zone) TO app;


--
-- Name: FUNCTION snowflake_lease_begin(token text, has_nulls boolean); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_lease_begin(token text, has_nulls boolean) TO app;


--
-- Name: FUNCTION snowflake_lease_ceiling(floor timestamp with time zone, holder_time timestamp with time zone, now timestamp with time zone, until timestamp with time zone); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_lease_ceiling(floor timestamp with time zone, holder_time timestamp with time zone, now timestamp with time zone, until timestamp with time zone) TO app;


--
-- Name: FUNCTION snowflake_lease_choose(space text, hash bytea, first_node integer, last_node integer); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_lease_choose(space text, hash bytea, first_node integer, last_node integer) TO app;


--
-- Name: FUNCTION snowflake_lease_last_node(layout text, min_node integer, max_node integer); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_lease_last_node(layout text, min_node integer, max_node integer) TO app;


--
-- Name: FUNCTION snowflake_lease_layout(layout text); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_lease_layout(layout text) TO app;


--
-- Name: FUNCTION snowflake_lease_namespace(namespace text); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_lease_namespace(namespace text) TO app;


--
-- Name: FUNCTION snowflake_lease_release(namespace text, token text, used_until timestamp with time zone); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_lease_release(namespace text, token text, used_until timestamp with time zone) TO app;


--
-- Name: FUNCTION snowflake_lease_renew(namespace text, token text, INOUT node integer, holder_time timestamp with time zone, ttl interval, OUT floor timestamp with time zone, OUT ceiling timestamp with time zone); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_lease_renew(namespace text, token text, INOUT node integer, holder_time timestamp with time zone, ttl interval, OUT floor timestamp with time zone, OUT ceiling timestamp with time zone) TO app;


--
-- Name: FUNCTION snowflake_mask(id bigint, secret text, prefix text); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_mask(id bigint, secret text, prefix text) TO app;


--
-- Name: FUNCTION snowflake_min_id(t timestamp with time zone); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_min_id(t timestamp with time zone) TO app;


--
-- Name: FUNCTION snowflake_min_id(t timestamp with time zone, layout text); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_min_id(t timestamp with time zone, layout text) TO app;


--
-- Name: FUNCTION snowflake_nextval(); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_nextval() TO app;


--
-- Name: FUNCTION snowflake_nextval(shard_key bigint, shards bigint); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_nextval(shard_key bigint, shards bigint) TO app;


--
-- Name: FUNCTION snowflake_nextval_in_copy(internal); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_nextval_in_copy(internal) TO app;


--
-- Name: FUNCTION snowflake_node(id bigint); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_node(id bigint) TO app;


--
-- Name: FUNCTION snowflake_node(id bigint, layout text); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_node(id bigint, layout text) TO app;


--
-- Name: FUNCTION snowflake_online_plan("table" regclass, "column" name, widen_only boolean, undo boolean, lock_wait interval, batch_time interval, max_lag bigint); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_online_plan("table" regclass, "column" name, widen_only boolean, undo boolean, lock_wait interval, batch_time interval, max_lag bigint) TO app;


--
-- Name: FUNCTION snowflake_presets(); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_presets() TO app;


--
-- Name: FUNCTION snowflake_settled(); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_settled() TO app;


--
-- Name: FUNCTION snowflake_slots(); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_slots() TO app;


--
-- Name: FUNCTION snowflake_survey(); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_survey() TO app;


--
-- Name: FUNCTION timestamp_support(internal); Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT ALL ON FUNCTION snowid_internal.timestamp_support(internal) TO app;


--
-- Name: FUNCTION snowflake_timestamp(id bigint); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_timestamp(id bigint) TO app;


--
-- Name: FUNCTION snowflake_timestamp(id bigint, layout text); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_timestamp(id bigint, layout text) TO app;


--
-- Name: FUNCTION snowflake_to_base32(id bigint); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_to_base32(id bigint) TO app;


--
-- Name: FUNCTION snowflake_unmask(public_id text, secret text, prefix text); Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON FUNCTION public.snowflake_unmask(public_id text, secret text, prefix text) TO app;


--
-- Name: PROCEDURE add_twins(IN "table" regclass, IN "column" name, IN widen_only boolean, IN lock_wait interval); Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT ALL ON PROCEDURE snowid_internal.add_twins(IN "table" regclass, IN "column" name, IN widen_only boolean, IN lock_wait interval) TO app;


--
-- Name: PROCEDURE drop_twins(IN "table" regclass, IN "column" name, IN lock_wait interval); Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT ALL ON PROCEDURE snowid_internal.drop_twins(IN "table" regclass, IN "column" name, IN lock_wait interval) TO app;


--
-- Name: PROCEDURE fill_twins(IN "table" regclass, IN "column" name, IN widen_only boolean, IN batch_time interval, IN max_lag bigint); Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT ALL ON PROCEDURE snowid_internal.fill_twins(IN "table" regclass, IN "column" name, IN widen_only boolean, IN batch_time interval, IN max_lag bigint) TO app;


--
-- Name: FUNCTION lease_acquire(namespace text, token text, layout text, holder_time timestamp with time zone, ttl interval, min_node integer, max_node integer, holder text, OUT node integer, OUT floor timestamp with time zone, OUT ceiling timestamp with time zone); Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT ALL ON FUNCTION snowid_internal.lease_acquire(namespace text, token text, layout text, holder_time timestamp with time zone, ttl interval, min_node integer, max_node integer, holder text, OUT node integer, OUT floor timestamp with time zone, OUT ceiling timestamp with time zone) TO app;


--
-- Name: FUNCTION lease_begin(token text, has_nulls boolean); Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT ALL ON FUNCTION snowid_internal.lease_begin(token text, has_nulls boolean) TO app;


--
-- Name: FUNCTION lease_ceiling(floor timestamp with time zone, holder_time timestamp with time zone, now timestamp with time zone, until timestamp with time zone); Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT ALL ON FUNCTION snowid_internal.lease_ceiling(floor timestamp with time zone, holder_time timestamp with time zone, now timestamp with time zone, until timestamp with time zone) TO app;


--
-- Name: FUNCTION lease_insert(); Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT ALL ON FUNCTION snowid_internal.lease_insert() TO app;


--
-- Name: FUNCTION lease_last_node(layout text, min_node integer, max_node integer); Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT ALL ON FUNCTION snowid_internal.lease_last_node(layout text, min_node integer, max_node integer) TO app;


--
-- Name: FUNCTION lease_layout(layout text); Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT ALL ON FUNCTION snowid_internal.lease_layout(layout text) TO app;


--
-- Name: FUNCTION lease_namespace(namespace text); Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT ALL ON FUNCTION snowid_internal.lease_namespace(namespace text) TO app;


--
-- Name: FUNCTION lease_protect(); Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT ALL ON FUNCTION snowid_internal.lease_protect() TO app;


--
-- Name: FUNCTION lease_release(namespace text, token text, used_until timestamp with time zone); Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT ALL ON FUNCTION snowid_internal.lease_release(namespace text, token text, used_until timestamp with time zone) TO app;


--
-- Name: FUNCTION lease_renew(namespace text, token text, INOUT node integer, holder_time timestamp with time zone, ttl interval, OUT floor timestamp with time zone, OUT ceiling timestamp with time zone); Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT ALL ON FUNCTION snowid_internal.lease_renew(namespace text, token text, INOUT node integer, holder_time timestamp with time zone, ttl interval, OUT floor timestamp with time zone, OUT ceiling timestamp with time zone) TO app;


--
-- Name: FUNCTION require_triggers(); Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT ALL ON FUNCTION snowid_internal.require_triggers() TO app;


--
-- Name: FUNCTION survey_more(); Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT ALL ON FUNCTION snowid_internal.survey_more() TO app;


--
-- Name: PROCEDURE swap_twins(IN "table" regclass, IN "column" name, IN widen_only boolean, IN lock_wait interval); Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT ALL ON PROCEDURE snowid_internal.swap_twins(IN "table" regclass, IN "column" name, IN widen_only boolean, IN lock_wait interval) TO app;


--
-- Name: PROCEDURE validate_constraints(IN "table" regclass, IN "column" name, IN widen_only boolean); Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT ALL ON PROCEDURE snowid_internal.validate_constraints(IN "table" regclass, IN "column" name, IN widen_only boolean) TO app;


--
-- Name: TABLE snowflake_status; Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON TABLE public.snowflake_status TO app;


--
-- Name: TABLE health; Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON TABLE public.health TO app;


--
-- Name: TABLE lease_namespace_t; Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT SELECT ON TABLE snowid_internal.lease_namespace_t TO app;


--
-- Name: TABLE snowflake_lease_namespace_t; Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON TABLE public.snowflake_lease_namespace_t TO app;


--
-- Name: TABLE lease_t; Type: ACL; Schema: snowid_internal; Owner: postgres
--

GRANT SELECT ON TABLE snowid_internal.lease_t TO app;


--
-- Name: TABLE snowflake_lease_t; Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON TABLE public.snowflake_lease_t TO app;


--
-- Name: TABLE holders; Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON TABLE public.holders TO app;


--
-- Name: TABLE orders; Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON TABLE public.orders TO app;


--
-- Name: TABLE recent; Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON TABLE public.recent TO app;


--
-- Name: SEQUENCE snowflake_horizon; Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON SEQUENCE public.snowflake_horizon TO app;


--
-- Name: TABLE snowflake_layouts; Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON TABLE public.snowflake_layouts TO app;


--
-- Name: TABLE snowflake_leases; Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON TABLE public.snowflake_leases TO app;


--
-- Name: TABLE snowflake_worker_id_t; Type: ACL; Schema: public; Owner: postgres
--

GRANT ALL ON TABLE public.snowflake_worker_id_t TO app;


--
-- Name: DEFAULT PRIVILEGES FOR SEQUENCES; Type: DEFAULT ACL; Schema: -; Owner: postgres
--

ALTER DEFAULT PRIVILEGES FOR ROLE postgres GRANT ALL ON SEQUENCES  TO app;


--
-- Name: DEFAULT PRIVILEGES FOR FUNCTIONS; Type: DEFAULT ACL; Schema: -; Owner: postgres
--

ALTER DEFAULT PRIVILEGES FOR ROLE postgres GRANT ALL ON FUNCTIONS  TO app;


--
-- Name: DEFAULT PRIVILEGES FOR TABLES; Type: DEFAULT ACL; Schema: -; Owner: postgres
--

ALTER DEFAULT PRIVILEGES FOR ROLE postgres GRANT ALL ON TABLES  TO app;


--
-- PostgreSQL database dump complete
--

\unrestrict xxy2lTd4pRbIfEHzolR7eOLAx9yd3PvXC6idsvBXqKRq02KSzciqe6ERsmh4qgs

