-- One key, accounts.id, with all that an online conversion has to carry over. Role keeper owns it,
-- and is a member of analyst.
GRANT CREATE ON SCHEMA public TO keeper, analyst;
CREATE SCHEMA "Odd ""Schema""" AUTHORIZATION keeper;
CREATE PUBLICATION feed;
ALTER PUBLICATION feed OWNER TO keeper;
SET ROLE keeper;

CREATE TABLE accounts (
  id serial CONSTRAINT positive CHECK (id > 0),
  name text NOT NULL,
  opened date NOT NULL DEFAULT '2024-02-03',
  parent int REFERENCES accounts ON DELETE SET NULL,
  PRIMARY KEY (id) WITH (fillfactor = 80));
COMMENT ON COLUMN accounts.id IS 'the column';
COMMENT ON CONSTRAINT accounts_pkey ON accounts IS 'the key';
COMMENT ON INDEX accounts_pkey IS 'its index';
COMMENT ON CONSTRAINT positive ON accounts IS 'a back\slash and a ''quote''';
ALTER TABLE accounts CLUSTER ON accounts_pkey, ALTER id SET STATISTICS 500, ALTER id SET (n_distinct = -1);
CREATE INDEX accounts_bucket ON accounts ((id / 16), parent DESC NULLS LAST) WHERE id > 1 AND name <> 'id';
ALTER INDEX accounts_bucket ALTER COLUMN 1 SET STATISTICS 321;
CREATE INDEX accounts_hash ON accounts USING hash (id);
CREATE STATISTICS accounts_stats (ndistinct) ON name, parent FROM accounts;
GRANT SELECT (id), UPDATE (id, name) ON accounts TO analyst WITH GRANT OPTION;
GRANT REFERENCES (parent) ON accounts TO PUBLIC;
SET ROLE analyst;
GRANT SELECT (id) ON accounts TO reader;
SET ROLE keeper;
INSERT INTO accounts (name, parent) SELECT 'account ' || g, nullif(g - 1, 0) FROM generate_series(1, 6) g;

-- Two columns in one table, a smallint, a NOT VALID key with an orphan, and a replica identity.
CREATE TABLE transfers (
  source int NOT NULL DEFAULT 1 REFERENCES accounts ON UPDATE CASCADE ON DELETE SET DEFAULT DEFERRABLE,
  target smallint CONSTRAINT has_target NOT NULL,
  amount int,
  doubled int GENERATED ALWAYS AS (2 * amount) STORED,
  CHECK (source <> target));
INSERT INTO transfers VALUES (1, 2, 10), (2, 3, 20), (3, 99, 30);
ALTER TABLE transfers ADD CONSTRAINT unchecked FOREIGN KEY (target) REFERENCES accounts MATCH FULL NOT VALID;
COMMENT ON CONSTRAINT unchecked ON transfers IS 'has an orphan';
COMMENT ON CONSTRAINT transfers_source_fkey ON transfers IS 'has none';
CREATE UNIQUE INDEX transfers_pair ON transfers (source, target);
ALTER TABLE transfers REPLICA IDENTITY USING INDEX transfers_pair;

-- A cycle of foreign keys, one that needs only an index that includes a widened column, and a child
-- that is wide already.
CREATE TABLE cards (account int PRIMARY KEY REFERENCES accounts, pin int, UNIQUE (pin) INCLUDE (account));
CREATE TABLE chips (card int PRIMARY KEY REFERENCES cards);
CREATE TABLE pin_uses (pin int REFERENCES cards (pin));
CREATE TABLE wide (account bigint REFERENCES accounts);
INSERT INTO cards VALUES (1, 1234);
INSERT INTO chips VALUES (1);
ALTER TABLE cards ADD FOREIGN KEY (account) REFERENCES chips DEFERRABLE INITIALLY DEFERRED;

-- Children with a sequence and an identity of their own.
CREATE TABLE serials (account serial REFERENCES accounts);
CREATE TABLE identities (account int GENERATED ALWAYS AS IDENTITY (START 2 INCREMENT 2 CYCLE) REFERENCES accounts);
COMMENT ON SEQUENCE identities_account_seq IS 'a sequence';
GRANT USAGE ON identities_account_seq TO reader;
INSERT INTO serials DEFAULT VALUES;
INSERT INTO identities DEFAULT VALUES;

-- Columns whose names are also other words of their indexes' definitions.
CREATE TABLE "Odd ""Schema"""."Wörter; --" (
  "Account ""ID""" int REFERENCES accounts,
  year int REFERENCES accounts,
  text int REFERENCES accounts,
  abs int REFERENCES accounts,
  zone int REFERENCES accounts,
  days int REFERENCES accounts,
  fillfactor int REFERENCES accounts,
  text_pattern_ops int REFERENCES accounts,
  "C" int REFERENCES accounts,
  a_name_that_is_as_long_as_any_name_can_be_in_a_postgres_table_1 int REFERENCES accounts,
  a_name_that_is_as_long_as_any_name_can_be_in_a_postgres_table_2 int REFERENCES accounts,
  words text,
  at timestamp);
CREATE INDEX "Ïndex" ON "Odd ""Schema"""."Wörter; --"
  ("Account ""ID""", year, (extract(year FROM at) + year), (words || text::text), (abs(abs) + 1), fillfactor,
   words COLLATE "C" text_pattern_ops, (at + make_interval(days => 1)), days, (ARRAY[zone, "C"]))
  WITH (fillfactor = 70)
  WHERE at > '2020-01-01' AND words <> 'it''s "C" year' AND zone > text_pattern_ops;
INSERT INTO "Odd ""Schema"""."Wörter; --" VALUES (1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 'words', '2024-01-01');

-- Columns whose names only PL/pgSQL reserves, in composite keys beside deferred constraints.
CREATE TABLE loops (
  tenant int,
  by int REFERENCES accounts,
  loop int,
  code int UNIQUE DEFERRABLE INITIALLY DEFERRED,
  PRIMARY KEY (tenant, by),
  FOREIGN KEY (tenant, loop) REFERENCES loops);
INSERT INTO loops VALUES (1, 1, NULL, 1), (1, 2, 1, 2);

-- Triggers, rules, views and functions.
CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE TRIGGER on_column BEFORE UPDATE OF id ON accounts FOR EACH ROW EXECUTE FUNCTION pass('an argument');
CREATE TRIGGER on_condition AFTER INSERT ON accounts FOR EACH ROW WHEN (NEW.id > 3) EXECUTE FUNCTION pass();
CREATE CONSTRAINT TRIGGER deferred AFTER UPDATE OF source ON transfers DEFERRABLE FOR EACH ROW EXECUTE FUNCTION pass();
ALTER TABLE accounts DISABLE TRIGGER on_column, ENABLE ALWAYS TRIGGER on_condition;
CREATE RULE keep_first AS ON DELETE TO accounts WHERE OLD.id = 1 DO INSTEAD NOTHING;
CREATE VIEW recent WITH (security_barrier) AS SELECT * FROM accounts WHERE opened > '2024-02-01' WITH LOCAL CHECK OPTION;
CREATE VIEW grouped AS SELECT id, name, count(*) AS n FROM accounts GROUP BY id;
CREATE VIEW joined AS SELECT * FROM cards JOIN serials USING (account) JOIN recent ON id = account;
ALTER VIEW grouped OWNER TO analyst;
GRANT SELECT ON recent TO reader;
CREATE MATERIALIZED VIEW unfilled AS SELECT id FROM accounts WITH NO DATA;
CREATE UNIQUE INDEX ON unfilled (id);
CREATE FUNCTION newest() RETURNS bigint LANGUAGE sql STABLE
  BEGIN ATOMIC SELECT id FROM accounts ORDER BY id DESC LIMIT 1; END;
CREATE TABLE bookmarks (account int DEFAULT newest() REFERENCES accounts);
INSERT INTO bookmarks VALUES (1), (NULL);

-- A policy that is forced on the owner, and hides rows from the copy and from foreign keys.
CREATE POLICY some_accounts ON accounts USING (id > 2) WITH CHECK (id <> 0);
ALTER TABLE accounts ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;

DO $$
BEGIN
  IF current_setting('server_version_num')::int >= 150000 THEN
    EXECUTE 'ALTER PUBLICATION feed ADD TABLE transfers (source, target) WHERE (source > 1)';
  END IF;
END $$;

-- What goes by a table's OID or its row type, and the table's own settings.
CREATE FUNCTION label(accounts) RETURNS text LANGUAGE sql AS 'SELECT $1.name';
CREATE FUNCTION all_cards() RETURNS SETOF cards LANGUAGE sql AS 'TABLE cards';
CREATE FUNCTION count_of(cards[]) RETURNS int LANGUAGE sql AS 'SELECT cardinality($1)';
GRANT EXECUTE ON FUNCTION label TO reader;
CREATE VIEW labels AS SELECT label(a), 'cards'::regclass AS other FROM accounts a;
CREATE VIEW names AS SELECT name FROM accounts;
CREATE TABLE kinds (id int PRIMARY KEY);
CREATE DOMAIN account_id AS int CHECK (VALUE > 0);
CREATE TYPE mood AS ENUM ('low', 'high');
CREATE TABLE extras (
  dropped int, number int GENERATED BY DEFAULT AS IDENTITY (START 5), counter serial, account account_id REFERENCES accounts,
  kind int REFERENCES kinds, body text COLLATE "C" DEFAULT 'none', mood mood, spot point, during int4range,
  EXCLUDE USING gist (during WITH &&) WHERE (kind IS NULL))
  WITH (fillfactor = 50, autovacuum_enabled = off, toast.autovacuum_enabled = off);
INSERT INTO extras (account, mood, spot, during) VALUES (1, 'low', '(1, 2)', '[1, 2)'), (2, NULL, NULL, '[3, 4)');
ALTER TABLE extras DROP dropped, ADD late int DEFAULT 7, ALTER body SET STORAGE EXTERNAL, ALTER body SET COMPRESSION pglz,
  ADD CONSTRAINT unproven CHECK (late < 0) NOT VALID, REPLICA IDENTITY FULL;
CREATE UNIQUE INDEX ON extras (lower(body), number);
COMMENT ON TABLE extras IS 'a table';
GRANT SELECT, INSERT ON extras TO reader;
REVOKE TRUNCATE ON extras FROM keeper;
ALTER PUBLICATION feed ADD TABLE extras;
CREATE UNLOGGED TABLE drafts (account int REFERENCES accounts, body json);
INSERT INTO drafts VALUES (1, '{}'), (1, '{}');
ALTER TABLE drafts OWNER TO analyst;

-- None of the objects above has these, and none may gain them.
ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO reader;
ALTER DEFAULT PRIVILEGES GRANT SELECT ON SEQUENCES TO analyst;
RESET ROLE;
