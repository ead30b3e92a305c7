package plan

import (
	"cmp"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// chooseApps takes the apps asked about that go to one cluster, their descendants, and all that those wait for.
func (p *planner) chooseApps() {
	asked := p.Request.Apps
	if len(asked) == 0 {
		asked = p.world.Apps
	}
	asked = slices.DeleteFunc(slices.Clone(p.world.Apps), func(app *model.App) bool {
		return !slices.ContainsFunc(asked, app.Within)
	})
	target := commonestCluster(asked)
	p.Guard.OtherCluster = target != argo.InCluster
	p.scope = map[*model.App]bool{}
	for _, app := range asked {
		if app.Cluster == target {
			p.include(app)
		}
	}
	var elsewhere []*model.App
	for _, app := range p.world.Apps {
		switch {
		case p.scope[app]:
			p.Plan.Apps = append(p.Plan.Apps, app)
		case slices.Contains(asked, app):
			elsewhere = append(elsewhere, app)
		}
	}
	p.Namespace = argoNamespace(p.Plan.Apps)
	if p.Guard.OtherCluster {
		p.leaveOut("the cluster %s: Argo CD's own stands in for it", target)
	}
	if len(elsewhere) > 0 {
		p.leaveOut("the apps for other clusters, which --app selects: %s", names(elsewhere))
	}
}

// argoNamespace is where the first root lies. Where the roots leave that to whoever applies them, their children tell.
func argoNamespace(apps []*model.App) string {
	var ofRoots, ofChildren string
	for _, app := range apps {
		if app.Parent == nil {
			ofRoots = cmp.Or(ofRoots, landsIn(app))
		} else {
			ofChildren = cmp.Or(ofChildren, landsIn(app))
		}
	}
	return cmp.Or(ofRoots, ofChildren, "argocd")
}

// landsIn is the namespace of an app's Application. It is "" for a root that names none.
func landsIn(app *model.App) string {
	namespace := rootObject(app).Namespace
	if namespace == "" && app.Parent != nil {
		return app.Parent.Namespace
	}
	return namespace
}

// commonestCluster doesn't count the apps that only apply other apps. In a tie, Argo CD's own cluster wins.
func commonestCluster(apps []*model.App) string {
	counts := map[string]int{}
	best := argo.InCluster
	for _, app := range apps {
		if !slices.ContainsFunc(apps, func(other *model.App) bool { return other.Parent == app }) {
			counts[app.Cluster]++
		}
	}
	for _, app := range apps {
		if counts[app.Cluster] > counts[best] {
			best = app.Cluster
		}
	}
	return best
}

func (p *planner) include(app *model.App) {
	if app == nil || p.scope[app] {
		return
	}
	p.scope[app] = true
	p.include(app.Parent)
	p.includeProviders(app, p.Graph.Project[app])
	for _, node := range p.Graph.Nodes[app] {
		for _, need := range node.Needs {
			p.includeProviders(app, need)
		}
	}
	// A parent or a RollingSync step may hold the app back for its earlier siblings.
	for _, other := range p.world.Apps {
		if other.Cluster == app.Cluster && p.comesBefore(other, app) {
			p.include(other)
		}
	}
}

func (p *planner) comesBefore(earlier, later *model.App) bool {
	if later.Set != nil {
		inSteps := earlier.Set == later.Set && len(earlier.Steps) > 0 && len(later.Steps) > 0
		return inSteps && earlier.Steps[0] < later.Steps[0]
	}
	first := p.Graph.Creator[earlier]
	second := p.Graph.Creator[later]
	areSiblings := first != nil && second != nil && earlier.Parent == later.Parent && earlier.Set == nil
	return areSiblings && p.world.Argo.AppHealthCheck.Waits == model.On && first.Step.Compare(second.Step) < 0
}

func (p *planner) includeProviders(app *model.App, need *model.Need) {
	if need == nil || need.FailsAt == model.Soft {
		return
	}
	if need.Trigger != nil {
		p.include(need.Trigger.App)
	}
	isOwn := func(provider model.Provider) bool { return provider.Node.App == app }
	if need.Trigger == nil && slices.ContainsFunc(need.Providers, isOwn) {
		return
	}
	// Many apps may set CreateNamespace for one namespace, and any one of them will do.
	createsNamespace := false
	for _, provider := range need.Providers {
		isCreator := need.Kind == model.NeedNamespace && provider.Node.Implied
		if !isCreator || !createsNamespace {
			p.include(provider.Node.App)
		}
		createsNamespace = createsNamespace || isCreator
	}
}
