rule_files: [rules.yaml]
tests:
  - interval: 1m
    input_series:
      - series: argocd_app_info{name="failed", sync_status="OutOfSync", health_status="Missing", autosync_enabled="true"}
        values: 1x20
      # One sync whose health changes on the way.
      - series: argocd_app_info{name="hanging", sync_status="OutOfSync", health_status="Missing", operation="sync"}
        values: 1x10 stale
      - series: argocd_app_info{name="hanging", sync_status="OutOfSync", health_status="Progressing", operation="sync"}
        values: _x11 1x10
      - series: argocd_app_info{name="deploying", sync_status="OutOfSync", health_status="Healthy", operation="sync"}
        values: _x17 1x3
      - series: argocd_app_info{name="manual", sync_status="OutOfSync", health_status="Healthy", autosync_enabled="false"}
        values: 1x20
      - series: argocd_app_info{name="well", sync_status="Synced", health_status="Healthy", autosync_enabled="true"}
        values: 1x20
    alert_rule_test:
      - {alertname: ArgoCDAppStuck, eval_time: 10m}
      - alertname: ArgoCDAppStuck
        eval_time: 20m
        exp_alerts:
          - exp_labels: {name: failed, sync_status: OutOfSync, health_status: Missing, severity: warning, syncmend: "true"}
            exp_annotations: {summary: "ArgoCD unhealthy: failed (Missing/OutOfSync)"}
      - alertname: ArgoCDSyncHangs
        eval_time: 20m
        exp_alerts:
          - exp_labels: {name: hanging, severity: warning, syncmend: "true"}
            exp_annotations: {summary: "ArgoCD unhealthy: hanging"}
