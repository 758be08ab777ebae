-- The sequences behind the keys ($1, $2) in the tables $3, as `Sequence` holds them. If a key keeps
-- its default ($4), that counts as one more user of any sequence in it.
WITH key AS (
  SELECT same.attrelid, same.attnum, keeps
  FROM unnest($1::oid[], $2::int2[], $3::oid[], $4::boolean[]) AS given (relation, number, member, keeps)
  JOIN pg_attribute a ON a.attrelid = relation AND a.attnum = number
  JOIN pg_attribute same ON same.attrelid = member AND same.attname = a.attname
),
-- Every column of a table that draws from a sequence ('n'), owns it ('a') or has it as its identity ('i').
tie (sequence, relation, number, kind) AS (
  SELECT d.objid, d.refobjid, d.refobjsubid, d.deptype
  FROM pg_sequence JOIN pg_depend d ON d.classid = 'pg_class'::regclass AND d.objid = seqrelid
  WHERE d.refclassid = 'pg_class'::regclass AND d.deptype IN ('a', 'i')
  UNION ALL
  SELECT d.refobjid, f.adrelid, f.adnum, 'n'
  FROM pg_sequence
  JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = seqrelid
  JOIN pg_attrdef f ON d.classid = 'pg_attrdef'::regclass AND f.oid = d.objid
  UNION ALL
  -- Through a domain's default.
  SELECT d.refobjid, a.attrelid, a.attnum, 'n'
  FROM pg_sequence
  JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = seqrelid
  JOIN pg_attribute a ON d.classid = 'pg_type'::regclass AND a.atttypid = d.objid AND NOT a.atthasdef
  JOIN pg_class c ON c.oid = a.attrelid AND c.relkind IN ('r', 'p')
  UNION ALL
  -- nextval('name'::text) records no dependency. Function 1079 is its cast from text to regclass.
  -- Which sequence a bare name means depends on the search path: the table's own schema is likeliest.
  SELECT named.oid, f.adrelid, f.adnum, 'n'
  FROM (SELECT adrelid, adnum,
               substring(pg_get_expr(adbin, 0) FROM $re$nextval\(\('((?:[^']|'')+)'::$re$) AS name
        FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum
        WHERE attgenerated = '' AND adbin::text LIKE '%:funcid 1079 %' OFFSET 0) AS f
  JOIN pg_class t ON t.oid = f.adrelid,
  LATERAL (SELECT s.oid FROM pg_sequence JOIN pg_class s ON s.oid = seqrelid
           JOIN pg_namespace n ON n.oid = s.relnamespace
           WHERE lower(replace(replace(f.name, '''''', ''''), '"', ''))
                 IN (lower(s.relname), lower(n.nspname || '.' || s.relname))
           ORDER BY s.relnamespace <> t.relnamespace, s.oid LIMIT 1) AS named
),
use AS (
  SELECT sequence,
         min(ARRAY[relation, number::oid]) FILTER (WHERE is_key AND kind = 'a') AS owning,
         min(ARRAY[relation, number::oid]) FILTER (WHERE is_key AND kind = 'i') AS identity,
         array_agg(DISTINCT ARRAY[relation, number::oid]) FILTER (WHERE NOT is_key) AS others
  FROM (SELECT *, (relation, number) IN (SELECT attrelid, attnum FROM key)
                  AND NOT (kind = 'n' AND (relation, number) IN (SELECT attrelid, attnum FROM key WHERE keeps)) AS is_key
        FROM tie WHERE relation NOT IN (SELECT oid FROM pg_class WHERE relkind = 'v')) AS marked
  GROUP BY sequence HAVING bool_or(is_key)
)
SELECT c.oid, c.relnamespace::regnamespace, quote_ident(c.relname),
       (SELECT quote_ident(name)
        FROM (SELECT concat('retired', nullif(generate_series(1, 1000), 1), '_', c.relname)::name) AS attempt (name)
        WHERE (SELECT oid FROM pg_class WHERE relnamespace = c.relnamespace AND relname = name) IS NULL
        OFFSET alike - 1 LIMIT 1),
       s.seqtypid <> 'bigint'::regtype,
       owning[1]::regclass || '.' || quote_ident(a.attname),
       target || ' DROP IDENTITY',
       target || format(
         ' ADD GENERATED %s AS IDENTITY (SEQUENCE NAME %s START WITH %s INCREMENT BY %s CACHE %s); ',
         CASE a.attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END,
         c.oid::regclass, s.seqstart, s.seqincrement, s.seqcache)
         || target || ' RESTART WITH ',
       (SELECT string_agg(name, ', ' ORDER BY name)
        FROM (SELECT pg_describe_object('pg_class'::regclass, others[i][1], others[i][2]::int)
              FROM generate_subscripts(others, 1) AS i
              UNION ALL
              SELECT pg_describe_object(refclassid, refobjid, 0)
              FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e'
                               AND identity IS NULL) AS sharer (name)),
       concat('INCREMENT BY ', s.seqincrement, CASE WHEN s.seqcycle THEN ' CYCLE' END),
       CASE WHEN s.seqincrement > 0 AND s.seqmax < 9223372036854775807 THEN 'AS bigint NO MAXVALUE'
            WHEN s.seqincrement < 0 AND s.seqmin > -9223372036854775808 THEN 'AS bigint NO MINVALUE' END,
       format('AS %s MINVALUE %s MAXVALUE %s', s.seqtypid::regtype, s.seqmin, s.seqmax)
-- Long names that begin alike are cut to the same, so each takes another of the free ones.
FROM (SELECT use.*, row_number() OVER (PARTITION BY relnamespace, ('retired1000_' || relname)::name
                                       ORDER BY sequence) AS alike
      FROM use JOIN pg_class ON oid = sequence) AS use
JOIN pg_class c ON c.oid = sequence
JOIN pg_sequence s ON s.seqrelid = sequence
LEFT JOIN pg_attribute a
       ON a.attrelid = (coalesce(owning, identity))[1] AND a.attnum = (coalesce(owning, identity))[2]::int,
LATERAL (SELECT 'ALTER TABLE ' || identity[1]::regclass || ' ALTER COLUMN ' || quote_ident(a.attname))
  AS altering (target)
ORDER BY c.oid
