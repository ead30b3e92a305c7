package model

import (
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
)

// HasOption reports whether the app's syncOptions hold an option.
func (a *App) HasOption(option string) bool { return slices.Contains(a.Options, option) }

// SyncsByItself reports whether Argo CD starts the app's syncs, by automated sync or by a RollingSync step.
func (a *App) SyncsByItself() bool {
	hasRollingSync := a.Set != nil && a.Set.Steps > 0
	return a.Automated || hasRollingSync
}

// Within reports whether the app is ancestor or one of its descendants.
func (a *App) Within(ancestor *App) bool {
	for app := a; app != nil; app = app.Parent {
		if app == ancestor {
			return true
		}
	}
	return false
}

// AnnotationList splits a comma-separated annotation.
func (o *Object) AnnotationList(key string) []string { return o.Annotations().List(key) }

// HasOption reports whether the object's own sync options hold an option.
func (o *Object) HasOption(option string) bool { return o.Annotations().HasOption(option) }

// RunsPods reports whether the node is a workload that serves for good, unlike a Job.
func (n *Node) RunsPods() bool { return n.Ref.GroupKind().IsWorkload() }

// IsJob reports whether the node runs pods to completion: a Job, or a Pod that is a hook.
func (n *Node) IsJob() bool { return n.Ref.Is("batch", "Job") || (n.Hook && n.Ref.Is("", "Pod")) }

// WouldFailAt is where the unmet need stops its object, taking a Soft need to be confirmed.
func (n *Need) WouldFailAt() FailurePoint {
	if n.FailsAt == Soft {
		return n.FailsAtIfConfirmed
	}
	return n.FailsAt
}

// Assumed reports whether the need is merely assumed to be met, as nothing shows what meets it.
func (n *Need) Assumed() bool { return len(n.Providers) == 0 && !n.Given && n.External == "" }

// DeletedOnSuccess reports whether the node is a hook that is deleted once the sync has succeeded.
func (n *Node) DeletedOnSuccess() bool { return n.Hook && n.Object.Annotations().DeletedOnSuccess() }

// MetOnlyByDeletedHooks reports whether an object needs, to turn healthy, something that only such hooks provide.
func (n *Need) MetOnlyByDeletedHooks() bool {
	// What a Job has done outlasts the Job.
	outlivesSync := func(p Provider) bool { return !p.Node.DeletedOnSuccess() || p.Node.IsJob() }
	return n.FailsAt == AtReadiness && len(n.Providers) > 0 && !slices.ContainsFunc(n.Providers, outlivesSync)
}

// CountsForAppHealth reports whether the node's health is part of its app's. A wave waits for it either way.
func (n *Node) CountsForAppHealth() bool {
	isIgnored := n.Object.Annotation(argo.IgnoreHealthAnnotation) == "true"
	return !n.Hook && !isIgnored
}

// HasSeveralSteps reports whether a sync of the app has more than one step. A managed namespace is a PreSync step, and
// a SyncFail hook counts though it may never run. It mirrors multiStep in gitops-engine of Argo CD 3.4.3.
func (g *Graph) HasSeveralSteps(app *App) bool {
	nodes := g.Nodes[app]
	if len(nodes) == 0 {
		return false
	}
	if nodes[0].Step != nodes[len(nodes)-1].Step || slices.ContainsFunc(app.Objects, isSyncFailHook) {
		return true
	}
	isManaged := app.Object.Body.Map("spec", "syncPolicy", "managedNamespaceMetadata") != nil
	isOwnNamespace := func(n *Node) bool { return n.Ref.Is("", "Namespace") && n.Ref.Name == app.Namespace && !n.Hook }
	return isManaged && app.HasOption(argo.CreateNamespace) && !slices.ContainsFunc(nodes, isOwnNamespace)
}

func isSyncFailHook(object *Object) bool {
	return slices.Contains(object.AnnotationList(argo.HookAnnotation), "SyncFail")
}

// SyncWaitsFor reports whether the sync goes on only once the node is healthy, if it has a health check. The last step
// is awaited only if it holds a hook, and a sync of one step waits for its hooks alone.
func (g *Graph) SyncWaitsFor(node *Node) bool {
	nodes := g.Nodes[node.App]
	if node.Hook || node.Step != nodes[len(nodes)-1].Step {
		return true
	}
	for _, other := range slices.Backward(nodes) {
		if other.Step != node.Step {
			break
		}
		if other.Hook {
			return g.HasSeveralSteps(node.App)
		}
	}
	return false
}

// HasOnlyHooks reports whether automated sync never runs an app, because hooks don't make it OutOfSync.
func (g *Graph) HasOnlyHooks(app *App) bool {
	isOrdinary := func(node *Node) bool { return !node.Hook }
	nodes := g.Nodes[app]
	return app.Automated && app.Rendered == Full && len(nodes) > 0 && !slices.ContainsFunc(nodes, isOrdinary)
}
