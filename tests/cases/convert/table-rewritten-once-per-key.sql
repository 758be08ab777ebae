-- Expected: a way to convert several keys with one rewrite of each table.
CREATE TABLE drivers (id serial PRIMARY KEY);
CREATE TABLE vans (id serial PRIMARY KEY);
CREATE TABLE depots (id serial PRIMARY KEY);
CREATE TABLE trips (id serial PRIMARY KEY, driver int REFERENCES drivers, van int REFERENCES vans, depot int REFERENCES depots);
SELECT count(*) AS rewrites_of_trips
FROM snowflake_convert_all('{drivers,vans,depots,trips}', accept => '{*}')
WHERE rewrites AND statement LIKE '%trips%';
