-- The statements that give the relations and functions among ($1, $2) back their privileges, in the
-- columns of definitions.sql. A new object starts with the caller's default privileges, so all is
-- revoked first. Grants keep their order, in which a grantor has the right before using it.
WITH object AS (
  SELECT class, id, thing.*, defaults.grantees
  FROM unnest($1::oid[], $2::oid[]) AS given (class, id), LATERAL (
    SELECT CASE relkind WHEN 'S' THEN 'SEQUENCE ' ELSE 'TABLE ' END || oid::regclass,
           CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner, relnamespace, relacl
    FROM pg_class WHERE class = tableoid AND oid = id AND relkind IN ('v', 'm', 'r', 'p', 'S')
    UNION ALL
    SELECT 'ROUTINE ' || oid::regprocedure, 'f', proowner, pronamespace, proacl
    FROM pg_proc WHERE class = tableoid AND oid = id
    OFFSET 0
  ) AS thing (target, kind, owner, schema, acl), LATERAL (
    SELECT array_agg(coalesce(grantee, 0))
    FROM pg_default_acl LEFT JOIN LATERAL aclexplode(nullif(defaclacl, '{}')) ON true
    WHERE (pg_get_userbyid(defaclrole) = current_user OR kind = 's' AND defaclrole = owner) AND defaclobjtype = translate(kind, 's', 'S')::"char"
      AND defaclnamespace IN (0, schema)
  ) AS defaults (grantees)
),
reset AS (SELECT * FROM object WHERE acl IS NOT NULL OR grantees IS NOT NULL),
list (class, id, target, owner, number, columns, acl) AS (
  SELECT class, id, target, owner, 0, '', coalesce(acl, acldefault(kind, owner)) FROM reset
  UNION ALL
  SELECT class, id, target, owner, attnum, format(' (%I)', attname), attacl
  FROM object JOIN pg_attribute ON kind = 'r' AND attrelid = id AND attacl IS NOT NULL AND NOT attisdropped
),
step (class, id, number, rank, statement) AS (
  SELECT class, id, 0, 0::bigint,
         format('REVOKE ALL ON %s FROM %s', target,
                (SELECT string_agg(DISTINCT CASE role WHEN 0 THEN 'PUBLIC' ELSE role::regrole::text END, ', ')
                 FROM unnest(ARRAY[0::oid, owner] || grantees) AS role))
  FROM reset
  UNION ALL
  -- GRANTED BY accepts only the current role.
  SELECT class, id, number, rank,
         CASE grantor WHEN owner THEN command
              ELSE format('SET LOCAL ROLE %s; %s; SET LOCAL role = %L', grantor::regrole, command, current_setting('role'))
         END
  FROM list, unnest(acl) WITH ORDINALITY AS entry (item, rank), LATERAL (
    SELECT grantor,
           format('GRANT %s ON %s TO %s%s', string_agg(privilege_type || columns, ', '), target,
                  CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
                  CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
    FROM aclexplode(ARRAY[item])
    GROUP BY grantor, grantee, is_grantable
  ) AS granted (grantor, command)
)
SELECT class || ' ' || id, 'restore', statement FROM step ORDER BY number, rank, statement
