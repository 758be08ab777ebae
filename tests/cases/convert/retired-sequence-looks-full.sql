-- Expected: a check for sequences that are running out is quiet afterwards.
CREATE TABLE pings (id serial PRIMARY KEY);
SELECT setval('pings_id_seq', 2147483647);
SELECT count(*) FROM snowflake_convert('pings', 'id', accept => '{*}');
SELECT sequencename, round(100.0 * last_value / max_value) AS percent FROM pg_sequences WHERE last_value > max_value * 0.5;
