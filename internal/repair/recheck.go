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
	var same *model.Fault
	for _, now := range r.indexOf(state)[fault.ExactID] {
		// The repo and the evidence may each show a fault, and only the evidence may make it curable.
		if keyOf(now) == keyOf(fault) && (same == nil || (now.Curable && !same.Curable)) {
			same = now
		}
	}
	if same != nil {
		return same
	}
	if cured != nil {
		return asOf(state, fault)
	}
	return nil
}

// asOf gives a fault that rests on evidence the app of a later render, whose objects a further plan must name.
func asOf(state *engine.Result, fault *model.Fault) *model.Fault {
	now := *fault
	now.Graph = graphNamed(state, fault.Graph.World.Name)
	for _, app := range now.Graph.World.Apps {
		if app.Name == fault.App.Name && app.Cluster == fault.App.Cluster {
			now.App = app
			return &now
		}
	}
	return fault
}

// isCuredIn returns a test for the faults that a later state no longer has.
func (r *repairer) isCuredIn(state *engine.Result) func(*model.Fault) bool {
	return func(fault *model.Fault) bool { return r.remaining(state, fault) == nil }
}

// isGone reports whether a root cause has left every app that had it, also one that the report leaves out.
func (r *repairer) isGone(state *engine.Result, ruling *engine.Ruling) bool {
	return !slices.ContainsFunc(ruling.Faults(), func(fault *model.Fault) bool {
		isInAnyApp := fault.Order != nil && len(r.indexOf(state)[fault.ExactID]) > 0
		return isInAnyApp || r.remaining(state, fault) != nil
	})
}

// faultIndex holds the faults that can leave an app stuck, by their exact ids.
type faultIndex map[string][]*model.Fault

func (r *repairer) indexOf(state *engine.Result) faultIndex {
	index, known := r.indexes[state]
	if known {
		return index
	}
	// An index keeps its whole state in memory, and most states are only tried once.
	const maxIndexes = 8
	if len(r.indexes) >= maxIndexes {
		clear(r.indexes)
	}
	index = faultIndex{}
	for _, fault := range state.Faults {
		if fault.Verdict != model.Heals {
			index[fault.ExactID] = append(index[fault.ExactID], fault)
		}
	}
	r.indexes[state] = index
	return index
}

// allNew lists the faults that the checkout doesn't have, or has in a weaker form.
func (r *repairer) allNew(state *engine.Result) []*model.Fault {
	var fresh []*model.Fault
	for _, fault := range state.Faults {
		isUnprovenRace := fault.IsTentative() && fault.Verdict != model.Blocks
		if fault.Verdict != model.Heals && !isUnprovenRace && harm(fault) > r.known[keyOf(fault)] && !r.wasHidden(fault) {
			fresh = append(fresh, fault)
		}
	}
	return fresh
}

// wasHidden reports whether a fault lies in an app, or under one, that named an absent path and so showed nothing.
func (r *repairer) wasHidden(fault *model.Fault) bool {
	world := graphNamed(r.before, fault.Graph.World.Name).World
	for app := fault.App; app != nil; app = app.Parent {
		if slices.ContainsFunc(world.Apps, func(was *model.App) bool { return len(was.Absent) > 0 && was.Name == app.Name }) {
			return true
		}
	}
	return false
}

func graphNamed(state *engine.Result, world string) *model.Graph {
	at := slices.IndexFunc(state.Graphs, func(graph *model.Graph) bool { return graph.World.Name == world })
	if at < 0 {
		return &model.Graph{World: &model.World{}}
	}
	return state.Graphs[at]
}
