# What `kubectl get pods,events -A -o yaml` prints, cut to the fields that matter here.
apiVersion: v1
kind: Pod
metadata:
  name: orders-migrate-x7k2p
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: orders-migrate}]
  namespace: orders
spec:
  restartPolicy: Never
  containers:
    - name: main
      image: 'registry.example.com/orders:3.1.0'
      env: [{name: SCHEMA, valueFrom: {configMapKeyRef: {name: orders, key: schema}}}]
status:
  phase: Running
  containerStatuses:
    - name: main
      image: 'registry.example.com/orders:3.1.0'
      ready: false
      state:
        waiting:
          reason: CreateContainerConfigError
          message: couldn't find key schema in ConfigMap orders/orders
---
apiVersion: v1
kind: Pod
metadata:
  name: shop-6d4cf56db6-x7k2p
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: shop-6d4cf56db6}]
  namespace: shop
spec: {containers: [{name: main, image: 'registry.example.com/shop:1.4.1'}]}
status:
  phase: Running
  containerStatuses:
    - name: main
      image: 'registry.example.com/shop:1.4.1'
      ready: false
      state:
        waiting:
          reason: ImagePullBackOff
          message: 'Back-off pulling image "registry.example.com/shop:1.4.1"'
---
apiVersion: v1
kind: Event
metadata: {name: shop-6d4cf56db6-x7k2p.failed, namespace: shop}
type: Warning
reason: Failed
message: 'Failed to pull image "registry.example.com/shop:1.4.1": manifest unknown'
lastTimestamp: '2026-03-02T10:29:00Z'
involvedObject: {kind: Pod, name: shop-6d4cf56db6-x7k2p, namespace: shop}
