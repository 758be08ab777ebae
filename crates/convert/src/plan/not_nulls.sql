-- PostgreSQL 18 cannot change the type of a column whose NOT NULL has another name in a child. For the
-- constraints above such a child among the columns ($1, $2), parents first: the table, the statement
-- that unties its children's, and those that tie them again.
WITH RECURSIVE not_null AS MATERIALIZED (
  SELECT k.*, attname
  FROM unnest($1::oid[], $2::int2[]) AS given (relation, number)
  JOIN pg_constraint k ON conrelid = relation AND contype = 'n' AND conkey[1] = number
  JOIN pg_attribute ON attrelid = relation AND attnum = number
  JOIN pg_class c ON c.oid = relation AND NOT relispartition
),
tie AS MATERIALIZED (
  SELECT top.oid AS parent, own.oid AS child, own.conname <> top.conname AS differs
  FROM not_null own JOIN pg_inherits ON inhrelid = own.conrelid
  JOIN not_null top ON top.conrelid = inhparent AND top.attname = own.attname AND NOT top.connoinherit
),
above (id, height) AS (
  SELECT parent, 1 FROM tie WHERE differs
  UNION
  SELECT parent, height + 1 FROM above JOIN tie ON child = id
)
SELECT conrelid::regclass, alteration || ' NO INHERIT',
       -- Untying makes a constraint the child's own. Dropped, it comes back as an inherited one.
       concat((SELECT string_agg(format('ALTER TABLE %s DROP CONSTRAINT %I; ', own.conrelid::regclass, own.conname),
                                 '' ORDER BY own.conrelid)
               FROM tie JOIN not_null own ON own.oid = child
               WHERE parent = top.oid AND NOT (differs OR own.conislocal) AND own.coninhcount = 1
                 AND child NOT IN (SELECT id FROM above)
                 AND NOT EXISTS (WITH RECURSIVE below (id) AS (SELECT own.oid UNION SELECT t.child FROM below JOIN tie t ON t.parent = below.id)
                                 SELECT FROM below JOIN not_null k ON k.oid = below.id JOIN pg_index ON indrelid = k.conrelid
                                 WHERE (indisprimary OR indisreplident) AND k.conkey[1] = ANY (indkey))),
              alteration, ' INHERIT')
FROM (SELECT id, max(height) FROM above GROUP BY id) AS untied (id, height)
JOIN not_null top ON top.oid = untied.id,
     format('ALTER TABLE %s ALTER CONSTRAINT %I', conrelid::regclass, conname) AS alteration
ORDER BY height DESC, top.oid
