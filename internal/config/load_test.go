package config

import (
	"errors"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/source"
)

func load(t *testing.T, files map[string]string) (Config, error) {
	t.Helper()
	tree, err := source.Open(testtool.WriteTree(t, files))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Close() })
	return Load(tree)
}

func TestEverySpellingReadsAlike(t *testing.T) {
	const text = `argocd:
  version: 2.10
  progressiveSyncs: no
roots: [./apps/]
retryBudget: 20m
clusters:
  - &first {name: a, labels: {tier: 1}}
  - <<: *first
    name: b
bot:
`
	want := Config{
		ArgoCD: ArgoCD{Version: "2.10", ProgressiveSyncs: new(false)}, Roots: []string{"apps"}, RetryBudget: "20m",
		Clusters: []Cluster{{Name: "a", Labels: map[string]string{"tier": "1"}}, {Name: "b", Labels: map[string]string{"tier": "1"}}},
	}
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, spelling := range map[string]string{
		"clean": text, "BOM and CRLF": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": string(wide), "markers": "---\n" + text + "---\n",
	} {
		got, err := load(t, map[string]string{FileName: spelling})
		if diff := cmp.Diff(want, got); err != nil || diff != "" || got.Budget() != 20*time.Minute {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestNoSettings(t *testing.T) {
	for _, files := range []map[string]string{{"README.md": ""}, {FileName: ""}, {FileName: "# nothing yet\n"}} {
		got, err := load(t, files)
		if err != nil || !cmp.Equal(got, Config{}) || got.Budget() != 15*time.Minute {
			t.Errorf("%v: got %+v, %v", files, got, err)
		}
	}
	if _, err := load(t, map[string]string{".syncmend.yml": "level: heals"}); err == nil || !strings.Contains(err.Error(), "rename") {
		t.Errorf("a misnamed file gave %v", err)
	}
}

func TestErrorsNameLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"version: 1\nargocd:\n  progresiveSyncs: true": `:3: unknown key "progresiveSyncs" in argocd; did you mean "progressiveSyncs"?`,
		"bot:\n  token: x":                      `:2: unknown key "token" in bot; the keys are`,
		"future: 1\nversion: 2":                 ":2: these settings are of version 2",
		"version: 0":                            ":1: version must be 1",
		"level: heals\nlevel: blocks":           `:2: the key "level" is given twice, first on line 1`,
		"level: block":                          `:1: level can't be "block"; did you mean "blocks"?`,
		"roots: apps":                           ":1: roots must be a list",
		"roots:\n- apps\n- a/../../b":           ":3: roots[1] must be a path inside the checkout",
		"baseline: /etc/passwd":                 ":1: baseline must be a path inside",
		`baseline: 'C:\x'`:                      ":1: baseline must be a path inside",
		"rendered:\n  shop: ../out":             `:2: rendered["shop"] must be a path inside`,
		"retryBudget: 15":                       ":1: retryBudget must be a duration",
		"argocd: {version: latest}":             ":1: argocd.version must be a version",
		"bot: {maxOpenPRs: 1.5}":                ":1: bot.maxOpenPRs must be a whole number",
		"clusters:\n- name: a\n- server: b":     ":3: clusters[1].name is required",
		"clusters:\n- name: a\n- name: a":       ":3: clusters[1].name repeats",
		"repoAliases: ['https://u:p@host/r']":   ":1: repoAliases[0] holds a password",
		"ignore:\n- reason: noise":              ":2: ignore[0] needs an app, a rule or a path",
		"ignore:\n- rule: crd-ordr":             `did you mean "crd-order"?`,
		"ignore:\n- app: '[a'":                  ":2: ignore[0].app is not a valid glob",
		"external:\n- name: a\n  objects: [db]": ":3: external[0].objects[0] must be Kind/name",
		"controllers:\n- name: a":               ":2: controllers[0].groups is required",
		"argocd:\n\tversion: 3.1":               ":2: not valid YAML",
		"level: heals\n---\nlevel: blocks":      ":3: a second YAML document",
		"- a":                                   ":1: the file must be a map",
		"argocd: &a\n  <<: *a":                  "limit of 100000 values",
		strings.Repeat("#", MaxFileSize+1):      "limit of 1 MiB",
	} {
		_, err := Parse([]byte(text), "crd-order", "other")
		if _, typed := errors.AsType[*Error](err); !typed || !strings.HasPrefix(err.Error(), FileName) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("clusters:\n- &a {name: a}\n- <<: [*a]\nrendered: {a: b}\nargocd: {progressiveSyncs: true}")
	f.Fuzz(func(t *testing.T, text string) {
		cfg, err := Parse([]byte(text))
		if _, typed := errors.AsType[*Error](err); err != nil && !typed {
			t.Fatalf("an error with no place: %v", err)
		}
		for _, root := range cfg.Roots {
			if root == ".." || strings.HasPrefix(root, "../") || strings.HasPrefix(root, "/") {
				t.Fatalf("the root %q leaves the checkout", root)
			}
		}
	})
}
