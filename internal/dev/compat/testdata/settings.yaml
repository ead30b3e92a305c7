version: 1
argocd:
  version: "3.1"
  applicationHealthCheck: synced
  progressiveSyncs: true
  kustomizeBuildOptions: --enable-helm
kubeVersion: 1.33.0
repoAliases: [https://git.example.com/ops/gitops]
roots: [./apps/]
clusters:
  - name: prod-eu
    server: https://prod-eu.example.com
    labels: {env: prod}
    annotations: {addons_path: addons/prod}
rendered:
  billing: rendered/billing.yaml
external:
  - name: cloud-addons
    apiGroups: [elbv2.k8s.aws]
    namespaces: [amazon-cloudwatch]
    objects: [StorageClass/gp3, Secret/shop/registry]
controllers:
  - name: vault-keeper
    images: [example/vault-keeper]
    packages: [vault-keeper]
    groups: [keeper.example.com]
    registersCRDs: true
    networkAgents: [example/keeper-agent]
    onlyListedKinds: true
    yieldsSecrets: true
    kinds:
      - kind: Vault
        clusterScoped: true
        degrades: true
        datastore: true
        defines: {group: "{.spec.group}", kind: "{.spec.kind}"}
        needs:
          - at: spec.auth
            group: keeper.example.com
            kind: Key
            name: "{keyName}"
            namespace: "{namespace}"
            unless: "{optional}"
            onlyIf: "{enabled}"
            late: true
        yields:
          - {kind: Secret, name: "{.spec.target|.metadata.name}"}
ignore:
  - {app: sandbox-*, rule: inert-wave, path: clusters/lab/**, reason: synced by hand}
level: latches
retryBudget: 20m
baseline: accepted.json
bot:
  label: gitops-stuck
  maxOpenPRs: 3
  allowedBots: ["alerts[bot]"]
