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
	// Stuck are the apps that evidence names. Their soft needs are tried too, and give tentative faults.
	Stuck map[*model.App]bool
	// GateSeen is set when evidence shows a health check for Applications. It counts only if the repo doesn't say.
	GateSeen bool
}

// Play returns the faults of a world, those that block first.
func Play(graph *model.Graph, opts Options) []*model.BrokenOrder {
	variants := possibleAssumptions(graph, opts.GateSeen)
	var plays [][]*model.BrokenOrder
	for _, assumed := range variants {
		plays = append(plays, faultsUnder(graph, assumed, opts.Budget))
	}
	faults := mildest(plays, variants)
	if !slices.ContainsFunc(graph.World.Apps, func(app *model.App) bool { return opts.Stuck[app] }) {
		return faults
	}
	// The likely needs go first, so that a weaker guess can't take the place of one.
	for _, allSoftNeeds := range []bool{false, true} {
		assumed := variants[0]
		assumed.stuck = opts.Stuck
		assumed.allSoftNeeds = allSoftNeeds
		for _, fault := range notCovered(faults, faultsUnder(graph, assumed, opts.Budget)) {
			if fault.Mechanism != model.Circular {
				fault.Tentative = true
				faults = append(faults, fault)
			}
		}
	}
	return faults
}

func faultsUnder(graph *model.Graph, assumed assumptions, budget time.Duration) []*model.BrokenOrder {
	p := newPlay(graph, assumed)
	faults := p.blocks()
	if assumed.waitsForChildren && !assumed.childMustBeSynced {
		faults = append(faults, halfSyncedDeadlocks(graph, assumed, faults)...)
	}
	if slices.ContainsFunc(graph.World.Sets, p.usesRollingSync) {
		faults = append(faults, lastHookDeadlocks(graph, assumed, faults)...)
	}
	p.excuseSkipped(faults)
	faults = append(faults, deletedHookFaults(graph)...)
	return append(faults, notCovered(faults, p.races(budget))...)
}

// deletedHookFaults finds the workloads of an app's last step that read a hook which is deleted as the sync ends.
// Argo CD doesn't wait for the last step, so the hook is gone before their pods start.
func deletedHookFaults(graph *model.Graph) []*model.BrokenOrder {
	var faults []*model.BrokenOrder
	for _, app := range graph.World.Apps {
		for _, node := range graph.Nodes[app] {
			if !node.RunsPods() || graph.SyncWaitsFor(node) {
				continue
			}
			for _, need := range node.Needs {
				if need.MetOnlyByDeletedHooks() && need.Providers[0].Node.Object.StandIn == nil {
					faults = addBlock(faults, &model.BrokenOrder{
						Mechanism: model.DeletedHook, Verdict: model.Blocks, Graph: graph,
						App: app, Chain: []model.Wait{waitOn(node, need)},
					})
				}
			}
		}
	}
	return faults
}

// halfSyncedDeadlocks finds the deadlocks that depend on when a parent looks at its child. A half-synced child may
// read Healthy for a moment. A parent that misses that moment waits for the whole child, which waits for the parent.
func halfSyncedDeadlocks(graph *model.Graph, assumed assumptions, known []*model.BrokenOrder) []*model.BrokenOrder {
	assumed.retriesSkip = true
	assumed.childMustBeSynced = true
	var faults []*model.BrokenOrder
	for _, fault := range notCovered(known, newPlay(graph, assumed).blocks()) {
		misordered := fault.Mechanism == model.LateStep || fault.Mechanism == model.LateStage
		if misordered && makesAppUnhealthy(fault.Chain[0]) {
			fault.Verdict = model.Latches
			faults = append(faults, fault)
		}
	}
	return faults
}

// lastHookDeadlocks finds the deadlocks that depend on whether a RollingSync step ends while an app's last hooks still
// run. On Argo CD 3.4.3 it does in some runs, and not in others.
func lastHookDeadlocks(graph *model.Graph, assumed assumptions, known []*model.BrokenOrder) []*model.BrokenOrder {
	assumed.stageWaitsForHooks = true
	var faults []*model.BrokenOrder
	for _, fault := range notCovered(known, newPlay(graph, assumed).blocks()) {
		if fault.Mechanism == model.LateStage {
			fault.Verdict = model.Latches
			faults = append(faults, fault)
		}
	}
	return faults
}

// makesAppUnhealthy reports whether a wait shows in the app's health. An app that waits for a hook, or whose apply
// failed, reads Healthy for as long as it waits.
func makesAppUnhealthy(wait model.Wait) bool {
	return wait.Waiter != nil && !wait.Waiter.Hook && wait.Need.WouldFailAt() == model.AtReadiness
}

// identity is what makes two faults of different plays the same one. Between two apps, it is the pair of them.
// Within one app, it is also the object that waits and whether it blocks.
type identity struct {
	app, provider *model.App
	waiter        *model.Node
	blocksItself  bool
}

// identities has one entry for each chain of a fault.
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
			id.waiter = first.Waiter
			id.blocksItself = fault.Verdict == model.Blocks
		}
		ids = append(ids, id)
	}
	return ids
}

// byIdentity maps each identity to the first fault that has it.
func byIdentity(faults []*model.BrokenOrder) map[identity]*model.BrokenOrder {
	index := map[identity]*model.BrokenOrder{}
	for _, fault := range slices.Backward(faults) {
		for _, id := range identities(fault) {
			index[id] = fault
		}
	}
	return index
}

// notCovered returns the candidates that are new, or have a stronger verdict than the same known fault.
func notCovered(known, candidates []*model.BrokenOrder) []*model.BrokenOrder {
	index := byIdentity(known)
	return slices.DeleteFunc(candidates, func(fault *model.BrokenOrder) bool {
		same := index[identities(fault)[0]]
		return same != nil && same.Verdict.Strength() >= fault.Verdict.Strength()
	})
}
