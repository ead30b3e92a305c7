package main

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
)

func TestFromTheAlertToARepairedRepo(t *testing.T) {
	e := newExample(t)
	original := e.files()

	dry := e.run(1, "fix gitops --evidence alert.json")
	mentions(t, dry.stdout, "charts/shop/templates/migrate.yaml:", "Job shop-migrate", "ConfigMap shop-config", "[hook-deadlock]", "+++ b/")
	mentions(t, dry.stderr, "Nothing was changed")
	if diff := cmp.Diff(original, e.files()); diff != "" {
		t.Fatalf("a dry run changed files:\n%s", diff)
	}

	written := e.run(0, "fix gitops --evidence alert.json --write")
	mentions(t, written.stderr, "Wrote charts/shop/templates/migrate.yaml")
	if diff := cmp.Diff(dry.stdout, written.stdout); diff != "" {
		t.Errorf("--write reports something other than the dry run:\n%s", diff)
	}
	mentions(t, e.run(0, "scan gitops --strict --level heals").stdout, "3 apps: no findings.")
	helm := exec.Command(testtool.Path(t, "helm"), "template", "shop", e.dir+"/gitops/charts/shop")
	mentions(t, finish(t, helm).stdout, "argocd.argoproj.io/hook: Sync")

	repaired := e.files()
	e.run(0, "fix gitops --write")
	if diff := cmp.Diff(repaired, e.files()); diff != "" {
		t.Errorf("a second run changed files:\n%s", diff)
	}
}

func TestExitStatus(t *testing.T) {
	e := newExample(t)
	e.write("sound.json", `{"app": "storefront", "sync": "OutOfSync", "health": "Missing"}`)
	e.write("recovered.json", `{"app": "storefront", "sync": "Synced", "health": "Healthy"}`)
	e.stdin = e.files()["alert.json"]
	for line, status := range map[string]int{
		"scan gitops":                              1,
		"scan gitops --app storefront":             0,
		"scan gitops --evidence -":                 1,
		"scan gitops --evidence sound.json":        1,
		"scan gitops --evidence recovered.json":    0,
		"fix gitops":                               1,
		"fix gitops --app storefront":              0,
		"fix gitops --evidence sound.json --write": 1,
		"graph gitops":                             0,
		"render gitops --strict":                   0,
	} {
		e.run(status, line)
	}
}

func TestABaselineAcceptsOnlyTodaysFindings(t *testing.T) {
	e := newExample(t)
	e.run(0, "scan gitops --write-baseline accepted.json")
	mentions(t, e.run(0, "scan gitops --baseline accepted.json").stdout, "1 accepted by the baseline")

	files := e.files()
	e.addApp("blog", map[string]string{
		"Chart.yaml": files["gitops/charts/shop/Chart.yaml"], "values.yaml": files["gitops/charts/shop/values.yaml"],
		"templates/all.yaml": files["gitops/charts/shop/templates/config.yaml"] + "---\n" + files["gitops/charts/shop/templates/migrate.yaml"],
	})
	mentions(t, e.run(1, "scan gitops --baseline accepted.json").stdout, "1 blocks, 1 accepted by the baseline")
}

func TestEveryFormatIsRepeatableAndWithoutColour(t *testing.T) {
	e := newExample(t)
	for command, formats := range map[string]string{"fix": "text json markdown sarif", "graph": "text mermaid dot html", "render": "yaml json"} {
		for format := range strings.FieldsSeq(formats) {
			first := finish(t, e.command(e.binary, command, "gitops", "--format", format))
			second := finish(t, e.command(e.binary, command, e.dir+"/gitops/", "--format", format))
			if first.stdout != second.stdout || !strings.Contains(first.stdout, "shop-migrate") || strings.Contains(first.stdout, "\x1b") {
				t.Errorf("%s --format %s gave\n%s%s\nand then\n%s", command, format, first.stdout, first.stderr, second.stdout)
			}
		}
	}
}

func TestSecretValuesAreNeverPrinted(t *testing.T) {
	e := newExample(t)
	e.write("gitops/storefront/base/kustomization.yaml", "resources: [web.yaml, secret.yaml]\n")
	e.write("gitops/storefront/base/web.yaml", strings.ReplaceAll(e.files()["gitops/storefront/base/web.yaml"], "configMapRef", "secretRef"))
	e.write("gitops/storefront/base/secret.yaml",
		"apiVersion: v1\nkind: Secret\nmetadata:\n  name: web\n  annotations:\n    argocd.argoproj.io/sync-wave: \"2\"\nstringData:\n  dsn: hunter2\n")
	for line, status := range map[string]int{
		"render": 0, "render --format json": 0, "graph --format html": 0, "fix": 1, "fix --format json": 1, "fix --format markdown": 1, "fix --format sarif": 1,
	} {
		got := e.run(status, line+" gitops --app storefront")
		if !strings.Contains(got.stdout, "Secret") || strings.Contains(got.stdout+got.stderr, "hunter2") {
			t.Errorf("%s printed:\n%s%s", line, got.stdout, got.stderr)
		}
	}
}

func TestRenderPrintsOnlyTheNamedApp(t *testing.T) {
	var rendered struct {
		Apps []struct {
			Name      string
			Manifests []kube.Fields
		}
	}
	check(t, json.Unmarshal([]byte(newExample(t).run(0, "render gitops --app storefront --format json").stdout), &rendered))
	if len(rendered.Apps) != 1 || rendered.Apps[0].Name != "storefront" || len(rendered.Apps[0].Manifests) != 2 {
		t.Errorf("got %+v", rendered)
	}
}

func TestExplain(t *testing.T) {
	e := newExample(t)
	var list struct {
		Rules []struct{ ID, Summary string }
	}
	check(t, json.Unmarshal([]byte(e.run(0, "explain --format json").stdout), &list))
	text := e.run(0, "explain").stdout
	for _, rule := range list.Rules {
		if rule.Summary == "" {
			t.Errorf("%s has no summary", rule.ID)
		}
		mentions(t, text, rule.ID, rule.Summary)
	}
	mentions(t, text, "hook-deadlock", "other")
	mentions(t, e.run(0, "explain hook-deadlock").stdout, "PreSync")
	mentions(t, e.run(2, "explain hook-dedlock").stderr, "did you mean hook-deadlock")
}

func TestHelpVersionAndCompletion(t *testing.T) {
	e := newExample(t)
	for line, want := range map[string]string{
		"":                         "Examples:",
		"fix --help":               "syncmend fix --app shop --write",
		"--version":                "syncmend ",
		"completion bash":          "__start_syncmend",
		"__complete scan --level=": "latches",
		"__complete explain hook":  "hook-deadlock",
	} {
		mentions(t, e.run(0, line).stdout, want)
	}
}
