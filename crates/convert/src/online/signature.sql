-- A digest that changes with the objects ($1, $2), with what rests on them, and with their comments and
-- rights. Much of that can change without a lock on the tables. What was made along with the copy $3 is left out.
SELECT md5(string_agg(concat(class, id, version), ' ' ORDER BY class, id, version))
FROM (SELECT * FROM unnest($1::oid[], $2::oid[])
      UNION
      SELECT classid, objid FROM unnest($1::oid[], $2::oid[]) AS whole (class, id)
      JOIN pg_depend ON refclassid = class AND refobjid = id AND deptype = 'i' JOIN pg_sequence ON seqrelid = objid) AS given (class, id), LATERAL (
  SELECT xmin::text FROM pg_class WHERE class = 'pg_class'::regclass AND oid = id
  UNION ALL SELECT xmin::text FROM pg_attribute WHERE class = 'pg_class'::regclass AND attrelid = id
  UNION ALL SELECT xmin::text FROM pg_sequence WHERE class = 'pg_class'::regclass AND seqrelid = id
  UNION ALL SELECT xmin::text FROM pg_proc WHERE class = 'pg_proc'::regclass AND oid = id
  UNION ALL SELECT xmin::text FROM pg_rewrite WHERE class = 'pg_rewrite'::regclass AND oid = id
  UNION ALL SELECT xmin::text FROM pg_policy WHERE class = 'pg_policy'::regclass AND oid = id
  UNION ALL SELECT xmin::text FROM pg_trigger WHERE class = 'pg_trigger'::regclass AND oid = id
  UNION ALL SELECT xmin::text FROM pg_constraint WHERE class = 'pg_constraint'::regclass AND oid = id
  UNION ALL SELECT xmin::text FROM pg_statistic_ext WHERE class = 'pg_statistic_ext'::regclass AND oid = id
  UNION ALL SELECT xmin::text FROM pg_description WHERE objoid = id AND classoid = class
  UNION ALL SELECT xmin::text FROM pg_seclabel WHERE objoid = id AND classoid = class
  UNION ALL SELECT xmin::text FROM pg_depend WHERE refclassid = class AND refobjid = id
  UNION ALL SELECT d.xmin::text FROM pg_class c JOIN pg_depend d ON refclassid = 'pg_type'::regclass AND refobjid = reltype
            WHERE class = 'pg_class'::regclass AND c.oid = id
  OFFSET 0
) AS part (version)
WHERE version IS DISTINCT FROM (SELECT xmin::text FROM pg_class WHERE oid = to_regclass(nullif($3, '')))
