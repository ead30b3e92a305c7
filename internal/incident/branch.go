package incident

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/syncmend/syncmend/internal/forge"
)

const (
	branchPrefix = "syncmend/"
	// maxRaces is how often a branch is read again after someone else changed it first.
	maxRaces = 4
)

var (
	trailers     = regexp.MustCompile(`(?m)^Syncmend-Patch: (\w+)\nSyncmend-Seal: (\w+)$`)
	errTakenOver = errors.New("a person has pushed to the branch")
)

// branchName gives each return of a fault a branch of its own, so that an old one is never written over.
func (r *run) branchName(id string, occurrence int) string {
	name := branchPrefix + id
	if r.Base != r.repo.DefaultBranch || r.Folder != "" {
		name += "-" + digest(r.Base, r.Folder)[:6]
	}
	if occurrence > 1 {
		name += fmt.Sprintf("-%d", occurrence)
	}
	return name
}

// seal ties a commit's message to its tree and parents. Any push by a person, even an amend, leaves a tip without it.
func seal(tree string, parents []string) string { return digest(tree, strings.Join(parents, " ")) }

// tip is the newest commit of one of our branches.
type tip struct {
	sha, patch string
	// base is the commit of the base branch that it was built on.
	base string
}

// readTip returns the zero tip for a branch that doesn't exist, and errTakenOver for one that is no longer ours.
func (r *run) readTip(ctx context.Context, branch string) (tip, error) {
	sha, err := r.Forge.Head(ctx, branch)
	if forge.Status(err) == http.StatusNotFound {
		return tip{}, nil
	} else if err != nil {
		return tip{}, err
	}
	commit, err := r.Forge.Commit(ctx, sha)
	if err != nil {
		return tip{}, err
	}
	match := trailers.FindStringSubmatch(commit.Message)
	if match == nil || len(commit.Parents) == 0 || match[2] != seal(commit.Tree, commit.Parents) {
		return tip{}, errTakenOver
	}
	return tip{sha: sha, patch: match[1], base: commit.Parents[len(commit.Parents)-1]}, nil
}

// push makes the branch hold the patch, and reports whether that took a change. Number is its pull request, or 0.
func (r *run) push(ctx context.Context, branch string, p *patch, number int) (bool, error) {
	var err error
	for range maxRaces {
		var current tip
		if current, err = r.readTip(ctx, branch); err != nil {
			return false, err
		}
		if holds, err := r.holds(ctx, current, p, number); holds || err != nil {
			return false, err
		}
		if r.DryRun {
			return true, nil
		}
		if err = r.build(ctx, branch, current, p); !errors.Is(err, forge.ErrExists) && !errors.Is(err, forge.ErrMoved) {
			return true, err
		}
	}
	return false, err
}

func (r *run) holds(ctx context.Context, current tip, p *patch, number int) (bool, error) {
	if current.patch != p.digest || current.base == r.head || number == 0 {
		return current.patch == p.digest, nil
	}
	conflicts, err := r.Forge.Conflicts(ctx, number)
	return !conflicts, err
}

func (r *run) build(ctx context.Context, branch string, current tip, p *patch) error {
	base, err := r.Forge.Commit(ctx, r.head)
	if err != nil {
		return err
	}
	tree, err := r.Forge.CreateTree(ctx, base.Tree, p.files)
	if err != nil {
		return err
	}
	commit, err := r.commit(ctx, p, tree, r.head)
	if err != nil {
		return err
	}
	if current.sha == "" {
		return r.Forge.CreateBranch(ctx, branch, commit)
	}
	// GitHub has no force-with-lease. A fast-forward to a merge with the same files stands in for the lease: it fails
	// if a person has pushed, and makes git refuse any later push of theirs that builds on the old tip.
	merge, err := r.commit(ctx, p, tree, current.sha, r.head)
	if err != nil {
		return err
	}
	if err := r.Forge.Advance(ctx, branch, merge); err != nil {
		return err
	}
	// The branch is right as it is. If a rule forbids the reset, it only keeps a longer history.
	_ = r.Forge.Reset(ctx, branch, commit)
	return nil
}

func (r *run) commit(ctx context.Context, p *patch, tree string, parents ...string) (string, error) {
	message := fmt.Sprintf("%s\n\n%s\n\nSyncmend-Patch: %s\nSyncmend-Seal: %s\n",
		title(p.finding), inert(sentence(p.finding.Message), maxText), p.digest, seal(tree, parents))
	return r.Forge.CreateCommit(ctx, forge.Commit{Tree: tree, Parents: parents, Message: message})
}
