package plan

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// constraint says that one of some nodes comes no later than a waiter. All are nodes of one app.
type constraint struct {
	waiter *model.Node
	anyOf  []*model.Node
	// before is set when a shared wave would converge only through a failure and a retry, or lose an intended order.
	before bool
	// fromFault marks the order that the fault breaks. Others that don't hold today count only for a moved Job.
	fromFault bool
	soft      bool
	// intended marks an order around a hook that no need shows. It is never relaxed.
	intended bool
}

// mustFollow is the constraint that puts a provider in an earlier wave than a waiter, to cure the fault.
func mustFollow(waiter, provider *model.Node) constraint {
	return constraint{waiter: waiter, anyOf: []*model.Node{provider}, before: true, fromFault: true}
}

// nodeOfParent finds the node of parent that is a node, or that brings its app about.
func nodeOfParent(graph *model.Graph, parent *model.App, node *model.Node) *model.Node {
	for node != nil && node.App != parent {
		node = graph.Creator[node.App]
	}
	if node == nil || node.Implied {
		return nil
	}
	return node
}

// constraintFor projects a need onto the nodes of parent. It fails if the need can be met in any order.
func constraintFor(graph *model.Graph, parent *model.App, waiter *model.Node, need *model.Need) (constraint, bool) {
	c := constraint{waiter: waiter, soft: need.FailsAt == model.Soft}
	for _, provider := range need.Providers {
		node := nodeOfParent(graph, parent, provider.Node)
		pulledForward := node == provider.Node && (node.Ref.IsCRD() || node.Ref.Is("", "Namespace"))
		if node == nil || node == waiter || pulledForward {
			return c, false
		}
		c.anyOf = append(c.anyOf, node)
		c.before = wantsEarlier(waiter, need, provider)
	}
	return c, len(c.anyOf) > 0
}

func wantsEarlier(waiter *model.Node, need *model.Need, provider model.Provider) bool {
	degradesAtOnce := waiter.HasDeadline && waiter.Deadline == 0
	switch node := provider.Node; {
	case node.App != waiter.App || need.Kind == model.NeedProject:
		return true
	case node.Ref.Is("", "PersistentVolumeClaim") || need.Kind == model.NeedConsumer:
		return false // a claim may bind only once its pod is there
	case node.Hook && node.Step.Phase == argo.PostSync:
		return degradesAtOnce // otherwise it may need the very workload that needs it
	}
	isAwaitedHook := waiter.Hook && waiter.HealthChecked
	return isAwaitedHook || degradesAtOnce || need.WouldFailAt() == model.AtApply
}

// constraintsOf lists the orders among the nodes of parent: their own needs, and those of the apps under them.
func constraintsOf(graph *model.Graph, parent *model.App) []constraint {
	var all []constraint
	add := func(waiter *model.Node, need *model.Need) {
		if c, ok := constraintFor(graph, parent, waiter, need); ok {
			all = append(all, c)
		}
	}
	for _, app := range graph.World.Apps {
		if !app.Within(parent) {
			continue
		}
		creator := nodeOfParent(graph, parent, graph.Creator[app])
		if need := graph.Project[app]; need != nil && creator != nil {
			add(creator, need)
		}
		for _, node := range graph.Nodes[app] {
			for _, need := range node.Needs {
				if waiter := nodeOfParent(graph, parent, node); waiter != nil {
					add(waiter, need)
				}
			}
		}
	}
	return all
}

// aroundHooks keeps each hook Job between the workloads that it follows and those that it precedes, unless a
// need says otherwise.
func aroundHooks(nodes []*model.Node, all []constraint) []constraint {
	var kept []constraint
	for _, hook := range nodes {
		if !hook.Hook || !hook.HealthChecked {
			continue
		}
		needed := allNeededBy(hook, all)
		for _, node := range nodes {
			switch order := node.Step.Compare(hook.Step); {
			case node.Object == hook.Object:
			case order > 0 && (runsContainers(node) || awaitsAddress(node)) && !needed[node]:
				kept = append(kept, constraint{waiter: node, anyOf: []*model.Node{hook}, before: true, intended: true})
			case order < 0 && !node.Hook && runsContainers(node) && !allNeededBy(node, all)[hook]:
				kept = append(kept, constraint{waiter: hook, anyOf: []*model.Node{node}, before: true, intended: true})
			}
		}
	}
	return kept
}

// runsContainers covers custom workloads too, such as a Knative Service.
func runsContainers(node *model.Node) bool {
	return node.RunsPods() || node.IsJob() || node.Object.Body.Get("spec", "template", "spec", "containers") != nil
}

// awaitsAddress reports whether a node stays Progressing on a cluster that gives it no address or doesn't accept it.
func awaitsAddress(node *model.Node) bool {
	isRoute := node.Ref.Kind == "Ingress" || strings.HasSuffix(node.Ref.Kind, "Route")
	isLoadBalancer := node.Object.Body.String("spec", "type") == "LoadBalancer"
	return (node.HealthChecked || node.MayBeHealthChecked) && (isRoute || isLoadBalancer)
}

// allNeededBy is what a node needs, directly or not. A claim's other consumers are no need of its first.
func allNeededBy(node *model.Node, all []constraint) map[*model.Node]bool {
	seen := map[*model.Node]bool{node: true}
	for grew := true; grew; {
		grew = false
		for _, c := range all {
			if seen[c.waiter] && !slices.ContainsFunc(c.anyOf, func(n *model.Node) bool { return seen[n] }) {
				seen[c.anyOf[0]] = true
				grew = true
			}
		}
	}
	return seen
}

// lateSteps are the orders that a LateStep fault breaks.
func (p Planner) lateSteps() []constraint {
	var broken []constraint
	for _, chain := range p.Chains() {
		for _, wait := range chain {
			waiter := nodeOfParent(p.Graph, p.Misordered, wait.Waiter)
			if wait.Waiter == nil {
				waiter = p.Waiting
			}
			if waiter == nil {
				continue
			}
			if c, ok := constraintFor(p.Graph, p.Misordered, waiter, wait.Need); ok {
				c.fromFault = true
				broken = append(broken, c)
			}
		}
	}
	isProvider := slices.ContainsFunc(broken, func(c constraint) bool {
		return slices.Contains(c.anyOf, p.AppliedTooLate)
	})
	if !isProvider && !allNeededBy(p.Waiting, broken)[p.AppliedTooLate] {
		// The chain runs through other apps.
		broken = append(broken, mustFollow(p.Waiting, p.AppliedTooLate))
	}
	return broken
}

// hangs puts the object that may be refused ahead of the sibling that would wait for it.
func (p Planner) hangs() []constraint {
	return []constraint{mustFollow(p.Waiting, p.Last().Waiter)}
}
