package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/model"
)

const chartYAML = "apiVersion: v2\nname: odd\nversion: 1.0.0\n"

func TestAnAlertForAnUnknownAppIsLeftUnexplained(t *testing.T) {
	e := newExample(t)
	e.write("stranger.json", `{"app": "shopp", "sync": "OutOfSync"}`)
	got := finish(t, e.command(e.binary, "fix", "gitops", "--evidence", "stranger.json", "--format", "json"))
	if got.status != 1 || !strings.Contains(got.stdout, `"unknown"`) || !strings.Contains(got.stdout, "the nearest names are: shop") {
		t.Errorf("got %+v", got)
	}
}

func TestWhatCannotRunSaysWhy(t *testing.T) {
	e := newExample(t)
	e.write("empty/notes.txt", "")
	e.write("cut.json", `{"app": "shop", "sync": `)
	e.write("huge.txt", strings.Repeat("the app shop is stuck\n", 4<<20))
	e.write("settings/.syncmend.yaml", "lvl: blocks\n")
	original := e.files()
	for line, want := range map[string]string{
		"scan nowhere":                             `the folder "nowhere" doesn't exist`,
		"scan alert.json":                          "is a file",
		"scan gitops empty":                        "takes one folder",
		"scan empty":                               "no Argo CD Application",
		"scan settings":                            ".syncmend.yaml:1",
		"scna":                                     "scan",
		"scan gitops --ofline":                     "did you mean --offline",
		"scan gitops --format xml":                 "text, json, markdown, sarif",
		"scan gitops --level fatal":                "blocks, latches, heals",
		"scan gitops --app shpo":                   "shop",
		"scan gitops --world mars":                 "mars",
		"scan gitops --root nowhere":               "nowhere",
		"scan gitops --argocd-version latest":      "latest",
		"scan gitops --checkout charts":            "URL=DIR",
		"scan gitops --checkout u=nowhere":         `"nowhere" doesn't exist`,
		"scan gitops --baseline none.json":         "none.json",
		"scan gitops --evidence none.json":         "--evidence none.json: no such file",
		"scan gitops --evidence -":                 "--evidence -:",
		"scan gitops --evidence cut.json":          "--evidence cut.json:",
		"scan gitops --evidence huge.txt":          "limit",
		"scan gitops --context prod":               "--context needs --live",
		"scan gitops --live --kubeconfig none":     "none",
		"scan gitops --write-baseline b --app a":   "can't be used together",
		"scan gitops --write-baseline nowhere/b":   "nowhere/b",
		"fix gitops --write --pr":                  "--write and --pr can't be used together",
		"fix gitops --pr":                          "GITHUB_TOKEN",
		"graph gitops --link-base javascript:void": "takes a web address",
	} {
		got := finish(t, e.command(e.binary, strings.Fields(line)...))
		if got.status != 2 || got.stdout != "" || !strings.HasPrefix(got.stderr, "syncmend: ") || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: want exit 2 and %q, got %+v", line, want, got)
		}
	}
	if diff := cmp.Diff(original, e.files()); diff != "" {
		t.Errorf("files changed:\n%s", diff)
	}
}

func TestOneBrokenAppDoesNotHideTheOthers(t *testing.T) {
	e := newExample(t)
	e.addApp("invalid", map[string]string{"a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n\tname: a\n"})
	e.addApp("chart", map[string]string{"Chart.yaml": chartYAML, "templates/a.yaml": "kind: ConfigMap\nname: {{ .Values.no.such }}\n"})
	e.addApp("missing", nil)
	mentions(t, e.run(1, "scan gitops").stdout, "[hook-deadlock]", "Broken", "invalid/a.yaml:4", "chart/templates/a.yaml:2", "apps/missing.yaml")
	mentions(t, e.run(0, "render gitops").stderr, "invalid/a.yaml:4")

	e.run(0, "fix gitops --write")
	e.run(0, "scan gitops")
	mentions(t, e.run(1, "scan gitops --strict").stderr, "3 apps not rendered in full")
}

func TestWriteChangesAllFilesOrNone(t *testing.T) {
	t.Run("a read-only file", func(t *testing.T) {
		e := newExample(t)
		original := e.files()
		check(t, os.Chmod(filepath.Join(e.dir, "gitops/charts/shop/templates/migrate.yaml"), 0o444))
		got := e.run(2, "fix gitops --write")
		mentions(t, got.stderr, "migrate.yaml")
		if diff := cmp.Diff(original, e.files()); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("no room to write", func(t *testing.T) {
		e := newExample(t)
		original := e.files()
		got := finish(t, e.command("sh", "-c", `ulimit -f 0; exec "$0" fix gitops --write`, e.binary))
		if diff := cmp.Diff(original, e.files()); diff != "" || got.status != 2 {
			t.Errorf("%+v\n%s", got, diff)
		}
	})
}

func TestInputPastALimitIsRefusedByName(t *testing.T) {
	template := func(text string) map[string]string {
		return map[string]string{"Chart.yaml": chartYAML, "templates/a.yaml": text}
	}
	aliases := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\na: &a [x, x, x, x, x, x, x, x, x]\n"
	for name := 'b'; name <= 'l'; name++ {
		aliases += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+", ", 9) + "x]\n"
	}
	for name, files := range map[string]map[string]string{
		"a template that never ends": template(`{{ range until 100000 }}{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}{{ end }}`),
		"a template that grows":      template(`{{ $s := "x" }}{{ range until 64 }}{{ $s = print $s $s }}{{ end }}`),
		"Jsonnet that never ends":    {"a.jsonnet": `local f(n) = if n == 0 then 1 else f(n - 1) + f(n - 1); {n: f(90)}`},
		"Jsonnet that grows":         {"a.jsonnet": `std.makeArray(2000000000, function(i) i)`},
		"aliases that multiply":      {"a.yaml": aliases},
		"deep nesting":               {"a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\na: " + strings.Repeat("[", 50000) + strings.Repeat("]", 50000)},
		"a huge file":                {"a.yaml": "apiVersion: v1\nkind: ConfigMap\n" + strings.Repeat("# padding\n", 7<<20)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := newExample(t)
			e.addApp("odd", files)
			report := e.report(1, "scan gitops")
			if odd := appNamed(t, report, "odd"); odd.Rendered == model.Full || !strings.Contains(odd.Reason, "limit") {
				t.Errorf("got %+v", odd)
			}
			if len(report.Findings) != 1 || report.Findings[0].App != "shop" {
				t.Errorf("the fault in shop is hidden: %+v", report.Findings)
			}
		})
	}
}
