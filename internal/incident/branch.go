package incident

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/syncmend/syncmend/internal/forge"
)

const (
	branchPrefix = "syncmend/"
	// flatPrefix is for a repo with a branch named syncmend, beside which git can't hold a folder of that name.
	flatPrefix = "syncmend-"
	// maxRaces is how often a branch is read again after someone else changed it first.
	maxRaces = 4
)

var errTakenOver = errors.New("a person has pushed to the branch")

// branchNames gives each return of a fault a branch of its own, so that an old one is never written over.
// It returns the usual name, and then the flat one.
func (r *run) branchNames(id string, occurrence int) []string {
	name := id
	if r.Base != r.repo.DefaultBranch || r.Folder != "" {
		name += "-" + digest(r.Base, r.Folder)[:6]
	}
	if occurrence > 1 {
		name += fmt.Sprintf("-%d", occurrence)
	}
	return []string{branchPrefix + name, flatPrefix + name}
}

func (r *run) freeBranchName(ctx context.Context, id string, occurrence int) (string, error) {
	names := r.branchNames(id, occurrence)
	_, err := r.Forge.Head(ctx, strings.TrimSuffix(branchPrefix, "/"))
	if errors.Is(err, forge.ErrNotFound) {
		return names[0], nil
	}
	return names[1], err
}

// IsOurBranch reports whether a branch is named as those of our pull requests are.
func IsOurBranch(branch string) bool { return ourBranch.MatchString(branch) }

var ourBranch = regexp.MustCompile(`^syncmend[/-]([0-9a-f]{8,64})(-\w+)*$`)

func isBranchOf(id, branch string) bool {
	return strings.HasPrefix(branch+"-", branchPrefix+id+"-") || strings.HasPrefix(branch+"-", flatPrefix+id+"-")
}

// push makes the branch hold the patch, and reports whether that took a change. Number is its pull request, or 0.
// It fails with errTakenOver if the branch is no longer ours.
func (r *run) push(ctx context.Context, branch string, p *patch, number int) (bool, error) {
	commit := forge.Commit{
		Base:    r.head,
		Files:   p.files,
		Message: r.title(p.finding) + "\n\n" + plainLine(sentence(p.finding.Message), maxText),
		Patch:   p.digest,
		SignOff: r.PullRequests.SignOff,
	}
	var err error
	for range maxRaces {
		var tip forge.Tip
		if tip, err = r.Forge.Tip(ctx, branch); err != nil {
			return false, err
		}
		if tip.TakenOver() {
			return false, errTakenOver
		}
		if current, err := r.isCurrent(ctx, tip, p, number); current || err != nil {
			return false, err
		}
		if r.DryRun {
			return true, nil
		}
		if err = r.Forge.Push(ctx, tip, commit); !errors.Is(err, forge.ErrMoved) {
			return true, err
		}
	}
	return false, err
}

// isCurrent reports whether the tip holds the patch, and still merges into the base branch.
func (r *run) isCurrent(ctx context.Context, tip forge.Tip, p *patch, number int) (bool, error) {
	if tip.Patch != p.digest {
		return false, nil
	}
	if tip.Base == r.head || number == 0 {
		return true, nil
	}
	pull, err := r.Forge.Pull(ctx, number)
	return !pull.Conflicts, err
}
