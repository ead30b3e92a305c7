package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// liveApp is the app's Application as the cluster has it. It is zero if that wasn't seen.
func (s *Stuck) liveApp() *argo.Application {
	if s.decoded == nil {
		seen, _ := s.Snapshot.ApplicationOf(s.App)
		s.decoded = &seen
	}
	return s.decoded
}

// onCluster returns one of the app's objects as the cluster has it, or nil.
func (s *Stuck) onCluster(ref kube.Ref) *model.LiveObject {
	return s.Snapshot.Of(s.App).Find(s.placed(ref), "")
}

// placed completes a ref from an error text with the group and the namespace that its object has.
func (s *Stuck) placed(ref kube.Ref) kube.Ref {
	for _, result := range s.liveApp().Status.Operation.Results {
		if result.HookType != "" && ref.Name != "" && model.MayName(result.Ref, ref) {
			return result.Ref // a generated name is known only here
		}
	}
	if resource, isListed := s.listed(ref); isListed {
		return resource.Ref
	}
	if node := s.NodeNamed(ref); node != nil && ref.Namespace == "" {
		ref.Group = node.Ref.Group
		ref.Kind = node.Ref.Kind
		ref.Namespace = node.Ref.Namespace
	} else if !kube.LooksClusterScoped(ref.Kind) {
		ref.Namespace = cmp.Or(ref.Namespace, s.Evidence.Namespace, s.App.Namespace)
	}
	return ref
}

// listed returns what the app's status says of one of its objects.
func (s *Stuck) listed(ref kube.Ref) (argo.ResourceStatus, bool) {
	return listedIn(s.liveApp().Status, ref)
}

func listedIn(status argo.Status, ref kube.Ref) (argo.ResourceStatus, bool) {
	for _, resource := range status.Resources {
		if isSameObject(resource.Ref, ref) {
			return resource, true
		}
	}
	return argo.ResourceStatus{}, false
}

// isSameObject compares two refs of which either may lack its namespace, or be the prefix of a generated name.
func isSameObject(a, b kube.Ref) bool {
	namespaceFits := a.Namespace == "" || b.Namespace == "" || a.Namespace == b.Namespace
	return a.Name != "" && b.Name != "" && namespaceFits && (model.MayName(a, b) || model.MayName(b, a))
}

// resultOf returns what the last operation did with an object, or the zero value.
func (s *Stuck) resultOf(ref kube.Ref) argo.ResourceResult {
	for _, result := range s.liveApp().Status.Operation.Results {
		if isSameObject(result.Ref, ref) {
			return result
		}
	}
	return argo.ResourceResult{}
}

// WasRefused reports whether the last operation failed to apply an object.
func (s *Stuck) WasRefused(ref kube.Ref) bool { return s.resultOf(ref).Status == argo.ResultSyncFailed }

// Unwell lists the objects that the app's status gives as Degraded or Progressing.
func (s *Stuck) Unwell() []argo.ResourceStatus {
	return slices.DeleteFunc(slices.Clone(s.liveApp().Status.Resources), func(resource argo.ResourceStatus) bool {
		return resource.Hook || (resource.Health != argo.Degraded && resource.Health != argo.Progressing)
	})
}

// isSyncing reports whether an operation runs, or waits for its next retry.
func (s *Stuck) isSyncing() bool {
	return s.Evidence.Phase == argo.Running || s.Evidence.Phase == argo.Terminating
}

// argoNamespace is where Argo CD itself runs, or "" if nothing says.
func (s *Stuck) argoNamespace() string {
	for _, object := range s.Snapshot.Home().List(argo.Group, argo.ApplicationKind, "") {
		if namespace := object.Body.String("status", "controllerNamespace"); namespace != "" {
			return namespace
		}
	}
	root := s.App
	for root.Parent != nil {
		root = root.Parent
	}
	return root.Object.Namespace
}

// servesKind reports whether the snapshot holds the CRD of a kind.
func servesKind(cluster *model.Snapshot, kind kube.Ref) bool {
	isItsCRD := func(crd *model.LiveObject) bool {
		if defined := crd.Body.String("spec", "names", "kind"); defined != "" {
			return defined == kind.Kind && crd.Body.String("spec", "group") == kind.Group
		}
		return namesCRDOf(crd.Name, kind)
	}
	return slices.ContainsFunc(cluster.List("apiextensions.k8s.io", "CustomResourceDefinition", ""), isItsCRD)
}

// namesCRDOf reports whether a CRD's name is the plural of a kind, with its group.
func namesCRDOf(name string, kind kube.Ref) bool {
	plural, group, _ := strings.Cut(name, ".")
	singular := strings.ToLower(kind.Kind)
	plurals := []string{singular, singular + "s", singular + "es", strings.TrimSuffix(singular, "y") + "ies"}
	return group == kind.Group && slices.Contains(plurals, plural)
}
