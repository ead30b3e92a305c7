image:
  repository: ghcr.io/syncmend/syncmend
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# An existing Secret with the keys app-id, private-key, webhook-secret and alert-token. It may also have
# previous-webhook-secret, previous-alert-token and argocd-token, and must have database for PostgreSQL.
secretName: syncmend

# For GitHub Enterprise, such as https://github.example.com/api/v3.
githubApiUrl: ""

database:
  # sqlite keeps a file on a volume. postgres reads a postgres:// URL from the Secret, and allows several replicas.
  type: sqlite
  size: 1Gi
  storageClassName: ""
replicas: 1

# The server's settings file. See docs/app.md.
settings:
  workers: 2
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# The certificate of settings.argocd-server, which Argo CD signs itself by default. Give the PEM text, or name a
# ConfigMap or a Secret in this namespace that holds it under key.
argocdCA:
  pem: ""
  configMapName: ""
  secretName: ""
  key: ca.crt

# Room for checkouts and fetched charts.
workSize: 10Gi
# Longer than the drain, 25 seconds by default.
terminationGracePeriodSeconds: 60
# The limit has room for the worst that three jobs can take: two workers' and one chore's.
resources:
  requests:
    cpu: 250m
    memory: 512Mi
  limits:
    memory: 8Gi

service:
  port: 80

# GitHub must reach /webhooks/github. The metrics are never exposed.
ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecretName: ""
  annotations: {}
  # Also expose /webhooks/alerts, for senders outside the cluster.
  alerts: false

podAnnotations:
  prometheus.io/scrape: "true"
  prometheus.io/port: "8080"
nodeSelector: {}
tolerations: []
affinity: {}
