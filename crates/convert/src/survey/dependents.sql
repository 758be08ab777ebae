-- For each object ($1, $2): its description, who carries it through the change of type, whether it
-- is a view, and the relations that dropping it locks.
--
-- ALTER TABLE rebuilds checks and indexes itself, but loses the names and settings of a partitioned
-- index's parts and the owner of statistics, and validates a foreign key once for each end. Where the
-- tables $3 are replaced by copies, it carries nothing, and no other table's index may be built again.
SELECT class || ' ' || id, pg_describe_object(class, id, 0), known.carrier, known.is_view, known.relations
FROM unnest($1::oid[], $2::oid[]) AS given (class, id)
LEFT JOIN LATERAL (
  SELECT 'plan', true, oid::text
  FROM pg_class WHERE class = tableoid AND oid = id AND relkind IN ('v', 'm')
  UNION ALL
  SELECT CASE WHEN t.relkind = 'm' OR t.oid = ANY ($3::oid[]) OR $3 = '{}' AND (c.relkind = 'I' OR c.relispartition)
              THEN 'plan' ELSE 'server' END,
         false, t.oid::text
  FROM pg_class c JOIN pg_index ON indexrelid = c.oid JOIN pg_class t ON t.oid = indrelid
  WHERE class = c.tableoid AND c.oid = id
  UNION ALL
  SELECT CASE WHEN k.contype = 'f' OR k.conrelid = ANY ($3::oid[]) AND k.contype <> 'n'
                   OR $3 = '{}' AND (i.relkind = 'I' OR i.relispartition) THEN 'plan' ELSE 'server' END,
         false, concat_ws(' ', k.conrelid, nullif(k.confrelid, 0))
  FROM pg_constraint k LEFT JOIN pg_class i ON i.oid = k.conindid
  WHERE class = k.tableoid AND k.oid = id AND k.conrelid <> 0
  UNION ALL
  SELECT 'plan', false, NULL FROM pg_proc WHERE class = tableoid AND oid = id AND prokind IN ('f', 'p')
  UNION ALL
  SELECT 'plan', false, ev_class::text FROM pg_rewrite WHERE class = tableoid AND oid = id
  UNION ALL
  SELECT 'plan', false, tgrelid::text FROM pg_trigger WHERE class = tableoid AND oid = id
  UNION ALL
  SELECT 'plan', false, polrelid::text FROM pg_policy WHERE class = tableoid AND oid = id
  UNION ALL
  SELECT 'plan', false, stxrelid::text FROM pg_statistic_ext WHERE class = tableoid AND oid = id
  UNION ALL
  SELECT 'plan', false, prrelid::text FROM pg_publication_rel WHERE class = tableoid AND oid = id
  UNION ALL
  SELECT 'plan', false, adrelid::text
  FROM pg_attrdef f JOIN pg_attribute a ON a.attrelid = adrelid AND a.attnum = adnum
  WHERE class = f.tableoid AND f.oid = id AND a.attgenerated = ''
  OFFSET 0
) AS known (carrier, is_view, relations) ON true
