-- The columns of users' tables and composite types, as `Column` holds them. Partitions have their parents',
-- and the tables that an online conversion works with are left out.
WITH tie AS MATERIALIZED (
  SELECT conrelid, number, bool_or(contype = 'f') AS refers, bool_or(contype = 'p' AND cardinality(conkey) = 1) AS is_key
  FROM pg_constraint, unnest(conkey) AS number WHERE contype IN ('f', 'p') GROUP BY 1, 2
)
SELECT a.attrelid, a.attnum, a.attname, c.relname, c.oid::regclass,
       CASE WHEN a.attinhcount = 0 AND (is_narrow OR output = 'int8out'::regproc)
            THEN pg_describe_object('pg_class'::regclass, a.attrelid, a.attnum) END,
       format_type(a.atttypid, a.atttypmod), is_narrow AND a.attinhcount = 0, is_key,
       c.relkind = 'c' OR refers OR (a.attrelid, a.attnum::int) IN (
         SELECT refobjid, refobjsubid FROM pg_depend JOIN pg_sequence ON seqrelid = objid
         WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass),
       CASE WHEN is_narrow AND NOT (is_integer AND c.relkind IN ('r', 'p') AND a.attgenerated = '')
            THEN format(CASE c.relkind WHEN 'c' THEN 'ALTER TYPE %s ALTER ATTRIBUTE' ELSE 'ALTER TABLE %s ALTER COLUMN' END
                          || ' %I TYPE bigint%s', c.oid::regclass, a.attname, CASE t.typcategory WHEN 'A' THEN '[]' END) END,
       CASE WHEN is_integer AND element.oid IS NULL AND c.relkind = 'r' AND c.relpersistence = 'p'
                 AND pg_has_role(c.relowner, 'USAGE') THEN c.relowner END
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0
JOIN pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_type element ON element.oid = t.typelem AND t.typcategory = 'A'
LEFT JOIN tie ON conrelid = c.oid AND number = a.attnum,
LATERAL (SELECT coalesce(element.typoutput, t.typoutput)) AS type (output),
LATERAL (SELECT output IN ('int2out'::regproc, 'int4out'::regproc),
                output IN ('int2out'::regproc, 'int4out'::regproc, 'float4out'::regproc, 'float8out'::regproc)
        ) AS shape (is_integer, is_narrow)
WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p', 'f', 'c') AND NOT c.relispartition
  AND NOT pg_is_other_temp_schema(c.relnamespace) AND nspname NOT LIKE 'snowid\_%'
  AND c.relname !~ '^snowid_\d+_(copy|log|state)$'
  AND c.oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e')
ORDER BY 1, 2
