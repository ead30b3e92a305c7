package engine

import (
	"slices"

	"github.com/syncmend/syncmend/internal/model"
)

// scope is the chosen apps, their children, and all that those really wait for.
func (c *selection) scope(graphs []*model.Graph) map[*model.App]bool {
	scope := map[*model.App]bool{}
	for _, graph := range graphs {
		var add func(app *model.App)
		add = func(app *model.App) {
			if scope[app] {
				return
			}
			scope[app] = true
			needs := []*model.Need{graph.Project[app]}
			for _, node := range graph.Nodes[app] {
				if node.Child != nil && c.apps[app] {
					add(node.Child)
				}
				needs = append(needs, node.Needs...)
			}
			for _, need := range needs {
				for _, provider := range awaitedApps(app, need) {
					add(provider)
				}
			}
		}
		for _, app := range graph.World.Apps {
			if c.apps == nil {
				scope[app] = true
			} else if c.apps[app] {
				add(app)
			}
		}
	}
	return scope
}

// awaitedApps lists the other apps that an app waits for to have one need met.
func awaitedApps(app *model.App, need *model.Need) []*model.App {
	if need == nil || need.FailsAt == model.Soft {
		return nil
	}
	var declaring, creating []*model.App
	for _, provider := range need.Providers {
		switch other := provider.Node.App; {
		case other == app:
			return nil
		case need.Kind == model.NeedNamespace && provider.Node.Implied:
			creating = append(creating, other)
		default:
			declaring = append(declaring, other)
		}
	}
	// Many apps set CreateNamespace in case. Any one of them will do, so the app waits for none in particular.
	if len(declaring) == 0 && len(creating) == 1 {
		return creating
	}
	return declaring
}

// bearsOn reports whether a fault is one of a chosen app, or may hold one up.
func (c *selection) bearsOn(fault *model.Fault, scope map[*model.App]bool) bool {
	isChildOfChosen := scope[fault.App] && c.apps[fault.App.Parent]
	if c.apps == nil || c.apps[fault.App] || isChildOfChosen {
		return true
	}
	if fault.Order == nil {
		return scope[fault.App] && fault.Refused
	}
	if slices.ContainsFunc(fault.Order.Affects, func(app *model.App) bool { return c.apps[app] }) {
		return true
	}
	// A provider's deadlock is known to hold up only the apps that it affects. A race that it loses may hold up any.
	return scope[fault.App] && fault.Verdict != model.Blocks
}
