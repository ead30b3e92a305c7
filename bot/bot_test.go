package bot_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/bot"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
)

func TestRunTakesTheExampleToOnePullRequest(t *testing.T) {
	dir := testtool.CopyTree(t, "examples/gitops")
	content := map[string]string{}
	if err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(os.DirFS(dir), name)
		content[name] = string(data)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	github := githubtest.New(t)
	repo := github.AddRepo("example/gitops", content)
	opts := bot.Options{
		Dir: dir, Repository: repo.Name, Token: githubtest.Token, APIURL: github.URL, Offline: true,
		Evidence: []byte(`{"app": "shop", "sync": "OutOfSync", "health": "Missing"}`), Issue: repo.AddIssue("stuck", ""),
	}
	for _, want := range []string{"planned", "opened", "unchanged"} {
		opts.DryRun = want == "planned"
		result, err := bot.Run(t.Context(), opts)
		if err != nil || len(result.Outcomes) != 1 || result.Outcomes[0].State != want || result.Outcomes[0].Rule != "hook-deadlock" {
			t.Fatalf("want %s, got %+v and %v", want, result, err)
		}
	}
	if comments := repo.Comments(opts.Issue); len(repo.Pulls()) != 1 || len(comments) != 1 || !strings.Contains(comments[0].Body, "#2") {
		t.Errorf("pull requests %+v, comments %+v", repo.Pulls(), comments)
	}
}
