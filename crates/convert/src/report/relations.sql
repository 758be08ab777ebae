-- The tables $1, the views over them and the sequences $2: the OID, the row type, the name, and whether
-- it is a view.
WITH RECURSIVE reached (relation) AS (
  SELECT unnest($1::oid[])
  UNION
  SELECT view.*
  FROM reached, LATERAL (
    SELECT ev_class FROM pg_depend d JOIN pg_rewrite r ON r.oid = d.objid
    WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = relation AND d.classid = 'pg_rewrite'::regclass
      AND rulename = '_RETURN'
    OFFSET 0
  ) AS view
)
SELECT oid, reltype, relname, relkind IN ('v', 'm')
FROM pg_class WHERE oid IN (TABLE reached UNION SELECT unnest($2::oid[]))
