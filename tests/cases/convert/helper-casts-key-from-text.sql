-- Expected: a report of trail_ids() or of the trigger that calls it.
CREATE TABLE topics (id serial PRIMARY KEY, trail text, replies int DEFAULT 0);
CREATE FUNCTION trail_ids(trail text) RETURNS SETOF integer LANGUAGE sql
  BEGIN ATOMIC SELECT part::integer FROM string_to_table(trail, '/') AS part; END;
CREATE FUNCTION count_reply() RETURNS trigger LANGUAGE plpgsql
  AS $$ BEGIN UPDATE topics SET replies = replies + 1 WHERE id IN (SELECT trail_ids(NEW.trail)); RETURN NULL; END $$;
CREATE TRIGGER counted AFTER INSERT ON topics FOR EACH ROW EXECUTE FUNCTION count_reply();
SELECT object, note FROM snowflake_convert('topics', 'id', accept => '{*}') WHERE statement IS NULL;
INSERT INTO topics DEFAULT VALUES;
INSERT INTO topics (trail) SELECT id::text FROM topics;
