package report

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
)

func openTree(t *testing.T, files map[string]string) *source.Tree {
	t.Helper()
	tree, err := source.Open(testtool.WriteTree(t, files))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Close() })
	return tree
}

func written(t *testing.T, report *model.Report, opts Options) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, report, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// sample has every part of a report, with extra appended to each text that comes from outside.
func sample(extra string) *model.Report {
	place := model.Location{File: "shop/db" + extra + ".yaml", Line: 2}
	return &model.Report{
		Schema: 1,
		Apps: []model.AppReport{
			{Name: "shop" + extra, World: "prod", Rendered: model.Full},
			{Name: "blog" + extra, World: "prod", Rendered: model.NotRendered, Broken: true, Reason: "blog/a.yaml:3: a tab" + extra},
			{Name: "dns" + extra, World: "prod", Rendered: model.NotRendered, Reason: "offline" + extra},
		},
		Notes: []model.Note{{App: "dns" + extra, Message: "its wave does nothing" + extra}},
		Findings: []*model.Finding{{
			ID: "7c1e94b0", Rule: "wave-deadlock", Verdict: model.Blocks, Basis: model.Observed, App: "shop" + extra, World: "prod",
			Affects: []string{"root" + extra}, Message: "Secret db comes after Deployment api" + extra, Location: place,
			Chain: []model.Link{
				{App: "shop" + extra, Kind: "Deployment", Name: "api" + extra, Step: "wave 0", File: "shop/api.yaml", Line: 24},
				{App: "shop" + extra, Kind: "Secret", Name: "db" + extra, Step: "wave 1", File: place.File, Line: 2},
			},
			Effect: "api never turns healthy" + extra, Evidence: []string{"secret db not found" + extra}, Assumptions: []string{"no one makes it" + extra},
			Fix: &model.Fix{
				State: model.Patch, Summary: "move Secret db to wave 0" + extra, Diff: "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-1\n+0\n",
				Reach:       []model.Reached{{App: "shop" + extra, World: "prod", Cluster: "edge" + extra}},
				SideEffects: []string{"nothing restarts" + extra}, AfterMerge: []model.Action{{Why: "end the sync" + extra, Command: "argocd app terminate-op shop"}},
				Checked: []string{"a fresh render" + extra}, NotChecked: []string{"a cluster" + extra},
			},
		}, {
			ID: "0badcafe", Rule: "crd-order", Verdict: model.Latches, Basis: model.Inferred, App: "shop" + extra, World: "prod",
			Provider: "certs" + extra, Message: "Certificate web may come before its CRD" + extra, Location: place,
		}},
	}
}

func TestText(t *testing.T) {
	tree := openTree(t, map[string]string{"shop/db.yaml": "annotations:\r\n  wave: \"1\" # late\r\n"})
	want := `shop/db.yaml:2: blocks: Secret db comes after Deployment api [wave-deadlock]
   2 |   wave: "1" # late
     |         ^~~
  app: shop, which holds up root
  chain:
    Deployment api   wave 0  shop/api.yaml:24
    needs Secret db  wave 1  shop/db.yaml:2
  on a cold boot: api never turns healthy
  evidence: secret db not found
  assumes: no one makes it
  fix: move Secret db to wave 0
    --- a/x
    +++ b/x
    @@ -1 +1 @@
    -1
    +0
  reaches: shop on edge
  side effect: nothing restarts
  after merging: end the sync
    $ argocd app terminate-op shop
  checked: a fresh render
  not checked: a cluster

Latches: these stay failed unless their provider is quick enough
  waiting for certs: shop [crd-order]
    shop/db.yaml:2: Certificate web may come before its CRD

Broken: these don't render
  blog: blog/a.yaml:3: a tab

Not seen in full: a fault may hide in these
  dns: offline

Notes
  dns: its wave does nothing

3 apps (2 unseen): 1 blocks, 1 latches.
--verbose shows every finding in full, and --app NAME those of one app.
`
	if diff := cmp.Diff(want, written(t, sample(""), Options{Tree: tree})); diff != "" {
		t.Error(diff)
	}
	if coloured := written(t, sample(""), Options{Color: true}); !strings.Contains(coloured, "\x1b[31mblocks\x1b[0m") {
		t.Errorf("no colour in %q", coloured)
	}
}

func TestAHundredRacesReadInOneScreen(t *testing.T) {
	var report model.Report
	for i := range 100 {
		app := fmt.Sprintf("app-%03d", i)
		report.Apps = append(report.Apps, model.AppReport{Name: app, Rendered: model.Full})
		for _, verdict := range []model.Verdict{model.Latches, model.Heals} {
			report.Findings = append(report.Findings, &model.Finding{Rule: "crd-order", Verdict: verdict, App: app, Provider: fmt.Sprint("operator-", i%4)})
		}
	}
	text := written(t, &report, Options{})
	if n := strings.Count(text, "\n"); n > 24 || !strings.Contains(text, "waiting for operator-3: app-003, app-007, app-011, app-015, app-019, app-023, app-027 and 18 more") {
		t.Errorf("%d lines:\n%s", n, text)
	}
	if verbose := written(t, &report, Options{Verbose: true}); strings.Count(verbose, "[crd-order]") != 200 {
		t.Errorf("--verbose leaves findings out:\n%s", verbose)
	}
}

func TestManyUnseenAppsAreSummedUpByCause(t *testing.T) {
	report := &model.Report{Apps: []model.AppReport{{Name: "odd", Rendered: model.NotRendered, Reason: "plugin cue: it can't be run"}}}
	for _, name := range strings.Fields("a b c d e") {
		report.Apps = append(report.Apps, model.AppReport{Name: name, Rendered: model.NotRendered, Reason: "chart " + name + ": offline"})
	}
	if text := written(t, report, Options{}); !strings.Contains(text, "\n  a, b, c, d, e: offline\n  odd: plugin cue: it can't be run\n") {
		t.Error(text)
	}
}

func TestAnUnseenAppIsNeverCalledFine(t *testing.T) {
	report := &model.Report{Apps: []model.AppReport{{Name: "a", Rendered: model.NotRendered, Reason: "a plugin"}}}
	if text := written(t, report, Options{}); !strings.HasSuffix(text, "1 app (1 unseen): no findings in what was seen.\n") {
		t.Error(text)
	}
}

func TestJSONListsAreNeverNull(t *testing.T) {
	for _, report := range []*model.Report{{}, {Apps: []model.AppReport{{}}, Findings: []*model.Finding{{}}}} {
		for _, format := range []Format{JSON, SARIF} {
			if text := written(t, report, Options{Format: format}); strings.Contains(text, "null") || !json.Valid([]byte(text)) {
				t.Error(text)
			}
		}
	}
}

func TestForeignTextStaysText(t *testing.T) {
	report := sample("\x1b[2J\n::error::x\n# <img src=x> [a](b) @team")
	for _, format := range []Format{Text, Markdown} {
		text := written(t, report, Options{Format: format, LinkBase: "https://forge.test/blob/main"})
		for _, active := range []string{"\x1b", "\n::", "\n# "} {
			if strings.Contains(text, active) {
				t.Errorf("%s holds %q:\n%s", format, active, text)
			}
		}
	}
	// Every other piece between backticks is outside the code spans.
	for i, prose := range strings.Split(written(t, report, Options{Format: Markdown, LinkBase: "https://forge.test"}), "`") {
		for _, active := range []string{"<img", "[a](", "@team"} {
			if i%2 == 0 && strings.Contains(prose, active) {
				t.Errorf("Markdown holds %q in %q", active, prose)
			}
		}
	}
}

func TestMarkdownLinksToLines(t *testing.T) {
	text := written(t, sample(" (old)"), Options{Format: Markdown, LinkBase: "https://forge.test/blob/main/"})
	for _, want := range []string{"[`shop/db (old).yaml:2`](https://forge.test/blob/main/shop/db%20%28old%29.yaml#L2)", "```diff\n--- a/x\n", "| certs (old) | shop (old) | crd-order |"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}
