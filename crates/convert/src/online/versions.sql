-- For each of the tables $1, a `Version`. A catalog row's xmin changes with each change to it, even with
-- one that was taken back, such as a trigger that was disabled for a while.
SELECT c.oid,
       concat_ws(' ', epoch, c.xmin, ARRAY(SELECT xmin FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum),
                 ARRAY(SELECT concat(i.xmin, '/', k.xmin) FROM pg_index i JOIN pg_class k ON k.oid = indexrelid
                       WHERE indrelid = c.oid ORDER BY indexrelid)),
       epoch
FROM unnest($1::oid[]) AS id JOIN pg_class c ON c.oid = id,
     concat_ws(' ', pg_relation_filenode(c.oid),
               (SELECT xmin FROM pg_trigger WHERE tgrelid = c.oid AND tgname = format('snowid_%s_log', c.oid)::name),
               ARRAY(SELECT concat(relfilenode, '/', (SELECT min(oid) FROM pg_trigger WHERE tgrelid = part.oid AND tgconstraint <> 0))
                     FROM pg_class part
                     WHERE relnamespace = c.relnamespace
                       AND relname = ANY (ARRAY[format('snowid_%s_copy', c.oid), format('snowid_%s_log', c.oid)]::name[])
                     ORDER BY relname)) AS epoch
