package argo

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/kube"
)

func projectOf(t *testing.T, spec string) Project {
	t.Helper()
	var manifest kube.Fields
	if err := yaml.Unmarshal([]byte("spec: {"+spec+"}"), &manifest); err != nil {
		t.Fatal(err)
	}
	return DecodeProject(manifest)
}

func TestPermitsRepo(t *testing.T) {
	for _, test := range []struct {
		list, repo string
		want       bool
	}{
		{``, "https://github.com/acme/shop", false},
		{`"*"`, "https://github.com/acme/shop", true},
		{`"https://github.com/Acme/shop.git"`, "https://github.com/acme/shop", true},
		{`"https://github.com/acme/shop"`, "https://github.com/acme/shop/", false},
		{`"https://github.com/acme/shop"`, "git@github.com:acme/shop.git", false},
		{`"git@github.com:acme/*"`, "ssh://git@github.com/acme/shop.git", true},
		{`"https://github.com/*"`, "https://github.com/acme/shop", false},
		{`"https://github.com/**"`, "https://github.com/acme/shop", true},
		{`"*", "!https://github.com/acme/*"`, "https://github.com/acme/shop", false},
		{`"!https://github.com/acme/*"`, "https://github.com/other/shop", true},
	} {
		if got := projectOf(t, "sourceRepos: ["+test.list+"]").PermitsRepo(test.repo); got != test.want {
			t.Errorf("[%s] permits %s: got %t", test.list, test.repo, got)
		}
	}
}

func TestPermitsDestination(t *testing.T) {
	to := Destination{Name: InCluster, Server: InClusterServer, Namespace: "team-a"}
	for list, want := range map[string]bool{
		``:                                       false,
		`{server: "*", namespace: "team-*"}`:     true,
		`{name: in-cluster, namespace: team-a}`:  true,
		`{name: prod, namespace: "*"}`:           false,
		`{server: "*"}`:                          false,
		`{server: "*", namespace: "!team-b"}`:    true,
		`{server: "*", namespace: "{team-a,b}"}`: true,
		`{server: "*", namespace: "*"}, {server: "*", namespace: "!team-a"}`:          false,
		`{server: "*", namespace: "*"}, {server: "!https://kube*", namespace: other}`: true,
		`{server: "*", namespace: "*"}, {name: "!in-cluster", namespace: other}`:      false,
	} {
		if got := projectOf(t, "destinations: ["+list+"]").PermitsDestination(to); got != want {
			t.Errorf("[%s]: got %t", list, got)
		}
	}
}

func TestPermitsKinds(t *testing.T) {
	namespace := kube.Ref{Kind: "Namespace", Name: "team-a"}
	deployment := kube.GroupKind{Group: "apps", Kind: "Deployment"}
	const all = `[{group: "*", kind: "*"}]`
	for spec, want := range map[string][2]bool{
		``:                                 {false, true},
		`clusterResourceWhitelist: ` + all: {true, true},
		`clusterResourceWhitelist: [{group: "", kind: Namespace, name: "team-*"}]`:           {true, true},
		`clusterResourceWhitelist: [{group: "", kind: Namespace, name: other}]`:              {false, true},
		`clusterResourceBlacklist: [{kind: Namespace}], clusterResourceWhitelist: ` + all:    {false, true},
		`namespaceResourceWhitelist: [{group: "", kind: "*"}]`:                               {false, false},
		`namespaceResourceWhitelist: [{group: apps, kind: "*"}]`:                             {false, true},
		`namespaceResourceBlacklist: [{group: apps, kind: Deployment, name: plays-no-part}]`: {false, false},
	} {
		project := projectOf(t, spec)
		got := [2]bool{project.PermitsClusterResource(namespace), project.PermitsNamespacedKind(deployment)}
		if got != want {
			t.Errorf("%s: got %v, want %v", spec, got, want)
		}
	}
}

func TestPermitsAppNamespace(t *testing.T) {
	project := projectOf(t, `sourceNamespaces: ["team-*", "/^ops-(?!old)/"]`)
	for namespace, want := range map[string]bool{
		"": true, "argocd": true, "team-a": true, "ops-new": true, "ops-old": false, "shop": false,
	} {
		if got := project.PermitsAppNamespace(namespace, "argocd"); got != want {
			t.Errorf("%q: got %t", namespace, got)
		}
	}
}

func TestWhichAppsASyncWindowIsFor(t *testing.T) {
	for window, want := range map[string]bool{
		`kind: deny`:                              false,
		`applications: ["sh*"]`:                   true,
		`applications: [other], clusters: [prod]`: true,
		`applications: [other], clusters: [prod], andOperator: true`:   false,
		`applications: [shop], namespaces: [web], andOperator: true`:   true,
		`applications: [shop], namespaces: [other], andOperator: true`: false,
	} {
		windows := projectOf(t, "syncWindows: [{"+window+"}]").SyncWindows
		if got := windows[0].AppliesTo("shop", Destination{Name: "prod", Namespace: "web"}); got != want {
			t.Errorf("%s: got %t", window, got)
		}
	}
}
