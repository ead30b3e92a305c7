# What syncmend reads through a kubeconfig. It grants no write, and nothing on Secrets: see secret-keys.yaml.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: syncmend-reader
  namespace: argocd
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: syncmend-reader
rules:
  - apiGroups: [argoproj.io]
    resources: [applications, applicationsets, appprojects, rollouts]
    verbs: [get, list]
  # What it lists in the namespaces of stuck apps.
  - apiGroups: [""]
    resources: [events, limitranges, persistentvolumeclaims, pods, resourcequotas]
    verbs: [get, list]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [get, list]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [get, list]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [get, list]
  # What it reads by name, if a stuck app has one or refers to one. Add the groups of your own custom resources.
  - apiGroups: [""]
    resources: [configmaps, endpoints, namespaces, persistentvolumes, serviceaccounts, services]
    verbs: [get]
  - apiGroups:
      - admissionregistration.k8s.io
      - apiextensions.k8s.io
      - apiregistration.k8s.io
      - gateway.networking.k8s.io
      - networking.k8s.io
      - node.k8s.io
      - policy
      - rbac.authorization.k8s.io
      - scheduling.k8s.io
      - storage.k8s.io
    resources: ["*"]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: syncmend-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: syncmend-reader
subjects:
  - kind: ServiceAccount
    name: syncmend-reader
    namespace: argocd
---
# Most operators add their custom resources to Kubernetes' own read-only role, view.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: syncmend-view
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: view
subjects:
  - kind: ServiceAccount
    name: syncmend-reader
    namespace: argocd
