apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "syncmend.metadata" . | nindent 2 }}
data:
  settings.yaml: |
    {{- toYaml .Values.settings | nindent 4 }}
  {{- with (.Values.argocdCA | default dict).pem }}
  argocd-ca.crt: {{ quote . }}
  {{- end }}
