-- The members of the extension, with all that a user could notice about each, and no OID.
CREATE TEMP VIEW members AS
SELECT m.classid, m.objid,
       pg_describe_object(m.classid, m.objid, 0) AS name,
       (SELECT description FROM pg_description
        WHERE (classoid, objoid, objsubid) = (m.classid, m.objid, 0)) AS comment,
       concat_ws(E'\n',
           pg_get_functiondef(p.oid),
           ARRAY(SELECT unnest(coalesce(p.proacl, n.nspacl, c.relacl))::text ORDER BY 1),
           ARRAY(SELECT unnest(initprivs)::text FROM pg_init_privs WHERE (classoid, objoid, objsubid) = (m.classid, m.objid, 0) ORDER BY 1),
           (c.relkind, c.relpersistence, c.relreplident, c.relrowsecurity, c.reloptions),
           pg_get_viewdef(c.oid),
           (SELECT (seqtypid::regtype, seqstart, seqincrement, seqmin, seqmax, seqcache, seqcycle)
            FROM pg_sequence WHERE seqrelid = c.oid),
           ARRAY(SELECT (attname, format_type(atttypid, atttypmod), attcollation::regcollation, attnotnull,
                         attidentity, attgenerated, pg_get_expr(adbin, adrelid), attacl,
                         col_description(attrelid, attnum))
                 FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
                 WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
           ARRAY(SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = c.oid
                 UNION SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = c.oid
                 UNION SELECT concat(pg_get_triggerdef(oid), tgenabled) FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal
                 ORDER BY 1),
           'dumped ' || e.extcondition[array_position(e.extconfig, c.oid)]) AS definition
FROM pg_extension e
JOIN pg_depend m ON (m.refclassid, m.refobjid, m.deptype) = (e.tableoid, e.oid, 'e')
LEFT JOIN pg_proc p ON (p.tableoid, p.oid) = (m.classid, m.objid)
LEFT JOIN pg_class c ON (c.tableoid, c.oid) = (m.classid, m.objid)
LEFT JOIN pg_namespace n ON (n.tableoid, n.oid) = (m.classid, m.objid)
WHERE e.extname = 'snowid'
  -- From PostgreSQL 17, a relation's row type and a type's array are listed too.
  AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (m.classid, m.objid, 'i'));
