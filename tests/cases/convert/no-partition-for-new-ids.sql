-- Expected: refused, as a check that refuses new IDs is.
CREATE TABLE scans (id bigserial PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE scans_first PARTITION OF scans FOR VALUES FROM (0) TO (1000000);
SELECT count(*) FROM snowflake_convert('scans', 'id', accept => '{*}');
INSERT INTO scans DEFAULT VALUES;
