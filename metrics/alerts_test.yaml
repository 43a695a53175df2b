# promtool test rules metrics/alerts_test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: one replica is enough
    interval: 1m
    input_series:
      - {series: 'weft_build_info{job="weft", pod="a"}', values: 1x10 stale}
      - {series: 'weft_build_info{job="weft", pod="b"}', values: 1x30 stale}
    alert_rule_test:
      - {alertname: WeftDown, eval_time: 30m, exp_alerts: []}
      - {alertname: WeftDown, eval_time: 34m, exp_alerts: []}
      - alertname: WeftDown
        eval_time: 37m
        exp_alerts:
          - exp_labels: {severity: critical, job: weft}
            exp_annotations:
              summary: No replica of Weft answers scrapes.
              runbook: docs/monitoring.md#weftdown

  - name: a takeover is no loss of the leader
    interval: 1m
    input_series:
      - {series: 'leader_election_master_status{job="weft", pod="a"}', values: 1x10 0x40}
      - {series: 'leader_election_master_status{job="weft", pod="b"}', values: 0x12 1x15 0x20}
    alert_rule_test:
      - {alertname: WeftNoLeader, eval_time: 12m, exp_alerts: []}
      - {alertname: WeftNoLeader, eval_time: 25m, exp_alerts: []}
      - alertname: WeftNoLeader
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical, job: weft}
            exp_annotations:
              summary: No replica of Weft holds the lease, so nothing is synced.
              runbook: docs/monitoring.md#weftnoleader

  - name: the store pages, and content does not
    interval: 1m
    input_series:
      - {series: 'weft_source_ready{job="weft", source_namespace="shop", source="a", reason="ImportedWithContentErrors"}', values: 0x40}
      - {series: 'weft_source_ready{job="weft", source_namespace="shop", source="b", reason="StoreUnavailable"}', values: _x20 0x20}
      - {series: 'weft_source_ready{job="weft", source_namespace="shop", source="off", reason="StoreUnavailable"}', values: 0x40}
      - {series: 'weft_source_suspended{job="weft", source_namespace="shop", source="off"}', values: 1x40}
    alert_rule_test:
      - {alertname: WeftStoreUnavailable, eval_time: 19m, exp_alerts: []}
      - alertname: WeftStoreUnavailable
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, job: weft}
            exp_annotations:
              summary: Weft cannot use its store.
              runbook: docs/monitoring.md#weftstoreunavailable

  - name: refusals that repeat while nothing lands
    interval: 1m
    input_series:
      - {series: 'weft_refusals_total{job="weft", operation="import", reason="Syntax"}', values: 0+1x60}
      - {series: 'weft_refusals_total{job="weft", operation="action", reason="NoRecord"}', values: 0+1x60}
      - {series: 'weft_refusals_total{job="weft", operation="api", reason="TypeNotRegistered"}', values: 0+1x60}
      - {series: 'weft_import_nodes_total{job="weft", source_namespace="shop", source="a", result="unchanged"}', values: 0+9x60}
      - {series: 'weft_import_nodes_total{job="weft", source_namespace="shop", source="a", result="created"}', values: 5x60}
    alert_rule_test:
      - {alertname: WeftRefusalsRepeating, eval_time: 25m, exp_alerts: []}
      - alertname: WeftRefusalsRepeating
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, operation: import, reason: Syntax}
            exp_annotations:
              summary: Weft keeps refusing import work as Syntax.
              runbook: docs/monitoring.md#weftrefusalsrepeating
          - exp_labels: {severity: warning, job: weft, operation: action, reason: NoRecord}
            exp_annotations:
              summary: Weft keeps refusing action work as NoRecord.
              runbook: docs/monitoring.md#weftrefusalsrepeating
          - exp_labels: {severity: warning, job: weft, operation: api, reason: TypeNotRegistered}
            exp_annotations:
              summary: Weft keeps refusing api work as TypeNotRegistered.
              runbook: docs/monitoring.md#weftrefusalsrepeating

  - name: refusals beside progress, in one burst, or of strangers
    interval: 1m
    input_series:
      - {series: 'weft_refusals_total{job="weft", operation="import", reason="Syntax"}', values: 0+1x60}
      - {series: 'weft_refusals_total{job="weft", operation="action", reason="NoRecord"}', values: 0+1x60}
      - {series: 'weft_refusals_total{job="weft", operation="api", reason="TypeNotRegistered"}', values: 0 500x60}
      - {series: 'weft_refusals_total{job="weft", operation="api", reason="Forbidden"}', values: 0+50x60}
      - {series: 'weft_import_nodes_total{job="weft", source_namespace="shop", source="a", result="created"}', values: 0+1x60}
      - {series: 'weft_actions_total{job="weft", action="Roll", phase="Succeeded"}', values: 0+1x60}
    alert_rule_test:
      - {alertname: WeftRefusalsRepeating, eval_time: 45m, exp_alerts: []}

  - name: fast-fails add up over replicas
    interval: 1m
    input_series:
      - {series: 'weft_breaker_fast_fails_total{job="weft", pod="a"}', values: 0+400x60}
      - {series: 'weft_breaker_fast_fails_total{job="weft", pod="b"}', values: 0x20 0+400x40}
    alert_rule_test:
      - {alertname: WeftBreakerStorm, eval_time: 20m, exp_alerts: []}
      - alertname: WeftBreakerStorm
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft}
            exp_annotations:
              summary: A client keeps reading nodes that do not exist.
              runbook: docs/monitoring.md#weftbreakerstorm

  - name: many absent paths, each read once
    interval: 1m
    input_series:
      - {series: 'weft_breaker_open_windows{job="weft", pod="a"}', values: 40x20 5000x20}
    alert_rule_test:
      - {alertname: WeftBreakerStorm, eval_time: 20m, exp_alerts: []}
      - alertname: WeftBreakerStorm
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft}
            exp_annotations:
              summary: A client keeps reading nodes that do not exist.
              runbook: docs/monitoring.md#weftbreakerstorm

  - name: a held baseline outlasts its leader, and raises one alert
    interval: 1m
    input_series:
      - {series: 'weft_baseline_held{job="weft", source_namespace="shop", source="a", pod="a"}', values: 1x10 stale}
      - {series: 'weft_baseline_held{job="weft", source_namespace="shop", source="a", pod="b"}', values: _x10 1x20}
      - {series: 'weft_source_ready{job="weft", source_namespace="shop", source="a", reason="Timeout", pod="b"}', values: _x10 0x20}
      - {series: 'weft_baseline_held{job="weft", source_namespace="shop", source="mended"}', values: 1x10 0x20}
      - {series: 'weft_baseline_held{job="weft", source_namespace="shop", source="off"}', values: 1x30}
      - {series: 'weft_source_suspended{job="weft", source_namespace="shop", source="off"}', values: 1x30}
    alert_rule_test:
      - {alertname: WeftBaselineHeld, eval_time: 14m, exp_alerts: []}
      - alertname: WeftBaselineHeld
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, source_namespace: shop, source: a}
            exp_annotations:
              summary: Every pass of shop/a fails.
              runbook: docs/monitoring.md#weftbaselineheld
      - {alertname: WeftSourceNotReady, eval_time: 30m, exp_alerts: []}

  - name: not Ready for one reason and then another
    interval: 1m
    input_series:
      - {series: 'weft_source_ready{job="weft", source_namespace="shop", source="a", reason="InvalidSpec"}', values: 0x10 stale}
      - {series: 'weft_source_ready{job="weft", source_namespace="shop", source="a", reason="ImportedWithContentErrors"}', values: _x10 0x20}
      - {series: 'weft_source_ready{job="weft", source_namespace="shop", source="fine", reason="Imported"}', values: 1x30}
      - {series: 'weft_source_ready{job="weft", source_namespace="shop", source="off", reason="Suspended"}', values: 0x30}
      - {series: 'weft_source_suspended{job="weft", source_namespace="shop", source="off"}', values: 1x30}
    alert_rule_test:
      - {alertname: WeftSourceNotReady, eval_time: 14m, exp_alerts: []}
      - alertname: WeftSourceNotReady
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, source_namespace: shop, source: a}
            exp_annotations:
              summary: shop/a is not Ready.
              runbook: docs/monitoring.md#weftsourcenotready

  - name: staleness is judged by the interval
    interval: 1m
    input_series:
      - {series: 'weft_source_last_success_timestamp_seconds{job="weft", source_namespace="shop", source="a"}', values: 0x60}
      - {series: 'weft_source_interval_seconds{job="weft", source_namespace="shop", source="a"}', values: 60x60}
      - {series: 'weft_source_ready{job="weft", source_namespace="shop", source="a", reason="Imported"}', values: 1x60}
      - {series: 'weft_source_last_success_timestamp_seconds{job="weft", source_namespace="shop", source="fresh"}', values: 0+60x60}
      - {series: 'weft_source_interval_seconds{job="weft", source_namespace="shop", source="fresh"}', values: 60x60}
      - {series: 'weft_source_ready{job="weft", source_namespace="shop", source="fresh", reason="Imported"}', values: 1x60}
      - {series: 'weft_source_last_success_timestamp_seconds{job="weft", source_namespace="shop", source="daily"}', values: 0x60}
      - {series: 'weft_source_interval_seconds{job="weft", source_namespace="shop", source="daily"}', values: 86400x60}
      - {series: 'weft_source_ready{job="weft", source_namespace="shop", source="daily", reason="Imported"}', values: 1x60}
      - {series: 'weft_source_last_success_timestamp_seconds{job="weft", source_namespace="shop", source="off"}', values: 0x60}
      - {series: 'weft_source_interval_seconds{job="weft", source_namespace="shop", source="off"}', values: 60x60}
      - {series: 'weft_source_ready{job="weft", source_namespace="shop", source="off", reason="Imported"}', values: 1x60}
      - {series: 'weft_source_suspended{job="weft", source_namespace="shop", source="off"}', values: 1x60}
    alert_rule_test:
      - {alertname: WeftSourceStale, eval_time: 15m, exp_alerts: []}
      - alertname: WeftSourceStale
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, source_namespace: shop, source: a}
            exp_annotations:
              summary: shop/a says Ready, but no pass has ended lately.
              runbook: docs/monitoring.md#weftsourcestale

  - name: open items that stay
    interval: 1m
    input_series:
      - {series: 'weft_open_items{job="weft", source_namespace="shop", source="a", kind="blocked"}', values: 3x70}
      - {series: 'weft_open_items{job="weft", source_namespace="shop", source="healed", kind="blocked"}', values: 3x40 0x30}
      - {series: 'weft_open_items{job="weft", source_namespace="shop", source="b", kind="prune_held"}', values: 0x30 40x40}
      - {series: 'weft_open_items{job="weft", source_namespace="shop", source="edited", kind="preserved"}', values: 2x70}
      - {series: 'weft_open_items{job="weft", source_namespace="shop", source="off", kind="blocked"}', values: 3x70}
      - {series: 'weft_open_items{job="weft", source_namespace="shop", source="off", kind="prune_held"}', values: 3x70}
      - {series: 'weft_source_suspended{job="weft", source_namespace="shop", source="off"}', values: 1x70}
    alert_rule_test:
      - {alertname: WeftCreatesBlocked, eval_time: 59m, exp_alerts: []}
      - alertname: WeftCreatesBlocked
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, source_namespace: shop, source: a}
            exp_annotations:
              summary: Nodes of shop/a wait for a type that nobody brings.
              runbook: docs/monitoring.md#weftcreatesblocked
      - {alertname: WeftPruneHeld, eval_time: 40m, exp_alerts: []}
      - alertname: WeftPruneHeld
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, source_namespace: shop, source: b}
            exp_annotations:
              summary: Nodes that shop/b dropped have not been deleted.
              runbook: docs/monitoring.md#weftpruneheld

  - name: one failure is told for a while, and a refusal is none
    interval: 1m
    input_series:
      - {series: 'weft_actions_total{job="weft", action="Roll", phase="Failed"}', values: 0x10 1x40}
      - {series: 'weft_actions_total{job="weft", action="Teardown", phase="Refused"}', values: 0+1x50}
    alert_rule_test:
      - {alertname: WeftActionsFailing, eval_time: 10m, exp_alerts: []}
      - alertname: WeftActionsFailing
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, action: Roll}
            exp_annotations:
              summary: A Roll action has failed.
              runbook: docs/monitoring.md#weftactionsfailing
      - {alertname: WeftActionsFailing, eval_time: 40m, exp_alerts: []}

  - name: busy is not stuck
    interval: 1m
    input_series:
      - {series: 'weft_actions_active{job="weft", action="Roll", phase="Running"}', values: 1x40}
      - {series: 'weft_actions_total{job="weft", action="Roll", phase="Succeeded"}', values: 4x40}
      - {series: 'weft_actions_active{job="weft", action="Restart", phase="Pending"}', values: 9x40}
      - {series: 'weft_actions_total{job="weft", action="Restart", phase="Succeeded"}', values: 0+1x40}
    alert_rule_test:
      - {alertname: WeftActionsStuck, eval_time: 29m, exp_alerts: []}
      - alertname: WeftActionsStuck
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, action: Roll}
            exp_annotations:
              summary: Roll actions are under way, and none finishes.
              runbook: docs/monitoring.md#weftactionsstuck
