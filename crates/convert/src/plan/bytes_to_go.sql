-- For each step, the size of what it and the later ones rewrite: the tables $1 and all below them.
WITH RECURSIVE rewritten (relation, step) AS (
  SELECT * FROM unnest($1::oid[]) WITH ORDINALITY
  UNION
  SELECT inhrelid, step FROM rewritten JOIN pg_inherits ON inhparent = relation
)
SELECT sum(coalesce(sum(pg_total_relation_size(nullif(relation, 0))), 0)) OVER (ORDER BY step DESC)
FROM rewritten GROUP BY step ORDER BY step
