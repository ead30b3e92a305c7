apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: orders
  namespace: argocd
spec:
  project: default
  source:
    repoURL: 'https://github.com/example/gitops.git'
    path: services/orders
  destination:
    server: 'https://kubernetes.default.svc'
    namespace: orders
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
