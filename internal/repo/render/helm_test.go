package render

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// bothHelms runs a test under the Argo CD versions that have Helm 3 and Helm 4.
func bothHelms(t *testing.T, files map[string]string, test func(*testing.T, *fixture)) {
	for _, minor := range []int{4, 5} {
		t.Run(fmt.Sprint("Argo CD 3.", minor), func(t *testing.T) {
			f := fixtureOf(t, files)
			f.request.Argo.Version = argo.Version{Major: 3, Minor: minor}
			test(t, f)
		})
	}
}

func TestHelmOrigins(t *testing.T) {
	files := filesOf(`
-- chart/Chart.yaml --
apiVersion: v2
name: shop
version: 1.0.0
dependencies:
  - {name: db, alias: main, version: 1.0.0, repository: "file://../db"}
  - {name: known, version: 2.0.0, repository: "https://charts.example.com"}
-- chart/values.yaml --
-- chart/crds/crd.yaml --
# comment
@CustomResourceDefinition crd
-- chart/templates/two.yaml --
@ConfigMap first
---
@Secret between
---
@ConfigMap second
-- db/Chart.yaml --
{apiVersion: v2, name: db, version: 1.0.0}
-- db/values.yaml --
-- db/templates/db.yaml --
@Service db
-- envs/prod.yaml --
`)
	files["chart/charts/known-2.0.0.tgz"] = string(pack(t, "-- Chart.yaml --\n{apiVersion: v2, name: known, version: 2.0.0}\n-- templates/a.yaml --\n@Service operator\n"))
	bothHelms(t, files, func(t *testing.T, f *fixture) {
		result := f.app("shop", "sources: [{repoURL: OWN, ref: values}, {repoURL: OWN, path: chart, helm: {valueFiles: [$values/envs/prod.yaml]}}]")
		expect(t, result, model.Full, "between crd db first operator second")
		const own = " | chart chart/Chart.yaml | values chart/values.yaml | values envs/prod.yaml"
		expectOrigin(t, named(t, result, "second"), "template chart/templates/two.yaml:0 #1"+own)
		expectOrigin(t, named(t, result, "crd"), "manifest chart/crds/crd.yaml:2 #0"+own)
		expectOrigin(t, named(t, result, "db"),
			"template db/templates/db.yaml:0 #0 | chart chart/Chart.yaml main | values db/values.yaml | values chart/values.yaml main | values envs/prod.yaml main")
		vendored := named(t, result, "operator")
		expectOrigin(t, vendored, "template chart known 2.0.0:0 #0 | chart chart/Chart.yaml known | values chart/values.yaml known | values envs/prod.yaml known")
		if vendored.Known == nil || vendored.StandIn != nil || named(t, result, "db").Known != nil {
			t.Errorf("got Known %v and StandIn %v", vendored.Known, vendored.StandIn)
		}
	})
}

func TestUnfetchedDependencies(t *testing.T) {
	bothHelms(t, filesOf(`
-- chart/Chart.yaml --
apiVersion: v2
name: shop
version: 1.0.0
dependencies:
  - name: known
    alias: operator
    version: ^1.0.0
    repository: https://charts.example.com
  - {name: redis, version: "~3.1", repository: "oci://registry.example.com", alias: cache, condition: cache.enabled}
  - {name: extras, version: 1.0.0, repository: "@private", tags: [extras]}
-- chart/Chart.lock --
dependencies: [{name: known, version: 1.4.2}]
-- chart/values.yaml --
global: {region: north}
operator: {replicas: 1, crds: false}
cache: {enabled: false}
tags: {extras: false}
-- chart/templates/a.yaml --
@ConfigMap own
`), func(t *testing.T, f *fixture) {
		result := f.local("path: chart, helm: {skipCrds: true, parameters: [{name: operator.crds, value: 'true'}]}")
		expect(t, result, model.Catalogued, "check operator own widgets.example.com", "covered chart/Chart.yaml:5: chart known 1.4.2 was not fetched: offline")
		got, _ := json.Marshal(result.Gaps[0].Remote)
		const want = `{"URL":"https://charts.example.com","Chart":"known","Path":"","Version":"1.4.2","Release":"shop","Namespace":"shop",` +
			`"Values":{"crds":true,"global":{"region":"north"},"replicas":1},"SkipCRDs":true}`
		if string(got) != want {
			t.Errorf("got %s", got)
		}
		standIn := named(t, result, "operator")
		expectOrigin(t, standIn, "catalog chart known 1.4.2:0 #0 | chart chart/Chart.yaml operator | values chart/values.yaml operator")
		if standIn.Size != 300_000 || standIn.StandIn == nil {
			t.Errorf("got %+v", standIn)
		}

		result = f.local("path: chart, helm: {valuesObject: {cache: {enabled: true}, tags: {extras: true}}}")
		expect(t, result, model.Partial, "check operator own widgets.example.com", "unseen chart/Chart.yaml:9: chart redis ~3.1", "unseen…@private", "covered")
		if !result.Gaps[0].Remote.Values.Bool("enabled") {
			t.Errorf("the values under the alias are missing: %v", result.Gaps[0].Remote.Values)
		}
	})
}

func TestAMissingLibraryCostsOnlyItsCallers(t *testing.T) {
	bothHelms(t, filesOf(`
-- chart/Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: common, version: 2.x, repository: "https://charts.example.com"}]}
-- chart/templates/caller.yaml --
{{ define "shop.name" }}kept{{ end }}
@ConfigMap {{ include "common.name" . }}
-- chart/templates/other.yaml --
@ConfigMap {{ include "shop.name" . }}
data: {checksum: {{ include (print $.Template.BasePath "/caller.yaml") . | sha256sum }}}
`), func(t *testing.T, f *fixture) {
		expect(t, f.local("path: chart"), model.Partial, "kept", `unseen chart/templates/caller.yaml:5…no template "common.name"`, "unseen…chart common 2.x")
	})
}

func TestRemoteChart(t *testing.T) {
	f := newFixture(t, "-- envs/prod.yaml --\nsuffix: prod\n")
	const sources = `sources: [{repoURL: OWN, ref: values}, {repoURL: "https://charts.example.com", chart: %s, targetRevision: "1.*",
		helm: {valueFiles: [ha.yaml, $values/envs/prod.yaml, "https://example.com/values.yaml"]}}]`
	f.shelf["https://example.com/values.yaml"] = "last: url"
	f.publish("web", `
-- Chart.yaml --
{apiVersion: v2, name: web, version: 1.7.0}
-- ha.yaml --
prefix: ha
-- templates/a.yaml --
@Service {{ .Values.prefix }}-{{ .Values.suffix }}-{{ .Values.last }}
`)
	result := f.app("shop", fmt.Sprintf(sources, "web"))
	expect(t, result, model.Full, "ha-prod-url")
	expectOrigin(t, result.Objects[0], "template chart web 1.7.0:0 #0 | values envs/prod.yaml")
	if fmt.Sprint(result.Remarks) != "[chart web was rendered at version 1.7.0]" {
		t.Errorf("got remarks %q", result.Remarks)
	}

	result = f.app("shop", fmt.Sprintf(sources, "private"))
	expect(t, result, model.NotRendered, "", "unseen app.yaml:2: chart private 1.* was not fetched")
	if gap := result.Gaps[0]; gap.Source != 1 || gap.Remote.Values.String("suffix") != "prod" || result.Sources[1].Type != model.Helm {
		t.Errorf("got %+v", gap.Remote)
	}
}

func TestHelmErrorsNameFileLineAndCause(t *testing.T) {
	for _, c := range []struct{ file, text, helm, want string }{
		{"templates/a.yaml", "\n{{ if }}", "", "broken chart/templates/a.yaml:2: missing value for if"},
		{"templates/a.yaml", "\n\n{{ required \"set a host\" .Values.host }}", "", "broken chart/templates/a.yaml:3: set a host"},
		{"templates/a.yaml", `{{ include "helper" . }}`, "", "broken chart/templates/_helpers.tpl:2…nil pointer"},
		{"templates/a.yaml", `{{ env "HOME" }}`, "", `broken chart/templates/a.yaml:1: function "env" not defined`},
		{"templates/a.yaml", "kind: A\na: b: c", "", "broken chart/templates/a.yaml…line 2 of document 1…mapping values"},
		{"values.yaml", "a: 1\nb: c: d", "", "broken chart/values.yaml:2: invalid YAML"},
		{"prod.yaml", "a: 1\n\tb: 2", "valueFiles: [prod.yaml]", "broken chart/prod.yaml:2…tab"},
		{"prod.yaml", "- a list", "valueFiles: [prod.yaml]", "broken chart/prod.yaml:1…array"},
		{"prod.yaml", "", "values: 'a: b: c'", "broken…helm.values:1: invalid YAML"},
		{"prod.yaml", "", "valueFiles: [absent.yaml]", "broken app.yaml:2: values file chart/absent.yaml: file does not exist"},
		{"prod.yaml", "", "valueFiles: ['secrets://prod.yaml']", "unseen…Helm plugin"},
		{"prod.yaml", "", "parameters: [{name: 'a[', value: hunter2}]", "broken…parameter a["},
		{"Chart.yaml", "{apiVersion: v2, name: shop}", "", "broken chart/Chart.yaml…version is required"},
		{"Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies:\n- {name: db, repository: 'file://../db'}", "", "broken chart/Chart.yaml:5: dependency db"},
		{"charts/db.tgz", "not gzip", "", "broken…chart/charts/db.tgz: not a chart archive"},
	} {
		files := filesOf("-- chart/Chart.yaml --\n{apiVersion: v2, name: shop, version: 1.0.0}\n-- chart/templates/_helpers.tpl --\n{{ define \"helper\" }}\n{{ .Values.a.b }}{{ end }}\n")
		files["chart/"+c.file] = c.text
		bothHelms(t, files, func(t *testing.T, f *fixture) {
			result := f.local("path: chart, helm: {" + c.helm + "}")
			if expect(t, result, model.NotRendered, "", c.want); strings.Contains(result.Gaps[0].Reason, "hunter2") {
				t.Error(result.Gaps[0].Reason)
			}
		})
	}
}

func TestRandomOutputIsSteadyAndMarked(t *testing.T) {
	files := filesOf(`
-- chart/Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0}
-- chart/templates/_helpers.tpl --
{{ define "stamp" }}{{ now | date "2006" }}{{ end }}
-- chart/templates/a.yaml --
@Job migrate-{{ randAlphaNum 3 | lower }}-{{ 2 | randNumeric }}
---
@ConfigMap steady
data: {words: "now {{ "randAlpha" }} {{ .Values.now }}{{/* }} now */}}", escaped: {{ "{{ now }}" | quote }}}
---
@ConfigMap year-{{ include "stamp" . }}
---
@Secret key
{{- $cert := genSignedCert "shop" nil (list "shop") 365 (genCA "ca" 365) }}
data: {key: {{ randBytes 16 }}, cert: {{ $cert.Cert | b64enc }}, hash: {{ "a" | htpasswd "b" }}}
`)
	bothHelms(t, files, func(t *testing.T, f *fixture) {
		result := f.local("path: chart")
		expect(t, result, model.Full, "key migrate-xxx-11 steady year-2025")
		for _, object := range result.Objects {
			if object.Volatile == (object.Name == "steady") {
				t.Errorf("%s: Volatile is %t", object.Name, object.Volatile)
			}
		}
		if words := named(t, result, "steady").Body.Map("data"); words["words"] != "now randAlpha " || words["escaped"] != "{{ now }}" {
			t.Errorf("got %q", words)
		}
	})
}

func TestCapabilities(t *testing.T) {
	f := newFixture(t, `
-- guarded/Chart.yaml --
{apiVersion: v2, name: a, version: 1.0.0}
-- guarded/templates/a.yaml --
{{ if .Capabilities.APIVersions.Has "example.com/v1" }}
@Widget guarded
{{ end }}
-- computed/Chart.yaml --
{apiVersion: v2, name: a, version: 1.0.0}
-- computed/templates/a.yaml --
{{ if print "example.com" "/v1" | .Capabilities.APIVersions.Has }}
@Widget computed
{{ end }}
-- plain/Chart.yaml --
{apiVersion: v2, name: b, version: 1.0.0}
`)
	guarded, plain := f.local("path: guarded"), f.local("path: plain")
	if expect(t, guarded, model.Full, ""); !guarded.ReadsCapabilities || plain.ReadsCapabilities {
		t.Errorf("ReadsCapabilities is %t and %t", guarded.ReadsCapabilities, plain.ReadsCapabilities)
	}
	f.request.APIVersions = []string{"unasked.example.com/v1"}
	expect(t, f.local("path: guarded"), model.Full, "")
	f.request.APIVersions = []string{"example.com/v1"}
	expect(t, f.local("path: guarded"), model.Full, "guarded")
	if f.local("path: plain"); f.jobs.Load() != 3 {
		t.Errorf("took %d jobs", f.jobs.Load())
	}
	expect(t, f.local("path: computed"), model.Full, "computed")
	f.request.APIVersions = nil
	expect(t, f.local("path: computed"), model.Full, "")
}

func TestArgoAppsIsReadFromItsValues(t *testing.T) {
	f := newFixture(t, `
-- wrapper/Chart.yaml --
{apiVersion: v2, name: w, version: 1.0.0, dependencies: [{name: argocd-apps, alias: apps, version: 2.0.0, repository: "https://argoproj.github.io/argo-helm"}]}
-- wrapper/values.yaml --
apps:
  projects: {team: {sourceRepos: ["*"]}}
  applications:
    web: {project: team, namespace: argocd, additionalAnnotations: {argocd.argoproj.io/sync-wave: -1}, source: {path: web}, unknown: dropped}
    removed: {project: team}
-- wrapper/prod.yaml --
apps: {applications: {removed: null}, applicationsets: {set: {generators: [{list: {}}]}}}
-- overlay/kustomization.yaml --
namePrefix: p-
helmCharts: [{name: argocd-apps, repo: "https://argoproj.github.io/argo-helm", version: 1.6.2, valuesFile: list.yaml}]
-- overlay/list.yaml --
applications: [{name: first}, {name: second}]
`)
	result := f.local("path: wrapper, helm: {valueFiles: [prod.yaml]}")
	expect(t, result, model.Full, "set team web")
	web := named(t, result, "web")
	const want = `{"apiVersion":"argoproj.io/v1alpha1","kind":"Application","metadata":{"annotations":{"argocd.argoproj.io/sync-wave":"-1"},` +
		`"name":"web","namespace":"argocd"},"spec":{"project":"team","source":{"path":"web"}}}`
	if string(web.JSON) != want {
		t.Errorf("got %s", web.JSON)
	}
	expectOrigin(t, web, "values wrapper/values.yaml:0 #0 | chart wrapper/Chart.yaml apps | values wrapper/values.yaml apps.applications.web | values wrapper/prod.yaml apps.applications.web")

	result = f.local("path: overlay")
	expect(t, result, model.Full, "p-first p-second")
	expectOrigin(t, named(t, result, "p-second"), "values overlay/list.yaml:0 #0 second | values overlay/list.yaml applications.1 | kustomization overlay/kustomization.yaml")

	result = f.app("shop", "source: {repoURL: argoproj.github.io, chart: argocd-apps, helm: {valuesObject: {applications: {inline: {project: a}}, itemTemplates: [{items: []}]}}}")
	expect(t, result, model.Partial, "inline", "unseen…itemTemplates")
	expectOrigin(t, result.Objects[0], "values chart argocd-apps:0 #0 | values applications.inline")
}
