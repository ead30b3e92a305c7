package discover

import (
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/model"
)

func TestLayouts(t *testing.T) {
	shop, blog := app("shop", "manifests"), app("blog", "manifests")
	otherShop := app("shop", "manifests", "project: other")
	ranged := "{{- range .Values.apps }}\n" + app("{{ . }}", "manifests") + "{{- end }}\n"
	const appsValues = "applications:\n  shop:\n    project: default\n    source: {repoURL: '" + repoURL + "', path: manifests}\n    destination: {name: in-cluster}\n"
	for name, c := range map[string]struct {
		repo files
		opts Options
		want string
	}{
		"nothing":                      {repo: files{}, want: ""},
		"loose apps":                   {repo: files{"apps/shop.yaml": shop, "infra/blog.yml": blog}, want: "default: blog shop"},
		"saved on Windows":             {repo: files{"shop.yaml": "\ufeff" + strings.ReplaceAll(shop, "\n", "\r\n")}, want: "default: shop"},
		"app of apps":                  {repo: files{"root.yaml": app("root", "apps"), "apps/a.yaml": shop + blog}, want: "default: root root>blog root>shop"},
		"a root that is its own child": {repo: files{"apps/z.yaml": app("root", "apps"), "apps/shop.yaml": shop}, want: "default: root root>shop"},
		"an overlay that a plugin builds": {repo: files{
			"apps/kustomization.yaml": "resources: [all.yaml]",
			"apps/all.yaml":           shop + strings.Replace(app("root", "apps"), "path: apps", "path: apps, plugin: {name: vault}", 1),
		}, want: "default: root shop"},
		"roots that apply each other": {
			repo: files{"boot/root.yaml": app("root", "apps"), "apps/boot.yaml": app("boot", "boot"), "apps/shop.yaml": shop},
			want: "default: root root>boot root>shop"},
		"a stray copy of an app in its own namespace": {repo: files{
			"root.yaml": app("root", "apps"), "apps/kustomization.yaml": "namespace: argocd\nresources: [shop/a.yaml]",
			"apps/shop/kustomization.yaml": "namespace: shop\nresources: [a.yaml]", "apps/shop/a.yaml": app("shop", "apps/shop"),
		}, want: "default: root root>shop"},
		"two copies of a root": {
			repo: files{"a/root.yaml": app("root", "apps"), "b/root.yaml": app("root", "apps", "project: default"), "apps/shop.yaml": shop},
			want: "default: root root>shop"},
		"a root that hands over": {
			repo: files{"first.yaml": app("root", "seed"), "seed/root.yaml": app("root", "apps"), "apps/shop.yaml": shop},
			want: "default: root root>shop"},
		"one name in two clusters": {
			repo: files{"clusters/eu/shop.yaml": shop, "clusters/eu/infra/blog.yaml": blog, "clusters/us/shop.yaml": otherShop, "common/dns.yaml": app("dns", "manifests")},
			want: "eu: blog dns shop; us: dns shop"},
		"folders that only clash": {
			repo: files{"east/apps/a.yaml": shop, "west/apps/a.yaml": otherShop, "west/base/b.yaml": blog},
			want: "east: shop; west: blog shop"},
		"names of environments on one cluster": {
			repo: files{"dev/shop.yaml": app("shop-dev", "manifests"), "prod/shop.yaml": app("shop-prod", "manifests")},
			want: "default: shop-dev shop-prod"},
		"two apps for one workload": {
			repo: files{"shop-dev.yaml": app("a", "web"), "shop-prod.yaml": app("b", "web"), "web/d.yaml": object("apps/v1", "Deployment", "web")},
			want: "dev: a; prod: b"},
		"an environment with an odd name": {repo: files{
			"shop-aws.yaml": app("a", "web"), "shop-prod.yaml": app("b", "web"), "blog.yaml": blog, "web/d.yaml": object("apps/v1", "Deployment", "web"),
		}, want: "prod: b blog; shop-aws: a blog"},
		"overlays": {repo: files{
			"base/kustomization.yaml": "resources: [shop.yaml]", "base/shop.yaml": shop,
			"overlays/test/kustomization.yaml": "resources: [../../base]\nnamePrefix: t-",
			"overlays/prod/kustomization.yaml": "resources: [../../base, blog.yaml]\npatches: [{path: patch.yaml}]",
			"overlays/prod/blog.yaml":          blog, "overlays/prod/patch.yaml": otherShop,
		}, want: "prod: blog shop; test: t-shop"},
		"an overlay that a root points at, and one that none does": {repo: files{
			"base/kustomization.yaml": "resources: [shop.yaml]", "base/shop.yaml": shop, "root.yaml": app("root", "overlays/prod"),
			"overlays/prod/kustomization.yaml": "resources: [../../base]", "overlays/dev/kustomization.yaml": "resources: [../../base]",
		}, want: "dev: shop; prod: root root>shop"},
		"an overlay that holds its own root": {
			repo: files{"apps/kustomization.yaml": "resources: [a.yaml]\nnamespace: argocd", "apps/a.yaml": shop + app("root", "apps")},
			want: "default: root root>shop"},
		"an overlay that doesn't build": {
			repo: files{"apps/kustomization.yaml": "resources: [a.yaml, gone.yaml]", "apps/a.yaml": shop}, want: "default: shop"},
		"a chart with values for each environment": {repo: files{
			"root/Chart.yaml": chartYAML, "root/templates/apps.yaml": ranged, "root/values.yaml": "apps: [unused]", "root/ci/x-values.yaml": "apps: [ci]",
			"root/values-dev.yaml": "apps: [a]", "root/values-prod.yaml": "apps: [b, c]",
		}, want: "dev: a; prod: b c"},
		"a chart whose own values are production's": {repo: files{
			"root/Chart.yaml": chartYAML, "root/templates/apps.yaml": ranged, "root/values.yaml": "apps: [a, b]", "root/values-dev.yaml": "apps: [a]",
		}, want: "default: a b; dev: a"},
		"a chart that is told its environment": {repo: files{
			"boot/Chart.yaml": chartYAML, "boot/values.yaml": "environment:", "boot/templates/a.yaml": app("root", "'envs/{{ .Values.environment }}'"),
			"envs/eu/a.yaml": shop, "envs/us/a.yaml": shop + blog,
		}, want: "eu: root root>shop; us: root root>blog root>shop"},
		"values that a chart hands on": {repo: files{
			"root/Chart.yaml": chartYAML, "root/templates/apps.yaml": ranged, "root/values.yaml": "apps: [a]",
			"root/grafana-values.yaml": "apps: [b]", "root/grafana-values-prod.yaml": "apps: [c]",
		}, want: "default: a"},
		"an overlay around one app that a root applies": {repo: files{
			"root.yaml": app("root", "apps"), "apps/kustomization.yaml": "resources: [shop/a.yaml]",
			"apps/shop/kustomization.yaml": "resources: [a.yaml]", "apps/shop/a.yaml": shop,
		}, want: "default: root root>shop"},
		"a chart that a root points at": {repo: files{
			"root.yaml": app("root", "root"), "root/Chart.yaml": chartYAML, "root/templates/apps.yaml": ranged, "root/values.yaml": "apps: [a]",
		}, want: "default: root root>a"},
		"values for argocd-apps": {repo: files{"terraform/apps.yaml": appsValues}, want: "default: shop"},
		"a set of folders": {repo: files{
			"root.yaml": app("root", "sets"), "apps/a/x.yaml": shop, "apps/b/x.yaml": settings,
			"sets/set.yaml": set("{git: {repoURL: '"+repoURL+"', directories: [{path: apps/*}]}}", "{{path.basename}}", "{{path}}", "{name: in-cluster}"),
		}, want: "default: a>shop root root>a root>b"},
		"shelved folders":       {repo: files{"apps/shop.yaml": shop, "apps-disabled/blog.yaml": blog, "test/blog.yaml": blog}, want: "default: shop"},
		"nothing but examples":  {repo: files{"examples/blog.yaml": blog}, want: "default: blog"},
		"shelved, yet deployed": {repo: files{"root.yaml": app("root", "examples"), "examples/blog.yaml": blog}, want: "default: root root>blog"},
		"shelved, yet in the evidence": {
			repo: files{"apps/shop.yaml": shop, "archive/blog.yaml": blog, "archive/x.yaml": app("x", "manifests")},
			opts: Options{Evidence: []model.Evidence{{App: "blog"}}}, want: "default: blog shop"},
		"commented out": {
			repo: files{"apps/kustomization.yaml": "resources:\n- shop.yaml\n# - blog.yaml", "apps/shop.yaml": shop, "apps/blog.yaml": blog},
			want: "default: shop"},
		"given roots": {
			repo: files{"apps/shop.yaml": shop, "archive/blog.yaml": blog}, opts: Options{Roots: []string{"./archive/"}}, want: "default: blog"},
		"another tool's template": {
			repo: files{"shop.yaml": shop, "tf/app.yaml": app("${name}", "${path}")}, want: "default: shop"},
	} {
		t.Run(name, func(t *testing.T) {
			if repo := loadRepo(t, c.repo, c.opts); outline(repo) != c.want {
				t.Errorf("got  %s\nwant %s\nnotes: %v", outline(repo), c.want, repo.Notes)
			}
		})
	}
}

func TestWhatIsLeftOutIsNoted(t *testing.T) {
	repo := loadRepo(t, files{
		"apps/shop.yaml": app("shop", "manifests"), "archive/blog.yaml": app("blog", "manifests"),
		"apps/bad.yaml":         strings.Replace(app("bad", "manifests"), "  name:", "\tname:", 1),
		"root/Chart.yaml":       chartYAML,
		"root/templates/a.yaml": app(`{{ required "give a name" .Values.name }}`, "manifests"),
	}, Options{})
	if note := noteOn(repo, "can't be read"); note == nil || !note.Broken || *note.Location != (model.Location{File: "apps/bad.yaml", Line: 5}) {
		t.Errorf("the file that doesn't parse: %+v", note)
	}
	if noteOn(repo, "archive") == nil || noteOn(repo, "give a name") == nil || outline(repo) != "default: shop" {
		t.Errorf("got %s with %v", outline(repo), repo.Notes)
	}
}

func TestEndlessNestingIsCutOff(t *testing.T) {
	child := strings.Replace(app("{{ .Release.Name }}x", "root"), "path: root", "path: root, helm: {}", 1)
	repo := loadRepo(t, files{"root.yaml": app("a", "root"), "root/Chart.yaml": chartYAML, "root/templates/a.yaml": child}, Options{})
	apps := repo.Worlds[0].Apps
	if last := apps[len(apps)-1]; len(apps) != MaxDepth || last.Rendered != model.Partial || !strings.Contains(last.Gaps[0].Reason, "limit of 32 levels") {
		t.Errorf("got %d apps, the last with %v", len(apps), last.Gaps)
	}
}

func TestBadOptions(t *testing.T) {
	tree := writeRepo(t, files{})
	for want, opts := range map[string]Options{`"nowhere"`: {Roots: []string{"nowhere"}}, `".."`: {Roots: []string{".."}}, `"latest"`: {ArgoVersion: "latest"}} {
		if _, err := newLoader(opts).Load(t.Context(), tree); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that names %s", err, want)
		}
	}
}
