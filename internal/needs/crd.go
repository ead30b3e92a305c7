package needs

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
)

// IsCRD reports whether ref names a CustomResourceDefinition.
func IsCRD(ref model.Ref) bool { return ref.Is("apiextensions.k8s.io", "CustomResourceDefinition") }

func definedKind(crd *model.Object) model.GroupKind {
	return model.GroupKind{Group: crd.Body.String("spec", "group"), Kind: crd.Body.String("spec", "names", "kind")}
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
func alwaysServed(kind model.GroupKind) bool {
	return IsBuiltIn(kind.Group) ||
		kind.Group == model.ArgoGroup && slices.Contains([]string{"Application", "ApplicationSet", "AppProject"}, kind.Kind)
}

// SkipsDryRun reports whether an unknown kind gets past validation. The app's option counts from Argo CD 3.1.
func SkipsDryRun(node *model.Node, version model.Version) bool {
	return node.Object.HasOption(model.SkipDryRun) || node.App.HasOption(model.SkipDryRun) && !version.Before(3, 1)
}

// needKind gives a custom resource its need for a CRD, which an app ships or an operator registers once it runs.
func (c *cluster) needKind(node *model.Node) {
	kind := node.Ref.GroupKind()
	if alwaysServed(kind) {
		return
	}
	need := c.need(node, model.AtValidation, kindRef(kind))
	own := slices.DeleteFunc(slices.Clone(need.Providers), func(p model.Provider) bool { return p.Node.App != node.App || !IsCRD(p.Node.Ref) })
	if len(own) > 0 {
		need.Providers = own
	}
	if len(own) > 0 || SkipsDryRun(node, c.graph.World.Argo.Version) {
		need.Bite = model.AtApply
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
		if len(need.Providers) > 0 && need.Bite != model.Soft && c.carriesArgoCD(controller, node.App) {
			need.IfReal, need.Bite, need.Likely = need.Bite, model.Soft, true
			need.Assumption = controller.Name + " wasn't installed before Argo CD"
		}
	}
}

// carriesArgoCD reports whether a controller is the pod network of the cluster that Argo CD runs on.
func (c *cluster) carriesArgoCD(controller *model.Controller, app *model.App) bool {
	return app.Cluster == model.InCluster && slices.ContainsFunc(c.installs[controller.Name], func(install model.Provider) bool {
		if install.Node.Implied {
			return len(controller.NetworkAgents) > 0
		}
		return slices.ContainsFunc(c.workloads[install.Node.Ref.Namespace], func(node *model.Node) bool {
			return node.Ref.Kind == "DaemonSet" && slices.ContainsFunc(imagesOf(node), func(image string) bool { return imageMatches(controller.NetworkAgents, image) })
		})
	})
}

// suspectInstallers covers the operators that no description knows: an app that holds both an installer and
// resources of a group that nothing provides most likely installs that group itself.
func (c *cluster) suspectInstallers(app *model.App) {
	var installers []model.Provider
	for _, node := range c.graph.Nodes[app] {
		if c.isInstaller(node) {
			installers = append(installers, model.Provider{Node: node, Ready: true})
		}
	}
	if len(installers) == 0 {
		return
	}
	for _, node := range c.graph.Nodes[app] {
		if c.isInstaller(node) || comesWithPlatform(node.Ref.Group) {
			continue
		}
		for _, need := range node.Needs {
			if need.Kind != model.NeedCRD || !need.Assumed() {
				continue
			}
			named := slices.DeleteFunc(slices.Clone(installers), func(p model.Provider) bool {
				return !sharesWord(p.Node.Ref.Name+" "+packageOf(p.Node), node.Ref.Group)
			})
			if len(named) == 0 && (len(c.factsOf(node.Ref.GroupKind()).controllers) > 0 || c.usedElsewhere(app, node.Ref.Group)) {
				continue
			}
			need.Providers = installers
			if len(named) > 0 {
				need.Providers = named
			}
			need.IfReal, need.Bite, need.Likely = need.Bite, model.Soft, true
			need.Assumption = need.Providers[0].Node.Ref.String() + " is what installs the API group " + node.Ref.Group
		}
	}
}

func (c *cluster) isInstaller(node *model.Node) bool {
	if !node.Ref.Is(model.ArgoGroup, "Application") {
		return packageOf(node) != ""
	}
	return slices.ContainsFunc(c.graph.World.Apps, func(child *model.App) bool {
		return child.Object == node.Object && (child.Rendered == model.NotRendered || child.Rendered == model.Partial)
	})
}

// packageOf names what an OLM Subscription, a Crossplane package or a Helm release object installs.
func packageOf(node *model.Node) string {
	spec := node.Object.Body.Map("spec")
	switch {
	case node.Ref.Is("operators.coreos.com", "Subscription"):
		return spec.String("name")
	case node.Ref.Group == "pkg.crossplane.io" && (node.Ref.Kind == "Provider" || node.Ref.Kind == "Configuration"):
		name := imageName(spec.String("package"))
		return name[strings.LastIndex(name, "/")+1:]
	case node.Ref.Is("helm.cattle.io", "HelmChart"):
		name := spec.String("chart")
		return name[strings.LastIndex(name, "/")+1:]
	}
	return ""
}

func comesWithPlatform(group string) bool {
	return strings.HasSuffix(group, ".openshift.io") || group == "operators.coreos.com" || group == "pkg.crossplane.io"
}

// usedElsewhere reports whether an unrelated app uses a group too, which suggests that it comes from outside.
func (c *cluster) usedElsewhere(app *model.App, group string) bool {
	for _, other := range c.apps {
		if other.Within(app) || other.Object.Origin.File == app.Object.Origin.File && other.Set != nil && len(other.Objects) == len(app.Objects) {
			continue
		}
		if slices.ContainsFunc(other.Objects, func(o *model.Object) bool { return o.Group == group }) {
			return true
		}
	}
	return false
}

func sharesWord(name, group string) bool {
	isSeparator := func(r rune) bool { return r == '.' || r == '-' || r == ' ' }
	words := strings.FieldsFunc(name, isSeparator)
	return slices.ContainsFunc(strings.FieldsFunc(group, isSeparator), func(word string) bool {
		return len(word) > 2 && slices.Contains(words, word) &&
			!slices.Contains([]string{"operator", "com", "org", "dev", "k8s", "provider", "cluster"}, word)
	})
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
