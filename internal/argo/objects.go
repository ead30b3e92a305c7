package argo

import (
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
)

// Ref names the Application itself.
func (a Application) Ref() kube.Ref {
	return kube.Ref{Group: Group, Kind: ApplicationKind, Namespace: a.Namespace, Name: a.Name}
}

// Objects is Resources, and then what only the last operation names, such as its hooks.
func (s Status) Objects() []ResourceStatus {
	objects := slices.Clone(s.Resources)
	listed := map[kube.Ref]bool{}
	for _, resource := range s.Resources {
		listed[resource.Ref] = true
	}
	for _, result := range s.Operation.Results {
		// A result has the app's namespace even if its kind has none.
		unscoped := result.Ref
		unscoped.Namespace = ""
		if listed[unscoped] || kube.IsClusterScoped(result.Kind) {
			result.Ref = unscoped
		}
		if !listed[result.Ref] {
			listed[result.Ref] = true
			objects = append(objects, ResourceStatus{Ref: result.Ref, Version: result.Version, Hook: result.HookType != ""})
		}
	}
	return objects
}
