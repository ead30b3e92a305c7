package plan

import (
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// maxMoves ends a search whose constraints chase each other.
const maxMoves = 500

// solution is one attempt to satisfy the constraints on an app's nodes, from one choice of step for the first waiter.
type solution struct {
	Planner
	constraints []constraint
	involving   map[*model.Node][]int
	spacing     int
	lastMoved   *model.Node
	// relaxed lets a moved node share a wave with what it would rather follow.
	relaxed bool
	moved   map[*model.Node]argo.Step
	// delayed nodes push their dependants later; all others pull their providers earlier.
	delayed map[*model.Node]bool
}

func (o *solution) at(node *model.Node) argo.Step {
	if step, ok := o.moved[node]; ok {
		return step
	}
	return node.Step
}

func (o *solution) hasMoved(node *model.Node) bool { return o.at(node) != node.Step }

// demand says whether a constraint counts, and whether it asks for an earlier wave rather than the same one.
// What holds today must go on holding.
func (o *solution) demand(c constraint) (counts, before bool) {
	first := slices.MinFunc(c.anyOf, func(a, b *model.Node) int { return a.Step.Compare(b.Step) })
	today := first.Step.Compare(c.waiter.Step)
	if today < 0 {
		return true, c.before && (!o.relaxed || c.intended)
	}
	isLate := today > 0
	// A deadlock of steps is only about the providers that are late. In a race, a shared wave is at fault too.
	isTheFault := c.fromFault && (isLate || o.Mechanism != model.LateStep)
	// A moved object must find what it needs in its new place. For a Job that includes what it only may need.
	isFirmAndLate := isLate && !c.soft
	isUncoveredByMove := o.hasMoved(c.waiter) && (c.waiter.IsJob() || isFirmAndLate)
	if isTheFault || isUncoveredByMove {
		return true, c.before && !o.relaxed
	}
	return !isLate, false
}

// solve satisfies the first violated constraint until there is none. A constraint that held is checked again only once
// one of its nodes has moved, since an app with many hooks has very many constraints.
func (o *solution) solve() bool {
	holds := make([]bool, len(o.constraints))
	for range maxMoves + len(o.involving) {
		at := slices.Index(holds, false)
		for at >= 0 && at < len(holds) && (holds[at] || !o.violated(o.constraints[at])) {
			holds[at] = true
			at++
		}
		if at < 0 || at == len(holds) {
			return true
		}
		if !o.satisfy(o.constraints[at]) {
			return false
		}
		for _, i := range o.involving[o.lastMoved] {
			holds[i] = false
		}
	}
	return false
}

// byNode lists, for each node, the indexes of the constraints that it has a part in.
func byNode(constraints []constraint) map[*model.Node][]int {
	involving := map[*model.Node][]int{}
	for i, c := range constraints {
		involving[c.waiter] = append(involving[c.waiter], i)
		for _, node := range c.anyOf {
			involving[node] = append(involving[node], i)
		}
	}
	return involving
}

func (o *solution) violated(c constraint) bool {
	counts, before := o.demand(c)
	return counts && !slices.ContainsFunc(c.anyOf, func(node *model.Node) bool {
		order := o.at(node).Compare(o.at(c.waiter))
		if before {
			return order < 0
		}
		return order <= 0
	})
}

func (o *solution) satisfy(c constraint) bool {
	gap := 0
	if _, before := o.demand(c); before {
		gap = o.spacing
	}
	provider := slices.MinFunc(c.anyOf, func(a, b *model.Node) int { return o.at(a).Compare(o.at(b)) })
	earlier, later := o.at(c.waiter), o.at(provider)
	earlier.Wave -= gap
	later.Wave += gap
	if o.at(provider).Phase != earlier.Phase && !provider.Hook {
		earlier.Wave = min(earlier.Wave, provider.Step.Wave)
	}
	if !o.delayed[provider] && o.move(provider, earlier) {
		return true
	}
	o.delayed[c.waiter] = true
	return o.move(c.waiter, later)
}

func (o *solution) move(node *model.Node, to argo.Step) bool {
	if to != node.Step && o.isPinned(node) {
		return false
	}
	if to.Phase != node.Step.Phase && !o.mayChangePhase(node, to.Phase) {
		return false
	}
	o.moved[node] = to
	o.lastMoved = node
	return true
}

// mayChangePhase lets a hook into Sync, and lets into PreSync only what can be deleted and made anew on each sync.
func (o *solution) mayChangePhase(node *model.Node, to argo.Phase) bool {
	switch {
	case HoldsData(node):
		return false
	case to != argo.PreSync:
		return node.Hook && to == argo.Sync
	case node.Hook:
		return !node.HealthChecked
	}
	switch node.Ref.Kind {
	case "ConfigMap":
		return true
	case "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding":
		isUsedByWorkload := slices.ContainsFunc(o.constraints, func(c constraint) bool {
			return c.waiter.RunsPods() && slices.Contains(c.anyOf, node)
		})
		return !isUsedByWorkload
	}
	return false
}

// movedNodes lists the nodes that end up elsewhere, in their new order.
func (o *solution) movedNodes(app *model.App) []*model.Node {
	nodes := slices.DeleteFunc(slices.Clone(o.Graph.Nodes[app]), func(node *model.Node) bool { return !o.hasMoved(node) })
	slices.SortStableFunc(nodes, func(a, b *model.Node) int { return o.at(a).Compare(o.at(b)) })
	return nodes
}

// cost counts the objects moved, or the apps under them. One that turns into a hook counts more, since it is
// then recreated on each sync.
func (o *solution) cost() int {
	const perObject, perNewWait, perNewHook, forSharing = 10, 25, 35, 100
	cost := 0
	for node := range o.moved {
		switch {
		case !node.Hook && o.at(node).Phase != argo.Sync:
			cost += perNewHook
		case o.hasMoved(node) && node.RunsPods():
			cost += perObject + 1 // all else being equal, leave the workloads where people expect them
		case o.hasMoved(node):
			cost += perObject * max(o.appsUnder(node), 1)
		}
	}
	if o.relaxed {
		cost += forSharing
	}
	return cost + perNewWait*o.newWaits()
}

// newWaits counts the objects that may wait for an address for ever, and that no wave awaited before.
func (o *solution) newWaits() int {
	nodes := o.Graph.Nodes[o.constraints[0].waiter.App]
	wasLast := nodes[len(nodes)-1].Step
	isLast := o.at(slices.MaxFunc(nodes, func(a, b *model.Node) int { return o.at(a).Compare(o.at(b)) }))
	count := 0
	for _, node := range nodes {
		if awaitsAddress(node) && node.Step == wasLast && o.at(node) != isLast {
			count++
		}
	}
	return count
}

func (o *solution) appsUnder(node *model.Node) int {
	count := 0
	for _, app := range o.Graph.World.Apps {
		if nodeOfParent(o.Graph, node.App, o.Graph.Creator[app]) == node {
			count++
		}
	}
	return count
}
