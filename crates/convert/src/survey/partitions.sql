-- The ways of the ID $5 down the partitions of the holders ($3, $4) of the keys ($1, $2). For each
-- table on one: the holder, whether that is a key, the table, and whether the way is 'closed' there,
-- 'unsure' (it has an upper bound, or takes an expression), or 'open'. Ways that end well have a row too.
WITH RECURSIVE holder AS (
  SELECT relation, attname, bool_or((key, place) = (relation, number)) AS is_key
  FROM unnest($1::oid[], $2::int2[], $3::oid[], $4::int2[]) AS given (key, place, relation, number)
  JOIN pg_attribute ON attrelid = relation AND attnum = number
  JOIN pg_partitioned_table ON partrelid = relation
  WHERE attinhcount = 0
  GROUP BY 1, 2
),
parent AS MATERIALIZED (
  SELECT partrelid, attname, partstrat, partnatts, partattrs[0] = attnum AND partstrat <> 'h' AS is_by_id,
         partstrat <> 'h' AND EXISTS (SELECT FROM pg_depend
                                      WHERE classid = 'pg_class'::regclass AND objid = partrelid
                                        AND objsubid = attnum AND deptype = 'i') AS reads_id
  FROM pg_partitioned_table JOIN pg_attribute ON attrelid = partrelid
  WHERE attname IN (SELECT attname FROM holder)
),
way AS MATERIALIZED (
  SELECT partrelid, attname, inhrelid, bound = 'DEFAULT' OR ends[2] = 'MAXVALUE' AS is_endless
  FROM parent JOIN pg_inherits ON inhparent = partrelid JOIN pg_class c ON c.oid = inhrelid,
       pg_get_expr(c.relpartbound, 0) AS bound,
       regexp_match(bound, $$^FOR VALUES FROM \('?(MINVALUE|-?\d+)[',)].*TO \('?(MAXVALUE|-?\d+)[',)]$$) AS ends
  WHERE CASE WHEN NOT is_by_id OR bound = 'DEFAULT' THEN true
             ELSE ends IS NOT NULL AND $5::numeric <@ numrange(nullif(ends[1], 'MINVALUE')::numeric,
                                                               nullif(ends[2], 'MAXVALUE')::numeric) END
),
reached (root, is_key, attname, relation) AS (
  SELECT relation, is_key, attname, relation FROM holder
  UNION ALL
  SELECT root, is_key, attname, inhrelid FROM reached JOIN way USING (attname) WHERE partrelid = relation
)
SELECT root || attname, is_key, pg_describe_object('pg_class'::regclass, relation, 0),
       CASE WHEN is_by_id AND onward.count = 0 THEN 'closed'
            WHEN reads_id AND is_endless IS NOT TRUE THEN 'unsure'
            ELSE 'open' END
FROM (SELECT root::text, is_key, attname, relation FROM reached) AS reached
LEFT JOIN (SELECT partrelid, attname, is_by_id, reads_id FROM parent) AS parent (relation, attname) USING (relation, attname),
LATERAL (SELECT count(*), bool_or(is_endless) FROM way
         WHERE is_by_id IS NOT NULL AND partrelid = relation AND way.attname = reached.attname) AS onward (count, is_endless)
WHERE onward.count = 0 OR reads_id AND is_endless IS NOT TRUE
