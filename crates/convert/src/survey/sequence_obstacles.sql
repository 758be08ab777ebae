-- Why the caller cannot change the sequences $1, or rename those in $2.
SELECT 'NotOwner', pg_describe_object(tableoid, oid, 0), relowner::regrole::text
FROM pg_class WHERE oid IN (SELECT unnest($1::oid[])) AND NOT pg_has_role(relowner, 'USAGE')
UNION ALL
SELECT 'MissingPrivilege', pg_describe_object(tableoid, oid, 0),
       format('GRANT CREATE ON SCHEMA %s TO %I', relnamespace::regnamespace, current_user)
FROM pg_class WHERE oid IN (SELECT unnest($2::oid[])) AND NOT has_schema_privilege(relnamespace, 'CREATE')
