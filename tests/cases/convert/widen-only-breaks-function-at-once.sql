-- Expected: a report that free_bikes() stops working at commit.
CREATE TABLE bikes (id serial PRIMARY KEY, colour text);
CREATE TABLE loans (bike_id int REFERENCES bikes);
CREATE FUNCTION is_free(integer) RETURNS boolean LANGUAGE sql
  AS 'SELECT NOT EXISTS (SELECT FROM loans WHERE bike_id = $1)';
CREATE FUNCTION free_bikes() RETURNS SETOF text LANGUAGE sql AS 'SELECT colour FROM bikes WHERE is_free(id)';
INSERT INTO bikes (colour) VALUES ('red');
SELECT * FROM free_bikes();
SELECT object, note FROM snowflake_convert('bikes', 'id', widen_only => true, accept => '{*}') WHERE statement IS NULL;
SELECT * FROM free_bikes();
