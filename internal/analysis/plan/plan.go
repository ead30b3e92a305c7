// Package plan chooses the cure for a fault. It says what must change in the rendered objects, never in which file.
package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// Plan is one way to cure a fault.
type Plan struct {
	// Summary is a few imperative words.
	Summary string
	Intents []model.Intent
}

// Options is what planning needs besides the fault.
type Options struct {
	Budget time.Duration
	// Pinned reports whether an object of an app can't be edited. Nil means that all can.
	Pinned func(*model.App, *model.Object) bool
}

type planner struct {
	Options
	*model.BrokenOrder
}

// For lists the plans for a fault, the best first. None has been checked yet.
func For(fault *model.BrokenOrder, opts Options) []Plan {
	p := planner{opts, fault}
	switch fault.Mechanism {
	case model.LateStep:
		return append(p.switchOff(), p.reorder(fault.Misordered, p.lateSteps())...)
	case model.LateStage:
		return p.moveStages()
	case model.NoStage:
		return p.giveStage()
	case model.Validation:
		return p.skipDryRun()
	case model.TooLarge:
		return p.applyServerSide()
	case model.Hang:
		return p.reorder(fault.App, p.hangs())
	case model.FailedJob:
		return []Plan{{"make " + fault.Waiting.Ref.String() + " a Sync hook, so that each attempt runs it again", []model.Intent{p.hook(fault.Waiting, argo.Sync)}}}
	case model.Race:
		return slices.Concat(p.createNamespace(), p.moveStages(), p.gateOnProvider(), p.retry())
	case model.Absent:
		return slices.Concat(p.createNamespace(), p.addNamespace())
	case model.Circular, model.DeletedHook:
	}
	return nil
}

func (p planner) pinned(node *model.Node) bool {
	return node.Implied || node.Object.Origin.Kind == model.FromEvidence || p.Pinned != nil && p.Pinned(node.App, node.Object)
}

func (p planner) onApp(kind model.IntentKind, app *model.App) model.Intent {
	return model.Intent{Kind: kind, World: p.Graph.World, App: app}
}

func (p planner) onNode(kind model.IntentKind, node *model.Node) model.Intent {
	return model.Intent{Kind: kind, World: p.Graph.World, App: node.App, Object: node.Object}
}

func (p planner) hook(node *model.Node, phase argo.Phase) model.Intent {
	intent := p.onNode(model.SetHook, node)
	intent.Phase = phase
	return intent
}

// waiters are the distinct objects at the start of the fault's chains.
func (p planner) waiters() []*model.Node {
	var nodes []*model.Node
	for _, chain := range p.Chains() {
		if waiter := chain[0].Waiter; !slices.ContainsFunc(nodes, func(n *model.Node) bool { return n.Object == waiter.Object }) {
			nodes = append(nodes, waiter)
		}
	}
	return nodes
}

// chartValues is what the catalog knows of the values that reach an object.
func chartValues(node *model.Node) model.StandIn {
	return *cmp.Or(node.Object.StandIn, node.Object.Known, &model.StandIn{})
}

func several(nodes []*model.Node) string {
	if len(nodes) == 1 {
		return nodes[0].Ref.String()
	}
	return fmt.Sprintf("%s and %d more", nodes[0].Ref, len(nodes)-1)
}
