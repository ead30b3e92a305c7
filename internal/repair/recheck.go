package repair

import (
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
)

// faultKey tells a fault apart from one render to the next.
type faultKey struct {
	world, app, cluster, id string
	mechanism               model.Mechanism
}

func keyOf(fault *model.Fault) faultKey {
	key := faultKey{world: fault.Graph.World.Name, app: fault.App.Name, cluster: fault.App.Cluster, id: fault.ExactID}
	if fault.Order != nil {
		key.mechanism = fault.Order.Mechanism
	}
	return key
}

// harm ranks a fault for a re-check. One that isn't about order counts too, even if it is a mere risk.
func harm(fault *model.Fault) int {
	if fault.Order == nil {
		return max(fault.Strength(), model.Latches.Strength())
	}
	return fault.Strength()
}

func strengths(state *engine.Result) map[faultKey]int {
	known := map[faultKey]int{}
	for _, fault := range state.Faults {
		known[keyOf(fault)] = max(known[keyOf(fault)], harm(fault))
	}
	return known
}

// remaining returns a fault as a later state has it, or nil if it can no longer leave its app stuck.
func (r *repairer) remaining(state *engine.Result, fault *model.Fault) *model.Fault {
	cured := rules.CureOf(fault).Cured
	if cured != nil && cured(r.session.Pass(graphNamed(state, fault.Graph.World.Name)), fault) {
		return nil
	}
	key := keyOf(fault)
	for _, now := range state.Faults {
		if keyOf(now) == key && now.Verdict != model.Heals {
			return now
		}
	}
	if cured != nil {
		return fault
	}
	return nil
}

// isGone reports whether a root cause has left every app that had it, also one that the report leaves out.
func (r *repairer) isGone(state *engine.Result, ruling *engine.Ruling) bool {
	faults := append([]*model.Fault{ruling.Fault}, ruling.Twins...)
	if ruling.Fault.Order == nil {
		return !slices.ContainsFunc(faults, func(fault *model.Fault) bool { return r.remaining(state, fault) != nil })
	}
	return !slices.ContainsFunc(state.Faults, func(now *model.Fault) bool {
		isOneOfThem := slices.ContainsFunc(faults, func(fault *model.Fault) bool { return fault.ExactID == now.ExactID })
		return isOneOfThem && now.Verdict != model.Heals
	})
}

// firstNew returns a fault that the checkout doesn't have, or has in a weaker form.
func (r *repairer) firstNew(state *engine.Result) *model.Fault {
	for _, fault := range state.Faults {
		isUnprovenRace := fault.IsTentative() && fault.Verdict != model.Blocks
		if fault.Verdict != model.Heals && !isUnprovenRace && harm(fault) > r.known[keyOf(fault)] {
			return fault
		}
	}
	return nil
}

func graphNamed(state *engine.Result, world string) *model.Graph {
	at := slices.IndexFunc(state.Graphs, func(graph *model.Graph) bool { return graph.World.Name == world })
	if at < 0 {
		return &model.Graph{World: &model.World{}}
	}
	return state.Graphs[at]
}
