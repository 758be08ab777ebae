-- Each column of a foreign key that has an integer type, and the column that it refers to.
SELECT DISTINCT conrelid, own, confrelid, other
FROM pg_constraint, unnest(conkey, confkey) AS pair (own, other), pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
WHERE contype = 'f' AND conparentid = 0 AND attrelid = conrelid AND attnum = own
  AND typoutput IN ('int2out'::regproc, 'int4out'::regproc, 'int8out'::regproc)
ORDER BY 1, 2, 3, 4
