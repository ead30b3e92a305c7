package edit

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/dev/testtool"
)

const setYAML = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: all
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - list:
        elements:
          - name: one
            stage: late
          - name: two
            stage: late
  strategy:
    type: RollingSync
    rollingSync:
      steps:
        - matchExpressions:
            - {key: stage, operator: In, values: [early]}
        - matchExpressions:
            - {key: stage, operator: In, values: [late]}
  template:
    metadata:
      name: '{{ .name }}'
      labels:
        stage: '{{ .stage }}'
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: x}
      source: {repoURL: '` + repoURL + `', path: leaf}
      syncPolicy:
        syncOptions:
          - PruneLast=true
`

func stage(app, value string) ask {
	return labelled(app, "stage", value)
}

func TestApplicationSets(t *testing.T) {
	leaf := files{"leaf/s.yaml": manifest("Secret", "s", "")}
	set := func(replacements ...string) files {
		return merged(leaf, files{"set.yaml": strings.NewReplacer(replacements...).Replace(setYAML)})
	}
	inChart := merged(leaf, chartApp("", "apps:\n  - {name: one, stage: late}\n  - {name: two, stage: late}\n", strings.NewReplacer(
		"'{{ .name }}'", "'{{ `{{ .name }}` }}'", "'{{ .stage }}'", "'{{ `{{ .stage }}` }}'",
		"          - name: one\n            stage: late\n          - name: two\n            stage: late\n", "          {{- toYaml .Values.apps | nindent 10 }}\n").Replace(setYAML)))
	options := []ask{option("two", argo.ServerSideApply), option("two", argo.CreateNamespace)}
	const guarded = `
set.yaml
+  templatePatch: |
+    {{- if eq .name "two" }}
+    spec:
+      syncPolicy:
+        syncOptions:
+          - PruneLast=true
+          - ServerSideApply=true
+          - CreateNamespace=true
+    {{- end }}
`
	const inTemplate = "\nset.yaml\n+          - ServerSideApply=true\n"
	runExamples(t, []example{
		{name: "a list element", files: set(), asks: []ask{stage("two", "early")}, reach: "two", changed: `
set.yaml
-            stage: late
+            stage: early
`},
		{name: "an element that a chart makes", files: inChart, asks: []ask{stage("two", "early")}, reach: "two", changed: `
chart/values.yaml
-  - {name: two, stage: late}
+  - {name: two, stage: early}
`},
		{name: "a label that is the name", files: set("'{{ .stage }}'", "'{{ .name }}'", "[late]", "[one, two]"), asks: []ask{stage("two", "early")}, changed: `
set.yaml
-            - {key: stage, operator: In, values: [early]}
+            - {key: stage, operator: In, values: [early, two]}
-            - {key: stage, operator: In, values: [one, two]}
+            - {key: stage, operator: In, values: [one]}
`},
		{name: "a label that all share", files: set("'{{ .stage }}'", "late"), asks: []ask{stage("two", "early")}, refused: "no safe edit"},
		{name: "a new step", files: set(), asks: []ask{step("two", 1, "stage", "mid"), stage("two", "mid")}, changed: `
set.yaml
-            stage: late
+            stage: mid
+        - matchExpressions:
+            - key: stage
+              operator: In
+              values:
+                - mid
`},
		{name: "templatePatch for one app", files: set(), version: "3.1", asks: options, reach: "two", changed: guarded},
		{name: "templatePatch in a chart", files: inChart, version: "3.1", asks: options, reach: "two", changed: strings.NewReplacer(
			"set.yaml", "chart/templates/t.yaml", "{{-", "{{ `{{-", "}}", "}}` }}").Replace(guarded)},
		{name: "the template if the version is unknown", files: set(), asks: options[:1], reach: "one two", changed: inTemplate},
		{name: "the template if all need it", files: set(), version: "3.1", asks: []ask{options[0], option("one", argo.ServerSideApply)}, changed: inTemplate},
		{name: "a parameter that templatePatch reads", asks: options[:1], reach: "two", files: set("          - PruneLast=true\n", `          - PruneLast=true
  templatePatch: |
    {{- if .serverSideApply }}
    spec:
      syncPolicy:
        syncOptions: [PruneLast=true, ServerSideApply=true]
    {{- end }}
`), changed: "\nset.yaml\n+            serverSideApply: true\n"},
	})
}

func TestParameterFilesAndStepsFromValues(t *testing.T) {
	r := open(t, filepath.Join(testtool.Root(t), "testdata/scenarios/rolling-parameter-files/before"), "")
	label := ""
	for key, value := range r.resolve(stage("dns-solver", ""))[0].App.Object.Body.Map("metadata", "labels") {
		if value == "operators" {
			label = key
		}
	}
	example{asks: []ask{
		step("dns-solver", 3, label, "solvers"),
		labelled("dns-solver", label, "solvers"),
	}, changed: `
bootstrap/values.yaml
+  - solvers
services/dns/chart.app.yaml
-stage: operators  # with the other controllers
+stage: solvers  # with the other controllers
`}.run(t, r)
}
