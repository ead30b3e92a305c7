package rehearse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
	"github.com/syncmend/syncmend/internal/text"
)

// pair is the two rehearsals of one patch.
type pair struct{ before, after *Result }

// record writes into the findings of a patch what its rehearsals showed, and withholds it if they refute it.
func (p pair) record(report *model.Report, cured []*engine.Ruling) {
	refutation := p.refute(cured)
	edits := cured[0].Finding.Fix.Edits
	for _, ruling := range cured {
		finding := ruling.Finding
		fix := finding.Fix
		fix.Rehearsal = &model.Rehearsal{Before: string(judge.Undecided), After: string(judge.Undecided)}
		if p.includes(finding) {
			fix.Rehearsal = &model.Rehearsal{Before: string(p.before.Outcome), After: string(p.after.Outcome)}
		}
		if refutation != "" {
			fix.Rehearsal.Refuted = true
			advice := fmt.Sprintf("The patch (%s) is withheld, because Argo CD %s refuted it in a rehearsal: %s.",
				fix.Summary, p.after.ArgoCD, refutation)
			finding.Fix = &model.Fix{State: model.Advice, Advice: advice, Rehearsal: fix.Rehearsal}
			continue
		}
		checked, notChecked := p.words(finding)
		fix.Checked = slices.Concat(fix.Checked, checked)
		fix.NotChecked = slices.Concat(fix.NotChecked, notChecked)
	}
	if refutation != "" {
		report.Edits = slices.DeleteFunc(report.Edits, func(edit model.Edit) bool {
			return slices.ContainsFunc(edits, func(withheld model.Edit) bool { return withheld.Path == edit.Path })
		})
	}
}

// includes is false for a finding of another world or cluster than the one that was booted.
func (p pair) includes(finding *model.Finding) bool {
	return finding.World == p.after.World && p.after.app(finding.App) != nil
}

// refute says how a patch failed. It is "" unless an app is newly stuck, or is still stuck on a fault that it cures.
func (p pair) refute(cured []*engine.Ruling) string {
	if p.after.Outcome != judge.Stuck {
		return ""
	}
	for _, app := range p.after.Apps {
		earlier := p.before.app(app.Name)
		if !app.Settled && earlier != nil && earlier.Settled {
			return app.Name + " settles without it, and is stuck with it: " + quote(app)
		}
	}
	for _, ruling := range cured {
		if name := ruling.Finding.App; p.includes(ruling.Finding) && p.isStillStuckOn(ruling) {
			return name + " is still stuck on the same fault: " + quote(*p.after.app(name))
		}
	}
	return ""
}

func (p pair) isStillStuckOn(ruling *engine.Ruling) bool {
	name := ruling.Finding.App
	// Another fault, which this patch never set out to cure, can show in the same words.
	if !p.after.isStuck(name) || p.after.heldUp[name] {
		return false
	}
	left := symptoms(*p.after.app(name))
	isUnchanged := false
	if p.before.isStuck(name) {
		earlier := symptoms(*p.before.app(name))
		isUnchanged = slices.Equal(earlier, left)
		left = slices.DeleteFunc(left, func(line string) bool { return !slices.Contains(earlier, line) })
	}
	// The object that waits may have gone on to wait for something else, so it counts only if nothing has changed.
	stillLacks := namesAny(left, awaitedObjects(ruling))
	return stillLacks || (isUnchanged && namesAny(left, faultyObjects(ruling)))
}

// words tells a reviewer what the rehearsals of a patch that stands have shown, and what they haven't.
func (p pair) words(finding *model.Finding) (checked, notChecked []string) {
	on := "a rehearsal on real Argo CD " + p.after.ArgoCD
	switch {
	case !p.includes(finding):
		return nil, []string{"the patch on real Argo CD: it was rehearsed for another world or cluster than this app's"}
	case p.after.Outcome == judge.Undecided:
		return nil, []string{"the patch on real Argo CD: the rehearsal is undecided, as " + p.after.Reason}
	case p.after.isStuck(finding.App):
		stuck := *p.after.app(finding.App)
		notChecked = []string{fmt.Sprintf("the cure: in %s, %s is stuck with the patch, on what seems to be "+
			"something else: %s", on, stuck.Name, quote(stuck))}
	case p.after.Outcome == judge.Stuck:
		if p.before.isStuck(finding.App) {
			checked = []string{fmt.Sprintf("in %s, %s is stuck without the patch and settles with it", on, finding.App)}
		}
		notChecked = []string{fmt.Sprintf("a whole boot: in %s, %s", on, p.after.firstTrouble())}
	case p.before.Outcome == judge.Stuck:
		checked = []string{on + " is stuck without the patch, and converges with it"}
	case p.before.Outcome == judge.Converged:
		checked = []string{on + " converges with the patch"}
		notChecked = []string{"the cure: the rehearsal converges without the patch too, as this fault needs live state " +
			"or a slow provider to show"}
	default:
		checked = []string{on + " converges with the patch"}
		notChecked = []string{"the cure: the rehearsal without the patch is undecided, as " + p.before.Reason}
	}
	if len(p.after.Imitated) > 0 {
		notChecked = append(notChecked, "what the rehearsal imitated: "+strings.Join(p.after.Imitated, ", "))
	}
	if count := len(p.after.StandIns); count > 0 {
		notChecked = append(notChecked, "Argo CD's own render of "+text.Count(count, "app")+", for which ours stood in")
	}
	return checked, notChecked
}

func (r *Result) isStuck(name string) bool {
	app := r.app(name)
	return r.Outcome == judge.Stuck && app != nil && !app.Settled
}

func (r *Result) firstTrouble() string {
	for _, app := range r.Apps {
		if !app.Settled {
			return app.Name + " is stuck on something else: " + quote(app)
		}
	}
	return "something else is stuck"
}
