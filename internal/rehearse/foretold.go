package rehearse

import (
	"slices"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
	"github.com/syncmend/syncmend/internal/rehearse/plan"
)

// foretold lists the outcomes that fit the model. A race may go either way.
func foretold(state *engine.Result, planned *plan.Plan) []judge.Outcome {
	outcomes := []judge.Outcome{judge.Converged}
	faults := slices.Clone(state.Faults)
	shown := map[*model.Fault]bool{}
	for _, ruling := range state.Rulings {
		if ruling.IsCause && ruling.Confidence == model.Shown {
			shown[ruling.Fault] = true
			faults = append(faults, ruling.Fault)
		}
	}
	for _, fault := range faults {
		if !slices.Contains(planned.Apps, fault.App) {
			continue
		}
		switch {
		case alwaysFails(fault) && !fault.IsTentative():
			return []judge.Outcome{judge.Stuck}
		case fault.IsTentative() && !shown[fault]:
		case alwaysFails(fault) || fault.Verdict == model.Latches || fault.Verdict == model.NotOrdering:
			outcomes = append(outcomes, judge.Stuck)
		}
	}
	for _, app := range planned.Apps {
		isBroken := slices.ContainsFunc(app.Gaps, func(gap model.Gap) bool { return gap.Broken })
		if isBroken && planned.Guard.Apps[app.Name] == "" {
			return []judge.Outcome{judge.Stuck}
		}
	}
	return outcomes
}

func alwaysFails(fault *model.Fault) bool { return fault.Verdict == model.Blocks || fault.Refused }

// heldUp names the apps that have a proven fault, or that wait for one that has.
func heldUp(state *engine.Result, planned *plan.Plan) map[string]bool {
	names := map[string]bool{}
	for _, fault := range state.Faults {
		if !alwaysFails(fault) || fault.IsTentative() || !slices.Contains(planned.Apps, fault.App) {
			continue
		}
		names[fault.App.Name] = true
		if fault.Order != nil {
			for _, app := range fault.Order.Affects {
				names[app.Name] = true
			}
		}
	}
	return names
}
