package needs

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

func definedKind(crd *model.Object) kube.GroupKind {
	return kube.GroupKind{Group: crd.Body.String("spec", "group"), Kind: crd.Body.String("spec", "names", "kind")}
}

// IsBuiltIn reports whether every Kubernetes API server has a group.
func IsBuiltIn(group string) bool {
	if !strings.Contains(group, ".") {
		return true
	}
	name, ok := strings.CutSuffix(group, ".k8s.io")
	return ok && slices.Contains([]string{
		"admissionregistration", "apiextensions", "apiregistration", "certificates", "coordination", "discovery", "events",
		"flowcontrol.apiserver", "networking", "node", "rbac.authorization", "resource", "scheduling", "storage",
	}, name)
}

// alwaysServed covers the kinds that are there wherever a repo's Applications can be.
func alwaysServed(kind kube.GroupKind) bool {
	return IsBuiltIn(kind.Group) ||
		kind.Group == argo.Group && slices.Contains([]string{"Application", "ApplicationSet", "AppProject"}, kind.Kind)
}

// SkipsDryRun reports whether an unknown kind gets past validation. The app's option counts from Argo CD 3.1.
func SkipsDryRun(node *model.Node, version argo.Version) bool {
	return node.Object.HasOption(argo.SkipDryRun) || node.App.HasOption(argo.SkipDryRun) && !version.Before(3, 1)
}

// needKind gives a custom resource its need for a CRD, which an app ships or an operator registers once it runs.
func (c *cluster) needKind(node *model.Node) {
	kind := node.Ref.GroupKind()
	if alwaysServed(kind) {
		return
	}
	need := c.need(node, model.AtValidation, kindRef(kind))
	if len(need.Providers) > 0 && !slices.ContainsFunc(need.Providers, func(p model.Provider) bool { return mayServe(p.Node, node.Object.Version) }) {
		need.Unserved, need.Providers, need.Given = need.Providers[0].Node, nil, true
	}
	own := slices.DeleteFunc(slices.Clone(need.Providers), func(p model.Provider) bool { return p.Node.App != node.App || !p.Node.Ref.IsCRD() })
	if len(own) > 0 {
		need.Providers = own
	}
	if len(own) > 0 || SkipsDryRun(node, c.graph.World.Argo.Version) {
		need.FailsAt = model.AtApply
	}
	if !need.Assumed() {
		return
	}
	for _, controller := range c.factsOf(kind).controllers {
		for _, install := range c.installs[controller.Name] {
			switch {
			case install.Node.Implied && install.Node.App == node.App:
				need.Given, need.Providers = true, nil // the app's own unseen chart most likely ships it
				return
			case install.Node.Implied || !install.Node.RunsPods() || controller.RegistersCRDs:
				need.Providers = append(need.Providers, install)
			}
		}
		if len(need.Providers) > 0 && need.FailsAt != model.Soft && c.carriesArgoCD(controller, node.App) {
			need.FailsAtIfConfirmed, need.FailsAt, need.Likely = need.FailsAt, model.Soft, true
			need.Assumption = controller.Name + " wasn't installed before Argo CD"
		}
	}
}

// carriesArgoCD reports whether a controller is the pod network of the cluster that Argo CD runs on.
func (c *cluster) carriesArgoCD(controller *model.Controller, app *model.App) bool {
	return app.Cluster == argo.InCluster && slices.ContainsFunc(c.installs[controller.Name], func(install model.Provider) bool {
		if install.Node.Implied {
			return len(controller.NetworkAgents) > 0
		}
		return slices.ContainsFunc(c.workloads[install.Node.Ref.Namespace], func(node *model.Node) bool {
			return node.Ref.Kind == "DaemonSet" && slices.ContainsFunc(imagesOf(node), func(image string) bool { return imageMatches(controller.NetworkAgents, image) })
		})
	})
}

func mayServe(provider *model.Node, version string) bool {
	if !provider.Ref.IsCRD() || version == "" || provider.Object.StandIn != nil && !provider.Object.StandIn.Exact {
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
