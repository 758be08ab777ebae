-- What the catalogs show will break, given the columns to widen ($1, $2) and the sequences that the keys
-- leave ($3): whether that is at the commit, the object, and the words.
WITH holder AS MATERIALIZED (
  SELECT relation, number, relkind
  FROM unnest($1::oid[], $2::int2[]) AS given (relation, number) JOIN pg_class c ON c.oid = relation
)
SELECT false, pg_describe_object('pg_class'::regclass, relation, number), 'Widen the column on the foreign server too.'
FROM holder WHERE relkind = 'f'
UNION
SELECT false, pg_describe_object('pg_class'::regclass, relation, 0),
       'The table is published. Widen its columns on every subscriber first.'
FROM holder
WHERE relation IN (SELECT format('%I.%I', schemaname, tablename)::regclass
                   FROM pg_publication_tables WHERE has_schema_privilege(schemaname, 'USAGE'))
UNION
SELECT true, pg_describe_object(f.tableoid, f.oid, 0),
       'It takes currval of a sequence that the key no longer calls. Use snowflake_currval().'
FROM pg_attrdef f JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum
JOIN pg_depend d ON d.classid = 'pg_attrdef'::regclass AND d.objid = f.oid AND d.refclassid = 'pg_class'::regclass
WHERE d.refobjid IN (SELECT unnest($3::oid[]))
  AND CASE WHEN attgenerated = '' THEN pg_get_expr(adbin, 0) ~ '^(?!.*\mnextval\().*\mcurrval\(' END
