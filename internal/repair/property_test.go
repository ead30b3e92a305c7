package repair_test

import (
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/dev/worldtest"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/diff"
)

var generatedRepos = flag.Uint64("repos", 150, "how many repos the property test generates")

var allowedLine = regexp.MustCompile(`^[ -]*(annotations:|argocd\.argoproj\.io/(sync-wave|hook|sync-options):|retry:|limit:|backoff:|duration:|` +
	`factor:|maxDuration:|stage:|matchExpressions:|\{?key: stage|operator: In|values:|after-s|templatePatch:|spec:|syncPolicy:|\{\{)`)

func TestAPatchClearsItsFindingAddsNoneAndIsIdempotent(t *testing.T) {
	found, patched := 0, 0
	for seed := range *generatedRepos {
		opts := engine.Options{Dir: testtool.WriteTree(t, worldtest.Generate(seed).Files()), RepoURLs: []string{worldtest.URL}, Offline: true, Level: model.Latches}
		report := fix(t, opts).Before.Report
		unpatched := map[string]bool{}
		for _, f := range faults(report.Findings) {
			if found++; f.Fix.State == model.Patch {
				patched++
			} else {
				unpatched[f.ID] = true
				t.Logf("seed %d: %s: %s", seed, f.Message, f.Fix.Advice)
			}
		}
		shown := diff.Of(report.Edits, report.Secrets).Text
		for _, line := range changedLines(report.Edits) {
			if !allowedLine.MatchString(line) {
				t.Errorf("seed %d: the patch touches %q\n%s", seed, line, shown)
			}
		}
		checkShownIsWritten(t, opts.Dir, report)
		opts.Dir = patchedCopy(t, opts.Dir, report.Edits)
		again := fix(t, opts).Before.Report
		for _, f := range faults(again.Findings) {
			if !unpatched[f.ID] {
				t.Errorf("seed %d: after the patch: %s\n%s", seed, f.Message, shown)
			}
		}
		if len(again.Edits) > 0 {
			t.Errorf("seed %d: a second run changes more:\n%s", seed, diff.Of(again.Edits, nil).Text)
		}
	}
	t.Logf("%d of %d faults patched", patched, found)
	if patched < found*9/10 || found < int(*generatedRepos)/2 {
		t.Errorf("only %d of %d faults were patched", patched, found)
	}
}

// checkShownIsWritten has git apply each distinct diff by itself, the last first, and compares that with --write.
func checkShownIsWritten(t *testing.T, dir string, report *model.Report) {
	t.Helper()
	applied, seen := patchedCopy(t, dir, nil), map[string]bool{"": true}
	for _, f := range slices.Backward(report.Findings) {
		if seen[f.Fix.Diff] {
			continue
		}
		seen[f.Fix.Diff] = true
		git := exec.CommandContext(t.Context(), "git", "apply")
		git.Dir, git.Stdin = applied, strings.NewReader(f.Fix.Diff)
		git.Env = append(os.Environ(), "GIT_CEILING_DIRECTORIES="+filepath.Dir(applied))
		if output, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git refuses a diff: %v: %s\n%s", err, output, f.Fix.Diff)
		}
	}
	written := patchedCopy(t, dir, report.Edits)
	if difference := cmp.Diff(testtool.ReadTree(t, written), testtool.ReadTree(t, applied)); difference != "" {
		t.Errorf("-written +shown:\n%s", difference)
	}
}

// changedLines lists the lines that occur more or less often after the edits.
func changedLines(edits []model.Edit) []string {
	count := map[string]int{}
	for _, e := range edits {
		for line := range strings.Lines(string(e.Before)) {
			count[line]--
		}
		for line := range strings.Lines(string(e.After)) {
			count[line]++
		}
	}
	maps.DeleteFunc(count, func(_ string, change int) bool { return change == 0 })
	return slices.Sorted(maps.Keys(count))
}
