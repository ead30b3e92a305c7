package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/text"
)

// Revision returns a folder with a checkout's files at a revision. same is set, and dir is the checkout, when the work
// tree stands for that revision: it is the work tree's own branch or commit, or the default branch, into which the work
// is to be merged. It never fetches: a revision that the checkout lacks gives ErrNoRevision.
func (f *Fetcher) Revision(ctx context.Context, checkoutDir, revision string) (dir string, same bool, err error) {
	revision = strings.TrimSpace(revision)
	name := BranchName(revision)
	if dir, ok := f.branches.Folders[name]; ok {
		return dir, false, nil
	}
	if slices.Contains(f.branches.WorkTree, name) {
		return checkoutDir, true, nil
	}
	return f.revisionOfCheckout(ctx, checkoutDir, revision)
}

// Branches is what a caller knows of the scanned repo's branches. It outranks the checkout's .git files, which in CI
// name neither the default branch nor the one that a pull request goes into.
type Branches struct {
	// WorkTree lists the branches that the work tree stands for.
	WorkTree []string
	// Folders holds the files of other branches, by their BranchName.
	Folders map[string]string
}

// UsualDefaults lists the names that a default branch is taken to have where nothing says, the likelier first.
func UsualDefaults() []string { return []string{"main", "master"} }

// BranchName is the name that a targetRevision gives to a branch. It is HEAD for the default one.
func BranchName(revision string) string {
	return cmp.Or(strings.TrimPrefix(strings.TrimSpace(revision), "refs/heads/"), "HEAD")
}

// revisionOfCheckout is Revision for any checkout, by its own .git files alone.
func (f *Fetcher) revisionOfCheckout(
	ctx context.Context, checkoutDir, revision string,
) (dir string, same bool, err error) {
	if revision == "" || revision == "HEAD" {
		return checkoutDir, true, nil
	}
	dir, same, err = f.revision(ctx, checkoutDir, revision)
	return dir, same, failed("revision "+revision, err)
}

func (f *Fetcher) revision(ctx context.Context, checkoutDir, revision string) (string, bool, error) {
	c, err := f.clones.Get(ctx, checkoutDir, func() (*clone, error) { return readClone(checkoutDir) })
	if err != nil {
		return "", false, err
	}
	name := strings.TrimPrefix(revision, "refs/heads/")
	if name == c.branch || name == c.defaultBranch() {
		return checkoutDir, true, nil
	}
	// Argo CD sees the remote's branch, not a local one that may be behind or ahead of it.
	id, err := c.refs.resolve(name, append(c.remoteFolders(), "refs/heads/")...)
	if err != nil {
		return "", false, fmt.Errorf("%w in the checkout", err)
	}
	if strings.HasPrefix(c.commit, id) {
		return checkoutDir, true, nil
	}
	e, err := f.get(ctx, download{
		key:    "revision " + c.common + " " + id,
		title:  "revision " + revision + " from the checkout",
		maxAge: forever,
		fill: func(ctx context.Context, path string) (string, error) {
			g, err := f.newGit(ctx, path+".git", c.commit)
			if err != nil {
				return "", err
			}
			defer g.remove()
			// Borrowing the objects alone keeps the checkout's own settings from being read.
			g.env = append(g.env, "GIT_OBJECT_DIRECTORY="+filepath.Join(c.common, "objects"))
			return g.export(ctx, id, path)
		},
	})
	if err == nil && e.Note == c.commit {
		return checkoutDir, true, nil // an annotated tag on the work tree's commit
	}
	return e.path, false, err
}

// A clone is what a checkout's .git files say.
type clone struct {
	common         string
	branch, commit string
	remotes        []namedRemote
	refs           refs
	// symbolic maps refs such as refs/remotes/origin/HEAD to the refs that they name.
	symbolic map[string]string
}

type namedRemote struct{ name, url string }

// gitFolders finds the folder with a work tree's HEAD, and the one that it shares with linked work trees.
// It doesn't look above dir: Applications' paths start at a repo's top, so a folder inside a repo is not that repo.
func gitFolders(dir string) (own, common string, ok bool) {
	own, err := filepath.Abs(filepath.Join(dir, ".git"))
	if err != nil {
		return "", "", false
	}
	relativeTo := func(base, path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(base, path)
	}
	if target, isLink := strings.CutPrefix(readText(own), "gitdir: "); isLink {
		own = relativeTo(filepath.Dir(own), target)
	}
	return own, relativeTo(own, readText(filepath.Join(own, "commondir"))), readText(filepath.Join(own, "HEAD")) != ""
}

// readText is empty for anything but an ordinary file of ordinary size.
func readText(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > MaxFileSize {
		return ""
	}
	data, _ := os.ReadFile(path)
	return strings.TrimSpace(string(text.Decode(data)))
}

func readClone(dir string) (*clone, error) {
	own, common, ok := gitFolders(dir)
	if !ok {
		return nil, fmt.Errorf("%w: the folder is not a git checkout", ErrNoRevision)
	}
	if _, err := os.Stat(filepath.Join(common, "reftable")); err == nil {
		return nil, errors.New("the checkout keeps its branches in the reftable format, which syncmend doesn't read")
	}
	c := &clone{
		common:   common,
		remotes:  readRemotes(common),
		refs:     parseRefs(readText(filepath.Join(common, "packed-refs"))),
		symbolic: map[string]string{},
	}
	_ = fs.WalkDir(os.DirFS(common), "refs", func(name string, _ fs.DirEntry, _ error) error {
		text := readText(filepath.Join(common, name))
		if target, ok := strings.CutPrefix(text, "ref: "); ok {
			c.symbolic[name] = target
		} else if isObjectID(text) {
			c.refs[name] = text
		}
		return nil
	})
	c.commit = readText(filepath.Join(own, "HEAD"))
	if ref, ok := strings.CutPrefix(c.commit, "ref: "); ok {
		c.branch = strings.TrimPrefix(ref, "refs/heads/")
		c.commit = c.refs[ref]
	}
	return c, nil
}

func (c *clone) remoteFolders() []string {
	folders := []string{"refs/remotes/origin/"}
	for _, remote := range c.remotes {
		folders = append(folders, "refs/remotes/"+remote.name+"/")
	}
	return folders
}

// defaultBranch goes by the usual names when the clone doesn't record it, as in CI.
func (c *clone) defaultBranch() string {
	for _, folder := range c.remoteFolders() {
		if name, ok := strings.CutPrefix(c.symbolic[folder+"HEAD"], folder); ok {
			return name
		}
	}
	for _, folder := range append(c.remoteFolders(), "refs/heads/") {
		for _, name := range UsualDefaults() {
			if c.refs[folder+name] != "" {
				return name
			}
		}
	}
	return ""
}

// Remotes returns the URLs of a checkout's remotes, origin first and without credentials. It runs no program.
func Remotes(checkoutDir string) []string {
	_, common, ok := gitFolders(checkoutDir)
	if !ok {
		return nil
	}
	var urls []string
	for _, remote := range readRemotes(common) {
		if u, err := parseWebURL(remote.url); err == nil {
			u.User = nil
			remote.url = u.String()
		}
		if !slices.Contains(urls, remote.url) {
			urls = append(urls, remote.url)
		}
	}
	return urls
}

func readRemotes(common string) []namedRemote {
	var remotes []namedRemote
	var section, name string
	rewrites := map[string]string{}
	for line := range strings.Lines(readText(filepath.Join(common, "config"))) {
		line = strings.TrimSpace(line)
		if header, ok := strings.CutPrefix(line, "["); ok {
			header, line, _ = strings.Cut(header, "]")
			section, name, _ = strings.Cut(header, " ")
			name = strings.Trim(name, ` "`)
		}
		key, value, _ := strings.Cut(line, "=")
		switch value = configValue(value); strings.ToLower(section + "." + strings.TrimSpace(key)) {
		case "remote.url":
			remotes = append(remotes, namedRemote{name, value})
		case "url.insteadof":
			rewrites[value] = name
		}
	}
	// A remote written with a shorthand is also known by what that stands for.
	for _, remote := range remotes {
		for _, short := range slices.Sorted(maps.Keys(rewrites)) {
			if rest, ok := strings.CutPrefix(remote.url, short); ok {
				remotes = append(remotes, namedRemote{remote.name, rewrites[short] + rest})
			}
		}
	}
	rank := func(r namedRemote) int { return -slices.Index([]string{"upstream", "origin"}, r.name) }
	slices.SortStableFunc(remotes, func(a, b namedRemote) int { return cmp.Compare(rank(a), rank(b)) })
	return slices.DeleteFunc(remotes, func(r namedRemote) bool { return r.url == "" })
}

func configValue(text string) string {
	if quoted, ok := strings.CutPrefix(strings.TrimSpace(text), `"`); ok {
		text, _, _ = strings.Cut(quoted, `"`)
		return text
	}
	if comment := strings.IndexAny(text, "#;"); comment >= 0 {
		text = text[:comment]
	}
	return strings.TrimSpace(text)
}
