package boot

import (
	"maps"
	"slices"

	"github.com/syncmend/syncmend/internal/model"
)

// hop is one edge of a cycle: a clause, and which of its facts the cycle goes on through.
type hop struct {
	*clause
	to fact
}

// cause is a fault and the clause that, once granted, lets the boot past it.
type cause struct {
	fault *model.BrokenOrder
	grant *clause
}

// blocks finds the faults that stop a boot whatever the timing. It then counts each as cured and solves again,
// so that the faults behind it are listed too.
func (p *play) blocks() []*model.BrokenOrder {
	var goals []fact
	for _, app := range p.graph.World.Apps {
		goals = append(goals, p.apps[app].done)
	}
	var faults []*model.BrokenOrder
	for {
		holds := p.solve()
		var causes []cause
		for _, members := range p.deadlocks(holds, goals) {
			causes = append(causes, p.causesIn(holds, members)...)
		}
		if len(causes) == 0 {
			return faults
		}
		for _, c := range causes {
			c.fault.Verdict = model.Blocks
			c.fault.Graph = p.graph
			c.fault.Affects = p.appsWaitingFor(holds, c, func(*clause) bool { return true })
			c.fault.Stalls = p.appsWaitingFor(holds, c, func(via *clause) bool { return via.link != onCreation })
			faults = addBlock(faults, c.fault)
		}
		for _, c := range causes {
			c.grant.granted = true
		}
	}
}

// appsWaitingFor lists the other apps that a cause keeps from finishing.
func (p *play) appsWaitingFor(holds state, c cause, follow func(*clause) bool) []*model.App {
	var apps []*model.App
	for _, f := range slices.Sorted(maps.Keys(p.waitingFor(holds, c.grant.owner, follow))) {
		if app := p.finishing[f]; app != nil && app != c.fault.App {
			apps = append(apps, app)
		}
	}
	return apps
}

// causesIn explains one deadlock. It blames the cycles with the fewest needs in them, because a longer one also passes
// through needs that are in good order.
func (p *play) causesIn(holds state, members map[fact]bool) []cause {
	var causes []cause
	fewest := len(p.clauses)
	for _, f := range slices.Sorted(maps.Keys(members)) {
		for _, c := range p.owned[f] {
			switch {
			case holds.meets(c):
			case c.link == refused:
				fault := &model.BrokenOrder{Mechanism: model.TooLarge, App: c.app, Chain: []model.Wait{{Waiter: c.node}}}
				return []cause{{fault, c}}
			case c.link == unselected:
				return []cause{{&model.BrokenOrder{Mechanism: model.NoStage, App: c.app, Chain: []model.Wait{{}}}, c}}
			case c.link == neverSynced:
				chain := []model.Wait{waitOn(c.node, c.need)}
				return []cause{{&model.BrokenOrder{Mechanism: model.OnlyHooks, App: c.app, Chain: chain}, c}}
			case c.link == onNeed && !isInGoodOrder(c):
				cycle, count := p.unavoidableCycle(holds, c, fewest)
				if cycle != nil && count < fewest {
					causes, fewest = nil, count
				}
				// Cycles with several needs overlap, so only one of them is taken in each round.
				mayOverlap := count != 1 && len(causes) > 0
				if cycle != nil && !mayOverlap {
					causes = append(causes, p.explain(cycle))
				}
			}
		}
	}
	return causes
}

// isInGoodOrder reports whether the waiter's own app applies a provider in time. Such a need can lie on a cycle, as
// when its hook runs again in a later phase, but it is never the one at fault.
func isInGoodOrder(need *clause) bool {
	waiter := need.node
	if waiter == nil || need.need.WouldFailAt() == model.AtValidation {
		return false
	}
	return slices.ContainsFunc(need.need.Providers, func(provider model.Provider) bool {
		node := provider.Node
		return node.App == waiter.App && !provider.Ready && !node.Implied && node.Step.Compare(waiter.Step) <= 0
	})
}

// isLaterRun reports whether a provider comes after a waiter whose own app also applies one in time. The waiter doesn't
// wait for that one, even while another fault holds both back.
func isLaterRun(need *clause, provider fact) bool {
	if !isInGoodOrder(need) {
		return false
	}
	node := need.need.Providers[slices.Index(need.any, provider)].Node
	return node.App == need.node.App && node.Step.Compare(need.node.Step) > 0
}

// unavoidableCycle returns a cycle only if every provider of a need leads back to that need. A provider that is merely
// stuck behind another fault would meet the need once that fault is cured.
func (p *play) unavoidableCycle(holds state, need *clause, limit int) (longest []hop, most int) {
	for _, provider := range need.any {
		cycle, count := p.cycleThrough(holds, hop{need, provider}, limit)
		if cycle == nil {
			return nil, 0
		}
		if count > most {
			longest, most = cycle, count
		}
	}
	return longest, most
}

// cycleThrough finds the cycle that starts with a need and has the fewest other needs, at most limit in all.
func (p *play) cycleThrough(holds state, start hop, limit int) ([]hop, int) {
	cameBy := map[fact]hop{}
	level := []hop{start}
	for count := 1; count <= limit && len(level) > 0; count++ {
		var next []hop
		for ; len(level) > 0; level = level[1:] {
			h := level[0]
			if _, seen := cameBy[h.to]; seen {
				continue
			}
			cameBy[h.to] = h
			if h.to == start.owner {
				return backtrack(cameBy, start.clause), count
			}
			p.eachAwaited(holds, h.to, func(c *clause, to fact) {
				switch {
				case c.link != onNeed:
					level = append(level, hop{c, to})
				case !isLaterRun(c, to):
					next = append(next, hop{c, to})
				}
			})
		}
		level = next
	}
	return nil, 0
}

func backtrack(cameBy map[fact]hop, start *clause) []hop {
	cycle := []hop{cameBy[start.owner]}
	for cycle[len(cycle)-1].clause != start {
		cycle = append(cycle, cameBy[cycle[len(cycle)-1].owner])
	}
	slices.Reverse(cycle)
	return cycle
}

// explain finds the wait of Argo CD's that closes a cycle: for a RollingSync step, for a wave, or for validation.
// The fault's chain starts there. With no such wait, the needs themselves are circular.
func (p *play) explain(cycle []hop) cause {
	fault := &model.BrokenOrder{Mechanism: model.Circular}
	begin := 0
	if at := slices.IndexFunc(cycle, func(h hop) bool { return h.link == onStage }); at >= 0 {
		fault.Mechanism = model.LateStage
		begin = at
	} else if tooLate, waiting := lateStep(cycle); waiting >= 0 {
		fault.Mechanism = model.LateStep
		fault.Misordered = cycle[waiting].app
		fault.Waiting = cycle[waiting].node
		fault.AppliedTooLate = cycle[tooLate].node
		begin = waiting
	} else if at := slices.IndexFunc(cycle, p.failsValidation); at >= 0 {
		fault.Mechanism = model.Validation
		begin = at
	}
	var first, last *clause
	for _, h := range slices.Concat(cycle[begin:], cycle[:begin]) {
		if h.link != onNeed {
			continue
		}
		if first == nil {
			first = h.clause
		}
		last = h.clause
		provider := h.need.Providers[slices.Index(h.any, h.to)]
		fault.Chain = append(fault.Chain, model.Wait{Waiter: h.node, Need: h.need, Provider: provider.Node})
	}
	fault.App = first.app
	// Many apps set CreateNamespace though something else makes the namespace, so a long cycle through it proves little.
	hasImpliedProvider := slices.ContainsFunc(fault.Chain, func(w model.Wait) bool { return w.Provider.Implied })
	fault.Tentative = len(fault.Chain) > 1 && hasImpliedProvider
	if fault.Mechanism == model.Validation {
		return cause{fault, first}
	}
	return cause{fault, last}
}

func (p *play) failsValidation(h hop) bool {
	return h.link == onNeed && h.node != nil && p.failsAt(h.node, h.need) == model.AtValidation
}

// lateStep finds, in a cycle, an object that isn't applied because an earlier step of its app waits for the health of
// another. It returns the places of both, or -1.
func lateStep(cycle []hop) (tooLate, waiting int) {
	for i, h := range cycle {
		if h.link != onStep {
			continue
		}
		j := i + 1
		for j < len(cycle) && cycle[j].link == follows {
			j++
		}
		if j < len(cycle) && cycle[j].link == onHealth && cycle[j].app == h.app {
			return i, j
		}
	}
	return -1, -1
}

// addBlock merges a fault into an earlier one with the same root cause, or appends it.
func addBlock(faults []*model.BrokenOrder, fault *model.BrokenOrder) []*model.BrokenOrder {
	for _, known := range faults {
		if sameCause(known, fault) {
			known.Also = append(known.Also, fault.Chain)
			known.Affects = union(known.App, known.Affects, fault.Affects)
			known.Stalls = union(known.App, known.Stalls, fault.Stalls)
			return faults
		}
	}
	return append(faults, fault)
}

func sameCause(known, fault *model.BrokenOrder) bool {
	switch {
	case known.Mechanism != fault.Mechanism || known.Misordered != fault.Misordered || known.App != fault.App:
		return false
	case fault.Mechanism == model.LateStage:
		return known.ProviderApp() == fault.ProviderApp()
	case fault.Mechanism != model.LateStep || known.AppliedTooLate == fault.AppliedTooLate:
		return true
	}
	return slices.ContainsFunc(known.Chains(), func(chain []model.Wait) bool {
		sameWaiter := chain[0].Waiter == fault.Chain[0].Waiter && fault.Misordered == fault.App
		return sameWaiter || chain[len(chain)-1].Provider == fault.Last().Provider
	})
}

// union joins lists of apps, without repeats and without except.
func union(except *model.App, lists ...[]*model.App) []*model.App {
	seen := map[*model.App]bool{except: true}
	return slices.DeleteFunc(slices.Concat(lists...), func(app *model.App) bool {
		repeated := seen[app]
		seen[app] = true
		return repeated
	})
}
