package rules

import (
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// anchor is the place to show first for a broken order.
func (o Order) anchor() model.Anchor {
	first := o.Chain[0].Waiter
	switch {
	case o.Mechanism == model.LateStep:
		return o.orderingAnnotation()
	case first == nil || first.App != o.App || o.Mechanism == model.LateStage:
		return model.ApplicationAnchor(o.App)
	}
	return NodeAnchor(first, "")
}

// orderingAnnotation prefers the annotation that puts one of the two objects where it is.
func (o Order) orderingAnnotation() model.Anchor {
	keys := []string{argo.WaveAnnotation, argo.HelmWeightAnnotation}
	if o.Waiting.Step.Phase != o.AppliedTooLate.Step.Phase {
		keys = []string{argo.HookAnnotation, argo.HelmHookAnnotation}
	}
	for _, node := range []*model.Node{o.Waiting, o.AppliedTooLate} {
		for _, key := range keys {
			if node.Object.Annotation(key) != "" {
				return NodeAnchor(node, key)
			}
		}
	}
	return NodeAnchor(o.Waiting, "")
}

// NodeAnchor points to a word in an object's text. For an object that no file holds, it points to the Application.
func NodeAnchor(node *model.Node, text string) model.Anchor {
	if node.Implied || node.Object.Origin.Kind == model.FromEvidence {
		return model.ApplicationAnchor(node.App)
	}
	return model.Anchor{App: node.App, Object: node.Object, Text: text}
}

// links lists a broken order's objects, from what waits to what it waits for.
func (o Order) links() []model.ChainLink {
	var links []model.ChainLink
	var previous *model.Node
	add := func(node *model.Node, text string) {
		if node == previous {
			return
		}
		link := model.Link{App: node.App.Name, Kind: node.Ref.Kind, Name: node.Ref.Name}
		if !node.Implied {
			link.Step = node.Step.String()
		}
		links = append(links, model.ChainLink{Link: link, At: NodeAnchor(node, text)})
		previous = node
	}
	for _, wait := range o.fullChain {
		switch {
		case wait.Waiter == nil:
			link := model.Link{App: o.App.Name, Kind: "Application", Name: o.App.Name}
			links = append(links, model.ChainLink{Link: link, At: model.ApplicationAnchor(o.App)})
		case wait.Need == nil:
			add(wait.Waiter, "")
		default:
			add(wait.Waiter, wait.Need.Target.Name)
		}
		if link, ok := unwrittenTarget(wait); ok {
			links = append(links, model.ChainLink{Link: link})
		}
		if wait.Provider != nil {
			add(wait.Provider, "")
		}
	}
	return links
}

// unwrittenTarget is the link for what no manifest holds: a controller makes it, or it comes from outside.
func unwrittenTarget(wait model.Wait) (model.Link, bool) {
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
