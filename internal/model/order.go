package model

import (
	"slices"
	"time"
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
	// OnlyHooks: the provider's app has only hooks, so it reads Synced from the start and is never synced.
	OnlyHooks
)

// BrokenOrder is something that a sync applies, or waits for, before what it needs. The boot finds it, a rule words it
// as a Fault, and the planner chooses the cure.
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
	// Misordered is the app whose steps are in the wrong order. It may be a parent of App.
	Misordered *App
	// Waiting is the object that the sync waits for, and AppliedTooLate the one that the sync therefore never reaches.
	Waiting, AppliedTooLate *Node
	// Window is how long App keeps trying in a race. argo.Forever stands for no limit.
	Window time.Duration
	// Affects are the other apps that a cold boot leaves unfinished. Stalls are those of them that would be stuck
	// even on a cluster where their Applications exist.
	Affects, Stalls []*App
	Assumptions     []string
	// Tentative is set when the fault rests on something unproven, so that only evidence brings it up.
	Tentative bool
	// Outranked marks a tentative fault that is milder under other settings of Argo CD. The milder form is reported.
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

// AnyWait reports whether a hop of any chain passes a test.
func (f *BrokenOrder) AnyWait(test func(Wait) bool) bool {
	return slices.ContainsFunc(f.Chains(), func(chain []Wait) bool { return slices.ContainsFunc(chain, test) })
}

// Waiters lists the distinct objects at the start of the chains.
func (f *BrokenOrder) Waiters() []*Node {
	var nodes []*Node
	for _, chain := range f.Chains() {
		waiter := chain[0].Waiter
		if !slices.ContainsFunc(nodes, func(node *Node) bool { return node.Object == waiter.Object }) {
			nodes = append(nodes, waiter)
		}
	}
	return nodes
}
