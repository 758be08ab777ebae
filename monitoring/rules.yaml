# Prometheus alerts on the metrics of snowid.collector.yaml or queries.yaml.
groups:
  - name: snowid
    rules:
      - alert: SnowidCannotIssue
        expr: snowid_healthy == 0
        for: 30s
        labels: {severity: page}
        annotations:
          runbook: snowid's manual, docs/alerts.md#snowidcannotissue
          summary: Inserts fail on {{ $labels.instance }}.
          description: The column problem of snowflake_status says why, and what to do.

      # Servers that never write one table may share a number. Give each such fleet its own job, or
      # its own snowid.namespace. The wait covers a failover, when the old primary's sample lingers.
      - alert: SnowidNumberShared
        expr: count by (job, lease_namespace, number) (snowid_node_issuing == 1) > 1
        for: 1m
        labels: {severity: page}
        annotations:
          runbook: snowid's manual, docs/alerts.md#snowidnumbershared
          summary: '{{ $value }} primaries issue IDs as node {{ $labels.number }}.'
          description: Their IDs can collide. Give each its own snowid.node_id, or lease the numbers.

      - alert: SnowidClockLeapt
        expr: snowid_leap_seconds > 0
        labels: {severity: page}
        annotations:
          runbook: snowid's manual, docs/alerts.md#snowidclockleapt
          summary: The clock of {{ $labels.instance }} leapt ahead.
          description: If it is wrong, correct it within ten minutes, before IDs follow it.

      # A healthy server renews every 20 s or sooner, and with two thirds of its lease left.
      - alert: SnowidLeaseNotRenewed
        expr: snowid_seconds_since_renewal > 60 or snowid_seconds_since_renewal > snowid_lease_seconds_left
        labels: {severity: page}
        annotations:
          runbook: snowid's manual, docs/alerts.md#snowidleasenotrenewed
          summary: '{{ $labels.instance }} cannot renew its lease.'
          description: Inserts stop when lease_seconds_left is 0. The column lease_problem of snowflake_status says why.

      - alert: SnowidRegistryTrouble
        expr: snowid_lease_trouble == 1
        for: 5m
        labels: {severity: ticket}
        annotations:
          runbook: snowid's manual, docs/alerts.md#snowidregistrytrouble
          summary: Requests from {{ $labels.instance }} to the registry fail.
          description: On a primary, inserts stop when the lease ends. A standby would get no lease when promoted. The column lease_problem of snowflake_status says why.

      - alert: SnowidStandbySharesNumber
        expr: snowid_standby_shares_number == 1
        for: 15m
        labels: {severity: ticket}
        annotations:
          runbook: snowid's manual, docs/alerts.md#snowidstandbysharesnumber
          summary: The standby {{ $labels.instance }} has its primary's node number.
          description: >-
            That is safe in a failover, but inserts fail if it is promoted while the primary runs.
            Run SELECT snowflake_configure(node => N) on the standby with a number of its own, or lease the numbers.

      - alert: SnowidStandbyLacksNumber
        expr: snowid_standby_lacks_number == 1
        for: 15m
        labels: {severity: ticket}
        annotations:
          runbook: snowid's manual, docs/alerts.md#snowidstandbylacksnumber
          summary: The standby {{ $labels.instance }} has no node number, so inserts would fail after a failover.
          description: Run SELECT snowflake_configure(node => N) on the standby with a number of its own, or set snowid.registry.

      # A server that was retired keeps this firing until a day has passed.
      - alert: SnowidMetricsMissing
        expr: (max_over_time(snowid_healthy[1d]) unless snowid_healthy) or absent(snowid_healthy)
        for: 5m
        labels: {severity: ticket}
        annotations:
          runbook: snowid's manual, docs/alerts.md#snowidmetricsmissing
          summary: The metrics of snowid are missing, so its other alerts are blind.
          description: Check the exporter's log, its database and its role.

      # After a power cut or from a fresh base backup, a server starts up to 30 s ahead and catches up within a minute or two.
      - alert: SnowidIdsAhead
        expr: snowid_lead_seconds > 5
        for: 5m
        labels: {severity: ticket}
        annotations:
          runbook: snowid's manual, docs/alerts.md#snowididsahead
          summary: IDs on {{ $labels.instance }} are dated ahead of its clock.
          description: The clock went back, or earlier IDs were dated ahead of it. Inserts go on.

      - alert: SnowidCallsWait
        expr: rate(snowid_waits_total[5m]) > 1
        for: 15m
        labels: {severity: ticket}
        annotations:
          runbook: snowid's manual, docs/alerts.md#snowidcallswait
          summary: Calls on {{ $labels.instance }} keep asking for IDs faster than the layout allows.
          description: Move bits to the worker or the sequence, or route among fewer shards.

      - alert: SnowidSlowDisk
        expr: rate(snowid_horizon_write_seconds_total[5m]) > 0.05
        for: 15m
        labels: {severity: ticket}
        annotations:
          runbook: snowid's manual, docs/alerts.md#snowidslowdisk
          summary: The data directory of {{ $labels.instance }} is slow to sync.
          description: Calls for IDs wait while snowid syncs its file in the data directory.

      - alert: SnowidLayoutRunsOut
        expr: snowid_layout_seconds_left < 3650 * 86400
        labels: {severity: ticket}
        annotations:
          runbook: snowid's manual, docs/alerts.md#snowidlayoutrunsout
          summary: The layout of {{ $labels.instance }} runs out within ten years.
          description: Give snowid.layout more bits for time.
