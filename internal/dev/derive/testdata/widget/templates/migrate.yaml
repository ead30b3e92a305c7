{{- if .Values.migrate.enabled }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "widget.fullname" . }}-migrate-{{ .Chart.Version | replace "." "-" }}-{{ .Release.Revision }}
  {{- if .Values.migrate.useHooks }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
  {{- end }}
spec:
  template:
    spec:
      serviceAccountName: {{ include "widget.account" . }}
      containers:
        - name: migrate
          image: registry.example:5000/widget
      volumes:
        - name: credentials
          projected:
            sources:
              - secret: {name: {{ include "widget.secret" . }}}
{{- end }}
---
apiVersion: v1
kind: Pod
metadata:
  name: smoke-test
  annotations:
    helm.sh/hook: test
