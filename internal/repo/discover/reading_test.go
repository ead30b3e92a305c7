package discover

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render"
)

// outlineOf lists each app as "world/parent>name coverage objects".
func outlineOf(t *testing.T, repo files) []string {
	t.Helper()
	loader := New(Options{Renderer: render.New(render.Options{Runner: render.Jobs()}), RepoURLs: []string{repoURL}})
	loaded, err := loader.Load(t.Context(), writeRepo(t, repo))
	testtool.Must(t, err)
	var lines []string
	for _, world := range loaded.Worlds {
		for _, app := range world.Apps {
			name := app.Name
			if app.Parent != nil {
				name = app.Parent.Name + ">" + name
			}
			line := fmt.Sprintf("%s/%s %s", world.Name, name, app.Rendered)
			for _, object := range app.Objects {
				line += " " + object.Name
			}
			if slices.ContainsFunc(app.Gaps, func(gap model.Gap) bool { return gap.Broken }) {
				line += " broken"
			}
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

func TestWhatNoManifestStatesIsReadAsAnAssumption(t *testing.T) {
	inWave := func(name string, wave int) string {
		annotation := fmt.Sprintf("metadata:\n  annotations: {argocd.argoproj.io/sync-wave: '%d'}\n", wave)
		return strings.Replace(app(name, "manifests"), "metadata:\n", annotation, 1)
	}
	listed := func(second int, more ...string) files {
		repo := files{"apps/all.yaml": inWave("a", 0) + inWave("b", second), "apps/kustomization.yaml": "resources: [all.yaml]\n"}
		for i := 0; i < len(more); i += 2 {
			repo[more[i]] = more[i+1]
		}
		return repo
	}
	twoRoots := []string{"default/a full settings", "default/b full settings"}
	withSource := func(dir, more string) string {
		return strings.Replace(app("shop", dir), "path: "+dir, "path: "+dir+", "+more, 1)
	}
	chart := func(repo files) files {
		repo["shop/Chart.yaml"] = chartYAML
		repo["shop/values.yaml"] = "name: plain\n"
		repo["shop/large.yaml"] = "name: large\n"
		repo["shop/templates/all.yaml"] = object("v1", "ConfigMap", "'{{ .Values.name }}'")
		return repo
	}
	plugin := func(command string) string {
		return "configs:\n  cmp:\n    plugins:\n      wrap:\n        generate: {command: [sh, -c], args: ['" + command + "']}\n"
	}
	valuesAt := func(url string) files {
		return chart(files{"app.yaml": withSource("shop", "helm: {valueFiles: ['"+url+"']}")})
	}
	sites := func(base string) files {
		return files{
			"sites/Chart.yaml": chartYAML, "sites/templates/app.yaml": app("'in-{{ .Values.global.site }}'", "manifests"),
			"sites/values-base.yaml": base, "sites/values-prod.yaml": "global: {site: prod}\n",
		}
	}
	beside := func(name, text string) files { return files{"apps/a.yaml": app("a", "manifests"), name: text} }
	underTop := []string{"default/top full a", "default/top>a full settings"}
	const top = "kind: Application\nmetadata:\n  name: top\nspec:\n  source:\n    repoURL: ${url}\n    path: apps\n"
	for name, c := range map[string]struct {
		repo files
		want []string
	}{
		"a script creates the parent of plain files": {
			files{"apps/a.yaml": app("a", "manifests"), "Makefile": "up:\n\targocd app create top \\\n\t  --path=./apps\n"},
			[]string{"default/top full a", "default/top>a full settings"},
		},
		"with variables":              {beside("Makefile", "APP := top\nDIR ?= apps\nup:\n\targocd app create $(APP) --path $(DIR)\n"), underTop},
		"in a here-document":          {beside("up.sh", "kubectl apply -f - <<EOF\n"+top+"EOF\n"), underTop},
		"in a template":               {beside("root.yaml.j2", top), underTop},
		"in Terraform":                {beside("main.tf", "resource \"argocd_application\" \"x\" {\n name = \"top\"\n repo_url = var.url\n path = \"apps\"\n}\n"), underTop},
		"but of another repo":         {beside("README.md", "argocd app create top --repo https://example.com/other.git --path apps\n"), twoRoots[:1]},
		"waves applied after cd":      {listed(1, "up.sh", "cd apps\nkubectl apply -k .\n"), twoRoots},
		"waves applied by a workflow": {listed(1, ".github/workflows/up.yml", "- run: kubectl apply -k \"${TOP}/apps\"\n"), twoRoots},
		"a URL that sed fills":        {files{"a.yaml": strings.Replace(app("a", "manifests"), repoURL, "__URL__", 1)}, twoRoots[:1]},
		"a plugin that sets a value": {
			chart(files{"app.yaml": withSource("shop", "plugin: {name: wrap}"), "argocd.yaml": plugin("helm template . --set name=set")}),
			[]string{"default/shop partial set"},
		},
		"a plugin that builds a subfolder, and is picked by a file": {
			files{
				"app.yaml": withSource("shop", "plugin: {}"), "shop/vault.txt": "", "shop/prod/kustomization.yaml": "resources: [all.yaml]\n",
				"shop/prod/all.yaml": object("v1", "ConfigMap", "built"),
				"argocd.yaml":        plugin("kustomize build prod | envsubst") + "        discover: {fileName: ./vault.*}\n",
			},
			[]string{"default/shop partial built"},
		},
		"sites in folders": {
			files{
				"c/Chart.yaml": chartYAML, "c/templates/app.yaml": app("'in-{{ .Values.site }}'", "manifests"),
				"c/sites/base/values.yaml": "site: base\n", "c/sites/prod/values.yaml": "site: prod\n",
			},
			[]string{"base/in-base full settings", "prod/in-prod full settings"},
		},
		"a starter by its name":   {files{"a.yaml": app("a", "manifests"), "app-template.yaml": app("new", "services/new")}, twoRoots[:1]},
		"a real app of that name": {files{"app-template.yaml": app("a", "manifests")}, twoRoots[:1]},
		"a script that is commented out": {
			files{"apps/a.yaml": app("a", "manifests"), "up.sh": "# argocd app create top --path apps\n"}, twoRoots[:1],
		},
		"waves in a kustomization": {
			listed(1), []string{"default/apps-parent full a b", "default/apps-parent>a full settings", "default/apps-parent>b full settings"},
		},
		"one wave":                     {listed(0), twoRoots},
		"waves that kubectl applies":   {listed(1, "README.md", "    kubectl apply -k apps/\n"), twoRoots},
		"waves piped into kubectl":     {listed(1, "up.sh", "kustomize build apps | kubectl apply -f -\n"), twoRoots},
		"a URL that a playbook fills":  {files{"a.yaml": strings.Replace(app("a", "manifests"), repoURL, "{{ url }}", 1)}, twoRoots[:1]},
		"such a URL with another path": {files{"a.yaml": strings.Replace(app("a", "elsewhere"), repoURL, "{{ url }}", 1)}, []string{"default/a none"}},
		"a plugin around Helm": {
			chart(files{
				"app.yaml":    withSource("shop", "plugin: {name: wrap, env: [{name: HELM_ARGS, value: -f large.yaml}]}"),
				"argocd.yaml": plugin("helm template $ARGOCD_ENV_HELM_ARGS . | envsubst"),
			}),
			[]string{"default/shop partial large"},
		},
		"a plugin that is named for Helm": {
			chart(files{"app.yaml": withSource("shop", "plugin: {name: vault-helm}")}), []string{"default/shop partial plain"},
		},
		"a plugin that runs something else": {
			chart(files{"app.yaml": withSource("shop", "plugin: {name: wrap}"), "argocd.yaml": plugin("helmfile template")}),
			[]string{"default/shop none"},
		},
		"values by this repo's URL": {
			valuesAt("https://github.com/example/gitops/raw/refs/heads/main/shop/large.yaml"), []string{"default/shop full large"},
		},
		"a site called base":  {sites("global: {site: base}\n"), []string{"base/in-base full settings", "prod/in-prod full settings"}},
		"a layer called base": {sites("global: {site: any}\n"), []string{"prod/in-prod full settings"}},
		"a starter":           {files{"a.yaml": app("a", "manifests"), "new/app.yaml": app("SERVICE", "services/SERVICE")}, twoRoots[:1]},
	} {
		t.Run(name, func(t *testing.T) {
			if got := outlineOf(t, c.repo); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
	for _, url := range []string{"example/gitops/v1.0", "other/gitops/main"} {
		got := outlineOf(t, valuesAt("https://raw.githubusercontent.com/"+url+"/shop/large.yaml"))
		if strings.Contains(got[0], "large") {
			t.Errorf("the values of %s were read from the checkout: %q", url, got)
		}
	}
}
