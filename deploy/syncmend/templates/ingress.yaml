{{- if .Values.ingress.enabled }}
{{- $host := required "ingress.host is needed with ingress.enabled" .Values.ingress.host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "syncmend.metadata" . | nindent 2 }}
  {{- with .Values.ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecretName }}
  tls:
    - hosts: [{{ quote $host }}]
      secretName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          {{- range $route := ternary (list "github" "alerts") (list "github") .Values.ingress.alerts }}
          - path: /webhooks/{{ $route }}
            pathType: Exact
            backend:
              service:
                name: {{ include "syncmend.name" $ }}
                port:
                  name: http
          {{- end }}
{{- end }}
