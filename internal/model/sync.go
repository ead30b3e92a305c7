package model

import "slices"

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
	outlivesSync := func(p Provider) bool { return !p.Node.DeletedOnSuccess() }
	return n.FailsAt == AtReadiness && len(n.Providers) > 0 && !slices.ContainsFunc(n.Providers, outlivesSync)
}
