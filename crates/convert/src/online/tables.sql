-- The tables of the columns ($1, $2), which get the types $3, as `Table` holds them. Parents come first.
WITH widened AS (SELECT * FROM unnest($1::oid[], $2::int2[], $3::text[]) AS given (relation, number, wide_type)),
field AS MATERIALIZED (
  SELECT a.*, wide_type, quote_ident(attname) AS name, expression,
         concat_ws(' ', quote_ident(attname), coalesce(wide_type, format_type(atttypid, atttypmod)),
                   'COMPRESSION ' || CASE attcompression WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END,
                   'COLLATE ' || nullif(attcollation, t.typcollation)::regcollation,
                   'GENERATED ALWAYS AS (' || expression || CASE attgenerated WHEN 's' THEN ') STORED' ELSE ') VIRTUAL' END,
                   CASE WHEN attnotnull THEN coalesce(
                     (SELECT format('CONSTRAINT %I NOT NULL%s', conname, CASE WHEN connoinherit THEN ' NO INHERIT' END)
                      FROM pg_constraint WHERE conrelid = attrelid AND contype = 'n' AND conkey[1] = attnum), 'NOT NULL') END)
           AS definition,
         CASE nullif(attstorage, t.typstorage) WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL'
                                               WHEN 'm' THEN 'MAIN' WHEN 'x' THEN 'EXTENDED' END AS storage,
         -- The stored values came from these versions of the functions.
         ARRAY(SELECT p.xmin::text FROM pg_depend d JOIN pg_proc p ON d.refclassid = p.tableoid AND p.oid = d.refobjid
               WHERE attgenerated = 's' AND (d.classid, d.objid, d.objsubid) IN ((f.tableoid, f.oid, 0), ('pg_class'::regclass::oid, attrelid, attnum))
               ORDER BY p.oid) AS functions,
         wide_type IS NOT NULL OR base.oid = 'varchar'::regtype
           OR base.oid IN (SELECT opcintype FROM pg_opclass JOIN pg_am m ON m.oid = opcmethod WHERE amname = 'hash' AND opcdefault)
           AS has_hash,
         base.oid < 16384 AND base.typtype = 'b' OR t.typtype = 'e' AS has_plain_equality
  FROM (SELECT DISTINCT relation FROM widened) AS copied
  JOIN pg_attribute a ON attrelid = copied.relation AND attnum > 0 AND NOT attisdropped
  JOIN pg_type t ON t.oid = atttypid
  JOIN pg_type base ON base.oid = coalesce(nullif(t.typbasetype, 0), t.oid)
  LEFT JOIN widened ON widened.relation = attrelid AND number = attnum
  LEFT JOIN pg_attrdef f ON adrelid = attrelid AND adnum = attnum AND attgenerated <> '',
  LATERAL pg_get_expr(adbin, adrelid) AS expression
),
fields AS (
  SELECT attrelid,
         string_agg(definition, ', ' ORDER BY attnum) AS definitions,
         string_agg(format('ALTER %s SET STORAGE ', name) || storage, ', ' ORDER BY attnum) AS storage,
         string_agg(concat(attnum, atttypid, functions), ' ' ORDER BY attnum) AS identities,
         string_agg(name, ', ' ORDER BY attnum) FILTER (WHERE attgenerated = '') AS names,
         string_agg('c.' || name, ', ' ORDER BY attnum) FILTER (WHERE attgenerated = '') AS stored,
         string_agg('(net.r).' || name, ', ' ORDER BY attnum) FILTER (WHERE attgenerated = '') AS logged,
         string_agg(name, ', ' ORDER BY attnum) FILTER (WHERE attgenerated = '' AND has_hash) AS hashed,
         string_agg('c.' || name, ', ' ORDER BY attnum) FILTER (WHERE attgenerated = '' AND has_hash) AS stored_hashed,
         string_agg('(net.r).' || name, ', ' ORDER BY attnum) FILTER (WHERE attgenerated = '' AND has_hash) AS logged_hashed,
         string_agg(format('%s::text IS DISTINCT FROM (%s)::%s::text', name, expression, format_type(atttypid, atttypmod)), ' OR ')
           FILTER (WHERE attgenerated = 's') AS staleness,
         array_agg(attnum) FILTER (WHERE attnotnull AND attgenerated = '' AND has_plain_equality) AS comparable,
         array_agg(atttypid) FILTER (WHERE atttypid >= 16384) AS types
  FROM field GROUP BY attrelid
)
SELECT c.oid, c.oid::regclass, quote_ident(c.relname), c.relnamespace::regnamespace, c.relowner, c.relowner::regrole,
       c.relkind = 'r', NOT c.relispartition, c.relpersistence = 'u',
       creation, md5(concat(creation, c.relowner, identities, nested.shapes, siblings)),
       names, stored, logged,
       coalesce(by_key.condition, format('pg_catalog.hash_record(ROW(%s)) = pg_catalog.hash_record(ROW(%s))', stored_hashed, logged_hashed)),
       CASE WHEN by_key.condition IS NULL THEN format('pg_catalog.hash_record(ROW(%s))', hashed) END,
       staleness, nested.unchecked
FROM fields JOIN pg_class c ON c.oid = attrelid
LEFT JOIN pg_inherits ON inhrelid = c.oid AND c.relispartition
LEFT JOIN pg_class parent ON parent.oid = inhparent
-- A unique index that finds a row with the built-in operators.
LEFT JOIN LATERAL (
  SELECT string_agg(format('c.%1$s OPERATOR(pg_catalog.=) (net.r).%1$s', quote_ident(attname)), ' AND ')
  FROM pg_index, unnest(indkey::int2[], indclass::oid[], indcollation::oid[]) AS part (number, class, collating)
  JOIN pg_opclass o ON o.oid = class
  LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND attnum = number
  WHERE indrelid = c.oid AND indisunique AND NOT indisexclusion AND indpred IS NULL
  GROUP BY indexrelid, indisprimary
  HAVING bool_and((number = ANY (comparable) AND opcdefault AND collating = attcollation) IS TRUE)
  ORDER BY indisprimary DESC, indexrelid LIMIT 1
) AS by_key (condition) ON true,
format('%s.snowid_%s_copy', c.relnamespace::regnamespace, c.oid) AS copy,
concat(CASE c.relpersistence WHEN 'u' THEN 'CREATE UNLOGGED TABLE ' ELSE 'CREATE TABLE ' END, copy, ' (', definitions, ')',
       ' PARTITION BY ' || pg_get_partkeydef(c.oid),
       (SELECT ' USING ' || quote_ident(amname) FROM pg_am WHERE oid = c.relam),
       (SELECT ' WITH (' || string_agg(option, ', ') || ')' FROM unnest(c.reloptions) AS option
        WHERE option ~ '^(fillfactor|toast_tuple_target)=\d+$'),
       (SELECT ' TABLESPACE ' || quote_ident(spcname) FROM pg_tablespace WHERE oid = c.reltablespace),
       '; ALTER TABLE ' || copy || ' ' || storage,
       '; ALTER TABLE ' || parent.relnamespace::regnamespace || '.snowid_' || parent.oid || '_copy ATTACH PARTITION '
         || copy || ' ' || pg_get_expr(c.relpartbound, c.oid)) AS creation,
-- Which rows a default partition takes depends on the others.
LATERAL (SELECT array_agg(i.inhrelid ORDER BY i.inhrelid)
         FROM pg_partition_ancestors(c.oid) AS up JOIN pg_partitioned_table ON partdefid = up
         JOIN pg_inherits i ON i.inhparent = partrelid) AS others (siblings),
-- The log holds rows as text, whose meaning depends on the types within types.
LATERAL (
  WITH RECURSIVE used (type) AS (
    SELECT unnest(types)
    UNION
    SELECT within FROM used JOIN pg_type t ON t.oid = type, LATERAL (
      VALUES (t.typbasetype), (t.typelem)
      UNION ALL SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0
      UNION ALL SELECT rngsubtype FROM pg_range WHERE type IN (rngtypid, rngmultitypid)) AS part (within)
    WHERE within >= 16384
  )
  SELECT string_agg(concat(ARRAY(SELECT oid || enumlabel FROM pg_enum WHERE enumtypid = type ORDER BY oid),
                           ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = typrelid ORDER BY attnum)), '' ORDER BY type),
         min((SELECT min(pg_describe_object(tableoid, oid, 0) || ' of domain ' || type::regtype)
              FROM pg_constraint WHERE contypid = type AND NOT convalidated))
  FROM used JOIN pg_type ON oid = type
) AS nested (shapes, unchecked)
ORDER BY (SELECT greatest(count(*), 1) FROM pg_partition_ancestors(c.oid)), c.oid
