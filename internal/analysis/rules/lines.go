package rules

import (
	"cmp"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/locate"
)

// Locate gives a fault's finding its chain and location. It reads files, so it is done only for what is reported.
func Locate(lines *locate.Locator, finding *model.Finding) {
	fault := finding.Fault
	finding.Chain = Chain(lines, fault)
	first := fault.Chain[0].Waiter
	switch {
	case fault.Mechanism == model.LateStep:
		finding.Location = orderedAt(lines, fault)
	case first == nil || first.App != fault.App || fault.Mechanism == model.LateStage:
		finding.Location = AppLocation(lines, fault.App)
	default:
		finding.Location = mention(lines, first, "")
	}
}

// AppLocation is where an app's Application is written.
func AppLocation(lines *locate.Locator, app *model.App) model.Location {
	return lines.Object(cmp.Or(app.Parent, app), app.Object)
}

// orderedAt prefers the annotation that puts one of the two objects where it is.
func orderedAt(lines *locate.Locator, fault *model.BrokenOrder) model.Location {
	for _, node := range []*model.Node{fault.Waiting, fault.AppliedTooLate} {
		keys := []string{argo.WaveAnnotation, argo.HelmWeightAnnotation}
		if fault.Waiting.Step.Phase != fault.AppliedTooLate.Step.Phase {
			keys = []string{argo.HookAnnotation, argo.HelmHookAnnotation}
		}
		for _, key := range keys {
			if node.Object.Annotation(key) != "" {
				return mention(lines, node, key)
			}
		}
	}
	return mention(lines, fault.Waiting, "")
}

func mention(lines *locate.Locator, node *model.Node, text string) model.Location {
	switch {
	case node.Implied || node.Object.Origin.Kind == model.FromEvidence:
		return AppLocation(lines, node.App)
	case text == "":
		return lines.Object(node.App, node.Object)
	}
	return lines.Mention(node.App, node.Object, text)
}

// Chain lists a fault's objects from what waits to what it waits for.
func Chain(lines *locate.Locator, fault *model.BrokenOrder) []model.Link {
	var links []model.Link
	var previous *model.Node
	add := func(node *model.Node, text string) {
		if node == previous {
			return
		}
		at := mention(lines, node, text)
		link := model.Link{App: node.App.Name, Kind: node.Ref.Kind, Name: node.Ref.Name, File: at.File, Line: at.Line}
		if !node.Implied {
			link.Step = node.Step.String()
		}
		links, previous = append(links, link), node
	}
	for _, wait := range fullChain(fault) {
		switch {
		case wait.Waiter == nil:
			at := AppLocation(lines, fault.App)
			links = append(links, model.Link{App: fault.App.Name, Kind: "Application", Name: fault.App.Name, File: at.File, Line: at.Line})
		case wait.Need == nil:
			add(wait.Waiter, "")
		default:
			add(wait.Waiter, wait.Need.Target.Name)
		}
		if link, ok := unwritten(wait); ok {
			links = append(links, link)
		}
		if wait.Provider != nil {
			add(wait.Provider, "")
		}
	}
	return links
}

// unwritten is the link for a target that no manifest holds: one that a controller makes, or that comes from outside.
func unwritten(wait model.Wait) (model.Link, bool) {
	if wait.Need == nil {
		return model.Link{}, false
	}
	target := wait.Need.Target
	switch kind := wait.Need.Kind; {
	case wait.Provider == nil && kind == model.NeedCRD:
		return model.Link{Kind: "CustomResourceDefinition", Name: target.Kind + "." + target.Group}, true
	case wait.Provider == nil:
		return model.Link{Kind: target.Kind, Name: target.Name}, true
	case kind == model.NeedCRD || kind == model.NeedController || wait.Provider.Ref.GroupKind() == target.GroupKind():
		return model.Link{}, false
	}
	return model.Link{App: wait.Provider.App.Name, Kind: target.Kind, Name: target.Name}, true
}
