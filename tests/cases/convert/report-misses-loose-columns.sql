-- Expected: reports of builds.repository_id, builds.creator_id and snapshots.parent_id.
CREATE TABLE users (id serial PRIMARY KEY);
CREATE TABLE repo (id serial PRIMARY KEY, creator_id int REFERENCES users, parent_id int REFERENCES repo);
-- The same names have foreign keys elsewhere, which says what they hold.
CREATE TABLE mirrors (repository_id int REFERENCES repo);
CREATE TABLE builds (repository_id int, creator_id int);
CREATE TABLE snapshots (repo_id int REFERENCES repo, parent_id int);
SELECT object, note FROM snowflake_convert('repo', 'id', accept => '{*}') WHERE statement IS NULL;
SELECT object, note FROM snowflake_convert('users', 'id', accept => '{*}') WHERE statement IS NULL;
WITH r AS (INSERT INTO repo DEFAULT VALUES RETURNING id) INSERT INTO builds (repository_id) SELECT id FROM r;
