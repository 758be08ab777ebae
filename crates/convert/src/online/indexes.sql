-- The indexes of the tables $1, as `Index` holds them. The copy's index has a name that changes with its
-- definition. A primary key or unique constraint is a plain index there, so that it is never deferred.
SELECT indrelid, coalesce(k.tableoid || ' ' || k.oid, c.tableoid || ' ' || c.oid),
       pg_describe_object(c.tableoid, c.oid, 0), name,
       CASE WHEN indisexclusion THEN format('ALTER TABLE %s ADD CONSTRAINT %s %s', copy, name, definition)
            ELSE format('CREATE %sINDEX %s ON %s %s', CASE WHEN indisunique THEN 'UNIQUE ' END, name, copy, definition) END,
       concat(format('ALTER INDEX %s.%s RENAME TO %I', c.relnamespace::regnamespace, name, c.relname),
              CASE WHEN k.oid IS NOT NULL AND NOT indisexclusion THEN
                concat(format('; ALTER TABLE ONLY %s ADD CONSTRAINT %I ', indrelid::regclass, conname),
                       CASE contype WHEN 'p' THEN 'PRIMARY KEY' ELSE 'UNIQUE' END, format(' USING INDEX %I', c.relname),
                       CASE WHEN condeferrable THEN ' DEFERRABLE' END, CASE WHEN condeferred THEN ' INITIALLY DEFERRED' END) END)
FROM unnest($1::oid[]) AS id JOIN pg_index ON indrelid = id JOIN pg_class c ON c.oid = indexrelid
LEFT JOIN pg_constraint k ON conrelid = indrelid AND conindid = c.oid AND contype IN ('p', 'u', 'x'),
format('%s.snowid_%s_copy', c.relnamespace::regnamespace, indrelid) AS copy,
LATERAL (SELECT ' TABLESPACE ' || (SELECT quote_ident(spcname) FROM pg_tablespace WHERE oid = c.reltablespace),
                pg_get_expr(indpred, indrelid)) AS own (tablespace, predicate),
LATERAL (
  SELECT pg_get_constraintdef(k.oid), ' USING INDEX' || tablespace, concat(' WHERE (' || predicate || ')') WHERE indisexclusion
  UNION ALL
  SELECT substr(pg_get_indexdef(c.oid),
                length(format('CREATE %sINDEX %I ON %s ', CASE WHEN indisunique THEN 'UNIQUE ' END, c.relname, indrelid::regclass)) + 1),
         tablespace, concat(' WHERE ' || predicate) WHERE NOT indisexclusion
) AS stated (whole, place, tail),
concat(left(whole, length(whole) - length(tail)), place, tail) AS definition,
format('snowid_%s_%s', c.oid, left(md5(definition), 8)) AS name
ORDER BY c.oid
