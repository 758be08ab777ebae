-- The valid checks and foreign keys among the objects ($1, $2), each with the statements that create it
-- without reading a table, and give it a comment that starts with $3 until it is validated.
--
-- Before PostgreSQL 18, a partitioned table takes no foreign key that is not valid. So its leaves get
-- theirs, with comments that start with $4 and say what the partitioned table is to have, and all else that
-- is part of such a key has no statement.
WITH RECURSIVE up (id, top, parent) AS (
  SELECT oid, oid, conparentid FROM unnest($1::oid[], $2::oid[]) AS given (class, id)
  JOIN pg_constraint ON class = tableoid AND oid = id AND (contype = 'f' OR contype = 'c' AND coninhcount = 0)
  UNION ALL
  SELECT id, oid, conparentid FROM up JOIN pg_constraint ON oid = parent
)
SELECT k.tableoid || ' ' || k.oid,
       CASE WHEN k.contype = 'c' OR c.relkind = 'r' AND k.conrelid IS DISTINCT FROM parent.conrelid THEN
         format('ALTER TABLE %1$s ADD CONSTRAINT %2$I %3$s NOT VALID; COMMENT ON CONSTRAINT %2$I ON %1$s IS %4$L',
                k.conrelid::regclass, k.conname, pg_get_constraintdef(k.oid),
                CASE WHEN k.oid = root.oid THEN concat($3, obj_description(k.oid, 'pg_constraint'))
                     ELSE $4 || json_build_array(
                       (SELECT height FROM pg_partition_ancestors(k.conrelid) WITH ORDINALITY AS it (relation, height) WHERE relation = root.conrelid),
                       root.conname, obj_description(root.oid, 'pg_constraint'), obj_description(k.oid, 'pg_constraint')) END)
       END
FROM up JOIN pg_constraint k ON k.oid = id JOIN pg_class c ON c.oid = k.conrelid
JOIN pg_constraint root ON root.oid = top
LEFT JOIN pg_constraint parent ON parent.oid = k.conparentid
WHERE up.parent = 0 AND root.convalidated
  AND (SELECT bool_or(isleaf) FROM pg_partition_tree(root.conrelid)) IS NOT FALSE
