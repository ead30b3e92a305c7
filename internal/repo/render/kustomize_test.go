package render

import (
	"strings"
	"sync"
	"testing"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
)

func TestKustomizeOrigins(t *testing.T) {
	result := newFixture(t, `
-- base/kustomization.yaml --
resources: [two.yaml]
configMapGenerator: [{name: settings, literals: [a=1], options: {disableNameSuffixHash: true}}]
-- base/two.yaml --
@Service first
---
# comment
@Service "second"
-- a/kustomization.yaml --
resources: [../base]
namePrefix: a-
patches: [{target: {name: first}, patch: '[{"op": "add", "path": "/metadata/annotations", "value": {}}]'}]
-- top/kustomization.yaml --
resources: [../a, ../base]
configMapGenerator: [{name: a-settings, behavior: merge, literals: [b=2]}]
components: [part]
-- top/part/kustomization.yaml --
kind: Component
resources: [list.yaml]
-- top/part/list.yaml --
kind: List
items: [{apiVersion: v1, kind: Service, metadata: {name: listed}}]
`).local("path: top")
	expect(t, result, model.Full, "a-first a-second a-settings first listed second settings")
	const base, a, top = " | kustomization base/kustomization.yaml", " | kustomization a/kustomization.yaml", " | kustomization top/kustomization.yaml"
	expectOrigin(t, named(t, result, "first"), "manifest base/two.yaml:1 #0"+base+top)
	expectOrigin(t, named(t, result, "a-first"), "manifest base/two.yaml:1 #0 first"+base+a+top)
	expectOrigin(t, named(t, result, "a-second"), "manifest base/two.yaml:7 #0 second"+base+a+top)
	expectOrigin(t, named(t, result, "a-settings"), "generator base/kustomization.yaml:0 #0 settings"+base+a+top)
	expectOrigin(t, named(t, result, "listed"), "manifest top/part/list.yaml:1 #0 | kustomization top/part/kustomization.yaml"+top)
	for _, object := range result.Objects {
		if strings.Contains(string(object.JSON), "syncmend") {
			t.Errorf("a mark is left in %s", object.JSON)
		}
	}
}

func TestPatchesReachStandIns(t *testing.T) {
	result := newFixture(t, `
-- base/kustomization.yaml --
resources:
  - own.yaml
  - https://example.com/known/install.yaml
-- base/own.yaml --
@Service own
spec: {ports: [{port: 1}]}
-- app/kustomization.yaml --
namespace: tools
namePrefix: p-
resources: [../base]
patchesStrategicMerge: [merge.yaml]
patches:
  - target: {kind: Service}
    patch: |
      - {op: replace, path: /spec/ports/0/port, value: 2}
      - {op: add, path: /metadata/annotations/argocd.argoproj.io~1sync-wave, value: "-1"}
  - target: {name: operator}
    patch: "- {op: replace, path: /spec/type, value: NodePort}"
replacements:
  - source: {kind: Service, name: own}
    targets: [{select: {kind: Service}, fieldPaths: [spec.ports.0.name], options: {create: true}}]
-- app/merge.yaml --
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com, annotations: {argocd.argoproj.io/sync-options: ServerSideApply=true}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: check}, $patch: delete}
---
@ConfigMap not-in-the-catalog
`).local("path: app")
	expect(t, result, model.Catalogued, "p-operator p-own widgets.example.com", "covered base/kustomization.yaml:3")
	if remote := result.Gaps[0].Remote; remote.URL != "https://example.com/known/install.yaml" || remote.Namespace != "tools" {
		t.Errorf("got %+v", remote)
	}
	crd := named(t, result, "widgets.example.com")
	if crd.Annotation(argo.OptionsAnnotation) != "ServerSideApply=true" || crd.Size != 300_000 || crd.StandIn == nil {
		t.Errorf("got %s of size %d", crd.JSON, crd.Size)
	}
	const metadata = `{"apiVersion":"v1","kind":"Service","metadata":{"annotations":{"argocd.argoproj.io/sync-wave":"-1"},"name":`
	for name, want := range map[string]string{
		"p-operator": metadata + `"p-operator","namespace":"tools"},"spec":{"type":"NodePort"}}`,
		"p-own":      metadata + `"p-own","namespace":"tools"},"spec":{"ports":[{"name":"p-own","port":2}]}}`,
	} {
		if got := string(named(t, result, name).JSON); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	expectOrigin(t, named(t, result, "p-operator"),
		"catalog https://example.com/known/install.yaml:0 #0 operator | kustomization base/kustomization.yaml | kustomization app/kustomization.yaml")
}

func TestWhatAimsAtAnUnseenBaseIsDropped(t *testing.T) {
	result := newFixture(t, `
-- app/kustomization.yaml --
resources: [own.yaml, "github.com/example/operator/config/default?ref=v1"]
components: [part]
replicas: [{name: manager, count: 2}]
vars: [{name: NAME, objref: {apiVersion: v1, kind: Service, name: manager}}]
configMapGenerator: [{name: manager-config, behavior: merge, literals: [a=1]}]
replacements: [{path: replacements.yaml}]
-- app/replacements.yaml --
- source: {kind: Deployment, name: manager}
  targets: [{select: {name: own}, fieldPaths: [data.unseen]}]
- source: {kind: ConfigMap, name: own}
  targets: [{select: {name: own}, fieldPaths: [data.seen]}]
-- app/part/kustomization.yaml --
kind: Component
patches: [{patch: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: manager}}"}]
-- app/own.yaml --
@ConfigMap own
data: {seen: old, unseen: old}
`).local("path: app")
	expect(t, result, model.Partial, "manager-config own", "unseen app/kustomization.yaml:1: https://github.com/example/operator config/default at v1 was not fetched")
	if data := named(t, result, "own").Body.Map("data"); data["seen"] != "own" || data["unseen"] != "old" {
		t.Errorf("got %v", data)
	}
}

func TestARealObjectOutranksItsStandIn(t *testing.T) {
	result := newFixture(t, `
-- app/kustomization.yaml --
resources: [own.yaml]
helmCharts:
  - name: known
    repo: https://charts.example.com
    namespace: tools
    skipHooks: true
    valuesInline: {replicas: 2}
-- app/own.yaml --
@Service operator
`).local("path: app")
	expect(t, result, model.Catalogued, "operator widgets.example.com", "covered app/kustomization.yaml:3")
	if remote := result.Gaps[0].Remote; named(t, result, "operator").StandIn != nil || remote.Namespace != "tools" || !remote.SkipCRDs || remote.Values["replicas"] != 2.0 {
		t.Errorf("got %+v", remote)
	}
}

func TestRemoteBasesAreFetchedByTheParent(t *testing.T) {
	f := newFixture(t, `
-- app/kustomization.yaml --
resources: ["ssh://git@git.example.com/team/base.git//deploy?ref=v1"]
patches: [{path: "https://example.com/patch.yaml"}]
configMapGenerator: [{name: files, files: ["https://example.com/motd.txt"], options: {disableNameSuffixHash: true}}]
`)
	f.shelf["ssh://git@git.example.com/team/base.git"] = testtool.WriteTree(t, filesOf(`
-- deploy/kustomization.yaml --
resources: [../a.yaml, "https://example.com/b.yaml"]
-- a.yaml --
@Service a
`))
	f.shelf["https://example.com/b.yaml"] = "{apiVersion: v1, kind: Service, metadata: {name: b}}"
	f.shelf["https://example.com/patch.yaml"] = "{apiVersion: v1, kind: Service, metadata: {name: b, labels: {patched: 'yes'}}}"
	f.shelf["https://example.com/motd.txt"] = "hello"
	result := f.local("path: app")
	expect(t, result, model.Full, "a b files")
	expectOrigin(t, named(t, result, "b"), "manifest https://example.com/b.yaml:0 #0 | kustomization app/kustomization.yaml")
	if named(t, result, "b").Label("patched") != "yes" || named(t, result, "files").Body.String("data", "motd.txt") != "hello" {
		t.Errorf("got %s and %s", named(t, result, "b").JSON, named(t, result, "files").JSON)
	}
}

func TestFormsOfRemoteEntries(t *testing.T) {
	for entry, want := range map[string]string{
		"https://github.com/o/r/releases/download/v1/install.yaml": "https://github.com/o/r/releases/download/v1/install.yaml||",
		"https://example.com/install?version=2":                    "https://example.com/install?version=2||",
		"https://github.com/o/r/config/default/?ref=abc":           "https://github.com/o/r|config/default|abc",
		"https://github.com/o/r/apps/web":                          "https://github.com/o/r|apps/web|",
		"github.com/o/r?ref=v5":                                    "https://github.com/o/r||v5",
		"git@gitlab.com:group/sub/r.git/base?version=v2":           "git@gitlab.com:group/sub/r.git|base|v2",
		"git::https://example.com/a/b/c//base":                     "https://example.com/a/b/c|base|",
		"https://dev.azure.com/o/p/_git/r/base":                    "https://dev.azure.com/o/p/_git/r|base|",
	} {
		result := newFixture(t, "-- app/kustomization.yaml --\nresources: ['"+entry+"']\n").local("path: app")
		expect(t, result, model.NotRendered, "", "unseen…not fetched")
		if remote := result.Gaps[0].Remote; remote.URL+"|"+remote.Path+"|"+remote.Version != want {
			t.Errorf("%s: got %+v", entry, remote)
		}
	}
}

func TestKSOPS(t *testing.T) {
	result := newFixture(t, `
-- app/kustomization.yaml --
namespace: tools
generatorOptions: {annotations: {generated: "yes"}}
generators:
  - ksops.yaml
patches: [{target: {name: token}, patch: "- {op: add, path: /metadata/annotations/patched, value: 'yes'}"}]
-- app/ksops.yaml --
apiVersion: viaduct.ai/v1
kind: ksops
metadata: {name: generator, annotations: {config.kubernetes.io/function: "exec: {path: ksops}"}}
files: [./token.enc.yaml, all.enc.yaml]
secretFrom: [{metadata: {name: from-files}, envs: [a.env]}]
-- app/token.enc.yaml --
@Secret token
  annotations: {argocd.argoproj.io/sync-wave: "2"}
stringData: {key: "ENC[AES256_GCM,data:x]"}
sops: {mac: "ENC[x]"}
-- app/all.enc.yaml --
{apiVersion: "ENC[x]", kind: "ENC[x]", metadata: {name: "ENC[x]"}, sops: {mac: "ENC[x]"}}
`).local("path: app")
	expect(t, result, model.Partial, "from-files token", "unseen…app/all.enc.yaml is encrypted", "unseen app/kustomization.yaml:4…KSOPS")
	token := named(t, result, "token")
	expectOrigin(t, token, "encrypted app/token.enc.yaml:1 #0 | kustomization app/kustomization.yaml")
	if token.Namespace != "tools" || token.Annotation(argo.WaveAnnotation) != "2" || token.Annotation("patched") != "yes" || token.Annotation("generated") != "" {
		t.Errorf("got %s", token.JSON)
	}
}

func TestKustomizeErrorsNameFileLineAndCause(t *testing.T) {
	for _, c := range []struct{ kustomization, other, names, want string }{
		{"resources:\n- a.yaml\n- absent.yaml", "", "a", "broken base/kustomization.yaml:3…base/absent.yaml: file does not exist"},
		{"resources: [a.yaml]\nresource: []", "", "", `broken base/kustomization.yaml:2…unknown field "resource"`},
		{"resources:\n\t- a.yaml", "", "", "broken base/kustomization.yaml:2…tab"},
		{"resources: [a.yaml, ../app]", "", "a", "broken base/kustomization.yaml:1: app includes itself"},
		{"resources: [b.yaml]", "@Service b\n---\n@Service c\nspec: a: b", "", "broken base/b.yaml:10: invalid YAML"},
		{"resources: [b.yaml]", "apiVersion: v1\nkind: Job\nmetadata: {generateName: b-}", "", "broken base/b.yaml:1…generateName"},
		{"resources: [a.yaml, b.yaml]", "@Service a", "", "broken base/kustomization.yaml: Kustomize: may not add resource with an already registered id"},
		{"resources: [a.yaml]\npatches: [{path: b.yaml}]", "@Service b", "", "broken base/kustomization.yaml: Kustomize: no resource matches"},
		{"resources: [a.yaml]\npatches: [{patch: 'stringData: {key: hunter2}'}]", "", "", "broken base/kustomization.yaml…unable to parse"},
		{"secretGenerator: [{name: a, literals: [hunter2]}]", "", "", "broken base/kustomization.yaml"},
		{"secretGenerator: [{name: a, behavior: merge, literals: [k=hunter2]}]", "", "", "broken base/kustomization.yaml…cannot merge"},
		{"resources: [a.yaml]\ntransformers: [b.yaml]", "{apiVersion: example.com/v1, kind: Sed, metadata: {name: s}}", "a", "unseen base/kustomization.yaml:2…none is run"},
	} {
		t.Run(c.want, func(t *testing.T) {
			result := newFixture(t, "-- app/kustomization.yaml --\nresources: [../base]\n-- base/a.yaml --\n@Service a\n-- base/b.yaml --\n"+
				c.other+"\n-- base/kustomization.yaml --\n"+c.kustomization).local("path: app")
			coverage := model.Partial
			if c.names == "" {
				coverage = model.NotRendered
			}
			expect(t, result, coverage, c.names, c.want)
			if reason := result.Gaps[0].Reason; strings.Contains(reason, "hunter2") || strings.Contains(reason, "unit-") || strings.Contains(reason, ".syncmend") {
				t.Error(reason)
			}
		})
	}
}

func TestControlCharactersSurviveTheBuild(t *testing.T) {
	result := newFixture(t, `
-- app/kustomization.yaml --
resources: [a.yaml]
-- app/a.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {b: "1\x852"}}
`).local("path: app")
	if object := named(t, result, "a"); object.Body.String("data", "b") != "1\u00852" {
		t.Errorf("got %q", object.JSON)
	}
}

func TestKustomizeBefore58(t *testing.T) {
	f := newFixture(t, `
-- charts/kustomization.yaml --
{namespace: outer, helmCharts: [{name: c, namespace: inner}]}
-- charts/charts/c/Chart.yaml --
`+chartFile+`-- charts/charts/c/templates/a.yaml --
@Service a
  namespace: {{ .Release.Namespace }}
-- images/kustomization.yaml --
{resources: [a.yaml], images: [{name: web, newTag: new}]}
-- images/a.yaml --
@Policy policy
spec: {volumes: [secret], containers: [{image: "web:old"}]}
`)
	expect(t, f.local("path: images"), model.NotRendered, "", "broken…volumes")
	now := named(t, f.local("path: charts"), "a").Namespace
	f.request.Argo.Version = argo.Version{Major: 3, Minor: 2}
	if before := named(t, f.local("path: charts"), "a").Namespace; now != "inner" || before != "outer" {
		t.Errorf("the chart's object is in %s now, and in %s before", now, before)
	}
	if policy := named(t, f.local("path: images"), "policy"); !strings.Contains(string(policy.JSON), "web:new") {
		t.Errorf("got %s", policy.JSON)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := filesOf(`
-- app/kustomization.yaml --
resources: [a.yaml]
patches: [{path: patch.yaml}]
-- app/a.yaml --
@ConfigMap a
  annotations: {argocd.argoproj.io/sync-wave: 1}
---
@ConfigMap b
-- app/patch.yaml --
@ConfigMap b
data: {patched: "yes"}
-- chart/Chart.yaml --
{apiVersion: v2, name: c, version: 1.0.0}
-- chart/values.yaml --
name: c
-- chart/templates/a.yaml --
@ConfigMap {{ .Values.name }}
---
@ConfigMap d
`)
	render := func(save func(string) string) (text string) {
		files := map[string]string{}
		for name, content := range clean {
			files[name] = save(content)
		}
		result := fixtureOf(t, files).app("shop", "sources: [{repoURL: OWN, path: app}, {repoURL: OWN, path: chart}]")
		expect(t, result, model.Full, "a b c d")
		for _, object := range result.Objects {
			text += string(object.JSON) + model.Location{File: object.Origin.File, Line: object.Origin.Line}.String()
		}
		return text
	}
	want := render(func(text string) string { return text })
	for name, save := range map[string]func(string) string{
		"BOM and CRLF":     func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		"no final newline": strings.TrimSpace,
		"UTF-16":           func(text string) string { return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00" },
	} {
		if got := render(save); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, want)
		}
	}
}

func TestASchemaDoesNotOutliveItsBuild(t *testing.T) {
	f := newFixture(t, `
-- custom/kustomization.yaml --
{resources: [../plain], openapi: {path: schema.json}}
-- custom/schema.json --
{"definitions": {}}
-- plain/kustomization.yaml --
resources: [pod.yaml]
patches: [{patch: "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: two}]}}"}]
-- plain/pod.yaml --
@Pod a
spec: {containers: [{name: one}]}
`)
	var group sync.WaitGroup
	for _, prefix := range []string{"a", "b", "c"} {
		group.Go(func() {
			for _, c := range []struct {
				path       string
				containers int
			}{{"custom", 1}, {"plain", 2}} {
				result := f.local("path: " + c.path + ", kustomize: {namePrefix: " + prefix + "}")
				if len(result.Objects) != 1 || len(result.Objects[0].Body.List("spec", "containers")) != c.containers {
					t.Errorf("%s: got %+v", c.path, result)
				}
			}
		})
	}
	group.Wait()
}
