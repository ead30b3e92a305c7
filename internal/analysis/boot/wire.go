package boot

import (
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/model"
)

type nodeFacts struct {
	exists, ready fact
	step          int // index into the app's steps
}

type step struct {
	nodes           []*model.Node
	reached, passed fact
}

type appFacts struct {
	// created: the Application exists.
	created fact
	// eligible: Argo CD starts an operation.
	eligible fact
	// started: the operation passes validation.
	started fact
	// done: Synced and Healthy.
	done fact
	// looksDone: Argo CD shows it so. That can be sooner, as a Missing child doesn't count against its parent's health.
	looksDone fact
	// readsSynced: it is Synced and Healthy, though hooks that follow all its other objects may still run.
	readsSynced fact
	steps       []step
}

// play is one world under one set of assumptions, as a network of facts.
type play struct {
	network
	assumptions
	graph *model.Graph
	apps  map[*model.App]*appFacts
	nodes map[*model.Node]nodeFacts
	// finishing maps each done fact back to its app.
	finishing map[fact]*model.App
}

func newPlay(graph *model.Graph, assumed assumptions) *play {
	p := &play{
		assumptions: assumed, graph: graph,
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

// declare makes the facts of an app, its steps and its objects.
func (p *play) declare(app *model.App) {
	facts := &appFacts{
		created: p.newFact(), eligible: p.newFact(), started: p.newFact(),
		done: p.newFact(), looksDone: p.newFact(), readsSynced: p.newFact(),
	}
	nodes := p.graph.Nodes[app]
	for i, node := range nodes {
		if i == 0 || nodes[i-1].Step != node.Step {
			facts.steps = append(facts.steps, step{reached: p.newFact(), passed: p.newFact()})
		}
		last := len(facts.steps) - 1
		facts.steps[last].nodes = append(facts.steps[last].nodes, node)
		p.nodes[node] = nodeFacts{exists: p.newFact(), ready: p.newFact(), step: last}
	}
	p.apps[app] = facts
	p.finishing[facts.done] = app
}

// wireApp chains an app's facts: its Application, its project, validation, and then each step in turn.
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
	// If evidence shows such an app to be stuck, someone has synced it by hand.
	if p.graph.HasOnlyHooks(app) && !p.stuck[app] {
		previous = facts.eligible // it reads Synced and Healthy with no sync
	}
	p.after(facts.done, previous)
	p.wireLooksDone(facts)
	p.wireReadsSynced(app)
}

// wireReadsSynced leaves out the hooks from an app's last ordinary step on, as hooks count for neither status.
func (p *play) wireReadsSynced(app *model.App) {
	facts := p.apps[app]
	nodes := p.graph.Nodes[app]
	ordinary := slices.DeleteFunc(slices.Clone(nodes), func(node *model.Node) bool { return node.Hook })
	isLastOrLater := func(node *model.Node) bool {
		return node.Hook && node.Step.Compare(ordinary[len(ordinary)-1].Step) >= 0
	}
	if len(ordinary) == 0 || !slices.ContainsFunc(nodes, isLastOrLater) {
		p.after(facts.readsSynced, facts.looksDone)
		return
	}
	for _, node := range ordinary {
		p.afterItShows(facts.readsSynced, node)
	}
}

// isUnseen reports whether an app can read Healthy while a node of it isn't.
func (p *play) isUnseen(node *model.Node) bool { return node.Child != nil || p.healthIsIgnored(node) }

// afterItShows makes a fact wait until a node no longer keeps its app from reading Synced and Healthy.
func (p *play) afterItShows(owner fact, node *model.Node) {
	if p.awaitsHealth(node) && !p.isUnseen(node) {
		p.after(owner, p.nodes[node].ready)
	} else {
		p.after(owner, p.nodes[node].exists)
	}
}

// wireLooksDone leaves out what no wave awaits and the app's health doesn't show: the child apps of the last step, and
// its objects that ignore their health check (controller/health.go in Argo CD 3.5.1).
func (p *play) wireLooksDone(facts *appFacts) {
	if len(facts.steps) == 0 || !slices.ContainsFunc(facts.steps[len(facts.steps)-1].nodes, p.isUnseen) {
		p.after(facts.looksDone, facts.done)
		return
	}
	for _, node := range facts.steps[len(facts.steps)-1].nodes {
		p.afterItShows(facts.looksDone, node)
	}
}

// healthIsIgnored reports whether an ordinary object is left out of its app's health, as it can be from Argo CD 2.14.
func (p *play) healthIsIgnored(node *model.Node) bool {
	return !node.Hook && !node.CountsForAppHealth() && !p.graph.World.Argo.Version.Before(2, 14)
}

func (p *play) wireNode(node *model.Node, in step) {
	facts, app := p.nodes[node], node.App
	p.add(clause{owner: facts.exists, any: []fact{in.reached}, link: onStep, app: app, node: node})
	p.after(facts.ready, facts.exists)
	awaited := facts.exists
	if p.awaitsHealth(node) {
		awaited = facts.ready
	}
	if p.retriesSkip && p.awaitsHealth(node) && p.retrySkips(node) {
		p.wireSkipped(node, in)
	} else {
		p.add(clause{owner: in.passed, any: []fact{awaited}, link: onHealth, app: app, node: node})
	}
	sizeIsTrusted := node.Object.StandIn == nil || node.Object.StandIn.Exact || p.stuck[app]
	if node.OversizedAnnotations > 0 && sizeIsTrusted {
		p.add(clause{owner: facts.exists, link: refused, app: app, node: node})
	}
	if node.Child != nil && p.awaitsHealth(node) {
		p.wireChildHealth(facts.ready, node.Child)
	}
	for _, need := range node.Needs {
		if mayPrecedeWebhook(node, need) {
			continue // a race at worst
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

// mayPrecedeWebhook reports whether a node can be applied before the webhook that would refuse it is configured.
func mayPrecedeWebhook(node *model.Node, need *model.Need) bool {
	if need.Trigger == nil {
		return false
	}
	return need.Trigger.App != node.App || need.Trigger.Step == node.Step
}

// wireNeed leaves out a need with no visible provider, which is assumed to be met from outside the repo.
func (p *play) wireNeed(owner fact, app *model.App, node *model.Node, need *model.Need) {
	if len(need.Providers) == 0 {
		return
	}
	c := clause{owner: owner, link: onNeed, app: app, node: node, need: need}
	maySync := func(by model.Provider) bool {
		return by.Node.App == app || by.Node.Implied || !p.graph.HasOnlyHooks(by.Node.App)
	}
	if !slices.ContainsFunc(need.Providers, maySync) {
		c.link = neverSynced
		p.add(c)
		return
	}
	for _, provider := range need.Providers {
		c.any = append(c.any, p.factThatMeets(provider))
	}
	p.add(c)
}

// factThatMeets is the fact by which a provider meets a need.
func (p *play) factThatMeets(provider model.Provider) fact {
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
	if p.graph.World.Argo.AppHealthCheck.PassesRunning {
		p.after(healthy, facts.readsSynced)
		return
	}
	first := slices.IndexFunc(facts.steps, func(s step) bool {
		return slices.ContainsFunc(s.nodes, func(n *model.Node) bool { return !n.Hook })
	})
	if p.childMustBeSynced || first < 0 {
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
		countsWhileAbsent := p.graph.World.Argo.Version.Before(3, 4) && needs.HasBuiltInHealth(node.Ref.GroupKind())
		countsOnceLive := inFirst && node.Child == nil
		showsOnceLive := p.awaitsHealth(node) && !p.healthIsIgnored(node)
		switch {
		case showsOnceLive && countsWhileAbsent, showsOnceLive && countsOnceLive && !p.mayBeRefused(node):
			p.after(healthy, p.nodes[node].ready)
		case countsWhileAbsent:
			p.after(healthy, p.nodes[node].exists)
		}
	}
	p.add(anyLive)
}

// mayBeRefused reports whether the apply of a node can fail: for its size, or for a need that its own app doesn't meet
// merely by applying something.
func (p *play) mayBeRefused(node *model.Node) bool {
	appliedByOwnApp := func(by model.Provider) bool { return by.Node.App == node.App && !by.Ready }
	return node.OversizedAnnotations > 0 || slices.ContainsFunc(node.Needs, func(need *model.Need) bool {
		failsApply := p.failsAt(node, need) == model.AtApply && len(need.Providers) > 0
		return failsApply && !slices.ContainsFunc(need.Providers, appliedByOwnApp)
	})
}

// wireStages makes each app of a set wait for the RollingSync step before its own.
func (p *play) wireStages(set *model.AppSet) {
	if !p.usesRollingSync(set) {
		strategyIsIgnored := set.Steps > 0 && p.graph.World.Argo.ProgressiveSyncs == model.Off
		for _, app := range set.Apps {
			// Without automated sync, only the strategy would have synced the app.
			if facts := p.apps[app]; facts != nil && strategyIsIgnored && !app.Automated {
				p.add(clause{owner: facts.eligible, link: unselected, app: app})
			}
		}
		return
	}
	finished := make([]fact, set.Steps)
	for i := range finished {
		finished[i] = p.newFact()
		if i > 0 {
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
		if p.stageWaitsForHooks || p.graph.World.Argo.Version.Before(3, 4) {
			p.after(finished[stage], facts.looksDone)
		} else {
			p.after(finished[stage], facts.readsSynced)
		}
		if stage > 0 {
			p.add(clause{owner: facts.eligible, any: []fact{finished[stage-1]}, link: onStage, app: app})
		}
	}
}

func (p *play) usesRollingSync(set *model.AppSet) bool {
	return p.progressiveSyncs && set != nil && set.Steps > 0
}

// awaitsHealth reports whether a node's step waits for it to be healthy.
func (p *play) awaitsHealth(node *model.Node) bool {
	if node.Child != nil {
		return p.waitsForChildren && !p.graph.World.Argo.AppHealthCheck.Exempt[node.Child.Name]
	}
	return node.HealthChecked || (node.MayBeHealthChecked && p.stuck[node.App])
}

// failsAt is where an unmet need stops a node in this play. It is Soft for a need that doesn't count.
func (p *play) failsAt(node *model.Node, need *model.Need) model.FailurePoint {
	if need.FailsAt != model.Soft {
		return need.FailsAt
	}
	guessCounts := need.Likely || p.allSoftNeeds
	if guessCounts && p.stuck[node.App] {
		return need.FailsAtIfConfirmed
	}
	return model.Soft
}
