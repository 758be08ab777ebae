# snowid's metrics, for postgres_exporter --extend.query-path. snowid.collector.yaml has the same
# for sql_exporter. Connect to a database that has snowid, as a member of pg_monitor. If snowid is
# not on that role's search_path, put its schema before snowflake_status.
snowid:
  master: true
  query: |
    SELECT (can_issue OR pg_is_in_recovery())::int AS healthy,
           (lease_problem IS NOT NULL)::int AS lease_trouble,
           (shares_number IS TRUE)::int AS standby_shares_number,
           (pg_is_in_recovery() AND node_source IS NULL)::int AS standby_lacks_number,
           lease_seconds_left, seconds_since_renewal, lead_seconds, leap_seconds,
           waits AS waits_total, clock_events AS clock_events_total,
           horizon_writes AS horizon_writes_total, horizon_write_seconds AS horizon_write_seconds_total,
           extract(epoch FROM runs_out - now())::float8 AS layout_seconds_left
    FROM snowflake_status
  metrics:
    - healthy:
        usage: GAUGE
        description: 1 on a standby, or if a call for an ID would succeed
    - lease_trouble:
        usage: GAUGE
        description: 1 if the last request to the registry failed
    - standby_shares_number:
        usage: GAUGE
        description: 1 on a standby that has its primary's fixed number
    - standby_lacks_number:
        usage: GAUGE
        description: 1 on a standby that has neither a node number nor a registry
    - lease_seconds_left:
        usage: GAUGE
        description: How long issuing can go on without a renewal; NaN with no lease
    - seconds_since_renewal:
        usage: GAUGE
        description: The time since the lease was granted or renewed; NaN with no lease
    - lead_seconds:
        usage: GAUGE
        description: How far new IDs are dated ahead of the clock
    - leap_seconds:
        usage: GAUGE
        description: The size of a jump ahead of the clock that IDs do not follow yet
    - waits_total:
        usage: COUNTER
        description: Calls that slept
    - clock_events_total:
        usage: COUNTER
        description: Steps back, leaps, and leaps followed
    - horizon_writes_total:
        usage: COUNTER
        description: Syncs of the file snowid_horizon
    - horizon_write_seconds_total:
        usage: COUNTER
        description: The time that they took
    - layout_seconds_left:
        usage: GAUGE
        description: The time until the layout runs out

snowid_node:
  master: true
  query: |
    SELECT node::text AS number,
           coalesce(lower(trim(current_setting('snowid.namespace', true))), 'default') AS lease_namespace,
           can_issue::int AS issuing
    FROM snowflake_status WHERE node IS NOT NULL
  metrics:
    - number:
        usage: LABEL
        description: The node number
    - lease_namespace:
        usage: LABEL
        description: snowid.namespace, which the plain edition has only if it is set for the database
    - issuing:
        usage: GAUGE
        description: 1 on a primary that can issue under this number
