package incident

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/repair"
)

// A refresh closes a pull request whose stored query no longer gives its fault.
func TestAStoredSnapshotGivesItsPatchAgain(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testtool.Root(t), "testdata", "cases", "*", "*", "cluster.json"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no case has live objects: %v", err)
	}
	for _, file := range files {
		folder := filepath.Dir(file)
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			fix := func(query Query) *model.Report {
				result, err := repair.Fix(t.Context(), engine.Options{
					Dir: filepath.Join(folder, "before"), RepoURLs: []string{"https://github.com/example/gitops.git"},
					Evidence: query.Evidence, Snapshot: query.Snapshot, Offline: true, CacheDir: t.TempDir(),
				})
				testtool.Must(t, err)
				return result.Before.Report
			}
			seen := evidence.Together(readSource(t, file), readSource(t, filepath.Join(folder, "status.json")))
			query := Query{Evidence: seen.Apps, Snapshot: seen.Snapshot}
			report := fix(query)
			for _, finding := range report.Findings {
				if !hasPatch(finding) {
					continue
				}
				stored, _ := readMarker((&run{}).newMarker(&patch{finding: finding}, query, &Diagnosis{Report: report}).String())
				isSame := func(again *model.Finding) bool {
					return again.ID == finding.ID && hasPatch(again) && again.Fix.Diff == finding.Fix.Diff
				}
				if !slices.ContainsFunc(fix(stored.Query).Findings, isSame) {
					t.Errorf("the marker, whose partial is %v, doesn't give again: %s", stored.Partial, finding.Message)
				}
			}
		})
	}
}

func readSource(t *testing.T, name string) evidence.Observed {
	file, err := os.Open(name)
	testtool.Must(t, err)
	defer file.Close()
	found, err := evidence.ReadAll(file)
	testtool.Must(t, err)
	return found
}
