package argoconfig

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/source"
)

const (
	appCheckKey  = healthPrefix + "argoproj.io_Application"
	copiesHealth = `hs = {status = "Progressing"}
if obj.status ~= nil and obj.status.health ~= nil then hs.status = obj.status.health.status end
return hs`
)

func configMap(name string, pairs ...string) string {
	text := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata:\n"
	for i := 0; i < len(pairs); i += 2 {
		text += "  " + pairs[i] + ": " + strconv.Quote(pairs[i+1]) + "\n"
	}
	return text
}

func parse(t *testing.T, file, text string) []*model.Object {
	t.Helper()
	objects, err := manifest.Parse(file, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

// fixture is a repo in which one app deploys the files under argocd/, and has two children.
type fixture struct {
	files  map[string]string
	remote *model.Remote
	stated config.ArgoCD
}

func (f fixture) find(ctx context.Context, t *testing.T) (model.ArgoSettings, []model.Note, error) {
	t.Helper()
	tree, err := source.Open(testtool.WriteTree(t, f.files))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Close() })
	application := func(metadata string) *model.Object {
		return parse(t, "apps.yaml", "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {namespace: argocd, "+metadata+"}")[0]
	}
	root := &model.App{
		Name: "root", Object: application("name: root"), Cluster: argo.InCluster, Namespace: "argocd", Rendered: model.Full,
		Sources: []model.Source{{Local: true, Path: "argocd"}},
	}
	if f.remote != nil {
		root.Gaps, root.Rendered = []model.Gap{{Remote: f.remote, Location: model.Location{File: "apps.yaml"}}}, model.NotRendered
	}
	finder := Finder{Runner: Jobs(), Tree: tree, Stated: f.stated}
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		if declared := Read(name, []byte(f.files[name])); declared != nil {
			finder.Declarations = append(finder.Declarations, declared)
		}
		if strings.HasPrefix(name, "argocd/") && f.remote == nil {
			root.Objects = append(root.Objects, parse(t, name, f.files[name])...)
		}
	}
	return finder.Find(ctx, &model.World{Apps: []*model.App{
		root,
		{Name: "db", Object: application("name: db, labels: {gate: 'yes'}"), Parent: root},
		{Name: "web", Object: application("name: web"), Parent: root},
	}})
}

func deployed(pairs ...string) fixture {
	return fixture{files: map[string]string{"argocd/cm.yaml": configMap(settingsMap, pairs...)}}
}

func TestGateIsLearntByRunningTheCheck(t *testing.T) {
	usual := model.AppHealthCheck{Waits: model.On, FailsOnDegraded: true}
	const usesString = `return {status = string.sub("xProgressing", 2)}`
	for name, c := range map[string]struct {
		fixture
		want model.AppHealthCheck
		note string
	}{
		"none":   {fixture: deployed("url", "x"), want: model.AppHealthCheck{Waits: model.Off}},
		"usual":  {fixture: deployed(appCheckKey, copiesHealth), want: usual},
		"nested": {fixture: deployed(customizationsKey, "argoproj.io/Application:\n  health.lua: "+strconv.Quote(copiesHealth)), want: usual},
		"glob":   {fixture: deployed(customizationsKey, "argoproj.io/*:\n  health.lua: "+strconv.Quote(copiesHealth)), want: usual},
		"always healthy": {fixture: deployed(appCheckKey, `-- obj.status.health.status
return {status = "Healthy"}`), want: model.AppHealthCheck{Waits: model.Off}},
		"strict": {fixture: deployed(appCheckKey, `local s = obj.status
return {status = s.health.status == "Healthy" and s.sync.status == "Synced" and "Healthy" or "Progressing"}`),
			want: model.AppHealthCheck{Waits: model.On, NeedsSynced: true, PassesRunning: true}},
		"finished": {fixture: deployed(appCheckKey, `local s = obj.status
return {status = s.health.status == "Healthy" and s.operationState.phase == "Succeeded" and "Healthy" or "Progressing"}`),
			want: model.AppHealthCheck{Waits: model.On, NeedsSynced: true}},
		"opt-in": {fixture: deployed(appCheckKey, `if not (obj.metadata.labels or {}).gate then return {status = "Healthy"} end `+copiesHealth),
			want: model.AppHealthCheck{Waits: model.On, FailsOnDegraded: true, Exempt: map[string]bool{"web": true}}},
		"open libraries": {fixture: deployed(appCheckKey, usesString, openLibsPrefix+"argoproj.io_Application", "true"),
			want: model.AppHealthCheck{Waits: model.On, NeedsSynced: true}},
		"closed libraries": {fixture: deployed(appCheckKey, usesString), note: "can't be run"},
		"no os":            {fixture: deployed(appCheckKey, `return {status = os.getenv("HOME")}`, openLibsPrefix+"argoproj.io_Application", "true"), note: "non-function"},
		"no files":         {fixture: deployed(appCheckKey, `return dofile("health.lua")`), note: "non-function"},
		"syntax":           {fixture: deployed(appCheckKey, "if then"), note: "health.lua"},
		"endless":          {fixture: deployed(appCheckKey, "while true do end"), note: "past the limit of 3s"},
	} {
		got, notes, err := c.find(t.Context(), t)
		if diff := cmp.Diff(c.want, got.AppHealthCheck); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
		if (c.note != "") != (len(notes) == 1) || c.note != "" && !strings.Contains(notes[0].Message, c.note) {
			t.Errorf("%s: notes %v, want %q", name, notes, c.note)
		}
	}
}

func TestCancellingStopsACheck(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, _, err := deployed(appCheckKey, "while true do end").find(ctx, t); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestHolds(t *testing.T) {
	got, _, _ := deployed(healthPrefix+"example.com_Database", copiesHealth, healthPrefix+"PersistentVolumeClaim", `return {status = "Healthy"}`).find(t.Context(), t)
	want := map[kube.GroupKind]bool{{Group: "example.com", Kind: "Database"}: true, {Kind: "PersistentVolumeClaim"}: false}
	if !maps.Equal(got.Holds, want) {
		t.Errorf("got %v", got.Holds)
	}
}

func TestWhereSettingsHide(t *testing.T) {
	script := strconv.Quote(copiesHealth)
	values := "configs:\n  cm:\n    " + appCheckKey + ": " + script + "\n  params: {" + progressiveKey + ": true}\n"
	byURL := &model.Remote{URL: "https://raw.githubusercontent.com/argoproj/argo-cd/v2.13.1/manifests/install.yaml"}
	const controller = `apiVersion: apps/v1
kind: Deployment
metadata: {name: argocd-applicationset-controller}
spec: {template: {spec: {containers: [{image: "quay.io/argoproj/argocd:v3.5.1", args: [--enable-progressive-syncs]}]}}}`
	const operator = "apiVersion: argoproj.io/v1beta1\nkind: ArgoCD\n"
	type found struct {
		Version           argo.Version
		Gate, Progressive model.Switch
		File              string
	}
	version := func(major, minor int) argo.Version { return argo.Version{Major: major, Minor: minor} }
	for name, c := range map[string]struct {
		fixture
		want found
	}{
		"nowhere": {fixture{files: map[string]string{"a.yaml": "a: 1"}}, found{}},
		"deployed without them": {
			fixture{files: map[string]string{"argocd/cm.yaml": configMap(settingsMap), "argocd/a.yaml": configMap(parametersMap), "stale/values.yaml": values}},
			found{Gate: model.Off, Progressive: model.Off, File: "argocd/cm.yaml"}},
		"by hand without them": {fixture{files: map[string]string{"install/cm.yaml": configMap(settingsMap)}}, found{File: "install/cm.yaml"}},
		"values by hand": {fixture{files: map[string]string{"tf/values.yaml": values, "tf/Chart.yaml": "dependencies: [{name: argo-cd, version: 7.8.2}]"}},
			found{version(2, 14), model.On, model.On, "tf/values.yaml"}},
		"values inside a string": {fixture{files: map[string]string{"k3s.yaml": "spec:\n  chart: argo-cd\n  version: 8.0.1\n  valuesContent: " + strconv.Quote(values)}},
			found{version(3, 0), model.On, model.On, "k3s.yaml"}},
		"chart out of reach": {fixture{files: map[string]string{"a": ""}, remote: &model.Remote{Chart: chartName, Version: "9.4.1"}},
			found{version(3, 3), model.Off, model.Off, "apps.yaml"}},
		"image tag in values": {fixture{files: map[string]string{"a": ""}, remote: &model.Remote{Chart: chartName, Version: "9.4.1", Values: kube.Fields{
			"global": kube.Fields{"image": kube.Fields{"tag": "v3.5.0"}}, "configs": kube.Fields{"cm": kube.Fields{"create": false}},
		}}}, found{version(3, 5), model.Unset, model.Off, "apps.yaml"}},
		"URL with a JSON patch": {fixture{remote: byURL, files: map[string]string{"argocd/patch.yaml": "- {op: add, path: /data/" + appCheckKey + ", value: " + script + "}"}},
			found{version(2, 13), model.On, model.Off, "argocd/patch.yaml"}},
		"URL with a generator": {fixture{remote: byURL, files: map[string]string{
			"argocd/kustomization.yaml": "configMapGenerator: [{name: argocd-cm, files: [" + appCheckKey + "=app.lua]}]", "argocd/app.lua": copiesHealth,
		}}, found{version(2, 13), model.On, model.Off, "argocd/kustomization.yaml"}},
		"flag and image": {fixture{files: map[string]string{"argocd/a.yaml": controller, "argocd/b.yaml": configMap(parametersMap, progressiveKey, "false")}},
			found{version(3, 5), model.Unset, model.On, "argocd/a.yaml"}},
		"operator": {fixture{files: map[string]string{"argocd/cr.yaml": operator +
			"metadata: {name: a}\nspec: {resourceHealthChecks: [{group: argoproj.io, kind: Application, check: " + script + "}]}"}},
			found{Gate: model.On, Progressive: model.Off, File: "argocd/cr.yaml"}},
		"a tenant's": {fixture{files: map[string]string{"argocd/cr.yaml": operator + "metadata: {name: a, namespace: team}\nspec: {resourceHealthChecks: " +
			"[{group: argoproj.io, kind: Application, check: " + script + "}]}"}}, found{}},
		"stated": {fixture{files: map[string]string{"tf/values.yaml": values}, stated: config.ArgoCD{
			Version: "2.9", ApplicationHealthCheck: config.CheckNone, ProgressiveSyncs: new(false),
		}}, found{version(2, 9), model.Off, model.Off, "tf/values.yaml"}},
	} {
		got, _, err := c.find(t.Context(), t)
		if diff := cmp.Diff(c.want, found{got.Version, got.AppHealthCheck.Waits, got.ProgressiveSyncs, got.Location.File}); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestFilesSpareTheSelfManagingApplication(t *testing.T) {
	got, _, _ := fixture{files: map[string]string{
		"apps.yaml": "spec: {source: {helm: {valuesObject: {configs: {cm: {kustomize.buildOptions: --enable-helm}}}}}}", "install/cm.yaml": configMap(settingsMap),
	}}.find(t.Context(), t)
	if !slices.Equal(got.Files, []string{"install/cm.yaml"}) || got.KustomizeBuildOptions != "--enable-helm" {
		t.Errorf("got %+v", got)
	}
}

func TestChartVersion(t *testing.T) {
	for chart, want := range map[string]string{
		"5.46.7": "2.8", "9.5.11": "3.3", "9.5.12": "3.4", "v10.2.3": "3.5", "7.8.x": "2.14", "~8.1.0": "3.0", "7.x": "", "^8.0.0": "", "*": "", ">=5": "",
	} {
		if got := chartVersion(chart); got != versionIn(want) {
			t.Errorf("chart %s gave %v, want %q", chart, got, want)
		}
	}
}
