package incident

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/model"
)

// maxOccurrences bounds the search for the branch of a fault that keeps coming back.
const maxOccurrences = 50

// propose sees to it that a finding has its one pull request.
func (r *run) propose(
	ctx context.Context, finding *model.Finding, diagnosis *Diagnosis, trigger Trigger,
) (Outcome, error) {
	p, err := r.onBase(ctx, finding)
	if err != nil {
		return Outcome{}, err
	}
	open, err := r.openPulls(ctx)
	if err != nil {
		return Outcome{}, err
	}
	m := r.newMarker(p, trigger.Query, diagnosis).withIssue(trigger.Issue)
	m.For = trigger.forPull
	ids := idsOfFix(finding, diagnosis.findings())
	if pull, ok := r.pullOf(ids, open); ok {
		if !pull.outranks(m, ids) {
			return r.update(ctx, pull, p, m)
		}
		outcome, err := r.refreshPull(ctx, pull)
		if err != nil {
			return outcome, err
		} else if outcome.State != Closed {
			return outcome, r.join(ctx, pull.Number, m)
		}
		open = slices.DeleteFunc(open, func(other ownPull) bool { return other.Number == pull.Number })
	}
	for _, pull := range open {
		if pull.Base == r.Base && pull.covers(m) {
			return outcomeOf(pull.Pull, Unchanged, "An open pull request already cures it."), r.join(ctx, pull.Number, m)
		}
	}
	outcome, err := r.proposeNew(ctx, p, m, ids, len(open))
	if err == nil && outcome.State == Capped && m.For == 0 {
		err = r.keepWaiting(ctx, r.waitingFix(m, finding, trigger))
	}
	return outcome, err
}

func (r *run) inScope(pull ownPull) bool { return pull.Base == r.Base && pull.Folder == r.Folder }

func (r *run) proposeNew(ctx context.Context, p *patch, m marker, ids []string, open int) (Outcome, error) {
	pull, occurrence, err := r.lastOccurrence(ctx, m.ID)
	if err == nil && pull.Number == 0 {
		pull, err = r.declinedUnderOtherID(ctx, p, m, ids)
	}
	switch {
	case err != nil:
		return Outcome{}, err
	case pull.Open:
		return r.adopt(ctx, pull, p, m)
	case pull.Number != 0:
		return outcomeOf(pull, Declined, "A person closed its pull request. Reopen that to have the fix again."), nil
	case open >= r.MaxOpenPRs:
		return r.capped(), nil
	case occurrence > 1:
		// To an old checkout, a fault that was just cured looks like one that came back.
		if err := r.requireCurrent(ctx); err != nil {
			return Outcome{}, err
		}
	}
	branch, err := r.freeBranchName(ctx, m.ID, occurrence)
	if err != nil {
		return Outcome{}, err
	}
	return r.open(ctx, branch, p, m)
}

// lastOccurrence passes over the times that a fault's pull request was merged or withdrawn. It returns the pull request
// of the next time, if that is open or a person closed it.
func (r *run) lastOccurrence(ctx context.Context, id string) (forge.Pull, int, error) {
	for occurrence := 1; occurrence <= maxOccurrences; occurrence++ {
		over := false
		for _, branch := range r.branchNames(id, occurrence) {
			pull, used, err := r.decidingPull(ctx, branch)
			if err != nil || pull.Number != 0 {
				return pull, occurrence, err
			}
			over = over || used
		}
		if !over {
			return forge.Pull{}, occurrence, nil
		}
	}
	return forge.Pull{}, 0, fmt.Errorf("the fault %s has come back more than the limit of %d times", id, maxOccurrences)
}

// decidingPull returns the branch's pull request that is open, or else that a person closed. Failing both, it says
// whether one was merged or withdrawn.
func (r *run) decidingPull(ctx context.Context, branch string) (last forge.Pull, used bool, err error) {
	pulls, err := r.Forge.PullsFrom(ctx, r.repo, branch)
	if err != nil {
		return forge.Pull{}, false, err
	}
	for _, pull := range pulls {
		if pull.Open {
			return pull, false, nil
		}
		trusted, err := r.trusted(ctx, pull)
		if err != nil {
			return forge.Pull{}, false, err
		}
		m, _ := readMarker(pull.Body)
		withdrawn := trusted && m.Withdrawn
		if pull.Merged || withdrawn {
			last, used = forge.Pull{}, true
		} else if trusted {
			last = pull
		}
	}
	return last, used, nil
}

// adopt takes up a pull request that another run, or a person, opened from the finding's branch.
func (r *run) adopt(ctx context.Context, pull forge.Pull, p *patch, m marker) (Outcome, error) {
	own, ok, err := r.own(ctx, pull)
	if err != nil || !ok || !r.inScope(own) {
		return outcomeOf(pull, TakenOver,
			"A person manages the pull request of its branch, so syncmend leaves that alone."), err
	}
	return r.update(ctx, own, p, m)
}

func (r *run) capped() Outcome {
	return Outcome{State: Capped, Reason: fmt.Sprintf(
		"No pull request was opened, because %d of syncmend's are open, which is the limit (bot.maxOpenPRs). "+
			"It opens once one of them is merged or closed.",
		r.MaxOpenPRs)}
}

func (r *run) open(ctx context.Context, branch string, p *patch, m marker) (Outcome, error) {
	byHand := Outcome{URL: r.repo.Links.NewPull(r.Base, branch)}
	_, err := r.push(ctx, branch, p, 0)
	switch {
	case errors.Is(err, errTakenOver):
		byHand.State = TakenOver
		byHand.Reason = "A person has pushed to the branch " + branch + ", so syncmend leaves it to them."
		return byHand, nil
	case err != nil:
		return Outcome{}, err
	case r.DryRun:
		return Outcome{State: Planned, Reason: "Dry run: a pull request would be opened from " + branch + "."}, nil
	}
	reviewers, err := r.reviewers(ctx, p)
	if err != nil {
		return Outcome{}, err
	}
	m.Unassigned = len(reviewers)+len(r.PullRequests.Labels) > 0
	pull, err := r.createPull(ctx, branch, p, m)
	if errors.Is(err, forge.ErrExists) {
		if other, _, err := r.decidingPull(ctx, branch); err != nil {
			return Outcome{}, err
		} else if other.Open {
			return r.adopt(ctx, other, p, m)
		}
	}
	if err != nil {
		return byHand, err
	}
	outcome, err := r.keepUnderCap(ctx, ownPull{Pull: pull, marker: m})
	if err != nil || outcome.State != Opened || !m.Unassigned {
		return outcome, err
	}
	if err := r.assign(ctx, pull, reviewers); err != nil {
		return outcome, err
	}
	return outcome, r.remember(ctx, pull.Number, func(m *marker) { m.Unassigned = false })
}

const noDrafts = "This repository has no draft pull requests (a private one needs GitHub Team or " +
	"Enterprise for them), so this is an ordinary one."

func (r *run) createPull(ctx context.Context, branch string, p *patch, m marker) (forge.Pull, error) {
	wanted := forge.Pull{
		Title:  r.title(p.finding),
		Body:   r.pullBody(ctx, p.finding, m, ""),
		Branch: branch,
		Base:   r.Base,
		Draft:  r.PullRequests.AsDraft(),
	}
	pull, err := r.Forge.CreatePull(ctx, wanted)
	if !errors.Is(err, forge.ErrNoDrafts) {
		return pull, err
	}
	r.warn("%s", noDrafts)
	wanted.Draft = false
	wanted.Body = r.pullBody(ctx, p.finding, m, noDrafts)
	return r.Forge.CreatePull(ctx, wanted)
}

// keepUnderCap counts again, since runs for other faults may have opened theirs meanwhile. The newest are closed.
func (r *run) keepUnderCap(ctx context.Context, pull ownPull) (Outcome, error) {
	opened := outcomeOf(pull.Pull, Opened, "Opened a pull request.")
	open, err := r.openPulls(ctx)
	older := slices.IndexFunc(open, func(other ownPull) bool { return other.Number == pull.Number })
	if err != nil || older < r.MaxOpenPRs {
		return opened, err
	}
	return r.capped(), r.withdraw(ctx, pull,
		"Closed, because other runs opened pull requests at the same moment and the limit was reached. "+
			"The fix will be offered again.")
}
