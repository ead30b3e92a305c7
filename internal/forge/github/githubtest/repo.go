package githubtest

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	// DefaultBranch is the default branch of a new repository.
	DefaultBranch = "main"
	// Deleted removes a file when it is that file's text in Commit.
	Deleted = "\x00deleted"
)

// Repo is one repository. Its methods act as a person would, past any Rules, and fail the test on an error.
// Of them only Git, Head, File and Describe may be called from a route's handler.
type Repo struct {
	ID int64
	// Name is owner/name.
	Name string
	// Dir is a bare git repository.
	Dir string
	// DefaultBranch may be changed before the first call.
	DefaultBranch string

	server *Server
	// clock makes every commit differ from all earlier ones, as time does on GitHub.
	clock atomic.Int64

	mu          sync.Mutex
	rules       Rules
	permissions map[string]string
	// threads holds issues and pull requests, which share their numbers.
	threads     []*thread
	lastComment int64
	checkRuns   []*CheckRun
}

// Rules are the settings that make GitHub refuse things.
type Rules struct {
	Archived      bool
	ReadOnlyToken bool
	NoDrafts      bool
	// NoActionPulls is "Allow GitHub Actions to create and approve pull requests", switched off.
	NoActionPulls bool
	NoNewBranches bool
	NoForcePushes bool
	// NoTrialMerge is GitHub still working out whether a pull request can be merged.
	NoTrialMerge bool
}

// AddRepo creates a repository whose default branch has one commit with these files.
func (s *Server) AddRepo(name string, files map[string]string) *Repo {
	s.t.Helper()
	repo := &Repo{Name: name, Dir: s.t.TempDir(), server: s, permissions: map[string]string{}}
	repo.DefaultBranch = DefaultBranch
	repo.Git("init", "--quiet", "--bare", "--template=", "--initial-branch", DefaultBranch)
	repo.Commit(DefaultBranch, files)
	s.mu.Lock()
	defer s.mu.Unlock()
	repo.ID = int64(len(s.repos) + 1)
	s.repos[strings.ToLower(name)] = repo
	return repo
}

// SetRules replaces the repository's rules.
func (r *Repo) SetRules(rules Rules) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rules = rules
}

// SetPermission gives a user or an ORG/TEAM "admin", "write" or "read".
func (r *Repo) SetPermission(login, permission string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.permissions[login] = permission
}

// Git runs git in the repository, and returns what it prints, less the last line break.
func (r *Repo) Git(args ...string) string {
	r.server.t.Helper()
	out, err := r.run("", nil, args...)
	r.check(err)
	return out
}

// Head returns the commit at the tip of a branch, or "".
func (r *Repo) Head(branch string) string {
	sha, _ := r.run("", nil, "rev-parse", "--quiet", "--verify", "refs/heads/"+branch)
	return sha
}

// Branches lists the branches, sorted.
func (r *Repo) Branches() []string {
	return strings.Fields(r.Git("for-each-ref", "--format=%(refname:short)", "refs/heads"))
}

// File returns a file's text at a branch or commit.
func (r *Repo) File(revision, name string) string {
	r.server.t.Helper()
	data, err := r.output("", nil, "cat-file", "blob", revision+":"+name)
	r.check(err)
	return data
}

// Commit writes files to a branch, and returns the commit. A new branch starts from the default one.
func (r *Repo) Commit(branch string, files map[string]string) string {
	r.server.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	var stream strings.Builder
	fmt.Fprintf(&stream, "commit refs/heads/%s\ncommitter Test <test@example.com> %s\ndata 6\nChange\n", branch, r.tick())
	for _, start := range []string{branch, r.DefaultBranch} {
		if parent := r.Head(start); parent != "" {
			fmt.Fprintf(&stream, "from %s\n", parent)
			break
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if text := files[name]; text == Deleted {
			fmt.Fprintf(&stream, "D %q\n", name)
		} else {
			fmt.Fprintf(&stream, "M 100644 inline %q\ndata %d\n%s\n", name, len(text), text)
		}
	}
	_, err := r.run(stream.String(), nil, "fast-import", "--quiet")
	r.check(err)
	return r.Head(branch)
}

// Checkout returns a new clone, at a branch or detached at a commit. Its origin is the repository's web address.
func (r *Repo) Checkout(revision string) string {
	r.server.t.Helper()
	dir := r.server.t.TempDir()
	r.Git("clone", "--quiet", "--shared", "--template=", "--no-checkout", r.Dir, dir)
	r.Git("-C", dir, "checkout", "--quiet", revision)
	r.Git("-C", dir, "remote", "set-url", "origin", r.URL())
	return dir
}

// URL is the repository's web page.
func (r *Repo) URL() string { return WebURL + "/" + r.Name }

// MergeCommit returns a commit, on no branch, that merges one branch into another. It is "" if they conflict.
func (r *Repo) MergeCommit(base, head string) string {
	tree, err := r.run("", nil, "merge-tree", "--write-tree", base, head)
	if err != nil {
		return ""
	}
	return r.Git("commit-tree", tree, "-p", base, "-p", head, "-m", "Merge "+head)
}

func (r *Repo) check(err error) {
	r.server.t.Helper()
	if err != nil {
		r.server.t.Errorf("%s: %v", r.Name, err)
	}
}

func (r *Repo) tick() string { return strconv.FormatInt(1_800_000_000+r.clock.Add(1), 10) + " +0000" }

func (r *Repo) run(input string, env []string, args ...string) (string, error) {
	out, err := r.output(input, env, args...)
	return strings.TrimSuffix(out, "\n"), err
}

func (r *Repo) output(input string, env []string, args ...string) (string, error) {
	command := exec.Command(r.server.git, args...)
	command.Dir = r.Dir
	command.Stdin = strings.NewReader(input)
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + filepath.Join(r.Dir, "none"),
	}
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		command.Env = append(command.Env, role+"NAME=Test", role+"EMAIL=test@example.com", role+"DATE="+r.tick())
	}
	command.Env = append(command.Env, env...)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, stderr.Bytes())
	}
	return string(out), nil
}
