package model

import (
	"time"

	"github.com/syncmend/syncmend/internal/argo"
)

// Mechanism is the way in which an order is broken. It decides which cures can work.
type Mechanism int

// The mechanisms.
const (
	// LateStep: a step of BrokenOrder.Misordered waits, directly or through a child, for what a later step applies.
	LateStep Mechanism = iota
	// LateStage: a RollingSync step waits for what a later step, or the same one, provides.
	LateStage
	// NoStage: no RollingSync step selects the app, or the steps are ignored and nothing else syncs it.
	NoStage
	// Validation: an unknown kind fails the attempt, and so keeps its own provider from being applied.
	Validation
	// Circular: the needs themselves form a cycle, which no order breaks.
	Circular
	// Race: the attempt fails until a provider that nothing orders is ready.
	Race
	// Hang: a failed apply waits for a sibling of its wave that needs it, so the attempt never ends.
	Hang
	// FailedJob: a plain Job passes its deadline while it waits, and no retry runs it again.
	FailedJob
	// TooLarge: an object passes the annotation limit under client-side apply.
	TooLarge
	// DeletedHook: a workload needs a hook that is deleted as the sync ends, before its pods can start.
	DeletedHook
	// Absent: nothing in the repo provides the need.
	Absent
)

// BrokenOrder is the broken order behind a finding. Rules state it; the planner chooses the edit.
type BrokenOrder struct {
	Mechanism Mechanism
	Verdict   Verdict
	Graph     *Graph
	// App is the app that waits.
	App *App
	// Chain runs from what waits to what comes too late. TooLarge has one hop, with only a Waiter.
	Chain []Wait
	// Also holds the chains of the other objects that the same fault stops.
	Also [][]Wait
	// Misordered is the app whose steps are in the wrong order, with the node that it waits for and the one that it never reaches.
	Misordered              *App
	Waiting, AppliedTooLate *Node
	// Window is how long App keeps trying in a race. argo.Forever stands for no limit.
	Window time.Duration
	// Affects are the other apps that a cold boot leaves unfinished. Stalls are those of them that would be stuck
	// even on a cluster where their Applications exist.
	Affects, Stalls []*App
	Assumptions     []string
	// Tentative is set when the fault rests on something unproven, so that only evidence brings it up.
	Tentative bool
	// Outranked marks a tentative fault whose weaker form, under another premise, is the one that is reported.
	Outranked bool
}

// Last is the hop that comes too late.
func (f *BrokenOrder) Last() Wait { return f.Chain[len(f.Chain)-1] }

// ProviderApp is the app that comes too late, or nil.
func (f *BrokenOrder) ProviderApp() *App {
	if provider := f.Last().Provider; provider != nil {
		return provider.App
	}
	return nil
}

// Chains returns Chain and Also together.
func (f *BrokenOrder) Chains() [][]Wait { return append([][]Wait{f.Chain}, f.Also...) }

// IntentKind is a change that a patch may make.
type IntentKind string

// The intents.
const (
	SetWave      IntentKind = "wave"          // Object gets Wave
	SetHook      IntentKind = "hook"          // Object becomes a hook of Phase
	ObjectOption IntentKind = "object-option" // Object's sync-options gain Option
	AppOption    IntentKind = "app-option"    // App's syncOptions gain Option, in place of another spelling or value of it
	SetRetry     IntentKind = "retry"         // App gets Retry
	SetStage     IntentKind = "stage"         // App's label Label becomes Value
	AddStep      IntentKind = "step"          // App's set gains a step, at index Wave, that selects Label in Value
	AddNamespace IntentKind = "namespace"     // App gains a Namespace manifest named Value
	SetValue     IntentKind = "value"         // the chart that yields Object gets Setting, which removes Object
)

// Intent is one change to what is rendered, with no word on which file makes it.
type Intent struct {
	Kind  IntentKind
	World *World
	// App renders Object, or is itself what changes.
	App    *App
	Object *Object

	Wave    int
	Phase   argo.Phase
	Option  string
	Retry   argo.Retry
	Label   string
	Value   string
	Setting *ValueSetting
}
