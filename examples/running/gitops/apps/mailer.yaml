apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: mailer
  namespace: argocd
spec:
  project: default
  source:
    repoURL: 'https://github.com/example/gitops.git'
    path: services/mailer
  destination:
    server: 'https://kubernetes.default.svc'
    namespace: mailer
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
