package rules

import (
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// Rule is one kind of fault: how to find it, how to word it and how to cure it. Only ID and Doc are required.
type Rule struct {
	// ID is printed with each finding, and is stored in settings and baselines.
	ID string
	// Doc is the page that `syncmend explain` prints: a heading with the id, a one-line summary, then the rest.
	Doc string

	// Detect finds the faults that the rendered repo shows by itself.
	Detect func(*Pass) []*model.Fault
	// Topics are the kinds of error text that confirm a detected fault, as in model.Symptom.Topic.
	Topics []string
	// Describe words a broken order that the boot found. It returns "" for one that isn't this rule's.
	Describe func(Order) string
	// DescribeUnclaimed is Describe for the broken orders that no rule's Describe took.
	DescribeUnclaimed func(Order) string
	// Explain makes the fault that an error text shows, when no fault of the repo accounts for that text.
	// It returns nil for a text that isn't this rule's.
	Explain func(*Stuck, model.Symptom) *model.Fault
	// Inspect looks at a stuck app as a whole: its status, its error texts if it has any, and the snapshot.
	Inspect func(*Stuck) []Cause

	Cure Cure
}

// Cure is how a rule's faults are mended. The zero value patches nothing, and leaves it at the fault's own advice.
type Cure struct {
	// MayEdit bounds the plans. A repair refuses any change outside it.
	MayEdit Limits
	// Plans lists the ways to cure a fault, the best first. Each is rendered and checked before it is offered.
	Plans func(*Pass, *model.Fault) []plan.Plan
	// Advise says what a person should know besides the plans, or in place of them.
	Advise func(*Pass, *model.Fault) Advice
	// AfterMerge lists what a person must still do once these changes are merged.
	AfterMerge func(*model.Fault, []model.Change) []model.Action
	// Cured checks a patched world. It is for a fault that rests on evidence, which no patch changes.
	// Without it, a fault is cured once the rules no longer find it.
	Cured func(after *Pass, fault *model.Fault) bool
}

// Limits says what a rule's changes may touch.
type Limits struct {
	// Fields may be set, with all that lies below them.
	Fields []kube.Path
	// NewKinds may be added as manifests.
	NewKinds []kube.GroupKind
	// HookSwitches allows the chart values that turn a hook off.
	HookSwitches bool
	// StraySettings allows the removal of a wave, a retry or an option that stands where Argo CD doesn't read it.
	StraySettings bool
	// Quotes allows quotes around any number or boolean.
	Quotes bool
	// Paths allows a new name for a file or folder that is absent.
	Paths bool
}

// Allow reports whether a change, and each alternative to it, is within the limits.
func (l Limits) Allow(change model.Change) bool {
	if change.Or != nil && !l.Allow(*change.Or) {
		return false
	}
	if l.StraySettings && plan.RemovesStraySetting(change) {
		return true
	}
	if change.Op == model.Quote {
		return l.Quotes
	}
	if change.Restores != nil {
		return l.Paths
	}
	switch change.Target {
	case model.OnManifests:
		return slices.Contains(l.NewKinds, change.Created().GroupKind())
	case model.OnChartValues:
		return l.HookSwitches
	default:
		return slices.ContainsFunc(l.Fields, change.Path.IsUnder)
	}
}

// Advice is what to tell a person about a fault.
type Advice struct {
	Text string
	// Snippet is a change to a file that is never edited.
	Snippet string
	// Unproven are changes that might help, but that the evidence doesn't justify.
	Unproven []model.Change
	// BesidePatch is set when the advice still holds once the fault is patched.
	BesidePatch bool
}

// Pass is what a rule gets to see: one world.
type Pass struct {
	Graph *model.Graph
	Known *needs.Knowledge
	// Snapshot is what was seen of the running cluster, and may be nil. An app's objects are in Snapshot.Of(app).
	Snapshot *model.Snapshot
	// Base is what the commit before a pull request gives the immutable fields. It is empty outside such a check.
	Base []model.ImmutableValue
	// KubeVersion is the cluster's version, if the settings state it.
	KubeVersion string
	// Budget is how long a provider may take.
	Budget time.Duration
	// Pinned reports whether an object of an app can't be edited. Nil means that all can.
	Pinned func(*model.App, *model.Object) bool
}

// Fault starts a fault that is not about order. The parts name its root cause within the app, and make its id.
// Ids are stored, so the parts must survive moved lines and new commits.
func (p *Pass) Fault(rule string, app *model.App, parts ...string) *model.Fault {
	id := ID(slices.Concat([]string{rule, app.Name}, parts)...)
	return &model.Fault{
		ID: id, ExactID: id, Rule: rule, Verdict: model.NotOrdering,
		Graph: p.Graph, App: app, At: model.ApplicationAnchor(app),
	}
}
