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

	// forPull is the number of the person's pull request that the fix goes into, or 0.
	forPull int
}

// Handle diagnoses an incident, sees to it that each root cause with a patch has its one pull request, and answers
// the issue. For an app that has a pull request already, it says what the evidence means for that. The result is never
// nil.
func (b Bot) Handle(ctx context.Context, trigger Trigger) (*Result, error) {
	result := &Result{Markdown: nothingStuck}
	if !trigger.needsDiagnosis() && !slices.ContainsFunc(trigger.Evidence, model.Evidence.Healthy) {
		return result, nil
	}
	result.Markdown = ""
	r, err := b.start(ctx, result)
	if err != nil {
		return result, err
	}
	return result, r.handle(ctx, trigger)
}

const nothingStuck = "The evidence shows no stuck app, so there is nothing to do.\n"

func (q Query) needsDiagnosis() bool { return len(q.Evidence) == 0 || model.AnyStuck(q.Evidence) }

func (r *run) handle(ctx context.Context, trigger Trigger) error {
	differs := r.checkWorktree(ctx)
	if differs != nil && trigger.needsDiagnosis() {
		return differs
	}
	followed, err := r.follow(ctx, trigger.Evidence, differs == nil)
	if err != nil {
		return err
	}
	if len(trigger.Evidence) > 0 && !model.AnyStuck(followed.unexplained) {
		return r.answerWithoutDiagnosis(ctx, trigger)
	}
	trigger.Evidence = followed.unexplained
	if r.Commit != r.head {
		r.warn("The checkout is at %s, but %s is at %s.", shortSHA(r.Commit), r.Base, shortSHA(r.head))
	}
	diagnosis, err := r.deliverToBranches(ctx, trigger)
	if err != nil {
		return err
	}
	if err := r.refreshAlerted(ctx, trigger, diagnosis); err != nil {
		return err
	}
	if err := r.reportStillStuck(ctx, followed.stillStuck); err != nil {
		return err
	}
	if err := r.answer(ctx, trigger, diagnosis); err != nil || !r.result.Has(Closed) {
		return err
	}
	return r.resumeCapped(ctx)
}

// deliver gives each of the findings its pull request into this run's branch, or advice.
func (r *run) deliver(ctx context.Context, trigger Trigger, diagnosis *Diagnosis, findings []*model.Finding) error {
	for _, finding := range findings {
		outcome := Outcome{State: Advised, Reason: "There is advice, and no patch."}
		switch {
		case curedByAnother(finding, findings), r.proposed(finding.ID):
			continue
		case hasPatch(finding):
			var err error
			if outcome, err = refusal(r.propose(ctx, finding, diagnosis, trigger)); err != nil {
				return err
			}
		case !finding.Cause && !finding.Actionable:
			continue
		}
		outcome.Finding = finding
		outcome.commit = r.Commit
		r.result.Outcomes = append(r.result.Outcomes, outcome)
	}
	return nil
}

// proposed catches a root cause that is listed again, with the verdict that it has in another world.
func (r *run) proposed(id string) bool {
	return slices.ContainsFunc(r.result.Outcomes, func(o Outcome) bool {
		return o.Finding != nil && o.Finding.ID == id && o.State != Advised && o.commit == r.Commit
	})
}

// curedByAnother settles a tie by id, because the order of findings varies with the alert.
func curedByAnother(finding *model.Finding, all []*model.Finding) bool {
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
