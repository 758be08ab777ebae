-- Expected: the rule takes snowflake_nextval(), or a row with no statement (those the manual says to read) names it.
CREATE TABLE terms (id serial PRIMARY KEY, kind text, word text);
CREATE VIEW nouns AS SELECT id, word FROM terms WHERE kind = 'noun';
CREATE RULE add_noun AS ON INSERT TO nouns DO INSTEAD
  INSERT INTO terms VALUES (coalesce(NEW.id, nextval('terms_id_seq')), 'noun', NEW.word);
INSERT INTO nouns (word) VALUES ('kettle');
SELECT object, note FROM snowflake_convert('terms', 'id', accept => '{*}') WHERE statement IS NULL;
INSERT INTO nouns (word) VALUES ('spoon');
