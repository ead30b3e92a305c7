package cases

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/cli"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/engine"
)

func TestMain(m *testing.M) {
	engine.ServeWorker()
	os.Exit(m.Run())
}

func TestCases(t *testing.T) {
	root := filepath.Join(testtool.Root(t), "testdata", "cases")
	files, err := filepath.Glob(filepath.Join(root, "*", "*", "case.json"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		folder := filepath.Dir(file)
		t.Run(filepath.Base(filepath.Dir(folder))+"/"+filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			data, err := os.ReadFile(file)
			testtool.Must(t, err)
			var want expectation
			testtool.Must(t, json.Unmarshal(data, &want))
			if faults := want.judge(fix(t, folder, want)); len(faults) > 0 {
				t.Errorf("%s\nThe case: %s", strings.Join(faults, "\n"), want.Summary)
			}
		})
	}
}

// fix runs the command on copies, so that it sees neither the case's name nor its answer.
func fix(t *testing.T, folder string, want expectation) answer {
	scratch, err := os.MkdirTemp("", "syncmend-case-")
	testtool.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(scratch) })
	repo := filepath.Join(scratch, "repo")
	testtool.Must(t, os.CopyFS(repo, os.DirFS(filepath.Join(folder, "before"))))
	original := testtool.ReadTree(t, repo)

	args := []string{
		"fix", repo, "--write", "--offline", "--format", "json", "--repo-url", "https://github.com/example/gitops.git",
		"--cache-dir", filepath.Join(scratch, "cache"),
	}
	for _, name := range want.Evidence {
		data, err := os.ReadFile(filepath.Join(folder, name))
		testtool.Must(t, err)
		copied := filepath.Join(scratch, filepath.Base(name))
		testtool.Must(t, os.WriteFile(copied, data, 0o644))
		args = append(args, "--evidence", copied)
	}
	var stdout, stderr strings.Builder
	status := cli.Run(t.Context(), cli.Process{Args: append(args, want.Flags...), Stdout: &stdout, Stderr: &stderr})
	if status != 0 && status != 1 {
		t.Fatalf("exited %d: %s", status, &stderr)
	}
	return answer{status: status, output: stdout.String(), patch: diff(original, testtool.ReadTree(t, repo))}
}
