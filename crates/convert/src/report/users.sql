-- The objects that a key reaches even if they are not rebuilt: what uses a holder ($1, $2) that is wide
-- already, one of the views $3, or one of the routines $4; and the defaults of the holders other than
-- the keys ($5, $6).
SELECT classid || ' ' || objid FROM (
  SELECT classid, objid
  FROM unnest($1::oid[], $2::int2[]) AS given (relation, number)
  JOIN pg_attribute ON attrelid = relation AND attnum = number
  JOIN pg_depend ON refclassid = 'pg_class'::regclass AND refobjid = relation AND refobjsubid = number
  WHERE CASE classid WHEN 'pg_attrdef'::regclass
          THEN attinhcount = 0 AND (relation, number) NOT IN (SELECT * FROM unnest($5::oid[], $6::int2[]))
          ELSE attlen = 8 END
  UNION
  SELECT classid, objid
  FROM (SELECT 'pg_class'::regclass::oid, unnest($3::oid[])
        UNION ALL SELECT 'pg_proc'::regclass::oid, unnest($4::oid[])) AS given (class, id)
  JOIN pg_depend ON refclassid = class AND refobjid = id
) AS used
ORDER BY objid
