package incident

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/model"
)

// How much JSON one waiting fix may take in a marker, and all of them together.
const (
	maxWaitingFix   = 2 << 10
	maxWaitingFixes = 10 << 10
)

// waitingFix is a fix that the limit on open pull requests holds back. An open pull request's marker keeps it, because
// Argo CD Notifications sends no alert twice.
type waitingFix struct {
	ID    string `json:"id"`
	Base  string `json:"base"`
	Issue int    `json:"issue,omitempty"`
	Query Query  `json:"query,omitzero"`
}

func (w waitingFix) is(other waitingFix) bool {
	return w.ID == other.ID && w.Base == other.Base && w.Issue == other.Issue
}

func jsonSize(value any) int {
	data, _ := json.Marshal(value) // plain data can't fail
	return len(data)
}

// waitingFix keeps the evidence that bears on the finding, and drops detail until it fits.
func (r *run) waitingFix(m marker, finding *model.Finding, trigger Trigger) waitingFix {
	w := waitingFix{ID: m.ID, Base: r.Base, Issue: trigger.Issue, Query: m.Query}
	for _, e := range m.Query.Evidence {
		if e.App == finding.App {
			w.Query.Evidence = []model.Evidence{e}
		}
	}
	if w.Query.Snapshot != nil && jsonSize(w) <= maxWaitingFixes/2 {
		return w // it may not be found again with less
	}
	w.Query.Snapshot = nil
	w.Query.Evidence = slices.Clone(w.Query.Evidence)
	for _, keptSymptoms := range []int{3, 1, 0} {
		if jsonSize(w) <= maxWaitingFix {
			return w
		}
		for i := range w.Query.Evidence {
			e := &w.Query.Evidence[i]
			e.Live = nil
			e.OutOfSync = nil
			e.Detailed = false
			e.Symptoms = e.Symptoms[:min(len(e.Symptoms), keptSymptoms)]
		}
	}
	if jsonSize(w) > maxWaitingFix {
		w.Query.Evidence = []model.Evidence{{App: finding.App}}
	}
	return w
}

// keepWaiting stores a fix in an open pull request. It reads again afterwards, since other runs write there too.
func (r *run) keepWaiting(ctx context.Context, w waitingFix) error {
	if r.DryRun {
		return nil
	}
	for range maxRaces {
		open, err := r.openPulls(ctx)
		open = slices.DeleteFunc(open, func(pull ownPull) bool { return pull.Folder != r.Folder })
		isKept := slices.ContainsFunc(open, func(pull ownPull) bool { return slices.ContainsFunc(pull.Waiting, w.is) })
		if err != nil || isKept {
			return err
		}
		at := slices.IndexFunc(open, func(pull ownPull) bool {
			pull.Waiting = append(slices.Clone(pull.Waiting), w)
			return jsonSize(pull.Waiting) <= maxWaitingFixes && len(pull.into(pull.Body)) <= forge.MaxBody
		})
		if at < 0 {
			break
		}
		err = r.remember(ctx, open[at].Number, func(m *marker) { m.Waiting = append(slices.DeleteFunc(m.Waiting, w.is), w) })
		if err != nil {
			return err
		}
	}
	r.warn("No open pull request has room to remember the fix %s, so it needs another alert.", w.ID)
	return nil
}

// resumeCapped opens the waiting fixes for which there is room. The others move out of the closed pull requests.
func (r *run) resumeCapped(ctx context.Context) error {
	pulls, err := r.recentPulls(ctx)
	if err != nil {
		return err
	}
	for _, holder := range pulls {
		for _, w := range holder.Waiting {
			if !r.canWorkOn(w.Base) {
				continue
			}
			waits, err := r.resume(ctx, w)
			if err == nil && waits && !holder.Open {
				waits, err = false, r.keepWaiting(ctx, w)
			}
			if err == nil && !waits {
				err = r.remember(ctx, holder.Number, func(m *marker) { m.Waiting = slices.DeleteFunc(m.Waiting, w.is) })
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// resume reports whether the fix must go on waiting.
func (r *run) resume(ctx context.Context, w waitingFix) (waits bool, err error) {
	open, err := r.openPulls(ctx)
	if err != nil || len(open) >= r.MaxOpenPRs {
		return true, err
	}
	w.Query = r.observed(ctx, w.Query)
	onBase, diagnosis, err := r.diagnoseOn(ctx, w.Base, w.Query)
	if w.Base != r.Base && errors.Is(err, forge.ErrNotFound) {
		return false, nil // the branch is gone
	} else if err != nil {
		return true, err
	}
	findings := slices.DeleteFunc(slices.Clone(diagnosis.findings()), func(f *model.Finding) bool {
		return !hasID(f, w.ID) || !hasPatch(f)
	})
	if len(findings) == 0 {
		return false, nil
	}
	// The issue is told of its own fix alone.
	alone := *onBase
	alone.result = &Result{}
	trigger := Trigger{Query: w.Query, Issue: w.Issue}
	if err = alone.deliver(ctx, trigger, diagnosis, findings[:1]); err == nil {
		err = alone.answer(ctx, trigger, diagnosis)
	}
	r.result.Outcomes = append(r.result.Outcomes, alone.result.Outcomes...)
	r.result.Warnings = append(r.result.Warnings, alone.result.Warnings...)
	return alone.result.Has(Capped) || alone.result.Has(Refused), err
}
