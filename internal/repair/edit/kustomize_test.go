package edit

import (
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/argo"
)

func TestKustomize(t *testing.T) {
	overlay := func(more string) files {
		return files{
			"apps/dev.yaml": application("dev", "dev", ""), "dev/kustomization.yaml": "namePrefix: dev-\nresources:\n- ../base\n" + more,
			"base/kustomization.yaml": "resources:\n- job.yaml\n", "base/job.yaml": manifest("Job", "db", ""),
		}
	}
	prod := files{"apps/prod.yaml": application("prod", "prod", ""), "prod/kustomization.yaml": "resources:\n- ../base\n"}
	const inBase = `
base/job.yaml
+  annotations:
+    argocd.argoproj.io/sync-wave: "1"
`
	const inOverlay = `
dev/kustomization.yaml
+patches:
+- target:
+    kind: Job
+    name: db
+  patch: |
+    apiVersion: batch/v1
+    kind: Job
+    metadata:
+      name: db
+      annotations:
+        argocd.argoproj.io/sync-wave: "1"
`
	move := []ask{wave("dev Job", 1)}
	generatedJobs := func(more string) files {
		jobs := manifest("Job", "a", "") + "---\n" + manifest("Job", "b", "") + "---\n" + manifest("Job", "c", "")
		return merged(overlay(""), files{"base/job.yaml": "# DO NOT EDIT\n" + jobs + "---\n" + more})
	}
	moveThree := []ask{wave("dev Job dev-a", 1), wave("dev Job dev-b", 1), wave("dev Job dev-c", 1)}
	byName := func(name string) string {
		return strings.ReplaceAll(strings.TrimPrefix(inOverlay, "\ndev/kustomization.yaml\n+patches:\n"), "name: db", "name: "+name)
	}
	runExamples(t, []example{
		{name: "a base of its own", files: overlay(""), asks: move, changed: inBase},
		{name: "a shared base", files: merged(overlay(""), prod), asks: append(move, syncHook("dev Job")), reach: "dev",
			changed: inOverlay + "+        argocd.argoproj.io/hook: Sync\n"},
		{name: "a shared base when every user needs it", files: merged(overlay(""), prod), asks: append(move, wave("prod Job", 1)), changed: inBase},
		{name: "a generated base", files: merged(overlay(""), files{"base/job.yaml": "# DO NOT EDIT\n" + manifest("Job", "db", "")}), asks: move, changed: inOverlay},
		{name: "all of a kind share a patch, which spares one that has a wave", asks: moveThree,
			files: generatedJobs(manifest("Job", "d", "  annotations: {argocd.argoproj.io/sync-wave: '5'}\n")), changed: `
dev/kustomization.yaml
+patches:
+- target:
+    group: batch
+    kind: Job
+    annotationSelector: "!argocd.argoproj.io/sync-wave"
+  patch: |
+    apiVersion: batch/v1
+    kind: Job
+    metadata:
+      name: any
+      annotations:
+        argocd.argoproj.io/sync-wave: "1"
`},
		{name: "but not if one of the kind stays", asks: moveThree, files: generatedJobs(manifest("Job", "d", "")),
			changed: "dev/kustomization.yaml\n+patches:\n" + byName("a") + byName("b") + byName("c")},
		{name: "the overlay's patch file for that object", asks: move,
			files: merged(overlay("patches:\n- path: p.yaml\n"), prod, files{"dev/p.yaml": manifest("Job", "db", "spec:\n  backoffLimit: 1\n")}), changed: `
dev/p.yaml
+  annotations:
+    argocd.argoproj.io/sync-wave: "1"
`},
		{name: "the JSON patch that sets the field", asks: move, files: overlay(`patches:
- target: {kind: Job}
  patch: |-
    - op: add
      path: /metadata/annotations
      value:
        argocd.argoproj.io/sync-wave: "7"
`), changed: `
dev/kustomization.yaml
-        argocd.argoproj.io/sync-wave: "7"
+        argocd.argoproj.io/sync-wave: "1"
`},
		{name: "commonAnnotations overwrite any wave", asks: move, refused: "commonAnnotations in dev/kustomization.yaml",
			files: overlay("commonAnnotations:\n  argocd.argoproj.io/sync-wave: '7'\n")},
		{name: "a generator", asks: []ask{wave("dev ConfigMap", -1)}, files: overlay("configMapGenerator:\n- name: env\n  literals: [a=b]\n"), changed: `
dev/kustomization.yaml
+  options:
+    annotations:
+      argocd.argoproj.io/sync-wave: "-1"
`},
		{name: "an Application in a shared base keeps its other options", asks: []ask{option("dev-leaf", argo.ServerSideApply), option("dev-leaf", argo.CreateNamespace)},
			files: merged(overlay(""), prod, files{"base/job.yaml": application("leaf", "leaf", "  syncPolicy:\n    syncOptions: [PruneLast=true]\n"), "leaf/s.yaml": manifest("Secret", "s", "")}),
			changed: `
dev/kustomization.yaml
+patches:
+- target:
+    kind: Application
+    name: leaf
+  patch: |
+    apiVersion: argoproj.io/v1alpha1
+    kind: Application
+    metadata:
+      name: leaf
+    spec:
+      syncPolicy:
+        syncOptions:
+          - PruneLast=true
+          - ServerSideApply=true
+          - CreateNamespace=true
`},
		{name: "namespace", files: overlay(""), asks: []ask{namespace("dev", "jobs")}, changed: `
dev/kustomization.yaml
+- namespace.yaml
dev/namespace.yaml
+apiVersion: v1
+kind: Namespace
+metadata:
+  name: jobs
`},
	})
}
