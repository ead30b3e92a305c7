package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

const url = "https://github.com/example/gitops.git"

func application(name, source, server string) string {
	return fmt.Sprintf(`---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %[1]s, namespace: argocd}
spec:
  project: default
  source: {%s}
  destination: {server: %q, namespace: %[1]s}
  syncPolicy: {automated: {}}
`, name, source, server)
}

func local(name string) string {
	return application(name, "repoURL: '"+url+"', path: "+name, "https://kubernetes.default.svc")
}

func deployment(secret string) string {
	return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {template: {spec: {
  containers: [{name: web, image: web, envFrom: [{secretRef: {name: ` + secret + `}}]}]}}}}`
}

func planFor(t *testing.T, files map[string]string, request Request, apps ...string) *Plan {
	scan, err := engine.Scan(t.Context(), engine.Options{
		Dir: testtool.WriteTree(t, files), RepoURLs: []string{url}, Offline: true, CacheDir: t.TempDir(),
	})
	testtool.Must(t, err)
	defer scan.Tree.Close()
	request.Graph = scan.Graphs[0]
	request.URLs = scan.Repo.URLs
	for _, app := range request.Graph.World.Apps {
		if slices.Contains(apps, app.Name) {
			request.Apps = append(request.Apps, app)
		}
	}
	made, err := Make(request)
	testtool.Must(t, err)
	return made
}

func same(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnAppComesWithItsParentAndWhatItWaitsFor(t *testing.T) {
	made := planFor(t, map[string]string{
		"root.yaml":        local("apps"),
		"apps/all.yaml":    local("shop") + local("keys") + local("blog"),
		"shop/web.yaml":    deployment("key"),
		"keys/key.yaml":    "{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: shop}}",
		"blog/config.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: blog}}",
	}, Request{}, "shop")
	same(t, slices.Sorted(maps.Keys(made.Guard.Apps)), "apps", "keys", "shop")
	if len(made.Roots) != 1 || kubeapi.Name(made.Roots[0]) != "apps" {
		t.Errorf("the roots are %v", made.Roots)
	}
}

func TestWhatNothingProvidesIsAssumedUnlessShownAbsent(t *testing.T) {
	files := map[string]string{
		"app.yaml":         local("shop"),
		"shop/web.yaml":    deployment("key"),
		"shop/widget.yaml": "{apiVersion: example.com/v2, kind: Widget, metadata: {name: one}}",
	}
	same(t, planFor(t, files, Request{}).Notes.Assumed, "Namespace shop", "Secret shop/key", "the CRD of example.com/Widget")
	absent := Request{Absent: []kube.Ref{{Kind: "Namespace", Name: "shop"}}}
	same(t, planFor(t, files, absent).Notes.Assumed, "Secret shop/key", "the CRD of example.com/Widget")
}

func TestOneClusterIsRehearsed(t *testing.T) {
	remote := func(name, server string) string { return application(name, "repoURL: '"+url+"', path: shop", server) }
	made := planFor(t, map[string]string{
		"root.yaml":     local("apps"),
		"apps/all.yaml": remote("a", "https://east.example") + remote("b", "https://west.example") + remote("c", "https://west.example"),
		"shop/web.yaml": deployment("key"),
	}, Request{})
	same(t, slices.Sorted(maps.Keys(made.Guard.Apps)), "apps", "b", "c")
	if notes := strings.Join(made.Notes.LeftOut, "\n"); !made.Guard.OtherCluster || !strings.Contains(notes, "--app selects: a") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestSettingsThatRunProgramsAreDropped(t *testing.T) {
	made := planFor(t, map[string]string{"app.yaml": local("argocd"), "argocd/cm.yaml": `
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: argocd}
data:
  kustomize.buildOptions: --enable-exec --enable-helm --enable-alpha-plugins --helm-command ./run
  kustomize.path.v4: /bin/sh
  repositories: "[{url: 'https://other.example'}]"
  application.resourceTrackingMethod: label
  resource.customizations.health.PersistentVolumeClaim: return {status = "Healthy"}
  resource.customizations.useOpenLibs.Service: "true"
  resource.customizations.health.Service: io.popen("./run")
`}, Request{})
	settings := made.Guard.Settings
	for _, unwanted := range []string{"exec", "plugins", "./run", "/bin/sh", "other.example", "useOpenLibs"} {
		if strings.Contains(fmt.Sprint(settings), unwanted) {
			t.Errorf("%q is in %v", unwanted, settings)
		}
	}
	same(t, []string{
		settings["kustomize.buildOptions"], settings["application.resourceTrackingMethod"],
		settings["resource.customizations.health.PersistentVolumeClaim"],
	}, "--enable-helm", "label", `return {status = "Healthy"}`)
}

func TestASkeletonHasTheSizeOfTheRealObject(t *testing.T) {
	skeleton := `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": {"name": "as.example.com"}, "spec": {"versions": [{"name": "v1", "served": true}]}}`
	const size = 300_000
	object := &model.Object{
		Ref: kube.Ref{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}, JSON: []byte(skeleton), Size: size, StandIn: &model.StandIn{},
	}
	encoded, err := json.Marshal(manifestOf(object))
	testtool.Must(t, err)
	if len(encoded) < size || len(encoded) > size+500 {
		t.Errorf("it has %d bytes", len(encoded))
	}
}

func TestArgoLivesWhereTheApplicationsLand(t *testing.T) {
	unplaced := func(name string) string { return strings.Replace(local(name), ", namespace: argocd", "", 1) }
	for name, test := range map[string]struct{ root, child, namespace, watched string }{
		"none names a namespace":   {root: unplaced("apps"), child: unplaced("shop"), namespace: "apps"},
		"only the child names one": {root: unplaced("apps"), child: local("shop"), namespace: "argocd"},
		"the child lands elsewhere": {
			root: local("apps"), child: unplaced("shop"), namespace: "argocd", watched: "*",
		},
	} {
		made := planFor(t, map[string]string{
			"root.yaml": test.root, "apps/shop.yaml": test.child, "shop/web.yaml": deployment("key"),
		}, Request{})
		if made.Namespace != test.namespace || made.Params[appNamespaces] != test.watched {
			t.Errorf("%s: it lives in %s, and watches %q", name, made.Namespace, made.Params[appNamespaces])
		}
	}
}
