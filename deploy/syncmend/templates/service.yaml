apiVersion: v1
kind: Service
metadata:
  {{- include "syncmend.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "syncmend.selector" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: http
