apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "syncmend.metadata" . | nindent 2 }}
data:
  settings.yaml: |
    {{- toYaml .Values.settings | nindent 4 }}
