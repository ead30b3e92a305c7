{{- define "syncmend.name" -}}
{{- ternary .Release.Name (printf "%s-syncmend" .Release.Name) (contains "syncmend" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "syncmend.selector" -}}
app.kubernetes.io/name: syncmend
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "syncmend.metadata" -}}
name: {{ include "syncmend.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "syncmend.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* One variable from the Secret. The argument is a list: the root, the variable, the key, and whether it is optional. */}}
{{- define "syncmend.secretEnv" -}}
- name: {{ index . 1 }}
  valueFrom:
    secretKeyRef:
      name: {{ (index . 0).Values.secretName | quote }}
      key: {{ index . 2 }}
      optional: {{ index . 3 }}
{{- end -}}
