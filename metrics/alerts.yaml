# Prometheus alerting rules. They expect the scrape job to be called "weft"; the chart puts in its release's job
# and namespace. Only faults of the operator or its store are critical: a fault in someone's content never pages.
#
# Source alerts drop the pod's labels, so that a change of leader neither repeats them nor restarts their clock.
groups:
  - name: weft-operator
    rules:
      - alert: WeftDown
        expr: absent(weft_build_info{job="weft"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of Weft answers scrapes.
          runbook: docs/monitoring.md#weftdown

      - alert: WeftNoLeader
        expr: max by (job, namespace) (leader_election_master_status{job="weft"}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of Weft holds the lease, so nothing is synced.
          runbook: docs/monitoring.md#weftnoleader

      - alert: WeftStoreUnavailable
        expr: |
          count by (job, namespace) (
            weft_source_ready{job="weft", reason="StoreUnavailable"} == 0
            unless ignoring (reason) weft_source_suspended{job="weft"} == 1
          )
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Weft cannot use its store.
          runbook: docs/monitoring.md#weftstoreunavailable

      - alert: WeftRefusalsRepeating
        expr: |
          sum by (job, namespace, operation, reason) (
            (
              increase(weft_refusals_total{job="weft", operation="import"}[10m])
              unless on (job, namespace)
              increase(weft_import_nodes_total{job="weft", result!="unchanged"}[10m]) > 0
            ) or (
              increase(weft_refusals_total{job="weft", operation="action"}[10m])
              unless on (job, namespace)
              increase(weft_actions_total{job="weft", phase="Succeeded"}[10m]) > 0
            ) or increase(weft_refusals_total{job="weft", operation="api", reason="TypeNotRegistered"}[10m])
          ) > 2
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Weft keeps refusing {{ $labels.operation }} work as {{ $labels.reason }}."
          runbook: docs/monitoring.md#weftrefusalsrepeating

      - alert: WeftBreakerStorm
        expr: |
          sum by (job, namespace) (rate(weft_breaker_fast_fails_total{job="weft"}[5m])) > 10
          or max by (job, namespace) (weft_breaker_open_windows{job="weft"}) > 1000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A client keeps reading nodes that do not exist.
          runbook: docs/monitoring.md#weftbreakerstorm

  - name: weft-sources
    rules:
      - alert: WeftBaselineHeld
        expr: |
          max by (job, namespace, source_namespace, source) (
            weft_baseline_held{job="weft"} == 1 unless weft_source_suspended{job="weft"} == 1
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Every pass of {{ $labels.source_namespace }}/{{ $labels.source }} fails."
          runbook: docs/monitoring.md#weftbaselineheld

      - alert: WeftSourceNotReady
        expr: |
          max by (job, namespace, source_namespace, source) (
            weft_source_ready{job="weft"} == 0
            unless ignoring (reason) weft_source_suspended{job="weft"} == 1
            unless ignoring (reason) weft_baseline_held{job="weft"} == 1
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.source_namespace }}/{{ $labels.source }} is not Ready."
          runbook: docs/monitoring.md#weftsourcenotready

      - alert: WeftSourceStale
        expr: |
          max by (job, namespace, source_namespace, source) (
            time() - weft_source_last_success_timestamp_seconds{job="weft"}
              > 2 * weft_source_interval_seconds{job="weft"}
            and ignoring (reason) weft_source_ready{job="weft"} == 1
            unless weft_source_suspended{job="weft"} == 1
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.source_namespace }}/{{ $labels.source }} says Ready, but no pass has ended lately."
          runbook: docs/monitoring.md#weftsourcestale

      - alert: WeftCreatesBlocked
        expr: |
          max by (job, namespace, source_namespace, source) (
            weft_open_items{job="weft", kind="blocked"} > 0
            unless ignoring (kind) weft_source_suspended{job="weft"} == 1
          )
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Nodes of {{ $labels.source_namespace }}/{{ $labels.source }} wait for a type that nobody brings."
          runbook: docs/monitoring.md#weftcreatesblocked

      - alert: WeftPruneHeld
        expr: |
          max by (job, namespace, source_namespace, source) (
            weft_open_items{job="weft", kind="prune_held"} > 0
            unless ignoring (kind) weft_source_suspended{job="weft"} == 1
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Nodes that {{ $labels.source_namespace }}/{{ $labels.source }} dropped have not been deleted."
          runbook: docs/monitoring.md#weftpruneheld

  - name: weft-actions
    rules:
      - alert: WeftActionsFailing
        expr: sum by (job, namespace, action) (increase(weft_actions_total{job="weft", phase="Failed"}[15m])) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A {{ $labels.action }} action has failed."
          runbook: docs/monitoring.md#weftactionsfailing

      - alert: WeftActionsStuck
        expr: |
          sum by (job, namespace, action) (weft_actions_active{job="weft"}) > 0
          unless sum by (job, namespace, action) (increase(weft_actions_total{job="weft"}[15m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.action }} actions are under way, and none finishes."
          runbook: docs/monitoring.md#weftactionsstuck
