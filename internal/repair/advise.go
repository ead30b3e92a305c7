package repair

import (
	"cmp"
	"errors"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/edit"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// advise gives a finding that gets no patch the change that a person could make. failure is why a patch was due and failed.
func (m *repairer) advise(finding *model.Finding, failure error) {
	unpinned := plan.Options{Budget: m.session.Budget}
	advice := plan.Advise(finding, unpinned)
	fix := cmp.Or(finding.Fix, &model.Fix{State: model.Advice})
	var text []string
	if plans := plan.For(finding.Fault, unpinned); len(plans) > 0 && finding.Verdict != model.Heals {
		best := plans[0]
		if editable := m.plansFor(m.pins, finding.Fault); len(editable) > 0 {
			best = editable[0]
		}
		text = append(text, "The cure would be to "+best.Summary+".")
		advice.Intents = best.Intents
	}
	fix.Snippet = advice.Snippet
	if len(advice.Intents) > 0 {
		fix.Snippet = strings.TrimSpace(edit.Snippet(advice.Intents)+"\n"+advice.Snippet) + "\n"
	}
	switch {
	case failure != nil && (len(text) > 0 || advice.Text == ""):
		text = append(text, "No patch was made: "+strings.TrimSuffix(m.whyNot(finding, advice.Intents, failure), ".")+".")
	case len(text) > 0 && fix.Advice == "" && !finding.Baselined:
		text = append(text, m.howToGetIt(finding, advice.Intents))
	}
	fix.Advice = joinSentences(append(text, advice.Text, fix.Advice))
	finding.Fix = fix
}

func (m *repairer) whyNot(finding *model.Finding, intents []model.Intent, failure error) string {
	if refusal, ok := errors.AsType[*edit.Refusal](failure); ok && !errors.Is(failure, errConflict) {
		return refusal.Reason
	}
	if reason := m.pinnedReason(finding, intents); reason != "" {
		return reason
	}
	return strings.ReplaceAll(failure.Error(), "\n", ": ")
}

func (m *repairer) howToGetIt(finding *model.Finding, intents []model.Intent) string {
	if reason := m.pinnedReason(finding, intents); reason != "" {
		return "It can't be patched here: " + strings.TrimSuffix(reason, ".") + "."
	}
	return "For the patch, run: syncmend fix --app " + escape.Shell(finding.App) + " --level " + string(finding.Verdict)
}

func (m *repairer) pinnedReason(finding *model.Finding, intents []model.Intent) string {
	for _, intent := range intents {
		if reason, pinned := m.pins.Pinned(finding.Fault.Graph.World, intent.App, intent.Object); pinned {
			return reason
		}
	}
	return ""
}

func joinSentences(parts []string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}
