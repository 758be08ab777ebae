-- The statements that give the objects and parts ($1, $2) back what their definitions leave out,
-- in the columns of definitions.sql. The owner comes first.
SELECT class || ' ' || id, property.kind, property.statement
FROM unnest($1::oid[], $2::oid[]) AS given (class, id), pg_identify_object(class, id, 0) AS object,
LATERAL (
  SELECT CASE object.type WHEN 'table constraint' THEN 'CONSTRAINT' WHEN 'statistics object' THEN 'STATISTICS'
                          ELSE upper(object.type) END || ' ' || coalesce((
    -- From PostgreSQL 18 a partition's NOT NULL is a constraint, and comes back with the topmost's name.
    SELECT format('%I ON %s', top.conname, k.conrelid::regclass)
    FROM pg_constraint k JOIN pg_attribute own ON own.attrelid = k.conrelid AND own.attnum = k.conkey[1],
         pg_partition_ancestors(k.conrelid) WITH ORDINALITY AS ancestor (relation, height)
    JOIN pg_constraint top ON top.conrelid = ancestor.relation AND top.contype = 'n'
    JOIN pg_attribute a ON a.attrelid = top.conrelid AND a.attnum = top.conkey[1]
    WHERE class = k.tableoid AND k.oid = id AND k.contype = 'n' AND a.attname = own.attname
    ORDER BY height DESC LIMIT 1
  ), object.identity)
) AS named (target),
LATERAL (
  SELECT 1, 'restore', format('ALTER %s OWNER TO %s', target, owner::regrole)
  FROM (SELECT relowner FROM pg_class WHERE class = tableoid AND oid = id AND relkind IN ('v', 'm')
        UNION ALL
        SELECT proowner FROM pg_proc WHERE class = tableoid AND oid = id
        UNION ALL
        SELECT stxowner FROM pg_statistic_ext WHERE class = tableoid AND oid = id) AS owned (owner)

  UNION ALL
  SELECT 2, 'restore', format('ALTER INDEX %s ATTACH PARTITION %s', inhparent::regclass, object.identity)
  FROM pg_inherits WHERE object.type = 'index' AND inhrelid = id

  UNION ALL
  SELECT 3, 'restore',
         format('%s ON %s IS %L', command,
                CASE number WHEN 0 THEN target ELSE 'COLUMN ' || (pg_identify_object(class, id, number)).identity END,
                words)
  FROM (SELECT 'COMMENT', objsubid, description FROM pg_description WHERE classoid = class AND objoid = id
        UNION ALL
        SELECT format('SECURITY LABEL FOR %I', provider), objsubid, label
        FROM pg_seclabel WHERE classoid = class AND objoid = id) AS remark (command, number, words)

  UNION ALL
  SELECT 4, 'restore', format('ALTER %s DEPENDS ON EXTENSION %I', target, extname)
  FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid
  WHERE d.classid = class AND d.objid = id AND d.deptype = 'x'

  -- With ONLY, since each partition's copy of a trigger has a state of its own.
  UNION ALL
  SELECT 5, 'restore',
         format('ALTER TABLE ONLY %s %s %s %I', relation::regclass,
                CASE state WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE ALWAYS' END,
                upper(object.type), name)
  FROM (SELECT tgrelid, tgname, tgenabled FROM pg_trigger
        WHERE class = tableoid AND oid = id AND (NOT tgisinternal OR tgparentid <> 0 AND tgconstrindid = 0)
        UNION ALL
        SELECT ev_class, rulename, ev_enabled FROM pg_rewrite WHERE class = tableoid AND oid = id)
         AS switch (relation, name, state)
  WHERE state <> 'O'

  UNION ALL
  SELECT 6, 'restore', format('ALTER %s SET STATISTICS %s', target, stxstattarget)
  FROM pg_statistic_ext WHERE class = tableoid AND oid = id AND stxstattarget >= 0

  UNION ALL
  SELECT 7, 'restore', format('ALTER %s ALTER COLUMN %s SET STATISTICS %s', target, attnum, attstattarget)
  FROM pg_attribute WHERE object.type = 'index' AND attrelid = id AND attstattarget >= 0

  UNION ALL
  SELECT 8, 'restore', format('ALTER TABLE ONLY %s ALTER COLUMN %I SET %s', object.identity, attname, setting)
  FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid, unnest(ARRAY[
    CASE WHEN attstattarget >= 0 THEN 'STATISTICS ' || attstattarget END,
    'STORAGE ' || CASE nullif(attstorage, typstorage) WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL'
                                                      WHEN 'm' THEN 'MAIN' WHEN 'x' THEN 'EXTENDED' END,
    'COMPRESSION ' || CASE attcompression WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END,
    (SELECT '(' || string_agg(option, ', ') || ')' FROM unnest(attoptions) AS option WHERE option ^@ 'n_distinct')
  ]) AS setting
  WHERE object.type IN ('materialized view', 'table') AND attrelid = id AND attnum > 0 AND NOT attisdropped
    AND setting IS NOT NULL

  -- Last, because a partitioned index is not valid until all its parts are attached.
  UNION ALL
  SELECT 9, 'adopt', format('ALTER TABLE ONLY %s %s %s', indrelid::regclass, role, object.name)
  FROM pg_index, LATERAL (VALUES (indisclustered, 'CLUSTER ON'),
                                 (indisreplident, 'REPLICA IDENTITY USING INDEX')) AS use (found, role)
  WHERE class = 'pg_class'::regclass AND indexrelid = id AND found

  UNION ALL
  SELECT fill.*
  FROM pg_class, LATERAL (VALUES (10, 'refresh', 'REFRESH ' || target),
                                 (11, 'analyze', 'ANALYZE ' || object.identity)) AS fill
  WHERE class = tableoid AND oid = id AND relkind = 'm' AND relispopulated
  OFFSET 0
) AS property (rank, kind, statement)
ORDER BY property.rank, property.statement
