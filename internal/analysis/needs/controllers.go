package needs

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed data/controllers/*.yaml
var controllerFiles embed.FS

func builtInControllers() ([]model.Controller, error) {
	names, err := fs.Glob(controllerFiles, "data/controllers/*.yaml")
	if err != nil {
		return nil, fmt.Errorf("list the built-in controllers: %w", err)
	}
	var all []model.Controller
	for _, name := range names {
		var controllers []model.Controller
		data, err := controllerFiles.ReadFile(name)
		if err == nil {
			err = yaml.UnmarshalStrict(data, &controllers)
		}
		if err != nil {
			return nil, fmt.Errorf("built-in %s: %w", name, err)
		}
		all = append(all, controllers...)
	}
	return all, nil
}

func (c *cluster) factsOf(kind kube.GroupKind) *kindFacts {
	if facts := c.kinds[kind]; facts != nil {
		return facts
	}
	facts := &kindFacts{healthCheck: c.known.health.healthCheck(kind, c.graph.World.Argo)}
	for i := range c.known.controllers {
		controller := &c.known.controllers[i]
		if !matchesAny(controller.Groups, kind.Group) || alwaysServed(kind) {
			continue
		}
		describesKind := func(k model.ControlledKind) bool { return matches(k.Kind, kind.Kind) }
		at := slices.IndexFunc(controller.Kinds, describesKind)
		if at < 0 && controller.OnlyListedKinds {
			continue
		}
		facts.controllers = append(facts.controllers, controller)
		if at >= 0 && facts.described.Kind == "" {
			facts.described = controller.Kinds[at]
		}
	}
	c.kinds[kind] = facts
	return facts
}

// indexInstall records a node that runs a known controller, or that has one installed.
func (c *cluster) indexInstall(node *model.Node) {
	name, images := packageOf(node), []string(nil)
	if node.RunsPods() {
		images = imagesOf(node)
	}
	if name == "" && len(images) == 0 {
		return
	}
	for _, controller := range c.known.controllers {
		runs := slices.ContainsFunc(images, func(image string) bool { return imageMatches(controller.Images, image) })
		installs := name != "" && matchesAny(controller.Packages, name)
		if runs || installs {
			c.installs[controller.Name] = append(c.installs[controller.Name], model.Provider{Node: node, Ready: true})
		}
	}
}

// indexUnseenCharts lets a chart that could not be rendered stand for the controller that it is known to install.
func (c *cluster) indexUnseenCharts(app *model.App) {
	for _, gap := range app.Gaps {
		if gap.Covered || gap.Remote == nil || gap.Remote.Chart == "" {
			continue
		}
		for _, controller := range c.known.controllers {
			if matchesAny(controller.Packages, gap.Remote.Chart) {
				node := impliedNode(app, kube.Ref{Kind: "Chart", Name: gap.Remote.Chart})
				c.installs[controller.Name] = append(c.installs[controller.Name], model.Provider{Node: node})
			}
		}
	}
}

func imagesOf(node *model.Node) []string {
	var images []string
	for _, container := range podSpec(node).List("containers") {
		images = append(images, imageName(container.String("image")))
	}
	return images
}

// imageName drops the tag and digest.
func imageName(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		return image[:colon]
	}
	return image
}

// imageMatches compares the ends of a name, because mirrors change its start.
func imageMatches(globs []string, image string) bool {
	for more := true; more; _, image, more = strings.Cut(image, "/") {
		if matchesAny(globs, image) {
			return true
		}
	}
	return false
}

// needControlledInputs gives a custom resource its needs for its controller and for the objects that it names.
func (c *cluster) needControlledInputs(node *model.Node) {
	facts := c.factsOf(node.Ref.GroupKind())
	if len(facts.controllers) == 0 {
		return
	}
	if c.known.Declaring(kindRef(node.Ref.GroupKind())) == "" {
		need := &model.Need{Kind: model.NeedController, FailsAt: model.AtReadiness}
		for _, controller := range facts.controllers {
			if installs := c.installs[controller.Name]; len(installs) > 0 {
				need.Target = kube.Ref{Kind: "controller", Name: controller.Name}
				need.Providers = append(need.Providers, installs...)
			}
		}
		if len(need.Providers) > 0 {
			node.Needs = append(node.Needs, need)
		}
	}
	for _, reference := range c.references(node, facts.described.Needs) {
		failsAt := model.AtReadiness
		if reference.late {
			failsAt = model.Soft
		}
		need := c.need(node, failsAt, reference.target)
		if reference.uses && len(need.Providers) > 0 {
			c.needLateInputs(node, need.Providers[0].Node)
		}
		if reference.readsSecretsIn != "" {
			c.needRightToSecrets(node, reference.target, reference.readsSecretsIn)
		}
	}
}

// needLateInputs gives a node the needs without which another object is healthy, and yet of no use.
func (c *cluster) needLateInputs(node, used *model.Node) {
	for _, reference := range c.references(used, c.factsOf(used.Ref.GroupKind()).described.Needs) {
		if reference.late {
			c.need(node, model.AtReadiness, reference.target)
		}
	}
}

// DeliversSecrets reports whether a kind belongs to a controller that is part of delivering Secrets.
func (k *Knowledge) DeliversSecrets(ref kube.Ref) bool {
	return slices.ContainsFunc(k.controllers, func(controller model.Controller) bool {
		return controller.YieldsSecrets && matchesAny(controller.Groups, ref.Group)
	})
}
