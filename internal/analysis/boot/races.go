package boot

import (
	"fmt"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// raceFinder finds the needs that nothing orders. It withholds each provider, solves again, and sees whether the
// consumer is attempted all the same. It runs after blocks, when every blocking fault counts as cured.
type raceFinder struct {
	*play
	budget  time.Duration
	replays map[string]state
	faults  []*model.BrokenOrder
	byPair  map[[2]*model.App]*model.BrokenOrder
}

// maxReplayBytes bounds the replays that are kept for reuse.
const maxReplayBytes = 64 << 20

// maxCountedRetries keeps the sum of a hook's deadlines from overflowing.
const maxCountedRetries = 1000

func (p *play) races(budget time.Duration) []*model.BrokenOrder {
	r := &raceFinder{
		play: p, budget: budget,
		replays: map[string]state{}, byPair: map[[2]*model.App]*model.BrokenOrder{},
	}
	granted := map[*model.Need]bool{}
	for _, c := range p.clauses {
		if c.granted {
			granted[c.need] = true
		}
	}
	for _, app := range p.graph.World.Apps {
		if p.graph.HasOnlyHooks(app) {
			continue
		}
		need := p.graph.Project[app]
		if need != nil && len(need.Providers) > 0 && !granted[need] && !p.setWaitsFor(app, need) {
			r.raceForProject(app, need)
		}
		for _, node := range p.graph.Nodes[app] {
			for _, need := range node.Needs {
				if len(need.Providers) > 0 && !granted[need] {
					r.race(node, need)
				}
			}
		}
	}
	return r.faults
}

// setWaitsFor reports whether the ApplicationSet of an app has the same need, and so stands for the app in a race.
func (p *play) setWaitsFor(app *model.App, project *model.Need) bool {
	set := p.graph.Creator[app]
	isSame := func(need *model.Need) bool { return need.Target == project.Target }
	return app.Set != nil && set != nil && set.HealthChecked && slices.ContainsFunc(set.Needs, isSame)
}

// without replays the boot with a need unmet. An object that only has to exist is late along with its whole step.
func (r *raceFinder) without(need *model.Need) state {
	var withheld []fact
	for _, provider := range need.Providers {
		f := r.factThatMeets(provider)
		if !provider.Ready && !provider.Node.Implied {
			f = r.stepOf(provider.Node).reached
		}
		withheld = append(withheld, f)
	}
	key := fmt.Sprint(withheld)
	if r.replays[key] == nil {
		if len(r.replays)*len(r.owned) > maxReplayBytes {
			clear(r.replays)
		}
		r.replays[key] = r.solve(withheld...)
	}
	return r.replays[key]
}

func (p *play) stepOf(node *model.Node) step { return p.apps[node.App].steps[p.nodes[node].step] }

func (r *raceFinder) raceForProject(app *model.App, need *model.Need) {
	if holds := r.without(need); holds[r.apps[app].created] {
		// No operation starts, so no retry is spent.
		r.record(holds, newRace(app, argo.Forever, waitOn(nil, need)))
	}
}

func newRace(app *model.App, window time.Duration, chain ...model.Wait) *model.BrokenOrder {
	return &model.BrokenOrder{Mechanism: model.Race, App: app, Chain: chain, Window: window}
}

// waitOn pairs a need with one provider: the first of the node's own app, else the first of all.
func waitOn(node *model.Node, need *model.Need) model.Wait {
	provider := need.Providers[0].Node
	for _, candidate := range need.Providers {
		if node != nil && candidate.Node.App == node.App {
			provider = candidate.Node
			break
		}
	}
	return model.Wait{Waiter: node, Need: need, Provider: provider}
}

func (r *raceFinder) race(node *model.Node, need *model.Need) {
	wait, failsAt := waitOn(node, need), r.failsAt(node, need)
	provider := wait.Provider.App
	noStepSelectsProvider := r.usesRollingSync(provider.Set) && len(provider.Steps) == 0
	if noStepSelectsProvider && provider.Set == node.App.Set {
		return // the provider is never synced, which is a fault of its own
	}
	// Within one app, the order of kinds and the waits for health settle every need but one: a server that must be up
	// for an apply.
	applyNeedsServer := failsAt == model.AtApply && need.Providers[0].Ready
	orderedByOwnApp := provider == node.App && !applyNeedsServer
	if failsAt == model.Soft || orderedByOwnApp {
		return
	}
	holds := r.without(need)
	needIsInForce := need.Trigger == nil || holds[r.nodes[need.Trigger].exists]
	switch {
	case failsAt == model.AtValidation && holds[r.apps[node.App].eligible]:
		r.record(holds, newRace(node.App, r.windowAfter(0, node.App), wait))
	case failsAt == model.AtApply && holds[r.stepOf(node).reached] && needIsInForce:
		r.record(holds, r.failedApply(holds, wait))
	case failsAt == model.AtReadiness && holds[r.nodes[node].exists]:
		r.unready(holds, wait)
	}
}

// failedApply says what follows from an object that is refused. From Argo CD 3.4, the attempt first waits for
// the wave's hooks, or for all of the wave if there are several steps. It waits for ever if one of those needs the
// refused object and has no deadline.
func (r *raceFinder) failedApply(holds state, wait model.Wait) *model.BrokenOrder {
	node, app := wait.Waiter, wait.Waiter.App
	fault := newRace(app, r.windowAfter(0, app), wait)
	if wait.Provider.App == app && wait.Provider.Step.Compare(node.Step) > 0 {
		fault.Mechanism = model.LateStep
		fault.Window = 0
		fault.Misordered = app
		fault.Waiting = node
		fault.AppliedTooLate = wait.Provider
		return fault
	}
	if r.graph.World.Argo.Version.Before(3, 4) {
		return fault
	}
	waitsForAll := r.graph.HasSeveralSteps(app)
	for _, sibling := range r.stepOf(node).nodes {
		awaitedForEver := r.awaitsHealth(sibling) && !sibling.HasDeadline && holds[r.nodes[sibling].exists]
		if sibling == node || !awaitedForEver || (!waitsForAll && !sibling.Hook) {
			continue
		}
		if chain, ok := r.chainTo(holds, sibling, node, map[*model.Node]bool{}); ok {
			fault.Mechanism = model.Hang
			fault.Window = 0
			fault.Waiting = sibling
			fault.Chain = append(chain, wait)
			break
		}
	}
	return fault
}

// chainTo finds how one node waits for another of the same app: through unmet needs, or one that only target meets.
func (r *raceFinder) chainTo(holds state, from, target *model.Node, seen map[*model.Node]bool) ([]model.Wait, bool) {
	if from == target {
		return nil, true
	}
	seen[from] = true
	for _, c := range r.owned[r.nodes[from].ready] {
		met := holds.meets(c)
		hasOtherProvider := met && len(c.any) > 1
		if c.link != onNeed || hasOtherProvider {
			continue
		}
		for _, provider := range c.need.Providers {
			next := provider.Node
			inSameApp := next.App == from.App && !next.Implied
			leadsToTarget := !met || next == target
			if !inSameApp || !leadsToTarget || seen[next] {
				continue
			}
			if rest, ok := r.chainTo(holds, next, target, seen); ok {
				return append([]model.Wait{{Waiter: from, Need: c.need, Provider: next}}, rest...), true
			}
		}
	}
	return nil, false
}

// unready says what follows from an object that exists and can't turn healthy. It records a fault for each object that
// the stuck step waits for on that account.
func (r *raceFinder) unready(holds state, wait model.Wait) {
	app := wait.Waiter.App
	steps := r.apps[app].steps
	at := slices.IndexFunc(steps, func(s step) bool { return !holds[s.passed] })
	if at < 0 {
		return
	}
	for _, awaited := range steps[at].nodes {
		facts := r.nodes[awaited]
		keepsStepWaiting := r.awaitsHealth(awaited) && holds[facts.exists] && !holds[facts.ready]
		if !keepsStepWaiting {
			continue
		}
		chain, ok := r.chainTo(holds, awaited, wait.Waiter, map[*model.Node]bool{})
		if !ok {
			continue
		}
		fault := newRace(app, argo.Forever, append(chain, wait)...)
		fault.Waiting = awaited
		degrades := awaited.HasDeadline && !r.lacksController(holds, awaited)
		switch {
		case !degrades, r.retrySkips(awaited):
		case awaited.Hook: // made anew for each attempt, so each gets the whole deadline
			attempts := max(min(r.retryOf(app).Limit, maxCountedRetries), 0) + 1
			fault.Window = r.windowAfter(awaited.Deadline*time.Duration(attempts), app)
		case awaited.IsJob():
			fault.Mechanism = model.FailedJob
			fault.Window = awaited.Deadline
		case r.graph.SyncWaitsFor(awaited):
			fault.Window = r.windowAfter(awaited.Deadline, app)
		}
		if degrades && !awaited.Hook && !r.healthIsIgnored(awaited) {
			r.degradeParent(holds, *fault)
		}
		r.record(holds, fault)
	}
}

// lacksController reports whether a node's controller is still absent, so that nothing marks the node Degraded.
func (r *raceFinder) lacksController(holds state, node *model.Node) bool {
	return slices.ContainsFunc(r.owned[r.nodes[node].ready], func(c *clause) bool {
		return c.link == onNeed && c.need.Kind == model.NeedController && !holds.meets(c)
	})
}

// awaitsChild reports whether a node is an Application whose health its parent waits for.
func (r *raceFinder) awaitsChild(creator *model.Node) bool {
	return creator != nil && creator.Child != nil && r.awaitsHealth(creator)
}

// degradeParent records that a Degraded child spends the retries of a parent that waits for it.
func (r *raceFinder) degradeParent(holds state, fault model.BrokenOrder) {
	creator := r.graph.Creator[fault.App]
	if !r.awaitsChild(creator) || !r.graph.World.Argo.AppHealthCheck.FailsOnDegraded {
		return
	}
	parent := creator.App
	if !r.graph.SyncWaitsFor(creator) || r.retriesSkipSynced(parent) {
		return
	}
	fault.App = parent
	fault.Mechanism = model.Race
	fault.Window = r.windowAfter(fault.Waiting.Deadline, parent)
	if fault.Window < r.budget {
		r.record(holds, &fault)
	}
}

// record gives a race its verdict. It keeps one fault for each consumer and provider, with the worst chain first.
func (r *raceFinder) record(holds state, fault *model.BrokenOrder) {
	provider, enough := fault.ProviderApp(), r.budget
	if provider == fault.App || r.followsAtOnce(fault) || r.hasHeadStart(fault) {
		enough = min(enough, argo.DefaultRetry().Window()) // the provider is applied already, or is about to be
	}
	fault.Graph = r.graph
	fault.Verdict = model.Heals
	if fault.Window < enough {
		fault.Verdict = model.Latches
		fault.Affects, fault.Stalls = r.heldUp(holds, fault.App)
	}
	// Whoever syncs an app by hand also picks the moment.
	fault.Tentative = !fault.App.Automated && !r.usesRollingSync(fault.App.Set)

	pair := [2]*model.App{fault.App, provider}
	known := r.byPair[pair]
	switch {
	case known == nil:
		r.byPair[pair] = fault
		r.faults = append(r.faults, fault)
	case isWorse(fault, known):
		fault.Also = known.Chains()
		*known = *fault
	default:
		known.Also = append(known.Also, fault.Chain)
	}
}

// followsAtOnce reports whether the app's own parent applies the provider with nothing to wait for in between.
func (r *raceFinder) followsAtOnce(fault *model.BrokenOrder) bool {
	creator, last := r.graph.Creator[fault.App], fault.Last()
	if creator == nil || creator.App != last.Provider.App || last.Need.Providers[0].Ready {
		return false
	}
	return !slices.ContainsFunc(r.graph.Nodes[creator.App], func(node *model.Node) bool {
		return r.awaitsHealth(node) && node.Step.Compare(creator.Step) >= 0 && node.Step.Compare(last.Provider.Step) < 0
	})
}

// hasHeadStart reports whether the provider's app is created a wave before the consumer, by the same parent, and has
// nothing to wait for before it applies the provider. That takes seconds.
func (r *raceFinder) hasHeadStart(fault *model.BrokenOrder) bool {
	last := fault.Last()
	provider := last.Provider.App
	own, theirs := r.graph.Branches(fault.App, provider)
	isCreatedFirst := theirs != nil && theirs.Child == provider && theirs.Step.Compare(own.Step) < 0
	if !isCreatedFirst || !provider.Automated || provider.Rendered != model.Full || last.Need.Providers[0].Ready {
		return false
	}
	if need := r.graph.Project[provider]; need != nil && len(need.Providers) > 0 {
		return false
	}
	waitsForOtherApp := func(need *model.Need) bool {
		return slices.ContainsFunc(need.Providers, func(p model.Provider) bool { return p.Node.App != provider })
	}
	return !slices.ContainsFunc(r.graph.Nodes[provider], func(node *model.Node) bool {
		return node.Hook || node.RunsPods() || node.IsJob() || slices.ContainsFunc(node.Needs, waitsForOtherApp)
	})
}

// isWorse compares two faults by severity, and then by which gives up first.
func isWorse(a, b *model.BrokenOrder) bool {
	if severity(a) != severity(b) {
		return severity(a) > severity(b)
	}
	return a.Window < b.Window
}

// severity puts first the faults that no retry cures.
func severity(fault *model.BrokenOrder) int {
	if fault.Verdict == model.Latches && fault.Mechanism != model.Race {
		return model.Blocks.Strength()
	}
	return fault.Verdict.Strength()
}

// heldUp lists the parents that wait for an app, and the children that it has yet to create.
func (r *raceFinder) heldUp(holds state, app *model.App) (affects, stalls []*model.App) {
	creator := r.graph.Creator[app]
	for r.awaitsChild(creator) && !holds[r.nodes[creator].ready] {
		stalls = append(stalls, creator.App)
		creator = r.graph.Creator[creator.App]
	}
	affects = slices.Clone(stalls)
	for _, node := range r.graph.Nodes[app] {
		if node.Child != nil && !holds[r.nodes[node].exists] {
			affects = append(affects, node.Child)
		}
	}
	return affects, stalls
}
