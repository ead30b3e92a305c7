package discover

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render"
	"github.com/syncmend/syncmend/internal/repo/worker"
)

const edgeSecret = `---
apiVersion: v1
kind: Secret
metadata: {name: edge, labels: {argocd.argoproj.io/secret-type: cluster, env: prod}}
stringData: {name: edge, server: "https://edge.example.com"}
`

func TestAppFields(t *testing.T) {
	repo := loadRepo(t, files{"apps.yaml": app("a", "manifests", "project: team",
		"syncPolicy: {automated: {}, syncOptions: [A=b], retry: {limit: -1, refresh: true, backoff: {duration: '10'}}}") +
		app("b", "manifests", "syncPolicy: {automated: {enabled: false}}")}, Options{})
	a, b := find(t, repo, "a"), find(t, repo, "b")
	retry := argo.Retry{Limit: -1, Duration: 10 * time.Second, Factor: 2, MaxDuration: 3 * time.Minute, Refresh: true}
	if a.Project != "team" || !a.Automated || *a.Retry != retry || !slices.Equal(a.Options, []string{"A=b"}) || a.Namespace != "argocd" || a.Rendered != model.Full {
		t.Errorf("got %+v", a)
	}
	if b.Project != "default" || b.Automated || b.Retry != nil {
		t.Errorf("got %+v", b)
	}
}

func TestClustersHaveOneName(t *testing.T) {
	repo := loadRepo(t, files{
		"clusters/secret.yaml": edgeSecret,
		"nested/app.yaml":      app("nested", "manifests"),
		"apps.yaml": app("clusters", "clusters", "destination: {name: in-cluster}") +
			app("by-name", "nested", "destination: {name: edge}") +
			app("by-server", "manifests", "destination: {server: 'https://edge.example.com/'}") +
			set("{clusters: {selector: {matchLabels: {env: prod}}}}", "on-{{name}}", "manifests", "{server: '{{server}}'}"),
	}, Options{})
	for name, want := range map[string]string{"clusters": argo.InCluster, "by-name": "edge", "by-server": "edge", "on-edge": "edge", "nested": "edge"} {
		if got := find(t, repo, name); got.Cluster != want || got.Pattern != "" {
			t.Errorf("%s is on %s with the pattern %q, want %s", name, got.Cluster, got.Pattern, want)
		}
	}
}

func TestOwnClusterUnderAnotherName(t *testing.T) {
	const toEdge = "destination: {name: edge}"
	ownSecret := strings.Replace(edgeSecret, "edge.example.com", "kubernetes.default.svc", 1)
	for want, root := range map[string]string{
		argo.InCluster: app("root", "apps", toEdge),
		"edge":         app("root", "apps"), // a hub that gives edge an Argo CD of its own
	} {
		repo := loadRepo(t, files{"root.yaml": root, "apps/argo.yaml": app("argo", "argo", toEdge), "argo/secret.yaml": ownSecret}, Options{})
		if got := find(t, repo, "argo").Cluster; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestClustersFromSettingsAndEvidence(t *testing.T) {
	for want, opts := range map[string]Options{
		"default: shop-unknown-cluster": {Evidence: []model.Evidence{{App: "blog", Cluster: "eu"}}},
		"default: shop-eu":              {Evidence: []model.Evidence{{App: "shop-eu", Cluster: "eu"}}},
		"default: shop-us":              {Config: config.Config{Clusters: []config.Cluster{{Name: "us", Labels: map[string]string{"env": "prod"}}, {Name: "lab"}}}},
	} {
		repo := loadRepo(t, files{"set.yaml": set("{clusters: {selector: {matchLabels: {env: prod}}}}", "shop-{{name}}", "manifests", "{name: '{{name}}'}")}, opts)
		if got := outline(repo); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestBootstrap(t *testing.T) {
	project := func(name string) string { return object("argoproj.io/v1alpha1", "AppProject", name) }
	repo := loadRepo(t, files{
		"boot/root.yaml": app("root", "apps", "project: own") + object("v1", "Secret", "repo"),
		"boot/more.yaml": project("by-hand") + project("own") + project("managed") + object("v1", "Namespace", "argocd") + settings,
		"apps/a.yaml":    project("own") + project("managed"),
		"misc/a.yaml":    project("elsewhere"),
	}, Options{})
	var got []string
	for _, o := range repo.Worlds[0].Bootstrap {
		got = append(got, o.String())
	}
	if want := []string{"Secret repo", "AppProject by-hand", "AppProject own", "Namespace argocd"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRepoURL(t *testing.T) {
	at := func(url string, dirs ...string) string {
		text := ""
		for i, dir := range dirs {
			text += strings.Replace(app(fmt.Sprint("app", i), dir), repoURL, url, 1)
		}
		return text
	}
	const other = "https://github.com/other/charts"
	given := []string{repoURL}
	for name, c := range map[string]struct {
		apps         string
		opts         Options
		local, noted bool
	}{
		"another spelling":                 {at("git@github.com:Example/gitops", "a"), Options{RepoURLs: given}, true, false},
		"inferred":                         {at(other, "a"), Options{RepoURLs: []string{}}, true, true},
		"not inferred":                     {at(other, "x"), Options{RepoURLs: []string{}}, false, false},
		"an alias":                         {at(other, "a"), Options{RepoURLs: given, Config: config.Config{RepoAliases: []string{other}}}, true, false},
		"one path by chance":               {at(other, "a"), Options{RepoURLs: given}, false, false},
		"some paths by chance":             {at(other, "a", "b", "c", "x", "z"), Options{RepoURLs: given}, false, false},
		"a mirror":                         {at(other, "a", "b", "c"), Options{RepoURLs: given}, true, true},
		"in-cluster Git":                   {at("http://gitea.gitea:3000/ops/repo", "a"), Options{RepoURLs: given}, true, true},
		"a renamed owner":                  {at("https://github.com/old/gitops", "a"), Options{RepoURLs: given}, true, true},
		"a team's repo of the same layout": {at(other, "a", "b", "c") + app("own", "b"), Options{RepoURLs: given}, false, false},
		"a renamed repo":                   {at("https://github.com/example/old", "a"), Options{RepoURLs: given}, true, true},
		"a sibling repo":                   {at("https://github.com/example/old", "a") + app("own", "b"), Options{RepoURLs: given}, false, false},
		"an upstream":                      {at("https://github.com/old/gitops", "a") + app("own", "b"), Options{RepoURLs: given}, false, false},
	} {
		repo := loadRepo(t, files{"apps.yaml": c.apps, "a/x.yaml": settings, "b/x.yaml": settings, "c/x.yaml": settings}, c.opts)
		if got := find(t, repo, "app0"); got.Sources[0].Local != c.local || (noteOn(repo, "taken to be this repo") != nil) != c.noted {
			t.Errorf("%s: got %+v with %v", name, got.Sources, repo.Notes)
		}
	}
}

func TestScanningBelowTheTopIsNoted(t *testing.T) {
	top := testtool.WriteTree(t, files{"k8s/shop.yaml": app("shop", "k8s/shop"), "k8s/shop/a.yaml": settings, "apps/a.yaml": app("a", "k8s/shop")})
	if repo := mustLoad(t, newLoader(Options{}), openTree(t, top)); noteOn(repo, "--root") != nil {
		t.Errorf("at the top: %v", repo.Notes)
	}
	for dir, want := range map[string]string{"k8s": "--root k8s", "apps": "--root for this folder"} {
		if repo := mustLoad(t, newLoader(Options{}), openTree(t, filepath.Join(top, dir))); noteOn(repo, want) == nil {
			t.Errorf("%s: %v", dir, repo.Notes)
		}
	}
}

func TestChartsSeeTheCRDsOfTheirCluster(t *testing.T) {
	repo := loadRepo(t, files{
		"apps.yaml": app("crds", "crds") + app("near", "chart") + app("far", "chart", "destination: {name: edge}"),
		"crds/a.yaml": object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "probes.example.com") +
			"spec: {group: example.com, names: {kind: Probe}, versions: [{name: v1, served: true}]}",
		"chart/Chart.yaml":       chartYAML,
		"chart/templates/a.yaml": "{{ if .Capabilities.APIVersions.Has \"example.com/v1/Probe\" }}\n" + object("example.com/v1", "Probe", "a") + "{{ end }}",
	}, Options{})
	if near, far := find(t, repo, "near"), find(t, repo, "far"); len(near.Objects) != 1 || len(far.Objects) != 0 {
		t.Errorf("got %d objects near the CRD and %d on another cluster", len(near.Objects), len(far.Objects))
	}
}

func TestArgoVersionPicksHelm(t *testing.T) {
	for flag, want := range map[string]string{"": "v4", "3.1": "v3"} {
		repo := loadRepo(t, files{
			"apps.yaml":               app("argocd", "argocd") + app("shop", "chart"),
			"argocd/Chart.yaml":       chartYAML,
			"argocd/templates/a.yaml": object("apps/v1", "Deployment", "argocd-server") + `spec: {template: {spec: {containers: [{image: "quay.io/argoproj/argocd:v3.{{ 5 }}.1"}]}}}`,
			"chart/Chart.yaml":        chartYAML,
			"chart/templates/a.yaml":  object("v1", "ConfigMap", "{{ .Capabilities.HelmVersion.Version | trunc 2 }}"),
		}, Options{ArgoVersion: flag})
		if got := find(t, repo, "shop").Objects[0].Name; got != want {
			t.Errorf("with the flag %q the chart saw Helm %s, want %s", flag, got, want)
		}
	}
}

func TestSuppliedPluginOutput(t *testing.T) {
	repo := loadRepo(t, files{
		"app.yaml":      strings.Replace(app("shop", "manifests"), "path:", "plugin: {name: cue}, path:", 1),
		"out/shop.yaml": object("v1", "Service", "shop"), "out/other.yaml": settings,
	}, Options{Config: config.Config{Rendered: map[string]string{"shop": "out/shop.yaml"}}})
	if shop := find(t, repo, "shop"); len(shop.Objects) != 1 || shop.Objects[0].Kind != "Service" || shop.Object.Body.Get("spec", "source", "plugin") == nil {
		t.Errorf("got %+v", shop)
	}
}

// otherRepo serves one folder as every other repo, and knows no other revision of the scanned one.
type otherRepo struct {
	render.Fetcher
	dir string
}

func (f otherRepo) Repo(context.Context, string, string) (string, error) { return f.dir, nil }

func (otherRepo) Revision(context.Context, string, string) (string, bool, error) {
	return "", false, errors.New("no such revision")
}

func TestGitGeneratorsReadOtherRepos(t *testing.T) {
	generators := "{git: {repoURL: 'https://git.example.com/teams', files: [{path: '*.json'}]}}, " +
		"{git: {repoURL: '" + repoURL + "', revision: gone, files: [{path: own.json}]}}"
	repo := loadRepo(t, files{"set.yaml": set(generators, "{{team}}", "manifests", "{name: in-cluster}"), "own.json": `{"team": "own"}`},
		Options{Fetcher: otherRepo{dir: testtool.WriteTree(t, files{"a.json": `{"team": "far"}`})}})
	if far, own := find(t, repo, "far").Object.Origin, find(t, repo, "own").Object.Origin; len(far.Layers) != 0 || len(own.Layers) != 1 {
		t.Errorf("only a file of this repo is a layer: got %+v and %+v", far, own)
	}
}

type countingRunner struct {
	worker.Jobs
	calls atomic.Int64
}

func (r *countingRunner) Run(ctx context.Context, job string, request []byte) ([]byte, error) {
	r.calls.Add(1)
	return r.Jobs.Run(ctx, job, request)
}

func TestLoadingAgainRunsOnlyWhatChanged(t *testing.T) {
	runner := &countingRunner{Jobs: Jobs()}
	maps.Copy(runner.Jobs, render.Jobs())
	loader := New(Options{Renderer: render.New(render.Options{Runner: runner}), Runner: runner, RepoURLs: []string{repoURL}})
	tree := writeRepo(t, files{
		"set.yaml":         set("{git: {repoURL: '"+repoURL+"', files: [{path: params/*}]}}", "{{name}}", "chart", "{name: in-cluster}"),
		"params/a.yaml":    "name: a",
		"chart/Chart.yaml": chartYAML, "chart/templates/a.yaml": settings,
	})
	first := mustLoad(t, loader, tree)
	calls := runner.calls.Load()
	if again := mustLoad(t, loader, tree.With(map[string][]byte{"unread.yaml": []byte(settings)})); runner.calls.Load() != calls || outline(again) != outline(first) {
		t.Errorf("an edit that nothing reads ran %d jobs and gave %s", runner.calls.Load()-calls, outline(again))
	}
	edited := mustLoad(t, loader, tree.With(map[string][]byte{"params/a.yaml": []byte("name: b"), "new.yaml": []byte(app("c", "manifests"))}))
	if outline(edited) != "default: b c" || outline(mustLoad(t, loader, tree)) != "default: a" {
		t.Errorf("after edits: %s", outline(edited))
	}
}

func TestCancelledLoad(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := newLoader(Options{}).Load(ctx, writeRepo(t, files{"a.yaml": app("a", "manifests")})); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestScenariosAreOneWorldEach(t *testing.T) {
	scenarios := filepath.Join(testtool.Root(t), "testdata", "scenarios")
	entries, err := os.ReadDir(scenarios)
	if err != nil {
		t.Fatal(err)
	}
	settings := map[string]model.ArgoSettings{}
	for _, entry := range entries {
		repo := mustLoad(t, newLoader(Options{}), openTree(t, filepath.Join(scenarios, entry.Name(), "before")))
		if len(repo.Worlds) != 1 || !slices.Contains(repo.URLs, repoURL) {
			t.Fatalf("%s: %s at %v", entry.Name(), outline(repo), repo.URLs)
		}
		settings[entry.Name()] = repo.Worlds[0].Argo
		for i, a := range repo.Worlds[0].Apps {
			if a.Rendered != model.Full {
				t.Errorf("%s: %s has %v", entry.Name(), a.Name, a.Gaps)
			}
			if a.Parent != nil && (!slices.Contains(repo.Worlds[0].Apps[:i], a.Parent) || a.Set == nil && !slices.Contains(a.Parent.Objects, a.Object)) {
				t.Errorf("%s: %s doesn't follow from its parent", entry.Name(), a.Name)
			}
		}
	}
	got := []model.Switch{
		settings["child-waves-no-health-check"].AppHealthCheck.Waits, settings["child-waves-with-health-check"].AppHealthCheck.Waits, settings["bad-image"].AppHealthCheck.Waits,
		settings["rolling-flag-off"].ProgressiveSyncs, settings["rolling-parameter-files"].ProgressiveSyncs,
	}
	if diff := cmp.Diff([]model.Switch{model.Off, model.On, model.Unset, model.Off, model.On}, got); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkLoadAgain(b *testing.B) {
	repo := files{"root.yaml": app("root", "apps")}
	for i := range 2000 {
		name := fmt.Sprint("app", i)
		repo["apps/"+name+".yaml"], repo["src/"+name+"/a.yaml"] = app(name, "src/"+name), object("apps/v1", "Deployment", name)
	}
	loader, tree := newLoader(Options{RepoURLs: []string{repoURL}}), writeRepo(b, repo)
	mustLoad(b, loader, tree)
	edited := tree.With(map[string][]byte{"src/app7/a.yaml": []byte(settings)})
	b.ReportAllocs()
	for b.Loop() {
		mustLoad(b, loader, edited)
	}
}
