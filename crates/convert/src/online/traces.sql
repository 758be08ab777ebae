-- The caller's tables and functions whose comments start with $1, as `Trace` holds them, in an order in
-- which they can be dropped. After a restore, the OIDs in their names and comments are another database's.
SELECT named[1], coalesce((SELECT pg_describe_object(tableoid, oid, 0) FROM pg_class WHERE oid = named[1]::oid), 'a former table'),
       owner, marked[1], marked[2],
       NOT EXISTS (SELECT FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
                   WHERE c.oid = named[1]::oid AND c.relnamespace = schema AND attnum = 1)
         OR NOT EXISTS (SELECT FROM regexp_matches(marked[1], '(\d+)\.', 'g') AS key JOIN pg_class ON oid = key[1]::oid AND relkind IN ('r', 'p')),
       relations, pg_describe_object(classoid, objoid, 0), statement
FROM pg_description, LATERAL (
  SELECT 1, proname, proowner, pronamespace, (SELECT string_agg(tgrelid::text, ' ') FROM pg_trigger WHERE tgfoid = p.oid),
         format('DROP FUNCTION IF EXISTS %s CASCADE', oid::regprocedure)
  FROM pg_proc p WHERE classoid = tableoid AND oid = objoid AND prorettype = 'trigger'::regtype
  UNION ALL
  SELECT CASE relkind WHEN 'r' THEN 2 ELSE 3 END, relname, relowner, relnamespace, oid::text, 'DROP TABLE IF EXISTS ' || oid::regclass
  FROM pg_class WHERE classoid = tableoid AND oid = objoid AND objsubid = 0 AND relkind IN ('r', 'p')
) AS trace (rank, name, owner, schema, relations, statement),
regexp_match(name, '^snowid_(\d{1,10})_(copy|log|state|apply)$') AS named,
regexp_match(description, 'Keys: ((?:\d{1,10}\.\d+ ?)+), shape: (\w+)$') AS marked
WHERE description ^@ $1 AND named IS NOT NULL AND marked IS NOT NULL AND pg_has_role(owner, 'USAGE')
ORDER BY max(rank) OVER (PARTITION BY named[1]), named[1], rank, name DESC
