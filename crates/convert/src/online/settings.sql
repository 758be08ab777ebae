-- For each of the tables $1, the statement that gives its copy the table's options, row security and replica
-- identity, once the copy has its name.
SELECT c.oid, concat_ws(', ',
         'ALTER TABLE ONLY ' || c.oid::regclass || CASE WHEN relrowsecurity THEN ' ENABLE' ELSE ' DISABLE' END || ' ROW LEVEL SECURITY',
         CASE WHEN relforcerowsecurity THEN 'FORCE ROW LEVEL SECURITY' END,
         'REPLICA IDENTITY ' || CASE relreplident WHEN 'f' THEN 'FULL' WHEN 'n' THEN 'NOTHING' END,
         (SELECT 'SET (' || string_agg(format('%s%I = %L', prefix, option_name, option_value), ', ') || ')'
          FROM (VALUES ('', c.reloptions), ('toast.', (SELECT reloptions FROM pg_class WHERE oid = c.reltoastrelid))) AS own (prefix, options),
               pg_options_to_table(options)))
FROM unnest($1::oid[]) AS id JOIN pg_class c ON c.oid = id
