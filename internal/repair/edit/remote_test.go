package edit

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
)

func remoteApp(source string) files {
	return files{"apps/shop.yaml": strings.Replace(application("shop", "x", ""), "repoURL: "+repoURL+"\n    path: x\n", source, 1)}
}

func TestWhatIsOutsideTheRepo(t *testing.T) {
	const chart = "repoURL: https://charts.external-secrets.io\n    chart: external-secrets\n    targetRevision: 0.17.0\n"
	applyCRD := []ask{option("shop CustomResourceDefinition secretstores", argo.ServerSideApply)}
	kustomized := func(text string) files {
		return files{"apps/shop.yaml": application("shop", "shop", ""), "shop/kustomization.yaml": text}
	}
	runExamples(t, []example{
		{name: "a value that the catalog knows", files: remoteApp(chart), asks: applyCRD, changed: `
apps/shop.yaml
+    helm:
+      values: |
+        crds:
+          annotations:
+            argocd.argoproj.io/sync-options: ServerSideApply=true
`},
		{name: "values in a folded string", files: remoteApp(chart + "    helm:\n      values: >\n        a: b\n"), asks: applyCRD, refused: "folded"},
		{name: "a chart that Kustomize inflates", asks: applyCRD,
			files: kustomized("helmCharts:\n- {name: external-secrets, repo: https://charts.external-secrets.io, version: 0.17.0}\n"), changed: `
shop/kustomization.yaml
+patches:
+- target:
+    kind: CustomResourceDefinition
+    name: secretstores.external-secrets.io
+  patch: |
+    apiVersion: apiextensions.k8s.io/v1
+    kind: CustomResourceDefinition
+    metadata:
+      name: secretstores.external-secrets.io
+      annotations:
+        argocd.argoproj.io/sync-options: ServerSideApply=true
`},
		{name: "a KSOPS file", asks: []ask{wave("shop Secret db", -1)}, files: merged(kustomized("generators:\n- ksops.yaml\n"), files{
			"shop/ksops.yaml":  "apiVersion: viaduct.ai/v1\nkind: ksops\nmetadata:\n  name: g\nfiles:\n- db.enc.yaml\n",
			"shop/db.enc.yaml": manifest("Secret", "db", "stringData:\n  a: ENC[AES256_GCM,data:abc]\nsops:\n  mac: ENC[AES256_GCM,data:abc]\n")}), changed: `
shop/kustomization.yaml
+patches:
+- target:
+    kind: Secret
+    name: db
+  patch: |
+    apiVersion: v1
+    kind: Secret
+    metadata:
+      name: db
+      annotations:
+        argocd.argoproj.io/sync-wave: "-1"
`},
		{name: "another repo", files: remoteApp("repoURL: https://user:token@git.example.com/team/other.git\n    path: deploy\n"),
			asks: []ask{namespace("shop", "jobs")}, refused: "make the change in git.example.com/team/other, under deploy"},
	})
}

func TestArgoSettingsAreNotEditedButAnApplicationBesideThemIs(t *testing.T) {
	settings := manifest("ConfigMap", "argocd-cm", "  namespace: argocd\ndata:\n  url: https://argocd.example.com\n")
	tree := files{"argocd/all.yaml": application("argocd", "argocd", "---\n") + settings}
	r := open(t, testtool.WriteTree(t, tree), "")
	example{asks: []ask{wave("argocd ConfigMap", -1)}, refused: "Argo CD's own settings"}.run(t, r)
	example{asks: []ask{option("argocd", argo.ServerSideApply)}, changed: `
argocd/all.yaml
+  syncPolicy:
+    syncOptions:
+      - ServerSideApply=true
`}.run(t, r)
}

func TestCancellationIsNotARefusal(t *testing.T) {
	r := open(t, testtool.WriteTree(t, plainApp("", manifest("Secret", "db", ""))), "")
	ctx, cancel := context.WithCancel(t.Context())
	load := func(ctx context.Context, _ *source.Tree) (*model.Repo, error) { cancel(); return nil, ctx.Err() }
	if _, err := Apply(ctx, r.State, load, r.resolve(wave("shop Secret", 1))); !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v", err)
	}
}
