-- Expected: the note says how to widen it, and badge_scans.holder is named.
CREATE TABLE members (id serial PRIMARY KEY);
CREATE TABLE badges (member_id int PRIMARY KEY);  -- holds the key, with no foreign key
CREATE TABLE badge_scans (holder int REFERENCES badges);
CREATE VIEW badge_list AS SELECT member_id FROM badges;
SELECT object, note FROM snowflake_convert('members', 'id', accept => '{*}') WHERE statement IS NULL;
ALTER TABLE badges ALTER member_id TYPE bigint;
SELECT statement FROM snowflake_convert('badges', 'member_id', widen_only => true, accept => '{*}');
