-- The sequences that belong to columns of the tables $1, but for those in $2: the OID, the description,
-- whether it is an identity's, and the statements that hand it to the copy. The columns ($3, $4) are widened.
-- An identity's cannot change hands, so a new one takes its name and its position.
SELECT c.oid, pg_describe_object(c.tableoid, c.oid, 0), deptype = 'i',
       CASE deptype WHEN 'a' THEN format('ALTER SEQUENCE %s OWNED BY %s.%I', c.oid::regclass, copy, attname)
       ELSE concat(format('ALTER SEQUENCE %s RENAME TO %s; ', c.oid::regclass, former),
                   format('ALTER TABLE %s ALTER COLUMN %I ADD GENERATED %s AS IDENTITY ', copy, attname,
                          CASE attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END),
                   format('(SEQUENCE NAME %s START %s INCREMENT %s CACHE %s', c.oid::regclass, seqstart, seqincrement, seqcache),
                   -- A limit that was the type's own becomes that of the new type.
                   ' MINVALUE ' || CASE WHEN seqmin <> -most - 1 OR NOT is_widened THEN seqmin ELSE -9223372036854775807 - 1 END,
                   ' MAXVALUE ' || CASE WHEN seqmax <> most OR NOT is_widened THEN seqmax ELSE 9223372036854775807 END,
                   CASE WHEN seqcycle THEN ' CYCLE' END,
                   format('); SELECT pg_catalog.setval(%L, last_value, is_called) FROM %s.%s', c.oid::regclass, c.relnamespace::regnamespace, former))
       END
FROM unnest($1::oid[]) AS id
JOIN pg_depend ON refclassid = 'pg_class'::regclass AND refobjid = id AND classid = 'pg_class'::regclass AND deptype IN ('a', 'i')
JOIN pg_sequence ON seqrelid = objid JOIN pg_class c ON c.oid = seqrelid
JOIN pg_attribute ON attrelid = id AND attnum = refobjsubid,
format('%s.snowid_%s_copy', c.relnamespace::regnamespace, id) AS copy, format('snowid_%s_former', c.oid) AS former,
LATERAL (SELECT (2::numeric ^ (8 * attlen - 1) - 1)::bigint,
                (id, attnum) IN (SELECT * FROM unnest($3::oid[], $4::int2[]))) AS wide (most, is_widened)
WHERE NOT (deptype = 'i' AND c.oid = ANY ($2::oid[]))
ORDER BY c.oid
