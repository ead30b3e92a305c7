package engine_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/config/baseline"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/dev/worldtest"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
)

// deadlocked is a repo in which app0's Deployment is a wave ahead of its Secret, and app1 is sound.
func deadlocked() map[string]string {
	return worldtest.Repo{Apps: []worldtest.App{
		{Name: "app0", Objects: []worldtest.Object{{Kind: "Deployment", Name: "web", Secrets: []string{"key"}}, {Kind: "Secret", Name: "key", Wave: 1}}},
		{Name: "app1", Objects: []worldtest.Object{{Kind: "Secret", Name: "other"}}},
	}}.Files()
}

func scanFiles(t *testing.T, files map[string]string, opts engine.Options) *model.Report {
	t.Helper()
	opts.Dir, opts.RepoURLs, opts.Offline = testtool.WriteTree(t, files), []string{worldtest.URL}, true
	result, err := engine.Scan(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return result.Report
}

// Pull requests and baselines store ids, so a change to one of these breaks what users have.
func TestIDsStayAsReleased(t *testing.T) {
	for name, want := range map[string]string{
		"presync-needs-configmap":      "ce8a075b",
		"helm-preinstall-needs-secret": "e680fa7a",
		"crd-other-app-default-retry":  "c9dae5d7",
		"oversized-crd":                "c923b2b9",
		"rolling-unmatched-app":        "c0a37574",
	} {
		result, err := engine.Scan(t.Context(), engine.Options{Dir: filepath.Join(testtool.Root(t), "testdata/scenarios", name, "before"), Offline: true})
		if err != nil {
			t.Fatal(err)
		}
		if got := result.Report.Findings[0].ID; got != want {
			t.Errorf("%s: id %s, want %s", name, got, want)
		}
	}
}

func TestAnIDSurvivesMovedLinesAndOtherWaves(t *testing.T) {
	files := deadlocked()
	before := scanFiles(t, files, engine.Options{}).Findings[0]
	files["manifests/app0/key.yaml"] = "# a\n# b\n" + strings.Replace(files["manifests/app0/key.yaml"], `"1"`, `"7"`, 1)
	after := scanFiles(t, files, engine.Options{}).Findings[0]
	if after.ID != before.ID || after.Location.Line != before.Location.Line+2 {
		t.Errorf("before: %s at %s; after: %s at %s", before.ID, before.Location, after.ID, after.Location)
	}
}

func TestABaselineAcceptsOnlyWhatItLists(t *testing.T) {
	files := deadlocked()
	files["accepted.json"], files[".syncmend.yaml"] = string(baseline.Marshal(scanFiles(t, files, engine.Options{}))), "baseline: accepted.json\n"
	for _, name := range []string{"web", "key"} {
		files["manifests/app1/"+name+".yaml"] = strings.ReplaceAll(files["manifests/app0/"+name+".yaml"], "key", "second")
	}
	for _, f := range scanFiles(t, files, engine.Options{}).Findings {
		if f.Rule == "two-owners" {
			continue // of the copied Deployment, and a mere risk
		}
		if isOld := f.App == "app0"; f.Baselined != isOld || f.Actionable == isOld {
			t.Errorf("%s: baselined %v, actionable %v", f.App, f.Baselined, f.Actionable)
		}
	}
	if _, err := baseline.Parse("b.json", []byte(`{"version": 2}`)); err == nil || !strings.Contains(err.Error(), "b.json has baseline format 2") {
		t.Errorf("a newer format gives %v", err)
	}
}

func TestAppsThatShareAFaultyFolderShareAFinding(t *testing.T) {
	files := deadlocked()
	files["bootstrap/twin.yaml"] = strings.NewReplacer("name: app0", "name: twin", "namespace: default", "namespace: twin").Replace(files["bootstrap/app0.yaml"])
	findings := scanFiles(t, files, engine.Options{Evidence: []model.Evidence{{App: "twin"}, {App: "app0"}}}).Findings
	if len(findings) != 1 || findings[0].App != "twin" || !slices.Equal(findings[0].Affects, []string{"app0"}) {
		got, _ := json.Marshal(findings)
		t.Errorf("got %s", got)
	}
}

func TestNamesakesWithDifferentFaultsNeedAWorld(t *testing.T) {
	files := map[string]string{}
	for _, world := range []string{"dev", "prod"} {
		for _, name := range []string{"web", "key"} {
			files["manifests/"+world+"/"+name+".yaml"] = deadlocked()["manifests/app0/"+name+".yaml"]
		}
		files["clusters/"+world+"/app.yaml"] = strings.Replace(deadlocked()["bootstrap/app0.yaml"], "manifests/app0", "manifests/"+world, 1)
	}
	alert := engine.Options{Evidence: []model.Evidence{{App: "app0"}}}
	both := scanFiles(t, files, alert).Findings
	if len(both) != 2 || both[0].Actionable || !strings.Contains(both[0].Fix.Advice, "--world") {
		t.Fatalf("with both faulty: %+v", both[0])
	}
	delete(files, "manifests/dev/web.yaml")
	if one := scanFiles(t, files, alert).Findings; len(one) != 1 || !one[0].Actionable || one[0].Location.File != "manifests/prod/key.yaml" {
		t.Errorf("with one faulty: %+v", one[0])
	}
}

func TestAnUnknownSettingGivesTheWeakerVerdictAndSaysSo(t *testing.T) {
	files := worldtest.Repo{Layout: worldtest.AppOfApps, Gate: worldtest.HealthGate, Apps: []worldtest.App{
		{Name: "user", Order: 0, Objects: []worldtest.Object{{Kind: "Widget", Name: "w", Defines: "a.example.com"}}},
		{Name: "crds", Order: 1, Objects: []worldtest.Object{{Kind: "CustomResourceDefinition", Name: "c", Defines: "a.example.com"}}},
	}}.Files()
	if known := scanFiles(t, files, engine.Options{}).Findings[0]; known.Verdict != model.Blocks {
		t.Errorf("with the health check: %s", known.Verdict)
	}
	delete(files, "argocd/settings.yaml")
	delete(files, "bootstrap/argocd.yaml")
	findings := scanFiles(t, files, engine.Options{}).Findings
	if len(findings) != 1 || findings[0].Verdict != model.Latches || !strings.Contains(strings.Join(findings[0].Assumptions, ""), "no health check") {
		t.Errorf("without the settings: %+v", findings[0])
	}
}

func TestSettingsThatDoNothingAreNoted(t *testing.T) {
	files := deadlocked()
	files["bootstrap/app1.yaml"] += "    syncOptions: [CreateNamespace=True]\n    retry: {backoff: {factor: 2}}\n  syncOptions: []\n"
	files["manifests/app1/job.yaml"] = "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: j\n  labels: {argocd.argoproj.io/sync-wave: '1'}\n" +
		"spec:\n  template:\n    metadata:\n      annotations: {argocd.argoproj.io/sync-wave: '1'}\n"
	report := scanFiles(t, files, engine.Options{Apps: []string{"app1"}})
	notes, _ := json.Marshal(report.Notes)
	for _, want := range []string{"spelt CreateNamespace=true", "no limit", "directly under syncPolicy", "is a label", "under spec.template"} {
		if !strings.Contains(string(notes), want) {
			t.Errorf("no note says %q: %s", want, notes)
		}
	}
	if len(report.Findings) > 0 || len(report.Apps) != 1 {
		t.Errorf("--app app1 reports %d findings and %d apps", len(report.Findings), len(report.Apps))
	}
}

func TestWhatCannotBeScannedIsAnError(t *testing.T) {
	scan := func(opts engine.Options) error {
		_, err := engine.Scan(t.Context(), opts)
		return err
	}
	if err := scan(engine.Options{Dir: t.TempDir()}); !errors.Is(err, engine.ErrNoApplications) {
		t.Errorf("an empty folder: %v", err)
	}
	if err := scan(engine.Options{Dir: filepath.Join(t.TempDir(), "gone")}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing folder: %v", err)
	}
	err := scan(engine.Options{Dir: testtool.WriteTree(t, deadlocked()), Apps: []string{"ap0"}})
	if unknown, ok := errors.AsType[*engine.UnknownAppError](err); !ok || !slices.Contains(unknown.Nearest, "app0") {
		t.Errorf("a mistyped app: %v", err)
	}
	files := deadlocked()
	files["bootstrap/app1.yaml"] += "\tfoo: bar\n"
	if err := scan(engine.Options{Dir: testtool.WriteTree(t, files), Apps: []string{"app1"}}); err == nil || !strings.Contains(err.Error(), "bootstrap/app1.yaml:") {
		t.Errorf("an app whose file doesn't parse: %v", err)
	}
}
