apiVersion: batch/v1
kind: Job
metadata:
  name: orders-migrate
  annotations:
    argocd.argoproj.io/hook: PreSync
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: 'registry.example.com/orders:3.1.0'
          env:
            - name: SCHEMA
              valueFrom:
                configMapKeyRef:
                  name: orders
                  key: schema
