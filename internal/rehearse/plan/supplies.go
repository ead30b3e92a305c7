package plan

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/rehearse/cluster"
	"github.com/syncmend/syncmend/internal/rehearse/fake"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

func (p *planner) assume(what string) { p.Notes.Assumed = append(p.Notes.Assumed, what) }

// supplyNeeds sees to each need that no manifest of the rehearsal meets. As in the model, unseen is not absent.
func (p *planner) supplyNeeds() {
	supplied := map[kube.Ref]bool{
		{Kind: "Namespace", Name: p.Namespace}: true, {Kind: "Namespace", Name: "default"}: true,
		{Kind: "Namespace", Name: "kube-system"}: true,
	}
	for _, ref := range p.Absent {
		supplied[ref] = true
	}
	for _, object := range p.world.Bootstrap {
		supplied[object.Ref] = true
		if object.IsCRD() {
			spec := object.Body.Map("spec")
			supplied[kube.Ref{Group: spec.String("group"), Kind: spec.String("names", "kind")}] = true
		}
	}
	for _, app := range p.world.Apps {
		// An app that is left out is still created by its parent, and can't settle without a project.
		if need := p.Graph.Project[app]; need != nil && (p.scope[app] || p.scope[app.Parent]) {
			p.supply(need, supplied)
		}
	}
	for _, node := range p.nodes() {
		for _, need := range node.Needs {
			p.supply(need, supplied)
		}
	}
}

func (p *planner) supply(need *model.Need, supplied map[kube.Ref]bool) {
	isObject := !slices.Contains([]model.NeedKind{model.NeedWebhook, model.NeedController, model.NeedConsumer}, need.Kind)
	if !isObject || need.Unserved != nil || supplied[need.Target] {
		return
	}
	var makers []*model.Node
	for _, provider := range need.Providers {
		node := provider.Node
		isManifest := node.Ref.Is(need.Target.Group, need.Target.Kind) || (node.Ref.IsCRD() && need.Kind == model.NeedCRD)
		switch {
		case !p.scope[node.App]:
		case isManifest:
			return
		default:
			makers = append(makers, node)
		}
	}
	supplied[need.Target] = true
	object := p.placeholder(need)
	switch {
	case len(makers) == 0:
		p.supplyFromOutside(need, object)
	case object == nil:
		p.Fakes.Given = append(p.Fakes.Given, need.Target)
	default:
		for _, maker := range makers {
			p.supplyAfter(maker, need, object)
		}
	}
}

func (p *planner) supplyFromOutside(need *model.Need, object kube.Fields) {
	target := need.Target
	p.Fakes.Given = append(p.Fakes.Given, target)
	if object == nil {
		return
	}
	// The fake kubelet takes these as given. The API server wants to see the others.
	if !slices.Contains([]string{"Secret", "ConfigMap", "PersistentVolumeClaim", "StorageClass"}, target.Kind) {
		p.Supplies = append(p.Supplies, fake.Supply{Object: object})
	}
	switch {
	case need.Kind == model.NeedCRD:
		p.assume("the CRD of " + target.GroupKind().String())
	case target.Namespace == "":
		p.assume(target.Kind + " " + target.Name)
	default:
		p.assume(target.Kind + " " + target.Namespace + "/" + target.Name)
	}
}

// supplyAfter covers what a Job, an operator's Pod or a custom resource makes once it runs.
func (p *planner) supplyAfter(maker *model.Node, need *model.Need, object kube.Fields) {
	supply := fake.Supply{Object: object}
	switch {
	case maker.Implied:
	case isOperated(maker.Ref.GroupKind()) && need.Kind != model.NeedCRD:
		return // the fake operator makes it, from the same description
	case kube.IsBuiltInGroup(maker.Ref.Group) && (maker.RunsPods() || maker.IsJob()):
		supply.AfterPod = maker.Ref.Namespace + "/" + maker.Ref.Name
	default:
		supply.AfterObject = maker.Ref
	}
	p.Supplies = append(p.Supplies, supply)
}

func (p *planner) placeholder(need *model.Need) kube.Fields {
	target := need.Target
	switch {
	case target.Is(argo.Group, argo.AppProjectKind):
		return cluster.OpenProject(p.Namespace, target.Name)
	case need.Kind != model.NeedCRD:
		return fake.Placeholder(target)
	}
	plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: target.Kind})
	definition := kubeapi.Definition{GroupKind: target.GroupKind(), Plural: plural.Resource}
	for _, node := range p.nodes() {
		if node.Ref.Is(target.Group, target.Kind) && !slices.Contains(definition.Versions, node.Object.Version) {
			definition.Versions = append(definition.Versions, node.Object.Version)
			definition.ClusterScoped = node.Ref.Namespace == ""
		}
	}
	if len(definition.Versions) == 0 {
		return nil
	}
	return definition.CRD()
}

// installOperators takes an operator to be running from the start, unless an app of the rehearsal has its Pods.
func (p *planner) installOperators() {
	deployed := map[string]bool{}
	for _, node := range p.nodes() {
		if node.RunsPods() && kube.IsBuiltInGroup(node.Ref.Group) {
			for _, container := range kube.PodSpec(node.Ref.GroupKind(), node.Object.Body).List("containers") {
				for _, name := range p.known.ControllersIn(container.String("image")) {
					deployed[name] = true
				}
			}
		}
	}
	installed := map[string]bool{}
	for _, node := range p.nodes() {
		if !isOperated(node.Ref.GroupKind()) {
			continue
		}
		operators := p.known.Describe(node.Object.Body).Controllers
		awaitsOperator := func(need *model.Need) bool { return need.Kind == model.NeedController }
		isDeployed := slices.ContainsFunc(operators, func(name string) bool { return deployed[name] })
		if len(operators) > 0 && (!isDeployed || !slices.ContainsFunc(node.Needs, awaitsOperator)) {
			installed[operators[0]] = true
			p.assume("the operator " + operators[0])
		}
	}
	p.Fakes.Installed = slices.Sorted(maps.Keys(installed))
}
