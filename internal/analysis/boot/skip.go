package boot

import (
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// retriesSkipSynced reports whether an app has a retry, and that retry gets past what an earlier attempt applied
// (filterOutOfSyncTasks in gitops-engine/pkg/sync/sync_context.go).
func (p *play) retriesSkipSynced(app *model.App) bool {
	return app.HasOption(argo.ApplyOutOfSyncOnly) && p.retryOf(app).Limit != 0
}

// retrySkips reports whether a node fails its attempt by turning Degraded, is left out of the next, and can still turn
// Healthy. A hook is never left out, and a failed Job stays failed.
func (p *play) retrySkips(node *model.Node) bool {
	return node.HasDeadline && !node.Hook && !node.IsJob() && p.retriesSkipSynced(node.App)
}

// wireSkipped makes a step wait only until a node can turn Degraded, which takes its controller.
func (p *play) wireSkipped(node *model.Node, in step) {
	judged := p.newFact()
	p.after(judged, p.nodes[node].exists)
	for _, need := range node.Needs {
		if need.Kind == model.NeedController && p.failsAt(node, need) == model.AtReadiness {
			p.wireNeed(judged, node.App, node, need)
		}
	}
	p.add(clause{owner: in.passed, any: []fact{judged}, link: onHealth, app: node.App, node: node})
	p.after(p.apps[node.App].done, p.nodes[node].ready)
}

// excuseSkipped gives the verdict heals to each deadlock of steps that a retry gets past.
func (p *play) excuseSkipped(faults []*model.BrokenOrder) {
	mayBeSkipped := func(fault *model.BrokenOrder) bool {
		return fault.Mechanism == model.LateStep && fault.Verdict == model.Blocks && p.retrySkips(fault.Waiting)
	}
	if !slices.ContainsFunc(faults, mayBeSkipped) {
		return
	}
	assumed := p.assumptions
	assumed.retriesSkip = true
	left := newPlay(p.graph, assumed).blocks()
	for _, fault := range faults {
		// An app that is blocked all the same keeps all its faults, so that one patch cures them together.
		blocksApp := func(other *model.BrokenOrder) bool {
			return other.App == fault.App || other.Misordered == fault.Misordered || slices.Contains(other.Stalls, fault.App)
		}
		if mayBeSkipped(fault) && !slices.ContainsFunc(left, blocksApp) {
			fault.Verdict = model.Heals
			fault.Affects = nil
			fault.Stalls = nil
		}
	}
}
