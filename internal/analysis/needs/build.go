package needs

import (
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/cache"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/kube/schema"
	"github.com/syncmend/syncmend/internal/model"
)

// Knowledge is what holds for every world: the controllers, the health checks and what comes from outside.
type Knowledge struct {
	// Schemas are the types of the built-in kinds, and of each CRD that has been asked about.
	Schemas schema.Index
	// Mismatches holds what the check of an object against a CRD found. The CRD is nil for a built-in kind.
	Mismatches cache.Map[[2]*model.Object, []schema.Mismatch]

	controllers []model.Controller
	health      healthTable
	external    []model.External
}

// Load combines the built-in descriptions with a repo's settings, whose controllers come first.
func Load(controllers []model.Controller, externals []model.External) (*Knowledge, error) {
	builtIn, err := builtInControllers()
	if err != nil {
		return nil, err
	}
	known := &Knowledge{controllers: slices.Concat(controllers, builtIn), health: loadHealthTable()}
	for _, external := range externals {
		for _, controller := range known.controllers {
			if controller.Name == external.Name || matchesAny(controller.Packages, external.Name) {
				external.APIGroups = slices.Concat(external.APIGroups, controller.Groups)
			}
		}
		known.external = append(known.external, external)
	}
	return known, nil
}

// Build resolves every need of a world. Apps on different clusters provide nothing to each other.
// Reported holds the objects that error texts show an app to have beyond those that were rendered.
func (k *Knowledge) Build(world *model.World, reported map[*model.App][]*model.Object) *model.Graph {
	graph := &model.Graph{
		World:   world,
		Nodes:   map[*model.App][]*model.Node{},
		Creator: map[*model.App]*model.Node{},
		Project: map[*model.App]*model.Need{},
	}
	byCluster := map[string][]*model.App{}
	for _, app := range world.Apps {
		byCluster[app.Cluster] = append(byCluster[app.Cluster], app)
	}
	kinds := map[kube.GroupKind]*kindFacts{}
	for _, apps := range byCluster {
		newCluster(k, graph, apps, kinds, reported).resolve()
	}
	linkChildren(graph)
	k.linkProjects(graph)
	needProjectsOfSets(graph)
	return graph
}

// resolve gives every node its needs. The second loop reads the needs that the first one found.
func (c *cluster) resolve() {
	for _, app := range c.apps {
		for _, node := range c.graph.Nodes[app] {
			c.needKind(node)
			c.needNamespace(node)
			c.needWebhooks(node)
			c.needPodInputs(node)
			c.needBuiltInInputs(node)
			c.needControlledInputs(node)
			c.needAddress(node)
			c.needAwaitedJobs(node)
		}
	}
	for _, app := range c.apps {
		c.provideByScripts(app)
		c.needConsumers(app)
		c.needDatastores(app)
		c.suspectInstallers(app)
		c.suspectOperators(app)
	}
}

// nodesOf makes a node for each phase that applies an object, in the order of their steps.
func (c *cluster) nodesOf(app *model.App, objects []*model.Object) []*model.Node {
	var nodes []*model.Node
	settings, server := c.graph.World.Argo, serverOf(app)
	for _, object := range objects {
		if settings.Filter.Excludes(object.GroupKind(), server) {
			continue
		}
		annotations := object.Annotations()
		phases := annotations.Phases()
		facts := c.factsOf(object.GroupKind())
		for _, phase := range phases {
			node := &model.Node{
				App: app, Object: object, Ref: c.place(object.Ref, app.Namespace),
				Step: argo.Step{Phase: phase, Wave: annotations.Wave()}, Hook: annotations.IsHook(),
				HealthChecked:      holdsItsWave(object, facts.healthCheck, settings),
				MayBeHealthChecked: facts.healthCheck == model.Unset,
			}
			node.Deadline, node.HasDeadline = deadlineOf(object)
			node.HasDeadline = node.HasDeadline || facts.described.Degrades
			node.Datastore = facts.described.Datastore
			node.OversizedAnnotations = refusedSize(node)
			nodes = append(nodes, node)
		}
	}
	pullForward(nodes)
	return nodes
}

// serverOf is the address of an app's cluster, or "" if the app gives only a name.
func serverOf(app *model.App) string {
	if app.Cluster == argo.InCluster {
		return argo.InClusterServer
	}
	return app.Object.Body.String("spec", "destination", "server")
}

// linkChildren ties each app to the node of its Application, or of the ApplicationSet that generates it.
func linkChildren(graph *model.Graph) {
	type applied struct {
		by     *model.App
		object *model.Object
	}
	nodes := map[applied]*model.Node{}
	for _, app := range graph.World.Apps {
		for _, node := range slices.Backward(graph.Nodes[app]) {
			if node.Ref.Group == argo.Group {
				nodes[applied{app, node.Object}] = node
			}
		}
	}
	check := graph.World.Argo.AppHealthCheck
	for _, app := range graph.World.Apps {
		if app.Set != nil {
			if node := nodes[applied{app.Parent, app.Set.Object}]; node != nil {
				graph.Creator[app] = node
			}
		} else if node := nodes[applied{app.Parent, app.Object}]; node != nil {
			graph.Creator[app] = node
			node.Child = app
			node.HealthChecked = check.Waits == model.On && !check.Exempt[app.Name]
		}
	}
}

// linkProjects gives each app its need for an AppProject, which lives with Argo CD whatever the app's cluster.
func (k *Knowledge) linkProjects(graph *model.Graph) {
	providers, given := map[string][]model.Provider{}, map[string]bool{}
	for _, object := range graph.World.Bootstrap {
		given[object.Name] = given[object.Name] || object.Is(argo.Group, "AppProject")
	}
	for _, app := range graph.World.Apps {
		for _, node := range graph.Nodes[app] {
			if !node.Ref.Is(argo.Group, "AppProject") {
				continue
			}
			providers[node.Ref.Name] = append(providers[node.Ref.Name], model.Provider{Node: node})
			// Whoever applies a root by hand applies its project too, though the root manages it from then on.
			if rootOf(app).Project == node.Ref.Name {
				given[node.Ref.Name] = true
			}
		}
	}
	for _, app := range graph.World.Apps {
		if app.Project == "" || app.Project == "default" {
			continue
		}
		target := kube.Ref{Group: argo.Group, Kind: "AppProject", Name: app.Project}
		need := &model.Need{Kind: model.NeedProject, FailsAt: model.AtValidation, Target: target, Given: given[app.Project]}
		if need.External = k.Declaring(target); need.External == "" && !need.Given {
			need.Providers = providers[app.Project]
		}
		graph.Project[app] = need
	}
}

// needProjectsOfSets gives an ApplicationSet the needs of its apps for their projects. Its controller creates no app
// whose project is absent, and the set is Degraded meanwhile.
func needProjectsOfSets(graph *model.Graph) {
	for _, app := range graph.World.Apps {
		set, project := graph.Creator[app], graph.Project[app]
		if app.Set == nil || set == nil || project == nil || len(project.Providers) == 0 {
			continue
		}
		if !slices.ContainsFunc(set.Needs, func(need *model.Need) bool { return need.Target == project.Target }) {
			need := *project
			need.FailsAt = model.AtReadiness
			set.Needs = append(set.Needs, &need)
			set.HasDeadline = true
		}
	}
}

func rootOf(app *model.App) *model.App {
	for app.Parent != nil {
		app = app.Parent
	}
	return app
}

// Declaring names the settings entry that says a target is installed from outside. A target with no name is a kind.
func (k *Knowledge) Declaring(target kube.Ref) string {
	for _, external := range k.external {
		byGroup := target.Name == "" && matchesAny(external.APIGroups, target.Group)
		byNamespace := target.Is("", "Namespace") && matchesAny(external.Namespaces, target.Name)
		byName := matchesAny(external.Objects, target.Kind+"/"+target.Name) ||
			matchesAny(external.Objects, target.Kind+"/"+target.Namespace+"/"+target.Name)
		if byGroup || byNamespace || byName {
			return external.Name
		}
	}
	return ""
}
