-- Expected: converts, or is refused by the dry run.
CREATE TABLE wards (id serial PRIMARY KEY, parent int REFERENCES wards);
CREATE FUNCTION sub_wards(integer) RETURNS SETOF wards LANGUAGE sql AS 'SELECT * FROM wards WHERE parent = $1';
CREATE VIEW ward_sizes AS SELECT id, (SELECT count(*) FROM sub_wards(w.id)) FROM wards w;
SELECT object, note FROM snowflake_convert('wards', 'id', dry_run => true) WHERE statement IS NULL;
SELECT count(*) FROM snowflake_convert('wards', 'id', accept => '{*}');
