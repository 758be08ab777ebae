--
-- PostgreSQL database dump
--

\restrict GLHqNBot8bYKWXTxObLtvTXTH5YJiTphhxtFKMhIheQFfIJGWnhVcVifN687grJ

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
-- Name: snowid_abfe5009_copy_to_twins(); Type: FUNCTION; Schema: public; Owner: postgres
--

CREATE FUNCTION public.snowid_abfe5009_copy_to_twins() RETURNS trigger
    LANGUAGE plpgsql
    AS $$BEGIN NEW.snowid_payment_id := NEW."payment_id"; RETURN NEW; END$$;


ALTER FUNCTION public.snowid_abfe5009_copy_to_twins() OWNER TO postgres;

--
-- Name: FUNCTION snowid_abfe5009_copy_to_twins(); Type: COMMENT; Schema: public; Owner: postgres
--

COMMENT ON FUNCTION public.snowid_abfe5009_copy_to_twins() IS 'snowid: part of the online conversion of public.payments.id';


--
-- Name: snowid_d7d61952_copy_to_twins(); Type: FUNCTION; Schema: public; Owner: postgres
--

CREATE FUNCTION public.snowid_d7d61952_copy_to_twins() RETURNS trigger
    LANGUAGE plpgsql
    AS $$BEGIN NEW.snowid_id := NEW."id"; RETURN NEW; END$$;


ALTER FUNCTION public.snowid_d7d61952_copy_to_twins() OWNER TO postgres;

--
-- Name: FUNCTION snowid_d7d61952_copy_to_twins(); Type: COMMENT; Schema: public; Owner: postgres
--

COMMENT ON FUNCTION public.snowid_d7d61952_copy_to_twins() IS 'snowid: part of the online conversion of public.payments.id';


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: payments; Type: TABLE; Schema: public; Owner: postgres
--

CREATE TABLE public.payments (
    id integer NOT NULL,
    cents integer NOT NULL,
    snowid_id bigint,
    CONSTRAINT snowid_b8eb48af_twins_are_equal CHECK (((snowid_id IS NOT NULL) AND (snowid_id = id)))
);


ALTER TABLE public.payments OWNER TO postgres;

--
-- Name: COLUMN payments.snowid_id; Type: COMMENT; Schema: public; Owner: postgres
--

COMMENT ON COLUMN public.payments.snowid_id IS 'snowid: part of the online conversion of public.payments.id';


--
-- Name: payments_id_seq; Type: SEQUENCE; Schema: public; Owner: postgres
--

CREATE SEQUENCE public.payments_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE public.payments_id_seq OWNER TO postgres;

--
-- Name: payments_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: postgres
--

ALTER SEQUENCE public.payments_id_seq OWNED BY public.payments.id;


--
-- Name: refunds; Type: TABLE; Schema: public; Owner: postgres
--

CREATE TABLE public.refunds (
    payment_id integer NOT NULL,
    cents integer NOT NULL,
    snowid_payment_id bigint,
    CONSTRAINT snowid_2face4bc_twins_are_equal CHECK (((snowid_payment_id IS NOT NULL) AND (snowid_payment_id = payment_id)))
);


ALTER TABLE public.refunds OWNER TO postgres;

--
-- Name: COLUMN refunds.snowid_payment_id; Type: COMMENT; Schema: public; Owner: postgres
--

COMMENT ON COLUMN public.refunds.snowid_payment_id IS 'snowid: part of the online conversion of public.payments.id';


--
-- Name: payments id; Type: DEFAULT; Schema: public; Owner: postgres
--

ALTER TABLE ONLY public.payments ALTER COLUMN id SET DEFAULT nextval('public.payments_id_seq'::regclass);


--
-- Data for Name: payments; Type: TABLE DATA; Schema: public; Owner: postgres
--

COPY public.payments (id, cents, snowid_id) FROM stdin;
1	100	1
2	200	2
3	300	3
4	400	4
5	500	5
6	600	6
7	700	7
8	800	8
9	900	9
10	1000	10
11	1100	11
12	1200	12
13	1300	13
14	1400	14
15	1500	15
16	1600	16
17	1700	17
18	1800	18
19	1900	19
20	2000	20
21	2100	21
\.


--
-- Data for Name: refunds; Type: TABLE DATA; Schema: public; Owner: postgres
--

COPY public.refunds (payment_id, cents, snowid_payment_id) FROM stdin;
4	200	4
8	400	8
12	600	12
16	800	16
20	1000	20
21	1	21
\.


--
-- Data for Name: lease_namespace_t; Type: TABLE DATA; Schema: snowid_internal; Owner: postgres
--

COPY snowid_internal.lease_namespace_t (namespace, layout) FROM stdin;
\.


--
-- Data for Name: lease_t; Type: TABLE DATA; Schema: snowid_internal; Owner: postgres
--

COPY snowid_internal.lease_t (namespace, node, is_latest, token_hash, holder, role, client_addr, acquired_at, expires_at, floor, ceiling) FROM stdin;
\.


--
-- Name: payments_id_seq; Type: SEQUENCE SET; Schema: public; Owner: postgres
--

SELECT pg_catalog.setval('public.payments_id_seq', 21, true);


--
-- Name: snowflake_horizon; Type: SEQUENCE SET; Schema: public; Owner: postgres
--

SELECT pg_catalog.setval('public.snowflake_horizon', 450045303860475542, true);


--
-- Name: payments payments_pkey; Type: CONSTRAINT; Schema: public; Owner: postgres
--

ALTER TABLE ONLY public.payments
    ADD CONSTRAINT payments_pkey PRIMARY KEY (id);


--
-- Name: refunds_payment_id_idx; Type: INDEX; Schema: public; Owner: postgres
--

CREATE INDEX refunds_payment_id_idx ON public.refunds USING btree (payment_id);


--
-- Name: snowid_372af4f8_payments_pkey; Type: INDEX; Schema: public; Owner: postgres
--

CREATE UNIQUE INDEX snowid_372af4f8_payments_pkey ON public.payments USING btree (snowid_id);


--
-- Name: snowid_9c60f52d_refunds_payment_id_idx; Type: INDEX; Schema: public; Owner: postgres
--

CREATE INDEX snowid_9c60f52d_refunds_payment_id_idx ON public.refunds USING btree (snowid_payment_id);


--
-- Name: payments ~snowid_twins; Type: TRIGGER; Schema: public; Owner: postgres
--

CREATE TRIGGER "~snowid_twins" BEFORE INSERT OR UPDATE ON public.payments FOR EACH ROW EXECUTE FUNCTION public.snowid_d7d61952_copy_to_twins();

ALTER TABLE public.payments ENABLE ALWAYS TRIGGER "~snowid_twins";


--
-- Name: refunds ~snowid_twins; Type: TRIGGER; Schema: public; Owner: postgres
--

CREATE TRIGGER "~snowid_twins" BEFORE INSERT OR UPDATE ON public.refunds FOR EACH ROW EXECUTE FUNCTION public.snowid_abfe5009_copy_to_twins();

ALTER TABLE public.refunds ENABLE ALWAYS TRIGGER "~snowid_twins";


--
-- Name: refunds refunds_payment_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: postgres
--

ALTER TABLE ONLY public.refunds
    ADD CONSTRAINT refunds_payment_id_fkey FOREIGN KEY (payment_id) REFERENCES public.payments(id);


--
-- PostgreSQL database dump complete
--

\unrestrict GLHqNBot8bYKWXTxObLtvTXTH5YJiTphhxtFKMhIheQFfIJGWnhVcVifN687grJ

