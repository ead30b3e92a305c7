package incident

import (
	"context"
	"errors"
	"fmt"

	"github.com/syncmend/syncmend/internal/forge"
)

const (
	branchPrefix = "syncmend/"
	// maxRaces is how often a branch is read again after someone else changed it first.
	maxRaces = 4
)

var errTakenOver = errors.New("a person has pushed to the branch")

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

// push makes the branch hold the patch, and reports whether that took a change. Number is its pull request, or 0.
// It fails with errTakenOver if the branch is no longer ours.
func (r *run) push(ctx context.Context, branch string, p *patch, number int) (bool, error) {
	commit := forge.Commit{
		Base:    r.head,
		Files:   p.files,
		Message: title(p.finding) + "\n\n" + plainLine(sentence(p.finding.Message), maxText),
		Patch:   p.digest,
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
