apiVersion: v1
kind: ConfigMap
metadata:
  name: orders
data:
  host: db.orders
  schema: v2
