package cluster

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"log"
	"net/http"
	"net/http/cgi"
	"os"
	"path"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/source/giturl"
)

// Branch is the one branch of a Repo, and its HEAD.
const Branch = "main"

// File is one file of a commit. None is executable.
type File struct {
	// Name is a slash-separated path.
	Name string
	// Data is the content, or the target of a symbolic link.
	Data    []byte
	Symlink bool
}

// Repo is a scratch git repository that the cluster's Argo CD can read.
type Repo struct {
	// GitDir is the bare repository.
	GitDir string

	cluster *Cluster
	head    string
}

// NewRepo makes an empty repository, and serves it under an https URL.
func (c *Cluster) NewRepo(url string) (*Repo, error) {
	dir, err := os.MkdirTemp(c.path("repos"), "")
	if err != nil {
		return nil, err
	}
	repo := &Repo{GitDir: dir, cluster: c}
	if _, err := repo.git(nil, "init", "--quiet", "--bare", "--initial-branch="+Branch); err != nil {
		return nil, err
	}
	c.ServeGit(url, dir)
	return repo, nil
}

// ServeGit serves a git directory, read-only, under an https URL.
func (c *Cluster) ServeGit(url, gitDir string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.repos[giturl.Normalize(url)] = gitDir
}

// Commit adds a commit that holds these files and no others, and returns its id.
func (r *Repo) Commit(files iter.Seq[File]) (string, error) {
	reader, writer := io.Pipe()
	written := make(chan struct{})
	go func() {
		defer close(written)
		writer.CloseWithError(r.writeCommit(writer, files))
	}()
	_, err := r.git(reader, "-c", "core.compression=1", "fast-import", "--quiet")
	_ = reader.Close()
	<-written
	if err != nil {
		return "", err
	}
	r.head, err = r.git(nil, "rev-parse", Branch)
	return r.head, err
}

// writeCommit writes the stream that git fast-import reads.
func (r *Repo) writeCommit(w io.Writer, files iter.Seq[File]) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "commit refs/heads/%s\ncommitter syncmend <syncmend@localhost> %d +0000\ndata 6\nUpdate\n",
		Branch, time.Now().Unix())
	if r.head != "" {
		fmt.Fprintf(out, "from %s\ndeleteall\n", r.head)
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for file := range files {
		mode := "100644"
		if file.Symlink {
			mode = "120000"
		}
		fmt.Fprintf(out, "M %s inline \"%s\"\ndata %d\n%s\n", mode, quote.Replace(file.Name), len(file.Data), file.Data)
	}
	return out.Flush()
}

func (r *Repo) git(input io.Reader, args ...string) (string, error) {
	cmd := r.cluster.command("git", append([]string{"--git-dir", r.GitDir}, args...)...)
	cmd.Stdin = input
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out)), nil
}

func (c *Cluster) routeGit(host string) http.Handler {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name := range c.repos {
		if strings.HasPrefix(name, strings.ToLower(host)+"/") {
			return http.HandlerFunc(c.serveFetch)
		}
	}
	c.refused[host] = true
	return nil
}

// serveFetch answers the two requests of a git fetch.
func (c *Cluster) serveFetch(w http.ResponseWriter, r *http.Request) {
	endpoint := "/git-upload-pack"
	if r.Method == http.MethodGet {
		endpoint = "/info/refs"
	}
	repoPath, isFetch := strings.CutSuffix(path.Clean(r.URL.Path), endpoint)
	name := giturl.Normalize("https://" + r.Host + repoPath)
	c.mu.Lock()
	gitDir, served := c.repos[name]
	c.mu.Unlock()
	if !isFetch || !served {
		c.refuse(name)
		http.NotFound(w, r)
		return
	}
	r.URL.Path = endpoint
	backend := &cgi.Handler{
		Path:   c.options.Programs["git"],
		Args:   []string{"http-backend"},
		Dir:    c.dir,
		Env:    append(c.environment(), "GIT_PROJECT_ROOT="+gitDir, "GIT_HTTP_EXPORT_ALL=1"),
		Logger: log.New(io.Discard, "", 0),
		Stderr: io.Discard,
	}
	backend.ServeHTTP(w, r)
}
