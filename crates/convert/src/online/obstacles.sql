-- Why the tables $1 cannot be copied and swapped. The relations $2 rest on them.
WITH copied AS (SELECT *, pg_describe_object(tableoid, oid, 0) AS name FROM pg_class WHERE oid IN (SELECT unnest($1::oid[])))
SELECT 'CannotCopy', name,
       CASE WHEN relkind = 'f' THEN 'It is a foreign table' WHEN relpersistence = 't' THEN 'It is a temporary table'
            ELSE 'It is a parent or a child by table inheritance' END
FROM copied
WHERE relkind = 'f' OR relpersistence = 't'
   OR relkind = 'r' AND NOT relispartition AND oid IN (SELECT unnest(ARRAY[inhrelid, inhparent]) FROM pg_inherits)
UNION ALL
SELECT 'CannotCopy', name, 'A subscription writes it, and would lose rows at the swap'
FROM copied WHERE oid IN (SELECT srrelid FROM pg_subscription_rel)
UNION ALL
SELECT 'CannotCopy', name, format('Its exclusion constraint %I is deferrable, and would be checked too early on the copy', conname)
FROM copied JOIN pg_constraint ON conrelid = copied.oid JOIN pg_index ON indexrelid = conindid
WHERE condeferrable AND indisexclusion AND contype <> 'f'
UNION ALL
SELECT 'CannotCopy', name, format('Its column %I holds xml, which could lose its declaration in the log of changes', attname)
FROM copied JOIN pg_attribute ON attrelid = copied.oid AND attnum > 0
WHERE 'xml'::regtype::oid IN (
  WITH RECURSIVE used (type) AS (
    SELECT atttypid
    UNION
    SELECT within FROM used, LATERAL (
      SELECT unnest(ARRAY[typbasetype, typelem]) FROM pg_type WHERE oid = type
      UNION ALL SELECT a.atttypid FROM pg_type t JOIN pg_attribute a ON a.attrelid = t.typrelid WHERE t.oid = type
      UNION ALL SELECT rngsubtype FROM pg_range WHERE type IN (rngtypid, rngmultitypid)) AS part (within)
  )
  TABLE used)
UNION ALL
-- PostgreSQL 14 has no catalog of published schemas to name.
SELECT DISTINCT 'PublishesNewTables', publication, NULL
FROM copied, LATERAL (
  SELECT pg_describe_object(tableoid, oid, 0) FROM pg_publication WHERE puballtables
  UNION ALL
  SELECT pg_describe_object(classid, objid, 0) FROM pg_depend
  WHERE refclassid = 'pg_namespace'::regclass AND refobjid = relnamespace AND classid = to_regclass('pg_publication_namespace')
) AS published (publication)
WHERE relpersistence = 'p'
UNION ALL
SELECT 'PopulatedView', oid::regclass::text, NULL
FROM pg_class WHERE oid IN (SELECT unnest($2::oid[])) AND relkind = 'm' AND relispopulated
UNION ALL
SELECT 'InvalidIndex', indexrelid::regclass::text, NULL
FROM copied JOIN pg_index ON indrelid = oid WHERE relkind = 'r' AND NOT indisvalid
UNION ALL
SELECT 'NotValid', pg_describe_object(k.tableoid, k.oid, 0), NULL
FROM copied JOIN pg_constraint k ON conrelid = copied.oid WHERE contype = 'n' AND NOT convalidated
UNION ALL
SELECT 'MissingPrivilege', name, format('GRANT USAGE ON LANGUAGE plpgsql TO %I', role)
FROM copied, LATERAL (VALUES (current_user), (pg_get_userbyid(relowner))) AS creator (role)
WHERE NOT has_language_privilege(role, 'plpgsql', 'USAGE')
UNION ALL
-- The trigger writes the log as the owner, so every write would fail.
SELECT 'MissingPrivilege', name, format('GRANT USAGE ON SCHEMA %s TO %s', relnamespace::regnamespace, relowner::regrole)
FROM copied WHERE relpersistence <> 't' AND NOT has_schema_privilege(relowner, relnamespace, 'USAGE')
