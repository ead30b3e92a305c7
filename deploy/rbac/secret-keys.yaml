# Optional. With this role, syncmend can tell whether a Secret exists and which keys it has. It drops the values as it
# reads them, but Kubernetes has no permission for the keys alone: whoever holds the token can read the values.
#
# This file binds the role nowhere. Bind it in the namespaces where that is acceptable:
#
#   kubectl create rolebinding syncmend-secret-keys --namespace shop \
#     --clusterrole syncmend-secret-keys --serviceaccount argocd:syncmend-reader
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: syncmend-secret-keys
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
