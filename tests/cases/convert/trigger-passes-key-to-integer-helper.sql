-- Expected: a report that names crate_added() or bump().
CREATE TABLE shelves (id serial PRIMARY KEY, uses int NOT NULL DEFAULT 0);
CREATE TABLE crates (shelf int REFERENCES shelves);
CREATE FUNCTION bump(target text, which integer) RETURNS void LANGUAGE plpgsql
  AS $$ BEGIN EXECUTE format('UPDATE %I SET uses = uses + 1 WHERE id = $1', target) USING which; END $$;
CREATE FUNCTION crate_added() RETURNS trigger LANGUAGE plpgsql
  AS $$ BEGIN PERFORM bump('shelves', NEW.shelf); RETURN NULL; END $$;
CREATE TRIGGER added AFTER INSERT ON crates FOR EACH ROW EXECUTE FUNCTION crate_added();
INSERT INTO shelves DEFAULT VALUES;
SELECT object, note FROM snowflake_convert('shelves', 'id', widen_only => true, accept => '{*}') WHERE statement IS NULL;
INSERT INTO crates VALUES (1);
