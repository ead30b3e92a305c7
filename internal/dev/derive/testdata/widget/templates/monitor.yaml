{{- if and .Values.metrics.enabled .Values.metrics.monitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "widget.fullname" . }}
  namespace: {{ .Values.metrics.monitor.namespace | default .Release.Namespace }}
{{- end }}
