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
      - series: argocd_app_info{name="unrendered", sync_status="Unknown", health_status="Healthy", autosync_enabled="false"}
        values: 1x20 stale
      - series: argocd_app_info{name="unrendered", sync_status="Synced", health_status="Healthy", autosync_enabled="false"}
        values: _x21 1x60
      # Self-heal syncs it every five minutes, and the diff stays.
      - series: argocd_app_info{name="drifting", sync_status="OutOfSync", health_status="Healthy", autosync_enabled="true"}
        values: 1x3 stale 1x3 stale 1x3 stale 1x3 stale 1
      - series: argocd_app_info{name="drifting", sync_status="OutOfSync", health_status="Healthy", autosync_enabled="true", operation="sync"}
        values: _x4 1 stale _x3 1 stale _x3 1 stale _x3 1 stale
    alert_rule_test:
      - {alertname: ArgoCDAppRecovered, eval_time: 20m}
      - alertname: ArgoCDAppRecovered
        eval_time: 22m
        exp_alerts:
          - exp_labels: {name: unrendered, sync_status: Synced, health_status: Healthy, severity: none, syncmend: recovered}
            exp_annotations: {summary: unrendered is Synced and Healthy again}
      - {alertname: ArgoCDAppRecovered, eval_time: 60m}
      - {alertname: ArgoCDAppStuck, eval_time: 10m}
      - alertname: ArgoCDAppStuck
        eval_time: 20m
        exp_alerts:
          - exp_labels: {name: failed, sync_status: OutOfSync, health_status: Missing, severity: warning, syncmend: "true"}
            exp_annotations: {summary: "ArgoCD unhealthy: failed (Missing/OutOfSync)"}
          - exp_labels: {name: unrendered, sync_status: Unknown, health_status: Healthy, severity: warning, syncmend: "true"}
            exp_annotations: {summary: "ArgoCD unhealthy: unrendered (Healthy/Unknown)"}
          - exp_labels: {name: drifting, sync_status: OutOfSync, health_status: Healthy, severity: warning, syncmend: "true"}
            exp_annotations: {summary: "ArgoCD unhealthy: drifting (Healthy/OutOfSync)"}
      - alertname: ArgoCDSyncHangs
        eval_time: 20m
        exp_alerts:
          - exp_labels: {name: hanging, severity: warning, syncmend: "true"}
            exp_annotations: {summary: "ArgoCD unhealthy: hanging"}
