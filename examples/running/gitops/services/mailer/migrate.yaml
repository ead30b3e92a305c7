apiVersion: batch/v1
kind: Job
metadata:
  name: mailer-migrate
  annotations:
    argocd.argoproj.io/hook: PreSync
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: 'registry.example.com/mailer:2.0.1'
