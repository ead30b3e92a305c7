nameOverride: ""
fullnameOverride: ""
namespaceOverride: ""
replicas: 1
logLevel: info
env: []
crds:
  enabled: true
  full: true
  annotations: {}
commonAnnotations: {}
serviceAccount:
  create: true
  name: ""
migrate:
  enabled: true
  useHooks: true
database:
  existingSecret: ""
backup:
  enabled: false
  existingSecret: ""
webhook:
  enabled: "-"
  failurePolicy: Fail
  tls: builtin
metrics:
  enabled: false
  monitor:
    enabled: false
    namespace: ""
store:
  enabled: false
