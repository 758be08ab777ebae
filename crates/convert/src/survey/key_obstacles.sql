-- Why the columns named $2 of the tables $1 cannot be keys. Those marked in $3 may be arrays.
-- A domain has its base type's output function.
SELECT obstacle.code, obstacle.object, obstacle.fact
FROM unnest($1::oid[], $2::text[], $3::boolean[]) AS given (oid, name, is_further)
LEFT JOIN pg_class c USING (oid)
LEFT JOIN pg_attribute a
       ON a.attrelid = c.oid AND a.attname = given.name::name AND a.attnum > 0 AND NOT a.attisdropped
LEFT JOIN pg_type t ON t.oid = a.atttypid,
LATERAL (
  SELECT coalesce(pg_describe_object('pg_class'::regclass, c.oid, coalesce(a.attnum, 0)),
                  'relation ' || given.oid),
         pg_describe_object('pg_class'::regclass, c.oid, 0),
         (SELECT min(attname::text) FROM pg_attribute
          WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped
            AND lower(attname) = lower(btrim(given.name, E'" \t\n')))
) AS named (object, relation, near_name),
LATERAL (VALUES
  (c.oid IS NULL OR c.relkind NOT IN ('r', 'p') OR c.oid < 16384,
   'NotATable', coalesce(relation, object), NULL),
  (NOT pg_has_role(c.relowner, 'USAGE'), 'NotOwner', relation, c.relowner::regrole::text),
  (pg_is_other_temp_schema(c.relnamespace), 'OthersTemporary', relation, NULL),
  (a.attnum IS NULL AND near_name IS NULL, 'NoSuchColumn', relation, quote_literal(given.name)),
  (a.attnum IS NULL AND near_name IS NOT NULL, 'MisspeltColumn', relation, quote_literal(near_name)),
  (t.typoutput NOT IN ('int2out'::regproc, 'int4out'::regproc, 'int8out'::regproc)
     AND NOT (is_further AND t.oid IN ('int2[]'::regtype, 'int4[]'::regtype, 'int8[]'::regtype)),
   'NotAnInteger', object, format_type(a.atttypid, a.atttypmod)),
  (a.attgenerated <> '', 'GeneratedKey', object, NULL),
  (a.attinhcount > 0, 'InheritedKey', object,
   (SELECT min(coalesce(pg_partition_root(c.oid), inhparent::regclass)::text)
    FROM pg_inherits WHERE inhrelid = c.oid))
) AS obstacle (found, code, object, fact)
WHERE obstacle.found
