package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

func TestGitRevisions(t *testing.T) {
	dir, first := newRepo(t)
	runGit(t, dir, "update-ref", "refs/pull/7/head", "staging")
	git, cache := serve(t, gitBackend(t, dir)), t.TempDir()
	url := git.URL + "/repo"
	revisions := map[string]string{
		"": "main", "HEAD": "main", "staging": "staging", "refs/heads/staging": "staging", "refs/pull/7/head": "staging",
		"v1.0.0": "v1.0.0", "1.*": "v1.1.0", first: "v1.0.0", first[:7]: "v1.0.0",
	}
	check := func(f *Fetcher) {
		t.Helper()
		for revision, want := range revisions {
			if got := stateOf(f.Repo(t.Context(), url, revision)); got != want {
				t.Errorf("%q gives %s, want %s", revision, got, want)
			}
		}
	}
	f := newFetcher(t, Options{CacheDir: cache})
	check(f)
	for _, absent := range []string{"gone", "--upload-pack=false", "main:other", strings.Repeat("0", 39) + "1"} {
		if _, err := f.Repo(t.Context(), url, absent); !errors.Is(err, ErrNoRevision) {
			t.Errorf("%q gives %v", absent, err)
		}
	}

	commit(t, dir, "moved")
	before := git.requests.Load()
	check(newFetcher(t, Options{CacheDir: cache}))
	if git.requests.Load() != before {
		t.Error("a fresh cache was not enough")
	}
	revisions[""], revisions["HEAD"] = "moved", "moved"
	check(aged(newFetcher(t, Options{CacheDir: cache}), Freshness))

	git.Close()
	check(aged(newFetcher(t, Options{CacheDir: cache}), 3*Freshness))
	t.Setenv("PATH", "")
	check(aged(newFetcher(t, Options{CacheDir: cache, Offline: true}), 3*Freshness))
	_, err := newFetcher(t, Options{}).Repo(t.Context(), url, "main")
	wantError(t, err, "needs the git program")
}

func aged(f *Fetcher, by time.Duration) *Fetcher {
	f.cache.now = func() time.Time { return time.Now().Add(by) }
	return f
}

func TestAServerOfPlainFiles(t *testing.T) {
	dir, _ := newRepo(t)
	runGit(t, dir, "update-server-info")
	dumb := serve(t, http.FileServer(http.Dir(dir)))
	if got := stateOf(newFetcher(t, Options{}).Repo(t.Context(), dumb.URL+"/.git", "staging")); got != "staging" {
		t.Error(got)
	}
}

func TestFilesAreTheCommitsOwnBytes(t *testing.T) {
	dir, _ := newRepo(t)
	testtool.Must(t, os.WriteFile(filepath.Join(dir, ".gitattributes"), []byte("state export-ignore eol=crlf\n"), 0o644))
	testtool.Must(t, os.Symlink("state", filepath.Join(dir, "inside")))
	testtool.Must(t, os.Symlink(filepath.Join(dir, "state"), filepath.Join(dir, "outside")))
	commit(t, dir, "a\nb\n")
	url := serve(t, gitBackend(t, dir)).URL + "/repo"
	// A pre-commit hook runs with these set.
	t.Setenv("GIT_DIR", filepath.Join(dir, ".git"))
	t.Setenv("GIT_WORK_TREE", dir)
	fetched, err := newFetcher(t, Options{}).Repo(t.Context(), url, "main")
	testtool.Must(t, err)
	if files := filesUnder(t, fetched); stateOf(fetched, nil) != "a\nb\n" || !slices.Equal(files, []string{".gitattributes", "inside", "state"}) {
		t.Errorf("got %v with the state %q", files, stateOf(fetched, nil))
	}
	small := newFetcher(t, Options{})
	small.limits.files = 2
	_, err = small.Repo(t.Context(), url, "main")
	wantError(t, err, "limit of 2 files")
}

func TestGitCredentials(t *testing.T) {
	dir, _ := newRepo(t)
	backend := gitBackend(t, dir)
	private := serve(t, withPassword(backend))
	moved := serve(t, redirectTo(serve(t, withoutCredentials(t, withPassword(backend))).URL))
	_, err := newFetcher(t, Options{}).Repo(t.Context(), private.URL+"/repo", "main")
	wantError(t, err, "git has no credentials for it")

	logins := strings.ReplaceAll(private.URL+"\n"+moved.URL+"\n", "://", "://reader:hunter2@")
	newHome(t, map[string]string{".gitconfig": "[credential]\nhelper = store", ".git-credentials": logins})
	if got := stateOf(newFetcher(t, Options{}).Repo(t.Context(), private.URL+"/repo", "main")); got != "main" {
		t.Errorf("with a credential helper: %s", got)
	}
	_, err = newFetcher(t, Options{}).Repo(t.Context(), moved.URL+"/repo", "main")
	wantError(t, err, "git has no credentials for it")
	_, err = newFetcher(t, Options{Hosted: true, AllowedNetworks: []string{"127.0.0.1"}}).Repo(t.Context(), private.URL+"/repo", "main")
	wantError(t, err, "git has no credentials for it")

	open := serve(t, redirectTo(serve(t, withoutCredentials(t, backend)).URL))
	const header = "[http %q]\nextraHeader = Authorization: Basic " + basicLogin + "\n"
	newHome(t, map[string]string{".gitconfig": fmt.Sprintf(header, private.URL) + fmt.Sprintf(header, open.URL)})
	for _, s := range []*server{private, open} {
		if got := stateOf(newFetcher(t, Options{}).Repo(t.Context(), s.URL+"/repo", "main")); got != "main" {
			t.Errorf("with a header: %s", got)
		}
	}
}

func TestGitIsStoppedByACancel(t *testing.T) {
	newHome(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	silent := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done() // only once git's helper has gone too
	}))
	f := newFetcher(t, Options{})
	if _, err := f.Repo(ctx, silent.URL+"/repo", "main"); !errors.Is(err, context.Canceled) || filesUnder(t, f.cache.dir) != nil {
		t.Errorf("got %v, and left %v", err, filesUnder(t, f.cache.dir))
	}
}

func TestASilentGitServerIsGivenUp(t *testing.T) {
	newHome(t, nil)
	silent := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	f := newFetcher(t, Options{})
	f.limits.answer = 100 * time.Millisecond
	_, err := f.Repo(t.Context(), silent.URL+"/repo", "main")
	wantError(t, err, "it doesn't answer")
	_, err = f.File(t.Context(), silent.URL)
	wantError(t, err, "it doesn't answer")
}

func TestParseGitRemote(t *testing.T) {
	for raw, want := range map[string][3]string{
		"https://example.com/a/b.git":      {"https://example.com/a/b.git", "example.com:443", "https://example.com/a/b.git"},
		"git@example.com:a/b.git":          {"git@example.com:a/b.git", "example.com:22", "https://example.com/a/b.git"},
		"git@example.com/a/b":              {"git@example.com:a/b", "example.com:22", "https://example.com/a/b"},
		"ssh://git@example.com:2222/a/b":   {"ssh://git@example.com:2222/a/b", "example.com:2222", "https://example.com/a/b"},
		"example.com/a/b":                  {"https://example.com/a/b", "example.com:443", "https://example.com/a/b"},
		"file:///srv/repo":                 {},
		"/srv/repo":                        {},
		"../repo":                          {},
		"folder/repo":                      {},
		`C:/repo`:                          {},
		"ext::true":                        {},
		"helper::https://example.com/a":    {},
		"--upload-pack=false":              {},
		"ssh://-oOption=x/a":               {},
		"ssh://-oOption=x@example.com/a":   {},
		"git@example.com:-a":               {},
		"https://example.com/a%0Ahost=b/c": {},
	} {
		own, _ := parseGitRemote(raw, false)
		hosted, _ := parseGitRemote(raw, true)
		if got := [3]string{own.url, own.address, hosted.url}; got != want {
			t.Errorf("%s gives %q, want %q", raw, got, want)
		}
	}
}
