{{- define "widget.fullname" -}}
{{- $name := .Values.nameOverride | default .Chart.Name -}}
{{- $made := ternary .Release.Name (printf "%s-%s" .Release.Name $name) (contains $name .Release.Name) -}}
{{- .Values.fullnameOverride | default $made | trunc 24 | trimSuffix "-" -}}
{{- end -}}

{{- define "widget.namespace" -}}{{ .Values.namespaceOverride | default .Release.Namespace }}{{- end -}}

{{- define "widget.account" -}}{{ .Values.serviceAccount.name | default (include "widget.fullname" .) }}{{- end -}}

{{- define "widget.secret" -}}
{{ .Values.database.existingSecret | default (printf "%s-db" (include "widget.fullname" .)) }}
{{- end -}}
