package needs

import (
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

func definedKind(crd *model.Object) kube.GroupKind {
	return kube.GroupKind{Group: crd.Body.String("spec", "group"), Kind: crd.Body.String("spec", "names", "kind")}
}

// alwaysServed covers the kinds that are there wherever a repo's Applications can be.
func alwaysServed(kind kube.GroupKind) bool {
	ofArgoCD := slices.Contains([]string{"Application", "ApplicationSet", "AppProject"}, kind.Kind)
	return kube.IsBuiltInGroup(kind.Group) || (kind.Group == argo.Group && ofArgoCD)
}

// SkipsDryRun reports whether an unknown kind gets past validation. The app's option counts from Argo CD 3.1.
func SkipsDryRun(node *model.Node, version argo.Version) bool {
	byApp := node.App.HasOption(argo.SkipDryRun) && !version.Before(3, 1)
	return byApp || node.Object.HasOption(argo.SkipDryRun)
}

// needKind gives a custom resource its need for a CRD, which an app ships or an operator registers once it runs.
func (c *cluster) needKind(node *model.Node) {
	kind := node.Ref.GroupKind()
	if alwaysServed(kind) {
		return
	}
	need := c.need(node, model.AtValidation, kindRef(kind))
	if node.App.Guarded[node.Object] {
		markGiven(need) // until the CRD is there, the chart leaves the object out
		return
	}
	servesVersion := func(p model.Provider) bool { return mayServe(p.Node, node.Object.Version) }
	if len(need.Providers) > 0 && !slices.ContainsFunc(need.Providers, servesVersion) {
		need.Unserved = need.Providers[0].Node
		markGiven(need)
	}
	// Argo CD doesn't validate a kind whose CRD is in the same app.
	ownCRDs := slices.DeleteFunc(slices.Clone(need.Providers), func(p model.Provider) bool {
		return p.Node.App != node.App || !p.Node.Ref.IsCRD()
	})
	if len(ownCRDs) > 0 {
		need.Providers = ownCRDs
	}
	if len(ownCRDs) > 0 || SkipsDryRun(node, c.graph.World.Argo.Version) {
		need.FailsAt = model.AtApply
	}
	if need.Assumed() {
		c.provideKindByController(node, need)
	}
}

// provideKindByController meets the need for a CRD that is in no manifest by what installs the kind's controller.
func (c *cluster) provideKindByController(node *model.Node, need *model.Need) {
	for _, controller := range c.factsOf(node.Ref.GroupKind()).controllers {
		for _, install := range c.installs[controller.Name] {
			isUnseenChart := install.Node.Implied
			isPackage := !install.Node.RunsPods()
			switch {
			case isUnseenChart && install.Node.App == node.App:
				markGiven(need) // the app's own chart most likely ships the CRD
				return
			case isUnseenChart || isPackage || controller.RegistersCRDs:
				need.Providers = append(need.Providers, install)
			}
		}
		isFirm := len(need.Providers) > 0 && need.FailsAt != model.Soft
		if isFirm && node.App.Cluster == argo.InCluster && c.isPodNetwork(controller) {
			// Argo CD's own pods need the network, so someone has most likely installed it by hand.
			markGuessed(need, controller.Name+" wasn't installed before Argo CD")
			need.Likely = true
		}
	}
}

// isPodNetwork reports whether a controller gives this cluster's pods their network.
func (c *cluster) isPodNetwork(controller *model.Controller) bool {
	isAgentImage := func(image string) bool { return imageMatches(controller.NetworkAgents, image) }
	isAgent := func(node *model.Node) bool {
		return node.Ref.Kind == "DaemonSet" && slices.ContainsFunc(imagesOf(node), isAgentImage)
	}
	return slices.ContainsFunc(c.installs[controller.Name], func(install model.Provider) bool {
		if install.Node.Implied {
			return len(controller.NetworkAgents) > 0
		}
		return slices.ContainsFunc(c.workloads[install.Node.Ref.Namespace], isAgent)
	})
}

// mayServe is false only for a CRD that is known to lack a version.
func mayServe(provider *model.Node, version string) bool {
	mayBeAnotherRelease := provider.Object.StandIn != nil && !provider.Object.StandIn.Exact
	if !provider.Ref.IsCRD() || version == "" || mayBeAnotherRelease {
		return true
	}
	served := ServedVersions(provider.Object)
	return len(served) == 0 || slices.Contains(served, version)
}

// ServedVersions lists the versions that a CRD serves.
func ServedVersions(crd *model.Object) []string {
	var names []string
	if name := crd.Body.String("spec", "version"); name != "" {
		names = append(names, name)
	}
	for _, version := range crd.Body.List("spec", "versions") {
		if version.Bool("served") {
			names = append(names, version.String("name"))
		}
	}
	return names
}
