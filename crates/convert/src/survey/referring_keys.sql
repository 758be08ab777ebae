-- Those of the keys ($1, $2), each beside one of its holders ($3, $4), that have a foreign key to
-- anything but a holder, which would refuse the new IDs: the key's table and number, and what it refers to.
WITH holding AS (SELECT * FROM unnest($1::oid[], $2::int2[], $3::oid[], $4::int2[]) AS given (key, place, relation, number))
SELECT key, place, pg_describe_object('pg_class'::regclass, k.confrelid, pair.other)
FROM holding JOIN pg_constraint k ON k.conrelid = key, unnest(k.conkey, k.confkey) AS pair (own, other)
WHERE (key, place) = (relation, number) AND k.contype = 'f' AND k.conparentid = 0 AND pair.own = place
  AND (key, place, k.confrelid, pair.other) NOT IN (TABLE holding)
ORDER BY 1, 2, 3
