-- A digest that changes with the objects ($1, $2), with what rests on them, and with their comments and
-- rights. Much of that can change without a lock on the tables.
SELECT md5(string_agg(concat(class, id, version), ' ' ORDER BY class, id, version))
FROM unnest($1::oid[], $2::oid[]) AS given (class, id), LATERAL (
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
  UNION ALL SELECT concat(objid, '/', xmin) FROM pg_depend WHERE refclassid = class AND refobjid = id
  UNION ALL SELECT concat(d.objid, '/', d.xmin) FROM pg_class c JOIN pg_depend d ON refclassid = 'pg_type'::regclass AND refobjid = reltype
            WHERE class = 'pg_class'::regclass AND c.oid = id
  OFFSET 0
) AS part (version)
