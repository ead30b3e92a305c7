apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-config
data:
  DATABASE_HOST: {{ .Values.database.host | quote }}
  DATABASE_NAME: {{ .Values.database.name | quote }}
