package remote

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

func wantRevisions(t *testing.T, f *Fetcher, checkout string, want map[string]string) {
	t.Helper()
	for revision, want := range want {
		dir, same, err := f.Revision(t.Context(), checkout, revision)
		got := stateOf(dir, err)
		switch {
		case same && dir == checkout:
			got = "same"
		case errors.Is(err, ErrNoRevision):
			got = "lacking"
		case errors.Is(err, ErrOffline):
			got = "offline"
		}
		if got != want {
			t.Errorf("%q gives %s, want %s", revision, got, want)
		}
	}
}

func TestRevision(t *testing.T) {
	origin, first := newRepo(t)
	checkout, cache := filepath.Join(t.TempDir(), "checkout"), t.TempDir()
	runGit(t, origin, "clone", "--quiet", origin, checkout)
	runGit(t, checkout, "checkout", "--quiet", "-b", "feature")
	head := commit(t, checkout, "feature")
	runGit(t, checkout, "tag", "--annotate", "--message", "here", "v2.0.0")
	runGit(t, checkout, "branch", "staging", first)
	wantRevisions(t, newFetcher(t, Options{CacheDir: cache}), checkout, map[string]string{
		"": "same", "HEAD": "same", "feature": "same", "main": "same", "refs/heads/main": "same", head: "same", head[:8]: "same", "v2.0.0": "same",
		"staging": "staging", "v1.0.0": "v1.0.0", "~1": "v1.1.0", first[:7]: "v1.0.0",
		"gone": "lacking", "0123456": "lacking", "../../HEAD": "lacking", "--all": "lacking",
	})

	t.Run("a linked work tree", func(t *testing.T) {
		linked := filepath.Join(t.TempDir(), "linked")
		runGit(t, checkout, "worktree", "add", "--quiet", linked, "staging")
		wantRevisions(t, newFetcher(t, Options{}), linked, map[string]string{"staging": "same", "main": "same", "feature": "feature"})
		if got := Remotes(linked); !slices.Equal(got, []string{origin}) {
			t.Errorf("the remotes are %v", got)
		}
	})
	t.Run("detached, with no record of the default branch, as in CI", func(t *testing.T) {
		runGit(t, checkout, "checkout", "--quiet", "--detach")
		runGit(t, checkout, "remote", "set-head", "origin", "--delete")
		wantRevisions(t, newFetcher(t, Options{}), checkout, map[string]string{"main": "same", "staging": "staging"})
	})
	t.Run("a default branch of another name", func(t *testing.T) {
		runGit(t, checkout, "remote", "set-head", "origin", "staging")
		wantRevisions(t, newFetcher(t, Options{}), checkout, map[string]string{"main": "main", "staging": "same"})
	})
	t.Run("offline", func(t *testing.T) {
		wantRevisions(t, newFetcher(t, Options{CacheDir: cache, Offline: true}), checkout, map[string]string{"staging": "same", "v1.0.0": "v1.0.0", "main": "offline"})
	})
	t.Run("no git checkout", func(t *testing.T) {
		wantRevisions(t, newFetcher(t, Options{}), t.TempDir(), map[string]string{"HEAD": "same", "main": "lacking"})
	})
}

func TestCheckoutsStandInForTheirRepos(t *testing.T) {
	dir, _ := newRepo(t)
	f := newFetcher(t, Options{Checkouts: map[string]string{"git@127.0.0.1:acme/infra.git": dir, "https://127.0.0.1/acme/lost": filepath.Join(dir, "lost")}})
	for revision, want := range map[string]string{"main": "main", "v1.0.0": "v1.0.0", "gone": "main"} {
		if got := stateOf(f.Repo(t.Context(), "https://127.0.0.1/Acme/infra", revision)); got != want {
			t.Errorf("%s gives %s", revision, got)
		}
	}
	_, err := f.Repo(t.Context(), "https://127.0.0.1/acme/lost", "")
	wantError(t, err, "is not a folder")
}

func TestRemotes(t *testing.T) {
	dir := testtool.WriteTree(t, map[string]string{".git/HEAD": "ref: refs/heads/main", ".git/config": `
[submodule "lib"]
	url = https://example.com/lib
[remote "fork"]
	url = "hub:me/gitops" # mine
[Remote "origin"]
	URL=https://x-access-token:hunter2@example.com/acme/gitops.git ; theirs
	pushurl = https://example.com/push
[url "git@example.com:"]
	insteadOf = hub:
`})
	want := []string{"https://example.com/acme/gitops.git", "hub:me/gitops", "git@example.com:me/gitops"}
	if got := Remotes(dir); !slices.Equal(got, want) || Remotes(t.TempDir()) != nil {
		t.Errorf("got %q", got)
	}
}
