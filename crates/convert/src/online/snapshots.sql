-- Who, of those in $2 or else of all, may have a snapshot that does not see the transaction $1: a name
-- that lasts as long as their transaction, and their description. Every role can read these columns.
-- A standby reports its oldest snapshot through its sender, or through its slot.
SELECT id, holder
FROM (SELECT concat(pid, '/', virtualxid), CASE WHEN datname IS NULL THEN 'the standby of process ' ELSE 'process ' END || pid, backend_xmin
      FROM pg_stat_activity
      LEFT JOIN (SELECT pid, virtualxid FROM pg_locks WHERE virtualxid = virtualtransaction) AS own USING (pid)
      WHERE (datname = current_database() OR pid IN (SELECT pid FROM pg_stat_replication))
        AND usesysid IS NOT NULL AND pid <> pg_backend_pid() AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
      UNION ALL
      SELECT slot_name, 'the standby of slot ' || slot_name, xmin FROM pg_replication_slots WHERE active) AS snapshot (id, holder, oldest)
WHERE ($2 = '{*}' OR id = ANY ($2::text[]))
  AND age(oldest) >= age(xid($1::xid8))
  AND pg_snapshot_xmax(pg_current_snapshot())::text::numeric - $1::numeric < 2 ^ 31
ORDER BY id
