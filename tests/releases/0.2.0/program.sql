-- A program written against 0.2.0, which uses each public name, argument, column and setting that
-- 0.1.0 lacked. program.out is what 0.2.0 printed. Change neither. It runs as the superuser of
-- node 1, and can be run again. Errors count by their SQLSTATE, and views by the columns that they had.
\set ON_ERROR_STOP off
\set VERBOSITY sqlstate
\set ECHO all
\pset format unaligned
\pset footer off
SET client_min_messages = error;
CREATE SCHEMA shop;
CREATE ROLE clerk;
GRANT ALL ON SCHEMA shop TO clerk;
SET search_path = shop, public;

-- Issuing and polling, as a role with no grant
SET ROLE clerk;
CREATE TABLE outbox (id bigint PRIMARY KEY DEFAULT snowflake_id(), item text);
INSERT INTO outbox (item) VALUES ('inserted');
COPY outbox (item) FROM stdin;
copied
\.
SELECT pg_sleep(0.05);
SELECT item, snowflake_node(id) FROM outbox WHERE id < snowflake_settled() ORDER BY id;
SELECT count(*) FROM outbox WHERE snowflake_timestamp(id) > now() - interval '10 min';
SELECT count(*) FROM outbox WHERE snowflake_timestamp(id, 'default') < now() - interval '10 min';

-- Public IDs, which users have stored elsewhere
SELECT snowflake_mask(450045305371625230, 'a secret of sixteen bytes');
SELECT snowflake_mask(id => 5, secret => 'a secret of sixteen bytes', prefix => 'ord') AS public_id \gset
SELECT :'public_id' AS public_id, snowflake_unmask(public_id => :'public_id', secret => 'a secret of sixteen bytes', prefix => 'ord');
SELECT snowflake_unmask(:'public_id', 'a secret of sixteen bytes', 'cus');
SELECT snowflake_mask(5, 'short');

-- Converting, as the tables' owner
CREATE TABLE customers (id serial PRIMARY KEY);
CREATE TABLE orders (id serial PRIMARY KEY, customer_id integer REFERENCES customers);
INSERT INTO customers DEFAULT VALUES;
INSERT INTO orders (customer_id) VALUES (1);
SELECT "table", "column", source, used < 0.01 AS is_roomy, rewrite_bytes > 0 AS rewrites, narrowest IS NOT NULL AS has_end, problem
FROM snowflake_keys() WHERE source = 'sequence' ORDER BY "table"::text;
SELECT bool_or(rewrites), min(step), count(object) > 0 AS objects, count(statement) > 0 AS statements, count(note) > 0 AS notes
FROM snowflake_convert_all('{customers}', dry_run => true);
SELECT bool_or(rewrites) FROM snowflake_convert_all(tables => '{customers}', widen_only => true, force => true, attempts => 3);
INSERT INTO customers DEFAULT VALUES RETURNING id, pg_typeof(id);
SELECT count(*) > 0 AS ran FROM snowflake_convert_all('{customers, orders}', force => true, generator => 'snowflake_id');
INSERT INTO orders (customer_id) VALUES (2) RETURNING snowflake_node(id), pg_typeof(customer_id);
SELECT count(*) FROM snowflake_convert_all('{customers, orders}');
CREATE TABLE events (item text, id serial PRIMARY KEY);
INSERT INTO events VALUES ('old');
\set ECHO none
SELECT statement FROM snowflake_online_plan("table" => 'events', "column" => 'id', widen_only => false,
    lock_wait => '200 ms', batch_time => '10 ms', max_lag => NULL) ORDER BY step \gexec
\set ECHO all
INSERT INTO events VALUES ('new') RETURNING snowflake_node(id), pg_typeof(id);
SELECT * FROM events WHERE item = 'old';
SELECT count(statement) FROM snowflake_online_plan('events', 'id', undo => true);

-- A grant by name
SELECT can_issue FROM snowflake_status;
RESET ROLE;
GRANT EXECUTE ON FUNCTION snowflake_survey, snowflake_advance, snowflake_accept_clock TO clerk;
SET ROLE clerk;
SELECT snowflake_advance(1);
SELECT can_issue, pending_floor, lease_problem, seconds_since_renewal, settled_lag_seconds, settled_pid, settled_gid FROM snowflake_status;
RESET ROLE;
SELECT bool_and(is_stored) IS NOT false AS is_stored FROM snowflake_lease_namespace_t;

-- Settings
SELECT name, boot_val FROM pg_settings WHERE name IN ('snowid.lease_nodes', 'snowid.lease_on_standby') ORDER BY 1;
ALTER SYSTEM SET snowid.lease_nodes = '0-27';
ALTER SYSTEM SET snowid.lease_nodes = 'some';
ALTER SYSTEM SET snowid.lease_on_standby = on;
ALTER SYSTEM RESET ALL;

DROP SCHEMA shop CASCADE;
DROP OWNED BY clerk;
DROP ROLE clerk;
