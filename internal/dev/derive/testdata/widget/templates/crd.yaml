{{- if .Values.crds.enabled }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
  {{- with merge (dict) .Values.crds.annotations .Values.commonAnnotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      schema:
        openAPIV3Schema:
          # Small as YAML, and six bytes a character as JSON.
          description: "{{ repeat (ternary 45000 10 .Values.crds.full) "<" }}"
    - name: v1alpha1
      served: false
{{- end }}
