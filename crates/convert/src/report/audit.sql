-- For each key ($1, $2), given beside each of its holders ($3, $4): its table, number and name, what
-- runs out first and at which value, the share of that which its sequence has used if the caller may
-- know, and the bytes of the tables to rewrite.
WITH holding AS MATERIALIZED (
  SELECT key, place, relation, number, attlen
  FROM unnest($1::oid[], $2::int2[], $3::oid[], $4::int2[]) AS given (key, place, relation, number)
  JOIN pg_attribute ON attrelid = relation AND attnum = number
),
size AS MATERIALIZED (
  SELECT relation, pg_total_relation_size(relation) AS bytes FROM holding WHERE attlen < 8 GROUP BY relation
),
rewrite AS (
  SELECT key, place, sum(bytes) AS bytes
  FROM (SELECT DISTINCT key, place, relation FROM holding WHERE attlen < 8) AS narrow JOIN size USING (relation)
  GROUP BY key, place
),
narrowest AS (
  SELECT DISTINCT ON (key, place) *, (2::numeric ^ (8 * attlen - 1) - 1)::bigint AS most
  FROM holding ORDER BY key, place, attlen, (key, place) <> (relation, number), relation, number
)
SELECT key, place, a.attname,
       CASE WHEN s.most < n.most THEN pg_describe_object('pg_class'::regclass, s.oid, 0)
            ELSE pg_describe_object('pg_class'::regclass, relation, number) END,
       n.most,
       s.position::float8 / nullif(least(s.most, n.most), 0),
       rewrite.bytes
FROM narrowest n
LEFT JOIN rewrite USING (key, place)
JOIN pg_attribute a ON a.attrelid = key AND a.attnum = place
LEFT JOIN LATERAL (
  SELECT c.oid, CASE WHEN seqincrement > 0 THEN seqmax ELSE -seqmin::numeric END,
         CASE WHEN has_sequence_privilege(c.oid, 'SELECT, USAGE') AND (c.relpersistence = 'p' OR NOT pg_is_in_recovery())
              THEN coalesce(pg_sequence_last_value(c.oid), 0) * sign(seqincrement::numeric) END
  FROM (SELECT d.refobjid FROM pg_attrdef f JOIN pg_depend d ON d.classid = 'pg_attrdef'::regclass AND d.objid = f.oid
        WHERE f.adrelid = key AND f.adnum = place AND d.refclassid = 'pg_class'::regclass
        UNION ALL
        SELECT objid FROM pg_depend
        WHERE refclassid = 'pg_class'::regclass AND refobjid = key AND refobjsubid = place
          AND classid = 'pg_class'::regclass AND deptype = 'i') AS tie (id)
  JOIN pg_sequence ON seqrelid = id JOIN pg_class c ON c.oid = id
  ORDER BY id LIMIT 1
) AS s (oid, most, position) ON true
ORDER BY key, place
