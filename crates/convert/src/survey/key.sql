-- The columns named $2 of the tables $1, as `Key` holds them, less those that cannot be keys. $3 marks
-- those that are only widened, which may be arrays. snowid's functions are in the schema $4.
SELECT a.attrelid,
       a.attnum,
       a.attrelid::regclass,
       quote_ident(a.attname),
       pg_describe_object('pg_class'::regclass, a.attrelid, a.attnum),
       -- A default names no column, and with no table to look at this waits for no lock.
       pg_get_expr(f.adbin, 0),
       a.attidentity <> '',
       (SELECT bool_or(p.proname IN ('snowflake_nextval', 'snowflake_id') AND p.pronamespace = $4::oid)
        FROM pg_depend d
        JOIN pg_proc p ON p.oid = d.refobjid
        WHERE d.classid = 'pg_attrdef'::regclass AND d.objid = f.oid AND d.refclassid = 'pg_proc'::regclass),
       CASE a.attlen WHEN 2 THEN 32767 WHEN 4 THEN 2147483647 ELSE 9223372036854775807 END,
       (WITH RECURSIVE family (member) AS (
          SELECT c.oid
          UNION
          SELECT inhrelid FROM family JOIN pg_inherits ON inhparent = member
        )
        SELECT string_agg(member::text, ' ' ORDER BY member <> c.oid, member) FROM family),
       CASE WHEN pg_has_role(c.relowner, 'USAGE') THEN c.relowner END,
       (SELECT bool_or(indkey[0] = a.attnum AND indisunique AND indisvalid AND indpred IS NULL)
        FROM pg_index WHERE indrelid = c.oid),
       is_further
FROM unnest($1::oid[], $2::name[], $3::boolean[]) WITH ORDINALITY AS given (relation, name, is_further, place)
JOIN pg_class c ON c.oid = relation
JOIN pg_attribute a ON a.attrelid = relation AND a.attname = name
JOIN pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_attrdef f ON f.adrelid = a.attrelid AND f.adnum = a.attnum
WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p') AND a.attnum > 0 AND a.attgenerated = '' AND a.attinhcount = 0
  AND (t.typoutput IN ('int2out'::regproc, 'int4out'::regproc, 'int8out'::regproc)
       OR is_further AND t.oid IN ('int2[]'::regtype, 'int4[]'::regtype, 'int8[]'::regtype))
ORDER BY place
