package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/remote"
	"github.com/syncmend/syncmend/internal/repo/render/job"
)

type revisionKey struct{ dir, name string }

// revision is what a targetRevision of the scanned repo comes to.
type revision struct {
	// dir is empty for the work tree.
	dir    string
	pinned bool
	// fallback says why the work tree takes the revision's place.
	fallback string
}

// checkout returns the files of a git source at its revision, and sets Pinned.
func (a *application) checkout(ctx context.Context, described *model.Source, out *job.Output) job.Repo {
	if !described.Local {
		fetched := a.fetch(ctx, job.Want{Kind: job.WantRepo, URL: described.RepoURL, Version: described.Revision})
		name := job.Describe(model.Remote{URL: described.RepoURL, Version: described.Revision})
		return job.Repo{Dir: fetched.Path, Remote: name, Failure: fetched.Failure}
	}
	resolved := a.resolve(ctx, a.tree.Dir(), described.Revision)
	described.Pinned = resolved.pinned
	if resolved.fallback != "" {
		out.Remark(resolved.fallback + ", so the work tree was rendered in its place")
	}
	if resolved.dir != "" {
		out.Remark(fmt.Sprintf("revision %s was rendered, which is not the work tree", described.Revision))
		return job.Repo{Dir: resolved.dir}
	}
	return job.Repo{WorkTree: true}
}

func (r *Renderer) resolve(ctx context.Context, dir, name string) revision {
	name = cmp.Or(name, "HEAD")
	// The only error is the context's, which App returns.
	resolved, _ := r.revisions.Get(ctx, revisionKey{dir, name}, func() (revision, error) {
		return r.lookUpRevision(ctx, dir, name), ctx.Err()
	})
	return resolved
}

func (r *Renderer) lookUpRevision(ctx context.Context, dir, name string) revision {
	if r.fetcher != nil {
		switch other, same, err := r.fetcher.Revision(ctx, dir, name); {
		case err == nil && same:
			isBranch := isCheckedOut(dir, name) || slices.Contains(r.branches, remote.BranchName(name))
			return revision{pinned: isFixed(name) && !isBranch}
		case err == nil:
			return revision{dir: other, pinned: true}
		case errors.Is(err, remote.ErrOffline):
			fallback := "reading revision " + name + " needs git, which --offline doesn't start"
			return revision{fallback: fallback, pinned: true}
		}
	}
	if name == "HEAD" {
		return revision{}
	}
	// A caller that names the work tree's branches knows them all.
	knownToBeOther := len(r.branches) > 0 && !slices.Contains(r.branches, remote.BranchName(name))
	pinned := !isCheckedOut(dir, name) && (knownToBeOther || isFixed(name) || isOtherBranch(dir, name))
	return revision{fallback: "the checkout has no revision " + name, pinned: pinned}
}

var fixedRevision = regexp.MustCompile(strings.Join([]string{
	`^refs/tags/`,
	`^[0-9a-f]{7,64}$`,          // a commit
	`^v?\d+$`,                   // v2
	`(^|[-_/@])v?\d+\.\d+\.\d+`, // shop-1.2.3
	`^v?\d+\.(\d+|x)`,           // 1.2 or 1.x
	`[*^~<>=|, ]`,               // a range
}, "|"))

// isFixed reports whether a revision looks like a tag, a commit or a range of versions, none of which a merge moves.
func isFixed(name string) bool { return fixedRevision.MatchString(name) }

// isCheckedOut recognises the current branch, which may be named like a version.
func isCheckedOut(dir, name string) bool {
	head, _ := os.ReadFile(filepath.Join(dir, ".git", "HEAD"))
	return strings.TrimSpace(string(head)) == "ref: refs/heads/"+strings.TrimPrefix(name, "refs/heads/")
}

// isOtherBranch is for a branch that the checkout lacks. A CI checkout often lacks the default branch that it was made
// from, and a plain folder could be any branch.
func isOtherBranch(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil && !slices.Contains(remote.UsualDefaults(), strings.TrimPrefix(name, "refs/heads/"))
}
