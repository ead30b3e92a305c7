package repair

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/edit"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// advise gives a finding that gets no patch the change that a person could make. If a patch was due, failure says why
// there is none.
func (r *repairer) advise(ruling *engine.Ruling, failure error) {
	fault := ruling.Fault
	pass := r.session.Pass(fault.Graph)
	advice := pass.Advise(fault)
	fix := cmp.Or(ruling.Finding.Fix, &model.Fix{State: model.Advice})
	changes := advice.Unproven
	var text []string
	plans := pass.Plans(fault)
	if group := rules.Groups(ruling.Faults())[0]; len(group) > 1 && group[0].Order.Mechanism == model.Race {
		plans = pass.PlansForAll(group)
	}
	hasCure := len(plans) > 0 && fault.Verdict != model.Heals
	if hasCure {
		best := plans[0]
		if editable, err := r.candidates(r.before, rules.Groups(ruling.Faults())[0]); err == nil {
			best = editable[0]
		}
		text = append(text, "The cure would be to "+best.Summary+".")
		changes = ofFirstApp(best.Changes)
	}
	fix.Snippet = advice.Snippet
	if len(changes) > 0 {
		fix.Snippet = strings.TrimSpace(edit.Snippet(changes)+"\n"+advice.Snippet) + "\n"
	}
	command := "" // it comes last, so that nothing runs into it
	switch {
	case failure != nil && (hasCure || advice.Text == ""):
		text = append(text, "No patch was made: "+asSentenceEnd(r.whyNot(fault, changes, failure)))
	case hasCure && fix.Advice == "" && ruling.Decision != engine.Accept:
		command = r.howToGetIt(ruling, changes)
	}
	fix.Advice = strings.TrimPrefix(fix.Advice, advice.Text) // a rule may give the fault's own advice as its cure
	fix.Advice = strings.Join(strings.Fields(strings.Join(append(text, advice.Text, fix.Advice, command), " ")), " ")
	ruling.Finding.Fix = fix
}

// ofFirstApp keeps a snippet short where many apps would get the same change.
func ofFirstApp(changes []model.Change) []model.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(change model.Change) bool {
		return change.Shareable && change.App != changes[0].App
	})
}

func asSentenceEnd(clause string) string { return strings.TrimSuffix(clause, ".") + "." }

func (r *repairer) whyNot(fault *model.Fault, changes []model.Change, failure error) string {
	if refusal, ok := errors.AsType[*edit.Refusal](failure); ok && !errors.Is(failure, errConflict) {
		return refusal.Reason
	}
	if reason := r.pinnedReason(fault, changes); reason != "" {
		return reason
	}
	return strings.ReplaceAll(failure.Error(), "\n", ": ")
}

func (r *repairer) howToGetIt(ruling *engine.Ruling, changes []model.Change) string {
	fault := ruling.Fault
	if r.isSwitchedOff(fault) {
		return "It isn't patched: " + asSentenceEnd(switchedOff(fault))
	}
	if reason := r.pinnedReason(fault, changes); reason != "" {
		return "It can't be patched here: " + asSentenceEnd(reason)
	}
	command := "For the patch, run: syncmend fix"
	if !slices.ContainsFunc(ruling.Twins, func(twin *model.Fault) bool { return twin.App.Name != fault.App.Name }) {
		command += " --app " + escape.Shell(fault.App.Name)
	}
	switch {
	case fault.Order != nil:
		return command + " --level " + string(fault.Verdict)
	case fault.Refused:
		return command
	}
	return "" // no level reaches a mere risk
}

func (r *repairer) pinnedReason(fault *model.Fault, changes []model.Change) string {
	for _, change := range changes {
		if reason, pinned := r.pins.Pinned(fault.Graph.World, change.App, change.Object); pinned {
			return reason
		}
	}
	return ""
}
