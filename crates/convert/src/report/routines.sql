-- The users' routines, and the extensions' that triggers call, as `Routine` holds them. A body is parsed
-- as its owner. If that is a superuser, whose code anyone trusts, the caller will do. snowid's own are
-- left out: the plain edition has them in the schema $1, and in snowid_plain, and an online conversion
-- has some beside its tables.
SELECT p.oid, pg_describe_object(p.tableoid, p.oid, 0), proname, lanname,
       CASE WHEN lanname IN ('c', 'internal') THEN '' ELSE coalesce(pg_get_function_sqlbody(p.oid), prosrc) END,
       prosqlbody, prorettype,
       (SELECT substr(setting, 13) FROM unnest(proconfig) AS setting WHERE setting ^@ 'search_path='),
       pronamespace::regnamespace,
       CASE WHEN pg_has_role(proowner, 'USAGE') THEN proowner
            WHEN owner.rolsuper THEN (SELECT oid FROM pg_roles WHERE rolname = current_user) END,
       CASE WHEN NOT pg_has_role(proowner, 'USAGE') OR NOT has_schema_privilege(pronamespace, 'USAGE') THEN NULL
            WHEN prokind = 'p' THEN format('ALTER PROCEDURE %s SECURITY %s', p.oid::regprocedure,
                                           CASE WHEN prosecdef THEN 'DEFINER' ELSE 'INVOKER' END)
            ELSE format('ALTER FUNCTION %s COST %s', p.oid::regprocedure, procost) END
FROM pg_proc p
JOIN pg_language l ON l.oid = prolang
JOIN pg_roles owner ON owner.oid = proowner
JOIN pg_namespace n ON n.oid = pronamespace
WHERE p.oid >= 16384 AND prokind IN ('f', 'p') AND NOT pg_is_other_temp_schema(pronamespace)
  AND nspname NOT LIKE 'snowid\_%' AND NOT (pronamespace = $1::oid AND proname LIKE 'snowflake\_%')
  AND proname !~ '^snowid_\d+_(copy|log|state|apply)$'
  AND (p.oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_proc'::regclass AND deptype = 'e')
       OR p.oid IN (SELECT tgfoid FROM pg_trigger))
ORDER BY p.oid
