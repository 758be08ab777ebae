-- The row types of the tables $1, and the arrays, domains, ranges and row types that contain them,
-- each with its table.
WITH RECURSIVE container (type, relation) AS (
  SELECT reltype, oid FROM pg_class WHERE oid IN (SELECT unnest($1::oid[]))
  UNION
  SELECT next.type, relation
  FROM container, LATERAL (
    SELECT coalesce(c.reltype, d.objid)
    FROM pg_depend d LEFT JOIN pg_class c ON d.classid = 'pg_class'::regclass AND c.oid = d.objid
    WHERE d.refclassid = 'pg_type'::regclass AND d.refobjid = container.type
      AND d.classid IN ('pg_type'::regclass, 'pg_class'::regclass)
    OFFSET 0
  ) AS next (type)
)
SELECT type, relation FROM container WHERE type <> 0
