-- Every dependency of every object that DROP ... CASCADE of the columns ($1, $2) would reach,
-- or of the stored expressions that use the row types $3: those stand in ALTER TABLE's way too.
-- The tables $4 are replaced by copies, so it also takes all that DROP TABLE would reach.
-- `OFFSET 0` keeps each step an index lookup, so the cost follows the result, not the catalog.
WITH RECURSIVE reached (class, id) AS (
  SELECT direct.*
  FROM unnest($1::oid[], $2::int2[]) AS given (relation, number), LATERAL (
    SELECT d.classid, d.objid
    FROM pg_depend d
    WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = relation AND d.refobjsubid = number
      -- The column's own default and sequence stay.
      AND d.classid <> 'pg_attrdef'::regclass
      AND NOT (d.classid = 'pg_class'::regclass AND EXISTS (SELECT FROM pg_sequence WHERE seqrelid = d.objid))
    OFFSET 0
  ) AS direct
  UNION
  SELECT typed.*
  FROM unnest($3::oid[]) AS type, LATERAL (
    SELECT classid, objid
    FROM pg_depend
    WHERE refclassid = 'pg_type'::regclass AND refobjid = type
      AND CASE classid
            WHEN 'pg_class'::regclass THEN (SELECT relkind = 'm' FROM pg_class WHERE oid = objid)
            WHEN 'pg_proc'::regclass
              THEN (SELECT prosqlbody IS NOT NULL OR proargdefaults::text LIKE '% ' || type || ' %'
                    FROM pg_proc WHERE oid = objid)
            ELSE classid = ANY ('{pg_rewrite, pg_policy, pg_trigger, pg_attrdef, pg_statistic_ext}'::regclass[])
          END
    OFFSET 0
  ) AS typed
  UNION
  SELECT d.classid, d.objid
  FROM unnest($4::oid[]) AS copied JOIN pg_class c ON c.oid = copied JOIN pg_type t ON t.oid = c.reltype, LATERAL (
    VALUES (c.tableoid, c.oid), (t.tableoid, t.oid), (t.tableoid, t.typarray)
    UNION ALL
    SELECT classid, objid FROM pg_depend JOIN pg_sequence ON seqrelid = objid
    WHERE refclassid = c.tableoid AND refobjid = c.oid AND classid = c.tableoid AND deptype = 'i'
  ) AS doomed (class, id), LATERAL (
    SELECT * FROM pg_depend WHERE refclassid = doomed.class AND refobjid = doomed.id AND deptype <> 'i' OFFSET 0
  ) AS d
  -- A copy has partitions, sequences and generated columns of its own, and no trigger for a log.
  WHERE CASE d.classid
          WHEN 'pg_class'::regclass THEN (SELECT relkind NOT IN ('r', 'p', 'f', 'S') FROM pg_class WHERE oid = d.objid)
          WHEN 'pg_attrdef'::regclass THEN (SELECT attgenerated = '' OR adrelid <> c.oid
                                            FROM pg_attrdef f JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum
                                            WHERE f.oid = d.objid)
          WHEN 'pg_trigger'::regclass THEN (SELECT tgname !~ '^snowid_\d+_log$' FROM pg_trigger WHERE oid = d.objid)
          ELSE true END
  UNION
  SELECT next.*
  FROM reached, LATERAL (
    SELECT classid, objid FROM pg_depend WHERE refclassid = class AND refobjid = id
    UNION ALL
    SELECT refclassid, refobjid FROM pg_depend WHERE classid = class AND objid = id AND deptype = 'i'
    OFFSET 0
  ) AS next (class, id)
  -- A table that is reached is refused, so what lies behind it does not matter.
  WHERE (SELECT relkind IN ('r', 'p', 'f') FROM pg_class
         WHERE reached.class = 'pg_class'::regclass AND oid = reached.id) IS NOT TRUE
    AND (SELECT relkind = 't' FROM pg_class
         WHERE next.class = 'pg_class'::regclass AND oid = next.id) IS NOT TRUE
)
SELECT class || ' ' || id, refclassid || ' ' || refobjid, deptype = 'i'
FROM reached, LATERAL (
  SELECT refclassid, refobjid, deptype FROM pg_depend WHERE classid = class AND objid = id OFFSET 0
) AS d
