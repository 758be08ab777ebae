-- The narrow columns of users' tables and composite types that are not among the holders ($1, $2), as
-- `Loose` holds them. $3 is the extension's schema.
SELECT a.attrelid, a.attnum, pg_describe_object('pg_class'::regclass, a.attrelid, a.attnum), a.attname,
       format_type(a.atttypid, a.atttypmod),
       -- A foreign key or a sequence of its own says what a column holds.
       c.relkind = 'c' OR ties.refers OR ties.counts,
       CASE WHEN c.relkind IN ('r', 'p') AND shape.is_integer
            THEN format('SELECT * FROM %s.snowflake_convert(%L, %L, widen_only => true)', $3, c.oid::regclass, a.attname)
            ELSE format(CASE c.relkind WHEN 'c' THEN 'ALTER TYPE %s ALTER ATTRIBUTE' ELSE 'ALTER TABLE %s ALTER COLUMN' END
                          || ' %I TYPE bigint%s', c.oid::regclass, a.attname, CASE t.typcategory WHEN 'A' THEN '[]' END)
       END,
       -- Rails pairs owner_id with owner_type, and Django object_id with content_type_id.
       a.attname ~ '_id$' AND (SELECT bool_or(kind.attname = regexp_replace(a.attname, 'object_id$', 'content_type_id')
                                              OR kind.attname = regexp_replace(a.attname, '_id$', '_type'))
                               FROM pg_attribute kind WHERE kind.attrelid = a.attrelid AND kind.attnum <> a.attnum),
       CASE WHEN shape.is_integer AND c.relkind = 'r' AND c.relpersistence = 'p' AND pg_has_role(c.relowner, 'USAGE')
            THEN c.relowner END
FROM pg_class c
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND a.attinhcount = 0
JOIN pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_type element ON element.oid = t.typelem AND t.typcategory = 'A',
LATERAL (SELECT t.typoutput IN ('int2out'::regproc, 'int4out'::regproc)) AS shape (is_integer),
LATERAL (SELECT (SELECT bool_or(contype = 'f' AND a.attnum = ANY (conkey)) FROM pg_constraint WHERE conrelid = c.oid),
                (SELECT count(*) > 0 FROM pg_depend d JOIN pg_sequence ON seqrelid = d.objid
                 WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = c.oid AND d.refobjsubid = a.attnum
                   AND d.classid = 'pg_class'::regclass)) AS ties (refers, counts)
WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p', 'f', 'c') AND NOT pg_is_other_temp_schema(c.relnamespace)
  AND coalesce(element.typoutput, t.typoutput)
      IN ('int2out'::regproc, 'int4out'::regproc, 'float4out'::regproc, 'float8out'::regproc)
  AND (a.attrelid, a.attnum) NOT IN (SELECT * FROM unnest($1::oid[], $2::int2[]))
  AND c.oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e')
ORDER BY 1, 2
