-- The checks that read only one of the holders ($3, $4) of the keys ($1, $2), their own or a domain's:
-- the description, whether the column is a key, the owner of a table that it applies to, and a query
-- for whether it refuses the ID $5. Only the tables whose owner's rights the caller has are looked at.
WITH RECURSIVE holder AS (
  SELECT a.*, relowner, (key, place) = (relation, number) AS is_key
  FROM unnest($1::oid[], $2::int2[], $3::oid[], $4::int2[]) AS given (key, place, relation, number)
  JOIN pg_attribute a ON attrelid = relation AND attnum = number
  JOIN pg_class c ON c.oid = relation
  WHERE pg_has_role(relowner, 'USAGE')
),
layer (type, is_key, relowner) AS (
  SELECT atttypid, is_key, relowner FROM holder
  UNION
  SELECT typbasetype, is_key, relowner FROM layer JOIN pg_type ON oid = type WHERE typtype = 'd'
),
test (id, owner, on_key, expression, variable) AS (
  SELECT k.oid, relowner, is_key AND NOT connoinherit, pg_get_expr(conbin, conrelid), attname
  FROM holder JOIN pg_constraint k ON conrelid = attrelid AND conkey = ARRAY[attnum]
  WHERE contype = 'c' AND conislocal
  UNION ALL
  SELECT k.oid, relowner, is_key,
         regexp_replace(pg_get_expr(conbin, 0), '\(VALUE\)::(integer|smallint)', 'VALUE', 'g'), 'value'
  FROM layer JOIN pg_constraint k ON contypid = type WHERE contype = 'c'
)
SELECT pg_describe_object('pg_constraint'::regclass, id, 0), bool_or(on_key),
       (array_agg(owner ORDER BY (SELECT rolsuper FROM pg_roles WHERE oid = owner), owner))[1],
       format('SELECT (%s) IS FALSE FROM (SELECT %L::bigint) AS new_id (%I)', expression, $5, variable)
FROM test GROUP BY id, expression, variable ORDER BY id
