package golden

import (
	"context"
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/forge/github"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/repair"
	"github.com/syncmend/syncmend/internal/report"
)

var update = flag.Bool("update", false, "write the golden files, instead of comparing with them")

func TestScenarios(t *testing.T) {
	scenarios := filepath.Join(testtool.Root(t), "testdata", "scenarios")
	repos, err := filepath.Glob(filepath.Join(scenarios, "*", "before"))
	if err != nil || len(repos) == 0 {
		t.Fatalf("no scenarios: %v", err)
	}
	for _, repo := range repos {
		name := filepath.Base(filepath.Dir(repo))
		t.Run(name+"/cold", func(t *testing.T) {
			t.Parallel()
			checkFix(t, repo, nil, filepath.Join("testdata", name, "cold"))
		})
	}
	for _, name := range testtool.ScenariosWithStatus(t) {
		t.Run(name+"/status", func(t *testing.T) {
			t.Parallel()
			status := readEvidence(t, filepath.Join(scenarios, name, "status.json"))
			checkFix(t, filepath.Join(scenarios, name, "before"), status, filepath.Join("testdata", name, "status"))
		})
	}
}

func readEvidence(t *testing.T, name string) []model.Evidence {
	file, err := os.Open(name)
	testtool.Must(t, err)
	defer file.Close()
	found, err := evidence.Read(file)
	testtool.Must(t, err)
	return found
}

// checkFix runs one fix, and compares each form of its result with the golden file of that stem.
func checkFix(t *testing.T, repo string, status []model.Evidence, stem string) {
	result, err := repair.Fix(t.Context(), engine.Options{
		Dir:      repo,
		RepoURLs: []string{"https://github.com/example/gitops.git"},
		Evidence: status,
		Offline:  true,
		CacheDir: t.TempDir(),
	})
	testtool.Must(t, err)
	found := result.Before
	defer found.Tree.Close()

	for extension, format := range map[string]report.Format{".json": report.JSON, ".txt": report.Text} {
		var out strings.Builder
		testtool.Must(t, report.Write(&out, found.Report, report.Options{Format: format, Tree: found.Tree}))
		compare(t, stem+extension, out.String())
	}
	compare(t, stem+".md", pullRequests(t, repo, status, found.Report))
}

// pullRequests returns the title, branch and body of each pull request that the report leads to.
func pullRequests(t *testing.T, dir string, status []model.Evidence, found *model.Report) string {
	if len(found.Edits) == 0 {
		return ""
	}
	server := githubtest.New(t)
	repo := server.AddRepo("example/gitops", testtool.ReadTree(t, dir))
	client, err := github.New(repo.Name, github.Options{APIURL: server.URL, Token: githubtest.Token})
	testtool.Must(t, err)
	bot := incident.Bot{
		Forge: client,
		Diagnose: func(context.Context, incident.Query) (*incident.Diagnosis, error) {
			return &incident.Diagnosis{Report: found}, nil
		},
	}
	_, err = bot.Handle(t.Context(), incident.Trigger{Query: incident.Query{Evidence: status}})
	testtool.Must(t, err)

	var out strings.Builder
	for _, pull := range repo.Pulls() {
		fmt.Fprintf(&out, "Title: %s\nBranch: %s\n\n%s\n", pull.Title, pull.Head, withStateDecoded(t, pull.Body))
	}
	commit := repo.Head(githubtest.DefaultBranch)
	return strings.NewReplacer(commit, "COMMIT", commit[:7], "COMMIT").Replace(out.String())
}

var markerState = regexp.MustCompile(`state=([\w-]+) -->`)

// withStateDecoded spells out the marker's state, so that a change to it can be read in a diff.
func withStateDecoded(t *testing.T, body string) string {
	match := markerState.FindStringSubmatch(body)
	if match == nil {
		t.Fatalf("no marker in:\n%s", body)
	}
	state, err := base64.RawURLEncoding.DecodeString(match[1])
	testtool.Must(t, err)
	return strings.Replace(body, match[1], string(state), 1)
}

// compare holds got against a golden file. Empty output has no file.
func compare(t *testing.T, file, got string) {
	t.Helper()
	want, err := os.ReadFile(file)
	if !errors.Is(err, fs.ErrNotExist) {
		testtool.Must(t, err)
	}
	switch {
	case string(want) == got:
	case !*update:
		t.Errorf("the output changed; if that is meant, run with -update:\n%s",
			udiff.Unified(file, "now", string(want), got))
	case got == "":
		testtool.Must(t, os.Remove(file))
	default:
		testtool.Must(t, os.MkdirAll(filepath.Dir(file), 0o755))
		testtool.Must(t, os.WriteFile(file, []byte(got), 0o644))
	}
}
