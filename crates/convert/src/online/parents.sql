-- The foreign keys that partitioned tables of the caller's are to have, now that their leaves have valid
-- ones whose comments start with $1: the description, the tables to lock, and the statements.
SELECT format('constraint %I on table %s', name, root),
       concat_ws(' ', root::oid, string_agg(conrelid::text, ' '), confrelid,
                 (SELECT string_agg(relid::oid::text, ' ') FROM pg_partition_tree(confrelid))),
       concat(format('ALTER TABLE %1$s ADD CONSTRAINT %2$I %3$s; COMMENT ON CONSTRAINT %2$I ON %1$s IS %4$L',
                     root, name, min(definition), min(noted ->> 2)),
              string_agg(format('; COMMENT ON CONSTRAINT %I ON %s IS %L', conname, conrelid::regclass, noted ->> 3), ''))
FROM (SELECT k.*, substr(description, length($1) + 1)::json AS noted, pg_get_constraintdef(k.oid) AS definition
      FROM pg_constraint k JOIN pg_description ON classoid = k.tableoid AND objoid = k.oid JOIN pg_class c ON c.oid = conrelid
      WHERE description ^@ $1 AND contype = 'f' AND pg_has_role(relowner, 'USAGE') OFFSET 0) AS leaf,
     pg_partition_ancestors(conrelid) WITH ORDINALITY AS ancestor (root, height),
     LATERAL (SELECT noted ->> 1) AS named (name)
WHERE height = (noted ->> 0)::int
GROUP BY root, name, confrelid HAVING bool_and(convalidated)
ORDER BY 1
