package boot

import (
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/model"
)

// premise is one way of settling what isn't known.
type premise struct {
	gate        bool // a parent's wave waits for its child Applications
	wholeChild  bool // ... until they are Synced and Healthy
	progressive bool
	// raise picks the soft needs that count, and suspect the apps whose doubtful health checks do.
	raise   func(*model.Node, *model.Need) bool
	suspect func(*model.App) bool
}

type nodeFacts struct {
	exists, ready fact
	step          int
}

type step struct {
	nodes           []*model.Node
	reached, passed fact
}

type appFacts struct {
	created fact
	// eligible: Argo CD starts an operation. started: the operation passes validation.
	eligible, started fact
	// done: Synced and Healthy.
	done fact
	// looksDone is what Argo CD shows: a child that is Missing doesn't count against its parent's health.
	looksDone fact
	steps     []step
}

// play is one world under one premise, as a network of facts.
type play struct {
	network
	premise
	graph *model.Graph
	apps  map[*model.App]*appFacts
	nodes map[*model.Node]nodeFacts
	// finishing maps each done fact back to its app.
	finishing map[fact]*model.App
}

func newPlay(graph *model.Graph, assumed premise) *play {
	p := &play{
		premise: assumed, graph: graph,
		apps: map[*model.App]*appFacts{}, nodes: map[*model.Node]nodeFacts{}, finishing: map[fact]*model.App{},
	}
	for _, app := range graph.World.Apps {
		p.declare(app)
	}
	for _, app := range graph.World.Apps {
		p.wireApp(app)
	}
	for _, set := range graph.World.Sets {
		p.wireStages(set)
	}
	return p
}

func (p *play) declare(app *model.App) {
	facts := &appFacts{created: p.newFact(), eligible: p.newFact(), started: p.newFact(), done: p.newFact(), looksDone: p.newFact()}
	nodes := p.graph.Nodes[app]
	for i, node := range nodes {
		if i == 0 || nodes[i-1].Step != node.Step {
			facts.steps = append(facts.steps, step{reached: p.newFact(), passed: p.newFact()})
		}
		last := len(facts.steps) - 1
		facts.steps[last].nodes = append(facts.steps[last].nodes, node)
		p.nodes[node] = nodeFacts{exists: p.newFact(), ready: p.newFact(), step: last}
	}
	p.apps[app], p.finishing[facts.done] = facts, app
}

func (p *play) wireApp(app *model.App) {
	facts := p.apps[app]
	if creator := p.graph.Creator[app]; creator != nil {
		p.add(clause{owner: facts.created, any: []fact{p.nodes[creator].exists}, link: onCreation, app: app, node: creator})
	}
	p.after(facts.eligible, facts.created)
	if need := p.graph.Project[app]; need != nil {
		p.wireNeed(facts.eligible, app, nil, need)
	}
	p.after(facts.started, facts.eligible)
	previous := facts.started
	for _, step := range facts.steps {
		p.after(step.reached, previous)
		p.after(step.passed, step.reached)
		for _, node := range step.nodes {
			p.wireNode(node, step)
		}
		previous = step.passed
	}
	p.after(facts.done, previous)
	p.wireLooksDone(facts)
}

// wireLooksDone leaves out the child apps of the last step, which no wave awaits (controller/health.go in Argo CD 3.5.1).
func (p *play) wireLooksDone(facts *appFacts) {
	isChild := func(node *model.Node) bool { return node.Child != nil }
	if len(facts.steps) == 0 || !slices.ContainsFunc(facts.steps[len(facts.steps)-1].nodes, isChild) {
		p.after(facts.looksDone, facts.done)
		return
	}
	for _, node := range facts.steps[len(facts.steps)-1].nodes {
		if p.holds(node) && !isChild(node) {
			p.after(facts.looksDone, p.nodes[node].ready)
		} else {
			p.after(facts.looksDone, p.nodes[node].exists)
		}
	}
}

func (p *play) wireNode(node *model.Node, in step) {
	facts, app := p.nodes[node], node.App
	p.add(clause{owner: facts.exists, any: []fact{in.reached}, link: onStep, app: app, node: node})
	p.after(facts.ready, facts.exists)
	awaited := facts.exists
	if p.holds(node) {
		awaited = facts.ready
	}
	p.add(clause{owner: in.passed, any: []fact{awaited}, link: onHealth, app: app, node: node})
	if node.OversizedAnnotations > 0 && (node.Object.StandIn == nil || node.Object.StandIn.Exact || p.suspects(app)) {
		p.add(clause{owner: facts.exists, link: refused, app: app, node: node})
	}
	if node.Child != nil && p.holds(node) {
		p.wireChildHealth(facts.ready, node.Child)
	}
	for _, need := range node.Needs {
		if need.Trigger != nil && (need.Trigger.App != app || need.Trigger.Step == node.Step) {
			continue // the node may get in before the webhook exists, so this is a race at worst
		}
		switch p.failsAt(node, need) {
		case model.AtValidation:
			p.wireNeed(p.apps[app].started, app, node, need)
		case model.AtApply:
			p.wireNeed(facts.exists, app, node, need)
		case model.AtReadiness:
			p.wireNeed(facts.ready, app, node, need)
		case model.Soft:
		}
	}
}

// wireNeed leaves out a need with no visible provider: unseen is not absent.
func (p *play) wireNeed(owner fact, app *model.App, node *model.Node, need *model.Need) {
	if len(need.Providers) == 0 {
		return
	}
	c := clause{owner: owner, link: onNeed, app: app, node: node, need: need}
	for _, provider := range need.Providers {
		c.any = append(c.any, p.meeting(provider))
	}
	p.add(c)
}

// meeting is the fact by which a provider meets a need.
func (p *play) meeting(provider model.Provider) fact {
	switch {
	case provider.Node.Implied:
		return p.apps[provider.Node.App].started
	case provider.Ready:
		return p.nodes[provider.Node].ready
	}
	return p.nodes[provider.Node].exists
}

// wireChildHealth says when a child can first read Healthy. The usual check counts only live resources that aren't
// hooks (controller/health.go in Argo CD 3.5.1), so the child's first such step is enough.
func (p *play) wireChildHealth(healthy fact, child *model.App) {
	facts := p.apps[child]
	first := slices.IndexFunc(facts.steps, func(s step) bool {
		return slices.ContainsFunc(s.nodes, func(n *model.Node) bool { return !n.Hook })
	})
	if p.wholeChild || first < 0 {
		p.after(healthy, facts.looksDone)
		return
	}
	anyLive := clause{owner: healthy}
	for _, node := range p.graph.Nodes[child] {
		if node.Hook {
			continue
		}
		inFirst := p.nodes[node].step == first
		if inFirst {
			anyLive.any = append(anyLive.any, p.nodes[node].exists)
		}
		// Before 3.4, an absent resource with a health check in Go made the whole app Missing.
		missed := p.graph.World.Argo.Version.Before(3, 4) && needs.HasBuiltInHealth(node.Ref.GroupKind())
		if missed || inFirst && node.Child == nil && p.holds(node) && !p.mayBeRefused(node) {
			p.after(healthy, p.nodes[node].ready)
		}
	}
	p.add(anyLive)
}

func (p *play) mayBeRefused(node *model.Node) bool {
	return node.OversizedAnnotations > 0 || slices.ContainsFunc(node.Needs, func(need *model.Need) bool {
		return p.failsAt(node, need) == model.AtApply && len(need.Providers) > 0 &&
			!slices.ContainsFunc(need.Providers, func(by model.Provider) bool { return by.Node.App == node.App && !by.Ready })
	})
}

func (p *play) wireStages(set *model.AppSet) {
	if !p.rolls(set) {
		for _, app := range set.Apps {
			// The author left the syncs to a strategy that is ignored.
			if facts := p.apps[app]; facts != nil && set.Steps > 0 && !app.Automated && p.graph.World.Argo.ProgressiveSyncs == model.Off {
				p.add(clause{owner: facts.eligible, link: unselected, app: app})
			}
		}
		return
	}
	finished := make([]fact, set.Steps)
	for i := range finished {
		if finished[i] = p.newFact(); i > 0 {
			p.after(finished[i], finished[i-1])
		}
	}
	for _, app := range set.Apps {
		facts := p.apps[app]
		if facts == nil {
			continue
		}
		if len(app.Steps) == 0 {
			p.add(clause{owner: facts.eligible, link: unselected, app: app})
			continue
		}
		stage := app.Steps[0]
		p.after(finished[stage], facts.looksDone)
		if stage > 0 {
			p.add(clause{owner: facts.eligible, any: []fact{finished[stage-1]}, link: onStage, app: app})
		}
	}
}

func (p *play) rolls(set *model.AppSet) bool { return p.progressive && set != nil && set.Steps > 0 }

func (p *play) suspects(app *model.App) bool { return p.suspect != nil && p.suspect(app) }

func (p *play) holds(node *model.Node) bool {
	if node.Child != nil {
		return p.gate && !p.graph.World.Argo.AppHealthCheck.Exempt[node.Child.Name]
	}
	return node.HealthChecked || node.MayBeHealthChecked && p.suspects(node.App)
}

func (p *play) failsAt(node *model.Node, need *model.Need) model.FailurePoint {
	if need.FailsAt == model.Soft && p.raise != nil && p.raise(node, need) {
		return need.FailsAtIfConfirmed
	}
	return need.FailsAt
}
