-- The statements that drop the objects ($1, $2) and create them again: the object, the step's kind,
-- and the statement. Either statement is NULL for a
-- partition's copy of an object that goes or comes with its parent's.
SELECT class || ' ' || id, step.*
FROM unnest($1::oid[], $2::oid[]) AS given (class, id), pg_identify_object(class, id, 0) AS object,
LATERAL (
  SELECT format('DROP %s %s', upper(object.type), object.identity),
         concat('CREATE ', upper(object.type), ' ', object.identity,
                (SELECT ' USING ' || quote_ident(amname) FROM pg_am WHERE oid = c.relam),
                (SELECT ' WITH (' || string_agg(format('%s%I = %L', prefix, option_name, option_value), ', ') || ')'
                 FROM (VALUES ('', c.reloptions),
                              ('toast.', (SELECT reloptions FROM pg_class WHERE oid = c.reltoastrelid)))
                        AS own (prefix, options),
                      pg_options_to_table(options)),
                (SELECT ' TABLESPACE ' || quote_ident(spcname) FROM pg_tablespace WHERE oid = c.reltablespace),
                ' AS', rtrim(pg_get_viewdef(id), ';'),
                CASE c.relkind WHEN 'm' THEN ' WITH NO DATA' END),
         NULL
  FROM pg_class c WHERE class = c.tableoid AND c.oid = id AND c.relkind IN ('v', 'm')

  -- The server's text of an index lacks its tablespace, which goes before the clauses in `tail`.
  UNION ALL
  SELECT CASE WHEN NOT c.relispartition THEN 'DROP INDEX ' || object.identity END,
         concat(left(whole, length(whole) - length(tail)),
                (SELECT ' TABLESPACE ' || quote_ident(spcname) FROM pg_tablespace WHERE oid = c.reltablespace),
                tail),
         CASE WHEN c.relispartition AND c.relkind = 'i' THEN 'build' END
  FROM pg_class c JOIN pg_index i ON i.indexrelid = c.oid,
       pg_get_indexdef(c.oid) AS whole, concat(' WHERE ' || pg_get_expr(indpred, indrelid)) AS tail
  WHERE class = c.tableoid AND c.oid = id

  -- That of a primary key or unique constraint also lacks its options.
  UNION ALL
  SELECT CASE WHEN NOT c.relispartition
              THEN format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) END,
         concat(format('ALTER TABLE ONLY %s ADD CONSTRAINT %I ', conrelid::regclass, conname),
                left(whole, length(whole) - length(tail)),
                (SELECT ' WITH (' || string_agg(format('%I = %L', option_name, option_value), ', ') || ')'
                 FROM pg_options_to_table(c.reloptions) WHERE contype <> 'x'),
                (SELECT ' USING INDEX TABLESPACE ' || quote_ident(spcname)
                 FROM pg_tablespace WHERE oid = c.reltablespace),
                tail),
         CASE c.relkind WHEN 'i' THEN 'build' END
  FROM pg_constraint k JOIN pg_class c ON c.oid = conindid JOIN pg_index i ON i.indexrelid = c.oid,
       pg_get_constraintdef(k.oid) AS whole,
       concat(' WHERE (' || pg_get_expr(indpred, indrelid) || ')',
              CASE WHEN condeferrable THEN ' DEFERRABLE' END,
              CASE WHEN condeferred THEN ' INITIALLY DEFERRED' END) AS tail
  WHERE class = k.tableoid AND k.oid = id AND contype <> 'f'

  UNION ALL
  SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
         format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(id)),
         CASE WHEN convalidated THEN 'validate' END
  FROM pg_constraint WHERE class = tableoid AND oid = id
    AND (contype = 'f' AND conparentid = 0 OR contype = 'c' AND coninhcount = 0)

  -- A partition's copy of a foreign key comes back with the name at the root, if that is free there.
  UNION ALL
  SELECT NULL, format('ALTER TABLE %s RENAME CONSTRAINT %I TO %I', k.conrelid::regclass, root.conname, k.conname), NULL
  FROM pg_constraint k, LATERAL (
    WITH RECURSIVE up AS (
      SELECT k.conname, k.conparentid
      UNION ALL
      SELECT parent.conname, parent.conparentid FROM up JOIN pg_constraint parent ON parent.oid = up.conparentid
    )
    SELECT conname FROM up WHERE conparentid = 0
  ) AS root
  WHERE class = k.tableoid AND k.oid = id AND k.contype = 'f'
    AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = k.conrelid AND conname = root.conname)

  -- A body in a string may name what is created later, or rely on a search path.
  UNION ALL
  SELECT format('DROP %s %s', upper(object.type), object.identity),
         concat(CASE WHEN prosqlbody IS NULL THEN 'SET LOCAL check_function_bodies = off; ' END,
                rtrim(pg_get_functiondef(id), E'\n')),
         NULL
  FROM pg_proc WHERE class = tableoid AND oid = id

  UNION ALL
  SELECT 'DROP RULE ' || object.identity, rtrim(pg_get_ruledef(id), ';'), NULL
  FROM pg_rewrite WHERE class = tableoid AND oid = id

  UNION ALL
  SELECT 'DROP TRIGGER ' || object.identity, pg_get_triggerdef(id), NULL
  FROM pg_trigger WHERE class = tableoid AND oid = id AND tgparentid = 0

  UNION ALL
  SELECT 'DROP POLICY ' || object.identity,
         concat('CREATE POLICY ', object.identity,
                CASE WHEN NOT polpermissive THEN ' AS RESTRICTIVE' END,
                ' FOR ', CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE'
                                     WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
                ' TO ', (SELECT string_agg(CASE role WHEN 0 THEN 'PUBLIC' ELSE role::regrole::text END, ', ')
                         FROM unnest(polroles) AS role),
                ' USING (' || pg_get_expr(polqual, polrelid) || ')',
                ' WITH CHECK (' || pg_get_expr(polwithcheck, polrelid) || ')'),
         NULL
  FROM pg_policy WHERE class = tableoid AND oid = id

  UNION ALL
  SELECT 'DROP STATISTICS ' || object.identity, pg_get_statisticsobjdef(id), NULL
  FROM pg_statistic_ext WHERE class = tableoid AND oid = id

  UNION ALL
  SELECT target || ' DROP DEFAULT', target || ' SET DEFAULT ' || pg_get_expr(adbin, adrelid), NULL
  FROM pg_attrdef f JOIN pg_attribute a ON a.attrelid = adrelid AND a.attnum = adnum,
       format('ALTER TABLE ONLY %s ALTER COLUMN %I', adrelid::regclass, attname) AS target
  WHERE class = f.tableoid AND f.oid = id

  -- On PostgreSQL 14, which lacks the two columns, their names fall through to `absent`.
  UNION ALL
  SELECT published.*
  FROM (SELECT NULL::pg_node_tree, NULL::int2vector) AS absent (prqual, prattrs), LATERAL (
    SELECT format('ALTER PUBLICATION %I DROP TABLE ONLY %s', pubname, prrelid::regclass),
           concat(format('ALTER PUBLICATION %I ADD TABLE ONLY %s', pubname, prrelid::regclass),
                  (SELECT ' (' || string_agg(quote_ident(attname), ', ' ORDER BY attnum) || ')'
                   FROM pg_attribute WHERE attrelid = prrelid AND attnum = ANY (prattrs)),
                  ' WHERE (' || pg_get_expr(prqual, prrelid) || ')'),
           NULL
    FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid
    WHERE class = r.tableoid AND r.oid = id
  ) AS published
  OFFSET 0
) AS definition (dropping, creating, kind),
LATERAL (VALUES ('drop', dropping), (coalesce(kind, 'create'), creating)) AS step (kind, statement)
WHERE step.statement IS NOT NULL
