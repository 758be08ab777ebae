-- The keys ($1, $2) and the columns that hold their values, each with the places of its keys, from 0.
-- Inheritance counts in both directions, because a child's column can only change with its parent's.
WITH RECURSIVE holder (relation, number, key) AS (
  SELECT * FROM unnest($1::oid[], $2::int2[]) WITH ORDINALITY
  UNION
  SELECT next.*, key
  FROM holder, LATERAL (
    SELECT k.conrelid, pair.own
    FROM pg_depend d
    JOIN pg_constraint k ON k.oid = d.objid, unnest(k.conkey, k.confkey) AS pair (own, other)
    WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = relation AND d.refobjsubid = number
      AND d.classid = 'pg_constraint'::regclass AND k.confrelid = relation AND pair.other = number
    UNION ALL
    SELECT same.attrelid, same.attnum
    FROM pg_attribute a,
         (SELECT inhrelid FROM pg_inherits WHERE inhparent = relation
          UNION ALL
          SELECT inhparent FROM pg_inherits WHERE inhrelid = relation) AS kin (oid),
         pg_attribute same
    WHERE a.attrelid = relation AND a.attnum = number
      AND same.attrelid = kin.oid AND same.attname = a.attname
    OFFSET 0
  ) AS next
)
SELECT relation, number, relation::regclass, quote_ident(a.attname),
       a.attlen IN (2, 4) OR a.atttypid IN ('int2[]'::regtype, 'int4[]'::regtype), a.attlen < 0, a.attinhcount > 0,
       a.atttypid, (SELECT typtype = 'd' FROM pg_type WHERE oid = a.atttypid),
       (SELECT NOT relispartition AND relkind <> 'f' FROM pg_class WHERE oid = relation), keys
FROM (SELECT relation, number, string_agg((key - 1)::text, ' ' ORDER BY key) AS keys FROM holder GROUP BY 1, 2) AS held
JOIN pg_attribute a ON a.attrelid = relation AND a.attnum = number
ORDER BY a.attrelid NOT IN (SELECT unnest($1::oid[])), a.attrelid, a.attnum
