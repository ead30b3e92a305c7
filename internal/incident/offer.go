package incident

import (
	"context"
	"slices"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/model"
)

// offerFix answers /syncmend fix. A patch that no suggested change can carry becomes a pull request into the person's
// branch, on which we never push. Failing that, it is given as a diff.
func (r *run) offerFix(ctx context.Context, command Command, pull forge.Pull, check *CheckResult) error {
	p := r.newPage(pull.Head)
	if check.Faults() == 0 {
		p.Add("This pull request adds no fault that syncmend can see, so there is nothing to fix.")
	}
	p.broken("No longer renders, which syncmend can't fix", check)
	for _, finding := range check.Added[:min(len(check.Added), maxRows)] {
		outcome := Outcome{State: Advised, Reason: "There is advice, and no patch."}
		switch {
		case curedByAnother(finding, check.Added):
			continue
		case slices.Contains(check.suggested, finding):
			p.Add("**%s** The patch is in syncmend's review, as a suggested change.", escaped(sentence(title(finding))))
			continue
		case hasPatch(finding):
			var err error
			if outcome, err = refusal(r.proposeInto(ctx, pull, finding)); err != nil {
				return err
			}
		}
		outcome.Finding = finding
		r.result.Outcomes = append(r.result.Outcomes, outcome)
	}
	p.outcomes(r.result.Outcomes)
	return r.reply(ctx, command, p.String())
}

// proposeInto opens a pull request into the branch of another.
func (r *run) proposeInto(ctx context.Context, pull forge.Pull, added *model.Finding) (Outcome, error) {
	if pull.Fork {
		return Outcome{State: Diffed, Reason: "syncmend can't open a pull request into a fork. Apply this diff."}, nil
	}
	onBranch, err := r.on(ctx, pull.Branch)
	if err != nil {
		return Outcome{}, err
	}
	onBranch.tracked = false
	// The branch stands for the one that it will be merged into.
	diagnosis, err := r.At(pull.Base, onBranch.head)(ctx, Query{OneBranch: true})
	if err != nil {
		return Outcome{}, err
	}
	for _, finding := range diagnosis.findings() {
		if hasPatch(finding) && sameFault(finding, added) {
			outcome, err := onBranch.propose(ctx, finding, diagnosis, Trigger{forPull: pull.Number})
			if outcome.State == Capped {
				outcome.Reason = "Too many of syncmend's pull requests are open (bot.maxOpenPRs). Apply this diff."
			}
			return outcome, err
		}
	}
	reason := "The fault arises only with what " + pull.Base + " has gained. Merge that into your branch, and ask again."
	return Outcome{State: Diffed, Reason: reason}, nil
}
