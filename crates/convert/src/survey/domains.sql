-- For each domain in $1: its name, its bigint twin's, whether something different has that name,
-- the statements that create the twin unless an earlier conversion did, and those that add its
-- NOT VALID checks. A twin has the checks of every domain under the original, less the casts that
-- the parser put in them.
WITH RECURSIVE layer (domain, type) AS (
  SELECT oid, oid FROM pg_type WHERE oid = ANY ($1::oid[])
  UNION
  SELECT domain, typbasetype FROM layer JOIN pg_type ON oid = type WHERE typtype = 'd'
),
-- Two layers can each have a check of one name.
inherited AS (
  SELECT domain, convalidated,
         concat(nullif(rank() OVER (PARTITION BY domain, conname ORDER BY k.oid), 1) || '_', conname)::name AS name,
         regexp_replace(pg_get_expr(conbin, 0), '\(VALUE\)::(integer|smallint)', 'VALUE', 'g') AS expression
  FROM layer JOIN pg_constraint k ON contypid = type AND contype = 'c'
)
SELECT t.oid, t.oid::regtype, twin.name,
       existing.oid IS NOT NULL
         AND (existing.typbasetype <> 'bigint'::regtype
              OR existing.typnotnull <> wanted.not_null
              OR checks.names IS DISTINCT FROM (SELECT array_agg(conname ORDER BY conname)
                                                FROM pg_constraint
                                                WHERE contypid = existing.oid AND contype = 'c')),
       CASE WHEN existing.oid IS NULL THEN
         concat(format('CREATE DOMAIN %s AS bigint', twin.name),
                ' DEFAULT ' || pg_get_expr(t.typdefaultbin, 0),
                CASE WHEN wanted.not_null THEN ' NOT NULL' END,
                checks.clauses,
                CASE WHEN t.typowner <> (SELECT oid FROM pg_roles WHERE rolname = current_user)
                      AND pg_has_role(t.typowner, 'USAGE')
                      AND pg_has_role(t.typowner, CASE WHEN current_setting('server_version_num')::int < 160000
                                                       THEN 'MEMBER' ELSE 'SET' END)
                     THEN format('; ALTER DOMAIN %s OWNER TO %s', twin.name, t.typowner::regrole) END)
       END,
       checks.unchecked
FROM pg_type t
LEFT JOIN pg_type existing
       ON existing.typnamespace = t.typnamespace AND existing.typname = ('bigint_' || t.typname)::name,
LATERAL (SELECT format('%s.%I', t.typnamespace::regnamespace, ('bigint_' || t.typname)::name)) AS twin (name),
LATERAL (SELECT bool_or(typnotnull) FROM layer JOIN pg_type ON oid = type
         WHERE domain = t.oid) AS wanted (not_null),
LATERAL (SELECT array_agg(i.name ORDER BY i.name),
                string_agg(clause, '' ORDER BY i.name) FILTER (WHERE convalidated),
                string_agg(format('ALTER DOMAIN %s ADD%s NOT VALID', twin.name, clause), '; ' ORDER BY i.name)
                  FILTER (WHERE NOT convalidated)
         FROM inherited i, format(' CONSTRAINT %I CHECK (%s)', i.name, expression) AS clause
         WHERE domain = t.oid) AS checks (names, clauses, unchecked)
WHERE t.oid = ANY ($1::oid[])
ORDER BY t.oid
