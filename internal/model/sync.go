package model

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

// HasOption reports whether the app's syncOptions hold an option.
func (a *App) HasOption(option string) bool { return slices.Contains(a.Options, option) }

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
func (o *Object) AnnotationList(key string) []string {
	var items []string
	for item := range strings.SplitSeq(o.Annotation(key), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// HasOption reports whether the object's own sync options hold an option.
func (o *Object) HasOption(option string) bool {
	return slices.Contains(o.AnnotationList(argo.OptionsAnnotation), option)
}

// RunsPods reports whether the node is a workload that serves for good, unlike a Job.
func (n *Node) RunsPods() bool {
	switch n.Ref.GroupKind() {
	case kube.GroupKind{Group: "apps", Kind: "Deployment"}, kube.GroupKind{Group: "apps", Kind: "StatefulSet"}, kube.GroupKind{Group: "apps", Kind: "DaemonSet"},
		kube.GroupKind{Group: "apps", Kind: "ReplicaSet"}, kube.GroupKind{Group: argo.Group, Kind: "Rollout"}, kube.GroupKind{Group: "apps.openshift.io", Kind: "DeploymentConfig"}:
		return true
	}
	return false
}

// IsJob reports whether the node runs pods to completion.
func (n *Node) IsJob() bool { return n.Ref.Is("batch", "Job") || n.Hook && n.Ref.Is("", "Pod") }

// WouldFailAt is when the need bites if it is real.
func (n *Need) WouldFailAt() FailurePoint {
	if n.FailsAt == Soft {
		return n.FailsAtIfConfirmed
	}
	return n.FailsAt
}

// Assumed reports whether nothing shows where the need is met from.
func (n *Need) Assumed() bool { return len(n.Providers) == 0 && !n.Given && n.External == "" }

// DeletedOnSuccess reports whether the node is a hook that is deleted once the sync has succeeded.
func (n *Node) DeletedOnSuccess() bool {
	return n.Hook && (slices.Contains(n.Object.AnnotationList(argo.DeletePolicyAnnotation), "HookSucceeded") ||
		slices.Contains(n.Object.AnnotationList(argo.HelmDeleteAnnotation), "hook-succeeded"))
}

// MetOnlyByDeletedHooks reports whether all that meets a firm need vanishes.
func (n *Need) MetOnlyByDeletedHooks() bool {
	return n.FailsAt == AtReadiness && len(n.Providers) > 0 && !slices.ContainsFunc(n.Providers, func(p Provider) bool { return !p.Node.DeletedOnSuccess() })
}
