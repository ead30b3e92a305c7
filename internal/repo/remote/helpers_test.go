package remote

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

// newHome hides the settings of whoever runs the tests, and gives the user these files instead.
func newHome(t *testing.T, files map[string]string) string {
	home := testtool.WriteTree(t, files)
	for name, value := range map[string]string{
		"HOME": home, "XDG_CONFIG_HOME": home, "HELM_CONFIG_HOME": home, "HELM_CACHE_HOME": home, "DOCKER_CONFIG": filepath.Join(home, "docker"),
		"HELM_REPOSITORY_CONFIG": filepath.Join(home, "repositories.yaml"), "HELM_REGISTRY_CONFIG": filepath.Join(home, "registry.json"),
		"GIT_CONFIG_GLOBAL": filepath.Join(home, ".gitconfig"), "GIT_CONFIG_NOSYSTEM": "1", "no_proxy": "*", "NO_PROXY": "*",
	} {
		t.Setenv(name, value)
	}
	return home
}

func newFetcher(t *testing.T, opts Options) *Fetcher {
	t.Helper()
	if opts.CacheDir == "" {
		opts.CacheDir = t.TempDir()
	}
	f, err := New(opts)
	testtool.Must(t, err)
	return f
}

// A server counts its requests.
type server struct {
	*httptest.Server
	requests atomic.Int32
}

func serve(t *testing.T, handler http.Handler) *server {
	s := &server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func answer(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
}

func redirectTo(base string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, base+r.URL.RequestURI(), http.StatusFound)
	}
}

func withPassword(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "reader" || password != "hunter2" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// basicLogin is reader:hunter2 in base64.
const basicLogin = "cmVhZGVyOmh1bnRlcjI="

func withoutCredentials(t *testing.T, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("credentials reached %s%s", r.Host, r.URL)
		}
		next.ServeHTTP(w, r)
	}
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func runGit(t *testing.T, dir string, args ...string) string {
	t.Helper()
	return run(t, dir, "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
}

// commit records a new content of the file "state", and returns the commit.
func commit(t *testing.T, dir, state string) string {
	t.Helper()
	testtool.Must(t, os.WriteFile(filepath.Join(dir, "state"), []byte(state), 0o644))
	runGit(t, dir, "add", "--all")
	runGit(t, dir, "commit", "--quiet", "--message", state)
	return runGit(t, dir, "rev-parse", "HEAD")
}

// newRepo makes a repo whose file "state" names the revision: tags v1.0.0 (annotated) and v1.1.0, and branches main and staging.
func newRepo(t *testing.T) (dir, firstCommit string) {
	testtool.Path(t, "git")
	newHome(t, nil)
	dir = filepath.Join(t.TempDir(), "repo")
	runGit(t, filepath.Dir(dir), "init", "--quiet", "--initial-branch=main", dir)
	firstCommit = commit(t, dir, "v1.0.0")
	runGit(t, dir, "tag", "--annotate", "--message", "first", "v1.0.0")
	commit(t, dir, "v1.1.0")
	runGit(t, dir, "tag", "v1.1.0")
	runGit(t, dir, "checkout", "--quiet", "-b", "staging")
	commit(t, dir, "staging")
	runGit(t, dir, "checkout", "--quiet", "main")
	commit(t, dir, "main")
	return dir, firstCommit
}

// gitBackend serves a repo at /repo through git's own HTTP server.
func gitBackend(t *testing.T, dir string) http.Handler {
	return &cgi.Handler{
		Path: testtool.Path(t, "git"), Args: []string{"http-backend"}, Stderr: &bytes.Buffer{},
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(dir), "GIT_HTTP_EXPORT_ALL=1"},
	}
}

// stateOf reads the file "state" of a fetched folder, or gives the error's text.
func stateOf(dir string, err error) string {
	if err != nil {
		return err.Error()
	}
	data, err := os.ReadFile(filepath.Join(dir, "state"))
	if err != nil {
		return err.Error()
	}
	return string(data)
}

func filesUnder(t *testing.T, dir string) []string {
	t.Helper()
	var names []string
	testtool.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

// archiveOf packs entries written "name", "name=content" or "name->target".
func archiveOf(t *testing.T, entries ...string) []byte {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	w := tar.NewWriter(compressed)
	for _, e := range entries {
		name, content, _ := strings.Cut(e, "=")
		header := &tar.Header{Name: name, Size: int64(len(content)), Mode: 0o644}
		if name, target, ok := strings.Cut(e, "->"); ok {
			header = &tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}
		}
		testtool.Must(t, w.WriteHeader(header))
		_, err := w.Write([]byte(content))
		testtool.Must(t, err)
	}
	testtool.Must(t, w.Close())
	testtool.Must(t, compressed.Close())
	return out.Bytes()
}
