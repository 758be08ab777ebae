-- What holds the OID of a sequence in $1, other than a table's default: the sequence, the object's
-- catalog, OID and description, and whether it is a view's default. A view's default or a rule that
-- leads to one of the tables $2 also has its relation, and a statement that would set it again if the
-- caller may run one. Last come the sequence as that statement spells it, and whether the default's
-- column has the name of a key ($3).
SELECT d.refobjid, d.classid || ' ' || d.objid,
       CASE r.rulename WHEN '_RETURN' THEN pg_describe_object('pg_class'::regclass, r.ev_class, 0)
            ELSE pg_describe_object(d.classid, d.objid, 0) END,
       f.oid IS NOT NULL,
       CASE WHEN leads THEN c.oid END,
       CASE WHEN NOT leads OR NOT pg_has_role(c.relowner, 'USAGE') OR pg_is_other_temp_schema(c.relnamespace) THEN NULL
            WHEN f.oid IS NULL THEN 'CREATE OR REPLACE' || substr(rtrim(pg_get_ruledef(r.oid), ';'), 7)
            ELSE format('ALTER VIEW %s ALTER COLUMN %I SET DEFAULT %s', c.oid::regclass, a.attname, pg_get_expr(f.adbin, 0))
       END,
       format('%L::regclass', d.refobjid::regclass),
       a.attname IN (SELECT attname FROM unnest($2::oid[], $3::int2[]) AS key (relation, number)
                     JOIN pg_attribute ON attrelid = relation AND attnum = number)
FROM (SELECT DISTINCT refobjid, classid, objid FROM pg_depend
      WHERE refclassid = 'pg_class'::regclass AND refobjid IN (SELECT unnest($1::oid[]))) AS d
LEFT JOIN pg_rewrite r ON d.classid = r.tableoid AND r.oid = d.objid
LEFT JOIN pg_attrdef f ON d.classid = f.tableoid AND f.oid = d.objid
LEFT JOIN pg_attribute a ON a.attrelid = f.adrelid AND a.attnum = f.adnum
LEFT JOIN pg_class c ON c.oid = coalesce(r.ev_class, f.adrelid),
LATERAL (
  WITH RECURSIVE below (relation) AS (
    SELECT c.oid WHERE c.relkind = 'v' AND f.oid IS NOT NULL OR r.rulename <> '_RETURN'
    UNION
    SELECT used.refobjid
    FROM below JOIN pg_rewrite own ON own.ev_class = relation
    JOIN pg_depend used ON used.classid = 'pg_rewrite'::regclass AND used.objid = own.oid
    WHERE used.refclassid = 'pg_class'::regclass
  )
  SELECT count(*) > 0 FROM below WHERE relation IN (SELECT unnest($2::oid[]))
) AS reach (leads)
WHERE f.oid IS NULL OR c.relkind = 'v'
ORDER BY 3
