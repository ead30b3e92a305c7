package edit

import (
	"slices"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
)

func chartApp(helm, values, template string) files {
	return files{"apps/shop.yaml": application("shop", "chart", helm), "chart/Chart.yaml": chartYAML, "chart/values.yaml": values, "chart/templates/t.yaml": template}
}

func TestHelmTemplatesAndValues(t *testing.T) {
	hook := manifest("Job", "{{ .Release.Name }}-db", "  annotations:\n    helm.sh/hook: pre-install\n    helm.sh/hook-weight: \"5\"\n")
	fromValue := manifest("Job", "db", "  annotations:\n    argocd.argoproj.io/sync-wave: {{ .Values.job.order | quote }}\n")
	passesOn := manifest("Job", "db", "  {{- with .Values.job.annotations }}\n  annotations:\n    {{- toYaml . | nindent 4 }}\n  {{- end }}\n")
	second := files{"apps/other.yaml": application("other", "chart", "")}
	runExamples(t, []example{
		{name: "weight", files: chartApp("", "", hook), asks: []ask{wave("shop Job", 0)}, changed: `
chart/templates/t.yaml
-    helm.sh/hook-weight: "5"
+    helm.sh/hook-weight: "0"
`},
		{name: "hook into Sync", files: chartApp("", "", hook), asks: []ask{syncHook("shop Job", -1)}, changed: `
chart/templates/t.yaml
+    argocd.argoproj.io/hook: Sync
+    argocd.argoproj.io/sync-wave: "-1"
`},
		{name: "the right one of two documents", asks: []ask{wave("shop Job b", 1)},
			files: chartApp("", "a: a\nb: b\n", manifest("Job", "{{ .Values.a }}", "---\n")+manifest("Job", "{{ .Values.b }}", "  annotations:\n    x: z\n")), changed: `
chart/templates/t.yaml
+    argocd.argoproj.io/sync-wave: "1"
`},
		{name: "the value behind the field", files: chartApp("", "replicas: 2\njob:\n  order: 2\n", fromValue), asks: []ask{wave("shop Job", -1)}, changed: `
chart/values.yaml
-  order: 2
+  order: -1
`},
		{name: "the layer that wins", asks: []ask{wave("shop Job", -1)},
			files: chartApp("    helm:\n      values: |\n        job:\n          order: '2'\n", "job:\n  order: 2\n", fromValue), changed: `
apps/shop.yaml
-          order: '2'
+          order: '-1'
`},
		{name: "a parameter", asks: []ask{wave("shop Job", 4)},
			files: chartApp("    helm:\n      parameters:\n        - name: job.order\n          value: \"3\"\n", "job:\n  order: 2\n", fromValue), changed: `
apps/shop.yaml
-          value: "3"
+          value: "4"
`},
		{name: "a shared default is overridden", reach: "shop", asks: []ask{wave("shop Job", 4)},
			files: merged(second, chartApp("    helm:\n      valueFiles: [shop.yaml]\n", "job:\n  order: 2\n", fromValue), files{"chart/shop.yaml": "a: b\n"}), changed: `
chart/shop.yaml
+job:
+  order: 4
`},
		{name: "annotations that a shared template passes on", reach: "shop", version: "3.1", asks: []ask{wave("shop Job", 4)},
			files: merged(second, chartApp("", "job: {}\n", passesOn)), changed: `
apps/shop.yaml
+    helm:
+      valuesObject:
+        job:
+          annotations:
+            argocd.argoproj.io/sync-wave: "4"
`},
		// A key in the template, beside the printed map, would break the chart for its default of {}.
		{name: "a value of any name that is printed as the annotations", asks: []ask{wave("shop Job", 4)},
			files: merged(chartApp("    helm:\n      valueFiles: [shop.yaml]\n", "extra: {}\n", manifest("Job", "db", "  annotations:\n    {{- toYaml .Values.extra | nindent 4 }}\n")),
				files{"chart/shop.yaml": "extra:\n  a: b\n"}), changed: `
chart/shop.yaml
+  argocd.argoproj.io/sync-wave: "4"
`},
		{name: "a shared template as the only way", reach: "other shop", asks: []ask{wave("shop Job", 4)},
			files: merged(second, chartApp("", "", manifest("Job", "db", ""))), changed: `
chart/templates/t.yaml
+  annotations:
+    argocd.argoproj.io/sync-wave: "4"
`},
		{name: "a value that other objects read too is passed over", asks: []ask{wave("shop Job", 4)},
			files: chartApp("", "job: {}\n", passesOn+"---\n"+strings.Replace(passesOn, "kind: Job", "kind: CronJob", 1)), changed: `
chart/templates/t.yaml
-  {{- with .Values.job.annotations }}
+    argocd.argoproj.io/sync-wave: "4"
+  {{- with .Values.job.annotations }}
`},
		{name: "a named template", asks: []ask{wave("shop Job", 4)},
			files: merged(chartApp("", "", manifest("Job", "db", "  annotations:\n    {{- include \"order\" . | nindent 4 }}\n")),
				files{"chart/templates/_h.tpl": "{{- define \"order\" -}}\nargocd.argoproj.io/sync-wave: \"1\"\n{{- end }}\n"}), changed: `
chart/templates/_h.tpl
-argocd.argoproj.io/sync-wave: "1"
+argocd.argoproj.io/sync-wave: "4"
`},
		{name: "a random password is discounted", asks: []ask{wave("shop Secret", -1)},
			files: chartApp("", "", manifest("Secret", "db", "stringData:\n  p: {{ randAlpha 20 }}\n")), changed: `
chart/templates/t.yaml
+  annotations:
+    argocd.argoproj.io/sync-wave: "-1"
`},
		{name: "a pulled dependency takes a value under its alias", asks: []ask{wave("shop Job", 4)},
			files: merged(chartApp("", "db:\n  size: 1\n", ""), files{
				"chart/Chart.yaml":            chartYAML + "dependencies:\n  - {name: sql, alias: db, version: 1.0.0, repository: 'https://charts.example.com'}\n",
				"chart/charts/sql/Chart.yaml": strings.Replace(chartYAML, "chart", "sql", 1), "chart/charts/sql/values.yaml": "job: {}\n",
				"chart/charts/sql/templates/t.yaml": passesOn}), changed: `
chart/values.yaml
+  job:
+    annotations:
+      argocd.argoproj.io/sync-wave: "4"
`},
		{name: "a switch", files: chartApp("", "check:\n  enabled: true\n", "{{- if .Values.check.enabled }}\n"+hook+"{{- end }}\n---\n"+manifest("Secret", "s", "")),
			asks: []ask{askOne("shop Job", func(app *model.App, hook *model.Object) model.Change {
				return plan.SwitchHookOff(app, hook, model.ValueSetting{Path: []string{"check", "enabled"}, Value: false})
			})}, changed: `
chart/values.yaml
-  enabled: true
+  enabled: false
`},
		{name: "namespace", files: chartApp("", "", hook), asks: []ask{namespace("shop", "jobs")}, changed: `
chart/templates/namespace.yaml
+apiVersion: v1
+kind: Namespace
+metadata:
+  name: jobs
`},
	})
}

func TestApplicationsThatAChartMakes(t *testing.T) {
	loop := "{{- range .Values.apps }}\n---\n" + strings.Replace(application("{{ .name }}", "leaf", `  syncPolicy:
    syncOptions:
      - PruneLast=true
      {{- range .syncOptions }}
      - {{ . }}
      {{- end }}
{{- end }}
`), "  namespace: argocd\n", "  namespace: argocd\n  {{- with .wave }}\n  annotations:\n    argocd.argoproj.io/sync-wave: {{ . | quote }}\n  {{- end }}\n", 1)
	tree := merged(chartApp("", "apps:\n  - name: one\n    wave: 1\n  - name: two\n    wave: 1\n  - name: three\n", loop), files{"leaf/s.yaml": manifest("Secret", "s", "")})
	argocdApps := func(version, values string) files {
		source := "repoURL: https://argoproj.github.io/argo-helm\n    chart: argocd-apps\n    targetRevision: " + version + "\n    helm:\n      valuesObject:\n        applications:\n" + values +
			"            project: default\n            destination: {server: 'https://kubernetes.default.svc'}\n            source: {repoURL: '" + repoURL + "', path: leaf}\n"
		return files{"leaf/s.yaml": tree["leaf/s.yaml"], "apps/shop.yaml": strings.Replace(application("shop", "x", ""), "repoURL: "+repoURL+"\n    path: x\n", source, 1)}
	}
	const entryGains = `
apps/shop.yaml
+            additionalAnnotations:
+              argocd.argoproj.io/sync-wave: '2'
+            syncPolicy:
+              syncOptions:
+                - ServerSideApply=true
`
	runExamples(t, []example{
		{name: "entries", files: tree, reach: "shop two",
			asks: []ask{wave("shop Application two", 5), option("two", argo.ServerSideApply), wave("shop Application three", 6)}, changed: `
chart/values.yaml
-    wave: 1
+    wave: 5
+    syncOptions:
+      - ServerSideApply=true
+    wave: "6"
`},
		{name: "a field that no entry has", files: tree, asks: []ask{retry("two")}, reach: "one two three", changed: `
chart/templates/t.yaml
+    retry:
+      limit: 10
+      backoff:
+        duration: 15s
+        factor: 2
+        maxDuration: 5m
`},
		{name: "a default behind a variable", asks: []ask{option("one", argo.ServerSideApply)}, files: merged(tree, chartApp("", "policy:\n  syncOptions: [PruneLast=true]\n",
			"{{- $options := .Values.policy.syncOptions }}\n"+application("one", "leaf", "  syncPolicy:\n    syncOptions: {{ toJson $options }}\n"))), changed: `
chart/values.yaml
-  syncOptions: [PruneLast=true]
+  syncOptions: [PruneLast=true, ServerSideApply=true]
`},
		{name: "argocd-apps as a map", files: argocdApps("2.0.2", "          one:\n"), changed: entryGains,
			asks: []ask{wave("shop Application one", 2), option("one", argo.ServerSideApply)}},
		{name: "argocd-apps as a list", files: argocdApps("1.6.2", "          - name: one\n"), changed: entryGains,
			asks: []ask{wave("shop Application one", 2), option("one", argo.ServerSideApply)}},
	})
}

func TestAChecksumThatFollowsIsReported(t *testing.T) {
	deployment := "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: api\nspec:\n  template:\n    metadata:\n      annotations:\n" +
		"        checksum/config: {{ include (print .Template.BasePath \"/t.yaml\") . | sha256sum }}\n"
	tree := merged(chartApp("", "", manifest("ConfigMap", "c", "")), files{"chart/templates/d.yaml": deployment})
	result, err := open(t, testtool.WriteTree(t, tree), "").apply(wave("shop ConfigMap", -1))
	testtool.Must(t, err)
	if !slices.Equal(result.Restarts, []string{"Deployment api of shop"}) {
		t.Errorf("restarts: %q", result.Restarts)
	}
}
