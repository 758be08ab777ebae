-- The types that cannot hold new IDs, their names, and whether each is in $1, under a domain in $1,
-- or an array of either. A domain has its base type's output function.
WITH RECURSIVE widened (type) AS (
  SELECT unnest($1::oid[])
  UNION
  SELECT typbasetype FROM widened JOIN pg_type ON oid = type WHERE typtype = 'd'
)
SELECT id, id::regtype, oid IN (SELECT type FROM widened)
FROM pg_type, unnest(ARRAY[oid, typarray]) AS id
WHERE typoutput IN ('int2out'::regproc, 'int4out'::regproc)
