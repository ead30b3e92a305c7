package download_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/forge/download"
	"github.com/syncmend/syncmend/internal/forge/github/ghapp"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
)

type fixture struct {
	github *githubtest.Server
	repo   *githubtest.Repo
	source download.Source
	cache  *download.Cache
}

func setUp(t *testing.T, files map[string]string) *fixture {
	github := githubtest.New(t)
	standIn, repo := github.AddApp(), github.AddRepo("acme/gitops", files)
	standIn.Install(repo)
	app, err := ghapp.New(githubtest.AppID, standIn.PrivateKey, github.URL)
	if err != nil {
		t.Fatal(err)
	}
	source, err := app.Open(t.Context(), ghapp.Ref{ID: repo.ID, Installation: githubtest.InstallationID})
	if err != nil {
		t.Fatal(err)
	}
	github.Intercept(nil)
	return &fixture{github, repo, source, &download.Cache{Dir: t.TempDir(), MaxBytes: 1 << 20}}
}

// get returns each file's text, and for a symlink "-> " and its target.
func (f *fixture) get(t *testing.T) (map[string]string, error) {
	dir, release, err := f.cache.Get(t.Context(), f.repo.ID, f.source, f.repo.Head("main"))
	if err != nil {
		return nil, err
	}
	defer release()
	files := map[string]string{}
	return files, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if target, err := os.Readlink(filepath.Join(dir, name)); err == nil {
			files[name] = "-> " + target
			return nil
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	})
}

func (f *fixture) expect(t *testing.T, want map[string]string, blobs int) {
	t.Helper()
	got, err := f.get(t)
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Fatalf("%v\n%s", err, diff)
	}
	if fetched := strings.Count(fmt.Sprint(f.github.Calls()), "/git/blobs/"); fetched != blobs {
		t.Errorf("%d files were fetched one by one, want %d", fetched, blobs)
	}
}

func TestEqualsTheCommitWhateverTheArchiveDoes(t *testing.T) {
	files := map[string]string{
		".gitattributes":    "hidden/** export-ignore\nstamped.yaml export-subst\n*.txt text eol=crlf\n",
		"hidden/app.yaml":   "kind: Application\n",
		"stamped.yaml":      "commit: $Format:%H$\n",
		"notes.txt":         "one\ntwo\n",
		"windows.yaml":      "a: 1\r\n",
		"empty":             "",
		"deep/ü b/data.bin": "\x00\xff\r\n",
	}
	f := setUp(t, files)
	clone := f.repo.Checkout("main")
	if err := os.Symlink("../stamped.yaml", filepath.Join(clone, "deep", "link")); err != nil {
		t.Skip(err)
	}
	f.repo.Git("-C", clone, "add", "deep/link")
	f.repo.Git("-C", clone, "update-index", "--add", "--cacheinfo", "160000,"+f.repo.Head("main")+",vendor/sub")
	f.repo.Git("-C", clone, "commit", "-qm", "Link")
	f.repo.Git("-C", clone, "push", "-q", f.repo.Dir, "main")
	files["deep/link"] = "-> ../stamped.yaml"
	f.expect(t, files, 2)

	f.github.Intercept(nil)
	if f.expect(t, files, 0); len(f.github.Calls()) > 0 {
		t.Errorf("the same commit was fetched again: %v", f.github.Calls())
	}
}

// altered is a source whose answers are changed on the way.
type altered struct {
	download.Source
	archiveBytes int64
	extraFile    string
}

func (a altered) Archive(ctx context.Context, commit string) (io.ReadCloser, error) {
	body, err := a.Source.Archive(ctx, commit)
	return struct {
		io.Reader
		io.Closer
	}{io.LimitReader(body, a.archiveBytes), body}, err
}

func (a altered) Files(ctx context.Context, commit string) (map[string]forge.File, error) {
	files, err := a.Source.Files(ctx, commit)
	if a.extraFile != "" {
		files[a.extraFile] = files["a.yaml"]
	}
	return files, err
}

func TestBrokenArchiveIsMadeUpFor(t *testing.T) {
	files := map[string]string{"a.yaml": "a: 1\n", "b.yaml": "b: 2\n"}
	f := setUp(t, files)
	f.source = altered{Source: f.source, archiveBytes: 40}
	f.expect(t, files, 2)
}

func TestRefusalsLeaveNothing(t *testing.T) {
	f := setUp(t, map[string]string{"a.yaml": "a: 1\n"})
	refused := func(want string) {
		t.Helper()
		_, err := f.get(t)
		left, _ := os.ReadDir(f.cache.Dir)
		if !errors.Is(err, download.ErrRefused) || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("got %v and %d folders, want a refusal with %q and none", err, len(left), want)
		}
	}
	honest := f.source
	for _, name := range []string{"../outside.yaml", ".git/config", "sub/.GIT/config"} {
		f.source = altered{Source: honest, extraFile: name}
		refused(name)
	}
	f.source = honest
	hidden := map[string]string{".gitattributes": "hidden/** export-ignore\n"}
	for i := range download.MaxBlobFetches + 1 {
		hidden[fmt.Sprint("hidden/", i)] = "x"
	}
	f.repo.Commit("main", hidden)
	refused("the limit of 500")
	f.repo.Commit("main", map[string]string{"big": strings.Repeat("x", 2<<20)})
	refused("the limit of 1 MiB")
}

func TestOldCheckoutsMakeRoom(t *testing.T) {
	f := setUp(t, map[string]string{"a.yaml": "a: 1\n"})
	for repo := range int64(20) {
		_, release, err := f.cache.Get(t.Context(), repo, f.source, "main")
		if err != nil {
			t.Fatal(err)
		}
		release()
	}
	if left, _ := os.ReadDir(f.cache.Dir); len(left) != 16 {
		t.Fatalf("%d checkouts are kept", len(left))
	}
}
