package needs

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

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
			apiWords := c.wordsFor(node.Ref.GroupKind())
			named := slices.DeleteFunc(slices.Clone(installers), func(p model.Provider) bool {
				return !sharesWord(p.Node.Ref.Name+" "+packageOf(p.Node)+" "+c.installedBy(p.Node), apiWords)
			})
			if len(named) == 0 && c.mayComeFromOutside(node) {
				continue
			}
			need.Providers = installers
			if len(named) > 0 {
				need.Providers = named
			}
			installer := need.Providers[0].Node.Ref.String()
			markGuessed(need, installer+" is what installs the API group "+node.Ref.Group)
			need.Likely = true
		}
	}
}

// wordsFor gives the words by which an installer of a kind may be known: its group, and its controller's packages.
func (c *cluster) wordsFor(kind kube.GroupKind) string {
	words := []string{strings.TrimSuffix(kind.Group, ".openshift.io")}
	for _, controller := range c.factsOf(kind).controllers {
		words = append(words, controller.Name)
	}
	return strings.Join(words, " ")
}

// mayComeFromOutside reports whether something other than its own app is likely to install a node's API group.
func (c *cluster) mayComeFromOutside(node *model.Node) bool {
	return c.hasKnownController(node) || c.usedElsewhere(node.App, node.Ref.Group)
}

func (c *cluster) hasKnownController(node *model.Node) bool {
	return len(c.factsOf(node.Ref.GroupKind()).controllers) > 0
}

// isInstaller reports whether a node installs objects that we can't see: a package, a Job that applies a URL or a
// chart, or a child app that isn't fully rendered.
func (c *cluster) isInstaller(node *model.Node) bool {
	if !node.Ref.Is(argo.Group, "Application") {
		return packageOf(node) != "" || c.installedBy(node) != ""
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

// comesWithPlatform knows the groups that are there before any package. Operators add OpenShift's other groups.
func comesWithPlatform(group string) bool {
	name, isOpenShift := strings.CutSuffix(group, ".openshift.io")
	if !isOpenShift {
		return group == "operators.coreos.com" || group == "pkg.crossplane.io"
	}
	return strings.HasSuffix(name, "operator") || slices.Contains([]string{
		"apiserver", "apps", "authorization", "autoscaling", "build", "cloud.network", "cloudcredential", "config",
		"console", "helm", "image", "machine", "machineconfiguration", "monitoring", "network", "oauth", "performance",
		"project", "quota", "route", "security", "template", "tuned", "user",
	}, name)
}

// usedElsewhere reports whether an unrelated app uses a group too, which suggests that it comes from outside.
func (c *cluster) usedElsewhere(app *model.App, group string) bool {
	for _, other := range c.apps {
		sameFile := other.Object.Origin.File == app.Object.Origin.File
		isGeneratedCopy := other.Set != nil && sameFile && len(other.Objects) == len(app.Objects)
		if other.Within(app) || isGeneratedCopy {
			continue
		}
		if slices.ContainsFunc(other.Objects, func(o *model.Object) bool { return o.Group == group }) {
			return true
		}
	}
	return false
}

// sharesWord reports whether a name and an API group have a telling word in common.
func sharesWord(name, group string) bool {
	isSeparator := func(r rune) bool { return strings.ContainsRune(".- /", r) }
	words := strings.FieldsFunc(name, isSeparator)
	return slices.ContainsFunc(strings.FieldsFunc(group, isSeparator), func(word string) bool {
		return len(word) > 2 && slices.Contains(words, word) &&
			!slices.Contains([]string{"operator", "com", "org", "dev", "k8s", "provider", "cluster"}, word)
	})
}

// suspectOperators makes a weaker guess, which only a missing-CRD error confirms: that a workload or a Job of the same
// app registers a kind that nothing else provides.
func (c *cluster) suspectOperators(app *model.App) {
	for _, node := range c.graph.Nodes[app] {
		for _, need := range node.Needs {
			if need.Kind != model.NeedCRD || !need.Assumed() || c.hasKnownController(node) {
				continue
			}
			for _, workload := range c.graph.Nodes[app] {
				if mayRegister(workload, node.Ref.GroupKind()) {
					need.Providers = append(need.Providers, model.Provider{Node: workload, Ready: true})
				}
			}
			if len(need.Providers) > 0 {
				markGuessed(need, need.Providers[0].Node.Ref.String()+" is what registers "+node.Ref.Kind)
			}
		}
	}
}

// mayRegister goes by the name: a Job that is named for CRDs, or an operator that is named for the kind or its group.
func mayRegister(workload *model.Node, kind kube.GroupKind) bool {
	name := workload.Ref.Name
	if workload.IsJob() {
		return strings.Contains(name, "crd")
	}
	namedAsOperator := strings.Contains(name, "operator") || strings.Contains(name, "controller")
	return workload.RunsPods() && namedAsOperator && sharesWord(name, strings.ToLower(kind.Kind)+"."+kind.Group)
}
