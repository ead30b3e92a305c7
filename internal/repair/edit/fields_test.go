package edit

import (
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

func change(about string, op model.Op, value any, path ...any) ask {
	return askOne(about, func(app *model.App, obj *model.Object) model.Change {
		c := model.Change{App: app, Object: obj, Op: op, Path: kube.Path(path), Value: value, Index: model.AtEnd, What: "mend it"}
		if obj == nil {
			c.Target = model.OnApplication
		}
		return c
	})
}

func chartOf(values, template string) files {
	return files{
		"app.yaml": application("shop", "shop", ""), "shop/Chart.yaml": chartYAML,
		"shop/values.yaml": values, "shop/templates/route.yaml": manifest("Route", "r", template),
	}
}

const twoBackends = "spec:\n  old: false\n  backends:\n    - name: a\n      port: 80\n    - name: b\n"

func weights() []ask {
	return []ask{
		change("shop Route r", model.Set, 1.0, "spec", "backends", 0, "weight"),
		change("shop Route r", model.Set, 1.0, "spec", "backends", 1, "weight"),
	}
}

func TestFieldsInsideListsAndRemovals(t *testing.T) {
	plain := files{"app.yaml": application("shop", "shop", ""), "shop/route.yaml": manifest("Route", "r", twoBackends)}
	dropOld := change("shop Route r", model.Remove, nil, "spec", "old")
	vendored := files{
		"app.yaml": application("shop", "shop", ""), "shop/kustomization.yaml": "resources:\n  - vendor/route.yaml\n",
		"shop/vendor/route.yaml": manifest("Route", "r", twoBackends),
	}
	runExamples(t, []example{
		{name: "plain", files: plain, asks: append(weights(), dropOld), changed: `
shop/route.yaml
-  old: false
+      weight: 1
+      weight: 1
`},
		{name: "any value", files: plain, asks: []ask{
			change("shop Route r", model.Set, map[string]any{"share": 0.5, "of": []any{""}}, "spec", "backends", 1, "split"),
		}, changed: `
shop/route.yaml
+      split:
+        of:
+          - ""
+        share: 0.5
`},
		{name: "loop", asks: weights(), files: chartOf("names: [a, b]\n",
			"spec:\n  backends:\n  {{- range .Values.names }}\n    - name: {{ . }}\n  {{- end }}\n"), changed: `
shop/templates/route.yaml
+      weight: 1
`},
		{name: "printed value", asks: weights(), files: chartOf("to:\n  - name: a\n  - name: b\n",
			"spec:\n  backends: {{- toYaml .Values.to | nindent 4 }}\n"), changed: `
shop/values.yaml
+    weight: 1
+    weight: 1
`},
		{name: "removed from a value", asks: []ask{dropOld}, files: chartOf("all:\n  old: false\n  new: true\n",
			"spec: {{- toYaml .Values.all | nindent 2 }}\n"), changed: `
shop/values.yaml
-  old: false
`},
		{name: "null is not removed", asks: []ask{dropOld}, files: chartOf("old: false\n",
			"spec:\n  old: {{ .Values.old }}\n  new: true\n"), changed: `
shop/templates/route.yaml
-  old: {{ .Values.old }}
`},
		{name: "quoted in a loop", asks: []ask{change("shop Route r", model.Set, "25", "spec", "env", 1, "value")},
			files: chartOf("env: {A: x, B: 25}\n", "spec:\n  env:\n  {{- range $k, $v := .Values.env }}\n"+
				"    - name: {{ $k }}\n      value: {{ $v }}\n  {{- end }}\n"), changed: `
shop/templates/route.yaml
-      value: {{ $v }}
+      value: {{ $v | quote }}
`},
		{name: "one patch over a vendored base", files: vendored, asks: append(weights()[:1], dropOld), changed: `
shop/kustomization.yaml
+patches:
+  - target:
+      kind: Route
+      name: r
+    patch: |
+      - op: add
+        path: /spec/backends/0/weight
+        value: 1
+      - op: remove
+        path: /spec/old
`},
		{name: "map into a list", files: merged(plain, files{
			"app.yaml": application("shop", "shop", "  ignoreDifferences:\n    - kind: Secret\n"),
		}), asks: []ask{
			change("shop", model.Insert, model.Map{{Key: "kind", Value: "Route"}}, "spec", "ignoreDifferences"),
		}, changed: `
app.yaml
+    - kind: Route
`},
	})
}

func TestItemsAreRemovedByTheirFormerIndex(t *testing.T) {
	r := open(t, testtool.WriteTree(t, files{
		"app.yaml": application("shop", "shop", ""), "shop/route.yaml": manifest("Route", "r", twoBackends+"    - name: c\n"),
	}), "")
	result, err := r.apply(
		change("shop Route r", model.Remove, nil, "spec", "backends", 0),
		change("shop Route r", model.Remove, nil, "spec", "backends", 2))
	testtool.Must(t, err)
	if got := changedLines(result.Edits); got != "shop/route.yaml\n-    - name: a\n-      port: 80\n-    - name: c\n" {
		t.Errorf("the edit is\n%s", got)
	}
}
