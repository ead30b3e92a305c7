{{- if .Values.webhook.enabled }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "widget.fullname" . }}-webhook
  namespace: {{ include "widget.namespace" . }}
spec:
  selector:
    app: {{ .Release.Name }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ include "widget.fullname" . }}
webhooks:
  - name: widgets.example.com
    failurePolicy: {{ .Values.webhook.failurePolicy }}
    clientConfig:
      service: {name: {{ include "widget.fullname" . }}-webhook, namespace: {{ include "widget.namespace" . }}}
    rules:
      - {apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets]}
{{- if eq .Values.webhook.tls "cert-manager" }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ include "widget.fullname" . }}
spec:
  secretName: {{ include "widget.fullname" . }}-tls
  issuerRef: {name: internal}
{{- end }}
{{- end }}
