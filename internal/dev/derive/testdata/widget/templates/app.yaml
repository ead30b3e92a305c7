apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "widget.fullname" . }}
  namespace: {{ include "widget.namespace" . }}
  annotations: {{ toJson .Values.commonAnnotations }}
spec:
  replicas: {{ .Values.replicas }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
        app.kubernetes.io/version: {{ .Chart.Version }}
    spec:
      serviceAccountName: {{ include "widget.account" . }}
      containers:
        - name: main
          image: registry.example:5000/widget:{{ .Chart.Version }}
          args: [{{ .Values.logLevel }}]
          env: {{ toJson .Values.env }}
          envFrom:
            - secretRef: {name: {{ include "widget.secret" . }}}
            - configMapRef: {name: tuning, optional: true}
            {{- if and .Values.backup.enabled .Values.backup.existingSecret }}
            - secretRef: {name: {{ .Values.backup.existingSecret }}}
            {{- end }}
{{- if .Values.serviceAccount.create }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "widget.account" . }}
{{- end }}
{{- if not .Values.database.existingSecret }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "widget.secret" . }}
stringData:
  password: {{ randAlphaNum 12 | quote }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: unused
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: elections
  namespace: locks
