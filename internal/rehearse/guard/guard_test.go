package guard

import (
	"encoding/json"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
)

func TestRewrite(t *testing.T) {
	const (
		own   = "https://github.com/example/gitops.git"
		empty = `"source":{"path":"empty","repoURL":"` + StandInURL
	)
	rules := &Rules{
		LocalURLs: []string{own, "https://localhost/example/mirror.git"},
		Apps:      map[string]string{"shop": "", "chart": "app-1"},
		Sets:      map[string][]kube.Fields{"previews": {{"number": "7"}}},
		Settings:  map[string]string{"ours": "kept"},
	}
	app := func(name, rest string) string {
		return "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: " + name + "}, " + rest + "}"
	}
	set := func(name, generator string) string {
		return "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: " + name + "}, spec: {generators: [" + generator + "]}}"
	}
	for name, test := range map[string]struct{ object, has, lacks string }{
		"the repo's https URL stays":   {app("shop", "spec: {source: {repoURL: '"+own+"', path: a, targetRevision: main}}"), `"repoURL":"` + own + `","targetRevision":"main"`, "invalid"},
		"its SSH URL":                  {app("shop", "spec: {source: {repoURL: 'git@github.com:example/gitops.git', path: a}}"), WorkTreeURL, "git@"},
		"its URL on loopback":          {app("shop", "spec: {source: {repoURL: 'https://localhost/example/mirror.git'}}"), WorkTreeURL, "localhost"},
		"another branch":               {app("shop", "spec: {source: {repoURL: '"+own+"', targetRevision: prod}}"), `"HEAD"`, "prod"},
		"another repo among sources":   {app("shop", "spec: {sources: [{repoURL: '"+own+"'}, {repoURL: 'https://other.example/x'}]}"), empty, "other.example"},
		"a plugin":                     {app("shop", "spec: {source: {repoURL: '"+own+"', plugin: {name: x}}}"), empty, "plugin"},
		"a remote chart":               {app("chart", "spec: {source: {repoURL: 'https://charts.example', chart: x}}"), `"path":"app-1"`, "charts.example"},
		"an app that wasn't planned":   {app("other", "spec: {source: {repoURL: '"+own+"', path: a}}"), empty, own},
		"another cluster by address":   {app("shop", "spec: {destination: {server: 'https://prod.example', namespace: a}}"), `"namespace":"a","server":"https://kubernetes.default.svc"`, "prod"},
		"another cluster by name":      {app("shop", "spec: {destination: {name: prod}}"), "kubernetes.default.svc", "prod"},
		"an operation's own source":    {app("shop", "spec: {}, operation: {sync: {prune: true, source: {repoURL: 'ssh://other.example/x'}}}"), "prune", "other.example"},
		"a cluster Secret":             {"{apiVersion: v1, kind: Secret, metadata: {labels: {argocd.argoproj.io/secret-type: cluster, a: b}}}", `"a":"b"`, "cluster"},
		"argocd-cm":                    {"{apiVersion: v1, kind: ConfigMap, data: {kustomize.buildOptions: --enable-exec}}", "kept", "exec"},
		"an SCM generator":             {set("any", "{scmProvider: {github: {organization: x}}}"), `"elements":[]`, "scmProvider"},
		"a plugin inside a matrix":     {set("any", "{matrix: {generators: [{list: {}}, {plugin: {configMapRef: {name: x}}}]}}"), `"elements":[]`, "plugin"},
		"a git generator of elsewhere": {set("any", "{git: {repoURL: 'https://other.example/x'}}"), `"elements":[]`, "other.example"},
		"a generator with its list":    {set("previews", "{pullRequest: {github: {}}}"), `"elements":[{"number":"7"}]`, "pullRequest"},
		"a git generator of the repo":  {set("any", "{git: {repoURL: 'git@github.com:example/gitops', revision: v1}}"), `{"git":{"repoURL":"` + WorkTreeURL + `","revision":"HEAD"}}`, "elements"},
		"a project keeps its limits":   {"{apiVersion: argoproj.io/v1alpha1, kind: AppProject, spec: {sourceRepos: [x], destinations: [{namespace: a, server: s}]}}", `"namespace":"a","server":"s"`, `"*"`},
		"an aggregated API":            {"{apiVersion: apiregistration.k8s.io/v1, kind: APIService, spec: {group: g, service: {name: x}}}", `"group":"g"`, `"service"`},
	} {
		t.Run(name, func(t *testing.T) {
			once := rewritten(t, rules, test.object)
			if !strings.Contains(once, test.has) || strings.Contains(once, test.lacks) {
				t.Errorf("got %s\nwant it with %s and without %s", once, test.has, test.lacks)
			}
			if twice := rewritten(t, rules, once); twice != once {
				t.Errorf("a second pass made\n%s of\n%s", twice, once)
			}
		})
	}
}

func rewritten(t *testing.T, rules *Rules, text string) string {
	var object kube.Fields
	testtool.Must(t, yaml.Unmarshal([]byte(text), &object))
	rules.Rewrite(object)
	encoded, err := json.Marshal(object)
	testtool.Must(t, err)
	return string(encoded)
}

func TestTheReposOwnIgnoreRulesStay(t *testing.T) {
	const key = "resource.customizations.ignoreDifferences.Secret"
	settings := map[string]string{key: "jsonPointers: [/data/token]\nmanagedFieldsManagers: [operator]"}
	IgnoreRewrites(settings)
	for _, want := range []string{"/data/token", "operator", "secret-type"} {
		if !strings.Contains(settings[key], want) {
			t.Errorf("%s is not in:\n%s", want, settings[key])
		}
	}
}
