# For `promtool test rules`.

rule_files:
  - ../../etc/prometheus/placement.rules.yml

evaluation_interval: 1m

tests:
  - name: A flavor without room is one alert, however many API hosts report it
    interval: 1m
    input_series:
      - {series: 'placement_headroom{instance="1",flavor="gpu.2",zone="b"}', values: 1x4 0x30}
      - {series: 'placement_headroom{instance="2",flavor="gpu.2",zone="b"}', values: 1x4 0x30}
      - {series: 'placement_headroom{instance="1",flavor="gpu.2",zone="a"}', values: 3x35}
      - {series: 'placement_headroom{instance="1",flavor="huge"}', values: 1x4 0x30}
    alert_rule_test:
      - {alertname: PlacementNoRoomForFlavor, eval_time: 14m}
      - alertname: PlacementNoRoomForFlavor
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, flavor: gpu.2, zone: b}
            exp_annotations:
              summary: No gpu.2 fits in zone b.
              description: "`placement explain --flavor gpu.2` says why."
          - exp_labels: {severity: warning, flavor: huge}
            exp_annotations:
              summary: No huge fits on the hosts without a zone.
              description: "`placement explain --flavor huge` says why."

  - name: A class runs out within a month if it has 20 days left, and not if it has 40
    interval: 5m
    input_series:
      - {series: 'placement_enabled_free{resource_class="VCPU"}', values: 6200-1x400}
      - {series: 'placement_enabled_free{resource_class="DISK_GB"}', values: 12000-1x400}
      - {series: 'placement_enabled_free{resource_class="PGPU"}', values: 0x400}
    alert_rule_test:
      - {alertname: PlacementClassRunsOutWithinAMonth, eval_time: 20h}
      - alertname: PlacementClassRunsOutWithinAMonth
        eval_time: 32h
        exp_alerts:
          - exp_labels: {severity: warning, resource_class: VCPU}
            exp_annotations:
              summary: At last week's rate, VCPU runs out within 30 days.

  - name: A down host, a stale sync, a stopped roll and a broken promise are one alert each
    interval: 1m
    input_series:
      - {series: 'placement_audit_findings{instance="1",code="host_down"}', values: 2x70}
      - {series: 'placement_audit_findings{instance="2",code="host_down"}', values: 2x70}
      - {series: 'placement_audit_findings{code="stale_sync"}', values: 1x70}
      - {series: 'placement_audit_findings{code="broken_promise"}', values: 1x70}
      - {series: 'placement_roll_stopped{roll="kernel"}', values: 1x70}
      - {series: 'placement_roll_stopped{roll="resumed"}', values: 1x2 0x67}
    alert_rule_test:
      - {alertname: PlacementHostDown, eval_time: 14m}
      - {alertname: PlacementSyncStale, eval_time: 4m}
      - {alertname: PlacementRollStopped, eval_time: 4m}
      - {alertname: PlacementPromiseBroken, eval_time: 4m}
      - {alertname: PlacementAuditFindings, eval_time: 65m}
      - alertname: PlacementHostDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, code: host_down}
            exp_annotations:
              summary: "Hosts that Nova reports as down: 2."
              description: "`placement audit` names them."
      - alertname: PlacementSyncStale
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, code: stale_sync}
            exp_annotations:
              summary: The last `placement nova sync` is over an hour old, so advice may be wrong.
      - alertname: PlacementRollStopped
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, roll: kernel}
            exp_annotations:
              summary: The roll kernel has stopped, and may have left a host disabled.
      - alertname: PlacementPromiseBroken
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, code: broken_promise}
            exp_annotations:
              summary: "Booked or reserved places that cannot be honoured: 1."
              description: "`placement audit` names them."

  - name: Findings and omissions that last an hour
    interval: 1m
    input_series:
      - {series: 'placement_audit_findings{code="over_committed"}', values: 2x70}
      - {series: 'placement_audit_findings{code="several_hosts"}', values: 1x20 0x50}
      - {series: 'placement_omitted_series{metric="placement_headroom"}', values: 7x70}
      - {series: 'placement_omitted_series{metric="placement_project_used"}', values: 0x70}
    alert_rule_test:
      - {alertname: PlacementAuditFindings, eval_time: 59m}
      - alertname: PlacementAuditFindings
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, code: over_committed}
            exp_annotations:
              summary: "Findings of the kind over_committed: 2."
              description: "`placement audit` lists them, with their remedies."
      - alertname: PlacementGaugesIncomplete
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: info, metric: placement_headroom}
            exp_annotations:
              summary: "Series of placement_headroom that are left out, and raise no alert: 7."

  - name: A database or an API host that stays away, and not one that returns at once
    interval: 1m
    input_series:
      - {series: 'placement_database_up{instance="api1"}', values: 1 0 1 1 0x10}
      - {series: 'up{job="placement",instance="api2"}', values: 1 0 1 1 0x10}
    alert_rule_test:
      - {alertname: PlacementDatabaseAway, eval_time: 5m}
      - {alertname: PlacementScrapeFails, eval_time: 5m}
      - alertname: PlacementDatabaseAway
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, instance: api1}
            exp_annotations: {summary: api1 cannot use its database.}
      - alertname: PlacementScrapeFails
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, job: placement, instance: api2}
            exp_annotations: {summary: "api2 is down, or refuses Prometheus's token."}
