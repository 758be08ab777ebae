-- Why the caller cannot drop the objects ($1, $2), or could not create them again as they are.
WITH object AS (
  SELECT class, id, pg_describe_object(class, id, 0) AS name
  FROM unnest($1::oid[], $2::oid[]) AS given (class, id)
),
may_become (privilege) AS (
  SELECT CASE WHEN current_setting('server_version_num')::int < 160000 THEN 'MEMBER' ELSE 'SET' END
),
-- What must be owned: each object, or the table or publication that it is attached to. `creates`
-- says whether the object takes a name in `schema`.
owned AS (
  SELECT object.name AS object, thing.*,
         creates AND class <> 'pg_constraint'::regclass AND id NOT IN (SELECT indexrelid FROM pg_index) AS changes_hands
  FROM object, LATERAL (
    SELECT name, relowner, relnamespace, true, relacl
    FROM pg_class WHERE class = tableoid AND oid = id
    UNION ALL
    SELECT name, proowner, pronamespace, true, proacl FROM pg_proc WHERE class = tableoid AND oid = id
    UNION ALL
    SELECT name, stxowner, stxnamespace, true, NULL
    FROM pg_statistic_ext WHERE class = tableoid AND oid = id
    UNION ALL
    SELECT pg_describe_object(p.tableoid, p.oid, 0), pubowner, NULL, false, NULL
    FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid
    WHERE class = r.tableoid AND r.oid = id
    UNION ALL
    SELECT name, relowner, relnamespace, true, NULL
    FROM pg_constraint k JOIN pg_class c ON c.oid = conindid
    WHERE class = k.tableoid AND k.oid = id AND contype <> 'f'
    UNION ALL
    SELECT pg_describe_object(c.tableoid, c.oid, 0), relowner, relnamespace, false, NULL
    FROM pg_depend d JOIN pg_class c ON c.oid = d.refobjid
    WHERE d.classid = class AND d.objid = id AND d.refclassid = 'pg_class'::regclass AND d.deptype = 'a'
    UNION ALL
    SELECT name, relowner, relnamespace, false, attacl
    FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
    WHERE class = c.tableoid AND c.oid = id AND attacl IS NOT NULL
    OFFSET 0
  ) AS thing (name, owner, schema, creates, acl)
)
SELECT 'NotOwner', name, owner::regrole::text FROM owned WHERE NOT pg_has_role(owner, 'USAGE')
UNION ALL
-- From PostgreSQL 16, a member of a role need not be able to become it.
SELECT 'MayNotSetRole', name, owner::regrole::text
FROM owned, may_become WHERE changes_hands AND pg_has_role(owner, 'USAGE') AND NOT pg_has_role(owner, privilege)
UNION ALL
SELECT 'OthersTemporary', name, NULL FROM owned WHERE pg_is_other_temp_schema(schema)
UNION ALL
-- The caller creates the object, and only a superuser can give it to an owner who could not have.
SELECT 'MissingPrivilege', object, format('GRANT CREATE ON SCHEMA %s TO %I', schema::regnamespace, role)
FROM owned, LATERAL (VALUES (current_user), (pg_get_userbyid(owner))) AS creator (role)
WHERE creates AND NOT has_schema_privilege(role, schema, 'CREATE')
  AND NOT (SELECT rolsuper FROM pg_roles WHERE rolname = current_user)
UNION ALL
SELECT 'MissingPrivilege', name, format('GRANT CREATE ON TABLESPACE %I TO %I', spcname, current_user)
FROM object
LEFT JOIN pg_constraint k ON class = k.tableoid AND k.oid = id AND contype <> 'f'
JOIN pg_class c ON c.oid = CASE class WHEN 'pg_class'::regclass THEN id ELSE conindid END
JOIN pg_tablespace s ON s.oid = reltablespace
WHERE NOT has_tablespace_privilege(reltablespace, 'CREATE')
UNION ALL
SELECT 'OtherGrantor', object, grantor::regrole::text
FROM owned, may_become, aclexplode(acl) WHERE grantor <> owner AND NOT pg_has_role(grantor, privilege)
UNION ALL
SELECT 'ExtensionMember', name, (SELECT quote_ident(extname) FROM pg_extension WHERE oid = d.refobjid)
FROM object JOIN pg_depend d ON d.classid = class AND d.objid = id AND d.deptype = 'e'
UNION ALL
SELECT 'MissingPrivilege', name, format('GRANT REFERENCES ON %s TO %I', confrelid::regclass, current_user)
FROM object JOIN pg_constraint k ON class = k.tableoid AND k.oid = id, unnest(confkey) AS number
WHERE conparentid = 0 AND NOT has_column_privilege(confrelid, number, 'REFERENCES')
UNION ALL
SELECT 'MissingPrivilege', name, format('GRANT EXECUTE ON FUNCTION %s TO %I', tgfoid::regprocedure, current_user)
FROM object JOIN pg_trigger t ON class = t.tableoid AND t.oid = id
WHERE NOT has_function_privilege(tgfoid, 'EXECUTE')
UNION ALL
SELECT 'DisabledForeignKey', name, tgrelid::regclass::text
FROM object JOIN pg_trigger ON class = 'pg_constraint'::regclass AND tgconstraint = id
WHERE tgenabled <> 'O'
