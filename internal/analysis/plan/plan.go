package plan

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// Plan is one way to cure a fault.
type Plan struct {
	// Summary is a few imperative words.
	Summary string
	Changes []model.Change
	// LastResort is set for a plan that is tried only if no earlier one can be made, however far that reaches.
	LastResort bool
}

// Of is the plan that makes these changes.
func Of(summary string, changes ...model.Change) Plan {
	return Plan{Summary: summary, Changes: changes}
}

// DiffersOnlyInWaves reports whether two plans change the same fields, and to the same values but for wave numbers.
func (p Plan) DiffersOnlyInWaves(other Plan) bool {
	return slices.EqualFunc(p.Changes, other.Changes, func(a, b model.Change) bool {
		return changeOneField(a, b) && (setsWave(a) || reflect.DeepEqual(a.Value, b.Value))
	})
}

func (p Plan) equals(other Plan) bool {
	return slices.EqualFunc(p.Changes, other.Changes, func(a, b model.Change) bool {
		return changeOneField(a, b) && reflect.DeepEqual(a.Value, b.Value)
	})
}

func changeOneField(a, b model.Change) bool {
	return a.App == b.App && a.Object == b.Object && a.Target == b.Target && slices.Equal(a.Path, b.Path)
}

// Planner makes the plans for one broken order.
type Planner struct {
	*model.BrokenOrder
	// Budget is how long a provider may take.
	Budget time.Duration
	// Pinned reports whether an object of an app can't be edited. Nil means that all can.
	Pinned func(*model.App, *model.Object) bool
}

// Plans lists the usual cures for the way in which the order is broken, the best first.
func (p Planner) Plans() []Plan {
	switch p.Mechanism {
	case model.LateStep:
		return slices.Concat(p.switchHookOff(), p.unhookData(), correctWaves(p), p.reorder(p.Misordered, p.lateSteps()))
	case model.LateStage:
		return p.moveStages()
	case model.NoStage:
		return p.giveStage()
	case model.Validation:
		return p.skipDryRun()
	case model.Hang:
		return p.reorder(p.App, p.hangs())
	case model.FailedJob:
		summary := "make " + p.Waiting.Ref.String() + " a Sync hook, so that each attempt runs it again"
		return []Plan{Of(summary, SetHook(p.Waiting.App, p.Waiting.Object, argo.Sync)...)}
	case model.Race:
		return slices.Concat(p.createNamespace(), p.moveStages(), p.waitForProviderApp(), p.Retry())
	case model.Absent:
		return slices.Concat(p.createNamespace(), p.addNamespace())
	default:
		return nil
	}
}

func (p Planner) isPinned(node *model.Node) bool {
	if node.Implied || node.Object.Origin.Kind == model.FromEvidence {
		return true
	}
	return p.Pinned != nil && p.Pinned(node.App, node.Object)
}

// ChartValues is what the catalog knows of the values that reach an object.
func ChartValues(node *model.Node) model.StandIn {
	return *cmp.Or(node.Object.StandIn, node.Object.Known, &model.StandIn{})
}

// NameFirst names the first of some objects, and counts the rest.
func NameFirst(nodes []*model.Node) string {
	if len(nodes) == 1 {
		return nodes[0].Ref.String()
	}
	return fmt.Sprintf("%s and %d more", nodes[0].Ref, len(nodes)-1)
}
