package appset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/source"
)

const repoURL = "https://git.example.com/gitops"

func expand(t *testing.T, spec string, opts Options) Result {
	t.Helper()
	tree, err := source.Open(testtool.WriteTree(t, map[string]string{
		"apps/shop/app.yaml":        "name: shop\ndb: {size: 3}",
		"apps/Blog_2/app.yaml":      "- name: blog\n- name: wiki",
		"apps/shop/deep/app.yaml":   "name: deep",
		"apps/.hidden/x":            "",
		"bad/app.yaml":              "a: [",
		"envs/eu/x":                 "",
		"envs/base/x":               "",
		"addons/prod/values.yaml":   "",
		"charts/sets/Chart.yaml":    "",
		"charts/sets/templates/x":   "{{ .Values.prefix }}",
		"charts/other/Chart.yaml":   "",
		"charts/other/templates/x":  "{{ .Values.replicas }}",
		"clusters/in-cluster/v.yml": "",
		"clusters/edge/v.yml":       "",
	}))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Close() })
	text := "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: set, namespace: argocd}\nspec:\n  " +
		strings.NewReplacer("\n", "\n  ", "REPO", repoURL).Replace(spec)
	objects, err := manifest.Parse("set.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	opts.Runner, opts.Tree, opts.URL, opts.IsLocal = Jobs(), tree, repoURL, func(url string) bool { return url == repoURL }
	opts.Open = func(_ context.Context, url, _ string) (*source.Tree, error) {
		if url != repoURL {
			return nil, errors.New("offline")
		}
		return tree, nil
	}
	result, err := Expand(t.Context(), objects[0], opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// describe gives each app's name, and its pattern if it has one.
func describe(result Result) string {
	var names []string
	for _, app := range result.Apps {
		names = append(names, strings.TrimSuffix(app.Object.Name+"~"+app.Pattern, "~"))
	}
	return strings.Join(names, " ")
}

func named(name, generators string) string {
	return fmt.Sprintf("goTemplate: %t\ngenerators: [%s]\ntemplate: {metadata: {name: '%s'}}", strings.Contains(name, "{{ "), generators, name)
}

func TestGenerators(t *testing.T) {
	const dirs = "{git: {repoURL: REPO, directories: [{path: apps/*}]}}"
	known := Clusters{Complete: true, Known: []Cluster{
		{Name: "Edge_1", Server: "https://edge", Labels: map[string]string{"env": "prod"}}, {Name: "lab", Server: "https://lab"},
	}}
	for _, c := range []struct{ name, generators, want string }{
		{"{{a}}-{{values.b}}-{{c}}", "{list: {elements: [{a: x, values: {b: z}}]}}", "x-z-{{c}}"},
		{"{{ .a }}", `{list: {elements: [{a: x}], elementsYaml: "- a: z"}}`, "x z"},
		{"{{path[0]}}-{{path.basenameNormalized}}", dirs, "apps-blog-2 apps-shop"},
		{"{{ index .path.segments 1 | lower }}", "{git: {repoURL: REPO, directories: [{path: apps/s*, exclude: true}, {path: apps/*}]}}", "blog_2"},
		{"{{name}}", "{git: {repoURL: REPO, files: [{path: apps/*.yaml}]}}", "blog wiki shop deep"},
		{"{{db.size}}-{{p.path.filename}}", "{git: {repoURL: REPO, pathParamPrefix: p, files: [{path: apps/shop/app.yaml}]}}", "3-app.yaml"},
		{"{{ .name }}", "{git: {repoURL: REPO, files: [{path: 'apps/**/app.yaml'}, {path: '*/deep/*', exclude: true}]}}", "blog wiki shop"},
		{"{{ .values.v }}", "{git: {repoURL: REPO, directories: [{path: apps/shop}], values: {v: 'x-{{ .path.basename }}'}}}", "x-shop"},
		{"{{ .name }}", "{git: {repoURL: REPO, files: [{path: apps/*.yaml}]}, selector: {matchLabels: {db.size: '3'}}}", "shop"},
		{"{{nameNormalized}}", "{clusters: {}}", "edge-1 lab in-cluster"},
		{"{{metadata.labels.env}}", "{clusters: {selector: {matchLabels: {env: prod}}}}", "prod"},
		{`{{ .name }}{{ index .metadata.labels "env" }}`, "{clusters: {selector: {matchExpressions: [{key: env, operator: DoesNotExist}]}}}", "lab"},
		{"{{name}}", "{clusters: {selector: {matchLabels: {env: none}}}}", ""},
		{"n{{ len .clusters }}", "{clusters: {flatList: true}}", "n3"},
		{"{{ .e }}-{{ .path.basename }}-{{ .values.v }}", "{matrix: {generators: [{list: {elements: [{e: envs}]}}, " +
			"{git: {repoURL: REPO, directories: [{path: '{{ .e }}/e*'}], values: {v: '{{ .e }}{{ .path.basename }}'}}}]}}", "envs-eu-envseu"},
		{"{{ .k }}", "{matrix: {generators: [{git: {repoURL: REPO, files: [{path: apps/shop/app.yaml}]}}, " +
			`{list: {elementsYaml: '[{k: s{{ .db.size }}}]'}}]}}`, "s3"},
		{"{{name}}-{{values.size}}", "{merge: {mergeKeys: [server], generators: [{clusters: {values: {size: s}}}, " +
			"{list: {elements: [{server: 'https://lab', values.size: l}, {server: other, values.size: x}]}}]}}", "Edge_1-s lab-l in-cluster-s"},
		{`{{ hasKey . "a" }}`, "{matrix: {generators: [{list: {elements: [{a: null}]}}, {list: {elements: [{b: x}]}}]}}", "true"},
		{"{{a}}", "{list: {elements: [{a: x}], template: {metadata: {name: 'own-{{a}}'}, spec: {project: ''}}}}, {list: {elements: [{a: z}]}}", "own-x z"},
		{`{{ slugify 9 .a }}.{{ slugify 9 false .a }}`, "{list: {elements: [{a: Fix/The Thing}]}}", "fix-the.fix-the-t"},
	} {
		result := expand(t, named(c.name, c.generators), Options{Clusters: known})
		if got := describe(result); got != c.want || len(result.Gaps) > 0 {
			t.Errorf("%s\ngot %q, want %q; gaps %v", c.generators, got, c.want, result.Gaps)
		}
	}
}

func TestFaultsAreGaps(t *testing.T) {
	const one = "{list: {elements: [{a: x}]}}"
	many := "{list: {elements: [" + strings.Repeat("{a: x},", 101) + "]}}"
	for _, c := range []struct {
		spec, reason, apps string
		broken             bool
	}{
		{named("{{ .b }}", one) + "\ngoTemplateOptions: [missingkey=error]", `no entry for key "b"`, "", true},
		{named("{{ .a }}", one) + "\ngoTemplateOptions: [strict]", "unknown option", "", true},
		{named(`{{ env "HOME" }}`, one), `"env" not defined`, "", true},
		{named("same", one+","+one), "more than once", "same", true},
		{named("{{name}}", "{git: {repoURL: REPO, files: [{path: bad/*}, {path: apps/shop/app.yaml}]}}"), "bad/app.yaml doesn't parse", "shop", true},
		{named("{{a}}", "{matrix: {generators: ["+one+"]}},"+one), "takes two generators", "x", true},
		{named("{{a}}", "{matrix: {generators: ["+one+", {list: {elements: [{a: z}]}}]}}"), "to different values", "", true},
		{named("{{a}}", "{matrix: {generators: ["+many+","+many+"]}}"), "limit of 10000", "", false},
		{named(`{{ range until 99 }}{{ repeat 1000000 "x" }}{{ end }}`, one), "limit of 64 MiB", "", false},
		{named("{{path}}", "{git: {repoURL: elsewhere, directories: [{path: '*'}]}}"), "out of reach: offline", "", false},
		{named("pr-{{number}}", "{pullRequest: {github: {}}}"), "needs a running Argo CD", "pr-unknown-number~pr-*", false},
		{named("{{ .a }}-{{ .team.name }}", "{matrix: {generators: ["+one+", {plugin: {}}]}}") + "\ngoTemplateOptions: [missingkey=error]",
			"plugin generator", "x-unknown-name~x-*", false},
		{"generators: [{scmProvider: {}}]\ntemplate: {metadata: {name: a}, spec: {source: {repoURL: '{{url}}'}}}", "scmProvider", "", false},
	} {
		result := expand(t, c.spec, Options{})
		if len(result.Gaps) != 1 || !strings.Contains(result.Gaps[0].Reason, c.reason) || result.Gaps[0].Broken != c.broken ||
			result.Gaps[0].Location.File == "" || describe(result) != c.apps {
			t.Errorf("%.200s\ngot apps %q, gaps %+v", c.spec, describe(result), result.Gaps)
		}
	}
}

func TestUnknownClusters(t *testing.T) {
	const selected = "{clusters: {selector: {matchLabels: {env: prod}}, values: {dir: base}}}"
	keyed := func(elements string) string {
		return "generators: [{merge: {mergeKeys: [name], generators: [" + selected + ", {list: {elements: [" + elements + "]}}]}}]\n" +
			"template: {metadata: {name: 'a-{{name}}'}, spec: {source: {repoURL: REPO, path: 'envs/{{values.dir}}'}}}"
	}
	for _, c := range []struct {
		spec string
		opts Options
		want string
	}{
		{named("a-{{name}}", "{clusters: {}}"), Options{}, "a-in-cluster~a-*"},
		{named("{{metadata.labels.env}}-{{name}}", selected), Options{}, "prod-unknown-cluster~prod-*"},
		{named("{{name}}", selected), Options{}, "unknown-cluster"},
		{named("a-{{name}}", selected), Options{Clusters: Clusters{Reported: Cluster{Name: "eu"}}}, "a-eu"},
		{named(`{{ index .metadata.labels "x/tier" | default "gold" }}-{{ .metadata.labels.zone }}`, selected) + "\ngoTemplateOptions: [missingkey=error]",
			Options{}, "gold-unknown-zone~gold-*"},
		{keyed("{name: eu, values.dir: eu}, {name: us, values.dir: us}"), Options{}, "a-eu"},
		{keyed("{name: us, values.dir: us}"), Options{}, "a-unknown-cluster~a-*"},
		{keyed("{name: eu, values.dir: eu}"), Options{Wanted: []string{"a-asia"}}, "a-eu a-unknown-cluster~a-*"},
		{named("a{{values.v}}", "{merge: {mergeKeys: [server], generators: [{clusters: {selector: {matchLabels: {k: v}}, values: {v: base}}}, "+
			"{clusters: {selector: {matchLabels: {env: dev}}, values: {v: dev}}}]}}"), Options{}, "abase"},
	} {
		result := expand(t, c.spec, c.opts)
		if got := describe(result); got != c.want || len(result.Gaps) > 0 || len(result.Apps[0].Remarks) == 0 {
			t.Errorf("%s\ngot %q, want %q with a remark; gaps %v", c.spec, got, c.want, result.Gaps)
		}
	}
}

func TestSourcesFromUnknownAnnotations(t *testing.T) {
	app := func(sources string) App {
		sources = strings.NewReplacer("<", "{{metadata.annotations.", ">", "}}").Replace(sources)
		return expand(t, "generators: [{clusters: {}}]\ntemplate: {metadata: {name: a}, spec: {sources: ["+sources+"]}}", Options{}).Apps[0]
	}
	inferred := app(`{repoURL: '<repo>', ref: v}, {repoURL: '<repo>', targetRevision: '<rev>', path: '<base><dir>', helm: {valuesObject: {prefix: '<repo>'},
    ignoreMissingValueFiles: true, valueFiles: ['$v/addons/<env>/values.yaml', '$v/clusters/<id>/v.yml', '$v/<x>/none.yaml']}}`)
	want := kube.Fields{"repoURL": repoURL, "targetRevision": "HEAD", "path": "charts/sets", "helm": map[string]any{
		"valuesObject": map[string]any{"prefix": repoURL}, "ignoreMissingValueFiles": true,
		"valueFiles": []any{"$v/addons/prod/values.yaml", "$v/clusters/in-cluster/v.yml"},
	}}
	if diff := cmp.Diff(want, inferred.Object.Body.List("spec", "sources")[1]); diff != "" || inferred.Unseen || len(inferred.Remarks) < 3 {
		t.Errorf("%s\nremarks: %q", diff, inferred.Remarks)
	}
	if half := app("{repoURL: REPO, path: envs/eu}, {repoURL: REPO, path: 'envs/<env>'}"); half.Unseen || len(half.Gaps) != 1 || half.Gaps[0].Source != 1 {
		t.Errorf("one unknown source of two gave %+v", half)
	}
	for _, ambiguous := range []string{"{repoURL: REPO, path: 'envs/<env>'}", "{repoURL: '<repo>', path: nowhere}", "{repoURL: REPO, path: '<dir>'}"} {
		if got := app(ambiguous); !got.Unseen || len(got.Gaps) != 1 {
			t.Errorf("%s was taken for %s", ambiguous, got.Object.JSON)
		}
	}
}

func TestTemplatePatchAndOrigin(t *testing.T) {
	result := expand(t, `goTemplate: true
generators: [{git: {repoURL: REPO, files: [{path: apps/shop/app.yaml}]}}]
template:
  metadata: {name: '{{ .name }}', namespace: other, labels: {'{{ .name }}': x}}
  spec: {project: a, syncPolicy: {automated: {}, retry: {limit: 1}, syncOptions: [A=true]}}
templatePatch: |
  spec:
    project: b
    syncPolicy: {automated: null, syncOptions: [B=true], retry: {backoff: {factor: {{ .db.size }}}}}`, Options{})
	app := result.Apps[0]
	const want = `{"apiVersion":"argoproj.io/v1alpha1","kind":"Application","metadata":{"labels":{"shop":"x"},"name":"shop","namespace":"argocd"},` +
		`"spec":{"project":"a","syncPolicy":{"retry":{"backoff":{"factor":3},"limit":1},"syncOptions":["B=true"]}}}`
	origin := model.Origin{Kind: model.FromSet, File: "set.yaml", Line: 1, Layers: []model.Layer{{Kind: model.LayerParameters, File: "apps/shop/app.yaml"}}}
	if string(app.Object.JSON) != want || !cmp.Equal(app.Object.Origin, origin) || app.Params.String("path", "basename") != "shop" {
		t.Errorf("got %s from %+v with %v", app.Object.JSON, app.Object.Origin, app.Params)
	}
}

func TestRollingSteps(t *testing.T) {
	result := expand(t, `generators: [{list: {elements: [{k: stage, v: a}, {k: stage, v: b}, {k: other, v: c}]}}]
template: {metadata: {name: '{{v}}', labels: {'{{k}}': '{{v}}'}}}
strategy:
  type: RollingSync
  rollingSync:
    steps:
      - matchExpressions: [{key: stage, operator: In, values: [a]}]
      - matchExpressions: [{key: stage, operator: NotIn, values: [a]}]
      - matchExpressions: [{key: stage, operator: Exists}]
      - {}`, Options{})
	for i, want := range [][]int{{0, 3}, {1, 3}, {1, 2, 3}} {
		if got := result.Apps[i].Steps; !slices.Equal(got, want) || result.Steps != 4 {
			t.Errorf("%s is in steps %v of %d, want %v of 4", result.Apps[i].Object.Name, got, result.Steps, want)
		}
	}
}
