-- The integer columns that take a sequence or Snowflake IDs, or are a whole primary key and refer to
-- nothing, as `Candidate` holds them. An inherited one counts as its topmost parent's. Temporary
-- tables and those of extensions count only if they are in $1. snowid's functions are in the schema $2.
WITH RECURSIVE maker AS MATERIALIZED (
  SELECT d.classid, d.objid, bool_or(d.refclassid = 'pg_proc'::regclass) AS is_snowflake
  FROM (SELECT 'pg_class'::regclass::oid, seqrelid FROM pg_sequence
        UNION ALL
        SELECT tableoid, oid FROM pg_proc
        WHERE proname IN ('snowflake_nextval', 'snowflake_id') AND pronamespace = $2::oid) AS source (class, id)
  JOIN pg_depend d ON d.refclassid = class AND d.refobjid = id
  GROUP BY 1, 2
),
integer_column AS MATERIALIZED (
  SELECT a.attrelid, a.attname, a.attinhcount,
         CASE WHEN maker.is_snowflake THEN 1
              WHEN a.attidentity <> '' THEN 2
              -- A default names no column, and with no table to look at this waits for no lock.
              WHEN pg_get_expr(coalesce(f.adbin, t.typdefaultbin), 0)
                   ~ CASE WHEN maker.objid IS NULL THEN '\mnextval\(' ELSE '^(?!.*\mcurrval\()' END THEN 3
              WHEN f.oid IS NOT NULL THEN 4
              ELSE 5 END AS source,
         keys.is_primary, keys.is_whole AND NOT keys.refers AS stands_alone
  FROM pg_class c
  JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND a.attgenerated = ''
  JOIN pg_type t ON t.oid = a.atttypid
  LEFT JOIN pg_attrdef f ON f.adrelid = a.attrelid AND f.adnum = a.attnum
  LEFT JOIN maker ON maker.classid = coalesce(f.tableoid, t.tableoid) AND maker.objid = coalesce(f.oid, t.oid),
  LATERAL (SELECT bool_or(contype = 'p'), bool_or(contype = 'p' AND cardinality(conkey) = 1), bool_or(contype = 'f')
           FROM pg_constraint WHERE conrelid = c.oid AND a.attnum = ANY (conkey)) AS keys (is_primary, is_whole, refers)
  WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p')
    AND t.typoutput IN ('int2out'::regproc, 'int4out'::regproc, 'int8out'::regproc)
    AND (c.oid IN (SELECT unnest($1::oid[]))
         OR c.relpersistence <> 't' AND c.oid NOT IN (SELECT objid FROM pg_depend
                                                      WHERE classid = 'pg_class'::regclass AND deptype = 'e'))
),
rising (relation, attname, attinhcount, origin, source, is_primary) AS (
  SELECT attrelid, attname, attinhcount, attrelid, source, is_primary
  FROM integer_column WHERE source <= 3 OR stands_alone
  UNION
  SELECT parent.*, origin, source, is_primary
  FROM rising, LATERAL (
    SELECT a.attrelid, a.attname, a.attinhcount
    FROM pg_inherits JOIN pg_attribute a ON a.attrelid = inhparent AND a.attname = rising.attname
    WHERE inhrelid = relation OFFSET 0
  ) AS parent
)
SELECT relation, attname,
       (ARRAY['snowflake', 'identity', 'sequence', 'other', 'none'])
         [coalesce(min(source) FILTER (WHERE origin = relation), min(source))],
       bool_or(is_primary),
       concat_ws(' ', relation, string_agg(origin::text, ' ') FILTER (WHERE origin <> relation))
FROM rising WHERE attinhcount = 0
GROUP BY relation, attname ORDER BY relation, attname
