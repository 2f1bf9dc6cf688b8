# Every API host reports the same gauges of the cloud, so `max without (instance)` takes one copy.

groups:
  - name: placement
    rules:
      # To watch only some flavors, write placement_headroom{flavor=~"gpu.*"}.
      - alert: PlacementNoRoomForFlavor
        expr: max without (instance) (placement_headroom) == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            No {{ $labels.flavor }} fits
            {{ with $labels.zone }}in zone {{ . }}{{ else }}on the hosts without a zone{{ end }}.
          description: "`placement explain --flavor {{ $labels.flavor }}` says why."

      # The last week's trend, carried 30 days on. A day of history is needed first.
      - alert: PlacementClassRunsOutWithinAMonth
        expr: |
          predict_linear(max without (instance) (placement_enabled_free)[7d:1h], 30 * 86400) < 0
          and count_over_time(max without (instance) (placement_enabled_free)[7d:1h]) >= 24
          and max without (instance) (placement_enabled_free)
        for: 6h
        labels:
          severity: warning
        annotations:
          summary: At last week's rate, {{ $labels.resource_class }} runs out within 30 days.

      - alert: PlacementHostDown
        expr: max without (instance) (placement_audit_findings{code="host_down"}) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Hosts that Nova reports as down: {{ $value }}."
          description: "`placement audit` names them."

      - alert: PlacementSyncStale
        expr: max without (instance) (placement_audit_findings{code="stale_sync"}) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The last `placement nova sync` is over an hour old, so advice may be wrong.

      - alert: PlacementRollStopped
        expr: max without (instance) (placement_roll_stopped) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The roll {{ $labels.roll }} has stopped, and may have left a host disabled.

      - alert: PlacementPromiseBroken
        expr: max without (instance) (placement_audit_findings{code="broken_promise"}) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Booked or reserved places that cannot be honoured: {{ $value }}."
          description: "`placement audit` names them."

      - alert: PlacementAuditFindings
        expr: |
          max without (instance)
            (placement_audit_findings{code!~"host_down|stale_sync|broken_promise"}) > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "Findings of the kind {{ $labels.code }}: {{ $value }}."
          description: "`placement audit` lists them, with their remedies."

      - alert: PlacementDatabaseAway
        expr: placement_database_up == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot use its database."

      - alert: PlacementScrapeFails
        expr: up{job="placement"} == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} is down, or refuses Prometheus's token."

      - alert: PlacementGaugesIncomplete
        expr: max without (instance) (placement_omitted_series) > 0
        for: 1h
        labels:
          severity: info
        annotations:
          summary: "Series of {{ $labels.metric }} that are left out, and raise no alert: {{ $value }}."
