# snowid's metrics, for the collector_files of sql_exporter. queries.yaml has the same for
# postgres_exporter. Connect to a database that has snowid, as a member of pg_monitor. If snowid is
# not on that role's search_path, put its schema before snowflake_status.
collector_name: snowid

queries:
  - query_name: status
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
  - metric_name: snowid_healthy
    type: gauge
    help: 1 on a standby, or if a call for an ID would succeed
    values: [healthy]
    query_ref: status
  - metric_name: snowid_lease_trouble
    type: gauge
    help: 1 if the last request to the registry failed
    values: [lease_trouble]
    query_ref: status
  - metric_name: snowid_standby_shares_number
    type: gauge
    help: 1 on a standby that has its primary's fixed number
    values: [standby_shares_number]
    query_ref: status
  - metric_name: snowid_standby_lacks_number
    type: gauge
    help: 1 on a standby that has neither a node number nor a registry
    values: [standby_lacks_number]
    query_ref: status
  - metric_name: snowid_lease_seconds_left
    type: gauge
    help: How long issuing can go on without a renewal; absent with no lease
    values: [lease_seconds_left]
    query_ref: status
  - metric_name: snowid_seconds_since_renewal
    type: gauge
    help: The time since the lease was granted or renewed; absent with no lease
    values: [seconds_since_renewal]
    query_ref: status
  - metric_name: snowid_lead_seconds
    type: gauge
    help: How far new IDs are dated ahead of the clock
    values: [lead_seconds]
    query_ref: status
  - metric_name: snowid_leap_seconds
    type: gauge
    help: The size of a jump ahead of the clock that IDs do not follow yet
    values: [leap_seconds]
    query_ref: status
  - metric_name: snowid_waits_total
    type: counter
    help: Calls that slept
    values: [waits_total]
    query_ref: status
  - metric_name: snowid_clock_events_total
    type: counter
    help: Steps back, leaps, and leaps followed
    values: [clock_events_total]
    query_ref: status
  - metric_name: snowid_horizon_writes_total
    type: counter
    help: Syncs of the file snowid_horizon
    values: [horizon_writes_total]
    query_ref: status
  - metric_name: snowid_horizon_write_seconds_total
    type: counter
    help: The time that they took
    values: [horizon_write_seconds_total]
    query_ref: status
  - metric_name: snowid_layout_seconds_left
    type: gauge
    help: The time until the layout runs out
    values: [layout_seconds_left]
    query_ref: status
  - metric_name: snowid_node_issuing
    type: gauge
    help: 1 on a primary that can issue under this number
    key_labels: [number, lease_namespace]
    values: [issuing]
    query: |
      SELECT node::text AS number,
             coalesce(lower(trim(current_setting('snowid.namespace', true))), 'default') AS lease_namespace,
             can_issue::int AS issuing
      FROM snowflake_status WHERE node IS NOT NULL
