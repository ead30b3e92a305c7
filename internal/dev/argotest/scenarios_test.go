package argotest

import (
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/rehearse/fake"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
	"github.com/syncmend/syncmend/internal/repair"
)

var (
	only      = flag.String("scenarios", "", "boot only the scenarios that this regular expression matches")
	unpatched = flag.Bool("unpatched", false, "also boot every scenario as it is, and hold it against its verdict")
)

// expectation is a scenario's expect.json.
type expectation struct {
	Verdict string
	Patch   any
}

// conditions are a scenario's run.json. Slow and Hold are in seconds.
type conditions struct {
	Slow, Hold map[string]int
	Broken     []string
	Installs   map[string][]struct{ Group, Version, Kind, Plural, Scope string }
}

func TestArgoCDConvergesWithOurPatchForEachScenario(t *testing.T) {
	Require(t)
	var boots []Boot
	for _, dir := range scenarioFolders(t) {
		if readJSON[expectation](t, filepath.Join(dir, "expect.json")).Patch == true {
			boot := bootOf(t, dir)
			patch(t, dir, boot.Files)
			boots = append(boots, boot)
		}
	}
	for name, result := range BootAll(t, Options{}, boots) {
		if result.Outcome != judge.Converged {
			t.Errorf("%s, patched, is %s", name, Summary(result))
		}
	}
}

// Without this, a judge that called everything converged, or a slow provider that wasn't slow, would pass the above.
func TestArgoCDIsStuckOnlyOnTheFaultyScenarios(t *testing.T) {
	Require(t)
	sample := regexp.MustCompile(`^(crd-other-app-(default|unlimited)-retry|secret-other-app-job-deadline|` +
		`wave-pvc-first-consumer|wave-deployment-before-secret|webhook-backend-later-wave|namespace-other-app)$`)
	var boots []Boot
	want := map[string]judge.Outcome{}
	for _, dir := range scenarioFolders(t) {
		if name := filepath.Base(dir); *unpatched || sample.MatchString(name) {
			boots = append(boots, bootOf(t, dir))
			want[name] = judge.Stuck
			if verdict := readJSON[expectation](t, filepath.Join(dir, "expect.json")).Verdict; verdict == "clean" || verdict == "heals" {
				want[name] = judge.Converged
			}
		}
	}
	for name, result := range BootAll(t, Options{}, boots) {
		if result.Outcome != want[name] {
			t.Errorf("%s should be %s, and is %s", name, want[name], Summary(result))
		}
	}
}

func scenarioFolders(t *testing.T) []string {
	files, err := filepath.Glob(filepath.Join(testtool.Root(t), "testdata", "scenarios", "*", "expect.json"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no scenarios: %v", err)
	}
	var dirs []string
	for _, file := range files {
		if dir := filepath.Dir(file); regexp.MustCompile(*only).MatchString(filepath.Base(dir)) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func readJSON[T any](t *testing.T, file string) T {
	var value T
	data, err := os.ReadFile(file)
	if !errors.Is(err, fs.ErrNotExist) {
		testtool.Must(t, errors.Join(err, json.Unmarshal(data, &value)))
	}
	return value
}

func bootOf(t *testing.T, dir string) Boot {
	run := readJSON[conditions](t, filepath.Join(dir, "run.json"))
	boot := Boot{
		Name:  filepath.Base(dir),
		Files: testtool.ReadTree(t, filepath.Join(dir, "before")),
		Slow:  durations(run.Slow),
		Late:  durations(run.Hold),
	}
	for _, prefix := range run.Broken {
		boot.Faults = append(boot.Faults, fake.PodFault{Prefix: prefix, PullFails: true})
	}
	for prefix, kinds := range run.Installs {
		for _, each := range kinds {
			definition := kubeapi.Definition{
				GroupKind:     kube.GroupKind{Group: each.Group, Kind: each.Kind},
				Plural:        each.Plural,
				Versions:      []string{each.Version},
				ClusterScoped: each.Scope == "Cluster",
			}
			boot.Supplies = append(boot.Supplies, fake.Supply{Object: definition.CRD(), AfterPod: prefix})
		}
	}
	return boot
}

func durations(seconds map[string]int) map[string]time.Duration {
	all := map[string]time.Duration{}
	for key, count := range seconds {
		all[key] = time.Duration(count) * time.Second
	}
	return all
}

// patch lays over files what fix makes of the scenario and its recorded status.
func patch(t *testing.T, dir string, files map[string]string) {
	status, err := os.Open(filepath.Join(dir, "status.json"))
	testtool.Must(t, err)
	defer status.Close()
	alert, err := evidence.Read(status)
	testtool.Must(t, err)
	result, err := repair.Fix(t.Context(), engine.Options{
		Dir:      filepath.Join(dir, "before"),
		RepoURLs: []string{URL},
		Evidence: alert,
		Offline:  true,
		CacheDir: t.TempDir(),
	})
	testtool.Must(t, err)
	defer result.Before.Tree.Close()
	if len(result.Before.Report.Edits) == 0 {
		t.Errorf("%s got no patch", filepath.Base(dir))
	}
	for _, edit := range result.Before.Report.Edits {
		files[edit.Path] = string(edit.After)
	}
}
