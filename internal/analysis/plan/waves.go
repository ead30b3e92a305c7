package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// maxOrders bounds the plans for one fault, since each costs a render to check.
const maxOrders = 4

// reorder solves the order of one app as a whole, both ways: providers earlier, and consumers later.
func (p Planner) reorder(app *model.App, broken []constraint) []Plan {
	nodes := p.Graph.Nodes[app]
	constraints := slices.Concat(broken, constraintsOf(p.Graph, app))
	constraints = append(constraints, aroundHooks(nodes, constraints)...)
	spacing, involving := spacingOf(nodes), byNode(constraints)
	var solved []*solution
	for _, relaxed := range []bool{false, true} {
		for _, start := range starts(constraints, len(broken), spacing) {
			o := &solution{
				Planner: p, constraints: constraints, involving: involving, spacing: spacing, relaxed: relaxed,
				moved: map[*model.Node]argo.Step{}, delayed: map[*model.Node]bool{},
			}
			if start(o) && o.solve() && len(o.movedNodes(app)) > 0 {
				solved = append(solved, o)
			}
		}
	}
	slices.SortStableFunc(solved, func(a, b *solution) int { return a.cost() - b.cost() })
	var plans []Plan
	for _, o := range solved {
		plan := o.plan(app)
		if len(plans) < maxOrders && !slices.ContainsFunc(plans, plan.equals) {
			plans = append(plans, plan)
		}
	}
	return plans
}

// starts lists the ways to begin a solution. The first `broken` constraints are the fault's.
func starts(constraints []constraint, broken, spacing int) []func(*solution) bool {
	providersEarlier := func(*solution) bool { return true }
	consumersLater := func(o *solution) bool {
		for _, c := range constraints[:broken] {
			for _, node := range c.anyOf {
				o.delayed[node] = true
			}
		}
		return true
	}
	all := []func(*solution) bool{providersEarlier, consumersLater}
	if constraints[0].waiter.Ref.Is("", "PersistentVolumeClaim") {
		slices.Reverse(all) // a claim goes to its pod, which may be in its wave for a reason
	}
	var hooks []*model.Node
	for _, c := range constraints[:broken] {
		outOfReach := slices.ContainsFunc(c.anyOf, func(node *model.Node) bool { return node.Step.Phase != argo.PreSync })
		if c.waiter.Step.Phase == argo.PreSync && outOfReach && !slices.Contains(hooks, c.waiter) {
			hooks = append(hooks, c.waiter)
		}
	}
	if len(hooks) == 0 {
		return all
	}
	var intoSync []func(*solution) bool
	first := firstFollower(constraints, hooks[0])
	for _, wave := range []int{first - spacing, first - max(spacing/2, 1), first - 2*spacing, first - 3*spacing} {
		intoSync = append(intoSync, func(o *solution) bool {
			hook := slices.MinFunc(hooks, func(a, b *model.Node) int { return a.Step.Compare(b.Step) })
			for _, peer := range hooks {
				if peer.Step == hook.Step && !o.move(peer, argo.Step{Phase: argo.Sync, Wave: wave}) {
					return false
				}
				o.delayed[peer] = true
			}
			return true
		})
	}
	return append(intoSync, all...)
}

// firstFollower is the wave of the first workload that a hook must stay ahead of.
func firstFollower(constraints []constraint, hook *model.Node) int {
	var waves []int
	for _, c := range constraints {
		if c.waiter.Step.Phase == argo.Sync && slices.Contains(c.anyOf, hook) && c.intended {
			waves = append(waves, c.waiter.Step.Wave)
		}
	}
	if len(waves) == 0 {
		return 0
	}
	return slices.Min(waves)
}

// spacingOf follows the house style: 10, 20, 30 goes on in tens.
func spacingOf(nodes []*model.Node) int {
	var waves []int
	for _, node := range nodes {
		if wave := node.Step.Wave; wave != 0 && node.Step.Phase == argo.Sync && !slices.Contains(waves, wave) {
			waves = append(waves, wave)
		}
	}
	for _, spacing := range []int{100, 10, 5} {
		if len(waves) > 1 && !slices.ContainsFunc(waves, func(wave int) bool { return wave%spacing != 0 }) {
			return spacing
		}
	}
	return 1
}

func moveToStep(node *model.Node, to argo.Step) []model.Change {
	var changes []model.Change
	if to.Phase != node.Step.Phase {
		changes = SetHook(node.App, node.Object, to.Phase)
	}
	switch {
	case to.Wave == node.Object.Annotations().Wave():
		return changes
	case len(changes) > 0:
		return append(changes, SetWave(node.App, node.Object, to.Wave))
	}
	return []model.Change{SetWaveOrWeight(node.App, node.Object, to.Wave)}
}

func (o *solution) plan(app *model.App) Plan {
	var plan Plan
	var words []string
	nodes := o.movedNodes(app)
	for _, node := range nodes {
		to := o.at(node)
		plan.Changes = append(plan.Changes, moveToStep(node, to)...)
		words = append(words, fmt.Sprintf("%s to %s", node.Ref, to))
	}
	const maxNamed = 2
	hooks := slices.DeleteFunc(slices.Clone(nodes), func(node *model.Node) bool {
		return !node.IsJob() || node.Step.Phase != argo.PreSync || o.at(node).Phase != argo.Sync
	})
	switch first := o.Chain[0].Waiter; {
	case len(hooks) > maxNamed:
		plan.Summary = "run " + NameFirst(hooks) + " in the Sync phase, after what they need"
	case first != nil && first.Hook && o.at(first).Phase != first.Step.Phase:
		plan.Summary = "run " + first.Ref.String() + " in the Sync phase, after what it needs"
	case len(words) > maxNamed:
		plan.Summary = "reorder " + NameFirst(nodes)
	default:
		plan.Summary = "move " + strings.Join(words, " and ")
	}
	return plan
}

// waitForProviderApp orders two child apps by waves, where their parent is known to wait for them.
func (p Planner) waitForProviderApp() []Plan {
	if p.Last().Provider == nil {
		return nil
	}
	waiting, awaited := p.Graph.Branches(p.App, p.Last().Provider.App)
	if waiting == nil || waiting == awaited {
		return nil
	}
	parentWaits := awaited.Child != nil && awaited.HealthChecked
	if alreadyEarlier := awaited.Step.Compare(waiting.Step) < 0; !parentWaits || alreadyEarlier {
		return nil
	}
	// Shifting other apps for a race would be out of proportion, when a retry cures it too.
	plans := p.reorder(waiting.App, []constraint{mustFollow(waiting, awaited)})
	plans = slices.DeleteFunc(plans, func(plan Plan) bool { return len(plan.Changes) > 1 })
	slices.SortStableFunc(plans, func(a, _ Plan) int {
		if len(a.Changes) > 0 && a.Changes[0].Object == waiting.Object {
			return -1 // the app that waits is the one to move
		}
		return 1
	})
	return plans
}
