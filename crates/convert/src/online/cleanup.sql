-- One of those who keep the rows that the transaction $1 replaced from being pruned, if there is a standby.
-- An older transaction of any database does, through the snapshots that others take meanwhile.
SELECT holder
FROM (SELECT coalesce((SELECT 'the transaction of process ' || min(pid) FROM pg_stat_activity WHERE backend_xid = xid(oldest)),
                      'prepared transaction ' || oldest), xid(oldest)
      FROM pg_snapshot_xmin(pg_current_snapshot()) AS oldest
      UNION ALL
      SELECT 'process ' || pid, backend_xmin FROM pg_stat_activity
      WHERE (datname = current_database() OR pid IN (SELECT pid FROM pg_stat_replication))
        AND pid <> pg_backend_pid() AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
      UNION ALL
      SELECT 'replication slot ' || slot_name, xmin FROM pg_replication_slots) AS horizon (holder, oldest)
WHERE age(oldest) >= age(xid($1::xid8))
  AND pg_snapshot_xmax(pg_current_snapshot())::text::numeric - $1::numeric < 2 ^ 31
  AND EXISTS (SELECT FROM pg_stat_replication JOIN pg_stat_activity USING (pid) WHERE datname IS NULL
              UNION ALL SELECT FROM pg_replication_slots WHERE slot_type = 'physical')
LIMIT 1
