package compat

import (
	"encoding/json"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/bot"
	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
	"github.com/syncmend/syncmend/internal/source"
)

// storedIncident is a repository as the release left it after an alert: an answered issue, a branch and a draft.
type storedIncident struct {
	github      *githubtest.Server
	repo        *githubtest.Repo
	issue, pull int
}

const storedBranch = "syncmend/683c7b07"

func restoreIncident(t *testing.T) storedIncident {
	github := githubtest.New(t)
	github.Validate()
	repo := github.AddRepo("example/gitops", nil)
	restore := exec.Command(testtool.Path(t, "git"), "--git-dir", repo.Dir, "fast-import", "--quiet", "--force")
	restore.Stdin = strings.NewReader(stored(t, "history.fast-export"))
	if out, err := restore.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	issue := repo.AddIssue("shop is stuck", "")
	repo.AddComment(issue, githubtest.Bot, stored(t, "comment.md"))
	pull := repo.AddPull(githubtest.Pull{
		Title:  "shop: run Job shop-migrate in the Sync phase, after what it needs",
		Body:   stored(t, "body.md"),
		Head:   storedBranch,
		Base:   githubtest.DefaultBranch,
		Author: githubtest.Bot,
		Draft:  true,
	})
	return storedIncident{github: github, repo: repo, issue: issue, pull: pull}
}

// alertAgain sends the same alert to today's bot, which must take the pull request and the comment for its own.
func (s storedIncident) alertAgain(t *testing.T, wantStates ...string) {
	t.Helper()
	result, err := bot.Run(t.Context(), bot.Options{
		Dir:        s.repo.Checkout(githubtest.DefaultBranch),
		Repository: s.repo.Name,
		Token:      githubtest.Token,
		APIURL:     s.github.URL,
		Evidence:   []byte(stored(t, "alert.json")),
		Issue:      s.issue,
		Offline:    true,
	})
	testtool.Must(t, err)
	isExpected := func(o bot.Outcome) bool { return o.Number == s.pull && slices.Contains(wantStates, o.State) }
	if !slices.ContainsFunc(result.Outcomes, isExpected) {
		t.Errorf("got %+v, want #%d %v", result.Outcomes, s.pull, wantStates)
	}
	if pulls, comments := s.repo.Pulls(), s.repo.Comments(s.issue); len(pulls) != 1 || len(comments) != 1 {
		t.Errorf("got %d pull requests and %d comments, want one of each", len(pulls), len(comments))
	}
}

func TestTheReleasesPullRequestIsStillOurs(t *testing.T) {
	t.Run("open", func(t *testing.T) {
		s := restoreIncident(t)
		tip := s.repo.Head(storedBranch)
		s.alertAgain(t, "unchanged", "updated")
		if s.repo.Head(storedBranch) != tip {
			t.Error("the same patch was pushed again")
		}
	})
	t.Run("closed by a person", func(t *testing.T) {
		s := restoreIncident(t)
		s.repo.EditPull(s.pull, func(pull *githubtest.Pull) { pull.Closed = true })
		s.alertAgain(t, "declined")
	})
	t.Run("pushed to by a person", func(t *testing.T) {
		s := restoreIncident(t)
		s.repo.Commit(storedBranch, map[string]string{"NOTES": "mine\n"})
		s.alertAgain(t, "taken-over")
	})
}

// baselines.json holds the baseline that the release wrote for each scenario, and so all of its finding ids.
// The release listed these faults apart, and today each repo has one finding.
func TestTheReleasesBaselinesAcceptFindingsThatAreNowOne(t *testing.T) {
	var baselines map[string]json.RawMessage
	testtool.Must(t, json.Unmarshal([]byte(stored(t, "baselines-of-merged.json")), &baselines))
	for name, baseline := range baselines {
		file := filepath.Join(testtool.WriteTree(t, map[string]string{"b.json": string(baseline)}), "b.json")
		output := run(t, "scan", filepath.Join(testtool.Root(t), "testdata", "cases", "repos", name, "before"), "--baseline", file,
			"--level", "latches", "--format", "json", "--offline", "--cache-dir", t.TempDir(), "--repo-url", "https://github.com/example/gitops.git")
		var today struct {
			Findings []struct {
				Also      []string
				Baselined bool
			}
		}
		testtool.Must(t, json.Unmarshal([]byte(output), &today))
		if len(today.Findings) != 1 || !today.Findings[0].Baselined || len(today.Findings[0].Also) == 0 {
			t.Errorf("%s: got %+v, want one accepted finding with the other ids", name, today.Findings)
		}
	}
}

func TestTheReleasesClosedPullRequestSilencesTheFindingThatNowHasItsID(t *testing.T) {
	var baselines map[string]struct{ Findings []struct{ ID string } }
	testtool.Must(t, json.Unmarshal([]byte(stored(t, "baselines-of-merged.json")), &baselines))
	for name, baseline := range baselines {
		// Today's finding has at most one of the two as its own id.
		for _, old := range baseline.Findings[:2] {
			t.Run(name+"/"+old.ID, func(t *testing.T) {
				t.Parallel()
				files := testtool.ReadTree(t, filepath.Join(testtool.Root(t), "testdata", "cases", "repos", name, "before"))
				files[config.FileName] = "level: latches\nrepoAliases: [https://github.com/example/gitops.git]\n"
				github := githubtest.New(t)
				github.Validate()
				repo := github.AddRepo("example/gitops", files)
				branch := "syncmend/" + old.ID
				repo.Commit(branch, map[string]string{"NOTES": "the old patch\n"})
				number := repo.AddPull(githubtest.Pull{
					Body: strings.Replace(stored(t, "body.md"), path.Base(storedBranch), old.ID, 1),
					Head: branch, Base: githubtest.DefaultBranch, Author: githubtest.Bot, Closed: true,
				})
				result, err := bot.Run(t.Context(), bot.Options{
					Dir: repo.Checkout(githubtest.DefaultBranch), Repository: repo.Name, Token: githubtest.Token,
					APIURL: github.URL, Offline: true,
				})
				testtool.Must(t, err)
				if len(result.Outcomes) != 1 || result.Outcomes[0].State != "declined" || result.Outcomes[0].Number != number {
					t.Errorf("got %+v", result.Outcomes)
				}
			})
		}
	}
}

func TestTheReleasesBaselinesStillAcceptTheirFindings(t *testing.T) {
	var baselines map[string]json.RawMessage
	testtool.Must(t, json.Unmarshal([]byte(stored(t, "baselines.json")), &baselines))
	type finding struct {
		ID        string
		Baselined bool
	}
	for scenario, baseline := range baselines {
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			file := filepath.Join(testtool.WriteTree(t, map[string]string{"b.json": string(baseline)}), "b.json")
			repo := filepath.Join(testtool.Root(t), "testdata", "scenarios", scenario, "before")
			output := run(t, "scan", repo, "--baseline", file, "--format", "json", "--offline",
				"--cache-dir", t.TempDir(), "--repo-url", "https://github.com/example/gitops.git")
			var accepted, today struct{ Findings []finding }
			testtool.Must(t, json.Unmarshal(baseline, &accepted))
			testtool.Must(t, json.Unmarshal([]byte(output), &today))
			for _, old := range accepted.Findings {
				if !slices.Contains(today.Findings, finding{ID: old.ID, Baselined: true}) {
					t.Errorf("%s is not accepted among %+v", old.ID, today.Findings)
				}
			}
		})
	}
}

// settings.yaml sets every key that the release knew, and settings.json is what it read from that.
func TestTheReleasesSettingsAreReadAlike(t *testing.T) {
	var want, got any
	testtool.Must(t, json.Unmarshal([]byte(stored(t, "settings.json")), &want))
	testtool.Must(t, json.Unmarshal(readSettings(t), &got))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func readSettings(t *testing.T) []byte {
	tree, err := source.Open(testtool.WriteTree(t, map[string]string{
		".syncmend.yaml":        stored(t, "settings.yaml"),
		"apps/root.yaml":        "",
		"rendered/billing.yaml": "",
		"accepted.json":         "",
	}))
	testtool.Must(t, err)
	defer tree.Close()
	settings, err := config.Load(tree)
	testtool.Must(t, err)
	data, err := json.MarshalIndent(settings, "", "  ")
	testtool.Must(t, err)
	return data
}
