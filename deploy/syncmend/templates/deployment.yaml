{{- $sqlite := eq .Values.database.type "sqlite" }}
{{- if not (or $sqlite (eq .Values.database.type "postgres")) }}
{{- fail "database.type must be sqlite or postgres" }}
{{- end }}
{{- if and $sqlite (gt (int .Values.replicas) 1) }}
{{- fail "more than one replica needs database.type=postgres" }}
{{- end }}
{{- $ca := .Values.argocdCA | default dict }}
{{- if gt (len (compact (list $ca.pem $ca.configMapName $ca.secretName))) 1 }}
{{- fail "argocdCA takes only one of pem, configMapName and secretName" }}
{{- end }}
{{- $mountCA := or $ca.configMapName $ca.secretName }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "syncmend.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    type: {{ ternary "Recreate" "RollingUpdate" $sqlite }}
  selector:
    matchLabels:
      {{- include "syncmend.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "syncmend.selector" . | nindent 8 }}
      annotations:
        checksum/settings: {{ toJson .Values.settings | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      automountServiceAccountToken: false
      # A Service named syncmend would otherwise fill the environment with SYNCMEND_ variables.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
      {{- with index $.Values $key }}
      {{ $key }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      containers:
        - name: syncmend
          image: {{ printf "%s:%s" .Values.image.repository (toString (.Values.image.tag | default .Chart.AppVersion)) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [serve]
          env:
            - name: SYNCMEND_LISTEN
              value: ":8080"
            - name: SYNCMEND_SETTINGS
              value: /etc/syncmend/settings/settings.yaml
            - name: SYNCMEND_PRIVATE_KEY_FILE
              value: /etc/syncmend/key/private-key.pem
            {{- if or $ca.pem $mountCA }}
            - name: SYNCMEND_ARGOCD_CA_FILE
              value: /etc/syncmend/{{ if $ca.pem }}settings{{ else }}ca{{ end }}/argocd-ca.crt
            {{- end }}
            {{- with .Values.githubApiUrl }}
            - name: GITHUB_API_URL
              value: {{ quote . }}
            {{- end }}
            {{- if $sqlite }}
            - name: SYNCMEND_DATABASE
              value: /data/syncmend.db
            {{- else }}
            {{- include "syncmend.secretEnv" (list . "SYNCMEND_DATABASE" "database" false) | nindent 12 }}
            {{- end }}
            {{- include "syncmend.secretEnv" (list . "SYNCMEND_APP_ID" "app-id" false) | nindent 12 }}
            {{- include "syncmend.secretEnv" (list . "SYNCMEND_WEBHOOK_SECRET" "webhook-secret" false) | nindent 12 }}
            {{- include "syncmend.secretEnv" (list . "SYNCMEND_ALERT_TOKEN" "alert-token" false) | nindent 12 }}
            {{- include "syncmend.secretEnv" (list . "SYNCMEND_PREVIOUS_WEBHOOK_SECRET" "previous-webhook-secret" true) | nindent 12 }}
            {{- include "syncmend.secretEnv" (list . "SYNCMEND_PREVIOUS_ALERT_TOKEN" "previous-alert-token" true) | nindent 12 }}
            {{- include "syncmend.secretEnv" (list . "ARGOCD_AUTH_TOKEN" "argocd-token" true) | nindent 12 }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: settings, mountPath: /etc/syncmend/settings, readOnly: true}
            - {name: key, mountPath: /etc/syncmend/key, readOnly: true}
            - {name: work, mountPath: /tmp}
            {{- if $sqlite }}
            - {name: data, mountPath: /data}
            {{- end }}
            {{- if $mountCA }}
            - {name: argocd-ca, mountPath: /etc/syncmend/ca, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: settings
          configMap:
            name: {{ include "syncmend.name" . }}
        - name: key
          secret:
            secretName: {{ .Values.secretName | quote }}
            defaultMode: 288 # 0440
            items:
              - {key: private-key, path: private-key.pem}
        - name: work
          emptyDir:
            sizeLimit: {{ .Values.workSize }}
        {{- if $sqlite }}
        - name: data
          persistentVolumeClaim:
            claimName: {{ include "syncmend.name" . }}
        {{- end }}
        {{- if $mountCA }}
        - name: argocd-ca
          {{- if $ca.secretName }}
          secret:
            secretName: {{ quote $ca.secretName }}
          {{- else }}
          configMap:
            name: {{ quote $ca.configMapName }}
          {{- end }}
            items:
              - {key: {{ $ca.key | default "ca.crt" | quote }}, path: argocd-ca.crt}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
