package incident

import (
	"context"
	"errors"
	"slices"

	"github.com/syncmend/syncmend/internal/model"
)

// Trigger is what started an incident.
type Trigger struct {
	Query
	// Issue is the number of the issue that reports it, or 0.
	Issue int
}

// Handle diagnoses an incident, sees to it that each root cause with a patch has its one pull request, and answers
// the issue. The result is never nil.
func (b Bot) Handle(ctx context.Context, trigger Trigger) (*Result, error) {
	result := &Result{}
	isStuck := func(e model.Evidence) bool { return !e.Recovered }
	if len(trigger.Evidence) > 0 && !slices.ContainsFunc(trigger.Evidence, isStuck) {
		result.Markdown = "The evidence shows no stuck app, so there is nothing to do.\n"
		return result, nil
	}
	r, err := b.start(ctx, result)
	if err != nil {
		return result, err
	}
	if err := r.checkWorktree(ctx); err != nil {
		return result, err
	}
	if r.Commit != r.head {
		r.warn("The checkout is at %s, but %s is at %s.", shortSHA(r.Commit), r.Base, shortSHA(r.head))
	}
	diagnosis, err := r.diagnose(ctx, trigger.Query)
	if err != nil {
		return result, err
	}
	result.Report = diagnosis.Report
	result.Unknown = diagnosis.Unknown
	if err := r.deliver(ctx, trigger, diagnosis); err != nil {
		return result, err
	}
	if err := r.refreshAlerted(ctx, trigger, diagnosis); err != nil {
		return result, err
	}
	return result, r.answer(ctx, trigger, diagnosis)
}

func (r *run) deliver(ctx context.Context, trigger Trigger, diagnosis *Diagnosis) error {
	findings := diagnosis.findings()
	for _, finding := range findings {
		switch {
		case curedByAnother(finding, findings), r.proposed(finding.ID):
		case hasPatch(finding):
			outcome, err := r.propose(ctx, finding, trigger)
			if outcome, err = refusal(outcome, err); err != nil {
				return err
			}
			outcome.Finding = finding
			r.result.Outcomes = append(r.result.Outcomes, outcome)
		case finding.Cause || finding.Actionable:
			r.result.Outcomes = append(r.result.Outcomes, Outcome{
				State:   Advised,
				Reason:  "There is advice, and no patch.",
				Finding: finding,
			})
		}
	}
	return nil
}

// proposed catches a root cause that is listed again, with the verdict that it has in another world.
func (r *run) proposed(id string) bool {
	return slices.ContainsFunc(r.result.Outcomes, func(o Outcome) bool { return o.Finding.ID == id && o.State != Advised })
}

// curedByAnother settles a tie by id, because the order of findings varies with the alert.
func curedByAnother(finding *model.Finding, all []*model.Finding) bool {
	cures := func(a, b *model.Finding) bool { return a != b && hasPatch(a) && slices.Contains(a.Fix.Cures, b.ID) }
	return slices.ContainsFunc(all, func(other *model.Finding) bool {
		return cures(other, finding) && (!cures(finding, other) || other.ID < finding.ID)
	})
}

func alertedApps(trigger Trigger, diagnosis *Diagnosis) []string {
	apps := slices.Clone(trigger.Apps)
	for _, evidence := range trigger.Evidence {
		if evidence.App != "" && !evidence.Recovered {
			apps = append(apps, evidence.App)
		}
	}
	for _, finding := range diagnosis.findings() {
		if finding.Cause {
			apps = append(apps, finding.App)
		}
	}
	slices.Sort(apps)
	return slices.Compact(apps)
}

// refreshAlerted looks again at the alerted apps' pull requests that this diagnosis didn't ask for.
func (r *run) refreshAlerted(ctx context.Context, trigger Trigger, diagnosis *Diagnosis) error {
	apps := alertedApps(trigger, diagnosis)
	if len(apps) == 0 {
		return nil
	}
	err := r.refresh(ctx, func(pull ownPull) bool {
		handled := slices.ContainsFunc(r.result.Outcomes, func(o Outcome) bool { return o.Number == pull.Number })
		return slices.Contains(apps, pull.App) && !handled
	})
	if errors.Is(err, ErrStale) {
		return nil
	}
	return err
}
