package render

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/remote"
)

func TestSourceType(t *testing.T) {
	f := newFixture(t, `
-- both/Chart.yaml --
{apiVersion: v2, name: c, version: 1.0.0}
-- both/templates/a.yaml --
@ConfigMap from-helm
-- both/kustomization.yaml --
resources: [a.yaml]
-- both/a.yaml --
@ConfigMap from-file
-- jsonnet/main.jsonnet --
{apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: 'from-jsonnet'}}
`)
	for source, want := range map[string]string{
		"path: both":                            "kustomize from-file",
		"path: both, helm: {}":                  "kustomize from-file",
		"path: both, directory: {recurse: no}":  "kustomize from-file",
		"path: ./both/, helm: {releaseName: r}": "helm from-helm",
		"path: both, directory: {include: a*}":  "directory from-file",
		"path: both/templates":                  "directory from-helm",
		"path: jsonnet":                         "jsonnet from-jsonnet",
	} {
		result := f.local(source)
		kind, name, _ := strings.Cut(want, " ")
		expect(t, result, model.Full, name)
		if result.Sources[0].Type != model.SourceType(kind) || !result.Sources[0].Local {
			t.Errorf("%s: got %+v", source, result.Sources)
		}
	}
	expect(t, f.local("path: both, helm: {releaseName: r}, kustomize: {namePrefix: p}"), model.NotRendered, "", "broken app.yaml:2…only one type")
	expect(t, f.local("path: both, helm: {valueFiles: one.yaml}"), model.NotRendered, "", "broken…helm.valueFiles can't be of type string")
	expect(t, f.local("path: absent"), model.NotRendered, "", "broken app.yaml:2…path absent: file does not exist")
	expect(t, f.local("path: /both"), model.NotRendered, "", "broken…absolute")
	expect(t, f.app("shop", "project: default"), model.NotRendered, "", "broken…has no source")
	expect(t, f.app("shop", "sourceHydrator: {drySource: {repoURL: OWN, path: both}, syncSource: {path: jsonnet}}"), model.Full, "from-file")
}

func TestDirectoryFilters(t *testing.T) {
	f := newFixture(t, `
-- app/a.yaml --
# comment
@ConfigMap a
-- app/b.yml --
@ConfigMap b
-- app/c.json --
{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}}
-- app/d.txt --
@ConfigMap d
-- app/skipped.yaml --
# +argocd:skip-file-rendering
@ConfigMap skipped
-- app/values.yaml --
replicas: 2
-- app/deep/er/e.yaml --
@ConfigMap e
`)
	for options, want := range map[string]string{
		"":                                    "a b c",
		"recurse: true":                       "a b c e",
		"recurse: true, include: '*.yaml'":    "a e",
		"recurse: true, exclude: 'deep/*'":    "a b c",
		"include: '{a,b}.*', exclude: 'b.*'":  "a",
		"disableExtensionFilter: true":        "a b c d",
		"recurse: true, include: 'er/e.yaml'": "",
	} {
		expect(t, f.local("path: app, directory: {"+options+"}"), model.Full, want)
	}
	expectOrigin(t, named(t, f.local("path: app"), "a"), "manifest app/a.yaml:2 #0")
}

func TestFaultsInADirectoryCostOnlyTheirFile(t *testing.T) {
	result := newFixture(t, `
-- app/a.yaml --
@ConfigMap wave
  annotations: {argocd.argoproj.io/sync-wave: 1}
-- app/b.yaml --
@ConfigMap tabbed
	labels: {}
-- app/c.yaml --
version https://git-lfs.github.com/spec/v1
oid sha256:0
-- app/d.yaml --
@ConfigMap twice
data: {k: 1, k: 2}
-- app/e.yaml --
@SopsSecret sops
sops: {mac: "ENC[x]"}
`).local("path: app")
	expect(t, result, model.Partial, "sops twice wave", "broken app/b.yaml:5…tab", "unseen app/c.yaml…LFS", "broken app/a.yaml:1…sync-wave")
	expectOrigin(t, named(t, result, "sops"), "encrypted app/e.yaml:1 #0")
	if want := `[app/d.yaml:5: duplicate key "k"; the last one counts]`; fmt.Sprint(result.Remarks) != want {
		t.Errorf("got remarks %q", result.Remarks)
	}
}

func TestAnEmptySubmoduleIsUnseen(t *testing.T) {
	f := newFixture(t, `
-- .gitmodules --
[submodule "vendor"]
	path = vendor/upstream
-- app/kustomization.yaml --
resources: [a.yaml, ../vendor/upstream/deploy]
-- app/a.yaml --
@ConfigMap a
`)
	expect(t, f.local("path: vendor/upstream/deploy"), model.NotRendered, "", "unseen…submodule vendor/upstream")
	expect(t, f.local("path: app"), model.Partial, "a", "unseen app/kustomization.yaml:1…submodule")
}

func TestJsonnet(t *testing.T) {
	f := newFixture(t, `
-- app/main.jsonnet --
local make = import 'make.libsonnet';
function(count) [make(std.extVar('prefix') + i) for i in std.range(1, count)]
-- vendor/make.libsonnet --
function(name) {apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: name}}
`)
	const variables = "extVars: [{name: prefix, value: $ARGOCD_APP_NAME-}], tlas: [{name: count, value: '1+1', code: true}]"
	result := f.local("path: app, directory: {jsonnet: {libs: [vendor], " + variables + "}}")
	expect(t, result, model.Full, "shop-1 shop-2")
	expectOrigin(t, result.Objects[0], "jsonnet app/main.jsonnet:0 #0")
	expect(t, f.local("path: app, directory: {jsonnet: {"+variables+"}}"), model.NotRendered, "", "broken app/main.jsonnet:1…import make.libsonnet")
}

func TestTheLastSourceWins(t *testing.T) {
	result := newFixture(t, `
-- one/a.yaml --
@ConfigMap same
---
{apiVersion: batch/v1, kind: Job, metadata: {generateName: hook-}}
-- two/a.yaml --
@ConfigMap same
  namespace: shop
---
{apiVersion: batch/v1, kind: Job, metadata: {generateName: hook-}}
`).app("shop", "source: {repoURL: OWN, path: ignored}, sources: [{repoURL: OWN, path: one}, {repoURL: OWN, ref: values}, {repoURL: OWN, path: two}, {repoURL: OWN, path: absent}]")
	expect(t, result, model.Partial, "hook- hook- same", "broken")
	if same := named(t, result, "same"); same.Origin.Source != 2 || result.Gaps[0].Source != 3 || len(result.Sources) != 4 {
		t.Errorf("got %+v and %+v", same.Origin, result.Gaps)
	}
}

func TestPlugins(t *testing.T) {
	f := newFixture(t, "-- app/helmfile.yaml --\n-- out/deep/a.yaml --\n@ConfigMap a\n")
	expect(t, f.local("path: app, plugin: {name: helmfile}"), model.NotRendered, "", "unseen…plugin helmfile")
	for _, f.request.Rendered = range []string{"out", "out/deep/a.yaml"} {
		result := f.local("path: app, plugin: {}")
		if expect(t, result, model.Full, "a"); result.Sources[0].Type != model.Plugin {
			t.Errorf("got %+v", result.Sources)
		}
	}
}

func TestOtherRepos(t *testing.T) {
	f := newFixture(t, "")
	f.shelf["https://git.example.com/other"] = testtool.WriteTree(t, filesOf("-- app/a.yaml --\n@ConfigMap a\n"))
	result := f.app("shop", "source: {repoURL: 'https://git.example.com/other', path: app, targetRevision: v1}")
	expect(t, result, model.Full, "a")
	expectOrigin(t, result.Objects[0], "manifest https://git.example.com/other at v1:0 #0")

	result = f.app("shop", "source: {repoURL: 'https://user:hunter2@git.example.com/private', path: app, targetRevision: v1}")
	expect(t, result, model.NotRendered, "", "unseen app.yaml:2…private app at v1 was not fetched: offline")
	if remote := result.Gaps[0].Remote; remote.Path != "app" || remote.Version != "v1" || strings.Contains(result.Gaps[0].Reason, "hunter2") {
		t.Errorf("got %+v, %s", remote, result.Gaps[0].Reason)
	}
	result = f.app("shop", "source: {repoURL: 'https://git.example.com/known', path: app, kustomize: {namePrefix: p-}}")
	expect(t, result, model.Catalogued, "p-check p-operator widgets.example.com", "covered")
}

func TestRevisions(t *testing.T) {
	for _, c := range []struct {
		revision, head  string
		pinned, remarks bool
	}{
		{revision: "HEAD"},
		{revision: "current"},
		{revision: "develop", remarks: true},
		{revision: "release-1.2", remarks: true},
		{revision: "main", head: "0123abc", remarks: true},
		{revision: "develop", head: "ref: refs/heads/main", pinned: true, remarks: true},
		{revision: "v1.2.3", pinned: true, remarks: true},
		{revision: "shop-1.2.3", pinned: true, remarks: true},
		{revision: "1.*", pinned: true, remarks: true},
		{revision: "3f2a9c1d", pinned: true, remarks: true},
		{revision: "v9.0.0", pinned: true},
		{revision: "v9.0.0", head: "ref: refs/heads/v9.0.0"},
	} {
		files := filesOf("-- app/a.yaml --\n@ConfigMap a\n")
		if c.head != "" {
			files[".git/HEAD"] = c.head
		}
		f := fixtureOf(t, files)
		f.shelf["current"], f.shelf["v9.0.0"] = f.tree.Dir(), f.tree.Dir()
		result := f.local("path: app, targetRevision: '" + c.revision + "'")
		if expect(t, result, model.Full, "a"); result.Sources[0].Pinned != c.pinned || len(result.Remarks) > 0 != c.remarks {
			t.Errorf("%+v: got %+v, %q", c, result.Sources, result.Remarks)
		}
	}
}

func TestOfflineDoesNotCallARevisionMissing(t *testing.T) {
	f := newFixture(t, `
-- app/a.yaml --
@ConfigMap a
-- .git/HEAD --
ref: refs/heads/main
-- .git/refs/heads/main --
1111111111111111111111111111111111111111
-- .git/refs/heads/prod --
2222222222222222222222222222222222222222
`)
	fetcher, err := remote.New(remote.Options{Offline: true, CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	f.renderer = New(Options{Fetcher: fetcher})
	for revision, want := range map[string]string{"prod": "needs git", "gone": "has no revision gone"} {
		result := f.local("path: app, targetRevision: " + revision)
		if expect(t, result, model.Full, "a"); !result.Sources[0].Pinned || !strings.Contains(fmt.Sprint(result.Remarks), want) {
			t.Errorf("%s: got %+v, %q", revision, result.Sources, result.Remarks)
		}
	}
}

func TestAnotherRevisionIsRenderedWithoutTheEdits(t *testing.T) {
	f := newFixture(t, "-- app/a.yaml --\n@ConfigMap new\n")
	f.shelf["stable"] = testtool.WriteTree(t, filesOf("-- app/a.yaml --\n@ConfigMap old\n-- app/b.yaml --\n@ConfigMap gone\n"))
	f.tree = f.tree.With(map[string][]byte{"app/a.yaml": []byte("kind: Edited")})
	result := f.local("path: app, targetRevision: stable")
	if expect(t, result, model.Full, "gone old"); !result.Sources[0].Pinned {
		t.Error("another branch isn't pinned")
	}
	expectOrigin(t, named(t, result, "old"), "manifest app/a.yaml:0 #0")
	expectOrigin(t, named(t, result, "gone"), "manifest app/b.yaml of another revision:0 #0")
}

func TestOnlyWhatAnEditReachesIsRenderedAgain(t *testing.T) {
	f := newFixture(t, `
-- plain/a.yaml --
@ConfigMap a
-- shared/b.yaml --
@ConfigMap b
-- chart/Chart.yaml --
{apiVersion: v2, name: c, version: 1.0.0}
-- chart/templates/a.yaml --
@ConfigMap {{ .Values.name | default "default" }}
`)
	f.link("plain/b.yaml", "../shared/b.yaml")
	clean := f.tree
	for _, step := range []struct {
		file, text, plain, chart string
		jobs                     int32
	}{
		{"unread.yaml", "", "a b", "default", 2},
		{"other/unread.yaml", "", "a b", "default", 0},
		{"plain/a.yaml", "@ConfigMap edited", "b edited", "default", 1},
		{"plain/a.yaml", "@ConfigMap edited", "b edited", "default", 0},
		{"plain/a.yaml", "@ConfigMap again", "again b", "default", 1},
		{"plain/new.yaml", "@ConfigMap new", "a b new", "default", 1},
		{"shared/b.yaml", "@ConfigMap linked", "a linked", "default", 1},
		{"envs/optional.yaml", "name: appeared", "a b", "appeared", 1},
		{"unread.yaml", "", "a b", "default", 0},
	} {
		f.tree = clean.With(map[string][]byte{step.file: []byte(filesOf("-- f --\n" + step.text)["f"])})
		f.jobs.Store(0)
		expect(t, f.local("path: plain"), model.Full, step.plain)
		expect(t, f.local("path: chart, helm: {ignoreMissingValueFiles: true, valueFiles: [/envs/optional.yaml]}"), model.Full, step.chart)
		if f.jobs.Load() != step.jobs {
			t.Errorf("%+v took %d jobs", step, f.jobs.Load())
		}
	}
	expectOrigin(t, named(t, f.local("path: plain"), "b"), "manifest shared/b.yaml:1 #0")
}

func TestAppsShareARender(t *testing.T) {
	f := newFixture(t, "-- app/kustomization.yaml --\nresources: [a.yaml]\n-- app/a.yaml --\n@ConfigMap a\n")
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			if result := f.app(fmt.Sprint("app-", i), "source: {repoURL: OWN, path: app}"); len(result.Objects) != 1 {
				t.Errorf("got %+v", result)
			}
		})
	}
	if group.Wait(); f.jobs.Load() != 1 {
		t.Errorf("8 apps with one source took %d jobs", f.jobs.Load())
	}
}

func TestACancelledRenderIsNotRemembered(t *testing.T) {
	f := newFixture(t, "-- app/a.yaml --\n@ConfigMap a\n")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	request := f.request
	request.App = &model.Object{Body: kube.Fields{"spec": map[string]any{"source": map[string]any{"repoURL": ownURL, "path": "app"}}}}
	if _, err := f.renderer.App(ctx, f.tree, request); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	expect(t, f.local("path: app"), model.Full, "a")
}
