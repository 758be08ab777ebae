-- Why the columns ($1, $2) cannot be widened. The types $3 contain rows of the tables $4. $5 says
-- whether the tables are replaced by copies.
WITH RECURSIVE narrow AS (
  SELECT c.oid AS relation, a.attnum AS number, a.attname, a.attinhcount, a.atttypid,
         c.relowner, c.relnamespace, c.reloftype,
         pg_describe_object('pg_class'::regclass, c.oid, 0) AS table_name,
         pg_describe_object('pg_class'::regclass, c.oid, a.attnum) AS column_name
  FROM unnest($1::oid[], $2::int2[]) AS given (relation, number)
  JOIN pg_class c ON c.oid = given.relation
  JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = given.number
),
ancestor (column_name, attname, relation, is_root) AS (
  SELECT column_name, attname, relation, false FROM narrow WHERE attinhcount > 1
  UNION
  SELECT column_name, a.attname, a.attrelid, a.attinhcount = 0
  FROM ancestor
  JOIN pg_inherits ON inhrelid = ancestor.relation
  JOIN pg_attribute a ON a.attrelid = inhparent AND a.attname = ancestor.attname
)
SELECT 'NotOwner', table_name, relowner::regrole::text
FROM narrow WHERE NOT pg_has_role(relowner, 'USAGE')
UNION ALL
SELECT 'OthersTemporary', table_name, NULL FROM narrow WHERE pg_is_other_temp_schema(relnamespace)
UNION ALL
-- For a domain's twin: see domains.sql.
SELECT 'MissingPrivilege', column_name,
       format('GRANT CREATE ON SCHEMA %s TO %I', typnamespace::regnamespace, current_user)
FROM narrow JOIN pg_type t ON t.oid = atttypid
WHERE typtype = 'd' AND NOT has_schema_privilege(typnamespace, 'CREATE')
  AND NOT EXISTS (SELECT FROM pg_type
                  WHERE typnamespace = t.typnamespace AND typname = ('bigint_' || t.typname)::name)
UNION ALL
SELECT 'TypedTable', column_name, reloftype::regtype::text FROM narrow WHERE reloftype <> 0
UNION ALL
-- A column in a partition key, or in its expressions, is recorded as internal to its table.
SELECT 'PartitionKey', column_name, NULL
FROM narrow
JOIN pg_depend d ON d.classid = 'pg_class'::regclass AND d.objid = relation AND d.objsubid = number
WHERE d.deptype = 'i' AND d.refobjid = relation AND NOT $5::boolean
UNION ALL
-- Its log would go on growing.
SELECT 'OnlineUnfinished', table_name, NULL
FROM narrow JOIN pg_trigger ON tgrelid = relation WHERE tgname ~ '^snowid_\d+_log$' AND NOT $5::boolean
UNION ALL
-- A restored dump can have these. Updating the extension removes them.
SELECT 'LeftoverTwins', table_name,
       (SELECT string_agg(statement, '; ' ORDER BY rank, statement)
        FROM pg_description piece, LATERAL (
          SELECT 1, format('DROP FUNCTION %s CASCADE', objoid::regprocedure) WHERE classoid = 'pg_proc'::regclass
          UNION ALL
          SELECT 2, format('ALTER TABLE %s DROP COLUMN %I', objoid::regclass, attname)
          FROM pg_attribute WHERE classoid = 'pg_class'::regclass AND attrelid = objoid AND attnum = objsubid
          UNION ALL
          SELECT 3, format('DROP TYPE %s', objoid::regtype) WHERE classoid = 'pg_type'::regclass) AS removal (rank, statement)
        WHERE piece.description = twin.description)
FROM narrow JOIN pg_description twin ON classoid = 'pg_class'::regclass AND objoid = relation AND objsubid > 0
WHERE description ^@ 'snowid: part of the online conversion of '
UNION ALL
SELECT 'TwoParents', column_name, NULL FROM ancestor WHERE is_root GROUP BY 2 HAVING count(*) > 1
UNION ALL
-- PostgreSQL 14 records the generated column as the dependent, and later versions its expression.
SELECT 'GeneratedColumn',
       pg_describe_object('pg_class'::regclass, relation, coalesce(f.adnum, d.objsubid)), column_name
FROM narrow
JOIN pg_depend d
  ON d.refclassid = 'pg_class'::regclass AND d.refobjid = relation AND d.refobjsubid = number
LEFT JOIN pg_attrdef f ON d.classid = 'pg_attrdef'::regclass AND f.oid = d.objid
WHERE f.adnum <> number OR d.classid = 'pg_class'::regclass AND d.objsubid > 0
UNION ALL
-- ALTER TABLE does not rebuild a check or an index for the sake of a row type.
SELECT 'RowTypeInUse', pg_describe_object(d.classid, d.objid, d.objsubid),
       pg_describe_object('pg_class'::regclass, relation, 0)
FROM unnest($3::oid[], $4::oid[]) AS container (type, relation), LATERAL (
  SELECT * FROM pg_depend WHERE refclassid = 'pg_type'::regclass AND refobjid = type OFFSET 0
) AS d
LEFT JOIN pg_class c ON d.classid = 'pg_class'::regclass AND c.oid = d.objid
WHERE c.relkind IN ('r', 'p') AND d.objsubid > 0
   OR c.relkind IN ('i', 'I') OR d.classid = 'pg_constraint'::regclass
