// Package boot plays the first sync of a world on an empty cluster, under Argo CD's rules. It has no I/O and no clock.
//
// The play is a fixpoint over facts such as "this object exists" and "that step is reached", not a comparison of
// wave numbers. What the fixpoint never reaches blocks; what it reaches in an order that nothing enforces is a race.
package boot

import (
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/model"
)

// Options adjusts a play.
type Options struct {
	// Budget is how long a provider may take.
	Budget time.Duration
	// Stuck are the apps that evidence names. Their doubtful needs are tried too, and give tentative faults.
	Stuck map[*model.App]bool
	// GateSeen settles an unknown health check for Applications: there is one.
	GateSeen bool
}

// Play returns the faults of a world, those that block first.
func Play(graph *model.Graph, opts Options) []*model.BrokenOrder {
	premises := premisesOf(graph, opts.GateSeen)
	var plays [][]*model.BrokenOrder
	for _, assumed := range premises {
		plays = append(plays, faultsUnder(graph, assumed, opts.Budget))
	}
	faults := weakest(plays, premises)
	if !slices.ContainsFunc(graph.World.Apps, func(app *model.App) bool { return opts.Stuck[app] }) {
		return faults
	}
	for _, anyDoubt := range []bool{false, true} {
		assumed := premises[0]
		assumed.suspect = func(app *model.App) bool { return opts.Stuck[app] }
		assumed.raise = func(node *model.Node, need *model.Need) bool {
			return opts.Stuck[node.App] && (anyDoubt || need.Likely)
		}
		for _, fault := range novel(faults, faultsUnder(graph, assumed, opts.Budget)) {
			if fault.Mechanism != model.Circular {
				fault.Tentative = true
				faults = append(faults, fault)
			}
		}
	}
	return faults
}

func faultsUnder(graph *model.Graph, assumed premise, budget time.Duration) []*model.BrokenOrder {
	p := newPlay(graph, assumed)
	faults := p.blocks()
	if assumed.gate && !assumed.wholeChild {
		faults = append(faults, novel(faults, lostMoments(graph, assumed))...)
	}
	faults = append(faults, vanishing(graph)...)
	return append(faults, novel(faults, p.races(budget))...)
}

// vanishing finds the workloads of a last step that read a hook which is deleted as the sync ends. Nothing waits for
// that step, so their pods come too late.
func vanishing(graph *model.Graph) []*model.BrokenOrder {
	var faults []*model.BrokenOrder
	for _, app := range graph.World.Apps {
		nodes := graph.Nodes[app]
		for _, node := range nodes {
			if node.Hook || !node.RunsPods() || node.Step != nodes[len(nodes)-1].Step {
				continue
			}
			for _, need := range node.Needs {
				if need.MetOnlyByDeletedHooks() && need.Providers[0].Node.Object.StandIn == nil {
					chain := []model.Wait{waitOn(node, need)}
					faults = addBlock(faults, &model.BrokenOrder{Mechanism: model.DeletedHook, Verdict: model.Blocks, Graph: graph, App: app, Chain: chain})
				}
			}
		}
	}
	return faults
}

// lostMoments finds the deadlocks that a parent escapes only if it looks while a half-synced child reads Healthy.
func lostMoments(graph *model.Graph, assumed premise) []*model.BrokenOrder {
	assumed.wholeChild = true
	faults := slices.DeleteFunc(newPlay(graph, assumed).blocks(), func(fault *model.BrokenOrder) bool {
		first := fault.Chain[0]
		// A child that waits for a hook, or whose apply failed, reads Healthy for as long as it waits.
		return fault.Mechanism != model.LateStep && fault.Mechanism != model.LateStage || first.Waiter == nil ||
			first.Waiter.Hook || first.Need.WouldFailAt() != model.AtReadiness
	})
	for _, fault := range faults {
		fault.Verdict = model.Latches
	}
	return faults
}

// identity is what makes two faults of different plays the same one.
type identity struct {
	app, provider *model.App
	waiter        *model.Node
	blocksItself  bool
}

func identities(fault *model.BrokenOrder) []identity {
	var ids []identity
	for _, chain := range fault.Chains() {
		first, last := chain[0], chain[len(chain)-1]
		id := identity{app: fault.App}
		if first.Waiter != nil && fault.Mechanism != model.Race {
			id.app = first.Waiter.App
		}
		if last.Provider != nil {
			id.provider = last.Provider.App
		}
		if id.provider == nil || id.provider == id.app {
			id.waiter, id.blocksItself = first.Waiter, fault.Verdict == model.Blocks
		}
		ids = append(ids, id)
	}
	return ids
}

func byIdentity(faults []*model.BrokenOrder) map[identity]*model.BrokenOrder {
	index := map[identity]*model.BrokenOrder{}
	for _, fault := range slices.Backward(faults) {
		for _, id := range identities(fault) {
			index[id] = fault
		}
	}
	return index
}

// novel returns the candidates that say more than the known faults do.
func novel(known, candidates []*model.BrokenOrder) []*model.BrokenOrder {
	index := byIdentity(known)
	return slices.DeleteFunc(candidates, func(fault *model.BrokenOrder) bool {
		same := index[identities(fault)[0]]
		return same != nil && same.Verdict.Strength() >= fault.Verdict.Strength()
	})
}
