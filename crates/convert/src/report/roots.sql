-- For each of the columns ($1, $2) that is inherited, the column that it comes from at the top.
WITH RECURSIVE rising (relation, number, above, name) AS (
  SELECT relation, number, relation, attname
  FROM unnest($1::oid[], $2::int2[]) AS given (relation, number)
  JOIN pg_attribute ON attrelid = relation AND attnum = number AND attinhcount > 0
  UNION
  SELECT relation, number, inhparent, name FROM rising JOIN pg_inherits ON inhrelid = above
)
SELECT relation, number, above, attnum
FROM rising JOIN pg_attribute ON attrelid = above AND attname = name AND attinhcount = 0
