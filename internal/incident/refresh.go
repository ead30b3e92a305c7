package incident

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/model"
)

// Refresh diagnoses each of our open pull requests again, after a push to the base branch, and updates or closes it.
// If there is room then, it opens those that the limit held back.
// The result is never nil.
func (b Bot) Refresh(ctx context.Context) (*Result, error) {
	result := &Result{}
	r, err := b.start(ctx, result)
	if err != nil {
		return result, err
	}
	err = r.refresh(ctx, func(ownPull) bool { return true })
	if err == nil {
		err = r.resumeCapped(ctx)
	}
	page := r.newPage(r.Commit)
	page.outcomes(result.Outcomes)
	result.Markdown = page.String()
	return result, err
}

func (r *run) refresh(ctx context.Context, wanted func(ownPull) bool) error {
	open, err := r.openPulls(ctx)
	errs := []error{err}
	for _, pull := range open {
		onTrackedBranch := pull.Tracked && pull.Folder == r.Folder && r.reachesOtherBranches()
		isOursToRefresh := r.inScope(pull) || onTrackedBranch
		if !isOursToRefresh || pull.For != 0 || !wanted(pull) {
			continue
		}
		outcome, err := refusal(r.refreshOnItsBase(ctx, pull))
		if errors.Is(err, ErrStale) {
			return err
		} else if err != nil {
			errs = append(errs, fmt.Errorf("pull request #%d: %w", pull.Number, err))
			continue
		}
		r.result.Outcomes = append(r.result.Outcomes, outcome)
	}
	return errors.Join(errs...)
}

func (r *run) refreshOnItsBase(ctx context.Context, pull ownPull) (Outcome, error) {
	onBase, err := r.on(ctx, pull.Base)
	if err != nil {
		return Outcome{}, err
	}
	return onBase.refreshPull(ctx, pull)
}

func (r *run) refreshPull(ctx context.Context, pull ownPull) (Outcome, error) {
	diagnosis, err := r.diagnose(ctx, pull.Query)
	if err == nil && diagnosis.Report == nil {
		// Only a full scan tells an app that was removed from one whose file no longer parses.
		diagnosis, err = r.diagnose(ctx, Query{Level: pull.Query.Level, Roots: pull.Query.Roots})
	}
	if err != nil {
		return Outcome{}, err
	}
	restsOnLiveObjects := func(f *model.Finding) bool { return f.ID == pull.ID && len(f.Differences) > 0 }
	if pull.Partial && slices.ContainsFunc(diagnosis.findings(), restsOnLiveObjects) {
		// A new patch would cure only the objects that the marker had room for.
		return outcomeOf(pull.Pull, Unchanged, "Its pull request stays as it is, because the fault is still there."), nil
	}
	findings := diagnosis.findings()
	isItsFix := func(f *model.Finding) bool { return hasPatch(f) && slices.Contains(idsOfFix(f, findings), pull.ID) }
	if at := slices.IndexFunc(findings, isItsFix); at >= 0 {
		ids := idsOfFix(findings[at], findings)
		if outcome, superseded, err := r.closeIfSuperseded(ctx, pull, ids); superseded || err != nil {
			return outcome, err
		}
		p, err := r.onBase(ctx, findings[at])
		if err != nil {
			return Outcome{}, err
		}
		fresh := r.newMarker(p, pull.Query, diagnosis)
		fresh.Partial = fresh.Partial || pull.Partial
		outcome, err := r.update(ctx, pull, p, fresh)
		outcome.Finding = findings[at]
		outcome.commit = r.Commit
		return outcome, err
	}
	if reason := r.reasonToKeep(pull, diagnosis.Report); reason != "" {
		return outcomeOf(pull.Pull, Unchanged, reason), nil
	}
	return r.closeCured(ctx, pull)
}

// reasonToKeep says why a pull request stays although no finding asks for it. A fault that can't be seen may
// still be there.
func (r *run) reasonToKeep(pull ownPull, report *model.Report) string {
	switch {
	case report == nil || !seenAsBefore(pull.marker, report):
		return "Its pull request stays open, because less can be rendered now than when it was opened."
	case slices.ContainsFunc(report.Findings, func(f *model.Finding) bool { return r.stillHas(pull, f) }):
		return "Its pull request stays open, because the fault is still there."
	case pull.Partial:
		return "Its pull request stays open, because not all of its evidence was kept, so it can't be checked again."
	case pull.Withdrawn:
		return "Its pull request stays open, because a person reopened it."
	default:
		return ""
	}
}

func (r *run) stillHas(pull ownPull, finding *model.Finding) bool {
	if hasID(finding, pull.ID) {
		return finding.Actionable || finding.Verdict.Strength() >= pull.Verdict.Strength()
	}
	return hasPatch(finding) && r.patchDigest(finding) == pull.Patch
}

func seenAsBefore(m marker, report *model.Report) bool {
	for app, before := range m.Seen {
		if now, ok := coverage(report, app); ok && rank(now) < rank(before) {
			return false
		}
	}
	if _, ok := coverage(report, m.App); ok {
		return true
	}
	// The app is missing. It was removed only if nothing that could define it failed to render or to parse.
	anyBroken := slices.ContainsFunc(report.Apps, func(app model.AppReport) bool { return app.Broken })
	anyFileNoted := slices.ContainsFunc(report.Notes, func(note model.Note) bool { return note.Location != nil })
	return !anyBroken && !anyFileNoted
}

// coverage is the least that was seen of an app in any world.
func coverage(report *model.Report, name string) (least model.Coverage, found bool) {
	for _, app := range report.Apps {
		if app.Broken {
			app.Rendered = model.NotRendered
		}
		if app.Name == name && (!found || rank(app.Rendered) < rank(least)) {
			least, found = app.Rendered, true
		}
	}
	return least, found
}

func rank(coverage model.Coverage) int {
	return slices.Index([]model.Coverage{model.NotRendered, model.Partial, model.Catalogued, model.Full}, coverage)
}

// closeCured closes a pull request whose fault is gone.
func (r *run) closeCured(ctx context.Context, pull ownPull) (Outcome, error) {
	if err := r.requireCurrent(ctx); err != nil {
		return Outcome{}, err
	}
	gone := fmt.Sprintf("syncmend no longer finds this fault on %s.", code(r.Base))
	tip, err := r.Forge.Tip(ctx, pull.Branch)
	switch {
	case tip.TakenOver():
		return outcomeOf(pull.Pull, TakenOver, "The fault is gone. "+leftToPerson), r.note(ctx, pull, func(page *page) {
			page.Add("%s You have pushed to this branch, so closing the pull request is up to you.", gone)
		})
	case err != nil:
		return Outcome{}, err
	case r.DryRun:
		return outcomeOf(pull.Pull, Planned, "Dry run: its pull request would be closed, because the fault is gone."), nil
	}
	return outcomeOf(pull.Pull, Closed, "Closed its pull request, because the fault is gone."),
		r.withdraw(ctx, pull, gone+" If it comes back, it gets a new pull request.")
}

// closeIfSuperseded closes a pull request whose fault is now part of an older one's.
func (r *run) closeIfSuperseded(ctx context.Context, pull ownPull, ids []string) (Outcome, bool, error) {
	if len(ids) < 2 || pull.Withdrawn || r.DryRun {
		return Outcome{}, false, nil
	}
	open, err := r.openPulls(ctx)
	older, found := r.pullOf(ids, open)
	if err != nil || !found || older.Number == pull.Number {
		return Outcome{}, false, err
	}
	if tip, err := r.Forge.Tip(ctx, pull.Branch); err != nil || tip.TakenOver() {
		return Outcome{}, false, err
	}
	if err := r.join(ctx, older.Number, pull.marker); err != nil {
		return Outcome{}, false, err
	}
	reason := fmt.Sprintf("Closed, because one change now cures this fault and that of #%d.", older.Number)
	return outcomeOf(pull.Pull, Closed, reason), true, r.withdraw(ctx, pull, reason)
}

// withdraw comments first, because no later run looks at a closed pull request.
func (r *run) withdraw(ctx context.Context, pull ownPull, markdown string) error {
	if err := r.note(ctx, pull, func(page *page) { page.Add("%s", markdown) }); err != nil {
		return err
	}
	pull.Withdrawn = true
	return r.Forge.ClosePull(ctx, pull.Number, pull.into(pull.Body))
}
