package boot

import (
	"fmt"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// racer finds the needs that nothing orders: it withholds each provider, replays, and sees whether the consumer is
// attempted all the same. It runs after blocks, on a network in which every cause is granted.
type racer struct {
	*play
	budget  time.Duration
	replays map[string]state
	faults  []*model.BrokenOrder
	byPair  map[[2]*model.App]*model.BrokenOrder
}

// maxReplayBytes bounds the replays that are kept for reuse.
const maxReplayBytes = 64 << 20

func (p *play) races(budget time.Duration) []*model.BrokenOrder {
	r := &racer{play: p, budget: budget, replays: map[string]state{}, byPair: map[[2]*model.App]*model.BrokenOrder{}}
	granted := map[*model.Need]bool{}
	for _, c := range p.clauses {
		if c.granted {
			granted[c.need] = true
		}
	}
	for _, app := range p.graph.World.Apps {
		if need := p.graph.Project[app]; need != nil && len(need.Providers) > 0 && !granted[need] {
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

// without replays the boot with a need unmet. An object that only has to exist is late along with its whole step.
func (r *racer) without(need *model.Need) state {
	var withheld []fact
	for _, provider := range need.Providers {
		f := r.meeting(provider)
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

func (r *racer) raceForProject(app *model.App, need *model.Need) {
	if holds := r.without(need); holds[r.apps[app].created] {
		// No operation starts, so no retry is spent.
		r.record(holds, &model.BrokenOrder{App: app, Chain: []model.Wait{waitOn(nil, need)}, Mechanism: model.Race, Window: argo.Forever})
	}
}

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

func (r *racer) race(node *model.Node, need *model.Need) {
	wait, failsAt := waitOn(node, need), r.failsAt(node, need)
	own := wait.Provider.App == node.App
	if r.rolls(wait.Provider.App.Set) && len(wait.Provider.App.Steps) == 0 && wait.Provider.App.Set == node.App.Set {
		return // the provider is never synced, which is a fault of its own
	}
	// Within one app, the order of kinds and the health gates see to all but a server that must be up for an apply.
	if failsAt == model.Soft || own && (failsAt != model.AtApply || !need.Providers[0].Ready) {
		return
	}
	holds := r.without(need)
	switch {
	case failsAt == model.AtValidation && holds[r.apps[node.App].eligible]:
		r.record(holds, &model.BrokenOrder{App: node.App, Chain: []model.Wait{wait}, Mechanism: model.Race, Window: r.windowAfter(0, node.App)})
	case failsAt == model.AtApply && holds[r.stepOf(node).reached] && (need.Trigger == nil || holds[r.nodes[need.Trigger].exists]):
		r.record(holds, r.failedApply(holds, wait))
	case failsAt == model.AtReadiness && holds[r.nodes[node].exists]:
		r.unready(holds, wait)
	}
}

// failedApply says what follows from an object that is refused. From Argo CD 3.4, an attempt with several steps
// first waits for the rest of the wave, for ever if one of those needs the refused object and has no deadline.
func (r *racer) failedApply(holds state, wait model.Wait) *model.BrokenOrder {
	node, app := wait.Waiter, wait.Waiter.App
	fault := &model.BrokenOrder{App: app, Chain: []model.Wait{wait}, Mechanism: model.Race, Window: r.windowAfter(0, app)}
	if wait.Provider.App == app && wait.Provider.Step.Compare(node.Step) > 0 {
		fault.Mechanism, fault.Window = model.LateStep, 0
		fault.Misordered, fault.Waiting, fault.AppliedTooLate = app, node, wait.Provider
		return fault
	}
	if len(r.apps[app].steps) == 1 || r.graph.World.Argo.Version.Before(3, 4) {
		return fault
	}
	for _, sibling := range r.stepOf(node).nodes {
		if sibling == node || !r.holds(sibling) || sibling.HasDeadline || !holds[r.nodes[sibling].exists] {
			continue
		}
		if chain, ok := r.chainTo(holds, sibling, node, map[*model.Node]bool{}); ok {
			fault.Mechanism, fault.Window, fault.Waiting = model.Hang, 0, sibling
			fault.Chain = append(chain, wait)
			break
		}
	}
	return fault
}

// chainTo follows the needs of one app that only target can meet.
func (r *racer) chainTo(holds state, from, target *model.Node, seen map[*model.Node]bool) ([]model.Wait, bool) {
	if from == target {
		return nil, true
	}
	seen[from] = true
	for _, c := range r.owned[r.nodes[from].ready] {
		if c.link != onNeed || holds.meets(c) && len(c.any) > 1 {
			continue
		}
		for _, provider := range c.need.Providers {
			next := provider.Node
			if next.App != from.App || next.Implied || seen[next] || holds.meets(c) && next != target {
				continue
			}
			if rest, ok := r.chainTo(holds, next, target, seen); ok {
				return append([]model.Wait{{Waiter: from, Need: c.need, Provider: next}}, rest...), true
			}
		}
	}
	return nil, false
}

// unready says what follows from an object that exists and can't turn healthy, for each holder that waits with it.
func (r *racer) unready(holds state, wait model.Wait) {
	app := wait.Waiter.App
	steps := r.apps[app].steps
	at := slices.IndexFunc(steps, func(s step) bool { return !holds[s.passed] })
	if at < 0 {
		return
	}
	for _, holder := range steps[at].nodes {
		if facts := r.nodes[holder]; !r.holds(holder) || !holds[facts.exists] || holds[facts.ready] {
			continue
		}
		chain, ok := r.chainTo(holds, holder, wait.Waiter, map[*model.Node]bool{})
		if !ok {
			continue
		}
		fault := &model.BrokenOrder{App: app, Chain: append(chain, wait), Waiting: holder, Mechanism: model.Race, Window: argo.Forever}
		degrades := holder.HasDeadline && !r.lacksController(holds, holder)
		switch {
		case !degrades:
		case holder.Hook: // made anew for each attempt, so each gets the whole deadline
			fault.Window = r.windowAfter(holder.Deadline*time.Duration(max(min(r.retryOf(app).Limit, 1000), 0)+1), app)
		case holder.IsJob():
			fault.Mechanism, fault.Window = model.FailedJob, holder.Deadline
		case at < len(steps)-1: // the last wave isn't awaited
			fault.Window = r.windowAfter(holder.Deadline, app)
		}
		if degrades && !holder.Hook {
			r.degradeParent(holds, *fault)
		}
		r.record(holds, fault)
	}
}

// lacksController reports whether nobody is there to call a node Degraded.
func (r *racer) lacksController(holds state, node *model.Node) bool {
	return slices.ContainsFunc(r.owned[r.nodes[node].ready], func(c *clause) bool {
		return c.link == onNeed && c.need.Kind == model.NeedController && !holds.meets(c)
	})
}

// degradeParent records that a Degraded child spends the retries of a parent that waits for it.
func (r *racer) degradeParent(holds state, fault model.BrokenOrder) {
	creator := r.graph.Creator[fault.App]
	if creator == nil || creator.Child == nil || !r.holds(creator) || !r.graph.World.Argo.AppHealthCheck.FailsOnDegraded {
		return
	}
	parent := creator.App
	if r.nodes[creator].step == len(r.apps[parent].steps)-1 {
		return
	}
	fault.App, fault.Mechanism, fault.Window = parent, model.Race, r.windowAfter(fault.Waiting.Deadline, parent)
	if fault.Window < r.budget {
		r.record(holds, &fault)
	}
}

// record keeps one fault for each consumer and provider: the one that gives up first.
func (r *racer) record(holds state, fault *model.BrokenOrder) {
	provider, enough := fault.ProviderApp(), r.budget
	if provider == fault.App || r.followsAtOnce(fault) {
		enough = min(enough, argo.DefaultRetry().Window()) // the same attempt has applied the provider already
	}
	fault.Graph, fault.Verdict = r.graph, model.Heals
	if fault.Window < enough {
		fault.Verdict = model.Latches
		fault.Affects, fault.Stalls = r.heldUp(holds, fault.App)
	}
	// Whoever syncs an app by hand also picks the moment.
	fault.Tentative = !fault.App.Automated && !r.rolls(fault.App.Set)

	pair := [2]*model.App{fault.App, provider}
	known := r.byPair[pair]
	switch {
	case known == nil:
		r.byPair[pair], r.faults = fault, append(r.faults, fault)
	case severity(fault) > severity(known) || severity(fault) == severity(known) && fault.Window < known.Window:
		fault.Also = known.Chains()
		*known = *fault
	default:
		known.Also = append(known.Also, fault.Chain)
	}
}

// followsAtOnce reports whether the app's own parent applies the provider with nothing to wait for in between.
func (r *racer) followsAtOnce(fault *model.BrokenOrder) bool {
	creator, last := r.graph.Creator[fault.App], fault.Last()
	if creator == nil || creator.App != last.Provider.App || last.Need.Providers[0].Ready {
		return false
	}
	return !slices.ContainsFunc(r.graph.Nodes[creator.App], func(node *model.Node) bool {
		return r.holds(node) && node.Step.Compare(creator.Step) >= 0 && node.Step.Compare(last.Provider.Step) < 0
	})
}

// severity puts first the faults that no retry cures.
func severity(fault *model.BrokenOrder) int {
	if fault.Verdict == model.Latches && fault.Mechanism != model.Race {
		return model.Blocks.Strength()
	}
	return fault.Verdict.Strength()
}

// heldUp lists the parents that wait for an app, and the children that it has yet to create.
func (r *racer) heldUp(holds state, app *model.App) (affects, stalls []*model.App) {
	for creator := r.graph.Creator[app]; creator != nil && creator.Child != nil && !holds[r.nodes[creator].ready] && r.holds(creator); {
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
