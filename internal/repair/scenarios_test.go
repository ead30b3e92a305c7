package repair_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/repair"
	"github.com/syncmend/syncmend/internal/repair/diff"
	"github.com/syncmend/syncmend/internal/repair/worktree"
)

// scenario is a repo with the outcome that real Argo CD gave it.
type scenario struct {
	dir           string
	App           string        `json:"app"`
	Rule          string        `json:"rule"`
	Also          []string      `json:"also"`
	Verdict       model.Verdict `json:"verdict"`
	NeedsEvidence bool          `json:"needs_evidence"`
	Patch         bool          `json:"patch"`
}

func eachScenario(t *testing.T, check func(*testing.T, scenario)) {
	paths, err := filepath.Glob(filepath.Join(testtool.Root(t), "testdata/scenarios/*/expect.json"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scenarios: %v", err)
	}
	for _, path := range paths {
		s := scenario{dir: filepath.Dir(path)}
		t.Run(filepath.Base(s.dir), func(t *testing.T) {
			if err := json.Unmarshal(readFile(t, path), &s); err != nil {
				t.Fatal(err)
			}
			check(t, s)
		})
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func (s scenario) options(t *testing.T, side string, withStatus bool) engine.Options {
	opts := engine.Options{Dir: filepath.Join(s.dir, side), RepoURLs: []string{"https://github.com/example/gitops.git"}, Offline: true}
	if withStatus {
		opts.Evidence = readEvidence(t, string(readFile(t, filepath.Join(s.dir, "status.json"))))
	}
	return opts
}

func readEvidence(t *testing.T, text string) []model.Evidence {
	t.Helper()
	all, err := evidence.Read(bytes.NewReader([]byte(text)))
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func (s scenario) isFault() bool { return s.Verdict == model.Blocks || s.Verdict == model.Latches }

func (s scenario) named(f *model.Finding) bool {
	return f.Rule == s.Rule || slices.Contains(s.Also, f.Rule)
}

func (s scenario) concerns(f *model.Finding) bool {
	return f.App == s.App || slices.Contains(f.Affects, s.App)
}

func scan(t *testing.T, opts engine.Options) []*model.Finding {
	t.Helper()
	result, err := engine.Scan(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return result.Report.Findings
}

func faults(findings []*model.Finding) []*model.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f *model.Finding) bool { return f.Verdict != model.Blocks && f.Verdict != model.Latches })
}

func fix(t *testing.T, opts engine.Options) *repair.Result {
	t.Helper()
	result, err := repair.Fix(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestScenariosAreDiagnosedFromTheRepoAlone(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		found := false
		for _, f := range faults(scan(t, s.options(t, "before", false))) {
			if !s.isFault() || !s.named(f) {
				t.Errorf("false alarm: %s %s: %s", f.Rule, f.Verdict, f.Message)
			}
			found = found || s.concerns(f) && f.Verdict == s.Verdict
		}
		if s.isFault() && !s.NeedsEvidence && !found {
			t.Errorf("no finding says that %s %s by %s", s.App, s.Verdict, s.Rule)
		}
		if _, err := os.Stat(filepath.Join(s.dir, "after")); err == nil {
			for _, f := range faults(scan(t, s.options(t, "after", false))) {
				t.Errorf("false alarm on the fix that converged: %s", f.Message)
			}
		}
	})
}

func TestTheClustersStatusPutsTheCauseFirst(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		findings := scan(t, s.options(t, "before", true))
		if !s.isFault() && s.Verdict != model.NotOrdering {
			if len(findings) > 0 {
				t.Errorf("an app that converged got a finding: %s", findings[0].Message)
			}
			return
		}
		if len(findings) == 0 {
			t.Fatal("no finding")
		}
		if first := findings[0]; !first.Cause || !s.concerns(first) || first.Verdict != s.Verdict || s.Rule != "none" && !s.named(first) {
			t.Errorf("got %s %s %s (%s), want %s %s %s", first.App, first.Rule, first.Verdict, first.Message, s.App, s.Rule, s.Verdict)
		}
	})
}

func TestScenariosArePatchedWhereAPatchIsDue(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		opts := s.options(t, "before", s.NeedsEvidence || s.Verdict == model.NotOrdering)
		opts.Level = model.Latches
		edits := fix(t, opts).Before.Report.Edits
		if s.Patch != (len(edits) > 0) {
			t.Fatalf("patch due: %v, but the diff is:\n%s", s.Patch, diff.Of(edits, nil).Text)
		}
		opts.Dir = patchedCopy(t, opts.Dir, edits)
		if again := fix(t, opts).Before.Report.Edits; len(again) > 0 {
			t.Errorf("a second run changes more:\n%s", diff.Of(again, nil).Text)
		}
		opts.Evidence = nil
		for _, f := range faults(scan(t, opts)) {
			t.Errorf("after the patch: %s", f.Message)
		}
	})
}

func patchedCopy(t *testing.T, dir string, edits []model.Edit) string {
	t.Helper()
	copied := t.TempDir()
	if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	if err := worktree.Write(t.Context(), copied, edits); err != nil {
		t.Fatal(err)
	}
	return copied
}
