# What `kubectl get applications -A -o yaml` prints, cut to the fields that matter here.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: mailer, namespace: argocd}
spec:
  project: default
  source: {repoURL: 'https://github.com/example/gitops.git', path: services/mailer}
  destination: {server: 'https://kubernetes.default.svc', namespace: mailer}
  syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
status:
  sync: {status: OutOfSync, revision: 8d41c7e52b90f6a3c1d7e48b05a9f2c63e1b7d04}
  health: {status: Healthy}
  reconciledAt: '2026-03-02T10:30:00Z'
  resources:
    - {group: batch, kind: Job, name: mailer-migrate, namespace: mailer, hook: true}
    - {group: apps, kind: Deployment, name: mailer, namespace: mailer, status: OutOfSync}
  operationState:
    phase: Running
    message: waiting for completion of hook batch/Job/mailer-migrate
    startedAt: '2026-03-02T10:00:00Z'
    syncResult:
      revision: 3f9a06b7c24e81d5a09b6f3e72c8d41a5b0e9f16
      resources:
        - group: batch
          kind: Job
          name: mailer-migrate
          namespace: mailer
          hookType: PreSync
          hookPhase: Running
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: orders, namespace: argocd}
spec:
  project: default
  source: {repoURL: 'https://github.com/example/gitops.git', path: services/orders}
  destination: {server: 'https://kubernetes.default.svc', namespace: orders}
  syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
status:
  sync: {status: OutOfSync, revision: 8d41c7e52b90f6a3c1d7e48b05a9f2c63e1b7d04}
  health: {status: Healthy}
  reconciledAt: '2026-03-02T10:30:00Z'
  resources:
    - {group: batch, kind: Job, name: orders-migrate, namespace: orders, hook: true}
    - {kind: ConfigMap, name: orders, namespace: orders, status: OutOfSync}
  operationState:
    phase: Running
    message: waiting for completion of hook batch/Job/orders-migrate
    startedAt: '2026-03-02T10:00:00Z'
    syncResult:
      revision: 8d41c7e52b90f6a3c1d7e48b05a9f2c63e1b7d04
      resources:
        - group: batch
          kind: Job
          name: orders-migrate
          namespace: orders
          hookType: PreSync
          hookPhase: Running
  history: [{id: 1, revision: 3f9a06b7c24e81d5a09b6f3e72c8d41a5b0e9f16}]
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop, namespace: argocd}
spec:
  project: default
  source: {repoURL: 'https://github.com/example/gitops.git', path: services/shop}
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
status:
  sync: {status: Synced, revision: 8d41c7e52b90f6a3c1d7e48b05a9f2c63e1b7d04}
  health: {status: Degraded}
  reconciledAt: '2026-03-02T10:30:00Z'
  resources: [{group: apps, kind: Deployment, name: shop, namespace: shop, status: Synced}]
  operationState:
    phase: Succeeded
    message: successfully synced (all tasks run)
    startedAt: '2026-03-02T10:00:00Z'
    syncResult: {revision: 8d41c7e52b90f6a3c1d7e48b05a9f2c63e1b7d04}
    finishedAt: '2026-03-02T10:06:00Z'
