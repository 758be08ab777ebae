-- Two keys, users.id and events.id, among partitioned tables. Role keeper owns them.
GRANT CREATE ON SCHEMA public TO keeper, analyst;
CREATE SCHEMA archive AUTHORIZATION keeper;
SET ROLE keeper;

CREATE TABLE users (id serial PRIMARY KEY);
INSERT INTO users SELECT FROM generate_series(1, 5);

-- A child with no key, in two levels, with a leaf whose columns are in another order.
CREATE TABLE logs (user_id int CONSTRAINT by_user REFERENCES users ON DELETE CASCADE, at date CHECK (at > '2000-01-01'), line text DEFAULT '')
  PARTITION BY RANGE (at);
CREATE TABLE logs_2024 PARTITION OF logs FOR VALUES FROM ('2024-01-01') TO ('2025-01-01') PARTITION BY LIST (line);
CREATE TABLE logs_2024_empty PARTITION OF logs_2024 FOR VALUES IN ('');
CREATE TABLE logs_2024_rest PARTITION OF logs_2024 DEFAULT WITH (fillfactor = 60);
CREATE TABLE archive.logs_old (line text, at date CONSTRAINT logs_at_check CHECK (at > '2000-01-01'), user_id int,
  CONSTRAINT own_name FOREIGN KEY (user_id) REFERENCES users ON DELETE CASCADE);
ALTER TABLE logs ATTACH PARTITION archive.logs_old FOR VALUES FROM (MINVALUE) TO ('2024-01-01');
CREATE TABLE logs_rest PARTITION OF logs DEFAULT;
CREATE INDEX logs_user ON logs (user_id, at);
CREATE INDEX ON logs_rest (line);
COMMENT ON CONSTRAINT by_user ON logs IS 'of the parent';
COMMENT ON CONSTRAINT own_name ON archive.logs_old IS 'of a leaf';
COMMENT ON CONSTRAINT logs_at_check ON archive.logs_old IS 'an inherited check';
ALTER TABLE ONLY logs ALTER line SET STATISTICS 7;
ALTER TABLE logs_rest ALTER line SET DEFAULT 'rest';
GRANT SELECT ON logs TO reader;
CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE TRIGGER pass BEFORE INSERT ON logs FOR EACH ROW EXECUTE FUNCTION pass();
ALTER TABLE logs_rest DISABLE TRIGGER pass;
INSERT INTO logs SELECT n % 5 + 1, '2023-06-01'::date + 30 * n, repeat('x', n % 2) FROM generate_series(1, 40) n;

-- Partitioned children that are wide already, or have no partition.
CREATE TABLE wide (user_id bigint REFERENCES users, n int) PARTITION BY HASH (n);
CREATE TABLE wide_all PARTITION OF wide FOR VALUES WITH (MODULUS 1, REMAINDER 0);
INSERT INTO wide VALUES (1, 1);
CREATE TABLE unused (user_id int REFERENCES users, n int) PARTITION BY LIST (n);

-- A partitioned key, with a plain child and a partitioned one.
CREATE TABLE events (id serial, day int, user_id int REFERENCES users, PRIMARY KEY (id, day), UNIQUE (day, user_id)) PARTITION BY LIST (day);
CREATE TABLE events_1 PARTITION OF events FOR VALUES IN (1);
CREATE TABLE events_2 PARTITION OF events FOR VALUES IN (2);
INSERT INTO events (day, user_id) VALUES (1, 1), (2, 1), (2, 2);
CREATE TABLE remarks (event_id int, day int, FOREIGN KEY (event_id, day) REFERENCES events);
CREATE TABLE visits (event_id int, day int, FOREIGN KEY (event_id, day) REFERENCES events) PARTITION BY LIST (day);
CREATE TABLE visits_all PARTITION OF visits DEFAULT;
INSERT INTO remarks VALUES (1, 1);
INSERT INTO visits VALUES (2, 2);
CREATE VIEW second_day AS TABLE events_2;
RESET ROLE;
