-- The edition of snowid in this database, as `Edition` holds it. The extension comes first.
SELECT pronamespace, pronamespace::regnamespace, e.oid IS NOT NULL
FROM pg_proc p
LEFT JOIN pg_extension e ON extnamespace = pronamespace AND extname = 'snowid'
WHERE proname = 'snowflake_nextval' AND pronargs = 0 AND prokind = 'f'
  AND (e.oid IS NOT NULL
       OR proowner = (SELECT nspowner FROM pg_namespace WHERE nspname = 'snowid_plain' AND oid <> pronamespace)
          AND CASE prokind WHEN 'f' THEN pg_get_functiondef(p.oid) ~ '\msnowid_plain\.' END)
ORDER BY e.oid, p.oid LIMIT 1
