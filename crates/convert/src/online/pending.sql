-- The caller's constraints whose comments start with $1 or $2, as `Pending` holds them. One that old rows
-- break, such as a check on the current time, stays NOT VALID, and still holds for new rows.
SELECT relowner, pg_describe_object(classoid, objoid, 0),
       format('DO %L', concat(
         format('BEGIN BEGIN ALTER TABLE %s VALIDATE CONSTRAINT %I; ', conrelid::regclass, conname),
         format('EXCEPTION WHEN check_violation OR foreign_key_violation THEN RAISE WARNING USING MESSAGE = %L, DETAIL = SQLERRM, HINT = %L; END; ',
                pg_describe_object(classoid, objoid, 0) || ' is left NOT VALID, because old rows break it',
                'Correct those rows, then run ALTER TABLE ... VALIDATE CONSTRAINT.'),
         CASE WHEN description ^@ $1
              THEN format('COMMENT ON CONSTRAINT %I ON %s IS %L; ', conname, conrelid::regclass, substr(description, length($1) + 1)) END,
         'END'))
FROM pg_constraint k
JOIN pg_description ON classoid = k.tableoid AND objoid = k.oid
JOIN pg_class c ON c.oid = conrelid
WHERE (description ^@ $1 OR description ^@ $2) AND pg_has_role(relowner, 'USAGE')
ORDER BY k.oid
