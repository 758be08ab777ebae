-- The stored expressions and queries of the objects and parts ($1, $2), as `Definition` holds them.
SELECT class || ' ' || id, tree, relation, is_view, default_of, class = 'pg_proc'::regclass,
       CASE WHEN is_view THEN pg_describe_object('pg_class'::regclass, relation, 0) ELSE pg_describe_object(class, id, 0) END
FROM unnest($1::oid[], $2::oid[]) AS given (class, id), LATERAL (
  SELECT unnest(ARRAY[ev_qual::text, ev_action::text]), ev_class, rulename = '_RETURN', NULL::int2
  FROM pg_rewrite WHERE class = tableoid AND oid = id
  UNION ALL
  SELECT unnest(ARRAY[polqual::text, polwithcheck::text]), polrelid, false, NULL
  FROM pg_policy WHERE class = tableoid AND oid = id
  UNION ALL
  SELECT unnest(ARRAY[indexprs::text, indpred::text]), indrelid, false, NULL
  FROM pg_index WHERE class = 'pg_class'::regclass AND indexrelid = id
  UNION ALL
  SELECT tgqual::text, tgrelid, false, NULL FROM pg_trigger WHERE class = tableoid AND oid = id
  UNION ALL
  SELECT prosqlbody::text, 0, false, NULL FROM pg_proc WHERE class = tableoid AND oid = id
  UNION ALL
  SELECT conbin::text, conrelid, false, NULL FROM pg_constraint WHERE class = tableoid AND oid = id
  UNION ALL
  SELECT stxexprs::text, stxrelid, false, NULL FROM pg_statistic_ext WHERE class = tableoid AND oid = id
  UNION ALL
  SELECT adbin::text, adrelid, false, adnum FROM pg_attrdef WHERE class = tableoid AND oid = id
  UNION ALL
  SELECT to_jsonb(r) ->> 'prqual', prrelid, false, NULL FROM pg_publication_rel r WHERE class = tableoid AND oid = id
  OFFSET 0
) AS stored (tree, relation, is_view, default_of)
WHERE tree NOT IN ('', '<>')
