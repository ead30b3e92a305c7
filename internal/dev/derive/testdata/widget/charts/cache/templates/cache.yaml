apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Values.fullnameOverride | default (printf "%s-%s" .Release.Name .Chart.Name) }}
spec:
  template:
    spec:
      containers:
        - name: cache
          image: cache@sha256:00
