package plan

import (
	"fmt"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// AddNamespace adds a Namespace to an app's manifests.
func AddNamespace(app *model.App, name string) model.Change {
	return model.Change{
		App: app, Target: model.OnManifests, Op: model.Create,
		Value: model.Map{
			{Key: "apiVersion", Value: "v1"},
			{Key: "kind", Value: "Namespace"},
			{Key: "metadata", Value: model.Map{{Key: "name", Value: name}}},
		},
		What: fmt.Sprintf("add Namespace %s to %s", name, app.Object.Name),
	}
}

// lackedNamespace is the namespace that all of the fault's chains lack, or "".
func (p Planner) lackedNamespace() string {
	target := p.Last().Need.Target
	for _, chain := range p.Chains() {
		if need := chain[len(chain)-1].Need; need.Kind != model.NeedNamespace || need.Target != target {
			return ""
		}
	}
	return target.Name
}

// ProjectForbiddingNamespace returns the app's project if that doesn't let the app create the namespace that it lacks.
// Asking for it all the same would make every sync of the app invalid.
func (p Planner) ProjectForbiddingNamespace() *model.Project {
	name := p.lackedNamespace()
	if name == "" {
		return nil
	}
	projects := p.Graph.World.Projects().AllOf(p.App)
	if len(projects) == 0 {
		projects = (&model.World{Bootstrap: p.Graph.World.LooseProjects}).Projects().AllOf(p.App)
	}
	for _, project := range projects {
		if !project.PermitsClusterResource(kube.Ref{Kind: "Namespace", Name: name}) {
			return &project
		}
	}
	return nil
}

func (p Planner) createNamespace() []Plan {
	if name := p.lackedNamespace(); name == "" || name != p.App.Namespace || p.ProjectForbiddingNamespace() != nil {
		return nil
	}
	// Pods would start in the namespace before it has its owner's labels, such as those for Pod Security.
	if owner := p.Last().Provider; owner != nil && hasMetadata(owner) && p.retryWouldHelp() {
		return nil
	}
	// On Argo CD 3.4.3, an owner with this option stayed OutOfSync once CreateNamespace had made its Namespace.
	if owner := p.Last().Provider; owner != nil && !owner.Implied && owner.App.HasOption(argo.ApplyOutOfSyncOnly) {
		return nil
	}
	return p.OptionOnApp("create the namespace "+p.App.Namespace, argo.CreateNamespace, "")
}

func hasMetadata(owner *model.Node) bool {
	if owner.Implied {
		return len(owner.App.Object.Body.Map("spec", "syncPolicy", "managedNamespaceMetadata")) > 0
	}
	namespace := owner.Object
	for key := range namespace.Annotations() {
		if !strings.HasPrefix(key, "argocd.argoproj.io/") {
			return true
		}
	}
	return len(namespace.Body.Map("metadata", "labels")) > 0
}

func (p Planner) addNamespace() []Plan {
	name := p.lackedNamespace()
	authorDeclined := name == p.App.Namespace && p.App.HasOption(TurnedOff(argo.CreateNamespace))
	if name == "" || authorDeclined || p.ProjectForbiddingNamespace() != nil {
		return nil
	}
	return []Plan{Of("add the Namespace "+name, AddNamespace(p.App, name))}
}
