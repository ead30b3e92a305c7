package plan

import (
	"fmt"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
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

func (p Planner) createNamespace() []Plan {
	if name := p.lackedNamespace(); name == "" || name != p.App.Namespace {
		return nil
	}
	// Pods would start in the namespace before it has its owner's labels, such as those for Pod Security.
	if owner := p.Last().Provider; owner != nil && !owner.Implied && hasMetadata(owner.Object) && p.retryWouldHelp() {
		return nil
	}
	return p.OptionOnApp("create the namespace "+p.App.Namespace, argo.CreateNamespace, "")
}

func hasMetadata(namespace *model.Object) bool {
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
	if name == "" || authorDeclined {
		return nil
	}
	return []Plan{Of("add the Namespace "+name, AddNamespace(p.App, name))}
}
