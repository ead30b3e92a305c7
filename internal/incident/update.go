package incident

import (
	"context"
	"errors"
	"slices"

	"github.com/syncmend/syncmend/internal/model"
)

const leftToPerson = "A person has pushed to its branch, so syncmend only comments."

// update brings an open pull request into line with a fresh diagnosis, and writes only what differs.
func (r *run) update(ctx context.Context, pull ownPull, p *patch, fresh marker) (Outcome, error) {
	pushed, err := r.push(ctx, pull.Branch, p, pull.Number)
	if errors.Is(err, errTakenOver) {
		return outcomeOf(pull.Pull, TakenOver, leftToPerson), r.suggest(ctx, pull, p)
	} else if err != nil {
		return outcomeOf(pull.Pull, Unchanged, ""), err
	}
	if pull.Unassigned && !r.DryRun {
		if err := r.finishAssigning(ctx, pull, p); err != nil {
			return outcomeOf(pull.Pull, Unchanged, ""), err
		}
	}
	kept := pull.joinedBy(fresh)
	kept.Unassigned = false
	kept.Withdrawn = false
	fresh.Issues = kept.Issues
	fresh = fresh.joinedBy(kept)
	fresh.history = kept.history
	// The id names the branch, so it stays also when the finding is now known by another.
	if fresh.ID != kept.ID {
		fresh.Cures = append([]string{fresh.ID}, fresh.Cures...)
		fresh.ID = kept.ID
	}
	nowObserved := fresh.Basis == model.Observed && pull.Basis != model.Observed
	rewrite := fresh.Patch != pull.Patch || nowObserved
	joined := !slices.Equal(kept.Issues, pull.Issues) || !slices.Equal(kept.Frees, pull.Frees)
	amend := pull.Withdrawn || pull.Unassigned || joined
	switch {
	case !pushed && !rewrite && !amend:
		return outcomeOf(pull.Pull, Unchanged, "Its pull request is up to date."), nil
	case r.DryRun:
		return outcomeOf(pull.Pull, Planned, "Dry run: its pull request would be updated."), nil
	case rewrite:
		err = r.Forge.EditPull(ctx, pull.Number, r.title(p.finding), r.pullBody(ctx, p.finding, fresh, ""))
	case amend:
		err = r.Forge.EditPull(ctx, pull.Number, "", withIssues(kept.into(pull.Body), kept.Issues))
	}
	return outcomeOf(pull.Pull, Updated, "Updated its pull request."), err
}

// suggest tells the person who took over a branch that the patch has changed.
func (r *run) suggest(ctx context.Context, pull ownPull, p *patch) error {
	if pull.Patch == p.digest {
		return nil
	}
	return r.note(ctx, pull, func(page *page) {
		page.Add("On %s as it is now, syncmend would make this change. You have pushed to this branch, "+
			"so it leaves the branch to you.", code(r.Base))
		page.diff(p.finding.Fix)
	})
}
